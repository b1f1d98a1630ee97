#' Lift and cost/benefit charts
#'
#' Both contact the rows in the order of falling score, as a mailing campaign would.
#' `evaluate_lift()` says how many positive rows a given share of all rows holds; its **lift
#' factor** is their rate there over their rate among all rows. `evaluate_profit()` finds how many
#' rows to contact for the greatest profit, `benefit * true positives - cost * rows contacted`.
#'
#' A share that ends among tied scores gets the number of positives that a random choice among them
#' would find on average. The greatest profit is sought over the thresholds; on a tie, the fewest
#' rows are contacted.
#'
#' @param roc A result of [evaluate_roc()].
#' @param shares A vector of numbers above 0 and up to 1: the shares of the rows to contact.
#' @param benefit A number: what a positive row brings in when it is contacted.
#' @param cost A number: what it costs to contact any row.
#' @param x A result of one of the two functions.
#' @param ... Must be empty.
#' @return `evaluate_lift()` returns a list of class `lode_lift`. Its data frame has, for each
#'   `share`, the rows `contacted`, the true positives `tp`, their `response` rate, the share `tpr`
#'   of all positives, and the `lift` factor.
#'
#'   `evaluate_profit()` returns a list of class `lode_profit` with the best `threshold`, the rows
#'   `contacted` there, their `tp` and the `profit`; `glance()` returns these as one row, and
#'   `as.data.frame()` for every threshold. `plot()` returns a ggplot of either chart.
#' @concept Lift-Faktor
#' @concept Lift Chart
#' @concept Rücklaufquote
#' @concept Kosten-Nutzen-Kurve
#' @examples
#' roc <- evaluate_roc(iris$Species, iris$Sepal.Length, positive = "virginica")
#' evaluate_lift(roc, shares = c(0.1, 0.25, 0.5))
#' plot(evaluate_lift(roc))
#'
#' best <- evaluate_profit(roc, benefit = 10, cost = 4)
#' best
#' plot(best)
#' @export
evaluate_lift <- function(roc, shares = 1:10 / 10) {
  fit <- read_roc(roc)
  shares <- check_shares(shares)
  contacted <- shares * (fit$positives + fit$negatives)
  tp <- stats::approx(fit$tp + fit$fp, fit$tp, contacted, ties = "ordered", na.rm = FALSE)$y
  table <- list(
    share = shares,
    contacted = contacted,
    tp = tp,
    response = tp / contacted,
    tpr = tp / fit$positives,
    lift = tp / fit$positives / shares
  )
  corners <- roc_corners(fit, visible_corners(fit))[c("tp", "fp")]
  new_result(
    list(table = new_table(table), corners = corners, positive = fit$positive),
    "lode_lift"
  )
}

check_shares <- function(shares) {
  if (!is.numeric(shares) || length(shares) == 0 || !isTRUE(all(shares > 0 & shares <= 1))) {
    stop_lode("{.arg shares} must be numbers above 0 and up to 1.")
  }
  as.double(shares)
}

read_roc <- function(roc) {
  if (missing(roc) || !inherits(roc, "lode_roc")) {
    stop_lode("{.arg roc} must be a result of {.fn evaluate_roc}.")
  }
  current(roc)
}

#' @export
print.lode_lift <- function(x, ...) {
  fit <- current(x)
  say("Lift for ", quoted(fit$positive), ", contacting the rows with the highest scores first")
  print_rows(fit$table, 20)
  invisible(x)
}

#' @rdname evaluate_lift
#' @export
as.data.frame.lode_lift <- function(x, ...) current(x)$table

#' @rdname evaluate_lift
#' @export
plot.lode_lift <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  marks <- fit$table[spread_rows(nrow(fit$table), 12), ]
  plot_lift_chart(fit$positive, fit$corners) +
    ggplot2::geom_point(data = marks, colour = palette_lode[["red"]], size = 2) +
    ggplot2::geom_text(
      ggplot2::aes(label = sprintf("%.2f", .data$lift)),
      marks,
      vjust = 1.8,
      hjust = 0.2,
      size = 3
    ) +
    ggplot2::labs(subtitle = "Numbers are lift factors")
}

