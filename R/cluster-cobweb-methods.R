#' Use a tree of concepts
#'
#' Methods for the result of [cluster_cobweb()], besides those of
#' [every clustering][lode_clustering].
#'
#' @param x,object A result of [cluster_cobweb()], or its trace.
#' @param newdata A data frame or matrix. Its columns are matched by name, or by position if either
#'   side has no names; further columns are ignored.
#' @param depth A whole number or `Inf`. For `update()`, the level whose nodes are the clusters. For
#'   `plot()`, the last level to draw; the default is 2, if that fits.
#' @inheritParams cluster_cobweb
#' @param n A whole number: how many clusters or steps to print.
#' @param ... Must be empty.
#' @return
#' * `update()`: the result with the rows of `newdata` added, exactly as if they had come with the
#'   others. They may bring new levels. Without `newdata`, it only cuts the tree anew.
#' * `predict()`: an integer vector with the cluster that each row reaches by entering the best
#'   child, level by level. The tree does not change, and an unknown level counts as missing. A row
#'   that was clustered may be placed otherwise than when it came.
#' * `tidy()` and `summary()`: a data frame with each cluster's `node` and `size`, and in each
#'   column its most frequent value or its mean.
#' * `plot()`: a ggplot of the tree, whose nodes show what sets them apart from their parents.
#' @name lode_cobweb
#' @concept inkrementelles Clustering
#' @examples
#' fit <- cluster_cobweb(iris[1:4], acuity = 0.3)
#' tidy(update(fit, depth = 2))
#' plot(fit, depth = 2)
NULL

#' @rdname lode_cobweb
#' @export
update.lode_cobweb <- function(object, newdata, ..., depth = object$depth, trace = FALSE) {
  check_dots_empty(...)
  fit <- current(object)
  x <- if (missing(newdata)) fit$like else as_new_columns(newdata, fit$like, "newdata")
  like <- concept_levels(x, fit$like)
  old <- vapply(fit$like, nlevels, 1L)
  new <- vapply(like, nlevels, 1L)
  if (any(new > old)) {
    if (4 * as.double(sum(new)) * nrow(fit$nodes) > most_concept_bytes) {
      too_many_concepts()
    }
    counts <- matrix(0L, sum(new), nrow(fit$nodes))
    counts[sequence(old, cumsum(new) - new + 1L), ] <- fit$tree$counts
    fit$tree$counts <- as.vector(counts)
  }
  fit$like <- like
  grow_cobweb(fit, x, depth, trace, "newdata")
}

#' @rdname lode_cobweb
#' @export
predict.lode_cobweb <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  x <- as_new_columns(newdata, fit$like, "newdata")
  # Nothing below the clusters is needed.
  top <- which(fit$nodes$depth <= fit$depth)
  tree <- list(
    parents = c(-1L, match(fit$nodes$parent[top[-1]], top) - 1L),
    sizes = fit$tree$sizes[top],
    counts = concept_cells(fit, "counts", top),
    moments = concept_cells(fit, "moments", top),
    leaves = integer()
  )
  columns <- concept_columns(fit$like, fit$acuity)
  codes <- concept_codes(x, fit$like, "newdata")
  nodes <- call_core(core_cobweb_descend, columns, tree, codes, label = "COBWEB")
  stats::setNames(match(top[nodes], fit$node), attr(x, "labels"))
}

# The stored "counts" or "moments" of some nodes, as a matrix with a column for each.
concept_cells <- function(fit, field, nodes) {
  cells <- length(fit$tree[[field]]) %/% nrow(fit$nodes)
  matrix(fit$tree[[field]][outer(seq_len(cells), (nodes - 1) * cells, "+")], cells, length(nodes))
}

