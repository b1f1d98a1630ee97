#' Itemsets and rules on several levels of a taxonomy
#'
#' Mines the items together with their categories (Han and Fu's multi-level rules). Each level has
#' its own threshold, since categories are more frequent than their items. An item or category takes
#' part only if it and its ancestors are frequent on their own levels. Support is always a share of
#' all baskets.
#'
#' Without `crossing`, the items of a pattern are all on one level. With it, a pattern may mix
#' levels, and its deepest item sets its threshold. An item says nothing new about its own category,
#' so patterns that hold both are left out unless you ask for them.
#'
#' @inheritParams mine_rules
#' @inheritParams as_taxonomy
#' @param x Baskets, or anything that [as_baskets()] takes.
#' @param support,min_count A number, or a numeric vector with one for each of `levels`, in their
#'   order or by name: the least share or number of baskets. Give one of the two; the default is a
#'   support of 0.1.
#' @param levels A vector of the names or numbers of the levels to mine, or `NULL` for all, from the
#'   top.
#' @param crossing `TRUE` or `FALSE`: whether a pattern may mix levels.
#' @param with_ancestors `TRUE` or `FALSE`: whether a mixed pattern may hold an item and its
#'   ancestor.
#' @return [Itemsets or rules][lode_patterns].
#' @concept Hierarchieebenen
#' @concept Level-Crossing
#' @concept Multi-Level-Regeln
#' @examples
#' shelves <- shop_items[c("item", "shelf", "section")]
#' mine_level_itemsets(shop_baskets, shelves, support = c(0.5, 0.3, 0.2))
#' mine_level_rules(shop_baskets, shelves, 0.1, 0.8, levels = c("shelf", "item"), crossing = TRUE)
#' @export
mine_level_rules <- function(
  x,
  taxonomy = NULL,
  support = NULL,
  confidence = 0.8,
  ...,
  min_count = NULL,
  levels = NULL,
  crossing = FALSE,
  with_ancestors = FALSE,
  min_lhs = 1,
  max_lhs = Inf,
  max_rhs = Inf,
  limit = 2e7
) {
  check_dots_empty(...)
  mine <- function(x, min_count, constraint) {
    find_rules(
      x,
      rule_settings(min_count, confidence, min_lhs, max_lhs, max_rhs),
      constraint,
      limit
    )
  }
  mine_levels(mine, x, taxonomy, support, min_count, levels, crossing, with_ancestors, limit)
}

#' @rdname mine_level_rules
#' @export
mine_level_itemsets <- function(
  x,
  taxonomy = NULL,
  support = NULL,
  ...,
  min_count = NULL,
  levels = NULL,
  crossing = FALSE,
  with_ancestors = FALSE,
  limit = 2e7
) {
  check_dots_empty(...)
  mine <- function(x, min_count, constraint) {
    find_itemsets(
      x,
      list(target = "frequent", min_count = min_count, max_size = Inf),
      constraint,
      limit
    )
  }
  mine_levels(mine, x, taxonomy, support, min_count, levels, crossing, with_ancestors, limit)
}

mine_levels <- function(
  mine,
  x,
  taxonomy,
  support,
  min_count,
  levels,
  crossing,
  with_ancestors,
  limit
) {
  if (check_flag(with_ancestors) > check_flag(crossing)) {
    stop_lode("{.arg with_ancestors} needs {.code crossing = TRUE}.")
  }
  x <- as_baskets(x)
  taxonomy <- current(as_taxonomy(taxonomy %||% x))
  levels <- find_levels(levels %||% seq_along(taxonomy$level_names), taxonomy, "levels")
  least <- level_counts(support, min_count, taxonomy$level_names[levels], length(x))[order(levels)]
  levels <- sort(levels)
  extended <- extend_baskets(x, taxonomy, levels)
  baskets <- current(extended)
  nodes <- baskets$item_info
  alive <- call_core(core_count_items, baskets) >= least[nodes$depth]
  for (depth in seq_along(levels)) {
    alive <- alive & (is.na(nodes$parent) | alive[nodes$parent])
  }

  parents <- if (crossing && !with_ancestors) replace(nodes$parent, is.na(nodes$parent), 0L)
  constraint <- as_constraint(NULL, NULL, baskets, NULL, parents)
  if (crossing) {
    found <- mine(keep_items(extended, alive), min(least), constraint)
    deepest <- integer(length(found))
    for (depth in seq_along(levels)) {
      deepest[count_held(found, sides_of(found), nodes$depth == depth) > 0] <- depth
    }
    parts <- list(found[found$count >= least[deepest]])
  } else {
    parts <- lapply(seq_along(levels), function(depth) {
      mine(keep_items(extended, alive & nodes$depth == depth), least[depth], constraint)
    })
  }
  if (sum(lengths(parts)) > limit) {
    refuse_patterns(limit, c(itemsets = "mine fewer levels"))("patterns")
  }
  about <- current(parts[[1]])$about
  about[c("min_count", "mined")] <- NULL
  work <- do.call(rbind, lapply(parts, glance))
  about$effort[c("scans", "candidates")] <- lapply(work[c("scans", "candidates")], sum)
  about$taxonomy <- list(
    min_count = stats::setNames(least, taxonomy$level_names[levels]),
    crossing = crossing,
    with_ancestors = with_ancestors
  )
  in_reading_order(bind_patterns(parts, about))
}

