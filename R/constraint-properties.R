#' Constraints on itemsets and rules
#'
#' The argument `where` of [mine_itemsets()] and [mine_rules()] is an R expression over the
#' attributes of a pattern's items, such as `sum(price) < 100 & min(price) >= 5`.
#' `constraint_properties()` says how each of its parts behaves as a pattern grows.
#'
#' @section What you can write:
#' * **Numbers**: `min()`, `max()`, `sum()`, `mean()` and `range()` (largest minus smallest) of an
#'   attribute; `length(items)`; constants; and `+`, `-`, `*` and `/` of these.
#' * **Set tests**: `"milk" %in% items`, `all(c("milk", "tea") %in% items)`, and `all()` or `any()`
#'   of a test of each item, such as `all(type != "food")` or `any(items %in% offers)`.
#' * Numbers are compared with `<`, `<=`, `==`, `!=`, `>=` and `>`, and conditions joined with `&`,
#'   `|` and `!`.
#' * An attribute may be an expression of each item by itself, as in `sum(price - cost)`:
#'   arithmetic, comparisons, `%in%`, `ifelse()`, and the usual functions of one number or string.
#' * In a rule, `lhs` and `lhs$price` mean the left side, likewise `rhs`, and `items` or a bare
#'   `price` both sides together.
#' * Other names are looked up where you call the function. `where` may also be a variable that
#'   holds a quoted expression or a formula. It may have up to 500 names and operators.
#'
#' `min()`, `max()`, `mean()` and `range()` of an empty side satisfy no comparison, negated or not,
#' nor does 0 / 0. Values that differ only by rounding count as equal, so `0.1 + 0.2 + 0.3 <= 0.6`
#' holds in any order.
#'
#' @section Properties:
#' * **Anti-monotone**: if a set satisfies it, so do its subsets.
#' * **Monotone**: if a set satisfies it, so do its supersets.
#' * **Succinct**: its solutions can be generated from selections of items alone.
#' * **Convertible**: it is one of the first two for the prefixes of a set, if the items are sorted.
#'
#' A 1-var constraint is about one side of a rule or about all items; a 2-var constraint relates
#' different sides, and has none of these properties in general.
#'
#' @section Pushing:
#' With `push = TRUE`, a miner drops the items that no solution can hold, and abandons a set once no
#' way to extend it can satisfy the constraint. That covers all four properties and mixtures of
#' them. The level-wise algorithms must keep the subsets of a solution, so for them only the
#' anti-monotone consequences prune; the same goes for rules, whose confidence needs the count of
#' the left side. A set is kept there as long as it can be shared out between the sides somehow.
#' Every pattern is checked exactly at the end, so `push = FALSE`, which only does that, gives the
#' same result; [glance()] shows the difference in work.
#'
#' With `target = "closed"` or `"maximal"`, the result is the closed or maximal sets that satisfy
#' the constraint. Only `algorithm = "eclat"` pushes it then.
#'
#' @param where An expression, as above.
#' @param items A data frame with one row for each item and a column for each attribute. The items
#'   are in a column called `item`, `name`, `product` or `labels`, or else in the row names, or else
#'   in the first column. The signs of an attribute's values decide some properties.
#' @return A data frame with a row for each comparison (two for `==`) and, if there are several, one
#'   for the whole: its `constraint`, its `kind` (`"1-var"` or `"2-var"`), whether it is
#'   `anti_monotone` and `monotone`, whether it is `succinct` (`"yes"`, `"weakly"` or `"no"`), and
#'   how it is `convertible`. That is stated for a `mean()` or `sum()` that is compared with a
#'   constant, and is `NA` otherwise.
#' @concept Einschränkungen
#' @concept Anti-Monotonizität
#' @concept Constraint-basiertes Pruning
#' @examples
#' constraint_properties(sum(price) < 10 & max(price) >= 3 & mean(price) <= 2, shop_items)
#'
#' mine_itemsets(shop_baskets, 0.02, where = sum(price) > 12, items = shop_items)
#' mine_rules(shop_baskets, 0.02, 0.3, where = sum(lhs$price) < min(rhs$price), items = shop_items)
#' @export
constraint_properties <- function(where, items) {
  if (missing(where) || missing(items) || is.null(items)) {
    stop_lode("Give both {.arg where} and {.arg items}.")
  }
  tree <- parse_constraint(
    rlang::enquo(where),
    constraint_scope(NULL, items, c("items", "lhs", "rhs"))
  )
  if (is.null(tree)) {
    stop_lode("{.arg where} is NULL.")
  }
  parts <- do.call(c, lapply(condition_parts(tree, c("both", "either")), split_equality))
  table <- do.call(rbind, lapply(parts, comparison_properties))
  if (nrow(table) == 1) {
    return(table)
  }
  one_side <- all(table$kind == "1-var")
  rbind(
    table,
    data.frame(
      constraint = "(the whole)",
      kind = if (one_side) "1-var" else "2-var",
      anti_monotone = all(table$anti_monotone),
      monotone = all(table$monotone),
      succinct = intersect(c("no", "weakly", "yes"), table$succinct)[1],
      convertible = NA_character_
    )
  )
}

