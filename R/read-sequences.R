#' Read sequences from a file
#'
#' Reads the format of the SPMF library, plain or compressed with gzip, bzip2, xz or zip. For a
#' table of events, read it with any CSV reader and call [as_sequences()].
#'
#' @section The format:
#' A line is one sequence, such as `1 2 -1 3 -1 -2`. Blanks separate the items, `-1` ends an element
#' and `-2` the sequence; the last `-1` may be left out. Items are numbers or words.
#'
#' Time is the position of an element, unless every element starts with its time in angle brackets,
#' as in `<0> 1 2 -1 <5> 3 -1 -2`. Empty lines and lines that start with `#`, `%` or `@` are not
#' sequences. Of these, `@ITEM=1=apple` gives item 1 its name.
#'
#' @param path A string: the file.
#' @param ... Must be empty.
#' @param skip A whole number: how many lines to pass over.
#' @param encoding A string: the file's encoding, as [iconv()] names it.
#' @return Sequences: an object of class [`lode_sequences`][lode_sequences].
#' @concept Sequenz
#' @concept Einlesen
#' @examples
#' path <- tempfile()
#' writeLines(c("1 2 -1 3 -1 -2", "1 -1 3 -1 2 -1 -2"), path)
#' as.list(read_sequences(path))
#' unlink(path)
#' @export
read_sequences <- function(path, ..., skip = 0, encoding = "UTF-8") {
  check_dots_empty(...)
  bytes <- read_text(path, encoding)
  records <- split_records(bytes, " ", check_count(skip, min = 0))
  tokens <- spmf_tokens(records)
  if (length(tokens$owner) == 0) {
    stop_lode("{quoted(path)} holds no sequences.")
  }
  check_spmf_lines(tokens)

  # A token belongs to the element that the next -1 or -2 ends.
  ends <- tokens$kind %in% spmf_kinds[c("-1", "-2")]
  element <- cumsum(ends) - ends + 1L
  stamped <- any(tokens$kind == spmf_kinds[["time"]])
  is_item <- tokens$kind == spmf_kinds[["item"]]
  times <- if (stamped) {
    spmf_times(tokens, element, is_item)
  } else {
    sequence(tabulate(tokens$owner[ends]))
  }
  coded <- recode(records, tokens$codes[is_item])
  if (any(startsWith(records$values, "@ITEM="))) {
    coded$labels <- spmf_names(coded$labels, split_records(bytes, "\001", skip)$values)
  }
  new_sequences(
    tokens$owner[is_item],
    times[element[is_item]],
    coded,
    length(tokens$lines),
    clock = if (stamped) "number" else "position"
  )
}

spmf_kinds <- c(item = 1L, "-1" = 2L, "-2" = 3L, time = 4L, bad = 5L)

# The fields of the lines that are sequences: their `codes` among `values`, their `kind`, the
# sequence that is their `owner`, and the `lines` of the sequences.
spmf_tokens <- function(records) {
  values <- records$values
  broken <- which(grepl("[\r\n]", values))
  if (length(broken) > 0) {
    line <- line_of(records, match(broken[1], records$fields))
    stop_lode("A quote in line {line} is not closed in that line.", line = line)
  }
  kinds <- rep(spmf_kinds[["item"]], length(values))
  kinds[grepl("^(-[0-9]|\u2212[0-9]|<.*>$)", values)] <- spmf_kinds[["bad"]]
  kinds[grepl("^<-?[0-9]+([.][0-9]+)?>$", values)] <- spmf_kinds[["time"]]
  kinds[values == "-1"] <- spmf_kinds[["-1"]]
  kinds[values == "-2"] <- spmf_kinds[["-2"]]

  rows <- which(!grepl("^[#%@]", values)[field_codes(records, 1)] %in% TRUE)
  codes <- records$fields[sequence(records$widths[rows], records$offsets[rows] + 1L)]
  list(
    values = values,
    codes = codes,
    kind = replace(kinds[codes], is.na(codes), spmf_kinds[["bad"]]),
    owner = rep.int(seq_along(rows), records$widths[rows]),
    lines = records$lines[rows]
  )
}

# Stops at the first of the tokens at `places`, if there is any.
reject_spmf <- function(tokens, places, problem, advice = NULL) {
  if (length(places) > 0) {
    stop_lode(
      c(paste0("Line {line} ", problem, "."), i = advice),
      line = tokens$lines[tokens$owner[places[1]]],
      token = quoted(tokens$values[tokens$codes[places[1]]])
    )
  }
}

check_spmf_lines <- function(tokens) {
  last <- cumsum(tabulate(tokens$owner))
  closes <- tokens$kind == spmf_kinds[["-2"]]
  reject_spmf(
    tokens,
    last[!closes[last]],
    "ends in {token}, not in -2",
    paste(
      "A sequence is written with blanks, as in {.code 1 2 -1 3 -1 -2}.",
      "Pass over a title with {.arg skip}. For a table of events, see {.fn as_sequences}."
    )
  )
  closes[last] <- FALSE
  reject_spmf(tokens, which(closes), "goes on after -2", "Put each sequence on a line of its own.")
  bad <- which(tokens$kind == spmf_kinds[["bad"]])
  reject_spmf(tokens, bad, "has {token}, which is not an item, a time, -1 or -2")
}

# The time of each element.
spmf_times <- function(tokens, element, is_item) {
  stamps <- which(tokens$kind == spmf_kinds[["time"]])
  inner <- stamps[element[stamps] == c(0L, element)[stamps]]
  reject_spmf(tokens, inner, "has the time {token} inside an element")
  values <- as.double(gsub("[<>]", "", tokens$values[tokens$codes[stamps]]))
  falls <- diff(values) <= 0 & diff(tokens$owner[stamps]) == 0
  reject_spmf(tokens, stamps[-1][falls], "has the time {token}, which is not after the one before")
  times <- rep(NA_real_, max(element))
  times[element[stamps]] <- values
  untimed <- which(is_item & is.na(times[element]))
  reject_spmf(tokens, untimed, "gives no time for the item {token}, though other elements have one")
  times
}

# The labels, with the names that lines such as `@ITEM=1=apple` give them.
spmf_names <- function(labels, lines) {
  lines <- grep("^@ITEM=[^=]+=.", lines, value = TRUE)
  keys <- sub("^@ITEM=([^=]+)=.*", "\\1", lines)
  twice <- keys[duplicated(keys)]
  if (length(twice) > 0) {
    stop_lode("The file gives the item {quoted(twice[1])} two names.")
  }
  places <- match(labels, keys)
  named <- ifelse(is.na(places), labels, sub("^@ITEM=[^=]+=", "", lines)[places])
  if (anyDuplicated(named) > 0) {
    stop_lode("The file gives two items the name {quoted(named[anyDuplicated(named)])}.")
  }
  as.character(named)
}
