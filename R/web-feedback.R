#' Feedback, trust and corrected profiles
#'
#' Compares the interests that visitors state with those that [user_profiles()] inferred. Each row
#' of `feedback` is one *round*, and is compared with the visitor's profile at that time.
#'
#' @section Formulas:
#' Comparing the two profiles is after Mushtaq, Werner, Tolle and Zicari (2004). All formulas are
#' this package's own.
#' * A round's *agreement* is 1 minus the mean absolute difference over the topics answered.
#' * *Trust* is a visitor's mean agreement. It measures consistency, not honesty, and is `NA`
#'   without a round that follows a session.
#' * The *corrected profile* is `w + correction * trust * (stated - w)`, from the current profile
#'   `w` and the latest round. Topics not answered in it keep `w`. The correction never enters `w`,
#'   since feedback would then come to agree with itself.
#' * Between two rounds, a topic is `"stable"` if neither the inferred nor the stated interest moves
#'   by more than `tolerance`, a `"confirmed shift"` if both do in the same direction, and otherwise
#'   `"inconsistent"`.
#' * A topic's *bias* is stated minus inferred interest, averaged for each visitor and then over
#'   them. A large one suggests wrong page weights rather than unreliable visitors.
#'
#' @param x Profiles, as [user_profiles()] returns them. Feedback that they have is kept.
#' @param feedback A data frame with `visitor`, perhaps `time`, and a column for some or all of the
#'   topics, with `NA` for no answer. Without `time`, it follows all sessions so far. Name visitors
#'   as the sessions do: see [visitor_pseudonyms()]. One without sessions gets a profile of `NA`.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param points A whole number, if the answers are ratings from 1 to `points`. By default they are
#'   interests from 0 to 1.
#' @param correction A number from 0 to 1: how far full trust moves a profile towards the answers.
#'   The default is 0.5, or the value given before.
#' @param tolerance A number from 0 to 1. The default is 0.1, or the value given before.
#' @return The profiles, with `trust`, `corrected` and `bias`. [as.data.frame()][lode_profiles] has
#'   the tables `"feedback"` and `"shifts"`.
#' @concept Feedback
#' @concept Vertrauen
#' @concept Interessenwechsel
#' @examples
#' topics <- rbind("/" = c(sport = 0.3, news = 0.5))
#' profiles <- user_profiles(list(ada = "/"), topics) |>
#'   add_feedback(data.frame(visitor = "ada", sport = 0.7, news = 0.5))
#' profiles$trust
#' profiles$corrected
#' @export
add_feedback <- function(x, feedback, ..., points = NULL, correction = NULL, tolerance = NULL) {
  check_dots_empty(...)
  fit <- check_profiles(x)
  check_has_columns(if (!missing(feedback)) feedback, "visitor", "feedback")
  old <- fit$feedback
  stated <- stated_interests(feedback, fit$site$names, points)
  visitors <- named_visitors(feedback, fit$visitors, "feedback")
  fit$visitors <- union(fit$visitors, visitors)
  fit$feedback <- list(
    who = c(old$who, match(visitors, fit$visitors)),
    time = c(old$time, feedback_times(feedback, fit)),
    stated = rbind(old$stated, stated),
    correction = check_number(correction %||% old$correction %||% 0.5, 0, 1, arg = "correction"),
    tolerance = check_number(tolerance %||% old$tolerance %||% 0.1, 0, 1, arg = "tolerance")
  )
  finish_profiles(fit)
}

# The column `visitor` as text. A table that knows none of the visitors has other names for them.
named_visitors <- function(table, known, arg) {
  visitors <- value_labels(table[["visitor"]])
  if (anyNA(table[["visitor"]])) {
    stop_lode("{.arg {arg}} has no visitor in row {which(is.na(table[['visitor']]))[1]}.")
  }
  if (!any(visitors %in% known)) {
    stop_lode(c(
      "{.arg {arg}} names none of the visitors, who have names such as {quoted(known[1])}.",
      i = "Give {.fn sessionize} a {.arg key}, and translate logins with {.fn visitor_pseudonyms}."
    ))
  }
  visitors
}

feedback_times <- function(feedback, fit) {
  if (!"time" %in% names(feedback)) {
    return(rep(max(fit$history$time, fit$feedback$time), nrow(feedback)))
  }
  if (session_clock(list(start = feedback[["time"]])) != fit$clock) {
    stop_lode("Column {.code time} of {.arg feedback} needs sessions with times of the same kind.")
  }
  seconds_column(feedback, "time")
}

