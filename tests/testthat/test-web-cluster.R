all_session_methods <- names(session_methods())

test_that("generalised sessions give the worked example", {
  sessions <- list(
    c("/a/x" = 10, "/a/y" = 20, "/b/z" = 10),
    c("/a/x" = 34, "/b/z" = 10),
    c("/b/y" = 50)
  )
  birch <- function(...) cluster_sessions(sessions, method = "generalized", normalize = FALSE, ...)
  fit <- birch(k = 2, threshold = 5)
  expect_equal(partition(fit$cluster), "12/3")
  expect_equal(fit$centers[fit$cluster[c(1, 3)], ], rbind(c(32, 10), c(0, 50)), ignore_attr = TRUE)
  expect_equal(colnames(fit$centers), c("/a", "/b"))
  expect_equal(birch(k = 2)$threshold, 2.4203, tolerance = 1e-4)
  # The first two fit into a radius of 2, so the threshold has to be halved once.
  expect_equal(birch(k = 3)$threshold, 1.21015, tolerance = 1e-4)
  expect_lode_error(birch(k = 3, threshold = 5), "2 subclusters")
  shares <- cluster_sessions(sessions, 1, "generalized")$centers
  expect_equal(shares[1, "/a"], (30 / 40 + 34 / 44) / 3)
})

test_that("the hybrid gives the worked example", {
  sessions <- lapply(c(0, 2, 4, 6, 8, 11, 12), function(n) c("/b/x", rep("/a/x", n)))
  for (scale in c(FALSE, TRUE)) {
    fit <- cluster_sessions(sessions, 2, "hybrid", normalize = FALSE, scale = scale)
    expect_equal(partition(fit$cluster), "1234/567")
    expect_equal(unname(fit$centers), cbind(c(3, 31 / 3), 1))
  }
  fit <- cluster_sessions(sessions, 2, "hybrid", normalize = FALSE, scale = FALSE)
  expect_equal(fit$cost, 86 / 3)
  steps <- cluster_sessions(
    sessions,
    1,
    "hybrid",
    features = "transitions",
    normalize = FALSE
  )$centers
  expect_equal(steps[1, ], c("/a > /a" = 37 / 7, "/b > /a" = 6 / 7))
  views <- data.frame(session = c(1, 1, 2), path = "/", time = c(0, 8, 9), bytes = c(1, 2, 4))
  used <- cluster_sessions(views, 1, "hybrid", features = "resources")
  expect_equal(used$centers[1, ], c(requests = 1.5, bytes = 3.5, duration = 4))
  expect_lode_error(predict(used, list("/")), "lacks the sessions' bytes")
})

test_that("sparse k-means ends where dense k-means stays", {
  set.seed(1)
  sessions <- random_timed_sessions(sample(8, 300, replace = TRUE), LETTERS[1:8])
  dense <- unclass(stats::xtabs(value ~ session + subpath, session_features(sessions)))
  dense <- dense / sqrt(rowSums(dense^2))
  fit <- cluster_sessions(sessions, 11)
  peer <- stats::kmeans(dense, fit$centers, algorithm = "Lloyd")
  expect_equal(fit$cluster, peer$cluster)
  expect_equal(fit$centers, peer$centers, ignore_attr = TRUE)
  expect_equal(fit$cost, peer$tot.withinss)
  expect_equal(predict(fit, sessions), fit$cluster)
  expect_warning(cluster_sessions(sessions, 11, max_iter = 1), "did not converge")
})

test_that("repeated sessions are linked as hclust() links all of them", {
  set.seed(2)
  sessions <- random_timed_sessions(sample(4:9, 25, replace = TRUE), LETTERS[1:12])
  content <- matrix(runif(36), 12, dimnames = list(LETTERS[1:12], NULL))
  sessions <- sessions[sample(25, 80, replace = TRUE)]
  distances <- session_distances(sessions, "content", content = content)
  for (linkage in c("average", "complete", "ward")) {
    fit <- cluster_sessions(
      sessions,
      4,
      "content",
      content = content,
      algorithm = linkage,
      min_size = 1
    )
    tree <- stats::hclust(distances, sub("ward", "ward.D2", linkage))
    expect_equal(partition(fit$cluster), partition(stats::cutree(tree, 4)))
  }
  fit <- cluster_sessions(sessions, 4, "content", content = content)
  expect_equal(fit$cluster, apply(as.matrix(distances)[, fit$medoids], 1, which.min))
})

