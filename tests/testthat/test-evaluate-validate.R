virginica_table <- transform(iris, Species = Species == "virginica")

exercise_tree <- function(formula, data) classify_tree(formula, data, "gini", Inf, 20, 7, 0.01)

exercise_accuracy <- function(folds, learner = exercise_tree) {
  tidy(cross_validate(Species ~ ., virginica_table, learner, folds = folds, measures = "accuracy"))
}

test_that("holdouts and folds give the exercise's accuracies", {
  holdouts <- sapply(c(1, 3, 5, 7, 9), function(f) exercise_accuracy(0:149 %% 10 < f)$estimate)
  expect_equal(holdouts, c(90 / 135, 89 / 105, 71 / 75, 42 / 45, 13 / 15))
  folds <- do.call(rbind, lapply(c(2, 5, 10), function(k) exercise_accuracy(0:149 %% k)))
  expect_equal(round(folds$estimate, 6), c(0.94, 0.926667, 0.926667))
  expect_equal(round(folds$sd, 6), c(0.009428, 0.027889, 0.049191))
  expect_equal(exercise_accuracy("loo")$estimate, 137 / 150)
})

test_that("the sweep gives the exercise's table", {
  sweep <- sweep_learner(
    Species ~ .,
    virginica_table,
    classify_tree,
    list(min_split = c(2, 20, 100, 140)),
    criterion = "gini",
    prune = "none",
    folds = 0:149 %% 10
  )
  table <- as.data.frame(sweep)
  expect_named(table, c("min_split", "accuracy", "sd", "training"))
  expect_equal(round(table$training, 6), c(1, 0.976296, 0.961481, 0.666667))
  expect_equal(round(table$accuracy, 6), c(0.953333, 0.953333, 0.926667, 0.666667))
  expect_equal(sweep$best, list(min_split = 2))
  expect_equal(glance(sweep), table[1, ])
})

test_that("leave-one-out of a linear model is its PRESS statistic", {
  model <- lm(mpg ~ wt, mtcars)
  errors <- residuals(model) / (1 - hatvalues(model))
  cv <- cross_validate(mpg ~ wt, mtcars, lm, folds = "loo")
  others <- (sum(mtcars$mpg) - mtcars$mpg) / 31
  expect_equal(glance(cv)$rmse, sqrt(mean(errors^2)))
  expect_equal(glance(cv)$rse, sum(errors^2) / sum((others - mtcars$mpg)^2))
  expect_equal(evaluate_numeric(cv)$rae, sum(abs(errors)) / sum(abs(others - mtcars$mpg)))
  expect_equal(augment(cv, mtcars)$.pred, unname(mtcars$mpg - errors))
  expect_match(printed(cv), "Leave-one-out: mpg, 32 rows.*pooled")
})

test_that("other packages' models need no adapter", {
  skip_if_not_installed("rpart")
  skip_if_not_installed("e1071")
  expect_equal(exercise_accuracy(0:149 %% 10, rpart::rpart)$sd, 0.049191, tolerance = 1e-5)
  train <- 0:149 %% 3 > 0
  test <- iris[!train, ]
  held <- function(learner, ...) cross_validate(Species ~ ., iris, learner, ..., folds = train)
  bayes <- e1071::naiveBayes(Species ~ ., iris[train, ])
  expect_equal(held(e1071::naiveBayes)$prob, predict(bayes, test, type = "raw"))
  machine <- held(e1071::svm, cost = 0.05)
  expected <- predict(e1071::svm(Species ~ ., iris[train, ], cost = 0.05), test)
  expect_equal(machine$predictions$predicted, unname(expected))
  expect_null(machine$prob)
  expect_gt(glance(held(e1071::svm, probability = TRUE))$auc, 0.95)
  expect_lode_error(held(e1071::svm, measures = "auc"), "needs probabilities")
  expect_lode_error(evaluate_roc(machine), "needs predicted probabilities")
})

