#' Linear classifiers
#'
#' Separates two classes by a hyperplane: the second class is predicted where
#' \eqn{x \cdot w > T}{x . w > T}. The threshold \eqn{T} is minus the intercept. With more classes,
#' each has its own weights and the highest score wins. Derived features such as `I(a^2)` bend the
#' boundary.
#'
#' @section Algorithms:
#' `"logistic"` is logistic regression, multinomial for more than two classes: the weights of
#' greatest likelihood, found by Newton's method. The first class has the weights 0, and so has the
#' first category of each nominal feature, ordered or not. If a hyperplane separates some classes or
#' rows without error, the likelihood has no maximum. The fit then stops at weights that predict
#' these rows with near certainty, and warns; a `penalty` gives definite weights. A term that the
#' terms before it determine gets the weight 0, and is named in the summary.
#'
#' `"perceptron"` visits the rows in order. It adds a misclassified row, times `rate`, to the
#' weights of its class, and subtracts it from those of the predicted class; of two classes, only
#' the second has weights. It stops after a round without a mistake. If none comes, it warns and
#' keeps the weights that ended a round with the fewest errors. It works in the units of the data,
#' so write `scale(a)` for features far from zero. Its probabilities are 0 or 1.
#'
#' @section Conventions:
#' * A missing number is an error. A missing or unseen category counts as the mixture of the
#'   categories in the training rows.
#' * Ties go to the first class. A class without training rows is never predicted.
#' * Logistic regression may have at most 3,000 weights, and the perceptron 100,000.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has the table `rounds`: the `deviance` after each round, or
#' the perceptron's `updates` during it and `errors` after it. The perceptron also has `visits`: for
#' each row its `score` (of more than two classes, the highest), the `predicted` and `actual` class,
#' whether there was an `update`, and the weights afterwards. Rows times weights times `max_iter`
#' may then be at most a million.
#'
#' @inheritParams classify_majority
#' @param algorithm A string: `"logistic"` or `"perceptron"`.
#' @param penalty A number, at least 0, for logistic regression. The squared deviations of the
#'   classes' weights from their mean, times `penalty`, are added to the negative log-likelihood;
#'   for two classes that is `penalty / 2 * sum(w^2)`. Numeric features count as standardised, and
#'   the intercept is free.
#' @param max_iter A whole number: the most rounds. Reaching it gives a warning.
#' @param rate A positive number: the perceptron's learning rate.
#' @param start The perceptron's first weights, laid out like the result of `coef()`: a numeric
#'   vector or matrix with the intercept first. `NULL` starts from 0.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @param object A result of `classify_linear()`.
#' @return A list of class `lode_linear`, with the [methods of all classifiers][lode_classifier] and
#'   a plot of its [decision regions][plot.lode_classifier]. It has `iter` and `converged`, and for
#'   logistic regression `deviance` and `separated`.
#'
#'   `coef()` gives the weights: a vector for two classes, or else a matrix with a row for each
#'   class. `as.data.frame()` has the `class`, `term` and `estimate` of each, and the `std.error`
#'   where the weights are those of greatest likelihood.
#' @family classifiers
#' @concept linearer Classifier
#' @concept logistische Regression
#' @concept Perzeptron
#' @examples
#' fit <- classify_linear(Species == "virginica" ~ Petal.Length + Petal.Width, iris)
#' fit
#' predict(fit, data.frame(Petal.Length = 5, Petal.Width = 1.7), type = "prob")
#'
#' gate <- data.frame(a = c(0, 0, 1, 1), b = c(0, 1, 0, 1), or = c(FALSE, TRUE, TRUE, TRUE))
#' trace_steps(classify_linear(or ~ ., gate, "perceptron", trace = TRUE))
#' @export
classify_linear <- function(
  formula,
  data,
  algorithm = "logistic",
  ...,
  penalty = 0,
  max_iter = 100,
  rate = 1,
  start = NULL,
  weights = NULL,
  costs = NULL,
  trace = FALSE
) {
  check_dots_empty(...)
  training <- as_training(formula, data, weights, costs)
  logistic <- names(check_choice(algorithm, c("logistic", "perceptron"))) == "logistic"
  options <- list(
    penalty = check_number(penalty, min = 0),
    max_iter = check_count(max_iter),
    rate = check_number(rate, min = 0),
    start = start,
    trace = check_flag(trace)
  )
  check_linear_options(logistic, options, costs)
  check_known_numbers(training$x, "data")
  problem <- linear_problem(training, logistic)
  fields <- if (logistic) fit_logistic(problem, options) else fit_perceptron(problem, options)
  fields <- c(fields, list(algorithm = algorithm), problem[c("terms", "present")])
  method <- if (logistic) "logistic regression" else "perceptron"
  fit <- new_classifier(fields, "lode_linear", training, method)
  if (trace) {
    fit$trace <- linear_trace(fit, problem)
  }
  warn_linear(fit)
  fit
}

