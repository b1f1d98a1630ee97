#' The sub-paths of sessions as features
#'
#' Describes each session, or each visitor, by its runs of 1 to `max_length` consecutive pages. The
#' value of such a *sub-path* is the time spent on its pages, or the number of its occurrences. The
#' cosine of two of these vectors is the *path angle* of [session_distances()].
#'
#' The feature space is after Shahabi, Zarkesh, Adibi and Shah (1997). It is this package's own
#' choice that overlapping occurrences all count. A sub-path never crosses from one session into
#' the next.
#'
#' @param x Sessions: a data frame with the columns `session` and `path`, and perhaps `dwell`,
#'   `time`, `visitor` and `bytes`, such as `sessionize()` returns. Or a list of character vectors
#'   of pages, or of numeric vectors of seconds that are named by page.
#' @param max_length A whole number from 1 to 20: the most pages of a sub-path.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param value A string: `"dwell"` or `"count"`. The default is dwell if `x` has it.
#' @param by A string: `"session"`, or `"visitor"` to add up each visitor's sessions.
#' @return A data frame with one row for each sub-path that occurs in a session: the `session` (or
#'   `visitor`), the `subpath` as a factor, its `length` and its `value`.
#' @concept Pfad
#' @concept Merkmalsraum
#' @examples
#' session_features(list(c(A = 1, B = 2, C = 3), c(A = 2, B = 2)))
#' @export
session_features <- function(x, max_length = 2, ..., value = NULL, by = "session") {
  check_dots_empty(...)
  visits <- as_visits(x)
  check_choice(by, c("session", "visitor"))
  if (by == "visitor" && is.null(visits$visitor)) {
    stop_lode("{.code by = \"visitor\"} needs a data frame with the column {.code visitor}.")
  }
  owners <- if (by == "visitor") visits$visitor
  found <- subpath_vectors(visits, max_length, subpath_dwell(visits, value), owners)
  places <- found$items + 1L
  table <- list(
    rep.int(levels(owners) %||% visits$ids, diff(found$offsets)),
    structure(places, levels = make.unique(subpath_labels(found, visits)), class = "factor"),
    found$lengths[places],
    found$values
  )
  new_table(stats::setNames(table, c(by, "subpath", "length", "value")))
}

# The dwell that `value` asks for, or NULL for counts.
subpath_dwell <- function(visits, value) {
  value <- value %||% if (is.null(visits$dwell)) "count" else "dwell"
  if (check_choice(value, c("dwell", "count")) == 1) complete_dwell(visits)
}

complete_dwell <- function(visits) {
  if (is.null(visits$dwell)) {
    stop_lode(c(
      "This needs dwell times, but the sessions have none.",
      i = "Give a column {.code dwell}, or seconds that are named by page."
    ))
  }
  if (anyNA(visits$dwell)) {
    stop_lode(
      c(
        "Session {id} has a missing dwell time.",
        i = "Let {.fn sessionize} impute it, or remove the column {.code dwell}."
      ),
      id = visits$ids[findInterval(which(is.na(visits$dwell))[1] - 1, visits$offsets)]
    )
  }
  visits$dwell
}

# Sparse vectors over the sub-paths of `visits`: one for each session or, if `owners` is a factor
# with a value for each session, for each of its levels. A value is the sum of `dwell` or, if that
# is NULL, a count. Vector i has the `items` (sub-paths from 0, rising) and `values` from
# `offsets[i]` to `offsets[i + 1]`. Sub-paths are numbered by length and then by their pages; each
# has its number of pages in `lengths`, and in `starts` a view (from 1) at which it occurs.
subpath_vectors <- function(visits, max_length = 2, dwell = NULL, owners = NULL) {
  max_length <- check_number(max_length, 1, 20, whole = TRUE)
  sizes <- diff(visits$offsets)
  owner <- rep.int(as.integer(owners %||% seq_along(sizes)), sizes)
  left <- sequence(sizes, sizes, -1L)
  views <- seq_along(left)
  codes <- visits$pages
  seconds <- dwell
  parts <- list()
  starts <- list()
  for (span in seq_len(min(max_length, max(sizes)))) {
    longer <- left[views] >= span
    views <- views[longer]
    last <- views + (span - 1L)
    codes <- data.table::frankv(list(codes[longer], visits$pages[last]), ties.method = "dense")
    if (span > 1 && !is.null(dwell)) {
      seconds <- seconds[longer] + dwell[last]
    }
    parts[[span]] <- sum_by_pair(owner[views], codes + (sum(lengths(starts)) - 1L), seconds)
    starts[[span]] <- replace(integer(max(codes)), codes, views)
  }
  joined <- function(name) unlist(lapply(parts, `[[`, name))
  rows <- joined("first")
  sorted <- order(rows, method = "radix")
  list(
    offsets = c(
      0L,
      cumsum(tabulate(rows, if (is.null(owners)) length(sizes) else nlevels(owners)))
    ),
    items = joined("second")[sorted],
    values = joined("sums")[sorted],
    lengths = rep.int(seq_along(starts), lengths(starts)),
    starts = unlist(starts)
  )
}

# The distinct pairs of two integer vectors, in order, and the sums of their `values`; if that is
# NULL, their counts.
sum_by_pair <- function(first, second, values = NULL) {
  sorted <- order(first, second, method = "radix")
  pair <- data.table::rleidv(list(first[sorted], second[sorted]))
  counts <- tabulate(pair, max(0L, pair))
  heads <- sorted[cumsum(counts)]
  sums <- values[heads] %||% as.double(counts)
  if (!is.null(values) && length(heads) < length(sorted)) {
    repeated <- counts[pair] > 1L
    sums[counts > 1L] <- rowsum(values[sorted[repeated]], pair[repeated], reorder = FALSE)
  }
  list(first = first[heads], second = second[heads], sums = sums)
}

subpath_labels <- function(vectors, visits) {
  labels <- visits$labels[visits$pages[vectors$starts] + 1L]
  for (step in seq_len(max(vectors$lengths) - 1L)) {
    longer <- vectors$lengths > step
    following <- visits$labels[visits$pages[vectors$starts[longer] + step] + 1L]
    labels[longer] <- paste(labels[longer], ">", following)
  }
  labels
}
