# The one conversion of data and a metric to something that the core can measure. A *space* is a
# plain list with
#   kind    "vectors", "sets", "mixed" (Gower), "given" (a dist) or "paths" (see path_space())
#   size    the number of rows; `labels`, their names or NULL
#   metric  the metric, with all that it learnt from the rows and needs for new ones
#   x       the coordinates, codes or dist; sets have `offsets` and `items` instead
#   points  the user's coordinates, if the metric had to transform them

# `metric` is NULL for the default: Euclidean for points, Jaccard for sets.
as_space <- function(x, metric = NULL, arg = "x", min_rows = 1) {
  if (missing(x)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  if (inherits(x, "lode_distances") && isTRUE(attr(x, "pairs"))) {
    stop_lode(c(
      "{.arg {arg}} holds similarities, not rows or distances.",
      i = "Give the rows themselves, with {.arg metric}."
    ))
  }
  space <- if (inherits(x, "dist")) {
    given_space(x, metric, arg)
  } else if (inherits(x, "lode_space")) {
    unclass(x)
  } else {
    metric <- as_metric(metric %||% if (holds_sets(x)) "jaccard" else "euclidean")
    if (metric$name == "gower") {
      gower_space(x, metric, arg)
    } else if (metric$name %in% set_metrics || (metric$name == "cosine" && holds_sets(x))) {
      set_space(x, metric, arg)
    } else {
      vector_space(x, metric, arg)
    }
  }
  if (space$size < min_rows) {
    stop_lode("{.arg {arg}} must have at least {counted(min_rows, 'row')}, but has {space$size}.")
  }
  space
}

# Marks a space, so that a method which starts with as_space() takes it as it is.
ready_space <- function(space) structure(space, class = "lode_space")

# New rows, prepared as the rows of `space` were. No row's distances depend on the other new rows,
# unless `pooled` makes the new items of sets count as columns.
as_new_space <- function(newdata, space, arg = "newdata", pooled = FALSE) {
  if (missing(newdata)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  metric <- space$metric
  switch(
    space$kind,
    vectors = place_vectors(as_new_points(newdata, metric$like, arg), metric, arg),
    mixed = place_mixed(as_new_columns(newdata, metric$like, arg), metric, arg),
    sets = place_new_sets(newdata, metric, arg, pooled),
    stop_lode(c(
      "New rows have no distances to the rows of a {.cls dist}.",
      i = "Start from the data, with {.arg metric}."
    ))
  )
}

given_space <- function(x, metric, arg) {
  if (!is.null(metric)) {
    stop_lode("{.arg metric} does not apply to a {.cls dist}.")
  }
  x <- as_distances(x, arg)
  list(
    kind = "given",
    size = as.integer(attr(x, "Size")),
    labels = attr(x, "Labels"),
    metric = structure(list(name = "given"), class = "lode_metric"),
    x = x
  )
}

# The space of some of the rows, given by number, with the metric as it was learnt from all.
space_rows <- function(space, rows) {
  if (space$kind == "given") {
    space$x <- dist_rows(space$x, space$size, rows)
  } else if (space$kind %in% c("sets", "paths")) {
    sizes <- space$offsets[rows + 1L] - space$offsets[rows]
    places <- sequence(sizes, space$offsets[rows] + 1L)
    space$items <- space$items[places]
    if (length(space[["values"]]) > 0) {
      space$values <- space$values[places]
    }
    space$offsets <- c(0L, cumsum(sizes))
  } else if (space$kind == "users") {
    space <- user_space_rows(space, rows)
  } else {
    space$x <- space$x[rows, , drop = FALSE]
    space$points <- space$points[rows, , drop = FALSE]
  }
  space$labels <- space$labels[rows]
  space$size <- length(rows)
  space
}

dist_rows <- function(x, size, rows) {
  pairs <- pair_rows(length(rows))
  low <- as.double(pmin(rows[pairs$first], rows[pairs$second]))
  high <- pmax(rows[pairs$first], rows[pairs$second])
  values <- .subset(x, pmax(1, (low - 1) * size - low * (low + 1) / 2 + high))
  values[low == high] <- 0
  values
}

# The two rows of each entry of a dist.
pair_rows <- function(size) {
  first <- seq_len(max(0, size - 1))
  list(first = rep.int(first, size - first), second = sequence(size - first, first + 1L))
}

space_labels <- function(space) space$labels %||% seq_len(space$size)

# The user's coordinates, or NULL if the rows have none.
space_points <- function(space) if (space$kind == "vectors") space$points %||% space$x

# The most distances that are ever stored together: 16 GB.
most_pairs <- 2e9

check_pairs <- function(pairs, advice) {
  if (pairs > most_pairs) {
    stop_lode(
      c(
        "This needs {big(pairs)} distances ({size} GB), and the limit is {big(most_pairs)}.",
        i = advice
      ),
      size = big(round(8 * pairs / 1e9)),
      class = "lode_error_limit"
    )
  }
}

# The distances of all pairs as a `dist` or, with `queries`, a matrix with a column for each.
space_distances <- function(space, queries = NULL, extra = list()) {
  n <- as.double(space$size)
  check_pairs(
    if (is.null(queries)) n * (n - 1) / 2 else n * queries$size,
    "Give the data itself to the method, or to {.fn find_nearest}; or take a sample."
  )
  shape <- if (is.null(queries)) {
    list(Size = space$size, Labels = space$labels, Diag = FALSE, Upper = FALSE, class = "dist")
  } else {
    named <- !is.null(space$labels) || !is.null(queries$labels)
    list(
      dim = c(space$size, queries$size),
      dimnames = if (named) list(space$labels, queries$labels)
    )
  }
  shape[names(extra)] <- extra
  call_core(core_distances, space, queries, shape, label = "Distances")
}
