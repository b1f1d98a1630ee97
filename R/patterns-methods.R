#' Use itemsets and rules
#'
#' Itemsets and rules are stored as integers, and become text only when asked. They have `length()`,
#' `[`, `[[`, `head()` and `as.list()`, and `$` returns one column, such as `rules$lift`.
#'
#' @section Columns:
#' The data frame of itemsets has `items` (as text, `{a, b}`), `count` and `support`. That of rules
#' has `lhs`, `rhs` and the measures that [mine_rules()] defines. `$`, `subset()`, `sort()` and
#' `top_patterns()` also know `size`, the number of items, and for rules `coverage`, the support of
#' the left side.
#'
#' @param x,object Itemsets from [mine_itemsets()], or rules from [mine_rules()].
#' @param subset A logical expression in the columns. In it, `"milk" %in% lhs` asks whether that
#'   side holds the item, and `lhs %in% c("milk", "tea")` whether it holds any of them. `all()`
#'   around either asks for all, and `length(lhs)` counts. The same goes for `rhs`, and for `items`,
#'   which in a rule means both sides.
#' @param by A character vector of numeric columns; later ones break ties, and what still ties keeps
#'   its order. The default is `"support"` for itemsets, and confidence, then support for rules.
#' @param decreasing `TRUE` or `FALSE`: whether the largest values come first.
#' @param k A whole number: how many patterns to keep.
#' @param n A whole number: how many patterns to print.
#' @param ... Must be empty.
#' @return
#' * `subset()`, `sort()` and `top_patterns()`: patterns of the same class.
#' * `as.list()`: a character vector for each itemset, or a list of `lhs` and `rhs` for each rule.
#' * `as.data.frame()` and `tidy()`: a data frame with one row for each pattern.
#' * `summary()`: a data frame with the number of `patterns` of each `size`, and the range of their
#'   support.
#' * `glance()`: a data frame of one row, with the numbers of `patterns` and `baskets`, and the
#'   `algorithm`, `scans` and `candidates` of the search.
#' @seealso [plot.lode_patterns()], [drop_redundant()], [as_arules()].
#' @name lode_patterns
#' @aliases lode_itemsets lode_rules
#' @concept Assoziationsregeln
#' @examples
#' rules <- mine_rules(shop_baskets, support = 0.02, confidence = 0.5)
#' summary(rules)
#' subset(rules, "pasta" %in% lhs & lift > 4)
#' top_patterns(rules, 3, by = "lift")
#' as.data.frame(head(sort(rules), 3))
NULL

#' @export
length.lode_patterns <- function(x) {
  sizes <- lengths(current(x)[c(sides_of(x), if (inherits(x, "lode_rules")) "count")])
  if (any(sizes != sizes[1])) {
    stop_lode("The object is damaged: its parts differ in length.")
  }
  sizes[[1]]
}

#' @export
names.lode_patterns <- function(x) NULL

#' @export
`[.lode_patterns` <- function(x, i, ...) {
  check_one_subscript(...)
  fields <- current(x)
  chosen <- pick(i, length(x))
  sides <- sides_of(x)
  nodes <- unlist(lapply(fields[sides], `[`, chosen), use.names = FALSE)
  part <- call_core(core_extract_sets, fields, nodes)
  fields$tree <- part$tree
  for (s in seq_along(sides)) {
    fields[[sides[s]]] <- part$nodes[seq_along(chosen) + (s - 1) * length(chosen)]
  }
  fields$count <- fields[["count"]][chosen]
  if (length(chosen) != length(x)) {
    fields$about$mined <- fields$about[["mined"]] %||% length(x)
  }
  structure(fields, class = class(x))
}

#' @export
`[[.lode_patterns` <- function(x, i, ...) {
  if (is.character(i)) pattern_column(x, i) else only_element(x[i, ...])
}

#' @export
`$.lode_patterns` <- function(x, name) pattern_column(x, name)

pattern_column <- function(x, name) {
  pattern_columns(x)[[names(check_choice(name, all_columns_of(x), "column"))]]
}

# nolint start: object_name_linter.
#' @export
.DollarNames.lode_patterns <- function(x, pattern = "") {
  grep(pattern, all_columns_of(x), value = TRUE)
}
# nolint end

#' @export
str.lode_patterns <- function(object, ...) str_sets(object, unit_of(object))

