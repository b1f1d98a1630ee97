#' Classification by association rules (CBA)
#'
#' Builds an ordered list of rules, of which the first that matches a row decides. This is the CBA
#' of Liu, Hsu and Ma:
#' 1. Put numbers in bins with [find_bins()], and mine the rules that conclude a class with
#'    [mine_rules()].
#' 2. Rank them by confidence, then support, then brevity, then the order of the features.
#' 3. Go down the ranking. Keep a rule if it is right for a row that is still left, and remove all
#'    rows that it matches. The majority of the remaining rows is the default class at that point.
#' 4. Cut the list at the first rule after which it makes the fewest errors, its default included.
#'
#' @section Conventions:
#' * A missing value or an unseen category meets no condition.
#' * The probabilities are the shares of the classes among all training rows that meet the rule's
#'   conditions; for the default, among the rows that are left, or among all if none is.
#' * `costs` act on these probabilities, and do not change the list.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has the table `candidates`, with all mined rules by `rank`,
#' and `steps`, with those that step 3 keeps: the rows that each `covers` and how many are `wrong`,
#' the `default` class then, and the `errors` of the list up to there. There may be at most 20,000
#' candidates.
#'
#' @inheritParams classify_majority
#' @param support A number from 0 to 1: the least share of rows that meet a rule's conditions and
#'   have its class.
#' @param confidence A number from 0 to 1: the least confidence.
#' @param max_lhs A whole number or `Inf`: the most conditions in a rule.
#' @inheritParams classify_one_rule
#' @param limit A whole number: the most rules or itemsets to mine; see [mine_rules()].
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @param x A result of `classify_rules()`.
#' @param type A string: `"rules"` draws the training rows that each rule takes, and `"regions"` the
#'   [decision regions][plot.lode_classifier].
#' @inheritParams plot.lode_classifier
#' @return A list of class `lode_rule_list`, with the [methods of all classifiers][lode_classifier].
#'   `as.data.frame()` has a row for each rule, and a last one for the default: the conditions
#'   `lhs`, the `class`, the `count`, `support` and `confidence` among all training rows, and how
#'   many of these rows it `covers` at its place in the list and gets `wrong`.
#' @family classifiers
#' @concept Klassifikationsregeln
#' @concept Assoziationsregeln
#' @concept Entscheidungsliste
#' @examples
#' fit <- classify_rules(Species ~ ., iris, support = 0.2, confidence = 0.9, trace = TRUE)
#' fit
#' trace_steps(fit)
#' @export
classify_rules <- function(
  formula,
  data,
  support = 0.01,
  confidence = 0.5,
  ...,
  max_lhs = 4,
  method = "entropy",
  bins = NULL,
  costs = NULL,
  limit = 2e7,
  trace = FALSE
) {
  check_dots_empty(...)
  training <- as_training(formula, data, costs = costs)
  cuts <- feature_bins(training, bins, method)
  training$x <- bin_features(training$x, cuts)
  mined <- mine_class_rules(training, support, confidence, max_lhs, limit)
  if (check_flag(trace)) {
    check_traceable(length(mined$class), 20000, "the number of mined rules")
  }
  steps <- cover_with_rules(training, mined)
  kept <- seq_len(if (length(steps$rank) > 0) which.min(steps$errors) else 0)
  left <- class_weights(training) - colSums(steps$covered[kept, , drop = FALSE])
  fallback <- if (sum(left) > 0) left else class_weights(training)
  fields <- list(
    rules = mined$rules[mined$ranking[steps$rank[kept]]],
    conditions = condition_labels(training$x),
    concluded = c(steps$class[kept], unname(which.max(fallback))),
    matched = unname(rbind(steps$matched[kept, , drop = FALSE], fallback)),
    covered = unname(rbind(steps$covered[kept, , drop = FALSE], left)),
    candidates = length(mined$class),
    bins = cuts
  )
  fit <- new_classifier(fields, "lode_rule_list", training, "rule list")
  if (trace) {
    fit$trace <- rule_list_trace(current(fit), mined, steps)
  }
  fit
}

