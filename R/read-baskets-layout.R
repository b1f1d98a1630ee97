# Recognising the layout of a basket file. What is not evident is asked, never guessed.

is_digits <- function(text) grepl("^[0-9]+$", text)

# The first record near the top that names the basket and the item column, or NULL.
find_long_header <- function(records, id, item) {
  given <- tolower(unlist(Filter(is.character, list(id, item))))
  top <- seq_len(min(length(records$lines), 30))
  usual_width <- stats::median(utils::tail(records$widths, 100))
  for (row in top[records$widths[top] >= max(2, usual_width - 1)]) {
    names <- record_cells(records, row)[1, ]
    names[is.na(names)] <- ""
    found <- if (length(given) > 0) {
      all(given %in% tolower(names)) && !is.null(item %||% usual_column(names, item_names))
    } else {
      length(unique(unlist(long_columns(names, NULL, NULL)))) == 2
    }
    if (found && !recurs(records, row, all)) {
      return(row)
    }
  }
  # A name that no record has is reported against the first.
  if (is.character(item)) 1L
}

# Whether any (or all) of the values in the given first records appear again below them.
recurs <- function(records, rows, quantifier = any) {
  own <- seq(records$offsets[min(rows)] + 1L, records$offsets[max(rows) + 1L])
  counts <- tabulate(records$fields, length(records$values)) -
    tabulate(records$fields[own], length(records$values))
  quantifier(counts[records$fields[own]] > 0, na.rm = TRUE)
}

# For a long file without usual names: 1 if its first record is a header, or else 0.
guess_header <- function(records, header) {
  if (!is.null(header)) {
    return(as.integer(header))
  }
  if (length(records$lines) == 1 || recurs(records, 1)) {
    return(0L)
  }
  digits <- matrix(is_digits(record_cells(records, 1:2)), nrow = 2)
  if (any(digits[2, ] != digits[1, ])) {
    return(1L)
  }
  if (any(digits[1, ])) {
    return(0L)
  }
  stop_lode("Line {records$lines[1]} could be a header or an item. Set {.arg header}.")
}

guess_layout <- function(records, id, header, skip) {
  rows <- seq_along(records$lines)[-1]
  width <- records$widths[1]
  if (any(length(rows) < 2, width < 2, records$widths != width)) {
    return("basket")
  }
  headed <- header %||% (is.null(skip) && looks_like_header(records))
  if (headed && is_truth_table(records, rows, id)) {
    return("table")
  }
  refuse_columns(records, rows, id, headed)
  "basket"
}

# Stops at equally long lines that may be something other than one basket each.
refuse_columns <- function(records, rows, id, headed) {
  if (is.null(id) && looks_long(records, rows)) {
    stop_lode(c(
      "It is unclear whether a line is a whole basket or one item of a basket.",
      i = "For one item a line, set {.code format = \"long\"}, with {.arg id} and {.arg item}.",
      i = "For one basket a line, set {.code format = \"basket\"}."
    ))
  }
  if (headed && !is_numbered_header(records)) {
    stop_lode(c(
      "Line {records$lines[1]} looks like a header, so the columns may be attributes.",
      i = "If they are, set {.code format = \"table\"}.",
      i = "If the lines list items, set {.code format = \"basket\"} and {.arg header}."
    ))
  }
}

# A first record that fills its columns with values that never recur, while others do.
looks_like_header <- function(records) {
  names <- record_cells(records, 1)[1, ]
  sum(is.na(names)) <= 1 &&
    !any(is_digits(names)) &&
    !recurs(records, 1) &&
    sum(!is.na(records$fields)) > length(records$values)
}

# Item1, Item2, ...: a header that says nothing about the columns.
is_numbered_header <- function(records) {
  names <- record_cells(records, 1)[1, ]
  names <- names[!is.na(names)]
  length(names) > 1 &&
    !recurs(records, 1) &&
    all(grepl("^(item|product|artikel|col|column|v|x)[ _.]?([0-9]+|[(]s[)])$", tolower(names)))
}

is_truth_table <- function(records, rows, id) {
  names <- record_cells(records, 1)[1, ]
  unnamed <- which(is.na(names))
  columns <- setdiff(seq_along(names), if (is.null(id)) unnamed else find_column(id, names, "id"))
  truth <- toupper(records$values) %in% c(names(truth_values), "NA")
  all(vapply(columns, function(j) all(truth[field_codes(records, j, rows)], na.rm = TRUE), NA))
}

# Whether the first column repeats as the identifiers of a long table do.
looks_long <- function(records, rows) {
  first <- field_codes(records, 1, rows)
  second <- field_codes(records, 2, rows)
  if (anyNA(first) || anyNA(second) || anyDuplicated(first) == 0) {
    return(FALSE)
  }
  apart <- !any(unique(first) %in% second) || all(is_digits(records$values[unique(first)]))
  runs <- sum(diff(first) != 0) + 1
  two_columns <- all(is.na(field_codes(records, 3, rows)))
  apart && (two_columns || (runs >= 3 && runs == length(unique(first))))
}

# Stops at first lines that are more likely a title or a header than baskets.
refuse_title <- function(records) {
  top <- records$lines[seq_len(min(length(records$lines), 12))]
  if (length(top) < 3) {
    return(invisible())
  }
  gaps <- which(diff(top) > 1)
  above <- if (length(gaps) %in% 1:2 && gaps[1] < length(top) - 1) gaps[1] else 1
  first <- record_cells(records, 1)[1, ]
  first <- first[!is.na(first)]
  # The values of the first record come first in `values`.
  numbers_below <- !any(is_digits(first)) && all(is_digits(records$values[-seq_along(first)]))
  sentence <- length(first) == 1 && grepl("( .* .* |:)", first)
  suspect <- any(above %in% gaps, numbers_below, sentence, is_numbered_header(records))
  if (suspect && !recurs(records, seq_len(above))) {
    stop_lode(c(
      "Line {top[1]} looks like a title or header, not a basket: {some(quoted(first), 3)}.",
      i = "Set {.code skip = {top[above]}} to pass over it, or {.code skip = 0} to keep it."
    ))
  }
}
