#' Describe the clusters
#'
#' Says what sets each cluster apart, in one of four ways. `x` need not be what was clustered: if
#' that was standardised, describe the original columns, or others that took no part.
#'
#' * `"centroid"`: each cluster's mean of a numeric column and commonest value of a nominal one.
#'   Missing values are left out.
#' * `"outliers"`: the `n` members that lie farthest from each cluster's mean, and so mark its
#'   extent. The distance is Euclidean, so all columns must be numeric and complete.
#' * `"tree"`: a [classify_tree()] that predicts the cluster, cut back to at most `leaves` leaves.
#' * `"conjunctions"`: for each cluster, up to `n` conditions joined by "and". They are added
#'   greedily while they raise the F-measure of the rows that meet all of them. A missing value
#'   meets no condition. Beyond 5,000 members or 20,000 other rows the search uses a sample, but all
#'   rows are counted.
#'
#' Rows with the label 0 are noise. They are not described, but count against a conjunction that
#' they meet, and are a class of the tree.
#'
#' @param x A data frame or matrix; for the methods, a result of `describe_clusters()`.
#' @param cluster A vector with one label for each row, or a clustering.
#' @param by A string: `"centroid"`, `"outliers"`, `"tree"` or `"conjunctions"`.
#' @param ... For `"tree"`, further arguments of [classify_tree()], and in `plot()` those of its
#'   plot. For the plot of `"outliers"`, `columns` as in [lode_kmeans]. Otherwise empty.
#' @param n A whole number: how many members or conditions for each cluster, by default 3 and 4. In
#'   `print()`, how many rows to show.
#' @param leaves A whole number: the most leaves of the tree. The default is twice the number of
#'   labels.
#' @return A list of class `lode_description`. `plot()` returns a ggplot, and `as.data.frame()` has:
#' * `"centroid"`: each `cluster`, its `size` and a value for each column.
#' * `"outliers"`: the `cluster`, `row` and `distance` of each outlying member, and its columns.
#' * `"tree"` and `"conjunctions"`: a `cluster` and a `condition`, the number of `rows` that meet
#'   it, the share of them that are members (`precision`) and the share of the members that are
#'   among them (`recall`). The tree has a row for each leaf, and is itself in `$tree`. A
#'   conjunction is R code that [subset()] could take.
#' @concept Darstellung von Clustern
#' @concept Zentroid
#' @concept Klassifikationsbaum
#' @concept Konjunktion
#' @examples
#' set.seed(1)
#' fit <- cluster_kmeans(iris[1:4], k = 3)
#' describe_clusters(iris, fit)
#' describe_clusters(iris[1:4], fit, by = "conjunctions")
#' describe_clusters(iris[1:4], fit, by = "tree", leaves = 3)
#' plot(describe_clusters(iris[1:4], fit, by = "outliers"))
#' @export
describe_clusters <- function(x, cluster, by = "centroid", ..., n = NULL, leaves = NULL) {
  check_choice(by, c("centroid", "outliers", "tree", "conjunctions"))
  if (by != "tree") {
    check_dots_empty(...)
  }
  if (missing(x) || missing(cluster)) {
    stop_lode("Give the data as {.arg x} and its labels as {.arg cluster}.")
  }
  used <- c(n = by %in% c("outliers", "conjunctions"), leaves = by == "tree")
  idle <- names(which(!used & c(!is.null(n), !is.null(leaves))))
  if (length(idle) > 0) {
    stop_lode("{.arg {idle[1]}} does not apply to {.code by = \"{by}\"}.")
  }
  groups <- cluster_groups(cluster, NROW(x))
  fields <- switch(
    by,
    centroid = describe_by_centroid(described_columns(x), groups, x),
    outliers = describe_by_outliers(as_points(x), groups, check_count(n %||% 3)),
    tree = describe_by_tree(described_columns(x), groups, leaves, ...),
    conjunctions = describe_by_conjunctions(x, groups, check_count(n %||% 4))
  )
  new_result(c(fields, list(by = by, noise = sum(groups$sizes[!groups$real]))), "lode_description")
}

