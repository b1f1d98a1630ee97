#' Rules that fit a template
#'
#' Mines a data frame for the rules of one shape, a *meta-rule*. Its items are `attribute=value`.
#'
#' In `template`, the terms of each side are joined by `&`. A column's name stands for any of its
#' values, `column == value` for that value, and a capital letter that is not a column for any other
#' attribute. So `outlook & Q ~ play` asks which further attribute, together with the outlook,
#' predicts `play`. The attributes of a rule all differ, and each rule is listed once.
#'
#' @param data A data frame of factors, text or logical values. Put numbers in classes with
#'   [bin_columns()] first.
#' @param template A formula, as above.
#' @inheritParams mine_rules
#' @param subset A logical expression in the columns: the rows to mine, or `NULL` for all. Support
#'   is relative to these rows.
#' @param columns A character vector: the attributes that the capital letters may stand for, or
#'   `NULL` for all.
#' @return Rules: an object of class [`lode_rules`][lode_patterns].
#' @concept Meta-Regel
#' @concept multidimensionale Regeln
#' @examples
#' mine_metarule(weather_table, outlook & Q ~ play, min_count = 3, confidence = 1)
#' mine_metarule(weather_table, P ~ play == "no", support = 0.3, subset = outlook != "overcast")
#' @export
mine_metarule <- function(
  data,
  template,
  support = NULL,
  confidence = 0.8,
  ...,
  min_count = NULL,
  subset = NULL,
  columns = NULL,
  limit = 2e7
) {
  check_dots_empty(...)
  if (missing(data) || !is.data.frame(data)) {
    stop_lode("{.arg data} must be a data frame.")
  }
  if (missing(template) || !inherits(template, "formula") || length(template) != 3) {
    stop_lode(
      "{.arg template} must be a formula with two sides, such as {.code outlook & Q ~ play}."
    )
  }
  data <- as.data.frame(data)
  sides <- list(
    lhs = template_terms(template[[2]], data, template),
    rhs = template_terms(template[[3]], data, template)
  )
  terms <- do.call(rbind, sides)
  if (anyDuplicated(terms$name) > 0) {
    stop_lode("{.arg template} names {quoted(terms$name[duplicated(terms$name)][1])} twice.")
  }
  free <- names(data)[vapply(columns %||% names(data), find_column, 1L, names(data), "columns")]
  used <- union(terms$name[terms$fixed], if (!all(terms$fixed)) free)
  rows <- data[chosen_rows(rlang::enquo(subset), data), used, drop = FALSE]
  rows[] <- lapply(rows, function(column) if (is.logical(column)) as.character(column) else column)
  if (any(vapply(rows, is.numeric, NA))) {
    stop_lode(
      paste(
        "These columns are numeric: {some(quoted(used[vapply(rows, is.numeric, NA)]))}.",
        "Use {.fn bin_columns} first."
      )
    )
  }

  tests <- lapply(names(sides), function(side) side_tests(sides[[side]], as.name(side)))
  where <- Reduce(function(a, b) call("&", a, b), do.call(c, tests))
  rules <- mine_rules(
    as_baskets(rows, format = "table"),
    support,
    confidence,
    min_lhs = nrow(sides$lhs),
    max_lhs = nrow(sides$lhs),
    max_rhs = nrow(sides$rhs),
    min_count = min_count,
    limit = limit,
    where = !!where
  )
  fields <- current(rules)
  fields$about <- c(
    fields$about[c("min_count", "confidence", "effort")],
    template = deparse1(template)
  )
  structure(fields, class = class(rules))
}

# One row for each term of a side: its `name`, whether that is `fixed` as a column, and its `value`.
template_terms <- function(expression, data, template) {
  operator <- operator_of(expression)
  if (operator %in% c("&", "+", "(")) {
    return(do.call(rbind, lapply(as.list(expression)[-1], template_terms, data, template)))
  }
  name <- if (operator == "==") expression[[2]] else expression
  name <- if (is.name(name)) as.character(name) else ""
  fixed <- name %in% names(data)
  if (!fixed && (operator == "==" || !name %in% LETTERS)) {
    stop_lode(c(
      paste(
        "In {.arg template}, {.code {deparse1(expression)}}",
        "is neither a column nor a capital letter."
      ),
      i = "The columns are {some(names(data), 10)}."
    ))
  }
  value <- NA_character_
  if (operator == "==") {
    value <- tryCatch(
      as.character(eval(expression[[3]], environment(template))),
      error = function(error) NULL
    )
    if (length(value) != 1 || !value %in% data[[name]]) {
      stop_lode("In {.arg template}, {.code {deparse1(expression[[3]])}} is not a value of {name}.")
    }
  }
  data.frame(name = name, fixed = fixed, value = value)
}

side_tests <- function(terms, side) {
  fixed <- terms[terms$fixed, ]
  c(
    bquote(length(.(side)) == .(nrow(terms))),
    unname(Map(
      function(name, value) {
        attribute <- bquote(.(side)$attribute == .(name))
        if (is.na(value)) {
          call("any", attribute)
        } else {
          bquote(any(.(attribute) & .(side)$value == .(normal_text(value))))
        }
      },
      fixed$name,
      fixed$value
    ))
  )
}

chosen_rows <- function(condition, data) {
  if (rlang::quo_is_null(condition)) {
    return(seq_len(nrow(data)))
  }
  keep <- tryCatch(
    rlang::eval_tidy(condition, data),
    error = function(error) {
      stop_lode("{.arg subset} cannot be evaluated: {conditionMessage(error)}")
    }
  )
  if (!is.logical(keep) || length(keep) != nrow(data)) {
    stop_lode("{.arg subset} must give TRUE or FALSE for each row, not {describe(keep)}.")
  }
  if (!any(keep, na.rm = TRUE)) {
    stop_lode("No row satisfies {.arg subset}.")
  }
  which(keep)
}
