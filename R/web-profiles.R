#' Non-obvious user profiles
#'
#' Infers each visitor's interest in the site's topics, from 0 to 1, from how long they stay on
#' which pages and from what they do there. `update()` adds later sessions, and [add_feedback()]
#' compares the profiles with what visitors say of themselves.
#'
#' @section Formulas:
#' For each session and topic:
#' * The *duration profile* is the mean weight of the pages viewed, weighted by dwell time.
#' * The *action profile* is the mean weight of the zones acted in, where each action counts by
#'   its own weight.
#' * Their mix is `x = action_share * action + (1 - action_share) * duration`; without actions it is
#'   the duration profile.
#' * The visitor's profile `w` becomes `(n * w + recency * x) / (n + recency)`, where `n` counts
#'   their earlier sessions. With `recency = 1` it is the mean over the sessions.
#'
#' These are after Mushtaq, Werner, Tolle and Zicari (2004) and, for zones and actions, Hoebel,
#' Kaufmann, Tolle and Zicari (2006). The defaults and the conventions are this package's own.
#'
#' @section Conventions:
#' * A page takes the weights of its own row in `topics`, else those of its longest prefix, else the
#'   mean of its zones. Any other page has weight 0 in all topics, but its time counts. So with
#'   `list(sport = "/sport/*", ski = "/sport/ski/*")` a page on skiing counts for `ski` alone; for
#'   both, list its prefix under both.
#' * Without dwell times, or where a session's are all 0, its views count equally. A view whose
#'   dwell is `NA` is left out, and so is a session that has no other.
#' * Sessions are taken in the order of their starts, also across updates. Without a column
#'   `visitor`, each session is a visitor of its own.
#' * Visitors keep the names that the sessions give them. To recognise them in a later log, give
#'   [sessionize()] the same `key`.
#'
#' @param x,newdata Sessions, as [session_features()] takes them.
#' @param topics The topic weights of pages, from 0 to 1: a matrix with pages as row names and a
#'   named column for each topic; a data frame with `path` and such columns; or a named list with
#'   the pages of each topic, which then weigh 1. A name that ends in `*` is a prefix, as in
#'   `"/sport/*"`.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param zones The topic weights of the zones of pages, in the same forms; a data frame has `zone`.
#' @param page_zones A data frame with `path` and `zone`, for pages that `topics` does not describe.
#' @param actions A data frame with the `zone` of each action, perhaps its `weight` (the default is
#'   1), and its `session` or else its `visitor` and `time`. Then it belongs to the visitor's latest
#'   session, unless the last request of that is over 30 minutes ago.
#' @param action_share A number from 0 to 1: the share of the action profile.
#' @param recency A number above 0: how much a new session counts beside each earlier one.
#' @param object Profiles, as `user_profiles()` returns them.
#' @return A list of class `lode_profiles`, with [methods][lode_profiles] to print, plot and
#'   tabulate:
#' * `profiles`: a matrix of visitors by topics. A visitor without sessions has `NA`.
#' * `corrected`, `trust`: see [add_feedback()]. Until then they equal `profiles`, and `NA`.
#' * `sessions`, `duration`: each visitor's number of sessions, and their mean length in seconds.
#' @seealso [cluster_users()]; `vignette("web-profiles", package = "lode")`.
#' @concept Benutzerprofil
#' @concept nicht-offensichtliches Benutzerprofil
#' @concept Interessenprofil
#' @examples
#' views <- data.frame(
#'   visitor = c("ada", "ada", "ada", "bob"),
#'   session = c(1, 1, 2, 3),
#'   path = c("/sport/ski", "/news/", "/sport/", "/news/today"),
#'   dwell = c(60, 40, 30, 10)
#' )
#' profiles <- user_profiles(views, list(sport = "/sport/*", news = "/news/*"))
#' profiles
#' update(profiles, data.frame(visitor = "bob", session = 4, path = "/sport/", dwell = 20))
#' @export
user_profiles <- function(
  x,
  topics = NULL,
  ...,
  zones = NULL,
  page_zones = NULL,
  actions = NULL,
  action_share = 0.5,
  recency = 1
) {
  check_dots_empty(...)
  visits <- as_visits(x)
  fit <- list(
    site = as_site_topics(topics, zones, page_zones),
    action_share = check_number(action_share, 0, 1),
    recency = check_number(recency, min = 0),
    visitors = character(),
    actions = 0
  )
  if (recency == 0) {
    stop_lode("{.arg recency} must be above 0.")
  }
  fit <- add_profile_sessions(fit, visits, actions)
  if (fit$described == 0) {
    stop_lode(c(
      "No page of the sessions has topic weights.",
      i = "They have pages such as {some(quoted(visits$labels), 3)}. A prefix ends in {.code *}."
    ))
  }
  finish_profiles(fit)
}

#' @rdname user_profiles
#' @export
update.lode_profiles <- function(object, newdata, ..., actions = NULL) {
  check_dots_empty(...)
  fit <- current(object)
  visits <- as_visits(newdata, "newdata")
  if (is.null(visits$visitor)) {
    stop_lode("{.arg newdata} needs the column {.code visitor}, to say whose sessions these are.")
  }
  if (
    !identical(session_clock(visits), fit$clock) ||
      is.null(visits$dwell) != is.null(fit$views$dwell)
  ) {
    stop_lode("{.arg newdata} must have times and dwell times just as the earlier sessions did.")
  }
  if (nlevels(visits$visitor) >= 20 && !any(levels(visits$visitor) %in% fit$visitors)) {
    warn_lode(c(
      "No visitor in {.arg newdata} has a profile yet.",
      i = "Pseudonyms last from one log to the next only if `sessionize()` gets the same `key`."
    ))
  }
  finish_profiles(add_profile_sessions(fit, visits, actions))
}

