#' Detect changes in a series
#'
#' Finds the rows at which the distribution of a series changes. The rows must be in order of time.
#' The error rates assume that rows are independent while nothing changes: take a trend, a season or
#' autocorrelation out first, for example by passing the residuals of a model.
#'
#' @section Comparing windows:
#' `"ks"` and `"t2"` compare, at every row, the `window` rows before it with the `window` rows from
#' it on.
#'
#' * `"ks"` is the Kolmogorov-Smirnov test, for each column by itself. It sees changes of any kind.
#'   Its p-value is exact without ties, and with ties too large.
#' * `"t2"` is Hotelling's test for a shift in the means of all `d` columns together. With the
#'   difference \eqn{\delta} of the means and the pooled covariance \eqn{S},
#'   \eqn{T^2 = (w / 2) \delta' S^{-1} \delta}, and \eqn{T^2 (2w - d - 1) / ((2w - 2) d)} follows
#'   \eqn{F(d, 2w - d - 1)} for normal data. A column that is constant in both windows, or follows
#'   from the others, adds nothing unless it jumps.
#'
#' The p-values are multiplied by the number of tests, so the chance of any false alarm in the whole
#' series is at most `alpha`. One change makes many neighbouring tests significant: the one with the
#' largest statistic is reported, and rules out those less than `window` rows away.
#'
#' @section Cumulative sums:
#' `"cusum"` watches each column for a shift away from a reference. With the standardised value
#' `z`, it keeps `upper = max(0, upper + z - drift)` and `lower = max(0, lower - z - drift)`. When
#' either exceeds `threshold`, it raises an alarm and sets both to 0, so a lasting shift raises
#' alarms again and again. The usual threshold of 5 gives a false alarm every few hundred rows. For
#' a long series, give `alpha` instead: the threshold then follows from Siegmund's approximation
#' for normal data, allowing for the error of an estimated reference.
#'
#' @param x A numeric vector, time series, matrix or data frame.
#' @param method A string: `"ks"`, `"t2"` or `"cusum"`. The default is `"ks"` for one column and
#'   `"t2"` for several.
#' @param window A whole number of at least 2: the rows in each window or, for `"cusum"`, the first
#'   rows, which are the reference. The default is a quarter of the rows, but at most 100; for
#'   `"t2"`, at least twice the number of columns. Longer windows see smaller changes.
#' @param ... Must be empty.
#' @param alpha A number between 0 and 1: the accepted chance of a false alarm. The default is 0.05,
#'   except for `"cusum"`.
#' @param adjust A string: `"bonferroni"`, or `"none"` to apply `alpha` to each pair of windows.
#' @param center,scale For `"cusum"`, numeric vectors with one value, or one for each column: the
#'   mean and standard deviation in the normal state. The defaults are those of the reference.
#' @param drift For `"cusum"`, a number: half the shift to look for, in standard deviations. The
#'   default is 0.5.
#' @param threshold For `"cusum"`, a number. The default is 5, unless `alpha` is given.
#' @param time A vector of numbers, dates or times that never falls, with one for each row, to label
#'   the changes and the plot. The default is the time of a time series.
#' @return A list of class `lode_changes`, with [methods][lode_changes]. `changes` is a data frame
#'   with a row for each change:
#'   * `row` (and `time`): the first row after the change; for `"cusum"`, the row of the alarm;
#'   * `column`, except for `"t2"`, and `statistic`;
#'   * `p_value` and `p_adjusted`; for `"cusum"`, instead, the `direction` and the row `start` at
#'     which the sum left 0, which estimates where the shift began.
#'
#'   The matrix `statistic`, or `upper` and `lower` for `"cusum"`, has a row for each row of `x`.
#'   `threshold` is the value at which it signals a change.
#' @concept Change Detection
#' @concept Änderungserkennung
#' @concept CUSUM
#' @concept Predictive Maintenance
#' @examples
#' flow <- detect_changes(Nile)
#' flow
#' plot(flow)
#'
#' sums <- detect_changes(c(0, 0, 0, 0, 2, 2, 2, 2), "cusum", center = 0, scale = 1)
#' augment(sums)
#'
#' augment(detect_changes(fruit_table, "t2", window = 4))
#' @export
detect_changes <- function(
  x,
  method = NULL,
  window = NULL,
  ...,
  alpha = NULL,
  adjust = "bonferroni",
  center = NULL,
  scale = NULL,
  drift = NULL,
  threshold = NULL,
  time = NULL
) {
  check_dots_empty(...)
  series <- as_points(x)
  time <- check_series_time(time %||% if (stats::is.ts(x)) c(stats::time(x)), nrow(series))
  method <- method %||% if (ncol(series) == 1) "ks" else "t2"
  check_choice(method, names(change_methods))
  check_choice(adjust, c("bonferroni", "none"))
  if (!is.null(alpha)) {
    check_open_share(alpha)
  }
  own <- list(center = center, scale = scale, drift = drift, threshold = threshold)
  fit <- if (method == "cusum") {
    watch_sums(series, window, alpha, adjust, own)
  } else {
    compare_windows(series, method, window, alpha %||% 0.05, adjust, own)
  }
  changes <- lapply(fit$changes, `[`, order(fit$changes$row))
  if (method != "t2") {
    changes$column <- series_labels(series)[changes$column]
  }
  labels <- time %||% rownames(series)
  if (!is.null(labels)) {
    name <- if (is.null(time)) "name" else "time"
    changes <- append(changes, stats::setNames(list(labels[changes$row]), name), 1)
  }
  fit$changes <- new_table(changes)
  new_result(c(fit, list(method = method, x = series, time = time)), "lode_changes")
}

