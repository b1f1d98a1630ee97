#' Scale columns, and new rows alike
#'
#' A distance is ruled by the column with the largest numbers, unless the columns are scaled first.
#' `find_scaling()` learns a shift and a divisor for each numeric column, and `predict()` applies
#' them to any rows. `scale_columns()` does both at once.
#'
#' Other columns stay as they are, and so do missing values. A constant column becomes 0.
#'
#' @param x A matrix, data frame or numeric vector. For the methods, a result of `find_scaling()`.
#' @param method A string. `"zscore"` subtracts the mean and divides by the standard deviation (with
#'   `n - 1`). `"minmax"` maps the least value to 0 and the greatest to 1; new rows can fall
#'   outside.
#' @param ... Must be empty.
#' @param columns Names or numbers of the columns to scale. The default is all numeric ones.
#' @param object A result of `find_scaling()`.
#' @param newdata Rows with these columns, which are matched by name; a vector is one row.
#' @param inverse `TRUE` to turn scaled values back, or `FALSE`.
#' @return `find_scaling()` returns a list of class `lode_scaling`, with the vectors `center` and
#'   `scale`. `predict()` and `scale_columns()` return the data in the form that it came in.
#' @concept Normalisierung
#' @concept Standardisierung
#' @examples
#' scaling <- find_scaling(fruit_table, "minmax")
#' scaling
#' predict(scaling, c(water = 86, sugar = 12))
#' head(scale_columns(iris))
#' @export
find_scaling <- function(x, method = "zscore", ..., columns = NULL) {
  check_dots_empty(...)
  check_choice(method, c("zscore", "minmax"))
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  table <- as_columns(x, "x")
  places <- scaled_places(table, columns)
  figures <- mapply(column_figures, table[places], names(table)[places], method)
  fields <- list(
    center = stats::setNames(figures[1, ], names(table)[places]),
    scale = stats::setNames(figures[2, ], names(table)[places]),
    lowest = unname(figures[3, ]),
    highest = unname(figures[4, ]),
    method = method,
    places = places,
    width = ncol(table),
    named = attr(table, "named")
  )
  new_result(fields, "lode_scaling")
}

#' @rdname find_scaling
#' @export
scale_columns <- function(x, method = "zscore", ..., columns = NULL) {
  predict(find_scaling(x, method, ..., columns = columns), x)
}

scaled_places <- function(table, columns) {
  numeric <- which(vapply(table, is.numeric, NA, USE.NAMES = FALSE))
  places <- if (is.character(columns)) match_columns(columns, names(table), "x") else columns
  places <- places %||% numeric
  if (!is.numeric(places) || length(places) == 0 || !all(places %in% numeric)) {
    stop_lode(
      if (length(numeric) == 0) {
        "{.arg x} has no numeric column."
      } else {
        "{.arg columns} must be among the numeric ones: {some(quoted(names(table)[numeric]))}."
      }
    )
  }
  unique(as.integer(places))
}

# The centre, the divisor and the extremes.
column_figures <- function(values, name, method) {
  values <- as.double(if (anyNA(values)) values[!is.na(values)] else values)
  ends <- if (length(values) > 0) c(min(values), max(values))
  if (is.null(ends) || max(abs(ends)) > largest_value) {
    stop_lode("Column {quoted(name)} has no values, or infinite or too large ones.")
  }
  if (ends[1] == ends[2]) {
    c(ends[1], 1, ends)
  } else if (method == "minmax") {
    c(ends[1], ends[2] - ends[1], ends)
  } else {
    c(mean(values), stats::sd(values), ends)
  }
}

#' @rdname find_scaling
#' @export
predict.lode_scaling <- function(object, newdata, ..., inverse = FALSE) {
  check_dots_empty(...)
  scaling <- current(object)
  if (missing(newdata)) {
    stop_lode("{.arg newdata} is missing.")
  }
  if (is.numeric(newdata) && is.null(dim(newdata))) {
    rows <- if (scaling$width == 1) as.matrix(newdata) else t(newdata)
    newdata[] <- predict(object, rows, inverse = inverse)
    return(newdata)
  }
  apply_scaling(scaling, newdata, check_flag(inverse))
}

apply_scaling <- function(scaling, newdata, inverse) {
  places <- places_to_scale(scaling, newdata)
  center <- unname(scaling$center)
  scale <- unname(scaling$scale)
  change <- if (inverse) {
    function(values, j) values * scale[j] + center[j]
  } else {
    function(values, j) (values - center[j]) / scale[j]
  }
  for (j in seq_along(places)) {
    values <- if (is.matrix(newdata)) newdata[, places[j]] else newdata[[places[j]]]
    if (!is.numeric(values) && !all(is.na(values))) {
      stop_lode("Column {quoted(names(scaling$center)[j])} of {.arg newdata} must be numeric.")
    }
    if (is.matrix(newdata)) {
      newdata[, places[j]] <- change(values, j)
    } else {
      newdata[[places[j]]] <- change(as.double(values), j)
    }
  }
  newdata
}

places_to_scale <- function(scaling, newdata) {
  if (!is.data.frame(newdata) && !is.matrix(newdata)) {
    stop_lode("{.arg newdata} must be a matrix, data frame or vector, not {describe(newdata)}.")
  }
  given <- colnames(newdata)
  if (scaling$named && !is.null(given)) {
    known <- names(scaling$center)
    # A matrix's names were made unique, and a data frame's were not.
    in_place <- length(given) == scaling$width &&
      all(given[scaling$places] == known | make.unique(given)[scaling$places] == known)
    return(if (isTRUE(in_place)) scaling$places else match_columns(known, given, "newdata"))
  }
  if (ncol(newdata) != scaling$width) {
    stop_lode(
      "{.arg newdata} must have {counted(scaling$width, 'column')}, but has {ncol(newdata)}."
    )
  }
  scaling$places
}

#' @rdname find_scaling
#' @export
as.data.frame.lode_scaling <- function(x, ...) {
  scaling <- current(x)
  new_table(c(list(column = names(scaling$center)), lapply(scaling[c("center", "scale")], unname)))
}

#' @export
print.lode_scaling <- function(x, ..., n = 10) {
  table <- as.data.frame(x)
  say(
    if (x$method == "minmax") "Min-max" else "z-score",
    " scaling of ",
    counted(nrow(table), "column"),
    ": (value - center) / scale",
    if (x$method == "zscore") ", with the standard deviation by n - 1"
  )
  print_rows(table, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname find_scaling
#' @export
plot.lode_scaling <- function(x, ...) {
  check_dots_empty(...)
  scaling <- current(x)
  shown <- seq_len(min(length(scaling$center), 40))
  names <- make.unique(names(scaling$center)[shown])
  both <- function(end) unname(c(end[shown], ((end - scaling$center) / scaling$scale)[shown]))
  spans <- new_table(list(
    column = factor(rep(names, 2), rev(names)),
    stage = factor(rep(c("before", "after"), each = length(shown)), c("before", "after")),
    lowest = both(scaling$lowest),
    highest = both(scaling$highest)
  ))
  start_plot(spans, ggplot2::aes(y = .data$column, xmin = .data$lowest, xmax = .data$highest)) +
    ggplot2::geom_linerange(linewidth = 3, colour = palette_lode[["blue"]]) +
    ggplot2::facet_wrap("stage", scales = "free_x") +
    ggplot2::labs(
      title = "The range of each column",
      y = NULL,
      caption = if (length(shown) < length(scaling$center)) "Showing the first 40 columns."
    )
}
