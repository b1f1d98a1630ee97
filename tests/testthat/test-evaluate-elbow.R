test_that("the fruit has its elbow at three", {
  set.seed(1)
  elbow <- evaluate_elbow(fruit_table)
  costs <- c(312.75, 105.066667, 53.666667, 15.666667, 7, 3, 1, 0)
  expect_equal(elbow$k, 3)
  expect_equal(elbow$fit$cost, 161 / 3)
  expect_equal(as.data.frame(elbow)$cost, costs, tolerance = 1e-7)
  expect_equal(elbow$curve$depth, seq(312.75, 0, length.out = 8) - costs, tolerance = 1e-7)
  expect_match(printed(elbow), "k = 3 is suggested")
  expect_equal(drawn(plot(elbow))[[5]]$x, 3)
})

test_that("k may be uneven and unsorted, and options reach k-means", {
  x <- rep(c(0, 100, 200, 300), each = 5) + 1:5
  elbow <- evaluate_elbow(x, c(12, 1, 4, 2, 7), metric = "manhattan")
  expect_equal(elbow$curve$k, c(1, 2, 4, 7, 12))
  expect_equal(elbow$k, 4)
  expect_equal(elbow$fit$cost, 24)
  expect_lode_error(evaluate_elbow(x, 3), "at least three")
  expect_lode_error(evaluate_elbow(x, c(1, 2, NA)), "`k` must be")
  expect_lode_error(evaluate_elbow(x, 1:30), "20 distinct rows")
})
