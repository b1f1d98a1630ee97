# What the readers share: a file's text, its separator and its records.

# Places in the text are integers.
largest_text <- .Machine$integer.max - 1

# The text of a plain or compressed file, as UTF-8 bytes.
read_text <- function(path, encoding) {
  check_string(path)
  check_string(encoding)
  if (!file.exists(path) || dir.exists(path)) {
    stop_lode("There is no file {quoted(path)}.")
  }
  bytes <- as_file_error(path, read_bytes(path))
  if (toupper(encoding) != "UTF-8") {
    bytes <- as_file_error(path, iconv(list(bytes), encoding, "UTF-8"))
    if (is.na(bytes)) {
      stop_lode("{quoted(path)} is not text in the encoding {encoding}.")
    }
    bytes <- charToRaw(bytes)
  }
  if (length(grepRaw(as.raw(0), bytes, fixed = TRUE)) > 0) {
    stop_lode(c(
      "{quoted(path)} is not UTF-8 text: it holds zero bytes.",
      i = "Save a workbook as CSV. For Windows \"Unicode\" text, set {.code encoding = \"UTF-16\"}."
    ))
  }
  if (identical(bytes[1:3], as.raw(c(0xef, 0xbb, 0xbf)))) bytes[-(1:3)] else bytes
}

# A warning while reading means that something was lost, so it is an error too. The reader is left
# to finish first, since fread() cannot be left halfway.
as_file_error <- function(path, code, done = "read") {
  problems <- list()
  note <- function(problem) problems[[length(problems) + 1]] <<- problem
  result <- withCallingHandlers(tryCatch(code, error = note), warning = function(problem) {
    note(problem)
    invokeRestart("muffleWarning")
  })
  if (length(problems) == 0) {
    return(result)
  }
  if (inherits(problems[[1]], "lode_error")) {
    stop(problems[[1]])
  }
  stop_lode(
    c("{quoted(path)} cannot be {done}.", x = "{cause}"),
    cause = sub("Consider fill=TRUE[^.]*([.]char=)?[.] ", "", conditionMessage(problems[[1]]))
  )
}

read_bytes <- function(path) {
  source <- open_bytes(path)
  on.exit(close_bytes(source))
  without_mark(read_all(source$connection, path), source$mark)
}

# A `connection` to a file's unpacked bytes, which end in `mark`. Pass the last of them to
# without_mark(), and the list to close_bytes().
open_bytes <- function(path) {
  if (grepl("[.]zip$", path, ignore.case = TRUE)) {
    return(list(connection = unz(path, only_member(path), "rb")))
  }
  start <- readBin(path, "raw", 3)
  writer <- if (identical(start[1:2], as.raw(c(0x1f, 0x8b)))) gzfile
  if (identical(start, charToRaw("BZh"))) {
    writer <- bzfile
  }
  if (is.null(writer)) {
    return(list(connection = gzfile(path, "rb")))
  }
  # R reads a gzip or bzip2 file that is cut short without complaint. A mark appended to a copy, as
  # a further stream, arrives only if all before it is whole.
  mark <- charToRaw("lode: end of file")
  copy <- tempfile()
  file.copy(path, copy, copy.mode = FALSE)
  connection <- writer(copy, "ab")
  writeBin(mark, connection)
  close(connection)
  list(connection = gzfile(copy, "rb"), mark = mark, copy = copy)
}

close_bytes <- function(source) {
  close(source$connection)
  unlink(source$copy)
}

without_mark <- function(bytes, mark) {
  if (is.null(mark)) {
    return(bytes)
  }
  size <- length(bytes) - length(mark)
  if (size < 0 || !identical(bytes[size + seq_along(mark)], mark)) {
    stop("It is cut short.")
  }
  `length<-`(bytes, size)
}

read_all <- function(connection, path) {
  pieces <- list(raw())
  size <- 0
  repeat {
    piece <- readBin(connection, "raw", min(max(size, file.size(path), 2^12), 2^26))
    if (length(piece) == 0) {
      break
    }
    size <- size + length(piece)
    if (size > largest_text) {
      stop_lode("{quoted(path)} holds over 2 GB of text. Split it.", class = "lode_error_limit")
    }
    pieces[[length(pieces) + 1]] <- piece
  }
  if (length(pieces) == 2) pieces[[2]] else do.call(c, pieces)
}

