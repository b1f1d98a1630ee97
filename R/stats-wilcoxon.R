#' The Wilcoxon-Mann-Whitney test, step by step
#'
#' Tests whether the values of one sample tend to be larger than those of another. All values are
#' ranked together, and ties share their mean rank. The statistic U, which [wilcox.test()] calls W,
#' is the rank sum of the `m` values of `x` less `m (m + 1) / 2`: the number of pairs in which `x`
#' is the larger, with ties as halves. It compares medians only if the two distributions differ by
#' a shift alone.
#'
#' The p-value is that of [wilcox.test()], or 1 if all values are equal. With ties and
#' `exact = TRUE`, it comes from counting all ways to divide the values between the samples; the
#' two-sided one is twice the smaller tail.
#'
#' @param x A numeric vector; for the methods, a result of `test_wilcoxon()`.
#' @param y A numeric vector.
#' @param alternative A string: `"two.sided"`; `"greater"`, that `x` tends to be larger; or
#'   `"less"`.
#' @param exact A flag: the exact p-value, or the normal approximation with a correction for ties?
#'   The default is exact if both samples have fewer than 50 values and there are no ties.
#' @param correct A flag: apply the continuity correction to the normal approximation?
#' @inheritParams test_chisq
#' @return A list of class `lode_wilcoxon_test`, which is also an `htest`, with `statistic`,
#'   `p.value`, `exact` and the `rank_sums`. `as.data.frame()` has each distinct `value`, its counts
#'   `count_x` and `count_y`, and its `rank`; `tidy()` and `glance()` have one row for the test.
#'   `plot()` returns a ggplot.
#' @concept Wilcoxon-Mann-Whitney-Test
#' @concept Rangsummenstatistik
#' @examples
#' test <- test_wilcoxon(c(1, 2, 3, 4), c(3.5, 5, 6, 7))
#' test
#' plot(test)
#' @export
test_wilcoxon <- function(
  x,
  y,
  ...,
  alternative = "two.sided",
  exact = NULL,
  correct = TRUE,
  alpha = 0.05
) {
  check_dots_empty(...)
  x <- as_test_sample(x, "x")
  y <- as_test_sample(y, "y")
  check_choice(alternative, test_alternatives)
  check_flag(correct)
  check_open_share(alpha)
  sizes <- c(x = length(x), y = length(y)) + 0
  tally <- tally_values(x, y)
  found <- call_core(core_compare_tallies, tally$at_most, tally$from_x)
  u <- found$rank_sum - sizes[[1]] * (sizes[[1]] + 1) / 2
  exact <- check_flag(exact %||% (all(sizes < 50) && found$ties == 0), "exact")
  if (exact) {
    check_exact_size(prod(sizes), 10000, "the product of the sample sizes")
  }
  p <- if (length(tally$values) == 1) {
    1
  } else if (exact && found$ties > 0) {
    tied_rank_p_value(u, sizes, tally_counts(tally), alternative)
  } else {
    stats::wilcox.test(
      c(x),
      c(y),
      alternative,
      exact = exact,
      correct = correct,
      digits.rank = Inf
    )$p.value
  }
  fields <- list(
    statistic = c(U = u),
    p.value = p,
    method = "Wilcoxon-Mann-Whitney test",
    data.name = "x and y",
    alternative = alternative,
    exact = exact,
    rank_sums = c(x = found$rank_sum, y = sum(sizes) * (sum(sizes) + 1) / 2 - found$rank_sum),
    sizes = sizes,
    tally = tally,
    p_method = rank_p_method(exact, correct, found$ties > 0, alternative),
    hypothesis = "of equal distributions",
    alpha = alpha
  )
  new_worked_test(fields, "lode_wilcoxon_test")
}

rank_p_method <- function(exact, correct, ties, alternative) {
  paste0(
    if (exact) "exact" else "normal approximation",
    if (!exact && correct) " with continuity correction",
    if (ties) {
      if (exact) ", given the ties" else ", corrected for ties"
    },
    if (alternative != "two.sided") paste0("; alternative: ", alternative)
  )
}

