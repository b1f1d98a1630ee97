test_that("centroids are the lesson's, and take any kind of column", {
  fit <- describe_clusters(fruit_table, c(1, 1, 2, 1, 2, 3, 3, 2))
  expect_equal(as.data.frame(fit)$water, c(85, 239 / 3, 91.5))
  expect_equal(as.data.frame(fit)$sugar, c(28 / 3, 14, 5.5))
  mixed <- data.frame(
    size = c(1, NA, 3, NA, 9),
    kind = c("b", "a", "b", NA, "a"),
    day = as.Date("2020-01-01") + 0:4
  )
  fit <- describe_clusters(mixed, c(1, 1, 1, 2, 0))
  expect_equal(
    as.list(as.data.frame(fit)[-1]),
    list(
      size = c(3, 1),
      size.1 = c(2, NA),
      kind = factor(c("b", NA), c("a", "b")),
      day = mixed$day[c(2, 4)]
    )
  )
  expect_match(printed(fit), "1 row of noise")
  expect_equal(nrow(drawn(plot(fit))[[1]]), 6)
})

test_that("outlying members are the farthest from their mean", {
  fit <- describe_clusters(iris[1:4], iris$Species, "outliers", n = 2)
  farthest <- lapply(split(iris[1:4], iris$Species), function(own) {
    sort(sqrt(rowSums(scale(own, scale = FALSE)^2)), decreasing = TRUE)[1:2]
  })
  table <- as.data.frame(fit)
  expect_equal(setNames(table$distance, table$row), unlist(unname(farthest)))
  few <- describe_clusters(fruit_table, c(1, 1, 0, 1, 1, 2, 2, 1), "outliers")
  expect_equal(as.data.frame(few)$row[c(1, 4, 5)], c("grapes", "strawberry", "watermelon"))
  expect_equal(nrow(drawn(plot(few))[[2]]), 5)
})

test_that("the tree has its leaves' precision and recall", {
  fit <- describe_clusters(iris[1:4], iris$Species, "tree", leaves = 3)
  table <- as.data.frame(fit)
  expect_equal(table$rows, c(50, 54, 46))
  expect_equal(table$precision, c(1, 49 / 54, 45 / 46))
  expect_equal(table$recall, c(50, 49, 45) / 50)
  expect_equal(fit$accuracy, mean(predict(fit$tree, iris) == iris$Species))
  expect_equal(describe_clusters(data.frame(cluster = 1:4), c(1, 1, 2, 2), "tree")$accuracy, 1)
})

expect_conditions_hold <- function(x, cluster, ...) {
  table <- as.data.frame(describe_clusters(x, cluster, "conjunctions", ...))
  for (i in seq_len(nrow(table))) {
    met <- which(rep_len(eval(str2lang(table$condition[i]), x), nrow(x)))
    own <- cluster == as.character(table$cluster[i])
    testthat::expect_equal(
      c(table$rows[i], table$precision[i], table$recall[i]),
      c(length(met), mean(own[met]), sum(own[met]) / sum(own))
    )
  }
  table
}

test_that("conjunctions are code that selects the rows that they count", {
  set.seed(1)
  x <- data.frame(
    `a b` = sample(0:9, 400, TRUE),
    kind = sample(letters[1:4], 400, TRUE),
    other = runif(400),
    check.names = FALSE
  )
  planted <- x$`a b` %in% 3:6 & x$kind %in% c("a", "c")
  table <- expect_conditions_hold(x, as.integer(planted))
  expect_equal(table$condition, "kind %in% c(\"a\", \"c\") & `a b` >= 2.5 & `a b` < 6.5")
  x[sample(400, 40), 1] <- NA
  x[sample(400, 40), 2] <- NA
  expect_conditions_hold(x, planted + 1)
  expect_equal(expect_conditions_hold(iris[1:4], iris$Species, n = 1)$precision[1], 1)
  expect_equal(expect_conditions_hold(data.frame(t = 1e9 + 1:4 / 8), c(1, 1, 2, 2))$recall, c(1, 1))
  expect_equal(expect_conditions_hold(data.frame(v = c(1, 1)), 1:2)$condition, c("TRUE", "TRUE"))
})

test_that("a small cluster among many rows is still described", {
  set.seed(2)
  x <- data.frame(u = c(runif(4e4), 2 + runif(5)), v = runif(40005))
  table <- expect_conditions_hold(x, c(1 + (x$v[1:4e4] > 0.5), rep(3, 5)))
  expect_gt(min(table$precision, table$recall), 0.99)
})

test_that("bad descriptions are refused", {
  expect_lode_error(describe_clusters(iris, 1:3), "one label for each of the 150")
  expect_lode_error(describe_clusters(iris, iris$Species, "outliers"), "must be numeric")
  expect_lode_error(describe_clusters(iris, iris$Species, leaves = 3), "`leaves` does not apply")
  expect_lode_error(describe_clusters(iris, iris$Species, "rules"), "must be one of")
  expect_lode_error(describe_clusters(dist(1:3), 1:3), "data frame or a matrix")
})

test_that("conjunctions on dates, times and durations select their rows", {
  columns <- list(
    as.Date("2024-03-01") + 0:5,
    as.POSIXct("2024-03-01 12:00", "Europe/Berlin") + 0:5,
    as.difftime(1:6, units = "hours")
  )
  for (column in columns) {
    x <- data.frame(when = column)
    code <- as.data.frame(describe_clusters(x, rep(1:2, each = 3), "conjunctions"))$condition
    expect_equal(lapply(code, function(own) which(eval(str2lang(own), x))), list(1:3, 4:6))
    expect_match(code, "as[.](Date|POSIXct|difftime)")
  }
  expect_lode_error(describe_clusters(iris[0, ], integer()), "at least 1 row")
})
