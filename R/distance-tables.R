# Spaces of sets, and of tables whose columns are not all numbers.

set_metrics <- c("matching", "jaccard", "dice", "overlap")

holds_sets <- function(x) {
  inherits(x, c("lode_baskets", "itemMatrix")) || (is.list(x) && !is.object(x))
}

# Any table as a data frame of plain columns. `named` says whether their names are the user's.
as_columns <- function(x, arg) {
  named <- !is.null(colnames(x))
  if (is.data.frame(x)) {
    labels <- if (.row_names_info(x) > 0) row.names(x)
    x <- new_table(as.list(x))
  } else {
    x <- plain_array(x, arg)
    labels <- if (is.matrix(x)) rownames(x) else names(x)
    x <- new_table(if (is.matrix(x)) matrix_columns(x) else list(x1 = unname(x)))
  }
  plain <- vapply(x, function(column) is.atomic(column) && NCOL(column) == 1, NA)
  if (length(x) == 0 || !all(plain)) {
    stop_lode("{.arg {arg}} must have columns, each a plain vector: not a list or a matrix.")
  }
  structure(x, labels = labels, named = named)
}

plain_array <- function(x, arg) {
  if (inherits(x, "Matrix")) {
    return(as.matrix(x))
  }
  if (is.null(x) || !is.atomic(x) || length(dim(x)) > 2 || inherits(x, "dist")) {
    stop_lode("{.arg {arg}} must be a data frame, matrix or vector, not {describe(x)}.")
  }
  x
}

# New rows for the table `like`, which as_columns() made. A vector is one row, unless that has one
# column.
as_new_columns <- function(x, like, arg) {
  if (is.atomic(x) && is.vector(x) && ncol(like) > 1) {
    x <- t(x)
  }
  if (attr(like, "named") && !is.null(colnames(x)) && !same_names(colnames(x), names(like))) {
    x <- if (is.data.frame(x)) as.data.frame(x) else x
    x <- x[, match_columns(names(like), colnames(x), arg), drop = FALSE]
  }
  x <- as_columns(x, arg)
  if (ncol(x) != ncol(like)) {
    stop_lode("{.arg {arg}} must have {counted(ncol(like), 'column')}, but has {ncol(x)}.")
  }
  x
}

# Columns that come as they were need no matching, so their names may repeat or be empty.
same_names <- function(given, known) identical(make.unique(given), make.unique(known))

# The table without its rows, in which text has become factors.
empty_columns <- function(x) {
  columns <- lapply(x, function(column) {
    if (is.character(column)) factor(character(), unique(column)) else column[0]
  })
  structure(new_table(columns), named = attr(x, "named"))
}

gower_space <- function(x, metric, arg) {
  x <- as_columns(x, arg)
  metric$like <- empty_columns(x)
  metric$weights <- column_weights(metric$weights, if (attr(x, "named")) x else unname(x)) %||%
    rep(1, ncol(x))
  metric$presence <- as.double(vapply(x, is.logical, NA))
  space <- place_mixed(x, metric, arg)
  space$metric$scales <- vapply(seq_along(x), FUN.VALUE = 1, function(j) {
    values <- space$x[!is.na(space$x[, j]), j]
    nominal <- is.factor(metric$like[[j]]) && !is.ordered(x[[j]])
    width <- if (nominal || length(values) == 0) 1 else max(values) - min(values)
    1 / max(width, .Machine$double.xmin)
  })
  space
}

place_mixed <- function(x, metric, arg) {
  codes <- Map(gower_codes, x, metric$like, names(x), arg)
  list(
    kind = "mixed",
    size = nrow(x),
    labels = attr(x, "labels"),
    metric = metric,
    x = matrix(unlist(codes, use.names = FALSE), nrow(x), ncol(x))
  )
}

gower_codes <- function(column, like, name, arg) {
  if (is.factor(like)) {
    codes <- as.double(match(column, levels(like)))
    unseen <- is.na(codes) & !is.na(column)
    if (any(unseen) && is.ordered(like)) {
      stop_lode(
        "Column {quoted(name)} of {.arg {arg}} has the unknown level {quoted(column[unseen][1])}."
      )
    }
    return(replace(codes, unseen, 0))
  }
  kinds <- c("Date", "POSIXct", "difftime", "factor", "character")
  kind <- function(x) kinds[inherits(x, kinds, which = TRUE) > 0]
  if (!identical(kind(column), kind(like)) && !all(is.na(column))) {
    stop_lode("Column {quoted(name)} of {.arg {arg}} must be of class {class(like)[1]}.")
  }
  timed <- inherits(column, "difftime") && inherits(like, "difftime")
  codes <- if (timed) as.double(column, units = units(like)) else as.double(column)
  if (any(abs(codes) > largest_value, na.rm = TRUE)) {
    stop_lode(
      "Column {quoted(name)} of {.arg {arg}} is infinite or too large in rows {rows}.",
      rows = some(which(abs(codes) > largest_value))
    )
  }
  codes
}

