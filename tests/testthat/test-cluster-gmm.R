# EM by its definition.
plain_em <- function(x, labels, covariance, shared, rounds) {
  z <- outer(labels, seq_len(max(labels)), "==") + 0
  components <- seq_len(ncol(z))
  for (round in seq_len(rounds)) {
    sizes <- colSums(z)
    means <- crossprod(z, x) / sizes
    sigma <- lapply(components, function(c) crossprod(sweep(x, 2, means[c, ]) * sqrt(z[, c])))
    sigma <- if (shared) {
      rep(list(Reduce(`+`, sigma) / nrow(x)), ncol(z))
    } else {
      Map(`/`, sigma, sizes)
    }
    sigma <- lapply(sigma, function(s) {
      switch(covariance, full = s, diagonal = diag(diag(s), ncol(x)), diag(mean(diag(s)), ncol(x)))
    })
    joint <- sapply(components, function(c) {
      sizes[c] /
        nrow(x) *
        exp(-mahalanobis(x, means[c, ], sigma[[c]]) / 2) /
        sqrt(det(2 * pi * sigma[[c]]))
    })
    z <- joint / rowSums(joint)
  }
  list(z = z, means = means, sigma = sigma, weights = sizes / nrow(x), density = rowSums(joint))
}

rounds_of_em <- function(x, labels, rounds, ...) {
  suppressWarnings(cluster_gmm(x, init = labels, max_iter = rounds, tol = 0, ...))
}

test_that("every family follows the definition, in any number of columns", {
  withr::local_seed(1)
  for (d in c(1:7, 11)) {
    x <- blobs(130 + d, d, 3, 4)
    labels <- sample(3, nrow(x), replace = TRUE)
    for (covariance in c("spherical", "diagonal", "full")) {
      shared <- (d + nchar(covariance)) %% 3 == 0
      fit <- rounds_of_em(x, labels, 4, covariance = covariance, shared = shared)
      plain <- plain_em(x, labels, covariance, shared, 4)
      expect_equal(
        list(fit$membership, fit$centers, fit$weights, fit$variances[3, ], exp(fit$log_density)),
        list(plain$z, plain$means, plain$weights, diag(plain$sigma[[3]]), plain$density),
        ignore_attr = TRUE,
        tolerance = 1e-11
      )
      expect_identical(fit$cluster, max.col(plain$z, "first"))
    }
    expect_equal(as.vector(fit$covariances), unlist(plain$sigma), tolerance = 1e-11)
  }
})

test_that("all six families agree with mclust", {
  skip_if_not_installed("mclust")
  withr::local_seed(2)
  x <- blobs(1500, 4, 3, 5)
  labels <- sample(3, nrow(x), replace = TRUE)
  families <- c(
    EII = "spherical",
    VII = "spherical",
    EEI = "diagonal",
    VVI = "diagonal",
    EEE = "full",
    VVV = "full"
  )
  for (name in names(families)) {
    me <- getExportedValue("mclust", paste0("me", name))
    peer <- me(x, mclust::unmap(labels), control = mclust::emControl(tol = 0, itmax = 10))
    fit <- rounds_of_em(
      x,
      labels,
      10,
      covariance = families[[name]],
      shared = startsWith(name, "E")
    )
    expect_equal(fit$loglik, peer$loglik, tolerance = 1e-12)
    expect_equal(fit$membership, peer$z, ignore_attr = TRUE, tolerance = 1e-9)
    expect_equal(fit$df, mclust::nMclustParams(name, 4, 3))
  }
})

test_that("the geyser has the mixtures of the exercise sheet", {
  withr::local_seed(3)
  geyser <- scale(faithful)
  expect_model <- function(fit, df, loglik, bic, sizes) {
    expect_equal(
      c(fit$df, round(c(logLik(fit), BIC(fit)), 4)),
      c(df, loglik, bic),
      tolerance = 1e-10
    )
    expect_equal(sort(fit$size), sizes)
  }
  expect_model(
    cluster_gmm(geyser, 3, shared = TRUE, tol = 1e-12),
    11,
    -380.5108,
    822.6855,
    c(41, 97, 134)
  )
  expect_model(cluster_gmm(geyser, 2, tol = 1e-12), 11, -384.4589, 830.5815, c(97, 175))
  expect_model(cluster_gmm(geyser, 1), 5, -543.9916, 1116.0123, 272)

  fit <- cluster_gmm(
    geyser,
    1:10,
    c("spherical", "diagonal", "full"),
    shared = c(TRUE, FALSE),
    starts = 3
  )
  expect_identical(
    glance(fit)[c("k", "covariance", "shared")],
    data.frame(k = 3L, covariance = "full", shared = TRUE)
  )
  expect_equal(fit$bic, 822.6855, tolerance = 1e-5)
  expect_identical(nrow(fit$models), 60L)
  expect_identical(fit$models$bic[fit$models$chosen], BIC(fit))
  expect_equal(c(AIC(fit), nobs(fit)), c(glance(fit)$AIC, 272))
  expect_match(printed(fit), "shared full. Chosen by BIC from 60 models")
  expect_identical(nrow(drawn(plot(fit, type = "bic"))[[2]]), sum(!fit$models$floored))
})

