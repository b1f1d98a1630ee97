#' Convert data to sequences
#'
#' A sequence is a list of *elements* in the order of their times, and an element is one item or a
#' set of items. [mine_sequences()] calls `as_sequences()` on its input, so you need it only to name
#' the columns of a table, or to convert once for several calls.
#'
#' @section What is accepted:
#' * **A list of vectors**, one a sequence. Each value is an element, and its position is its time.
#' * **A list of lists of vectors.** Each vector is an element, in which an item counts once. An
#'   empty vector holds no item but takes up a position.
#' * **An event table**: a data frame with a row for each item of each element, in any order. The
#'   rows of a sequence that have the same time form one element. Columns with usual names (such as
#'   `sequence`, `session` or `customer`; `time`, `timestamp` or `date`; `item`, `event` or `page`)
#'   are found without `id`, `time` and `item`, and so is a single column of dates or date-times.
#'   Without a time column, each row is an element, and its place among the rows of its sequence is
#'   its time. Sequences keep the order in which they first appear.
#' * **Sessions** from [sessionize()]: each page view is an element, and its position is its time.
#'   With `time = "time"` they are read as an event table, in seconds.
#'
#' Time is measured in days for a `Date`, and in seconds for a `POSIXct` or a `difftime`. An empty
#' sequence holds no pattern, but counts towards the total on which support is based.
#'
#' @param x One of the above.
#' @param id The name (a string) or number of the data frame's column that identifies the sequence.
#' @param time The name or number of the column with the time, or `FALSE` to go by the order of the
#'   rows.
#' @param item The name or number of the column that holds the item.
#' @param ... Must be empty.
#' @return Sequences: an object of class [`lode_sequences`][lode_sequences].
#' @seealso [read_sequences()] for files.
#' @concept Sequenz
#' @concept Folge
#' @concept zeitlicher Verlauf
#' @examples
#' as_sequences(list(c("home", "search", "cart"), c("home", "cart")))
#' as_sequences(list(list("tent", c("mat", "stove")), list(c("tent", "mat"), "stove")))
#'
#' events <- data.frame(who = c(1, 1, 1, 2), when = c(3, 9, 9, 4), what = c("a", "b", "c", "a"))
#' as.list(as_sequences(events, id = "who", time = "when", item = "what"))
#' @export
as_sequences <- function(x, id = NULL, time = NULL, item = NULL, ...) {
  check_dots_empty(...)
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  if (is.data.frame(x)) {
    return(frame_sequences(x, id, time, item))
  }
  if (!is.null(c(id, time, item))) {
    stop_lode("{.arg id}, {.arg time} and {.arg item} apply only to a data frame.")
  }
  if (inherits(x, "lode_sequences")) {
    return(x)
  }
  if (!is.list(x) || inherits(x, "lode_result")) {
    stop_lode(c(
      "{.arg x} must be a list or a data frame of events, not {describe(x)}.",
      i = if (is.character(x)) "Use {.fn read_sequences} for a file, {.fn list} for one sequence.",
      i = if (inherits(x, "lode_baskets")) "Baskets do not keep the order of their items."
    ))
  }
  list_sequences(as.list(x))
}

# The one constructor. Entry i puts `coded$labels[coded$codes[i]]` into sequence `owner[i]` at
# `time[i]`. The elements are stored like baskets, with their `times`; sequence i has those from
# `starts[i]` to `starts[i + 1]`, counted from 0. `clock` is "position", "number", "days" or "secs".
new_sequences <- function(owner, time, coded, size, ids = NULL, clock = "position") {
  order <- order(owner, time, method = "radix")
  owner <- owner[order]
  time <- as.double(time)[order]
  opens <- c(TRUE, diff(owner) != 0 | diff(time) != 0)[seq_along(owner)]
  elements <- new_baskets(cumsum(opens), coded$codes[order], coded$labels, sum(opens))
  fields <- list(
    starts = c(0L, cumsum(tabulate(owner[opens], size))),
    times = time[opens],
    clock = clock,
    ids = ids
  )
  new_result(c(current(elements)[c("offsets", "items", "labels")], fields), "lode_sequences")
}

