#' k-means clustering
#'
#' Splits the rows into `k` clusters with Lloyd's algorithm: assign each row to its nearest centre,
#' move each centre to the mean of its rows, and repeat. This finds a local optimum of the sum of
#' squares, so the best of several starts is kept.
#'
#' Columns count in their own units. If those differ, standardise first with [scale()].
#'
#' @section Starts:
#' * `"kmeans++"` draws the first centre from all rows, and each further one with a probability
#'   proportional to the row's squared distance (for Manhattan, its distance) to the nearest centre
#'   so far. With `draws` above 1 it draws that many rows and keeps the one that lowers the total
#'   most, which finds far better optima when there are many clusters.
#' * `"farthest"` draws the first centre, and then always takes the farthest row.
#' * `"rows"` draws `k` rows that differ from each other.
#' * `"points"` draws `k` points from the smallest box around the data.
#'
#' @section Conventions:
#' * A row that is equally near to several centres joins the first.
#' * A cluster that is left empty takes the row that is farthest from its own centre.
#' * `k` may not exceed the number of distinct rows.
#' * The centres are the means (medians) of the last assignment. If `tol` or `max_iter` ends the
#'   run, another round could still move rows, so `predict()` can differ from `cluster` for them.
#' * The last round, in which nothing moves, counts in `iter`.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables for the best start:
#' * `rounds`: the rows that `moved`, the longest `shift` of a centre, and the `cost` afterwards.
#' * `assignments`: each row's distance to each centre, and the `cluster` that it joins.
#' * `centers`: the centres after each round; round 0 is the start.
#' * `seeding`, for `"kmeans++"` and `"farthest"`: at each `step`, each row's `distance` to the
#'   nearest centre so far, its `probability`, and whether it was `drawn` and `chosen`.
#' * `refills`, if a cluster fell empty: the `row` that it took.
#'
#' A trace is limited to 20,000 for the number of rows times the sum of `k` and the columns.
#'
#' @param x A numeric matrix, data frame or vector, with one observation a row and no missing or
#'   infinite values.
#' @param k A whole number: how many clusters. It may be left out if `centers` is given.
#' @param centers A numeric matrix or data frame of first centres, one a row, or `NULL`.
#' @param starts A whole number: how many starts to try. The default is 5 with `sample_size`, and
#'   otherwise falls from 200 on small data to 1 on large data.
#' @param max_iter A whole number: the most rounds for one start. Reaching it gives a warning.
#' @param tol A number: stop once no centre moves farther than this, in the units of `x`. With 0,
#'   the run ends when no row changes its cluster.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param init A string: how a start chooses its centres. See *Starts*.
#' @param draws A whole number: how many rows `"kmeans++"` draws for each centre. The default is 1,
#'   the textbook rule, for `k` up to 4, and `2 + log(k)`, rounded down, beyond.
#' @param metric A string. `"euclidean"` uses means and minimises squared distances; `"manhattan"`
#'   uses medians and minimises Manhattan distances.
#' @param algorithm A string. `"lloyd"` is the algorithm above. `"hartigan"` goes on where that
#'   stops: it moves single rows whenever this lowers the sum of squares, allowing for the shift of
#'   both centres, and so escapes many poor optima. `"auto"` takes it for the default starts on up
#'   to 5,000 rows, except with `sample_size`, Manhattan distance or a trace.
#' @param sample_size A whole number, or `NULL`. If given, each start runs on its own sample of this
#'   many rows; the centres that fit all rows best are then refined on all rows.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @return A list of class `lode_kmeans`, with [methods][lode_kmeans] to print, plot and predict:
#' * `cluster`: each row's cluster, from 1.
#' * `centers`, `size`, `costs`: for each cluster its centre, its number of rows and its part of
#'   `cost`, the total that was minimised.
#' * `iter`, `converged`: the rounds of the best start, and whether it ended before `max_iter`.
#' * `start_costs`: the cost that each start reached.
#'
#' With the Euclidean metric it is also a valid [stats::kmeans()] result. For its plot, it keeps up
#' to 10,000 rows of `x`.
#' @seealso [evaluate_elbow()] and [evaluate_silhouette()] to choose `k`;
#'   `vignette("kmeans", package = "lode")`.
#' @concept Clusteranalyse
#' @concept partitionierendes Verfahren
#' @concept Zentroid
#' @concept Schwerpunkt
#' @concept Distance-Stop-Kriterium
#' @examples
#' set.seed(1)
#' fit <- cluster_kmeans(fruit_table, k = 3)
#' fit
#' plot(fit)
#' predict(fit, data.frame(water = 80, sugar = 15))
#'
#' # From given centres, step by step.
#' trace_steps(cluster_kmeans(fruit_table, centers = fruit_table[c(1, 5, 6), ], trace = TRUE))
#' @export
cluster_kmeans <- function(
  x,
  k,
  centers = NULL,
  starts = NULL,
  max_iter = 1000,
  tol = 0,
  ...,
  init = "kmeans++",
  draws = NULL,
  metric = "euclidean",
  algorithm = "auto",
  sample_size = NULL,
  trace = FALSE
) {
  check_dots_empty(...)
  x <- as_points(x)
  options <- if (is.null(centers)) {
    random_starts(x, k, starts, init, draws, sample_size)
  } else {
    given_start(
      x,
      if (!missing(k)) k,
      centers,
      starts,
      c(if (!missing(init)) init, draws, sample_size)
    )
  }
  options$metric <- check_choice(metric, metrics)
  options$max_iter <- check_count(max_iter)
  options$tol <- check_number(tol, min = 0)
  check_distinct(x, options$k)
  if (check_flag(trace)) {
    check_traceable(nrow(x) * (options$k + ncol(x)), 20000, "rows times (k + columns)")
  }
  options$algorithm <- kmeans_algorithm(
    algorithm,
    options,
    is.null(starts) && nrow(x) <= 5000,
    trace
  )
  options$seed <- if (is.null(centers)) draw_seed() else 0

  fit <- new_kmeans(call_core(core_kmeans, x, options, trace, label = "k-means"), x, options)
  if (!fit$converged) {
    warn_lode(c(
      "k-means did not converge in {counted(fit$iter, 'round')}.",
      i = "Raise {.arg max_iter}, or set {.arg tol}."
    ))
  }
  fit
}

