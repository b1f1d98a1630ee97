#' Simulate the visitors of a web portal
#'
#' Makes an access log whose truth is known: who the visitors are, what interests them, and which
#' group they belong to. Use it to learn the methods, or to see whether one finds what is there. The
#' model is this package's own, and real visitors are far less tidy.
#'
#' @section The model:
#' The portal has six topics, each with an index and twelve articles in three sections. Each group
#' of visitors has a main topic (60% of its interest) and a second one (20%), and its members vary
#' around that. A visitor has at most one session a day. A session mostly follows the articles of a
#' topic in order, now and then turns to a topic drawn by interest, and dwells longer where the
#' interest is greater. Later groups have longer sessions.
#'
#' Each page has a main zone about its topic, and a teaser zone about another. Visitors act in them
#' according to their interests. Registered visitors state their interests three times, on a scale
#' of five points; a fifth of them answer at random. The log also has images and style sheets,
#' failed requests and robots. All addresses are from the ranges reserved for documentation.
#'
#' A visitor adds about 50 lines with the defaults. Call [set.seed()] first to repeat a simulation.
#'
#' @section The bundled log:
#' `system.file("extdata", "simulated-portal.log.gz", package = "lode")` is the file of
#' `set.seed(1); simulate_portal(file = )`. It describes no real person or site.
#'
#' @param visitors A whole number: how many people visit.
#' @param groups A whole number from 1 to 6: how many groups they form.
#' @param ... Must be empty.
#' @param days A whole number: the length of the log, from 1 March 2024.
#' @param sessions A number: on how many days a visitor means to come, on average.
#' @param registered A number from 0 to 1: the share of visitors who log in.
#' @param shifting A number from 0 to 1: the share whose main topic changes halfway through.
#' @param file A string: where to write the log, in the Combined format. It is compressed if the
#'   name ends in `.gz`, and replaces a file of that name.
#' @param malformed A whole number: how many lines that are cut short `file` also gets.
#' @return A list of class `lode_portal`, which `as.data.frame()` turns into its `visitors`:
#' * `log`: the requests, as [read_access_log()] gives them.
#' * `visitors`: a data frame with each `visitor`, their `group`, whether they are `registered`,
#'   have `shifted` and give `reliable` feedback, their number of `sessions`, and for the registered
#'   their `age`, `country` and `consent` to be contacted.
#' * `interests`, `later_interests`: matrices of visitors by topics, before and after `shift_time`.
#' * `views`: a data frame of the true page views, with `visitor`, `session`, `time`, `path` and
#'   `dwell`, that of last pages included.
#' * `topics`, `zones`: matrices with the topic weights of each page and of each zone.
#' * `page_zones`: a data frame with each `path` and `zone`.
#' * `actions`: a data frame with `visitor`, `time`, `path`, `zone` and `weight`.
#' * `feedback`: a data frame with `visitor`, `time`, and for each topic the stated interest from 0
#'   to 1, or `NA`.
#'
#' Visitors are named as by `sessionize(pseudonyms = FALSE)`. For sessions made with a key,
#' [visitor_pseudonyms()] translates the names.
#' @concept Simulation
#' @concept Webportal
#' @examples
#' set.seed(1)
#' portal <- simulate_portal(visitors = 50)
#' portal
#' sessionize(clean_log(portal$log), pseudonyms = FALSE)
#' @export
simulate_portal <- function(
  visitors = 200,
  groups = 4,
  ...,
  days = 28,
  sessions = 5,
  registered = 0.7,
  shifting = 0.1,
  file = NULL,
  malformed = 3
) {
  check_dots_empty(...)
  visitors <- check_count(visitors)
  groups <- check_count(groups, max = length(portal_topics))
  days <- check_count(days, max = 36500)
  sessions <- check_number(sessions, min = 1)
  malformed <- check_count(malformed, min = 0, max = 1000)
  if (visitors * sessions > 1e7) {
    stop_lode(
      "{.arg visitors} times {.arg sessions} must be at most 10 million, some 100 million lines.",
      class = "lode_error_limit"
    )
  }
  if (!is.null(file)) {
    check_string(file)
  }
  site <- portal_site()
  people <- portal_people(visitors, groups, check_number(registered, 0, 1))
  people <- shift_interests(people, check_number(shifting, 0, 1))
  people$shift_time <- portal_start + 86400 * days / 2
  views <- portal_views(people, site, days, sessions)
  people$table$sessions <- tabulate(views$who[is.na(views$from)], visitors)
  requests <- portal_requests(views, people, site, days)
  if (!is.null(file)) {
    as_file_error(file, write_portal_log(requests, file, malformed), "written")
  }
  fields <- list(
    log = portal_log(requests),
    visitors = people$table,
    interests = people$interests,
    later_interests = people$later,
    shift_time = .POSIXct(people$shift_time, "UTC"),
    views = new_table(list(
      visitor = people$table$visitor[views$who],
      session = views$session,
      time = .POSIXct(views$time, "UTC"),
      path = site$paths[views$page],
      dwell = views$dwell
    )),
    topics = site$topics,
    zones = site$zones,
    page_zones = new_table(list(path = rep(site$paths, 2), zone = rownames(site$zones))),
    actions = portal_actions(views, people, site),
    feedback = portal_feedback(people, days)
  )
  new_result(fields, "lode_portal")
}

