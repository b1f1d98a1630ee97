plain_aggregates <- function(x) {
  each <- function(f) apply(x, 2, f)
  list(
    count = each(length),
    sum = colSums(x),
    min = each(min),
    max = each(max),
    mean = colMeans(x),
    variance = each(var),
    sd = each(sd),
    covariance = cov(x),
    correlation = cor(x),
    midrange = each(function(v) mean(range(v))),
    truncated_mean = each(function(v) mean(sort(v)[-c(1, length(v))])),
    median = each(median),
    mode = each(function(v) as.double(names(which.max(table(v)))))
  )
}

test_that("merging, inserting and deleting give the aggregates of the rows", {
  withr::local_seed(1)
  all <- names(aggregate_needs)
  x <- cbind(a = rpois(60, 9), b = round(rnorm(60), 1), c = 1e9 + rpois(60, 3))
  pieces <- lapply(list(0, 1, 2:30, 0, 31:60), function(rows) {
    aggregate_state(x[rows, , drop = FALSE], all)
  })
  merged <- do.call(merge, pieces)
  expect_equal(merged$value, plain_aggregates(x), tolerance = 1e-12)
  expect_equal(update(pieces[[5]], insert = x[1:30, 3:1])$value, plain_aggregates(x))
  expect_equal(update(merged, delete = x[1:25, ])$value, plain_aggregates(x[26:60, ]))
  expect_equal(update(merged, delete = x)$value, pieces[[1]]$value)
  expect_equal(update(merged, delete = x[-1, ])$value, pieces[[2]]$value)
  for (name in all) {
    found <- update(aggregate_state(x[1:9, ], name), x[10:60, ])$value[[name]]
    expect_equal(found, plain_aggregates(x)[[name]])
  }
})

test_that("aggregates are classed as in the course", {
  names <- c(
    "count",
    "sum",
    "min",
    "max",
    "mean",
    "variance",
    "midrange",
    "truncated_mean",
    "median",
    "mode"
  )
  state <- aggregate_state(c(1, 1, 2, 2, 2, 16, 16, 16, 16), names)
  table <- as.data.frame(state)
  expect_equal(table$value, c(9, 72, 1, 16, 8, 57.75, 8.5, 55 / 7, 2, 16))
  expect_equal(table$class, rep(c("distributive", "algebraic", "holistic"), c(4, 4, 2)))
  expect_equal(table$self_maintainable, rep(c("insert, delete", "insert", "no"), c(2, 2, 6)))
  expect_match(printed(aggregate_state(1:1000, "max")), "a state of 2 numbers")
})

test_that("deletes leave no trace in sums, and say when they cannot be made", {
  state <- aggregate_state(c(0.1, 0.2, 1e15), c("sum", "mean"))
  expect_equal(update(state, delete = 1e15)$value, list(sum = 0.3, mean = 0.15), tolerance = 1e-15)
  expect_warning(update(aggregate_state(c(1:3, 1e9)), delete = 1e9), "few exact digits")
  extremes <- aggregate_state(1:5, "midrange")
  expect_equal(update(extremes, delete = 3)$value$midrange, 3)
  expect_lode_error(update(extremes, delete = 5), "reaches the maximum")
  expect_lode_error(update(aggregate_state(1:5, "median"), delete = 7), "does not hold: 7")
  expect_lode_error(update(aggregate_state(1:5), delete = 70), "does not hold")
  expect_lode_error(update(state, delete = 1:4), "the state holds 3")
  expect_lode_error(merge(state, extremes), "same aggregates")
  expect_lode_error(aggregate_state(c(1, NA), "sd"), "missing or infinite values in row 2")
  expect_lode_error(aggregate_state(1, "average"), "`aggregates` must be one of")
})
