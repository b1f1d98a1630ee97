#' The Kolmogorov-Smirnov test, step by step
#'
#' Tests whether two samples come from one distribution, or one sample from a given continuous
#' distribution. The statistic D is the largest vertical gap between the two distribution functions.
#' The conventions are those of [ks.test()].
#'
#' The exact p-value of two samples allows for ties. Every other p-value assumes none, and is too
#' large if there are some. So it is if the distribution's parameters were estimated from `x`.
#'
#' The exact p-value of one sample is that of [ks.test()]. The others are summed here, because in
#' R 4.2 that function loses p-values below about 1e-14, and its exact one for `"less"` can be wrong
#' when there are ties.
#'
#' @param x A numeric vector; for the methods, a result of `test_ks()`.
#' @param y A numeric vector; or a distribution function, or its name, such as `"pnorm"`.
#' @param ... The parameters of that function. Otherwise it must be empty.
#' @param alternative A string: `"two.sided"`; `"greater"`, that the distribution function of `x`
#'   lies above the other, so that its values are smaller; or `"less"`.
#' @param exact A flag: the exact or the asymptotic p-value? The default is exact if the product of
#'   the two sample sizes is below 10,000, or if one sample has fewer than 100 values and no ties.
#' @inheritParams test_chisq
#' @return A list of class `lode_ks_test`, which is also an `htest`, with `statistic`, `p.value`,
#'   `exact` and the value `at` which the gap is largest. `as.data.frame()` has both functions,
#'   `cdf_x` and `cdf_y`, and their `gap` at each distinct `value`; for one sample also
#'   `gap_before`, just left of the step. `tidy()` and `glance()` have one row for the test.
#'   `plot()` returns a ggplot.
#' @concept Kolmogorov-Smirnov-Test
#' @concept Verteilungsfunktion
#' @examples
#' test <- test_ks(c(1, 2, 3, 4), c(3.5, 5, 6, 7))
#' test
#' plot(test)
#' test_ks(c(0.1, 0.2, 0.5, 0.9), "punif", 0, 2)
#' @export
test_ks <- function(x, y, ..., alternative = "two.sided", exact = NULL, alpha = 0.05) {
  x <- as_test_sample(x, "x")
  check_choice(alternative, test_alternatives)
  check_open_share(alpha)
  if (!is.null(exact)) {
    check_flag(exact)
  }
  # Which of the gaps above and below count.
  sides <- c(alternative != "less", alternative != "greater")
  fit <- if (!missing(y) && (is.function(y) || is.character(y))) {
    cdf <- if (is.function(y)) y else get0(check_string(y), parent.frame(), mode = "function")
    if (is.null(cdf)) {
      stop_lode("{.arg y} names no function: {quoted(y)}.")
    }
    ks_one_sample(x, function(values) cdf(values, ...), alternative, sides, exact)
  } else {
    check_dots_empty(...)
    ks_two_samples(x, as_test_sample(y, "y"), sides, exact)
  }
  one <- length(fit$sizes) == 1
  fields <- list(
    method = paste(if (one) "One-sample" else "Two-sample", "Kolmogorov-Smirnov test"),
    data.name = if (one) "x" else "x and y",
    alternative = alternative,
    p_method = ks_p_method(fit, alternative),
    hypothesis = if (one) "that x follows the distribution" else "of equal distributions",
    alpha = alpha
  )
  new_worked_test(c(fit, fields), "lode_ks_test")
}

ks_p_method <- function(fit, alternative) {
  ties <- length(fit$tally$values) < sum(fit$sizes)
  allowed <- fit$exact && length(fit$sizes) == 2
  paste0(
    if (fit$exact) "exact" else "asymptotic",
    if (ties) paste(if (allowed) ", given" else ", ignoring", "the ties"),
    if (alternative != "two.sided") paste0("; alternative: ", alternative)
  )
}

ks_two_samples <- function(x, y, sides, exact) {
  sizes <- as.double(c(length(x), length(y)))
  tally <- tally_values(x, y)
  found <- call_core(core_compare_tallies, tally$at_most, tally$from_x)
  side <- order(-found$gaps * sides, !sides, found$places)[1]
  gap <- found$gaps[side]
  exact <- exact %||% (prod(sizes) < 10000)
  p <- if (exact) {
    check_exact_size(prod(sizes), 1e10, "the product of the sample sizes")
    bounds <- ifelse(sides, gap, Inf)
    call_core(core_smirnov_tail, tally$at_most, sizes[1], bounds[1], bounds[2], label = "Counting")
  } else {
    kolmogorov_tail(gap / sqrt(prod(sizes) * sum(sizes)), all(sides))
  }
  list(
    statistic = c(D = gap / prod(sizes)),
    p.value = min(1, p),
    exact = exact,
    at = tally$values[found$places[side]],
    sizes = sizes,
    tally = tally
  )
}

