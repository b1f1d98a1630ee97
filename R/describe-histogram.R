#' Histograms
#'
#' Counts the values of each numeric column in intervals of equal width, of equal depth, or between
#' given breaks. The cuts are those of [find_bins()]: an interval is closed on the right, and the
#' first also holds its left end. Where ties make edges coincide, there are fewer bars than asked
#' for. Missing values are counted and left out.
#'
#' @param x A data frame, or a numeric matrix or vector; for the methods, a result of
#'   `describe_histogram()`.
#' @param bins A whole number, at most 10,000: how many intervals.
#' @param method A string: `"width"` for intervals of equal width, `"depth"` for intervals with
#'   about equally many values.
#' @param ... Must be empty.
#' @param breaks A rising numeric vector that spans the values, instead of `bins` and `method`.
#' @param class A vector with a label for each row, a clustering, or the name of a column of `x`.
#' @param columns A vector of the names or numbers of columns, or `NULL` for all numeric ones.
#' @return A list of class `lode_histogram`. `as.data.frame()` gives the `column`, `class`, `lower`
#'   and `upper` end, `count` and `density` of each bar; the densities of a column cover an area of
#'   1. `plot()` returns a ggplot of the counts or, where the widths differ, of the densities.
#' @concept Histogramm
#' @concept Equi-width
#' @concept Equi-depth
#' @examples
#' describe_histogram(iris$Sepal.Length, breaks = seq(4, 8, 0.5))
#' plot(describe_histogram(iris, class = "Species"))
#' plot(describe_histogram(faithful, 8, "depth"))
#' @export
describe_histogram <- function(
  x,
  bins = 10,
  method = "width",
  ...,
  breaks = NULL,
  class = NULL,
  columns = NULL
) {
  check_dots_empty(...)
  if (!is.null(breaks)) {
    check_histogram_breaks(breaks, !missing(bins) || !missing(method))
  }
  bins <- check_count(bins, max = 10000)
  check_choice(method, c("width", "depth"))
  grouped <- grouped_values(x, class, columns)
  edges <- Map(histogram_edges, grouped$groups, names(grouped$groups), bins, method, list(breaks))
  bars <- bind_groups(grouped, function(values, column) {
    ends <- edges[[column]]
    last <- length(ends)
    count <- call_core(core_count_between, values, ends[-c(1, last)] + edge_rounding(ends))
    total <- sum(lengths(grouped$groups[[column]]))
    list(lower = ends[-last], upper = ends[-1], count = count, density = count / total / diff(ends))
  })
  method <- if (is.null(breaks)) method else "breaks"
  new_result(
    c(list(bars = bars, method = method), grouped[c("title", "missing")]),
    "lode_histogram"
  )
}

check_histogram_breaks <- function(breaks, with_bins) {
  if (with_bins) {
    stop_lode("Give {.arg breaks}, or {.arg bins} and {.arg method}, not both.")
  }
  if (!is.numeric(breaks) || length(breaks) < 2 || !all(is.finite(breaks), diff(breaks) > 0)) {
    stop_lode("{.arg breaks} must be at least two finite numbers in rising order.")
  }
}

# A value that differs from an edge only by rounding is on it.
edge_rounding <- function(edges) {
  pmin(8 * .Machine$double.eps * max(abs(edges)), diff(edges)[-1] / 4)
}

histogram_edges <- function(groups, name, bins, method, breaks) {
  ends <- range(unlist(lapply(groups, function(values) call_core(core_extremes, values))))
  if (!is.null(breaks)) {
    slack <- 8 * .Machine$double.eps * max(abs(breaks))
    if (ends[1] < min(breaks) - slack || ends[2] > max(breaks) + slack) {
      stop_lode("{.arg breaks} must span column {quoted(name)}, from {ends[1]} to {ends[2]}.")
    }
    return(as.double(breaks))
  }
  if (ends[1] == ends[2]) {
    return(ends + c(-1, 1) * max(0.5, 1e-9 * abs(ends[1])))
  }
  # The cuts depend only on these few values, whose own quantiles they are.
  outline <- if (method == "width") {
    ends
  } else {
    values <- if (length(groups) == 1) groups[[1]] else unlist(groups, use.names = FALSE)
    tally <- tally_values(values)
    inner <- tally_quantiles(tally, seq_len(bins - 1) / bins)
    c(ends, replace(inner, inner == ends[2], tally$values[length(tally$values) - 1]))
  }
  unique(c(ends[1], unname(find_bins(outline, bins, method)$cuts[[1]]), ends[2]))
}

histogram_title <- function(fit) {
  if (fit$method == "breaks") "Histogram" else paste0("Equi-", fit$method, " histogram")
}

#' @rdname describe_histogram
#' @export
as.data.frame.lode_histogram <- function(x, ...) current(x)$bars

#' @export
print.lode_histogram <- function(x, ..., n = 20) {
  fit <- current(x)
  say(
    histogram_title(fit),
    " of ",
    counted(nlevels(fit$bars$column), "column"),
    ", closed on the right. ",
    note_missing(fit$missing)
  )
  print_rows(with_enough_digits(fit$bars, c("lower", "upper")), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname describe_histogram
#' @export
plot.lode_histogram <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  panels <- first_panels(fit$bars, fit$missing)
  bars <- panels$shown
  widths <- bars$upper - bars$lower
  even <- all(abs(widths / stats::ave(widths, bars$column) - 1) < 1e-4)
  bars$height <- if (even) as.double(bars$count) else bars$density
  bars$top <- stats::ave(bars$height, bars$column, match(bars$lower, bars$lower), FUN = cumsum)
  start_plot(bars, ggplot2::aes(xmin = .data$lower, xmax = .data$upper, fill = .data$class)) +
    ggplot2::geom_rect(
      ggplot2::aes(ymin = .data$top - .data$height, ymax = .data$top),
      colour = if (length(unique(bars$lower)) <= 100 * nlevels(bars$column)) "white" else NA,
      linewidth = 0.2
    ) +
    scale_row_classes(bars, fit$title, "fill") +
    (if (even) ggplot2::scale_y_continuous(labels = big)) +
    ggplot2::facet_wrap("column", scales = "free") +
    ggplot2::labs(
      title = histogram_title(fit),
      caption = panels$caption,
      y = if (even) "count" else "density"
    )
}