seedings <- c("rows", "points", "farthest", "kmeans++")

random_starts <- function(x, k, starts, init, draws, sample_size) {
  if (!missing(k) && !is.null(dim(k))) {
    stop_lode("{.arg k} is the number of clusters. Give first centres as {.code centers = }.")
  }
  k <- check_count(k)
  init <- check_choice(init, seedings)
  if (!is.null(draws) && names(init) != "kmeans++") {
    stop_lode("{.arg draws} applies only to {.code init = \"kmeans++\"}.")
  }
  sampled <- !is.null(sample_size)
  list(
    k = k,
    centers = NULL,
    init = init,
    draws = check_count(draws %||% if (k <= 4) 1 else 2 + floor(log(k)), max = 100, arg = "draws"),
    starts = check_count(
      starts %||% if (sampled) 5 else default_starts(x, k),
      1,
      1e6,
      arg = "starts"
    ),
    sample_size = if (sampled) min(check_count(sample_size, min = k), nrow(x)) else 0
  )
}

# Enough starts to find the optimum of small data, within about a millisecond for 150 rows and a
# tenth of a second for many. It may not depend on the machine, or one seed would give two results.
default_starts <- function(x, k) {
  row_work <- k * (ncol(x) + 4) + 40
  wanted <- min(200, max(10, 5e5 / (min(nrow(x), 150) * row_work)))
  max(1, floor(min(wanted, 5e7 / (nrow(x) * row_work))))
}

given_start <- function(x, k, centers, starts, random_options) {
  if (is.numeric(centers) && length(centers) == 1 && is.null(dim(centers)) && is.null(k)) {
    stop_lode("{.arg centers} holds coordinates. Give the number of clusters as {.code k = }.")
  }
  centers <- as_new_points(centers, x, "centers", min_rows = 1)
  if (check_count(k %||% nrow(centers), arg = "k") != nrow(centers)) {
    stop_lode("{.arg k} is {k}, but {.arg centers} has {counted(nrow(centers), 'row')}.")
  }
  if (check_count(starts %||% 1, arg = "starts") != 1 || length(random_options) > 0) {
    stop_lode(c(
      "{.arg centers} is the one start.",
      i = "Leave out {.arg starts}, {.arg init}, {.arg draws} and {.arg sample_size}."
    ))
  }
  list(k = nrow(centers), centers = centers, init = 1L, draws = 1, starts = 1, sample_size = 0)
}

kmeans_algorithm <- function(algorithm, options, small, trace) {
  check_choice(algorithm, c("auto", "lloyd", "hartigan"))
  possible <- names(options$metric) == "euclidean" && !trace
  if (algorithm == "hartigan" && !possible) {
    stop_lode("{.code algorithm = \"hartigan\"} needs the Euclidean metric, and has no trace.")
  }
  wanted <- small && options$starts > 1 && options$sample_size == 0
  if (algorithm != "auto") {
    algorithm
  } else if (possible && wanted) {
    "hartigan"
  } else {
    "lloyd"
  }
}

check_distinct <- function(x, k) check_enough_distinct(call_core(core_count_distinct, x, k), k)

check_enough_distinct <- function(distinct, k) {
  if (distinct < k) {
    stop_lode(c(
      "{.arg x} has only {counted(distinct, 'distinct row')}, too few for {big(k)} clusters.",
      i = "Choose a {.arg k} of at most {big(distinct)}."
    ))
  }
}

new_kmeans <- function(raw, x, options) {
  names(raw$cluster) <- rownames(x)
  dimnames(raw$centers) <- list(seq_len(options$k), colnames(x))
  stop <- c("stable", "tol", "max_iter")[raw$stop]
  fit <- list(
    cluster = raw$cluster,
    centers = raw$centers,
    size = raw$size,
    cost = sum(raw$costs),
    costs = raw$costs,
    iter = raw$iter,
    converged = stop != "max_iter",
    stop = stop,
    refills = raw$refills,
    start_costs = raw$start_costs,
    metric = names(options$metric),
    init = names(options$init) %||% "centers",
    draws = options$draws,
    algorithm = options$algorithm,
    sample_size = options$sample_size,
    tol = options$tol,
    shown = rows_to_show(x)
  )
  if (length(raw$trace) > 0) {
    fit$trace <- kmeans_trace(raw$trace, x, fit)
  }
  if (fit$metric != "euclidean") {
    return(new_result(fit, "lode_kmeans"))
  }
  new_result(c(fit, stats_kmeans_fields(fit)), "lode_kmeans", also = "kmeans")
}

stats_kmeans_fields <- function(fit) {
  offsets <- t(fit$centers) - fit$centers[1, ]
  offsets <- offsets - drop(offsets %*% fit$size) / sum(fit$size)
  between <- sum(offsets^2 %*% fit$size)
  list(
    totss = fit$cost + between,
    withinss = fit$costs,
    tot.withinss = fit$cost,
    betweenss = between,
    ifault = if (fit$converged) 0L else 2L
  )
}
