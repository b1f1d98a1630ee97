test_that("z-scores equal those of scale(), and other columns stay", {
  scaled <- scale_columns(iris)
  expect_equal(as.matrix(scaled[1:4]), scale(iris[1:4]), ignore_attr = TRUE)
  expect_identical(scaled$Species, iris$Species)
  expect_identical(scale_columns(iris, columns = "Petal.Width")[-4], iris[-4])
})

test_that("new rows are scaled as the old ones were, by name, and can be turned back", {
  scaling <- find_scaling(fruit_table, "minmax")
  expect_equal(sapply(predict(scaling, fruit_table), range), cbind(water = 0:1, sugar = 0:1))
  expect_equal(predict(scaling, c(sugar = 27, water = 75)), c(sugar = 2, water = 0))
  expect_equal(predict(scaling, c(92, 5)), c(1, 0))
  x <- as.matrix(fruit_table)
  expect_equal(predict(scaling, predict(scaling, x), inverse = TRUE), x)
  expect_match(printed(scaling), "water 75 17")
  expect_equal(drawn(plot(scaling))[[1]]$xmax, c(92, 16, 1, 1))
})

test_that("constant columns become 0, missing values stay, and bad columns are named", {
  expect_equal(scale_columns(cbind(7, c(1, NA, 3)), "minmax"), cbind(0, c(0, NA, 1)))
  expect_equal(scale_columns(c(a = 1e9, b = 1e9 + 1, c = 1e9 + 2)), c(a = -1, b = 0, c = 1))
  expect_lode_error(find_scaling(data.frame(a = c(1, Inf))), "\"a\"")
  expect_lode_error(find_scaling(iris[5]), "no numeric column")
  expect_lode_error(predict(find_scaling(iris), iris[-1]), "lacks .*Sepal.Length")
})

test_that("names may repeat or be empty", {
  x <- cbind(a = 1:3, a = c(2, 4, 6), 7:9, 3:1)
  wanted <- cbind(-1:1, -1:1, -1:1, 1:-1)
  expect_equal(unname(scale_columns(x)), wanted)
  expect_equal(unname(as.matrix(scale_columns(as.data.frame(x)))), wanted)
  expect_lode_error(find_scaling(iris, columns = TRUE), "among the numeric ones")
})
