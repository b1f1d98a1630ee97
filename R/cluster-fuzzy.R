#' Fuzzy c-means
#'
#' Gives every row a degree of membership in each of `k` clusters; a row's memberships sum to 1. It
#' minimises the sum of \eqn{u^m d^2} over all rows and clusters, where \eqn{u} is the membership,
#' \eqn{m} the fuzzifier and \eqn{d} the Euclidean distance to the centre. Each round moves the
#' centres to the means of all rows, weighted by \eqn{u^m}, and then makes each row's memberships
#' proportional to \eqn{d^{-2/(m-1)}}{d^(-2/(m-1))}.
#'
#' Columns count in their own units. If those differ, standardise first with [scale()]. With many
#' columns the centres tend to meet at the overall mean. There is a warning if any two meet; a
#' `fuzzifier` nearer to 1 keeps them apart.
#'
#' @section Conventions:
#' * Centres at distance zero from a row share all its membership.
#' * `cluster` hardens the result: a row joins its strongest cluster, the first on a tie.
#' * The first start comes from k-means, the others from the seeds of k-means++.
#' * Rows times `k` may be at most 1e9.
#' * Results are identical on any number of threads, and agree to rounding between processors.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables for the best start, where round 0 is the
#' start itself. See [lode_soft_trace] to print and plot them.
#' * `rounds`: the longest `shift` of a centre, and the `cost` afterwards.
#' * `centers`: the centres after each round.
#' * `memberships`: each row's memberships for those centres.
#'
#' A trace is limited to 5,000 for the number of rows times the sum of `k` and the columns.
#'
#' @inheritParams cluster_kmeans
#' @param tol A number: stop once no centre moves farther than this share of the typical distance,
#'   which is the root of the mean of \eqn{d^2}, weighted by \eqn{u^m}. A run also ends when its
#'   cost no longer falls.
#' @param fuzzifier A number above 1 and at most 30: the exponent \eqn{m}. Near 1 the result is that
#'   of k-means; larger values blur the clusters.
#' @param starts A whole number up to 1,000: how many starts to try. The default falls from 10 on
#'   small data to 1 on large data.
#' @return A list of class `lode_fuzzy`, with [methods][lode_fuzzy] to print, plot and predict:
#' * `membership`: a matrix with one row for each row of `x` and one column for each cluster.
#' * `cluster`, `size`: each row's strongest cluster, and how many rows each cluster gets that way.
#' * `centers`: one row for each cluster.
#' * `cost`: the sum that was minimised. `e1071::cmeans()` reports it divided by the number of rows.
#' * `iter`, `converged`: the rounds of the best start, and whether it ended before `max_iter`.
#' * `start_costs`: the cost that each start reached.
#' @seealso [cluster_gmm()] for memberships that are probabilities;
#'   `vignette("clustering-soft", package = "lode")`.
#' @concept Clusteranalyse
#' @concept unscharfes Clustering
#' @concept Zugehörigkeitsgrad
#' @examples
#' fit <- cluster_fuzzy(fruit_table, centers = fruit_table[c(1, 5, 6), ])
#' fit
#' round(fit$membership, 2)
#' predict(fit, data.frame(water = 80, sugar = 12), type = "membership")
#' @export
cluster_fuzzy <- function(
  x,
  k,
  centers = NULL,
  max_iter = 1000,
  tol = 1e-6,
  ...,
  fuzzifier = 2,
  starts = NULL,
  trace = FALSE
) {
  check_dots_empty(...)
  # R would take it for `max_iter`.
  if ("m" %in% names(sys.call())) {
    stop_lode("There is no argument {.arg m}. The exponent is called {.arg fuzzifier}.")
  }
  x <- as_points(x)
  options <- fuzzy_starts(x, k, centers, starts)
  options$fuzzifier <- check_number(fuzzifier, 1, 30)
  if (fuzzifier == 1) {
    stop_lode("{.arg fuzzifier} must be above 1. For crisp clusters use {.fn cluster_kmeans}.")
  }
  options$max_iter <- check_count(max_iter)
  options$tol <- check_number(tol, min = 0)
  check_membership_size(nrow(x), options$k)
  check_distinct(x, options$k)
  if (check_flag(trace)) {
    check_soft_traceable(x, options$k)
  }
  options$seed <- if (is.null(centers)) draw_seed() else 0

  raw <- call_core(core_fuzzy, x, options, trace, label = "Fuzzy c-means")
  dimnames(raw$centers) <- list(seq_len(options$k), colnames(x))
  fit <- c(
    raw[c("centers", "cost", "iter", "converged", "start_costs")],
    list(fuzzifier = options$fuzzifier, init = if (is.null(centers)) "k-means" else "centers")
  )
  if (trace) {
    fit$trace <- fuzzy_trace(raw$trace, x, fit)
  }
  warn_unconverged(fit, "Fuzzy c-means")
  warn_met_centers(fit, nrow(x))
  new_soft_clustering(fit, assign_fuzzy(fit, x, TRUE), "lode_fuzzy", x)
}

