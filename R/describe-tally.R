# A tally holds the distinct `values` of a sample, rising, and how many values are `at_most` each.
# Quantiles, modes, fences and distribution functions are read from it.

# `x` and `y` are double vectors without missing values. With `y`, the tally is of both together.
tally_values <- function(x, y = numeric()) call_core(core_tally, x, y, label = "Sorting")

tally_size <- function(tally) tally$at_most[length(tally$at_most)]

tally_counts <- function(tally) {
  tally$at_most - c(0L, tally$at_most)[seq_along(tally$at_most)]
}

# How many of the rising `sorted` are at most each of `x`. findInterval() would first check the
# order of them all.
count_at_most <- function(sorted, x) {
  if (length(sorted) < 5000) {
    return(findInterval(x, sorted))
  }
  found <- numeric(length(x))
  for (step in 2^(floor(log2(length(sorted))):0)) {
    further <- found + step <= length(sorted)
    found <- found + step * (further & sorted[found + step] <= x)
  }
  found
}

# The values that have the given ranks.
tally_order <- function(tally, ranks) tally$values[count_at_most(tally$at_most, ranks - 1) + 1]

# As quantile() of type 7.
tally_quantiles <- function(tally, shares) {
  place <- 1 + (tally_size(tally) - 1) * shares
  ends <- matrix(tally_order(tally, c(floor(place), ceiling(place))), ncol = 2)
  part <- place - floor(place)
  ifelse(ends[, 1] == ends[, 2], ends[, 1], (1 - part) * ends[, 1] + part * ends[, 2])
}

# The lowest of the most frequent values, its count, and how many values are as frequent. There is
# no mode if there are several values and all differ.
tally_mode <- function(tally) {
  distinct <- length(tally$values)
  if (distinct > 1 && distinct == tally_size(tally)) {
    return(list(mode = NA_real_, mode_count = NA_integer_, modes = 0L))
  }
  counts <- tally_counts(tally)
  top <- which.max(counts)
  list(mode = tally$values[top], mode_count = counts[top], modes = sum(counts == counts[top]))
}

# The five numbers, and the fences 1.5 interquartile ranges outside the quartiles. `inside` are the
# places of the first and last distinct value that is not beyond a fence.
tally_box <- function(tally) {
  five <- tally_quantiles(tally, 0:4 / 4)
  iqr <- five[4] - five[2]
  fences <- five[c(2, 4)] + c(-1.5, 1.5) * iqr
  # A value that misses a fence only by rounding is on it.
  rounding <- 8 * .Machine$double.eps * max(abs(fences), .Machine$double.xmin)
  inside <- count_at_most(tally$values, fences + c(-1, 1) * rounding) + 1:0
  below <- if (inside[1] > 1) tally$at_most[inside[1] - 1] else 0L
  c(
    stats::setNames(as.list(five), c("min", "q1", "median", "q3", "max")),
    list(
      iqr = iqr,
      lower_fence = fences[1],
      upper_fence = fences[2],
      outliers = below + tally_size(tally) - tally$at_most[inside[2]],
      inside = inside
    )
  )
}

# The divisor of a variance is the count less this.
lost_degrees <- function(denominator) unname(2 - check_choice(denominator, c("n-1", "n")))

# The numeric columns of `x`, or the chosen `columns`, as a named list of double vectors.
chosen_numbers <- function(x, columns) {
  table <- as_column_table(x, "x")
  chosen <- if (is.null(columns)) {
    which(vapply(table, is.numeric, NA))
  } else {
    unique(vapply(columns, find_column, 1L, names(table), "columns"))
  }
  if (length(chosen) == 0) {
    stop_lode("{.arg x} has no numeric column.")
  }
  blank <- names(table) %in% c("", NA)
  names(table) <- make.unique(replace(names(table), blank, paste0("V", which(blank))))
  lapply(stats::setNames(nm = names(table)[chosen]), numeric_column, table = table)
}

# The values that are not missing, which must be finite.
present_values <- function(values, name) {
  if (anyNA(values)) {
    values <- values[!is.na(values)]
  }
  if (length(values) > 0) {
    ends <- call_core(core_extremes, values)
    if (!isTRUE(ends$min >= -largest_value && ends$max <= largest_value)) {
      stop_lode("Column {quoted(name)} has infinite or huge values. Remove or rescale them.")
    }
  }
  values
}