change_methods <- c(ks = "Kolmogorov-Smirnov", t2 = "Hotelling's T-squared", cusum = "CUSUM")

series_labels <- function(x) {
  if (ncol(x) == 1) colnames(x) %||% "x" else make.unique(column_labels(x))
}

check_series_time <- function(time, rows) {
  if (is.null(time)) {
    return(NULL)
  }
  if (inherits(time, "POSIXlt")) {
    time <- as.POSIXct(time)
  }
  if (!is.numeric(unclass(time)) || is.factor(time) || length(time) != rows) {
    stop_lode("{.arg time} must hold a number, date or time for each of the {big(rows)} rows.")
  }
  if (anyNA(time) || is.unsorted(unclass(time))) {
    stop_lode("{.arg time} must be in order and without missing values. Sort the rows by it.")
  }
  time
}

usual_window <- function(rows) max(2, min(100, rows %/% 4))

compare_windows <- function(x, method, window, alpha, adjust, unused) {
  given <- names(Filter(Negate(is.null), unused))
  if (length(given) > 0) {
    stop_lode("{.arg {given[1]}} applies only to {.code method = \"cusum\"}.")
  }
  joint <- method == "t2"
  window <- choose_window(window, nrow(x), if (joint) ncol(x) else 1)
  tests <- (nrow(x) - 2 * window + 1) * if (joint) 1 else ncol(x)
  factor <- if (adjust == "none") 1 else tests
  threshold <- window_threshold(alpha / factor, method, window, ncol(x))
  raw <- call_core(core_compare_windows, x, window, joint, threshold, label = "Comparing windows")
  statistic <- raw$statistic[cbind(raw$row, raw$column)]
  p <- window_p_values(statistic, method, window, ncol(x))
  list(
    changes = c(
      raw[c("row", if (!joint) "column")],
      list(statistic = statistic, p_value = p, p_adjusted = pmin(1, p * factor))
    ),
    statistic = raw$statistic,
    threshold = threshold,
    window = window,
    alpha = alpha,
    adjust = adjust,
    tests = tests
  )
}

choose_window <- function(window, rows, columns) {
  least <- columns %/% 2 + 1 + columns %% 2
  if (rows < 2 * least) {
    stop_lode("{.arg x} must have at least {2 * least} rows to fill two windows, but has {rows}.")
  }
  window <- window %||% min(max(usual_window(rows), 2 * columns), rows %/% 2)
  check_count(window, least, rows %/% 2)
}

window_p_values <- function(statistic, method, window, columns) {
  if (method == "t2") {
    df <- 2 * window - columns - 1
    return(stats::pf(
      statistic * df / ((2 * window - 2) * columns),
      columns,
      df,
      lower.tail = FALSE
    ))
  }
  steps <- round(statistic * window)
  distinct <- unique(steps[!is.na(steps)])
  vapply(distinct, equal_samples_tail, 1, window)[match(steps, distinct)]
}

# The chance that the distribution functions of two samples of `size` values get `steps` steps
# apart, by the reflection principle (Gnedenko and Korolyuk).
equal_samples_tail <- function(steps, size) {
  if (steps <= 1) {
    return(1)
  }
  j <- seq_len(size %/% steps)
  terms <- exp(lchoose(2 * size, size - j * steps) - lchoose(2 * size, size))
  min(1, 2 * sum((-1)^(j + 1) * terms))
}

