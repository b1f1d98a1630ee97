rows <- c("name,x,y", "a,1.5,10", "b,2,2000.25", "c,-3,12", "d,4,1e2")
clean <- data.frame(x = c(1.5, 2, -3, 4), y = c(10, 2000.25, 12, 100), row.names = letters[1:4])

test_that("a table is read however it was saved", {
  variants <- list(
    rows,
    gsub(",", "\t", rows),
    gsub(",", "   ", rows),
    gsub(",", ", ", rows),
    paste0(rows, ","),
    chartr(",.", ";,", rows),
    c("sep=;", gsub(",", ";", rows)),
    c("Measurements", "", rows),
    c("Measurements,,", rows),
    c("Exported,today", "Rows,4", "", rows),
    c(rows[1:3], "", " ", rows[4:5], ",,"),
    paste0("\"", gsub(",", "\",\"", rows), "\""),
    c("\ufeff,x,y", rows[-1]),
    c("x,y", rows[-1])
  )
  for (variant in variants) {
    expect_equal(read_points(text_file(variant)), clean)
  }
  for (end in c("\r\n", "\r")) {
    expect_equal(read_points(text_file(rows, end)), clean)
  }
  expect_equal(read_points(text_file(rows[-1])), stats::setNames(clean, c("V2", "V3")))
  expect_equal(
    read_points(text_file(c("  1  2", " 30 40"))),
    data.frame(V1 = c(1, 30), V2 = c(2, 40))
  )
  expect_equal(read_points(text_file(c("x", "1", "2"))), data.frame(x = 1:2))
})

test_that("what R writes comes back", {
  path <- withr::local_tempfile()
  flowers <- transform(iris, Species = as.character(Species))
  for (write in list(write.csv, write.csv2, write.table)) {
    write(flowers, path)
    expect_equal(read_points(path), flowers, ignore_attr = "row.names")
  }
})

test_that("what would be misread is an error that names it", {
  flawed <- function(...) read_points(text_file(c(...)))
  expect_lode_error(flawed(rows, "e,about 3,1"), "row 5 has \"about 3\"")
  expect_lode_error(flawed(rows, "e,3,\"1,234.5\""), "\"1,234.5\"")
  expect_lode_error(flawed(rows[1], ",kg,m", rows[-1]), "\"kg\"")
  expect_lode_error(flawed(rows, "Total,4.5,2122.25"), "totals")
  expect_lode_error(flawed(rows, ",4.5,2122.25"), "totals")
  expect_lode_error(flawed("x;y", "1,234;2", "7;3"), "decimals or thousands")
  expect_equal(read_points(text_file(c("x;y", "1,234;2", "7;3")), dec = ",")$x, c(1.234, 7))
  expect_lode_error(flawed("land,2019,2020,2021", "a,5,3,9", "b,1,1,2"), "header or a row")
  expect_lode_error(flawed(rows[1]), "no column of numbers")
  expect_true(is.na(flawed(rows, "e,,1")$x[5]))
})

test_that("no row is shifted, taken for a header or dropped", {
  read <- function(...) read_points(text_file(c(...)))
  expect_lode_error(read("age,income", "25,900", "31,1,200", "47,800"), "Row 2 has more fields")
  expect_lode_error(read("land,2019,2020", "a,1.5,2.5", "b,3,4"), "header or a row")
  expect_lode_error(read("0,1", "1.5,2.5", "3,4"), "header or a row")
  path <- withr::local_tempfile()
  for (write in list(write.csv, write.csv2, write.table)) {
    write(USPersonalExpenditure, path)
    expect_equal(as.matrix(read_points(path)), USPersonalExpenditure)
  }
  expect_equal(read("x", "1", "NA", "3")$x, c(1, NA, 3))
  expect_equal(nrow(read("x,y", "1,2", "NA,NA", "3,4")), 3)
  expect_lode_error(read("x,y", "1,2", "3,4", "", "x,y", "5,1", "7,7", "8,9"), "row 3 has \"x\"")
  weights <- text_file(c("weight", "1,5", "2,25", "10,1"))
  expect_lode_error(read_points(weights), "decimal marks or separators")
  expect_equal(read_points(weights, dec = ",")$weight, c(1.5, 2.25, 10.1))
})

test_that("clean files are not refused, nor is one after a failure", {
  expect_equal(nrow(read_points(text_file(c("x,y", "0,0", "1,0", "0,1", "1,1")))), 4)
  cars <- text_file(c("model,power", "911,300", "944,160", "Cayenne,340"))
  expect_equal(rownames(read_points(cars, text = "model")), c("911", "944", "Cayenne"))
  long <- replace(paste0(1:3000, ",7"), 1701, "1701,1,200")
  expect_error(read_points(text_file(c("x,y", long))), class = "lode_error")
  expect_equal(read_points(text_file(rows)), clean)
})
