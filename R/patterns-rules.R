#' Association rules
#'
#' Finds the rules `lhs => rhs` whose two sides together are frequent, and for which enough of the
#' baskets with the left side also hold the right side. Thresholds are inclusive, and neither side
#' has a cap on its length unless you set one.
#'
#' `lhs` and `rhs` give the same rules as filtering afterwards, but they narrow the search itself.
#' `min_lhs = 0, max_rhs = 1` gives the rules that the arules package lists.
#'
#' Up to 10,000 rules are listed by their left side and then their right side. More are listed in
#' the order of the search, which is the same on every run.
#'
#' @section Measures:
#' With `P()` the share of baskets that contain a set:
#' * `count` and `support`, `P(lhs and rhs)`: the baskets with all items of both sides.
#' * `confidence`: `support / P(lhs)`.
#' * `lift`: `confidence / P(rhs)`. Above 1, the sides occur together more often than by chance.
#' * `leverage`: `support - P(lhs) P(rhs)`.
#' * `conviction`: `(1 - P(rhs)) / (1 - confidence)`. It is infinite for a rule that always holds,
#'   but 1 if the right side is in every basket.
#'
#' @inheritParams mine_itemsets
#' @param support A number from 0 to 1: the least share of baskets that must contain both sides. The
#'   default is 0.1.
#' @param confidence A number from 0 to 1: the least confidence.
#' @param lhs,rhs A character vector of the items that may stand on that side, or `NULL` for all.
#'   For an attribute table, a column's name stands for all its values.
#' @param min_lhs,max_lhs Whole numbers: the fewest and the most items on the left.
#' @param max_rhs A whole number or `Inf`: the most items on the right.
#' @param limit A whole number, at most 1e9: with more rules than this, or more itemsets behind
#'   them, the search stops with an error instead of exhausting the memory.
#' @return Rules: an object of class [`lode_rules`][lode_patterns].
#' @seealso [drop_redundant()] and [top_patterns()] to thin them out;
#'   `vignette("association-rules", package = "lode")`.
#' @concept Assoziationsregeln
#' @concept Konfidenz
#' @concept Warenkorbanalyse
#' @examples
#' rules <- mine_rules(shop_baskets, support = 0.02, confidence = 0.6)
#' top_patterns(rules, 5, by = "lift")
#' plot(rules)
#'
#' mine_rules(shop_baskets, support = 0.02, confidence = 0.5, rhs = "butter")
#' @export
mine_rules <- function(
  x,
  support = NULL,
  confidence = 0.8,
  lhs = NULL,
  rhs = NULL,
  min_lhs = 1,
  max_rhs = Inf,
  ...,
  min_count = NULL,
  max_lhs = Inf,
  where = NULL,
  items = NULL,
  push = TRUE,
  limit = 2e7
) {
  check_dots_empty(...)
  x <- as_baskets(x)
  baskets <- current(x)
  about <- rule_settings(
    least_count(support, min_count, length(x)),
    confidence,
    min_lhs,
    max_lhs,
    max_rhs
  )
  about$lhs <- side_items(lhs, baskets, "lhs")
  about$rhs <- side_items(rhs, baskets, "rhs")
  constraint <- as_constraint(
    if (!missing(where)) rlang::enquo(where),
    items,
    baskets,
    c("items", "lhs", "rhs")
  )
  in_reading_order(find_rules(x, about, constraint, limit, check_flag(push)))
}

rule_settings <- function(min_count, confidence, min_lhs, max_lhs, max_rhs) {
  list(
    min_count = min_count,
    confidence = check_number(confidence, 0, 1),
    min_lhs = check_count(min_lhs, min = 0),
    max_lhs = check_count(max_lhs, min = min_lhs, infinite = TRUE),
    max_rhs = check_count(max_rhs, infinite = TRUE)
  )
}

# The labels of the items that the user names. An attribute stands for all its values.
side_items <- function(items, baskets, arg) {
  if (is.null(items)) {
    return(NULL)
  }
  attributes <- baskets[["item_info"]][["attribute"]]
  by_attribute <- if (is.atomic(items)) items %in% setdiff(attributes, baskets$labels) else FALSE
  named <- if (length(items) == 0 || !all(by_attribute)) {
    match_items(items[!by_attribute], baskets$labels, arg)
  }
  baskets$labels[sort(union(named, which(attributes %in% items[by_attribute])))]
}

find_rules <- function(x, about, constraint, limit, push = TRUE) {
  baskets <- current(x)
  options <- c(
    about,
    constraint[c("program", "required")],
    list(limit = check_limit(limit), push = push)
  )
  for (side in c("lhs", "rhs")) {
    options[[side]] <- if (is.null(about[[side]])) logical() else baskets$labels %in% about[[side]]
  }
  advice <- c(
    itemsets = "set both `max_lhs` and `max_rhs`, or name the items of `rhs`",
    rules = "`confidence`, or narrow the rules with `max_rhs = 1`, `max_lhs` or `rhs`"
  )
  raw <- call_core(
    core_rules,
    baskets,
    options,
    label = "Mining rules",
    on_limit = refuse_patterns(limit, advice)
  )
  about$where <- constraint[["text"]]
  about$effort <- c(list(algorithm = "eclat"), raw$effort)
  new_patterns(raw$found, baskets$labels, about)
}

#' Drop redundant rules
#'
#' A rule is redundant if another of the given rules has the same right side, only some of its left
#' side, and at least its confidence: the further items then add nothing.
#'
#' @param rules Rules, from [mine_rules()].
#' @return The other rules, in their order.
#' @concept redundante Regeln
#' @concept Assoziationsregeln
#' @examples
#' rules <- mine_rules(shop_baskets, support = 0.02, confidence = 0.6)
#' length(rules)
#' length(drop_redundant(rules))
#' @export
drop_redundant <- function(rules) {
  check_patterns(rules, "lode_rules")
  check_unordered(rules)
  rules[!call_core(core_redundant, current(rules), label = "Comparing rules")]
}
