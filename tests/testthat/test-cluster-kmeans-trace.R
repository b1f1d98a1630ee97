test_that("the trace of the lesson's start is the calculation by hand", {
  steps <- trace_steps(cluster_kmeans(
    fruit_table,
    centers = fruit_table[c(1, 5, 6), ],
    trace = TRUE
  ))
  first <- steps$assignments[steps$assignments$round == 1, ]
  expect_equal(first$row, rownames(fruit_table))
  expect_equal(
    as.matrix(first[3:5]),
    as.matrix(dist(fruit_table))[, c(1, 5, 6)],
    ignore_attr = TRUE
  )
  expect_equal(first$cluster, c(1, 1, 2, 1, 2, 3, 3, 2))
  expect_equal(steps$rounds$moved, c(8, 0))
  expect_equal(steps$rounds$cost, rep(163 / 3, 2))
  expect_equal(as.data.frame(steps, table = "centers")$water[1:6], c(85, 81, 91, 85, 239 / 3, 91.5))
  expect_match(printed(steps), "Round 1.*banana 10.198 7.211 17.464 2.*No row moved in round 2")
  expect_equal(nrow(drawn(plot(steps))[[1]]), 16)
  expect_equal(nrow(drawn(plot(steps, rounds = 2))[[1]]), 8)
  expect_lode_error(plot(steps, type = "seeding"), "seeding steps")
  expect_lode_error(as.data.frame(steps, table = "seeding"), "`table` must be one of")
})

seeding_from_first_row <- function(x, ...) {
  for (seed in 1:100) {
    fit <- withr::with_seed(seed, cluster_kmeans(x, starts = 1, trace = TRUE, ...))
    if (trace_steps(fit)$seeding$chosen[1]) break
  }
  trace_steps(fit)
}

test_that("the seeding probabilities are the squared distances, as shares", {
  steps <- seeding_from_first_row(c(0, 1, 3, 5, 6, 8), k = 2)
  expect_equal(steps$seeding$probability, c(rep(1 / 6, 6), c(0, 1, 9, 25, 36, 64) / 135))
  expect_match(printed(steps), "Centre 2 is row.*0.474")
  expect_equal(nrow(drawn(plot(steps, type = "seeding"))[[1]]), 12)
})

test_that("farthest-first takes the farthest row, and several draws the best of them", {
  seeding <- seeding_from_first_row(fruit_table, k = 4, init = "farthest")$seeding
  expect_equal(seeding$row[seeding$chosen], c("apple", "banana", "watermelon", "grapes"))

  x <- c(0, 1, 3, 5, 6, 8, 14, 15, 30)
  second <- subset(seeding_from_first_row(x, k = 2, draws = 5)$seeding, step == 2)
  left <- vapply(x, function(center) sum(pmin(x^2, (x - center)^2)), 1)
  expect_gt(sum(second$drawn), 1)
  expect_equal(left[second$chosen], min(left[second$drawn]))
})

test_that("the trace is that of the winning start, and does not change it", {
  fit <- function(trace) {
    withr::with_seed(3, cluster_kmeans(iris[1:4], 6, starts = 9, trace = trace))
  }
  steps <- trace_steps(fit(TRUE))
  expect_identical(fit(TRUE)$cluster, fit(FALSE)$cluster)
  expect_equal(tail(steps$assignments$cluster, 150), fit(FALSE)$cluster)
  expect_true(all(diff(steps$rounds$cost) <= 0))
})

test_that("an empty cluster shows in the trace", {
  steps <- trace_steps(cluster_kmeans(c(a = 1, b = 2, c = 9), centers = c(0, 100), trace = TRUE))
  expect_equal(steps$refills, data.frame(round = 1L, cluster = 2L, row = "c"))
  expect_match(printed(steps), "Cluster 2 is empty and takes row c")
})

test_that("a missing or oversized trace is explained", {
  expect_lode_error(trace_steps(cluster_kmeans(1:4, 2)), "trace = TRUE")
  expect_lode_error(trace_steps(1), "result of a lode method")
  expect_lode_error(cluster_kmeans(1:9000, 2, trace = TRUE), "sample", "lode_error_limit")
})
