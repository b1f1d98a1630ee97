#' Use baskets
#'
#' Baskets have `length()`, `lengths()`, `names()`, `[`, `[[`, `c()`, `unique()` and `unlist()`, as
#' a list of character vectors has. To loop over them with `for` or to change them, take
#' `as.list()`.
#'
#' @param x,object Baskets, from [as_baskets()] or [read_baskets()]. `count_items()` takes anything
#'   that [as_baskets()] takes.
#' @param n A whole number: how many of the most frequent items to show.
#' @param ... Must be empty.
#' @return
#' * `count_items()`: a data frame with each `item`, its `count` and its `support`, the most
#'   frequent first.
#' * `as.data.frame()`: the long form, with `basket` and `item`. An empty basket has no row in it.
#' * `summary()` and `glance()`: a data frame of one row, with the numbers of `baskets`, `items` and
#'   `entries`, the `median_size` and `max_size` of a basket, and how many baskets are `repeats` of
#'   an earlier one.
#' * `plot()`: a ggplot of the item frequencies.
#' @name lode_baskets
#' @concept Transaktion
#' @concept Warenkorb
#' @examples
#' shop_baskets
#' shop_baskets[[1]]
#' summary(shop_baskets)
#' head(count_items(shop_baskets))
#' plot(shop_baskets)
NULL

#' @rdname lode_baskets
#' @export
count_items <- function(x) {
  x <- as_baskets(x)
  baskets <- current(x)
  item_table(baskets$labels, call_core(core_count_items, baskets), length(x))
}

item_table <- function(labels, counts, total) {
  order <- order(-counts)
  new_table(list(item = labels[order], count = counts[order], support = counts[order] / total))
}

#' @export
length.lode_baskets <- function(x) length(current(x)$offsets) - 1L

#' @export
names.lode_baskets <- function(x) current(x)$ids

#' @export
`names<-.lode_baskets` <- function(x, value) {
  if (!is.null(value) && length(value) != length(x)) {
    stop_lode("There must be one name for each of the {counted(length(x), 'basket')}.")
  }
  baskets <- current(x)
  baskets["ids"] <- list(if (!is.null(value)) value_labels(value))
  new_result(baskets, "lode_baskets")
}

#' @export
`[.lode_baskets` <- function(x, i, ...) {
  check_one_subscript(...)
  baskets <- current(x)
  chosen <- pick(i, length(x), baskets$ids)
  sizes <- baskets$offsets[chosen + 1L] - baskets$offsets[chosen]
  baskets$items <- baskets$items[sequence(sizes, baskets$offsets[chosen] + 1L)]
  baskets$offsets <- c(0L, cumsum(sizes))
  baskets["ids"] <- list(baskets$ids[chosen])
  new_result(baskets, "lode_baskets")
}

#' @export
`[[.lode_baskets` <- function(x, i, ...) only_element(x[i, ...])

#' @export
as.list.lode_baskets <- function(x, ...) {
  baskets <- current(x)
  stats::setNames(list_sets(baskets, baskets$labels), baskets$ids)
}

#' @export
c.lode_baskets <- function(...) as_baskets(do.call(c, lapply(list(...), as.list)))

#' @export
str.lode_baskets <- function(object, ...) str_sets(object, "basket")

#' @rdname lode_baskets
#' @export
as.data.frame.lode_baskets <- function(x, ...) {
  baskets <- current(x)
  new_table(list(
    basket = rep.int(baskets$ids %||% seq_along(x), diff(baskets$offsets)),
    item = baskets$labels[baskets$items + 1L]
  ))
}

#' @rdname lode_baskets
#' @export
print.lode_baskets <- function(x, ..., n = 5) {
  sizes <- diff(current(x)$offsets)
  items <- count_items(x)
  say(counted(length(x), "basket"), " with ", counted(nrow(items), "different item"))
  if (length(x) > 0) {
    say(
      "A basket holds ",
      min(sizes),
      " to ",
      big(max(sizes)),
      " items, ",
      short(mean(sizes)),
      " on average. The most frequent:"
    )
    print_rows(items, check_count(n, 0, infinite = TRUE))
  }
  invisible(x)
}

#' @rdname lode_baskets
#' @export
glance.lode_baskets <- function(x, ...) {
  check_dots_empty(...)
  baskets <- current(x)
  sizes <- diff(baskets$offsets)
  new_table(list(
    baskets = length(x),
    items = length(baskets$labels),
    entries = length(baskets$items),
    median_size = stats::median(sizes),
    max_size = max(sizes, 0L),
    repeats = sum(duplicated(x))
  ))
}

#' @rdname lode_baskets
#' @export
summary.lode_baskets <- function(object, ...) glance(object, ...)

#' @rdname lode_baskets
#' @export
plot.lode_baskets <- function(x, ..., n = 20) {
  check_dots_empty(...)
  plot_item_frequency(count_items(x), check_count(n), length(x), "basket")
}

plot_item_frequency <- function(items, n, total, unit) {
  if (nrow(items) == 0) {
    stop_lode("There are no items to plot.")
  }
  top <- utils::head(items, n)
  plot_supports(top$item, top$support, unit) +
    ggplot2::labs(
      title = "Item frequency",
      subtitle = paste(
        nrow(top),
        "most frequent of",
        counted(nrow(items), "item"),
        "in",
        counted(total, unit)
      )
    )
}
