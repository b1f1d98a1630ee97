#' Frequent, closed and maximal sequential patterns
#'
#' Finds the patterns that enough sequences contain. A sequence contains `<a, {b, c}>` if it has an
#' element with `a` and a later one with both `b` and `c`. Other elements may lie between them, and
#' each sequence counts once, however often it contains the pattern.
#'
#' Thresholds and time limits are inclusive. The limits are exact: a sequence counts if *any* way of
#' matching the pattern keeps them all. Where time is the position, `max_gap = 1` asks for unbroken
#' runs.
#'
#' A frequent pattern is *closed* if it is a subsequence of no other pattern with the same count,
#' and *maximal* if it is a subsequence of no other frequent pattern. Both are judged among all
#' patterns that are frequent under the time limits; `pattern` and `max_size` then select from them.
#'
#' Up to 10,000 patterns are listed by size and then by item. More are listed in the order of the
#' search, which is the same on every run.
#'
#' @section Regular expressions:
#' `pattern` must match the whole of a pattern; start or end it with `.*` to allow more. A bar
#' separates alternatives, as in `a (b | c)`.
#'
#' | Write | For |
#' |---|---|
#' | `a b` | `a`, then `b`: spaces separate items |
#' | `"whole milk"`, `'a+'` | an item with spaces or special signs; a backslash escapes a quote |
#' | `.` | any one element |
#' | `[a b]`, `[^a b]` | one item that is among these, or is not |
#' | `{a b}` | the element with exactly these items |
#' | `(a b)` | a group |
#' | `a*`, `a+`, `a?` | any number of times, at least once, at most once |
#' | `a{2}`, `a{2,}`, `a{2,5}` | so many times; no space may come before the brace |
#'
#' Naming an item that is not in the data is an error. So is an expression that nests over 50 deep,
#' has over 5,000 parts with its repeats written out, or needs an automaton of over 5,000 states.
#'
#' @section The level-wise search:
#' `"gsp"` takes one size after the other. It joins two frequent patterns if one without its first
#' item is the other without its last, prunes candidates with an infrequent subsequence, and counts
#' the rest in one scan. Under `max_gap`, a subsequence that skips an inner element does not prune.
#'
#' With `pattern` this is SPIRIT. It searches for the patterns that satisfy a *relaxation* of the
#' expression, lets only these prune, and keeps the full matches in the end:
#'
#' | `relaxation` | A candidate must | Candidates come from |
#' |---|---|---|
#' | `"N"` | use only the expression's items | the join |
#' | `"L"` | spell a path from some state of the automaton | the join |
#' | `"V"` | spell a path from some state to acceptance | an item before a frequent pattern |
#' | `"R"` | match | the automaton's words of that size |
#'
#' The first three stop at a level without a frequent pattern. `"R"` stops after as many such levels
#' in a row as the automaton has states. That rule is unsafe under `max_gap` and for elements of
#' several items, so there it goes on up to the length of the sequences, or to `max_size`.
#'
#' [sequence_levels()] gives the number of candidates of each size, and with `trace = TRUE`
#' [trace_steps()] lists them; see [lode_sequence_trace].
#'
#' @param x Sequences, or anything that [as_sequences()] takes.
#' @param support A number from 0 to 1: the least share of sequences that must contain a pattern.
#'   The default is 0.1.
#' @param min_count A whole number: the least number of sequences, in place of `support`.
#' @param max_gap,min_gap Numbers: the most and the least time from one element of a pattern to the
#'   next. If the times are dates or date-times, a `difftime` will do too.
#' @param pattern A string: a regular expression over items. `NULL` allows every pattern.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param max_span A number or `difftime`: the time window, that is the most time from the first
#'   element of a pattern to the last.
#' @param target A string: `"frequent"`, `"closed"` or `"maximal"`.
#' @param max_size A whole number or `Inf`: patterns with more items are left out.
#' @param algorithm A string. `"prefixspan"` grows patterns depth first, and is the fast one.
#'   `"gsp"` is the level-wise search. `"auto"` is `"prefixspan"` unless `relaxation` or `trace` is
#'   set. All give the same patterns.
#' @param relaxation A string, for `"gsp"` with a `pattern`: `"N"`, `"L"`, `"V"` (the default) or
#'   `"R"`.
#' @param trace `TRUE` or `FALSE`: whether to record the candidates, of which there may be 10,000.
#' @param limit A whole number, at most 1e9: a search that goes through more patterns or candidates
#'   than this stops with an error instead of exhausting the memory.
#' @return An object of class `lode_subsequences`, with the [methods of itemsets][lode_patterns]
#'   and their columns; `items` reads `<a, {b, c}>`. In `as.list()` a pattern is a character vector
#'   or, if any element of the data has several items, a list of them. `plot()` has the types
#'   `"frequency"` and `"scatter"`.
#' @seealso [mine_sequence_rules()]; `vignette("sequences", package = "lode")`.
#' @aliases lode_subsequences
#' @concept häufige Teilfolgen
#' @concept sequentielle Muster
#' @concept reguläre Ausdrücke
#' @concept abgeschwächtes Constraint
#' @concept zeitlicher Verlauf
#' @examples
#' x <- strsplit(c("abab", "aabb", "babab", "acb"), "")
#' mine_sequences(x, min_count = 3)
#' mine_sequences(x, min_count = 2, max_gap = 1, target = "maximal")
#' mine_sequences(x, min_count = 2, pattern = "(a b)*")
#'
#' trace_steps(mine_sequences(x, min_count = 2, pattern = "(a b)*", relaxation = "L", trace = TRUE))
#' @export
mine_sequences <- function(
  x,
  support = NULL,
  min_count = NULL,
  max_gap = Inf,
  pattern = NULL,
  ...,
  min_gap = 0,
  max_span = Inf,
  target = "frequent",
  max_size = Inf,
  algorithm = "auto",
  relaxation = NULL,
  trace = FALSE,
  limit = 2e7
) {
  check_dots_empty(...)
  x <- as_sequences(x)
  sequences <- current(x)
  about <- c(
    sequence_thresholds(x, support, min_count, min_gap, max_gap, max_span),
    list(max_size = check_count(max_size, infinite = TRUE))
  )
  options <- list(
    target = check_choice(target, c("frequent", "closed", "maximal")),
    relaxation = check_choice(relaxation %||% "V", c("N", "L", "V", "R"), "relaxation"),
    trace = check_flag(trace),
    limit = min(check_limit(limit), if (trace) most_traced_candidates),
    most_states = most_states
  )
  pushed <- !is.null(pattern) && target == "frequent"
  options$algorithm <- sequence_algorithm(algorithm, relaxation, trace, pushed)
  found <- call_core(
    core_sequences,
    sequences,
    c(about, options),
    if (!is.null(pattern)) compile_pattern(pattern, sequences),
    label = "Mining sequences",
    on_limit = refuse_sequences(limit, target, options$limit < limit)
  )
  about$target <- target
  about$pattern <- pattern
  if (names(options$algorithm) == "gsp") {
    about$levels <- level_table(found$levels)
    about$relaxation <- if (pushed) names(options$relaxation)
  }
  fields <- found[c("tree", "items")]
  if (trace) {
    fields$trace <- sequence_trace(found, sequences, about)
  }
  in_reading_order(new_sequential(fields, sequences, about))
}