check_linear_options <- function(logistic, options, costs) {
  if (logistic && (options$rate != 1 || !is.null(options$start))) {
    stop_lode("{.arg rate} and {.arg start} apply only to {.code algorithm = \"perceptron\"}.")
  }
  if (!logistic && (options$penalty > 0 || !is.null(costs))) {
    stop_lode("{.arg penalty} and {.arg costs} apply only to {.code algorithm = \"logistic\"}.")
  }
  if (options$rate == 0) {
    stop_lode("{.arg rate} must be above 0.")
  }
}

# For learners that have no place for a missing number.
check_known_numbers <- function(x, arg) {
  bad <- which(vapply(x, function(column) is.double(column) && anyNA(column), NA))
  if (length(bad) > 0) {
    stop_lode(
      c(
        "{.arg {arg}} has missing numbers in {name_rows(missing)}.",
        i = "Features: {some(quoted(names(x)[bad]))}. Remove these rows, or fill in the values."
      ),
      missing = Reduce(`|`, lapply(x[bad], is.na))
    )
  }
}

# The training rows with only the classes that are `present`, and the `terms`: for each its `name`,
# `feature`, `level` (0 for a number), `center` and `factor`; see src/core/classify/linear.h.
linear_problem <- function(training, logistic) {
  present <- unname(which(class_weights(training) > 0))
  parts <- Map(linear_terms, names(training$x), training$x, class_summaries(training), logistic)
  column <- function(name) unlist(lapply(parts, `[[`, name), use.names = FALSE)
  training$terms <- list(
    name = as.character(column("name")),
    feature = rep(seq_along(parts), lengths(lapply(parts, `[[`, "name"))),
    level = as.integer(column("level")),
    center = as.double(column("center")),
    factor = as.double(column("factor"))
  )
  size <- (length(training$terms$name) + 1) * (length(present) - logistic)
  most <- if (logistic) 3000 else 1e5
  if (size > most) {
    stop_lode(
      c(
        "The classifier would have {big(size)} weights, but may have at most {big(most)}.",
        i = "Leave out features with many categories, or use {.fn classify_bayes}."
      ),
      class = "lode_error_limit"
    )
  }
  if (length(present) < nlevels(training$y)) {
    # Rows of the other classes have the weight 0, so their class does not matter.
    codes <- match(seq_len(nlevels(training$y)), present, nomatch = 1L)[training$y]
    training$y <- new_factor(codes, levels(training$y)[present])
  }
  c(training, list(present = present))
}

linear_terms <- function(name, x, summary, logistic) {
  if (is.factor(x)) {
    counts <- colSums(summary)[-ncol(summary)]
    used <- which(counts > 0)
    used <- if (logistic) used[-1] else used
    return(list(
      name = sprintf("%s=%s", name, levels(x)[used]),
      level = used,
      center = counts[used] / sum(counts),
      factor = rep(1, length(used))
    ))
  }
  if (!logistic) {
    return(list(name = name, level = 0, center = 0, factor = 1))
  }
  moments <- pool_moments(summary)
  sd <- moments_sd(t(moments))
  list(name = name, level = 0, center = moments[3], factor = if (sd > 0) 1 / sd else 0)
}

