test_that("each step takes the best set of a plain cross-validation", {
  folds <- rep_len(1:3, 32)
  error <- function(features) {
    formula <- reformulate(c("1", features), "mpg")
    mean(sapply(1:3, function(fold) {
      test <- mtcars[folds == fold, ]
      sqrt(mean((predict(lm(formula, mtcars[folds != fold, ]), test) - test$mpg)^2))
    }))
  }
  all <- c("drat", "wt", "log(hp)", "gear")
  for (direction in c("forward", "backward")) {
    used <- if (direction == "backward") all
    repeat {
      sets <- if (direction == "forward") {
        lapply(setdiff(all, used), function(feature) c(used, feature))
      } else {
        lapply(used, setdiff, x = used)
      }
      errors <- sapply(sets, error)
      if (min(errors) > error(used)) {
        break
      }
      used <- sets[[which.min(errors)]]
    }
    found <- select_features(
      reformulate(all, "mpg"),
      mtcars,
      lm,
      direction = direction,
      folds = folds
    )
    expect_equal(found$features, used)
    expect_equal(found$estimate, error(used))
    expect_equal(tail(as.data.frame(found)$estimate, length(errors)), errors)
    expect_equal(all.vars(formula(found)), all.vars(reformulate(used, "mpg")))
  }
})

test_that("a copy of a feature is never kept, and `size` and `min_gain` end the search", {
  data <- data.frame(
    `petal width` = iris$Petal.Width,
    copy = iris$Petal.Width,
    iris[c(2, 5)],
    check.names = FALSE
  )
  select <- function(...) {
    select_features(Species ~ ., data, classify_one_rule, folds = rep(1:2, 75), ...)
  }
  found <- select()
  expect_equal(found$features, "petal width")
  expect_equal(found$steps$estimate[1], 1 / 3)
  expect_equal(classify_one_rule(formula(found), data)$feature, "petal width")
  expect_match(printed(found), "Forward selection: 1 of 3 features.*\\+ petal width")
  expect_equal(nrow(drawn(plot(found))[[1]]), 1 + 3 + 2)
  expect_equal(select(direction = "backward")$features, "copy")
  expect_equal(glance(select(size = 2))$size, 2)
  expect_length(select(min_gain = 0.9, measure = "auc")$features, 0)
  expect_lode_error(select(size = 4), "`size`")
  expect_lode_error(select(measure = "best"), "`measure`")
  expect_lode_error(select_features(Species ~ 1, data, classify_bayes), "no features")
})
