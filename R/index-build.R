#' Spatial indexes
#'
#' An index stores points or boxes in a tree of *pages*, each with a region of space, so that a
#' query reads only the pages whose regions can hold an answer. `spatial_index()` makes one, and
#' `insert_rows()` adds rows to it. Query it with [find_in_box()], [find_within()] and
#' [find_nearest()], which report the pages that they visit.
#'
#' An index pays when it is queried again and again, in up to about ten columns. It is plain R data:
#' it survives [saveRDS()], and a query reads it in place. `insert_rows()` returns a new index and
#' copies the old one, so give it many rows at a time.
#'
#' @section Types:
#' * `"kd"`: an overfull leaf is split at its median, in one column after the other. Smaller values
#'   go left. Of two middle values the larger is taken, and if no value is smaller, the next larger
#'   one. Constant columns are skipped; only identical rows can overfill a leaf. Sorted input makes
#'   the tree deep, so a leaf at depth 64 or more is split only when all rows of a call have come.
#' * `"kdb"`: leaves split in the same way, but all have one depth. An overfull region page is split
#'   along a boundary between its children, and the children that straddle it are cut too, which
#'   can leave empty pages. The boundary keeps a quarter of the children whole on each side, as far
#'   as possible; then it cuts fewest; then it is the most even.
#' * `"rtree"`: a page's region is the smallest box around its entries, and regions may overlap. A
#'   row descends into the child that grows least, then the smallest. Pages split by Guttman's
#'   quadratic method and stay at least 40% full. Where volumes are zero, summed side lengths
#'   decide.
#' * `"sorted"`: a B+-tree, the ordinary index of a database, sorted by the first of `columns`, then
#'   by the second, and so on. It narrows a query by a column only where all earlier ones are fixed,
#'   so it answers spatial queries correctly but slowly.
#'
#' All types but the R-tree store a box as one point with twice as many columns. The regions of kd-
#' and kdB-trees include their lower bounds and exclude their upper bounds.
#'
#' Bulk loading splits kd- and kdB-trees at the medians of all rows, and packs the other types into
#' the fewest pages. It is faster than insertion and gives a better tree.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables, for an index of up to 1,000 rows:
#' * `insertions`: the leaf `page` that each `row` entered, and the `path` to it.
#' * `splits`: the `page` that a `row` split, the pages `first` and `second` that came of it, and
#'   their entries. For kd- and kdB-trees also the `column` and `value` of the cut, and whether a
#'   split above `forced` it. In an R-tree, each list of entries starts with its seed.
#' * `choices`, for an R-tree: the `volume` and `enlargement` of each `page` that a row could enter.
#' * `placements`, for an R-tree: by how much each `entry` of a split would enlarge either group,
#'   the page that it `joins`, and whether that page `needed` it to be full enough.
#'
#' @param x A numeric matrix, data frame or vector without missing or infinite values: a point in
#'   each row, or with `upper` the lower corner of a box. For `insert_rows()`, columns are matched
#'   by name, and the rows are numbered on from the last.
#' @param type A string: `"kd"`, `"kdb"`, `"rtree"` or `"sorted"`. See *Types*.
#' @param upper Like `x`, or `NULL`: the upper corners of the boxes. Columns are matched to those
#'   of `x` by name or, if they share no name, by position.
#' @param capacity A whole number: the most rows in a leaf.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param fanout A whole number: the most children of a page that is no leaf. The default is
#'   `capacity`, but at least 2. A kd-tree always has two.
#' @param load A string: `"bulk"` to load all rows at once, or `"insert"` to insert them in order.
#'   The default is `"bulk"`, but with a trace `"insert"`.
#' @param seeds A string: which two entries start an R-tree's split. `"waste"` takes the pair whose
#'   common box wastes most volume, `"farthest"` the pair whose centres are farthest apart.
#' @param columns Names or numbers of the columns by which a sorted index is ordered, or `NULL` for
#'   all. For boxes, these are columns of the lower corner.
#' @param trace `TRUE` or `FALSE`: whether to record the insertions for [trace_steps()].
#' @param index An index.
#' @return A list of class `lode_index`, with [methods][lode_index] to print, draw and list its
#'   pages. `points` holds the points, or the centres of the boxes.
#' @seealso `vignette("spatial-indexes", package = "lode")`.
#' @concept räumliche Indexstruktur
#' @concept kd-Baum
#' @concept kdB-Baum
#' @concept R-Baum
#' @concept B-Baum
#' @concept Einfügen
#' @concept Split
#' @concept räumliche Ausdehnung
#' @examples
#' index <- spatial_index(fruit_table, "kd", capacity = 2)
#' index
#' plot(index)
#' find_in_box(index, lower = c(80, 9), upper = c(86, 15))
#' insert_rows(index, data.frame(water = 88, sugar = 9, row.names = "peach"))
#'
#' trace_steps(spatial_index(fruit_table, "rtree", capacity = 3, trace = TRUE))
#' @export
spatial_index <- function(
  x,
  type = "kd",
  upper = NULL,
  capacity = 32,
  ...,
  fanout = NULL,
  load = NULL,
  seeds = NULL,
  columns = NULL,
  trace = FALSE
) {
  check_dots_empty(...)
  x <- as_points(x, min_rows = 0)
  upper <- named_like_lower(upper, x)
  rules <- index_rules(x, type, !is.null(upper), capacity, fanout, seeds, columns)
  load <- load %||% if (check_flag(trace)) "insert" else "bulk"
  check_choice(load, c("bulk", "insert"))
  if (check_flag(trace) && load == "bulk") {
    stop_lode("Only insertions have a trace. Leave out {.arg load}, or set it to \"insert\".")
  }
  objects <- index_objects(x, upper)
  first <- if (load == "bulk") objects else lapply(objects, function(m) m[0, , drop = FALSE])
  tree <- call_core(core_index_load, rules, first$keys, label = "Index", on_limit = index_too_deep)
  index <- new_result(list(tree = tree, points = first$points, inserted = 0L), "lode_index")
  if (load == "bulk") index else grow_index(index, objects, trace)
}