# "none", "number" or "time".
session_clock <- function(visits) {
  if (is.null(visits$start)) {
    "none"
  } else if (inherits(visits$start, c("POSIXt", "Date"))) {
    "time"
  } else {
    "number"
  }
}

# Appends sessions to `history` (`who`, `time`, `duration` and the matrix `scores`) and to `views`,
# both in the order of arrival. Without a clock, a session's time is its number.
add_profile_sessions <- function(fit, visits, actions) {
  count <- length(visits$ids)
  visits$visitor <- visits$visitor %||%
    structure(seq_len(count), levels = make.unique(value_labels(visits$ids)), class = "factor")
  pages <- page_topics(visits$labels, fit$site)
  scores <- mean_topics(visits$offsets, visits$pages, visits$dwell, pages$weights)
  if (!is.null(actions)) {
    scores <- mix_in_actions(scores, visits, actions, fit$site, fit$action_share)
    fit$actions <- fit$actions + nrow(actions)
  }
  fit$clock <- session_clock(visits)
  fit$visitors <- union(fit$visitors, levels(visits$visitor))
  old <- fit$history
  who <- match(levels(visits$visitor), fit$visitors)[visits$visitor]
  time <- if (fit$clock == "none") {
    length(old$who) + seq_len(count)
  } else {
    seconds_column(visits, "start")
  }
  if (!is.null(old)) {
    again <- which(old$time[latest_before(who, time, old$who, old$time)] == time)
    if (length(again) > 0) {
      stop_lode(
        "The profiles already have these sessions of {.arg newdata}: {some(visits$ids[again])}."
      )
    }
  }
  fit$history <- list(
    who = c(old$who, who),
    time = c(old$time, time),
    duration = c(old$duration, visits$duration %||% dwell_totals(visits)),
    scores = if (is.null(old)) scores else rbind(old$scores, scores)
  )
  fit$described <- sum(fit$described, tabulate(visits$pages + 1L, length(pages$known))[pages$known])
  fit$views <- append_views(fit$views, visits)
  fit
}

dwell_totals <- function(visits) {
  sizes <- diff(visits$offsets)
  run_totals(visits$dwell, seq_along(visits$pages), sizes) %||% rep(NA_real_, length(sizes))
}

append_views <- function(views, visits) {
  if (is.null(views)) {
    return(visits[c("offsets", "pages", "labels", "dwell")])
  }
  labels <- union(views$labels, visits$labels)
  list(
    offsets = c(views$offsets, length(views$pages) + visits$offsets[-1]),
    pages = c(views$pages, match(visits$labels, labels)[visits$pages + 1L] - 1L),
    labels = labels,
    dwell = c(views$dwell, visits$dwell)
  )
}

# Derives all else from the history and the feedback. `steps` has the `rows` of the history that
# count, by visitor and time, and the `profiles` after each.
finish_profiles <- function(fit) {
  history <- fit$history
  rows <- order(history$who, history$time, method = "radix")
  rows <- rows[!is.na(history$scores[rows, 1])]
  if (length(rows) == 0) {
    stop_lode("All dwell times are missing. Let {.fn sessionize} impute them.")
  }
  counts <- tabulate(history$who[rows], length(fit$visitors))
  offsets <- c(0L, cumsum(counts))
  after <- history$scores[rows, , drop = FALSE]
  after[] <- call_core(core_running_profiles, offsets, after, fit$recency)
  fit$steps <- list(rows = rows, profiles = after)
  fit$profiles <- after[replace(offsets[-1], counts == 0, NA), , drop = FALSE]
  rownames(fit$profiles) <- fit$visitors
  fit$sessions <- tabulate(history$who, length(fit$visitors))
  fit$duration <- c(owner_means(history$duration, history$who, length(fit$visitors)))
  new_result(judge_feedback(fit), "lode_profiles")
}

# For each of `count` owners, the means of the columns of `x` over their rows, without missing
# values; NA where there are none. Rows whose `owner` is NA or 0 are nobody's.
owner_means <- function(x, owner, count) {
  x <- as.matrix(x)
  storage.mode(x) <- "double"
  rows <- order(owner, na.last = NA, method = "radix")
  rows <- rows[owner[rows] > 0]
  offsets <- c(0L, cumsum(tabulate(owner, count)))
  means <- matrix(NA_real_, count, ncol(x), dimnames = list(NULL, colnames(x)))
  for (j in seq_len(ncol(x))) {
    column <- x[, j, drop = FALSE]
    means[, j] <- mean_topics(offsets, rows - 1L, 0 * column[rows] + 1, column)
  }
  replace(means, is.na(means), NA)
}

check_profiles <- function(x, arg = "x") {
  if (missing(x) || !inherits(x, "lode_profiles")) {
    stop_lode("{.arg {arg}} must be the result of {.fn user_profiles}.")
  }
  current(x)
}
