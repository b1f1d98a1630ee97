#' Single-pass clustering
#'
#' Looks at each row once, in order. If the nearest centre lies within `threshold`, the row joins
#' that cluster and moves its centre, the mean of its rows. Otherwise it opens a new cluster.
#'
#' Distances are Euclidean, a row at exactly `threshold` joins, and of equally near centres the
#' first wins. The result depends on the order of the rows. Centres move on, so a row can end
#' farther than `threshold` from its own.
#'
#' @param x A numeric matrix, data frame or vector, with one observation a row and no missing or
#'   infinite values; for the methods, a result of `cluster_single_pass()`.
#' @param threshold A number: the greatest distance at which a row joins a cluster.
#' @param object A result of `cluster_single_pass()`.
#' @inheritParams lode_kmeans
#' @return A [flat clustering][lode_clustering] of class `lode_single_pass`, with `cluster`, `size`,
#'   `centers` and `leaders`, the rows that opened the clusters.
#'
#'   `update()` goes on with the rows of `newdata`, and gives what one pass over all rows would.
#'   `predict()` changes nothing: it returns the cluster that each row would join, or 0 where it
#'   would open one.
#' @concept inkrementelles Verfahren
#' @concept Single-Pass-Verfahren
#' @concept Clusteranalyse
#' @examples
#' fit <- cluster_single_pass(fruit_table[1:5, ], threshold = 5)
#' fit <- update(fit, fruit_table[6:8, ])
#' fit
#' plot(fit)
#' predict(fit, data.frame(water = c(84, 50), sugar = c(9, 40)))
#' @export
cluster_single_pass <- function(x, threshold) {
  x <- as_points(x)
  none <- x[0, , drop = FALSE]
  start <- list(
    size = integer(),
    leaders = none,
    offsets = none,
    threshold = check_number(threshold, min = 0, infinite = TRUE)
  )
  new_clustering(pass_rows(start, x), "lode_single_pass", x)
}

# A centre is stored as its leader and an offset, so that a pass can go on without rounding.
pass_state <- function(fit) {
  list(sizes = as.double(fit$size), leaders = fit$leaders, offsets = fit$offsets)
}

# The fields after the rows `x`; `cluster` covers only those.
pass_rows <- function(fit, x) {
  raw <- call_core(core_single_pass, x, pass_state(fit), fit$threshold, label = "Single pass")
  before <- length(fit$size)
  opened <- nrow(raw$offsets) - before
  leaders <- rbind(fit$leaders, x[match(before + seq_len(opened), raw$cluster), , drop = FALSE])
  colnames(leaders) <- colnames(fit$leaders)
  centers <- leaders + raw$offsets
  rownames(centers) <- seq_len(nrow(centers))
  list(
    cluster = raw$cluster,
    size = c(fit$size, integer(opened)) + tabulate(raw$cluster, before + opened),
    centers = centers,
    leaders = leaders,
    offsets = raw$offsets,
    threshold = fit$threshold
  )
}

#' @rdname cluster_single_pass
#' @importFrom stats update
#' @export
update.lode_single_pass <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  x <- as_new_points(newdata, fit$centers)
  if (nrow(x) == 0) {
    return(object)
  }
  grown <- pass_rows(fit, x)
  grown$cluster <- c(fit$cluster, grown$cluster)
  new_clustering(continue_rows(grown, fit, x), "lode_single_pass", NULL)
}

#' @rdname cluster_single_pass
#' @export
predict.lode_single_pass <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  x <- as_new_points(newdata, fit$centers)
  labels <- call_core(core_single_pass_predict, x, pass_state(fit), fit$threshold)
  stats::setNames(labels, rownames(x))
}

#' @rdname cluster_single_pass
#' @export
tidy.lode_single_pass <- function(x, ...) {
  clusters <- NextMethod()
  new_table(c(clusters, matrix_columns(current(x)$centers, names(clusters))))
}

#' @rdname cluster_single_pass
#' @export
print.lode_single_pass <- function(x, ..., n = 10) {
  fit <- current(x)
  say("Single pass: ", clustering_headline(fit))
  say(
    "In order, each row joined the nearest mean within a Euclidean distance of ",
    short(fit$threshold),
    "."
  )
  clusters <- tidy(x)
  print_rows(clusters[seq_len(min(ncol(clusters), 10))], check_count(n, 0, infinite = TRUE))
  if (ncol(clusters) > 10) {
    say("... and ", counted(ncol(clusters) - 10, "more column"))
  }
  invisible(x)
}

#' @rdname cluster_single_pass
#' @export
plot.lode_single_pass <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  k <- length(fit$size)
  many <- length(fit$cluster) > most_named_rows
  centers <- function(plane, points) {
    places <- plane$project(fit$centers[spread_rows(k, 5000), , drop = FALSE])
    places$cluster <- spread_rows(k, 5000)
    geom_centers(places, k, numbered = many)
  }
  plot_clustering(
    fit,
    paste("Single pass with", counted(k, "cluster")),
    paste("Threshold", short(fit$threshold)),
    columns,
    centers,
    caption = if (!many) "Crosses are centres."
  )
}