# For each column, what `nodes` hold: `shares` (by level, then node), or `mean` and `sd`.
concept_profiles <- function(fit, nodes) {
  counts <- concept_cells(fit, "counts", nodes)
  moments <- concept_cells(fit, "moments", nodes)
  levels <- vapply(fit$like, nlevels, 1L)
  nominal <- vapply(fit$like, is.factor, NA)
  Map(
    nominal,
    levels,
    cumsum(levels),
    3 * cumsum(!nominal),
    f = function(nominal, size, end, last) {
      if (nominal) {
        own <- counts[end - size + seq_len(size), , drop = FALSE]
        return(list(shares = own / rep(pmax(1, colSums(own)), each = size)))
      }
      known <- replace(moments[last - 2, ], moments[last - 2, ] == 0, NA)
      list(mean = moments[last - 1, ] + 0 * known, sd = sqrt(moments[last, ] / known))
    }
  )
}

#' @rdname lode_cobweb
#' @export
tidy.lode_cobweb <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  own <- list(cluster = factor(seq_along(fit$size)), node = fit$node, size = fit$size)
  typical <- Map(concept_profiles(fit, fit$node), fit$like, f = function(profile, like) {
    if (!is.factor(like)) {
      return(`attributes<-`(profile$mean, attributes(like)))
    }
    c(NA, levels(like))[max.col(cbind(0, t(profile$shares)), "first")]
  })
  names(typical) <- make.unique(c(names(own), names(typical)))[-(1:3)]
  new_table(c(own, typical))
}

#' @rdname lode_cobweb
#' @export
glance.lode_cobweb <- function(x, ...) {
  fit <- current(x)
  cbind(
    NextMethod(),
    utility = fit$utility,
    nodes = nrow(fit$nodes),
    height = max(fit$nodes$depth) + 1L
  )
}

#' @rdname lode_cobweb
#' @export
print.lode_cobweb <- function(x, ..., n = 10) {
  fit <- current(x)
  say("COBWEB: ", clustering_headline(fit), ", with a category utility of ", short(fit$utility))
  say(
    "The clusters are ",
    if (is.finite(fit$depth)) paste("at depth", fit$depth) else "the leaves",
    " of a tree with ",
    counted(nrow(fit$nodes), "node"),
    " on ",
    counted(max(fit$nodes$depth) + 1, "level"),
    ". Cutoff ",
    short(fit$cutoff),
    if (fit$prune) " with pruning",
    if (!all(vapply(fit$like, is.factor, NA))) paste(", acuity", short(fit$acuity)),
    ". Most frequent values and means:"
  )
  clusters <- tidy(x)[-2]
  print_rows(clusters[seq_len(min(ncol(clusters), 8))], check_count(n, 0, infinite = TRUE))
  if (ncol(clusters) > 8) {
    say("... and ", counted(ncol(clusters) - 8, "more column"))
  }
  invisible(x)
}

# For each of `nodes`, the `most` values that are guessed better there than in its parent.
concept_traits <- function(fit, nodes, most) {
  above <- c(1L, match(fit$nodes$parent[nodes[-1]], nodes))
  traits <- Map(
    concept_profiles(fit, nodes),
    fit$like,
    names(fit$like),
    f = function(profile, like, name) {
      name <- clip_text(name, 22)
      if (!is.factor(like)) {
        score <- 1 / (2 * sqrt(pi) * pmax(profile$sd, fit$acuity))
        means <- vapply(
          profile$mean,
          function(mean) short(`attributes<-`(mean, attributes(like))),
          ""
        )
        return(list(gain = score - score[above], text = paste(name, "~", means)))
      }
      gains <- cbind(0, t(profile$shares^2 - profile$shares[, above, drop = FALSE]^2))
      best <- cbind(seq_along(nodes), max.col(gains, "first"))
      shares <- round(100 * cbind(0, t(profile$shares))[best])
      values <- clip_text(c("", levels(like))[best[, 2]], 14)
      list(
        gain = gains[best],
        text = paste0(name, " = ", values, ifelse(shares < 100, paste0(" (", shares, "%)"), ""))
      )
    }
  )
  lapply(seq_along(nodes), function(i) {
    gains <- vapply(traits, function(trait) trait$gain[i], 0)
    chosen <- utils::head(intersect(order(-gains), which(gains > 1e-12)), most)
    vapply(traits[chosen], function(trait) trait$text[i], "")
  })
}

