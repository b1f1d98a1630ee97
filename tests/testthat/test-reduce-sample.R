test_that("samples have the wanted rows, in order and in proportion", {
  withr::local_seed(1)
  drawn_rows <- reduce_sample(iris, 10)
  expect_equal(drawn_rows, iris[sort(unique(as.integer(rownames(drawn_rows)))), ])
  expect_equal(dim(reduce_sample(as.matrix(iris[1:4]), fraction = 0.1)), c(15, 4))
  expect_length(reduce_sample(5, 7, replace = TRUE), 7)
  expect_equal(nrow(reduce_sample(iris[0, ], 0)), 0)
  strata <- reduce_sample(iris[1:120, ], 12, strata = "Species")
  expect_equal(c(table(strata$Species)), c(setosa = 5, versicolor = 5, virginica = 2))
  expect_lode_error(reduce_sample(iris, 151), "from 0 to 150")
  expect_lode_error(reduce_sample(iris), "either")
  expect_lode_error(reduce_sample(iris, 3, strata = 1:2), "`strata` must have one label")
})

test_that("a reservoir holds each set of rows equally often", {
  withr::local_seed(2)
  sets <- replicate(400, toString(update(update(reduce_reservoir(1, 2), 2:4), 5)$sample$x))
  expect_length(unique(sets), 10)
  expect_gt(chisq.test(table(sets))$p.value, 0.001)
})

test_that("reservoirs keep rows whole, and merge", {
  withr::local_seed(3)
  held <- update(reduce_reservoir(iris[0, ], 8), iris[1:70, 5:1])
  held <- merge(held, reduce_reservoir(iris[71:150, ], 8))
  expect_equal(as.data.frame(held), iris[held$rows, ], ignore_attr = "row.names")
  expect_match(printed(held), "8 out of 150 rows")
  held$seen <- 1e12
  expect_equal(update(held, iris)$rows, held$rows)
  expect_lode_error(update(held, 1:3), "the 5 columns")
  expect_lode_error(update(reduce_reservoir(1:3, 2), "a"), "numeric in all pieces")
  expect_lode_error(merge(held, reduce_reservoir(iris, 3)), "same size")
})

test_that("fitted distributions have the greatest likelihood", {
  withr::local_seed(4)
  x <- rpois(200, 20)
  for (name in names(distribution_stems)) {
    fit <- reduce_parametric(x, name)
    loglik <- function(parameters) {
      sum(do.call(paste0("d", distribution_stems[[name]]), c(list(x, log = TRUE), parameters)))
    }
    best <- fit$parameters$x
    expect_equal(fit$loglik[["x"]], loglik(best))
    for (j in seq_along(best)) {
      for (factor in c(0.999, 1.001)) {
        expect_lt(loglik(replace(best, j, best[j] * factor)), loglik(best))
      }
    }
    expect_equal(mean(simulate(fit, 5000)$x), 20, tolerance = 0.15)
  }
  expect_lode_error(reduce_parametric(cbind(a = 0:3), "lognormal"), "\"a\" needs values above 0")
  expect_lode_error(reduce_parametric(c(2, 2)), "values that differ")
})

test_that("a reservoir takes pieces with the same repeated names", {
  odd <- stats::setNames(data.frame(1:2, 3:4, 5:6), c("a", "a", ""))
  held <- update(reduce_reservoir(odd, 4), odd)$sample
  expect_equal(unname(as.matrix(held)), matrix(1:6, 2)[c(1, 2, 1, 2), ])
})
