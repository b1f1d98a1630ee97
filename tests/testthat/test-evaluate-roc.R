lecture_roc <- function() evaluate_roc(c(1, 1, 0, 1, 0, 0), c(0.9, 0.8, 0.7, 0.7, 0.3, 0.1))

test_that("the lecture's scores have its area, worked corner by corner", {
  roc <- lecture_roc()
  corners <- as.data.frame(roc)
  expect_equal(c(roc$auc, sum(corners$area)), c(17, 17) / 18)
  expect_equal(corners$threshold, c(Inf, 0.9, 0.8, 0.7, 0.3, 0.1))
  expect_equal(corners$lift, c(NA, 2, 2, 1.5, 1.2, 1))
  expect_equal(roc$average_precision, (1 + 1 + 3 / 4) / 3)
  expect_match(printed(roc), "at or above the threshold predicts \"1\".* 0.7 3 1 0 2")
  for (type in c("roc", "precision_recall", "lift")) {
    expect_gte(nrow(drawn(plot(roc, type = type))[[1]]), 6)
  }
})

test_that("tied scores are one step, in any order of the rows", {
  set.seed(1)
  for (i in 1:5) {
    rows <- sample(6)
    roc <- evaluate_roc(c(1, 1, 0, 1, 0, 0)[rows], rep(c(0.8, 0.3), each = 3)[rows], 1)
    expect_equal(
      as.list(as.data.frame(roc)[c("fpr", "tpr")]),
      list(fpr = c(0, 1, 3) / 3, tpr = c(0, 2, 3) / 3)
    )
    expect_equal(roc$auc, 2 / 3)
  }
})

test_that("the direction is never guessed", {
  score <- c(0.9, 0.7, 0.4, 0.5, 0.2, 0.1)
  expect_equal(evaluate_roc(rep(0:1, each = 3), score)$auc, 1 / 9)
  expect_equal(evaluate_roc(rep(0:1, each = 3), score, positive = 0)$auc, 8 / 9)
})

test_that("a tree's probabilities give the corners of the exercise", {
  test <- c(1, 6, 10, 11, 13, 17, 23, 27, 32, 34, 36, 38, 39, 43, 47, 50, 52, 53, 56, 57, 64, 66)
  test <- c(test, 73, 77, 79, 81, 83:87, 97, 98, 114, 119, 120, 122, 124, 128, 132, 134, 136, 143)
  train <- !seq_len(150) %in% c(test, 145, 147)
  formula <- Species == "virginica" ~ .
  tree <- classify_tree(formula, iris[train, ], "gini", Inf, 10, 3, 0.01)
  prob <- predict(tree, iris[!train, ], type = "prob")
  roc <- evaluate_roc(iris$Species[!train] == "virginica", prob)
  expect_equal(
    roc[c("threshold", "tp", "fp")],
    list(threshold = c(Inf, 1, 0.6, 0), tp = c(0, 6, 11, 12), fp = c(0, 1, 3, 33))
  )
  expect_equal(roc$auc, 0.921717, tolerance = 1e-6)
  expect_equal(evaluate_roc(iris$Species[!train], -prob[, 2], "virginica")$auc, 1 - roc$auc)
  cv <- cross_validate(formula, iris, classify_tree, "gini", Inf, 10, 3, 0.01, folds = train)
  expect_equal(evaluate_roc(cv), roc)
})

test_that("area, standard error and average precision follow their definitions", {
  set.seed(2)
  for (digits in 0:3) {
    truth <- sample(rep(c(TRUE, FALSE), c(20, 45)))
    score <- round(rnorm(65) + truth, digits)
    wins <- outer(score[truth], score[!truth], `>`) + outer(score[truth], score[!truth], `==`) / 2
    roc <- evaluate_roc(truth, score)
    expect_equal(roc$auc, mean(wins))
    expect_equal(roc$se^2, var(rowMeans(wins)) / 20 + var(colMeans(wins)) / 45)
    expect_equal(
      roc$average_precision,
      mean(sapply(score[truth], function(s) mean(truth[score >= s])))
    )
  }
})

