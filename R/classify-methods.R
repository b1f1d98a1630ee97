#' Use a classifier
#'
#' What all of lode's `classify_*()` functions share: how they read a formula, and how their results
#' predict.
#'
#' @section Formulas:
#' `class ~ a + b` predicts the column `class` from two features. `.` stands for all other columns,
#' and `- a` leaves one out. A derived feature is any expression of a row's values, such as
#' `log(a)`, `I(a * b)` or `I(a > 3)`; [scale()] and [poly()] keep their training parameters. The
#' classifier stores the constants and the code of your own functions that such features use. Both
#' `classify_majority(class ~ ., data)` and `data |> classify_majority(class ~ .)` work.
#'
#' Numbers, dates and times are numeric features. Factors, text and logical values are nominal; text
#' is sorted by code point. The classes are the levels of the response, used or not.
#'
#' @section Missing and unseen values:
#' A missing class or an infinite value is an error. Each learner states what it does with a missing
#' feature. Columns of new rows are matched by name, and categories by label. A category that no
#' training row had never stops a prediction, and counts as missing unless the learner says
#' otherwise.
#'
#' @section Costs:
#' Without `costs`, the most probable class is predicted. With them, it is the class \eqn{i} of
#' least conditional risk \eqn{\sum_j P(j \mid x) \, costs[j, i]}{sum_j P(j | x) costs[j, i]}. Ties
#' go to the first class, unless the learner says otherwise.
#'
#' @param x,object A result of a `classify_*()` function.
#' @param newdata,data A data frame or matrix with the columns that the features need.
#' @param type A string: `"class"`, `"prob"`, or `"risk"` for the expected cost of predicting each
#'   class; without `costs`, every error costs 1.
#' @param ... Must be empty.
#' @return
#' * `predict()`: a factor, or a matrix with a column for each class.
#' * `augment()`: the data, with the factor `.pred_class` and a column `.pred_<class>` of
#'   probabilities for each class; for a regression, with `.pred`.
#' * `glance()`: a data frame of one row, with the `method` and the numbers of `rows`, `features`
#'   and `classes`.
#' @name lode_classifier
#' @concept Klassifikation
#' @concept Feature
#' @concept bedingtes Risiko
#' @concept Fehlerarten
#' @examples
#' # Overlooking a virginica costs three times as much as a false alarm.
#' costs <- rbind(c(0, 1), c(3, 0))
#' fit <- classify_majority(Species == "virginica" ~ ., iris, costs = costs)
#' predict(fit, iris[1:2, ], type = "prob")
#' predict(fit, iris[1:2, ], type = "risk")
#' predict(fit, iris[1:2, ])
NULL

# The result of a learner: its own `fields`, and those that the shared methods read. `method` is its
# name in running text. `classes` and `class_weights` are NULL for a regression.
new_classifier <- function(fields, class, training, method) {
  rows <- spread_rows(training$rows, shown_size(length(training$inputs)))
  shared <- list(
    method = method,
    classes = levels(training$y),
    class_weights = if (is.factor(training$y)) class_weights(training),
    costs = training$costs,
    rows = training$rows,
    weighted = !is.null(training$weights),
    design = training$design,
    shown = list(inputs = some_rows(training$inputs, rows), y = unname(training$y[rows]))
  )
  new_result(c(fields, shared), c(class, "lode_classifier"))
}

# For learners that choose features by their fit to the training rows, where an identifier wins.
warn_of_identifiers <- function(training) {
  nominal <- vapply(training$x, function(x) is.factor(x) && !is.ordered(x), NA)
  values <- vapply(training$design$seen[nominal], sum, 1L)
  identifiers <- names(values)[values > max(50, 0.9 * training$rows)]
  if (length(identifiers) > 0) {
    warn_lode(c(
      "Nearly every row has a category of its own in {some(quoted(identifiers))}.",
      i = "That fits the training rows, but no others. Leave it out, as in {.code y ~ . - id}."
    ))
  }
}

