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
#' @param text A vector of the names or numbers of columns that hold labels, although most of their
#'   values look like numbers.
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
  text = NULL,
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
  dialect <- find_dialect(bytes, sep, skip, path, dec)
  top <- split_records(bytes, dialect$sep, dialect$skip, most = 1000)
  if (length(top$lines) == 0) {
    stop_lode("{quoted(path)} holds no rows.")
  }
  cells <- record_cells(top, seq_along(top$lines))
  start <- find_table_start(cells, top$lines, header, fixed = !is.null(skip))
  body <- seq(start$first, nrow(cells))
  if (is.null(c(sep, dec))) {
    refuse_split_decimals(cells, start, dialect$sep)
  }
  dec <- dec %||% find_decimal_mark(cells[body, ], dialect$sep)

  table <- as_file_error(path, fread_rows(bytes, top$lines[start$first], dialect$sep, dec))
  names <- if (start$header > 0) record_cells(top, start$header)[1, ]
  table <- name_columns(table, names)
  labels <- vapply(text, find_column, 1L, names(table), "text")
  table[labels] <- lapply(table[labels], value_labels)
  for (j in setdiff(which(vapply(table, is.character, NA)), labels)) {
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
  # A line of bare separators is empty; one that says NA is a row.
  bare <- sprintf("\n(?:[ \t]|\"\"|\\Q%s\\E)++(?=\n)", sep)
  text <- gsub(bare, "\n", text, perl = TRUE, useBytes = TRUE)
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

# One name above two columns of whole numbers may be one column with decimal commas.
refuse_split_decimals <- function(cells, start, sep) {
  if (sep == "," && ncol(cells) == 2 && start$first > 1 && is.na(cells[start$first - 1, 2])) {
    body <- cells[seq(start$first, nrow(cells)), , drop = FALSE]
    if (all(grepl("^-?[0-9]+$", body[!is.na(body)]))) {
      stop_lode(
        paste(
          "The commas could be decimal marks or separators.",
          "Set {.code dec = \",\"} or {.code sep = \",\"}."
        )
      )
    }
  }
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

  first <- if (fixed) 1 else first_table_record(wide, has_number, rowSums(filled) >= width, lines)
  if (is.null(header)) {
    header <- !has_number[first] ||
      has_numbers_for_names(cells[seq(first, nrow(cells)), , drop = FALSE], numeric, lines[first])
  }
  if (header && first == nrow(cells)) {
    stop_lode("The file has a header, but no rows below it.")
  }
  list(header = if (header) first else 0, first = first + header)
}

# The header, or else the first row of numbers. What stands above a header must be narrower than the
# table, or be set off by an empty line and hold no full row of data.
first_table_record <- function(wide, has_number, full, lines) {
  headers <- which(wide & !has_number & seq_along(wide) <= 30)
  set_off <- c(TRUE, diff(lines) > 1)[headers] & cumsum(full & has_number)[headers] == 0
  on_top <- cumsum(wide)[headers] == 1
  if (any(set_off | on_top)) max(headers[set_off | on_top]) else which(has_number)[1]
}

# A first row with numbers is a header if it alone leaves out the field above the row names. If it
# mixes in text, or holds years or column numbers as the next row does not, the user must say.
has_numbers_for_names <- function(cells, numeric, line) {
  second <- min(2, nrow(cells))
  lacking <- rowSums(is.na(cells))
  if (all(lacking[1] == 1, nrow(cells) > 2, lacking[-1] == 0, is.na(cells[1, 1]) | !numeric[1])) {
    return(TRUE)
  }
  first <- cells[1, numeric]
  if (
    !all(is_number_like(first) | is.na(first)) ||
      (like_names(first) && !like_names(cells[second, numeric]))
  ) {
    stop_lode("Line {line} could be a header or a row of data. Set {.arg header}.")
  }
  FALSE
}

# Years, or column numbers.
like_names <- function(row) {
  values <- if (all(is_digits(row))) as.double(row) else -1
  all(values >= 1800 & values <= 2100) ||
    (all(diff(values) == 1) && length(values) >= 3 - (values[1] == 0))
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

# Names the columns, and drops those that have neither a name nor a value.
name_columns <- function(table, header) {
  empty <- vapply(table, function(column) is.logical(column) && all(is.na(column)), NA)
  last <- max(which(!empty), 1)
  if (length(header) > 0 && last > length(header)) {
    # write.table() leaves out the header's field for the row names; then every row has one more.
    if (last > length(header) + 1 || mean(is.na(table[[last]])) >= 0.5) {
      stop_lode(
        "Row {which(!is.na(table[[last]]))[1]} has more fields than the header's {length(header)}."
      )
    }
    header <- c(NA, header)
  }
  names <- as.character(header)[seq_along(table)]
  unnamed <- is.na(names)
  names[unnamed] <- paste0("V", which(unnamed))
  if (length(header) > 0 && unnamed[1] && !empty[1]) {
    names[1] <- ""
  }
  stats::setNames(table, make.unique(names))[!(empty & unnamed)]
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
      i = paste(
        "Write numbers with one decimal mark,",
        "without units or thousands marks; leave gaps empty."
      ),
      i = "If the column holds labels, name it in {.arg text}."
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
  # A few small numbers can add up by chance.
  telling <- rows > 8 || anyNA(last[text])
  if (any(labelled) || (telling && length(adds_up) > 1 && all(adds_up))) {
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
