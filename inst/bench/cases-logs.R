# A log file of the simulated portal, with about `lines` lines. `change` rewrites them.
portal_file <- function(lines, extension = ".log", change = NULL) {
  path <- tempfile(fileext = extension)
  lode::simulate_portal(ceiling(lines / 50), file = path, malformed = 0)
  if (!is.null(change)) {
    writeLines(change(readLines(path)), path)
  }
  path
}

by_readr <- function(path) {
  log <- suppressWarnings(readr::read_log(path, progress = FALSE, show_col_types = FALSE))
  log$X4 <- readr::parse_datetime(log$X4, "%d/%b/%Y:%H:%M:%S %z")
  log
}

# Both sides must give the same clients, times and status codes. The files are in the order of time.
reading <- function(input, target = 5, files = NULL) {
  list(
    target = target,
    needs = "readr",
    files = files,
    input = input,
    lode = list(
      run = function(path) lode::read_access_log(path),
      answer = function(log) list(log$client, as.double(log$time), log$status)
    ),
    peers = list(
      "readr::read_log" = list(
        run = by_readr,
        answer = function(log) list(log$X1, as.double(log$X4), as.integer(log$X6))
      )
    )
  )
}

with_queries <- function(lines) {
  paste0(sub(" HTTP/.*", "?id=", lines), seq_along(lines), sub(".*( HTTP/)", "\\1", lines))
}

# Sessions by timeout and their observed dwells, in the usual lines of data.table.
by_hand <- function(views) {
  table <- data.table::as.data.table(views)
  data.table::setorderv(table, c("visitor", "time"))
  gap <- table$time - data.table::shift(table$time)
  opens <- is.na(gap) | gap > 1800 | table$visitor != data.table::shift(table$visitor)
  data.table::set(table, j = "session", value = cumsum(opens))
  data.table::set(table, j = "dwell", value = data.table::shift(replace(gap, opens, NA), -1))
}

splitting <- function(rows, visitors) {
  answer <- function(x) c(max(x$session), sum(x$dwell, na.rm = TRUE))
  list(
    target = 2,
    input = function() {
      data.frame(
        visitor = paste0("user", sample.int(visitors, rows, replace = TRUE)),
        time = sort(round(stats::runif(rows, 0, 86400))),
        page = paste0("/", sample.int(1000, rows, replace = TRUE))
      )
    },
    lode = list(answer = answer, run = function(views) lode::sessionize(views, last_dwell = NA)),
    peers = list(data.table = list(answer = answer, run = by_hand))
  )
}

# From the file to four clusters of visitors. Both sides must find the same profiles.
whole_pipe <- function(lines) {
  topics <- c("news", "sport", "travel", "science", "culture", "finance")
  with_lode <- function(path) {
    profiles <- lode::read_access_log(path) |>
      lode::clean_log(quiet = TRUE) |>
      lode::sessionize(last_dwell = 30) |>
      lode::user_profiles(stats::setNames(as.list(paste0("/", topics, "/*")), topics))
    list(profiles = profiles$profiles, clusters = lode::cluster_users(profiles, 4))
  }
  with_others <- function(path) {
    log <- by_readr(path)
    robots <- log$X1[log$X5 == "GET /robots.txt HTTP/1.1"]
    log <- log[!log$X1 %in% robots & log$X6 < 400 & !grepl("[.](png|css|js) ", log$X5), ]
    topic <- match(sub("^GET /([a-z]*).*", "\\1", log$X5), topics, 0)
    views <- by_hand(list(visitor = log$X1, time = as.double(log$X4), topic = topic))
    dwell <- replace(views$dwell, is.na(views$dwell), 30)
    shares <- rowsum(dwell * outer(views$topic, 1:6, "=="), views$session) /
      c(rowsum(dwell, views$session))
    owner <- views$visitor[!duplicated(views$session)]
    profiles <- rowsum(shares, owner) / c(rowsum(rep(1, length(owner)), owner))
    list(profiles = profiles, clusters = stats::kmeans(profiles, 4, 100, algorithm = "Lloyd"))
  }
  answer <- function(result) unname(apply(result$profiles, 2, sort))
  list(
    target = 2,
    needs = "readr",
    input = function() portal_file(lines),
    lode = list(answer = answer, run = with_lode),
    peers = list("readr, data.table" = list(answer = answer, run = with_others))
  )
}

nasa <- "weblogs/nasa_19950801_first20000.log.gz"

list(
  "log 1e6 Combined" = reading(function() portal_file(1e6)),
  "log 3e5 gzip" = reading(function() portal_file(3e5, ".log.gz"), 2),
  "log 3e5 distinct queries" = reading(function() portal_file(3e5, change = with_queries), 2),
  "log NASA 20,000" = reading(function() file.path(Sys.getenv("LODE_DATA"), nasa), 2, nasa),
  "log 150" = reading(function() portal_file(150), 1),
  "sessions 2e6" = splitting(2e6, 5e4),
  "log to clusters 1e5" = whole_pipe(1e5),
  "log to clusters 1e7" = whole_pipe(1e7)
)