# The least statistic whose p-value is at most `level`.
window_threshold <- function(level, method, window, columns) {
  if (method == "t2") {
    df <- 2 * window - columns - 1
    # Through the beta distribution: qf() is an approximation for many degrees of freedom.
    return((2 * window - 2) * (1 / stats::qbeta(level, df / 2, columns / 2) - 1))
  }
  below <- 1
  enough <- window + 1
  while (enough - below > 1) {
    middle <- (below + enough) %/% 2
    if (equal_samples_tail(middle, window) <= level) enough <- middle else below <- middle
  }
  if (enough > window) {
    warn_lode(c(
      "Windows of {window} rows are too short for any change to be significant.",
      i = "Raise {.arg window} or {.arg alpha}."
    ))
  }
  enough / window
}

watch_sums <- function(x, window, alpha, adjust, own) {
  if (adjust == "none" || (!is.null(alpha) && !is.null(own$threshold))) {
    stop_lode("CUSUM takes either {.arg threshold} or {.arg alpha}, and no {.arg adjust}.")
  }
  reference <- cusum_reference(x, window, own$center, own$scale)
  drift <- check_number(own$drift %||% 0.5, min = 0, arg = "drift")
  risk <- false_alarm_risk(dim(x), drift, reference$window, is.null(own$center), is.null(own$scale))
  threshold <- if (is.null(alpha)) {
    check_number(own$threshold %||% 5, min = 0, arg = "threshold")
  } else if (risk(0) <= alpha) {
    0
  } else {
    exp(stats::uniroot(function(h) risk(exp(h)) - alpha, c(0, 3), extendInt = "downX")$root)
  }
  raw <- call_core(core_cusum, x, reference$center, reference$scale, drift, threshold)
  places <- cbind(raw$row, raw$column)
  changes <- list(
    row = raw$row,
    column = raw$column,
    statistic = pmax(raw$upper[places], raw$lower[places]),
    direction = c("down", "up")[raw$upward + 1L],
    start = raw$start
  )
  c(
    list(changes = changes, upper = raw$upper, lower = raw$lower, threshold = threshold),
    reference,
    list(drift = drift, alpha = risk(threshold))
  )
}

cusum_reference <- function(x, window, center, scale) {
  if (is.null(center) || is.null(scale)) {
    if (nrow(x) < 2) {
      stop_lode("One row is no reference. Give {.arg center} and {.arg scale}.")
    }
    window <- check_count(window %||% usual_window(nrow(x)), 2, nrow(x), arg = "window")
    moments <- call_core(core_moments, x[seq_len(window), , drop = FALSE], FALSE)
  } else if (!is.null(window)) {
    stop_lode("{.arg window} has no use when {.arg center} and {.arg scale} are given.")
  }
  center <- per_series(center %||% moments$origin, x, "center")
  scale <- per_series(scale %||% sqrt(moments$scatter / (window - 1)), x, "scale")
  if (any(scale <= 0)) {
    stop_lode(c(
      "The reference of column {some(quoted(names(scale)[scale <= 0]))} has no spread.",
      i = "Give a positive {.arg scale}, or a {.arg window} in which the values vary."
    ))
  }
  list(center = center, scale = scale, window = window)
}

per_series <- function(values, x, arg) {
  if (!is.numeric(values) || !length(values) %in% c(1, ncol(x)) || !all(is.finite(values))) {
    stop_lode("{.arg {arg}} must be one finite number, or one for each column of {.arg x}.")
  }
  if (length(values) > 1 && !is.null(names(values)) && !is.null(colnames(x))) {
    values <- values[match_columns(colnames(x), names(values), arg)]
  }
  stats::setNames(rep_len(as.double(values), ncol(x)), series_labels(x))
}

# The chance of any false alarm in normal data of dimensions `size`, as a function of the threshold.
# Siegmund's run length is averaged over the errors that an estimated centre and scale can have.
false_alarm_risk <- function(size, drift, window, estimated_center, estimated_scale) {
  z <- seq(-4.5, 4.5, by = 0.5)
  weight <- stats::dnorm(z) / sum(stats::dnorm(z))
  shift <- if (estimated_center) z / sqrt(window) else 0 * z
  spread <- if (estimated_scale) sqrt(stats::qchisq(stats::pnorm(z), window - 1) / (window - 1))
  spread <- rep(spread %||% (1 + 0 * z), each = length(z))
  weight <- weight * rep(weight, each = length(z))
  function(threshold) {
    reach <- threshold * spread + 1.166
    rate <- function(pull) {
      u <- 2 * pull * reach
      1 / (reach^2 * ifelse(abs(u) < 1e-6, 1, 2 * (expm1(u) - u) / u^2))
    }
    rates <- rate(drift * spread + shift) + rate(drift * spread - shift)
    -expm1(size[2] * log1p(-min(1, sum(weight * -expm1(-size[1] * rates)))))
  }
}
