#' Use a hierarchy of clusters
#'
#' Methods for the results of [cluster_hierarchical()] and [cluster_diana()]. A hierarchy is also
#' an `hclust`, with the fields `merge`, `height`, `order` and `labels`, so [stats::cutree()],
#' [stats::cophenetic()] and [stats::as.dendrogram()] work on it. `sizes` has the number of rows
#' that each merge joins.
#'
#' @param x,object A hierarchy.
#' @param k A whole number, or `NULL`: mark the cut into this many clusters.
#' @param height A number, or `NULL`: mark the cut at this height.
#' @param leaves A whole number or `Inf`: how many branches to draw, though no fewer than the cut
#'   has clusters. Lower merges are folded into triangles. The default is all rows up to 300, and
#'   else 50.
#' @param n A whole number: how many of the last merges to print.
#' @param ... Must be empty.
#' @return
#' * `plot()`: the dendrogram, as a ggplot. A merge that is lower than an earlier one is drawn at
#'   the greatest height so far, with a ring at its own.
#' * `as.data.frame()`, `tidy()` and `summary()`: a row for each merge, with the `left` and `right`
#'   cluster (`-i` is row i, and `s` the result of step s), the `height`, the joint `size`, and the
#'   number `k` of clusters that are then left.
#' * `glance()`: one row, with the greatest `height`, the number of `inversions`, and the
#'   agglomerative or divisive `coefficient`: one minus the mean height at which a row first merges,
#'   as a share of the greatest height.
#' * `as.hclust()`: a plain `hclust`, for the plots of base R.
#' @seealso [cut_hierarchy()]
#' @name lode_hierarchy
#' @concept Dendrogramm
#' @concept hierarchisches Verfahren
#' @examples
#' fit <- cluster_hierarchical(fruit_table)
#' plot(fit, height = 5)
#' tidy(fit)
#' cor(cophenetic(fit), dist(fruit_table))
NULL

# `raw` is the core's list of merges; `about` has `linkage`, `title`, `conventions` and any `trace`.
new_hierarchy <- function(raw, space, about) {
  fit <- list(
    merge = matrix(c(raw$left, raw$right), ncol = 2),
    height = raw$height,
    order = raw$order,
    labels = space$labels,
    method = switch(about$linkage, ward = "ward.D2", weighted = "mcquitty", about$linkage),
    dist.method = space$metric$name,
    sizes = raw$sizes,
    shown = rows_to_show(space)
  )
  new_result(c(fit, about), "lode_hierarchy", also = "hclust")
}

count_inversions <- function(height) sum(height < cummax(height))

#' @rdname lode_hierarchy
#' @export
print.lode_hierarchy <- function(x, ..., n = 10) {
  fit <- current(x)
  steps <- length(fit$height)
  last <- seq.int(steps, length.out = min(steps, check_count(n, 0, infinite = TRUE)), by = -1)
  inversions <- count_inversions(fit$height)
  say(fit$title, ": a hierarchy of ", counted(steps + 1, "row"))
  say(
    fit$conventions,
    if (inversions > 0) paste0(" It has ", counted(inversions, "inversion"), ".")
  )
  branch <- function(codes) {
    names <- paste(fit$labels[abs(codes)] %||% paste("row", abs(codes)))
    replace(names, codes > 0, paste(big(fit$sizes[codes[codes > 0]]), "rows"))[seq_along(codes)]
  }
  top <- list(
    k = steps + 2 - last,
    height = fit$height[last],
    left = clip_text(branch(fit$merge[last, 1]), 30),
    right = clip_text(branch(fit$merge[last, 2]), 30)
  )
  if (length(last) > 0) {
    say("From the top, a cut below each height parts two branches and leaves k clusters:")
  }
  print_rows(new_table(top), total = steps)
  invisible(x)
}

#' @rdname lode_hierarchy
#' @export
as.data.frame.lode_hierarchy <- function(x, ...) {
  fit <- current(x)
  steps <- seq_along(fit$height)
  new_table(list(
    step = steps,
    left = fit$merge[, 1],
    right = fit$merge[, 2],
    height = fit$height,
    size = fit$sizes,
    k = rev(steps)
  ))
}

#' @rdname lode_hierarchy
#' @export
summary.lode_hierarchy <- function(object, ...) tidy(object, ...)