set_space <- function(x, metric, arg) {
  if (holds_sets(x)) {
    x <- as_baskets(x)
    metric$items <- current(x)$labels
  } else {
    x <- as_columns(x, arg)
    metric$like <- empty_columns(x)
  }
  place_sets(x, metric, arg, converted = TRUE)
}

place_new_sets <- function(x, metric, arg, pooled) {
  if (is.null(metric$like) && is.atomic(x) && is.null(dim(x))) {
    x <- list(x)
  }
  space <- place_sets(x, metric, arg)
  if (!pooled) {
    space$metric[c("columns", "scale")] <- metric[c("columns", "scale")]
  }
  space
}

place_sets <- function(x, metric, arg, converted = FALSE) {
  counting <- metric$name %in% c("matching", "overlap")
  sets <- if (is.null(metric$like)) {
    basket_sets(as_baskets(x), metric$items)
  } else {
    table_sets(
      if (converted) x else as_new_columns(x, metric$like, arg),
      metric$like,
      counting,
      arg,
      isTRUE(metric$skip_missing)
    )
  }
  metric$universe <- sets$universe
  metric$columns <- sets$columns
  metric$measure <- if (counting) 1L else match(metric$name, c("", "jaccard", "dice", "cosine"))
  metric$scale <- sets$per_mismatch * if (metric$name == "matching") sets$columns else 1
  c(
    list(kind = "sets", size = length(sets$offsets) - 1L, labels = sets$labels, metric = metric),
    sets[c("offsets", "items")]
  )
}

basket_sets <- function(baskets, known) {
  sets <- current(baskets)
  items <- union(known, sets$labels)
  if (!identical(items, sets$labels)) {
    size <- length(sets$offsets) - 1L
    owners <- rep.int(seq_len(size), diff(sets$offsets))
    codes <- match(sets$labels, items)[sets$items + 1L]
    sets[c("offsets", "items")] <- group_items(owners, codes, size, length(items))
  }
  c(
    sets[c("offsets", "items")],
    list(labels = sets$ids, universe = length(items), columns = length(items), per_mismatch = 1)
  )
}

group_items <- function(rows, items, size, universe) {
  call_core(core_group_baskets, rows, items, size, universe)[c("offsets", "items")]
}

# A nominal column has an item for each level, and one for all unseen values. A mismatch in it is
# two items, so where mismatches are counted, FALSE must be an item too.
# With `skip_missing`, a missing value is no item.
table_sets <- function(x, like, counting, arg, skip_missing = FALSE) {
  nominal <- vapply(like, is.factor, NA)
  both <- counting && any(nominal)
  widths <- ifelse(nominal, vapply(like, nlevels, 1L), as.integer(both)) + 1L
  starts <- cumsum(widths) - widths
  codes <- Map(set_codes, x, like, names(x), arg, both, skip_missing)
  rows <- lapply(codes, function(code) which(code > 0L))
  items <- Map(function(code, row, start) code[row] + start, codes, rows, starts)
  c(
    group_items(
      unlist(rows, use.names = FALSE),
      unlist(items, use.names = FALSE),
      nrow(x),
      sum(widths)
    ),
    list(
      labels = attr(x, "labels"),
      universe = sum(widths),
      columns = ncol(x),
      per_mismatch = 1 + both
    )
  )
}

# Each row's item among those of one column, from 1; 0 for none.
set_codes <- function(column, like, name, arg, both, skip_missing = FALSE) {
  if (skip_missing && anyNA(column)) {
    known <- !is.na(column)
    return(replace(integer(length(column)), known, set_codes(column[known], like, name, arg, both)))
  }
  if (anyNA(column)) {
    stop_lode(c(
      "Column {quoted(name)} of {.arg {arg}} is missing in rows {some(which(is.na(column)))}.",
      i = "The metric \"gower\" takes missing values."
    ))
  }
  if (is.factor(like)) {
    return(match(column, levels(like), nomatch = nlevels(like) + 1L))
  }
  if (!is.logical(column) && !(is.numeric(column) && all(column == 0 | column == 1))) {
    stop_lode(c(
      "Column {quoted(name)} of {.arg {arg}} must be binary (logical, or 0 and 1) or nominal.",
      i = "Make it a factor, or use the metric \"gower\" for mixed columns."
    ))
  }
  as.integer(column) + both
}
