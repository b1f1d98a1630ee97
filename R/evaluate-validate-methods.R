#' Use a cross-validation
#'
#' Methods for the result of [cross_validate()]. [evaluate_classes()], [evaluate_roc()],
#' [evaluate_loss()] and [evaluate_numeric()] take it too, and judge the held-out predictions of its
#' first repetition. They pool the folds, which lowers the AUC and the correlation a little, or much
#' if some fold has the same response in all its rows, as in leave-one-out. [evaluate_roc()] then
#' warns, and [evaluate_numeric()] gives no correlation.
#'
#' @param x,object A result of [cross_validate()]. Its table `predictions` has every held-out
#'   prediction with the number of its `row`, and the matrix `prob` their probabilities.
#' @param data A data frame with the rows that were validated, and any columns.
#' @param measures A character vector: the measures to draw. The default is all.
#' @param ... Must be empty.
#' @return
#' * `as.data.frame()`: a row for each fold, with its numbers of `train` and `test` rows and its
#'   measures.
#' * `tidy()` and `summary()`: a row for each measure, with its `estimate`, `sd` and `pooled` value.
#' * `glance()`: one row with the estimates.
#' * `augment()`: `data` with the `.fold` of each row and its held-out prediction in the first
#'   repetition: `.pred`, or `.pred_class` and the probabilities. A holdout's training rows get
#'   `NA`.
#' * `plot()`: a ggplot of the measures of each fold.
#' @name lode_validation
#' @concept Kreuzvalidierung
#' @examples
#' set.seed(1)
#' cv <- cross_validate(mpg ~ wt, mtcars, lm, folds = 4)
#' as.data.frame(cv)
#' head(augment(cv, mtcars[c("mpg", "wt")]))
#' plot(cv, measures = c("rmse", "mae"))
NULL

describe_validation <- function(fit) {
  paste0(upper_first(fit$kind), ": ", fit$response, ", ", counted(fit$rows, "row"))
}

describe_unpooled <- function(fit) {
  measure <- if (is.factor(fit$predictions$truth)) "auc" else "correlation"
  if (anyNA(fit$measures$pooled[fit$measures$measure == measure]) || all(fit$folds$test == 1)) {
    paste0(" The ", measure_title(measure), " needs folds whose rows differ, and is not pooled.")
  }
}

# Whether some of several folds of `held` predictions have the same response in all their rows.
has_uniform_folds <- function(held) {
  varies(held$fold) && !all(vapply(split(unclass(held$truth), held$fold), varies, NA))
}

#' @export
print.lode_validation <- function(x, ...) {
  fit <- current(x)
  say(describe_validation(fit))
  shown <- fit$measures
  several <- nrow(fit$folds) > 1
  by_fold <- any(fit$folds$test > 1)
  say(
    if (!several) {
      paste0("Trained on ", big(fit$folds$train), " rows, tested on ", big(fit$folds$test), ".")
    } else if (by_fold) {
      "Estimates are means over the folds, or pooled where some fold has no value."
    } else {
      "Estimates are those of all predictions pooled."
    },
    if (several) describe_unpooled(fit),
    if (any(shown$measure %in% c("precision", "recall", "f", "auc"))) {
      paste0(" Precision, recall, F and AUC: ", describe_positive(fit$positive), ".")
    }
  )
  print_rows(shown[setdiff(names(shown), if (!several || !by_fold) c("sd", "pooled"))])
  invisible(x)
}

#' @rdname lode_validation
#' @export
as.data.frame.lode_validation <- function(x, ...) current(x)$folds

#' @rdname lode_validation
#' @export
tidy.lode_validation <- function(x, ...) {
  check_dots_empty(...)
  current(x)$measures
}

#' @rdname lode_validation
#' @export
summary.lode_validation <- function(object, ...) tidy(object, ...)

#' @rdname lode_validation
#' @export
glance.lode_validation <- function(x, ...) {
  measures <- tidy(x, ...)
  new_table(as.list(stats::setNames(measures$estimate, measures$measure)))
}