split_equality <- function(node) {
  if (node$op != "==") {
    return(list(node))
  }
  lapply(c("<=", ">="), function(op) {
    comparison(op, node$args[[1]], node$args[[2]], paste0(node$text, ", as ", op))
  })
}

sides_in <- function(node) c(node[["side"]], unlist(lapply(node[["args"]], sides_in)))

# Whether a number never falls (`up`) and never rises (`down`) as items are added.
trend <- function(node) {
  if (is.null(node[["args"]])) {
    return(switch(
      node$op,
      constant = c(up = TRUE, down = TRUE),
      sum = c(up = all(node$values >= 0), down = all(node$values <= 0)),
      c(up = node$op %in% c("max", "range"), down = node$op == "min")
    ))
  }
  trends <- lapply(node$args, trend)
  turned <- function(trend) c(up = trend[["down"]], down = trend[["up"]])
  if (node$op %in% c("add", "subtract")) {
    return(trends[[1]] & if (node$op == "add") trends[[2]] else turned(trends[[2]]))
  }
  factor <- if (node$args[[2]]$op == "constant") {
    2
  } else if (node$op == "multiply") {
    1
  } else {
    2
  }
  if (node$args[[factor]]$op != "constant") {
    return(c(up = FALSE, down = FALSE))
  }
  if (node$args[[factor]]$value >= 0) trends[[3 - factor]] else turned(trends[[3 - factor]])
}

comparison_properties <- function(node) {
  one_side <- length(unique(sides_in(node))) <= 1
  excess <- trend(list(op = "subtract", args = facing_up(node)$args)) & one_side & node$op != "!="
  form <- simple_form(node)
  data.frame(
    constraint = node$text,
    kind = if (one_side) "1-var" else "2-var",
    anti_monotone = excess[["up"]],
    monotone = excess[["down"]],
    succinct = succinctness(form$aggregate),
    convertible = if (is.null(form) || any(excess)) NA_character_ else conversion(form)
  )
}

succinctness <- function(aggregate) {
  if (isTRUE(aggregate$test) || isTRUE(aggregate$op %in% c("min", "max"))) {
    "yes"
  } else if (isTRUE(aggregate$counts)) {
    "weakly"
  } else {
    "no"
  }
}

# For a mean, or a sum of values with both signs.
conversion <- function(form) {
  at_most <- form$bound == "most"
  orders <- if (at_most) c("ascending", "descending") else c("descending", "ascending")
  ways <- paste(c("anti-monotone", "monotone"), orders)
  if (form$aggregate$op == "mean") {
    return(toString(ways))
  }
  ways[if (form$value == 0 || at_most == (form$value > 0)) 1 else 2]
}
