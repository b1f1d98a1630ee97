#' Inspect and draw an index
#'
#' Methods for the result of [spatial_index()].
#'
#' Pages keep their numbers when rows are inserted. A picture shows as many levels from the root as
#' fit: 600 regions, or 60 pages of the tree.
#'
#' @param x,object An index.
#' @param type A string: `"regions"` draws the pages' regions over the data, `"tree"` the tree.
#' @param columns One or two column names or numbers to draw, or `NULL` for the first two.
#' @param lower,upper,relation One query, as for [find_in_box()], or `NULL`. The picture then marks
#'   the pages that it visits.
#' @param data A matrix or data frame with the rows that were indexed, and any columns.
#' @param ... Must be empty.
#' @return
#' * `plot()`: a ggplot.
#' * `as.data.frame()` and `tidy()`: a data frame with one row for each `page`, level by level: its
#'   `parent`, its `depth` from 0, whether it is a `leaf`, its number of `entries`, the `size` in
#'   rows of all below it, and its region as `from_` and `to_` for each column.
#' * `summary()`: a data frame with one row for each depth.
#' * `glance()`: a data frame with one row for the whole index.
#' * `augment()`: `data`, with each row's leaf as `.page`.
#' @name lode_index
#' @concept räumliche Indexstruktur
#' @concept Seite
#' @examples
#' index <- spatial_index(fruit_table, "rtree", capacity = 3)
#' as.data.frame(index)
#' plot(index, type = "tree")
#' plot(index, lower = c(80, 9), upper = c(86, 15))
NULL

index_name <- function(fit) {
  c("kd-tree", "kdB-tree", "R-tree", "Sorted index")[fit$tree$rules$type]
}

# The pages in stored order. `above` is the parent's place, `begin` the slots before the page's own.
index_pages <- function(fit) {
  check_index(fit)
  links <- matrix(fit$tree$links, nrow = 6)
  children <- links[3, ]
  size <- links[5, ] - links[4, ]
  # A level ends with the children of the level before.
  reached <- cumsum(children) + 1L
  ends <- 1L
  while (ends[length(ends)] < length(children)) {
    ends[length(ends) + 1] <- reached[ends[length(ends)]]
  }
  new_table(list(
    page = links[1, ] + 1L,
    above = c(NA, rep.int(seq_along(children), children)),
    depth = rep.int(seq_along(ends) - 1L, diff(c(0L, ends))),
    leaf = children == 0,
    entries = ifelse(children == 0, size, children),
    size = size,
    begin = links[4, ],
    column = links[6, ] + 1L
  ))
}

# The place of each row's leaf.
index_leaves <- function(fit, pages) {
  leaves <- which(pages$leaf)
  leaves <- leaves[order(pages$begin[leaves])]
  places <- integer(length(fit$tree$rows))
  places[fit$tree$rows + 1L] <- rep.int(leaves, pages$size[leaves])
  places
}

#' @rdname lode_index
#' @export
print.lode_index <- function(x, ...) {
  fit <- current(x)
  about <- glance(x)
  rules <- fit$tree$rules
  type <- about$type
  say(
    index_name(fit),
    " of ",
    if (rules$boxes == 1) sub("boxs", "boxes", counted(about$rows, "box")),
    if (rules$boxes == 0) counted(about$rows, "point"),
    " in ",
    counted(rules$dims, "column"),
    if (type == "sorted") paste0(", ordered by ", some(index_key_labels(fit)[rules$columns]))
  )
  say(
    counted(about$pages, "page"),
    " on ",
    counted(about$height, "level"),
    ". Leaves: ",
    big(about$leaves),
    ", for up to ",
    counted(rules$capacity, "row"),
    " each, ",
    percent(about$fill),
    " full.",
    if (type != "kd") paste0(" Other pages have up to ", big(rules$fanout), " children.")
  )
  say(describe_index_loading(fit), if (type %in% c("kd", "kdb")) " Smaller values go left.")
  invisible(x)
}

describe_index_loading <- function(fit) {
  if (fit$inserted == 0) {
    return("Loaded in bulk.")
  }
  paste0(
    if (fit$inserted == nrow(fit$points)) {
      "Filled by insertion"
    } else {
      paste0("Loaded in bulk, and ", counted(fit$inserted, "row"), " inserted")
    },
    if (index_types[fit$tree$rules$type] == "rtree") {
      paste0(
        "; splits start from the ",
        c("most wasteful", "farthest")[fit$tree$rules$seeds],
        " pair"
      )
    },
    "."
  )
}

#' @rdname lode_index
#' @export
as.data.frame.lode_index <- function(x, ...) {
  fit <- current(x)
  pages <- index_pages(fit)
  width <- ncol(fit$tree$lower)
  names <- if (width > ncol(fit$points)) index_key_labels(fit) else column_labels(fit$points)
  bounds <- cbind(fit$tree$lower, fit$tree$upper)
  colnames(bounds) <- c(paste0("from_", names), paste0("to_", names))
  new_table(c(
    list(page = pages$page, parent = pages$page[pages$above]),
    pages[c("depth", "leaf", "entries", "size")],
    matrix_columns(bounds[, order(rep(seq_len(width), 2)), drop = FALSE])
  ))
}

#' @rdname lode_index
#' @export
summary.lode_index <- function(object, ...) {
  check_dots_empty(...)
  pages <- index_pages(current(object))
  by_depth <- function(values, f) unname(vapply(split(values, pages$depth), f, 1L))
  new_table(list(
    depth = unique(pages$depth),
    pages = by_depth(pages$leaf, length),
    leaves = by_depth(pages$leaf, sum),
    fewest_entries = by_depth(pages$entries, min),
    most_entries = by_depth(pages$entries, max)
  ))
}

#' @rdname lode_index
#' @export
glance.lode_index <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  pages <- index_pages(fit)
  new_table(list(
    type = index_types[fit$tree$rules$type],
    rows = nrow(fit$points),
    pages = nrow(pages),
    leaves = sum(pages$leaf),
    height = max(pages$depth) + 1L,
    fill = nrow(fit$points) / sum(pages$leaf) / fit$tree$rules$capacity
  ))
}

#' @rdname lode_index
#' @export
augment.lode_index <- function(x, data, ...) {
  check_dots_empty(...)
  fit <- current(x)
  pages <- index_pages(fit)
  if (missing(data) || NROW(data) != nrow(fit$points)) {
    stop_lode("{.arg data} must have the {counted(nrow(fit$points), 'row')} of the index.")
  }
  if (!is.data.frame(data)) {
    data <- as.data.frame(data)
  }
  data$.page <- pages$page[index_leaves(fit, pages)]
  data
}
