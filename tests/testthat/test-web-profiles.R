two_topics <- function(...) `colnames<-`(rbind(...), c("a", "b"))

test_that("duration, action and updated profiles are those worked by hand", {
  topics <- two_topics(p = c(0.8, 0.2), q = c(0, 1), old = c(0.2, 0.6))
  zones <- two_topics(y = c(1, 0), z = c(0, 0.5))
  views <- data.frame(visitor = "u", session = 4, path = c("p", "q"), dwell = c(60, 40))
  actions <- data.frame(session = 4, zone = c("y", "z"), weight = c(3, 1))
  profile <- function(...) c(user_profiles(views, topics, zones = zones, ...)$profiles)
  expect_equal(profile(), c(0.48, 0.52))
  expect_equal(profile(actions = actions, action_share = 1), c(0.75, 0.125))
  expect_equal(profile(actions = actions), c(0.615, 0.3225))
  expect_equal(profile(actions = transform(actions, weight = 0)), c(0.48, 0.52))
  expect_equal(profile(actions = actions[0, ]), c(0.48, 0.52))
  earlier <- data.frame(visitor = "u", session = 1:3, path = "old", dwell = 5)
  updated <- update(user_profiles(earlier, topics, zones = zones), views, actions = actions)
  expect_equal(c(updated$profiles), c(0.30375, 0.530625))
  expect_equal(updated$sessions, 4)
})

test_that("a page takes its own weights, then its longest prefix, then its zones", {
  pages <- c("/s/x", "/s/y", "/s/t/u", "/z", "/other")
  topics <- data.frame(path = c("/s/*", "/s/t/*", "/s/x"), a = c(0.1, 0.2, 0.3))
  fit <- user_profiles(
    as.list(pages),
    topics,
    zones = list(a = "top", b = c("top", "side")),
    page_zones = data.frame(path = c("/z", "/z", "/s/y"), zone = c("top", "side", "top"))
  )
  expect_equal(unname(fit$profiles), cbind(c(0.3, 0.1, 0.2, 0.5, 0), c(0, 0, 0, 1, 0)))
  expect_equal(glance(fit)$described, 0.8)
  expect_equal(c(user_profiles(list("/k"), list(all = "*"))$profiles), 1)
})

test_that("zero, missing and unmapped time follow the conventions", {
  views <- list(c(p = 0, q = 0), c(p = 1, x = 3), c(p = NA, q = 2), c(p = NA_real_))
  fit <- user_profiles(views, list(a = "p", b = "q"))
  expect_equal(unname(fit$profiles), rbind(c(0.5, 0.5), c(0.25, 0), c(0, 1), NA))
  expect_match(printed(fit), "1 more have no dwell")
  expect_equal(unname(cluster_users(fit, 2)$cluster[4]), 0)
})

test_that("profiles equal a loop over the sessions, and updates equal one pass", {
  made <- profiled_portal(15)
  views <- as.data.frame(made$sessions)
  portal <- made$portal
  build <- function(x, ...) user_profiles(x, portal$topics, zones = portal$zones, recency = 2, ...)
  fit <- build(views, actions = portal$actions, action_share = 0.3)
  for (visitor in rownames(fit$profiles)) {
    own <- views[views$visitor == visitor, ]
    w <- n <- 0
    for (s in split(own, own$session)) {
      x <- colSums(portal$topics[s$path, , drop = FALSE] * s$dwell) / sum(s$dwell)
      acts <- portal$actions[portal$actions$visitor == visitor & portal$actions$time %in% s$time, ]
      if (nrow(acts) > 0) {
        acted <- colSums(portal$zones[acts$zone, , drop = FALSE] * acts$weight) / sum(acts$weight)
        x <- 0.3 * acted + 0.7 * x
      }
      w <- (n * w + 2 * x) / (n + 2)
      n <- n + 1
    }
    expect_equal(fit$profiles[visitor, ], w)
  }
  whole <- build(views)
  odd <- views$session %% 2 == 1
  stepwise <- update(build(views[odd, ]), views[!odd, ])
  names <- rownames(whole$profiles)
  expect_equal(stepwise$profiles[names, ], whole$profiles)
  distances <- function(x) as.matrix(user_distances(x, c("paths", "change", "duration")))
  expect_equal(distances(stepwise)[names, names], distances(whole))
  expect_lode_error(update(whole, views[odd, ]), "already have these sessions")
  expect_lode_error(update(whole, views[c("visitor", "session", "path")]), "times and dwell")
  late <- transform(portal$actions[1, ], time = time + 1e8)
  expect_warning(build(views, actions = late), "1 action without a session")
})

