# The attributes of items, and expressions over them that give one value for each item.

# What a `where` expression can refer to. `items` is the user's table, or NULL for the information
# that came with the baskets.
constraint_scope <- function(labels, items, sides) {
  if (!is.null(items) && !is.data.frame(items)) {
    stop_lode(
      "{.arg items} must be a data frame with one row for each item, not {describe(items)}."
    )
  }
  attributes <- list()
  if (!is.null(items)) {
    keys <- item_keys(items)
    twice <- keys$labels[duplicated(keys$labels)]
    if (length(twice) > 0) {
      stop_lode("{.arg items} has several rows for {some(quoted(twice))}.")
    }
    labels <- labels %||% keys$labels
    attributes <- lapply(as.list(items)[setdiff(seq_along(items), keys$column)], function(column) {
      (if (is.factor(column) && !is.ordered(column)) as.character(column) else column)[match(
        labels,
        keys$labels
      )]
    })
  }
  list(labels = labels, attributes = attributes, sides = sides)
}

# The items that the rows of a table describe: a column with a usual name, the row names, or else
# the first column.
item_keys <- function(items) {
  column <- usual_column(names(items), c("^(items?|labels?)$", item_names, "^name$"))
  if (is.null(column) && is.character(attr(items, "row.names"))) {
    return(list(labels = normal_text(row.names(items))))
  }
  if (ncol(items) == 0) {
    stop_lode("{.arg items} has no columns.")
  }
  list(labels = normal_text(value_labels(items[[column %||% 1]])), column = column %||% 1)
}

# Functions that treat each item by itself. Others, such as unique(), would need the whole pattern.
itemwise_functions <- strsplit(
  paste(
    "( + - * / ^ %% %/% < <= > >= == != ! & | %in% abs sqrt exp log log2 log10 round floor ceiling",
    paste(
      "pmin pmax ifelse is.na as.numeric as.character",
      "nchar tolower toupper substr startsWith endsWith"
    ),
    "grepl"
  ),
  " "
)[[1]]

# The `values` of an expression for all items, and the `side` of the pattern that it is about.
item_values <- function(expression, scope, complete = TRUE) {
  column <- evaluate_itemwise(expression, scope)
  sides <- unique(column$sides)
  if (length(sides) != 1) {
    refuse_part(expression, "mixes the sides of a rule")
  }
  values <- column$values
  lacking <- is.na(values) | (is.numeric(values) & is.infinite(values))
  if (complete && any(lacking)) {
    refuse_part(
      expression,
      paste("has no finite value for", some(quoted(scope$labels[lacking]))),
      "`items` needs a complete row for every item in the baskets."
    )
  }
  list(values = values, side = sides)
}

evaluate_itemwise <- function(expression, scope) {
  operator <- operator_of(expression)
  if (is.name(expression) || operator == "$") {
    return(item_column(expression, scope))
  }
  args <- as.list(expression)[-1]
  varies <- vapply(args, mentions_items, NA, scope)
  if (!operator %in% itemwise_functions || (operator == "%in%" && varies[2])) {
    refuse_part(
      expression,
      "does not treat each item by itself",
      "See ?constraint_properties for what is allowed."
    )
  }
  columns <- lapply(args[varies], evaluate_itemwise, scope)
  args[varies] <- lapply(columns, `[[`, "values")
  args[!varies] <- lapply(args[!varies], constant_value, scope)
  list(
    values = apply_itemwise(expression, args, varies, scope),
    sides = unlist(lapply(columns, `[[`, "sides"))
  )
}

apply_itemwise <- function(expression, args, varies, scope) {
  operator <- operator_of(expression)
  if (operator != "%in%" && any(lengths(args[!varies]) != 1)) {
    refuse_part(
      expression,
      "combines the items with several values",
      "To test for several values, use %in%."
    )
  }
  if (operator %in% c("%in%", "==", "!=") && any(vapply(as.list(expression)[-1], is_side, NA))) {
    args[!varies] <- lapply(args[!varies], known_items, scope)
  }
  if (operator == "ifelse") {
    args <- lapply(args, rep, length.out = length(scope$labels))
  }
  values <- tryCatch(
    do.call(operator, args, envir = baseenv()),
    condition = function(problem) {
      refuse_part(expression, paste("fails:", conditionMessage(problem)))
    }
  )
  if (operator %in% names(arithmetic)) {
    values <- without_rounding(values, args, operator)
  }
  # These two would turn a missing attribute into FALSE.
  if (operator %in% c("%in%", "grepl")) {
    values[is.na(args[varies][[1]])] <- NA
  }
  values
}

is_side <- function(expression) {
  is.name(expression) && as.character(expression) %in% c("items", "lhs", "rhs")
}

known_items <- function(items, scope) {
  if (length(items) == 0) character() else scope$labels[match_items(items, scope$labels, "where")]
}

# Drops the digits of a result that are only rounding error, so that 3 * 0.1 is 0.3 and
# 1000.1 - 1000 is 0.1. A quotient that is no short decimal keeps all of its digits.
without_rounding <- function(values, args, operator) {
  size <- if (operator %in% c("+", "-")) do.call(pmax, lapply(args, abs)) else abs(values)
  rounded <- round(values, pmin(pmax(13 - ceiling(log10(size)), 0), 300))
  near <- which(abs(rounded - values) <= 2 * .Machine$double.eps * size)
  replace(values, near, rounded[near])
}

# `items`, `lhs`, `price` or `lhs$price`.
item_column <- function(expression, scope) {
  parts <- vapply(
    if (is.name(expression)) list(expression) else as.list(expression)[-1],
    deparse1,
    "",
    backtick = FALSE
  )
  sides <- c(items = "both", lhs = "left", rhs = "right")
  if (all(parts[1] == "items", length(parts) == 2, is.data.frame(get0("items", scope$env)))) {
    refuse_part(
      expression,
      "could mean the pattern's items or your table",
      "For the pattern, write the attribute alone. For the table, compute the value beforehand."
    )
  }
  if (!parts[1] %in% names(sides)) {
    parts <- c("items", parts)
  }
  if (!parts[1] %in% scope$sides) {
    refuse_part(expression, "needs a rule; an itemset has only `items`")
  }
  if (length(parts) > 2 || (length(parts) == 2 && !parts[2] %in% names(scope$attributes))) {
    refuse_part(
      expression,
      "is not an attribute",
      paste("The attributes are:", toString(names(scope$attributes)))
    )
  }
  list(
    values = if (length(parts) == 1) scope$labels else scope$attributes[[parts[2]]],
    sides = sides[[parts[1]]]
  )
}
