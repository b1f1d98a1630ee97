six_visits <- letter_sessions("AB", "AB", "ABC", "CD", "CD", "D")
pact_visits <- letter_sessions("AB", "ABC", "AC", "ABD")

random_letter_sessions <- function(count, pages = 8) {
  lapply(1 + rpois(count, 3), function(n) sample(LETTERS[1:pages], n, TRUE, 1 / (1:pages)))
}

test_that("PACT, ARHP and WAVP are those worked by hand", {
  pact <- usage_profiles(pact_visits, 1)
  expected <- data.frame(profile = 1L, page = c("A", "B", "C"), weight = c(1, 0.75, 0.5))
  expect_equal(as.data.frame(pact), expected)
  expect_equal(evaluate_wavp(pact, letter_sessions("AB", "CD", "DE"))$wavp, 0.5)
  expect_equal(evaluate_wavp(pact, list("Z"))$wavp, NA_real_)
  arhp <- usage_profiles(six_visits, 2, "arhp")
  expect_equal(arhp$weights$page, c("A", "B", "C", "C", "D"))
  expect_equal(arhp$weights$weight, c(6, 6, 4, 7, 7) / 7)
  expect_equal(summary(arhp)$fitness, c(3 / 7, 1 / 3))
  expect_equal(usage_profiles(six_visits, 2, "arhp", min_fitness = 0.4)$profiles$pages, 3)
  expect_match(printed(arhp), "2 usage profiles by ARHP.*A 0.86")
  expect_equal(nrow(drawn(plot(arhp))[[1]]), 5)
  timed <- usage_profiles(
    list(c(A = 10, B = 4, B = 1), c(A = 0)),
    1,
    value = "dwell",
    min_weight = 0
  )
  expect_equal(timed$weights$weight, c(1, 0.25))
})

test_that("usage profiles can be none, and bad settings are refused", {
  none <- usage_profiles(list("A", "B"), 1, "arhp")
  expect_match(printed(none), "0 usage profiles")
  expect_equal(nrow(recommend_pages(none, list("A"))), 0)
  expect_equal(nrow(evaluate_wavp(none, list("A"))), 0)
  expect_equal(nrow(usage_profiles(six_visits, 4, "arhp")$weights), 0)
  expect_equal(usage_profiles(list("A", "B", "C"), 1)$cluster, c(0, 0, 0))
  expect_lode_error(usage_profiles(six_visits, 5, "arhp"), "Only 4 pages")
  expect_lode_error(usage_profiles(six_visits, 5), "4 distinct")
  expect_lode_error(usage_profiles(six_visits, 2, overlap = 0.5), "does not apply")
  expect_lode_error(as_usage_profiles(list(c(A = 2))), "up to 1")
  expect_lode_error(evaluate_recommender(none, list("A")), "No session")
})

test_that("recommendations and their scores are those worked by hand", {
  profile <- as_usage_profiles(list(c(A = 1, B = 0.75, C = 0.5)))
  found <- predict(profile, list(c("B", "A")), window = 1)
  expect_equal(found$page, c("B", "C"))
  expect_equal(round(found$score, 4), c(0.7464, 0.6094))
  scores <- evaluate_recommender(profile, letter_sessions("ABDE", "AA"), 1, c(0.5, 0.9))
  expect_equal(scores$scores$precision, c(0.5, NA))
  expect_equal(scores$scores$coverage, c(1 / 3, 0))
  expect_equal(scores$scores$f1, c(0.4, 0))
  expect_equal(scores$scores$empty, 0:1)
  expect_match(printed(scores), "1 session; 1 more")
})

test_that("the recommender and its baseline equal their definitions", {
  withr::local_seed(1)
  train <- random_letter_sessions(80)
  test <- random_letter_sessions(60, 10)
  fit <- usage_profiles(train, 4, min_weight = 0.2)
  p <- unclass(xtabs(weight ~ profile + factor(page, LETTERS[1:10]), fit$weights))
  popular <- names(sort(-table(unlist(lapply(train, unique)))))
  judge <- function(named, rest) {
    hits <- sum(named %in% rest)
    shares <- hits / c(length(named), length(rest))
    c(shares, if (hits > 0) 2 / sum(1 / shares) else 0)
  }
  rows <- lapply(test, function(session) {
    seen <- unique(head(session, 2))
    rest <- setdiff(session, seen)
    cosine <- rowSums(p[, seen, drop = FALSE]) / sqrt(length(seen) * rowSums(p^2))
    score <- apply(sqrt(p * cosine), 2, max)[setdiff(colnames(p), seen)]
    named <- head(names(sort(-score[score >= 0.55])), 3)
    others <- setdiff(popular, seen)
    answers <- list(named, head(others, length(named)), head(others, 3))
    if (length(rest) > 0) unlist(lapply(answers, judge, rest))
  })
  scores <- evaluate_recommender(fit, test, threshold = 0.55, top = 3)
  expected <- colMeans(do.call(rbind, rows), na.rm = TRUE)
  expect_equal(c(t(scores$scores[c("precision", "coverage", "f1")])), expected)
  expect_gt(nrow(drawn(plot(evaluate_recommender(fit, test, top = 3)))[[1]]), 20)
  expect_reproducible(function() predict(usage_profiles(train, 2, "arhp"), test))
})

test_that("PageGather finds the sets worked by hand", {
  fit <- gather_pages(six_visits)
  expect_equal(fit$pages, list(c("A", "B"), c("C", "D")))
  expect_equal(fit$similarity, c(1, 2 / 3))
  linked <- gather_pages(six_visits, links = data.frame(from = "B", to = "A"))
  expect_equal(linked$pages, list(c("C", "D")))
  expect_equal(gather_pages(six_visits, 0.3)$similarity, (1 + 4 / 3) / 6)
  expect_equal(gather_pages(six_visits, 0.3, "cliques")$pages, list(c("C", "D"), LETTERS[1:3]))
  expect_match(printed(fit), "2 sets of pages")
  expect_equal(nrow(drawn(plot(fit))[[1]]), 4)
  for (method in c("components", "cliques")) {
    expect_equal(nrow(as.data.frame(gather_pages(list("A", "B"), method = method))), 0)
  }
})

