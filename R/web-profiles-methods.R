#' Use user profiles
#'
#' @param x,object Profiles, as [user_profiles()] returns them.
#' @param ... Must be empty.
#' @param n A whole number: how many visitors to print.
#' @param table A string:
#' * `"visitors"`: each `visitor` with their `sessions`, mean `duration`, `trust` and profile.
#' * `"corrected"`: the same with the corrected profile.
#' * `"history"`: for each session and `topic`, the session's `score` and the `interest` after it.
#' * `"feedback"`: each answer as `stated`, beside the interest `inferred` by then, their
#'   `difference`, and the `agreement` of its round.
#' * `"shifts"`: the changes of both between two rounds, and the `verdict` of [add_feedback()].
#' @param type A string: `"profiles"`; `"history"` for interest over time; or `"feedback"` for
#'   stated against inferred interest.
#' @param visitors A vector of names or numbers: whom to draw. By default the profiles are those of
#'   up to 30 visitors, and the history is the mean score of all sessions, period by period.
#' @return `summary()` has a row for each topic: its `mean` and `sd` over the visitors, for how many
#'   it is the `main` one, and any `bias`. `glance()` has one row. `plot()` returns a ggplot.
#' @name lode_profiles
#' @concept Benutzerprofil
#' @examples
#' profiles <- user_profiles(
#'   list(ada = c("/a" = 60, "/b" = 40), bob = c("/b" = 10)),
#'   list(art = "/a", books = "/b")
#' )
#' summary(profiles)
#' as.data.frame(profiles, table = "history")
#' plot(profiles)
NULL

#' @rdname lode_profiles
#' @export
print.lode_profiles <- function(x, ..., n = 6) {
  fit <- current(x)
  skipped <- length(fit$history$who) - length(fit$steps$rows)
  say(
    "Profiles of ",
    paste(counted(length(fit$visitors), "visitor"), "in", counted(ncol(fit$profiles), "topic")),
    paste0(", from ", counted(length(fit$steps$rows), "session")),
    if (skipped > 0) paste0(" (", big(skipped), " more have no dwell time)")
  )
  say(
    if (is.null(fit$views$dwell)) "Views count equally" else "Views count by dwell time",
    if (fit$actions > 0) paste0("; actions have a share of ", fit$action_share),
    paste0("; recency ", fit$recency, ". "),
    percent(fit$described / length(fit$views$pages)),
    " of the views are of pages with topic weights."
  )
  unseen <- colnames(fit$profiles)[colSums(fit$profiles, na.rm = TRUE) == 0]
  if (length(unseen) > 0) {
    say("Nobody shows interest in ", some(quoted(unseen)), ". Are the pages named rightly?")
  }
  rated <- !is.na(fit$trust)
  if (any(rated)) {
    say(
      "Mean trust: ",
      short(mean(fit$trust[rated])),
      ", over ",
      counted(sum(rated), "visitor"),
      "."
    )
  }
  table <- as.data.frame(x)
  table[-(1:2)] <- lapply(table[-(1:2)], round, 3)
  print_cluster_table(table[c(TRUE, !vapply(table[-1], function(v) all(is.na(v)), NA))], n)
  invisible(x)
}

#' @rdname lode_profiles
#' @export
as.data.frame.lode_profiles <- function(x, ..., table = "visitors") {
  fit <- current(x)
  check_choice(table, c("visitors", "corrected", "history", "feedback", "shifts"))
  own <- c(list(visitor = fit$visitors), lapply(fit[c("sessions", "duration", "trust")], unname))
  switch(
    table,
    visitors = new_table(c(own, matrix_columns(fit$profiles, names(own)))),
    corrected = new_table(c(own, matrix_columns(fit$corrected, names(own)))),
    history = history_table(fit),
    feedback = feedback_table(fit),
    shifts = shifts_table(fit)
  )
}

#' @rdname lode_profiles
#' @export
tidy.lode_profiles <- function(x, ..., table = "visitors") {
  check_dots_empty(...)
  as.data.frame(x, table = table)
}

history_table <- function(fit, steps = seq_along(fit$steps$rows)) {
  rows <- fit$steps$rows[steps]
  by_topic_table(
    list(
      visitor = fit$visitors[fit$history$who[rows]],
      time = profile_times(fit$history$time[rows], fit)
    ),
    list(
      score = fit$history$scores[rows, , drop = FALSE],
      interest = fit$steps$profiles[steps, , drop = FALSE]
    )
  )
}

#' @rdname lode_profiles
#' @export
summary.lode_profiles <- function(object, ...) {
  check_dots_empty(...)
  fit <- current(object)
  known <- fit$profiles[!is.na(fit$profiles[, 1]), , drop = FALSE]
  new_table(c(
    list(
      topic = colnames(known),
      mean = unname(colMeans(known)),
      sd = unname(apply(known, 2, stats::sd)),
      main = tabulate(max.col(known, "first")[rowSums(known) > 0], ncol(known))
    ),
    if (!is.null(fit$bias)) list(bias = unname(fit$bias))
  ))
}

#' @rdname lode_profiles
#' @export
glance.lode_profiles <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(list(
    visitors = length(fit$visitors),
    topics = ncol(fit$profiles),
    sessions = length(fit$history$who),
    described = fit$described / length(fit$views$pages),
    rated = sum(!is.na(fit$trust))
  ))
}

