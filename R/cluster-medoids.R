#' k-medoids clustering
#'
#' Chooses `k` of the rows, the *medoids*, so that the distances of all rows to their nearest medoid
#' have a small sum, the *cost*. Unlike k-means it needs no means, only distances, so it serves any
#' metric, and one far row cannot drag a centre away.
#'
#' @section Algorithms:
#' * `"pam"` builds the medoids one by one, always adding the row that lowers the cost most. Then it
#'   makes the best of all swaps of a medoid with another row, until none helps. It takes the steps
#'   of `cluster::pam()`, and so lets the last row win a tie while building.
#' * `"fasterpam"` starts from random rows and makes a swap as soon as it finds one. It too ends
#'   where no swap helps, but after a few passes over all pairs of rows, whatever `k` is. On small
#'   data (up to 500 rows, or `k` times the squared number of rows up to 2e7) it runs `"pam"` as
#'   one more start, so its cost is never above that of PAM.
#' * `"sample"` (as in CLARA) runs FasterPAM on several samples, and keeps the medoids that cost
#'   least on all rows. Its time is linear in the rows.
#' * `"clarans"` starts from random rows and tries one random swap after another, keeping those that
#'   help, until `max_failures` in a row have not.
#' * `"climb"` starts from random rows and replaces the *bad* medoids by random rows: that of the
#'   smallest cluster, and those of clusters with fewer than `min_deviation * n / k` rows. It keeps
#'   the new set if it costs less, and ends after `max_failures` in a row that do not.
#' * `"auto"` is `"fasterpam"`; but `"pam"` for a trace, and `"sample"` with `sample_size` or for
#'   more than 20,000 rows that come without a `dist` and without first `medoids`.
#'
#' None needs all distances in memory. The two kinds of PAM store them for up to 12,000 rows
#' (580 MB) if that saves time; beyond, their memory is linear in the rows, but their time
#' quadratic.
#'
#' @section Conventions:
#' * Clusters are numbered in the order of their medoids' rows.
#' * A row that is equally near to several medoids joins the first.
#' * `k` may not exceed the number of distinct rows.
#' * Distances are summed as they are, not squared and not averaged.
#'
#' @section Steps:
#' With `trace = TRUE`, for up to 200 rows, [trace_steps()] has these tables for the best start:
#' * `steps`: each set of `medoids` that was tried, the rows that were `removed` from and `added` to
#'   the last set kept, its `cost`, and whether it was `kept`.
#' * `swaps`, for `"pam"`: in each `round`, the `change` of the cost under every possible swap.
#'
#' Its `plot()` draws the sets that were kept, or with `type = "cost"` the cost of all steps.
#'
#' @param x A matrix, data frame or vector with one observation a row; sets, as
#'   [distance_matrix()] takes them; or a `dist`.
#' @param k A whole number: how many clusters. It may be left out if `medoids` is given.
#' @param algorithm A string: see *Algorithms*.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param metric A string or the result of [define_metric()]. The default is Euclidean, and Jaccard
#'   for sets.
#' @param medoids A vector of row numbers or names, or `NULL`: the medoids to start from.
#' @param starts A whole number: how many random starts, or samples. The default is 2 for CLARANS,
#'   5 for samples and the climb, and for FasterPAM falls from 10 on small data to 1 on large data.
#' @param sample_size A whole number: the rows of each sample. The default is a tenth of the rows,
#'   but at least `40 + 2 * k` and at most `1000 + 10 * k`.
#' @param max_failures A whole number: how many tries in a row may fail. The default is 10 for the
#'   climb, and for CLARANS 1.25% of the `k * (n - k)` swaps, but at least 250.
#' @param min_deviation A number from 0 to 1, for the climb. The default is 0.1.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @return A [flat clustering][lode_clustering] of class `lode_medoids`, with
#'   [methods][lode_medoids] to print, plot and predict:
#' * `cluster`: each row's cluster, from 1; `distance`: its distance to that cluster's medoid.
#' * `medoids`: their row numbers, and `centers`, their coordinates if they have any.
#' * `size`, `costs`: for each cluster its number of rows and its part of `cost`, the total.
#' * `start_costs`: the cost that each start reached.
#' @seealso [cluster_representatives()] if the medoids are given;
#'   `vignette("clustering-medoids", package = "lode")`.
#' @concept Clusteranalyse
#' @concept partitionierendes Verfahren
#' @concept Medoid
#' @concept schlechte Medoide
#' @examples
#' set.seed(1)
#' fit <- cluster_medoids(fruit_table, k = 3)
#' fit
#' plot(fit)
#' predict(fit, data.frame(water = 80, sugar = 15))
#'
#' cluster_medoids(eurodist, k = 4)
#' cluster_medoids(iris, k = 3, metric = "gower")
#'
#' trace_steps(cluster_medoids(fruit_table, medoids = c("apple", "pear"), trace = TRUE))
#' @export
cluster_medoids <- function(
  x,
  k,
  algorithm = "auto",
  ...,
  metric = NULL,
  medoids = NULL,
  starts = NULL,
  sample_size = NULL,
  max_failures = NULL,
  min_deviation = NULL,
  trace = FALSE
) {
  check_dots_empty(...)
  space <- as_space(x, metric)
  if (check_flag(trace)) {
    check_traceable(space$size, 200, "the number of rows")
  }
  if (!is.null(medoids)) {
    medoids <- as_medoid_rows(medoids, space, "medoids")
    if (!missing(k) && check_count(k) != length(medoids)) {
      stop_lode("{.arg k} is {k}, but {.arg medoids} names {counted(length(medoids), 'row')}.")
    }
    k <- length(medoids)
  }
  k <- check_count(k)
  given <- list(
    medoids = medoids,
    starts = starts,
    sample_size = sample_size,
    max_failures = max_failures,
    min_deviation = min_deviation
  )
  algorithm <- medoid_algorithm(algorithm, space, given, trace)
  distinct <- distinct_medoids(space, k)
  options <- medoid_options(algorithm, space$size, k, given)
  raw <- if (algorithm == "sample") {
    medoids_from_samples(space, options, distinct)
  } else {
    call_core(core_medoids, space, options, trace, label = "k-medoids")
  }
  new_medoids(raw, space, options, algorithm, trace)
}

