# Turns a `where` expression into a tree. Its nodes are lists with an `op`:
#   both, either    `args`: two conditions
#   a comparison    `args`: two numbers; `text`. Negations are pushed down into these.
#   arithmetic      `args`: two numbers
#   an aggregate    `side`; `values`, by item; `test` if they only mark items for a set test
#   constant        `value`

aggregates <- c("sum", "min", "max", "mean", "range")
arithmetic <- c("+" = "add", "-" = "subtract", "*" = "multiply", "/" = "divide")
opposites <- c("<=" = ">", "<" = ">=", ">=" = "<", ">" = "<=", "==" = "!=", "!=" = "==")

# `scope` has the `labels` of the items, their `attributes` and the names of the pattern's `sides`.
parse_constraint <- function(quosure, scope) {
  scope$env <- rlang::quo_get_env(quosure)
  expression <- rlang::quo_get_expr(quosure)
  # The condition may be quoted, or be held by a variable.
  if (
    operator_of(expression) %in%
      c("~", "quote") ||
      (is.name(expression) && !mentions_items(expression, scope))
  ) {
    expression <- constant_value(expression, scope)
  }
  if (inherits(expression, "formula")) {
    scope$env <- environment(expression)
  }
  if (inherits(expression, c("formula", "expression"))) {
    expression <- expression[[length(expression)]]
  }
  if (is.null(expression)) {
    return(NULL)
  }
  if (length(all.names(expression)) > 500) {
    stop_lode(
      c(
        "{.arg where} is too long: it may have 500 names and operators.",
        i = "Test many items at once, as in {.code any(items %in% wanted)}."
      ),
      class = "lode_error_limit"
    )
  }
  parse_condition(expression, scope, negated = FALSE)
}

refuse_part <- function(expression, why, advice = NULL) {
  stop_lode(c(
    "In {.arg where}, {.code {deparse1(expression)}} {why}.",
    i = if (!is.null(advice)) "{advice}"
  ))
}

operator_of <- function(expression) {
  if (is.call(expression) && is.name(expression[[1]])) as.character(expression[[1]]) else ""
}

mentions_items <- function(expression, scope) {
  if (operator_of(expression) == "$") {
    return(mentions_items(expression[[2]], scope))
  }
  if (is.call(expression)) {
    return(any(vapply(as.list(expression)[-1], mentions_items, NA, scope)))
  }
  is.name(expression) &&
    as.character(expression) %in% c("items", "lhs", "rhs", names(scope$attributes))
}

constant_value <- function(expression, scope) {
  tryCatch(eval(expression, scope$env), error = function(error) {
    known <- if (length(scope$attributes) > 0) {
      toString(names(scope$attributes))
    } else {
      "none; give `items`"
    }
    refuse_part(
      expression,
      paste("cannot be evaluated:", conditionMessage(error)),
      paste0("The items' attributes are: ", known, ".")
    )
  })
}

constant <- function(value) list(op = "constant", value = value)

comparison <- function(operator, left, right, text) {
  list(op = operator, args = list(left, right), text = text)
}

parse_condition <- function(expression, scope, negated) {
  operator <- operator_of(expression)
  args <- if (is.call(expression)) as.list(expression)[-1]
  if (!mentions_items(expression, scope)) {
    value <- constant_value(expression, scope)
    if (!isTRUE(value) && !isFALSE(value)) {
      refuse_part(expression, "is not a condition on the items")
    }
    return(comparison(
      "==",
      constant(as.double(value != negated)),
      constant(1),
      deparse1(expression)
    ))
  }
  if (operator %in% c("(", "!")) {
    return(parse_condition(args[[1]], scope, xor(negated, operator == "!")))
  }
  if (operator %in% c("&", "&&", "|", "||")) {
    op <- if (xor(negated, startsWith(operator, "&"))) "both" else "either"
    return(list(op = op, args = lapply(args, parse_condition, scope, negated)))
  }
  node <- if (operator %in% names(opposites)) {
    comparison(operator, parse_number(args[[1]], scope), parse_number(args[[2]], scope), "")
  } else {
    parse_set_test(expression, scope)
  }
  finish_test(
    node,
    deparse1(if (negated) call("!", call("(", expression)) else expression),
    negated
  )
}

