# The log of the simulated portal: its page views, and the noise around them.

# Four browsers, two robots that say so, and one that only asks for /robots.txt.
portal_agents <- c(
  "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:123.0) Gecko/20100101 Firefox/123.0",
  "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/122.0",
  "Mozilla/5.0 (Macintosh; Intel Mac OS X 14_3) AppleWebKit/605.1.15 Safari/605.1.15",
  "Mozilla/5.0 (iPhone; CPU iPhone OS 17_3 like Mac OS X) Mobile/15E148 Safari/604.1",
  "ExampleBot/2.1 (+https://search.example.net/about)",
  "example-crawler/0.9",
  "Mozilla/5.0 (compatible; Archiver/1.0)"
)

# Addresses reserved for documentation. Robots have the third IPv4 range.
portal_address <- function(i) {
  address <- sprintf("2001:db8::%x:%x", i %/% 65536L, i %% 65536L)
  few <- i[i <= 508] - 1L
  address[i <= 508] <- paste0(c("192.0.2.", "198.51.100.")[few %/% 254L + 1L], few %% 254L + 1L)
  address
}

# The columns of the log in the order of time. Each but `time` is `codes` into its `labels`.
portal_requests <- function(views, people, site, days) {
  pages <- length(site$paths)
  others <- c("/robots.txt", "/old/offers.html", "/style.css", "/portal.js")
  paths <- c(site$paths, others, paste0("/images/", portal_topics, ".png"))
  count <- length(views$who)
  from <- views$from
  from[is.na(from) & portal_chance(count, 0.5)] <- pages + 1L
  caused <- function(chance, targets, status) {
    rows <- which(portal_chance(count, chance))
    page <- pages + targets[sample.int(length(targets), length(rows), replace = TRUE)]
    list(views$who[rows], views$time[rows] + 1, page, views$page[rows], rep(status, length(rows)))
  }
  all <- data.table::rbindlist(list(
    list(views$who, views$time, views$page, from, 1L + portal_chance(count, 0.1)),
    caused(0.7, 3:10, 1L),
    caused(0.02, 2L, 3L),
    portal_robots(ceiling(count / 30), nrow(people$table), pages, days)
  ))
  all <- lapply(all, `[`, order(all[[2]], method = "radix"))
  names(all) <- c("who", "time", "page", "from", "status")
  coded <- function(codes, labels) list(codes = codes, labels = labels)
  referrers <- c(paste0("https://portal.example.org", site$paths), "https://search.example.net/")
  sizes <- c(0, 2000 + (seq_along(paths) * 7919) %% 30000)
  list(
    client = coded(all$who, c(people$client, paste0("203.0.113.", 1:3))),
    user = coded(all$who, c(people$login, rep(NA, 3))),
    time = all$time,
    path = coded(all$page, paths),
    status = coded(all$status, c(200L, 304L, 404L)),
    bytes = coded(all$page * (all$status == 1L) + 1L, sizes),
    referrer = coded(replace(all$from, is.na(all$from), pages + 2L), c(referrers, NA)),
    agent = coded(all$who, portal_agents[c(people$agent, 5:7)])
  )
}

# Three robots, each of which asks for /robots.txt once.
portal_robots <- function(count, visitors, pages, days) {
  list(
    visitors + c(1:3, sample.int(3, count, replace = TRUE)),
    portal_start + floor(stats::runif(count + 3, 0, 86400 * days)),
    c(rep(pages + 1L, 3), sample.int(pages, count, replace = TRUE)),
    rep(NA_integer_, count + 3),
    rep(1L, count + 3)
  )
}

portal_log <- function(requests) {
  columns <- lapply(requests[names(requests) != "time"], function(one) one$labels[one$codes])
  columns$time <- .POSIXct(requests$time, "UTC")
  columns$method <- rep("GET", length(requests$time))
  columns$query <- rep(NA_character_, length(requests$time))
  new_log(new_table(columns[log_columns]))
}

# Writes the Combined format from the text of each distinct value, since a string for each line
# would take many times as long. The malformed lines lie evenly between the others.
write_portal_log <- function(requests, file, malformed) {
  dashed <- function(text) replace(text, is.na(text), "-")
  spell <- function(name, before = "", after = before) {
    text <- paste0(before, dashed(requests[[name]]$labels), after)
    function(rows) text[requests[[name]]$codes[rows]]
  }
  fields <- list(
    spell("client", "", " -"),
    spell("user"),
    function(rows) portal_stamps(requests$time[rows]),
    spell("path", "\"GET ", " HTTP/1.1\""),
    spell("status"),
    spell("bytes"),
    spell("referrer", "\""),
    spell("agent", "\"")
  )
  write <- function(columns, append = TRUE) {
    data.table::fwrite(
      columns,
      file,
      append = append,
      quote = FALSE,
      sep = " ",
      eol = "\n",
      col.names = FALSE,
      nThread = 1,
      showProgress = FALSE
    )
  }
  count <- length(requests$time)
  broken <- ceiling(seq_len(malformed) * count / (malformed + 1))
  ends <- sort(unique(c(0, broken, seq_len(count %/% 1e6) * 1e6, count)))
  for (i in seq_along(ends)[-1]) {
    columns <- lapply(fields, function(field) field((ends[i - 1] + 1):ends[i]))
    write(columns, append = i > 2)
    if (ends[i] %in% broken) {
      line <- paste(vapply(columns, utils::tail, "", 1), collapse = " ")
      cut <- c(regexpr("[", line, fixed = TRUE) + c(9, 35), nchar(line) - 20)
      write(list(substring(line, 1, cut[which(broken == ends[i]) %% 3 + 1])))
    }
  }
}

# The portal's clock is one hour ahead of UTC.
portal_stamps <- function(time) {
  seconds <- unique(time)
  local <- seconds + 3600
  days <- unique(local %/% 86400)
  date <- as.POSIXlt(.POSIXct(86400 * days, "UTC"))
  dates <- sprintf("[%02d/%s/%d:", date$mday, month.abb[date$mon + 1], date$year + 1900L)
  two <- sprintf("%02d", 0:59)
  paste0(
    dates[match(local %/% 86400, days)],
    paste0(two, ":")[local %/% 3600 %% 24 + 1],
    paste0(two, ":")[local %/% 60 %% 60 + 1],
    paste0(two, " +0100]")[local %% 60 + 1]
  )[match(time, seconds)]
}
