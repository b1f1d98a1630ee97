mixed_rows <- data.frame(
  a = c(1, 2, 4, NA),
  b = 4:1,
  text = c("b", "B", "a", NA),
  flag = c(TRUE, TRUE, NA, TRUE),
  size = ordered(c("s", "l", "s", "l"), c("s", "m", "l")),
  kind = factor(c("u", "u", "w", "w"), c("w", "v", "u")),
  y = c("n", "y", "y", "y")
)

test_that("formulas add and remove the features that terms() does", {
  formulas <- c(y ~ ., y ~ . - a - text, y ~ b + log(a) + I(a * b), y ~ . - (a + b) + a, y ~ a + a)
  for (formula in formulas) {
    expected <- attr(terms(formula, data = mixed_rows), "term.labels")
    expect_setequal(names(as_training(formula, mixed_rows)$x), expected)
  }
  expect_length(as_training(y ~ 1, mixed_rows)$x, 0)
  expect_named(as_training(b > 2 ~ . - text - flag - size - kind, mixed_rows)$x, c("a", "y"))
  wide <- as.data.frame(matrix(1, 2, 1500))
  expect_length(as_training(reformulate(names(wide)[-1], "V1"), wide)$x, 1499)
})

test_that("columns become doubles and factors, and keep what is missing", {
  x <- as_training(y ~ . + I(a * b) + I(a > 1), mixed_rows)$x
  expect_identical(x$b, c(4, 3, 2, 1))
  expect_identical(x$`I(a * b)`, c(4, 6, 8, NA))
  expect_identical(x$`I(a > 1)`, factor(c(FALSE, TRUE, TRUE, NA)))
  expect_identical(x$text, factor(mixed_rows$text, c("B", "a", "b")))
  expect_identical(levels(x$flag), c("FALSE", "TRUE"))
  expect_identical(x$size, mixed_rows$size)
  expect_identical(as_training(b ~ a, mixed_rows)$y, factor(4:1))
  expect_identical(as_training(b ~ a, mixed_rows, regression = TRUE)$y, c(4, 3, 2, 1))
})

test_that("new rows are matched by name and label, and unseen labels are marked", {
  design <- as_training(y ~ a + kind + size, mixed_rows)$design
  new <- data.frame(size = "m", kind = factor(c("u", "v", "z", NA)), a = NA, other = 1)
  x <- as_new_features(new, design)$x
  expect_identical(x$a, rep(NA_real_, 4))
  expect_identical(as.integer(x$kind), c(3L, NA, NA, NA))
  expect_identical(attr(x$kind, "unseen"), 2:3)
  expect_identical(as.integer(x$size), rep(2L, 4))
  expect_lode_error(as_new_features(new[-1], design), "lacks these columns: \"size\"")
  expect_lode_error(as_new_features(transform(new, a = "1"), design), "\"a\" must be numeric")
  expect_lode_error(as_new_features(transform(new, a = 1 / 0:3), design), "infinite.*row 1\\.")
})

test_that("derived features outlive their environment and keep their parameters", {
  make <- function() {
    poly <- runif(1e5)
    shift <- 3
    twice <- function(v) 2 * v + shift
    classify_majority(y ~ twice(b) + I(b - shift) + scale(b) + poly(b, 2) + plogis(b), mixed_rows)
  }
  hook <- function(reference) stop("an environment")
  saved <- serialize(make(), NULL, refhook = hook)
  expect_lt(length(saved), 1e4)
  x <- as_new_features(mixed_rows[2, ], unserialize(saved)$design)$x
  expected <- c(9, 0, scale(4:1)[2], poly(4:1, 2)[2, ], plogis(3))
  expect_equal(unlist(x), expected, ignore_attr = TRUE)
  expect_lode_error(classify_majority(y ~ I(b - mean(b)^2 / sd(b)), mixed_rows), "its own row")
})