# Gives comparisons, which may be joined by "both", their text and their negation.
finish_test <- function(node, text, negated) {
  if (node$op == "both") {
    return(list(
      op = if (negated) "either" else "both",
      args = lapply(node$args, finish_test, text, negated)
    ))
  }
  comparison(if (negated) opposites[[node$op]] else node$op, node$args[[1]], node$args[[2]], text)
}

parse_number <- function(expression, scope) {
  if (!mentions_items(expression, scope)) {
    value <- constant_value(expression, scope)
    if (!is.numeric(value) || length(value) != 1 || is.na(value)) {
      refuse_part(expression, "is not one number")
    }
    return(constant(as.double(value)))
  }
  operator <- operator_of(expression)
  args <- as.list(expression)[-1]
  if (operator %in% c("(", names(arithmetic))) {
    if (length(args) == 1) {
      args <- c(0, args)
    }
    return(list(
      op = c(arithmetic, "(" = "add")[[operator]],
      args = lapply(args, parse_number, scope)
    ))
  }
  if (!operator %in% c(aggregates, "length") || length(args) != 1) {
    refuse_part(
      expression,
      "is not one number for a pattern",
      paste(
        "Apply min(), max(), sum(), mean(),",
        "range() or length() to one attribute, or all() or any() to a test."
      )
    )
  }
  parse_aggregate(operator, args[[1]], scope)
}

parse_aggregate <- function(operator, expression, scope) {
  column <- item_values(expression, scope, complete = operator != "length")
  if (operator == "length") {
    return(list(
      op = "sum",
      side = column$side,
      values = rep(1, length(scope$labels)),
      counts = TRUE
    ))
  }
  if (!is.numeric(column$values) && !is.logical(column$values)) {
    refuse_part(expression, "is not numeric")
  }
  list(op = operator, side = column$side, values = as.double(column$values))
}

# A set test counts the items that it marks.
parse_set_test <- function(expression, scope) {
  operator <- operator_of(expression)
  inner <- if (operator %in% c("any", "all") && length(expression) == 2) {
    expression[[2]]
  } else {
    expression
  }
  marked <- function(side, marks) {
    list(op = "sum", side = side, values = as.double(marks), test = TRUE)
  }
  if (operator_of(inner) == "%in%" && !mentions_items(inner[[2]], scope)) {
    test <- parse_membership(inner, scope, operator)
    counts <- lapply(test$marks, function(marks) marked(test$side, marks))
    tests <- lapply(counts, comparison, operator = ">=", right = constant(test$needed), text = "")
    return(Reduce(function(a, b) list(op = "both", args = list(a, b)), tests))
  }
  if (identical(inner, expression)) {
    refuse_part(
      expression,
      "is not one condition for a pattern",
      "Wrap a test of items in all() or any()."
    )
  }
  column <- item_values(inner, scope)
  if (!is.logical(column$values)) {
    refuse_part(inner, "is not TRUE or FALSE for each item")
  }
  if (operator == "any") {
    comparison(">=", marked(column$side, column$values), constant(1), "")
  } else {
    comparison("<=", marked(column$side, !column$values), constant(0), "")
  }
}

# `values %in% attribute`, alone or within any() or all().
parse_membership <- function(expression, scope, quantifier) {
  wanted <- unique(constant_value(expression[[2]], scope))
  column <- item_values(expression[[3]], scope)
  if (is_side(expression[[3]])) {
    wanted <- known_items(wanted, scope)
  }
  if (quantifier == "%in%" && length(wanted) != 1) {
    refuse_part(expression, "tests several values", "Wrap it in all() or any().")
  }
  marks <- column$values %in% wanted
  if (quantifier == "all" && length(wanted) > 1 && anyDuplicated(column$values[marks]) > 0) {
    # Items share these values, so each needs a count of its own.
    return(list(side = column$side, marks = lapply(wanted, `==`, column$values), needed = 1))
  }
  list(
    side = column$side,
    marks = list(marks),
    needed = if (quantifier == "all") length(wanted) else 1
  )
}
