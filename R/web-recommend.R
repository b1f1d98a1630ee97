#' Recommend pages, and judge the recommendations
#'
#' `recommend_pages()`, or `predict()`, suggests pages for sessions under way. With `s` the set of a
#' session's last `window` views, a page outside it scores the largest `sqrt(weight * cos(s, P))`
#' over the usage profiles `P`. Pages that no profile has still count in the length of `s`.
#'
#' `evaluate_recommender()` shows the recommender the first `window` views of each session, and
#' compares its answer `R` with the session's other distinct pages `U`. Sessions without such pages
#' are skipped. *Precision* is the share of `R` that is in `U`, *coverage* the share of `U` that is
#' in `R`, and F1 their harmonic mean. Each is averaged over the sessions; precision only over those
#' with a recommendation.
#'
#' Beside it stands a baseline that knows only which pages were in most training sessions. As
#' `"popular"` it names as many pages outside the window as the recommender did; as
#' `"popular, always"`, if `top` is finite, always `top` pages.
#'
#' The score and the measures are after Mobasher, Dai, Luo and Nakagawa (2002). The split into
#' window and rest, and the baseline, are this package's own.
#'
#' @param x,object The result of [usage_profiles()].
#' @param newdata Sessions, as [session_features()] takes them. Evaluate on sessions that the
#'   profiles have not seen: see [split_sessions()].
#' @param window A whole number: how many views the recommender looks at.
#' @param threshold A number from 0 to 1: the least score. `evaluate_recommender()` takes several.
#' @param top A whole number: the most pages for each session. The first in order wins a tie.
#' @param ... For `predict()`, arguments of `recommend_pages()`.
#' @return `recommend_pages()` returns a data frame with `session`, `rank`, `page` and `score`. A
#'   session without a match has no row.
#'
#'   `evaluate_recommender()` returns a list of class `lode_recommendation_scores`, with `print()`
#'   and `plot()`. Its `as.data.frame()` has for each `method` and `threshold` the `precision`,
#'   `coverage` and `f1`, the mean number of `pages` named, and the share of sessions left `empty`.
#' @concept Empfehlungssystem
#' @concept Personalisierung
#' @examples
#' profiles <- usage_profiles(strsplit(c("AB", "ABC", "AC", "ABD"), ""), 1)
#' recommend_pages(profiles, list("A"))
#' evaluate_recommender(profiles, list(c("A", "B", "D", "E")), window = 1, threshold = 0.5)
#' @export
recommend_pages <- function(x, newdata, window = 2, threshold = 0.5, top = Inf) {
  fit <- check_usage(x)
  visits <- as_visits(newdata, "newdata")
  sizes <- diff(visits$offsets)
  last <- sequence(sizes, sizes, -1L) <= check_count(window)
  seen <- sum_by_pair(entry_rows(visits$offsets)[last], visits$pages[last] + 1L)
  labels <- union(sort(fit$weights$page, method = "radix"), visits$labels)
  seen$second <- match(visits$labels, labels)[seen$second]
  found <- score_pages(fit, labels, seen, length(sizes), check_number(threshold, 0, 1), top)
  new_table(list(
    session = visits$ids[entry_rows(found$offsets)],
    rank = sequence(diff(found$offsets)),
    page = labels[found$items + 1L],
    score = found$values
  ))
}

#' @rdname recommend_pages
#' @export
predict.lode_usage <- function(object, newdata, ...) recommend_pages(object, newdata, ...)

# The windows of `count` sessions hold the pairs `seen` of a session and a place in `labels`.
score_pages <- function(fit, labels, seen, count, threshold, top) {
  own <- fit$weights
  call_core(
    core_recommend,
    as_weighted_rows(own$profile, match(own$page, labels), own$weight, nrow(fit$profiles)),
    as_weighted_rows(seen$first, seen$second, rep(1, length(seen$first)), count),
    length(labels),
    threshold,
    check_count(top, infinite = TRUE),
    5e7,
    label = "Recommending",
    on_limit = function(unit) {
      stop_lode(
        "These are over 50 million recommendations. Set {.arg top}, or raise {.arg threshold}.",
        class = "lode_error_limit"
      )
    }
  )
}

#' @rdname recommend_pages
#' @export
evaluate_recommender <- function(x, newdata, window = 2, threshold = 1:10 / 10, top = Inf) {
  fit <- check_usage(x)
  visits <- as_visits(newdata, "newdata")
  if (!is.numeric(threshold) || length(threshold) == 0) {
    stop_lode("{.arg threshold} must be numbers from 0 to 1, not {describe(threshold)}.")
  }
  threshold <- vapply(threshold, check_number, 1, 0, 1, arg = "threshold")
  labels <- Reduce(
    union,
    list(sort(fit$weights$page, method = "radix"), fit$popular, visits$labels)
  )
  task <- recommendation_task(visits, labels, check_count(window))
  count <- length(task$wanted)
  found <- score_pages(fit, labels, task$seen, count, min(threshold), top)
  owner <- entry_rows(found$offsets)
  hit <- (owner + as.double(count) * found$items) %in% task$keys
  baseline <- popular_places(task, match(labels, fit$popular), length(fit$popular))
  popular <- function(method, threshold, named) {
    named <- pmin(named, baseline$available)
    hits <- task$rest$first[which(baseline$places <= named[task$rest$first])]
    recommendation_row(method, threshold, named, tabulate(hits, count), task$wanted)
  }
  rows <- lapply(threshold, function(least) {
    kept <- reaches(found$values, least)
    named <- tabulate(owner[kept], count)
    rbind(
      recommendation_row("profiles", least, named, tabulate(owner[kept & hit], count), task$wanted),
      if (!is.null(fit$popular)) popular("popular", least, named)
    )
  })
  always <- if (!is.null(fit$popular) && top < Inf) popular("popular, always", NA, rep(top, count))
  fields <- list(
    scores = do.call(rbind, c(rows, list(always))),
    sessions = count,
    skipped = length(visits$ids) - count,
    window = window,
    top = top
  )
  new_result(fields, "lode_recommendation_scores")
}

