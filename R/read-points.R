#' Read a table of numbers from a file
#'
#' Reads one observation a line from a text file, plain or compressed with gzip, bzip2, xz or zip,
#' with [data.table::fread()]. The separator, a decimal comma, the header and a title above it are
#' recognised; empty lines and unnamed empty columns are left out. What would otherwise be misread
#' is an error that names the value: text in a column of numbers, thousands separators, a number
#' such as `1,234` that has two readings, or a last row of totals.
#'
#' @inheritParams read_baskets
#' @param dec A string, `"."` or `","`: the decimal mark. `NULL` finds out.
#' @param skip A whole number: how many lines to pass over. `NULL` finds out.
#' @return A data frame. If there is one column of text and its values all differ, or if the first
#'   column has no name, that column becomes the row names. Other text stays a column.
#' @concept Einlesen
#' @examples
#' read_points(system.file("extdata", "fruit.csv", package = "lode"))
#' @export
read_points <- function(
  path,
  ...,
  sep = NULL,
  dec = NULL,
  header = NULL,
  skip = NULL,
  encoding = "UTF-8"
) {
  check_dots_empty(...)
  if (!is.null(dec)) {
    check_choice(dec, c(".", ","))
  }
  if (!is.null(header)) {
    check_flag(header)
  }
  bytes <- read_text(path, encoding)
  dialect <- find_dialect(bytes, sep, skip, path)
  top <- split_records(bytes, dialect$sep, dialect$skip, most = 1000)
  if (length(top$lines) == 0) {
    stop_lode("{quoted(path)} holds no rows.")
  }
  cells <- record_cells(top, seq_along(top$lines))
  start <- find_table_start(cells, top$lines, header, fixed = !is.null(skip))
  body <- seq(start$first, nrow(cells))
  dec <- dec %||% find_decimal_mark(cells[body, ], dialect$sep)

  table <- as_file_error(path, fread_rows(bytes, top$lines[start$first], dialect$sep, dec))
  names <- if (start$header > 0) record_cells(top, start$header)[1, ]
  table <- name_columns(table, names)
  for (j in which(vapply(table, is.character, NA))) {
    check_text(table[[j]], names(table)[j])
  }
  check_no_totals(table)
  with_row_names(table)
}

fread_rows <- function(bytes, first_line, sep, dec) {
  text <- rawToChar(bytes)
  if (length(grepRaw("\r", bytes, fixed = TRUE)) > 0) {
    text <- gsub("\r\n?", "\n", text, perl = TRUE, useBytes = TRUE)
  }
  if (sep == " ") {
    text <- gsub("\t", " ", text, fixed = TRUE, useBytes = TRUE)
  }
  # With a line end in it, fread() takes the text as data, never as a file or a command.
  if (!endsWith(text, "\n")) {
    text <- paste0(text, "\n")
  }
  data.table::fread(
    text = text,
    sep = sep,
    dec = dec,
    skip = first_line - 1,
    header = FALSE,
    fill = TRUE,
    blank.lines.skip = TRUE,
    na.strings = c("", "NA"),
    integer64 = "double",
    encoding = "UTF-8",
    data.table = FALSE,
    showProgress = FALSE,
    nThread = thread_count()
  )
}

number_pattern <- "^[-+]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?|Inf|NaN|NA)$"
grouped_pattern <- "^[-+]?([0-9]{1,3}([ .,'\u00a0\u202f][0-9]{3})+([.,][0-9]+)?|[0-9]+ [0-9]+)$"

is_number_like <- function(text) {
  grepl(number_pattern, text, perl = TRUE) | grepl(grouped_pattern, text, perl = TRUE)
}

# Which of the first records is the `header` (0 for none), and which the `first` of the data.
find_table_start <- function(cells, lines, header, fixed) {
  filled <- !is.na(cells)
  number <- matrix(is_number_like(cells), nrow(cells))
  lower <- seq(nrow(cells) %/% 2 + 1, nrow(cells))
  numeric <- 2 * colSums(number[lower, , drop = FALSE]) > colSums(filled[lower, , drop = FALSE])
  if (!any(numeric)) {
    stop_lode("The file has no column of numbers, or no rows below its header.")
  }
  width <- stats::median(rowSums(filled[lower, , drop = FALSE]))
  has_number <- rowSums(number[, numeric, drop = FALSE]) > 0
  wide <- rowSums(filled) >= max(width - 1, min(width, 2))

  first <- if (fixed) 1 else first_table_record(wide, has_number, lines)
  if (is.null(header)) {
    header <- !has_number[first] || !all((number | !filled)[first, numeric])
    if (has_number[first]) {
      refuse_unclear_header(cells[, numeric, drop = FALSE], first, lines, header)
    }
  }
  if (header && first == nrow(cells)) {
    stop_lode("The file has a header, but no rows below it.")
  }
  list(header = if (header) first else 0, first = first + header)
}

