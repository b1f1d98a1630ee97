#' The majority classifier
#'
#' Predicts the most frequent class for every row, whatever its features (also called ZeroR). It is
#' the baseline that any other classifier has to beat. The probabilities are the shares of the
#' classes in the training rows.
#'
#' @param formula A formula such as `class ~ .`; see [lode_classifier].
#' @param data A data frame or matrix with the training rows.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param weights A numeric vector with a weight for each row, the name of such a column of `data`
#'   (which `.` then leaves out), or `NULL`. A row of weight 2 counts as two rows.
#' @param costs A numeric matrix, or `NULL`: the cost of predicting the column's class for a row
#'   whose actual class is the row's, laid out like a confusion matrix. Row and column names are
#'   matched to the classes. A matrix whose first dimension is named `predicted` is transposed.
#' @param x A result of `classify_majority()`.
#' @return A list of class `lode_majority`, with the [methods of all classifiers][lode_classifier].
#'   `as.data.frame()` gives each `class` with its `count` and `share`, and `plot()` draws them.
#' @family classifiers
#' @concept Mehrheitsklassifikator
#' @concept ZeroR
#' @examples
#' fit <- classify_majority(Species == "virginica" ~ ., iris)
#' fit
#' table(predict(fit, iris))
#' @export
classify_majority <- function(formula, data, ..., weights = NULL, costs = NULL) {
  check_dots_empty(...)
  training <- as_training(formula, data, weights, costs)
  new_classifier(list(), "lode_majority", training, "majority classifier")
}

# nolint start: object_name_linter, object_length_linter.
#' @export
class_shares.lode_majority <- function(object, new) {
  counts <- current(object)$class_weights
  matrix(counts / sum(counts), new$rows, length(counts), byrow = TRUE)
}
# nolint end

#' @export
as.data.frame.lode_majority <- function(x, ...) {
  fit <- current(x)
  counts <- unname(fit$class_weights)
  new_table(list(
    class = factor(fit$classes, fit$classes),
    count = counts,
    share = counts / sum(counts)
  ))
}

majority_verdict <- function(fit) {
  paste("Always predicts", fit$classes[least_risk(t(fit$class_weights), fit$costs)])
}

#' @export
print.lode_majority <- function(x, ..., n = 10) {
  fit <- current(x)
  say_classifier(fit)
  say(majority_verdict(fit), ". Ties go to the first class.")
  print_rows(as.data.frame(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname classify_majority
#' @export
plot.lode_majority <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  start_plot(as.data.frame(x), ggplot2::aes(.data$count, .data$class)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]], width = 0.7) +
    ggplot2::scale_y_discrete(term_label(fit$design$response), limits = rev) +
    ggplot2::labs(title = "Majority classifier", subtitle = majority_verdict(fit))
}