portal_topics <- c("news", "sport", "travel", "science", "culture", "finance")

# 1 March 2024, midnight UTC.
portal_start <- 1709251200

# Page 1 is the home page. Then each topic has its index and twelve articles.
portal_page <- function(topic, article) 2L + 13L * (topic - 1L) + article

portal_site <- function() {
  sections <- rep(c("latest", "reports", "guides"), each = 4)
  articles <- c("", paste0(sections, "/", 1:4, ".html"))
  paths <- c("/", paste0("/", rep(portal_topics, each = 13), "/", articles))
  topic <- rep(1:6, each = 13)
  teaser <- (topic + rep(0:12, 6) %% 5L) %% 6L + 1L
  weights <- function(topic) rbind(1 / 6, diag(6)[topic, ])
  topics <- 0.9 * weights(topic) + 0.1 * weights(teaser)
  dimnames(topics) <- list(paths, portal_topics)
  zones <- rbind(weights(topic), weights(teaser))
  dimnames(zones) <- list(paste0(paths, rep(c("#main", "#teaser"), each = 79)), portal_topics)
  list(paths = paths, topics = topics, zones = zones, topic = c(NA, topic), teaser = c(NA, teaser))
}

portal_chance <- function(count, chance) stats::runif(count) < chance

portal_people <- function(count, groups, registered) {
  group <- rep_len(seq_len(groups), count)[sample.int(count)]
  shape <- matrix(0.05, count, 6)
  shape[cbind(seq_len(count), group)] <- 0.6
  shape[cbind(seq_len(count), (group + 2L) %% 6L + 1L)] <- 0.2
  interests <- matrix(stats::rgamma(6 * count, 60 * shape), count)
  known <- portal_chance(count, registered)
  client <- portal_address(seq_len(count))
  agent <- sample.int(4, count, replace = TRUE)
  login <- ifelse(known, sprintf("user%0*d", nchar(as.integer(count)), seq_len(count)), NA)
  visitor <- ifelse(known, login, paste(client, portal_agents[agent]))
  if_known <- function(values) replace(values, !known, NA)
  table <- list(
    visitor = visitor,
    group = group,
    registered = known,
    reliable = if_known(portal_chance(count, 0.8)),
    age = if_known(pmax(18, round(stats::rnorm(count, 24 + 6 * group, 8)))),
    country = if_known(sample(c("AT", "CH", "DE", "GB"), count, replace = TRUE)),
    consent = if_known(portal_chance(count, 0.8))
  )
  list(
    table = new_table(table),
    interests = structure(interests / rowSums(interests), dimnames = list(visitor, portal_topics)),
    client = client,
    agent = agent,
    login = as.character(login)
  )
}

# Some visitors swap their interest in their main topic for that in the next.
shift_interests <- function(people, share) {
  people$table$shifted <- portal_chance(nrow(people$table), share)
  who <- which(people$table$shifted)
  old <- cbind(who, people$table$group[who])
  new <- cbind(who, people$table$group[who] %% 6L + 1L)
  people$later <- people$interests
  people$later[rbind(old, new)] <- people$interests[rbind(new, old)]
  people
}

# The interest of visitors `who` in a `topic` at a `time`.
portal_interest <- function(people, who, topic, time) {
  cells <- who + nrow(people$interests) * (topic - 1)
  interest <- people$interests[cells]
  late <- which(time > people$shift_time)
  interest[late] <- people$later[cells[late]]
  interest
}

draw_portal_topics <- function(people, who, time) {
  left <- stats::runif(length(who))
  topic <- rep.int(1L, length(who))
  for (passed in 1:5) {
    left <- left - portal_interest(people, who, passed, time)
    topic <- topic + (left > 0)
  }
  topic
}

