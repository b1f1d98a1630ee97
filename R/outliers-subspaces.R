#' Outliers in subspaces
#'
#' Scores the rows in each subset of the columns, and says where an outlier first shows. A row is an
#' outlier in a subspace if it is among the `top` highest there or, with `threshold`, scores at
#' least that. In the terms of Knorr and Ng, it is then
#'
#' * **trivial**, if it is already an outlier in a smaller subspace within this one;
#' * **strong**, if no row at all is an outlier in any smaller subspace within this one;
#' * **weak**, if it is neither.
#'
#' Strong and weak outliers are the **non-trivial** ones. With `top`, each single column has its
#' outliers, so only those can be strong. Rows that tie share the best rank, but the lowest score of
#' a subspace makes no outlier. Distances grow with the number of columns, so a `threshold` suits
#' `"lof"` best. Standardise columns of different units first; see [find_scaling()].
#'
#' There may be at most 4,095 subspaces (all those of 12 columns), and 2e8 scores in all.
#'
#' @param x A numeric matrix or data frame. For the methods, a result.
#' @param score A string: `"sum"`, `"kth"` or `"mean"` as in [outliers_knn()], or `"lof"`.
#' @param top A whole number. The default is one in a hundred rows, rounded up.
#' @param threshold A number, in place of `top`.
#' @param max_columns A whole number: the most columns in a subspace.
#' @param metric A string: `"euclidean"`, `"squared"`, `"manhattan"`, `"maximum"` or
#'   `"mahalanobis"`.
#' @param type A string. `"subspaces"` draws which row is an outlier where, and `"rows"` marks the
#'   outliers of the two `columns`, and of each alone, on the data.
#' @inheritParams outliers_knn
#' @return A list of class `lode_subspace_outliers`. Its `score` is a matrix with a column for each
#'   subspace, and `subspaces` lists their column numbers. `as.data.frame()` has a row for each
#'   outlier in each subspace, with its `score`, `rank` and `kind`.
#' @references Knorr and Ng (1999). Finding intensional knowledge of distance-based outliers.
#'   *Proceedings of VLDB*, 211-222.
#' @concept Teilraum
#' @concept nichttriviale Ausreißer
#' @concept starke und schwache Ausreißer
#' @examples
#' found <- outliers_subspaces(scale(faithful), k = 5)
#' found
#' plot(found)
#' plot(found, type = "rows")
#' @export
outliers_subspaces <- function(
  x,
  k = 5,
  ...,
  score = "sum",
  top = NULL,
  threshold = NULL,
  max_columns = Inf,
  metric = "euclidean"
) {
  check_dots_empty(...)
  method <- names(check_choice(score, c(distance_scores, "lof")))
  check_choice(metric, c("euclidean", "squared", "manhattan", "maximum", "mahalanobis"))
  x <- as_points(x)
  if (is.null(threshold)) {
    top <- check_count(top %||% ceiling(nrow(x) / 100), arg = "top")
  } else if (is.null(top)) {
    threshold <- check_number(threshold, min = 0)
  } else {
    stop_lode("Give either {.arg top} or {.arg threshold}.")
  }
  subspaces <- list_subspaces(x, check_count(max_columns, infinite = TRUE))
  scores <- matrix(0, nrow(x), length(subspaces), dimnames = list(rownames(x), names(subspaces)))
  for (s in cli::cli_progress_along(subspaces, "Subspaces")) {
    part <- unname(x[, subspaces[[s]], drop = FALSE])
    scores[, s] <- if (method == "lof") {
      outliers_lof(part, k, metric = metric)$score
    } else {
      outliers_knn(part, k, score = method, metric = metric)$score
    }
  }
  found <- judge_outliers(scores, subspaces, top, threshold)
  fields <- list(
    score = scores,
    subspaces = subspaces,
    outliers = found,
    method = method,
    k = k,
    top = top,
    threshold = threshold,
    metric = as_metric(metric),
    shown = rows_to_show(x, utils::head(unique(found$row[order(found$rank)]), 2000))
  )
  new_result(fields, "lode_subspace_outliers")
}

# By rising size, and named like itemsets.
list_subspaces <- function(x, max_columns) {
  sizes <- seq_len(min(ncol(x), max_columns))
  count <- sum(choose(ncol(x), sizes))
  if (count > 4095 || count * nrow(x) > 2e8) {
    stop_lode(
      c(
        "{.arg x} has {short(count)} subspaces, but the limits are 4,095 and 2e8 scores in all.",
        i = "Lower {.arg max_columns}, or choose fewer columns."
      ),
      class = "lode_error_limit"
    )
  }
  subspaces <- do.call(c, lapply(sizes, utils::combn, x = ncol(x), simplify = FALSE))
  names(subspaces) <- vapply(
    subspaces,
    function(j) paste0("{", toString(column_labels(x)[j]), "}"),
    ""
  )
  subspaces
}

