#' Point, range and rectangle queries
#'
#' Finds the rows in a box, by a scan of the data or through a [spatial_index()]. Bounds count as
#' inside. Without `upper` the box is one point, which makes this a point query.
#'
#' An index of boxes answers three questions, each of which must hold in every column:
#' * `"overlaps"`: which boxes share a point with the query?
#' * `"inside"`: which lie wholly within it?
#' * `"contains"`: which contain all of it?
#'
#' For points, the first two are the same.
#'
#' @param x A numeric matrix, data frame or vector with a point in each row, or an index.
#' @param lower,upper The corners of the box: numeric vectors with a value for each column, or for
#'   several boxes matrices or data frames with a row for each. Columns are matched by name. `-Inf`
#'   and `Inf` leave a side open.
#' @param relation A string: `"overlaps"`, `"inside"` or `"contains"`.
#' @return The row numbers, ascending and named if the rows have names; for any other number of
#'   boxes than one, a list of such vectors. From an index, the result has the attribute `pages`:
#'   how many pages each query visited. [plot()][lode_index] shows which. A call may find up to
#'   200 million rows in all.
#' @seealso [find_within()] and [find_nearest()] for queries by distance.
#' @concept Punktanfrage
#' @concept Bereichsanfrage
#' @concept Rechteckanfrage
#' @concept überlappt
#' @concept enthalten in
#' @concept enthält
#' @examples
#' find_in_box(fruit_table, lower = c(80, 9), upper = c(86, Inf))
#'
#' boxes <- spatial_index(fruit_table - 2, "rtree", upper = fruit_table + 2, capacity = 3)
#' find_in_box(boxes, c(84, 9), c(85, 11), relation = "contains")
#' @export
find_in_box <- function(x, lower, upper = lower, relation = "overlaps") {
  indexed <- !missing(x) && inherits(x, "lode_index")
  fit <- if (indexed) current(x) else list(points = as_points(x, min_rows = 0))
  if (indexed) {
    check_index_size(fit)
  }
  if (missing(lower)) {
    stop_lode("{.arg lower} is missing.")
  }
  found <- search_boxes(fit, lower, upper, relation)
  rows <- found$rows
  names <- rownames(fit$points)
  if (!is.null(names)) {
    rows <- lapply(rows, function(hits) stats::setNames(hits, names[hits]))
  }
  rows <- if (length(rows) == 1) rows[[1]] else stats::setNames(rows, rownames(found$lower))
  if (indexed) structure(rows, pages = found$pages) else rows
}

# `fit` has `points`, and a `tree` if it is an index.
search_boxes <- function(fit, lower, upper, relation) {
  upper <- named_like_lower(upper, lower)
  lower <- as_corners(lower, fit$points, "lower")
  upper <- as_corners(upper, fit$points, "upper")
  check_corners(lower, upper, "lower")
  relation <- check_choice(relation, c("overlaps", "inside", "contains"))
  # Loading an index costs about as much as this many scans.
  if (is.null(fit$tree) && nrow(lower) > 100) {
    fit <- current(spatial_index(fit$points))
  }
  found <- call_core(
    core_find_in_box,
    fit$tree %||% fit$points,
    lower,
    upper,
    relation,
    most_neighbors,
    label = "Searching",
    on_limit = function(unit) refuse_neighbors("upper")
  )
  c(found, list(lower = lower, upper = upper))
}

# No data lies beyond `largest_value`, so that stands in for an open side.
as_corners <- function(x, like, arg) {
  close <- function(values) {
    if (is.double(values) && !is.object(values)) {
      open <- is.infinite(values)
      values[open] <- sign(values[open]) * largest_value
    }
    values
  }
  if (is.data.frame(x)) {
    x <- as.data.frame(x)
    x[] <- lapply(x, close)
  }
  x <- as_new_points(close(x), like, arg)
  colnames(x) <- colnames(like)
  x
}

# find_nearest() on an index.
index_nearest <- function(index, query, k, metric, trace) {
  job <- index_job(index, query, metric, trace)
  check_neighbor_count(k, list(size = nrow(job$fit$points)), job$own)
  if (k * nrow(job$query) > most_neighbors) {
    refuse_neighbors("k")
  }
  found <- call_core(
    core_index_nearest,
    job$fit$tree,
    job$query,
    job$own,
    job$metric,
    k,
    label = "Searching"
  )
  if (!is.null(rownames(job$query))) {
    rownames(found$index) <- rownames(found$distance) <- rownames(job$query)
  }
  index_answer(found, job, k, Inf)
}

# find_within() on an index.
index_within <- function(index, query, radius, metric, trace) {
  job <- index_job(index, query, metric, trace)
  found <- call_core(
    core_index_within,
    job$fit$tree,
    job$query,
    job$own,
    job$metric,
    radius,
    most_neighbors,
    label = "Searching",
    on_limit = function(unit) refuse_neighbors("radius")
  )
  names(found$index) <- names(found$distance) <- rownames(job$query)
  index_answer(found, job, Inf, radius)
}

index_job <- function(index, query, metric, trace) {
  fit <- current(index)
  check_index_size(fit)
  own <- is.null(query)
  query <- if (own) fit$points else as_new_points(query, fit$points, "query")
  if (check_flag(trace)) {
    if (own || nrow(query) != 1) {
      stop_lode("A trace follows one search. Give {.arg query} one row.")
    }
    check_traceable(nrow(fit$points), 1000, "the number of rows")
  }
  metric <- as_metric(metric %||% "euclidean")
  if (!metric$name %in% metrics || !is.null(metric$weights)) {
    stop_lode(c(
      "On an index, {.arg metric} must be \"euclidean\" or \"manhattan\", without weights.",
      i = "For any other, search the data itself."
    ))
  }
  metric <- check_choice(metric$name, metrics)
  list(fit = fit, query = query, own = own, metric = metric, trace = trace)
}

index_answer <- function(found, job, k, radius) {
  c(
    found,
    list(
      trace = if (job$trace) search_trace(job, k, radius),
      points = job$fit$points,
      query = if (!job$own) job$query
    )
  )
}
