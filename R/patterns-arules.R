#' Convert to and from arules
#'
#' `as_arules()` turns baskets, itemsets and rules into the `transactions`, `itemsets` and `rules`
#' of the arules package, for example to use its further measures or arulesViz. `as_patterns()`
#' turns its itemsets and rules into lode's; for its transactions, use [as_baskets()].
#'
#' @param x For `as_arules()`, baskets, itemsets or rules of lode. For `as_patterns()`, `itemsets`
#'   or `rules` of arules that still have their support (rules also their confidence and lift) and
#'   their number of transactions. Other measures are not carried over.
#' @return An object of the matching class.
#' @concept Assoziationsregeln
#' @examplesIf requireNamespace("arules", quietly = TRUE)
#' rules <- mine_rules(shop_baskets, support = 0.05, confidence = 0.6)
#' theirs <- as_arules(rules)
#' theirs
#' as_patterns(theirs)
#' @export
as_arules <- function(x) {
  if (missing(x) || !inherits(x, c("lode_baskets", "lode_patterns"))) {
    stop_lode("{.arg x} must be baskets, itemsets or rules of lode.")
  }
  check_unordered(x)
  need_package("arules")
  fields <- current(x)
  if (inherits(x, "lode_baskets")) {
    transactions <- methods::as(item_matrix(fields, fields), "transactions")
    if (!is.null(fields$ids)) {
      arules::transactionInfo(transactions) <- data.frame(transactionID = fields$ids)
    }
    return(transactions)
  }
  sides <- lapply(stats::setNames(nm = sides_of(x)), function(side) {
    item_matrix(call_on_side(core_list_sets, x, side), fields)
  })
  measures <- c("support", if (length(sides) == 2) c("confidence", "coverage", "lift"), "count")
  baskets <- fields$tree$count[1]
  info <- list(
    ntransactions = baskets,
    support = fields$about[["min_count"]] / baskets,
    confidence = fields$about[["confidence"]]
  )
  new_arules(
    paste0(unit_of(x), "s"),
    c(
      sides,
      list(
        quality = new_table(mget(measures, pattern_columns(x))),
        info = info[lengths(info) > 0]
      )
    )
  )
}

new_arules <- function(class, slots, package = "arules") {
  do.call(methods::new, c(list(methods::getClass(class, where = asNamespace(package))), slots))
}

item_matrix <- function(sets, fields) {
  shape <- c(length(fields$labels), length(sets$offsets) - 1L)
  matrix <- new_arules(
    "itemMatrix",
    list(
      data = new_arules("ngCMatrix", list(i = sets$items, p = sets$offsets, Dim = shape), "Matrix"),
      itemInfo = fields[["item_info"]] %||% data.frame(labels = as.vector(fields$labels))
    )
  )
  order <- attr(fields$labels, "arules_order")
  if (is.null(order)) matrix else matrix[, order]
}

is_arules <- function(x, class) {
  if (!isS4(x) || !identical(attr(class(x), "package"), "arules")) {
    return(FALSE)
  }
  need_package("arules")
  methods::is(x, class)
}

arules_baskets <- function(x) {
  info <- arules::itemInfo(x)
  labels <- as.character(info$labels)
  check_item_names(labels)
  sizes <- diff(x@data@p)
  ids <- x@itemsetInfo[["transactionID"]]
  baskets <- new_baskets(
    rep.int(seq_along(sizes), sizes),
    x@data@i + 1L,
    labels,
    length(sizes),
    ids = if (!is.null(ids)) value_labels(ids),
    item_info = if (ncol(info) > 1) info
  )
  baskets <- current(baskets)
  baskets$labels <- with_arules_order(code_labels(labels))
  new_result(baskets, "lode_baskets")
}

# arules compares sets by the places of their items, so the labels remember the order that it had.
with_arules_order <- function(coding) {
  structure(coding$labels, arules_order = if (is.unsorted(coding$codes)) unique(coding$codes))
}

#' @rdname as_arules
#' @export
as_patterns <- function(x) {
  rules <- !missing(x) && is_arules(x, "rules")
  if (!rules && (missing(x) || !is_arules(x, "itemsets"))) {
    stop_lode("{.arg x} must be itemsets or rules of the arules package.")
  }
  counts <- arules_counts(x, rules)
  sides <- if (rules) list(lhs = x@lhs, rhs = x@rhs) else list(items = x@items)
  coding <- code_labels(arules::itemLabels(sides[[1]]))
  tree <- list(parent = 0L, item = 0L, count = counts$baskets)
  fields <- list()
  # Each set becomes a chain of nodes of its own.
  for (side in names(sides)) {
    data <- sides[[side]]@data
    sizes <- diff(data@p)
    before <- length(tree$parent) - 1L
    parent <- replace(before + seq_along(data@i) - 1L, data@p[which(sizes > 0)] + 1L, 0L)
    count <- replace(integer(length(parent)), data@p[-1][sizes > 0], counts[[side]][sizes > 0])
    tree <- Map(c, tree, list(parent, coding$codes[data@i + 1L] - 1L, count))
    fields[[side]] <- (before + data@p[-1]) * (sizes > 0)
  }
  new_patterns(
    c(list(tree = tree), fields, if (rules) counts["count"]),
    with_arules_order(coding),
    list()
  )
}

# The counts behind the measures of arules.
arules_counts <- function(x, rules) {
  quality <- arules::quality(x)
  baskets <- arules::info(x)$ntransactions
  needed <- c("support", if (rules) c("confidence", "lift"))
  if (is.null(baskets) || (length(x) > 0 && !all(needed %in% names(quality)))) {
    stop_lode("{.arg x} must have {needed} in its quality, and ntransactions in its info.")
  }
  whole <- function(share) {
    count <- share * baskets
    if (!isTRUE(all(abs(count - round(count)) < 1e-4 & count > 0.5))) {
      stop_lode("The measures of {.arg x} do not come from counts of {big(baskets)} transactions.")
    }
    as.integer(round(count))
  }
  list(
    baskets = as.integer(baskets),
    items = whole(quality$support),
    count = whole(quality$support),
    lhs = if (rules) whole(quality$support / quality$confidence),
    rhs = if (rules) whole(quality$confidence / quality$lift)
  )
}
