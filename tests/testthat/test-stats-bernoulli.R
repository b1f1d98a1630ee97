test_that("750 successes in 1000 give the course's interval", {
  rate <- bernoulli_interval(750, 1000, level = 0.8)
  expect_equal(round(c(rate$lower, rate$upper), 6), c(0.732051, 0.767129))
  expect_match(printed(rate), "Wilson interval at 80% confidence")
  expect_equal(bernoulli_interval(rep(c(TRUE, FALSE), c(750, 250)), level = 0.8), rate)
})

test_that("the intervals agree with base R, also at no and all successes", {
  for (k in c(0, 1, 7, 20)) {
    ends <- function(method) {
      unlist(bernoulli_interval(k, 20, method = method)[c("lower", "upper")], use.names = FALSE)
    }
    expect_equal(ends("wilson"), c(prop.test(k, 20, correct = FALSE)$conf.int))
    expect_equal(ends("exact"), c(binom.test(k, 20)$conf.int))
    expect_equal(ends("normal"), k / 20 + c(-1, 1) * qnorm(0.975) * sqrt(k * (20 - k) / 20^3))
    drawn(plot(bernoulli_interval(k, 20)))
  }
  several <- bernoulli_interval(c(a = 3, b = 30), c(10, 100))
  expect_equal(as.data.frame(several)$name, c("a", "b"))
  expect_equal(nrow(drawn(plot(several))[[1]]), 2)
})

test_that("the log-likelihood is that of the single outcomes", {
  y <- c(1, 0, 1, 1)
  expect_equal(bernoulli_loglik(0.3, y, base = exp(1)), sum(dbinom(y, 1, 0.3, log = TRUE)))
  expect_equal(bernoulli_loglik(c(0, 0.5, 1), 4, 4), c(-Inf, -4, 0))
  expect_equal(bernoulli_loglik(0, c(0, 1), 4), c(0, -Inf))
})

test_that("bad counts are named", {
  expect_lode_error(bernoulli_interval(5, 4), "exceeds `trials` at 1")
  expect_lode_error(bernoulli_interval(5), "Give `trials`")
  expect_lode_error(bernoulli_interval(0, 0), "`trials` must hold whole numbers of at least 1")
  expect_lode_error(bernoulli_interval(1, 4, 95), "`level` must be a number above 0 and below 1")
  expect_lode_error(bernoulli_loglik(2, 1, 4), "`p` must hold probabilities")
})

test_that("a log-likelihood needs a probability", {
  expect_lode_error(bernoulli_loglik(numeric(), 0, 3), "`p` must hold probabilities")
})