# The sessions that go on to other pages, numbered anew: the pairs of a session and a place in
# `labels` that are `seen` and that are the `rest`, the `keys` of these, and their number, `wanted`.
recommendation_task <- function(visits, labels, window) {
  owner <- entry_rows(visits$offsets)
  pages <- match(visits$labels, labels)[visits$pages + 1L]
  new <- !duplicated(owner + as.double(length(visits$ids)) * pages)
  early <- sequence(diff(visits$offsets)) <= window
  wanted <- tabulate(owner[new & !early], length(visits$ids))
  if (all(wanted == 0)) {
    stop_lode("No session of {.arg newdata} has a new page after {counted(window, 'view')}.")
  }
  pairs <- function(views) list(first = cumsum(wanted > 0)[owner[views]], second = pages[views])
  rest <- pairs(new & !early)
  list(
    seen = pairs(new & early & wanted[owner] > 0),
    rest = rest,
    keys = rest$first + sum(wanted > 0) * (rest$second - 1),
    wanted = wanted[wanted > 0]
  )
}

# Where each page of the rest stands among the `total` popular pages outside its session's window,
# and how many of these are `available` to each session. `ranks` has the popularity of each label.
popular_places <- function(task, ranks, total) {
  count <- length(task$wanted)
  known <- !is.na(ranks[task$seen$second])
  key <- function(pairs) pairs$first * (total + 1) + ranks[pairs$second]
  seen <- sort(key(task$seen))
  passed <- findInterval(key(task$rest), seen) - findInterval(task$rest$first * (total + 1), seen)
  list(
    places = ranks[task$rest$second] - passed,
    available = total - tabulate(task$seen$first[known], count)
  )
}

recommendation_row <- function(method, threshold, named, hits, wanted) {
  new_table(list(
    method = method,
    threshold = as.double(threshold),
    precision = share_of(sum((hits / named)[named > 0]), sum(named > 0)),
    coverage = mean(hits / wanted),
    f1 = mean(2 * hits / (named + wanted)),
    pages = mean(named),
    empty = mean(named == 0)
  ))
}

#' @export
print.lode_recommendation_scores <- function(x, ...) {
  fit <- current(x)
  say(
    paste("Recommendations from the first", counted(fit$window, "view"), "of "),
    counted(fit$sessions, "session"),
    if (fit$top < Inf) paste(", at most", fit$top, "each"),
    paste0("; ", big(fit$skipped), " more have no further page. Means over the sessions:")
  )
  table <- fit$scores
  table[-1] <- lapply(table[-1], round, 3)
  print_rows(table)
  invisible(x)
}

#' @export
as.data.frame.lode_recommendation_scores <- function(x, ...) current(x)$scores

#' @export
plot.lode_recommendation_scores <- function(x, ...) {
  check_dots_empty(...)
  scores <- current(x)$scores
  measures <- c("precision", "coverage", "f1")
  points <- new_table(list(
    method = factor(rep(scores$method, 3), unique(scores$method)),
    threshold = rep(scores$threshold, 3),
    measure = factor(rep(measures, each = nrow(scores)), measures),
    value = unlist(scores[measures], use.names = FALSE)
  ))
  always <- is.na(points$threshold)
  by_method <- ggplot2::aes(.data$threshold, .data$value, colour = .data$method)
  start_plot(points[!always & !is.na(points$value), ], by_method) +
    ggplot2::geom_point() +
    (if (sum(scores$method == "profiles" & scores$empty < 1) > 1) ggplot2::geom_line()) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$value, colour = .data$method),
      points[always, ]
    ) +
    ggplot2::facet_wrap("measure") +
    ggplot2::scale_colour_manual(NULL, values = unname(palette_lode), drop = FALSE) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::theme(legend.position = "bottom") +
    ggplot2::labs(title = "Quality of the recommendations", y = NULL)
}

#' Split sessions into earlier and later ones
#'
#' A model of browsing should be judged on sessions that come after those it learnt from.
#'
#' @param x Sessions, as [session_features()] takes them. They are ordered by their starts or,
#'   without times, taken as they stand.
#' @param train A number from 0 to 1: the share of the sessions to learn from, rounded down.
#' @return A list with `train` and `test`, each in the form of `x`. No session is divided.
#' @concept Trainingsdaten
#' @concept Testdaten
#' @examples
#' split_sessions(strsplit(c("AB", "ABC", "AC", "ABD"), ""))
#' @export
split_sessions <- function(x, train = 0.7) {
  visits <- as_visits(x)
  count <- length(visits$ids)
  size <- floor(check_number(train, 0, 1) * count * (1 + 1e-12))
  if (size == 0 || size == count) {
    stop_lode("A share of {train} of {counted(count, 'session')} leaves one part empty.")
  }
  early <- replace(logical(count), order(visits$start %||% seq_len(count))[seq_len(size)], TRUE)
  if (!is.data.frame(x)) {
    return(list(train = x[early], test = x[!early]))
  }
  rows <- replace(logical(nrow(x)), visits$rows, rep.int(early, diff(visits$offsets)))
  list(train = x[rows, , drop = FALSE], test = x[!rows, , drop = FALSE])
}