test_that("a logistic model gets its family, its weights and one positive class for all folds", {
  folds <- rep(c("a", "b"), 16)
  weights <- rep(1:4, 8)
  cv <- cross_validate(vs ~ wt, mtcars, glm, weights = weights, folds = folds, positive = 0)
  model <- glm(vs ~ wt, binomial, mtcars, weights = weights, subset = folds == "b")
  expected <- predict(model, mtcars[folds == "a", ], type = "response")
  expect_equal(augment(cv, mtcars)$.pred_1[folds == "a"], unname(expected))
  expect_equal(as.data.frame(cv)$auc[1], evaluate_roc(mtcars$vs[folds == "a"], expected)$auc)
  expect_equal(evaluate_classes(cv)$recall, tidy(cv)$pooled[5])
  expect_equal(evaluate_loss(cv)$quadratic_loss, glance(cv)$quadratic_loss)
})

test_that("a model that ranks backwards keeps its low AUC in every fold", {
  data <- data.frame(y = rep(0:1, each = 3), score = c(0.9, 0.7, 0.4, 0.5, 0.2, 0.1))[c(1:6, 6:1), ]
  cv <- cross_validate(
    y ~ score,
    data,
    function(formula, rows) NULL,
    folds = rep(1:2, each = 6),
    predict = function(fit, newdata) newdata$score
  )
  expect_equal(as.data.frame(cv)$auc, c(1, 1) / 9)
})

test_that("a category that the training rows lack does not stop the evaluation", {
  data <- data.frame(
    colour = c("red", "red", "red", "blue", "blue", "blue", "green", NA),
    class = c("y", "y", "y", "n", "n", "n", "y", "y")
  )
  held <- function(learner, ..., rows = 1:8) {
    cv <- cross_validate(class ~ colour, data[rows, ], learner, ..., folds = rows <= 5)
    as.character(cv$predictions$predicted)
  }
  expect_equal(held(classify_tree, prune = "none"), c("n", "y", "y"))
  expect_warning(logistic <- held(glm, rows = 1:7), "these rows: 7", class = "lode_warning")
  expect_equal(logistic, c("n", "y"))
  expect_lode_error(suppressWarnings(held(glm)), "predicted NA for these rows: 8")
  skip_if_not_installed("rpart")
  expect_equal(held(rpart::rpart, minsplit = 2, minbucket = 1), c("n", "y", "y"))
})

test_that("preprocessing sees the training rows only", {
  set.seed(1)
  noise <- data.frame(matrix(rnorm(60 * 400), 60), y = rep(c("a", "b"), 30))
  seen <- integer()
  choose <- function(train) {
    seen <<- c(seen, nrow(train))
    best <- order(-abs(cor(train[1:400], train$y == "a")))[1:20]
    function(rows) rows[best]
  }
  accuracy <- function(data, ...) {
    glance(cross_validate(y ~ ., data, classify_bayes, ..., folds = 5))$accuracy
  }
  expect_lt(accuracy(noise, prepare = choose), 0.7)
  expect_equal(seen, rep(48, 5))
  expect_gt(accuracy(cbind(choose(noise)(noise), noise["y"])), 0.8)

  plain <- cross_validate(mpg ~ wt + hp, mtcars, lm, folds = 0:31 %% 4)
  components <- function(train) prcomp(train[c("wt", "hp")])
  expect_equal(cross_validate(mpg ~ ., mtcars, lm, folds = 0:31 %% 4, prepare = components), plain)
  scaled <- cross_validate(
    Species ~ .,
    iris,
    classify_bayes,
    prepare = find_scaling,
    folds = 0:149 %% 3
  )
  expect_equal(
    scaled$prob,
    cross_validate(Species ~ ., iris, classify_bayes, folds = 0:149 %% 3)$prob,
    tolerance = 1e-6
  )
})

test_that("drawn splits are stratified, repeated and reproducible", {
  set.seed(2)
  cv <- iris |> cross_validate(Species ~ ., classify_majority, folds = 0.8, repeats = 3)
  expect_equal(
    as.data.frame(cv)[1:4],
    data.frame(repetition = 1:3, fold = 1, train = 120, test = 30)
  )
  expect_equal(as.data.frame(cv)$accuracy, rep(1 / 3, 3))
  expect_equal(sum(is.na(augment(cv, iris)$.pred_class)), 120)
  expect_match(printed(cv), "Stratified holdout, repeated 3 times")
  expect_reproducible(function() {
    cross_validate(Species ~ ., iris, classify_bayes, folds = 3, repeats = 2)
  })
})

