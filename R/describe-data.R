#' Summarise each column by its scale type
#'
#' Computes for each column what its type allows.
#'
#' | Type | Recognised from | Summary |
#' |---|---|---|
#' | nominal | factor, text, logical | mode |
#' | ordinal | ordered factor, date, time | also extremes, median and quartiles |
#' | discrete | whole numbers | also means, midrange, variance, fences and outliers |
#' | continuous | other numbers | as discrete |
#' | set-valued | list | most frequent item and mean size |
#'
#' Quantiles of numbers are of [type 7][quantile]; those of ordinal data are the lower of two
#' candidates. The midrange is `(min + max) / 2`. The truncated mean leaves out one minimum and one
#' maximum. Outliers lie more than 1.5 interquartile ranges outside the quartiles. There is no mode
#' if all values differ, and of several the first in order is given.
#'
#' @param x A data frame, matrix or vector; for the methods, a result of `describe_data()`.
#' @param ... Must be empty.
#' @param weights A numeric vector with a weight for each row, none negative, for a weighted mean.
#' @param denominator A string, `"n-1"` or `"n"`: the divisor of the variance.
#' @param types A character vector, named by columns: types to use instead of the recognised ones.
#' @param na A string: `"omit"` counts missing values and leaves them out; `"refuse"` makes them an
#'   error.
#' @return A list of class `lode_summary`. `plot()` returns a ggplot of the distributions, and
#'   `as.data.frame()` a row for each `column`, with NA for what its `type` does not allow:
#'   * the `count` of values, the number `missing` and the number of `distinct` values or items;
#'   * `mode`, `mode_count` and the number of `modes`;
#'   * `mean`, `weighted_mean` (with `weights`), `truncated_mean`, `midrange`, `variance`, `sd`;
#'   * `min`, `q1`, `median`, `q3`, `max`, `iqr`, `lower_fence`, `upper_fence`, and the number of
#'     `outliers`;
#'   * for columns that are not treated as numbers, as text: `mode_level`, `min_level`, `q1_level`,
#'     `median_level`, `q3_level`, `max_level`; and the `mean_size` of sets.
#' @concept Lagemaße
#' @concept Streuungsmaße
#' @concept Skalenniveau
#' @concept Modalwert
#' @concept Quartile
#' @concept Standardabweichung
#' @concept gewichtetes Mittel
#' @examples
#' describe_data(c(1, 1, 2, 2, 2, 16, 16, 16, 16))
#' flowers <- describe_data(iris, denominator = "n")
#' as.data.frame(flowers)[c("column", "type", "sd")]
#' plot(flowers)
#' @export
describe_data <- function(x, ..., weights = NULL, denominator = "n-1", types = NULL, na = "omit") {
  check_dots_empty(...)
  table <- as_described_table(x)
  lost <- lost_degrees(denominator)
  refuse <- check_choice(na, c("omit", "refuse")) == 2
  check_row_weights(weights, nrow(table))
  types <- given_scale_types(types, names(table))
  parts <- lapply(seq_along(table), function(j) {
    column <- table[[j]]
    name <- names(table)[j]
    if (refuse && anyNA(column)) {
      stop_lode("Column {quoted(name)} has missing values, in rows {some(which(is.na(column)))}.")
    }
    part <- describe_column(column, name, types[j], weights, lost)
    fields <- c(list(column = name, missing = nrow(table) - part$fields$count), part$fields)
    list(fields = replace(description_fields, names(fields), fields), bars = part$bars)
  })
  columns <- stack_pieces(lapply(parts, `[[`, "fields"))
  if (is.null(weights)) {
    columns$weighted_mean <- NULL
  }
  bars <- lapply(parts, `[[`, "bars")
  new_result(
    list(columns = columns, bars = bars, rows = nrow(table), denominator = denominator),
    "lode_summary"
  )
}

scale_types <- c("nominal", "ordinal", "discrete", "continuous", "set-valued")

level_fields <- paste0(c("min", "q1", "median", "q3", "max"), "_level")

description_fields <- local({
  blank <- function(value, ...) lapply(stats::setNames(nm = c(...)), function(name) value)
  c(
    blank(NA_character_, "column", "type"),
    blank(0L, "count", "missing", "distinct"),
    blank(NA_real_, "mode"),
    blank(NA_integer_, "mode_count", "modes"),
    blank(NA_real_, "mean", "weighted_mean", "truncated_mean", "midrange", "variance", "sd"),
    blank(NA_real_, "min", "q1", "median", "q3", "max", "iqr", "lower_fence", "upper_fence"),
    blank(NA_integer_, "outliers"),
    blank(NA_character_, "mode_level", level_fields),
    blank(NA_real_, "mean_size")
  )
})

count_table_rows <- function(x, arg) {
  if (missing(x) || is.null(x) || !(is.atomic(x) || is.list(x)) || length(dim(x)) > 2) {
    stop_lode("{.arg {arg}} must be a data frame, matrix or vector.")
  }
  NROW(x)
}

as_described_table <- function(x) {
  count_table_rows(x, "x")
  table <- if (length(dim(x)) == 2) as.data.frame(x) else new_table(list(x = x))
  if (length(table) == 0) {
    stop_lode("{.arg x} has no columns.")
  }
  table
}

check_row_weights <- function(weights, rows) {
  fits <- is.numeric(weights) && length(weights) == rows && all(is.finite(weights) & weights >= 0)
  if (!is.null(weights) && !(fits && any(weights > 0))) {
    stop_lode("{.arg weights} must be {big(rows)} finite numbers, none negative and not all 0.")
  }
}

