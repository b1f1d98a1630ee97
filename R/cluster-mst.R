#' Clustering by a minimum spanning tree
#'
#' Joins all rows by the edges of least total length, and deletes the longest. The pieces are the
#' clusters, and equal those of single linkage. No distance matrix is formed.
#'
#' Of equally long edges, the one whose later row comes first counts as shorter.
#'
#' @inheritParams cluster_hierarchical
#' @param x A matrix, data frame or vector with one observation a row; sets, as
#'   [distance_matrix()] takes them; or a `dist`. For the methods, a result of `cluster_mst()`.
#' @param k A whole number, or `NULL`: delete the `k - 1` longest edges.
#' @param threshold A number, or `NULL`: delete the edges that are longer than this. With neither
#'   `k` nor `threshold`, the tree stays whole; with both, either deletes an edge.
#' @inheritParams lode_kmeans
#' @return A [flat clustering][lode_clustering] of class `lode_mst`. Its `edges` are a data frame,
#'   shortest first, with the row numbers `from` and `to`, the `length`, and whether it is
#'   `deleted`. `plot()` draws the tree; of more rows than it can show, it draws the longest edges.
#' @concept minimaler Spannbaum
#' @concept Clusteranalyse
#' @examples
#' fit <- cluster_mst(fruit_table, k = 3)
#' fit$edges
#' plot(fit)
#' @export
cluster_mst <- function(x, k = NULL, threshold = NULL, ..., metric = NULL) {
  check_dots_empty(...)
  space <- as_space(x, metric)
  merge_stop(k, threshold, space$size, "threshold")
  single <- list(linkage = 1L, k = 1, height = Inf, neighbors = 1, weights = NULL, stepwise = FALSE)
  raw <- call_core(core_linkage, space, single, FALSE, label = "Spanning tree")
  kept <- steps_to_cut(raw$height, k, threshold, "threshold")
  edges <- new_table(list(
    from = raw$low,
    to = raw$high,
    length = raw$height,
    deleted = seq_along(raw$height) > kept
  ))
  longest <- utils::tail(seq_along(raw$height), if (space$kind == "vectors") 1000 else 50)
  about <- list(edges = edges, metric = metric_title(space$metric))
  new_cut(raw, kept, space, about, "lode_mst", keep = c(raw$low[longest], raw$high[longest]))
}

describe_tree_cut <- function(edges) {
  deleted <- edges$length[edges$deleted]
  paste0(
    "total length ",
    short(sum(edges$length)),
    "; ",
    counted(length(deleted), "edge"),
    " deleted",
    if (length(deleted) > 0) {
      paste(", of length", short(deleted[1]), if (length(deleted) > 1) "and more")
    }
  )
}

#' @rdname cluster_mst
#' @export
print.lode_mst <- function(x, ..., n = 10) {
  fit <- current(x)
  say("Minimum spanning tree: ", clustering_headline(fit))
  say(upper_first(fit$metric), "; ", trimws(describe_tree_cut(fit$edges)), ".")
  print_rows(tidy(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname cluster_mst
#' @export
plot.lode_mst <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  from <- match(fit$edges$from, fit$shown$rows)
  to <- match(fit$edges$to, fit$shown$rows)
  seen <- !is.na(from + to)
  kept <- seen & !fit$edges$deleted
  deleted <- seen & fit$edges$deleted
  edges <- function(plane, points) {
    width <- if (nrow(points) > 500) 0.2 else 0.5
    list(
      geom_edges(points, from[kept], to[kept], "grey30", linewidth = width),
      geom_edges(points, from[deleted], to[deleted], palette_lode[["red"]], linetype = "22")
    )
  }
  plot_clustering(
    fit,
    paste("Minimum spanning tree with", counted(length(fit$size), "cluster")),
    upper_first(describe_tree_cut(fit$edges)),
    columns,
    edges,
    caption = if (any(deleted)) "Dashed edges are deleted."
  )
}
