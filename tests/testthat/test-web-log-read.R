test_that("a Combined line gives all its columns, in UTC", {
  line <- access_line(
    "/a?b=1?c",
    "2001:db8::1",
    "10/Mar/2006:13:00:00 +0100",
    "ada",
    referrer = "r"
  )
  expected <- data.frame(
    client = "2001:db8::1",
    user = "ada",
    time = .POSIXct(1141992000, "UTC"),
    method = "GET",
    path = "/a",
    query = "b=1?c",
    status = 200L,
    bytes = 5,
    referrer = "r",
    agent = "x"
  )
  expect_identical(as.data.frame(log_of(line)), expected)
})

test_that("one unusual line does not spoil the file", {
  log <- flawed_log_of(c(
    '192.0.2.1 - - [03/May/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "Tab 8\\" v2"',
    '192.0.2.2, 192.0.2.9 - - [03/May/2024:10:00:01 +0000] "GET /b HTTP/1.1" 200 7 "-" "x"',
    "192.0.2.3 - - [03/May/20"
  ))
  expect_equal(log$path, c("/a", "/b"))
  expect_equal(log$bytes, c(5, 7))
  expect_equal(log$client, c("192.0.2.1", "192.0.2.2"))
  expect_equal(log$agent[1], 'Tab 8" v2')
  expect_equal(log_rejects(log)$line, 3)
  expect_equal(log_rejects(log)$text, "192.0.2.3 - - [03/May/20")
})

test_that("offsets count, in every locale and time zone", {
  withr::local_timezone("Asia/Tokyo")
  suppressWarnings(withr::local_locale(LC_TIME = "de_DE.UTF-8"))
  log <- log_of(access_line(time = c("31/Mar/2024:01:50:00 +0100", "31/Mar/2024:03:05:00 +0200")))
  expect_equal(format(log$time, "%H:%M"), c("00:50", "01:05"))
  expect_equal(
    glance(sessionize(log))[c("sessions", "median_duration")],
    list2DF(list(
      sessions = 1,
      median_duration = 900
    ))
  )
})

test_that("times agree with R's calendar, and rows are sorted stably", {
  set.seed(1)
  seconds <- sample(round(runif(300, -2.3e9, 4.2e9)), 600, replace = TRUE)
  minutes <- sample(-720:840, 600, replace = TRUE)
  local <- as.POSIXlt(.POSIXct(seconds + 60 * minutes, "UTC"))
  offset <- sprintf(
    "%s%02d%02d",
    ifelse(minutes < 0, "-", "+"),
    abs(minutes) %/% 60,
    abs(minutes) %% 60
  )
  stamps <- paste0(format(local, "%d/"), month.abb[local$mon + 1], format(local, "/%Y:%T "), offset)
  for (time in list(stamps, paste0(format(local, "%Y-%m-%dT%T"), offset))) {
    log <- log_of(access_line(seq_along(time), time = time))
    expect_equal(as.double(log$time), sort(seconds))
    expect_equal(as.integer(log$path), order(seconds))
  }
})

test_that("the forms that servers write are read", {
  start <- "192.0.2.1 - - [03/May/2024:10:00:00 +0000] "
  log <- log_of(c(
    paste0(start, c('"GET /old" 304 -', '"-" 408 0', '"GET /a b" c HTTP/1.0" 200 5000000000')),
    paste("example.org:443", access_line(user = "ada")),
    access_line(user = "Ada King", agent = 'Tab 8" v2'),
    paste(access_line(agent = "caf\\xc3\\xa9 \\xff\\x00 \\\\"), '"198.51.100.1" 0.003'),
    paste(access_line(user = '""'), '"id=7; lang=en"')
  ))
  expect_equal(log$path, c("/old", NA, '/a b" c', rep("/a", 4)))
  expect_equal(log$bytes[1:3], c(0, 0, 5e9))
  expect_equal(unique(log$client), "192.0.2.1")
  expect_equal(log$user, c(NA, NA, NA, "ada", "Ada King", NA, NA))
  expect_equal(log$agent[4:6], c("x", 'Tab 8" v2', "caf\u00e9 \\xff\\x00 \\"))
  expect_equal(log$cookie, c(rep(NA, 6), "id=7; lang=en"))
})

