# Figures and plots of logs and sessions.

check_views <- function(x, intact, columns) {
  if (!intact) {
    stop_lode("This needs the columns {toString(columns)}. For others, call {.fn as.data.frame}.")
  }
  if (nrow(x) == 0) {
    stop_lode("There are no requests.")
  }
}

check_log <- function(x) check_views(x, is_log(x), c("client", "time", "path"))

check_sessions <- function(x) {
  check_views(x, is_sessions(x), c("visitor", "session", "time", "path"))
}

#' @rdname lode_log
#' @export
glance.lode_log <- function(x, ...) {
  check_dots_empty(...)
  check_log(x)
  count <- function(name) sum(!is.na(distinct_text(x, name)$labels))
  new_table(list(
    requests = nrow(x),
    clients = count("client"),
    logins = count("user"),
    paths = count("path"),
    errors = sum(x[["status"]] >= 400, na.rm = TRUE),
    bytes = sum(x[["bytes"]], na.rm = TRUE),
    first = min(x$time),
    last = max(x$time)
  ))
}

#' @rdname lode_log
#' @export
glance.lode_sessions <- function(x, ...) {
  check_dots_empty(...)
  check_sessions(x)
  visits <- as_visits(x)
  sizes <- diff(visits$offsets)
  new_table(list(
    visitors = nlevels(visits$visitor),
    sessions = length(sizes),
    views = nrow(x),
    pages = length(visits$labels),
    single_page = mean(sizes == 1),
    median_views = stats::median(as.double(sizes)),
    median_duration = stats::median(visits$duration),
    median_dwell = stats::median(observed_dwell(x))
  ))
}

observed_dwell <- function(x) {
  dwell <- as.double(x[["dwell"]])
  dwell[!is.na(dwell) & !(x[["imputed"]] %||% FALSE)]
}

most_requested <- function(x, n) {
  paths <- distinct_text(x, "path")
  counts <- tabulate(paths$codes, length(paths$labels))
  ranked <- order(-counts, paths$labels, method = "radix")
  top <- utils::head(ranked[!is.na(paths$labels[ranked])], check_count(n))
  new_table(list(path = paths$labels[top], requests = counts[top], share = counts[top] / nrow(x)))
}

#' @rdname lode_log
#' @export
summary.lode_log <- function(object, n = 10, ...) {
  if (!is_log(object)) {
    return(summary(plain_frame(object), ...))
  }
  fields <- list(
    figures = glance(object, ...),
    pages = most_requested(object, n),
    files = attr(object, "reading", exact = TRUE)$files,
    removals = attr(object, "cleaning", exact = TRUE)$removals
  )
  structure(fields, class = "lode_log_summary")
}

#' @rdname lode_log
#' @export
summary.lode_sessions <- function(object, n = 10, ...) {
  if (!is_sessions(object)) {
    return(summary(plain_frame(object), ...))
  }
  fields <- list(figures = glance(object, ...), pages = most_requested(object, n))
  structure(fields, class = "lode_log_summary")
}

#' @export
print.lode_log_summary <- function(x, ...) {
  print_rows(x$figures)
  if (!is.null(x$figures$sessions)) {
    say("Times are in seconds, and leave out imputed dwells.")
  }
  if (!is.null(x$files)) {
    x$files$file <- basename(x$files$file)
  }
  titles <- c(files = "As read:", removals = "As cleaned:", pages = "Most requested:")
  for (name in names(titles)[lengths(x[names(titles)]) > 0]) {
    cat("\n", titles[[name]], "\n", sep = "")
    print_rows(x[[name]])
  }
  invisible(x)
}

#' @rdname lode_log
#' @export
plot.lode_log <- function(x, type = "time", n = 15, ...) {
  check_dots_empty(...)
  check_choice(type, c("time", "pages"))
  check_log(x)
  if (type == "time") plot_traffic(x$time, "Requests") else plot_most_requested(x, n)
}

#' @rdname lode_log
#' @export
plot.lode_sessions <- function(x, type = "length", n = 15, ...) {
  check_dots_empty(...)
  check_choice(type, c("length", "dwell", "time", "pages"))
  check_sessions(x)
  switch(
    type,
    length = plot_doubling(diff(as_visits(x)$offsets), "Length of sessions", "pages", "sessions"),
    dwell = plot_doubling(observed_dwell(x), "Observed dwell times", "whole seconds", "page views"),
    time = plot_traffic(as_visits(x)$start, "Sessions"),
    pages = plot_most_requested(x, n)
  )
}

# Counts in the shortest usual unit of time that needs at most 200 bars.
plot_traffic <- function(time, what) {
  units <- c(second = 1, minute = 60, "10 minutes" = 600, hour = 3600, "6 hours" = 21600)
  units <- c(units, day = 86400, week = 604800, "30 days" = 2592000, year = 31557600)
  seconds <- as.double(time[is.finite(time)])
  unit <- units[match(TRUE, diff(range(seconds)) / units <= 200, length(units))]
  first <- floor(min(seconds) / unit)
  counts <- tabulate(floor(seconds / unit) - first + 1)
  zone <- attr(time, "tzone")[1] %||% ""
  middles <- .POSIXct(unname((first + seq_along(counts) - 0.5) * unit), zone)
  start_plot(
    new_table(list(time = middles, count = counts)),
    ggplot2::aes(.data$time, .data$count)
  ) +
    ggplot2::geom_col(width = unname(unit), fill = palette_lode[["blue"]]) +
    ggplot2::scale_y_continuous(breaks = whole_breaks, labels = big) +
    ggplot2::labs(
      title = paste(what, "over time"),
      x = if (nzchar(zone)) paste0("time (", zone, ")") else "time",
      y = paste(tolower(what), "per", names(unit))
    )
}

plot_most_requested <- function(x, n) {
  pages <- most_requested(x, n)
  pages$path <- factor(pages$path, rev(pages$path))
  start_plot(pages, ggplot2::aes(.data$requests, .data$path)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]], orientation = "y") +
    ggplot2::scale_x_continuous(breaks = whole_breaks, labels = big) +
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::scale_y_discrete(labels = clip_text) +
    ggplot2::labs(title = "Most requested paths", y = NULL)
}

# Counts in the classes 0, 1, 2-3, 4-7 and so on, which suit values with a long tail.
plot_doubling <- function(values, title, unit, counted) {
  if (length(values) == 0) {
    stop_lode("No dwell time was observed, since every session has one page.")
  }
  counts <- tabulate(floor(log2(pmax(values, 0.5))) + 2)
  from <- floor(2^(seq_along(counts) - 2))
  labels <- ifelse(from < 2, from, paste0(big(from), "-", big(2 * from - 1)))
  shown <- cumsum(counts) > 0
  bars <- new_table(list(class = factor(labels[shown], labels[shown]), count = counts[shown]))
  start_plot(bars, ggplot2::aes(.data$class, .data$count)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]]) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = if (sum(shown) > 9) 45 else 0)) +
    ggplot2::scale_y_continuous(breaks = whole_breaks, labels = big) +
    ggplot2::labs(title = title, x = unit, y = counted)
}
