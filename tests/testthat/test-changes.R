plain_t2 <- function(x, w) {
  vapply(
    (w + 1):(nrow(x) - w + 1),
    function(t) {
      a <- x[t - 1:w, , drop = FALSE]
      b <- x[t + 1:w - 1, , drop = FALSE]
      w / 2 * mahalanobis(colMeans(a), colMeans(b), (cov(a) + cov(b)) / 2, tol = 0)
    },
    1
  )
}

test_that("CUSUM and T-squared give the course's values", {
  sums <- detect_changes(c(0, 0, 0, 0, 2, 2, 2, 2), "cusum", center = 0, scale = 1)
  expect_equal(augment(sums)$.upper, c(0, 0, 0, 0, 1.5, 3, 4.5, 6))
  expect_equal(
    as.list(tidy(sums)[c("row", "direction", "start")]),
    list(row = 8, direction = "up", start = 5)
  )
  fruit <- augment(detect_changes(fruit_table, window = 4))
  expect_equal(round(c(fruit$.statistic[5], fruit$.p_value[5]), 6), c(5.783812, 0.184997))
  expect_equal(rownames(fruit), rownames(fruit_table))
  expect_equal(tidy(detect_changes(Nile))$time, 1899)
})

test_that("CUSUM follows its definition in each column", {
  x <- withr::with_seed(1, cbind(a = rnorm(400) + rep(c(0, 1), each = 200), b = rnorm(400, 1e9)))
  x[301:400, "b"] <- x[301:400, "b"] - 2
  fit <- detect_changes(x, "cusum", 50, drift = 0.4, threshold = 4)
  for (j in c("a", "b")) {
    z <- (x[, j] - mean(x[1:50, j])) / sd(x[1:50, j])
    sums <- c(0, 0)
    alarms <- integer()
    for (i in seq_along(z)) {
      sums <- pmax(0, sums + c(1, -1) * z[i] - 0.4)
      if (any(sums > 4)) {
        alarms <- c(alarms, i)
        sums <- c(0, 0)
      }
    }
    expect_equal(fit$changes$row[fit$changes$column == j], alarms)
  }
  expect_false(is.unsorted(fit$changes$row))
})

test_that("the sliding KS distance and its p-value are those of ks.test()", {
  withr::local_seed(2)
  for (x in list(rnorm(330), round(rnorm(330)))) {
    rows <- augment(detect_changes(x, window = 20))
    gap <- function(t) max(abs(ecdf(x[t - 1:20])(x) - ecdf(x[t + 0:19])(x)))
    expect_equal(rows$.statistic, c(rep(NA, 20), vapply(21:311, gap, 1), rep(NA, 19)))
  }
  x <- rnorm(60)
  expect_equal(
    augment(detect_changes(x, window = 20))$.p_value[21:41],
    vapply(21:41, function(t) ks.test(x[t - 1:20], x[t + 0:19], exact = TRUE)$p.value, 1)
  )
})

test_that("the sliding T-squared survives offsets, spikes and jumps", {
  withr::local_seed(3)
  for (d in c(1, 3, 9)) {
    x <- matrix(round(rnorm(300 * d) * 1024) / 1024, ncol = d)
    expected <- plain_t2(x, 12)
    expect_equal(detect_changes(x + 1e9, "t2", 12)$statistic[13:289], expected)
    x[100, 1] <- 1e8
    x[200:300, 1] <- x[200:300, 1] + 1e6
    found <- detect_changes(x, "t2", 12)$statistic[13:289]
    expect_lt(max(abs(found - plain_t2(x, 12)) / (found + 1)), 1e-6)
  }
})

test_that("constant and dependent columns add nothing unless they jump", {
  x <- withr::with_seed(4, matrix(rnorm(400), 200))
  alone <- detect_changes(x, window = 20)$statistic
  expect_equal(
    detect_changes(cbind(0.1, x, x %*% 1:2), window = 20)$statistic,
    alone,
    tolerance = 1e-6
  )
  step <- detect_changes(cbind(x, rep(1:2, each = 100)), window = 20)
  expect_equal(as.list(step$changes[1:3]), list(row = 101, statistic = Inf, p_value = 0))
  drawn(plot(step))
  expect_equal(nrow(tidy(detect_changes(rep(1, 100)))), 0)
})

test_that("each change is found once, and false alarms are as rare as promised", {
  withr::local_seed(5)
  x <- rnorm(6000, rep(c(0, 3, 3), each = 2000), rep(c(1, 1, 20), each = 2000))
  expect_equal(tidy(detect_changes(x))$row, c(2001, 4001), tolerance = 0.003)
  expect_equal(tidy(detect_changes(cbind(x, rnorm(6000))[1:4000, ]))$row, 2001, tolerance = 0.003)
  noise <- matrix(rnorm(500 * 1000), 500)
  alarmed <- function(...) length(unique(detect_changes(...)$changes$column))
  each <- detect_changes(noise[, 1], "cusum", alpha = 0.2)$threshold
  expect_equal(alarmed(noise, "cusum", threshold = each), 200, tolerance = 0.2)
  expect_equal(detect_changes(1, "cusum", center = 0, scale = 1, alpha = 0.9)$threshold, 0)
  expect_equal(alarmed(noise[, 1:200], "ks"), 0)
  expect_gt(alarmed(noise[, 1:20], "ks", adjust = "none"), 5)
  fit <- detect_changes(noise[, 1:3], window = 30, alpha = 0.01)
  expect_equal(window_p_values(fit$threshold, "t2", 30, 3) * 441, 0.01)
})

test_that("changes do not depend on threads or instruction sets", {
  x <- withr::with_seed(6, matrix(rt(9e4, 2), ncol = 3))
  expect_reproducible(function() lapply(c("ks", "t2", "cusum"), detect_changes, x = x))
})

test_that("changes print and plot", {
  x <- withr::with_seed(7, data.frame(a = rnorm(3000) + 3 * (1:3000 > 900), b = rnorm(3000)))
  fit <- detect_changes(x, "ks", time = as.Date("2020-01-01") + 1:3000)
  expect_match(printed(fit), "1 change in 3,000 rows.*Bonferroni's adjustment for 5,602 tests")
  expect_s3_class(tidy(fit)$time, "Date")
  expect_equal(max(drawn(plot(fit))[[1]]$y), max(x$a))
  expect_equal(augment(fit, x)$.segment[c(1, 3000)], 1:2)
  expect_equal(glance(fit)$changes, 1)
  expect_match(printed(detect_changes(x, "cusum")), "give `alpha` to lower it")
  expect_equal(nrow(drawn(plot(detect_changes(fruit_table, window = 4)))[[2]]), 0)
})

test_that("bad series and settings are named", {
  expect_lode_error(detect_changes(c(1, NA, 3, 4)), "missing or infinite values in row 2")
  expect_lode_error(detect_changes(1:3), "at least 4 rows")
  expect_lode_error(
    detect_changes(1:30, window = 16),
    "`window` must be a whole number from 2 to 15"
  )
  expect_lode_error(detect_changes(1:30, threshold = 5), "`threshold` applies only")
  expect_lode_error(detect_changes(1:30, "cusum", threshold = 5, alpha = 0.1), "either")
  expect_lode_error(detect_changes(rep(0:1, each = 8), "cusum"), "has no spread")
  expect_lode_error(detect_changes(1:30, time = 30:1), "must be in order")
  expect_warning(detect_changes(1:30, window = 3), "too short", class = "lode_warning")
})
