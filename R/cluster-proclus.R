#' Projected clustering by PROCLUS
#'
#' Among many columns, a cluster is often tight in only a few and spread over the rest, so that
#' distances over all columns hide it. PROCLUS finds `k` clusters, each with its own *dimensions*,
#' and measures a row's distance to a cluster in those only: see [distance_segmental()].
#'
#' Columns count in their own units, and one of little spread would be chosen by every cluster. If
#' the units differ, standardise first with [scale()]; leave out constant columns.
#'
#' @section Algorithm:
#' 1. Draw `30 * k` rows, take `10 * k` candidates from them farthest-first, and draw `k` medoids
#'    from those.
#' 2. A medoid's *locality* is the rows that are no farther from it, by Manhattan distance, than the
#'    nearest other medoid. Their mean absolute difference from it in each column is its *spread*.
#'    Standardising a medoid's spreads gives its *scores*.
#' 3. Each medoid takes its two columns of lowest score, and the lowest of all other scores fill up
#'    to `k * l` dimensions.
#' 4. Each row joins the medoid at the least segmental distance. The *cost* is the mean segmental
#'    distance of the rows from the centroids of their clusters.
#' 5. Replace the bad medoids by other candidates, as `algorithm = "climb"` of [cluster_medoids()]
#'    does, and repeat from step 2 until `max_failures` sets in a row have not lowered the cost.
#' 6. Choose the dimensions again, from the best clusters in place of the localities, and assign all
#'    rows. A row is an *outlier* if it is beyond the *radius* of every medoid: that medoid's
#'    segmental distance to the nearest other one.
#'
#' That is `algorithm = "lecture"`. It often ends with two medoids in one cluster and none in
#' another, so `"repair"` adds a search before step 6. It chooses centroids, dimensions and clusters
#' in turn while the cost falls; and it dissolves a cluster that the others can best take in, to
#' found a new one among the rows that fit worst, until `max_failures` such tries in a row have
#' failed. The rows nearest to the centroids become the medoids.
#'
#' With `trace = TRUE`, for up to 1,000 rows, [trace_steps()] has the table `steps` of
#' [cluster_medoids()] for step 5 of the best start.
#'
#' @inheritParams cluster_kmeans
#' @param k A whole number: how many clusters.
#' @param l A number from 2 to the number of columns: the mean number of dimensions of a cluster.
#'   `k * l` must be whole.
#' @param algorithm A string, `"repair"` or `"lecture"`: see *Algorithm*.
#' @param outliers `TRUE` or `FALSE`: whether step 6 sets outliers aside.
#' @param starts A whole number: how often to run steps 1 to 5. The cheapest result is kept.
#' @param sample_size A whole number: steps 1 to 5 see at most this many random rows. The default is
#'   `100 * k`, but at least 2,000.
#' @param max_failures A whole number: how many tries in a row may fail.
#' @param min_deviation A number from 0 to 1: a cluster with less than this share of the mean size
#'   has a bad medoid.
#' @return A [flat clustering][lode_clustering] of class `lode_proclus`, with
#'   [methods][lode_proclus] to print, plot and predict:
#' * `cluster`: each row's cluster, from 1, or 0 for an outlier; `size`: the rows of each cluster.
#' * `dimensions`: a list with the column numbers of each cluster.
#' * `medoids`, `centers`, `radius`: each medoid's row number, coordinates and radius.
#' * `spread`, `score`: matrices by cluster and column, from step 6.
#' * `cost`: that of the result, without the outliers; `start_costs`: that of each start.
#' @seealso `vignette("clustering-medoids", package = "lode")`.
#' @concept projiziertes Clustering
#' @concept Unterraum
#' @concept Lokalität
#' @concept Clusteranalyse
#' @examples
#' set.seed(1)
#' x <- matrix(runif(600 * 8, 0, 100), 600, dimnames = list(NULL, letters[1:8]))
#' x[1:300, c("a", "b")] <- rnorm(600, 20, 2)
#' x[301:600, c("b", "e", "f", "h")] <- rnorm(1200, 70, 2)
#' fit <- cluster_proclus(x, k = 2, l = 3)
#' fit
#' plot(fit)
#' @export
cluster_proclus <- function(
  x,
  k,
  l,
  algorithm = "repair",
  ...,
  outliers = TRUE,
  starts = 4,
  sample_size = NULL,
  max_failures = 10,
  min_deviation = 0.1,
  trace = FALSE
) {
  check_dots_empty(...)
  x <- as_points(x)
  if (ncol(x) < 2) {
    stop_lode("{.arg x} must have at least 2 columns, since each cluster takes 2 dimensions.")
  }
  k <- check_count(k)
  total <- k * check_number(l, min = 2, max = ncol(x))
  if (abs(total - round(total)) > 1e-6) {
    stop_lode(
      "{.code k * l} is the number of all dimensions, so it must be whole, not {short(total)}."
    )
  }
  size <- check_count(sample_size %||% max(2000, min(100 * k, 2e9)), min = k, arg = "sample_size")
  options <- list(
    k = k,
    total_columns = round(total),
    repair = check_choice(algorithm, c("repair", "lecture")) == 1,
    outliers = check_flag(outliers),
    starts = check_count(starts, max = 1e6),
    sample_size = min(size, nrow(x)),
    max_failures = check_count(max_failures, min = 0),
    min_deviation = check_number(min_deviation, 0, 1)
  )
  if (check_flag(trace)) {
    check_traceable(nrow(x), 1000, "the number of rows")
    if (size < nrow(x)) {
      stop_lode("A trace needs all rows. Leave out {.arg sample_size}.")
    }
  }
  check_distinct(x, k)
  options$seed <- draw_seed()
  new_proclus(call_core(core_proclus, x, options, trace, label = "PROCLUS"), x, options)
}

