test_that("logistic regression agrees with glm(), with weights and a collinear term", {
  withr::local_seed(1)
  for (numbers in c(1, 4, 14)) {
    data <- transform(noisy_classes(900, numbers), twice = 2 * V1 + 1, V1 = 100 * V1 + 5)
    w <- sample(0:3, 900, TRUE)
    fit <- classify_linear(y ~ ., data, weights = w)
    peer <- glm(y ~ . - twice, binomial, data, w, control = list(epsilon = 1e-14))
    table <- tidy(fit)
    expect_equal(table$estimate, unname(c(coef(peer), 0)), tolerance = 1e-9)
    expect_equal(table$std.error, unname(c(sqrt(diag(vcov(peer))), NA)), tolerance = 1e-5)
    expect_equal(predict(fit, data, "prob")[, 2], unname(fitted(peer)), tolerance = 1e-9)
    expect_equal(glance(fit)$deviance, deviance(peer))
    expect_match(printed(fit), "Determined by other terms, so 0: twice")
  }
})

test_that("multinomial weights make the gradient of the penalised likelihood vanish", {
  withr::local_seed(2)
  data <- noisy_classes(500, 3, 4)
  data[1:3] <- as.data.frame(scale(data[1:3]))
  x <- model.matrix(y ~ ., data)
  for (penalty in c(0, 3)) {
    fit <- classify_linear(y ~ ., data, penalty = penalty)
    w <- rbind(0, coef(fit))
    p <- prop.table(exp(x %*% t(w)), 1)
    expect_equal(predict(fit, data, "prob"), p, ignore_attr = TRUE)
    pull <- 2 * penalty * cbind(0, scale(w[, -1], scale = FALSE))
    expect_lt(max(abs(t(p - diag(4)[data$y, ]) %*% x + pull)), 1e-8)
  }
})

test_that("separable data is recognised, and other data is not taken for it", {
  line <- data.frame(x = c(1, 2, 3, 4), y = c("n", "n", "y", "y"))
  expect_warning(fit <- classify_linear(y ~ x, line), "separated", class = "lode_warning")
  expect_equal(unname(-coef(fit)[1] / coef(fit)[2]), 2.5, tolerance = 1e-3)
  expect_true(all(is.na(tidy(fit)$std.error)))
  expect_warning(fit <- classify_linear(Species ~ ., iris), "separated")
  expect_equal(fit$deviance, deviance(glm(Species ~ ., binomial, iris[51:150, ])), tolerance = 1e-7)
  expect_warning(classify_linear(y ~ x, transform(line, x = c(1, 2, 2, 3))), "separated")
  expect_silent(classify_linear(Species ~ ., iris, penalty = 0.01))
  expect_warning(classify_linear(Species ~ ., iris[51:150, ], max_iter = 2), "not converge")

  # On a line, the maximum exists exactly if the classes overlap.
  withr::local_seed(3)
  for (i in 1:60) {
    data <- data.frame(x = sample(8, 6, TRUE)^3, y = rep(0:1, 3))
    ends <- sapply(split(data$x, data$y), range)
    fit <- suppressWarnings(classify_linear(y ~ x, data))
    expect_identical(fit$separated, any(ends[1, ] >= ends[2, 2:1]) && var(data$x) > 0)
  }
})

test_that("the perceptron takes the steps of a plain loop", {
  by_hand <- function(x, y, w, rate, rounds) {
    steps <- NULL
    for (i in rep(seq_along(y), rounds)) {
      guess <- which.max(w %*% x[i, ])
      move <- (seq_len(nrow(w)) == y[i]) - (seq_len(nrow(w)) == guess)
      w <- w + rate * (if (nrow(w) == 2) c(0, move[2]) else move) %o% x[i, ]
      steps <- rbind(steps, c(t(if (nrow(w) == 2) w[2, ] else w)))
    }
    steps
  }
  withr::local_seed(4)
  for (k in 2:3) {
    data <- data.frame(a = sample(9, 70, TRUE), b = sample(9, 70, TRUE), y = rep_len(1:k, 70))
    start <- matrix(c(0, 1, -1), k, 3) * (k == 3 | 1:k == 2)
    expect_warning(
      fit <- classify_linear(
        y ~ .,
        data,
        "perceptron",
        rate = 0.5,
        start = start[if (k == 2) 2 else 1:3, ],
        max_iter = 3,
        trace = TRUE
      ),
      "did not converge"
    )
    steps <- trace_steps(fit)
    expected <- by_hand(cbind(1, data$a, data$b), data$y, start, 0.5, 3)
    expect_equal(as.matrix(steps$visits[-(1:6)]), expected, ignore_attr = TRUE)
    expect_equal(sum(predict(fit, data) != data$y), min(steps$rounds$errors))
    expect_equal(nrow(plot(steps)$data), if (k == 2) 9 * 70 else 3)
  }
})

test_that("the perceptron learns a gate", {
  gate <- data.frame(a = c(0, 0, 1, 1), b = c(0, 1, 0, 1), or = c(FALSE, TRUE, TRUE, TRUE))
  fit <- classify_linear(or ~ ., gate, "perceptron", trace = TRUE)
  expect_equal(coef(fit), c("(Intercept)" = 0, a = 1, b = 1))
  expect_equal(trace_steps(fit)$rounds$updates, c(1, 2, 1, 0))
  expect_equal(predict(fit, gate, "prob")[, "TRUE"], c(0, 1, 1, 1))
  expect_match(printed(fit), "Predicts TRUE where the weighted sum exceeds T = 0")
  expect_match(printed(trace_steps(fit)), "Round 4")
  expect_equal(nrow(drawn(plot(trace_steps(fit)))[[3]]), 4)
})

test_that("bad options are named", {
  fit <- function(...) classify_linear(am ~ wt, mtcars, ...)
  expect_lode_error(fit("svm"), "`algorithm`")
  expect_lode_error(fit(rate = 2), "apply only")
  expect_lode_error(fit("perceptron", penalty = 1), "apply only")
  expect_lode_error(fit("perceptron", start = 1:3), "1 row of 2")
  ids <- data.frame(id = as.character(1:4000), y = 0:1)
  expect_lode_error(classify_linear(y ~ id, ids), "4,000 weights", "lode_error_limit")
})
