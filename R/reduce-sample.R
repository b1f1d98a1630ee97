#' Sample rows
#'
#' `reduce_sample()` draws rows at random, in a way that [set.seed()] repeats. With `strata`, each
#' stratum gets its share of the sample, rounded down or up.
#'
#' @param x A data frame, matrix or vector.
#' @param size A whole number: how many rows.
#' @param ... Must be empty.
#' @param fraction A number from 0 to 1, instead of `size`: the share of the rows, rounded.
#' @param strata A vector with a label for each row, a clustering, or the name of a column of `x`.
#' @param replace A flag: may a row be drawn more than once? Not with `strata`.
#' @return The drawn rows of `x`, in their order in `x`. For row numbers, sample `seq_len(nrow(x))`.
#' @seealso [reduce_reservoir()] for rows that arrive piece by piece.
#' @concept Stichprobe
#' @concept geschichtete Stichprobe
#' @concept Datenreduktion
#' @examples
#' set.seed(1)
#' reduce_sample(iris, 6, strata = "Species")
#' @export
reduce_sample <- function(x, size = NULL, ..., fraction = NULL, strata = NULL, replace = FALSE) {
  check_dots_empty(...)
  rows <- count_table_rows(x, "x")
  if (is.null(size) == is.null(fraction)) {
    stop_lode("Give either {.arg size} or {.arg fraction}.")
  }
  size <- size %||% round(check_number(fraction, 0, 1) * rows)
  size <- check_count(size, 0, if (check_flag(replace) && rows > 0) Inf else rows)
  if (is.null(strata) || size == 0) {
    return(rows_of(x, sort(draw_row_numbers(rows, size, replace))))
  }
  if (replace) {
    stop_lode("A sample with {.arg strata} is drawn without replacement.")
  }
  class <- row_classes(x, strata, arg = "strata")$class
  rows_of(x, which(draw_from_strata(list(codes = unclass(class), count = nlevels(class)), size)))
}

# With a hash table, time and memory depend on `size` alone.
draw_row_numbers <- function(rows, size, replace = FALSE) {
  sample.int(rows, size, replace, useHash = !replace && size <= rows / 20)
}

rows_of <- function(x, rows) if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]

#' Sample a stream of rows
#'
#' A reservoir holds a random sample of all rows that it has seen, without knowing how many will
#' come. Row by row, the n-th row would replace a random one with probability `size / n`. Here a
#' whole piece is taken at once, with the same result in distribution: each set of `size` rows is
#' equally likely.
#'
#' @param x A data frame, matrix or vector with the first rows, if any; for the methods, a result of
#'   `reduce_reservoir()`.
#' @param size A whole number: how many rows to hold.
#' @param object,y A result of `reduce_reservoir()`. `merge()` needs equal sizes, and counts the
#'   rows of `y` after those of `x`.
#' @param insert Further rows, whose columns are matched by name.
#' @param ... Must be empty.
#' @return A list of class `lode_reservoir`: the data frame `sample`, which `as.data.frame()`
#'   returns, the numbers of its `rows` in the stream, and how many were `seen`. `plot()` returns a
#'   ggplot of where in the stream they were.
#' @concept Reservoir Sampling
#' @concept Stichprobe
#' @concept Datenstrom
#' @examples
#' set.seed(1)
#' held <- reduce_reservoir(iris[1:50, ], 5)
#' update(held, insert = iris[51:150, ])
#' @export
reduce_reservoir <- function(x, size) {
  if (missing(size)) {
    stop_lode("{.arg size} is missing.")
  }
  new_result(fill_reservoir(x, check_count(size), "x"), "lode_reservoir")
}

fill_reservoir <- function(x, size, arg) {
  seen <- count_table_rows(x, arg)
  rows <- sort(draw_row_numbers(seen, min(size, seen)))
  sample <- as_described_table(rows_of(x, rows))
  list(sample = sample, rows = as.double(rows), seen = as.double(seen), size = size)
}

join_reservoirs <- function(a, b, arg) {
  if (length(a$sample) != length(b$sample)) {
    stop_lode("{.arg {arg}} must have the {counted(length(a$sample), 'column')} of the sample.")
  }
  if (!identical(names(a$sample), names(b$sample))) {
    b$sample <- b$sample[match_columns(names(a$sample), names(b$sample), arg)]
  }
  changed <- vapply(a$sample, is.numeric, NA) != vapply(b$sample, is.numeric, NA)
  if (a$seen > 0 && b$seen > 0 && any(changed)) {
    stop_lode("Column {quoted(names(which(changed))[1])} must be numeric in all pieces or in none.")
  }
  size <- min(a$size, a$seen + b$seen)
  # Inverted here, since rhyper() overflows on long streams.
  from_b <- stats::qhyper(stats::runif(1), b$seen, a$seen, size)
  old <- sort(draw_row_numbers(length(a$rows), size - from_b))
  new <- sort(draw_row_numbers(length(b$rows), from_b))
  rows <- c(a$rows[old], a$seen + b$rows[new])
  sample <- rbind(rows_of(a$sample, old), rows_of(b$sample, new))
  if (is.integer(attr(a$sample, "row.names")) && is.integer(attr(b$sample, "row.names"))) {
    row.names(sample) <- NULL
  }
  new_result(
    list(sample = sample, rows = rows, seen = a$seen + b$seen, size = a$size),
    "lode_reservoir"
  )
}

#' @rdname reduce_reservoir
#' @export
update.lode_reservoir <- function(object, insert, ...) {
  check_dots_empty(...)
  held <- current(object)
  join_reservoirs(held, fill_reservoir(insert, held$size, "insert"), "insert")
}

#' @rdname reduce_reservoir
#' @export
merge.lode_reservoir <- function(x, y, ...) {
  check_dots_empty(...)
  if (missing(y) || !inherits(y, "lode_reservoir") || y$size != x$size) {
    stop_lode("{.arg y} must be a reservoir of the same size. To add rows, use {.fn update}.")
  }
  join_reservoirs(current(x), current(y), "y")
}

#' @rdname reduce_reservoir
#' @export
as.data.frame.lode_reservoir <- function(x, ...) current(x)$sample

reservoir_title <- function(held) {
  paste("Reservoir of", big(length(held$rows)), "out of", counted(held$seen, "row"))
}

#' @export
print.lode_reservoir <- function(x, ..., n = 10) {
  held <- current(x)
  say(reservoir_title(held), ", each equally likely")
  names <- if (is.character(attr(held$sample, "row.names"))) list(name = row.names(held$sample))
  print_rows(
    new_table(c(list(row = held$rows), names, held$sample)),
    check_count(n, 0, infinite = TRUE)
  )
  invisible(x)
}

#' @rdname reduce_reservoir
#' @export
plot.lode_reservoir <- function(x, ...) {
  check_dots_empty(...)
  held <- current(x)
  kept <- spread_rows(length(held$rows), 2000)
  steps <- data.frame(row = c(0, held$rows[kept], held$seen), held = c(0, kept, length(held$rows)))
  start_plot(steps, ggplot2::aes(.data$row, .data$held)) +
    ggplot2::geom_step(colour = palette_lode[["blue"]]) +
    ggplot2::geom_line(data = steps[c(1, nrow(steps)), ], linetype = "dashed") +
    ggplot2::scale_x_continuous(labels = big) +
    ggplot2::labs(
      title = reservoir_title(held),
      subtitle = "Dashed: what is expected",
      x = "row of the stream",
      y = "sampled rows up to it"
    )
}
