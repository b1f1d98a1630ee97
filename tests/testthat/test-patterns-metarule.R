test_that("the weather has the course's two rules for the template", {
  rules <- mine_metarule(weather_table, outlook & Q ~ play, min_count = 3, confidence = 1)
  expect_equal(
    paste(rules$lhs, rules$rhs),
    c("{humidity=high, outlook=sunny} {play=no}", "{outlook=rainy, windy=false} {play=yes}")
  )
  expect_match(printed(rules), "of the form outlook & Q ~ play")
})

test_that("a template selects the rules of its shape, from the chosen rows and columns", {
  rows <- weather_table[weather_table$humidity == "high", -2]
  all <- mine_rules(rows, 0.2, 0.5)
  expected <- subset(all, size == 3 & "play=no" %in% lhs & !grepl(",", rhs))
  wanted <- "no"
  rules <- mine_metarule(
    weather_table,
    P & play == wanted ~ Q,
    0.2,
    0.5,
    subset = humidity == "high",
    columns = names(rows)
  )
  expect_gt(length(rules), 2)
  expect_identical(counts_of(rules), counts_of(expected))
  expect_equal(rules$support, rules$count / 7)
  flags <- data.frame(a = c(TRUE, FALSE, FALSE), b = c(TRUE, FALSE, FALSE))
  expect_equal(mine_metarule(flags, a ~ b, 0.5)$lhs, "{a=FALSE}")
})

test_that("bad templates are named", {
  expect_lode_error(mine_metarule(weather_table, ~play), "two sides")
  expect_lode_error(mine_metarule(weather_table, outlok ~ play), "neither a column")
  expect_lode_error(mine_metarule(weather_table, Q ~ Q), "twice")
  expect_lode_error(mine_metarule(weather_table, Q ~ play == "maybe"), "not a value of play")
  expect_lode_error(mine_metarule(weather_table, Q ~ play, subset = play == "maybe"), "No row")
  expect_lode_error(mine_metarule(iris, Q ~ Species), "bin_columns")
})