# The outliers of each subspace, both by number, with their kind.
judge_outliers <- function(scores, subspaces, top, threshold) {
  keys <- vapply(subspaces, toString, "")
  seen <- found <- vector("list", length(subspaces)) # Outliers in each subspace or within it.
  for (s in seq_along(subspaces)) {
    score <- unname(scores[, s])
    ranks <- score_ranks(score)
    rows <- which(if (is.null(top)) score >= threshold else ranks <= top & ranks < max(ranks))
    rows <- rows[order(ranks[rows])]
    smaller <- vapply(seq_along(subspaces[[s]]), function(j) toString(subspaces[[s]][-j]), "")
    within <- unique(unlist(seen[match(smaller, keys, nomatch = 0)]))
    seen[s] <- list(union(within, rows))
    kind <- 1L + (length(within) > 0) + (rows %in% within)
    found[[s]] <- list(
      subspace = rep(s, length(rows)),
      row = rows,
      score = score[rows],
      rank = ranks[rows],
      kind = kind
    )
  }
  table <- new_table(do.call(Map, c(c, found)))
  table$kind <- factor(table$kind, 1:3, c("strong", "weak", "trivial"))
  table
}

#' @rdname outliers_subspaces
#' @export
as.data.frame.lode_subspace_outliers <- function(x, ...) {
  fit <- current(x)
  table <- fit$outliers
  table$subspace <- names(fit$subspaces)[table$subspace]
  table$row <- row_labels(fit$score)[table$row]
  table
}

subspace_rule <- function(fit) {
  paste0(
    "An outlier ",
    if (is.null(fit$top)) "has at least " else "is among the top ",
    short(fit$top %||% fit$threshold),
    " by ",
    outlier_method(fit)
  )
}

#' @export
print.lode_subspace_outliers <- function(x, ..., n = 15) {
  fit <- current(x)
  kinds <- table(fit$outliers$kind)
  say(
    "Outliers among ",
    counted(nrow(fit$score), "row"),
    " in ",
    counted(ncol(fit$score), "subspace"),
    ": ",
    toString(paste(big(kinds), names(kinds)))
  )
  say(subspace_rule(fit), "; ", outlier_settings(fit, fit$metric), ".")
  print_rows(as.data.frame(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname outliers_subspaces
#' @export
plot.lode_subspace_outliers <- function(x, ..., type = "subspaces", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  if (names(check_choice(type, c("subspaces", "rows"))) == "rows" || nrow(fit$outliers) == 0) {
    return(plot_subspace_rows(fit, columns %||% seq_len(min(2, ncol(fit$shown$x)))))
  }
  cells <- as.data.frame(x)
  best <- order(cells$kind == "trivial", cells$rank)
  rows <- utils::head(unique(cells$row[best]), 25)
  spaces <- intersect(names(fit$subspaces), utils::head(unique(cells$subspace[best]), 20))
  shown <- cells[cells$row %in% rows & cells$subspace %in% spaces, ]
  shown$row <- factor(shown$row, intersect(shown$row, rows))
  shown$subspace <- factor(shown$subspace, rev(spaces))
  colours <- c(strong = palette_lode[["orange"]], weak = palette_lode[["sky"]], trivial = "grey85")

  start_plot(shown, ggplot2::aes(.data$row, .data$subspace)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$kind), colour = "white") +
    ggplot2::geom_text(ggplot2::aes(label = .data$rank), size = 3) +
    ggplot2::scale_fill_manual(NULL, values = colours, drop = FALSE) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = 45)) +
    ggplot2::scale_y_discrete(labels = clip_text) +
    ggplot2::labs(
      title = "Outliers by subspace",
      subtitle = subspace_rule(fit),
      y = NULL,
      caption = paste0(
        "Numbers are ranks.",
        if (nrow(shown) < nrow(cells)) {
          paste(" Showing", nrow(shown), "of", big(nrow(cells)), "cells.")
        }
      )
    )
}

plot_subspace_rows <- function(fit, columns) {
  placed <- place_rows(fit$shown, nrow(fit$score), columns)
  points <- placed$points
  chosen <- match(placed$plane$labels, column_labels(fit$shown$x))
  inside <- which(vapply(fit$subspaces, function(subspace) all(subspace %in% chosen), NA))
  found <- fit$outliers[fit$outliers$subspace %in% inside & fit$outliers$kind != "trivial", ]
  found <- found[found$row %in% fit$shown$rows, ]
  marked <- points[match(found$row, fit$shown$rows), ]
  marked$subspace <- factor(found$subspace, inside, names(inside))

  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    geom_rows(nrow(points), colour = "grey65") +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$subspace, shape = .data$subspace),
      marked,
      size = 3,
      stroke = 1.2
    ) +
    geom_row_names(marked, nrow(marked)) +
    ggplot2::scale_colour_manual(
      "first in",
      values = unname(palette_lode[c(1, 3, 5)]),
      drop = FALSE
    ) +
    ggplot2::scale_shape_manual("first in", values = c(0, 2, 1), drop = FALSE) +
    plane_axes(placed$plane, points) +
    ggplot2::labs(
      title = "Non-trivial outliers",
      subtitle = subspace_rule(fit),
      caption = placed$caption
    )
}
