plain_memberships <- function(x, centers, m) {
  squares <- apply(centers, 1, function(center) colSums((t(x) - center)^2))
  u <- squares^(-1 / (m - 1))
  u <- u / rowSums(u)
  list(u = u, cost = sum(u^m * squares))
}

rounds_of_fuzzy <- function(x, centers, rounds, ...) {
  suppressWarnings(cluster_fuzzy(x, centers = centers, max_iter = rounds, tol = 0, ...))
}

test_that("the fruit have the objective and centres of the course", {
  fit <- cluster_fuzzy(fruit_table, centers = fruit_table[c(1, 5, 6), ])
  expect_equal(round(fit$cost, 6), 39.477844)
  expect_equal(
    unname(round(fit$centers, 4)),
    rbind(c(83.6126, 11.4885), c(75.9818, 12.5393), c(90.9393, 5.8235))
  )
  expect_identical(dimnames(fit$membership), list(rownames(fruit_table), c("1", "2", "3")))
  expect_identical(fit$cluster, apply(fit$membership, 1, which.max))
  expect_match(printed(fit), "fuzzifier 2. One start from given centres. Converged.*39.48")
})

test_that("rounds follow the definition, for any fuzzifier", {
  withr::local_seed(1)
  for (d in 1:7) {
    m <- c(2, 1.1, 1.5, 2, 3, 12, 2)[d]
    x <- blobs(120 + d, d, 4, 3)
    first <- centers <- blobs(d + 1, d, 4, 3)
    for (round in 1:3) {
      weights <- plain_memberships(x, centers, m)$u^m
      centers <- crossprod(weights, x) / colSums(weights)
    }
    fit <- rounds_of_fuzzy(x, first, 3, fuzzifier = m)
    expect_equal(
      list(fit$centers, fit$membership, fit$cost),
      c(list(centers), plain_memberships(x, centers, m)),
      ignore_attr = TRUE,
      tolerance = 1e-11
    )
  }
})

test_that("it agrees with e1071", {
  skip_if_not_installed("e1071")
  withr::local_seed(2)
  x <- blobs(2500, 5, 4, 4)
  for (m in c(2, 1.4)) {
    peer <- e1071::cmeans(x, x[1:6, ], 8, m = m, control = list(reltol = 1e-300))
    fit <- rounds_of_fuzzy(x, x[1:6, ], 8, fuzzifier = m)
    expect_equal(fit$membership, peer$membership, ignore_attr = TRUE)
    expect_equal(fit$cost, peer$withinerror * nrow(x))
    expect_identical(fit$cluster, unname(peer$cluster))
  }
})

test_that("centres at distance zero share all membership", {
  for (m in c(2, 30)) {
    fit <- cluster_fuzzy(c(1, 1, 5, 9), centers = c(1, 5, 9), fuzzifier = m)
    expect_identical(unname(fit$membership), diag(3)[c(1, 1, 2, 3), ])
    expect_identical(fit$cost, 0)
    twice <- with_field(fit, "centers", cbind(c(1, 1, 9)))
    expect_equal(unname(predict(twice, 1, type = "membership")), cbind(0.5, 0.5, 0))
    expect_identical(predict(twice, 1), 1L)
  }
})

test_that("degenerate data and data far from zero work", {
  withr::local_seed(3)
  expect_identical(cluster_fuzzy(cbind(1, 2), 1)$cost, 0)
  expect_identical(cluster_fuzzy(matrix(4, 70, 2), 1)$size, 70L)
  expect_identical(cluster_fuzzy(fruit_table, 8)$size, rep(1L, 8))
  x <- c(0, 1, 2, 10, 11, 12)
  near <- cluster_fuzzy(x, centers = c(0, 2))
  expect_equal(
    cluster_fuzzy(cbind(x + 1e9, 7), centers = cbind(c(0, 2) + 1e9, 7))$membership,
    near$membership,
    tolerance = 1e-6
  )
  expect_equal(cluster_fuzzy(x * 1e-100, centers = c(0, 2e-100))$membership, near$membership)
  crisp <- cluster_fuzzy(x, 2, fuzzifier = 1.001)
  expect_equal(c(sort(crisp$centers), crisp$cost), c(1, 11, 4))
})

test_that("the best start is kept, traced and usable", {
  withr::local_seed(4)
  fit <- cluster_fuzzy(iris[1:4], 3, trace = TRUE)
  expect_equal(fit$cost, min(fit$start_costs))
  expect_length(fit$start_costs, 10)
  expect_identical(predict(fit, iris[5:1]), fit$cluster)
  expect_identical(predict(fit, iris, type = "membership"), fit$membership)
  expect_equal(sum(tidy(fit)$weight), 1)
  expect_equal(glance(fit)$partition_coefficient, mean(rowSums(fit$membership^2)))

  steps <- trace_steps(fit)
  expect_identical(steps$rounds$round, 0:fit$iter)
  expect_true(all(diff(steps$rounds$cost) <= 0))
  last <- steps$memberships[steps$memberships$round == fit$iter, -1]
  expect_equal(last[names(as.data.frame(fit))], as.data.frame(fit), ignore_attr = TRUE)
  expect_match(printed(steps, n = 1), "Round 0: centres.*Memberships, with a cost of")
  drawn(plot(steps, rounds = 0:1))
  expect_identical(nrow(drawn(plot(fit))[[2]]), sum(apply(fit$membership, 1, max) < 2 / 3))
})

test_that("results do not depend on the threads", {
  x <- withr::with_seed(1, blobs(12000, 4, 5, 3))
  expect_softly_reproducible(function() cluster_fuzzy(x, 5, max_iter = 4, starts = 2))
  expect_softly_reproducible(function() cluster_fuzzy(x[1:900, ], 5, max_iter = 4, fuzzifier = 1.5))
})

test_that("bad input is refused with advice", {
  x <- fruit_table
  expect_lode_error(cluster_fuzzy(x), "`k` is missing")
  expect_lode_error(cluster_fuzzy(x, x[1:2, ]), "centers = ")
  expect_lode_error(cluster_fuzzy(x, 9), "only 8 distinct rows")
  expect_lode_error(cluster_fuzzy(c(1, Inf), 1), "row 2")
  expect_lode_error(cluster_fuzzy(x, 3, x[1:2, ]), "`centers` has 2 rows")
  expect_lode_error(cluster_fuzzy(x, centers = x[1:2, ], starts = 2), "the one start")
  expect_lode_error(cluster_fuzzy(x, 2, fuzzifier = 1), "above 1")
  expect_lode_error(cluster_fuzzy(x, 2, exponent = 2), "no argument `exponent`")
  expect_lode_error(predict(cluster_fuzzy(x, 2), x, type = "density"), "`type` must be one of")
  expect_warning(cluster_fuzzy(x, 2, max_iter = 1), "did not converge in 1 round")
})

test_that("centres that meet are reported", {
  withr::local_seed(1)
  x <- matrix(rnorm(300 * 20), 300) + rep(0:1, 150) / 2
  expect_warning(fit <- cluster_fuzzy(x, 2), "clusters 1, 2 have met")
  expect_equal(range(fit$membership), c(0.5, 0.5), tolerance = 1e-3)
  expect_no_warning(cluster_fuzzy(x, 2, fuzzifier = 1.1))
})

test_that("`m` is not taken for `max_iter`", {
  expect_lode_error(cluster_fuzzy(fruit_table, 2, m = 3), "called `fuzzifier`")
})