#' @rdname lode_validation
#' @export
augment.lode_validation <- function(x, data, ...) {
  check_dots_empty(...)
  rows <- current(x)$rows
  if (missing(data) || NROW(data) != rows) {
    stop_lode("{.arg data} must have the {big(rows)} rows that were validated.")
  }
  data <- as_feature_table(data, "data")
  held <- held_out_predictions(x)
  places <- match(seq_len(rows), held$row)
  data$.fold <- held$fold[places]
  data[[if (is.factor(held$truth)) ".pred_class" else ".pred"]] <- held$predicted[places]
  if (!is.null(held$prob)) {
    shares <- matrix_columns(held$prob[places, , drop = FALSE], "class")
    data[paste0(".pred_", names(shares))] <- shares
  }
  data
}

# The predictions of the first repetition, in the order of the rows, with `prob`, `positive` and
# the rows' `names`. `input` is what the caller needs, as in `measure_inputs`.
held_out_predictions <- function(x, input = NULL) {
  fit <- current(x)
  has <- c(
    if (is.factor(fit$predictions$truth)) "class" else "number",
    if (!is.null(fit$prob)) "prob"
  )
  if (!all(input %in% has)) {
    stop_lode(
      "This needs predicted {wanted}, but the cross-validation holds none.",
      wanted = c(class = "classes", prob = "probabilities", number = "numbers")[[input]]
    )
  }
  first <- which(fit$predictions$repetition == 1)
  first <- first[order(fit$predictions$row[first])]
  held <- lapply(fit$predictions, `[`, first)
  c(
    held,
    list(
      prob = fit$prob[first, , drop = FALSE],
      positive = fit$positive,
      names = fit$row_names[held$row] %||% held$row
    )
  )
}

#' @rdname lode_validation
#' @export
plot.lode_validation <- function(x, ..., measures = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  known <- fit$measures$measure
  measures <- unique(known[vapply(measures %||% known, check_choice, 1L, known, "measures")])
  titled <- function(measure) factor(measure_title(measure), rev(measure_title(measures)))
  estimates <- fit$measures[known %in% measures & is.finite(fit$measures$estimate), ]
  estimates$measure <- titled(estimates$measure)
  shown <- folds_to_draw(fit)
  folds <- new_table(list(
    measure = rep(titled(measures), each = length(shown)),
    estimate = unlist(fit$folds[shown, measures], use.names = FALSE)
  ))
  # Errors in the response's unit cannot share an axis.
  apart <- !is.factor(fit$predictions$truth)
  start_plot(estimates, ggplot2::aes(.data$estimate, .data$measure)) +
    geom_fold_scores(folds, fit$kind) +
    list(if (apart) ggplot2::facet_wrap("measure", ncol = 2, scales = "free", as.table = FALSE)) +
    list(if (apart) ggplot2::scale_y_discrete(breaks = NULL)) +
    ggplot2::labs(title = paste("Predicting", fit$response), x = NULL, y = NULL)
}

# Folds of one row have no measures worth drawing.
folds_to_draw <- function(fit) {
  if (any(fit$folds$test > 1)) spread_rows(nrow(fit$folds), 1000) else integer()
}

# A bar at each of the plot's estimates, and the `folds` as dots.
geom_fold_scores <- function(folds, kind) {
  list(
    ggplot2::geom_point(shape = "|", size = 7, colour = palette_lode[["red"]]),
    ggplot2::geom_point(
      data = folds[is.finite(folds$estimate), ],
      colour = palette_lode[["blue"]],
      alpha = 0.5,
      position = ggplot2::position_jitter(width = 0, height = 0.15, seed = 1)
    ),
    ggplot2::labs(
      subtitle = upper_first(kind),
      caption = paste0(if (nrow(folds) > 0) "Dots are folds. ", "Bars are estimates.")
    )
  )
}
