#' Frequent, closed and maximal itemsets
#'
#' Finds the sets of items that enough baskets contain. A frequent set is *closed* if every superset
#' is in fewer baskets, and *maximal* if no superset is frequent. The maximal sets determine which
#' sets are frequent; the closed sets also determine their counts.
#'
#' Thresholds are inclusive, the empty set is not listed, and there is no cap on length or time.
#' The default algorithm searches for closed and maximal sets directly, so it finds them where the
#' frequent sets are far too many to list.
#'
#' Up to 10,000 sets are listed by size and then by item. More are listed in the order of the
#' search, which is the same on every run.
#'
#' @section Algorithms:
#' All give the same sets. [glance()] reports their `scans` of all baskets, and the `candidates`
#' whose count they took. Only `"eclat"` finds closed sets directly, and it and `"apriori_b"`
#' maximal ones; the others pick them from the frequent sets, to which `limit` then applies.
#' * `"eclat"` searches depth first. It keeps each conditional database as item lists where it is
#'   sparse, and as bit vectors where it is dense.
#' * `"apriori"` goes level by level: it joins frequent sets, prunes the unions that have an
#'   infrequent subset, and counts the rest in one scan.
#' * `"dhp"` is Apriori with a hash filter. Each scan also hashes the baskets' subsets of the next
#'   size, and a candidate whose bucket is too light is not counted. The hash of `{x, y}`, with the
#'   items numbered from 1 in their sorted order, is `(10 x + y) %% buckets`; with ten or more
#'   items, a higher power of ten is used. A size with too many subsets to hash is counted without a
#'   filter.
#' * `"sampling"` (Toivonen) mines a sample at 0.8 times the support. One scan counts its sets and
#'   their negative border, and further scans follow only while the border has frequent sets.
#' * `"apriori_b"` tries to jump to maximal sets: it counts a head with its whole tail of possible
#'   extensions, and splits the group only if that fails.
#' * `"fpgrowth"` merges the baskets into a counted prefix tree, and recurses on each item's paths.
#' * `"projected"` partitions the baskets by their rarest item, mines each partition with FP-growth
#'   and passes its rest on. A partition whose tree could exceed `memory` is partitioned again.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables, and `plot()` these types:
#' * `"apriori"` and `"dhp"`: `candidates`, with each one's `count` and `fate`, and the `missing`
#'   subset that pruned it; `buckets`; `hash_tree`. Types `"lattice"`, `"buckets"` and
#'   `"hash_tree"`.
#' * `"sampling"`: the `sample`, the `candidates` of each scan and the final negative `border`. Type
#'   `"lattice"`.
#' * `"apriori_b"`: `groups`. Type `"groups"`.
#' * `"fpgrowth"` and `"projected"`: for each `suffix`, its prefix `paths` and the `header` and
#'   `nodes` of its tree; `partitions`. Type `"tree"`.
#' * `"eclat"`: `branches`. Type `"lattice"`.
#'
#' A trace is limited to 5,000 items in all baskets, and to 5,000 sets.
#'
#' @param x Baskets, or anything that [as_baskets()] takes.
#' @param support A number from 0 to 1: the least share of baskets that must contain a set. The
#'   default is 0.1. A set must be in at least one basket.
#' @param min_count A whole number: the least number of baskets, in place of `support`.
#' @param target A string: `"frequent"`, `"closed"` or `"maximal"`.
#' @param algorithm A string: `"auto"` or one of the *Algorithms*. `"auto"` is `"eclat"`, or with a
#'   trace `"apriori"`.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param max_size A whole number or `Inf`: larger sets are left out. Closed and maximal still mean
#'   so among sets of any size.
#' @param where An expression over the items' attributes that a result must satisfy, or `NULL`. See
#'   [constraint_properties()].
#' @param items A data frame of the items' attributes for `where`. `NULL` takes the item information
#'   that came with `x`.
#' @param push `TRUE` or `FALSE`: whether `where` narrows the search, or only filters its result.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @param counting A string, for `"apriori"` and `"dhp"`: `"prefix_tree"`, the default, or
#'   `"hash_tree"`. For up to 100 candidates, the hash tree has three branches, to which the items
#'   go in turn, and three candidates a leaf.
#' @param buckets A whole number, for `"dhp"`. The default is a prime near a quarter of the pairs in
#'   the baskets, between 7 and four million.
#' @param sample_size A whole number of baskets, for `"sampling"`. The default is a tenth of them,
#'   or as many more as it takes to expect a set at the threshold 50 times.
#' @param memory A number of bytes, for `"projected"`: the most for one FP-tree. The default is
#'   2^20.
#' @param limit A whole number, at most 1e9: with more results than this, the search stops with an
#'   error instead of exhausting the memory.
#' @return Itemsets: an object of class [`lode_itemsets`][lode_patterns].
#' @seealso [mine_rules()]; `vignette("association-rules", package = "lode")`.
#' @concept häufige Itemsets
#' @concept Closedness
#' @concept Hash-Baum
#' @concept Hash-Filter
#' @concept FP-Baum
#' @concept Stichprobe
#' @concept optimistische Verfeinerung
#' @concept Partitionierung
#' @concept Warenkorbanalyse
#' @examples
#' baskets <- strsplit(c("125", "24", "23", "124", "13", "23", "13", "1235", "123"), "")
#' mine_itemsets(baskets, min_count = 2)
#' as.data.frame(mine_itemsets(baskets, min_count = 2, target = "maximal"))
#'
#' trace_steps(mine_itemsets(baskets, min_count = 2, algorithm = "apriori", trace = TRUE))
#' plot(trace_steps(mine_itemsets(baskets, min_count = 2, algorithm = "fpgrowth", trace = TRUE)))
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
  where = NULL,
  items = NULL,
  push = TRUE,
  limit = 2e7,
  trace = FALSE,
  counting = NULL,
  buckets = NULL,
  sample_size = NULL,
  memory = NULL
) {
  check_dots_empty(...)
  x <- as_baskets(x)
  about <- list(
    target = names(check_choice(target, itemset_targets)),
    min_count = least_count(support, min_count, length(x)),
    max_size = check_count(max_size, infinite = TRUE)
  )
  check_choice(algorithm, c("auto", names(algorithm_names)))
  if (check_flag(trace)) {
    check_traceable(length(current(x)$items), 5000, "the number of items in all baskets")
  }
  if (algorithm == "auto") {
    algorithm <- if (trace) "apriori" else "eclat"
  }
  constraint <- as_constraint(if (!missing(where)) rlang::enquo(where), items, current(x), "items")
  given <- list(counting = counting, buckets = buckets, sample_size = sample_size, memory = memory)
  tuning <- itemset_tuning(algorithm, given, x, about$min_count)
  in_reading_order(find_itemsets(x, about, constraint, limit, check_flag(push), tuning, trace))
}