only_member <- function(path) {
  members <- grep(
    "(^__MACOSX/|/$)",
    utils::unzip(path, list = TRUE)$Name,
    invert = TRUE,
    value = TRUE
  )
  if (length(members) != 1) {
    stop_lode("{quoted(path)} must hold one file, but holds {length(members)}. Unpack it.")
  }
  members
}

# The records of a text: `values`, `fields` (places in them; NA if empty), `offsets`, `lines` and
# `widths`.
split_records <- function(bytes, sep, skip = 0, most = Inf) {
  records <- call_core(core_split_records, bytes, sep, skip, most, label = "Reading")
  records$widths <- diff(records$offsets)
  invalid <- which(!validUTF8(records$values))
  if (length(invalid) > 0) {
    stop_lode(c(
      "Line {line_of(records, match(invalid[1], records$fields))} is not UTF-8 text.",
      i = "Name the file's encoding, such as {.code encoding = \"windows-1252\"}."
    ))
  }
  records
}

line_of <- function(records, field) records$lines[findInterval(field - 1, records$offsets)]

# The places in `values` of field `j` of the given records; NA where it is empty or absent.
field_codes <- function(records, j, rows = seq_along(records$lines)) {
  codes <- records$fields[records$offsets[rows] + j]
  codes[records$widths[rows] < j] <- NA
  codes
}

# The given records as a character matrix, with NA for empty fields.
record_cells <- function(records, rows) {
  widths <- records$widths[rows]
  cells <- matrix(NA_character_, length(rows), max(widths))
  cells[cbind(rep(seq_along(rows), widths), sequence(widths))] <-
    records$values[records$fields[sequence(widths, records$offsets[rows] + 1L)]]
  cells
}

# The separator, and the lines to skip: those that the user names, or else the comments (`# `)
# and the spreadsheet hint (`sep=;`) at the top.
find_dialect <- function(bytes, sep, skip, path, dec = NULL) {
  if (!is.null(sep) && !grepl("^[^\"\r\n]$", check_string(sep), useBytes = TRUE)) {
    stop_lode("{.arg sep} must be one character, such as \",\", \";\", \"\\t\" or \" \".")
  }
  if (is.null(skip)) {
    top <- split_records(bytes, "\001", most = 1000)
    text <- top$values[field_codes(top, 1)]
    notes <- sum(cumprod(grepl("^(#( |#|$)|sep=.?$)", text)))
    if (any(grepl("^@relation ", tolower(text)))) {
      stop_lode("{quoted(path)} is an ARFF file. Read it with {.fn foreign::read.arff}.")
    }
    hint <- grep("^sep=.$", text[seq_len(notes)], value = TRUE)
    if (length(hint) > 0) {
      sep <- sep %||% substring(hint[1], 5)
    }
    skip <- c(0, top$lines)[notes + 1]
  }
  skip <- check_count(skip, min = 0)
  list(sep = sep %||% find_separator(bytes, skip, path, dec), skip = skip)
}

# Whether the first records are only numbers, and spaces separate some of them. Tabs, if there are
# any, then are just more blanks.
mixes_blanks <- function(bytes, skip) {
  values <- split_records(bytes, "\t", skip, most = 1000)$values
  all(grepl("^[-+0-9.eE ]+$", values)) && any(grepl(" ", values, fixed = TRUE))
}

# The delimiter that splits the most of the first records, or blanks if the text has none. On a
# tie the earlier wins, since a comma is the likeliest to be part of a value.
find_separator <- function(bytes, skip, path, dec) {
  delimiters <- Filter(
    function(delimiter) length(grepRaw(delimiter, bytes, fixed = TRUE)) > 0,
    setdiff(c("\t", ";", "|", ","), dec)
  )
  shares <- vapply(
    c(delimiters, " "),
    function(sep) {
      records <- split_records(bytes, sep, skip, most = 1000)
      sum(records$widths > 1) / max(length(records$widths), 1)
    },
    1
  )
  by_blanks <- shares[[length(shares)]]
  shares <- shares[-length(shares)]
  if (length(shares) == 0 || (max(shares) == 0 && skip > 0) || mixes_blanks(bytes, skip)) {
    return(" ")
  }
  best <- which.max(shares)
  rivals <- delimiters[seq_along(shares) < best & shares >= shares[best] / 2]
  if (shares[best] < 0.2 && by_blanks > 2 * shares[best]) {
    rivals <- " "
  }
  if (length(rivals) > 0) {
    stop_lode(c(
      "The separator of {quoted(path)} could be {quoted(delimiters[best])} or {quoted(rivals[1])}.",
      i = "Name it with {.arg sep}."
    ))
  }
  delimiters[best]
}
