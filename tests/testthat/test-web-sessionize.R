six_views <- data.frame(
  visitor = "ada",
  time = c(0, 60, 300, 1500, 2100, 4000),
  page = LETTERS[1:6],
  referrer = c(NA, "A", "A", "X", "D", "E")
)

test_that("the worked example gives its sessions and dwells", {
  sessions <- sessionize(six_views)
  expect_equal(sessions$session, c(1, 1, 1, 1, 1, 2))
  expect_equal(sessions$dwell, c(60, 240, 1200, 600, 525, 420))
  expect_equal(sessions$imputed, 1:6 > 4)
  expect_equal(sessionize(six_views, method = "duration")$session, c(1, 1, 1, 1, 2, 3))
  expect_equal(sessionize(six_views, method = "referrer")$session, c(1, 1, 1, 2, 2, 3))
  expect_equal(sessionize(six_views, last_dwell = NA)$dwell[4:6], c(600, NA, NA))
  expect_equal(sessionize(six_views, last_dwell = 7)$dwell[4:6], c(600, 7, 7))
  expect_equal(sessionize(six_views, 0)$dwell, rep(30, 6))
  expect_equal(max(sessionize(six_views, as.difftime(20, units = "mins"))$session), 2)
  expect_equal(glance(sessions)$median_duration, 1050)
})

test_that("sessions agree with their definition", {
  by_definition <- function(x, method, timeout) {
    session <- integer(nrow(x))
    dwell <- rep(NA, nrow(x))
    seen <- integer()
    for (i in order(x$time)) {
      own <- seen[x$visitor[seen] == x$visitor[i]]
      own <- own[session[own] == max(session[own], 0)]
      last <- own[length(own)]
      gap <- x$time[i] - x$time[last]
      linked <- if (is.na(x$referrer[i])) gap <= 10 else x$referrer[i] %in% x$page[own]
      goes_on <- switch(
        method,
        timeout = gap <= timeout,
        duration = x$time[i] - x$time[own[1]] <= timeout,
        referrer = gap <= timeout & linked
      )
      session[i] <- if (isTRUE(goes_on)) session[last] else max(session) + 1
      if (isTRUE(goes_on)) {
        dwell[last] <- gap
      }
      seen <- c(seen, i)
    }
    means <- ave(dwell, session, FUN = function(d) mean(d, na.rm = TRUE))
    means[is.na(means)] <- median(dwell, na.rm = TRUE)
    list(session = session, dwell = ifelse(is.na(dwell), means, dwell), imputed = is.na(dwell))
  }
  set.seed(1)
  for (method in rep(c("timeout", "duration", "referrer"), 4)) {
    x <- data.frame(
      visitor = sample(6, 200, replace = TRUE),
      time = 1e9 + 5 * sample(120, 200, replace = TRUE),
      page = sample(letters[1:4], 200, replace = TRUE),
      referrer = sample(c(letters[1:5], NA), 200, replace = TRUE)
    )
    found <- sessionize(x, 30, method)
    expect_equal(as.list(found)[c("session", "dwell", "imputed")], by_definition(x, method, 30))
  }
  expect_reproducible(function() sessionize(x))
})

test_that("a visitor is a login, a cookie, a client and agent, or a client", {
  log <- data.frame(
    client = c("h1", "h2", "h1", "h2", "h1", "h1", "h1"),
    user = c("ada", "ada", NA, NA, NA, NA, NA),
    cookie = c("id=1", NA, "xid=2;+id=1", "id=1; a=b", "xid=2", NA, NA),
    agent = c("a", "a", "a", "a", "a", "b", NA),
    time = 1:7,
    path = "/"
  )
  named <- function(...) as.character(sessionize(log, pseudonyms = FALSE, ...)$visitor)
  expect_equal(named(cookie = "id"), c("ada", "ada", "id=1", "id=1", "h1 a", "h1 b", "h1"))
  expect_equal(named()[3:5], c("h1 a", "h2 a", "h1 a"))
  expect_equal(named(visitor = "client"), log$client)
  expect_lode_error(named(cookie = "sid"), "has the cookie \"sid\"")
})