# The `class` argument as a factor: a label for each row, a clustering, or the name of a column.
# `columns` are those of `x` to describe: by default, the class is not among them.
row_classes <- function(x, class, columns = NULL, arg = "class") {
  if (is.null(class)) {
    return(list(columns = columns))
  }
  title <- "class"
  if (is.character(class) && length(class) == 1 && length(dim(x)) == 2) {
    place <- find_column(class, colnames(x), arg)
    title <- colnames(x)[place]
    class <- if (is.data.frame(x)) x[[place]] else x[, place]
    numeric <- if (is.data.frame(x)) which(vapply(x, is.numeric, NA)) else seq_len(ncol(x))
    columns <- columns %||% setdiff(numeric, place)
  }
  labels <- as_labels(class, NROW(x), arg)
  class <- structure(as.integer(labels$codes), levels = label_text(labels), class = "factor")
  list(class = class, title = title, columns = columns)
}

# Each chosen column's present values by class: `groups[[column]][[class]]`.
grouped_values <- function(x, class, columns) {
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  classes <- row_classes(x, class, columns)
  columns <- chosen_numbers(x, classes$columns)
  groups <- Map(
    function(values, name) {
      parts <- if (is.null(class)) list(all = values) else split(values, classes$class)
      parts <- Filter(length, lapply(parts, present_values, name))
      if (length(parts) == 0) {
        stop_lode("Column {quoted(name)} has no values.")
      }
      parts
    },
    columns,
    names(columns)
  )
  list(
    groups = groups,
    classes = levels(classes$class),
    title = classes$title,
    missing = sum(as.double(lengths(columns))) - sum(vapply(groups, function(g) sum(lengths(g)), 1))
  )
}

# Joins the tables, or lists of equally long columns, that `describe(values, column)` makes for all
# groups, behind their `column` and `class`.
bind_groups <- function(grouped, describe) {
  pieces <- lapply(names(grouped$groups), function(column) {
    groups <- grouped$groups[[column]]
    Map(
      function(values, class) {
        piece <- describe(values, column)
        rows <- length(piece[[1]])
        c(list(column = rep(column, rows), class = rep(class, rows)), piece)
      },
      groups,
      names(groups)
    )
  })
  table <- stack_pieces(unlist(pieces, recursive = FALSE))
  table$column <- factor(table$column, names(grouped$groups))
  table$class <- if (!is.null(grouped$classes)) factor(table$class, grouped$classes)
  table
}

# One table from lists with the same fields.
stack_pieces <- function(pieces) {
  new_table(lapply(stats::setNames(nm = names(pieces[[1]])), function(field) {
    unlist(lapply(pieces, `[[`, field), recursive = FALSE, use.names = FALSE)
  }))
}

# Turns the `columns` of a table into text if the usual four digits would hide their differences,
# as with times.
with_enough_digits <- function(table, columns) {
  values <- unique(unlist(utils::head(table[columns], 100), use.names = FALSE))
  if (length(unique(signif(values, 4))) < length(values) / 2) {
    table[columns] <- lapply(table[columns], format, digits = 12, big.mark = ",")
  }
  table
}

note_missing <- function(missing) {
  if (missing > 0) paste0(counted(missing, "missing value"), " left out.")
}

# The colours of the classes in a plot's `table`, under their `title`.
scale_row_classes <- function(table, title, aesthetics = "colour", legend = TRUE) {
  scale <- scale_clusters(max(1, nlevels(table$class)), aesthetics, legend && !is.null(title))
  scale$name <- title
  scale
}

# A panel for each of the first columns of a plot's `table`. Returns the rows that are `shown`,
# with a `class` in any case, and the `caption`.
first_panels <- function(table, missing = 0, most = 16) {
  columns <- nlevels(table$column)
  table$class <- table[["class"]] %||% factor(rep("all", nrow(table)))
  list(
    shown = table[as.integer(table$column) <= most, ],
    caption = paste(
      c(
        if (columns > most) paste("Showing", most, "of", big(columns), "columns."),
        note_missing(missing)
      ),
      collapse = " "
    )
  )
}
