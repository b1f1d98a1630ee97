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
#' @section Bins that follow a class:
#' `"entropy"` and `"chimerge"` cut midway between adjacent values, and choose the number of
#' intervals themselves. If `bins` is given, it takes the place of their stopping rule.
#'
#' `"entropy"` takes the best split of [find_splits()], and goes on with both sides. By the MDL test
#' of Fayyad and Irani, a cut of \eqn{N} rows is made if its gain exceeds
#' \deqn{(\log_2(N - 1) + \log_2(3^c - 2) - c H + c_1 H_1 + c_2 H_2) / N,}
#' where \eqn{c}, \eqn{c_1} and \eqn{c_2} count the classes in the interval and on each side, and
#' \eqn{H}, \eqn{H_1} and \eqn{H_2} are their entropies. The cut that saves most bits comes first,
#' and an interval of one class is never cut. The trace has the table `cuts`, with every cut that
#' was tested.
#'
#' `"chimerge"` starts with an interval for each distinct value. It merges the two neighbours whose
#' classes differ least by the chi-squared statistic, the lowest of equal pairs, until all
#' neighbours differ at the level `alpha`. The test has one degree of freedom less than the data has
#' classes, and a class that neither neighbour has adds nothing. On many rows it keeps many
#' intervals: lower `alpha`, or give `bins`. The trace has the table `pairs`, with all neighbours
#' at each step.
#'
#' @param x A data frame, or a numeric matrix or vector; for the methods, a result of `find_bins()`.
#' @param bins A whole number, at most 10,000: how many intervals. `NULL` means 3, or for the
#'   methods that follow a class, as many as they find.
#' @param method A string. `"width"` cuts the range into equal parts; `"depth"` cuts at quantiles
#'   (type 7), so that the intervals hold about equally many values; `"entropy"` and `"chimerge"`
#'   follow `class`.
#' @param ... Must be empty.
#' @param columns A vector of the names or numbers of the columns to cut, or `NULL` for all numeric
#'   ones.
#' @param class A vector with the class of each row, or the name of the column of `x` that has it.
#' @param alpha A number between 0 and 1: the significance level of ChiMerge.
#' @param trace `TRUE` or `FALSE`: whether to record the steps of `"entropy"` or `"chimerge"` for
#'   [trace_steps()]. A column may then have 200 distinct values.
#' @param object A result of `find_bins()`.
#' @param newdata Data with the columns that were cut, matched by name.
#' @return `bin_columns()` and `predict()` return a data frame, or a factor for a vector.
#'   `find_bins()` returns a list of class `lode_bins` with the `cuts` of each column;
#'   `as.data.frame()` gives each interval's `column`, `bin`, `lower` and `upper` end and `count`,
#'   and `plot()` a ggplot of the counts. Bins that follow a class also have `class_counts`, a
#'   matrix for each column.
#' @concept Diskretisierung
#' @concept quantitative Regeln
#' @concept Equi-width
#' @concept Equi-depth
#' @concept entropiebasierte Diskretisierung
#' @concept ChiMerge
#' @examples
#' find_bins(iris, method = "entropy", class = "Species")
#' few <- iris[seq(5, 150, 15), ]
#' trace_steps(find_bins(few[1], method = "chimerge", class = few$Species, trace = TRUE))
#' find_bins(iris, 3, method = "depth")
#' iris |>
#'   bin_columns(3) |>
#'   mine_rules(support = 0.25, confidence = 0.9, rhs = "Species")
#' @export
find_bins <- function(
  x,
  bins = NULL,
  method = "width",
  ...,
  columns = NULL,
  class = NULL,
  alpha = 0.05,
  trace = FALSE
) {
  check_dots_empty(...)
  bins <- if (!is.null(bins)) check_count(bins, max = 10000)
  check_bin_method(method, class, check_flag(trace), alpha, bins)
  table <- as_column_table(x, "x")
  names <- columns_to_bin(table, columns, class)
  values <- lapply(names, numeric_column, table = table)
  found <- if (is.null(class)) {
    list(cuts = Map(find_cuts, values, names, bins %||% 3, method))
  } else {
    find_class_cuts(values, class_of_rows(table, class), method, bins, alpha, trace)
  }
  counts <- Map(
    function(x, cuts) call_core(core_count_between, if (anyNA(x)) x[!is.na(x)] else x, cuts),
    values,
    found$cuts
  )
  new_result(c(found["cuts"], list(counts = counts, method = method), found[-1]), "lode_bins")
}

