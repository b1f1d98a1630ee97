#' Quadratic and informational loss
#'
#' Judges predicted probabilities. A row's **quadratic loss** is \eqn{\sum_j (p_j - a_j)^2}, where
#' \eqn{a_j} is 1 for its actual class and 0 for the others; it is at most 2, and for two classes
#' twice the Brier score. Its **informational loss** is \eqn{-\log_2 p} bits for the probability
#' \eqn{p} of its actual class. That is infinite if \eqn{p} is 0: probabilities are never clipped.
#'
#' @param truth A vector with the actual class of each row, or a result of [cross_validate()],
#'   whose first repetition is used.
#' @param prob A matrix or data frame with a column for each class, whose rows sum to 1. Columns are
#'   matched by name, or else stand in the order of the levels. With two classes it may be a vector:
#'   the probabilities of the positive class.
#' @param positive The label of the class that a vector `prob` refers to; the second by default.
#' @param x A result of `evaluate_loss()`.
#' @param ... Must be empty.
#' @return A list of class `lode_loss` with the mean losses of a row, `quadratic_loss` and
#'   `informational_loss`, which `glance()` returns as one row. `as.data.frame()` has the losses of
#'   each row, and `plot()` returns a ggplot of their distribution.
#' @concept Verlustfunktion
#' @concept quadratischer Verlust
#' @concept Informationsverlust
#' @examples
#' prob <- rbind(c(a = 0.7, b = 0.2, c = 0.1), c(0.25, 0.5, 0.25), c(0.5, 0.25, 0.25))
#' evaluate_loss(c("a", "b", "c"), prob)
#' @export
evaluate_loss <- function(truth, prob, positive = NULL) {
  if (!missing(truth) && inherits(truth, "lode_validation") && missing(prob)) {
    held <- held_out_predictions(truth, "prob")
    return(new_loss(held$truth, held$prob, held$names))
  }
  row_names <- if (!missing(truth)) names(truth)
  truth <- as_class_vector(truth, "truth")
  prob <- as_probability_matrix(prob, truth, positive)
  classes <- colnames(prob) %||% levels(truth)
  if (!identical(classes, levels(truth))) {
    match_columns(levels(truth)[tabulate(truth, nlevels(truth)) > 0], classes, "prob")
    truth <- new_factor(match(levels(truth), classes)[truth], classes)
  }
  new_loss(truth, prob, rownames(prob) %||% row_names %||% seq_along(truth))
}

as_probability_matrix <- function(prob, truth, positive) {
  prob <- as_points(prob, "prob")
  if (length(truth) == 1 && ncol(prob) == 1 && nrow(prob) > 1) {
    prob <- t(prob)
  }
  if (nrow(prob) != length(truth)) {
    stop_lode("{.arg prob} must have {counted(length(truth), 'row')}, but has {big(nrow(prob))}.")
  }
  place <- positive_place(positive, levels(truth))
  if (ncol(prob) == 1 && nlevels(truth) == 2) {
    prob <- if (place == 2) cbind(1 - prob, prob) else cbind(prob, 1 - prob)
    colnames(prob) <- levels(truth)
  }
  check_class_columns(prob, truth)
  prob
}

check_class_columns <- function(prob, truth) {
  lacks_other <- ncol(prob) == 1 && any(prob != 1)
  if (lacks_other || (is.null(colnames(prob)) && ncol(prob) != nlevels(truth))) {
    stop_lode(c(
      "{.arg prob} must have a column for each class: {some(quoted(levels(truth)))}.",
      i = "If there are more classes, name the columns or make {.arg truth} a factor with all."
    ))
  }
}

new_loss <- function(truth, prob, rows) {
  losses <- call_core(core_probability_losses, truth, prob)
  if (anyNA(losses$quadratic)) {
    stop_lode(
      "Probabilities must lie between 0 and 1 and sum to 1, which fails in {name_rows(bad)}.",
      bad = is.na(losses$quadratic)
    )
  }
  names(losses) <- paste0(names(losses), "_loss")
  table <- new_table(c(list(row = rows, truth = unname(truth)), losses))
  new_result(c(lapply(losses, mean), list(losses = table)), "lode_loss")
}

#' @export
print.lode_loss <- function(x, ...) {
  fit <- current(x)
  rows <- nrow(fit$losses)
  say("Losses of the probabilities of ", counted(rows, "row"))
  line <- function(name, loss, unit) {
    say(name, " loss: ", short(loss), unit, " a row, ", short(loss * rows), " in all")
  }
  line("Quadratic", fit$quadratic_loss, "")
  line("Informational", fit$informational_loss, " bits")
  if (is.infinite(fit$informational_loss)) {
    ruled_out <- is.infinite(fit$losses$informational_loss)
    say("The actual class has probability 0 in ", name_rows(ruled_out), ".")
  }
  if (rows <= 15) {
    print_rows(fit$losses)
  }
  invisible(x)
}

#' @rdname evaluate_loss
#' @export
as.data.frame.lode_loss <- function(x, ...) current(x)$losses

#' @rdname evaluate_loss
#' @export
glance.lode_loss <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(c(fit[c("quadratic_loss", "informational_loss")], rows = nrow(fit$losses)))
}

#' @rdname evaluate_loss
#' @export
plot.lode_loss <- function(x, ...) {
  check_dots_empty(...)
  losses <- current(x)$losses
  rows <- nrow(losses)
  at <- unique(round(seq(1, rows, length.out = min(rows, 1000))))
  sorted <- new_table(list(
    kind = rep(c("quadratic loss", "informational loss, in bits"), each = length(at)),
    place = c(at, at),
    loss = c(sort(losses$quadratic_loss)[at], sort(losses$informational_loss)[at])
  ))
  endless <- sum(is.infinite(losses$informational_loss))
  start_plot(sorted, ggplot2::aes(.data$place, .data$loss)) +
    geom_rows(length(at), colour = palette_lode[["blue"]]) +
    ggplot2::facet_wrap("kind", scales = "free_y") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::scale_x_continuous(
      breaks = function(limits) unique(floor(pretty(limits, 3))),
      labels = big
    ) +
    ggplot2::labs(
      title = "The loss of each row",
      caption = if (endless > 0) {
        paste0("At the upper edge: infinite, in ", counted(endless, "row"), ".")
      },
      x = "rows, by rising loss",
      y = NULL
    )
}