check_cdf_values <- function(values, count) {
  fits <- is.numeric(values) && length(values) == count && !anyNA(values)
  if (!fits || is.unsorted(values) || values[1] < 0 || values[count] > 1) {
    stop_lode("{.arg y} must be a distribution function, which rises from 0 to 1.")
  }
}

ks_one_sample <- function(x, cdf, alternative, sides, exact) {
  size <- length(x)
  tally <- tally_values(x)[1:2]
  expected <- cdf(tally$values)
  check_cdf_values(expected, length(tally$values))
  tally$cdf <- as.double(expected)
  gaps <- list(
    tally$at_most / size - expected,
    expected - c(0L, tally$at_most)[seq_along(expected)] / size
  )
  side <- order(!sides, -vapply(gaps, max, 1))[1]
  place <- which.max(gaps[[side]])
  gap <- gaps[[side]][[place]]
  exact <- exact %||% (size < 100 && length(expected) == size)
  p <- if (exact) {
    check_exact_size(size * gap, 150, "D times the sample size")
    # Its one warning, about ties, is part of the printed result.
    suppressWarnings(stats::ks.test(c(x), cdf, alternative = alternative, exact = TRUE))$p.value
  } else {
    kolmogorov_tail(gap * sqrt(size), all(sides))
  }
  list(
    statistic = c(D = gap),
    p.value = p,
    exact = exact,
    at = tally$values[place],
    sizes = size,
    tally = tally
  )
}

# The limit of the p-value. The upper tail is summed directly, since older versions of ks.test()
# subtract from 1 and so lose small p-values.
kolmogorov_tail <- function(z, two_sided) {
  k <- 1:100
  if (!two_sided) {
    exp(-2 * z^2)
  } else if (z < 0.1) {
    1
  } else {
    min(1, 2 * sum((-1)^(k - 1) * exp(-2 * k^2 * z^2)))
  }
}

# Both distribution functions at the given places of the tally.
ks_steps <- function(fit, places = seq_along(fit$tally$values)) {
  tally <- tally_part(fit$tally, places)
  one <- length(fit$sizes) == 1
  cdf_x <- (if (one) tally$at_most else tally$from_x) / fit$sizes[1]
  cdf_y <- if (one) tally$cdf else (tally$at_most - tally$from_x) / fit$sizes[2]
  steps <- new_table(list(value = tally$values, cdf_x = cdf_x, cdf_y = cdf_y, gap = cdf_x - cdf_y))
  if (one) {
    steps$gap_before <- c(0L, fit$tally$at_most)[places] / fit$sizes - cdf_y
  }
  steps
}

#' @rdname test_ks
#' @export
as.data.frame.lode_ks_test <- function(x, ...) ks_steps(current(x))

#' @export
print.lode_ks_test <- function(x, ..., n = 12) {
  fit <- current(x)
  distinct <- length(fit$tally$values)
  say(fit$method, " of ", paste(big(fit$sizes), collapse = " and "), " values")
  steps <- ks_steps(fit, seq_len(min(distinct, check_count(n, 0, infinite = TRUE))))
  print_rows(with_enough_digits(steps, "value"), n, distinct)
  say("The gap is largest at ", format(fit$at, digits = 12), ".")
  say_verdict(fit)
  invisible(x)
}

#' @rdname test_ks
#' @export
plot.lode_ks_test <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  values <- fit$tally$values
  place <- count_at_most(values, fit$at)
  steps <- ks_steps(
    fit,
    sort(unique(c(1, spread_rows(length(values), 2000), place, length(values))))
  )
  one <- length(fit$sizes) == 1
  classes <- c("x", if (one) "distribution" else "y")
  ends <- range(values) + c(-1, 1) * 0.06 * if (length(values) > 1) diff(range(values)) else 1
  curve <- function(j) {
    data.frame(
      value = c(ends[1], steps$value, ends[2]),
      cdf = c(0, steps[[j + 1]], 1),
      class = factor(classes[j], classes)
    )
  }
  top <- steps[steps$value == fit$at, ]
  gaps <- c(top[["gap"]], top[["gap_before"]])
  gap <- gaps[which.min(abs(abs(gaps) - fit$statistic))]
  known <- curve(2)[seq_len(nrow(steps)) + 1, ]
  start_plot(curve(1), ggplot2::aes(.data$value, .data$cdf, colour = .data$class)) +
    ggplot2::geom_step() +
    (if (!one) ggplot2::geom_step(data = curve(2))) +
    (if (one && nrow(known) > 1) ggplot2::geom_line(data = known)) +
    (if (one && nrow(known) <= 50) ggplot2::geom_point(data = known)) +
    ggplot2::annotate(
      "linerange",
      x = fit$at,
      ymin = top$cdf_y,
      ymax = top$cdf_y + gap,
      colour = "black",
      linewidth = 1.2
    ) +
    scale_row_classes(known, "") +
    ggplot2::labs(
      title = fit$method,
      subtitle = paste0("Black: the largest gap. ", test_outcome(fit)),
      y = "share at or below the value"
    )
}
