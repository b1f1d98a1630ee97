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

# `step` is a function of rows, or has a predict(). A response that it drops is put back.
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
