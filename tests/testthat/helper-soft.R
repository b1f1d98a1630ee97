# `compute()` must give one result on any thread count, and the same to rounding on any instruction
# set.
expect_softly_reproducible <- function(compute) {
  run <- function(threads, simd) {
    withr::local_options(lode.threads = threads)
    withr::local_envvar(LODE_SIMD = simd)
    withr::with_seed(7, suppressWarnings(compute()))
  }
  first <- run(1, "avx512")
  testthat::expect_true(identical(run(3, "avx512"), first))
  testthat::expect_equal(run(2, "avx2"), first, tolerance = 1e-9)
  testthat::expect_equal(run(2, "baseline"), first, tolerance = 1e-9)
}

with_field <- function(x, path, value) {
  fields <- unclass(x)
  fields[[path]] <- value
  structure(fields, class = class(x))
}