# The exact p-value for runs of `counts` equal values, which wilcox.test() lacks in R 4.2.
# `ways[[k + 1]][2 * U + 1]` counts the ways to give k of the values `seen` to x.
tied_rank_p_value <- function(u, sizes, counts, alternative) {
  ways <- list(1)
  seen <- 0
  for (run in counts) {
    before <- ways
    ways <- list()
    for (k in max(0, seen + run - sizes[[2]]):min(sizes[[1]], seen + run)) {
      sums <- numeric(2 * k * (seen + run - k) + 1)
      for (taken in max(0, k - seen):min(run, k)) {
        earlier <- before[[k - taken + 1]]
        places <- seq_along(earlier) + taken * (2 * (seen - k + taken) + run - taken)
        sums[places] <- sums[places] + choose(run, taken) * earlier
      }
      ways[[k + 1]] <- sums
    }
    seen <- seen + run
  }
  shares <- proportions(ways[[sizes[[1]] + 1]])
  excess <- seq_along(shares) - (2 * u + 1)
  tails <- c(less = sum(shares[excess <= 0]), greater = sum(shares[excess >= 0]))
  min(1, if (alternative == "two.sided") 2 * tails else tails[[alternative]])
}

# With the halves that ties make.
rank_text <- function(x) format(x, digits = 15, big.mark = ",", scientific = FALSE, trim = TRUE)

# The distinct values at the rising `places` of a tally, with their counts and ranks. A place
# counts those skipped before it too.
ranked_values <- function(tally, places = seq_along(tally$values)) {
  tally <- tally_part(tally, places)
  new_table(c(tally_by_sample(tally), list(rank = tally$at_most - (tally_counts(tally) - 1) / 2)))
}

#' @rdname test_wilcoxon
#' @export
as.data.frame.lode_wilcoxon_test <- function(x, ...) ranked_values(current(x)$tally)

#' @export
print.lode_wilcoxon_test <- function(x, ..., n = 12) {
  fit <- current(x)
  distinct <- length(fit$tally$values)
  shown <- seq_len(min(distinct, check_count(n, 0, infinite = TRUE)))
  m <- fit$sizes[[1]]
  say(fit$method, " of ", paste(big(fit$sizes), collapse = " and "), " values")
  print_rows(with_enough_digits(ranked_values(fit$tally, shown), "value"), n, distinct)
  say(
    "Rank sums: ",
    rank_text(fit$rank_sums[[1]]),
    " for x and ",
    rank_text(fit$rank_sums[[2]]),
    " for y. U = ",
    rank_text(fit$rank_sums[[1]]),
    " - ",
    big(m),
    " * ",
    big(m + 1),
    " / 2; without a difference, ",
    rank_text(prod(fit$sizes) / 2),
    " is expected."
  )
  say_verdict(fit)
  invisible(x)
}

#' @rdname test_wilcoxon
#' @export
plot.lode_wilcoxon_test <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  distinct <- length(fit$tally$values)
  # Many values are drawn as runs of neighbours, as if each run were tied.
  ranks <- ranked_values(fit$tally, unique(ceiling(seq_len(100) / 100 * distinct)))
  counts <- ranks$count_x + ranks$count_y
  ranks$lower <- ranks$rank - counts / 2
  ranks$upper <- ranks$rank + counts / 2
  share <- ranks$count_x / counts
  bars <- rbind(
    cbind(ranks, from = 0, to = share, class = "x"),
    cbind(ranks, from = share, to = 1, class = "y")
  )
  sums <- paste0(c("x", "y"), ": ", rank_text(fit$rank_sums))
  bars$class <- factor(bars$class, c("x", "y"), sums)
  start_plot(bars, ggplot2::aes(xmin = .data$lower, xmax = .data$upper)) +
    ggplot2::geom_rect(
      ggplot2::aes(ymin = .data$from, ymax = .data$to, fill = .data$class),
      colour = if (distinct <= 100) "white" else NA
    ) +
    (if (distinct <= 16) {
      ggplot2::geom_label(
        ggplot2::aes(.data$rank, 0.5, label = signif(.data$value, 4)),
        ranks,
        size = 3
      )
    }) +
    scale_row_classes(bars, "rank sum", "fill") +
    ggplot2::scale_x_continuous(
      breaks = if (distinct <= 16) whole_breaks else few_whole_breaks,
      labels = big
    ) +
    ggplot2::labs(
      title = fit$method,
      subtitle = test_outcome(fit),
      x = "rank",
      y = "share of each sample"
    )
}
