test_that("the tests give the course's values", {
  weather <- test_chisq(weather_table[c("outlook", "play")])
  expect_equal(round(unname(c(weather$statistic, weather$parameter)), 6), c(3.546667, 2))
  expect_equal(round(weather$p.value, 5), 0.16977)
  expect_equal(sum(as.data.frame(weather)$contribution), unname(weather$statistic))
  expect_match(printed(weather), "not rejected, which does not confirm it.*below 5 in 6 of 6")
  ks <- test_ks(1:4, c(3.5, 5, 6, 7))
  expect_equal(unname(c(ks$statistic, ks$p.value, ks$at)), c(0.75, 8 / 35, 3))
  expect_equal(as.data.frame(ks)$gap, c(1, 2, 3, 2, 3, 2, 1, 0) / 4)
  ranks <- test_wilcoxon(1:4, c(3.5, 5, 6, 7))
  expect_equal(unname(c(ranks$statistic, ranks$p.value, ranks$rank_sums)), c(1, 2 / 35, 11, 25))
  expect_match(printed(ranks), "U = 11 - 4 \\* 5 / 2.*\\(exact\\)")
})

test_that("the tests give the values of sheet 1", {
  tests <- do.call(
    rbind,
    lapply(bin_columns(iris[1:4]), function(x) tidy(test_chisq(x, iris$Species)))
  )
  expect_equal(round(tests$statistic, 4), c(111.6339, 45.1247, 256.5217, 266.9082))
  expect_equal(
    tests$p.value / c(3.2620e-23, 3.7456e-09, 2.5614e-54, 1.4798e-56),
    rep(1, 4),
    tolerance = 1e-4
  )
  sheet <- list(
    Sepal.Width = c(0.26, 0.028256, 0.068092, 841, 0.0045721),
    Petal.Width = c(0.88, 1.4355e-20, 3.0560e-17, 49, 9.6980e-17)
  )
  for (column in names(sheet)) {
    x <- iris[51:100, column]
    y <- iris[101:150, column]
    found <- c(test_ks(x, y)[1:2], test_ks(x, y, exact = FALSE)[2], test_wilcoxon(x, y)[1:2])
    expect_equal(unname(unlist(found)) / sheet[[column]], rep(1, 5), tolerance = 1e-4)
  }
  expect_match(printed(test_ks(x, y)), "exact, given the ties.*is rejected")
})

test_that("the tests agree with base R for every alternative", {
  withr::local_seed(1)
  same <- function(ours, peer) {
    peer <- suppressWarnings(peer)
    expect_equal(
      unname(c(ours$statistic, ours$p.value)),
      unname(c(peer$statistic, peer$p.value)),
      tolerance = 1e-4
    )
  }
  for (side in test_alternatives) {
    for (digits in c(9, 0)) {
      x <- round(rnorm(23), digits)
      y <- round(rnorm(14, 0.5), digits)
      for (exact in c(TRUE, FALSE)) {
        same(
          test_ks(x, "pnorm", 0.2, alternative = side, exact = exact),
          ks.test(x, "pnorm", 0.2, alternative = side, exact = exact)
        )
      }
      same(
        test_ks(x, y, alternative = side, exact = FALSE),
        ks.test(x, y, alternative = side, exact = FALSE)
      )
      same(
        test_wilcoxon(x, y, alternative = side),
        wilcox.test(x, y, alternative = side, exact = digits > 0)
      )
      same(
        test_wilcoxon(x, y, alternative = side, exact = FALSE, correct = FALSE),
        wilcox.test(x, y, alternative = side, exact = FALSE, correct = FALSE)
      )
    }
  }
  counts <- matrix(c(12, 5, 7, 9), 2)
  yates <- test_chisq(counts, correct = TRUE)
  same(yates, chisq.test(counts))
  expect_equal(sum(yates$contributions), unname(yates$statistic))
})

test_that("the exact KS p-value is the share of all divisions, with ties", {
  pooled <- c(1, 2, 2, 5, 2, 3, 3, 5, 6, 7)
  gaps <- combn(10, 4, function(i) ecdf(pooled[i])(pooled) - ecdf(pooled[-i])(pooled))
  distances <- list(two.sided = abs(gaps), greater = gaps, less = -gaps)
  for (side in names(distances)) {
    d <- apply(distances[[side]], 2, max)
    expect_equal(
      test_ks(pooled[1:4], pooled[5:10], alternative = side)$p.value,
      mean(d >= d[1] - 1e-9)
    )
  }
})

test_that("the exact rank p-value is the share of all divisions, with ties", {
  withr::local_seed(2)
  for (m in c(1, 3, 5, 8, 9)) {
    pooled <- sample(4, 10, TRUE)
    sums <- combn(rank(pooled), m, sum)
    tails <- c(less = mean(sums <= sums[1]), greater = mean(sums >= sums[1]))
    test <- function(side) {
      test_wilcoxon(pooled[1:m], pooled[-(1:m)], alternative = side, exact = TRUE)
    }
    expect_equal(
      vapply(test_alternatives, function(side) test(side)$p.value, 1),
      c(two.sided = min(1, 2 * tails), tails)
    )
  }
  expect_match(printed(test("less")), "exact, given the ties")
  apart <- test_wilcoxon(rep(1:25, 2), rep(26:50, 2), exact = TRUE)
  expect_equal(apart$p.value * choose(100, 50), 2)
  expect_equal(test_ks(1:50, 51:100)$p.value * choose(100, 50), 2)
})

test_that("degenerate samples have a p-value, and the plots show the working", {
  expect_equal(c(test_ks(1, 1)$p.value, test_wilcoxon(c(1, 1), 1)$p.value), c(1, 1))
  expect_equal(test_wilcoxon(c(1, 1), 1, correct = FALSE)$p.value, 1)
  expect_equal(test_wilcoxon(rep(1, 1e5), rep(2, 1e5))$statistic, c(U = 0))
  gap <- drawn(plot(test_ks(c(0.5, 0.8, 0.9), punif)))[[4]]
  expect_equal(c(gap$x, gap$ymin, gap$ymax), c(0.5, 0.5, 0))
  expect_equal(as.data.frame(test_wilcoxon(c(1, 2, 2), 2:3))$rank, c(1, 3, 5))
  expect_equal(nrow(drawn(plot(test_wilcoxon(1:5000, 1:300 + 0.5)))[[1]]), 200)
})

test_that("bad input to the tests is named", {
  expect_lode_error(test_ks(c(1, NA), 1:3), "`x` has missing")
  expect_lode_error(test_ks(1:3), "`y` is missing")
  expect_lode_error(test_ks(1:3, "dnorm"), "distribution function")
  expect_lode_error(test_ks(1:3, 1:3, exat = TRUE), "no argument `exat`")
  expect_lode_error(test_ks(1:999, "pnorm", exact = TRUE), "exact = FALSE", "lode_error_limit")
  expect_lode_error(test_wilcoxon(1:101, 1:100, exact = TRUE), "exact = FALSE", "lode_error_limit")
  expect_lode_error(test_chisq(c(1, 1), 1:2), "at least two different")
  expect_lode_error(test_chisq(diag(2) / 2), "counts, not shares")
  expect_lode_error(test_chisq(rbind(1:2, 0, 3:4)), "empty: \"2\"")
})
