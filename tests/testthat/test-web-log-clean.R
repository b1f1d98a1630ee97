test_that("a row counts under the first rule that removes it", {
  log <- log_of(c(
    access_line(c("/a", "/robots.txt", "/b.gif"), agent = "quiet"),
    access_line("/c", "192.0.2.2", agent = "GoogleBOT", status = 404),
    access_line("/d", "192.0.2.2", agent = "quiet"),
    access_line("/e", method = c("HEAD", "POST"), status = c(500, 201)),
    access_line(c("/f.png", "/g", "/h"), status = c(404, 302, 304)),
    access_line(c("/i.JPG", "/j.css?v=1", "/k.js/", "/map", "/l.json"))
  ))
  expect_message(
    clean <- clean_log(log),
    "Kept 6 of 15 requests. Removed: 4 of robots, 1 by method, 2 by status, 2 for assets."
  )
  expect_equal(clean$path, c("/d", "/e", "/h", "/k.js/", "/map", "/l.json"))
  expect_equal(log_removals(clean)$left, c(11, 10, 8, 6))
  all <- clean_log(log, robots = NULL, methods = NULL, status = NULL, assets = NULL, quiet = TRUE)
  expect_equal(as.data.frame(all), as.data.frame(log))
})

test_that("pages and own referrers get one name", {
  log <- log_of(access_line(
    c("/index.html", "/a/index.html?x=1#top", "/b#top", "/myindex.html", "/c"),
    referrer = c(
      "https://search.example.net/index.html?q=1",
      "http://WWW.example.org:8080",
      "https://example.org/a/index.html?x=1",
      "https://example.org.example.net/z",
      "-"
    )
  ))
  clean <- clean_log(log, site = "www.example.org", quiet = TRUE)
  expect_equal(clean$path, c("/", "/a/", "/b", "/myindex.html", "/c"))
  expect_equal(
    clean$referrer,
    c("https://search.example.net/index.html", "/", "/a/", "https://example.org.example.net/z", NA)
  )
  asked <- clean_log(log[-1, ], keep_query = TRUE, quiet = TRUE)
  expect_equal(c(asked$path[1], asked$referrer[2]), rep("/a/?x=1", 2))
  expect_equal(clean_log(asked, keep_query = TRUE, quiet = TRUE)$path, asked$path)
  expect_match(printed(asked), "Own site: example.org")
})

test_that("cleaning takes any table with a path", {
  table <- data.frame(path = factor(c("/a", "/b.gif", NA, "/robots.txt")), n = 1:4)
  expect_equal(clean_log(table, quiet = TRUE)$n, 1)
  expect_equal(log_removals(clean_log(table[0, ], quiet = TRUE))$removed, rep(0, 4))
  icons <- data.frame(path = c("/icons/menu.xbm", "/font.EOT", "/xbm"))
  expect_equal(clean_log(icons, quiet = TRUE)$path, "/xbm")
  broken <- c("/a", "/b\xff")
  Encoding(broken) <- "UTF-8"
  expect_lode_error(clean_log(data.frame(path = broken)), "not valid, in row 2")
  expect_lode_error(clean_log(data.frame(path = "/", agent = broken)), "\"agent\" has text")
  expect_lode_error(clean_log(iris), "no column \"path\"")
  expect_lode_error(clean_log("a.log"), "read_access_log")
  expect_lode_error(clean_log(table, robots = "("), "regular expression")
  expect_lode_error(clean_log(table, status = "200"), "status codes")
  expect_lode_error(clean_log(table, assets = 1), "`assets` must be a character")
})

test_that("logs survive what is done to data frames", {
  log <- bundled_log()
  expect_equal(nrow(log_rejects(log[log$status == 200, ])), 3)
  expect_equal(log_rejects(rbind(log[1:2, ], log[3:4, ])), log_rejects(log))
  expect_equal(nrow(log_rejects(rbind(log[1:2, ], flawed_log_of(c(access_line(), "oops"))))), 4)
  expect_match(printed(log), "with 3 rejects")
  expect_match(printed(log[0, ]), "0 requests")
  expect_match(printed(log[1:2, c("status", "bytes")]), "status bytes")
  expect_s3_class(summary(log["bytes"]), "table")
  expect_match(
    printed(summary(clean_log(log, quiet = TRUE))),
    "As read.*As cleaned.*Most requested"
  )
  expect_equal(glance(log)$errors, sum(log$status == 404))
  expect_equal(sum(drawn(plot(log))[[1]]$y), nrow(log))
  expect_equal(drawn(plot(log[1, ]))[[1]]$y, 1)
  expect_equal(max(drawn(plot(log, "pages"))[[1]]$x), max(table(log$path)))
  expect_lode_error(plot(log["path"]), "needs the columns")
  expect_lode_error(plot(log[0, ]), "no requests")
})
