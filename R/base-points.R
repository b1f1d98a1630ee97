# The one conversion of user data to a matrix of points.

metrics <- c("euclidean", "manhattan")

# Squares of larger values, summed over many rows, would overflow.
largest_value <- 1e140

# A finite double matrix that keeps the names of `x`. A double matrix is not copied.
as_points <- function(x, arg = "x", min_rows = 1) {
  if (missing(x)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  x <- if (is.data.frame(x)) frame_to_matrix(x, arg) else array_to_matrix(x, arg)
  if (ncol(x) == 0) {
    stop_lode("{.arg {arg}} has no columns.")
  }
  if (nrow(x) < min_rows) {
    stop_lode("{.arg {arg}} must have at least {counted(min_rows, 'row')}, but has {nrow(x)}.")
  }
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  if (nrow(x) > 0) {
    check_finite(x, arg)
  }
  x
}

frame_to_matrix <- function(x, arg) {
  other <- names(x)[!vapply(x, function(column) is.numeric(column) || is.logical(column), NA)]
  if (length(other) > 0) {
    stop_lode(c(
      "All columns of {.arg {arg}} must be numeric, but these are not: {some(quoted(other))}.",
      i = "Leave them out, or turn them into numbers."
    ))
  }
  # Classes such as integer64 keep their numbers in a form that only as.double() reads.
  columns <- lapply(x, function(column) if (is.object(column)) as.double(column) else column)
  names <- unlist(Map(nested_names, names(x), x), use.names = FALSE)
  values <- as.double(unlist(columns, use.names = FALSE))
  dim(values) <- c(nrow(x), length(names))
  dimnames(values) <- list(if (.row_names_info(x) > 0) row.names(x), names)
  values
}

nested_names <- function(name, column) {
  if (NCOL(column) == 1) {
    name
  } else {
    paste(name, colnames(column) %||% seq_len(ncol(column)), sep = ".")
  }
}

array_to_matrix <- function(x, arg) {
  if (inherits(x, "dist")) {
    stop_lode("{.arg {arg}} must hold the points themselves, not their distances.")
  }
  if (inherits(x, "Matrix")) {
    x <- as.matrix(x)
  }
  if (!(is.numeric(x) || is.logical(x)) || length(dim(x)) > 2) {
    stop_lode("{.arg {arg}} must be a numeric matrix, data frame or vector, not {describe(x)}.")
  }
  if (!is.matrix(x)) {
    return(matrix(as.double(x), dimnames = list(names(x), NULL)))
  }
  if (is.object(x)) matrix(as.double(x), nrow(x), dimnames = dimnames(x)) else x
}

check_finite <- function(x, arg) {
  magnitudes <- call_core(core_magnitudes, x)
  if (anyNA(magnitudes)) {
    bad <- which(is.na(magnitudes))
    rows <- which(rowSums(!is.finite(x[, bad, drop = FALSE])) > 0)
    stop_lode(
      c(
        "{.arg {arg}} has missing or infinite values in {rows}.",
        i = "Columns: {some(colnames(x)[bad] %||% bad)}. Remove these rows, or fill in the values."
      ),
      rows = paste(if (length(rows) > 1) "rows" else "row", some(rows))
    )
  }
  if (any(magnitudes > largest_value)) {
    bad <- which(magnitudes > largest_value)[1]
    stop_lode(c(
      "Column {colnames(x)[bad] %||% bad} of {.arg {arg}} has values beyond {largest_value}.",
      i = "Rescale it."
    ))
  }
}

# New points for a model that was fitted to the columns of the matrix `like`. Columns are matched
# by name where both have names, and others are ignored. A vector is one row, unless the model
# has one column.
as_new_points <- function(x, like, arg = "newdata", min_rows = 0) {
  if (missing(x)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  if (is.numeric(x) && is.null(dim(x)) && ncol(like) > 1) {
    x <- t(x)
  }
  x <- as_points(columns_named(x, colnames(like), arg), arg, min_rows)
  if (ncol(x) != ncol(like)) {
    stop_lode("{.arg {arg}} must have {counted(ncol(like), 'column')}, but has {ncol(x)}.")
  }
  x
}

columns_named <- function(x, wanted, arg) {
  if (is.null(wanted) || length(dim(x)) != 2 || is.null(colnames(x))) {
    return(x)
  }
  if (is.data.frame(x)) {
    x <- if (any(vapply(x, NCOL, 1L) > 1)) frame_to_matrix(x, arg) else as.data.frame(x)
  }
  if (identical(colnames(x), wanted)) {
    x
  } else {
    x[, match_columns(wanted, colnames(x), arg), drop = FALSE]
  }
}

match_columns <- function(wanted, given, arg) {
  absent <- setdiff(wanted, given)
  if (length(absent) > 0) {
    stop_lode("{.arg {arg}} lacks these columns: {some(quoted(absent))}.")
  }
  twice <- intersect(wanted, c(given[duplicated(given)], wanted[duplicated(wanted)]))
  if (length(twice) > 0) {
    stop_lode("The columns of {.arg {arg}} cannot be matched: {quoted(twice[1])} names several.")
  }
  match(wanted, given)
}

# At most `size` row numbers, spread over all rows in a way that no period in the data can follow,
# and without touching the user's random stream.
spread_rows <- function(rows, size) {
  if (rows <= size) {
    return(seq_len(rows))
  }
  edges <- floor(seq(0, rows, length.out = size + 1))
  as.integer(
    edges[-(size + 1)] + floor((seq_len(size) * 0.6180339887498949) %% 1 * diff(edges)) + 1
  )
}

# A `dist` of doubles that are finite and not negative.
as_distances <- function(x, arg = "x") {
  rows <- attr(x, "Size")
  if (!is.numeric(x) || !is.numeric(rows) || !isTRUE(length(x) == rows * (rows - 1) / 2)) {
    stop_lode("{.arg {arg}} is a damaged {.cls dist}: its length does not fit its size.")
  }
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  if (length(x) > 0 && !call_core(core_all_between, x, 0, largest_value)) {
    place <- which(is.na(x) | x < 0 | x > largest_value)[1]
    before <- c(0, cumsum(as.double((rows - 1):1)))
    first <- findInterval(place - 1, before)
    stop_lode(
      c(
        "The distance between rows {first} and {first + place - before[first]} is {x[place]}.",
        i = "All distances in {.arg {arg}} must be finite and not negative."
      ),
      first = first
    )
  }
  x
}
