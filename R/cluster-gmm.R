#' Gaussian mixtures
#'
#' Models the rows as draws from `k` normal distributions, the components, and fits them by the EM
#' algorithm. A round first estimates each component's weight, mean and covariance from the rows'
#' memberships (M step), and then makes each membership the probability that the component produced
#' the row (E step). This finds a local maximum of the likelihood, so the best of several starts is
#' kept.
#'
#' @section Families:
#' | `covariance` | Shape of a component | In mclust | With `shared = TRUE` |
#' |---|---|---|---|
#' | `"spherical"` | a ball | VII | EII |
#' | `"diagonal"` | an ellipsoid along the axes | VVI | EEI |
#' | `"full"` | any ellipsoid | VVV | EEE |
#'
#' If `k`, `covariance` or `shared` has several values, every combination is fitted, and the one
#' with the lowest BIC is returned. BIC is `-2 * loglik + df * log(rows)`, as in [stats::BIC()];
#' mclust reports it with the opposite sign.
#'
#' @section The variance floor:
#' A component that shrinks onto repeated rows, or onto a line or plane, has an unbounded
#' likelihood. So no variance may fall below `min_variance` times that of the whole column. For full
#' covariances this holds in every direction of the standardised data; a spherical component and a
#' constant column take the mean of the columns' floors.
#'
#' A component that the floor holds up is flagged in `floored`, with a warning. Its likelihood
#' depends on the floor, so among starts and among models those win that need it in the fewest
#' directions, not counting constant columns.
#'
#' @section Conventions:
#' * Covariances are maximum-likelihood estimates: they divide by the summed memberships.
#' * A row's `cluster` is its likeliest component, the first on a tie.
#' * Two starts come from k-means and the others from the seeds of k-means++, by turns in the units
#'   of `x` and on standardised columns.
#' * Rows times `k` may be at most 1e9, and for full covariances `k` times the squared number of
#'   columns at most 2e7.
#' * Results are identical on any number of threads, and agree to rounding between processors.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables for the best start. See [lode_soft_trace]
#' to print and plot them.
#' * `rounds`: the `loglik` after each round, and its `gain`.
#' * `centers`: each component's `weight` and mean after the M step.
#' * `covariances`: its covariance of each pair of columns, `first` and `second`; unless it is full,
#'   only the variances.
#' * `memberships`: each row's probabilities after the E step.
#'
#' A trace is limited to 5,000 for the number of rows times the sum of `k` and the columns.
#'
#' @inheritParams cluster_kmeans
#' @param k A whole number, or several to choose from: how many components. It may be left out if
#'   `init` is given.
#' @param covariance One or more strings: `"spherical"`, `"diagonal"` or `"full"`.
#' @param init A vector with a label for each row, or a clustering, as the one start; or `NULL`.
#'   Components are numbered in the order of the sorted labels.
#' @param tol A number: stop once a round raises the log-likelihood by no more than this for each
#'   row.
#' @param shared `TRUE`, `FALSE` or both: whether all components have the same covariance.
#' @param starts A whole number up to 1,000: how many starts to try. The default falls from 10 on
#'   small data to 2 on large data.
#' @param min_variance A number from 1e-15 to 1: the least variance, as a share of the column's.
#' @return A list of class `lode_gmm`, with [methods][lode_gmm] to print, plot and predict:
#' * `membership`: a matrix with one row for each row of `x` and one column for each component.
#' * `cluster`, `size`: each row's likeliest component, and how many rows each gets that way.
#' * `weights`, `centers`, `variances`: for each component its share, and a row of means and of
#'   variances. Full covariances are in `covariances`, an array of columns by columns by components.
#' * `loglik`, `df`, `bic`: the log-likelihood, the number of free parameters, and the BIC.
#' * `log_density`: each row's part of `loglik`.
#' * `floors`, `floored`: the least variance of each column, and whether each component met it.
#' * `iter`, `converged`: the rounds of the best start, and whether it ended before `max_iter`.
#' * `start_logliks`: what each start reached.
#' * `models`: a data frame with one row for each model that was fitted.
#' @seealso [cluster_fuzzy()]; `vignette("clustering-soft", package = "lode")`.
#' @concept Clusteranalyse
#' @concept Mischverteilung
#' @concept EM-Algorithmus
#' @concept probabilistisches Clustering
#' @concept Dichtefunktion
#' @examples
#' set.seed(1)
#' fit <- cluster_gmm(faithful, k = 2)
#' fit
#' predict(fit, data.frame(eruptions = 3, waiting = 66), type = "membership")
#'
#' # Let BIC choose.
#' cluster_gmm(faithful, k = 1:4, shared = c(FALSE, TRUE))$models
#' @export
cluster_gmm <- function(
  x,
  k,
  covariance = "full",
  init = NULL,
  max_iter = 1000,
  tol = 1e-7,
  ...,
  shared = FALSE,
  starts = NULL,
  min_variance = 1e-8,
  trace = FALSE
) {
  check_dots_empty(...)
  x <- as_points(x)
  options <- list(
    labels = if (is.null(init)) integer() else gmm_labels(init, x, if (!missing(k)) k, starts),
    max_iter = check_count(max_iter),
    tol = check_number(tol, min = 0),
    min_variance = check_number(min_variance, 1e-15, 1)
  )
  models <- gmm_models(
    x,
    if (is.null(init)) gmm_sizes(k) else max(options$labels),
    covariance,
    shared
  )
  if (check_flag(trace)) {
    check_soft_traceable(x, max(models$k))
  }
  options$seed <- if (is.null(init)) draw_seed() else 0
  run <- function(i, traced) run_gmm(x, lapply(models, `[`, i), options, starts, traced)

  fits <- lapply(seq_along(models$k), run, traced = trace && length(models$k) == 1)
  models$loglik <- vapply(fits, `[[`, 1, "loglik")
  models$bic <- -2 * models$loglik + models$df * log(nrow(x))
  collapse <- vapply(fits, `[[`, 1L, "collapse")
  best <- order(collapse, models$bic)[1]
  models$floored <- collapse > 0
  models$converged <- vapply(fits, `[[`, NA, "converged")
  models$chosen <- seq_along(fits) == best

  raw <- if (trace && length(fits) > 1) run(best, TRUE) else fits[[best]]
  fit <- new_gmm(raw, x, new_table(models), options)
  warn_unconverged(fit, "EM")
  warn_floored(fit)
  fit
}

