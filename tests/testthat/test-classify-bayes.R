test_that("the weather example gives the products worked by hand", {
  day <- data.frame(outlook = "S", temperature = "C", humidity = "H", windy = "T")
  fit <- classify_bayes(play ~ ., weather_initials, laplace = 0, trace = day)
  products <- c(N = 5 / 14 * 3 * 1 * 4 * 3 / 5^4, Y = 9 / 14 * 2 * 3 * 3 * 3 / 9^4)
  expect_equal(predict(fit, day, "prob")[1, ], products / sum(products))
  steps <- trace_steps(fit)
  expect_equal(steps$products$product, unname(products))
  expect_equal(steps$products$outlook, c(3 / 5, 2 / 9))
  expect_match(printed(steps), "outlook O 0/5 4/9")
  expect_equal(tail(drawn(plot(steps))[[1]]$x, 2)[1], unname(products[1] / sum(products)))
  expect_match(printed(fit), "Priors: N 0.3571, Y 0.6429")
})

test_that("probabilities agree with e1071, with missing values too", {
  skip_if_not_installed("e1071")
  withr::local_seed(1)
  for (laplace in c(0, 1, 2.5)) {
    data <- noisy_classes(700, 3, 4)
    for (j in 1:5) {
      data[sample(700, 40), j] <- NA
    }
    fit <- classify_bayes(y ~ ., data, laplace)
    peer <- e1071::naiveBayes(data[1:5], data$y, laplace = laplace)
    expect_equal(predict(fit, data, "prob"), predict(peer, data, "raw"), tolerance = 1e-12)
    expect_identical(predict(fit, data), predict(peer, data))
  }
})

test_that("merged pieces equal the whole, whatever classes and levels each lacks", {
  withr::local_seed(2)
  data <- transform(
    noisy_classes(300, 2, 3),
    f = as.character(f),
    y = as.character(y),
    V1 = V1 + 1e9
  )
  data <- data[order(data$y, data$f), ]
  pieces <- lapply(split(data, rep(1:4, c(1, 20, 179, 100))), classify_bayes, formula = y ~ .)
  merged <- Reduce(merge, pieces)
  whole <- classify_bayes(y ~ ., data)
  expect_equal(predict(merged, data, "prob"), predict(whole, data, "prob"), tolerance = 1e-6)
  expect_equal(glance(merged), glance(whole))
  drawn(plot(merged, type = "regions"))
  expect_lode_error(merge(whole, classify_bayes(y ~ V1, data)), "differ only in their rows")
  expect_lode_error(merge(whole, 1), "must be naive Bayes")
})

test_that("degenerate classes and values follow the stated rules", {
  data <- data.frame(a = c(1, 1, 2, 4, NA), b = 7, y = c("p", "p", "q", "q", "r"))
  table <- as.data.frame(classify_bayes(y ~ ., data))
  expect_equal(table$mean[1:3], c(1, 3, 2))
  expect_equal(table$sd, c(sqrt(2) / 100, sqrt(2), sqrt(2), 0, 0, 0))
  far <- predict(classify_bayes(y ~ ., data[1:4, ]), data.frame(a = 1e100, b = 0), "prob")
  expect_equal(far[1, ], c(p = 0, q = 1))

  data <- data.frame(a = c("u", "v", "v"), b = c("u", "v", "v"), y = c("p", "q", "q"))
  fit <- classify_bayes(y ~ ., data, laplace = 0)
  expect_equal(predict(fit, data.frame(a = "u", b = "v"), "prob")[1, ], c(p = 1, q = 2) / 3)
  expect_lode_error(classify_bayes(y ~ ., data, laplace = NA), "`laplace`")
  fit$summaries$a <- fit$summaries$a[, -1]
  expect_lode_error(predict(fit, data), "damaged")
})

test_that("the plot has a curve for each number and a bar for each category", {
  layers <- drawn(plot(classify_bayes(am ~ wt + factor(cyl), mtcars, laplace = 0)))
  expect_equal(max(layers[[1]]$y), dnorm(0, sd = min(tapply(mtcars$wt, mtcars$am, sd))))
  expect_equal(layers[[2]]$ymax, c(prop.table(table(mtcars$am, mtcars$cyl), 1)))
})