# Between centres that have met, rounding decides which cluster a row joins.
warn_met_centers <- function(fit, rows) {
  if (nrow(fit$centers) == 1) {
    return(invisible())
  }
  gaps <- find_nearest(unname(fit$centers), k = 1)$distance
  met <- which(gaps <= 1e-3 * sqrt(fit$cost / rows))
  if (length(met) > 0) {
    warn_lode(c(
      "The centres of clusters {some(met)} have met, so the division between them is arbitrary.",
      i = "Try a {.arg fuzzifier} nearer to 1, fewer columns or clusters, or another start."
    ))
  }
}

fuzzy_starts <- function(x, k, centers, starts) {
  if (is.null(centers)) {
    if (!missing(k) && !is.null(dim(k))) {
      stop_lode("{.arg k} is the number of clusters. Give first centres as {.code centers = }.")
    }
    k <- check_count(k)
    return(list(
      k = k,
      centers = NULL,
      starts = soft_starts(starts, k * nrow(x) * (ncol(x) + 5), 1)
    ))
  }
  if (check_count(starts %||% 1, arg = "starts") != 1) {
    stop_lode(c("{.arg centers} is the one start.", i = "Leave out {.arg starts}."))
  }
  given_start(x, if (!missing(k)) k, centers, NULL, NULL)[c("k", "centers", "starts")]
}

assign_fuzzy <- function(fit, x, memberships) {
  centers <- as_points(fit$centers, "object$centers")
  fuzzifier <- check_number(fit$fuzzifier, 1, 30, arg = "object$fuzzifier")
  call_core(core_fuzzy_assign, x, centers, fuzzifier, memberships, label = "Memberships")
}

#' Use a fuzzy clustering
#'
#' Methods for the result of [cluster_fuzzy()]. [augment()][lode_clustering] works too.
#'
#' @param x,object A result of [cluster_fuzzy()].
#' @param type A string. For `predict()`, `"cluster"` or `"membership"`. For `plot()`, `"clusters"`
#'   draws the hardened clusters, and `"membership"` how firmly each row belongs to its own.
#' @inheritParams lode_kmeans
#' @return
#' * `predict()`: an integer vector with each row's strongest cluster, or a matrix of memberships.
#' * `plot()`: a ggplot.
#' * `as.data.frame()`: the `row`, its `cluster` and its memberships.
#' * `tidy()` and `summary()`: for each cluster its hardened `size`, its `weight` (the mean
#'   membership) and its centre.
#' * `glance()`: one row, with the `partition_coefficient`: the mean over the rows of their summed
#'   squared memberships, which runs from `1 / k` for no structure to 1 for crisp clusters.
#' @name lode_fuzzy
#' @concept unscharfes Clustering
#' @examples
#' set.seed(1)
#' fit <- cluster_fuzzy(iris[1:4], k = 3)
#' plot(fit, type = "membership")
#' glance(fit)
NULL

#' @rdname lode_fuzzy
#' @export
print.lode_fuzzy <- function(x, ..., n = 10) {
  fit <- current(x)
  say("Fuzzy c-means: ", clustering_headline(fit), " in ", counted(ncol(fit$centers), "column"))
  say(
    "Euclidean distance, fuzzifier ",
    short(fit$fuzzifier),
    ". ",
    describe_soft_run(fit, length(fit$start_costs)),
    " Size counts the rows whose strongest cluster this is; weight is the mean membership."
  )
  say("Weighted sum of squares: ", short(fit$cost))
  print_cluster_table(tidy(x), n)
  invisible(x)
}

#' @rdname lode_fuzzy
#' @export
predict.lode_fuzzy <- function(object, newdata, type = "cluster", ...) {
  check_dots_empty(...)
  fit <- current(object)
  check_choice(type, c("cluster", "membership"))
  if (missing(newdata)) {
    return(fit[[type]])
  }
  predict_softly(fit, newdata, type, function(x, memberships) assign_fuzzy(fit, x, memberships))
}

#' @rdname lode_fuzzy
#' @export
plot.lode_fuzzy <- function(x, ..., type = "clusters", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  title <- paste("Fuzzy c-means with", counted(length(fit$size), "cluster"))
  if (names(check_choice(type, c("clusters", "membership"))) == "membership") {
    return(plot_memberships(fit, title, columns))
  }
  plot_clustering(
    fit,
    title,
    paste("Weighted sum of squares:", short(fit$cost)),
    columns,
    layers = function(plane, points) geom_fit_centers(plane, fit$centers, nrow(points)),
    hollow = strongest_membership(fit) < 2 / 3,
    caption = "Rings belong to their cluster by less than two thirds."
  )
}

#' @rdname lode_fuzzy
#' @export
tidy.lode_fuzzy <- function(x, ...) {
  fit <- current(x)
  own <- c(NextMethod(), list(weight = unname(colMeans(fit$membership))))
  new_table(c(own, matrix_columns(fit$centers, names(own))))
}

#' @rdname lode_fuzzy
#' @export
glance.lode_fuzzy <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(c(
    list(k = length(fit$size), rows = length(fit$cluster)),
    fit[c("fuzzifier", "cost")],
    list(partition_coefficient = sum(fit$membership^2) / length(fit$cluster)),
    fit[c("iter", "converged")]
  ))
}
