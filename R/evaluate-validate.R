#' Cross-validate any learner
#'
#' Fits a learner to all folds but one and tests it on that one, for each fold in turn. The same
#' function runs holdouts, leave-one-out and splits of your own.
#'
#' @section Learners:
#' `learner` is called as `learner(formula, data = training_rows, ...)`. lode's classifiers work,
#' and so do [lm()], [glm()] (logistic by default, for two classes), `rpart::rpart()`,
#' `e1071::svm()`, `e1071::naiveBayes()`, `MASS::lda()` and whatever else answers `predict()` in the
#' usual ways. Text columns reach it as factors. A numeric response makes it a regression, unless it
#' has only the values 0 and 1 or `measures` are those of classes. Classes reach it as a factor.
#'
#' If a model stops at a category that no training row had, the commonest category of the training
#' rows stands in for it, with a warning that names the rows. They stay in the measures, so that all
#' learners are tested on the same rows. lode's own classifiers never stop at such a category.
#'
#' @section Measures:
#' | For | Measures | Defined in |
#' |---|---|---|
#' | Classes | `accuracy`, `kappa`, `mcc`, `precision`, `recall`, `f` | [evaluate_classes()] |
#' | Probabilities | `auc` | [evaluate_roc()] |
#' | | `quadratic_loss`, `informational_loss` | [evaluate_loss()] |
#' | Numbers | `rmse`, `mse`, `mae`, `rse`, `rrse`, `rae`, `correlation` | [evaluate_numeric()] |
#'
#' Without a positive class, `auc` is the mean of each class against the rest. Relative errors
#' compare with the mean of each fold's own training rows.
#'
#' A measure's `estimate` is its mean over the folds, and `sd` their standard deviation. `pooled` is
#' the measure of all predictions of a repetition taken together, averaged over the repetitions. It
#' is also the `estimate` where the folds cannot give one: in leave-one-out, and if the measure is
#' undefined in some fold. `sd` is then `NA`. A fold whose rows have one class defines no `kappa` or
#' `mcc`, and one without a positive row no `precision`, `recall` or `f`.
#'
#' `auc` and `correlation` compare rows with each other, and pooling the predictions of different
#' models lowers them: in leave-one-out, guessing would get an AUC of 0. So their `estimate` is
#' always the mean over the folds whose rows differ in the response, and leave-one-out has none.
#' They have a `pooled` value only if that is so in every fold. A constant prediction has the
#' correlation 0.
#'
#' @param formula A formula, such as `Species ~ .`.
#' @param data A data frame.
#' @param learner A function of a formula and data that returns a model.
#' @param ... Further arguments of `learner`. `weights` with a value for each row are cut to the
#'   training rows; the measures are not weighted.
#' @param folds One of:
#'   * a whole number of folds, drawn by [split_folds()];
#'   * a number between 0 and 1: the share to train on, drawn by [split_holdout()];
#'   * `"loo"`, for leave-one-out;
#'   * a vector with the fold of each row, such as its machine or patient;
#'   * a logical vector that is `TRUE` for the training rows of a holdout;
#'   * a matrix with such a vector in each column, one for each repetition.
#' @param repeats A whole number: how often to draw folds or a holdout anew.
#' @param measures A character vector of measures. The default is all that the model allows.
#' @param positive The label of the class of interest; with two classes, the second by default.
#' @param prepare A function that fits a preprocessing step to the training rows, so that nothing
#'   leaks from the test rows. It returns a function of rows, or an object with a `predict()`
#'   method, as [find_scaling()] and [prcomp()] do. What that makes of the training and test rows
#'   replaces them. The response and a column of `weights` are kept as they are, and a step that
#'   makes features of the test rows' response is refused.
#' @param predict A function of a model and new rows, for models that predict in another way. It
#'   returns classes, numbers, probabilities (a matrix with a column for each class, or those of the
#'   second of two classes), or a list of `class` and `prob`.
#' @param training `TRUE` to measure on the training rows too.
#' @return A list of class `lode_validation`; see [lode_validation] for what to do with it.
#' @seealso [evaluate_learners()] to compare learners, and [sweep_learner()] to tune one.
#' @concept Kreuzvalidierung
#' @concept Crossvalidierung
#' @concept Holdout
#' @concept Leave-one-out
#' @examples
#' set.seed(1)
#' cross_validate(mpg ~ wt + hp, mtcars, lm, folds = 5)
#'
#' # Logistic regression on principal components that are found anew in each fold.
#' components <- function(train) prcomp(train[c("wt", "hp", "disp")], scale. = TRUE)
#' cv <- cross_validate(vs ~ PC1, mtcars, glm, folds = 4, prepare = components)
#' cv
#' evaluate_classes(cv)
#' @export
cross_validate <- function(
  formula,
  data,
  learner,
  ...,
  folds = 10,
  repeats = 1,
  measures = NULL,
  positive = NULL,
  prepare = NULL,
  predict = NULL,
  training = FALSE
) {
  task <- validation_task(formula, data, measures, positive, prepare, predict)
  check_learner(learner)
  splits <- as_splits(folds, repeats, task$truth)
  validate_learner(task, splits, learner, list(...), training = check_flag(training))
}

