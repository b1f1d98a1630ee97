#' Logs and sessions as data frames
#'
#' The results of [read_access_log()] and [clean_log()] (class `lode_log`) and of [sessionize()]
#' (class `lode_sessions`) are data frames. You may filter, sort, extend and join them as any other,
#' and the functions of this package also take them once they have lost their class.
#'
#' A log holds addresses and logins. `print()` leaves them out; `as.data.frame()` shows them.
#'
#' `rbind()` keeps the rejects of all logs. It numbers the sessions of different logs one after the
#' other, but does not join a session that spans two logs: for that, bind the logs, and then find
#' the sessions.
#'
#' @param x,object A log or sessions.
#' @param n A whole number: how many rows to print, or how many pages to list or draw.
#' @param type A string: what to draw. `"time"` is the number of requests or sessions over time, and
#'   `"pages"` the most requested paths. Sessions also have `"length"`, their numbers of pages, and
#'   `"dwell"`, the observed dwell times.
#' @param ... For `rbind()`, logs or sessions. Otherwise it must be empty.
#' @param deparse.level,row.names,optional Ignored.
#' @return `summary()` returns a list with the `figures` of `glance()` and the most requested
#'   `pages`. `glance()` returns a data frame of one row, `plot()` a ggplot, and `as.data.frame()` a
#'   plain data frame.
#' @concept Logdatei
#' @concept Sitzung
#' @examples
#' log <- read_access_log(system.file("extdata", "simulated-portal.log.gz", package = "lode"))
#' sessions <- sessionize(clean_log(log))
#' summary(sessions)
#' plot(sessions)
#' @name lode_log
#' @aliases lode_sessions
NULL

# The records of a log and of sessions are attributes, which operations on data frames may drop, as
# they may drop columns. No method relies on them.
new_log <- function(table, reading = NULL, cleaning = NULL) {
  new_result(structure(table, reading = reading, cleaning = cleaning), "lode_log", "data.frame")
}

new_sessions <- function(table, rules) {
  new_result(structure(table, rules = rules), "lode_sessions", "data.frame")
}

is_log <- function(x) all(c("client", "time", "path") %in% names(x)) && inherits(x$time, "POSIXct")

is_sessions <- function(x) {
  inherits(x, "lode_sessions") &&
    all(c("visitor", "session", "time", "path") %in% names(x)) &&
    inherits(x$time, "POSIXct")
}

plain_frame <- function(x) {
  attributes(x) <- list(names = names(x), class = "data.frame", row.names = .row_names_info(x, 0L))
  x
}

# nolint start: object_name_linter.
#' @rdname lode_log
#' @export
as.data.frame.lode_log <- function(x, row.names = NULL, optional = FALSE, ...) plain_frame(x)

#' @rdname lode_log
#' @export
as.data.frame.lode_sessions <- function(x, row.names = NULL, optional = FALSE, ...) plain_frame(x)

#' @rdname lode_log
#' @export
rbind.lode_log <- function(..., deparse.level = 1) {
  readings <- unique(lapply(list(...), attr, "reading", exact = TRUE))
  cleanings <- unique(lapply(list(...), attr, "cleaning", exact = TRUE))
  joined <- function(name) do.call(rbind, lapply(readings, `[[`, name))
  new_log(
    plain_frame(rbind.data.frame(...)),
    if (any(lengths(readings) > 0)) list(files = joined("files"), skipped = joined("skipped")),
    if (length(cleanings) == 1) cleanings[[1]]
  )
}

#' @rdname lode_log
#' @export
rbind.lode_sessions <- function(..., deparse.level = 1) {
  parts <- list(...)
  rules <- lapply(parts, attr, "rules", exact = TRUE)
  origins <- unique(rules[lengths(rules) > 0 & vapply(parts, is_sessions, NA)])
  last <- 0L
  for (origin in origins) {
    before <- last
    for (i in which(vapply(rules, identical, NA, origin))) {
      if (is.numeric(parts[[i]]$session)) {
        parts[[i]]$session <- parts[[i]]$session + before
        last <- max(last, parts[[i]]$session, na.rm = TRUE)
      }
    }
  }
  rules <- if (length(origins) == 1) origins[[1]] else list(log = rlang::hash(origins))
  new_sessions(plain_frame(do.call(rbind.data.frame, parts)), rules)
}
# nolint end

#' @rdname lode_log
#' @export
print.lode_log <- function(x, n = 10, ...) {
  if (!is_log(x)) {
    print(plain_frame(x), ...)
    return(invisible(x))
  }
  say("Access log: ", counted(nrow(x), "request"), time_span(x$time), ".")
  files <- attr(x, "reading", exact = TRUE)$files
  cleaning <- attr(x, "cleaning", exact = TRUE)
  if (!is.null(files)) {
    read <- paste(counted(sum(files$lines), "line"), "of", counted(nrow(files), "file"))
    say("Read from ", read, ", with ", counted(sum(files$rejects), "reject"), ".")
  }
  if (!is.null(cleaning)) {
    site <- if (length(cleaning$site) > 0) paste0(" Own site: ", toString(cleaning$site), ".")
    say(removal_sentence(cleaning$removals), site)
  }
  print_views(x, c("time", "method", "path", "status", "bytes"), n)
}

#' @rdname lode_log
#' @export
print.lode_sessions <- function(x, n = 10, ...) {
  if (!is_sessions(x)) {
    print(plain_frame(x), ...)
    return(invisible(x))
  }
  visitors <- counted(length(unique(x$visitor)), "visitor")
  sessions <- counted(length(unique(x$session)), "session")
  say(sessions, " of ", visitors, ": ", counted(nrow(x), "page view"), time_span(x$time), ".")
  rules <- attr(x, "rules", exact = TRUE)
  if (!is.null(rules$method)) {
    last <- if (is.numeric(rules$last_dwell)) short(rules$last_dwell) else "its session's mean"
    limit <- paste0("Method \"", rules$method, "\", with a limit of ", short(rules$timeout), " s.")
    say(limit, " The dwell of a last page is imputed as ", last, ".")
  }
  print_views(x, c("visitor", "session", "time", "path", "dwell", "imputed"), n)
}

time_span <- function(time) {
  if (any(is.finite(time))) {
    ends <- format(range(time, na.rm = TRUE), "%Y-%m-%d %H:%M", usetz = TRUE)
    paste0(", from ", ends[1], " to ", ends[2])
  }
}

print_views <- function(x, columns, n) {
  n <- check_count(n, min = 0, infinite = TRUE)
  shown <- table_rows(plain_frame(x)[intersect(columns, names(x))], seq_len(min(n, nrow(x))))
  text <- vapply(shown, function(column) is.character(column) || is.factor(column), NA)
  shown[text] <- lapply(shown[text], function(column) clip_text(paste(column), 30))
  print_rows(shown, total = nrow(x))
  others <- setdiff(names(x), columns)
  if (length(others) > 0) {
    say("Further columns: ", toString(others), ".")
  }
  invisible(x)
}

session_baskets <- function(x) {
  views <- session_views(x)
  new_baskets(views$owner, views$codes, views$labels, length(views$ids), views$ids)
}

session_sequences <- function(x) {
  views <- session_views(x)
  new_sequences(views$owner, views$position, views, length(views$ids), views$ids)
}

session_views <- function(x) {
  visits <- as_visits(plain_frame(x)[c("visitor", "session", "time", "path")])
  sizes <- diff(visits$offsets)
  list(
    owner = rep.int(seq_along(sizes), sizes),
    position = sequence(sizes),
    codes = visits$pages + 1L,
    labels = visits$labels,
    ids = value_labels(visits$ids)
  )
}