list_sequences <- function(x) {
  sizes <- lengths(x, use.names = FALSE)
  owner <- rep.int(seq_along(x), sizes)
  position <- sequence(sizes)
  if (!any(vapply(x[!core_plain_vectors(x)], is.list, NA))) {
    coded <- list_entries(x, function(i) paste("Sequence", i))
    return(new_sequences(owner, position, coded, length(x), names(x)))
  }
  tables <- which(vapply(x, is.data.frame, NA))
  if (length(tables) > 0) {
    stop_lode("Sequence {tables[1]} is a data frame. Bind all events into one, with an id column.")
  }
  elements <- unlist(lapply(x, as.list), recursive = FALSE, use.names = FALSE)
  coded <- list_entries(
    as.list(elements),
    function(i) paste("Element", position[i], "of sequence", owner[i])
  )
  new_sequences(owner[coded$owner], position[coded$owner], coded, length(x), names(x))
}

# Usual column names, as for baskets.
event_names <- function() {
  list(
    id = paste0(
      c("^(sequence|seq|sequenz|s|session|visit|case)", "^(|customer|user|visitor|member|kunden?)"),
      "(id|no|nr|num|number|nummer)?$"
    ),
    time = c(
      "^(time|timestamp|datetime|zeit|zeitpunkt)$",
      "^(date|datum|day|t|eventid|eid|position|step)$"
    ),
    item = c(item_names, "^(event|ereignis|action|activity|state|path|url)$")
  )
}

refuse_date_and_time <- function(keys) {
  if (any(keys %in% c("date", "datum", "day")) && any(keys %in% c("time", "zeit"))) {
    stop_lode("{.arg x} has both a date and a time. Join them, and name the column as {.arg time}.")
  }
}

# The places of the columns; `time` is absent if there is none.
event_columns <- function(x, given) {
  by_order <- isFALSE(given$time)
  if (is.null(given$time)) {
    refuse_date_and_time(name_keys(names(x)))
  }
  given <- Filter(Negate(is.null), given[c("id", if (!by_order) "time", "item")])
  columns <- Map(find_column, given, list(names(x)), names(given))
  for (role in setdiff(c("id", "item", if (!by_order) "time"), names(given))) {
    free <- replace(names(x), unlist(columns), "")
    columns[[role]] <- usual_column(free, event_names()[[role]])
  }
  if (is.null(columns$id) || is.null(columns$item) || anyDuplicated(unlist(columns)) > 0) {
    stop_lode(c(
      "Name a different column for each role: {.code as_sequences(x, id = , time = , item = )}.",
      i = "The columns are {some(quoted(names(x)), 10)}."
    ))
  }
  if (is.null(columns$time) && !by_order) {
    columns$time <- dated_column(x, unlist(columns))
  }
  columns
}

dated_column <- function(x, taken) {
  dated <- setdiff(which(vapply(x, inherits, NA, c("Date", "POSIXt"))), taken)
  if (length(dated) > 1) {
    stop_lode("The time could be in {some(quoted(names(x)[dated]))}. Choose with {.arg time}.")
  }
  if (length(dated) == 1) dated
}

frame_sequences <- function(x, id, time, item) {
  if (is_sessions(x) && is.null(c(id, time, item))) {
    return(session_sequences(x))
  }
  columns <- event_columns(x, list(id = id, time = time, item = item))
  owner <- code_column(columns$id, x, "sequence")
  times <- if (is.null(columns$time)) {
    position <- integer(nrow(x))
    position[order(owner$codes)] <- sequence(tabulate(owner$codes))
    list(values = position, clock = "position")
  } else {
    event_times(x[[columns$time]], names(x)[columns$time])
  }
  items <- code_column(columns$item, x, "sequence")
  new_sequences(owner$codes, times$values, items, length(owner$labels), owner$labels, times$clock)
}

event_times <- function(column, name) {
  times <- if (inherits(column, "Date")) {
    list(values = as.double(column), clock = "days")
  } else if (inherits(column, c("POSIXt", "difftime"))) {
    list(values = as.double(column, units = "secs"), clock = "secs")
  } else if (is.numeric(column) && NCOL(column) == 1) {
    list(values = as.double(column), clock = "number")
  } else {
    stop_lode(c(
      "Column {quoted(name)} must hold numbers, dates or date-times, not {class(column)[1]}.",
      i = "Convert it, as with {.fn as.POSIXct}, or set {.code time = FALSE} to go by row order."
    ))
  }
  bad <- which(!is.finite(times$values))
  if (length(bad) > 0) {
    stop_lode("Column {quoted(name)} has no finite time in row {bad[1]}. Remove such rows.")
  }
  times
}