gmm_shapes <- c("spherical", "diagonal", "full")

gmm_labels <- function(init, x, k, starts) {
  labels <- as_labels(init, nrow(x), "init")
  count <- length(labels$numbers)
  if (check_count(k %||% count, arg = "k") != count) {
    stop_lode("{.arg k} is {k}, but {.arg init} has {counted(count, 'different label')}.")
  }
  if (check_count(starts %||% 1, arg = "starts") != 1) {
    stop_lode(c("{.arg init} is the one start.", i = "Leave out {.arg starts}."))
  }
  labels$codes
}

gmm_sizes <- function(k) {
  if (missing(k) || !is.numeric(k) || length(k) == 0 || !is.null(dim(k))) {
    check_count(k)
  }
  sort(unique(vapply(k, check_count, 1, arg = "k")))
}

# The columns of a table of all combinations, the simplest first.
gmm_models <- function(x, k, covariance, shared) {
  each <- function(values) if (is.atomic(values) && length(values) > 0) values else list(values)
  shapes <- unique(vapply(each(covariance), check_choice, 1L, gmm_shapes, "covariance"))
  shared <- unique(vapply(each(shared), check_flag, NA, "shared"))
  check_gmm_size(x, max(k), 3L %in% shapes)

  families <- length(shapes) * length(shared)
  shape <- rep(sort(shapes), each = length(shared), times = length(k))
  shared <- rep_len(sort(shared, decreasing = TRUE), length(shape))
  k <- rep(as.integer(k), each = families)
  d <- as.double(ncol(x))
  list(
    k = k,
    covariance = gmm_shapes[shape],
    shared = shared,
    df = k - 1 + k * d + c(1, d, d * (d + 1) / 2)[shape] * ifelse(shared, 1, k)
  )
}

