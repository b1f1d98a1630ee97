test_that("the mixed distance is that worked by hand", {
  fit <- profiles_with(rbind(c(0.3, 0.5), c(0.7, 0.5), 0), c(3, 7, 13))
  personal <- data.frame(visitor = c("u1", "u2"), country = c("DE", "AT"))
  d <- user_distances(fit, c("topics", "sessions", "personal"), personal = personal)
  expect_equal(c(d), c(1.6 / 3, 0.7, 0.6))
  expect_equal(c(user_distances(fit, "personal", personal = personal)), c(1, 1, 1))
  expect_equal(c(user_distances(profiles_with(diag(2)), "sessions")), 0)
})

test_that("all seven parameters equal their definitions", {
  made <- profiled_portal(21)
  fit <- made$profiles
  views <- as.data.frame(made$sessions)
  names <- rownames(fit$profiles)
  personal <- made$portal$visitors[c("visitor", "age", "country")]
  own <- personal[match(names, personal$visitor), ]
  history <- as.data.frame(fit, table = "history")
  late <- as.double(history$time) > mean(range(as.double(views$time)))
  means <- tapply(history$score, list(history$visitor, history$topic, late), mean)
  change <- means[names, 1:6, 2] - means[names, 1:6, 1]
  paths <- unclass(xtabs(value ~ visitor + subpath, session_features(views, by = "visitor")))[
    names,
  ]
  lengths <- tapply(as.double(views$time), views[c("visitor", "session")], \(t) diff(range(t)))
  duration <- rowMeans(lengths, na.rm = TRUE)[names]
  count <- rowSums(!is.na(lengths))[names]
  weights <- c(
    topics = 3,
    change = 1,
    trust = 2,
    paths = 1.5,
    duration = 1,
    sessions = 0.5,
    personal = 2
  )
  pair <- function(i, j) {
    gap <- function(x) abs(x[i] - x[j]) / diff(range(x, na.rm = TRUE))
    blocks <- c(
      mean(abs(fit$corrected[i, ] - fit$corrected[j, ])),
      mean(abs(change[i, ] - change[j, ])) / 2,
      abs(fit$trust[i] - fit$trust[j]),
      1 - sum(paths[i, ] * paths[j, ]) / sqrt(sum(paths[i, ]^2) * sum(paths[j, ]^2)),
      gap(duration),
      gap(count),
      mean(c(gap(own$age), own$country[i] != own$country[j]))
    )
    weighted.mean(blocks, weights, na.rm = TRUE)
  }
  d <- user_distances(fit, weights, personal = personal)
  expect_equal(c(d), c(as.dist(outer(1:21, 1:21, Vectorize(pair)))))
  groups <- cluster_users(fit, 3, weights, personal = personal)
  to_medoids <- as.matrix(d)[, groups$medoids]
  expect_equal(groups$cluster, apply(to_medoids, 1, which.min))
  expect_equal(groups$cost, sum(apply(to_medoids, 1, min)))
  expect_equal(predict(groups, fit, personal = personal), groups$cluster)
  expect_reproducible(function() cluster_users(fit, 3, weights, personal = personal))
})

test_that("clustering recovers the simulator's groups", {
  made <- profiled_portal(200)
  people <- made$portal$visitors
  steady <- people[!people$shifted & people$sessions >= 3, ]
  withr::local_seed(1)
  for (by in list("topics", c("topics", "paths"))) {
    fit <- cluster_users(made$profiles, 4, by)
    expect_gt(evaluate_agreement(fit$cluster[steady$visitor], steady$group)$ari, 0.85)
    expect_equal(predict(fit, made$profiles), fit$cluster)
    expect_equal(
      unname(fit$centers),
      unname(rowsum(made$profiles$corrected, fit$cluster) / fit$size)
    )
  }
  expect_match(printed(fit), "4 clusters of 200 visitors, by topics, paths")
  expect_equal(nrow(drawn(plot(fit))[[1]]), 24)
  expect_equal(nrow(drawn(plot(fit, "visitors"))[[1]]), 200)
  expect_named(as.data.frame(fit), c("visitor", "cluster"))
  by_trust <- cluster_users(made$profiles, 2, "trust")
  expect_equal(by_trust$cluster == 0, is.na(made$profiles$trust))
  expect_equal(tidy(by_trust)$size[3], sum(!people$registered))
})

test_that("many visitors are clustered on samples, and new ones by their paths", {
  withr::local_seed(1)
  kind <- sample(3, 4000, replace = TRUE)
  views <- data.frame(session = rep(1:4000, each = 2), path = paste0(rep(kind, each = 2), 1:2))
  fit <- cluster_users(user_profiles(views, list(a = "1*")), 3, "paths")
  expect_match(fit$search, "samples")
  expect_equal(partition(fit$cluster), partition(kind))
  new <- user_profiles(list(c("0", "32"), c("11", "9")), list(a = "1*"))
  expect_equal(unname(predict(fit, new)), unname(fit$cluster[match(c(3, 1), kind)]))
})