level_counts <- function(support, min_count, levels, baskets) {
  by_level <- function(given) {
    if (
      !length(given) %in% c(0, 1, length(levels)) ||
        !(is.null(names(given)) || setequal(names(given), levels))
    ) {
      stop_lode(
        paste(
          "Give one threshold, or one for each of the",
          "{counted(length(levels), 'level')}: {toString(levels)}."
        )
      )
    }
    if (is.null(names(given))) {
      rep(given, length.out = length(levels) * (length(given) > 0))
    } else {
      given[levels]
    }
  }
  vapply(
    seq_along(levels),
    function(level) least_count(by_level(support)[level], by_level(min_count)[level], baskets),
    1L
  )
}

# Baskets of the items' nodes on the given levels. Their item information has each node's `depth`
# among these levels, and the place of its `parent` among them.
extend_baskets <- function(x, taxonomy, levels) {
  baskets <- current(x)
  items <- item_nodes(baskets$labels, taxonomy)
  by_level <- lapply(levels, function(level) {
    nodes <- ancestors_on(items, level, taxonomy)
    replace(nodes, taxonomy$level[nodes] != level, NA)
  })
  used <- unique(stats::na.omit(unlist(by_level)))
  labels <- taxonomy$name[used]
  clash <- labels %in% labels[duplicated(labels)] & !taxonomy$item[used]
  labels[clash] <- sprintf(
    "%s [%s]",
    labels[clash],
    taxonomy$level_names[taxonomy$level[used[clash]]]
  )
  check_item_names(labels)
  codes <- unlist(lapply(by_level, function(nodes) match(nodes, used)[baskets$items + 1L]))
  owners <- rep.int(rep.int(seq_along(x), diff(baskets$offsets)), length(levels))
  extended <- current(new_baskets(owners[!is.na(codes)], codes[!is.na(codes)], labels, length(x)))

  used <- used[match(extended$labels, labels)]
  depth <- match(taxonomy$level[used], levels)
  parent <- rep(NA_integer_, length(used))
  for (own in seq_along(levels)[-1]) {
    parent[depth == own] <- match(ancestors_on(used[depth == own], levels[own - 1], taxonomy), used)
  }
  extended$item_info <- new_table(list(depth = depth, parent = parent))
  new_result(extended, "lode_baskets")
}

# The baskets without the other items; the labels stay.
keep_items <- function(x, keep) {
  baskets <- current(x)
  kept <- keep[baskets$items + 1L]
  baskets$offsets <- c(0L, cumsum(kept))[baskets$offsets + 1L]
  baskets$items <- baskets$items[kept]
  new_result(baskets, "lode_baskets")
}

# Joins patterns of one kind that were mined with the same labels and the same number of baskets.
bind_patterns <- function(parts, about) {
  sides <- sides_of(parts[[1]])
  whole <- current(parts[[1]])
  for (part in lapply(parts[-1], current)) {
    before <- length(whole$tree$item) - 1L
    shift <- function(nodes) nodes + before * (nodes > 0L)
    part$tree$parent <- shift(part$tree$parent)
    whole$tree <- Map(function(own, more) c(own, more[-1]), whole$tree, part$tree)
    whole[sides] <- Map(c, whole[sides], lapply(part[sides], shift))
    whole$count <- c(whole[["count"]], part[["count"]])
  }
  new_patterns(whole[setdiff(names(whole), c("labels", "about"))], whole$labels, about)
}
