test_that("entropy bins have the course's cuts", {
  bins <- find_bins(iris, method = "entropy", class = "Species")
  expect_identical(
    unlist(bins$cuts, use.names = FALSE),
    c(5.55, 6.15, 2.95, 3.35, 2.45, 4.75, 0.8, 1.75)
  )
  binned <- bin_columns(iris, method = "entropy", class = iris$Species)
  expect_identical(binned, predict(bins, iris))
  expect_equal(unname(bins$class_counts$Petal.Width), unname(unclass(table(binned[4:5]))))
  expect_equal(as.integer(predict(bins, iris[1, ] |> replace(3, 99))[[3]]), 3)
  expect_match(printed(bins), "Bins by class entropy for 4 columns.*MDL")
  expect_equal(nrow(drawn(plot(bins))[[1]]), 36)

  weather <- find_bins(
    weather_degrees,
    method = "entropy",
    class = weather_table$play,
    trace = TRUE
  )
  expect_length(weather$cuts$x, 0)
  step <- as.data.frame(trace_steps(weather))
  expect_equal(
    round(unlist(step[c("cut", "after", "gain", "needed", "accepted")], use.names = FALSE), 6),
    c(84, 0.826885, 0.113401, 0.457729, 0)
  )
  expect_match(printed(trace_steps(weather)), "84 0.8269 0.1134 0.4577 FALSE")
  expect_equal(drawn(plot(trace_steps(weather)))[[2]]$x, 84)
})

test_that("both methods agree with brute force", {
  set.seed(1)
  for (n in c(30, 120, 700)) {
    x <- round(rnorm(n), 1)
    y <- cut(sin(2 * x) + rnorm(n, sd = 0.4), 3)
    cuts <- function(...) unname(find_bins(c(x, NA), ..., class = y[c(1:n, 1)])$cuts$x)
    expect_equal(cuts(method = "entropy"), plain_mdl_cuts(x, y))
    expect_equal(cuts(method = "chimerge", alpha = 0.1), plain_chimerge(x, y, qchisq(0.9, 2)))
    expect_equal(cuts(4, "chimerge"), plain_chimerge(x, y, Inf, 4))
    expect_length(cuts(5, "entropy"), 4)
  }
})

test_that("ChiMerge shows each step", {
  bins <- find_bins(1:6, method = "chimerge", class = c(1, 1, 1, 2, 2, 2), trace = TRUE)
  steps <- trace_steps(bins)
  expect_equal(steps$pairs$chi_squared[steps$pairs$step == 1], c(0, 0, 2, 0, 0))
  expect_equal(steps$pairs$cut[steps$pairs$merged], c(1.5, 2.5, 4.5, 5.5))
  expect_match(printed(steps), "below 3.841.*stay apart.*1 to 3 4 to 6 6")
  expect_equal(nrow(drawn(plot(steps))[[2]]), 15)
})

test_that("bins by class survive degenerate columns and name bad input", {
  for (method in c("entropy", "chimerge")) {
    y <- rep(1:2, each = 20)
    data <- data.frame(same = 1, near = 1 + (y - 1) * 2^-52, far = 1.7e9 + 1:40, y = y)
    bins <- find_bins(data, method = method, class = "y", trace = TRUE)
    expect_equal(bins$counts, list(same = 40L, near = c(20L, 20L), far = c(20L, 20L)))
    expect_length(find_bins(1, method = method, class = "a")$cuts$x, 0)
    expect_length(find_bins(1:9, method = method, class = rep("a", 9))$cuts$x, 0)
    expect_lode_error(find_bins(iris, method = method), "needs `class`")
    expect_lode_error(find_bins(c(1, Inf), method = method, class = 1:2), "finite")
    expect_lode_error(find_bins(1:300, method = method, class = 1:300, trace = TRUE), "at most 200")
  }
  expect_lode_error(find_bins(iris, class = "Species"), "are for the methods")
  expect_lode_error(find_bins(iris, method = "entropy", class = "Species", alpha = 0.1), "alpha")
  set.seed(2)
  data <- mixed_tree_data(2e4)
  expect_reproducible(function() find_bins(data, method = "entropy", class = "y"))
})
