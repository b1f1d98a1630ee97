#' Put numbers in classes
#'
#' `bin_columns()` replaces each numeric column by a factor of intervals, for example to mine
#' quantitative rules. `find_bins()` returns the intervals themselves, and its `predict()` applies
#' them to any rows.
#'
#' Intervals are closed on the right, so a value on a cut belongs to the lower one. The outer two
#' are unbounded, so new values always have a class. Missing values stay missing. Where ties make
#' cuts coincide, or a column is constant, there are fewer intervals than asked for.
#'
#' @param x A data frame, or a numeric matrix or vector; for the methods, a result of `find_bins()`.
#' @param bins A whole number, at most 10,000: how many intervals.
#' @param method A string. `"width"` cuts the range into equal parts; `"depth"` cuts at quantiles
#'   (type 7), so that the intervals hold about equally many values.
#' @param ... Must be empty.
#' @param columns A vector of the names or numbers of the columns to cut, or `NULL` for all numeric
#'   ones.
#' @param object A result of `find_bins()`.
#' @param newdata Data with the columns that were cut, matched by name.
#' @return `bin_columns()` and `predict()` return a data frame, or a factor for a vector.
#'   `find_bins()` returns a list of class `lode_bins` with the `cuts` of each column;
#'   `as.data.frame()` gives each interval's `column`, `bin`, `lower` and `upper` end and `count`,
#'   and `plot()` a ggplot of the counts.
#' @concept Diskretisierung
#' @concept quantitative Regeln
#' @concept Equi-width
#' @concept Equi-depth
#' @examples
#' find_bins(iris, 3, method = "depth")
#' iris |>
#'   bin_columns(3) |>
#'   mine_rules(support = 0.25, confidence = 0.9, rhs = "Species")
#' @export
find_bins <- function(x, bins = 3, method = "width", ..., columns = NULL) {
  check_dots_empty(...)
  bins <- check_count(bins, max = 10000)
  check_choice(method, c("width", "depth"))
  table <- as_column_table(x, "x")
  chosen <- if (is.null(columns)) {
    which(vapply(table, is.numeric, NA))
  } else {
    vapply(columns, find_column, 1L, names(table), "columns")
  }
  if (length(chosen) == 0) {
    stop_lode("{.arg x} has no numeric column.")
  }
  if (anyDuplicated(names(table)) > 0) {
    stop_lode("The columns of {.arg x} must have different names.")
  }
  names <- stats::setNames(nm = names(table)[unique(chosen)])
  cuts <- lapply(names, function(name) find_cuts(numeric_column(table, name), name, bins, method))
  counts <- lapply(names, function(name) {
    tabulate(apply_cuts(table[[name]], cuts[[name]]), length(cuts[[name]]) + 1)
  })
  new_result(list(cuts = cuts, counts = counts, method = method), "lode_bins")
}

#' @rdname find_bins
#' @export
bin_columns <- function(x, bins = 3, method = "width", ..., columns = NULL) {
  check_dots_empty(...)
  predict(find_bins(x, bins, method, columns = columns), x)
}

as_column_table <- function(x, arg) {
  if (missing(x) || !(is.data.frame(x) || is.numeric(x))) {
    stop_lode("{.arg {arg}} must be a data frame, or a numeric matrix or vector.")
  }
  if (is.data.frame(x)) {
    x
  } else if (is.matrix(x)) {
    as.data.frame(x)
  } else {
    new_table(list(x = x))
  }
}

numeric_column <- function(table, name) {
  if (!is.numeric(table[[name]]) || NCOL(table[[name]]) != 1) {
    stop_lode("There is no numeric column {quoted(name)}.")
  }
  as.double(table[[name]])
}

find_cuts <- function(values, name, bins, method) {
  values <- values[!is.na(values)]
  if (length(values) == 0 || !is.finite(max(values) - min(values))) {
    stop_lode("Column {quoted(name)} must have values, and only finite ones.")
  }
  shares <- seq_len(bins - 1) / bins
  sorted <- sort(values)
  span <- max(values) - min(values)
  cuts <- if (method == "depth") {
    stats::quantile(sorted, shares, names = FALSE)
  } else {
    min(values) + shares * span
  }
  # A value that differs from a cut only by rounding is on it: 4.3 + 3.6 / 3 is the data's 5.5.
  rounding <- 8 * .Machine$double.eps * max(abs(values))
  nearest <- sorted[findInterval(cuts + rounding, sorted)]
  cuts <- ifelse(nearest >= cuts - rounding, nearest, signif(cuts, 15))
  # A cut at the maximum would split nothing off, so it goes to the value below.
  below <- sorted[sorted < max(values)]
  cuts <- sort(unique(c(
    cuts[cuts < max(values)],
    if (any(cuts >= max(values))) utils::tail(below, 1)
  )))
  stats::setNames(cuts, cut_labels(cuts, sorted))
}

# The cuts in the fewest digits, but at least six, that keep them apart and each value on its side.
cut_labels <- function(cuts, sorted) {
  for (digits in 6:17) {
    labels <- trimws(formatC(cuts, digits = digits, format = "fg"))
    same_sides <- identical(findInterval(as.double(labels), sorted), findInterval(cuts, sorted))
    if (same_sides && anyDuplicated(labels) == 0) break
  }
  labels
}

apply_cuts <- function(values, cuts) {
  ends <- c("-Inf", names(cuts), "Inf")
  labels <- paste0("(", ends[-length(ends)], ",", ends[-1], c(rep("]", length(cuts)), ")"))
  structure(findInterval(values, cuts, left.open = TRUE) + 1L, levels = labels, class = "factor")
}

#' @rdname find_bins
#' @export
predict.lode_bins <- function(object, newdata, ...) {
  check_dots_empty(...)
  cuts <- current(object)$cuts
  table <- as_column_table(newdata, "newdata")
  if (is.null(dim(newdata)) && length(cuts) == 1) {
    return(stats::setNames(apply_cuts(newdata, cuts[[1]]), names(newdata)))
  }
  for (name in names(cuts)) {
    table[[name]] <- apply_cuts(numeric_column(table, name), cuts[[name]])
  }
  table
}

#' @rdname find_bins
#' @export
as.data.frame.lode_bins <- function(x, ...) {
  bins <- current(x)
  do.call(
    rbind,
    lapply(names(bins$cuts), function(name) {
      cuts <- bins$cuts[[name]]
      data.frame(
        column = name,
        bin = levels(apply_cuts(numeric(), cuts)),
        lower = c(-Inf, unname(cuts)),
        upper = c(unname(cuts), Inf),
        count = bins$counts[[name]]
      )
    })
  )
}

#' @export
print.lode_bins <- function(x, ..., n = 20) {
  bins <- current(x)
  say(
    "Bins of equal ",
    bins$method,
    " for ",
    counted(length(bins$cuts), "column"),
    ", closed on the right"
  )
  print_rows(as.data.frame(x)[c("column", "bin", "count")], check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname find_bins
#' @export
plot.lode_bins <- function(x, ...) {
  check_dots_empty(...)
  bars <- as.data.frame(x)
  bars$place <- factor(seq_len(nrow(bars)), rev(seq_len(nrow(bars))))
  bars$column <- factor(bars$column, unique(bars$column))
  start_plot(bars, ggplot2::aes(.data$count, .data$place)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]], width = 0.75) +
    ggplot2::scale_y_discrete(NULL, labels = function(places) bars$bin[as.integer(places)]) +
    ggplot2::facet_wrap("column", scales = "free_y") +
    ggplot2::labs(title = paste("Bins of equal", current(x)$method))
}
