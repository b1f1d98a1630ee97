# Fitting any learner to some rows.

# What stays the same over the folds and learners of an evaluation. `truth` is a factor without
# unused levels, or doubles. `measures` is NULL for all that the learner allows; `by` is the one
# to rank by.
validation_task <- function(formula, data, measures, positive, prepare, predict, by = NULL) {
  given <- formula_and_data(formula, data)
  check_optional_function(prepare, "prepare")
  check_optional_function(predict, "predict")
  if (!is.null(by)) {
    check_choice(by, names(measure_inputs))
  }
  inputs <- check_measures(measures, by)
  columns <- lapply(given$data, function(x) if (is_text_column(x)) as_categories(x) else x)
  response <- given$formula[[2]]
  check_term_columns(response, names(columns))
  rows <- nrow(given$data)
  values <- term_values(response, columns, environment(given$formula), rows, "data")
  regression <- if (length(inputs) == 0) !is_zero_one(values) else "number" %in% inputs
  truth <- unname(as_response(values, term_label(response), regression))
  if (is.factor(truth)) {
    if ("number" %in% inputs) {
      stop_lode("{quoted(names(inputs)[1])} needs a numeric response, but this one holds classes.")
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
    measures = if (!is.null(measures)) unique(names(inputs)),
    by = c(names(inputs), if (is.factor(truth)) "accuracy" else "rmse")[1],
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
check_measures <- function(measures, by) {
  if (!is.null(measures) && length(measures) == 0) {
    stop_lode("{.arg measures} must name at least one measure, or be NULL for all.")
  }
  inputs <- measure_inputs[vapply(
    c(by, measures),
    check_choice,
    1L,
    names(measure_inputs),
    "measures"
  )]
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
    kept <- c(all.vars(task$formula[[2]]), if (is.character(args[["weights"]])) args[["weights"]])
    step <- in_fold(as_transform(task$prepare(data), kept), "`prepare`", where)
    transform <- blind_to_response(step, task$formula, rows_of(train[1]))
    data <- in_fold(step(data), "`prepare`", where)
  }
  if (is.numeric(args[["weights"]]) && length(args[["weights"]]) == length(task$truth)) {
    args$weights <- args$weights[train]
  }
  if (identical(learner, stats::glm) && is.factor(task$truth) && is.null(args[["family"]])) {
    args$family <- "binomial"
  }
  fit <- in_fold(call_learner(learner, learner_formula(task), data, args), "The learner", where)
  function(rows) {
    newdata <- in_fold(transform(rows_of(rows)), "`prepare`", where)
    raw <- in_fold(predict_despite_unseen(task, fit, data, newdata), "Prediction", where)
    unseen <- lapply(raw$unseen, function(places) rows[places])
    c(read_prediction(raw$value, task$truth, rows), list(unseen = unseen))
  }
}

# Computed classes, as in `a == "yes" ~ .`, must be a factor too, or many learners regress on them.
learner_formula <- function(task) {
  formula <- task$formula
  if (is.factor(task$truth) && is.call(formula[[2]])) {
    formula[[2]] <- call("factor", formula[[2]], levels(task$truth))
  }
  formula
}

rows_as_table <- function(columns, rows) {
  structure(
    some_rows(columns, rows),
    class = "data.frame",
    row.names = .set_row_names(length(rows))
  )
}

# Says `what` failed `where`, if `code` does.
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
  call_with_data(learner, c(formula, rows), args)
}

# `first` are expressions in the caller's variables, and `args` are values.
call_with_data <- function(method, first, args) {
  args <- lapply(args, function(arg) if (is.language(arg)) call("quote", arg) else arg)
  eval(as.call(c(quote(method), first, args)), list(method = method), parent.frame())
}

# `step` is a function of rows, or has a predict(). The columns named in `kept` pass unchanged.
as_transform <- function(step, kept) {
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
    columns <- intersect(kept, names(rows))
    result[columns] <- rows[columns]
    result
  }
}

# `step` for test rows, which it sees with the response of the training row `known` for their own.
blind_to_response <- function(step, formula, known) {
  hidden <- intersect(setdiff(all.vars(formula[[2]]), all.vars(formula[[3]])), names(known))
  function(rows) {
    blinded <- rows
    blinded[hidden] <- some_rows(known[hidden], rep(1L, nrow(rows)))
    features <- function(rows) {
      result <- step(rows)
      result[setdiff(names(result), hidden)]
    }
    result <- features(blinded)
    # A step that draws random numbers differs from itself, which proves nothing.
    if (!identical(features(rows), result) && identical(features(blinded), result)) {
      stop_lode(c(
        "Its step makes features of the response {some(quoted(hidden))}, which new rows lack.",
        i = "Fit it to the other columns only."
      ))
    }
    result[hidden] <- rows[hidden]
    result
  }
}