stated_interests <- function(feedback, topics, points) {
  given <- setdiff(names(feedback), c("visitor", "time"))
  if (length(given) == 0 || !all(given %in% topics)) {
    stop_lode(c(
      "Beside {.code visitor} and {.code time}, {.arg feedback} must have topics, and only those.",
      i = "The topics are {some(quoted(topics), 10)}."
    ))
  }
  ends <- if (is.null(points)) 0:1 else c(1, check_count(points, min = 2))
  answers <- frame_to_matrix(new_table(as.list(feedback)[given]), "feedback")
  outside <- which(rowSums(answers < ends[1] | answers > ends[2], na.rm = TRUE) > 0)
  if (length(outside) > 0) {
    stop_lode(c(
      "Answers in {.arg feedback} must be from {ends[1]} to {ends[2]}, unlike row {outside[1]}.",
      i = "For ratings from 1 to 5, set {.code points = 5}."
    ))
  }
  stated <- matrix(NA_real_, nrow(answers), length(topics), dimnames = list(NULL, topics))
  stated[, given] <- (answers - ends[1]) / diff(ends)
  stated
}

# The rounds with any answer, by visitor and time, each with the profile `inferred` by then.
feedback_rounds <- function(fit) {
  given <- fit$feedback %||%
    list(who = integer(), time = numeric(), stated = fit$steps$profiles[0, , drop = FALSE])
  rows <- order(given$who, given$time, method = "radix")
  rows <- rows[rowSums(!is.na(given$stated))[rows] > 0]
  rounds <- list(who = given$who[rows], time = given$time[rows])
  history <- lapply(fit$history[c("who", "time")], `[`, fit$steps$rows)
  steps <- latest_before(rounds$who, rounds$time, history$who, history$time)
  rounds$stated <- given$stated[rows, , drop = FALSE]
  rounds$inferred <- fit$steps$profiles[steps, , drop = FALSE]
  rounds$agreement <- 1 - rowMeans(abs(rounds$stated - rounds$inferred), na.rm = TRUE)
  rounds$agreement[is.na(steps)] <- NA
  rounds
}

judge_feedback <- function(fit) {
  count <- length(fit$visitors)
  fit$trust <- stats::setNames(rep(NA_real_, count), fit$visitors)
  fit$corrected <- fit$profiles
  if (is.null(fit$feedback)) {
    return(fit)
  }
  rounds <- feedback_rounds(fit)
  fit$trust[] <- owner_means(rounds$agreement, rounds$who, count)
  bias <- colMeans(owner_means(rounds$stated - rounds$inferred, rounds$who, count), na.rm = TRUE)
  fit$bias <- replace(bias, is.na(bias), NA)
  latest <- which(!duplicated(rounds$who, fromLast = TRUE))
  who <- rounds$who[latest]
  own <- fit$profiles[who, , drop = FALSE]
  move <- fit$feedback$correction * fit$trust[who] * (rounds$stated[latest, , drop = FALSE] - own)
  fit$corrected[who, ] <- own + replace(move, is.na(move), 0)
  fit
}

# A table with a row for each topic of each of some rows. `columns` has vectors with a value for
# each of those rows, and `matrices` a column for each topic.
by_topic_table <- function(columns, matrices) {
  topics <- colnames(matrices[[1]])
  new_table(c(
    lapply(columns, rep, each = length(topics)),
    list(topic = factor(rep(topics, nrow(matrices[[1]])), topics)),
    lapply(matrices, function(values) c(t(values)))
  ))
}

feedback_table <- function(fit) {
  rounds <- feedback_rounds(fit)
  table <- by_topic_table(
    list(
      visitor = fit$visitors[rounds$who],
      time = profile_times(rounds$time, fit),
      agreement = rounds$agreement
    ),
    c(rounds[c("stated", "inferred")], list(difference = rounds$stated - rounds$inferred))
  )
  new_table(lapply(table, `[`, !is.na(table$stated)))
}

shifts_table <- function(fit) {
  rounds <- feedback_rounds(fit)
  later <- which(duplicated(rounds$who))
  change <- function(x) x[later, , drop = FALSE] - x[later - 1L, , drop = FALSE]
  table <- by_topic_table(
    list(
      visitor = fit$visitors[rounds$who[later]],
      from = profile_times(rounds$time[later - 1L], fit),
      to = profile_times(rounds$time[later], fit)
    ),
    lapply(rounds[c("stated", "inferred")], change)
  )
  way <- function(change) sign(change) * (abs(change) > fit$feedback$tolerance + 1e-12)
  verdict <- ifelse(way(table$stated) == way(table$inferred), 1 + abs(way(table$stated)), 3)
  table$verdict <- factor(verdict, 1:3, c("stable", "confirmed shift", "inconsistent"))
  new_table(lapply(table, `[`, !is.na(verdict)))
}

profile_times <- function(time, fit) if (fit$clock == "time") .POSIXct(time, "UTC") else time
