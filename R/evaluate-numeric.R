#' Measures of a numeric prediction
#'
#' With predictions \eqn{p}, actual values \eqn{a} and the mean \eqn{m} of the **training** rows:
#'
#' | Measure | Name | Definition |
#' |---|---|---|
#' | `mse` | Mean squared error | `mean((p - a)^2)` |
#' | `rmse` | Root mean squared error | `sqrt(mse)` |
#' | `mae` | Mean absolute error | `mean(abs(p - a))` |
#' | `rse` | Relative squared error | `sum((p - a)^2) / sum((m - a)^2)` |
#' | `rrse` | Root relative squared error | `sqrt(rse)` |
#' | `rae` | Relative absolute error | `sum(abs(p - a)) / sum(abs(m - a))` |
#' | `correlation` | Correlation coefficient | `cor(p, a)` |
#'
#' A measure whose denominator is 0 is `NA`, and so is the correlation in
#' [leave-one-out][lode_validation].
#'
#' @param truth A numeric vector of actual values, or a result of [cross_validate()], whose first
#'   repetition is used, with each fold's own training mean.
#' @param predicted A numeric vector of predictions.
#' @param train A numeric vector with the responses of the training rows, or their mean. Without it
#'   the relative errors are `NA`.
#' @param x A result of `evaluate_numeric()`.
#' @param ... Must be empty.
#' @return A list of class `lode_errors` with the seven measures. `glance()` returns them as one row
#'   and `as.data.frame()` as one row each. `plot()` returns a ggplot of the predictions against the
#'   actual values.
#' @concept Qualitätsmaße für numerische Vorhersagen
#' @concept mittlerer quadratischer Fehler
#' @concept Korrelationskoeffizient
#' @examples
#' evaluate_numeric(truth = c(1, 5, 7, 7), predicted = c(2, 4, 6, 9), train = 4)
#' @export
evaluate_numeric <- function(truth, predicted, train = NULL) {
  if (!missing(truth) && inherits(truth, "lode_validation") && missing(predicted)) {
    if (!is.null(train)) {
      stop_lode("Leave out {.arg train}: a cross-validation has the mean of each fold.")
    }
    held <- held_out_predictions(truth, "number")
    errors <- new_errors(held$truth, held$predicted, held$baseline)
    if (has_uniform_folds(held)) {
      errors$correlation <- NA_real_
    }
    return(errors)
  }
  truth <- as_number_vector(truth, "truth")
  predicted <- as_number_vector(predicted, "predicted", length(truth))
  baseline <- if (is.null(train)) NA_real_ else mean(as_number_vector(train, "train"))
  new_errors(truth, predicted, baseline)
}

new_errors <- function(truth, predicted, baseline) {
  shown <- spread_rows(length(truth), 5000)
  about <- list(
    rows = length(truth),
    training_mean = if (length(baseline) == 1) baseline,
    shown = new_table(list(truth = truth[shown], predicted = predicted[shown]))
  )
  new_result(c(as.list(numeric_measures(truth, predicted, baseline)), about), "lode_errors")
}

#' @export
print.lode_errors <- function(x, ...) {
  fit <- current(x)
  say("Errors of ", counted(fit$rows, "numeric prediction"))
  say(
    if (is.null(fit$training_mean)) {
      "Relative errors compare with predicting each fold's training mean."
    } else if (is.na(fit$training_mean)) {
      "Relative errors need the training mean: give it as `train`."
    } else {
      paste0(
        "Relative errors compare with predicting the training mean, ",
        short(fit$training_mean),
        "."
      )
    }
  )
  print_rows(as.data.frame(x))
  invisible(x)
}

#' @rdname evaluate_numeric
#' @export
glance.lode_errors <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(fit[names(fit) %in% names(measure_inputs)])
}

#' @rdname evaluate_numeric
#' @export
as.data.frame.lode_errors <- function(x, ...) {
  values <- unlist(glance(x))
  measures <- names(values)
  new_table(list(measure = measures, name = measure_title(measures), value = unname(values)))
}

#' @rdname evaluate_numeric
#' @export
plot.lode_errors <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  shown <- nrow(fit$shown)
  ends <- range(fit$shown)
  start_plot(fit$shown, ggplot2::aes(.data$truth, .data$predicted)) +
    geom_rows(shown, colour = palette_lode[["blue"]]) +
    geom_chance_line(ends, ends) +
    ggplot2::coord_fixed() +
    ggplot2::labs(
      title = "Predicted against actual",
      subtitle = paste0("Root mean squared error ", short(fit$rmse)),
      caption = paste(
        "Dashed: no error.",
        if (shown < fit$rows) paste("Showing", big(shown), "of", big(fit$rows), "rows.")
      ),
      x = "actual",
      y = "predicted"
    )
}
