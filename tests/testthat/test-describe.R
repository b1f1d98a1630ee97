described <- function(...) as.data.frame(describe_data(...))

test_that("the summary gives the values of the course and of sheet 1", {
  nine <- described(c(1, 1, 2, 2, 2, 16, 16, 16, 16))
  expect_equal(
    unlist(
      nine[c("mean", "median", "mode", "midrange", "truncated_mean", "variance")],
      use.names = FALSE
    ),
    c(8, 2, 16, 8.5, 55 / 7, 57.75)
  )
  sepals <- described(iris)[1, ]
  expect_equal(
    round(c(sepals$sd, described(iris, denominator = "n")$sd[1]), 7),
    c(0.8280661, 0.8253013)
  )
  expect_equal(
    unname(unlist(sepals[c("min", "q1", "median", "q3", "max")])),
    c(4.3, 5.1, 5.8, 6.4, 7.9)
  )
  expect_lode_error(describe_data(c(1, NA), na = "refuse"), "missing values, in rows 2")
})

test_that("numbers are summarised as base R does", {
  withr::local_seed(1)
  for (x in list(rnorm(7), rpois(100, 3), rt(70001, 3), 1e9 + runif(10), c(NA, 3, 8, 8, NaN, 1))) {
    weights <- runif(length(x))
    found <- described(x, weights = weights)
    kept <- x[!is.na(x)]
    q <- quantile(kept, names = FALSE)
    expect_equal(unname(unlist(found[c("min", "q1", "median", "q3", "max")])), q)
    expect_equal(
      c(found$count, found$missing, found$distinct),
      c(length(kept), sum(is.na(x)), length(unique(kept)))
    )
    expect_equal(found$sd, sd(kept - kept[1]))
    expect_equal(found$weighted_mean, weighted.mean(x, weights, na.rm = TRUE))
    expect_equal(found$truncated_mean, mean(sort(kept)[-c(1, length(kept))]))
    expect_equal(found$outliers, sum(kept < q[2] - 1.5 * IQR(kept) | kept > q[4] + 1.5 * IQR(kept)))
  }
  expect_equal(described(c(1, 2, 3, 1e20))$truncated_mean, 2.5)
  expect_equal(described(1:3)$mode, NA_real_)
  expect_equal(unlist(described(c(5, 5, 2, 2, 9))[c("mode", "modes")]), c(mode = 2, modes = 2))
})

test_that("each scale type gets what it allows", {
  x <- data.frame(
    colour = c("red", "blue", "red", NA),
    size = ordered(c("S", "M", "L", "L"), c("S", "M", "L")),
    children = c(0, 2, 2, 1),
    height = c(1.5, 1.7, 1.8, 1.6),
    day = as.Date("2020-01-01") + c(3, 1, 0, 2),
    flag = c(TRUE, TRUE, FALSE, NA),
    empty = NA_real_
  )
  x$basket <- list(c("a", "b", "b"), "a", character(), NA)
  found <- described(x)
  expect_equal(found$type, scale_types[c(1, 2, 3, 4, 2, 1, 3, 5)])
  expect_equal(found$mode_level, c("red", "L", NA, NA, NA, "TRUE", NA, "a"))
  expect_equal(found$median_level[c(2, 5)], c("M", "2020-01-02"))
  expect_equal(found$missing, c(1, 0, 0, 0, 0, 1, 4, 1))
  expect_equal(found$mean_size[8], 1)
  expect_equal(described(x, types = c(children = "ordinal"))$median_level[3], "1")
  expect_equal(described(x[0, ])$count, rep(0, 8))
  expect_equal(described(x[1, ])$sd[3], NA_real_)
  expect_match(printed(describe_data(x)), "7 missing values left out")
  expect_equal(nlevels(drawn(plot(describe_data(x)))[[1]]$PANEL), 7)
  expect_lode_error(describe_data(x, types = c(colour = "discrete")), "cannot be discrete")
  expect_lode_error(describe_data(c(1, Inf)), "infinite")
  expect_lode_error(describe_data(1:2, weights = c(1, -1)), "none negative")
})

test_that("histograms give the counts of sheet 1, and those of find_bins()", {
  counts <- function(...) as.data.frame(describe_histogram(...))$count
  expect_equal(counts(iris$Sepal.Length, breaks = seq(4, 8, 0.5)), c(5, 27, 27, 30, 31, 18, 6, 6))
  expect_equal(counts(iris, 3), c(59, 71, 20, 47, 88, 15, 50, 54, 46, 50, 54, 46))
  for (method in c("width", "depth")) {
    for (bins in c(1, 7, 16)) {
      expect_equal(counts(iris, bins, method), as.data.frame(find_bins(iris, bins, method))$count)
    }
  }
  expect_equal(counts(c(2, 2, NA)), 2)
  expect_equal(counts(c(0, 1, 2, 2, 2, 2, 2), 2, "depth"), c(2, 5))
  by_class <- describe_histogram(iris, 5, "depth", class = "Species", columns = 1)
  bars <- as.data.frame(by_class)
  expect_equal(bars$count, c(table(bin_columns(iris[[1]], 5, "depth"), iris$Species)))
  drawn_bars <- drawn(plot(by_class))[[1]]
  expect_equal(with(drawn_bars, sum((xmax - xmin) * (ymax - ymin))), 1)
  expect_match(printed(describe_histogram(1e9 + 0:12, 3)), "1,000,000,004 1,000,000,008")
  expect_lode_error(describe_histogram(1:9, breaks = 1:5), "must span")
  expect_lode_error(describe_histogram(c(NA_real_, NA)), "has no values")
})

