#' Read baskets from a file
#'
#' Reads a text file, plain or compressed with gzip, bzip2, xz or zip. The layout and the separator
#' are recognised; where a file can be read in two ways, the error names the argument that decides.
#'
#' @section Layouts:
#' * `"basket"`: one basket a line. This includes the FIMI format, numbers separated by spaces.
#'   Empty fields, and `NA` that pads lines to equal length, are not items.
#' * `"long"`: one line for each item of each basket, with a column for each. A header with usual
#'   names (see [as_baskets()]) is recognised, also below a title.
#' * `"table"`: a header, then one basket a line with a column for each attribute. A column of 0
#'   and 1, or of `TRUE` and `FALSE`, gives its name as an item; others give `name=value`.
#'
#' Empty lines are not baskets, and lines at the top that start with `#` and a space are comments.
#' Blanks around a field are dropped. A field in double quotes may hold the separator; apostrophes
#' are always text. A file may hold up to 2 GB of text.
#'
#' @param path A string: the file.
#' @param format A string: `"auto"` or one of the layouts.
#' @param id,item The name (a string, in any letter case) or number of the column with the basket's
#'   identifier, and of that with the item. With `format = "basket"`, `id = 1` says that each line
#'   starts with an identifier.
#' @param ... Must be empty.
#' @param sep One character, or `NULL` to choose among tab, `;`, `|` and `,`. A file with none of
#'   them is split at blanks, as with `sep = " "`.
#' @param header `TRUE` or `FALSE`: whether the first line names the columns. `NULL` finds out.
#' @param skip A whole number: how many lines to pass over. With `NULL`, a line that looks like a
#'   title above the baskets is an error.
#' @param encoding A string: the file's encoding, as [iconv()] names it.
#' @return Baskets: an object of class [`lode_baskets`][lode_baskets].
#' @concept Transaktion
#' @concept Warenkorb
#' @concept Einlesen
#' @examples
#' read_baskets(system.file("extdata", "shop.csv", package = "lode"))
#' @export
read_baskets <- function(
  path,
  format = "auto",
  id = NULL,
  item = NULL,
  ...,
  sep = NULL,
  header = NULL,
  skip = NULL,
  encoding = "UTF-8"
) {
  check_dots_empty(...)
  check_choice(format, c("auto", "basket", "long", "table"))
  if (!is.null(header)) {
    check_flag(header)
  }
  if (!is.null(item) && format %in% c("basket", "table")) {
    stop_lode("{.arg item} applies only to {.code format = \"long\"}.")
  }
  bytes <- read_text(path, encoding)
  dialect <- find_dialect(bytes, sep, skip, path)
  records <- split_records(bytes, dialect$sep, dialect$skip)
  if (length(records$lines) == 0) {
    stop_lode("{quoted(path)} holds no baskets.")
  }

  named <- format == "long" || !is.null(id)
  long_header <- if (!isFALSE(header)) find_long_header(records, id, item)
  if (format == "auto") {
    format <- if (is.null(c(long_header, item))) {
      guess_layout(records, id, header, skip, dialect$sep)
    } else {
      "long"
    }
  }
  switch(
    format,
    long = long_file_baskets(
      records,
      id,
      item,
      long_header %||% guess_header(records, header),
      named
    ),
    table = table_file_baskets(records, id, header),
    basket = line_baskets(records, id, header, ask = is.null(c(skip, header)))
  )
}

# The records after the first `above`, which may not be none.
body_rows <- function(records, above) {
  if (length(records$lines) <= above) {
    stop_lode("The file has a header, but no baskets below it.")
  }
  seq(above + 1, length(records$lines))
}

# The names in record `header`, or V1, V2, ... if that is 0. No record below may be wider.
column_names <- function(records, header) {
  if (header == 0) {
    return(paste0("V", seq_len(max(records$widths))))
  }
  names <- record_cells(records, header)[1, ]
  rows <- body_rows(records, header)
  rows <- rows[records$widths[rows] > length(names)]
  extra <- sequence(
    records$widths[rows] - length(names),
    records$offsets[rows] + length(names) + 1L
  )
  extra <- extra[!is.na(records$fields[extra])]
  if (length(extra) > 0) {
    stop_lode(c(
      "Line {line_of(records, extra[1])} has more fields than the header's {length(names)}.",
      i = "Put a value that holds the separator in double quotes.",
      i = paste(
        "If a line lists a whole basket,",
        "set {.code format = \"basket\"}, {.arg header} and {.arg id}."
      )
    ))
  }
  replace(names, is.na(names), "")
}

