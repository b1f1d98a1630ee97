# Checks of arguments. Each returns the value in the form that its caller should use.

check_number <- function(
  x,
  min = -Inf,
  max = Inf,
  whole = FALSE,
  infinite = FALSE,
  arg = deparse(substitute(x))
) {
  if (missing(x)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  fits <- is.numeric(x) &&
    length(x) == 1 &&
    isTRUE(x >= min & x <= max & (infinite | is.finite(x)) & (!whole | x == trunc(x)))
  if (!fits) {
    stop_lode(
      "{.arg {arg}} must be {kind} {bounds}, not {describe(x)}.",
      kind = if (whole) "a whole number" else "a number",
      bounds = if (max < Inf) paste("from", min, "to", big(max)) else paste("of at least", min)
    )
  }
  as.double(x)
}

# A whole number that fits an integer, or `Inf` where that means "no bound".
check_count <- function(x, min = 1, max = Inf, infinite = FALSE, arg = deparse(substitute(x))) {
  count <- check_number(x, min, max, whole = TRUE, infinite = infinite, arg = arg)
  if (infinite) count else check_number(x, min, .Machine$integer.max, whole = TRUE, arg = arg)
}

check_flag <- function(x, arg = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) {
    stop_lode("{.arg {arg}} must be TRUE or FALSE, not {describe(x)}.")
  }
  isTRUE(x)
}

check_string <- function(x, arg = deparse(substitute(x))) {
  if (missing(x)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  if (!is.character(x) || length(x) != 1 || is.na(x)) {
    stop_lode("{.arg {arg}} must be one string, not {describe(x)}.")
  }
  x
}

# Returns the place of `x` among the choices, named. Their order is that of the core's enum.
check_choice <- function(x, choices, arg = deparse(substitute(x))) {
  place <- if (is.character(x) && length(x) == 1) match(x, choices) else NA
  if (is.na(place)) {
    stop_lode("{.arg {arg}} must be one of {toString(quoted(choices))}, not {describe(x)}.")
  }
  stats::setNames(place, x)
}

# Whatever reaches `...` is misspelt or out of place.
check_dots_empty <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- setdiff(...names(), c("", NA))
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  stop_lode(
    c(
      if (length(given) > 0) {
        "There is no argument {.arg {given[1]}}."
      } else {
        "An argument lacks a name."
      },
      i = "The arguments are {toString(known)}."
    ),
    known = known
  )
}
