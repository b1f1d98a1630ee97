test_that("the lecture's confusion matrix has its accuracy, kappa and F", {
  truth <- rep(c("yes", "no"), c(70, 30))
  predicted <- rep(c("yes", "no", "yes", "no"), c(60, 10, 10, 20))
  fit <- evaluate_classes(truth, predicted)
  expect_equal(c(fit$accuracy, fit$kappa, fit$f), c(0.8, 11 / 21, 6 / 7))
  expect_equal(unname(fit$interval), prop.test(80, 100, correct = FALSE)$conf.int[1:2])
  counts <- rbind(yes = c(60, 10), no = c(10, 20))
  expect_equal(glance(evaluate_classes(counts, positive = "yes")), glance(fit))
  expect_equal(evaluate_classes(truth, predicted, "no")$recall, 2 / 3)
  expect_match(printed(fit), "Accuracy 0.8 \\(95% Wilson.*\"yes\" is positive")
  expect_equal(nrow(drawn(plot(fit))[[1]]), 4)
})

test_that("the default tree for virginica has the known Matthews correlation", {
  tree <- classify_tree(Species == "virginica" ~ ., iris, "gini", Inf, 20, 7, 0.01)
  fit <- evaluate_classes(iris$Species == "virginica", predict(tree, iris))
  expect_equal(unlist(as.data.frame(fit)[2, 2:5]), c(tp = 45, fp = 1, fn = 5, tn = 99))
  expect_equal(fit$mcc, 0.909870, tolerance = 1e-6)
})

test_that("many classes follow the definitions, whatever the order of their levels", {
  set.seed(1)
  for (k in c(3, 5, 30)) {
    truth <- sample(rep_len(seq_len(k), 300))
    predicted <- ifelse(runif(300) < 0.7, truth, sample(k, 300, replace = TRUE))
    costs <- matrix(runif(k * k), k)
    fit <- evaluate_classes(truth, factor(predicted, k:1), costs = costs)
    counts <- table(actual = truth, predicted)
    expect_equal(fit$confusion, counts)
    a <- scale(diag(k)[truth, ], scale = FALSE)
    b <- scale(diag(k)[predicted, ], scale = FALSE)
    expect_equal(fit$mcc, sum(a * b) / sqrt(sum(a^2) * sum(b^2)))
    chance <- mean(outer(truth, predicted, `==`))
    expect_equal(fit$kappa, (mean(truth == predicted) - chance) / (1 - chance))
    precision <- diag(counts) / colSums(counts)
    recall <- diag(counts) / rowSums(counts)
    expect_equal(c(fit$precision, fit$recall), c(mean(precision), mean(recall)))
    expect_equal(fit$f, mean(2 / (1 / precision + 1 / recall)))
    expect_equal(fit$cost, mean(costs[cbind(truth, predicted)]))
    expect_equal(evaluate_classes(table(predicted, truth))$confusion, counts)
  }
})

test_that("large counts do not overflow", {
  fit <- evaluate_classes(rbind(c(6e8L, 1e8L), c(1e8L, 2e8L)))
  expect_equal(c(fit$kappa, fit$mcc), c(11, 11) / 21)
})

test_that("a side with one class gives stated values", {
  fit <- evaluate_classes(c(0, 0, 1), c(0, 0, 0))
  expect_equal(c(fit$kappa, fit$mcc, fit$precision, fit$recall, fit$f), c(0, 0, NA, 0, 0))
  expect_equal(evaluate_classes(c(TRUE, TRUE), c(TRUE, TRUE))$kappa, NA_real_)
  expect_equal(evaluate_classes(c("yes", "yes"), c("no", "yes"))$positive, "yes")
  expect_equal(evaluate_classes(c(1L, 100000L), c(1, 1e5))$accuracy, 1)
  expect_equal(evaluate_classes("a", "b")$accuracy, 0)
  two <- iris$Species[51:150]
  expect_equal(evaluate_classes(two, rev(two))$positive, "virginica")
})

