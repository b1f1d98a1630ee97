#' Keep the page views of a log
#'
#' Removes robots, failed requests and the files that pages load by themselves, and gives each page
#' one name. The steps are after Cooley, Mobasher and Srivastava (1999); the lists of agents, status
#' codes and extensions are this package's own.
#'
#' @section Rules:
#' A row counts under the first rule that removes it. A rule passes over a value that the log lacks.
#' 1. **Robots**: all requests of a client and agent that asked for `/robots.txt`, or whose agent
#'    matches `robots`.
#' 2. **Method**: requests with other `methods`, or without a path.
#' 3. **Status**: requests with another `status`.
#' 4. **Assets**: paths that end in one of the `assets`.
#'
#' Paths and referrers lose their query and fragment, and a final `index`. A referrer on the own
#' `site` becomes a path, so that it can be compared with the pages.
#'
#' @param log A data frame as from [read_access_log()]. Only the column `path` is required.
#' @param ... Must be empty.
#' @param robots A string: a regular expression for the agents of robots, in any letter case. `NULL`
#'   keeps all robots.
#' @param methods A character vector: the methods to keep. `NULL` keeps all.
#' @param status A numeric vector: the status codes to keep. `NULL` keeps all.
#' @param assets A character vector: the extensions to remove, in any letter case, or `NULL`.
#' @param index A character vector: file names that stand for their directory, or `NULL`.
#' @param site A character vector: the site's own host names, each with or without `www.`. By
#'   default it is the host whose referrers most often name a requested path other than `/`.
#' @param keep_query `TRUE` if the query tells pages apart, as in `/show?id=7`. It then becomes part
#'   of `path`, and referrers keep theirs.
#' @param quiet `TRUE` to give no message. [log_removals()] has the same figures.
#' @return The remaining rows, as a data frame of class [`lode_log`][lode_log].
#' @references Cooley, R., Mobasher, B. and Srivastava, J. (1999). Data preparation for mining World
#'   Wide Web browsing patterns. *Knowledge and Information Systems*, 1, 5-32.
#' @concept Datenbereinigung
#' @concept Vorverarbeitung
#' @examples
#' log <- read_access_log(system.file("extdata", "simulated-portal.log.gz", package = "lode"))
#' clean_log(log)
#' @export
clean_log <- function(
  log,
  ...,
  robots = "bot|crawl|spider|slurp|wget|curl",
  methods = c("GET", "POST"),
  status = c(200:299, 304),
  assets = c(
    c("gif", "jpg", "jpeg", "png", "svg", "webp", "avif", "bmp", "xbm", "ico"),
    c("css", "js", "mjs", "map", "woff", "woff2", "ttf", "otf", "eot")
  ),
  index = "index.html",
  site = NULL,
  keep_query = FALSE,
  quiet = FALSE
) {
  check_dots_empty(...)
  check_log_table(log)
  if (!"path" %in% names(log)) {
    stop_lode("{.arg log} has no column \"path\". Its columns are {some(quoted(names(log)), 10)}.")
  }
  check_cleaning(list(methods = methods, assets = assets, index = index, site = site), status)
  check_flag(keep_query)
  check_flag(quiet)
  paths <- valid_text(log, "path")
  bare <- sub("[?#].*", "", paths$labels, perl = TRUE)
  rules <- list(
    robots = function(rows) robot_rows(log, robots, (bare == "/robots.txt")[paths$codes]),
    method = function(rows) {
      (is.na(bare) | bare == "")[paths$codes[rows]] | unlisted(log[["method"]][rows], methods)
    },
    status = function(rows) unlisted(log[["status"]][rows], status),
    assets = function(rows) has_extension(bare, assets)[paths$codes[rows]]
  )
  passed <- apply_log_rules(rules, nrow(log))
  removals <- passed$removals
  kept <- table_rows(log, passed$rows)
  site <- site %||% own_site(valid_text(kept, "referrer"), bare)
  kept <- name_pages(kept, site, index, keep_query)
  if (!quiet) {
    rlang::inform(removal_sentence(removals), class = "lode_message")
  }
  new_log(kept, attr(log, "reading", exact = TRUE), list(removals = removals, site = site))
}

# Each rule says which of the remaining rows it removes. Returns the `rows` left and the `removals`.
apply_log_rules <- function(rules, count) {
  rows <- seq_len(count)
  left <- integer()
  for (rule in rules) {
    removed <- rule(rows)
    if (any(removed)) {
      rows <- rows[!removed]
    }
    left <- c(left, length(rows))
  }
  removals <- list(rule = names(rules), removed = -diff(c(count, left)), left = left)
  list(rows = rows, removals = new_table(removals))
}

check_log_table <- function(log) {
  if (missing(log)) {
    stop_lode("{.arg log} is missing.")
  }
  if (!is.data.frame(log)) {
    stop_lode(c(
      "{.arg log} must be a data frame, not {describe(log)}.",
      i = if (is.character(log)) "Read a file with {.fn read_access_log}."
    ))
  }
}

check_cleaning <- function(texts, status) {
  fits <- function(value, has_type) is.null(value) || (has_type(value) && !anyNA(value))
  for (arg in names(texts)) {
    value <- texts[[arg]]
    if (!fits(value, is.character)) {
      stop_lode("{.arg {arg}} must be a character vector or NULL, not {describe(value)}.")
    }
  }
  if (!fits(status, is.numeric)) {
    stop_lode("{.arg status} must be a vector of status codes or NULL, not {describe(status)}.")
  }
}

table_rows <- function(x, rows) {
  new_table(lapply(x, function(column) {
    if (length(dim(column)) == 2) column[rows, , drop = FALSE] else column[rows]
  }))
}