test_that("box plots follow both whisker rules, by class", {
  boxes <- as.data.frame(describe_boxes(iris, "Species"))
  expect_equal(boxes$median[1:3], c(5, 5.9, 6.5))
  expect_equal(boxes$lower_whisker, boxes$min)
  fenced <- describe_boxes(iris$Petal.Length, iris$Species, whiskers = "iqr")
  layers <- drawn(plot(fenced))
  peer <- ggplot2::layer_data(
    ggplot2::ggplot(iris, ggplot2::aes(Species, Petal.Length)) + ggplot2::geom_boxplot()
  )
  expect_equal(
    layers[[1]][c("ymin", "lower", "upper", "ymax")],
    peer[c("ymin", "lower", "upper", "ymax")]
  )
  expect_setequal(layers[[2]]$y, unlist(peer$outliers))
  expect_equal(as.data.frame(describe_boxes(5, whiskers = "iqr"))$upper_whisker, 5)
})

test_that("scatter and density plots draw what there is", {
  points <- drawn(plot_scatter(iris, "Species", columns = 3:4))[[1]]
  expect_equal(points$x, iris$Petal.Length)
  expect_length(unique(points$colour), 3)
  expect_equal(nrow(plot_scatter(iris)$data), 6 * 150)
  expect_match(plot_scatter(airquality[1:2])$labels$caption, "111 of 153 rows. 42 are incomplete")
  expect_gt(nrow(drawn(plot_scatter(faithful, contours = TRUE))[[2]]), 100)
  expect_equal(drawn(plot_density(faithful$waiting))[[1]]$ymax, density(faithful$waiting)$y)
  expect_lode_error(plot_scatter(iris, 1:3), "one label for each")
})

test_that("covariance and correlation agree with sheet 2 and base R", {
  pairs <- describe_correlation(iris[1:4])
  expect_equal(round(pairs$correlation[cbind(c(3, 1), c(4, 2))], 6), c(0.962865, -0.117570))
  expect_equal(pairs$covariance, cov(iris[1:4]))
  expect_equal(
    describe_correlation(mtcars, "spearman")$correlation,
    cor(mtcars, method = "spearman")
  )
  x <- withr::with_seed(2, matrix(round(rnorm(140 * 530) * 64), 140))
  expect_equal(describe_correlation(x + 1e12, denominator = "n")$covariance, cov(x) * 139 / 140)
  constant <- describe_correlation(cbind(a = 1:3, b = 0.1))
  expect_equal(c(constant$correlation), c(1, NA, NA, NA))
  expect_equal(nrow(drawn(plot(constant))[[1]]), 4)
})

test_that("joint distributions have marginals, expectations and independence", {
  weather <- describe_joint(weather_table[c("outlook", "play")])
  expect_equal(c(weather$joint), c(table(weather_table$outlook, weather_table$play)) / 14)
  expect_equal(sort(unname(weather$marginals$play)), c(5, 9) / 14)
  square <- describe_joint(c(-1, 0, 1), c(1, 0, 1))
  expect_equal(square$expectation, c(x = 0, y = 2 / 3))
  expect_equal(square$covariance, 0)
  expect_false(square$independent)
  expect_equal(as.data.frame(square)$y_given_x, c(0, 1, 0, 1, 0, 1))
  expect_true(describe_joint(outer(c(0.1, 0.9), c(0.3, 0.3, 0.4)))$independent)
  expect_equal(describe_joint(mtcars$wt, mtcars$cyl)$correlation, cor(mtcars$wt, mtcars$cyl))
  expect_lode_error(describe_joint(1:3, c(1, NA, 2)), "`y` has missing labels")
  expect_lode_error(describe_joint(1:4000, 1:4000), "bin_columns", "lode_error_limit")
})

test_that("summaries do not depend on threads or instruction sets", {
  x <- withr::with_seed(3, matrix(rnorm(6e5), ncol = 2))
  expect_reproducible(function() {
    list(describe_data(x), describe_histogram(x), describe_correlation(x))
  })
})

test_that("columns with empty or repeated names are described", {
  odd <- stats::setNames(data.frame(1:3, 4:6, 7:9), c("a", "a", ""))
  boxes <- as.data.frame(describe_boxes(odd))
  expect_equal(levels(boxes$column), c("a", "a.1", "V3"))
  expect_equal(boxes$median, c(2, 5, 8))
})
