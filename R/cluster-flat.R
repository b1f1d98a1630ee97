#' Use a flat clustering
#'
#' Every clustering that puts each row into one cluster, or calls it noise, has `$cluster`: its
#' labels from 1, with 0 for noise. These methods serve them all.
#'
#' @param x,object A flat clustering, such as [cluster_dbscan()] returns.
#' @param data A matrix or data frame with the rows that were clustered, and any columns.
#' @param newdata New rows, if the method has a `predict()`.
#' @param ... Must be empty.
#' @return
#' * `as.data.frame()`: the `row` and its `cluster`.
#' * `tidy()` and `summary()`: a data frame with one row for each cluster, and one for any noise.
#' * `glance()`: a data frame with one row for the whole clustering.
#' * `augment()`: `data` or `newdata`, with the factor `.cluster`.
#'
#' A method may add columns of its own.
#' @name lode_clustering
#' @concept Clusteranalyse
#' @examples
#' fit <- cluster_dbscan(fruit_table, eps = 3, min_pts = 2)
#' tidy(fit)
#' augment(fit, fruit_table)
NULL

# `fields` has `cluster`, and `size` (rows of clusters 1, 2, ...) if a last cluster can be empty.
# `x` is the matrix or the space that was clustered, or NULL; it supplies the row names and the
# rows to plot, which include those in `keep`.
new_clustering <- function(fields, class, x, keep = integer(), also = NULL) {
  if (!is.null(x)) {
    names(fields$cluster) <- if (is.matrix(x)) rownames(x) else x$labels
    fields$shown <- rows_to_show(x, keep)
  }
  fields$size <- fields[["size"]] %||% tabulate(fields$cluster, max(0L, fields$cluster))
  new_result(fields, c(class, "lode_clustering"), also)
}

noise_count <- function(fit) length(fit$cluster) - sum(fit$size)

# "3 clusters of 272 rows, 8 of them noise"
clustering_headline <- function(fit, noise = "noise") {
  paste0(
    counted(length(fit$size), "cluster"),
    " of ",
    counted(length(fit$cluster), "row"),
    if (noise_count(fit) > 0) paste0(", ", big(noise_count(fit)), " of them ", noise)
  )
}

#' @rdname lode_clustering
#' @export
as.data.frame.lode_clustering <- function(x, ...) {
  cluster <- current(x)$cluster
  new_table(list(row = names(cluster) %||% seq_along(cluster), cluster = unname(cluster)))
}

#' @rdname lode_clustering
#' @export
tidy.lode_clustering <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  noise <- noise_count(fit)
  clusters <- c(seq_along(fit$size), if (noise > 0) 0L)
  new_table(list(cluster = factor(clusters, clusters), size = c(fit$size, noise[noise > 0])))
}

#' @rdname lode_clustering
#' @export
summary.lode_clustering <- function(object, ...) tidy(object, ...)

#' @rdname lode_clustering
#' @export
glance.lode_clustering <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(list(k = length(fit$size), rows = length(fit$cluster), noise = noise_count(fit)))
}

#' @export
predict.lode_clustering <- function(object, newdata, ...) {
  check_dots_empty(...)
  if (!missing(newdata)) {
    stop_lode(c(
      "This kind of clustering has no rule for new rows.",
      i = "{.fn cluster_seeded} gives them the cluster of their nearest known row."
    ))
  }
  current(object)$cluster
}

#' @rdname lode_clustering
#' @export
augment.lode_clustering <- function(x, data, ..., newdata = NULL) {
  check_dots_empty(...)
  rows <- augmented_rows(x, data, newdata, current(x)$cluster)
  levels <- c(seq_along(x$size), if (any(rows$values == 0)) 0L)
  rows$data$.cluster <- factor(unname(rows$values), levels)
  rows$data
}

# Draws the rows of `fit`, a clustering's fields, coloured by cluster, with noise as grey crosses.
# `layers(plane, points)` may return further layers; `points` are those of place_rows(), with the
# factor `cluster`, NA for noise. `hollow` marks rows, of all, that are drawn as rings.
plot_clustering <- function(
  fit,
  title,
  subtitle = NULL,
  columns = NULL,
  layers = NULL,
  hollow = NULL,
  caption = NULL
) {
  placed <- place_rows(fit$shown, length(fit$cluster), columns)
  points <- placed$points
  rows <- nrow(points)
  k <- max(1, length(fit$size))
  points$cluster <- factor(unname(fit$cluster[fit$shown$rows]), seq_len(k))
  noise <- is.na(points$cluster)
  ring <- !noise & (hollow[fit$shown$rows] %||% FALSE)
  size <- min(2.5, max(0.7, 25 / sqrt(rows)))
  key <- paste(c(caption, if (any(noise)) "Grey plus signs are noise."), collapse = " ")
  by_cluster <- ggplot2::aes(colour = .data$cluster)

  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    geom_rows(rows, by_cluster, data = points[!noise & !ring, ]) +
    ggplot2::geom_point(by_cluster, points[ring, ], shape = 1, size = size, show.legend = FALSE) +
    ggplot2::geom_point(data = points[noise, ], shape = 3, size = 0.8 * size, colour = "grey45") +
    (if (!is.null(layers)) layers(placed$plane, points)) +
    geom_row_names(points, rows) +
    scale_clusters(k) +
    plane_axes(placed$plane, points) +
    ggplot2::labs(
      title = title,
      subtitle = subtitle,
      caption = trimws(paste(key, placed$caption, sep = "\n"))
    )
}