# `slopes` has a row for each class that is present, and refers to the terms as the core makes them.
fit_logistic <- function(problem, options) {
  raw <- if (length(problem$present) > 1) {
    call_core(
      core_logistic,
      problem,
      problem$terms,
      options$penalty,
      options$max_iter,
      label = "Logistic regression"
    )
  } else {
    list(weights = matrix(0, 1, length(problem$terms$name) + 1), deviances = 0, converged = TRUE)
  }
  list(
    slopes = raw$weights,
    information = if (options$penalty == 0 && raw$converged && isFALSE(raw$separated)) raw$factor,
    aliased = problem$terms$name[raw$aliased],
    penalty = options$penalty,
    deviance = raw$deviances[length(raw$deviances)],
    rounds = list(round = seq_along(raw$deviances) - 1L, deviance = raw$deviances),
    iter = length(raw$deviances) - 1L,
    converged = raw$converged,
    separated = isTRUE(raw$separated)
  )
}

fit_perceptron <- function(problem, options) {
  k <- length(problem$present)
  start <- matrix(0, k, length(problem$terms$name) + 1)
  free <- if (k == 2) 2 else seq_len(k)
  if (!is.null(options$start)) {
    shape <- dim(options$start) %||% c(1L, length(options$start))
    fits <- is.numeric(options$start) && identical(shape, c(length(free), ncol(start)))
    if (!fits || !all(is.finite(options$start))) {
      stop_lode(c(
        "{.arg start} must have {counted(length(free), 'row')} of {ncol(start)} finite numbers.",
        i = "They are the weights of: {some(c('the intercept', problem$terms$name), 10)}."
      ))
    }
    start[free, ] <- options$start
  }
  if (options$trace) {
    size <- options$max_iter * problem$rows * length(start[free, ])
    check_traceable(size, 1e6, "rows times weights times `max_iter`")
  }
  raw <- call_core(
    core_perceptron,
    problem,
    problem$terms,
    start,
    options$rate,
    options$max_iter,
    options$trace,
    label = "Perceptron"
  )
  list(
    slopes = raw$weights,
    rate = options$rate,
    rounds = list(round = seq_along(raw$errors), updates = raw$updates, errors = raw$errors),
    iter = length(raw$errors),
    converged = min(raw$errors) == 0,
    trace = if (options$trace) raw$trace
  )
}

warn_linear <- function(fit) {
  if (isTRUE(fit[["separated"]])) {
    warn_lode(c(
      "Some classes or rows can be separated without error, so the weights are arbitrarily large.",
      i = "The classifier works, but is overconfident. Set a {.arg penalty}, such as 1."
    ))
  } else if (!fit$converged) {
    warn_lode(c(
      "The {fit$method} did not converge in {counted(fit$iter, 'round')}.",
      i = "Raise {.arg max_iter}.",
      i = if (fit$algorithm == "perceptron") {
        "If no hyperplane separates the classes, use {.code algorithm = \"logistic\"}."
      }
    ))
  }
}

# The scores that the core adds up; see src/core/classify/scores.h.
linear_model <- function(fit) {
  k <- length(fit$classes)
  terms <- fit$terms
  slopes <- matrix(0, k, ncol(fit$slopes))
  slopes[fit$present, ] <- fit$slopes
  own <- split(seq_along(terms$feature), factor(terms$feature, seq_along(fit$design$levels)))
  tables <- Map(
    function(places, levels) {
      weights <- slopes[, places + 1, drop = FALSE]
      if (is.null(levels)) {
        return(c(rep(terms$center[places], k), weights * terms$factor[places], numeric(k)))
      }
      table <- matrix(0, k, length(levels))
      table[, terms$level[places]] <- weights
      c(table, weights %*% terms$center[places])
    },
    own,
    fit$design$levels
  )
  list(base = replace(slopes[, 1], -fit$present, -Inf), terms = tables, squared = FALSE)
}

predict_linear <- function(fit, new, shares) {
  check_known_numbers(new$x, "newdata")
  call_core(core_predict_additive, new, linear_model(fit), shares, label = "Predicting")
}

# nolint start: object_name_linter, object_length_linter.
#' @export
likeliest_class.lode_linear <- function(object, new) predict_linear(current(object), new, FALSE)

#' @export
class_shares.lode_linear <- function(object, new) {
  fit <- current(object)
  if (fit$algorithm == "logistic") {
    return(predict_linear(fit, new, TRUE))
  }
  diag(length(fit$classes))[predict_linear(fit, new, FALSE), , drop = FALSE]
}
# nolint end