# Their names, named.
columns_to_bin <- function(table, columns, class) {
  chosen <- if (is.null(columns)) {
    which(vapply(table, is.numeric, NA) & !names(table) %in% class_column(table, class))
  } else {
    vapply(columns, find_column, 1L, names(table), "columns")
  }
  if (length(chosen) == 0) {
    stop_lode("{.arg x} has no numeric column.")
  }
  if (anyDuplicated(names(table)) > 0) {
    stop_lode("The columns of {.arg x} must have different names.")
  }
  stats::setNames(nm = names(table)[unique(chosen)])
}

#' @rdname find_bins
#' @export
bin_columns <- function(
  x,
  bins = NULL,
  method = "width",
  ...,
  columns = NULL,
  class = NULL,
  alpha = 0.05
) {
  check_dots_empty(...)
  predict(find_bins(x, bins, method, columns = columns, class = class, alpha = alpha), x)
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
  values <- table[[name]]
  # A bare NA is logical.
  if (!(is.numeric(values) || is.logical(values) && all(is.na(values))) || NCOL(values) != 1) {
    stop_lode("There is no numeric column {quoted(name)}.")
  }
  as.double(values)
}

known_values <- function(values, name) {
  values <- if (anyNA(values)) values[!is.na(values)] else values
  if (length(values) == 0 || !is.finite(max(values) - min(values))) {
    stop_lode("Column {quoted(name)} must have values, and only finite ones.")
  }
  values
}

find_cuts <- function(values, name, bins, method) {
  values <- known_values(values, name)
  ends <- call_core(core_extremes, values)
  shares <- seq_len(bins - 1) / bins
  cuts <- if (method == "depth") {
    sort(stats::quantile(values, shares, names = FALSE))
  } else {
    ends$min + shares * (ends$max - ends$min)
  }
  # The values next to the cuts, rising, are all that matters, and are found without sorting.
  beside <- function(cuts) call_core(core_extremes_between, values, as.double(cuts))
  # A value that differs from a cut only by rounding is on it: 4.3 + 3.6 / 3 is the data's 5.5.
  rounding <- 8 * .Machine$double.eps * max(-ends$min, ends$max)
  near <- beside(cuts + rounding)
  nearest <- near[findInterval(cuts + rounding, near)]
  cuts <- ifelse(nearest >= cuts - rounding, nearest, signif(cuts, 15))
  # A cut at the maximum would split nothing off, so it goes to the value below.
  below <- if (any(cuts >= ends$max) && ends$min < ends$max) max(values[values < ends$max])
  cuts <- as.double(sort(unique(c(cuts[cuts < ends$max], below))))
  stats::setNames(cuts, cut_labels(cuts, beside(cuts)))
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

bin_titles <- c(
  width = "Bins of equal width",
  depth = "Bins of equal depth",
  entropy = "Bins by class entropy",
  chimerge = "Bins by ChiMerge"
)

#' @export
print.lode_bins <- function(x, ..., n = 20) {
  bins <- current(x)
  say(
    bin_titles[[bins$method]],
    " for ",
    counted(length(bins$cuts), "column"),
    ", closed on the right"
  )
  if (!is.null(bins$stop)) {
    say(bins$stop)
  }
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
  bins <- current(x)
  start_plot(bars, ggplot2::aes(.data$count, .data$place)) +
    geom_bin_counts(bars, bins$class_counts) +
    ggplot2::scale_y_discrete(NULL, labels = function(places) bars$bin[as.integer(places)]) +
    ggplot2::facet_wrap("column", scales = "free_y") +
    ggplot2::labs(title = bin_titles[[bins$method]])
}
