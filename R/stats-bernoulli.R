#' Success rates: intervals and log-likelihood
#'
#' `bernoulli_interval()` gives a confidence interval for the probability of success in independent
#' trials, such as the accuracy of a classifier on test rows. `bernoulli_loglik()` gives the
#' logarithm of the likelihood \eqn{\prod p^y (1 - p)^{1 - y}}, which is largest at the observed
#' rate.
#'
#' @param successes A vector of whole numbers; or, without `trials`, a vector of outcomes, logical
#'   or 0 and 1.
#' @param trials A vector of whole numbers: one, or one for each of `successes`.
#' @param level A number between 0 and 1: the confidence level.
#' @param ... Must be empty.
#' @param method A string. `"wilson"` holds every `p` from which the observed rate is at most `z`
#'   standard deviations `sqrt(p (1 - p) / n)` away. `"normal"` puts the observed rate into that
#'   root, which is poor near 0 and 1, and can reach beyond them. `"exact"` is the interval of
#'   Clopper and Pearson, as in [binom.test()].
#' @param p A vector of probabilities.
#' @param base A number: the base of the logarithm. 2 gives bits; `exp(1)` is what [logLik()] uses.
#' @param x A result of `bernoulli_interval()`.
#' @return `bernoulli_interval()` returns a list of class `lode_interval` with the vectors
#'   `successes`, `trials`, `estimate`, `lower` and `upper`, which `as.data.frame()` puts in a
#'   table. `plot()` returns a ggplot: one interval under its log-likelihood, or several side by
#'   side. `bernoulli_loglik()` returns a numeric vector.
#' @concept Bernoulli-Experiment
#' @concept Konfidenzintervall
#' @concept Log-Likelihood
#' @examples
#' rate <- bernoulli_interval(750, 1000, level = 0.8)
#' rate
#' plot(rate)
#' bernoulli_loglik(c(0.5, 0.75), 750, 1000)
#' @export
bernoulli_interval <- function(successes, trials = NULL, level = 0.95, ..., method = "wilson") {
  check_dots_empty(...)
  counts <- as_trials(successes, trials)
  level <- check_open_share(level)
  check_choice(method, names(interval_names))
  k <- counts$successes
  n <- counts$trials
  rate <- k / n
  tail <- (1 - level) / 2
  z <- stats::qnorm(tail, lower.tail = FALSE)
  wilson <- function(sign) {
    (rate + z^2 / (2 * n) + sign * z * sqrt((rate * (1 - rate) + z^2 / (4 * n)) / n)) /
      (1 + z^2 / n)
  }
  ends <- switch(
    method,
    wilson = list(lower = replace(wilson(-1), k == 0, 0), upper = replace(wilson(1), k == n, 1)),
    normal = lapply(c(lower = -z, upper = z), function(z) rate + z * sqrt(rate * (1 - rate) / n)),
    exact = list(
      lower = stats::qbeta(tail, k, n - k + 1),
      upper = stats::qbeta(tail, k + 1, n - k, lower.tail = FALSE)
    )
  )
  fields <- c(counts, list(estimate = rate), ends, list(level = level, method = method))
  new_result(fields, "lode_interval")
}

interval_names <- c(wilson = "Wilson", normal = "Normal", exact = "Clopper-Pearson")

#' @rdname bernoulli_interval
#' @export
bernoulli_loglik <- function(p, successes, trials = NULL, ..., base = 2) {
  check_dots_empty(...)
  if (missing(p) || !is.numeric(p) || length(p) == 0 || !isTRUE(all(p >= 0 & p <= 1))) {
    stop_lode("{.arg p} must hold probabilities from 0 to 1, without missing values.")
  }
  counts <- as_trials(successes, trials)
  if (length(p) != 1 && !length(counts$trials) %in% c(1, length(p))) {
    stop_lode("{.arg p} and {.arg successes} must be equally long, or one of them a single number.")
  }
  if (check_number(base, min = 1) == 1) {
    stop_lode("{.arg base} must be above 1.")
  }
  term <- function(count, logarithm) replace(count * logarithm, count == 0, 0)
  (term(counts$successes, log(p)) + term(counts$trials - counts$successes, log1p(-p))) / log(base)
}

