#' Use a BIRCH clustering, and add rows to it
#'
#' Methods for the result of [cluster_birch()]. Those of [any flat clustering][lode_clustering] work
#' too.
#'
#' `update()` inserts further rows and groups the subclusters anew. Under the same budget, the tree
#' is the one that all rows at once would give. The new rows join their nearest centre. The earlier
#' ones are not at hand any more, so each takes the cluster of its subcluster; `predict()` on them
#' gives their nearest centre.
#'
#' @param x,object A result of [cluster_birch()].
#' @param newdata A numeric matrix or data frame. Its columns are matched by name, or by position if
#'   either side has no names. `update()` without it only changes `k` or the budget.
#' @param k A whole number: how many clusters. `NULL` keeps the subclusters.
#' @param max_subclusters A whole number or `Inf`: a new budget. `NULL` keeps the present one.
#' @param type A string. `"clusters"` draws the rows, `"subclusters"` adds a circle with the radius
#'   of each subcluster, and `"tree"` draws the CF-tree: with its features if it is small, and else
#'   its upper levels in outline.
#' @inheritParams lode_kmeans
#' @return
#' * `update()`: a result like that of [cluster_birch()], for the earlier rows and then the new.
#' * `predict()`: an integer vector with the nearest centre of each row.
#' * `plot()`: a ggplot.
#' * `tidy()` and `summary()`: for each cluster its `size`, its `subclusters` and its centre.
#' * `glance()`: a data frame with one row for the whole clustering.
#' @name lode_birch
#' @concept CF-Baum
#' @concept inkrementelles Clustering
#' @examples
#' fit <- cluster_birch(faithful[1:100, ], k = 2, threshold = 2)
#' fit <- update(fit, faithful[101:272, ])
#' fit
#' predict(fit, data.frame(eruptions = 2, waiting = 50))
NULL

#' @rdname lode_birch
#' @importFrom stats update
#' @export
update.lode_birch <- function(object, newdata, ..., k = object$k, max_subclusters = NULL) {
  check_dots_empty(...)
  fit <- current(object)
  check_birch_intact(fit)
  x <- if (missing(newdata)) fit$centers[0, , drop = FALSE] else as_new_points(newdata, fit$centers)
  grown <- grow_birch(fit, x, k, max_subclusters)
  new_clustering(continue_rows(grown, fit, x), "lode_birch", NULL)
}

# The core checks the tree's shape; this checks what it cannot.
check_birch_intact <- function(fit) {
  entries <- fit$tree$entries
  intact <- all(birch_rules %in% names(fit)) &&
    is.double(entries$centroids) &&
    all(is.finite(entries$centroids), is.finite(entries$n), is.finite(entries$spread)) &&
    isTRUE(all(range(fit$subcluster) %in% seq_len(length(entries$n) - length(fit$tree$sizes) + 1)))
  check_parts_fit(intact)
}

#' @rdname lode_birch
#' @export
print.lode_birch <- function(x, ..., n = 10) {
  fit <- current(x)
  say("BIRCH: ", clustering_headline(fit), " in ", counted(ncol(fit$centers), "column"))
  say(
    counted(length(fit$subcluster_cluster), "subcluster"),
    " with a ",
    fit$criterion,
    " of at most ",
    short(fit$threshold),
    ", in a tree of ",
    counted(length(fit$tree$sizes), "node"),
    " on ",
    counted(max(cf_nodes(fit$tree$sizes)$level), "level"),
    ". ",
    if (fit$rebuilds > 0) {
      paste0(
        "The threshold was raised ",
        counted(fit$rebuilds, "time"),
        " to keep within the budget of ",
        big(fit$max_subclusters),
        ". "
      )
    },
    if (is.null(fit$k)) {
      "Each subcluster is a cluster. "
    } else {
      "Grouped by Ward's method and k-means. "
    },
    describe_birch_labels(fit$earlier_rows, length(fit$cluster))
  )
  print_cluster_table(tidy(x), n)
  invisible(x)
}

describe_birch_labels <- function(earlier, rows) {
  if (earlier == 0) {
    "Rows belong to the nearest centre."
  } else if (earlier == rows) {
    "Rows follow their subcluster."
  } else {
    paste0("Rows up to ", big(earlier), " follow their subcluster, later ones the nearest centre.")
  }
}

#' @rdname lode_birch
#' @export
predict.lode_birch <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  x <- as_new_points(newdata, fit$centers)
  stats::setNames(nearest_birch_center(x, as_points(fit$centers, "object$centers")), rownames(x))
}

#' @rdname lode_birch
#' @export
plot.lode_birch <- function(x, ..., type = "clusters", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  check_choice(type, c("clusters", "subclusters", "tree"))
  count <- length(fit$subcluster_cluster)
  subtitle <- paste(
    counted(count, "subcluster"),
    "with a",
    fit$criterion,
    "of at most",
    short(fit$threshold)
  )
  if (type == "tree") {
    return(plot_cf_tree(fit$tree) + ggplot2::labs(title = "CF-tree", subtitle = subtitle))
  }
  shown <- spread_rows(count, most_feature_circles)
  layers <- function(plane, points) {
    if (type == "clusters") {
      return(geom_fit_centers(plane, fit$centers, nrow(points)))
    }
    geom_feature_circles(
      feature_circles(feature_subset(cf_leaves(fit$tree), shown), plane),
      "grey15"
    )
  }
  caption <- if (type == "subclusters") {
    paste0("Circles are the radii of ", counted(length(shown), "subcluster"), ".")
  }
  title <- paste("BIRCH with", counted(length(fit$size), "cluster"))
  plot_clustering(fit, title, subtitle, columns, layers, caption = caption)
}

#' @rdname lode_birch
#' @export
tidy.lode_birch <- function(x, ...) {
  fit <- current(x)
  own <- c(NextMethod(), list(subclusters = tabulate(fit$subcluster_cluster, length(fit$size))))
  new_table(c(own, matrix_columns(fit$centers, names(own))))
}

#' @rdname lode_birch
#' @export
glance.lode_birch <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(list(
    k = length(fit$size),
    rows = length(fit$cluster),
    subclusters = length(fit$subcluster_cluster),
    threshold = fit$threshold,
    rebuilds = fit$rebuilds,
    nodes = length(fit$tree$sizes),
    levels = max(cf_nodes(fit$tree$sizes)$level)
  ))
}