test_that("failures say where they happened", {
  run <- function(...) cross_validate(Species ~ ., iris, classify_majority, ...)
  expect_lode_error(run(fodls = 3), "learner failed in fold 1.*no argument `fodls`")
  expect_lode_error(run(folds = 1:3), "fold of each of the 150 rows")
  expect_lode_error(run(folds = rep(TRUE, 150)), "some rows to train on")
  expect_lode_error(run(folds = "loo", repeats = 2), "drawn at random")
  expect_lode_error(run(measures = "rmse"), "needs a numeric response")
  expect_lode_error(run(measures = "best"), "must be one of")
  expect_lode_error(run(prepare = identity), "not a table")
  expect_lode_error(run(predict = function(fit, newdata) "setosa"), "1 prediction for 15 rows")
  expect_lode_error(run(predict = function(fit, newdata) newdata[[1]]), "which is not a class")
  expect_lode_error(cross_validate(Species ~ ., iris, "tree"), "must be a function")
  expect_lode_error(cross_validate(cyl ~ wt, mtcars, classify_majority), "turn them into a factor")
  expect_lode_error(cross_validate(Ozone ~ Wind, airquality, lm), "\"Ozone\" is missing in rows 5")
})

test_that("learners are compared on the same folds, in a table that can be written", {
  set.seed(3)
  learners <- list(majority = classify_majority, tree = exercise_tree, again = exercise_tree)
  comparison <- evaluate_learners(Species ~ ., virginica_table, learners, by = "mcc", folds = 5)
  expect_equal(comparison$best, "tree")
  expect_equal(comparison$validations$tree, comparison$validations$again)
  gains <- as.data.frame(comparison$validations$tree)$mcc
  corrected <- t.test(gains)$statistic[[1]] / sqrt(1 + 5 / 4)
  path <- withr::local_tempfile()
  write.csv(comparison, path, row.names = FALSE)
  table <- read.csv(path)
  expect_equal(table$mcc, c(0, mean(gains), mean(gains)))
  expect_equal(table$p_value, c(2 * pt(-corrected, 4), NA, 1))
  expect_lode_error(evaluate_learners(Species ~ ., iris, list(lm)), "name of its own")
  expect_lode_error(
    evaluate_learners(Species ~ ., iris, learners, prepare = list(x = c)),
    "names of `prepare`"
  )
})

test_that("a grid takes all combinations, lists, or the rows of a table", {
  fit_degree <- function(formula, data, degree, column) {
    lm(reformulate(sprintf("poly(%s, %d)", column, degree), "mpg"), data)
  }
  sweep <- function(grid, ...) {
    sweep_learner(mpg ~ ., mtcars, fit_degree, grid, ..., folds = 0:31 %% 2)
  }
  all <- sweep(list(degree = 1:2, column = list(power = "hp", weight = "wt")))
  expect_equal(as.data.frame(all)$column, rep(c("power", "weight"), each = 2))
  expect_equal(glance(all)$rmse, min(as.data.frame(all)$rmse))
  rows <- sweep(expand.grid(degree = 1:2, column = c("hp", "wt"))[2:3, ])
  expect_equal(as.data.frame(rows)$rmse, as.data.frame(all)$rmse[2:3])
  expect_equal(nrow(drawn(plot(all))[[1]]), 4)
  expect_lode_error(sweep(list(degree = 40), column = "wt"), "in fold 0 of degree = 40")
  expect_lode_error(sweep(list(degree = 1), degree = 2), "both in and beside")
  expect_lode_error(sweep(1:3), "named list")
})

test_that("a learning curve trains on nested, stratified shares", {
  set.seed(4)
  seen <- list()
  spy <- function(formula, data) {
    seen[[length(seen) + 1]] <<- data
    classify_majority(formula, data)
  }
  data <- cbind(iris, id = 1:150)
  curve <- evaluate_learning_curve(Species ~ ., data, spy, shares = c(0.5, 0.1), folds = 0.8)
  expect_equal(as.data.frame(curve)$rows, c(12, 60))
  expect_equal(tabulate(seen[[1]]$Species), c(4, 4, 4))
  expect_true(all(seen[[1]]$id %in% seen[[2]]$id))
})