test_that("the default starts find the usual optimum of iris", {
  withr::local_seed(4)
  expect_equal(
    replicate(10, cluster_gmm(iris[1:4], 3)$loglik),
    rep(-180.1855, 10),
    tolerance = 1e-5
  )
})

test_that("a component that collapses onto copies is held at the floor and flagged", {
  withr::local_seed(5)
  for (covariance in c("spherical", "diagonal", "full")) {
    for (unit in c(1, 1e-9, 1e9)) {
      x <- c(2, 2, 2, 7, 8, 9) * unit
      expect_warning(fit <- cluster_gmm(x, 2, covariance), "floor", class = "lode_warning")
      order <- order(fit$centers)
      expect_equal(c(fit$weights, fit$centers[order] / unit), c(0.5, 0.5, 2, 8))
      expect_equal(fit$variances[order] / unit^2 / c(1e-8 * 28 / 3, 2 / 3), c(1, 1))
      expect_identical(fit$floored[order], c(TRUE, FALSE))
    }
  }
  expect_match(printed(fit), "variance floor .1e-08 of each column's variance. holds up component")
})

test_that("the floor holds in every direction, and BIC passes over collapsed models", {
  withr::local_seed(6)
  x <- blobs(200, 2, 2, 1)
  x <- cbind(x, 1000 * (x[, 1] - x[, 2]))
  fit <- suppressWarnings(cluster_gmm(x, 2, min_variance = 1e-4))
  expect_equal(fit$floors, 1e-4 * apply(x, 2, var) * 199 / 200)
  least <- apply(fit$covariances, 3, function(s) {
    min(eigen(s / sqrt(outer(fit$floors, fit$floors)))$values)
  })
  expect_equal(unname(least), c(1, 1))

  fit <- cluster_gmm(c(2, 2, 2, 7, 8, 9), 1:2)
  expect_identical(fit$models$chosen, c(TRUE, FALSE))
  expect_lt(fit$models$bic[2], fit$bic)
  expect_match(printed(fit), "passing over those that collapsed")
})

test_that("shifting or rescaling the columns changes nothing", {
  withr::local_seed(7)
  fit <- cluster_gmm(1e9 + c(0, 1, 2, 10, 11, 12), 2)
  expect_identical(partition(fit$cluster), "123/456")
  expect_identical(sort(fit$centers) - 1e9, c(1, 11))
  expect_equal(sqrt(as.vector(fit$variances)), rep(0.816497, 2), tolerance = 1e-6)

  x <- round(as.matrix(iris[1:4]) * 10)
  near <- rounds_of_em(x, iris$Species, 10)
  expect_equal(
    rounds_of_em(x + 1e9, iris$Species, 10)$membership,
    near$membership,
    tolerance = 1e-6
  )
  expect_equal(
    rounds_of_em(t(t(x) * 10^c(-100, 0, 9, 100)), iris$Species, 10)$membership,
    near$membership
  )
})

test_that("degenerate data gives finite results", {
  withr::local_seed(8)
  cases <- list(
    list(cbind(1, 2), 1),
    list(matrix(3, 70, 2), 1),
    list(cbind(blobs(50, 2, 2, 1), 7), 2),
    list(fruit_table, 8),
    list(blobs(5, 12, 2, 1), 2),
    list(c(rnorm(20), 1e100), 2)
  )
  for (case in cases) {
    expect_warning(fit <- cluster_gmm(case[[1]], case[[2]]), "floor")
    expect_true(all(is.finite(c(fit$loglik, fit$covariances, fit$centers))))
    expect_equal(unname(rowSums(fit$membership)), rep(1, NROW(case[[1]])))
  }
  drawn(plot(suppressWarnings(cluster_gmm(matrix(3, 70, 2), 1)), type = "density"))
})

test_that("predict() matches columns by name, and copes with rows far away", {
  fit <- cluster_gmm(iris[1:4], init = iris$Species)
  expect_identical(predict(fit, iris[5:1]), fit$cluster)
  expect_identical(predict(fit, iris, type = "membership"), predict(fit, type = "membership"))
  expect_equal(sum(log(predict(fit, iris, type = "density"))), fit$loglik)
  expect_equal(sum(predict(fit, rep(1e139, 4), type = "membership")), 1)
  expect_identical(dim(predict(fit, iris[0, ], type = "membership")), c(0L, 3L))
  expect_named(predict(fit, iris[c(3, 70), ], type = "log_density"), c("3", "70"))
  expect_named(as.data.frame(fit), c("row", "cluster", paste0("membership_", 1:3)))
  expect_named(summary(fit), c("cluster", "size", "weight", names(iris)[1:4]))
  expect_identical(as.integer(augment(fit, newdata = iris)$.cluster), fit$cluster)

  expect_lode_error(predict(with_field(fit, "weights", 1), iris), "damaged")
  expect_lode_error(predict(with_field(fit, "covariances", -fit$covariances), iris), "damaged")
  expect_lode_error(
    predict(with_field(fit, "covariances", fit$covariances[-1, , ]), iris),
    "damaged"
  )
})

