# A line of the Combined format.
access_line <- function(
  path = "/a",
  client = "192.0.2.1",
  time = "03/May/2024:10:00:00 +0000",
  user = "-",
  method = "GET",
  status = 200,
  referrer = "-",
  agent = "x"
) {
  layout <- '%s - %s [%s] "%s %s HTTP/1.1" %s 5 "%s" "%s"'
  sprintf(layout, client, user, time, method, path, status, referrer, agent)
}

log_of <- function(lines, ...) read_access_log(text_file(lines, ...))

# The same, for lines of which some are malformed.
flawed_log_of <- function(lines, ...) {
  testthat::expect_warning(log <- log_of(lines, ...), "malformed", class = "lode_warning")
  log
}

bundled_log <- function() {
  path <- system.file("extdata", "simulated-portal.log.gz", package = "lode")
  suppressWarnings(read_access_log(path))
}