#' @rdname spatial_index
#' @export
insert_rows <- function(index, x, upper = NULL, ..., trace = FALSE) {
  check_dots_empty(...)
  if (missing(index) || !inherits(index, "lode_index")) {
    stop_lode("{.arg index} must be a result of {.fn spatial_index}.")
  }
  fit <- current(index)
  boxes <- identical(fit$tree$rules$boxes, 1L)
  if (boxes == is.null(upper)) {
    stop_lode(
      if (boxes) {
        "The index holds boxes. Give their upper corners as {.arg upper}."
      } else {
        "The index holds points. Leave out {.arg upper}."
      }
    )
  }
  lower <- as_new_points(x, fit$points, "x")
  colnames(lower) <- colnames(fit$points)
  added <- index_objects(lower, named_like_lower(upper, x))
  check_index(fit)
  points <- rbind(fit$points, added$points)
  if (!is.null(rownames(points))) {
    unnamed <- !nzchar(rownames(points))
    rownames(points)[unnamed] <- which(unnamed)
  }
  keys <- if (boxes) rbind(index_keys(fit), added$keys) else points
  grow_index(index, list(points = points, keys = keys), check_flag(trace))
}

index_types <- c("kd", "kdb", "rtree", "sorted")

# The settings as the core stores them: all integers.
index_rules <- function(x, type, boxes, capacity, fanout, seeds, columns) {
  place <- check_choice(type, index_types)
  misplaced <- c(
    fanout = !is.null(fanout) & type == "kd",
    seeds = !is.null(seeds) & type != "rtree",
    columns = !is.null(columns) & type != "sorted"
  )
  if (any(misplaced)) {
    stop_lode("{.arg {names(which(misplaced))[1]}} does not apply to {.code type = \"{type}\"}.")
  }
  capacity <- check_count(capacity, max = 10000)
  rules <- list(
    type = place,
    dims = ncol(x),
    boxes = boxes,
    capacity = capacity,
    fanout = check_count(fanout %||% max(2, capacity), 2, 10000, arg = "fanout"),
    seeds = check_choice(seeds %||% "waste", c("waste", "farthest"), "seeds"),
    columns = if (type == "sorted") index_sort_columns(x, columns)
  )
  lapply(rules, as.integer)
}