test_that("long curves are right with few, many and mostly tied scores", {
  set.seed(3)
  truth <- runif(9e4) < 0.3
  exact <- rnorm(9e4) + truth
  for (score in list(exact, round(exact), round(exact, 4), pmax(exact, 2.5), pmin(exact, 0))) {
    ranked <- order(-score)
    ends <- which(!duplicated(score[ranked], fromLast = TRUE))
    roc <- evaluate_roc(truth, score)
    expect_true(identical(roc$threshold, c(Inf, score[ranked][ends])))
    expect_true(identical(roc$tp, c(0L, cumsum(truth[ranked])[ends])))
    expect_true(identical(roc$tp + roc$fp, c(0L, ends)))
  }
  expect_reproducible(function() lapply(list(exact, round(exact, 2)), evaluate_roc, truth = truth))
  expect_lt(nrow(drawn(plot(evaluate_roc(truth, exact)))[[1]]), 8100)
})

test_that("curve and interval are pROC's", {
  skip_if_not_installed("pROC")
  set.seed(4)
  truth <- rbinom(3000, 1, 0.2)
  score <- round(rnorm(3000) + truth, 2)
  peer <- pROC::roc(truth, score, levels = 0:1, direction = "<")
  roc <- evaluate_roc(truth, score, level = 0.9)
  expect_equal(as.data.frame(roc)$tpr, rev(peer$sensitivities))
  expect_equal(as.data.frame(roc)$fpr, 1 - rev(peer$specificities))
  expect_equal(unname(c(roc$interval[1], roc$auc, roc$interval[2])), pROC::ci.auc(peer, 0.9)[1:3])
})

test_that("odd scores are ranked, and bad ones named", {
  expect_equal(evaluate_roc(0:1, c(3, 3))$auc, 0.5)
  expect_equal(evaluate_roc(0:1, c(-Inf, Inf))$interval, c(lower = NA_real_, upper = NA_real_))
  expect_equal(evaluate_roc(c(0, 0, 1, 1), 1e9 + (1:4) * 1e-6)$auc, 1)
  expect_equal(evaluate_roc(0:1, data.frame(`1` = 1:2, `0` = 2:1, check.names = FALSE))$auc, 1)
  expect_lode_error(evaluate_roc(c(1, 1), 1:2), "all are \"1\"")
  expect_lode_error(evaluate_roc(iris$Species, iris[[1]]), "Name the `positive` class")
  expect_lode_error(evaluate_roc(iris$Species[1:99], 1:99, "virginica"), "No row of `truth`")
  expect_lode_error(evaluate_roc(0:1, c(NaN, 1)), "`score` is missing in row 1")
  expect_lode_error(evaluate_roc(0:1, factor(0:1)), "Predict probabilities")
  expect_lode_error(evaluate_roc(0:1, 1:3), "must have 2 values")
  expect_lode_error(evaluate_roc(0:1, diag(2)), "lacks these columns")
})

test_that("lift splits a tie evenly", {
  lift <- evaluate_lift(lecture_roc(), c(1 / 3, 0.5, 1))
  expect_equal(as.data.frame(lift)$tp, c(2, 2.5, 3))
  expect_equal(as.data.frame(lift)$lift, c(2, 5 / 3, 1))
  expect_lode_error(evaluate_lift(lecture_roc(), 10), "above 0 and up to 1")
  expect_lode_error(evaluate_lift(1:3), "result of `evaluate_roc")
})

test_that("the greatest profit is found, with the fewest rows on a tie", {
  best <- evaluate_profit(lecture_roc(), benefit = 10, cost = 4)
  expect_equal(as.data.frame(best)$profit, c(0, 6, 12, 14, 10, 6))
  expect_equal(unlist(glance(best)), c(threshold = 0.7, contacted = 4, tp = 3, profit = 14))
  expect_equal(evaluate_profit(lecture_roc(), 0.2, 0.1)$contacted, 2)
  expect_match(printed(evaluate_profit(lecture_roc(), 1, 2)), "No threshold makes a profit")
  expect_lode_error(evaluate_profit(lecture_roc(), 1), "`cost` is missing")
})
