lines <- c("whole milk,bread", "tea", "whole milk,tea,jam", "bread,jam")
clean <- as_baskets(strsplit(lines, ","))
long <- c("1,whole milk", "1,bread", "2,tea", "3,whole milk", "3,tea", "4,bread", "4,jam", "3,jam")
numbered <- stats::setNames(clean, 1:4)

test_that("one basket a line is read however it was saved", {
  variants <- list(
    lines,
    gsub(",", ";", lines),
    gsub(",", "\t", lines),
    gsub(",", " , ", lines),
    paste0(lines, ",,"),
    paste0("\"", gsub(",", "\",\"", lines), "\""),
    c("", lines[1:2], "  ", ",,", lines[3:4], ""),
    c(paste0("\ufeff", lines[1]), lines[-1]),
    c("# Sales, by receipt", lines),
    c("sep=;", gsub(",", ";", lines)),
    paste0(lines, c(",NA", ",NA,NA", "", ",NA"))
  )
  for (variant in variants) {
    expect_identical(read_baskets(text_file(variant)), clean)
  }
  for (end in c("\r\n", "\r")) {
    expect_identical(read_baskets(text_file(lines, end)), clean)
  }
  expect_identical(read_baskets(text_file(paste(lines, collapse = "\n"), "")), clean)
  expect_identical(
    read_baskets(text_file(paste(1:4, lines, sep = ",")), "basket", id = 1),
    numbered
  )
})

test_that("FIMI files and compressed files are read", {
  expect_equal(
    as.list(read_baskets(text_file(c("10 2 ", " 2\t3  7", "7")))),
    list(c("2", "10"), c("2", "3", "7"), "7")
  )
  many <- rep(lines, 3000)
  for (compress in list(gzfile, bzfile, xzfile)) {
    path <- withr::local_tempfile()
    withr::with_connection(list(out = compress(path, "w")), writeLines(many, out))
    expect_identical(read_baskets(path), as_baskets(strsplit(many, ",")))
    bytes <- readBin(path, "raw", 1e6)
    writeBin(head(bytes, -20), path)
    expect_lode_error(read_baskets(path), "cannot be read")
  }
})

test_that("apostrophes and stray quotes are text, and quoted fields hold separators", {
  items <- count_items(read_baskets(text_file(c("baker's yeast,milk", "milk,cook's salt", "milk"))))
  expect_equal(items$item, c("milk", "baker's yeast", "cook's salt"))
  expect_equal(items$count, c(3, 1, 1))
  odd <- read_baskets(text_file(c(
    "\"nuts, salted\",12\" pizza",
    "\"a \"\"b\"\"\",\"big\" fish,12\" pizza"
  )))
  expect_equal(
    as.list(odd),
    list(c("12\" pizza", "nuts, salted"), c("\"big\" fish", "12\" pizza", "a \"b\""))
  )
  expect_lode_error(read_baskets(text_file(c("a,b", "a,\"b", "c,12\",a"))), "quote in line 2")
})

test_that("the encoding is honoured in every layout, and a wrong one is named", {
  for (text in c("th\u00e9,a\nth\u00e9\n", "order,item\n1,th\u00e9\n2,th\u00e9\n2,a\n")) {
    for (encoding in c("latin1", "UTF-16")) {
      path <- withr::local_tempfile()
      writeBin(iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]], path)
      expect_equal(count_items(read_baskets(path, encoding = encoding))$item, c("th\u00e9", "a"))
      expect_lode_error(read_baskets(path), "not UTF-8 text.*encoding")
    }
  }
})

test_that("a long file is recognised by its header, below a title too", {
  variants <- list(
    c("order_id,product", long),
    c("ORDER ID;Product", gsub(",", ";", long)),
    c("Sales export", "", "tid,item", long),
    c("qty,basket,item,", paste0("1,", long, ",")),
    c("Sales,", "Printed,today", "Receipt,Article", long)
  )
  for (variant in variants) {
    expect_identical(read_baskets(text_file(variant)), numbered)
  }
  expect_identical(
    read_baskets(text_file(c("who,what", long)), id = "Who", item = "what"),
    numbered
  )
  expect_identical(read_baskets(text_file(c("who,what", long)), "long"), numbered)
  expect_identical(read_baskets(text_file(long), "long"), numbered)
  expect_lode_error(read_baskets(text_file(c("tid,item", long, "5,"))), "Line 10 has no value")
  expect_lode_error(
    read_baskets(text_file(c("tid,item", long, "5,nuts, salted"))),
    "Line 10 has more fields"
  )
  expect_lode_error(
    read_baskets(text_file(c("who,what", long)), id = "who", item = "wat"),
    "\"wat\""
  )
})