test_that("the trace holds every round of the best start", {
  x <- as.matrix(faithful)
  labels <- 1 + (x[, 2] > 80)
  fit <- cluster_gmm(x, init = labels, trace = TRUE)
  steps <- trace_steps(fit)
  plain <- plain_em(x, labels, "full", FALSE, 2)
  second <- lapply(steps, function(table) table[table$round == 2, ])
  expect_equal(as.matrix(second$memberships[3:4]), plain$z, ignore_attr = TRUE)
  expect_equal(
    as.matrix(second$centers[3:5]),
    cbind(plain$weights, plain$means),
    ignore_attr = TRUE
  )
  expect_equal(second$covariances$covariance, unlist(plain$sigma))
  expect_true(all(steps$rounds$gain[-1] > 0))
  expect_identical(steps$rounds$loglik[fit$iter], fit$loglik)
  expect_match(printed(steps, n = 2), "Round 1, M step.*E step.*Not shown")
  expect_identical(nrow(drawn(plot(steps, rounds = 1:2))[[1]]), 544L)
  expect_equal(drawn(plot(steps, type = "objective"))[[1]]$y, steps$rounds$loglik)
  expect_lode_error(plot(steps, rounds = 0), "rounds")

  chosen <- withr::with_seed(1, cluster_gmm(x, 1:3, "diagonal", trace = TRUE))
  expect_identical(utils::tail(trace_steps(chosen)$rounds$loglik, 1), chosen$loglik)
})

test_that("ellipses and densities are those of the marginal distribution", {
  fit <- cluster_gmm(iris[1:4], init = iris$Species)
  outline <- drawn(plot(fit, columns = c(4, 2)))[[4]]
  outline <- as.matrix(outline[outline$group == 2, c("x", "y")])
  distances <- mahalanobis(outline, fit$centers[2, c(4, 2)], fit$covariances[c(4, 2), c(4, 2), 2])
  expect_equal(unname(range(distances)), rep(qchisq(0.95, 2), 2))
  curve <- drawn(plot(fit, type = "density", columns = 3))[[4]]
  expect_equal(sum(diff(curve$x) * (curve$y[-1] + curve$y[-nrow(curve)]) / 2), 1, tolerance = 0.01)
  drawn(plot(fit, type = "density"))
  drawn(plot(fit, type = "membership"))
})

test_that("results do not depend on the threads", {
  x <- withr::with_seed(1, blobs(12000, 4, 4, 3))
  expect_softly_reproducible(function() cluster_gmm(x, 4, max_iter = 5, starts = 2))
  expect_softly_reproducible(function() cluster_gmm(x[1:900, ], 4, "diagonal", max_iter = 5))
})

test_that("bad input is refused with advice", {
  x <- fruit_table
  expect_lode_error(cluster_gmm(x), "`k` is missing")
  expect_lode_error(cluster_gmm(x, c(2, NA)), "`k` must be a whole number")
  expect_lode_error(cluster_gmm(x, 9), "only 8 distinct rows")
  expect_lode_error(cluster_gmm(x[0, ], 1), "at least 1 row")
  expect_lode_error(cluster_gmm(c(1, NA), 1), "row 2")
  expect_lode_error(cluster_gmm(x, 2, "VVV"), "`covariance` must be one of")
  expect_lode_error(cluster_gmm(x, 2, NULL), "`covariance` must be one of")
  expect_lode_error(cluster_gmm(x, 2, shared = NA), "`shared` must be TRUE or FALSE")
  expect_lode_error(cluster_gmm(x, 3, init = rep(1:2, 4)), "2 different labels")
  expect_lode_error(cluster_gmm(x, init = 1:2), "one label for each of the 8 rows")
  expect_lode_error(cluster_gmm(x, init = rep(1:2, 4), starts = 2), "the one start")
  expect_lode_error(cluster_gmm(x, 2, min_variance = 0), "min_variance")
  expect_lode_error(cluster_gmm(x, 2, restarts = 2), "no argument `restarts`")
  expect_lode_error(cluster_gmm(1:1e5, 1e5), "memberships", "lode_error_limit")
  expect_lode_error(cluster_gmm(matrix(1:1e4, 2), 1), "diagonal", "lode_error_limit")
  expect_lode_error(cluster_gmm(1:5000, 2, trace = TRUE), "small data", "lode_error_limit")
  expect_warning(cluster_gmm(faithful, 3, max_iter = 2), "did not converge in 2 rounds")
})

test_that("covariances of the wrong size are refused", {
  fit <- cluster_gmm(faithful, init = faithful$waiting > 70)
  fit$covariances <- fit$covariances[-1]
  expect_lode_error(predict(fit, faithful), "damaged")
})
