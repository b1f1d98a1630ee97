# Fitting any learner to some rows, and reading its predictions of others.

# What stays the same over the folds and learners of an evaluation. `truth` is a factor without
# unused levels, or doubles. `measures` is NULL for all that the learner allows.
validation_task <- function(formula, data, measures, positive, prepare, predict) {
  given <- formula_and_data(formula, data)
  check_optional_function(prepare, "prepare")
  check_optional_function(predict, "predict")
  inputs <- check_measures(measures)
  columns <- lapply(given$data, function(x) if (is_text_column(x)) as_categories(x) else x)
  response <- given$formula[[2]]
  check_term_columns(response, names(columns))
  rows <- nrow(given$data)
  values <- term_values(response, columns, environment(given$formula), rows, "data")
  regression <- if (is.null(measures)) !is_zero_one(values) else "number" %in% inputs
  truth <- unname(as_response(values, term_label(response), regression))
  if (is.factor(truth)) {
    if ("number" %in% inputs) {
      stop_lode("{quoted(measures[1])} needs a numeric response, but this one holds classes.")
    }
    labels <- as_labels(truth, rows)
    truth <- new_factor(labels$codes, labels$names)
    if (is.name(response)) columns[[as.character(response)]] <- truth
  } else if (!is.null(positive)) {
    stop_lode("{.arg positive} needs classes, but the response is numeric.")
  }
  list(
    formula = given$formula,
    columns = columns,
    row_names = own_row_names(given$data),
    truth = truth,
    positive = positive_place(positive, levels(truth)),
    measures = unique(measures),
    wants_prob = is.factor(truth) && (is.null(measures) || "prob" %in% inputs),
    prepare = prepare,
    predict = predict
  )
}

is_text_column <- function(x) is.character(x) && is.null(dim(x))

is_zero_one <- function(x) is.numeric(x) && isTRUE(all(x == 0 | x == 1))

check_optional_function <- function(x, arg) {
  if (!is.null(x) && !is.function(x)) {
    stop_lode("{.arg {arg}} must be a function or NULL, not {describe(x)}.")
  }
}

check_learner <- function(learner, arg = "learner") {
  if (missing(learner) || !is.function(learner)) {
    stop_lode("{.arg {arg}} must be a function of a formula and data, such as `classify_tree`.")
  }
}

# Returns what the measures are computed from.
check_measures <- function(measures) {
  if (!is.null(measures) && length(measures) == 0) {
    stop_lode("{.arg measures} must name at least one measure, or be NULL for all.")
  }
  inputs <- measure_inputs[vapply(measures, check_choice, 1L, names(measure_inputs), "measures")]
  if (length(unique(inputs == "number")) > 1) {
    stop_lode("{.arg measures} mixes measures of classes and of numbers. Choose one kind.")
  }
  inputs
}

# Fits to the rows `train`, and returns a function that predicts given rows. `where` names the fold.
fit_on_rows <- function(task, train, learner, args, where) {
  rows_of <- function(rows) rows_as_table(task$columns, rows)
  data <- rows_of(train)
  transform <- identity
  if (!is.null(task$prepare)) {
    transform <- in_fold(as_transform(task$prepare(data), task$formula), "`prepare`", where)
    data <- in_fold(transform(data), "`prepare`", where)
  }
  if (is.numeric(args[["weights"]]) && length(args[["weights"]]) == length(task$truth)) {
    args$weights <- args$weights[train]
  }
  if (identical(learner, stats::glm) && is.factor(task$truth) && is.null(args[["family"]])) {
    args$family <- "binomial"
  }
  fit <- in_fold(call_learner(learner, task$formula, data, args), "The learner", where)
  function(rows) {
    newdata <- in_fold(transform(rows_of(rows)), "`prepare`", where)
    raw <- in_fold(predict_despite_unseen(task, fit, data, newdata), "Prediction", where)
    c(read_prediction(raw$value, task$truth, rows), list(unseen = rows[raw$unseen]))
  }
}

rows_as_table <- function(columns, rows) {
  structure(
    some_rows(columns, rows),
    class = "data.frame",
    row.names = .set_row_names(length(rows))
  )
}

in_fold <- function(code, what, where) {
  withCallingHandlers(code, error = function(error) {
    stop_lode(
      c("{what} failed {where}.", x = "{reason}"),
      reason = conditionMessage(error),
      class = intersect(class(error), "lode_error_limit")
    )
  })
}

# The data goes in by name, since many learners store their call.
call_learner <- function(learner, formula, data, args) {
  rows <- list(quote(data))
  if (any(c("data", "...") %in% names(formals(learner)))) {
    names(rows) <- "data"
  }
  args <- lapply(args, function(arg) if (is.language(arg)) call("quote", arg) else arg)
  eval(as.call(c(quote(learner), formula, rows, args)))
}

# `step` is a function of rows, or has a method of predict(). The response is put back if it drops it.
as_transform <- function(step, formula) {
  if (is.data.frame(step) || is.matrix(step)) {
    stop_lode(c(
      "It must return a function or a fitted step that can transform new rows too, not a table.",
      i = "See the example of {.fn cross_validate}."
    ))
  }
  function(rows) {
    result <- if (is.function(step)) step(rows) else stats::predict(step, rows)
    if (length(dim(result)) != 2 || nrow(result) != nrow(rows)) {
      stop_lode("Its step must return a table with one row for each row that it is given.")
    }
    result <- as.data.frame(result)
    lost <- setdiff(intersect(all.vars(formula[[2]]), names(rows)), names(result))
    result[lost] <- rows[lost]
    result
  }
}