test_that("tables of attributes and of truth values are read", {
  truth <- c(
    "\"\",bread,jam,tea,whole milk",
    "1,1,0,0,1",
    "2,0,0,1,0",
    "3,0,1,1,1",
    "4,TRUE,true,0,NA"
  )
  expect_identical(read_baskets(text_file(truth)), numbered)
  weather <- text_file(c("sky,wind,play", "sun,1,no", "rain,0,yes", "sun,0,"))
  expect_lode_error(read_baskets(weather), "format = \"table\"")
  expect_equal(
    as.list(read_baskets(weather, "table")),
    list(c("play=no", "sky=sun", "wind"), c("play=yes", "sky=rain"), "sky=sun")
  )
})

test_that("a file with two readings is not guessed at", {
  expect_lode_error(read_baskets(text_file(long)), "unclear")
  expect_lode_error(read_baskets(text_file(c("who,what", long))), "unclear")
  titles <- list(
    c("Sales", ""),
    "Sales of last March",
    "Item1,Item2,Item3",
    c("Shop: north", "Year: 2026", "")
  )
  for (title in titles) {
    path <- text_file(c(title, lines))
    expect_lode_error(read_baskets(path), paste0("title or header.*skip = ", sum(nzchar(title))))
    expect_identical(read_baskets(path, skip = length(title)), clean)
  }
  expect_lode_error(read_baskets(text_file(c("retail", "1 2", "2 3 4"))), "title or header")
  expect_lode_error(read_baskets(text_file(c("a;b,c", "a,c", "b;c,a"))), "could be \",\" or \";\"")
})

test_that("absent and empty files are named", {
  expect_lode_error(read_baskets("no {such} file"), "no file \"no \\{such\\} file\"")
  expect_lode_error(read_baskets(text_file("", "")), "no baskets")
  expect_lode_error(read_baskets(text_file("order,item")), "no baskets")
  expect_lode_error(read_baskets(text_file(lines), sep = ", "), "one character")
})

test_that("the splitter agrees with read.csv() on random fields", {
  set.seed(1)
  pieces <- c("a", "b", ",", "\"", "\n", "x y", "\u00e4", "a longer piece")
  for (trial in 1:30) {
    fields <- replicate(24, paste(c("<", sample(pieces, sample(0:3, 1), TRUE), ">"), collapse = ""))
    text <- paste0("\"", gsub("\"", "\"\"", fields), "\"", c(",", ",", "\n"), collapse = "")
    expected <- as.matrix(read.csv(text = text, header = FALSE, encoding = "UTF-8"))
    expect_equal(record_cells(split_records(charToRaw(text), ","), 1:8), unname(expected))
  }
})

test_that("the bundled files hold the bundled data", {
  expect_identical(read_baskets(system.file("extdata", "shop.csv", package = "lode")), shop_baskets)
  expect_equal(read_points(system.file("extdata", "fruit.csv", package = "lode")), fruit_table)
})

test_that("a list of items in one field is split", {
  expect_identical(read_baskets(text_file(c("TID\tItems", paste0(1:4, "\t", lines)))), numbered)
  expect_identical(
    read_baskets(text_file(c("TID,Items", paste0(1:4, ",\"", lines, "\"")))),
    numbered
  )
  expect_identical(read_baskets(text_file(paste0("\"", lines, "\""))), clean)
  expect_identical(as_baskets(data.frame(TID = 1:4, Items = lines)), numbered)
})

test_that("columns that are not items never become items", {
  read <- function(...) read_baskets(text_file(c(...)))
  expect_lode_error(read(long, "5,"), "unclear")
  expect_lode_error(read(long, "5,milk,whole"), "unclear")
  expect_lode_error(read(paste0("2026-01-02,", long)), "unclear")
  expect_lode_error(read(paste(1:4, lines, sep = ",")), "id = 1")
  expect_lode_error(read("id,Zettel,Artikel", "1,7,a", "2,7,b", "3,8,a"), "same basket identifier")
  expect_lode_error(read("order,item", long, "5,NA"), "Line 10 has no value")
  for (top in c("items", "TID,Item1,Item2", "0,1,2")) {
    expect_lode_error(read(top, lines), "title or header")
  }
  expect_lode_error(read("@relation shop", "@data", "t,?"), "ARFF")
  expect_lode_error(read("1 -1 -2", "2 -1 3 -1 -2", "1 -1 -2"), "SPMF")
  expect_equal(
    as.list(read("milk,42", "1,0", "0.0,1.0", "WAHR,1")),
    list("milk", "42", c("42", "milk"))
  )
  expect_equal(as.list(read("1,0", "0,1", "1,1")), list("V1", "V2", c("V1", "V2")))
  expect_identical(read(sub(" ", "\u00a0", lines[1]), lines[-1]), clean)
})
