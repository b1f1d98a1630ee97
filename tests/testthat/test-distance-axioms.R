failing <- function(...) {
  axioms <- as.data.frame(evaluate_metric(...))
  stats::setNames(axioms$counterexample, axioms$axiom)[!axioms$holds]
}

test_that("true metrics pass, with copies and rows on a line", {
  x <- rbind(as.matrix(iris[1:60, 1:3]), outer(1:9 / 10, 1:3), 1, 1)
  for (metric in c("euclidean", "manhattan", "maximum", "mahalanobis", "gower")) {
    expect_true(evaluate_metric(x, metric)$is_metric)
  }
  expect_true(evaluate_metric(c(nine_baskets, list(c("2", "1", "5"))))$is_metric)
  expect_true(evaluate_metric(weather_table, "gower")$is_metric)
  expect_true(evaluate_metric(c("tree", "three", "trie"), adist)$is_metric)
})

test_that("each broken axiom is named with its rows", {
  expect_equal(
    failing(c(a = 0, b = 1, c = 2), "squared"),
    c(`triangle inequality` = "d(a, c) = 4 > 1 + 1 = d(a, b) + d(b, c)")
  )
  expect_named(failing(list("a", c("a", "b"), "b"), "dice"), "triangle inequality")
  expect_equal(
    failing(rbind(1:2, 2 * 1:2), "cosine"),
    c(`zero only for equal rows` = "d(1, 2) = 0")
  )
  expect_equal(
    failing(distances = rbind(0:1, c(3, 0))),
    c(symmetric = "d(1, 2) = 1, but d(2, 1) = 3")
  )
  expect_equal(failing(1:2, function(p, q) p - q)[[1]], "d(1, 2) = -1")
  expect_equal(failing(1:2, `+`), c(`zero for equal rows` = "d(1, 1) = 2"))
})

test_that("the triangle check agrees with brute force", {
  set.seed(1)
  for (trial in 1:20) {
    d <- plain_matrix(structure(runif(55, 1, 2.3), Size = 11L, class = "dist"))
    wanted <- all(vapply(1:11, function(via) all(d <= outer(d[, via], d[via, ], "+")), NA))
    expect_equal(evaluate_metric(distances = d)$is_metric, wanted)
  }
})

test_that("a verdict prints and plots, and bad input is refused", {
  found <- evaluate_metric(fruit_table, "squared")
  expect_match(printed(found), "Not a metric on these 8 rows.* FAILS")
  expect_equal(nrow(drawn(plot(found))[[3]]), 3)
  expect_equal(nrow(drawn(plot(evaluate_metric(fruit_table)))[[1]]), 64)
  expect_lode_error(evaluate_metric(fruit_table, `-`), "one finite number")
  expect_lode_error(evaluate_metric(distances = fruit_table), "square")
  expect_lode_error(evaluate_metric(1:3001), "3,000", "lode_error_limit")
})

test_that("rows that differ only in their last digits are different rows", {
  expect_true(evaluate_metric(1e15 + 0:2)$is_metric)
  expect_true(evaluate_metric(c(0, -0, 1))$is_metric)
})
