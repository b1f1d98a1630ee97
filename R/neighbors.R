#' Nearest neighbours, and neighbours within a radius
#'
#' `find_nearest()` finds the `k` nearest rows of `x` for each query, and `find_within()` all rows
#' within `radius`. Both are exact. Neighbours come by rising distance, and equally distant ones by
#' row number.
#'
#' Numeric rows are searched through a tree that is built for the call; many rows in up to three
#' columns are first sorted into a grid. In many dimensions, where boxes rule out little, the walk
#' through the tree becomes a scan in blocks.
#' Sets, mixed columns and a `dist` are
#' scanned, and so is any data for fewer than 32 queries. To ask for single queries again and again,
#' build a [spatial_index()] once.
#'
#' A result holds at most 2e8 neighbours.
#'
#' @param x The rows to search: a matrix, data frame or vector, sets, a `dist`, or a
#'   [spatial_index()]. For the methods, a result.
#' @param query Rows of the same kind, whose columns are matched by name; a vector is one row. With
#'   `NULL`, each row of `x` is a query and is left out of its own neighbours, though its copies are
#'   not.
#' @param k A whole number.
#' @param radius A number. A row at exactly this distance is within it.
#' @param ... Must be empty.
#' @param metric A string or the result of [define_metric()]. The default is Euclidean, and Jaccard
#'   for sets.
#' @param trace `TRUE` to record the search in an index for [trace_steps()], or `FALSE`.
#' @inheritParams lode_kmeans
#' @return A list of class `lode_neighbors`. Its `index` (row numbers) and `distance` are matrices
#'   with a row for each query, or for `find_within()` lists with a vector for each. An index adds
#'   the `pages` that each query visited. `as.data.frame()` has a row for each neighbour, and
#'   `plot()` joins queries to their neighbours.
#' @concept NN-Anfrage
#' @concept Nächste Nachbarn
#' @concept Bereichsanfrage
#' @examples
#' nearest <- find_nearest(fruit_table, c(86, 12), k = 4)
#' nearest
#' plot(nearest)
#' find_within(fruit_table, radius = 3)$index
#' @export
find_nearest <- function(x, query = NULL, k = 1, ..., metric = NULL, trace = FALSE) {
  check_dots_empty(...)
  k <- check_count(k)
  if (searches_index(x, trace)) {
    return(indexed_neighbors(index_nearest(x, query, k, metric, trace), metric, k = k))
  }
  space <- as_space(x, metric)
  queries <- if (!is.null(query)) as_new_space(query, space, "query")
  check_neighbor_count(k, space, is.null(query))
  asking <- queries %||% space
  if (k * asking$size > most_neighbors) {
    refuse_neighbors("k")
  }
  names <- if (!is.null(asking$labels)) list(asking$labels, NULL)
  found <- call_core(core_nearest, space, queries, k, names, label = "Nearest neighbours")
  new_neighbors(found, space, queries, k = k)
}

#' @rdname find_nearest
#' @export
find_within <- function(x, query = NULL, radius, ..., metric = NULL, trace = FALSE) {
  check_dots_empty(...)
  radius <- check_number(radius, min = 0, infinite = TRUE)
  if (searches_index(x, trace)) {
    return(indexed_neighbors(
      index_within(x, query, radius, metric, trace),
      metric,
      radius = radius
    ))
  }
  space <- as_space(x, metric)
  queries <- if (!is.null(query)) as_new_space(query, space, "query")
  found <- call_core(
    core_within,
    space,
    queries,
    radius,
    most_neighbors,
    label = "Neighbours",
    on_limit = function(unit) refuse_neighbors("radius")
  )
  names(found$index) <- names(found$distance) <- (queries %||% space)$labels
  new_neighbors(found, space, queries, radius = radius)
}

most_neighbors <- 2e8

refuse_neighbors <- function(arg) {
  stop_lode(
    c(
      "This needs more than {big(most_neighbors)} neighbours, which is the limit.",
      i = "Lower {.arg {arg}}, or take fewer rows at a time."
    ),
    class = "lode_error_limit"
  )
}

check_neighbor_count <- function(k, space, own, arg = "k") {
  if (k > space$size - own) {
    stop_lode(
      "{.arg {arg}} is {big(k)}, but {.arg x} has only {counted(space$size - own, unit)}.",
      unit = if (own) "other row" else "row"
    )
  }
}

searches_index <- function(x, trace) {
  indexed <- !missing(x) && inherits(x, "lode_index")
  if (check_flag(trace) && !indexed) {
    stop_lode(c(
      "Only the search in an index has steps.",
      i = "Build one with {.fn spatial_index}."
    ))
  }
  indexed
}

# The points are kept for the plot; R copies them only when the result is saved.
new_neighbors <- function(found, space, queries, ...) {
  about <- list(
    title = metric_title(space$metric),
    labels = space$labels,
    rows = space$size,
    own = is.null(queries),
    points = space_points(space),
    query = if (!is.null(queries)) space_points(queries)
  )
  new_result(c(found, list(..., about = about)), "lode_neighbors")
}

indexed_neighbors <- function(found, metric, ...) {
  space <- list(
    kind = "vectors",
    metric = as_metric(metric %||% "euclidean"),
    labels = rownames(found$points),
    size = nrow(found$points),
    x = found$points
  )
  queries <- if (!is.null(found$query)) list(kind = "vectors", x = found$query)
  kept <- Filter(Negate(is.null), found[c("index", "distance", "pages", "trace")])
  new_neighbors(kept, space, queries, ...)
}
