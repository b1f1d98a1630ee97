explore_quietly <- function(...) {
  output <- capture.output(results <- explore(...))
  c(results, output = paste(output, collapse = "\n"))
}

test_that("the bundled data is mined and clustered, and earlier plots are kept", {
  out <- file.path(withr::local_tempdir(), "100% plots")
  set.seed(1)
  first <- explore_quietly(out = out)
  expect_equal(first$clusters$cost, 161 / 3)
  expect_gt(length(subset(first$rules, "tomato sauce" %in% lhs & "pasta" %in% rhs)), 0)
  expect_match(first$output, "2,000 baskets.*k = 3 is suggested.*Plots saved")
  expect_equal(file.size(first$plots) > 5000, rep(TRUE, 6))
  second <- explore_quietly(list("a", "b"), out = out)
  expect_equal(second$plots, file.path(paste0(out, "-2"), "items.png"))
})

test_that("files are read, and columns that are left out are named", {
  path <- withr::local_tempfile()
  write.csv(cbind(iris, FlowerID = 1:150), path, row.names = FALSE)
  results <- explore_quietly(points = path, k = 3, out = withr::local_tempdir())
  expect_match(results$output, "not numeric: Species.*identifiers: FlowerID")
  expect_equal(results$clusters$cost, 78.85144, tolerance = 1e-6)
  chosen <- explore_quietly(points = path, k = 1, columns = 3:4, out = withr::local_tempdir())
  expect_equal(colnames(chosen$clusters$centers), names(iris)[3:4])
})
