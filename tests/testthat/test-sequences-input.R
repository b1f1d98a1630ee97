test_that("lists keep their order, repeats, names and empty sequences", {
  x <- as_sequences(list(p = c("b", "a", "b"), q = NULL, r = factor("z"), s = c(1e5, 2)))
  expected <- list(p = c("b", "a", "b"), q = character(), r = "z", s = c("100000", "2"))
  expect_identical(as.list(x), expected)
  expect_identical(as.list(x[c("s", "p", "p")]), expected[c(4, 1, 1)])
  expect_identical(x[[1]], expected$p)
  expect_identical(as_sequences(x), x)
  names(x) <- 4:1
  expect_identical(as.data.frame(x)$sequence, c("4", "4", "4", "2", "1", "1"))
  expect_lode_error(names(x) <- "one", "one name for each of the 4 sequences")
})

test_that("an element is a set, and an empty one takes up a position", {
  x <- as_sequences(list(list(c("b", "a", "b"), NULL, "c"), factor(c("c", "a"))))
  expect_identical(as.list(x), list(list(c("a", "b"), "c"), list("c", "a")))
  expect_identical(x[[2]], list("c", "a"))
  expect_identical(as.data.frame(x)$time, c(1, 1, 3, 1, 2))
  expect_identical(as.data.frame(as_sequences(as.data.frame(x)))[-1], as.data.frame(x)[-1])
  expect_identical(
    unlist(summary(x)),
    c(sequences = 2, items = 3, elements = 4, entries = 5, median_length = 2, max_length = 2)
  )
  expect_match(printed(x), "2 sequences with 3 different items .* up to 2 items .* the position")
  expect_equal(drawn(plot(x))[[1]]$x, c(1, 1, 0.5))
  expect_output(str(x), "2 sequences")
})

test_that("event tables are ordered by time, or else by row", {
  events <- data.frame(
    User = c("y", "x", "y", "y"),
    Day = c(9, 1, 2, 9),
    Page = c("c", "a", "b", "a")
  )
  timed <- list(y = list("b", c("a", "c")), x = list("a"))
  by_row <- list(y = c("c", "b", "a"), x = "a")
  expect_identical(as.list(as_sequences(events)), timed)
  expect_identical(as.list(as_sequences(events, time = FALSE)), by_row)
  expect_identical(as.list(as_sequences(events[-2])), by_row)
  expect_identical(as.data.frame(as_sequences(events[-2]))$time, c(1, 2, 3, 1))
  names(events) <- c("who", "when", "what")
  expect_identical(as.list(as_sequences(events, "who", 2, "WHAT")), timed)
  events$when <- as.Date("2024-01-01") + events$when
  expect_identical(as.list(as_sequences(events, id = 1, item = 3)), timed)
  expect_match(printed(as_sequences(events, id = 1, item = 3)), "Time is in days")
  expect_length(as_sequences(events[0, ], 1, 2, 3), 0)
  events$until <- events$when
  expect_lode_error(as_sequences(events, id = 1, item = 3), "could be in \"when\", \"until\"")
})

test_that("bad input is named", {
  events <- data.frame(id = 1:2, time = c(1, NA), item = c("a", ""))
  expect_lode_error(as_sequences(events), "\"time\" has no finite time in row 2")
  expect_lode_error(as_sequences(events, time = FALSE), "\"item\" has no value in row 2")
  expect_lode_error(as_sequences(transform(events, time = "noon")), "must hold numbers, dates")
  expect_lode_error(as_sequences(events, id = 1, item = 1), "different column for each role")
  expect_lode_error(as_sequences(data.frame(a = 1, b = 2)), "different column for each role")
  expect_lode_error(as_sequences(list("a", c("b", NA))), "Sequence 2 has a missing")
  expect_lode_error(as_sequences(list(list("a", list("b")))), "Element 2 of sequence 1 must be")
  expect_lode_error(as_sequences(list(events)), "Sequence 1 is a data frame")
  expect_lode_error(as_sequences("file.txt"), "read_sequences")
  expect_lode_error(as_sequences(shop_baskets), "do not keep the order")
  expect_lode_error(as_sequences(list("a"), id = 1), "only to a data frame")
})

test_that("damaged sequences are refused, not read out of bounds", {
  intact <- unclass(as_sequences(four_sequences))
  damage <- list(
    list(starts = c(0L, 99L, 16L)),
    list(starts = integer()),
    list(times = 1),
    list(times = rev(intact$times)),
    list(items = intact$items + 1L)
  )
  for (change in damage) {
    broken <- structure(utils::modifyList(intact, change), class = "lode_sequences")
    expect_lode_error(mine_sequences(broken, min_count = 1), "damaged")
  }
})

test_that("SPMF files are read, plain and compressed", {
  lines <- c("# two", "2 10 -1 3 -1 -2", "", "-2", "3\t-1  2 -2 ")
  expected <- list(list(c("2", "10"), "3"), list(), list("3", "2"))
  for (end in c("\n", "\r\n")) {
    expect_identical(read_sequences(text_file(lines, end)), as_sequences(expected))
  }
  for (writer in list(gzfile, bzfile, xzfile)) {
    path <- withr::local_tempfile()
    connection <- writer(path, "w")
    writeLines(lines, connection)
    close(connection)
    expect_identical(as.list(read_sequences(path)), expected)
  }
  expect_identical(as.list(read_sequences(text_file(c("Title", lines)), skip = 1)), expected)
})

test_that("SPMF files may have times and names", {
  lines <- c("@CONVERTED_FROM_TEXT", "@ITEM=1=green tea", "@ITEM=-1=|", "<0> 1 2 -1 <5.5> 1 -1 -2")
  expect_identical(
    as.data.frame(read_sequences(text_file(lines))),
    data.frame(sequence = 1L, time = c(0, 0, 5.5), item = c("2", "green tea", "green tea"))
  )
})

test_that("a malformed SPMF file is an error that names the line", {
  errors <- c(
    "1 -1 2" = "Line 2 ends in \"2\", not in -2",
    "1,-1,-2" = "Line 2 ends in",
    "1 -1 -2 2 -1 -2" = "Line 2 goes on after -2",
    "1 -3 -2" = "Line 2 has \"-3\"",
    "<x> 1 -2" = "Line 2 has \"<x>\"",
    "<1> 1 -1 -2" = "Line 1 gives no time",
    "1 <1> -1 -2" = "Line 2 has the time \"<1>\" inside",
    "<2> 1 -1 <2> 1 -2" = "Line 2 .* not after the one before",
    "\"a\nb\" -2" = "quote in line 2",
    "@ITEM=1=a\n@ITEM=1=b" = "two names",
    "@ITEM=2=1\n2 -2" = "two items the name"
  )
  for (line in names(errors)) {
    expect_lode_error(read_sequences(text_file(c("1 -1 -2", line))), errors[[line]])
  }
  expect_lode_error(read_sequences(text_file("# nothing")), "holds no sequences")
  expect_lode_error(read_sequences(text_file("")), "holds no sequences")
})
test_that("a time of day is not taken without its date", {
  events <- data.frame(id = 1, date = as.Date("2020-01-01") + 1:0, time = c(9, 17), item = 1:2)
  expect_lode_error(as_sequences(events), "both a date and a time")
})
