#' Density clustering with DBSCAN
#'
#' A row is a **core** row if at least `min_pts` rows, itself included, lie within `eps` of it. Core
#' rows within `eps` of each other share a cluster. Any other row within `eps` of a core row is a
#' **border** row of its cluster, and the rest is **noise**. [evaluate_eps()] suggests an `eps`.
#'
#' The labels are those of the sequential algorithm, run in row order: clusters are numbered by
#' their first core row, and a border row joins the first cluster that reaches it. Memory is linear
#' in the rows, whatever `eps` is.
#'
#' @param x A matrix, data frame or vector, sets, or a `dist`. For the methods, a result.
#' @param eps A number: the radius of a neighbourhood, which includes its boundary.
#' @param min_pts A whole number.
#' @param algorithm A string. `"sequential"` is the lecture's, which scans all rows for one
#'   neighbourhood after another. `"auto"` gives the same result much faster, except in a trace.
#' @param trace `TRUE` to record the steps for [trace_steps()], or `FALSE`; for at most 200 rows.
#'   Its table `steps` has each `row` in the order of its visit, with its `neighbors`, whether it is
#'   `core`, its `cluster` at that time, and the `seeds` that still wait.
#' @param object A result of `cluster_dbscan()`.
#' @param newdata New rows of the same kind as `x`.
#' @inheritParams find_nearest
#' @return A [flat clustering][lode_clustering] with `cluster` (0 for noise) and the logical `core`.
#'   `as.data.frame()` adds each row's `type`. `predict()` treats each new row as a border row: it
#'   gets the first cluster with a core row within `eps`, or 0.
#' @references Ester, Kriegel, Sander and Xu (1996). A density-based algorithm for discovering
#'   clusters in large spatial databases with noise. *Proceedings of KDD*, 226-231.
#' @concept dichtebasiertes Clustering
#' @concept Kernobjekt
#' @concept dichte-erreichbar
#' @concept Rauschen
#' @examples
#' fit <- cluster_dbscan(scale(faithful), eps = 0.3, min_pts = 5)
#' fit
#' plot(fit)
#' trace_steps(cluster_dbscan(fruit_table, eps = 3, min_pts = 3, trace = TRUE))
#' @export
cluster_dbscan <- function(
  x,
  eps,
  min_pts = 5,
  ...,
  metric = NULL,
  algorithm = "auto",
  trace = FALSE
) {
  check_dots_empty(...)
  if (missing(eps)) {
    stop_lode(c("{.arg eps} is missing.", i = "{.fn evaluate_eps} suggests one."))
  }
  eps <- check_number(eps, min = 0, infinite = TRUE)
  min_pts <- check_count(min_pts)
  space <- as_space(x, metric)
  sequential <- runs_sequentially(algorithm, trace, space)
  raw <- call_core(core_dbscan, space, eps, min_pts, sequential, trace, label = "DBSCAN")
  names(raw$core) <- space$labels
  fit <- list(
    cluster = raw$cluster,
    core = raw$core,
    eps = eps,
    min_pts = min_pts,
    space = space_for_predict(space),
    trace = if (trace) dbscan_trace(raw, space, eps, min_pts)
  )
  new_clustering(fit, "lode_dbscan", space)
}

runs_sequentially <- function(algorithm, trace, space) {
  if (check_flag(trace)) {
    check_traceable(space$size, 200, "the number of rows")
  }
  names(check_choice(algorithm, c("auto", "sequential"))) == "sequential" || trace
}

# A dist is of no use for new rows, and is large.
space_for_predict <- function(space) {
  if (space$kind == "given") space[names(space) != "x"] else space
}

density_settings <- function(fit) {
  paste0("eps = ", short(fit$eps), ", min_pts = ", big(fit$min_pts))
}

#' @export
print.lode_dbscan <- function(x, ..., n = 10) {
  fit <- current(x)
  say("DBSCAN: ", clustering_headline(fit))
  say(
    density_settings(fit),
    "; ",
    metric_title(fit$space$metric),
    ". A neighbourhood includes its boundary and the row itself."
  )
  print_rows(tidy(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname cluster_dbscan
#' @export
as.data.frame.lode_dbscan <- function(x, ...) {
  rows <- NextMethod()
  types <- 3L - (rows$cluster > 0) - unname(current(x)$core)
  rows$type <- structure(types, levels = c("core", "border", "noise"), class = "factor")
  rows
}

#' @export
tidy.lode_dbscan <- function(x, ...) {
  clusters <- NextMethod()
  clusters$core <- tabulate(x$cluster[x$core], nrow(clusters))
  clusters$border <- (clusters$size - clusters$core) * (clusters$cluster != "0")
  clusters
}

#' @export
glance.lode_dbscan <- function(x, ...) {
  new_table(c(NextMethod(), list(core = sum(x$core), eps = x$eps, min_pts = x$min_pts)))
}

#' @rdname cluster_dbscan
#' @export
predict.lode_dbscan <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) fit$cluster else label_by_cores(fit, newdata)
}

label_by_cores <- function(fit, newdata) {
  check_parts_fit(
    length(fit$core) == length(fit$cluster) && !anyNA(fit[c("core", "cluster")], TRUE)
  )
  queries <- as_new_space(newdata, fit$space)
  labels <- call_core(
    core_label_by_cores,
    fit$space,
    queries,
    check_number(fit$eps, 0, infinite = TRUE, arg = "object$eps"),
    fit$cluster * fit$core,
    label = "Assigning rows"
  )
  stats::setNames(labels, queries$labels)
}

#' @rdname cluster_dbscan
#' @export
plot.lode_dbscan <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  plot_clustering(
    fit,
    paste("DBSCAN with", counted(length(fit$size), "cluster")),
    density_settings(fit),
    columns,
    layers = function(plane, points) geom_eps_circles(fit, points, columns),
    hollow = !fit$core,
    caption = "Dots are core rows, rings border rows."
  )
}

# The neighbourhoods of few core rows, where the picture shows distances as they are.
geom_eps_circles <- function(fit, points, columns) {
  true <- metric_title(fit$space$metric) == "Euclidean distance" &&
    ncol(fit$shown$x) == 2 &&
    length(columns) != 1
  if (!true || nrow(points) > most_named_rows || fit$eps == Inf) {
    return(NULL)
  }
  angles <- rep(seq(0, 2 * pi, length.out = 61), sum(fit$core))
  centers <- rep(which(fit$core), each = 61)
  circles <- new_table(list(
    x = points$x[centers] + fit$eps * cos(angles),
    y = points$y[centers] + fit$eps * sin(angles),
    cluster = points$cluster[centers],
    center = centers
  ))
  ggplot2::geom_path(
    ggplot2::aes(group = .data$center, colour = .data$cluster),
    circles,
    linewidth = 0.3,
    show.legend = FALSE
  )
}
