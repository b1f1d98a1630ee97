test_that("CBA on iris gives the rules of sheet 4", {
  fit <- classify_rules(Species ~ ., iris, 0.2, 0.9, trace = TRUE)
  cuts <- unlist(fit$bins$cuts, use.names = FALSE)
  expect_equal(cuts, c(5.55, 6.15, 2.95, 3.35, 2.45, 4.75, 0.8, 1.75))
  expect_equal(
    c(table(trace_steps(fit)$candidates$class)),
    c(setosa = 9, versicolor = 5, virginica = 5)
  )
  rules <- as.data.frame(fit)
  expect_equal(
    gsub("[^A-Za-z0-9.]+|Inf", "", rules$lhs),
    c("Petal.Length2.45", "Sepal.Length6.15Petal.Width1.75", "Petal.Width1.75", "")
  )
  expect_equal(as.character(rules$class), c("setosa", "virginica", "virginica", "versicolor"))
  expect_equal(sum(predict(fit, iris) == iris$Species), 144)
  expect_match(printed(fit), "3 of 19 mined rules and a default class make 6 training errors")
  expect_match(printed(trace_steps(fit)), "first least at rank")
  expect_equal(min(drawn(plot(trace_steps(fit)))[[2]]$y), 6)
})

test_that("the list is that of CBA written out in plain R", {
  by_hand <- function(data, min_count) {
    y <- data$y
    items <- do.call(cbind, lapply(data[1:4], function(x) outer(x, levels(x), "==") & !is.na(x)))
    sets <- unlist(lapply(1:3, combn, x = ncol(items), simplify = FALSE), recursive = FALSE)
    holds <- sapply(sets, function(set) rowSums(items[, set, drop = FALSE]) == length(set))
    rules <- expand.grid(set = seq_along(sets), class = levels(y))
    rules$count <- colSums(holds[, rules$set] & outer(y, rules$class, "=="))
    rules$confidence <- rules$count / colSums(holds)[rules$set]
    rules <- rules[rules$count >= min_count & rules$confidence >= 0.4, ]
    guess <- factor(rep(NA, length(y)), levels(y))
    best <- NULL
    for (r in order(-rules$confidence, -rules$count, rules$set)) {
      taken <- is.na(guess) & holds[, rules$set[r]]
      if (any(y[taken] == rules$class[r])) {
        guess[taken] <- rules$class[r]
        full <- replace(guess, is.na(guess), names(which.max(table(y[is.na(guess)]))))
        if (is.null(best) || sum(full != y) < sum(best != y)) best <- full
      }
    }
    best
  }
  withr::local_seed(1)
  for (rows in c(20, 64, 200, 400)) {
    data <- noisy_classes(rows, 2, 3)
    data[1:2] <- lapply(data[1:2], cut, 3)
    data$f[1:5] <- NA
    fit <- classify_rules(y ~ ., data, 2 / rows, 0.4, max_lhs = 3)
    expect_identical(predict(fit, data), by_hand(data, 2))
    expect_equal(glance(fit)$errors, sum(predict(fit, data) != data$y))
  }
})

test_that("without a rule, the default decides", {
  fit <- classify_rules(play ~ ., weather_initials, 0.9, trace = TRUE)
  expect_equal(predict(fit, weather_initials[1, ], "prob")[1, ], c(N = 5, Y = 9) / 14)
  expect_match(printed(fit), "Otherwise Y \\(14 rows, 5 wrong\\)")
  drawn(plot(trace_steps(fit)))
  expect_lode_error(
    classify_rules(play ~ ., weather_initials, limit = 5),
    "more than 5",
    "lode_error_limit"
  )
})