itemset_targets <- c("frequent", "closed", "maximal")

# In the order of the core's enum.
algorithm_names <- c(
  eclat = "Eclat",
  apriori = "Apriori",
  dhp = "DHP",
  sampling = "Toivonen's sampling",
  apriori_b = "Apriori-B",
  fpgrowth = "FP-growth",
  projected = "projected databases"
)

itemset_tuning <- function(algorithm = "eclat", given = list(), x = NULL, min_count = NULL) {
  users <- list(
    counting = c("apriori", "dhp"),
    buckets = "dhp",
    sample_size = "sampling",
    memory = "projected"
  )
  for (name in names(given)[lengths(given) > 0]) {
    if (!algorithm %in% users[[name]]) {
      stop_lode("{.arg {name}} applies only to the algorithm {.or {quoted(users[[name]])}}.")
    }
  }
  tuning <- list(
    algorithm = check_choice(algorithm, names(algorithm_names)),
    hash_tree = check_choice(
      given$counting %||% "prefix_tree",
      c("prefix_tree", "hash_tree"),
      "counting"
    ) ==
      2,
    buckets = 1,
    sample_size = 1,
    seed = 0,
    memory = check_number(given$memory %||% 2^20, min = 0, infinite = TRUE, arg = "memory")
  )
  if (algorithm == "dhp") {
    tuning$buckets <- check_count(given$buckets %||% default_buckets(x), max = 1e8, arg = "buckets")
  }
  if (algorithm == "sampling") {
    size <- given$sample_size %||% ceiling(length(x) * min(1, max(0.1, 50 / min_count)))
    tuning$sample_size <- check_count(size, max = length(x), arg = "sample_size")
    tuning$seed <- draw_seed()
  }
  tuning
}

# A prime near a quarter of the pairs in the baskets, which is 7 for the textbook's example.
default_buckets <- function(x) {
  buckets <- min(max(floor(sum(choose(diff(current(x)$offsets), 2)) / 4), 7), 4e6)
  while (any(buckets %% 2:floor(sqrt(buckets)) == 0)) {
    buckets <- buckets + 1
  }
  buckets
}

find_itemsets <- function(
  x,
  about,
  constraint,
  limit,
  push = TRUE,
  tuning = itemset_tuning(),
  trace = FALSE
) {
  limit <- min(check_limit(limit), if (trace) 5000)
  options <- c(
    list(target = match(about$target, itemset_targets), limit = limit, push = push, trace = trace),
    about[c("min_count", "max_size")],
    constraint[c("program", "required")],
    tuning
  )
  algorithm <- names(tuning$algorithm)
  advice <- if (trace) {
    "leave out `trace = TRUE`, which lowers the limit"
  } else if (algorithm != "eclat") {
    paste(
      "set `max_size`, or use `algorithm = \"auto\"`,",
      "which keeps no candidates and finds closed and maximal sets directly"
    )
  } else {
    switch(
      about$target,
      frequent = "set `max_size`, or mine with `target = \"closed\"` or `\"maximal\"`",
      closed = "set `max_size`, or mine with `target = \"maximal\"`",
      maximal = "use fewer items"
    )
  }
  baskets <- current(x)
  raw <- call_core(
    core_itemsets,
    baskets,
    options,
    label = "Mining itemsets",
    on_limit = refuse_patterns(limit, c(itemsets = advice))
  )
  about$where <- constraint[["text"]]
  about$effort <- c(list(algorithm = algorithm), raw$effort)
  if (trace) {
    raw$found$trace <- itemsets_trace(raw$trace, baskets$labels, about)
  }
  new_patterns(raw$found, baskets$labels, about)
}
