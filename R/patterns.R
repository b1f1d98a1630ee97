# What itemsets and rules share. Both hold a `tree` of sets (see src/core/patterns/set_tree.h), the
# `labels` of its items and `about`, the settings that produced them. An itemset is the node
# `items`; a rule is the nodes `lhs` and `rhs`, and a `count`.

new_patterns <- function(fields, labels, about) {
  kind <- if (is.null(fields[["items"]])) "lode_rules" else "lode_itemsets"
  new_result(c(fields, list(labels = labels, about = about)), c(kind, "lode_patterns"))
}

sides_of <- function(x) if (inherits(x, "lode_rules")) c("lhs", "rhs") else "items"

unit_of <- function(x) {
  if (inherits(x, "lode_rules")) {
    "rule"
  } else if (is_sequential(x)) {
    "pattern"
  } else {
    "itemset"
  }
}

check_patterns <- function(x, class = "lode_patterns", arg = deparse(substitute(x))) {
  if (missing(x) || !inherits(x, class)) {
    makers <- c(if (class != "lode_rules") "mine_itemsets()", "mine_rules()", "as_patterns()")
    stop_lode("{.arg {arg}} must be the result of one of {toString(makers)}.", makers = makers)
  }
}

# The one place where `support` or `min_count` becomes the least count.
least_count <- function(support, min_count, baskets, unit = "basket") {
  if (baskets == 0) {
    stop_lode("{.arg x} has no {unit}s.")
  }
  if (!is.null(support) && !is.null(min_count)) {
    stop_lode("Give {.arg support} or {.arg min_count}, not both.")
  }
  if (!is.null(min_count)) {
    return(as.integer(check_count(min_count)))
  }
  if (is.numeric(support) && isTRUE(support > 1)) {
    stop_lode(c(
      "{.arg support} is a share from 0 to 1, not {support}.",
      i = "For a number of {unit}s, use {.arg min_count}."
    ))
  }
  core_min_count(check_number(support %||% 0.1, 0, 1, arg = "support"), baskets)
}

# Nodes of the tree are integers, and twice as many as sets may be indexed.
check_limit <- function(limit) check_count(limit, max = 1e9)

refuse_patterns <- function(limit, advice) {
  function(unit) {
    stop_lode(
      c(
        if (unit == "items") {
          "The itemsets are so long that they take more memory than {.arg limit} allows."
        } else {
          "There are more than {big(limit)} {unit}."
        },
        i = "Raise {.arg support}, or {advice[[if (unit == 'rules') 'rules' else 'itemsets']]}.",
        i = "Or raise {.arg limit}, if there is memory for about 40 bytes each."
      ),
      class = "lode_error_limit"
    )
  }
}

# Few patterns are listed as one would write them down. Sorting many would cost more than mining.
in_reading_order <- function(x) {
  if (length(x) > 10000) {
    return(x)
  }
  ranks <- lapply(sides_of(x), function(side) side_ranks(x, side))
  x[do.call(order, c(ranks, method = "radix"))]
}

call_on_side <- function(core, x, side, ...) {
  fields <- current(x)
  call_core(core, fields, fields[[side]], ...)
}

side_ranks <- function(x, side) {
  call_on_side(if (is_sequential(x)) core_rank_words else core_rank_sets, x, side)
}

# How many of the items at the places `items` each set of a side holds.
side_size <- function(x, side, items = TRUE) {
  labels <- current(x)$labels # Sequential patterns list each label twice.
  call_on_side(core_weigh_sets, x, side, as.integer(labels %in% labels[items]))
}

# The same for several sides together.
count_held <- function(x, sides, items = TRUE) {
  Reduce(`+`, lapply(sides, side_size, x = x, items = items))
}

# An environment with the columns of `x`. Each is computed when it is first read.
pattern_columns <- function(x) {
  length(x) # Checks that the parts fit together.
  fields <- current(x)
  baskets <- as.double(fields$tree$count[1])
  columns <- new.env(parent = emptyenv())
  define <- function(name, value) delayedAssign(name, value, assign.env = columns)
  spell <- if (is_sequential(x)) core_spell_words else core_spell_sets
  lapply(sides_of(x), function(side) define(side, call_on_side(spell, x, side)))
  define("size", count_held(x, sides_of(x)))
  define("count", fields[["count"]] %||% call_on_side(core_set_counts, x, "items"))
  define("support", columns$count / baskets)
  if (inherits(x, "lode_rules")) {
    define_rule_measures(x, baskets, columns, define)
  }
  columns
}

# Products of counts are exact, so rules that tie in a measure are equal to the last bit.
define_rule_measures <- function(x, baskets, columns, define) {
  delayedAssign("left", as.double(call_on_side(core_set_counts, x, "lhs")))
  delayedAssign("right", call_on_side(core_set_counts, x, "rhs"))
  define("coverage", left / baskets)
  define("confidence", columns$count / left)
  define("lift", columns$count * baskets / (left * right))
  define("leverage", (columns$count * baskets - left * right) / baskets^2)
  define("conviction", {
    ratio <- left * (baskets - right) / (baskets * (left - columns$count))
    replace(ratio, right == baskets, 1)
  })
}

measures_of <- function(x) {
  c(
    "count",
    "support",
    if (inherits(x, "lode_rules")) c("confidence", "lift", "leverage", "conviction")
  )
}

# What `$`, subset() and sort() know: the columns of the data frame, and these.
all_columns_of <- function(x) {
  c(sides_of(x), measures_of(x), "size", if (inherits(x, "lode_rules")) "coverage")
}
