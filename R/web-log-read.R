#' Read the access log of a web server
#'
#' Reads logs in the Common, Combined or W3C extended format, which it tells apart by itself. Every
#' line either becomes a row or is listed by [log_rejects()], and a bad line costs only itself.
#'
#' @section Formats:
#' * **Common**: `host ident user [10/Mar/2006:13:00:00 +0100] "GET /a?b HTTP/1.1" status bytes`.
#'   Months are English in every locale; an ISO 8601 time with an offset is read too. Of a proxy's
#'   list of addresses, the first is the client. A virtual host before the client is passed over. A
#'   request that is not HTTP gives a row without `method` and `path`.
#' * **Combined** adds `"referrer" "agent"`. The escapes `\"`, `\\` and `\xhh` are undone. Of
#'   further fields only a quoted list of cookies is kept.
#' * **W3C extended**, as IIS writes it: a `#Fields:` line names the columns, and may change within
#'   a file. Times are UTC, and without a `date` field the day is that of `#Date:`. A `+` in an
#'   unquoted agent is a space.
#'
#' `-` means a missing value, or 0 bytes. A byte that is not part of valid UTF-8 is written `\xhh`.
#'
#' @param path A character vector: one file or several, such as the rotated logs of a server. Each
#'   may be plain or compressed (gzip, bzip2, xz or zip), and may have a format of its own.
#' @param ... Must be empty.
#' @param encoding A string: the encoding of the files. UTF-8 is read piece by piece, at any size;
#'   other encodings a whole file at a time, up to 2 GB.
#' @return A data frame of class [`lode_log`][lode_log], sorted by time; ties keep the order of the
#'   files and lines. Its columns are `client`, `user` (the login), `time` (in UTC), `method`,
#'   `path`, `query`, `status`, `bytes`, `referrer` and `agent`, and `cookie` if the log has any.
#' @seealso [clean_log()] and [sessionize()] for the next steps; `vignette("web-logs")`.
#' @concept Logdatei
#' @concept Zugriffsprotokoll
#' @examples
#' # A simulated log, from simulate_portal()
#' log <- read_access_log(system.file("extdata", "simulated-portal.log.gz", package = "lode"))
#' log
#' log_rejects(log)
#' @export
read_access_log <- function(path, ..., encoding = "UTF-8") {
  check_dots_empty(...)
  check_log_files(path)
  check_string(encoding)
  pieces <- log_pieces(path, encoding)
  on.exit(pieces$close())
  read <- call_core(core_read_logs, length(path), pieces$take, label = "Reading")
  reading <- log_reading(read, unname(path))
  announce_rejects(reading, path[read$files[[4]]])
  columns <- read$columns
  names(columns) <- c(
    c("client", "user", "method", "path", "query", "referrer", "agent", "cookie"),
    c("time", "status", "bytes")
  )
  columns$time <- .POSIXct(columns$time, "UTC")
  columns <- columns[c(log_columns, if (!is.null(columns$cookie)) "cookie")]
  absent <- vapply(columns, is.null, NA)
  if (any(absent)) {
    columns[absent] <- list(rep(NA_character_, length(columns$time)))
  }
  new_log(new_table(columns), reading)
}

log_columns <- c(
  c("client", "user", "time", "method", "path"),
  c("query", "status", "bytes", "referrer", "agent")
)

# In the order of the core's verdicts.
reject_reasons <- c(
  "directive or comment",
  "blank line",
  "not a log line",
  "no client, ident and user before the time",
  "no valid time",
  "no quoted request",
  "no valid status and size",
  "a quote is not closed",
  "two lines in one",
  "more fields than #Fields names",
  "fewer fields than #Fields names"
)

check_log_files <- function(path) {
  if (missing(path)) {
    stop_lode("{.arg path} is missing.")
  }
  if (!is.character(path) || length(path) == 0 || anyNA(path)) {
    stop_lode("{.arg path} must name one file or several, not {describe(path)}.")
  }
  absent <- path[!file.exists(path) | dir.exists(path)]
  if (length(absent) > 0) {
    stop_lode(c(
      "There is no file {quoted(absent[1])}.",
      i = "For several files, use {.fn Sys.glob} or {.code list.files(full.names = TRUE)}."
    ))
  }
  twice <- path[duplicated(normalizePath(path))]
  if (length(twice) > 0) {
    stop_lode("{.arg path} names {quoted(twice[1])} twice, which would double its requests.")
  }
}