new_proclus <- function(fit, x, options) {
  names <- column_labels(x)
  fit$dimensions <- lapply(fit$dimensions, function(own) stats::setNames(own, colnames(x)[own]))
  fit$centers <- x[fit$medoids, , drop = FALSE]
  names(fit$medoids) <- rownames(fit$centers)
  dimnames(fit$spread) <- dimnames(fit$score) <- list(seq_len(options$k), names)
  fit$search <- paste0(
    counted(options$starts, "start"),
    if (options$repair) " with repair" else " as in the lecture",
    if (options$sample_size < nrow(x)) paste(", on", counted(options$sample_size, "random row")),
    "."
  )
  fit$trace <- if (length(fit$trace) > 0) medoid_trace(fit$trace, x, "PROCLUS", fit$search)
  new_clustering(fit, "lode_proclus", x, keep = unname(fit$medoids))
}

#' Manhattan segmental distance
#'
#' The mean absolute difference over some of the columns. Being a mean, it can be compared between
#' sets of columns of different sizes, as [cluster_proclus()] needs.
#'
#' @inheritParams cluster_kmeans
#' @param y A numeric matrix or data frame with the points to measure from, or a vector for one.
#'   Columns are matched by name.
#' @param columns A vector of column names or numbers; or a list with one for each row of `y`.
#' @return A matrix with a row for each row of `x`, and a column for each row of `y`.
#' @concept Manhattan-Segmental-Distanz
#' @examples
#' distance_segmental(iris[1:3, 1:4], iris[c(51, 101), 1:4], list(1:2, c(1, 3, 4)))
#' @export
distance_segmental <- function(x, y, columns) {
  x <- as_points(x)
  y <- as_new_points(y, x, "y", min_rows = 1)
  if (missing(columns)) {
    stop_lode("{.arg columns} is missing.")
  }
  if (!is.list(columns)) {
    columns <- rep(list(columns), nrow(y))
  }
  if (length(columns) != nrow(y)) {
    stop_lode("A list of {.arg columns} needs an entry for each of the {nrow(y)} rows of {.arg y}.")
  }
  columns <- lapply(columns, segment_columns, column_labels(x))
  check_pairs(as.double(nrow(x)) * nrow(y), "Measure from fewer points at a time.")
  distances <- call_core(core_segmental, x, y, columns, label = "Distances")
  dim(distances) <- c(nrow(x), nrow(y))
  if (!is.null(rownames(x)) || !is.null(rownames(y))) {
    dimnames(distances) <- list(rownames(x), rownames(y))
  }
  distances
}

segment_columns <- function(own, names) {
  places <- if (is.character(own) || is.numeric(own)) {
    match(own, if (is.character(own)) names else seq_along(names))
  }
  if (length(places) == 0 || anyNA(places) || anyDuplicated(places) > 0) {
    stop_lode("{.arg columns} must name or number some of these, each once: {some(quoted(names))}.")
  }
  places
}
