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
  columns[["%in%"]] <- item_test(x)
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

# `%in%` for subset(): with a side as one operand it tests items, instead of comparing its text.
item_test <- function(patterns) {
  sides <- sides_of(patterns)
  side_in <- function(operand) {
    name <- if (is.name(operand)) as.character(operand) else ""
    if (name == "items") sides else intersect(name, sides)
  }
  function(x, table) {
    left <- side_in(substitute(x))
    tested <- c(left, side_in(substitute(table)))
    if (length(tested) == 0) {
      return(x %in% table)
    }
    items <- match_items(if (length(left) > 0) table else x, current(patterns)$labels, "subset")
    Reduce(`+`, lapply(unique(tested), side_size, x = patterns, items = items)) > 0
  }
}