check_gmm_size <- function(x, k, full) {
  check_membership_size(nrow(x), k)
  check_distinct(x, k)
  if (full && k * ncol(x)^2 > 2e7) {
    stop_lode(
      c(
        "Full covariances of {big(ncol(x))} columns are too large for {counted(k, 'component')}.",
        i = "Use {.code covariance = \"diagonal\"}, or fewer columns."
      ),
      class = "lode_error_limit"
    )
  }
}

run_gmm <- function(x, model, options, starts, traced) {
  row_work <- 20 + ncol(x) * (if (model$covariance == "full") ncol(x) / 2 + 2 else 3)
  starts <- soft_starts(starts, row_work * model$k * nrow(x), 2)
  options$starts <- if (model$k == 1 || length(options$labels) > 0) 1 else starts
  options$k <- model$k
  options$covariance <- match(model$covariance, gmm_shapes)
  options$shared <- model$shared
  call_core(core_gmm, x, options, traced, label = paste("EM, k =", model$k))
}

new_gmm <- function(raw, x, models, options) {
  model <- lapply(models, `[`, models$chosen)
  d <- ncol(x)
  full <- model$covariance == "full"
  names <- list(seq_len(model$k), colnames(x))
  variances <- raw$covariances[, if (full) seq(1, d^2, by = d + 1) else seq_len(d)]
  fit <- c(
    list(
      weights = raw$weights,
      centers = matrix(raw$means, model$k, dimnames = names),
      variances = matrix(variances, model$k, dimnames = names),
      covariances = if (full) array(t(raw$covariances), c(d, d, model$k), names[c(2, 2, 1)])
    ),
    model[c("covariance", "shared", "loglik", "df", "bic")],
    list(
      min_variance = options$min_variance,
      floors = stats::setNames(raw$floors, colnames(x)),
      floored = raw$floored > 0,
      init = if (length(options$labels) > 0) "labels" else "k-means",
      models = models
    ),
    raw[c("iter", "converged", "start_logliks")]
  )
  if (length(raw$trace) > 0) {
    fit$trace <- gmm_trace(raw$trace, x, fit)
  }
  assigned <- assign_gmm(gmm_parts(fit), x, TRUE)
  fit$log_density <- stats::setNames(assigned$score, rownames(x))
  new_soft_clustering(fit, assigned, "lode_gmm", x)
}

# A mixture as the core takes it, with a row of `spreads` for each component.
gmm_parts <- function(fit) {
  full <- !is.null(fit$covariances)
  check_parts_fit(!full || length(fit$covariances) == length(fit$centers) * ncol(fit$centers))
  list(
    weights = fit$weights,
    centers = fit$centers,
    spreads = if (full) matrix(fit$covariances, nrow(fit$centers), byrow = TRUE) else fit$variances,
    full = full
  )
}

assign_gmm <- function(parts, x, memberships) {
  if (!is.double(parts$weights) || !is.matrix(parts$spreads) || !is.double(parts$spreads)) {
    stop_lode("The object is damaged: it has lost its weights or variances. Create it anew.")
  }
  centers <- as_points(parts$centers, "object$centers")
  call_core(
    core_gmm_assign,
    x,
    parts$weights,
    centers,
    parts$spreads,
    parts$full,
    memberships,
    label = "Memberships"
  )
}

describe_floor <- function(fit) {
  paste0(
    "The variance floor (",
    format(fit$min_variance),
    " of each column's variance) holds up component",
    if (sum(fit$floored) > 1) "s",
    " ",
    some(which(fit$floored)),
    ", so the likelihood depends on it."
  )
}

warn_floored <- function(fit) {
  if (any(fit$floored)) {
    warn_lode(c(
      "{describe_floor(fit)}",
      i = "Look for repeated rows, outliers, and constant or dependent columns.",
      i = "Try a smaller {.arg k}, {.code shared = TRUE} or another {.arg min_variance}."
    ))
  }
}
