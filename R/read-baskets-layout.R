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

guess_layout <- function(records, id, header, skip, sep) {
  rows <- seq_along(records$lines)[-1]
  if (length(rows) < 2) {
    return("basket")
  }
  if (all(c("-1", "-2") %in% records$values)) {
    stop_lode(
      "The file holds sequences in SPMF's format. To read -1 and -2 as items, set {.arg format}."
    )
  }
  width <- stats::median(records$widths[rows])
  regular <- width >= 2 && mean(records$widths[rows] == width) >= 0.75
  if (regular && is_truth_table(records, rows, id)) {
    return("table")
  }
  if (is.null(id)) {
    refuse_long(records, rows, regular, sep)
  }
  if (regular && is.null(c(header, skip))) {
    refuse_attributes(records)
  }
  "basket"
}

# Stops at lines that may hold one item each, or start with an identifier.
refuse_long <- function(records, rows, regular, sep) {
  if (
    (regular && looks_long(records, rows)) ||
      (sep != " " && has_column_of_numbers(records, rows, regular))
  ) {
    stop_lode(c(
      "It is unclear whether a line is a whole basket or one item of a basket.",
      i = "For one item a line, set {.code format = \"long\"}, with {.arg id} and {.arg item}.",
      i = paste(
        "For a list of items, set {.code format = \"basket\"};",
        "after an identifier, {.code id = 1}."
      ),
      i = "For one attribute a column, set {.code format = \"table\"}."
    ))
  }
}

refuse_attributes <- function(records) {
  if (
    records$widths[1] == records$widths[2] &&
      looks_like_header(records) &&
      !is_numbered_header(records)
  ) {
    stop_lode(c(
      "Line {records$lines[1]} looks like a header, so the columns may be attributes.",
      i = "If they are, set {.code format = \"table\"}.",
      i = "For one item a line, set {.code format = \"long\"}, with {.arg id} and {.arg item}.",
      i = "If the lines list items, set {.code format = \"basket\"} and {.arg header}."
    ))
  }
}

# Whether a column holds only numbers or dates, and another none. Among lines of uneven length, only
# the first two columns count.
has_column_of_numbers <- function(records, rows, regular) {
  rows <- utils::head(rows, 1000)
  shares <- vapply(
    seq_len(if (regular) min(records$widths[rows[1]], 50) else 2),
    function(j) {
      mean(grepl(
        "^[0-9][-0-9.:/ ]*$",
        records$values[stats::na.omit(field_codes(records, j, rows))]
      ))
    },
    1
  )
  (if (regular) 1 %in% shares else identical(shares[1], 1)) && 0 %in% shares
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
  length(names) > 0 &&
    !recurs(records, 1) &&
    all(grepl(
      "^(t?id|(item|product|artikel|col|column|v|x)[ _.]?([0-9]+|[(]s[)]|s))$",
      tolower(names)
    ))
}

is_truth_table <- function(records, rows, id) {
  names <- record_cells(records, 1)[1, ]
  unnamed <- which(is.na(names))
  columns <- setdiff(seq_along(names), if (is.null(id)) unnamed else find_column(id, names, "id"))
  truth <- toupper(records$values) %in% c(names(truth_values), "NA")
  holds_truth <- function(rows) {
    all(vapply(columns, function(j) all(truth[field_codes(records, j, rows)], na.rm = TRUE), NA))
  }
  length(columns) > 1 && holds_truth(rows[1]) && holds_truth(rows)
}

# Whether the first column repeats as the identifiers of a long table do.
looks_long <- function(records, rows) {
  first <- field_codes(records, 1, rows)
  second <- field_codes(records, 2, rows)
  whole <- !is.na(first) & !is.na(second)
  first <- first[whole]
  if (mean(whole) < 0.75 || anyDuplicated(first) == 0) {
    return(FALSE)
  }
  apart <- !any(unique(first) %in% second) || all(is_digits(records$values[unique(first)]))
  runs <- sum(diff(first) != 0) + 1
  two_columns <- mean(is.na(field_codes(records, 3, rows))) >= 0.75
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
  words_below <- length(first) > 1 &&
    all(is_digits(first)) &&
    !any(is_digits(records$values[-seq_along(first)]))
  sentence <- length(first) == 1 && grepl("( .* .* |:)", first)
  suspect <- any(above %in% gaps, numbers_below, words_below, sentence, is_numbered_header(records))
  if (suspect && !recurs(records, seq_len(above))) {
    stop_lode(c(
      "Line {top[1]} looks like a title or header, not a basket: {some(quoted(first), 3)}.",
      i = "Set {.code skip = {top[above]}} to pass over it, or {.code skip = 0} to keep it."
    ))
  }
}
