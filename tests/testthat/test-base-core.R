test_that("threads and the instruction set follow their settings, and slips are errors", {
  withr::local_options(lode.threads = 3)
  withr::local_envvar(LODE_SIMD = "baseline")
  expect_equal(lode_setup(), list(threads = 3L, simd = "baseline"))
  withr::with_envvar(c(LODE_SIMD = "avx"), expect_lode_error(lode_setup(), "LODE_SIMD"))
  withr::with_options(list(lode.threads = 0), expect_lode_error(lode_setup(), "lode.threads"))
  withr::with_options(
    list(lode.thread = 1),
    expect_lode_error(lode_setup(), "no option `lode.thread`")
  )
})

test_that("an error names the call that the user made", {
  error <- expect_error(mine_rules(list(c("a", NA))), class = "lode_error")
  expect_equal(conditionCall(error)[[1]], quote(mine_rules))
})

test_that("an interrupt ends a long job after it has shown progress, and the next call works", {
  skip_on_cran()
  skip_if_not_installed("callr")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$call(function() {
    options(lode.threads = 2, cli.progress_handlers_only = "logger")
    rows <- 2e6
    tryCatch(
      lode::evaluate_silhouette(seq_len(rows), rep_len(1:2, rows)),
      interrupt = function(condition) lode::cluster_kmeans(c(1, 2, 9), centers = c(1, 9))$cost
    )
  })
  # Left alone, the job would run for many minutes.
  Sys.sleep(5)
  session$interrupt()
  expect_equal(session$poll_process(20000), "ready")
  outcome <- session$read()
  expect_equal(outcome$result, 0.5)
  expect_match(outcome$stdout, "added")
})

test_that("a failure on the calling thread stops the miners' threads too", {
  x <- as_baskets(withr::with_seed(1, random_baskets(3000, 200, 0.9)))
  settings <- list(threads = 2, simd = 3, progress = function(seconds, done) stop("enough"))
  options <- c(
    itemset_tuning(),
    list(
      min_count = 300,
      target = 3,
      max_size = Inf,
      limit = 1e9,
      program = NULL,
      required = logical(),
      push = TRUE,
      trace = FALSE
    )
  )
  expect_error(core_itemsets(settings, current(x), options), "enough")
  expect_length(mine_itemsets(nine_baskets, min_count = 2), 13)
})
