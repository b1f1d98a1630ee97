#' Frequent, closed and maximal itemsets
#'
#' Finds the sets of items that enough baskets contain. A frequent set is *closed* if every superset
#' is in fewer baskets, and *maximal* if no superset is frequent. The maximal sets determine which
#' sets are frequent; the closed sets also determine their counts.
#'
#' Thresholds are inclusive, the empty set is not listed, and there is no cap on length or time.
#' Closed and maximal sets are searched for directly, so they can be found where the frequent sets
#' are far too many to list.
#'
#' Up to 10,000 sets are listed by size and then by item. More are listed in the order of the
#' search, which is the same on every run.
#'
#' @param x Baskets, or anything that [as_baskets()] takes.
#' @param support A number from 0 to 1: the least share of baskets that must contain a set. The
#'   default is 0.1. A set must be in at least one basket.
#' @param min_count A whole number: the least number of baskets, in place of `support`.
#' @param target A string: `"frequent"`, `"closed"` or `"maximal"`.
#' @param algorithm A string. `"auto"` searches depth first, and keeps each conditional database as
#'   item lists where it is sparse and as bit vectors where it is dense.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param max_size A whole number or `Inf`: larger sets are left out. Closed and maximal still mean
#'   so among sets of any size.
#' @param limit A whole number, at most 1e9: with more results than this, the search stops with an
#'   error instead of exhausting the memory.
#' @return Itemsets: an object of class [`lode_itemsets`][lode_patterns].
#' @seealso [mine_rules()]; `vignette("association-rules", package = "lode")`.
#' @concept häufige Itemsets
#' @concept Closedness
#' @concept Warenkorbanalyse
#' @examples
#' baskets <- strsplit(c("125", "24", "23", "124", "13", "23", "13", "1235", "123"), "")
#' mine_itemsets(baskets, min_count = 2)
#' as.data.frame(mine_itemsets(baskets, min_count = 2, target = "maximal"))
#'
#' plot(mine_itemsets(shop_baskets, support = 0.05))
#' @export
mine_itemsets <- function(
  x,
  support = NULL,
  min_count = NULL,
  target = "frequent",
  algorithm = "auto",
  ...,
  max_size = Inf,
  limit = 2e7
) {
  check_dots_empty(...)
  check_choice(algorithm, "auto")
  x <- as_baskets(x)
  options <- list(
    min_count = least_count(support, min_count, length(x)),
    target = check_choice(target, c("frequent", "closed", "maximal")),
    max_size = check_count(max_size, infinite = TRUE),
    limit = check_limit(limit)
  )
  advice <- c(
    itemsets = switch(
      target,
      frequent = "set `max_size`, or mine with `target = \"closed\"` or `\"maximal\"`",
      closed = "set `max_size`, or mine with `target = \"maximal\"`",
      maximal = "use fewer items"
    )
  )
  baskets <- current(x)
  found <- call_core(
    core_itemsets,
    baskets,
    options,
    label = "Mining itemsets",
    on_limit = refuse_patterns(limit, advice)
  )
  about <- list(target = target, min_count = options$min_count, max_size = options$max_size)
  in_reading_order(new_patterns(found, baskets$labels, about))
}