# `thin(train)` may choose among a split's training rows; `of` ends the name of a fold.
validate_learner <- function(
  task,
  splits,
  learner,
  args,
  training = FALSE,
  thin = NULL,
  of = NULL
) {
  report <- progress_reporter(paste(c("Validating", of), collapse = " "), environment())
  start <- proc.time()[["elapsed"]]
  rows <- seq_along(task$truth)
  runs <- lapply(seq_along(splits$test), function(i) {
    test <- splits$test[[i]]
    train <- if (is.null(thin)) rows[-test] else thin(rows[-test])
    where <- paste(c("in fold", splits$fold[i], if (!is.null(of)) c("of", of)), collapse = " ")
    predict_rows <- fit_on_rows(task, train, learner, args, where)
    baseline <- if (!is.factor(task$truth)) mean(task$truth[train])
    run <- c(predict_rows(test), list(baseline = baseline, train = length(train)))
    run$scores <- score_rows(task, test, run)
    if (training) {
      run$own <- score_rows(task, train, c(predict_rows(train), list(baseline = baseline)))
    }
    report(proc.time()[["elapsed"]] - start, i / length(splits$test))
    run
  })
  new_validation(task, splits, runs)
}

# The measures of `run`: the `predicted` values of `rows`, and their `prob` or their `baseline`.
score_rows <- function(task, rows, run) {
  if (!is.factor(task$truth)) {
    scores <- numeric_measures(task$truth[rows], run$predicted, run$baseline)
    if (is.na(scores[["correlation"]]) && varies(task$truth[rows])) {
      scores[["correlation"]] <- 0
    }
    return(scores)
  }
  codes <- .subset(task$truth, rows)
  count <- function(codes) as.double(tabulate(codes, nlevels(task$truth)))
  right <- count(codes[codes == run$predicted])
  scores <- class_measures(right, count(codes), count(run$predicted), task$positive)
  # On such rows even a perfect classifier could not score.
  scores[c(
    if (!varies(codes)) c("kappa", "mcc"),
    if (is.na(scores[["recall"]])) c("precision", "f")
  )] <- NA
  if (!task$wants_prob || is.null(run$prob)) {
    return(scores)
  }
  losses <- call_core(core_probability_losses, codes, run$prob)
  c(
    scores,
    auc = mean_auc(codes, run$prob, task$positive),
    quadratic_loss = mean(losses$quadratic),
    informational_loss = mean(losses$informational)
  )
}

varies <- function(x) any(x != x[1])

# The predictions of several runs, as those of one.
join_runs <- function(runs) {
  field <- function(name) lapply(runs, `[[`, name)
  prob <- field("prob")
  list(
    predicted = unlist(field("predicted"), use.names = FALSE),
    prob = if (all(lengths(prob) > 0)) do.call(rbind, prob),
    baseline = unlist(Map(rep, field("baseline"), lengths(field("predicted"))))
  )
}