test_that("each reject has its reason", {
  bad_times <- c("30/Feb/2024:10:00:00 +0000", "03/Mai/2024:10:00:00 +0000", "03/May/2024:10:00:00")
  log <- flawed_log_of(c(
    access_line(),
    "# note",
    "",
    "hello",
    substring(access_line(), 11),
    access_line(time = bad_times),
    substr(access_line(), 1, 50),
    access_line(status = "2000"),
    sub('"$', "", access_line()),
    strrep(access_line(), 2)
  ))
  listed <- log_rejects(log, directives = TRUE)
  expect_equal(listed$line, 2:12)
  expect_equal(listed$reason, reject_reasons[c(1:5, 5, 5:9)])
  expect_equal(log_rejects(log)$line, 3:12)
})

test_that("whatever happens to lines, rows and rejects add up", {
  set.seed(2)
  whole <- charToRaw(access_line("/a?b", referrer = "r", agent = "\\x41\\\""))
  lines <- lapply(1:3000, function(i) {
    line <- replace(whole, sample(length(whole), 2), sample(c(whole, as.raw(c(0, 200, 255))), 2))
    c(line[seq_len(min(length(line), sample(300, 1)))], as.raw(10))
  })
  path <- withr::local_tempfile()
  writeBin(unlist(lines), path)
  log <- suppressWarnings(read_access_log(path))
  expect_equal(nrow(log) + nrow(log_rejects(log, directives = TRUE)), 3000)
  expect_true(all(validUTF8(c(log$agent, log$path, log$client, log_rejects(log)$text))))
})

test_that("W3C directives may change within a file", {
  log <- flawed_log_of(c(
    "#Date: 12-Jan-1996 00:00:00",
    "#Fields: time cs-method cs-uri",
    "00:34:23 GET /foo/bar.html?x=1",
    "#Fields: date time c-ip cs-uri-stem cs(User-Agent) sc-status sc-bytes",
    '1996-01-13 01:00:00.5 192.0.2.1 /a+b "A ""B"" C+" 200 -',
    "1996-01-13 02:00 192.0.2.1 /c A+B 404 9",
    "1996-01-13\t03:00:00\t192.0.2.1\t/d\tA B\t200\t1",
    "1996-01-13 04:00:00 192.0.2.1 /e A B 200 1"
  ))
  expect_equal(as.double(log$time) - 821404800, c(2063, 86400 + c(3600.5, 7200, 10800)))
  expect_equal(log$path, c("/foo/bar.html", "/a+b", "/c", "/d"))
  expect_equal(log$query, c("x=1", NA, NA, NA))
  expect_equal(log$agent, c(NA, 'A "B" C+', "A B", "A B"))
  expect_equal(log$bytes, c(NA, 0, 9, 1))
  expect_equal(log_rejects(log)$reason, "more fields than #Fields names")
})

test_that("pieces and threads do not change the result", {
  lines <- c(
    access_line(1:3000, agent = strrep("a", 1:3000 %% 90 + 1)),
    "oops",
    "#Fields: date time cs-uri-stem",
    paste("2024-06-01 10:00:00", 3001:20000)
  )
  for (end in c("\n", "\r\n", "\r")) {
    log <- flawed_log_of(lines, end)
    expect_equal(log$path, as.character(1:20000))
    expect_equal(log_rejects(log)$line, 3001)
  }
  path <- text_file(lines)
  expect_reproducible(function() suppressWarnings(read_access_log(path)))

  long <- log_of(access_line(1:3, agent = strrep("a", 3e6)))
  expect_equal(nchar(long$agent), rep(3e6, 3))

  packed <- withr::local_tempfile()
  connection <- gzfile(packed, "wb")
  writeLines(c(access_line(1:3), "", "oops"), connection, sep = "\r\n")
  close(connection)
  read <- function(size) {
    call_core(core_read_logs, 2, log_pieces(c(packed, packed), "UTF-8", size)$take)
  }
  whole <- read(1000)
  expect_equal(whole$files[[1]], c(5, 5))
  for (size in c(18:24, 74:78, 230:236)) {
    expect_identical(read(size), whole)
  }
})