test_that("bias and variance follow their definitions and add up to the error", {
  both <- function(formula, data, learner, ...) {
    fit <- withr::with_seed(5, evaluate_bias_variance(formula, data, learner, ..., repeats = 6))
    cv <- withr::with_seed(5, cross_validate(formula, data, learner, ..., folds = 2, repeats = 6))
    list(fit = fit, held = cv$predictions, pooled = setNames(tidy(cv)$pooled, tidy(cv)$measure))
  }
  line <- both(dist ~ speed, cars, lm)
  expect_equal(line$fit$error, line$pooled[["mse"]])
  expect_equal(line$fit$variance, mean(tapply(line$held$predicted, line$held$row, var)) * 5 / 6)
  tree <- both(Species ~ Sepal.Width, iris, classify_tree, prune = "none")
  votes <- table(tree$held$row, tree$held$predicted) / 6
  expect_equal(tree$fit$error, 1 - tree$pooled[["accuracy"]])
  expect_equal(tree$fit$bias, mean(rowSums((votes - diag(3)[iris$Species, ])^2)) / 2)
})

test_that("the AUC and the correlation are not pooled over different models", {
  guess <- function(...) cross_validate(Species ~ ., virginica_table, classify_majority, ...)
  alone <- guess(folds = "loo")
  expect_false("auc" %in% tidy(alone)$measure)
  expect_warning(evaluate_roc(alone), "far too low", class = "lode_warning")
  expect_lode_error(guess(folds = "loo", measures = "auc"), "differ in the response")
  sparse <- tidy(guess(folds = 0:149 %% 75, measures = "auc"))
  expect_equal(unlist(sparse[-1]), c(estimate = 0.5, sd = 0, pooled = NA))

  mean_alone <- cross_validate(mpg ~ 1, mtcars, lm, folds = "loo")
  expect_false("correlation" %in% tidy(mean_alone)$measure)
  expect_identical(evaluate_numeric(mean_alone)$correlation, NA_real_)
  expect_equal(glance(cross_validate(mpg ~ 1, mtcars, lm, folds = 0:31 %% 4))$correlation, 0)
})

test_that("a perfect classifier scores 1 when a class is rarer than the folds", {
  rare <- data.frame(x = c(1:95, 201:205), y = 1:100 > 95)
  cv <- cross_validate(y ~ x, rare, classify_tree, folds = 0:99 %% 10)
  expect_equal(tidy(cv)$estimate[1:7], rep(1, 7))
  alarm <- function(fit, rows) rep(TRUE, nrow(rows))
  always <- cross_validate(y ~ x, rare, classify_majority, folds = 0:99 %% 10, predict = alarm)
  expect_equal(glance(always)$f, 10 / 105)
})

test_that("preprocessing neither changes the response and weights nor reads the test response", {
  data <- transform(mtcars[c("mpg", "wt", "hp")], w = 1:32)
  run <- function(...) glance(cross_validate(mpg ~ ., data, ..., folds = 0:31 %% 4))
  expect_equal(run(lm, prepare = find_scaling), run(lm))
  squared <- function(train) function(rows) rows^2
  stump <- function(...) run(classify_tree, weights = "w", max_depth = 0, ...)
  expect_equal(stump(prepare = squared), stump())
  expect_lode_error(run(lm, prepare = prcomp), "features of the response \"mpg\"")
  noisy <- function(train) function(rows) rows + rnorm(nrow(rows), sd = 1e-12)
  expect_equal(run(lm, prepare = noisy), run(lm))
})

test_that("classes reach a learner as a factor, and lm() is not taken for a classifier", {
  expect_lode_error(suppressWarnings(cross_validate(am ~ wt, mtcars, lm)), "predicts numbers")
  skip_if_not_installed("e1071")
  run <- function(formula, data) tidy(cross_validate(formula, data, e1071::svm, folds = 0:149 %% 3))
  expect_equal(run(Species == "virginica" ~ ., iris), run(Species ~ ., virginica_table))
})

test_that("a rare value of a factor that the formula makes does not stop the evaluation", {
  train <- mtcars$carb < 8
  expect_warning(cv <- cross_validate(mpg ~ factor(carb), mtcars, lm, folds = train), "\"carb\"")
  expect_equal(cv$predictions$predicted, mean(mtcars$mpg[mtcars$carb == 2]))
})