# If the model stops at a category that no training row had, the commonest one stands in for it.
# Returns the prediction as `value`, and the places of such rows as `unseen`.
predict_despite_unseen <- function(task, fit, data, newdata) {
  run <- task$predict %||% function(fit, newdata) predict_any_model(fit, newdata, task)
  tryCatch(list(value = run(fit, newdata)), error = function(error) {
    features <- all.vars(task$formula[[3]])
    nominal <- setdiff(names(Filter(is.factor, data)), all.vars(task$formula[[2]]))
    unseen <- logical(nrow(newdata))
    for (name in if ("." %in% features) nominal else intersect(nominal, features)) {
      counts <- table(data[[name]])
      new <- !newdata[[name]] %in% c(names(counts)[counts > 0], NA)
      newdata[[name]][new] <- names(which.max(counts))
      unseen <- unseen | new
    }
    if (!any(unseen)) {
      stop(error)
    }
    list(value = run(fit, newdata), unseen = which(unseen))
  })
}

# Packages disagree on how predict() is asked for classes and for probabilities.
predict_any_model <- function(fit, newdata, task) {
  ask <- function(...) stats::predict(fit, newdata, ...)
  if (inherits(fit, "glm")) {
    return(ask(type = "response"))
  }
  if (!is.factor(task$truth)) {
    return(ask())
  }
  if (inherits(fit, "lode_classifier") && !is.null(fit[["classes"]])) {
    return(list(class = ask(), prob = if (task$wants_prob) ask(type = "prob")))
  }
  class <- tryCatch(ask(type = "class"), error = function(error) ask())
  if (is.list(class) || is.double(class) || !task$wants_prob) {
    return(class)
  }
  list(
    class = class,
    prob = tryCatch(foreign_probabilities(fit, ask), error = function(error) NULL)
  )
}

foreign_probabilities <- function(fit, ask) {
  if (inherits(fit, "svm")) {
    return(if (isTRUE(fit$compprob)) attr(ask(probability = TRUE), "probabilities"))
  }
  if (inherits(fit, "multinom")) {
    return(ask(type = "probs"))
  }
  ask(type = if (inherits(fit, c("naiveBayes", "nnet"))) "raw" else "prob")
}

# Whatever a model predicts for `rows`, as `predicted` (doubles, or the codes of the classes of
# `truth`) and, if it holds them, the matrix `prob`.
read_prediction <- function(value, truth, rows) {
  if (is.list(value) && !is.data.frame(value)) {
    prob <- value[["prob"]] %||% value[["posterior"]]
    value <- value[["class"]] %||% value[["predictions"]] %||% prob
  } else {
    prob <- NULL
  }
  if (is.data.frame(value) && ncol(value) == 1) {
    value <- value[[1]]
  }
  check_predicted(value, rows)
  if (!is.factor(truth)) {
    return(list(predicted = read_numbers(value)))
  }
  classes <- levels(truth)
  list(
    predicted = read_classes(value, classes),
    prob = read_probabilities(prob %||% if (holds_scores(value, classes)) value, classes, rows)
  )
}

check_predicted <- function(value, rows) {
  if (NROW(value) != length(rows)) {
    stop_lode(c(
      "The model made {counted(NROW(value), 'prediction')} for {counted(length(rows), 'row')}.",
      i = "Fill in missing values with {.arg prepare}, or give your own {.arg predict}."
    ))
  }
  if (anyNA(value)) {
    stop_lode(
      c(
        "The model predicted NA for these rows: {some(bad)}.",
        i = "Leave them out, or fill in their missing values with {.arg prepare}."
      ),
      bad = rows[!stats::complete.cases(value)]
    )
  }
}

read_numbers <- function(value) {
  if (!is.numeric(value) || NCOL(value) != 1) {
    stop_lode(c(
      "The response is numeric, but the model does not predict numbers.",
      i = "If the numbers stand for classes, turn them into a factor."
    ))
  }
  as_number_vector(value, "predict")
}

# With two classes, one number is the probability of the second, unless it names a class.
holds_scores <- function(value, classes) {
  if (NCOL(value) > 1) {
    return(TRUE)
  }
  is.double(value) && length(classes) == 2 && (all(classes == 0:1) || !all(value %in% classes))
}

read_classes <- function(value, classes) {
  if (NCOL(value) > 1) {
    value <- (colnames(value) %||% classes[seq_len(ncol(value))])[max.col(value, "first")]
  } else if (is.logical(value) && length(classes) == 2 || holds_scores(value, classes)) {
    return(as.vector(value > 0.5) + 1L)
  }
  codes <- if (is.factor(value)) match(levels(value), classes)[value] else match(value, classes)
  if (anyNA(codes)) {
    stop_lode(c(
      "The model predicted {describe(as.vector(value)[is.na(codes)][1])}, which is not a class.",
      i = "The classes are {some(quoted(classes))}. Use a learner for them, or give {.arg predict}."
    ))
  }
  codes
}

# A matrix with a column for each class, or NULL if `prob` holds no distributions.
read_probabilities <- function(prob, classes, rows) {
  if (is.null(prob)) {
    return(NULL)
  }
  prob <- if (is.null(dim(prob)) && length(rows) == 1) t(prob) else as.matrix(prob)
  if (!is.numeric(prob) || nrow(prob) != length(rows)) {
    return(NULL)
  }
  if (ncol(prob) == 1 && length(classes) == 2 && !isTRUE(colnames(prob) %in% classes)) {
    prob <- cbind(1 - as.vector(prob), as.vector(prob))
  }
  places <- match(colnames(prob) %||% classes, classes)
  fits <- length(places) == ncol(prob) && !anyNA(places)
  if (!isTRUE(fits && min(prob) >= 0 && max(abs(rowSums(prob) - 1)) < 1e-5)) {
    return(NULL)
  }
  full <- matrix(0, nrow(prob), length(classes))
  full[, places] <- prob
  full
}