#' @rdname lode_hierarchy
#' @export
glance.lode_hierarchy <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  top <- max(fit$height)
  first <- fit$height[row(fit$merge)[fit$merge < 0]]
  new_table(list(
    rows = length(fit$order),
    linkage = fit$linkage,
    height = top,
    inversions = count_inversions(fit$height),
    coefficient = if (top > 0) 1 - mean(first) / top else 0
  ))
}

#' @rdname lode_hierarchy
#' @importFrom stats as.hclust
#' @export
as.hclust.lode_hierarchy <- function(x, ...) {
  fields <- c("merge", "height", "order", "labels", "method", "dist.method")
  structure(current(x)[fields], class = "hclust")
}

#' Cut a hierarchy into clusters
#'
#' Keeps the merges up to a cut. Clusters are numbered in the order of their first rows, as by
#' [stats::cutree()]. A merge at exactly `height` is kept. After an inversion, a merge counts with
#' the greatest height so far.
#'
#' @param fit A [hierarchy][lode_hierarchy], or any other `hclust`.
#' @param k A whole number, or `NULL`: how many clusters.
#' @param height A number, or `NULL`: the height of the cut. With both, the lower cut counts.
#' @param x A result of `cut_hierarchy()`.
#' @inheritParams lode_kmeans
#' @return A [flat clustering][lode_clustering] of class `lode_cut`, with `cluster`, `size` and the
#'   greatest `height` within a cluster. `plot()` draws its rows.
#' @concept Dendrogramm
#' @concept Schnitt
#' @examples
#' fit <- cluster_hierarchical(fruit_table)
#' cut_hierarchy(fit, k = 3)
#' plot(cut_hierarchy(fit, height = 5))
#' @export
cut_hierarchy <- function(fit, k = NULL, height = NULL) {
  if (missing(fit) || !inherits(fit, "hclust")) {
    stop_lode(c(
      "{.arg fit} must be a hierarchy.",
      i = "Call {.fn cluster_hierarchical} or {.fn cluster_diana} without `k` and `height`.",
      i = "Convert the hierarchy of another package with {.fn as.hclust}."
    ))
  }
  if (is.null(k) && is.null(height)) {
    stop_lode("Give {.arg k} or {.arg height}.")
  }
  own <- inherits(fit, "lode_hierarchy")
  fit <- if (own) current(fit) else unclass(fit)
  about <- if (own) {
    fit[c("linkage", "title", "conventions")]
  } else {
    list(linkage = fit$method, title = "Hierarchy", conventions = "Heights as in the hclust.")
  }
  about$shown <- fit[["shown"]]
  merges <- hierarchy_merges(fit)
  cut <- new_cut(merges, steps_to_cut(fit$height, k, height), NULL, about)
  names(cut$cluster) <- fit$labels
  cut
}

hierarchy_merges <- function(fit) {
  check_parts_fit(identical(dim(fit$merge), c(length(fit$height), 2L)))
  check_parts_fit(is.numeric(fit$height) && !anyNA(fit$height))
  list(left = as.integer(fit$merge[, 1]), right = as.integer(fit$merge[, 2]), height = fit$height)
}

# How many merges lie below a cut.
steps_to_cut <- function(heights, k, height, height_arg = "height") {
  rows <- length(heights) + 1
  stop <- merge_stop(k, height, rows, height_arg)
  min(rows - stop$k, sum(cummax(heights) <= stop$height))
}

labels_after <- function(merges, steps, rows) {
  taken <- seq_len(steps)
  call_core(core_cut_hierarchy, merges$left[taken], merges$right[taken], rows)
}

# The clustering after the first `steps` merges. Without a `space`, the merges must join all rows.
new_cut <- function(merges, steps, space, about, class = "lode_cut", keep = integer()) {
  fields <- list(
    cluster = labels_after(merges, steps, space$size %||% (length(merges$height) + 1)),
    height = max(0, merges$height[seq_len(steps)])
  )
  new_clustering(c(fields, about), class, space, keep)
}

#' @rdname cut_hierarchy
#' @export
print.lode_cut <- function(x, ..., n = 10) {
  fit <- current(x)
  say(fit$title, ": ", clustering_headline(fit))
  say(fit$conventions, " The highest merge within a cluster is at ", short(fit$height), ".")
  print_rows(tidy(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname cut_hierarchy
#' @export
plot.lode_cut <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  if (is.null(fit[["shown"]])) {
    stop_lode("An {.cls hclust} keeps no rows to draw. Use {.fn cluster_hierarchical}.")
  }
  subtitle <- paste0(clustering_headline(fit), ", merged up to height ", short(fit$height))
  plot_clustering(fit, fit$title, subtitle, columns)
}
