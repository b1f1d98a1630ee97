# Sequential patterns and rules are stored like itemsets and rules, and share their methods. The
# items of their tree are symbols (see src/core/patterns/sequences.h), so `labels` lists each item
# twice: for opening an element, and for joining one.

new_sequential <- function(fields, sequences, about) {
  kind <- if (is.null(fields[["items"]])) "lode_sequence_rules" else "lode_subsequences"
  about$itemsets <- has_itemsets(sequences)
  about$clock <- sequences$clock
  new_result(
    c(fields, list(labels = rep(sequences$labels, each = 2), about = about)),
    c(kind, "lode_sequential", if (is.null(fields[["items"]])) "lode_rules", "lode_patterns")
  )
}

is_sequential <- function(x) inherits(x, "lode_sequential")

# What support counts.
record_of <- function(x) if (is_sequential(x)) "sequence" else "basket"

check_unordered <- function(x, arg = deparse(substitute(x))) {
  if (is_sequential(x)) {
    stop_lode("{.arg {arg}} holds sequential {unit_of(x)}s, but this works on sets of items only.")
  }
}

#' @export
as.list.lode_sequential <- function(x, ...) {
  fields <- current(x)
  sides <- lapply(sides_of(x), function(side) {
    words <- call_on_side(core_list_words, x, side)
    opens <- words$items %% 2L == 0L
    elements <- list(offsets = c(which(opens) - 1L, length(opens)), items = words$items)
    starts <- c(0L, cumsum(opens))[words$offsets + 1L]
    list_elements(starts, elements, fields$labels, fields$about$itemsets)
  })
  pair_sides(sides)
}

# The phrases that print() adds for the settings that only sequences have.
describe_sequence_mining <- function(about) {
  if (is.null(about[["clock"]])) {
    return(NULL)
  }
  unit <- c(position = " position", days = " day", secs = " second")[about$clock]
  limit <- function(name, text, none) {
    value <- about[[name]]
    if (value != none) {
      paste0(text, " ", big(value), if (!is.na(unit)) paste0(unit, if (value != 1) "s"))
    }
  }
  limits <- c(
    limit("min_gap", "gaps of at least", 0),
    limit("max_gap", "gaps of at most", Inf),
    limit("max_span", "a span of at most", Inf)
  )
  levels <- about[["levels"]]
  c(
    limits %||% "gaps of any length",
    if (!is.null(about[["pattern"]])) paste("matching", about$pattern),
    if (!is.null(levels)) {
      paste0(
        counted(sum(levels$candidates), "candidate"),
        if (!is.null(about[["relaxation"]])) paste0(" of SPIRIT(", about$relaxation, ")"),
        paste0(", ", big(sum(levels$counted)), " of them counted in "),
        counted(sum(levels$counted > 0), "scan")
      )
    }
  )
}