#' @rdname lode_profiles
#' @export
plot.lode_profiles <- function(x, type = "profiles", ..., visitors = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  check_choice(type, c("profiles", "history", "feedback"))
  who <- if (is.character(visitors) || is.factor(visitors)) {
    match(visitors, fit$visitors)
  } else {
    visitors
  }
  if (!is.null(who) && (length(who) == 0 || !all(who %in% seq_along(fit$visitors)))) {
    stop_lode(
      "{.arg visitors} must be names or numbers of the {big(length(fit$visitors))} visitors."
    )
  }
  switch(
    type,
    profiles = plot_profile_tiles(fit, unique(who)),
    history = if (is.null(who)) plot_site_interest(fit) else plot_visitor_interest(fit, who),
    feedback = plot_feedback(fit, who)
  )
}

plot_profile_tiles <- function(fit, who) {
  if (is.null(who)) {
    who <- which(!is.na(fit$profiles[, 1]))
    who <- who[spread_rows(length(who), 30)]
    shown <- fit$profiles[who, , drop = FALSE]
    strongest <- apply(shown, 1, max)
    who <- who[order(strongest == 0, max.col(shown, "first"), -strongest)]
  }
  cells <- by_topic_table(
    list(visitor = factor(fit$visitors[who], rev(fit$visitors[who]))),
    list(interest = fit$profiles[who, , drop = FALSE])
  )
  start_plot(cells, ggplot2::aes(.data$topic, .data$visitor, fill = .data$interest)) +
    ggplot2::geom_tile(colour = "white") +
    ggplot2::scale_fill_gradient(low = "grey96", high = palette_lode[["blue"]], limits = c(0, NA)) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = 45 * (ncol(fit$profiles) > 8))) +
    ggplot2::scale_y_discrete(labels = function(names) clip_text(names, 24)) +
    ggplot2::labs(
      title = "User profiles",
      x = NULL,
      y = NULL,
      caption = if (length(who) < length(fit$visitors)) {
        paste("Showing", length(who), "of", big(length(fit$visitors)), "visitors.")
      }
    )
}

plot_interest_lines <- function(points, fit, subtitle) {
  topics <- ncol(fit$profiles)
  joined <- duplicated(points[c("visitor", "topic")]) |
    duplicated(points[c("visitor", "topic")], fromLast = TRUE)
  start_plot(points, ggplot2::aes(.data$time, .data$interest, colour = .data$topic)) +
    ggplot2::geom_point(size = 1) +
    ggplot2::geom_line(data = points[joined, ]) +
    (if (topics <= length(palette_lode)) {
      ggplot2::scale_colour_manual(values = unname(palette_lode), drop = FALSE)
    }) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(
      title = "Interest over time",
      subtitle = subtitle,
      x = if (fit$clock == "none") "session" else NULL
    )
}

plot_site_interest <- function(fit) {
  time <- fit$history$time
  count <- min(30, ceiling(2 * length(time)^0.25))
  period <- findInterval(time, seq(min(time), max(time), length.out = count + 1), all.inside = TRUE)
  points <- by_topic_table(
    list(
      visitor = rep("all", count),
      time = profile_times(c(owner_means(time, period, count)), fit)
    ),
    list(interest = owner_means(fit$history$scores, period, count))
  )
  plot_interest_lines(points[!is.na(points$interest), ], fit, "The mean score of all sessions")
}

plot_visitor_interest <- function(fit, who) {
  steps <- which(fit$history$who[fit$steps$rows] %in% who)
  if (length(steps) == 0) {
    stop_lode("These {.arg visitors} have no sessions.")
  }
  answers <- feedback_table(fit)
  answers <- answers[answers$visitor %in% fit$visitors[who], ]
  subtitle <- paste0(
    "The profile after each session",
    if (nrow(answers) > 0) "; crosses are feedback"
  )
  plot_interest_lines(history_table(fit, steps), fit, subtitle) +
    ggplot2::geom_point(ggplot2::aes(y = .data$stated), answers, shape = 4, show.legend = FALSE) +
    ggplot2::facet_wrap("visitor", labeller = ggplot2::as_labeller(function(x) clip_text(x, 24)))
}

plot_feedback <- function(fit, who) {
  answers <- feedback_table(fit)
  chosen <- is.null(who) | answers$visitor %in% fit$visitors[who]
  answers <- answers[chosen & !is.na(answers$inferred), ]
  if (nrow(answers) == 0) {
    stop_lode("There is no feedback to compare. Add some with {.fn add_feedback}.")
  }
  shown <- answers[spread_rows(nrow(answers), 10000), ]
  start_plot(shown, ggplot2::aes(.data$inferred, .data$stated)) +
    geom_rows(nrow(shown), colour = palette_lode[["blue"]]) +
    ggplot2::geom_abline(colour = "grey45") +
    ggplot2::facet_wrap("topic") +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1)) +
    ggplot2::coord_cartesian(0:1, 0:1) +
    ggplot2::labs(
      title = "Stated and inferred interest",
      subtitle = "On the line, the two agree",
      caption = if (nrow(shown) < nrow(answers)) {
        paste("Showing", big(nrow(shown)), "of", big(nrow(answers)), "answers.")
      }
    )
}
