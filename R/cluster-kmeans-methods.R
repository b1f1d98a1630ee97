#' Use a k-means clustering
#'
#' Methods for the result of [cluster_kmeans()].
#'
#' @param x,object A result of [cluster_kmeans()].
#' @param data A matrix or data frame with the rows that were clustered, and any columns.
#' @param newdata A numeric matrix or data frame. Its columns are matched by name, or by
#'   position if either side has no names; further columns are ignored.
#' @param columns One or two column names or numbers to draw, or `NULL`: then data with more than
#'   two columns is drawn on its first two principal components.
#' @param n A whole number: how many clusters to print.
#' @param ... Must be empty.
#' @return
#' * `predict()`: an integer vector with the nearest centre of each row.
#' * `plot()`: a ggplot.
#' * `as.data.frame()`: the `row` and its `cluster`.
#' * `tidy()` and `summary()`: a data frame with one row for each cluster.
#' * `glance()`: a data frame with one row for the whole clustering.
#' * `augment()`: `data` or `newdata`, with the factor `.cluster`.
#' @name lode_kmeans
#' @concept Clusteranalyse
#' @examples
#' set.seed(1)
#' fit <- cluster_kmeans(iris[1:4], k = 3)
#' plot(fit)
#' plot(fit, columns = c("Petal.Length", "Petal.Width"))
#' tidy(fit)
#' table(iris$Species, predict(fit, iris))
NULL

cost_name <- function(metric) {
  if (metric == "euclidean") "sum of squares" else "sum of Manhattan distances"
}

#' @rdname lode_kmeans
#' @export
print.lode_kmeans <- function(x, ..., n = 10) {
  fit <- current(x)
  say(
    "k-means: ",
    counted(nrow(fit$centers), "cluster"),
    " of ",
    counted(length(fit$cluster), "row"),
    " in ",
    counted(ncol(fit$centers), "column")
  )
  say(
    if (fit$metric == "euclidean") {
      "Euclidean distance, means. "
    } else {
      "Manhattan distance, medians. "
    },
    describe_starts(fit),
    " ",
    describe_stop(fit),
    if (fit$refills > 0) {
      paste0(" An empty cluster was refilled ", counted(fit$refills, "time"), ".")
    }
  )
  say(
    "Within-cluster ",
    cost_name(fit$metric),
    ": ",
    short(fit$cost),
    if (isTRUE(fit[["totss"]] > 0)) paste0(" (", percent(fit$cost / fit$totss), " of the total)")
  )
  print_cluster_table(tidy(x), n)
  invisible(x)
}

describe_starts <- function(fit) {
  starts <- length(fit$start_costs)
  paste0(
    if (starts == 1) "One start" else paste("Best of", big(starts), "starts"),
    switch(
      fit$init,
      centers = " from given centres",
      rows = " from random rows",
      points = " from random points",
      farthest = " by farthest-first",
      paste0(" by k-means++", if (fit$draws > 1) paste0(" (", fit$draws, " draws a centre)"))
    ),
    if (fit$sample_size > 0) paste(" on samples of", counted(fit$sample_size, "row")),
    if (fit$algorithm == "hartigan") ", with Hartigan's transfers",
    "."
  )
}

describe_stop <- function(fit) {
  switch(
    fit$stop,
    stable = paste0("No row moved in round ", fit$iter, "."),
    tol = paste0("No centre moved farther than ", short(fit$tol), " in round ", fit$iter, "."),
    paste0("NOT converged after ", counted(fit$iter, "round"), ".")
  )
}

#' @rdname lode_kmeans
#' @export
predict.lode_kmeans <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  x <- as_new_points(newdata, fit$centers)
  if (nrow(x) == 0) {
    return(integer())
  }
  centers <- as_points(fit$centers, "object$centers")
  labels <- call_core(core_nearest_center, x, centers, check_choice(fit$metric, metrics))
  names(labels) <- rownames(x)
  labels
}

#' @rdname lode_kmeans
#' @export
plot.lode_kmeans <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  k <- nrow(fit$centers)
  rows <- nrow(fit$shown$x)
  placed <- place_rows(fit$shown, length(fit$cluster), columns)
  points <- placed$points
  points$cluster <- factor(unname(fit$cluster[fit$shown$rows]), seq_len(k))
  centers <- placed$plane$project(fit$centers)
  centers$cluster <- factor(seq_len(k))

  start_plot(points, ggplot2::aes(.data$x, .data$y, colour = .data$cluster)) +
    geom_rows(rows) +
    geom_centers(centers, k, numbered = rows > most_named_rows) +
    geom_row_names(points, rows) +
    scale_clusters(k) +
    plane_axes(placed$plane, points) +
    ggplot2::labs(
      title = paste("k-means with", counted(k, "cluster")),
      subtitle = paste0("Within-cluster ", cost_name(fit$metric), ": ", short(fit$cost)),
      caption = trimws(paste(if (rows <= most_named_rows) "Crosses are centres.", placed$caption))
    )
}

# Among few rows, a centre is a cross, which hides none of them. Among many, it is its number.
geom_centers <- function(centers, k, numbered = FALSE) {
  if (!numbered || k > 150) {
    return(ggplot2::geom_point(
      data = centers,
      shape = 4,
      size = if (numbered) 1 else 4,
      stroke = 1.1,
      show.legend = FALSE
    ))
  }
  size <- if (k > 30) 2.2 else 3.2
  list(
    ggplot2::geom_point(
      data = centers,
      shape = 21,
      fill = "white",
      size = 2 * size,
      show.legend = FALSE
    ),
    ggplot2::geom_text(ggplot2::aes(label = .data$cluster), centers, size = size, colour = "black")
  )
}

#' @rdname lode_kmeans
#' @export
as.data.frame.lode_kmeans <- function(x, ...) as.data.frame.lode_clustering(x, ...)

#' @rdname lode_kmeans
#' @export
tidy.lode_kmeans <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  own <- list(cluster = factor(seq_along(fit$size)), size = fit$size, cost = fit$costs)
  if (fit$metric == "euclidean") {
    names(own)[3] <- "withinss"
  }
  new_table(c(own, matrix_columns(fit$centers, names(own))))
}

#' @rdname lode_kmeans
#' @export
summary.lode_kmeans <- function(object, ...) tidy(object, ...)

#' @rdname lode_kmeans
#' @export
glance.lode_kmeans <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  costs <- if (fit$metric == "euclidean") c("totss", "tot.withinss", "betweenss") else "cost"
  new_table(c(list(k = length(fit$size)), fit[c(costs, "iter", "converged")]))
}

#' @rdname lode_kmeans
#' @export
augment.lode_kmeans <- function(x, data, ..., newdata = NULL) {
  augment.lode_clustering(x, data, ..., newdata = newdata)
}

# The first clusters and columns of a table from tidy().
print_cluster_table <- function(clusters, n) {
  print_rows(clusters[seq_len(min(ncol(clusters), 11))], check_count(n, 0, infinite = TRUE))
  if (ncol(clusters) > 11) {
    say("... and ", counted(ncol(clusters) - 11, "more column"))
  }
}
