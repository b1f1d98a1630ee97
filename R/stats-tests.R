# What the worked tests share. Each is also an `htest`.

test_alternatives <- c("two.sided", "less", "greater")

new_worked_test <- function(fields, class) new_result(fields, c(class, "lode_test"), also = "htest")

# A double vector of finite values.
as_test_sample <- function(x, arg) {
  x <- as_points(x, arg)
  if (ncol(x) != 1) {
    stop_lode("{.arg {arg}} must be one column, but has {ncol(x)}.")
  }
  x
}

check_exact_size <- function(size, most, unit) {
  if (size > most) {
    stop_lode(
      c(
        "For an exact p-value, {unit} may be at most {big(most)}, but is {big(round(size))}.",
        i = "Use {.code exact = FALSE}, which is accurate at this size."
      ),
      class = "lode_error_limit"
    )
  }
}

test_outcome <- function(fit) {
  paste0(
    names(fit$statistic),
    " = ",
    format(fit$statistic, digits = 5, big.mark = ","),
    if (!is.null(fit$parameter)) paste0(", df = ", big(fit$parameter)),
    if (fit$p.value > 0) paste(", p =", format(fit$p.value, digits = 4)) else ", p < 1e-15"
  )
}

say_verdict <- function(fit) {
  say(test_outcome(fit), " (", fit$p_method, ")")
  say(
    "At level ",
    percent(fit$alpha),
    ", the hypothesis ",
    fit$hypothesis,
    " is ",
    if (fit$p.value <= fit$alpha) "rejected." else "not rejected, which does not confirm it."
  )
}

#' @export
tidy.lode_test <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  fields <- intersect(c("statistic", "parameter", "p.value", "method", "alternative"), names(fit))
  new_table(c(
    lapply(fit[fields], unname),
    list(p_method = fit$p_method, rejected = fit$p.value <= fit$alpha)
  ))
}

#' @export
glance.lode_test <- function(x, ...) tidy(x, ...)

# The distinct values of a tally of two samples, and how often each sample has them.
tally_by_sample <- function(tally) {
  count_x <- diff(c(0L, tally$from_x))
  list(value = tally$values, count_x = count_x, count_y = tally_counts(tally) - count_x)
}

# The tally at some of its `places`. Its counts are cumulative, so they stay true.
tally_part <- function(tally, places) lapply(Filter(length, tally), `[`, places)