index_sort_columns <- function(x, columns) {
  names <- column_labels(x)
  chosen <- if (is.character(columns)) match(columns, names) else columns %||% seq_along(names)
  known <- is.numeric(chosen) && all(chosen %in% seq_along(names))
  if (!known || length(chosen) == 0 || anyDuplicated(chosen)) {
    stop_lode("{.arg columns} must name or number some of these, once each: {some(quoted(names))}.")
  }
  chosen
}

# Corners with names of their own, such as xmax beside xmin, are paired by position.
named_like_lower <- function(upper, lower) {
  names_of <- function(x) if (is.null(dim(x))) names(x) else colnames(x)
  own <- names_of(upper)
  wanted <- names_of(lower)
  if (length(own) == 0 || length(own) != length(wanted) || any(own %in% wanted)) {
    upper
  } else if (is.null(dim(upper))) {
    stats::setNames(upper, wanted)
  } else {
    `colnames<-`(upper, wanted)
  }
}

index_objects <- function(x, upper) {
  if (is.null(upper)) {
    return(list(points = x, keys = x))
  }
  upper <- as_new_points(upper, x, "upper")
  check_corners(x, upper, "x")
  list(points = (x + unname(upper)) / 2, keys = cbind(x, upper))
}

check_corners <- function(lower, upper, arg) {
  if (nrow(upper) != nrow(lower)) {
    stop_lode(
      "{.arg upper} must have {counted(nrow(lower), 'row')}, like {.arg {arg}}, not {nrow(upper)}."
    )
  }
  if (any(upper < lower)) {
    stop_lode(
      "{.arg upper} is below {.arg {arg}} in row {some(rows)}, column {column}. Swap the corners.",
      rows = which(rowSums(upper < lower) > 0),
      column = some(column_labels(lower)[colSums(upper < lower) > 0])
    )
  }
}

# `objects` has the rows of `index`, and then the new ones.
grow_index <- function(index, objects, trace) {
  fit <- current(index)
  if (trace) {
    check_traceable(nrow(objects$keys), 1000, "the number of rows")
  }
  raw <- call_core(
    core_index_insert,
    fit$tree,
    objects$keys,
    trace,
    label = "Inserting",
    on_limit = index_too_deep
  )
  grown <- list(
    tree = raw$tree,
    points = objects$points,
    inserted = fit$inserted + nrow(objects$points) - nrow(fit$points)
  )
  if (trace) {
    grown$trace <- insertion_trace(raw$trace, fit, objects)
  }
  new_result(grown, "lode_index")
}

index_too_deep <- function(unit) {
  stop_lode(
    c(
      "The index would have more than 16 pages for each row.",
      i = "Raise {.arg fanout}, shuffle the rows, or choose another {.arg type}."
    ),
    class = "lode_error_limit"
  )
}

# For the methods that read all of an index anyway.
check_index <- function(fit) {
  call_core(core_index_check, fit$tree)
  check_index_size(fit)
}

check_index_size <- function(fit) {
  check_parts_fit(identical(dim(fit$points), c(length(fit$tree$rows), fit$tree$rules$dims)))
}

# The points, or both corners of the boxes, by row number.
index_keys <- function(fit) {
  if (fit$tree$rules$boxes == 1) fit$tree$keys[order(fit$tree$rows), , drop = FALSE] else fit$points
}

index_key_labels <- function(fit) {
  names <- column_labels(fit$points)
  if (fit$tree$rules$boxes == 1) c(paste0("lower_", names), paste0("upper_", names)) else names
}