test_that("cliques equal those of all subsets, and too many are refused", {
  withr::local_seed(2)
  visits <- random_letter_sessions(40, 9)
  x <- t(vapply(visits, function(s) LETTERS[1:9] %in% s, logical(9)))
  s <- crossprod(x) / outer(colSums(x), colSums(x), pmax)
  subsets <- unlist(lapply(2:9, function(size) combn(9, size, simplify = FALSE)), FALSE)
  for (threshold in c(0.1, 0.2, 0.3)) {
    maximal <- Filter(function(v) identical(which(colSums(s[v, ] < threshold) == 0), v), subsets)
    fit <- gather_pages(visits, threshold, "cliques", min_count = 1, max_overlap = 1, top = Inf)
    expect_setequal(fit$pages, lapply(maximal, function(v) LETTERS[v]))
    expect_equal(fit$similarity, sort(vapply(maximal, function(v) mean(as.dist(s[v, v])), 1), TRUE))
  }
  apart <- gather_pages(visits, 0.2, "cliques", max_overlap = 0)$pages
  expect_equal(anyDuplicated(unlist(apart)), 0)
  pairs <- Filter(function(v) diff(v %/% 3) > 0, combn(0:26, 2, simplify = FALSE))
  expect_lode_error(gather_pages(lapply(pairs, as.character), 0, "cliques"), "10,000 cliques")
})

test_that("PPM predicts as worked by hand, with and without clusters", {
  train <- data.frame(
    visitor = rep(c("u", "v"), each = 6),
    session = rep(1:4, each = 3),
    path = unlist(letter_sessions("ABC", "ABC", "ABD", "EBD"))
  )
  model <- prefetch_model(train, cluster = c(u = 1, v = 2))
  found <- predict(model, letter_sessions("AB", "XB", "X"))
  expect_equal(found$page, c("C", "D", "C", "D"))
  expect_equal(found$probability, c(2 / 3, 1 / 3, 0.5, 0.5))
  later <- data.frame(visitor = "v", session = 1, path = c("A", "B", "D"))
  expect_equal(predict(model, later[1:2, ])[3:4], data.frame(page = "D", probability = 1))
  expect_equal(evaluate_prefetch(model, later[2:3, ])$precision[1:2], c(1, 0.5))
  table <- as.data.frame(model)
  expect_equal(table$count[table$cluster == 0 & table$context == "A > B"], c(2, 1))
  expect_match(printed(model), "with 2 clusters")
  expect_gt(nrow(drawn(plot(model))[[1]]), 3)
  expect_lode_error(prefetch_model(list("A")), "more than one page")
  expect_lode_error(prefetch_model(train, cluster = 1:2), "named by the visitors")
})

test_that("PPM and its baseline equal their definitions", {
  withr::local_seed(3)
  train <- random_letter_sessions(60)
  test <- random_letter_sessions(40, 10)
  starts <- function(sessions) {
    unlist(lapply(sessions, function(s) lapply(seq_along(s)[-1], head, x = s)), FALSE)
  }
  past <- vapply(starts(train), function(s) paste(head(s, -1), collapse = ""), "")
  following <- vapply(starts(train), tail, "", 1)
  popular <- names(sort(-table(unlist(train))))
  counts <- vapply(starts(test), FUN.VALUE = numeric(6), function(s) {
    now <- head(s, -1)
    named <- character()
    for (size in seq_len(min(3, length(now)))) {
      seen <- following[endsWith(past, paste(tail(now, size), collapse = ""))]
      shares <- sort(-c(table(seen))) / -length(seen)
      if (length(seen) >= 2) named <- head(setdiff(names(shares)[shares >= 0.2], tail(now, 1)), 2)
    }
    others <- setdiff(popular, tail(now, 1))
    answers <- list(named, head(others, length(named)), head(others, 2))
    c(lengths(answers), vapply(answers, function(pages) tail(s, 1) %in% pages, NA))
  })
  scores <- evaluate_prefetch(prefetch_model(train, 3, threshold = 0.2, top = 2), test)
  expect_equal(c(scores$prefetched, scores$hits), rowSums(counts))
})

test_that("sessions are split by their starts, whole", {
  views <- data.frame(session = c(1, 2, 3, 3), time = c(5, 3, 1, 9), path = "A")
  expect_equal(split_sessions(views), list(train = views[2:4, ], test = views[1, ]))
  expect_equal(lengths(split_sessions(as.list(letters[1:10]))), c(train = 7, test = 3))
  expect_lode_error(split_sessions(list("A")), "one part empty")
})

test_that("the applications run on real logs", {
  withr::local_seed(1)
  for (file in c("nasa_19950801_first20000.log.gz", "elastic_apache_combined.log.gz")) {
    parts <- split_sessions(public_sessions(public_data(file.path("weblogs", file))))
    for (method in c("pact", "arhp")) {
      profiles <- usage_profiles(parts$train, 5, method, support = 0.003, min_weight = 0.1)
      expect_gt(max(evaluate_recommender(profiles, parts$test)$scores$f1), 0)
    }
    expect_gt(length(gather_pages(parts$train)$pages), 0)
    scores <- evaluate_prefetch(prefetch_model(parts$train, cluster = TRUE), parts$test)
    expect_gt(scores$precision[2], scores$precision[4])
  }
})
