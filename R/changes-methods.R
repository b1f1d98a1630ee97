#' Use detected changes
#'
#' Methods for the result of [detect_changes()].
#'
#' @param x,object A result of [detect_changes()].
#' @param data A matrix or data frame with the rows of the series, and any columns. The default is
#'   the series itself.
#' @param columns A vector of the names or numbers of the columns to draw. The default is the first
#'   six, those with changes first.
#' @param n A whole number: how many changes to print.
#' @param ... Must be empty.
#' @return
#' * `as.data.frame()`, `tidy()` and `summary()`: a data frame with a row for each change.
#' * `glance()`: a data frame with one row for the whole series.
#' * `augment()`: `data` with `.statistic` and its unadjusted `.p_value`, or the sums `.upper` and
#'   `.lower`, for each column that was tested by itself; the logical `.change`; and `.segment`,
#'   which rises by one at each change.
#' * `plot()`: a ggplot of the series above its statistic.
#' @name lode_changes
#' @concept Change Detection
#' @examples
#' fit <- detect_changes(Nile, "cusum")
#' plot(fit)
#' head(tidy(fit))
#' glance(fit)
NULL

#' @rdname lode_changes
#' @export
print.lode_changes <- function(x, ..., n = 10) {
  fit <- current(x)
  say(
    change_methods[[fit$method]],
    ": ",
    count_changes(fit),
    " in ",
    counted(nrow(fit$x), "row"),
    " of ",
    counted(ncol(fit$x), "column")
  )
  say(if (fit$method == "cusum") describe_sums(fit) else describe_windows(fit))
  print_rows(fit$changes, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

count_changes <- function(fit) {
  counted(nrow(fit$changes), if (fit$method == "cusum") "alarm" else "change")
}

describe_sums <- function(fit) {
  paste0(
    "Reference: ",
    if (is.null(fit$window)) "given" else paste("the first", counted(fit$window, "row")),
    "; drift ",
    short(fit$drift),
    "; threshold ",
    short(fit$threshold),
    ". The chance of a false alarm in as many normal rows is about ",
    percent(signif(fit$alpha, 2)),
    if (fit$alpha > 0.5) "; give `alpha` to lower it",
    "."
  )
}

describe_windows <- function(fit) {
  paste0(
    "Adjacent windows of ",
    counted(fit$window, "row"),
    "; level ",
    percent(fit$alpha),
    if (fit$adjust == "none") " for each of " else " with Bonferroni's adjustment for ",
    counted(fit$tests, "test"),
    ", reached at ",
    short(fit$threshold),
    ". `row` is the first after the change."
  )
}

#' @rdname lode_changes
#' @export
as.data.frame.lode_changes <- function(x, ...) current(x)$changes

#' @rdname lode_changes
#' @export
summary.lode_changes <- function(object, ...) tidy(object, ...)

#' @rdname lode_changes
#' @export
glance.lode_changes <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(list(
    method = fit$method,
    rows = nrow(fit$x),
    changes = nrow(fit$changes),
    window = fit$window %||% NA_real_,
    threshold = fit$threshold,
    alpha = fit$alpha
  ))
}

#' @rdname lode_changes
#' @export
augment.lode_changes <- function(x, data, ...) {
  check_dots_empty(...)
  fit <- current(x)
  labels <- series_labels(fit$x)
  if (missing(data)) {
    data <- `colnames<-`(fit$x, labels)
  }
  if (NROW(data) != nrow(fit$x)) {
    stop_lode("{.arg data} must have the {big(nrow(fit$x))} rows of the series.")
  }
  if (!is.data.frame(data)) {
    data <- as.data.frame(data)
  }
  added <- if (fit$method == "cusum") {
    list(.upper = fit$upper, .lower = fit$lower)
  } else {
    p <- window_p_values(fit$statistic, fit$method, fit$window, ncol(fit$x))
    list(.statistic = fit$statistic, .p_value = matrix(p, nrow(fit$x)))
  }
  for (name in names(added)) {
    values <- added[[name]]
    data[if (ncol(values) == 1) name else paste0(name, "_", labels)] <- matrix_columns(values)
  }
  data$.change <- tabulate(fit$changes$row, nrow(fit$x)) > 0
  data$.segment <- cumsum(data$.change) + 1L
  data
}

#' @rdname lode_changes
#' @export
plot.lode_changes <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  labels <- series_labels(fit$x)
  chosen <- if (is.null(columns)) {
    sort(utils::head(order(!labels %in% fit$changes$column), 6))
  } else {
    unique(vapply(columns, find_column, 1L, labels, "columns"))
  }
  time <- fit$time %||% seq_len(nrow(fit$x))
  lower_panel <- c(ks = "KS distance D", t2 = "T-squared", cusum = "upper and -lower sum")
  panels <- make.unique(c(labels[chosen], lower_panel[[fit$method]]))
  in_panel <- function(place) factor(panels[place], panels)
  lines <- change_lines(fit, chosen)
  lines$time <- time[lines$row]
  lines$panel <- in_panel(lines$panel)
  limits <- data.frame(
    value = fit$threshold * c(1, if (fit$method == "cusum") -1),
    panel = in_panel(length(panels))
  )
  marks <- change_marks(fit, labels[chosen])

  start_plot(lines, ggplot2::aes(.data$time, .data$value)) +
    ggplot2::geom_line(
      ggplot2::aes(group = .data$line, colour = factor(.data$column)),
      linewidth = 0.35
    ) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$time),
      data.frame(time = time[marks$row], panel = in_panel(marks$panel)),
      colour = palette_lode[["red"]],
      alpha = if (nrow(fit$changes) > 8) 0.3 else 0.9
    ) +
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$value), limits, linetype = "dashed") +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    scale_clusters(length(chosen) + 1, legend = FALSE) +
    (if (is.null(fit$time)) ggplot2::scale_x_continuous(labels = big, breaks = few_whole_breaks)) +
    ggplot2::labs(
      title = paste0(change_methods[[fit$method]], ": ", count_changes(fit)),
      subtitle = paste0("Dashed: the threshold, ", short(fit$threshold)),
      caption = if (length(chosen) < length(labels)) {
        paste("Showing", length(chosen), "of", big(length(labels)), "columns.")
      },
      x = if (is.null(fit$time)) "row" else "time",
      y = NULL
    )
}