# All sessions take their steps together. One lasts at most 30 views of 300 seconds and starts
# between 5 and 21 o'clock, so that it ends hours before the visitor's next.
portal_views <- function(people, site, days, sessions) {
  count <- nrow(people$table)
  who <- rep.int(seq_len(count), 1 + stats::rpois(count, sessions - 1))
  day <- sample.int(days, length(who), replace = TRUE) - 1
  time <- portal_start + 86400 * day + round(3600 * (5 + 16 * stats::rbeta(length(who), 2.5, 2)))
  kept <- which(!duplicated(who * days + day))
  kept <- kept[order(time[kept])]
  now <- list(who = who[kept], session = seq_along(kept), time = time[kept])
  now$from <- rep(NA_integer_, length(kept))
  now$page <- portal_page(draw_portal_topics(people, now$who, now$time), 0L)
  now$page[portal_chance(length(kept), 0.4)] <- 1L
  steps <- list()
  while (length(now$who) > 0 && length(steps) < 30) {
    interest <- portal_interest(people, now$who, site$topic[now$page], now$time)
    usual <- replace(15 + 80 * interest, now$page == 1L, 10)
    now$dwell <- pmin(ceiling(stats::rlnorm(length(usual), log(usual), 0.5)), 300)
    steps[[length(steps) + 1]] <- now
    stays <- portal_chance(length(usual), 0.78 + 0.02 * people$table$group[now$who])
    now <- next_portal_views(lapply(now, `[`, stays), people, site)
  }
  views <- data.table::rbindlist(steps)
  lapply(views, `[`, order(views$time, method = "radix"))
}

next_portal_views <- function(now, people, site) {
  count <- length(now$who)
  now$time <- now$time + now$dwell
  now$from <- now$page
  article <- (now$page - 2L) %% 13L %% 12L + 1L
  jumps <- which(portal_chance(count, 0.3))
  article[jumps] <- sample.int(12, length(jumps), replace = TRUE)
  now$page <- portal_page(site$topic[now$from], article)
  turns <- which(now$from == 1L | portal_chance(count, 0.3))
  now$page[turns] <- portal_page(draw_portal_topics(people, now$who[turns], now$time[turns]), 0L)
  now
}

portal_actions <- function(views, people, site) {
  acts <- function(topics) {
    interest <- portal_interest(people, views$who, topics[views$page], views$time)
    which(portal_chance(length(interest), 0.4 * interest))
  }
  main <- acts(site$topic)
  rows <- c(main, acts(site$teaser))
  zone <- views$page[rows] + length(site$paths) * (seq_along(rows) > length(main))
  zone <- zone[order(rows)]
  rows <- sort(rows)
  new_table(list(
    visitor = people$table$visitor[views$who[rows]],
    time = .POSIXct(views$time[rows], "UTC"),
    path = site$paths[views$page[rows]],
    zone = rownames(site$zones)[zone],
    weight = sample(c(1, 3), length(rows), replace = TRUE, prob = c(0.8, 0.2))
  ))
}

portal_feedback <- function(people, days) {
  who <- rep(which(people$table$registered), 3)
  time <- portal_start + 86400 * days * rep(1:3, each = length(who) / 3) / 3
  stated <- lapply(stats::setNames(1:6, portal_topics), function(topic) {
    value <- portal_interest(people, who, topic, time) + stats::rnorm(length(who), sd = 0.05)
    careless <- !people$table$reliable[who]
    value[careless] <- stats::runif(sum(careless))
    replace(round(4 * pmin(pmax(value, 0), 1)) / 4, portal_chance(length(who), 0.1), NA)
  })
  new_table(c(list(visitor = people$table$visitor[who], time = .POSIXct(time, "UTC")), stated))
}

#' @export
print.lode_portal <- function(x, ...) {
  portal <- current(x)
  people <- portal$visitors
  say(
    "Simulated portal: ",
    paste(counted(nrow(people), "visitor"), "in", counted(max(people$group), "group")),
    paste(",", counted(sum(people$sessions), "session")),
    paste(",", counted(nrow(portal$views), "page view")),
    paste(" and", counted(nrow(portal$log), "request")),
    time_span(portal$log$time),
    "."
  )
  say("Mean interests before any shift:")
  means <- round(group_interests(portal), 2)
  print_rows(new_table(c(list(group = seq_len(nrow(means))), matrix_columns(means))))
  say("Parts: ", toString(names(portal)), ".")
  invisible(x)
}

group_interests <- function(portal) {
  rowsum(portal$interests, portal$visitors$group) / tabulate(portal$visitors$group)
}

#' @export
as.data.frame.lode_portal <- function(x, ...) current(x)$visitors

#' @export
plot.lode_portal <- function(x, ...) {
  check_dots_empty(...)
  means <- group_interests(current(x))
  bars <- new_table(list(
    group = paste("group", row(means)),
    topic = factor(portal_topics[col(means)], rev(portal_topics)),
    interest = c(means)
  ))
  start_plot(bars, ggplot2::aes(.data$interest, .data$topic)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]]) +
    ggplot2::facet_wrap("group") +
    ggplot2::labs(title = "True interests of the simulated groups", x = "mean interest", y = NULL)
}
