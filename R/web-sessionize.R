#' Split page views into visitors and sessions
#'
#' Finds who made each request, cuts each visitor's requests into sessions, and measures how long
#' each page was viewed. Clean a log with [clean_log()] first, or images count as pages.
#'
#' @section Visitors:
#' In a log, the visitor is the first that is known of: the login, the visitor `cookie`, the client
#' and agent together, and the client.
#'
#' The column `visitor` holds pseudonyms, and only these reach profiles and clusters. By default
#' they are numbers with a tag for this log, such as `v012-5f0c9a1e`: they cannot be reversed, and
#' **they differ from log to log**. To recognise visitors in a later log, pass the same `key` each
#' time; see [visitor_key()]. The columns `client`, `user`, `cookie` and `agent` are left out,
#' since they would undo the pseudonyms. The rows keep their order, so `log$client` still fits them.
#' Paths, queries, referrers and columns of your own stay as they are, and may name people too.
#'
#' @section Sessions:
#' The three methods are after Spiliopoulou, Mobasher, Berendt and Nakagawa (2003). A visitor's
#' request starts a new session if
#' * `"timeout"`: it comes more than `timeout` after the previous request;
#' * `"duration"`: it comes more than `timeout` after the session's first request;
#' * `"referrer"`: its referrer is not a page of the current session. Without a referrer, the
#'   session goes on for a gap of up to `referrer_gap`. That `timeout` applies as well is this
#'   package's own choice.
#'
#' @section Dwell:
#' A page's dwell is the time to the session's next request. That of the last page cannot be
#' observed, and how it is filled in is this package's own choice: with the mean of the session's
#' other dwells; in a session of one page with the median of all observed dwells; or else with 30
#' seconds.
#'
#' @param log A data frame in any order: a log from [clean_log()], or any table with a visitor, a
#'   time and a page in each row.
#' @param timeout A number of seconds, or a `difftime`.
#' @param method A string: `"timeout"`, `"duration"` or `"referrer"`.
#' @param ... Must be empty.
#' @param visitor,time,page The names (strings) or numbers of these columns, unless they have usual
#'   names such as `visitor` or `user`, `time` or `timestamp`, and `path`, `page` or `url`. A table
#'   with `client` but no `visitor` is a log. Times are date-times, dates or seconds.
#' @param cookie A string: the name of the cookie that identifies a visitor, if the log has one.
#'   It must be named, since other cookies are shared by many visitors or change with each visit.
#' @param key A string from [visitor_key()], for pseudonyms that are the same in every log.
#' @param pseudonyms `FALSE` to name visitors by their login, cookie or address, and to keep those
#'   columns.
#' @param last_dwell The dwell of a session's last page: `"mean"`, `NA` or a number of seconds.
#' @param referrer_gap A number of seconds, for the method `"referrer"`.
#' @return The same rows in the same order, as a data frame of class
#'   [`lode_sessions`][lode_log]. It has the columns `visitor` (a factor), `session` (from 1, in the
#'   order of their starts), `time`, `path`, `dwell` (in seconds) and `imputed` (`TRUE` for the last
#'   page of a session), followed by the other columns of `log` (but see *Visitors*).
#' @references Spiliopoulou, M., Mobasher, B., Berendt, B. and Nakagawa, M. (2003). A framework for
#'   the evaluation of session reconstruction heuristics in web-usage analysis. *INFORMS Journal on
#'   Computing*, 15, 171-190.
#' @seealso [as_baskets()] and [as_sequences()], which take sessions.
#' @concept Sitzung
#' @concept Sitzungserkennung
#' @concept Verweildauer
#' @examples
#' views <- data.frame(
#'   visitor = "ada",
#'   time = c(0, 60, 300, 1500, 2100, 4000),
#'   page = c("A", "B", "C", "D", "E", "F")
#' )
#' sessionize(views)
#' sessionize(views, method = "duration")$session
#' @export
sessionize <- function(
  log,
  timeout = 1800,
  method = "timeout",
  ...,
  visitor = NULL,
  time = NULL,
  page = NULL,
  cookie = NULL,
  key = NULL,
  pseudonyms = TRUE,
  last_dwell = "mean",
  referrer_gap = 10
) {
  check_dots_empty(...)
  check_log_table(log)
  rule <- check_choice(method, c("timeout", "duration", "referrer"))
  timeout <- check_seconds(timeout)
  referrer_gap <- check_seconds(referrer_gap)
  last_dwell <- check_last_dwell(last_dwell)
  columns <- view_columns(log, list(visitor = visitor, time = time, page = page))
  naming <- visitor_naming(log, columns, key, pseudonyms, cookie)
  who <- view_visitors(log, columns$visitor, cookie)
  times <- view_times(log, columns$time)
  pages <- complete_text(distinct_text(log, columns$page), "page")
  links <- if (method == "referrer") referrer_codes(log, pages) else list(integer(), integer())
  found <- call_core(
    core_split_sessions,
    who$codes,
    length(who$labels),
    times,
    links[[1]],
    links[[2]],
    rule,
    timeout,
    referrer_gap,
    label = "Finding sessions"
  )
  if (is.numeric(last_dwell)) {
    found$dwell[found$imputed] <- last_dwell
  }
  labels <- switch(
    naming,
    numbered = numbered_visitors(length(who$labels), found$hash),
    keyed = visitor_pseudonyms(who$labels, key),
    who$labels
  )
  path <- log[[columns$page]]
  views <- list(
    visitor = structure(who$codes, levels = labels, class = "factor"),
    session = found$session,
    time = times,
    path = if (is.character(path)) path else pages$labels[pages$codes],
    dwell = found$dwell,
    imputed = found$imputed
  )
  hidden <- if (naming != "kept") c("client", "user", "cookie", "agent")
  others <- as.list(log)[!names(log) %in% c(names(views), unlist(columns), hidden)]
  rules <- list(method = method, timeout = timeout, last_dwell = last_dwell, log = found$hash)
  new_sessions(new_table(c(views, others)), rules)
}