# A named list of factors and of doubles, which may be missing.
described_columns <- function(x) {
  if (!is.data.frame(x) && !(is.atomic(x) && length(dim(x)) <= 2 && !inherits(x, "dist"))) {
    stop_lode("{.arg x} must be a data frame or a matrix, not {describe(x)}.")
  }
  columns <- if (is.data.frame(x)) split_matrices(as.list(x)) else matrix_columns(as.matrix(x))
  if (length(columns) == 0) {
    stop_lode("{.arg x} has no columns.")
  }
  match_columns(names(columns), names(columns), "x")
  Map(as_feature, columns, names(columns), "x")
}

describe_by_centroid <- function(columns, groups, original) {
  real <- groups$real
  centers <- lapply(columns, function(x) group_centers(x, groups)[real])

  contrasts <- Map(center_contrast, columns, centers)
  for (name in intersect(names(centers), if (is.data.frame(original)) names(original))) {
    if (inherits(original[[name]], c("Date", "POSIXct"))) {
      attributes(centers[[name]]) <- attributes(unname(original[[name]][0]))
    }
  }
  own <- list(cluster = groups$ids[real], size = groups$sizes[real])
  names(centers) <- utils::tail(make.unique(c(names(own), names(centers))), -2)
  list(table = new_table(c(own, centers)), contrasts = unname(contrasts))
}

group_centers <- function(x, groups) {
  parts <- split_by_group(unclass(x), groups)
  if (!is.factor(x)) {
    means <- vapply(parts, mean, 1, na.rm = anyNA(x))
    return(replace(means, is.nan(means), NA))
  }
  commonest <- function(codes) if (all(is.na(codes))) NA_integer_ else which.max(tabulate(codes))
  new_factor(vapply(parts, commonest, 1L), levels(x))
}

# How many standard deviations the centres lie from the mean of all rows; it colours the plot.
center_contrast <- function(x, centers) {
  if (is.factor(x)) {
    return(rep(NA_real_, length(centers)))
  }
  x <- x[spread_rows(length(x), 1e5)]
  spread <- stats::sd(x, na.rm = TRUE)
  (centers - mean(x, na.rm = TRUE)) / if (isTRUE(spread > 0)) spread else Inf
}

describe_by_outliers <- function(x, groups, n) {
  raw <- call_core(core_squares_to_means, x, groups$codes, length(groups$ids))
  farthest <- function(own) {
    squares <- raw$squares[own]
    place <- max(1, length(own) - n + 1)
    own <- own[squares >= sort(squares, partial = place)[place]]
    utils::head(own[order(-raw$squares[own])], n)
  }
  rows <- unlist(lapply(split_by_group(seq_len(nrow(x)), groups)[groups$real], farthest))
  own <- list(
    cluster = groups$ids[groups$codes[rows]],
    row = row_labels(x)[rows],
    distance = sqrt(raw$squares[rows])
  )
  shown <- sort(union(spread_rows(nrow(x), 3000), rows))
  list(
    table = new_table(c(own, matrix_columns(x[rows, , drop = FALSE], names(own)))),
    means = raw$means,
    shown = list(
      x = x[shown, , drop = FALSE],
      cluster = groups$ids[groups$codes[shown]],
      outlying = match(rows, shown),
      rows = nrow(x)
    )
  )
}

describe_by_tree <- function(columns, groups, leaves, ...) {
  leaves <- check_count(leaves %||% (2 * length(groups$ids)))
  response <- utils::tail(make.unique(c(names(columns), "cluster")), 1)
  columns[[response]] <- groups$ids[groups$codes]
  args <- list(...)
  args$prune <- args[["prune"]] %||% "none"
  # No deeper node can be among so few leaves.
  args$max_depth <- args[["max_depth"]] %||% max(1, leaves - 1)
  data <- new_table(columns)
  formula <- stats::as.formula(call("~", as.name(response), quote(.)), baseenv())
  tree <- prune_tree(call_learner(classify_tree, formula, data, args), leaves = leaves)
  rules <- tree_rules(tree)
  rules <- rules[order(rules$prediction, -rules$rows), ]
  right <- rules$rows * rules$confidence
  table <- list(
    cluster = rules$prediction,
    condition = rules$condition,
    rows = rules$rows,
    precision = rules$confidence,
    recall = right / groups$sizes[rules$prediction]
  )
  list(table = new_table(table), tree = tree, accuracy = sum(right) / length(groups$codes))
}