test_that("trust and the corrected profile are those worked by hand", {
  plain <- profiles_with(rbind(c(0.3, 0.5), c(0.1, 0.1)))
  fit <- add_feedback(plain, data.frame(visitor = c("u1", "new"), a = 0.7, b = 0.5))
  expect_equal(fit$trust, c(u1 = 0.8, u2 = NA, new = NA))
  expect_equal(unname(fit$corrected), rbind(c(0.46, 0.5), 0.1, NA))
  expect_equal(fit$profiles[1:2, ], plain$profiles)
  expect_equal(summary(fit)$bias, c(0.4, 0))
  rated <- add_feedback(plain, data.frame(visitor = "u1", a = 4, b = NA), points = 5)
  expect_equal(rated$corrected["u1", ], c(a = 0.3 + 0.5 * 0.55 * 0.45, b = 0.5))
  silent <- add_feedback(plain, data.frame(visitor = "u1", a = NA))
  expect_equal(silent$corrected, plain$profiles)
})

test_that("rounds meet the profile of their time, and shifts are judged", {
  topics <- rbind(p = c(a = 0, b = 0.5, c = 0.5), q = c(1, 0.5, 0.5))
  views <- data.frame(visitor = "u", session = 1:2, path = c("p", "q"), time = c(10, 30))
  rounds <- data.frame(visitor = "u", time = c(40, 5, 20), a = c(0.5, 1, 0), b = c(0.4, 1, 0.3))
  rounds$c <- c(1, 1, 0.5)
  fit <- add_feedback(user_profiles(views, topics), rounds)
  expect_equal(unname(fit$trust), mean(c(1 - 0.2 / 3, 1 - 0.6 / 3)))
  shifts <- as.data.frame(fit, table = "shifts")
  expect_equal(as.character(shifts$verdict), c("confirmed shift", "stable", "inconsistent"))
  expect_equal(shifts$inferred, c(0.5, 0, 0))
  expect_equal(sum(is.na(tidy(fit, table = "feedback")$inferred)), 3)
  expect_equal(tidy(fit, table = "history")$interest[c(1, 4)], c(0, 0.5))
})

test_that("careless visitors earn less trust, and every table and plot is made", {
  made <- profiled_portal()
  fit <- made$profiles
  people <- made$portal$visitors
  trust <- tapply(fit$trust[people$visitor], people$reliable, mean)
  expect_gt(trust[["TRUE"]], trust[["FALSE"]] + 0.15)
  expect_match(printed(fit), "60 visitors in 6 topics.*Mean trust")
  for (type in c("profiles", "history", "feedback")) {
    expect_gt(nrow(drawn(plot(fit, type))[[1]]), 0)
  }
  expect_gt(nrow(drawn(plot(fit, "history", visitors = 1:3))[[1]]), 0)
  single <- profiles_with(matrix(0.5))
  expect_equal(nrow(drawn(plot(single, "history"))[[1]]), 1)
  expect_equal(nrow(as.data.frame(single, table = "shifts")), 0)
  expect_lode_error(plot(single, "feedback"), "no feedback")
  expect_lode_error(plot(single, visitors = "x"), "names or numbers")
})

test_that("bad topics, actions and feedback are refused", {
  views <- list("/a/b")
  expect_lode_error(user_profiles(views), "`topics` is missing")
  expect_lode_error(user_profiles(views, list(a = "/a/")), "prefix ends in")
  expect_lode_error(user_profiles(views, matrix(1)), "name each path once")
  expect_lode_error(user_profiles(views, data.frame(path = "/a/b", a = 2)), "from 0 to 1")
  expect_lode_error(user_profiles(views, list(a = "*"), recency = 0), "above 0")
  acts <- data.frame(session = 1, zone = "z")
  expect_lode_error(user_profiles(views, list(a = "*"), actions = acts), "zones without")
  fit <- user_profiles(list(u = "/a"), list(a = "*"))
  expect_lode_error(add_feedback(fit, data.frame(visitor = "u", a = 3)), "points = 5")
  expect_lode_error(add_feedback(fit, data.frame(visitor = "u", z = 1)), "topics are")
  expect_lode_error(add_feedback(fit, data.frame(visitor = "v", a = 1)), "visitor_pseudonyms")
  expect_lode_error(add_feedback(fit, data.frame(visitor = "u", a = 1, time = 1)), "same kind")
})
