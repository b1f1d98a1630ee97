test_that("folds are balanced overall and in every class", {
  set.seed(1)
  for (k in c(2, 3, 10, 47)) {
    y <- sample(letters[1:5], 200, replace = TRUE, prob = c(50, 20, 10, 3, 1))
    counts <- table(factor(split_folds(y, k), seq_len(k)), y)
    expect_equal(sum(counts), 200)
    expect_lte(diff(range(rowSums(counts))), 1)
    expect_lte(max(apply(counts, 2, function(count) diff(range(count)))), 1)
  }
  expect_setequal(split_folds(iris$Species, 150), 1:150)
  expect_equal(tabulate(split_folds(20, 4)), rep(5, 4))
  expect_length(split_folds(iris, 4), 150)
})

test_that("numbers are stratified by their deciles", {
  set.seed(2)
  y <- rexp(500)
  expect_true(all(table(split_folds(y, 5), ceiling(rank(y) / 50)) == 10))
})

test_that("a holdout has the asked size, and each class its share", {
  set.seed(3)
  y <- rep(1:4, c(55, 31, 13, 2))
  for (share in c(0.1, 0.5, 0.7, 0.95)) {
    train <- split_holdout(y, share)
    expect_equal(sum(train), round(share * 101))
    expect_lt(max(abs(tabulate(y[train], 4) - tabulate(y) * mean(train))), 1)
  }
})

test_that("every split is equally likely, and a seed fixes it", {
  set.seed(4)
  draws <- split_holdout(c(1, 1, 1, 1), 0.5, repeats = 1200)
  expect_equal(dim(draws), c(4, 1200))
  counts <- table(colSums(draws * 2^(0:3)))
  expect_length(counts, 6)
  expect_gt(stats::chisq.test(counts)$p.value, 0.001)
  expect_reproducible(function() split_folds(rep(1:3, 1e5), 10, repeats = 2))
  mixed <- split_folds(iris$Species, 10, stratify = FALSE)
  expect_gt(max(table(mixed, iris$Species)), 5)
})

test_that("impossible splits are refused", {
  expect_lode_error(split_folds(1:5, 6), "5 rows cannot fill 6 folds")
  expect_lode_error(split_folds(1:5, 1), "`k` must be a whole number")
  expect_lode_error(split_folds(c(1.5, NA, 2), 2), "missing labels, in rows 2")
  expect_lode_error(split_folds(character()), "at least 2 rows")
  expect_lode_error(split_holdout(1:5, 0.99), "left to test on")
  expect_lode_error(split_holdout(1:5, 70), "from 0 to 1")
  expect_lode_error(split_folds(1e4, repeats = 1e6), "too many", "lode_error_limit")
})