plot_lift_chart <- function(positive, corners) {
  corners$contacted <- corners$tp + corners$fp
  positives <- max(corners$tp)
  rows <- max(corners$contacted)
  start_plot(corners, ggplot2::aes(.data$contacted, .data$tp)) +
    geom_score_curve(corners) +
    geom_chance_line(c(0, rows), c(0, positives)) +
    ggplot2::annotate(
      "path",
      x = c(0, positives, rows),
      y = c(0, positives, positives),
      linetype = "dotted",
      colour = "grey40"
    ) +
    ggplot2::scale_x_continuous(breaks = whole_breaks, labels = big) +
    ggplot2::scale_y_continuous(breaks = whole_breaks, labels = big) +
    ggplot2::labs(
      title = paste("Lift chart for", quoted(positive)),
      caption = "Dashed: guessing. Dotted: a perfect ranking.",
      x = "rows contacted",
      y = "true positives"
    )
}

#' @rdname evaluate_lift
#' @export
evaluate_profit <- function(roc, benefit, cost) {
  fit <- read_roc(roc)
  benefit <- check_number(benefit, min = 0)
  cost <- check_number(cost, min = 0)
  contacted <- fit$tp + fit$fp
  profit <- benefit * fit$tp - cost * contacted
  curve <- list(threshold = fit$threshold, contacted = contacted, tp = fit$tp, profit = profit)
  # Profits that differ by rounding alone are tied.
  best <- which.max(profit >= max(profit) - 4 * .Machine$double.eps * benefit * fit$positives)
  about <- list(
    benefit = benefit,
    cost = cost,
    positive = fit$positive,
    curve = new_table(curve),
    shown = sort(union(visible_corners(fit), best))
  )
  new_result(c(lapply(curve, `[`, best), about), "lode_profit")
}

describe_best_profit <- function(fit) {
  if (fit$contacted == 0) {
    return("No threshold makes a profit")
  }
  paste0(
    "Greatest profit: ",
    format(fit$profit, big.mark = ",", scientific = FALSE),
    ", from the ",
    counted(fit$contacted, "row"),
    " scoring at least ",
    format(fit$threshold)
  )
}

#' @export
print.lode_profit <- function(x, ...) {
  fit <- current(x)
  say(describe_best_profit(fit), ".")
  say(
    "Each row costs ",
    short(fit$cost),
    " to contact, and each that is ",
    quoted(fit$positive),
    " brings in ",
    short(fit$benefit),
    "."
  )
  if (nrow(fit$curve) <= 20) {
    print_rows(fit$curve)
  }
  invisible(x)
}

#' @rdname evaluate_lift
#' @export
as.data.frame.lode_profit <- function(x, ...) current(x)$curve

#' @rdname evaluate_lift
#' @export
glance.lode_profit <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(fit[names(fit$curve)])
}

#' @rdname evaluate_lift
#' @export
plot.lode_profit <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  curve <- fit$curve[fit$shown, ]
  ends <- curve[c(1, nrow(curve)), ]
  start_plot(curve, ggplot2::aes(.data$contacted, .data$profit)) +
    geom_score_curve(curve) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey70") +
    geom_chance_line(ends$contacted, ends$profit) +
    ggplot2::geom_point(data = glance(x), colour = palette_lode[["red"]], size = 3.5) +
    ggplot2::scale_x_continuous(breaks = whole_breaks, labels = big) +
    ggplot2::scale_y_continuous(labels = big) +
    ggplot2::labs(
      title = "Cost/benefit curve",
      subtitle = describe_best_profit(fit),
      caption = "Dashed: guessing.",
      x = "rows contacted",
      y = "profit"
    )
}
