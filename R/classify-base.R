# The one way from a formula and a table to the features of a learner.
#
# A learner calls as_training(), fits, and returns new_classifier(). Its class has a method of
# class_shares(), and classify-methods.R supplies the rest.

# The training rows, as a list:
#   x        a named list of features: doubles, or factors (ordered if the column is). They may
#            hold NA, but no infinite value. Double and factor columns are not copied.
#   y        a factor without NA, which keeps unused levels. With `regression`, a numeric
#            response stays a finite double.
#   weights  NULL, or doubles that are finite, not negative and not all zero
#   costs    NULL, or a matrix in the order of the classes: rows actual, columns predicted
#   rows     their number; `row_names`, NULL unless `data` has its own
#   design   what as_new_features() needs; `design$levels` has each feature's levels, or NULL
#   inputs   the columns of `data` that the features are made of
as_training <- function(formula, data, weights = NULL, costs = NULL, regression = FALSE) {
  given <- formula_and_data(formula, data)
  data <- given$data
  rows <- nrow(data)
  columns <- unclass(data)
  parsed <- parse_formula(given$formula, names(columns), if (is.character(weights)) weights)
  design <- start_design(parsed, names(columns), environment(given$formula))
  scope <- captured_scope(design$captured)

  values <- all_term_values(design$terms, columns, scope, rows, "data")
  for (j in which(!vapply(design$terms, is.name, NA))) {
    design$terms[[j]] <- settle_term(design$terms[[j]], values[[j]], columns, scope)
  }
  x <- split_matrices(values)
  design$times <- time_kinds(x)
  x[] <- lapply(seq_along(x), function(j) as_feature(x[[j]], names(x)[j], "data"))
  design$levels <- lapply(x, attr, "levels")
  design$seen <- lapply(x, seen_levels)

  y <- term_values(design$response, columns, scope, rows, "data")
  y <- as_response(y, term_label(design$response), regression)
  list(
    x = x,
    y = y,
    weights = as_row_weights(weights, columns, rows),
    costs = as_class_costs(costs, levels(y)),
    rows = rows,
    row_names = own_row_names(data),
    design = design,
    inputs = columns[design$inputs]
  )
}

# New rows for a fitted `design`: `x`, `rows` and `row_names` as above. A factor has the levels of
# the training. A label that no training row had is NA, and the attribute "unseen" of its feature
# lists these rows. (An unused level of an ordered factor keeps its place in the order.)
as_new_features <- function(newdata, design, arg = "newdata") {
  if (missing(newdata)) {
    stop_lode("{.arg {arg}} is missing. Give the rows to predict, as a data frame.")
  }
  data <- as_feature_table(newdata, arg)
  columns <- unclass(data)[match_columns(design$inputs, names(data), arg)]
  scope <- captured_scope(design$captured)
  x <- split_matrices(all_term_values(design$terms, columns, scope, nrow(data), arg))
  if (length(x) != length(design$levels)) {
    stop_lode("The matrices in {.arg {arg}} must have as many columns as in the training.")
  }
  check_time_kinds(time_kinds(x), design[["times"]], arg)
  x[] <- lapply(seq_along(x), function(j) {
    match_feature(x[[j]], design$levels[[j]], design$seen[[j]], names(x)[j], arg)
  })
  list(x = x, rows = nrow(data), row_names = own_row_names(data))
}

# `data |> learner(y ~ .)` puts the table first.
formula_and_data <- function(formula, data) {
  if (missing(formula) || missing(data)) {
    stop_lode("Give a {.arg formula} and {.arg data}, as in {.code Species ~ ., iris}.")
  }
  if (inherits(data, "formula") && !inherits(formula, "formula")) {
    return(formula_and_data(data, formula))
  }
  if (!inherits(formula, "formula") || length(formula) != 3) {
    stop_lode("{.arg formula} must be a formula with two sides, such as {.code Species ~ .}.")
  }
  data <- as_feature_table(data, "data")
  if (nrow(data) == 0) {
    stop_lode("{.arg data} has no rows.")
  }
  list(formula = formula, data = data)
}