test_that("rotated files may differ in compression and format", {
  paths <- file.path(
    withr::local_tempdir(),
    c("a.log", "a.log.1", "a.log.2.gz", "a.3.bz2", "a.4.xz")
  )
  file.create(paths[1])
  writeLines(
    c("\ufeff#Fields: date time cs-uri", "2024-05-09 10:00:00 /w"),
    paths[2],
    useBytes = TRUE
  )
  for (i in 3:5) {
    connection <- list(gzfile, bzfile, xzfile)[[i - 2]](paths[i], "wb")
    time <- sprintf("0%d/May/2024:10:00:00 +0000", 9 - i)
    writeLines(c(access_line(i, time = time), if (i == 4) "oops"), connection)
    close(connection)
  }
  expect_warning(log <- read_access_log(paths), "line 2 of .*a.3.bz2")
  expect_equal(log$path, c("5", "4", "3", "/w"))
  expect_equal(log_rejects(log)$file, paths[4])
  expect_equal(summary(log)$files$lines, c(0, 2, 1, 2, 1))
  expect_warning(empty <- read_access_log(paths[1]), "no requests")
  expect_equal(dim(empty), c(0, 10))

  open <- nrow(showConnections())
  writeBin(utils::head(readBin(paths[3], "raw", 1000), -20), paths[3])
  expect_lode_error(read_access_log(paths), "a.log.2.gz\" cannot be read")
  expect_equal(nrow(showConnections()), open)
})

test_that("what is no log is refused with advice", {
  path <- text_file(c("a,b", "1,2"))
  expect_lode_error(read_access_log(path), "No line is in the Common.*line 1.*a,b")
  expect_lode_error(read_access_log(c(path, path)), "twice")
  expect_lode_error(read_access_log("absent.log"), "no file")
  expect_lode_error(read_access_log(character()), "one file or several")
  expect_lode_error(log_rejects(iris), "no record of its reading")
  writeBin(iconv(paste0(access_line(), "\n"), "UTF-8", "UTF-16LE", toRaw = TRUE)[[1]], path)
  expect_lode_error(read_access_log(path), "UTF-16")
  expect_equal(read_access_log(path, encoding = "UTF-16LE")$path, "/a")
})

test_that("public logs agree with a regular expression", {
  request <- '"[A-Z]+ +([^?]*?)(\\?.*?)? *( HTTP/\\S+)?"'
  pattern <- paste("^(\\S+) - - \\[(.*?)\\]", request, '(\\d+) (\\S+)( ".*")?$')
  withr::local_locale(LC_TIME = "C")
  for (name in c("nasa_19950801_first20000", "elastic_apache_combined")) {
    path <- public_data(paste0("weblogs/", name, ".log.gz"))
    log <- suppressWarnings(read_access_log(path))
    lines <- readLines(path)
    fits <- grepl(pattern, lines, perl = TRUE)
    expect_equal(log_rejects(log)$line, which(!fits))
    expect_equal(which(!fits), if (startsWith(name, "nasa")) integer() else 8899)
    part <- function(i) sub(pattern, paste0("\\", i), lines[fits], perl = TRUE)
    time <- as.POSIXct(part(2), "UTC", format = "%d/%b/%Y:%T %z")
    expect_equal(log$time, sort(time))
    expect_equal(log$client, part(1)[order(time)])
    expect_equal(log$path, gsub("\\\\", "\\", part(3), fixed = TRUE)[order(time)])
    expect_equal(log$status, as.integer(part(6))[order(time)])
    expect_equal(log$bytes, as.double(sub("-", "0", part(7)))[order(time)])
    expect_gt(length(as_sequences(sessionize(clean_log(log, quiet = TRUE)))), 1000)
  }
})

test_that("public W3C samples are read", {
  log <- read_access_log(public_data("weblogs/w3c_webtrends_sample.log.gz"))
  expect_equal(log$bytes, c(1703, 3960, 586, 12367, 448))
  expect_equal(unique(log$agent), "Mozilla/4.0 [en] (WinNT; I)")
  expect_equal(nlevels(sessionize(log, cookie = "WEBTRENDS_ID")$visitor), 2)
  path <- public_data("weblogs/w3c_iis5_sample.log.gz")
  expect_warning(expect_warning(log <- read_access_log(path), "line 7"), "no `time` field")
  expect_equal(nrow(clean_log(log, quiet = TRUE)), 3)
})
