test_that("1R on the weather table has the errors of chapter 1, and outlook wins the tie", {
  fit <- classify_one_rule(play ~ ., weather_initials, trace = TRUE)
  expect_equal(fit$errors, c(outlook = 4, temperature = 5, humidity = 4, windy = 5))
  rule <- as.data.frame(fit)
  expect_equal(paste0(rule$value, rule$class), c("OY", "RY", "SN"))
  expect_match(printed(fit), "outlook decides, and is wrong for 4 of 14")
  steps <- trace_steps(fit)
  expect_equal(c(rowsum(steps$rules$errors, steps$rules$feature, reorder = FALSE)), c(4, 5, 4, 5))
  expect_match(printed(steps), "humidity: 4 errors value N Y class errors H 4 3 N 3")
  expect_equal(sum(with(drawn(plot(steps))[[1]], xmax - xmin)), 4 * 14)
})

test_that("five bins of equal width give the counts of sheet 3", {
  fit <- classify_one_rule(Species == "virginica" ~ ., iris)
  expect_equal(unname(150 - fit$errors), c(117, 100, 135, 142))
  expect_equal(glance(fit)$feature, "Petal.Width")
  expect_equal(predict(fit, iris) == "TRUE", iris$Petal.Width > 1.54)
  new <- transform(iris[1:2, ], Petal.Width = c(1.54, 1.541))
  expect_equal(as.character(predict(fit, new)), c("FALSE", "TRUE"))
})

test_that("missing is a value, unseen is not, and costs choose the feature", {
  data <- data.frame(a = c("u", "u", "u", NA), none = NA_real_, y = c("p", "p", "p", "q"))
  fit <- classify_one_rule(y ~ ., data)
  expect_equal(as.character(predict(fit, data.frame(a = c(NA, "new"), none = 1))), c("q", "p"))

  costs <- rbind(c(0, 1), c(10, 0))
  fit <- classify_one_rule(play ~ ., weather_initials, costs = costs[2:1, 2:1])
  least <- function(x) sum(apply(table(x, weather_initials$play) %*% costs[2:1, 2:1], 1, min))
  expect_equal(fit$losses, sapply(weather_initials[1:4], least))
  expect_lode_error(classify_one_rule(y ~ 1, data), "no feature")
})