#' @export
as.list.lode_patterns <- function(x, ...) {
  sides <- lapply(sides_of(x), function(side) {
    list_sets(call_on_side(core_list_sets, x, side), current(x)$labels)
  })
  pair_sides(sides)
}

pair_sides <- function(sides) {
  if (length(sides) == 1) {
    sides[[1]]
  } else {
    .mapply(list, list(lhs = sides[[1]], rhs = sides[[2]]), NULL)
  }
}

#' @rdname lode_patterns
#' @export
as.data.frame.lode_patterns <- function(x, ...) {
  # Numbers first: once millions of strings exist, every garbage collection has to visit them.
  columns <- mget(c(measures_of(x), sides_of(x)), pattern_columns(x))
  new_table(columns[c(sides_of(x), measures_of(x))])
}

#' @rdname lode_patterns
#' @export
print.lode_patterns <- function(x, ..., n = 10) {
  fields <- current(x)
  about <- fields$about
  baskets <- fields$tree$count[1]
  say(
    if (!is.null(about[["mined"]])) paste(big(length(x)), "of "),
    counted(
      about[["mined"]] %||% length(x),
      paste(c(about[["target"]], unit_of(x)), collapse = " ")
    ),
    " in ",
    counted(baskets, record_of(x))
  )
  if (length(c(about[["min_count"]], about[["taxonomy"]])) > 0) {
    say(paste(describe_mining(about, baskets), collapse = "; "), ".")
  }
  if (isTRUE(about[["effort"]]$algorithm != "eclat")) {
    work <- about$effort
    say(
      "By ",
      algorithm_names[[work$algorithm]],
      ": ",
      counted(work$scans, "scan"),
      ", ",
      counted(work$candidates, "candidate"),
      "."
    )
  }
  shown <- x[seq_len(min(check_count(n, 0, infinite = TRUE), length(x)))]
  table <- as.data.frame(shown)
  print_rows(table[setdiff(names(table), c("leverage", "conviction"))], total = length(x))
  invisible(x)
}

describe_mining <- function(about, baskets) {
  at_most <- function(name, where) {
    if (isTRUE(about[[name]] < Inf)) paste0("at most ", counted(about[[name]], "item"), where)
  }
  from <- function(name, side) {
    if (length(about[[name]]) > 0) paste(side, "side from", some(about[[name]], 3))
  }
  c(
    describe_threshold(about, baskets),
    if (!is.null(about[["confidence"]])) paste("confidence at least", percent(about$confidence)),
    if (isTRUE(about[["min_lhs"]] == 0)) "the left side may be empty",
    if (isTRUE(about[["min_lhs"]] > 1)) paste("at least", about$min_lhs, "items on the left"),
    at_most("max_size", ""),
    at_most("max_lhs", " on the left"),
    at_most("max_rhs", " on the right"),
    from("lhs", "left"),
    from("rhs", "right"),
    describe_sequence_mining(about),
    sprintf("where %s", about[["where"]]),
    sprintf("of the form %s", about[["template"]])
  )
}

describe_threshold <- function(about, baskets) {
  levels <- about[["taxonomy"]]
  if (is.null(levels)) {
    return(paste0(
      "Count at least ",
      big(about$min_count),
      " (",
      percent(about$min_count / baskets),
      ")"
    ))
  }
  c(
    paste("Count at least", toString(paste(big(levels$min_count), "on", names(levels$min_count)))),
    if (levels$crossing) "levels may mix" else "each pattern is on one level",
    if (levels$crossing && !levels$with_ancestors) "no item stands with its own ancestor"
  )
}

#' @rdname lode_patterns
#' @export
glance.lode_patterns <- function(x, ...) {
  check_dots_empty(...)
  fields <- current(x)
  work <- fields$about[["effort"]] %||%
    list(algorithm = NA_character_, scans = NA_real_, candidates = NA_real_)
  new_table(c(list(patterns = length(x), baskets = fields$tree$count[1]), work))
}

#' @rdname lode_patterns
#' @export
summary.lode_patterns <- function(object, ...) {
  check_dots_empty(...)
  columns <- pattern_columns(object)
  groups <- split(columns$support, columns$size)
  new_table(list(
    size = as.integer(names(groups)),
    patterns = lengths(groups, use.names = FALSE),
    min_support = vapply(groups, min, 1, USE.NAMES = FALSE),
    max_support = vapply(groups, max, 1, USE.NAMES = FALSE)
  ))
}
