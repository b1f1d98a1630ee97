#' Compare learners on the same folds
#'
#' Cross-validates several learners on one set of folds, so that their differences are not those of
#' the draw.
#'
#' `p_value` is that of Nadeau and Bengio's corrected paired t-test, two-sided, of each learner
#' against the best, on the measure `by`. The correction allows for the overlap of the training
#' sets, but not for the number of comparisons. It is `NA` where the folds give no estimate.
#'
#' @inheritParams cross_validate
#' @param learners A named list of functions of a formula and data. To set a learner's arguments or
#'   give it other features, wrap it: `function(formula, data) classify_knn(formula, data, k = 5)`.
#' @param by A string: the measure to judge by. The default is the first of `measures`, or else
#'   `"accuracy"` or `"rmse"`.
#' @param prepare,predict Each a function as in [cross_validate()], or a list of such functions,
#'   named after the learners that need them.
#' @param x A result of `evaluate_learners()`.
#' @param ... Must be empty.
#' @return A list of class `lode_comparison` with the name of the `best` learner (the first on a
#'   tie), and `validations`, each learner's result of [cross_validate()]. `as.data.frame()` has a
#'   row for each `learner`: its estimate of `by`, that measure's `sd` and `p_value`, and the other
#'   measures. [write.csv()] takes the result as it is. `plot()` returns a ggplot.
#' @concept Vergleich von Klassifikatoren
#' @concept Modellauswahl
#' @examples
#' set.seed(1)
#' learners <- list(majority = classify_majority, tree = classify_tree)
#' comparison <- evaluate_learners(Species ~ ., iris, learners, by = "mcc", folds = 5)
#' comparison
#' plot(comparison)
#' @export
evaluate_learners <- function(
  formula,
  data,
  learners,
  ...,
  by = NULL,
  folds = 10,
  repeats = 1,
  measures = NULL,
  positive = NULL,
  prepare = NULL,
  predict = NULL
) {
  check_dots_empty(...)
  check_learner_list(learners)
  names <- names(learners)
  prepare <- for_each_learner(prepare, names, "prepare")
  predict <- for_each_learner(predict, names, "predict")
  task <- validation_task(formula, data, measures, positive, NULL, NULL, by)
  splits <- as_splits(folds, repeats, task$truth)
  validations <- lapply(stats::setNames(nm = names), function(name) {
    task[c("prepare", "predict")] <- list(prepare[[name]], predict[[name]])
    validate_learner(task, splits, learners[[name]], list(), of = quoted(name))
  })
  table <- estimates_side_by_side(validations, task$by)
  best <- best_place(table[[task$by]], larger_is_better(task$by))
  p_values <- vapply(validations, corrected_t_test, 1, validations[[best]], task$by)
  tests <- list(p_value = replace(unname(p_values), c(best, which(is.na(table$sd))), NA))
  new_result(
    list(
      best = names[best],
      by = task$by,
      table = new_table(c(list(learner = names), table[1:2], tests, table[-(1:2)])),
      validations = validations
    ),
    "lode_comparison"
  )
}

is_named_list <- function(x) {
  is.list(x) && length(x) > 0 && length(setdiff(names(x), c("", NA))) == length(x)
}

check_learner_list <- function(learners) {
  if (missing(learners) || !is_named_list(learners)) {
    stop_lode(c(
      "{.arg learners} must be a list of functions, each with a name of its own.",
      i = "For example: {.code list(tree = classify_tree, logistic = glm)}."
    ))
  }
  for (name in names(learners)) {
    check_learner(learners[[name]], paste0("learners$", name))
  }
}

for_each_learner <- function(x, learners, arg) {
  if (!is.list(x)) {
    x <- stats::setNames(rep(list(x), length(learners)), learners)
  }
  if (!is_named_list(x) || !all(names(x) %in% learners)) {
    stop_lode("The names of {.arg {arg}} must be those of learners: {some(quoted(learners))}.")
  }
  lapply(x, check_optional_function, arg)
  x
}

# The columns `by`, `sd`, its `training` value if measured, and the other measures.
estimates_side_by_side <- function(validations, by) {
  tables <- lapply(unname(validations), `[[`, "measures")
  column <- function(measure, field) {
    vapply(tables, function(table) table[[field]][match(measure, table$measure)], 1)
  }
  measures <- union(by, unlist(lapply(tables, `[[`, "measure")))
  estimates <- lapply(stats::setNames(nm = measures), column, "estimate")
  own <- if (!is.null(tables[[1]][["training"]])) list(training = column(by, "training"))
  c(estimates[1], list(sd = column(by, "sd")), own, estimates[-1])
}

# The first of the best values, of which those that differ by rounding alone are tied.
best_place <- function(values, larger) {
  if (all(is.na(values))) {
    stop_lode("The measure is undefined for every candidate. Choose another, or other settings.")
  }
  which.max(signif(if (larger) values else -values, 13))
}

corrected_t_test <- function(one, other, measure) {
  gaps <- one$folds[[measure]] - other$folds[[measure]]
  gaps <- gaps[!(is.na(one$folds[[measure]]) & is.na(other$folds[[measure]]))]
  if (length(gaps) < 2 || !all(is.finite(gaps))) {
    return(NA_real_)
  }
  if (all(gaps == 0)) {
    return(1)
  }
  overlap <- mean(one$folds$test) / mean(one$folds$train)
  statistic <- mean(gaps) / sqrt((1 / length(gaps) + overlap) * stats::var(gaps))
  2 * stats::pt(-abs(statistic), length(gaps) - 1)
}

#' @export
print.lode_comparison <- function(x, ...) {
  fit <- current(x)
  say(describe_validation(fit$validations[[1]]))
  say(
    "Best by ",
    measure_title(fit$by),
    ": ",
    fit$best,
    ". All learners had the same folds; p_value tests each against the best."
  )
  print_rows(fit$table)
  invisible(x)
}

#' @rdname evaluate_learners
#' @export
as.data.frame.lode_comparison <- function(x, ...) current(x)$table

#' @rdname evaluate_learners
#' @export
plot.lode_comparison <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  learners <- factor(fit$table$learner, rev(fit$table$learner))
  shown <- folds_to_draw(fit$validations[[1]])
  scores <- lapply(fit$validations, function(validation) validation$folds[[fit$by]][shown])
  folds <- new_table(list(learner = rep(learners, lengths(scores)), estimate = unlist(scores)))
  estimates <- new_table(list(learner = learners, estimate = fit$table[[fit$by]]))
  start_plot(estimates[!is.na(estimates$estimate), ], ggplot2::aes(.data$estimate, .data$learner)) +
    geom_fold_scores(folds, fit$validations[[1]]$kind) +
    ggplot2::labs(
      title = paste("The best learner is", fit$best),
      x = measure_title(fit$by),
      y = NULL
    )
}