test_that("the majority classifier gets 100 of 150 on sheet 3, however it is called", {
  fit <- classify_majority(Species == "virginica" ~ ., iris)
  expect_equal(sum(predict(fit, iris) == (iris$Species == "virginica")), 100)
  expect_identical(iris |> classify_majority(formula = Species == "virginica" ~ .), fit)
  expect_identical(iris |> classify_majority(Species == "virginica" ~ .), fit)
  expect_equal(predict(fit, iris[1, ], "prob")[1, ], c("FALSE" = 2 / 3, "TRUE" = 1 / 3))
  expect_identical(predict(fit, iris[0, ]), factor(NULL, c("FALSE", "TRUE")))
  expect_named(augment(fit, iris), c(names(iris), ".pred_class", ".pred_FALSE", ".pred_TRUE"))
  expect_equal(glance(fit)$features, 4)
  expect_match(printed(fit), "2 classes, 4 features, 150 rows Always predicts FALSE")
  expect_equal(drawn(plot(fit))[[1]]$x, c(100, 50))
  expect_named(predict(classify_majority(am ~ ., mtcars), mtcars), rownames(mtcars))
})

test_that("weights and costs change the decision", {
  decide <- function(...) {
    data <- cbind(mixed_rows, w = c(4, 1, 1, 1))
    as.character(predict(classify_majority(y ~ ., data, ...), data[1, ]))
  }
  expect_equal(
    c(decide(), decide(weights = "w"), decide(weights = c(4, 1, 1, 1))),
    c("y", "n", "n")
  )
  expect_equal(decide(costs = rbind(c(0, 4), c(1, 0))), "n")
  expect_equal(decide(costs = rbind(y = c(y = 0, n = 1), n = c(4, 0))), "n")
  turned <- matrix(c(0, 1, 4, 0), 2, dimnames = list(predicted = NULL, actual = NULL))
  expect_equal(decide(costs = turned), "y")
  fit <- classify_majority(y ~ 1, mixed_rows, costs = rbind(c(0, 4), c(1, 0)))
  expect_equal(predict(fit, mixed_rows, "risk")[1, ], c(n = 0.75, y = 1))
})

test_that("bad input is named", {
  fit <- function(formula = y ~ ., data = mixed_rows, ...) classify_majority(formula, data, ...)
  expect_lode_error(fit(~a), "two sides")
  expect_lode_error(fit(z ~ a), "\"z\", but `data` has no such column")
  expect_lode_error(fit(y ~ . - z), "no such column")
  expect_lode_error(fit(y ~ a * b), "I\\(a \\* b\\)")
  expect_lode_error(fit(y ~ y), "both sides")
  expect_lode_error(fit(y ~ log(text)), "cannot be computed")
  expect_lode_error(fit(y ~ log(b - 1)), "infinite.*row 4")
  expect_lode_error(fit(text ~ a), "missing in row 4")
  expect_lode_error(fit(b / 3 ~ a), "fractions")
  expect_lode_error(fit(data = mixed_rows[0, ]), "no rows")
  expect_lode_error(fit(data = cbind(mixed_rows, a = 1)), "names several")
  expect_lode_error(fit(weights = c(1, NA, -1, 1)), "rows 2, 3")
  expect_lode_error(fit(weights = 1), "4 numbers")
  expect_lode_error(fit(costs = diag(3)), "2 by 2")
  expect_lode_error(predict(fit()), "`newdata` is missing")
})

test_that("a feature that looks at other rows is refused, also in sorted data", {
  data <- data.frame(x = 1:9, gap = c(1:4, NA, 6:9), y = 1:9 > 4)
  for (formula in c(
    y ~ I(x > mean(x)),
    y ~ I(x >= median(x)),
    y ~ I(x / max(x)),
    y ~ ifelse(is.na(gap), mean(gap, na.rm = TRUE), gap)
  )) {
    expect_lode_error(classify_majority(formula, data), "its own row")
  }
  expect_no_error(classify_majority(y ~ poly(x, sqrt(x)) + cut(gap, c(0, 3, 9)) + factor(x), data))
})

test_that("times are not taken for dates, and nameless columns and identifiers are named", {
  data <- data.frame(day = as.Date("2020-01-01") + 1:60, id = paste(1:60), y = 1:60 > 30)
  fit <- classify_bayes(y ~ day, data)
  expect_lode_error(predict(fit, data.frame(day = as.POSIXct(data$day))), "must hold dates")
  expect_lode_error(classify_bayes(y ~ ., setNames(data, c("", "id", "y"))), "no name: 1")
  expect_warning(classify_tree(y ~ ., data), "own in \"id\"", class = "lode_warning")
  expect_warning(classify_one_rule(y ~ ., data), "own in \"id\"", class = "lode_warning")
})