test_that("bad classes are named", {
  expect_lode_error(evaluate_classes(1:3, 1:2), "`predicted` must have 3 values, but has 2")
  expect_lode_error(evaluate_classes(c("a", NA), 1:2), "`truth` is missing in row 2")
  expect_lode_error(evaluate_classes(0:1, c(0.2, 0.9)), "must hold classes, but has fractions")
  expect_lode_error(evaluate_classes(c("n", "y"), c(TRUE, FALSE)), "no class in common")
  expect_lode_error(evaluate_classes(0:1, 0:1, "yes"), "`positive` must be one of")
  expect_lode_error(evaluate_classes(0:1), "Give `predicted` too")
  expect_lode_error(evaluate_classes(-diag(2)), "none negative")
  expect_lode_error(evaluate_classes(integer(), integer()), "no values")
  expect_lode_error(evaluate_classes(1:2e4, 1:2e4), "10,000 classes", "lode_error_limit")
})

test_that("the losses are the lecture's", {
  prob <- rbind(c(a = 0, b = 1, c = 0), c(0, 0.5, 0.5), c(0.25, 0.5, 0.25))
  fit <- evaluate_loss(rep("a", 3), prob)
  expect_equal(as.data.frame(fit)$quadratic_loss, c(2, 1.5, 0.875))
  expect_equal(as.data.frame(fit)$informational_loss, c(Inf, Inf, 2))
  expect_match(printed(fit), "probability 0 in rows 1, 2")
  expect_length(drawn(plot(fit)), 2)
  expect_equal(evaluate_loss("c", c(a = 0.5, b = 0.25, c = 0.25))$informational_loss, 2)
})

test_that("the informational loss is a logistic model's deviance, in bits", {
  model <- glm(am ~ wt, binomial, mtcars)
  fit <- evaluate_loss(mtcars$am, fitted(model))
  expect_equal(32 * fit$informational_loss, deviance(model) / 2 / log(2))
  expect_equal(fit$quadratic_loss, 2 * mean((fitted(model) - mtcars$am)^2))
  expect_equal(glance(evaluate_loss(mtcars$am, 1 - fitted(model), positive = 0)), glance(fit))
  expect_equal(as.data.frame(fit)$row, rownames(mtcars))
  expect_lode_error(evaluate_loss(0:1, c(0.5, 1.5)), "sum to 1, which fails in row 2")
  expect_lode_error(evaluate_loss(1:3, rep(0.5, 3)), "a column for each class")
  expect_lode_error(
    evaluate_loss(c("a", "z"), cbind(a = 1:0, b = 0:1)),
    "lacks these columns: \"z\""
  )
})

test_that("the seven numeric measures are the lecture's, also far from zero", {
  expected <- c(1.75, sqrt(1.75), 1.25, 0.25, 0.5, 0.5, 0.868271)
  for (shift in c(0, 1e9)) {
    fit <- evaluate_numeric(shift + c(1, 5, 7, 7), shift + c(2, 4, 6, 9), train = shift + c(3, 5))
    expect_equal(as.data.frame(fit)$value, expected, tolerance = 1e-6)
  }
  expect_match(printed(evaluate_numeric(1:2, 2:3)), "need the training mean")
  constant <- evaluate_numeric(c(1, 2, 4), rep(0.1, 3))
  expect_identical(c(constant$rse, constant$correlation), c(NA_real_, NA_real_))
  expect_lode_error(evaluate_numeric(1:2, c(1, Inf)), "`predicted` is missing, infinite .* row 2")
  expect_lode_error(evaluate_numeric("a", 1), "`truth` must be numeric")
})

test_that("numeric measures of many rows are right on any thread count", {
  set.seed(2)
  truth <- rnorm(2e5)
  predicted <- truth + rnorm(2e5)
  fit <- evaluate_numeric(truth, predicted, 0)
  expect_equal(c(fit$correlation, fit$mae), c(cor(truth, predicted), mean(abs(truth - predicted))))
  expect_reproducible(function() evaluate_numeric(truth, predicted, 0))
})

test_that("TRUE is the class 1, and a level NA is missing", {
  expect_equal(evaluate_classes(c(1, 0, 1), c(TRUE, FALSE, FALSE))$recall, 0.5)
  gap <- addNA(factor(c("a", "b", NA)))
  expect_lode_error(evaluate_classes(gap, c("a", "b", "b")), "missing in row 3")
  expect_lode_error(evaluate_roc(gap, 1:3), "missing in row 3")
  expect_lode_error(evaluate_loss(c(1, 1), c(0.9, 0.8)), "a factor with all")
})