test_that("the graph has the pairs above the threshold, and isolated sessions stay out", {
  set.seed(3)
  sessions <- c(random_timed_sessions(sample(5, 80, replace = TRUE), letters), list(c(Z = 1)))
  similar <- 1 - as.matrix(session_distances(sessions, "weighted_lcs"))
  similar <- similar * (similar >= 0.1) * (1 - diag(81))
  fit <- cluster_sessions(sessions, 3, "weighted_lcs")
  expect_equal(fit$edges, sum(similar > 0) / 2)
  expect_equal(fit$cluster == 0, rowSums(similar) == 0)
  expect_equal(fit$cut, sum(similar[outer(fit$cluster, fit$cluster, "<")]))
  expect_lte(max(fit$size), ceiling(1.2 * sum(fit$size) / 3))
  expect_match(printed(fit), "of them unassigned")
  expect_equal(unname(predict(fit, list(c(new = 3)))), 0)
  space <- session_space(as_visits(sessions), "weighted_lcs", list())
  expect_lode_error(cut_session_graph(space, 3, fit$settings, 10), "10 edges", "lode_error_limit")
})

test_that("every method finds clear groups, predicts them and is reproducible", {
  set.seed(4)
  groups <- rep(1:3, 40)
  sessions <- sectioned_sessions(groups)
  mixed <- Map(c, sessions, sample(sessions))
  fresh <- lapply(sectioned_sessions(3:1), function(x) c(x, "/new/page" = 5))
  for (method in all_session_methods) {
    fit <- cluster_sessions(sessions, 3, method)
    expect_equal(partition(fit$cluster), partition(groups), label = method)
    expect_equal(unname(predict(fit, fresh)), unname(fit$cluster[3:1]), label = method)
    expect_equal(substr(tidy(fit)$page[fit$cluster[1:3]], 1, 3), paste0("/s", 1:3))
    expect_equal(unname(cluster_sessions(sessions[c(1, 1)], 1, method)$cluster), c(1, 1))
    expect_reproducible(function() cluster_sessions(mixed, 4, method))
  }
  for (method in c("hybrid", "alignment", "sam", "content", "weighted_lcs")) {
    fit <- cluster_sessions(sessions, 3, method, sample_size = 60)
    expect_gt(mean(fit$cluster == fit$cluster[groups]), 0.9, label = method)
    expect_match(printed(fit), "sample of 60")
  }
})

test_that("a clustering of sessions has its tables and its plot", {
  views <- data.frame(
    session = rep(c("a", "b", "c", "d"), 3),
    path = c("A", "A", "X", "A", "B", "B", "Y", "Y", "C", "D", "Z", "Z")
  )
  fit <- cluster_sessions(views, 2, "lcs")
  expect_equal(as.data.frame(fit), data.frame(session = letters[1:4], cluster = c(1, 1, 2, 2)))
  expect_equal(tidy(fit)$step, c("A > B", "Y > Z"))
  expect_equal(tidy(fit)$views, c(3, 3))
  expect_equal(unlist(fit$paths[fit$paths$path == "A", 4:5]), c(1, 0.5, 0.5, 1), ignore_attr = TRUE)
  expect_equal(as.integer(augment(fit, views)$.cluster), rep(c(1, 1, 2, 2), 3))
  expect_equal(augment(fit, newdata = views), augment(fit, views))
  expect_equal(as.integer(augment(fit, data.frame(id = 1:4))$.cluster), c(1, 1, 2, 2))
  expect_equal(glance(fit)$k, 2)
  expect_equal(predict(fit, views[0, ]), integer())
  expect_match(printed(fit), "2 clusters of 4 sessions Ward linkage")
  expect_equal(nrow(drawn(plot(fit, n = 1))[[1]]), 6)
  expect_equal(nrow(drawn(plot(fit, n = 1, clusters = 2))[[1]]), 3)
  expect_lode_error(plot(fit, clusters = 3), "from 1 to 2")
  idle <- cluster_sessions(list(c(A = 1), c(B = 0), c(B = 2)), 2)
  expect_equal(unname(idle$cluster == 0), c(FALSE, TRUE, FALSE))
  expect_equal(tidy(idle)$size, c(1, 1, 1))
})