# Numbers the values that occur among `codes`, by first appearance.
recode <- function(records, codes) {
  used <- unique(codes)
  places <- integer(length(records$values))
  places[used] <- seq_along(used)
  list(codes = places[codes], labels = records$values[used])
}

long_file_baskets <- function(records, id, item, header, named) {
  names <- column_names(records, header)
  if (header == 0) {
    id <- id %||% if (length(names) == 2 && is.null(item)) 1
  }
  rows <- body_rows(records, header)
  coded <- lapply(settle_long_columns(names, id, item), function(j) {
    codes <- field_codes(records, j, rows)
    codes[which(codes == match("NA", records$values))] <- NA
    if (anyNA(codes)) {
      stop_lode("Line {records$lines[rows[is.na(codes)][1]]} has no value in column {j}.")
    }
    recode(records, codes)
  })
  ids <- code_labels(coded$id$labels)
  order <- unique(ids$codes)
  basket <- match(ids$codes, order)[coded$id$codes]
  long_baskets(list(codes = basket, labels = ids$labels[order]), coded$item, named)
}

truth_values <- c(
  "0" = FALSE,
  "1" = TRUE,
  "FALSE" = FALSE,
  "TRUE" = TRUE,
  "0.0" = FALSE,
  "1.0" = TRUE,
  FALSCH = FALSE,
  WAHR = TRUE
)

table_file_baskets <- function(records, id, header) {
  header <- as.integer(header %||% !all(toupper(record_cells(records, 1)) %in% names(truth_values)))
  names <- column_names(records, header)
  rows <- body_rows(records, header)
  values <- replace(records$values, records$values == "NA", NA)
  truth <- unname(truth_values[toupper(values)])
  columns <- lapply(seq_along(names), function(j) {
    codes <- field_codes(records, j, rows)
    if (identical(is.na(truth[codes]), is.na(values[codes]))) truth[codes] else values[codes]
  })
  # write.csv() leaves the column of row names unnamed.
  if (is.null(id) && names[1] == "") {
    id <- 1
  }
  if (!is.null(id)) {
    id <- find_column(id, names, "id")
    columns[[id]] <- records$values[field_codes(records, id, rows)]
  }
  unused <- names == "" & vapply(columns, function(column) all(is.na(column)), NA)
  table_baskets(new_table(stats::setNames(columns, names)[!unused]), id)
}

line_baskets <- function(records, id, header, ask) {
  if (ask) {
    refuse_title(records)
  }
  rows <- body_rows(records, if (isTRUE(header)) 1 else 0)
  codes <- without_padding(records)
  ids <- NULL
  if (!is.null(id)) {
    id <- find_column(id, column_names(records, if (isTRUE(header)) 1 else 0), "id")
    ids <- records$values[field_codes(records, id, rows)]
    if (anyNA(ids)) {
      stop_lode("Line {records$lines[rows[is.na(ids)][1]]} has no identifier.")
    }
    codes[records$offsets[rows] + id] <- NA
  }
  codes[seq_len(records$offsets[rows[1]])] <- NA
  basket <- rep.int(seq_along(records$lines) - (rows[1] - 1L), records$widths)
  coded <- list(codes = codes, labels = records$values)
  if (anyNA(codes)) {
    basket <- basket[!is.na(codes)]
    coded <- recode(records, codes[!is.na(codes)])
  }
  broken <- grep("[\r\n]", coded$labels, value = TRUE)
  if (length(broken) > 0) {
    field <- match(match(broken[1], records$values), records$fields)
    stop_lode("A quote in line {line} is not closed in that line.", line = line_of(records, field))
  }
  if (anyDuplicated(basket) == 0) {
    coded <- split_lists(basket, coded)
    basket <- coded$basket
  }
  new_baskets(basket, coded$codes, coded$labels, length(rows), ids)
}

# The fields, without the NA with which R and spreadsheets fill lines to equal length.
without_padding <- function(records) {
  codes <- records$fields
  na <- match("NA", records$values)
  if (is.na(na) || any(records$widths != records$widths[1])) {
    return(codes)
  }
  places <- which(codes == na)
  inner <- places[places %% records$widths[1] != 0]
  if (all(codes[inner + 1] %in% c(na, NA))) {
    codes[places] <- NA
  }
  codes
}