# The type of each column, or NA where it is to be recognised.
given_scale_types <- function(types, names) {
  given <- rep(NA_character_, length(names))
  if (length(types) > 0 && is.null(names(types))) {
    stop_lode("{.arg types} must be named by columns, as in {.code c(grade = \"ordinal\")}.")
  }
  for (name in names(types)) {
    type <- names(check_choice(types[[name]], scale_types, "types"))
    given[find_column(name, names, "types")] <- type
  }
  given
}

# The types that a column can have, the usual one first. "number" is discrete or continuous.
possible_scale_types <- function(column) {
  if (is.ordered(column) || inherits(column, c("Date", "POSIXct", "difftime"))) {
    scale_types[2:1]
  } else if (is.numeric(column)) {
    c("number", scale_types[1:4])
  } else if (is.atomic(column)) {
    scale_types[1:2]
  } else if (all(vapply(column, is.atomic, NA) | lengths(column) == 0)) {
    "set-valued"
  }
}

describe_column <- function(column, name, type, weights, lost) {
  if (inherits(column, "POSIXlt")) {
    column <- as.POSIXct(column)
  }
  if (inherits(column, "lode_baskets")) {
    column <- as.list(column)
  }
  possible <- if (NCOL(column) == 1 && !is.data.frame(column)) possible_scale_types(column)
  if (is.null(possible)) {
    stop_lode("Column {quoted(name)} must be a vector or a list of vectors. Leave it out.")
  }
  if (!type %in% c(possible, NA)) {
    stop_lode("Column {quoted(name)} cannot be {type}. Convert it, or change {.arg types}.")
  }
  type <- if (is.na(type)) possible[1] else type
  switch(
    type,
    nominal = ,
    ordinal = describe_levels(column, type),
    "set-valued" = describe_sets(column),
    describe_numbers(as.double(column), name, type, weights, lost)
  )
}

describe_numbers <- function(column, name, type, weights, lost) {
  values <- present_values(column, name)
  count <- length(values)
  tally <- tally_values(values)
  if (type == "number") {
    whole <- function(x) all(x == trunc(x))
    discrete <- whole(tally$values[spread_rows(length(tally$values), 100)]) && whole(tally$values)
    type <- if (discrete) "discrete" else "continuous"
  }
  fields <- list(type = type, count = count, distinct = length(tally$values))
  if (count == 0) {
    return(list(fields = fields))
  }
  box <- tally_box(tally)
  parts <- c(call_core(core_moments, values, FALSE), box, list(count = count, lost = lost))
  means <- stats::setNames(nm = c("mean", "truncated_mean", "midrange", "variance", "sd"))
  if (!is.null(weights)) {
    weights <- if (count < length(column)) weights[!is.na(column)] else weights
    fields$weighted_mean <- sum(weights * values) / sum(as.double(weights))
  }
  box$inside <- NULL
  list(
    fields = c(fields, tally_mode(tally), lapply(means, read_aggregate, parts), box),
    bars = number_bars(tally)
  )
}

# A bar for each of few values, or else for each of 30 intervals at most.
number_bars <- function(tally) {
  values <- tally$values
  if (length(values) <= 12) {
    reach <- 0.4 * if (length(values) > 1) min(diff(values)) else 1
    return(list(lower = values - reach, upper = values + reach, count = tally_counts(tally)))
  }
  bins <- min(30, length(values) %/% 2, ceiling(sqrt(tally_size(tally))))
  edges <- seq(values[1], values[length(values)], length.out = bins + 1)
  counts <- diff(c(0L, tally$at_most[count_at_most(values, edges[-1])]))
  list(lower = edges[-length(edges)], upper = edges[-1], count = counts)
}

describe_levels <- function(column, type) {
  if (is.factor(column) || typeof(column) %in% c("character", "complex", "raw")) {
    levels <- if (is.factor(column)) levels(column) else sorted_levels(as.character(column))
    codes <- if (is.factor(column)) column else match(as.character(column), levels)
    counts <- tabulate(codes, length(levels))
    tally <- list(values = which(counts > 0), at_most = cumsum(counts[counts > 0]))
    text <- function(values) levels[values]
  } else {
    tally <- tally_values(as.double(unclass(column))[!is.na(column)])
    text <- function(values) {
      shown <- format(`mostattributes<-`(as.vector(values, typeof(column)), attributes(column[0])))
      replace(trimws(shown), is.na(values), NA)
    }
  }
  fields <- list(type = type, count = sum(tally_size(tally)), distinct = length(tally$values))
  if (fields$count == 0) {
    return(list(fields = fields))
  }
  mode <- tally_mode(tally)
  fields <- c(fields, mode[-1], list(mode_level = text(mode$mode)))
  if (type == "ordinal") {
    fields[level_fields] <- text(tally_order(tally, pmax(1, ceiling(fields$count * 0:4 / 4))))
  }
  counts <- tally_counts(tally)
  shown <- if (length(counts) > 10) sort(order(-counts)[1:10]) else seq_along(counts)
  list(fields = fields, bars = list(level = text(tally$values[shown]), count = counts[shown]))
}

# In the order of the bytes, which is quick and the same in every locale.
sorted_levels <- function(text) sort(enc2utf8(unique(text)), method = "radix")

describe_sets <- function(column) {
  sets <- unclass(column)[!is.na(column)]
  factors <- vapply(sets, is.object, NA)
  sets[factors] <- lapply(sets[factors], as.character)
  items <- as.character(unlist(sets, use.names = FALSE))
  owners <- rep.int(seq_along(sets), lengths(sets))
  items <- items[!duplicated(match(items, items) * as.double(length(sets)) + owners)]
  part <- describe_levels(items, "set-valued")
  part$fields$mean_size <- part$fields$count / length(sets)
  part$fields$count <- length(sets)
  part
}