test_that("cluster_sessions() says what is wrong", {
  same <- rep(list(c("/a/x" = 1, "/b/y" = 2)), 5)
  for (method in setdiff(all_session_methods, "weighted_lcs")) {
    expect_lode_error(cluster_sessions(same, 2, method), "only 1 session that this method tells")
    expect_equal(unname(cluster_sessions(same[1], 1, method)$cluster), 1)
  }
  expect_lode_error(cluster_sessions(same, 6), "only 5 sessions")
  expect_lode_error(cluster_sessions(same), "`k` is missing")
  expect_lode_error(cluster_sessions(same, 1, algorithm = "ward"), "does not apply")
  expect_lode_error(cluster_sessions(same, 1, "sam", algorithm = "graph"), "must be one of")
  expect_lode_error(cluster_sessions(list(c(A = 1), c(B = 1)), 1, "weighted_lcs"), "Lower `thresh")
  wide <- data.frame(session = 1:15000, path = paste0("/", 1:15000, "/"))
  expect_lode_error(cluster_sessions(wide, 2, "hybrid"), "fewer sections", "lode_error_limit")
  fit <- cluster_sessions(same, 1, "lcs")
  fit$prototypes$space$items[1] <- 99L
  expect_lode_error(predict(fit, same), "damaged")
})

test_that("an outlier does not use up a cluster", {
  set.seed(5)
  words <- c("ABCD", "ABCE", "ABCF", "AXYZ", "AXYW", "AXYV")
  sessions <- strsplit(c(rep(words, 2), "MNOPQZ"), "")
  link <- function(...) cluster_sessions(sessions, 2, "lcs", algorithm = "average", ...)
  expect_equal(link(min_size = 1)$size, c(12, 1))
  expect_equal(link()$size, c(6, 7))
  expect_match(printed(link()), "fewer than 2 sessions .1 in all. joined")
  expect_lode_error(link(min_size = 7), "No cut leaves 2 branches of 7")
  expect_lode_error(cluster_sessions(sessions, 2, "content", min_size = 2), "not to medoids")
  counts <- lapply(c(1:5, 11:15, 40), function(n) rep("/a/x", n))
  tree <- function(...) cluster_sessions(counts, 2, "hybrid", normalize = FALSE, ...)$size
  expect_equal(tree(min_size = 1), c(10, 1))
  expect_equal(tree(), c(5, 6))
})

test_that("every method recovers the groups of the simulated portal", {
  set.seed(6)
  portal <- simulate_portal(shifting = 0)
  visitors <- portal$views$visitor[match(seq_len(max(portal$views$session)), portal$views$session)]
  groups <- portal$visitors$group[match(visitors, portal$visitors$visitor)]
  # Single sessions stray from their visitor's interests, so no method comes near 1.
  for (method in all_session_methods) {
    ari <- evaluate_agreement(cluster_sessions(portal$views, 4, method), groups)$ari
    expect_gt(ari, if (method %in% c("alignment", "hybrid")) 0.1 else 0.2, label = method)
  }
})

test_that("every method runs on the NASA log", {
  log <- read_access_log(public_data("weblogs/nasa_19950801_first20000.log.gz"))
  sessions <- sessionize(suppressMessages(clean_log(log)))
  set.seed(7)
  for (method in all_session_methods) {
    fit <- cluster_sessions(sessions, 5, method)
    expect_length(fit$cluster, max(sessions$session))
    expect_gt(min(fit$size), 0, label = method)
    expect_gt(mean(predict(fit, sessions) == fit$cluster), 0.6, label = method)
  }
  sections <- generalize_pages(sessions, merge = TRUE)
  expect_equal(sum(sections$dwell), sum(sessions$dwell))
})

test_that("saved clusterings of sessions still predict", {
  for (fit in saved_objects("paths")) {
    fresh <- list(c("/a/x" = 30, "/b/z" = 10), c("/c/y" = 45))
    expect_equal(unname(predict(fit, fresh)), unname(fit$cluster[c(2, 4)]))
  }
})

test_that("numbered sessions keep their numbers, and whole URLs their sections", {
  views <- data.frame(session = c(3, 1e5, 2e5), path = c("/a/x", "/b/y", "/b/y"))
  fit <- cluster_sessions(views, 2)
  expect_identical(as.data.frame(fit)$session, views$session)
  expect_named(predict(fit, views), c("3", "100000", "200000"))
  expect_equal(partition(as.integer(augment(fit, views)$.cluster)), "1/23")
  urls <- paste0("https://example.org", c("/a/b/x", "/a/b/y", "/c/", ""))
  expect_equal(generalize_pages(urls), c("/a", "/a", "/c", "/"))
  expect_equal(unname(page_similarity(urls)[1, ]), c(1, 5 / 6, 0, 0))
})
