# The one conversion of sessions, which every method of web usage mining calls.

# `x` is a data frame with `session` and `path`, or a list of sessions: character vectors, or
# numeric vectors of dwell named by page. The result has
#   offsets   from 0: session i has the views from `offsets[i]` to `offsets[i + 1]`; none is empty
#   pages     each view's place in `labels`, from 0, in visiting order
#   labels    the pages, ordered by code point
#   dwell     each view's seconds, which may be NA; or NULL
#   rows      each view's row in a data frame; or NULL
#   ids       the sessions' names or numbers; numbers rise, and names keep their first appearance
# and for each session, or else NULL: `visitor` (a factor without unused levels), `start` (of the
# class of `time`), `duration` (last minus first time, in seconds) and `bytes`.
as_visits <- function(x, arg = "x") {
  if (missing(x)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  if (!is.list(x) || (!is.data.frame(x) && inherits(x, "lode_result"))) {
    stop_lode(c(
      "{.arg {arg}} must be sessions, as a data frame or a list, not {describe(x)}.",
      i = "{.fn sessionize} makes them from a log."
    ))
  }
  if (NROW(x) == 0) {
    stop_lode("{.arg {arg}} has no sessions.")
  }
  if (is.data.frame(x)) frame_visits(x, arg) else list_visits(x, arg)
}

new_visits <- function(sizes, pages, ids, dwell = NULL, rows = NULL, by_session = list()) {
  list(
    offsets = c(0L, cumsum(sizes)),
    pages = pages$codes - 1L,
    labels = pages$labels,
    dwell = dwell,
    rows = rows,
    ids = ids,
    visitor = by_session$visitor,
    start = by_session$start,
    duration = by_session$duration,
    bytes = by_session$bytes
  )
}

# The result of code_values(), with the labels ordered as they are in baskets.
sorted_pages <- function(coded) {
  coding <- code_labels(coded$labels)
  list(codes = coding$codes[coded$codes], labels = coding$labels)
}

list_visits <- function(x, arg) {
  sizes <- lengths(x, use.names = FALSE)
  if (any(sizes == 0)) {
    stop_lode("Session {which(sizes == 0)[1]} of {.arg {arg}} is empty. Remove it.")
  }
  timed <- vapply(x, is.numeric, NA, USE.NAMES = FALSE)
  timed[timed] <- lengths(lapply(x[timed], names)) > 0
  if (any(timed) && !all(timed)) {
    stop_lode(c(
      "Session {which(timed)[1]} of {.arg {arg}} has dwell times, but {which(!timed)[1]} has none.",
      i = "Give all as vectors of pages, or all as seconds named by page."
    ))
  }
  coded <- list_entries(if (timed[1]) lapply(x, names) else x, function(i) paste("Session", i))
  dwell <- if (timed[1]) {
    check_dwell(unlist(x, use.names = FALSE), function(i) paste("session", coded$owner[i]))
  }
  new_visits(sizes, sorted_pages(coded), names(x) %||% seq_along(x), dwell)
}

# `place(i)` names the value in an error.
check_dwell <- function(dwell, place) {
  if (inherits(dwell, "difftime")) {
    dwell <- as.double(dwell, units = "secs")
  }
  if (!is.numeric(dwell) && !all(is.na(dwell))) {
    stop_lode("Dwell times must be seconds, not {class(dwell)[1]}.")
  }
  if (min(dwell, 0, na.rm = TRUE) < 0 || max(dwell, 0, na.rm = TRUE) == Inf) {
    bad <- which(dwell < 0 | dwell == Inf)[1]
    stop_lode(
      "Dwell times must be finite and not negative, but {place(bad)} has {dwell[bad]}.",
      bad = bad
    )
  }
  as.double(dwell)
}

frame_visits <- function(x, arg) {
  absent <- setdiff(c("session", "path"), names(x))
  if (length(absent) > 0) {
    stop_lode(c(
      "{.arg {arg}} has no column {quoted(absent[1])}.",
      i = "{.fn sessionize} makes sessions from a log, or from a table of visitor, time and page."
    ))
  }
  visitor <- if ("visitor" %in% names(x)) factor_column(x, "visitor")
  sessions <- session_codes(x, visitor)
  seconds <- if ("time" %in% names(x)) seconds_column(x, "time")
  rows <- if (is.null(seconds)) {
    order(sessions$codes, method = "radix")
  } else {
    order(sessions$codes, seconds, method = "radix")
  }
  sizes <- tabulate(sessions$codes, length(sessions$ids))
  last <- rows[cumsum(sizes)]
  first <- rows[cumsum(sizes) - sizes + 1L]
  pages <- sorted_pages(code_column(match("path", names(x)), x, "session"))
  pages$codes <- pages$codes[rows]
  dwell <- if ("dwell" %in% names(x)) check_dwell(x[["dwell"]], function(i) paste("row", i))[rows]
  by_session <- list(
    visitor = visitor[first],
    start = x[["time"]][first],
    duration = if (!is.null(seconds)) seconds[last] - seconds[first],
    bytes = run_totals(x[["bytes"]], rows, sizes)
  )
  new_visits(sizes, pages, sessions$ids, dwell, rows, by_session)
}

# The sums of a numeric column over runs of `rows`, without its missing values; or NULL.
run_totals <- function(column, rows, sizes) {
  if (is.numeric(column)) {
    values <- as.double(column[rows])
    values[is.na(values)] <- 0
    diff(c(0, cumsum(values)[cumsum(sizes)]))
  }
}

# A complete column as a factor without unused levels.
factor_column <- function(x, name) {
  column <- x[[name]]
  if (is.factor(column) && !anyNA(column)) {
    used <- tabulate(column, nlevels(column)) > 0
    coded <- list(codes = cumsum(used)[unclass(column)], labels = levels(column)[used])
  } else {
    coded <- code_column(match(name, names(x)), x, "session")
  }
  structure(coded$codes, levels = coded$labels, class = "factor")
}

seconds_column <- function(x, name) {
  times <- event_times(x[[name]], name)
  if (times$clock == "days") times$values * 86400 else times$values
}

# Each row's session as `codes` from 1, and their `ids`. Where visitors share a session's name, as
# when each counts from 1, these are different sessions.
session_codes <- function(x, visitor) {
  column <- x[["session"]]
  if (is.numeric(column) && !anyNA(column) && NCOL(column) == 1) {
    coded <- as_labels(column, nrow(x), "session")
    sessions <- list(codes = coded$codes, ids = coded$names %||% coded$numbers)
  } else {
    coded <- code_column(match("session", names(x)), x, "session")
    sessions <- list(codes = coded$codes, ids = coded$labels)
  }
  if (is.null(visitor)) {
    return(sessions)
  }
  who <- as.integer(visitor)
  owner <- integer(length(sessions$ids))
  owner[sessions$codes] <- who
  if (identical(owner[sessions$codes], who)) {
    return(sessions)
  }
  pairs <- as.double(who) * length(owner) + sessions$codes
  first <- which(!duplicated(pairs))
  list(
    codes = match(pairs, pairs[first]),
    ids = paste0(visitor[first], ":", value_labels(sessions$ids)[sessions$codes[first]])
  )
}
