expect_lode_error <- function(code, pattern, class = "lode_error") {
  error <- testthat::expect_error(code, class = class)
  if (!is.null(error)) testthat::expect_match(gsub("\\s+", " ", conditionMessage(error)), pattern)
}

# `compute()` must give one result for one seed, on any thread count and instruction set.
expect_reproducible <- function(compute) {
  run <- function(threads, simd) {
    withr::local_options(lode.threads = threads)
    withr::local_envvar(LODE_SIMD = simd)
    withr::with_seed(7, compute())
  }
  first <- run(1, "baseline")
  testthat::expect_true(identical(run(2, "avx2"), first))
  testthat::expect_true(identical(run(2, "avx512"), first))
}

# Draws a plot, and returns the data of its layers.
drawn <- function(plot) {
  testthat::expect_s3_class(plot, "ggplot")
  withr::local_pdf(NULL)
  testthat::expect_silent(print(plot))
  ggplot2::ggplot_build(plot)$data
}

printed <- function(x, ...) gsub(" +", " ", paste(capture.output(print(x, ...)), collapse = " "))

# A partition as the course writes it: 124/358/67.
partition <- function(labels) {
  groups <- split(seq_along(labels), factor(labels, unique(labels)))
  paste(vapply(groups, paste, "", collapse = ""), collapse = "/")
}
