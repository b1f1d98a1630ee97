# What every learner must do.

learners <- list(
  majority = classify_majority,
  one_rule = classify_one_rule,
  bayes = classify_bayes,
  logistic = function(...) classify_linear(..., penalty = 0.1),
  perceptron = function(...) {
    suppressWarnings(classify_linear(..., algorithm = "perceptron", max_iter = 9))
  },
  rules = classify_rules,
  knn = function(...) classify_knn(..., k = 1)
)

test_that("an unseen or missing category never stops a prediction", {
  train <- data.frame(colour = rep(c("red", "blue"), 3:2), y = rep(c("y", "n"), 3:2))
  new <- data.frame(colour = factor(c("blue", "green", NA), c("green", "blue")))
  # The rule list is "red gives y; otherwise n".
  expected <- list(majority = c("y", "y", "y"), rules = c("n", "n", "n"))
  for (name in names(learners)) {
    predicted <- as.character(predict(learners[[name]](y ~ ., train), new))
    expect_equal(predicted, expected[[name]] %||% c("n", "y", "y"), info = name)
  }
})

test_that("infinite values are refused, and missing numbers are refused or handled", {
  data <- data.frame(a = c(1, NA, 3, 4), b = c(NaN, 2, 4, 5), y = c("p", "p", "q", "q"))
  clean <- replace(data, is.na(data), 0)
  for (name in names(learners)) {
    learn <- learners[[name]]
    fit <- learn(y ~ ., clean)
    expect_lode_error(learn(y ~ ., transform(clean, a = 1 / a)), "\"a\".*row 2")
    expect_lode_error(predict(fit, transform(clean, b = log(b))), "\"b\".*row 1")
    if (name %in% c("logistic", "perceptron", "knn")) {
      expect_lode_error(learn(y ~ ., data), "missing numbers in rows 1, 2")
      expect_lode_error(predict(fit, data), "`newdata` has missing numbers in rows 1, 2")
    } else {
      expect_equal(rowSums(predict(learn(y ~ ., data), data, "prob")), rep(1, 4))
    }
  }
})

test_that("one row, one class, unused classes and constant columns work", {
  tables <- list(
    data.frame(a = 1, f = "u", y = "p"),
    data.frame(a = 1:3, f = NA, y = "p"),
    data.frame(a = 5, f = "u", y = factor(c("p", "p", "p", "q", "p"), c("o", "p", "q")))
  )
  for (learn in learners) {
    for (data in tables) {
      fit <- learn(y ~ ., data)
      expect_equal(as.character(predict(fit, data)), rep("p", nrow(data)))
      expect_equal(rowSums(predict(fit, data, "prob")), rep(1, nrow(data)))
      expect_equal(dim(predict(fit, data[0, ], "prob")), c(0, nlevels(as.factor(data$y))))
      expect_match(printed(fit), "for y")
      expect_s3_class(tidy(fit), "data.frame")
    }
  }
  for (learn in learners[!names(learners) %in% c("one_rule", "knn")]) {
    expect_equal(as.character(predict(learn(y ~ 1, tables[[3]]), tables[[1]])), "p")
  }
})

test_that("a weight counts as copies of its row, and a shift of the data changes nothing", {
  withr::local_seed(1)
  data <- noisy_classes(120, 2, 3)
  data[1:2] <- round(data[1:2] * 64) / 64
  w <- sample(3, 120, TRUE)
  for (learn in learners[c("majority", "one_rule", "bayes", "logistic")]) {
    copied <- predict(learn(y ~ ., data[rep(1:120, w), ]), data, "prob")
    expect_equal(predict(learn(y ~ ., data, weights = w), data, "prob"), copied)
  }
  far <- transform(data, V1 = V1 + 1e9)
  for (learn in learners[names(learners) != "perceptron"]) {
    near <- predict(learn(y ~ ., data), data, "prob")
    expect_equal(predict(learn(y ~ ., far), far, "prob"), near, tolerance = 1e-6)
  }
})

test_that("costs give the class of least conditional risk", {
  costs <- rbind(c(0, 1, 1), c(1, 0, 1), c(1, 9, 0))
  for (learn in learners[names(learners) != "perceptron"]) {
    fit <- learn(Species ~ Sepal.Length, iris, costs = costs)
    risks <- predict(fit, iris, "prob") %*% costs
    expect_equal(as.integer(predict(fit, iris)), apply(risks, 1, which.min))
  }
})

test_that("results are plain data, and the same on any machine", {
  data <- withr::with_seed(2, noisy_classes(9000, 6, 3))
  for (learn in learners) {
    expect_reproducible(function() {
      fit <- learn(y ~ ., data)
      list(fit, predict(fit, data[1:5000, ], "prob"))
    })
    fit <- learn(am ~ log(wt) + factor(cyl), mtcars)
    saved <- unserialize(serialize(fit, NULL, refhook = function(x) stop("an environment")))
    expect_identical(predict(saved, mtcars), predict(fit, mtcars))
  }
})

test_that("decision regions show the predictions", {
  fit <- classify_bayes(Species ~ Petal.Width + Sepal.Width, iris)
  cells <- plot(fit, type = "regions")$layers[[1]]$data
  expect_equal(cells$class, predict(fit, data.frame(Petal.Width = cells$x, Sepal.Width = cells$y)))
  days <- data.frame(day = as.Date("2024-01-01") + 1:14, weather_initials)
  fit <- classify_bayes(play ~ ., days)
  expect_equal(nrow(drawn(plot(fit, type = "regions", columns = c("day", "windy")))[[1]]), 2 * 209)
  expect_equal(nrow(drawn(plot(fit, type = "regions", columns = "outlook"))[[1]]), 3)
  expect_lode_error(plot(fit, type = "regions", columns = "nothing"), "`columns`")
})

test_that("saved classifiers predict as new ones do", {
  saved <- saved_objects("learners")
  fresh <- source(test_path("fixtures", "saved-learners.R"), local = TRUE)$value
  for (name in setdiff(names(saved), "selection")) {
    data <- if (name %in% c("majority", "rules")) weather_table else mtcars
    expect_equal(predict(saved[[name]], data, "prob"), predict(fresh[[name]], data, "prob"))
  }
})