# The arguments that each algorithm takes. The first four are in the order of the core's enum.
medoid_arguments <- list(
  fasterpam = c("medoids", "starts"),
  pam = "medoids",
  clarans = c("medoids", "starts", "max_failures"),
  climb = c("medoids", "starts", "max_failures", "min_deviation"),
  sample = c("starts", "sample_size")
)

medoid_algorithm <- function(algorithm, space, given, trace) {
  check_choice(algorithm, c("auto", names(medoid_arguments)))
  given <- names(given)[lengths(given) > 0]
  if (algorithm == "auto") {
    large <- space$size > 20000 & space$kind != "given" & !"medoids" %in% given
    algorithm <- if (large || "sample_size" %in% given) {
      "sample"
    } else if (trace && !"starts" %in% given) {
      "pam"
    } else {
      "fasterpam"
    }
  }
  stray <- setdiff(given, medoid_arguments[[algorithm]])
  if (length(stray) > 0) {
    stop_lode(
      c(
        "{.arg {stray[1]}} does not apply to the algorithm {quoted(algorithm)}.",
        i = "It applies to {toString(quoted(takers))}."
      ),
      takers = names(Filter(function(own) stray[1] %in% own, medoid_arguments))
    )
  }
  if (all(c("medoids", "starts") %in% given)) {
    stop_lode("{.arg medoids} is the one start. Leave out {.arg starts}.")
  }
  algorithm
}

medoid_options <- function(algorithm, n, k, given) {
  drawn <- is.null(given$medoids)
  starts <- switch(
    if (drawn) algorithm else "pam",
    fasterpam = if (n > 2000) 1 else max(2, min(10, floor(1e5 / n^2))),
    pam = 1,
    clarans = 2,
    5
  )
  failures <- if (algorithm == "clarans") min(max(250, ceiling(k * (n - k) / 80)), 2e9) else 10
  size <- given$sample_size %||% max(40 + 2 * k, min(ceiling(n / 10), 1000 + 10 * k))
  list(
    k = k,
    search = match(algorithm, names(medoid_arguments)),
    medoids = as.integer(given$medoids),
    starts = check_count(given$starts %||% starts, max = 1e6, arg = "starts"),
    also_pam = algorithm == "fasterpam" && drawn && (n <= 500 || k * n^2 <= 2e7),
    sample_size = min(n, check_count(size, min = k, arg = "sample_size")),
    max_failures = check_count(given$max_failures %||% failures, min = 0, arg = "max_failures"),
    min_deviation = check_number(given$min_deviation %||% 0.1, 0, 1, arg = "min_deviation"),
    seed = if (algorithm == "pam") 0 else draw_seed()
  )
}