# The `rules`, their `ranking`, and the `class` of each in that order. Items are numbers, the levels
# of the features in turn and then the classes, so that no two labels can be taken for one.
mine_class_rules <- function(training, support, confidence, max_lhs, limit) {
  # A feature with one bin says nothing, and would double the number of rules.
  idle <- c(is_numeric_feature(training$design) & vapply(training$x, nlevels, 1L) == 1, FALSE)
  columns <- c(training$x, list(training$y))
  before <- cumsum(c(0L, vapply(columns, nlevels, 1L)))
  items <- unlist(
    Map(function(x, shift) unclass(x) + shift, columns[!idle], before[which(!idle)]),
    use.names = FALSE
  )
  rows <- rep_len(seq_len(training$rows), length(items))
  if (anyNA(items)) {
    rows <- rows[!is.na(items)]
    items <- items[!is.na(items)]
  }
  labels <- as.character(seq_len(before[length(before)]))
  conditions <- before[length(columns)]
  rules <- mine_rules(
    new_baskets(rows, items, labels, training$rows),
    support,
    confidence,
    rhs = labels[conditions + seq_len(nlevels(training$y))],
    max_rhs = 1,
    max_lhs = max_lhs,
    limit = limit
  )
  fields <- current(rules)
  class <- fields$tree$item[fields$rhs + 1L] + 1L - conditions
  ranking <- order(
    -rules$confidence,
    -rules$count,
    side_ranks(rules, "lhs"),
    class,
    method = "radix"
  )
  list(rules = rules, ranking = ranking, class = unname(class[ranking]))
}

# The rules that cover rows: for each its `rank`, `class`, rows `matched` and `covered` by class,
# and the `default` and total `errors` of the list that ends with it.
cover_with_rules <- function(training, mined) {
  ranked <- current(mined$rules)
  ranked$lhs <- ranked$lhs[mined$ranking]
  raw <- call_core(core_cover_rows, training, ranked, mined$class, label = "Choosing rules")
  totals <- unname(class_weights(training))
  by_class <- function(counts) matrix(as.double(counts), ncol = length(totals), byrow = TRUE)
  covered <- by_class(raw$covered)
  class <- mined$class[raw$rules]
  left <- covered
  for (j in seq_along(totals)) {
    left[, j] <- totals[j] - cumsum(covered[, j])
  }
  default <- replace(max.col(left, "first"), rowSums(left) == 0, which.max(totals))
  wrong <- rowSums(covered * (col(covered) != class))
  list(
    rank = raw$rules,
    class = class,
    matched = by_class(raw$matched),
    covered = covered,
    wrong = wrong,
    default = default,
    errors = cumsum(wrong) + rowSums(left * (col(left) != default))
  )
}

condition_labels <- function(x) {
  labels <- Map(function(name, levels) sprintf("%s=%s", name, levels), names(x), lapply(x, levels))
  as.character(unlist(labels, use.names = FALSE))
}

spell_conditions <- function(rules, conditions) {
  sets <- list_sets(call_on_side(core_list_sets, rules, "lhs"), conditions)
  sprintf("{%s}", vapply(sets, paste, "", collapse = ", "))
}

first_matching_rules <- function(fit, new) {
  new$x <- bin_features(new$x, fit$bins)
  call_core(core_first_rules, new, current(fit$rules), label = "Predicting")
}

# nolint start: object_name_linter, object_length_linter.
#' @export
class_shares.lode_rule_list <- function(object, new) {
  fit <- current(object)
  (fit$matched / rowSums(fit$matched))[first_matching_rules(fit, new), , drop = FALSE]
}

#' @export
likeliest_class.lode_rule_list <- function(object, new) {
  fit <- current(object)
  fit$concluded[first_matching_rules(fit, new)]
}
# nolint end