#' @rdname describe_clusters
#' @export
print.lode_description <- function(x, ..., n = 20) {
  fit <- current(x)
  say(switch(
    fit$by,
    centroid = "Clusters by their centroids: means, or the commonest values",
    outliers = "Clusters by their outlying members, by Euclidean distance from the mean",
    tree = paste(
      "Clusters by a classification tree, which places",
      percent(fit$accuracy),
      "rightly"
    ),
    conjunctions = "Clusters by conjunctions, and how well the rows that meet them match"
  ))
  if (fit$noise > 0) {
    say("The label 0 marks ", counted(fit$noise, "row"), " of noise.")
  }
  print_rows(fit$table[seq_len(min(ncol(fit$table), 12))], check_count(n, 0, infinite = TRUE))
  if (ncol(fit$table) > 12) {
    say("... and ", counted(ncol(fit$table) - 12, "more column"))
  }
  invisible(x)
}

#' @rdname describe_clusters
#' @export
as.data.frame.lode_description <- function(x, ...) current(x)$table

#' @rdname describe_clusters
#' @export
plot.lode_description <- function(x, ...) {
  fit <- current(x)
  switch(
    fit$by,
    centroid = plot_centroid_tiles(fit, ...),
    outliers = plot_outlying_members(fit, ...),
    tree = plot(fit$tree, ...),
    conjunctions = plot_conjunctions(fit$table, ...)
  )
}

plot_centroid_tiles <- function(fit, ...) {
  check_dots_empty(...)
  centers <- fit$table[-(1:2)]
  reach <- vapply(fit$contrasts, function(contrast) max(0, abs(contrast), na.rm = TRUE), 1)
  columns <- sort(utils::head(order(-reach), 25))
  clusters <- sort(utils::head(order(-fit$table$size), 30))
  text <- function(x) if (is.object(x)) clip_text(paste(x), 12) else vapply(x, short, "")
  tiles <- new_table(list(
    cluster = rep(fit$table$cluster[clusters], length(columns)),
    column = factor(rep(names(centers)[columns], each = length(clusters)), rev(names(centers))),
    contrast = unlist(lapply(fit$contrasts[columns], `[`, clusters)),
    text = unlist(lapply(centers[clusters, columns, drop = FALSE], text), use.names = FALSE)
  ))
  cut <- length(columns) < ncol(centers) || length(clusters) < nrow(centers)
  start_plot(tiles, ggplot2::aes(.data$cluster, .data$column)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$contrast), width = 0.96, height = 0.96) +
    list(
      if (length(clusters) <= 12) ggplot2::geom_text(ggplot2::aes(label = .data$text), size = 3)
    ) +
    ggplot2::scale_fill_gradient2(
      "standard\ndeviations\nfrom the mean",
      low = palette_lode[["sky"]],
      high = palette_lode[["orange"]],
      na.value = "grey92"
    ) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    ggplot2::labs(
      title = "Centroids",
      y = NULL,
      caption = if (cut) "Showing the largest clusters, and the columns that differ most."
    )
}

plot_outlying_members <- function(fit, ..., columns = NULL) {
  check_dots_empty(...)
  shown <- fit$shown
  plane <- choose_plane(shown$x, columns)
  points <- plane$project(shown$x)
  clusters <- setdiff(levels(shown$cluster), if (fit$noise > 0) "0")
  points$cluster <- factor(shown$cluster, clusters)
  outlying <- points[shown$outlying, ]
  outlying$row <- fit$table$row
  outlying[c("xend", "yend")] <- plane$project(fit$means)[as.integer(fit$table$cluster), ]
  start_plot(
    points[!is.na(points$cluster), ],
    ggplot2::aes(.data$x, .data$y, colour = .data$cluster)
  ) +
    geom_rows(nrow(points)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$yend),
      outlying,
      alpha = 0.6
    ) +
    ggplot2::geom_point(data = outlying, shape = 1, size = 4, colour = "black") +
    geom_row_names(outlying, nrow(outlying)) +
    scale_clusters(length(clusters)) +
    plane_axes(plane, points) +
    ggplot2::labs(
      title = "Outlying members",
      subtitle = "Ringed, and joined to the mean of their cluster",
      caption = if (nrow(points) < shown$rows) {
        paste("Showing", big(nrow(points)), "of", big(shown$rows), "rows.")
      }
    )
}
