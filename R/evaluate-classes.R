#' The confusion matrix and its measures
#'
#' Compares predicted with actual classes. The rows of the confusion matrix are the actual classes,
#' and its columns the predicted ones. All rates are fractions.
#'
#' | Measure | Definition |
#' |---|---|
#' | `accuracy` | The share \eqn{p_0} of right predictions, with Wilson's interval |
#' | `kappa` | \eqn{(p_0 - p_e) / (1 - p_e)}, where guessing with the same margins gets \eqn{p_e} |
#' | `mcc` | Matthews correlation, for any number of classes; 0 if either side has only one |
#' | `precision` | TP / (TP + FP) |
#' | `recall` | TP / (TP + FN), the true positive rate |
#' | `f` | 2 TP / (2 TP + FP + FN), the harmonic mean of the two |
#'
#' A rate whose denominator is 0 is `NA`. Precision, recall and F are those of the `positive` class.
#' Without one they are plain means over the classes that occur, in which `NA` counts as 0.
#'
#' @param truth A vector with the actual class of each row. Without `predicted`: a square matrix of
#'   counts, or a result of [cross_validate()], whose first repetition is used.
#' @param predicted A vector with the predicted class of each row. Classes are matched by label.
#' @param positive The label of the class of interest. With two classes the default is the second
#'   level, such as `TRUE`, 1 or `"yes"`.
#' @param x A result of `evaluate_classes()`.
#' @param ... Must be empty.
#' @param level A number between 0 and 1: the confidence level of the accuracy's interval.
#' @param costs A square matrix with the cost of each cell of the confusion matrix, or `NULL`.
#' @return A list of class `lode_confusion` with the table `confusion`, the measures above,
#'   `interval` and, given `costs`, the mean `cost` of a row. `glance()` returns the measures as one
#'   row, `as.data.frame()` a row for each class against the rest, and `plot()` a ggplot.
#' @concept Konfusionsmatrix
#' @concept Gesamt-Erfolgsquote
#' @concept Kappa-Koeffizient
#' @concept Matthews-Korrelation
#' @concept F-Maß
#' @examples
#' guess <- cut(iris$Petal.Length, c(0, 2.5, 4.8, 7), levels(iris$Species))
#' result <- evaluate_classes(iris$Species, guess)
#' result
#' plot(result)
#'
#' counts <- rbind(yes = c(60, 10), no = c(10, 20))
#' evaluate_classes(counts, positive = "yes")$kappa
#' @export
evaluate_classes <- function(truth, predicted, positive = NULL, ..., level = 0.95, costs = NULL) {
  check_dots_empty(...)
  if (missing(truth)) {
    stop_lode("{.arg truth} is missing.")
  }
  counts <- if (!missing(predicted)) {
    count_confusion(truth, predicted)
  } else if (inherits(truth, "lode_validation")) {
    held <- held_out_predictions(truth, "class")
    positive <- positive %||% held$positive
    count_confusion(held$truth, held$predicted)
  } else {
    as_confusion(truth)
  }
  classes <- rownames(counts)
  actual <- unname(rowSums(counts))
  called <- unname(colSums(counts))
  right <- as.double(diag(counts))
  place <- positive_place(positive, classes, actual + called > 0)
  interval <- bernoulli_interval(sum(right), sum(actual), level)
  costs <- as_class_costs(costs, classes)
  new_result(
    c(
      list(confusion = counts, rows = sum(actual), positive = if (!is.null(place)) classes[place]),
      as.list(class_measures(right, actual, called, place)),
      list(interval = c(lower = interval$lower, upper = interval$upper), level = level),
      if (!is.null(costs)) list(cost = sum(counts * costs) / sum(actual))
    ),
    "lode_confusion"
  )
}

most_confusion_classes <- 10000