as_feature_table <- function(data, arg) {
  if (is.matrix(data)) {
    data <- as.data.frame(data)
  }
  if (!is.data.frame(data)) {
    stop_lode("{.arg {arg}} must be a data frame or a matrix, not {describe(data)}.")
  }
  data
}

own_row_names <- function(data) {
  names <- .row_names_info(data, 0L)
  if (is.character(names)) names
}

start_design <- function(parsed, columns, env) {
  check_term_columns(parsed$response, columns)
  plain <- vapply(parsed$terms, is.name, NA)
  variables <- c(names(parsed$terms)[plain], unlist(lapply(parsed$terms[!plain], all.vars)))
  inputs <- intersect(variables, columns)
  match_columns(intersect(c(all.vars(parsed$response), inputs), columns), columns, "data")
  calls <- c(parsed$terms[!plain], if (is.call(parsed$response)) list(parsed$response))
  c(parsed, list(inputs = inputs, captured = capture_names(calls, columns, env %||% globalenv())))
}

all_term_values <- function(terms, columns, scope, rows, arg) {
  values <- stats::setNames(columns[match(names(terms), names(columns))], names(terms))
  ready <- vapply(terms, is.name, NA) & vapply(values, is.atomic, NA) & lengths(values) == rows
  values[!ready] <- lapply(terms[!ready], term_values, columns, scope, rows, arg)
  values
}

# A matrix, as poly() returns it, is one feature for each column.
split_matrices <- function(values) {
  if (!any(vapply(values, is.matrix, NA))) {
    return(values)
  }
  parts <- Map(
    function(name, x) {
      columns <- if (is.matrix(x)) matrix_columns(unclass(x)) else list(x)
      stats::setNames(columns, nested_names(name, x))
    },
    names(values),
    values
  )
  do.call(c, unname(parts))
}

# Dates count in days and times in seconds. Says which features are which; NULL if none is either.
time_kinds <- function(x) {
  unlist(lapply(x[vapply(x, is.object, NA)], function(column) {
    if (inherits(column, "Date")) {
      "dates"
    } else if (inherits(column, "POSIXct")) {
      "times"
    }
  }))
}

check_time_kinds <- function(new, trained, arg) {
  for (name in intersect(names(new), names(trained))) {
    if (new[[name]] != trained[[name]]) {
      stop_lode("{quoted(name)} must hold {trained[[name]]} in {.arg {arg}}, as in the training.")
    }
  }
}

is_nominal <- function(x) is.factor(x) || is.character(x) || is.logical(x)

as_feature <- function(x, name, arg) {
  if (is_nominal(x)) as_categories(x) else as_finite_numbers(x, name, arg)
}

# Text is sorted by code point, so that no result depends on the locale.
as_categories <- function(x) {
  if (is.factor(x)) {
    return(if (anyNA(levels(x))) factor(x, levels(x)) else x)
  }
  if (is.logical(x)) {
    return(new_factor(as.vector(x) + 1L, c("FALSE", "TRUE")))
  }
  x <- as.vector(x)
  levels <- unique(x)
  levels <- sort(if (is.character(x)) enc2utf8(levels) else levels, method = "radix")
  new_factor(match(x, levels), as.character(levels))
}

new_factor <- function(codes, levels) {
  attr(codes, "levels") <- levels
  class(codes) <- "factor"
  codes
}

as_finite_numbers <- function(x, name, arg) {
  if (!is.double(x) && !is.integer(x)) {
    stop_lode("{quoted(name)} in {.arg {arg}} must hold numbers or categories, not {typeof(x)}.")
  }
  x <- if (inherits(x, "difftime")) as.double(x, units = "days") else as.double(x)
  if (max(x, 0, na.rm = TRUE) > largest_value || min(x, 0, na.rm = TRUE) < -largest_value) {
    stop_lode(
      c(
        "{quoted(name)} in {.arg {arg}} is infinite or beyond {largest_value} in {rows}.",
        i = "Remove these rows, or set the values to NA."
      ),
      rows = name_rows(abs(x) > largest_value)
    )
  }
  x
}