# A column as `codes` and distinct `labels`, so that text is examined once however often it occurs.
# NA is a label like any other, and the only one of a column that is absent.
distinct_text <- function(x, name) {
  column <- x[[name]]
  if (is.null(column)) {
    return(list(codes = rep.int(1L, nrow(x)), labels = NA_character_))
  }
  if (!is.atomic(column) || NCOL(column) != 1) {
    stop_lode("Column {quoted(name)} must be a vector, not {describe(column)}.")
  }
  if (!is.character(column)) {
    return(code_values(column)[c("codes", "labels")])
  }
  numbered <- call_core(core_number_strings, column)
  merge_labels(numbered$codes, as.character(column[numbered$first]))
}

# As distinct_text(), for a column that patterns are matched against.
valid_text <- function(x, name) {
  text <- distinct_text(x, name)
  valid <- validEnc(text$labels)
  if (!all(valid)) {
    stop_lode(c(
      "Column {quoted(name)} has text that is not valid, in row {match(FALSE, valid[text$codes])}.",
      i = "Declare its encoding with {.fn Encoding}, or convert it with {.fn iconv}."
    ))
  }
  text
}

merge_labels <- function(codes, labels) {
  if (anyDuplicated(labels) == 0) {
    return(list(codes = codes, labels = labels))
  }
  distinct <- unique(labels)
  list(codes = match(labels, distinct)[codes], labels = distinct)
}

# Which values are known, and not among those `allowed`.
unlisted <- function(values, allowed) {
  if (is.null(values) || is.null(allowed)) {
    return(FALSE)
  }
  is.na(match(values, c(allowed, NA)))
}

has_extension <- function(paths, extensions) {
  grepl(".", paths, fixed = TRUE) &
    tolower(sub(".*[.]", "", paths, perl = TRUE)) %in% tolower(sub("^[.]", "", extensions))
}

robot_rows <- function(log, robots, asked) {
  if (is.null(robots)) {
    return(FALSE)
  }
  check_string(robots)
  agents <- valid_text(log, "agent")
  refuse <- function(problem) stop_lode("{.arg robots} is not a valid regular expression.")
  named <- tryCatch(
    grepl(robots, agents$labels, ignore.case = TRUE, perl = TRUE),
    warning = refuse,
    error = refuse
  )
  robot <- named[agents$codes]
  asked <- which(asked)
  robot[asked] <- TRUE
  # Only the rows of the few clients that asked need to be paired with their agents.
  clients <- distinct_text(log, "client")
  suspect <- tabulate(clients$codes[asked], length(clients$labels)) > 0 & !is.na(clients$labels)
  rows <- which(suspect[clients$codes])
  pairs <- call_core(core_number_pairs, clients$codes[rows], agents$codes[rows])$codes
  robot[rows] <- pairs %in% pairs[robot[rows]]
  robot
}

# The `host` of each URL, without `www.` and port, or NA; and the `rest`, from its path on.
split_urls <- function(urls) {
  found <- regexpr("^[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*", urls, perl = TRUE)
  full <- which(found > 0)
  size <- attr(found, "match.length")[full]
  host <- rep(NA_character_, length(urls))
  host[full] <- plain_host(substr(urls[full], 1, size))
  urls[full] <- sub("^/?", "/", substr(urls[full], size + 1, .Machine$integer.max), perl = TRUE)
  list(host = host, rest = urls)
}

plain_host <- function(hosts) {
  gsub("^(.*://)?(www[.])?|(:[0-9]+)?/?$", "", tolower(hosts), perl = TRUE)
}

own_site <- function(referrers, requested) {
  urls <- split_urls(referrers$labels)
  path <- sub("[?#].*", "", urls$rest, perl = TRUE)
  known <- which(!is.na(urls$host) & path != "/" & path %in% requested)
  if (length(known) == 0) {
    return(character())
  }
  counts <- tabulate(referrers$codes, length(path))
  votes <- rowsum(counts[known], urls$host[known], reorder = FALSE)
  rownames(votes)[which.max(votes)]
}

# Gives the pages in `path` and `referrer` their one name.
name_pages <- function(log, site, index, keep_query) {
  for (name in intersect(c("path", "referrer"), names(log))) {
    text <- valid_text(log, name)
    log[[name]] <- plain_page_urls(text$labels, site, index, keep_query)[text$codes]
  }
  if (keep_query && "query" %in% names(log)) {
    asks <- which(!is.na(log$query) & !grepl("?", log$path, fixed = TRUE))
    queries <- sub("#.*", "", log$query[asks], perl = TRUE)
    log$path[asks] <- paste0(log$path[asks], ifelse(queries == "", "", "?"), queries)
  }
  log
}

plain_page_urls <- function(urls, site, index, keep_query) {
  parts <- split_urls(urls)
  own <- which(parts$host %in% plain_host(site))
  urls[own] <- parts$rest[own]
  urls <- sub(if (keep_query) "[?]?(#.*)?$" else "[?#].*", "", urls, perl = TRUE)
  for (name in index) {
    urls <- sub(paste0("^((?:/[^?]*)?/)\\Q", name, "\\E(?=$|[?])"), "\\1", urls, perl = TRUE)
  }
  urls
}

removal_sentence <- function(removals) {
  removed <- big(removals$removed)
  paste0(
    "Kept ",
    big(removals$left[4]),
    " of ",
    counted(removals$left[1] + removals$removed[1], "request"),
    ". Removed: ",
    paste(removed, c("of robots", "by method", "by status", "for assets"), collapse = ", "),
    "."
  )
}
