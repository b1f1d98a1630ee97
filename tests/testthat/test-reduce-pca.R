test_that("PCA gives the values of the course and of sheet 2", {
  expect_equal(round(reduce_pca(fruit_table)$sdev^2, 6), c(40.404299, 4.274272))
  fit <- reduce_pca(iris[1:4], scale = TRUE)
  parts <- round(tidy(fit), 6)
  expect_equal(parts$variance, c(2.918498, 0.914030, 0.146757, 0.020715))
  expect_equal(parts$share, c(0.729624, 0.228508, 0.036689, 0.005179))
  expect_equal(parts$cumulative[2], 0.958132)
  expect_equal(round(unname(fit$rotation[, 1]), 6), c(0.521066, -0.269347, 0.580413, 0.564857))
  expect_equal(unname(describe_correlation(fit$x)$correlation), diag(4))
  alone <- vapply(1:4, reconstruction_error, 1, fit = fit)
  expect_equal(round(alone, 6), c(0.268573, 0.766349, 0.956889, 0.988189))
  expect_equal(parts$error, c(0.268573, 0.041589, 0.005144, 0))
  expect_equal(reconstruction_error(fit, integer()) * 3 / 4, 0.745)
  expect_equal(glance(reduce_pca(iris[1:4], variance = 0.95, scale = TRUE))$k, 2)
})

test_that("PCA agrees with prcomp() on tall and wide data", {
  withr::local_seed(1)
  for (size in list(
    c(9, 1),
    c(2, 2),
    c(3000, 7),
    c(200, 70),
    c(290, 270),
    c(12, 600),
    c(70, 131)
  )) {
    x <- matrix(rnorm(prod(size), 3), size[1]) * rep(runif(size[2], 1, 4), each = size[1])
    center <- size[2] != 70
    scale <- size[2] %in% c(7, 70, 131)
    fit <- reduce_pca(x, center = center, scale = scale)
    peer <- prcomp(x, center = center, scale. = scale)
    expect_equal(fit[c("sdev", "center", "scale")], unclass(peer)[c("sdev", "center", "scale")])
    expect_equal(abs(fit$x), abs(peer$x))
    expect_equal(unname(crossprod(fit$rotation)), diag(min(size)), tolerance = 1e-11)
    expect_equal(unname(reconstruct(fit)), x)
  }
})

test_that("small components are as accurate as singular values", {
  withr::local_seed(2)
  basis <- function(n, d) qr.Q(qr(matrix(rnorm(n * d), n)))
  for (values in list(10^-(0:13), c(1, 1, 1e-2, 1e-2, 1e-7, 1e-7, 0, 0), 0.7^(0:59))) {
    d <- length(values)
    x <- basis(300, d) %*% (values * t(basis(d, d)))
    for (data in list(x, t(x))) {
      fit <- reduce_pca(data, center = FALSE)
      expect_lt(max(abs(fit$sdev * sqrt(nrow(data) - 1) - values)), 5e-14)
      expect_lt(max(abs(crossprod(fit$rotation) - diag(d))), 1e-11)
    }
  }
  x <- matrix(round(rnorm(600) * 1024) / 1024, 200)
  expect_equal(reduce_pca(x + 1e9)$sdev, prcomp(x)$sdev, tolerance = 1e-12)
  for (unit in c(1e-100, 1e130)) {
    expect_equal(reduce_pca(x * unit)$sdev / unit, prcomp(x)$sdev)
  }
})

test_that("degenerate data has orthonormal axes", {
  for (x in list(matrix(0.1, 5, 3), matrix(0.1, 3, 5), outer(1:4, 1:9), cbind(1:5, 1:5, 7))) {
    fit <- reduce_pca(x)
    expect_equal(unname(crossprod(fit$rotation)), diag(min(dim(x))))
    expect_equal(fit$sdev, prcomp(x)$sdev)
  }
  drawn(plot(reduce_pca(matrix(1, 4, 2))))
  expect_equal(dim(choose_plane(t(1:5))$project(t(1:5))), c(1, 2))
})

test_that("new rows are projected and rebuilt, and the errors are those of the rebuilt rows", {
  x <- as.matrix(USArrests)
  fit <- reduce_pca(USArrests, 3, scale = TRUE)
  expect_equal(predict(fit, cbind(rev(USArrests), other = "a")), fit$x)
  expect_equal(predict(fit, x[2, ])[1, ], fit$x[2, ])
  expect_equal(dim(predict(fit, x[0, ])), c(0, 3))
  for (chosen in list(NULL, 1, c(3, 1), "PC2", integer())) {
    rebuilt <- reconstruct(fit, chosen)
    expect_equal(dimnames(rebuilt), dimnames(x))
    errors <- c(
      mean((x - rebuilt)^2),
      mean((scale(x) - reconstruct(fit, chosen, units = "analysed"))^2)
    )
    for (newdata in list(NULL, x)) {
      error <- function(units) reconstruction_error(fit, chosen, newdata = newdata, units = units)
      expect_equal(c(error("original"), error("analysed")), errors)
    }
  }
})

test_that("the result is a prcomp, and has its own methods", {
  fit <- reduce_pca(iris[1:4], 2)
  expect_equal(summary(fit)$importance, summary(prcomp(iris[1:4], rank. = 2))$importance)
  expect_equal(unname(getS3method("predict", "prcomp")(fit, iris)), unname(fit$x))
  expect_match(printed(fit), "2 components kept, with 97.8% of the variance")
  expect_equal(augment(fit, iris)$.fittedPC2, as.data.frame(fit)$PC2)
  expect_equal(drawn(plot(fit, "scores", class = iris$Species))[[1]]$x, fit$x[, 1])
  expect_equal(nrow(drawn(plot(fit, "loadings"))[[1]]), 8)
})

test_that("PCA does not depend on threads or instruction sets", {
  withr::local_seed(3)
  tall <- matrix(rnorm(4e5), ncol = 20) * rep(2^(1:20), each = 2e4)
  wide <- matrix(rnorm(1e5), 100)
  expect_reproducible(function() list(reduce_pca(tall), reduce_pca(wide)))
})

test_that("bad input to PCA is named", {
  expect_lode_error(reduce_pca(iris), "Species")
  expect_lode_error(reduce_pca(t(1:3)), "at least 2 rows")
  expect_lode_error(reduce_pca(cbind(a = 1:3, b = 0.1), scale = TRUE), "cannot be scaled: b")
  expect_lode_error(reduce_pca(iris[1:4], 5), "`k` must be a whole number from 1 to 4")
  expect_lode_error(check_pca_size(NULL, NULL, 10001), "Use a sample", "lode_error_limit")
  fit <- reduce_pca(iris[1:4], 2)
  expect_lode_error(reconstruct(fit, 3), "of the 2 that were kept")
  expect_lode_error(predict(fit, iris[1:3]), "lacks these columns")
  fit$center <- 1:2
  expect_lode_error(predict(fit, iris), "damaged")
})
