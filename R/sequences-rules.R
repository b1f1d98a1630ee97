#' Sequential rules
#'
#' Finds the rules `lhs => rhs`, "after `lhs` comes `rhs`". A rule is a frequent sequential pattern
#' that is cut in two between two of its elements. The time limits apply to the whole pattern, so
#' also to the step from one side to the other.
#'
#' @section Measures:
#' With `P()` the share of sequences that contain a pattern within the time limits, `support` is
#' `P(lhs then rhs)` and `confidence` is `support / P(lhs)`. `lift`, `leverage` and `conviction`
#' follow from these and `P(rhs)` as in [mine_rules()]. `P(rhs)` counts the right side anywhere in a
#' sequence, not only after the left, so unrelated sides tend to have a lift below 1.
#'
#' @inheritParams mine_sequences
#' @param support A number from 0 to 1: the least share of sequences in which the right side follows
#'   the left. The default is 0.1.
#' @param confidence A number from 0 to 1: the least confidence.
#' @param max_lhs,max_rhs Whole numbers or `Inf`: the most items on the left, and on the right.
#' @param limit A whole number, at most 1e9: with more rules than this, or more patterns behind
#'   them, the search stops with an error instead of exhausting the memory.
#' @return An object of class `lode_sequence_rules`, which has the [methods of rules][lode_patterns]
#'   and their columns. Each side is written and listed as in [mine_sequences()].
#' @seealso `vignette("sequences", package = "lode")`.
#' @aliases lode_sequence_rules
#' @concept sequentielle Regeln
#' @concept zeitlicher Verlauf
#' @concept Konfidenz
#' @examples
#' x <- strsplit(c("abab", "aabb", "babab", "acb"), "")
#' mine_sequence_rules(x, min_count = 3, confidence = 0.75)
#' mine_sequence_rules(x, min_count = 2, confidence = 0.6, max_gap = 1)
#' @export
mine_sequence_rules <- function(
  x,
  support = NULL,
  confidence = 0.8,
  max_gap = Inf,
  ...,
  min_count = NULL,
  min_gap = 0,
  max_span = Inf,
  max_lhs = Inf,
  max_rhs = Inf,
  limit = 2e7
) {
  check_dots_empty(...)
  x <- as_sequences(x)
  about <- c(
    sequence_thresholds(x, support, min_count, min_gap, max_gap, max_span),
    list(
      confidence = check_number(confidence, 0, 1),
      max_lhs = check_count(max_lhs, infinite = TRUE),
      max_rhs = check_count(max_rhs, infinite = TRUE)
    )
  )
  advice <- c(
    itemsets = "set `max_gap`, `max_span`, or both `max_lhs` and `max_rhs`",
    rules = "`confidence`, or narrow the rules with `max_lhs` or `max_rhs`"
  )
  found <- call_core(
    core_sequence_rules,
    current(x),
    c(about, list(max_size = max_lhs + max_rhs, limit = check_limit(limit))),
    label = "Mining sequential rules",
    on_limit = refuse_patterns(limit, advice)
  )
  in_reading_order(new_sequential(found, current(x), about))
}
