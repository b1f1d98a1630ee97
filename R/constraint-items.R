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
      (if (is.factor(column)) as.character(column) else column)[match(labels, keys$labels)]
    })
  }
  list(labels = labels, attributes = attributes, sides = sides)
}

# The items that the rows of a table describe: a column with a usual name, the row names, or else
# the first column.
item_keys <- function(items) {
  column <- usual_column(names(items), c("^(labels?|name)$", item_names))
  if (is.null(column) && .row_names_info(items) > 0) {
    return(list(labels = normal_text(row.names(items))))
  }
  if (ncol(items) == 0) {
    stop_lode("{.arg items} has no columns.")
  }
  list(labels = normal_text(value_labels(items[[column %||% 1]])), column = column %||% 1)
}

# Functions that treat each item by itself. Others, such as unique(), would need the whole pattern.
itemwise_functions <- c(
  "(",
  "+",
  "-",
  "*",
  "/",
  "^",
  "%%",
  "%/%",
  "<",
  "<=",
  ">",
  ">=",
  "==",
  "!=",
  "!",
  "&",
  "|",
  "%in%",
  "abs",
  "sqrt",
  "exp",
  "log",
  "log2",
  "log10",
  "round",
  "floor",
  "ceiling",
  "pmin",
  "pmax",
  "ifelse",
  "is.na",
  "as.numeric",
  "as.character",
  "nchar",
  "tolower",
  "toupper",
  "substr",
  "startsWith",
  "endsWith",
  "grepl"
)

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
  names_items <- operator %in%
    c("%in%", "==", "!=") &&
    any(vapply(args[varies], identical, NA, scope$labels))
  if (names_items) {
    args[!varies] <- lapply(args[!varies], function(given) {
      scope$labels[match_items(given, scope$labels, "where")]
    })
  }
  values <- tryCatch(
    do.call(operator, args, envir = baseenv()),
    condition = function(problem) {
      refuse_part(expression, paste("fails:", conditionMessage(problem)))
    }
  )
  # These two would turn a missing attribute into FALSE.
  if (operator %in% c("%in%", "grepl")) {
    values[is.na(args[varies][[1]])] <- NA
  }
  values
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