sequence_thresholds <- function(x, support, min_count, min_gap, max_gap, max_span) {
  clock <- current(x)$clock
  duration <- function(value, arg, infinite = TRUE) {
    if (inherits(value, "difftime")) {
      if (!clock %in% c("days", "secs")) {
        stop_lode("{.arg {arg}} must be a plain number, since the times of {.arg x} have no unit.")
      }
      value <- as.double(value, units = clock)
    }
    check_number(value, 0, infinite = infinite, arg = arg)
  }
  limits <- list(
    min_count = least_count(support, min_count, length(x), "sequence"),
    min_gap = duration(min_gap, "min_gap", infinite = FALSE),
    max_gap = duration(max_gap, "max_gap"),
    max_span = duration(max_span, "max_span")
  )
  if (limits$min_gap > min(limits$max_gap, limits$max_span)) {
    stop_lode("{.arg min_gap} may not exceed {.arg max_gap} or {.arg max_span}.")
  }
  limits
}

# `pushed` says whether an expression narrows the search.
sequence_algorithm <- function(algorithm, relaxation, trace, pushed) {
  algorithms <- c("prefixspan", "gsp")
  check_choice(algorithm, c("auto", algorithms))
  if (!is.null(relaxation) && !pushed) {
    stop_lode("{.arg relaxation} needs a {.arg pattern}, and {.code target = \"frequent\"}.")
  }
  by_levels <- trace || !is.null(relaxation)
  if (by_levels && algorithm == "prefixspan") {
    stop_lode("{.arg trace} and {.arg relaxation} apply only to {.code algorithm = \"gsp\"}.")
  }
  check_choice(algorithms[1 + (by_levels || algorithm == "gsp")], algorithms)
}

refuse_sequences <- function(limit, target, for_trace) {
  function(unit) {
    if (unit == "states") {
      refuse_pattern("needs an automaton of more than {big(most_states)} states")
    }
    if (for_trace) {
      stop_lode(
        c(
          "A trace is for small data, with at most {big(most_traced_candidates)} candidates.",
          i = "Use fewer items, raise {.arg support}, or leave out {.code trace = TRUE}."
        ),
        class = "lode_error_limit"
      )
    }
    narrower <- if (target == "frequent") "`max_size`, `pattern`, "
    advice <- c(itemsets = paste0("set ", narrower, "`max_gap` or `max_span`"))
    refuse_patterns(limit, advice)(unit)
  }
}
