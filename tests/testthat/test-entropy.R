test_that("entropies and gains have the course's values", {
  expect_equal(entropy(c(1, 1, 2, 2, 2, 16, 16, 16, 16)), 1.530493, tolerance = 1e-6)
  expect_equal(entropy(weather_table$play), 0.940286, tolerance = 1e-6)
  expect_equal(
    round(information_gain(weather_table, "play"), 6),
    c(outlook = 0.246750, temperature = 0.029223, humidity = 0.151836, windy = 0.048127)
  )
  expect_equal(
    round(information_gain(weather_table$outlook == "overcast", weather_table$play), 6),
    0.226
  )
  expect_equal(round(information_gain(weather_table, "play", ratio = TRUE)[[1]], 3), 0.156)
  expect_equal(entropy(counts = c(0.5, 0, 0.25, 0.25)), 1.5)
  expect_equal(entropy(table(1:8)), 3)
  expect_identical(entropy("a"), 0)
  expect_identical(information_gain(c(1, 1), 1:2, ratio = TRUE), 0)
})

test_that("joint and conditional entropy follow their definitions", {
  set.seed(1)
  x <- sample(5, 200, TRUE)
  y <- letters[x %/% 2 + sample(3, 200, TRUE)]
  z <- runif(200) < 0.3
  expect_equal(joint_entropy(x, y, z), entropy(table(x, y, z)))
  expect_equal(joint_entropy(data.frame(x, y)), entropy(paste(x, y)))
  expect_equal(conditional_entropy(y, x), sum(tapply(y, x, entropy) * table(x)) / 200)
  expect_equal(conditional_entropy(y, data.frame(x, z)), conditional_entropy(y, paste(x, z)))
  expect_equal(information_gain(x, y), information_gain(y, x))
  expect_equal(joint_entropy(1:1e5, 1e5:1), log2(1e5))
})

test_that("bad input to entropies is named", {
  expect_lode_error(entropy(c(1, NA)), "missing in row 2")
  expect_equal(entropy(addNA(c(1, NA))), 1)
  expect_lode_error(entropy(character()), "at least one value")
  expect_lode_error(entropy(), "either")
  expect_lode_error(entropy(counts = c(1, -1)), "negative")
  expect_lode_error(joint_entropy(1:2, 1:3), "equally long")
  expect_lode_error(information_gain(iris, "Kind"), "Kind")
  expect_lode_error(information_gain(iris, 1:3), "each of the 150 rows")
  expect_lode_error(find_splits(1:2, c("a", NA)), "missing in row 2")
  expect_lode_error(find_splits(iris[0, ], "Species"), "no rows")
  expect_lode_error(split_entropy(letters, letters, 1), "numeric vector")
  expect_lode_error(split_entropy(1:2, 1:2, NA), "threshold")
})

test_that("given splits have the course's entropy", {
  expect_equal(
    split_entropy(1:5, c(1, 1, 1, 2, 2), c(0, 2.5, 3.5, 3, 9)),
    c(0.970951, 0.5509775, 0, 0, 0.970951),
    tolerance = 1e-6
  )
  expect_equal(
    round(split_entropy(weather_degrees, weather_table$play, c(71.5, 84)), 6),
    c(0.938946, 0.826885)
  )
})

test_that("the table of splits has the values of the exercise sheet", {
  splits <- find_splits(iris, "Species")
  best <- summary(splits)
  expect_equal(best$column, names(iris)[c(3, 4, 1, 2)])
  expect_equal(best$candidates, c(43, 22, 35, 23))
  expect_equal(best$value, c(1.9, 0.6, 5.5, 3.3))
  expect_equal(best$threshold, c(2.45, 0.8, 5.55, 3.35))
  expect_equal(round(best$entropy, 6), c(0.666667, 0.666667, 1.027730, 1.301837))
  expect_equal(round(best$gain, 6), c(0.918296, 0.918296, 0.557233, 0.283126))
  expect_match(printed(splits), "123 candidate splits of 150 rows, whose entropy is 1.585")
  expect_equal(nrow(drawn(plot(splits))[[3]]), 123)

  weather <- find_splits(weather_table, "play")
  expect_equal(summary(weather)$levels[1], "{sunny, rainy}")
  expect_equal(round(summary(weather)$gain[1], 6), 0.226)
  expect_equal(nrow(drawn(plot(weather))[[4]]), 4)
})

test_that("every candidate split agrees with brute force", {
  set.seed(2)
  data <- mixed_tree_data(400, missing = 0.1)
  for (criterion in c("entropy", "gini")) {
    splits <- as.data.frame(find_splits(data, "y", criterion))
    for (name in names(data)[1:4]) {
      expect_equal(
        sort(splits$gain[splits$column == name & splits$right > 0]) * 400,
        sort(plain_gains(data[[name]], data$y, criterion = criterion))
      )
    }
  }
})

test_that("values of every size and sign are sorted", {
  set.seed(3)
  x <- c(
    rnorm(4e4),
    1e9 + runif(2e4),
    exp(rnorm(2e4, sd = 40)) * c(-1, 1),
    0,
    -0,
    rep(1:3, 1e4),
    NA
  )
  y <- runif(length(x)) < 0.5
  splits <- as.data.frame(find_splits(x, y))
  expect_identical(splits$value, sort(unique(x)))
  expect_identical(splits$left, findInterval(splits$value, sort(x)))
  expect_reproducible(function() find_splits(x, y))
})

test_that("columns without a split, or with many levels, are handled", {
  none <- find_splits(data.frame(a = 1, b = "u", c = NA_real_, y = 1:3), "y")
  expect_equal(as.data.frame(none)$gain, 0)
  expect_match(printed(none), "No column has two values")
  expect_lode_error(plot(none), "no split to draw")
  many <- as.data.frame(find_splits(letters, seq_along(letters) %% 2))
  expect_equal(many[c("left", "gain")], data.frame(left = 13L, gain = 1))
})