check_seconds <- function(x, arg = deparse(substitute(x))) {
  seconds <- if (inherits(x, "difftime")) as.double(x, units = "secs") else x
  check_number(seconds, min = 0, infinite = TRUE, arg = arg)
}

check_last_dwell <- function(last_dwell) {
  if (identical(last_dwell, "mean")) {
    return(last_dwell)
  }
  if (is.character(last_dwell)) {
    stop_lode("{.arg last_dwell} must be \"mean\", NA or a number, not {describe(last_dwell)}.")
  }
  if (isTRUE(is.na(last_dwell))) NA_real_ else check_number(last_dwell, min = 0)
}

# The names of the columns. `visitor` is absent for a log, whose visitors have yet to be found.
view_columns <- function(log, given) {
  usual <- list(
    visitor = paste0(
      c("^(visitor|besucher)", "^(user|customer|member|login|nutzer|benutzer|kunden?)", "^(ip|)"),
      "(id|no|nr|name|number|nummer)?$"
    ),
    time = c("^time$", event_names()$time[1], "^(date|datum)$"),
    page = c("^path$", "^(page|url|uri|seite)(id|name|path|url)?$")
  )
  if (is.null(given$visitor) && "client" %in% names(log) && !"visitor" %in% names(log)) {
    usual$visitor <- NULL
  }
  if (is.null(given$time) && !inherits(log[["time"]], "POSIXt")) {
    refuse_date_and_time(name_keys(names(log)))
  }
  places <- vapply(
    names(usual),
    function(role) {
      if (!is.null(given[[role]])) {
        return(find_column(given[[role]], names(log), role))
      }
      usual_column(names(log), usual[[role]]) %||% NA_integer_
    },
    1L
  )
  open <- names(places)[is.na(places) | duplicated(places)]
  if (length(open) > 0) {
    stop_lode(c(
      "Say which column of {.arg log} holds the {open[1]}, with {.arg {open[1]}}.",
      i = "The columns are {some(quoted(names(log)), 10)}."
    ))
  }
  stats::setNames(as.list(names(log)[places]), names(places))
}

# "numbered", "keyed" or "kept". Sessions that are split anew keep the names that they have.
visitor_naming <- function(log, columns, key, pseudonyms, cookie) {
  named <- is_sessions(log) && identical(columns$visitor, "visitor")
  if (!is.null(cookie) && !is.null(columns$visitor)) {
    stop_lode(
      "{.arg cookie} has no use, since column {quoted(columns$visitor)} names the visitors."
    )
  }
  if (is.null(key)) {
    return(if (check_flag(pseudonyms) && !named) "numbered" else "kept")
  }
  key_bytes(key)
  if (!check_flag(pseudonyms)) {
    stop_lode("{.arg key} has no use with {.code pseudonyms = FALSE}.")
  }
  if (named) {
    stop_lode("These sessions have named their visitors already. Use {.arg key} on the log itself.")
  }
  "keyed"
}

view_visitors <- function(log, column, cookie) {
  who <- if (is.null(column)) log_identities(log, cookie) else distinct_text(log, column)
  complete_text(who, "visitor")
}

complete_text <- function(text, role) {
  blank <- which(is.na(text$labels) | text$labels == "")
  row <- if (length(blank) > 0) match(TRUE, text$codes %in% blank) else NA
  if (!is.na(row)) {
    stop_lode(c(
      "Row {row} of {.arg log} has no {role}.",
      i = if (role == "page") "{.fn clean_log} removes such rows." else "Remove such rows."
    ))
  }
  text
}

view_times <- function(log, name) {
  column <- log[[name]]
  if (is.character(column) || is.factor(column)) {
    stop_lode("Column {quoted(name)} holds text. Convert it to date-times with {.fn as.POSIXct}.")
  }
  seconds <- seconds_column(log, name)
  if (inherits(column, "POSIXct") && is.double(column)) {
    return(column)
  }
  .POSIXct(seconds, attr(column, "tzone")[1] %||% "UTC")
}

# The codes of the pages and of the referrers: -1 for none, and 0 for one that is not a page.
referrer_codes <- function(log, pages) {
  if (!"referrer" %in% names(log)) {
    stop_lode("The method \"referrer\" needs a column \"referrer\" in {.arg log}.")
  }
  referrers <- distinct_text(log, "referrer")
  codes <- match(referrers$labels, pages$labels, 0L)
  codes[referrers$labels %in% c(NA, "", "-")] <- -1L
  if (nrow(log) > 1 && !any(codes > 0)) {
    warn_lode(c(
      "No referrer is a page of {.arg log}, so nearly every request starts a session.",
      i = "{.code clean_log(site = )} turns referrers into paths. Without any, use a timeout."
    ))
  }
  list(pages$codes, codes[referrers$codes])
}
