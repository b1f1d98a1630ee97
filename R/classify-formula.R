# Formulas as plain data. Neither terms() nor model.frame() is used: they copy the rows, take
# quadratic time in the columns, and tie the result to an environment.

# The `response` and the named `terms` of a formula, as expressions. `.` stands for the `columns`
# that are neither in the response nor `reserved`.
parse_formula <- function(formula, columns, reserved = NULL) {
  response <- formula[[2]]
  rest <- setdiff(columns, c(all.vars(response), reserved))
  terms <- list()
  for (part in formula_parts(formula[[3]])) {
    found <- if (identical(part$term, quote(.))) {
      check_columns_named(columns)
      lapply(stats::setNames(nm = rest), as.name)
    } else {
      named_term(part$term, columns, part$add)
    }
    terms <- if (part$add) c(terms, found) else terms[!names(terms) %in% names(found)]
  }
  if (term_label(response) %in% names(terms)) {
    stop_lode("{quoted(term_label(response))} is on both sides of {.arg formula}.")
  }
  list(response = response, terms = terms[!duplicated(names(terms))])
}

check_columns_named <- function(columns) {
  nameless <- which(columns %in% c("", NA))
  if (length(nameless) > 0) {
    stop_lode("These columns of {.arg data} have no name: {some(nameless)}. Name or remove them.")
  }
}

# The summands in order, each with whether to `add` it. A long sum is walked, not recursed into.
formula_parts <- function(side, add = TRUE) {
  parts <- list()
  while (calls_one_of(side, c("+", "-", "("))) {
    plus <- !identical(side[[1]], quote(`-`))
    if (length(side) == 3) {
      parts[[length(parts) + 1]] <- formula_parts(side[[3]], add == plus)
    } else {
      add <- add == plus
    }
    side <- side[[2]]
  }
  c(list(list(term = side, add = add)), unlist(rev(parts), recursive = FALSE))
}

calls_one_of <- function(code, names) {
  is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% names
}

term_label <- function(term) if (is.name(term)) as.character(term) else deparse1(term)

named_term <- function(term, columns, add) {
  label <- term_label(term)
  if (identical(term, 1) && add) {
    return(list())
  }
  if (calls_one_of(term, c("*", ":", "^", "/", "%in%", "|", "offset")) || !is.language(term)) {
    stop_lode(c(
      "{.arg formula} may only add and remove features, which {.code {label}} does not.",
      i = "Write arithmetic as {.code I(a * b)}, and join categories by {.code interaction(a, b)}."
    ))
  }
  check_term_columns(term, columns)
  stats::setNames(list(term), label)
}

check_term_columns <- function(term, columns) {
  if (!any(all.vars(term) %in% columns)) {
    stop_lode(
      "{.arg formula} has {quoted(name)}, but {.arg data} has no such column.",
      name = c(all.vars(term), term_label(term))[1]
    )
  }
}

# What the names in a list of `code` stand for, unless they are `bound` variables or base R's:
# values, and calls that make functions. With them a feature can be computed after `env` is gone.
capture_names <- function(code, bound, env, found = list()) {
  variables <- unlist(lapply(code, all.vars))
  for (name in setdiff(unlist(lapply(code, all.names)), intersect(variables, bound))) {
    mode <- if (name %in% variables) "any" else "function"
    value <- if (!name %in% names(found)) get0(name, env, mode)
    if (is.null(value) || identical(value, get0(name, baseenv()))) {
      next
    }
    if (!is.function(value)) {
      found[[name]] <- if (is.language(value)) call("quote", value) else value
    } else if (is.primitive(value)) {
      found[[name]] <- value
    } else {
      found <- capture_function(name, value, found)
    }
  }
  found
}

capture_function <- function(name, value, found) {
  home <- environment(value)
  if (isNamespace(home) && identical(get0(name, home), value)) {
    found[[name]] <- call(":::", as.name(getNamespaceName(home)), as.name(name))
    return(found)
  }
  code <- call("function", formals(value), body(utils::removeSource(value)))
  found[[name]] <- code
  capture_names(c(list(code[[3]]), formals(value)), names(formals(value)), home, found)
}

captured_scope <- function(captured) {
  scope <- new.env(parent = baseenv())
  for (name in names(captured)) {
    scope[[name]] <- eval(captured[[name]], scope)
  }
  scope
}

# The value of a term for the `rows` rows of the list `data`.
term_values <- function(term, data, scope, rows, arg) {
  values <- if (is.name(term)) {
    data[[as.character(term)]]
  } else {
    tryCatch(eval(term, data, scope), error = function(error) {
      stop_lode(
        "{.code {term_label(term)}} cannot be computed from {.arg {arg}}: {reason}",
        reason = conditionMessage(error)
      )
    })
  }
  if (!is.atomic(values) || NROW(values) != rows || length(dim(values)) > 2) {
    stop_lode("{quoted(term_label(term))} must have one value for each row of {.arg {arg}}.")
  }
  values
}

# The term that gives new rows the values that they would have had among the training rows. For
# scale() and poly() that is a call with their parameters. Other terms that look beyond their own
# row, such as `x - mean(x)`, would silently mean something else in predict().
settle_term <- function(term, values, data, scope) {
  settled <- stats::makepredictcall(values, term)
  inputs <- data[intersect(all.vars(term), names(data))]
  plain <- function(x) as.vector(if (is.factor(x)) as.character(x) else unclass(x))
  # Each row is tried alone, but twice over, since poly() takes a lone value for a degree.
  stands_alone <- function(row) {
    alone <- tryCatch(
      suppressWarnings(eval(settled, some_rows(inputs, c(row, row)), scope)),
      error = function(error) NULL
    )
    own <- plain(some_rows(list(values), c(row, row))[[1]])
    identical(plain(alone), own) || isTRUE(all.equal(plain(alone), own))
  }
  probes <- unique(unlist(lapply(c(list(values), inputs), telling_rows)))
  if (!all(vapply(probes, stands_alone, NA))) {
    stop_lode(c(
      "{.code {term_label(term)}} depends on more than its own row, so new rows cannot have it.",
      i = "Put fixed numbers in its place, or add the feature to {.arg data} as a column."
    ))
  }
  settled
}

# The rows of a column in which a dependence on other rows shows: its ends, extremes and first gap.
telling_rows <- function(x) {
  ranked <- is.null(dim(x)) && typeof(x) %in% c("logical", "integer", "double")
  c(
    1L,
    NROW(x),
    if (ranked) c(which.min(unclass(x)), which.max(unclass(x))),
    if (is.null(dim(x)) && anyNA(x)) which.max(is.na(x))
  )
}

some_rows <- function(columns, rows) {
  lapply(columns, function(x) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows])
}