test_that("parameters that cannot be used are refused", {
  fit <- profiles_with(diag(3))
  expect_lode_error(cluster_users(fit, 4), "only 3 distinct")
  expect_lode_error(cluster_users(fit, 2, "topic"), "must be one of")
  expect_lode_error(cluster_users(fit, 2, c(topics = 0)), "not all 0")
  expect_lode_error(cluster_users(fit, 2, "trust"), "add_feedback")
  expect_lode_error(cluster_users(fit, 2, "change"), "column `time`")
  expect_lode_error(cluster_users(fit, 2, "personal"), "`personal` must be a data frame")
  expect_lode_error(cluster_users(fit, 2, "paths", method = "kmeans"), "only the topics")
  expect_lode_error(cluster_users(iris, 2), "user_profiles")
})

test_that("contacts are those worked by hand, and respect trust, consent and the budget", {
  fit <- profiles_with(cbind(c(seq(0.7, 0.9, length.out = 20), rep(0.3, 80)), 0))
  cluster <- rep(1:2, c(20, 80))
  choose <- function(x = fit, ...) select_contacts(x, c(a = 2), cluster = cluster, ...)
  expect_equal(summary(choose())$lift, c(2, 0.75))
  expect_equal(choose()$contacts$visitor, paste0("u", 20:1))
  expect_equal(choose(budget = 2)$contacts$visitor, c("u20", "u19"))
  expect_equal(nrow(choose(min_size = 21)$contacts), 0)
  doubted <- add_feedback(fit, data.frame(visitor = "u20", a = 0))
  consent <- data.frame(visitor = paste0("u", c(1:17, 20:100, 18)), consent = c(rep(TRUE, 98), NA))
  expect_equal(choose(doubted, consent = consent)$contacts$visitor, paste0("u", 17:1))
  nobody <- select_contacts(fit, "b", cluster = cluster)
  expect_equal(nrow(as.data.frame(nobody)), 0)
  expect_match(printed(nobody), "0 visitors.*Consent was not checked")
  expect_equal(drawn(plot(choose()))[[1]]$x, c(2, 0.75))
  expect_lode_error(select_contacts(fit, "z", cluster = cluster), "must be one of")
  expect_lode_error(select_contacts(fit, "a"), "with `cluster`")
})

test_that("the whole pipe runs on real logs, and shows only pseudonyms", {
  logs <- list(
    nasa_19950801_first20000.log.gz = list(
      shuttle = "/shuttle/*",
      history = "/history/*",
      home = "/"
    ),
    elastic_apache_combined.log.gz = list(
      blog = "/blog/*",
      code = "/projects/*",
      talks = "/presentations/*"
    )
  )
  withr::local_seed(1)
  for (file in names(logs)) {
    profiles <- user_profiles(
      public_sessions(public_data(file.path("weblogs", file))),
      logs[[file]]
    )
    for (by in list("topics", c(topics = 3, paths = 1, duration = 1, sessions = 1))) {
      fit <- cluster_users(profiles, 4, by)
      expect_equal(sum(fit$size), nrow(profiles$profiles))
      contacts <- select_contacts(fit, names(logs[[file]])[1])$contacts
      expect_gt(mean(contacts$affinity), 0.6)
      expect_match(contacts$visitor, "^v[0-9]+-")
    }
  }
})

test_that("clusters are joined to tables by visitor, and an unused topic is pointed out", {
  views <- data.frame(visitor = c("b", "a", "c", "b"), session = 1:4, path = c("x", "y", "y", "x"))
  profiles <- user_profiles(views, list(x = "x", y = "y", typo = "z"))
  expect_match(printed(profiles), "Nobody shows interest in \"typo\"")
  for (fit in list(cluster_users(profiles, 2), cluster_interests(views))) {
    expect_equal(partition(as.integer(augment(fit, views)$.cluster)), "14/23")
    expect_equal(partition(as.integer(augment(fit, views[c(3, 2, 1), ])$.cluster)), "12/3")
    expect_equal(nrow(augment(fit, data.frame(age = 1:3))), 3)
    expect_lode_error(augment(fit, data.frame(visitor = c("a", "d"))), "row 2")
  }
})

test_that("no result holds an address or a login", {
  withr::local_seed(1)
  portal <- simulate_portal(30)
  sessions <- sessionize(clean_log(portal$log, quiet = TRUE))
  profiles <- user_profiles(sessions, portal$topics)
  groups <- cluster_users(profiles, 2, c("topics", "paths"))
  results <- list(
    profiles,
    groups,
    augment(groups, sessions),
    select_contacts(groups, colnames(portal$topics)[1]),
    cluster_sessions(sessions, 2),
    usage_profiles(sessions, 2),
    prefetch_model(sessions, cluster = TRUE)
  )
  saved <- serialize(results, NULL)
  secrets <- setdiff(c(portal$log$client, portal$log$user), NA)
  expect_gt(length(secrets), 30)
  expect_length(unlist(lapply(secrets, grepRaw, saved, fixed = TRUE)), 0)
})
