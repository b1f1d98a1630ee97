#' Use sequences
#'
#' Sequences behave like a list: they have `length()`, `names()`, `[`, `[[` and `as.list()`. In that
#' list a sequence is a character vector or, if any element of the data has several items, a list of
#' character vectors. The list has no times; the data frame has.
#'
#' @param x,object Sequences, from [as_sequences()] or [read_sequences()].
#' @param n A whole number: how many of the most frequent items to show.
#' @param ... Must be empty.
#' @return
#' * `as.data.frame()`: the event table, with `sequence`, `time` (a number) and `item`. An empty
#'   sequence has no row in it.
#' * `summary()` and `glance()`: a data frame of one row, with the numbers of `sequences`, `items`,
#'   `elements` and `entries`, and the `median_length` and `max_length` of a sequence in elements.
#' * `plot()`: a ggplot of the share of sequences that hold each item.
#' @name lode_sequences
#' @concept Sequenz
#' @concept Folge
#' @examples
#' visits <- as_sequences(strsplit(c("abab", "aabb", "babab", "acb"), ""))
#' visits
#' visits[[4]]
#' summary(visits)
#' plot(visits)
NULL

has_itemsets <- function(sequences) length(sequences$items) > length(sequences$times)

# Lists of `elements` (laid out like baskets), from `starts[i]` to `starts[i + 1]`. Unless `nested`,
# each element is one item, and a list is a vector.
list_elements <- function(starts, elements, labels, nested) {
  if (!nested) {
    return(list_sets(list(offsets = starts, items = elements$items), labels))
  }
  sets <- list_sets(elements, labels)
  list_sets(list(offsets = starts, items = seq_along(sets) - 1L), sets)
}

sequence_items <- function(x) {
  sequences <- current(x)
  item_table(sequences$labels, call_core(core_count_sequence_items, sequences), length(x))
}

#' @export
length.lode_sequences <- function(x) length(current(x)$starts) - 1L

#' @export
names.lode_sequences <- function(x) current(x)$ids

#' @export
`names<-.lode_sequences` <- function(x, value) {
  if (!is.null(value) && length(value) != length(x)) {
    stop_lode("There must be one name for each of the {counted(length(x), 'sequence')}.")
  }
  sequences <- current(x)
  sequences["ids"] <- list(if (!is.null(value)) value_labels(value))
  new_result(sequences, "lode_sequences")
}

#' @export
`[.lode_sequences` <- function(x, i, ...) {
  check_one_subscript(...)
  sequences <- current(x)
  chosen <- pick(i, length(x), sequences$ids)
  runs <- function(offsets, places) {
    sizes <- offsets[places + 1L] - offsets[places]
    list(offsets = c(0L, cumsum(sizes)), places = sequence(sizes, offsets[places] + 1L))
  }
  elements <- runs(sequences$starts, chosen)
  entries <- runs(sequences$offsets, elements$places)
  sequences[c("starts", "times", "offsets", "items", "ids")] <- list(
    elements$offsets,
    sequences$times[elements$places],
    entries$offsets,
    sequences$items[entries$places],
    sequences$ids[chosen]
  )
  new_result(sequences, "lode_sequences")
}

#' @export
`[[.lode_sequences` <- function(x, i, ...) {
  one <- only_element(x[i, ...])
  if (has_itemsets(current(x))) as.list(one) else one
}

#' @export
as.list.lode_sequences <- function(x, ...) {
  sequences <- current(x)
  lists <- list_elements(sequences$starts, sequences, sequences$labels, has_itemsets(sequences))
  stats::setNames(lists, sequences$ids)
}

#' @export
str.lode_sequences <- function(object, ...) str_sets(object, "sequence")

#' @rdname lode_sequences
#' @export
as.data.frame.lode_sequences <- function(x, ...) {
  sequences <- current(x)
  sizes <- diff(sequences$offsets)
  new_table(list(
    sequence = rep.int(rep.int(sequences$ids %||% seq_along(x), diff(sequences$starts)), sizes),
    time = rep.int(sequences$times, sizes),
    item = sequences$labels[sequences$items + 1L]
  ))
}

#' @rdname lode_sequences
#' @export
print.lode_sequences <- function(x, ..., n = 5) {
  sequences <- current(x)
  items <- sequence_items(x)
  say(counted(length(x), "sequence"), " with ", counted(nrow(items), "different item"))
  if (length(sequences$times) > 0) {
    sizes <- diff(sequences$starts)
    widest <- max(diff(sequences$offsets))
    clocks <- c(
      position = "the position",
      number = "as given",
      days = "in days",
      secs = "in seconds"
    )
    say(
      paste0("A sequence has ", min(sizes), " to ", big(max(sizes)), " elements, "),
      paste0(short(mean(sizes)), " on average, of ", if (widest > 1) "up to "),
      paste0(counted(widest, "item"), " each. Time is ", clocks[[sequences$clock]], ". "),
      "In the most sequences:"
    )
    print_rows(items, check_count(n, 0, infinite = TRUE))
  }
  invisible(x)
}

#' @rdname lode_sequences
#' @export
glance.lode_sequences <- function(x, ...) {
  check_dots_empty(...)
  sequences <- current(x)
  sizes <- diff(sequences$starts)
  new_table(list(
    sequences = length(x),
    items = length(sequences$labels),
    elements = length(sequences$times),
    entries = length(sequences$items),
    median_length = stats::median(sizes),
    max_length = max(sizes, 0L)
  ))
}

#' @rdname lode_sequences
#' @export
summary.lode_sequences <- function(object, ...) glance(object, ...)

#' @rdname lode_sequences
#' @export
plot.lode_sequences <- function(x, ..., n = 20) {
  check_dots_empty(...)
  plot_item_frequency(sequence_items(x), check_count(n), length(x), "sequence")
}
