portal <- withr::with_seed(1, simulate_portal())

test_that("the bundled log is the simulator's", {
  log <- bundled_log()
  expect_identical(as.data.frame(log), as.data.frame(portal$log))
  expect_equal(nrow(log_rejects(log)), 3)
})

test_that("a written log reads back as it was simulated", {
  for (extension in c(".log", ".log.gz")) {
    path <- withr::local_tempfile(fileext = extension)
    writeLines("an older file", path)
    made <- simulate_portal(1, 1, days = 1, sessions = 1, file = path, malformed = 20)
    expect_warning(log <- read_access_log(path), "20 malformed")
    expect_identical(as.data.frame(log), as.data.frame(made$log))
  }
})

test_that("cleaning and sessions recover the true page views", {
  for (method in c("timeout", "referrer")) {
    sessions <- sessionize(clean_log(portal$log, quiet = TRUE), 1800, method, pseudonyms = FALSE)
    expect_equal(as.character(sessions$visitor), portal$views$visitor)
    expect_equal(sessions$session, portal$views$session)
    expect_equal(sessions$path, portal$views$path)
    expect_equal(sessions$dwell[!sessions$imputed], portal$views$dwell[!sessions$imputed])
  }
  expect_equal(sum(portal$visitors$sessions), max(sessions$session))
})

test_that("behaviour and feedback follow the true interests", {
  people <- portal$visitors
  steady <- people$visitor[!people$shifted & people$sessions >= 4]
  seconds <- rowsum(portal$views$dwell * portal$topics[portal$views$path, ], portal$views$visitor)
  acts <- rowsum(portal$zones[portal$actions$zone, ], portal$actions$visitor)
  group <- function(names) people$group[match(names, people$visitor)]
  expect_gt(mean(max.col(seconds[steady, ], "first") == group(steady)), 0.85)
  expect_gt(mean(max.col(acts, "first") == group(rownames(acts))), 0.75)
  expect_equal(
    rowSums(portal$interests != portal$later_interests) > 0,
    people$shifted,
    ignore_attr = TRUE
  )

  last <- portal$feedback[portal$feedback$time == max(portal$feedback$time), ]
  error <- rowMeans(abs(last[-(1:2)] - portal$later_interests[last$visitor, ]), na.rm = TRUE)
  reliable <- people$reliable[people$registered]
  expect_lt(mean(error[reliable]), 0.1)
  expect_gt(mean(error[!reliable]), 0.3)
})

test_that("the simulator is seeded, and uses addresses for documentation", {
  expect_reproducible(function() simulate_portal(20))
  clients <- unique(simulate_portal(600, sessions = 1, registered = 0)$log$client)
  expect_length(clients, 603)
  expect_match(clients, "^(192[.]0[.]2[.]|198[.]51[.]100[.]|203[.]0[.]113[.]|2001:db8::)")
  expect_match(printed(portal), "Simulated portal: 200 visitors in 4 groups")
  expect_equal(nrow(drawn(plot(portal))[[1]]), 24)
  expect_lode_error(simulate_portal(groups = 7), "from 1 to 6")
  expect_lode_error(simulate_portal(1e8), "at most", "lode_error_limit")
  expect_lode_error(simulate_portal(2, file = file.path(tempfile(), "a")), "cannot be written")
})
