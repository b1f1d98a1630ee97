#' The chi-squared test of independence, step by step
#'
#' Tests whether two nominal variables are independent, with [chisq.test()], and shows the working.
#' Under independence a cell is expected to hold its row sum times its column sum over the total.
#' It contributes `(observed - expected)^2 / expected` to the statistic. A large statistic speaks
#' for dependence, which need not be correlation. Put numbers in classes with [bin_columns()].
#'
#' @param x A vector; or a data frame of two columns; or a matrix or table of counts. For the
#'   methods, a result of `test_chisq()`.
#' @param y A vector as long as the vector `x`.
#' @param ... Must be empty.
#' @param correct A flag: apply Yates's continuity correction to a table of 2 by 2?
#' @param alpha A number between 0 and 1. The hypothesis is rejected if the p-value is at most this.
#' @return A list of class `lode_chisq_test`, which is also an `htest`, with `statistic`,
#'   `parameter` (the degrees of freedom), `p.value` and the matrices `observed`, `expected` and
#'   `contributions`. `as.data.frame()` has a row for each cell, and `tidy()` and `glance()` one for
#'   the test. `plot()` returns a ggplot.
#' @concept Chi-Quadrat-Test
#' @concept Unabhängigkeitstest
#' @concept Kontingenztafel
#' @examples
#' test_chisq(weather_table[c("outlook", "play")])
#' plot(test_chisq(bin_columns(iris$Sepal.Length, 3), iris$Species))
#' @export
test_chisq <- function(x, y = NULL, ..., correct = FALSE, alpha = 0.05) {
  check_dots_empty(...)
  check_open_share(alpha)
  observed <- as_cross_table(x, y)
  check_contingency(observed)
  if (check_flag(correct) && length(observed) != 4) {
    stop_lode("{.arg correct} applies only to a table of 2 by 2.")
  }
  # Its one warning, about small expected counts, is part of the printed result.
  test <- suppressWarnings(stats::chisq.test(observed, correct = correct))
  gaps <- abs(observed - test$expected)
  fields <- list(
    statistic = c("Chi-squared" = unname(test$statistic)),
    parameter = test$parameter,
    p.value = test$p.value,
    method = "Chi-squared test of independence",
    data.name = paste(names(dimnames(observed)), collapse = " and "),
    observed = observed,
    expected = test$expected,
    contributions = (gaps - correct * min(0.5, gaps))^2 / test$expected,
    p_method = paste("asymptotic,", if (correct) "with" else "without", "Yates's correction"),
    hypothesis = "of independence",
    alpha = alpha
  )
  new_worked_test(fields, "lode_chisq_test")
}

check_contingency <- function(observed) {
  if (any(observed != trunc(observed))) {
    stop_lode("{.arg x} must hold counts, not shares: the test depends on their total.")
  }
  if (min(dim(observed)) < 2) {
    stop_lode("Each variable must have at least two different values.")
  }
  empty <- c(names(which(rowSums(observed) == 0)), names(which(colSums(observed) == 0)))
  if (length(empty) > 0) {
    stop_lode("These rows or columns of {.arg x} are empty: {some(quoted(empty))}. Leave them out.")
  }
}

#' @rdname test_chisq
#' @export
as.data.frame.lode_chisq_test <- function(x, ...) {
  fit <- current(x)
  new_table(c(
    cross_cells(fit$observed),
    list(
      observed = c(fit$observed),
      expected = c(fit$expected),
      contribution = c(fit$contributions)
    )
  ))
}

#' @export
print.lode_chisq_test <- function(x, ..., n = 10) {
  fit <- current(x)
  n <- check_count(n, infinite = TRUE)
  say(fit$method)
  cat("\nObserved\n")
  print_cross_table(fit$observed, n)
  cat("\nExpected: row sum * column sum / total\n")
  print_cross_table(fit$expected, n, sums = FALSE)
  cat("\nContributions to the statistic\n")
  print_cross_table(fit$contributions, n)
  cat("\n")
  say_verdict(fit)
  if (any(fit$expected < 5)) {
    say(
      "The p-value is rough: the expected count is below 5 in ",
      big(sum(fit$expected < 5)),
      " of ",
      counted(length(fit$expected), "cell"),
      "."
    )
  }
  invisible(x)
}

#' @rdname test_chisq
#' @export
plot.lode_chisq_test <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  text <- function(observed) paste0(big(observed), "\n(", three_digits(c(fit$expected)), ")")
  signed <- sign(fit$observed - fit$expected) * fit$contributions
  plot_cells(signed, fit$observed, text, "contribution,\nnegative if\ntoo few") +
    ggplot2::labs(title = "Observed and (expected) counts", subtitle = test_outcome(fit))
}