test_that("pseudonyms reveal nothing, and last only with a key", {
  monday <- data.frame(user = c("ada", "bob"), time = 1:2, page = "/")
  tuesday <- data.frame(user = c("bob", "cy"), time = 86401:86402, page = "/")
  visitors <- function(...) levels(sessionize(...)$visitor)
  expect_equal(visitors(monday), visitors(transform(monday, user = c("x", "y"))))
  expect_length(intersect(visitors(monday), visitors(tuesday)), 0)

  key <- withr::with_seed(1, visitor_key())
  expect_false(key == withr::with_seed(1, visitor_key()))
  expect_equal(visitors(monday, key = key)[2], visitors(tuesday, key = key)[1])
  expect_equal(visitors(monday, key = key), visitor_pseudonyms(monday$user, key))
  expect_length(intersect(visitors(monday, key = key), visitors(monday, key = strrep("k", 20))), 0)
  sessions <- sessionize(monday, key = key)
  for (secret in c("ada", key)) {
    expect_length(grepRaw(secret, serialize(sessions[-1], NULL), fixed = TRUE), 0)
  }
  expect_equal(visitors(sessions, 5), levels(sessions$visitor))
  expect_lode_error(sessionize(sessions, key = key), "already")
  expect_lode_error(sessionize(monday, key = "short"), "at least 16")
  expect_lode_error(sessionize(monday, key = key, pseudonyms = FALSE), "no use")
})

test_that("pseudonyms are the SipHash of OpenSSL", {
  expect_equal(
    visitor_pseudonyms(
      c("alice", "a visitor with a long name", NA),
      "000102030405060708090a0b0c0d0e0f"
    ),
    c("a3573cf500e75971", "52bdcbc9cd7dfb40", NA)
  )
  names <- c("caf\u00e9", iconv("caf\u00e9", "UTF-8", "latin1"))
  expect_length(unique(visitor_pseudonyms(names, visitor_key())), 1)
  expect_equal(sessionize(data.frame(user = names, time = 1:2, page = "/"))$session, c(1, 1))
})

test_that("any table is taken, and a faulty one is named", {
  x <- data.frame(
    who = c(7, 7),
    when = as.Date("2024-05-01") + 0:1,
    what = factor(c("a", "b")),
    n = 1:2
  )
  sessions <- sessionize(x, Inf, visitor = "who", time = 2, page = "what")
  expect_named(sessions, c("visitor", "session", "time", "path", "dwell", "imputed", "n"))
  expect_equal(sessions$dwell, c(86400, 86400))
  expect_identical(sessions$path, c("a", "b"))
  expect_equal(nrow(sessionize(six_views[0, ])), 0)
  expect_lode_error(sessionize(x), "holds the visitor")
  for (column in c("visitor", "time", "page")) {
    six_views[3, column] <- NA
    expect_lode_error(sessionize(six_views), "[Rr]ow 3")
    six_views[3, ] <- six_views[2, ]
  }
  expect_lode_error(sessionize(transform(six_views, time = "noon")), "as.POSIXct")
  expect_lode_error(sessionize(six_views, -1), "`timeout` must be")
  expect_lode_error(sessionize(six_views, last_dwell = "median"), "`last_dwell` must be")
  expect_lode_error(sessionize(six_views[1:3], method = "referrer"), "needs a column")
  expect_warning(
    sessionize(transform(six_views, referrer = NA), method = "referrer"),
    "No referrer"
  )
})

