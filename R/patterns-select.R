# Sorting and selecting itemsets and rules.

sort_keys <- function(x, by) {
  by <- by %||% c(if (inherits(x, "lode_rules")) "confidence", "support")
  numeric <- setdiff(all_columns_of(x), sides_of(x))
  for (name in if (length(by) > 0) by else list(by)) {
    check_choice(name, numeric, "by")
  }
  unname(mget(by, pattern_columns(x)))
}

order_by <- function(keys, decreasing) {
  do.call(order, c(keys, decreasing = decreasing, method = "radix"))
}

#' @rdname lode_patterns
#' @export
sort.lode_patterns <- function(x, decreasing = TRUE, ..., by = NULL) {
  check_dots_empty(...)
  x[order_by(sort_keys(x, by), check_flag(decreasing))]
}

#' @rdname lode_patterns
#' @export
top_patterns <- function(x, k = 10, by = NULL) {
  check_patterns(x)
  k <- min(check_count(k, min = 0, infinite = TRUE), length(x))
  keys <- sort_keys(x, by)
  # Only what reaches the k-th value of the first key needs sorting.
  place <- length(x) - k + 1
  near <- if (k > 0) which(keys[[1]] >= sort(keys[[1]], partial = place)[place]) else integer()
  x[near[order_by(lapply(keys, `[`, near), TRUE)][seq_len(k)]]
}

#' @rdname lode_patterns
#' @export
subset.lode_patterns <- function(x, subset, ...) {
  check_dots_empty(...)
  condition <- rlang::enquo(subset)
  if (rlang::quo_is_missing(condition)) {
    stop_lode("{.arg subset} is missing.")
  }
  columns <- pattern_columns(x)
  list2env(item_tests(x), columns)
  keep <- rlang::try_fetch(
    rlang::eval_tidy(condition, rlang::new_data_mask(columns)),
    error = function(error) {
      if (inherits(error, "lode_error")) {
        stop(error)
      }
      stop_lode(c(
        "{.arg subset} cannot be evaluated: {conditionMessage(error)}",
        i = "The columns are {toString(all_columns_of(x))}."
      ))
    }
  )
  if (!is.logical(keep) || !length(keep) %in% c(1, length(x))) {
    stop_lode("{.arg subset} must give TRUE or FALSE for each {unit_of(x)}, not {describe(keep)}.")
  }
  x[keep & !is.na(keep)]
}

# Functions for subset(). Given a side, they look at its items instead of its text.
item_tests <- function(patterns) {
  sides <- sides_of(patterns)
  side_in <- function(operand) {
    name <- if (is.name(operand)) as.character(operand) else ""
    if (name == "items") sides else intersect(name, sides)
  }
  held <- function(side, items = TRUE) count_held(patterns, side, items)
  # For `a %in% b` with a side as one operand: whether all, or any, of `a` are in `b`.
  test <- function(call, env, all) {
    place <- if (is.call(call) && identical(call[[1]], quote(`%in%`))) {
      which(lengths(lapply(call[2:3], side_in)) > 0)
    }
    if (length(place) != 1) {
      return(NULL)
    }
    side <- side_in(call[[place + 1]])
    items <- unique(match_items(eval(call[[4 - place]], env), current(patterns)$labels, "subset"))
    needed <- if (place == 1) held(side) else length(items)
    held(side, items) >= if (all) needed else 1
  }
  compare <- function(operator) {
    function(e1, e2) {
      compared <- c(side_in(substitute(e1)), side_in(substitute(e2)))
      if (
        length(compared) > 0 && !all(startsWith(as.character(c(e1[1], e2[1])), "{"), na.rm = TRUE)
      ) {
        stop_lode("A side reads {{a, b}}, with braces. To test for an item, use {.code %in%}.")
      }
      operator(e1, e2)
    }
  }
  list(
    "%in%" = function(x, table) test(sys.call(), parent.frame(), FALSE) %||% (x %in% table),
    any = function(x, ...) test(substitute(x), parent.frame(), FALSE) %||% any(x, ...),
    all = function(x, ...) test(substitute(x), parent.frame(), TRUE) %||% all(x, ...),
    length = function(x) {
      if (length(side_in(substitute(x))) > 0) held(side_in(substitute(x))) else length(x)
    },
    "==" = compare(`==`),
    "!=" = compare(`!=`)
  )
}