# Rows of a space that the user gave by number or by name.
as_medoid_rows <- function(rows, space, arg) {
  if (!(is.numeric(rows) || is.character(rows)) || !is.null(dim(rows)) || length(rows) == 0) {
    stop_lode("{.arg {arg}} must be row numbers or row names, not {describe(rows)}.")
  }
  places <- if (is.character(rows)) match(rows, space$labels) else rows
  absent <- is.na(places) | places < 1 | places > space$size | places != trunc(places)
  if (any(absent)) {
    stop_lode("{.arg {arg}} names rows that {.arg x} does not have: {some(rows[absent])}.")
  }
  if (anyDuplicated(places) > 0) {
    stop_lode("{.arg {arg}} names the row {rows[anyDuplicated(places)]} twice.")
  }
  as.integer(places)
}

# `k` rows that differ from each other.
distinct_medoids <- function(space, k) {
  if (k > space$size) {
    stop_lode("{.arg k} is {big(k)}, but {.arg x} has only {counted(space$size, 'row')}.")
  }
  rows <- call_core(core_draw_medoids, space, k, 0)
  check_enough_distinct(length(rows), k)
  rows
}

# Returns what core_medoids() does. A sample that has too few distinct rows gets those `distinct`.
medoids_from_samples <- function(space, options, distinct) {
  inner <- medoid_options("fasterpam", options$sample_size, options$k, list(starts = 1))
  inner$also_pam <- FALSE
  sets <- lapply(seq_len(options$starts), function(start) {
    rows <- sort(sample.int(space$size, options$sample_size))
    sample <- space_rows(space, rows)
    if (length(call_core(core_draw_medoids, sample, options$k, 0)) < options$k) {
      rows <- sort(union(rows, distinct))
      sample <- space_rows(space, rows)
    }
    inner$seed <- draw_seed()
    rows[call_core(core_medoids, sample, inner, FALSE, label = "k-medoids")$medoids]
  })
  costs <- call_core(core_medoid_costs, space, sets, label = "Judging the samples")
  kept <- costs < c(Inf, cummin(costs))[seq_along(costs)]
  list(
    medoids = sets[[which.min(costs)]],
    best_start = which.min(costs),
    start_costs = costs,
    trace = list(steps = list(medoids = sets, cost = costs, kept = kept))
  )
}

new_medoids <- function(raw, space, options, algorithm, trace) {
  fit <- call_core(core_assign_medoids, space, NULL, raw$medoids, Inf, label = "Assigning rows")
  names(fit$distance) <- space$labels
  fit$medoids <- stats::setNames(raw$medoids, space$labels[raw$medoids])
  fit$centers <- space_points(space)[raw$medoids, , drop = FALSE]
  fit$cost <- sum(fit$costs)
  fit$start_costs <- raw$start_costs
  fit$algorithm <- algorithm
  fit$search <- describe_medoid_search(algorithm, options, raw)
  fit$prototypes <- prototype_space(space, raw$medoids)
  if (trace) {
    fit$trace <- medoid_trace(raw$trace, space, "k-medoids", fit$search)
  }
  new_clustering(fit, "lode_medoids", space, keep = raw$medoids)
}

# What predict() needs of the `rows` that stand for the clusters: of a dist, nothing.
prototype_space <- function(space, rows) {
  if (space$kind != "given") {
    return(space_rows(space, rows))
  }
  list(kind = "given", size = length(rows), labels = space$labels[rows], metric = space$metric)
}

describe_medoid_search <- function(algorithm, options, raw) {
  from <- if (length(options$medoids) > 0) {
    "given medoids"
  } else if (algorithm == "pam") {
    "built medoids"
  } else {
    counted(options$starts, "random start")
  }
  until <- function() paste0(", until ", counted(options$max_failures, "failure"), " in a row")
  paste0(
    switch(
      algorithm,
      pam = paste0("PAM from ", from, ", with ", counted(raw$swaps, "swap")),
      fasterpam = paste0("FasterPAM from ", from, if (options$also_pam) ", and PAM"),
      clarans = paste0("CLARANS from ", from, until()),
      climb = paste0("Replacement of bad medoids from ", from, until()),
      sample = paste0(
        "FasterPAM on ",
        counted(options$starts, "sample"),
        " of ",
        counted(options$sample_size, "row")
      )
    ),
    "."
  )
}