# `take(i)` gives the next bytes of file i, and none at its end. It reads one piece ahead, so as to
# know the last, which holds the mark of open_bytes(). Of a plain file it gives the name instead,
# once, and the core reads it.
log_pieces <- function(paths, encoding, size = 2^22) {
  source <- NULL
  ahead <- NULL
  close <- function() {
    if (!is.null(source)) {
      close_bytes(source)
    }
    source <<- NULL
  }
  read <- function() readBin(source$connection, "raw", size)
  advance <- function(path) {
    if (is.null(ahead)) {
      source <<- open_bytes(path)
      ahead <<- read()
    }
    piece <- ahead
    ahead <<- if (length(piece) == size) read() else raw()
    if (length(ahead) <= length(source$mark)) {
      piece <- without_mark(if (length(ahead) > 0) c(piece, ahead) else piece, source$mark)
      ahead <<- raw()
      close()
    }
    piece
  }
  take <- function(i) {
    if (is.null(ahead) && is_plain_text(paths[i], encoding)) {
      return(enc2native(path.expand(paths[i])))
    }
    piece <- if (identical(ahead, raw())) {
      raw()
    } else if (toupper(encoding) == "UTF-8") {
      as_file_error(paths[i], advance(paths[i]))
    } else {
      ahead <<- raw()
      read_text(paths[i], encoding)
    }
    if (length(piece) == 0) {
      ahead <<- NULL
    }
    piece
  }
  list(take = take, close = close)
}

# Every compressed format has a control character or a byte past ASCII among its first bytes, except
# for bzip2.
is_plain_text <- function(path, encoding) {
  start <- as.integer(as_file_error(path, readBin(path, "raw", 4)))
  toupper(encoding) == "UTF-8" &&
    all(start >= 32 & start < 127) &&
    !identical(start[1:3], utf8ToInt("BZh"))
}

# What became of the lines: `files` counts them, and `skipped` lists those that are no rows.
log_reading <- function(read, path) {
  skipped <- stats::setNames(read$skipped, c("file", "line", "reason", "text"))
  directives <- tabulate(skipped$file[skipped$reason == 1], length(path))
  files <- list(
    file = path,
    format = ifelse(read$files[[3]], "W3C extended", "Common or Combined"),
    lines = read$files[[1]],
    rows = read$files[[2]],
    directives = directives,
    rejects = tabulate(skipped$file, length(path)) - directives
  )
  skipped$file <- path[skipped$file]
  skipped$reason <- reject_reasons[skipped$reason]
  list(files = new_table(files), skipped = new_table(skipped))
}

announce_rejects <- function(reading, without_clock) {
  skipped <- reading$skipped
  bad <- which(!skipped$reason %in% reject_reasons[1:2])
  if (length(bad) > 0) {
    first <- lapply(skipped, `[`, bad[1])
    where <- paste0("line ", big(first$line), " of ", quoted(first$file), ": ", first$reason)
    if (sum(reading$files$rows) == 0) {
      stop_lode(
        c(
          "No line is in the Common, Combined or W3C extended format.",
          x = "See {where}.",
          i = if (grepl("\\x00", first$text, fixed = TRUE)) {
            "For Windows \"Unicode\" text, set {.code encoding = \"UTF-16\"}."
          } else {
            "It reads {quoted(clip_text(first$text, 120))}."
          }
        ),
        where = where
      )
    }
    warn_lode(c(
      "{counted(length(bad), 'malformed line')} gave no row; {.code log_rejects()} lists them.",
      i = "The first is {where}."
    ))
  }
  if (sum(reading$files$rows) == 0) {
    warn_lode("The log holds no requests.")
  }
  if (length(without_clock) > 0) {
    warn_lode("{quoted(without_clock[1])} has no `time` field, so its requests are at midnight.")
  }
}

#' What was left out of a log
#'
#' `log_rejects()` lists the lines of which [read_access_log()] made no row. `log_removals()` says
#' how many rows each rule of [clean_log()] removed.
#'
#' Both describe the whole log as it was read or cleaned, even if you have since picked some of its
#' rows. Picking columns, and some functions of other packages, drop these records.
#'
#' @param log A log from [read_access_log()] or [clean_log()].
#' @param directives `TRUE` to list directives and comments, which start with `#`, as well. Rows
#'   and listed lines then add up to the lines of the files.
#' @return A data frame. That of `log_rejects()` has the `file`, the `line` number, the `reason`,
#'   and for the first 10,000 lines the first 300 bytes of their `text`. That of `log_removals()`
#'   has each `rule`, the rows that it `removed` and the rows then `left`.
#' @concept Datenbereinigung
#' @examples
#' log <- read_access_log(system.file("extdata", "simulated-portal.log.gz", package = "lode"))
#' log_rejects(log)
#' log_removals(clean_log(log, quiet = TRUE))
#' @export
log_rejects <- function(log, directives = FALSE) {
  skipped <- log_record(log, "reading", "read_access_log")$skipped
  new_table(lapply(skipped, `[`, check_flag(directives) | skipped$reason != reject_reasons[1]))
}

#' @rdname log_rejects
#' @export
log_removals <- function(log) log_record(log, "cleaning", "clean_log")$removals

log_record <- function(log, name, maker) {
  if (missing(log)) {
    stop_lode("{.arg log} is missing.")
  }
  attr(log, name, exact = TRUE) %||%
    stop_lode("{.arg log} has no record of its {name}. Pass the result of {.fn {maker}}.")
}