shown_size <- function(columns) max(200, min(2000, 1e5 %/% (columns + 1)))

is_numeric_feature <- function(design) vapply(design$levels, is.null, NA)

# The number of rows in each class, or their weight.
class_weights <- function(training) {
  y <- training$y
  totals <- if (is.null(training$weights)) {
    as.double(tabulate(y, nlevels(y)))
  } else {
    vapply(split(training$weights, y), sum, 1)
  }
  stats::setNames(totals, levels(y))
}

# The probabilities of `new`, a result of as_new_features() with at least one row: a matrix with a
# column for each class.
class_shares <- function(object, new) UseMethod("class_shares")

# The number of each row's class, when there are no costs. A learner may have a faster way, or its
# own rule for ties.
likeliest_class <- function(object, new) UseMethod("likeliest_class")

#' @export
likeliest_class.lode_classifier <- function(object, new) max.col(class_shares(object, new), "first")

# The number of the class to predict for each row of `shares`, which may also be counts.
least_risk <- function(shares, costs) {
  max.col(if (is.null(costs)) shares else shares %*% -costs, "first")
}

#' @rdname lode_classifier
#' @export
predict.lode_classifier <- function(object, newdata, type = "class", ...) {
  check_dots_empty(...)
  fit <- current(object)
  check_choice(type, c("class", "prob", "risk"))
  new <- as_new_features(newdata, fit$design)
  k <- length(fit$classes)
  if (type == "class" && is.null(fit$costs) && new$rows > 0) {
    return(class_factor(likeliest_class(object, new), fit, new))
  }
  shares <- if (new$rows > 0) class_shares(object, new) else matrix(0, 0, k)
  if (type == "class") {
    return(class_factor(least_risk(shares, fit$costs), fit, new))
  }
  if (type == "risk") {
    shares <- shares %*% (fit$costs %||% (1 - diag(k)))
  }
  dimnames(shares) <- list(new$row_names, fit$classes)
  shares
}

class_factor <- function(codes, fit, new) {
  names(codes) <- new$row_names
  new_factor(codes, fit$classes)
}

#' @rdname lode_classifier
#' @export
augment.lode_classifier <- function(x, data, ..., newdata = NULL) {
  check_dots_empty(...)
  if (missing(data) == is.null(newdata)) {
    stop_lode("Give either {.arg data} or {.arg newdata}.")
  }
  data <- as_feature_table(newdata %||% data, if (is.null(newdata)) "data" else "newdata")
  predicted <- unname(predict(x, data))
  if (!is.factor(predicted)) {
    data$.pred <- predicted
    return(data)
  }
  shares <- predict(x, data, type = "prob")
  added <- c(list(class = predicted), matrix_columns(shares, "class"))
  data[paste0(".pred_", names(added))] <- added
  data
}

#' @rdname lode_classifier
#' @export
glance.lode_classifier <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(list(
    method = fit$method,
    rows = fit$rows,
    features = length(fit$design$levels),
    classes = length(fit$classes)
  ))
}

#' @export
summary.lode_classifier <- function(object, ...) tidy(object, ...)

# The first lines of a printed classifier.
say_classifier <- function(fit) {
  say(
    upper_first(fit$method),
    " for ",
    term_label(fit$design$response),
    ": ",
    if (!is.null(fit$classes)) {
      paste0(big(length(fit$classes)), if (length(fit$classes) == 1) " class, " else " classes, ")
    },
    counted(length(fit$design$levels), "feature"),
    ", ",
    counted(fit$rows, if (fit$weighted) "weighted row" else "row")
  )
  if (!is.null(fit$costs)) {
    say("Predicts the class of least conditional risk under the given costs.")
  }
}

upper_first <- function(text) paste0(toupper(substr(text, 1, 1)), substring(text, 2))

scale_classes <- function(fit, aesthetics = "colour", legend = TRUE) {
  scale <- scale_clusters(length(fit$classes), aesthetics, legend)
  scale$name <- clip_text(term_label(fit$design$response), 25)
  scale
}