# A level of confidence or significance.
check_open_share <- function(x, arg = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) != 1 || !isTRUE(x > 0 && x < 1)) {
    stop_lode("{.arg {arg}} must be a number above 0 and below 1, not {describe(x)}.")
  }
  as.double(x)
}

as_trials <- function(successes, trials) {
  if (missing(successes)) {
    stop_lode("{.arg successes} is missing.")
  }
  if (is.null(trials)) {
    return(count_outcomes(successes))
  }
  check_whole_numbers(successes, 0, "successes")
  check_whole_numbers(trials, 1, "trials")
  if (!length(trials) %in% c(1, length(successes))) {
    stop_lode("{.arg trials} must be one number, or one for each of {.arg successes}.")
  }
  if (any(successes > trials)) {
    stop_lode("{.arg successes} exceeds {.arg trials} at {some(which(successes > trials))}.")
  }
  list(
    successes = stats::setNames(as.double(successes), names(successes)),
    trials = rep_len(as.double(trials), length(successes))
  )
}

count_outcomes <- function(outcomes) {
  fits <- (is.logical(outcomes) || is.numeric(outcomes)) && length(outcomes) > 0
  if (!fits || !isTRUE(all(outcomes == 0 | outcomes == 1))) {
    stop_lode(c(
      "Without {.arg trials}, {.arg successes} must hold outcomes: logical, or 0 and 1.",
      i = "Give {.arg trials}, or remove missing values."
    ))
  }
  list(successes = as.double(sum(outcomes)), trials = as.double(length(outcomes)))
}

check_whole_numbers <- function(x, min, arg) {
  if (!is.numeric(x) || length(x) == 0 || !all(is.finite(x) & x >= min & x == trunc(x))) {
    stop_lode("{.arg {arg}} must hold whole numbers of at least {min}, without missing values.")
  }
}

#' @rdname bernoulli_interval
#' @export
as.data.frame.lode_interval <- function(x, ...) {
  rates <- current(x)
  columns <- lapply(rates[c("successes", "trials", "estimate", "lower", "upper")], unname)
  new_table(c(if (!is.null(names(rates$successes))) list(name = names(rates$successes)), columns))
}

interval_title <- function(rates) {
  paste0(interval_names[[rates$method]], " interval at ", 100 * rates$level, "% confidence")
}

#' @export
print.lode_interval <- function(x, ..., n = 10) {
  say(interval_title(current(x)))
  print_rows(as.data.frame(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname bernoulli_interval
#' @export
plot.lode_interval <- function(x, ...) {
  check_dots_empty(...)
  rates <- as.data.frame(x)
  title <- interval_title(current(x))
  if (nrow(rates) == 1) {
    return(plot_likelihood(rates) + ggplot2::labs(title = title))
  }
  labels <- make.unique(rates$name %||% paste(big(rates$successes), "of", big(rates$trials)))
  rates$label <- factor(labels, rev(labels))
  start_plot(rates, ggplot2::aes(.data$estimate, .data$label)) +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      colour = palette_lode[["blue"]]
    ) +
    ggplot2::labs(title = title, x = "probability of success", y = NULL)
}

plot_likelihood <- function(rate) {
  reach <- max(rate$upper - rate$lower, 1 / rate$trials)
  p <- seq(max(0, rate$lower - reach), min(1, rate$upper + reach), length.out = 201)
  curve <- new_table(list(p = p, loglik = bernoulli_loglik(p, rate$successes, rate$trials)))
  start_plot(curve[is.finite(curve$loglik), ], ggplot2::aes(.data$p, .data$loglik)) +
    ggplot2::annotate(
      "rect",
      xmin = rate$lower,
      xmax = rate$upper,
      ymin = -Inf,
      ymax = Inf,
      fill = palette_lode[["sky"]],
      alpha = 0.25
    ) +
    ggplot2::geom_line(colour = palette_lode[["blue"]]) +
    ggplot2::geom_vline(xintercept = rate$estimate, linetype = "dashed") +
    ggplot2::labs(
      subtitle = paste0(
        big(rate$successes),
        " of ",
        big(rate$trials),
        ": from ",
        short(rate$lower),
        " to ",
        short(rate$upper)
      ),
      x = "probability of success",
      y = "log-likelihood, bits"
    )
}
