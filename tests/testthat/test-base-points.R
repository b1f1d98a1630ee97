test_that("every form of a table gives the same matrix", {
  x <- cbind(a = c(1, 2, 3), b = c(1, 0, 1))
  frame <- data.frame(a = 1:3, b = c(TRUE, FALSE, TRUE))
  forms <- list(
    x,
    frame,
    data.table::as.data.table(frame),
    Matrix::Matrix(x),
    data.frame(a = scale(1:3, FALSE, FALSE), b = x[, 2])
  )
  for (form in forms) {
    expect_identical(as_points(form), x)
  }
  expect_identical(as_points(c(p = 1L, q = 2L)), cbind(c(p = 1, q = 2)))
  frame$b <- x
  expect_identical(as_points(frame), cbind(a = x[, 1], b.a = x[, 1], b.b = x[, 2]))
  skip_if_not_installed("tibble")
  expect_identical(as_points(tibble::as_tibble(x)), x)
})

test_that("missing and infinite values are refused by every entry point, with their rows", {
  fit <- cluster_kmeans(diag(2), 2)
  entries <- list(
    function(x) cluster_kmeans(x, 2),
    evaluate_elbow,
    function(x) evaluate_silhouette(x, 1:3),
    function(x) predict(fit, x),
    function(x) cluster_kmeans(diag(2), centers = x),
    function(x) explore(points = x)
  )
  for (entry in entries) {
    for (bad in c(NA, NaN, Inf, -Inf)) {
      expect_lode_error(entry(rbind(c(1, bad), c(bad, 2), c(3, 4))), "values in rows 1, 2")
    }
  }
  for (row in 1:19) {
    expect_lode_error(as_points(replace(1:19, row, NA)), paste("in row", row))
  }
})

test_that("other unusable input is named", {
  expect_lode_error(as_points(iris), "\"Species\"")
  expect_lode_error(as_points(data.frame("{a}" = "x", check.names = FALSE)), "\"\\{a\\}\"")
  expect_lode_error(as_points(data.frame(day = Sys.Date())), "\"day\"")
  expect_lode_error(as_points(letters), "must be a numeric matrix")
  expect_lode_error(as_points(dist(1:3)), "not their distances")
  expect_lode_error(as_points(iris[0, 1:4]), "at least 1 row")
  expect_lode_error(as_points(iris[0]), "no columns")
  expect_lode_error(as_points(cbind(a = 1, b = -1e200)), "Column b")
})

test_that("thinned rows are distinct and do not follow a period", {
  rows <- spread_rows(100000, 1000)
  expect_false(is.unsorted(rows, strictly = TRUE))
  expect_lt(max(abs(tabulate(rows %% 4 + 1) - 250)), 25)
})

test_that("principal components agree with base R, also far from zero", {
  expect_equal(
    call_core(core_pca, as_points(fruit_table))$variances,
    c(40.404299, 4.274272),
    tolerance = 1e-7
  )
  x <- withr::with_seed(1, blobs(5000, 9, 4, 2))
  pca <- call_core(core_pca, x + 1e6)
  expect_equal(pca$variances, prcomp(x)$sdev^2)
  expect_equal(abs(pca$rotation), abs(unname(prcomp(x)$rotation)), tolerance = 1e-6)
})