few_whole_breaks <- function(limits) unique(floor(pretty(limits, 4)))

# The chosen columns, one in each panel, and their statistics in the last.
change_lines <- function(fit, chosen) {
  last <- length(chosen) + 1
  line <- function(values, panel, column) {
    rows <- envelope_rows(values)
    data.frame(row = rows, value = unname(values[rows]), panel = panel, column = column)
  }
  each <- function(values, panel = NULL, sign = 1) {
    lapply(seq_along(chosen), function(j) line(sign * values[, chosen[j]], panel %||% j, j))
  }
  lines <- c(
    each(fit$x),
    switch(
      fit$method,
      ks = each(fit$statistic, last),
      t2 = list(line(fit$statistic[, 1], last, if (last == 2) 1 else last)),
      cusum = c(each(fit$upper, last), each(fit$lower, last, -1))
    )
  )
  do.call(rbind, Map(cbind, lines, line = seq_along(lines)))
}

# The rows of a line that a screen can show: the lowest and highest of each of 600 runs. A lone
# value is repeated, since a line needs two.
envelope_rows <- function(values) {
  rows <- which(!is.na(values))
  if (length(rows) <= 2400) {
    return(rep_len(rows, max(2, length(rows))))
  }
  ends <- round(seq(rows[1] - 1, rows[length(rows)], length.out = 601))
  unlist(lapply(1:600, function(i) {
    run <- values[(ends[i] + 1):ends[i + 1]]
    ends[i] + range(which.min(run), which.max(run))
  }))
}

# Each change in the panels of its columns, but only one for each place on the screen.
change_marks <- function(fit, labels) {
  marks <- lapply(seq_along(labels), function(j) {
    rows <- fit$changes$row
    if (fit$method != "t2") {
      rows <- rows[fit$changes$column == labels[j]]
    }
    rows[!duplicated(ceiling(rows / nrow(fit$x) * 1000))]
  })
  list(row = unlist(marks), panel = rep(seq_along(labels), lengths(marks)))
}