#' @rdname lode_cobweb
#' @export
plot.lode_cobweb <- function(x, ..., depth = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  levels <- fit$nodes$depth
  leaf <- !seq_along(levels) %in% fit$nodes$parent
  # The ends of a tree that is cut at depth 1, 2, ...
  ends <- tabulate(levels[!leaf], max(levels)) + cumsum(tabulate(levels[leaf], max(levels)))
  depth <- check_count(
    depth %||% max(1, sum(ends <= 20 & seq_along(ends) <= 2)),
    infinite = TRUE,
    arg = "depth"
  )
  nodes <- which(levels <= depth)
  if (length(nodes) > 200) {
    stop_lode(
      "A picture can show 200 nodes, not {big(length(nodes))}. Lower {.arg depth}.",
      class = "lode_error_limit"
    )
  }
  width <- max(1, ends[min(depth, length(ends))])
  names <- names(fit$cluster) %||% seq_along(fit$cluster)
  heads <- vapply(nodes, FUN.VALUE = "", function(node) {
    size <- fit$nodes$size[node]
    paste0(
      if (node %in% fit$node) paste0("cluster ", match(node, fit$node), ": "),
      if (leaf[node] && size <= 3) {
        clip_text(paste0("{", toString(names[fit$leaf == node]), "}"), 24)
      } else {
        counted(size, "row")
      }
    )
  })
  traits <- concept_traits(fit, nodes, if (width > 8) 1 else 2)
  # Where the ends of the tree stand close together, each gets one line.
  breaks <- ifelse(width > 8 & (leaf[nodes] | levels[nodes] == depth), ", ", "\n")
  labels <- paste0(
    heads,
    ifelse(lengths(traits) > 0, breaks, ""),
    vapply(traits, paste, "", collapse = "\n")
  )
  plot_tree(match(fit$nodes$parent[nodes], nodes), labels, sideways = TRUE) +
    ggplot2::labs(
      title = "COBWEB's tree of concepts",
      subtitle = "Each node shows what most sets it apart from its parent",
      caption = if (depth < max(levels)) {
        paste0("Showing ", depth + 1, " of ", max(levels) + 1, " levels.")
      }
    )
}

#' @rdname lode_cobweb
#' @export
print.lode_cobweb_trace <- function(x, ..., n = 30) {
  steps <- current(x)$steps
  say("Steps of COBWEB: the category utility of each move. The first row of all founds the tree.")
  steps[3:7] <- lapply(steps[3:7], function(values) {
    ifelse(is.na(values), "", sprintf("%.4f", values))
  })
  steps[c("best", "second")] <- lapply(steps[c("best", "second")], clip_text, 14)
  print_rows(steps, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname lode_cobweb
#' @export
plot.lode_cobweb_trace <- function(x, ...) {
  check_dots_empty(...)
  steps <- current(x)$steps
  # Of several moves at one depth, all but the last are splits.
  last <- !duplicated(steps[c("row", "depth")], fromLast = TRUE)
  steps$row <- factor(steps$row, unique(steps$row))
  steps$move <- factor(steps$move, cobweb_moves)
  steps$depth <- steps$depth - 0.3 * !last
  start_plot(steps, ggplot2::aes(.data$row, .data$depth)) +
    ggplot2::geom_line(
      ggplot2::aes(group = .data$row),
      steps[steps$row %in% steps$row[duplicated(steps$row)], ],
      colour = "grey75"
    ) +
    geom_rows(nrow(steps), ggplot2::aes(colour = .data$move)) +
    ggplot2::scale_colour_manual(
      values = unname(palette_lode[c(8, 3, 2, 5, 1, 4, 7)]),
      drop = FALSE
    ) +
    ggplot2::scale_x_discrete(
      limits = levels(steps$row),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_y_reverse(breaks = whole_breaks) +
    ggplot2::labs(
      title = "COBWEB, row by row",
      subtitle = "The moves of each row on its way from the root"
    )
}
