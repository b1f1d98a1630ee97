test_that("equal widths give the published counts, with values on a cut in the lower bin", {
  counts <- lapply(bin_columns(iris, 3)[1:4], tabulate)
  expect_equal(unname(counts), list(c(59, 71, 20), c(47, 88, 15), c(50, 54, 46), c(50, 54, 46)))
  expect_equal(levels(bin_columns(iris$Sepal.Length)), c("(-Inf,5.5]", "(5.5,6.7]", "(6.7,Inf)"))
  for (shift in c(0, 0.1, 1e9)) {
    expect_equal(tabulate(bin_columns(shift + 0:10 / 10, 10)), c(2, rep(1, 9)))
  }
  expect_length(unique(levels(bin_columns(1e9 + 0:10 / 10, 10))), 10)
})

test_that("equal depths agree with quantile() and cut(), and ties merge bins", {
  x <- withr::with_seed(1, rexp(101))
  expect_equal(
    as.integer(bin_columns(x, 4, "depth")),
    cut(x, quantile(x), labels = FALSE, include.lowest = TRUE)
  )
  expect_equal(tabulate(bin_columns(c(rep(1, 8), 2, 3), 4, "depth")), c(8, 2))
  expect_equal(nlevels(bin_columns(rep(5, 3))), 1)
})

test_that("bins apply to new rows, and leave other columns alone", {
  bins <- find_bins(iris, 2, columns = "Petal.Width")
  new <- predict(bins, data.frame(Petal.Width = c(-5, 1.3, NA, 99), other = 1))
  expect_equal(as.integer(new$Petal.Width), c(1, 1, NA, 2))
  expect_equal(new$other, rep(1, 4))
  expect_equal(as.integer(predict(bins, data.frame(Petal.Width = NA))[[1]]), NA_integer_)
  expect_equal(as.data.frame(bins)$count, c(78, 72))
  expect_match(printed(bins), "equal width for 1 column")
  expect_equal(drawn(plot(bins))[[1]]$xmax, c(78, 72))
  expect_lode_error(predict(bins, iris[1:2]), "Petal.Width")
  expect_lode_error(find_bins(c(1, Inf)), "finite")
  expect_lode_error(find_bins(weather_table), "no numeric column")
})

test_that("quantitative rules can conclude an attribute", {
  rules <- mine_rules(bin_columns(iris), 0.3, 1, rhs = "Species", max_lhs = 1)
  expect_equal(rules$lhs, c("{Petal.Length=(-Inf,2.96667]}", "{Petal.Width=(-Inf,0.9]}"))
  expect_equal(rules$rhs, rep("{Species=setosa}", 2))
})

test_that("ties at the maximum still split, and labels hold their members", {
  expect_equal(tabulate(bin_columns(1 - mtcars$am, 2, "depth")), c(13, 19))
  expect_equal(tabulate(bin_columns(1:91, 10, "depth")), c(10, rep(9, 9)))
  expect_equal(levels(bin_columns(c(1e6, 1000001.8, 1000003), 2))[1], "(-Inf,1000001.5]")
})

test_that("cuts, labels and counts hold across blocks of unsorted rows", {
  x <- withr::with_seed(2, sample(c(NA, 0, 7, round(runif(6e5, 0, 7), 6))))
  for (method in c("width", "depth")) {
    bins <- find_bins(x, 9, method)
    cuts <- bins$cuts$x
    expect_equal(
      unname(cuts),
      if (method == "width") 1:8 * 7 / 9 else sort(x)[1:8 * 600002 / 9],
      tolerance = 1e-4
    )
    expect_identical(bins$counts$x, tabulate(predict(bins, x)))
    expect_identical(bins$counts$x, tabulate(.bincode(x, c(-Inf, as.double(names(cuts)), Inf))))
    expect_equal(find_bins(x[1:9], 1, method)$counts$x, sum(!is.na(x[1:9])))
  }
})