# The header, or else the first row of numbers. What stands above must be narrower than the table
# or set off by an empty line.
first_table_record <- function(wide, has_number, lines) {
  headers <- which(wide & !has_number & seq_along(wide) <= 30)
  set_off <- c(TRUE, diff(lines) > 1)[headers] & cumsum(wide & has_number)[headers] <= 5
  on_top <- cumsum(wide)[headers] == 1
  if (any(set_off | on_top)) max(headers[set_off | on_top]) else which(has_number)[1]
}

# A first row with numbers is data, unless it mixes in text or counts up as years and column
# numbers do.
refuse_unclear_header <- function(cells, first, lines, mixed) {
  counts_up <- function(row) {
    length(row) >= 3 && all(is_digits(row)) && all(diff(as.double(row)) == 1)
  }
  if (mixed || (counts_up(cells[first, ]) && !counts_up(cells[min(first + 1, nrow(cells)), ]))) {
    stop_lode("Line {lines[first]} could be a header or a row of data. Set {.arg header}.")
  }
}

find_decimal_mark <- function(cells, sep) {
  if (sep == ",") {
    return(".")
  }
  numbers <- cells[grepl(number_pattern, cells, perl = TRUE)]
  mark <- if (any(grepl(",", numbers, fixed = TRUE))) "," else "."
  marked <- grep(mark, numbers, fixed = TRUE, value = TRUE)
  could_group <- length(marked) > 0 && all(grepl("^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$", marked))
  if (could_group && (mark == "," || sep == ";")) {
    stop_lode(c(
      "In {marked[1]}, the mark could set off decimals or thousands.",
      i = "Set {.code dec = \"{mark}\"} for decimals, or save the file without thousands marks."
    ))
  }
  mark
}

# Names the columns, and drops the rows and the unnamed columns that are empty.
name_columns <- function(table, header) {
  empty <- vapply(table, function(column) is.logical(column) && all(is.na(column)), NA)
  # write.table() leaves out the header's field for the row names.
  if (length(header) > 0 && length(header) == max(which(!empty)) - 1) {
    header <- c(NA, header)
  }
  names <- as.character(header)[seq_along(table)]
  unnamed <- is.na(names)
  names[unnamed] <- paste0("V", which(unnamed))
  if (length(header) > 0 && unnamed[1] && !empty[1]) {
    names[1] <- ""
  }
  table <- stats::setNames(table, make.unique(names))[!(empty & unnamed)]
  if (anyNA(table)) {
    table <- table[rowSums(!is.na(table)) > 0, , drop = FALSE]
    rownames(table) <- NULL
  }
  table
}

# A column of text must not be a column of numbers with a flaw.
check_text <- function(column, name) {
  if (!all(validUTF8(column))) {
    stop_lode(c(
      "Row {which(!validUTF8(column))[1]} is not UTF-8 text.",
      i = "Name the file's encoding, such as {.code encoding = \"windows-1252\"}."
    ))
  }
  given <- which(!is.na(column))
  if (name == "" || mean(is_number_like(column[utils::head(given, 1000)])) < 0.5) {
    return(invisible())
  }
  plain <- grepl(number_pattern, column[given], perl = TRUE)
  row <- c(given[!plain], grep(",", column, fixed = TRUE), given)[1]
  stop_lode(
    c(
      "Column {quoted(name)} holds numbers, but row {row} has {quoted(column[row])}.",
      i = "Write numbers with one decimal mark, without units or thousands marks; leave gaps empty."
    ),
    row = row
  )
}

check_no_totals <- function(table) {
  rows <- nrow(table)
  last <- table[rows, , drop = FALSE]
  text <- vapply(table, is.character, NA)
  labelled <- grepl("^(grand )?(totals?|sum|summe|gesamt):?$", tolower(unlist(last[text])))
  adds_up <- vapply(
    table[vapply(table, is.numeric, NA)],
    function(column) {
      isTRUE(column[rows] != 0 && abs(sum(as.double(column)) / column[rows] - 2) < 1e-9)
    },
    NA
  )
  if (any(labelled) || (rows > 3 && length(adds_up) > 1 && all(adds_up))) {
    stop_lode("The last row holds the totals of the others. Remove it from the file.")
  }
}

with_row_names <- function(table) {
  text <- which(vapply(table, is.character, NA))
  column <- if (names(table)[1] == "") {
    1
  } else if (length(text) == 1) {
    text
  }
  if (is.null(column) || anyNA(table[[column]]) || anyDuplicated(table[[column]]) > 0) {
    return(stats::setNames(table, replace(names(table), names(table) == "", "V1")))
  }
  # fread() leaves the doubled quotes of a quoted field as they are.
  rownames(table) <- normal_text(gsub("\"\"", "\"", value_labels(table[[column]]), fixed = TRUE))
  table[-column]
}