name_rows <- function(chosen) {
  rows <- which(chosen)
  paste(if (length(rows) > 1) "rows" else "row", some(rows))
}

seen_levels <- function(x) {
  if (is.factor(x)) is.ordered(x) | tabulate(x, nlevels(x)) > 0
}

match_feature <- function(x, levels, seen, name, arg) {
  if (is.null(levels)) {
    if (is_nominal(x) && !all(is.na(x))) {
      stop_lode("{quoted(name)} must be numeric in {.arg {arg}}, as it was in the training.")
    }
    return(as_finite_numbers(if (is_nominal(x)) rep(NA_real_, length(x)) else x, name, arg))
  }
  x <- as_categories(x)
  if (identical(levels(x), levels) && all(seen)) {
    return(x)
  }
  places <- match(levels(x), replace(levels, !seen, NA))
  codes <- new_factor(places[x], levels)
  if (anyNA(places)) {
    attr(codes, "unseen") <- which(is.na(places)[x])
  }
  codes
}

as_response <- function(y, name, regression) {
  if (NCOL(y) != 1) {
    stop_lode("The response {quoted(name)} must be one column.")
  }
  y <- as_feature(y, name, "data")
  if (anyNA(unclass(y))) {
    stop_lode(c(
      "The response {quoted(name)} is missing in {name_rows(is.na(y))}.",
      i = "Remove these rows from {.arg data}."
    ))
  }
  if (is.factor(y) || regression) {
    return(y)
  }
  if (any(y != trunc(y))) {
    stop_lode(c(
      "The response {quoted(name)} must hold classes, but has fractions.",
      i = "Put it in classes with {.fn bin_columns}, or grow a regression tree."
    ))
  }
  as_categories(y)
}

as_row_weights <- function(weights, columns, rows) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (is.character(weights) && length(weights) == 1) {
    weights <- columns[[match_columns(weights, names(columns), "data")]]
  }
  if (!is.numeric(weights) || length(weights) != rows) {
    stop_lode("{.arg weights} must be {counted(rows, 'number')}, or name a column that has them.")
  }
  weights <- as.double(weights)
  if (!isTRUE(min(weights) >= 0 && max(weights) <= largest_value)) {
    stop_lode(
      "{.arg weights} must be finite and not negative, which fails in {name_rows(bad)}.",
      bad = is.na(weights) | weights < 0 | weights > largest_value
    )
  }
  if (max(weights) == 0) {
    stop_lode("{.arg weights} are all zero.")
  }
  weights
}

as_class_costs <- function(costs, classes) {
  if (is.null(costs)) {
    return(NULL)
  }
  k <- length(classes)
  if (k == 0) {
    stop_lode("{.arg costs} needs classes, but the response is numeric.")
  }
  if (!is.numeric(costs) || !identical(dim(costs), c(k, k)) || !all(is.finite(costs))) {
    stop_lode(c(
      "{.arg costs} must be a {k} by {k} matrix of finite numbers.",
      i = "Rows are the actual and columns the predicted classes: {some(quoted(classes))}."
    ))
  }
  if (identical(names(dimnames(costs))[1], "predicted")) {
    costs <- t(costs)
  }
  places <- lapply(1:2, function(side) match(classes, dimnames(costs)[[side]] %||% classes))
  if (anyNA(unlist(places))) {
    stop_lode("The row and column names of {.arg costs} must be {some(quoted(classes))}.")
  }
  values <- as.double(costs[places[[1]], places[[2]]])
  matrix(values, k, dimnames = list(actual = classes, predicted = classes))
}