test_that("sessions become baskets and sequences", {
  x <- data.frame(user = c(1, 2, 1, 1), time = c(5, 3, 0, 0), page = c("b", "c", "b", "a"))
  sessions <- sessionize(x)
  expect_equal(as_baskets(sessions), as_baskets(list("1" = c("a", "b"), "2" = "c")))
  expect_equal(as_sequences(sessions), as_sequences(list("1" = c("b", "a", "b"), "2" = "c")))
  expect_equal(
    as.list(as_sequences(sessions, time = "time"))[[1]],
    list(c("a", "b"), "b"),
    ignore_attr = TRUE
  )
  expect_length(mine_itemsets(sessions, min_count = 1), 4)
  expect_length(as_baskets(sessionize(x, 0)[1:3, ]), 3)
})

test_that("sessions survive what is done to data frames", {
  sessions <- sessionize(six_views)
  later <- sessionize(transform(six_views, time = time + 1e5))
  expect_equal(rbind(sessions[1:2, ], sessions[3:6, ])$session, sessions$session)
  expect_equal(rbind(sessions, later)$session, c(sessions$session, later$session + 2))
  expect_length(as_visits(rbind(as.data.frame(sessions), as.data.frame(later)))$ids, 4)
  same <- c("offsets", "pages", "dwell", "ids", "duration")
  expect_equal(as_visits(sessions[6:1, ])[same], as_visits(sessions)[same])
  expect_match(printed(sessions), "2 sessions of 1 visitor: 6 page views.*1,800 s")
  expect_match(printed(rbind(sessions, later)), "4 sessions of 2 visitors")
  expect_match(printed(sessions["dwell"]), "dwell 1 60")
  expect_match(printed(summary(sessions)), "median_dwell")
  expect_equal(drawn(plot(sessions))[[1]]$y, c(1, 0, 1))
  expect_equal(sum(drawn(plot(sessions, "dwell"))[[1]]$y), 4)
  expect_equal(sum(drawn(plot(sessions, "time"))[[1]]$y), 2)
  expect_lode_error(plot(sessionize(six_views, 0), "dwell"), "No dwell")
})

test_that("lists and tables of sessions convert alike, or are refused", {
  listed <- as_visits(list(s = c(B = 1, A = 2), t = c(B = 3)))
  table <- data.frame(session = c("s", "t", "s"), path = c("B", "B", "A"), dwell = c(1, 3, 2))
  expected <- list(offsets = c(0, 2, 3), pages = c(1, 0, 1), labels = c("A", "B"), dwell = 1:3)
  expect_equal(listed[names(expected)], expected)
  expect_equal(as_visits(table)[c(names(expected), "ids")], listed[c(names(expected), "ids")])
  expect_lode_error(as_visits(list("a", character())), "Session 2 of `x` is empty")
  expect_lode_error(as_visits(list(c(a = 1), "b")), "has dwell times")
  expect_lode_error(as_visits(list(c(a = 1), c(b = -1))), "session 2 has -1")
  expect_lode_error(as_visits(table[-1]), "no column \"session\"")
  expect_lode_error(as_visits(list()), "no sessions")
  expect_lode_error(as_visits("a"), "must be sessions")
})

test_that("sessions hold no address, login, cookie or agent, unless asked to", {
  log <- data.frame(
    client = c("192.0.2.1", "192.0.2.2"),
    user = c("lovelace", NA),
    cookie = "id=secret",
    agent = "Mosaic",
    time = .POSIXct(1:2, "UTC"),
    path = "/",
    bytes = 1
  )
  for (key in list(NULL, visitor_key())) {
    sessions <- sessionize(log, key = key)
    expect_named(sessions, c("visitor", "session", "time", "path", "dwell", "imputed", "bytes"))
    expect_length(grepRaw("192[.]0[.]2|lovelace|secret|Mosaic", serialize(sessions, NULL)), 0)
  }
  expect_equal(sessionize(log, pseudonyms = FALSE)$client, log$client)
  expect_false(grepl("192[.]0[.]2|lovelace", printed(clean_log(log, quiet = TRUE))))
})