count_confusion <- function(truth, predicted) {
  is_number <- function(x) is.numeric(x) || is.logical(x)
  if (all(is_number(truth), is_number(predicted), typeof(truth) != typeof(predicted))) {
    # As text, the integer 100000 and the double 1e+05 would differ, and so would 1 and TRUE.
    storage.mode(truth) <- storage.mode(predicted) <- "double"
  }
  truth <- as_class_vector(truth, "truth")
  predicted <- as_class_vector(predicted, "predicted", length(truth))
  classes <- union(levels(truth), levels(predicted))
  k <- length(classes)
  if (k == nlevels(truth) + nlevels(predicted) && k > 2) {
    stop_lode(c(
      "{.arg truth} and {.arg predicted} have no class in common.",
      i = "One has {some(quoted(levels(truth)))}, the other {some(quoted(levels(predicted)))}.",
      i = "To compare clusters with classes, use {.fn evaluate_agreement}."
    ))
  }
  if (k > most_confusion_classes) {
    stop_lode(
      c(
        "A confusion matrix can have {big(most_confusion_classes)} classes, not {big(k)}.",
        i = "Judge numbers with {.fn evaluate_numeric}."
      ),
      class = "lode_error_limit"
    )
  }
  cells <- cross_label_codes(truth, nlevels(truth), predicted, nlevels(predicted))
  if (k == 2 && nlevels(truth) == 1) {
    # The positive class must not depend on which of the two the test rows happen to have.
    classes <- if (nlevels(predicted) == 2) levels(predicted) else sort(classes, method = "radix")
  }
  counts <- matrix(0L, k, k, dimnames = list(actual = classes, predicted = classes))
  rows <- match(levels(truth), classes)[cells$a]
  counts[cbind(rows, match(levels(predicted), classes)[cells$b])] <- cells$count
  as.table(counts)
}

as_confusion <- function(counts) {
  if (!is.numeric(counts) || !is.matrix(counts) || nrow(counts) != ncol(counts)) {
    stop_lode("Give {.arg predicted} too, or a square matrix of counts as {.arg truth}.")
  }
  if (!all(is.finite(counts) & counts >= 0 & counts == trunc(counts)) || sum(counts) == 0) {
    stop_lode("A confusion matrix must hold whole numbers, none negative and not all 0.")
  }
  if (identical(names(dimnames(counts))[1], "predicted")) {
    counts <- t(counts)
  }
  classes <- rownames(counts) %||% colnames(counts) %||% as.character(seq_len(nrow(counts)))
  columns <- match(classes, colnames(counts) %||% classes)
  if (anyNA(columns) || anyDuplicated(columns)) {
    stop_lode("The rows and columns of a confusion matrix must name the same classes, once each.")
  }
  counts <- counts[, columns, drop = FALSE]
  dimnames(counts) <- list(actual = classes, predicted = classes)
  as.table(counts)
}

#' @export
print.lode_confusion <- function(x, ..., n = 15) {
  fit <- current(x)
  n <- check_count(n, 0, infinite = TRUE)
  say("Predicted against actual classes of ", counted(fit$rows, "row"))
  if (nrow(fit$confusion) <= n) {
    print(fit$confusion)
  }
  say(
    "Accuracy ",
    short(fit$accuracy),
    sprintf(
      " (%s Wilson interval %.4f to %.4f)",
      percent(fit$level),
      fit$interval[1],
      fit$interval[2]
    )
  )
  say("Kappa ", short(fit$kappa), ", Matthews correlation ", short(fit$mcc))
  say(
    "Precision ",
    short(fit$precision),
    ", recall ",
    short(fit$recall),
    ", F ",
    short(fit$f),
    " (",
    describe_positive(fit$positive),
    ")"
  )
  if (!is.null(fit$cost)) {
    say("Mean cost of a row: ", short(fit$cost))
  }
  if (is.null(fit$positive)) {
    print_rows(as.data.frame(x), n)
  }
  invisible(x)
}

describe_positive <- function(positive) {
  if (is.null(positive)) "means over the classes" else paste(quoted(positive), "is positive")
}

#' @rdname evaluate_classes
#' @export
as.data.frame.lode_confusion <- function(x, ...) {
  counts <- current(x)$confusion
  rates <- class_rates(as.double(diag(counts)), unname(rowSums(counts)), unname(colSums(counts)))
  new_table(c(list(class = rownames(counts)), rates))
}

#' @rdname evaluate_classes
#' @export
glance.lode_confusion <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  others <- intersect(c("kappa", "mcc", "precision", "recall", "f", "cost", "rows"), names(fit))
  new_table(c(fit["accuracy"], as.list(fit$interval), fit[others]))
}

#' @rdname evaluate_classes
#' @export
plot.lode_confusion <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  classes <- rownames(fit$confusion)
  cells <- unname(which(fit$confusion > 0 | length(classes) <= 15, arr.ind = TRUE))
  plot_count_cells(
    new_factor(cells[, 1], classes),
    new_factor(cells[, 2], classes),
    fit$confusion[cells]
  ) +
    ggplot2::labs(
      title = "Confusion matrix",
      subtitle = sprintf("Accuracy %.3f, kappa %.3f", fit$accuracy, fit$kappa),
      x = "predicted",
      y = "actual"
    )
}