new_validation <- function(task, splits, runs) {
  joined <- join_runs(runs)
  mixed <- vapply(splits$test, function(rows) varies(.subset(task$truth, rows)), NA)
  measures <- reported_measures(task, !is.null(joined$prob), any(mixed))
  by_run <- function(scores) {
    values <- vapply(scores, `[`, numeric(length(measures)), measures)
    matrix(values, ncol = length(measures), byrow = TRUE, dimnames = list(NULL, measures))
  }
  scores <- by_run(lapply(runs, `[[`, "scores"))
  pooled <- by_run(lapply(split(seq_along(runs), splits$repetition), function(part) {
    if (length(part) == 1) {
      return(runs[[part]]$scores)
    }
    scores <- score_rows(task, unlist(splits$test[part]), join_runs(runs[part]))
    if (all(mixed[part])) scores else replace(scores, pairwise_measures, NA)
  }))
  own <- if (!is.null(runs[[1]]$own)) by_run(lapply(runs, `[[`, "own"))
  tested <- lengths(splits$test)
  sizes <- list(train = vapply(runs, `[[`, 1L, "train"), test = tested)
  own_columns <- if (!is.null(own)) stats::setNames(matrix_columns(own), paste0("train_", measures))
  warn_of_unseen(lapply(runs, `[[`, "unseen"))
  new_result(
    list(
      measures = summarise_scores(scores, pooled, own, by_fold = any(tested > 1)),
      folds = new_table(c(
        splits[c("repetition", "fold")],
        sizes,
        matrix_columns(scores),
        own_columns
      )),
      predictions = prediction_table(task, splits, joined),
      prob = if (!is.null(joined$prob)) `colnames<-`(joined$prob, levels(task$truth)),
      positive = if (!is.null(task$positive)) levels(task$truth)[task$positive],
      kind = splits$kind,
      response = term_label(task$formula[[2]]),
      rows = length(task$truth),
      row_names = task$row_names
    ),
    "lode_validation"
  )
}

# Measures that compare rows with each other, which needs one model for all of them.
pairwise_measures <- c("auc", "correlation")

reported_measures <- function(task, has_prob, has_mixed_fold) {
  inputs <- if (is.factor(task$truth)) c("class", if (has_prob) "prob") else "number"
  possible <- names(measure_inputs)[measure_inputs %in% inputs]
  lacking <- setdiff(c(task$by, task$measures), possible)
  if (length(lacking) > 0) {
    stop_lode(c(
      "{quoted(lacking[1])} needs probabilities, but the model gives none.",
      i = "Choose another measure, or give a {.arg predict} function that returns them."
    ))
  }
  if (has_mixed_fold) {
    return(task$measures %||% possible)
  }
  lacking <- intersect(c(task$by, task$measures), pairwise_measures)
  if (length(lacking) > 0) {
    stop_lode(c(
      "{quoted(lacking[1])} needs a fold whose test rows differ in the response, but none does.",
      i = "Use larger folds, or another measure."
    ))
  }
  task$measures %||% setdiff(possible, pairwise_measures)
}

summarise_scores <- function(scores, pooled, own, by_fold) {
  over_folds <- function(summarise) {
    of <- function(j) summarise(scores[, j], na.rm = colnames(scores)[j] %in% pairwise_measures)
    vapply(seq_len(ncol(scores)), of, 1)
  }
  means <- over_folds(mean)
  pooled <- unname(colMeans(pooled))
  usable <- by_fold & !is.na(means)
  spread <- over_folds(stats::sd)
  new_table(c(
    list(
      measure = colnames(scores),
      estimate = ifelse(usable, means, pooled),
      sd = ifelse(usable & !is.na(spread), spread, NA_real_),
      pooled = pooled
    ),
    if (!is.null(own)) list(training = unname(colMeans(own)))
  ))
}

prediction_table <- function(task, splits, joined) {
  rows <- unlist(splits$test)
  classes <- levels(task$truth)
  new_table(c(
    list(row = rows),
    lapply(splits[c("repetition", "fold")], rep, lengths(splits$test)),
    list(
      truth = task$truth[rows],
      predicted = if (is.null(classes)) joined$predicted else new_factor(joined$predicted, classes)
    ),
    if (is.null(classes)) joined["baseline"]
  ))
}

# For each run, the rows with an unseen category in each column.
warn_of_unseen <- function(unseen) {
  rows <- sort(unique(unlist(unseen)))
  if (length(rows) > 0) {
    warn_lode(c(
      "The model could not predict a category that its training rows lacked.",
      i = "The commonest category stood in for it in these rows: {some(rows)}.",
      i = "Columns: {some(quoted(unique(unlist(lapply(unseen, names)))))}. Join rare categories."
    ))
  }
}
