#' Hierarchies of items
#'
#' `as_taxonomy()` describes which category each item belongs to, and each category in turn.
#' `roll_up()` replaces the items of baskets by their categories on one level; a basket holds each
#' category once.
#'
#' Levels count from the top: level 1 has the broadest categories. A name may occur on several
#' levels. Where such levels are mined together, the category is written with its level, as in
#' `sausage [level2]`.
#'
#' @param x For `as_taxonomy()`, one of these; for `roll_up()`, baskets or anything that
#'   [as_baskets()] takes.
#'   * A data frame with the items in its first column, their categories in the second, and ever
#'     broader ones after it. The column names name the levels.
#'   * A data frame with the columns `child` (any name, if there are only two) and `parent`, or a
#'   character vector of parents that is
#'     named by their children. Branches may then differ in depth.
#'   * `transactions` of the arules package, or baskets made from them, whose item information has
#'     columns such as `level2` and `level1`.
#' @param level A level's name (a string) or number.
#' @param taxonomy Anything that `as_taxonomy()` takes. `NULL` takes the hierarchy that came with
#'   `x`.
#' @param ... Must be empty.
#' @return `as_taxonomy()` returns an object of class `lode_taxonomy`; `as.data.frame()` gives each
#'   item's and category's `name`, `level` and `parent`, and `plot()` a ggplot of the tree.
#'   `roll_up()` returns baskets; an item above the level stays as it is.
#' @seealso [mine_level_rules()]
#' @concept Hierarchieebenen
#' @concept Taxonomie
#' @examples
#' shelves <- as_taxonomy(shop_items[c("item", "shelf", "section")])
#' shelves
#' roll_up(shop_baskets, "shelf", shelves)
#' @export
as_taxonomy <- function(x) {
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  if (inherits(x, "lode_taxonomy")) {
    return(x)
  }
  x <- taxonomy_table(x)
  edges <- match(c("child", "parent"), tolower(names(x)))
  if (ncol(x) == 2 && !is.na(edges[2])) {
    edges[1] <- 3 - edges[2]
  }
  columns <- lapply(as.list(x)[if (anyNA(edges)) TRUE else edges], function(column) {
    labels <- value_labels(column)
    replace(labels, !is.na(labels), normal_text(labels[!is.na(labels)]))
  })
  new_result(
    if (anyNA(edges)) path_taxonomy(columns) else edge_taxonomy(columns[[1]], columns[[2]]),
    "lode_taxonomy"
  )
}

taxonomy_table <- function(x) {
  if (isS4(x) || inherits(x, "lode_baskets")) {
    x <- own_hierarchy(as_baskets(x))
  }
  if (is.character(x) && !is.null(names(x))) {
    x <- data.frame(child = names(x), parent = unname(x))
  }
  if (!is.data.frame(x) || ncol(x) < 2 || nrow(x) == 0) {
    stop_lode("A taxonomy must be a data frame of items and their categories, not {describe(x)}.")
  }
  x
}

own_hierarchy <- function(x) {
  info <- current(x)[["item_info"]]
  levels <- grep("^level[0-9]+$", names(info), value = TRUE)
  if (length(levels) == 0) {
    stop_lode("The baskets bring no hierarchy with them. Give a {.arg taxonomy}.")
  }
  # The level with more categories is the lower one.
  sizes <- vapply(info[levels], function(column) length(unique(column)), 1)
  cbind(item = as.vector(current(x)$labels), info[levels[order(-sizes)]])
}

refuse_two_parents <- function(children, parents) {
  pairs <- unique(new_table(list(child = children, parent = parents)))
  twice <- pairs$child[duplicated(pairs$child)]
  if (length(twice) > 0) {
    stop_lode(c(
      paste(
        "{quoted(twice[1])} has several parents:",
        "{some(quoted(pairs$parent[pairs$child == twice[1]]))}."
      ),
      i = "In a taxonomy it can have one. Give different things different names."
    ))
  }
}

# A taxonomy has, for each node, its `name`, `level`, `parent` (a place, or NA) and whether it is an
# `item`; and the `level_names`.
path_taxonomy <- function(columns) {
  columns <- rev(columns)
  nodes <- list(name = character(), level = integer(), parent = integer())
  above <- rep(NA_integer_, length(columns[[1]]))
  for (level in seq_along(columns)) {
    names <- columns[[level]]
    gap <- which(is.na(names) | !nzchar(names))
    if (length(gap) > 0) {
      stop_lode("Row {gap[1]} of the taxonomy has no {quoted(names(columns)[level])}.")
    }
    if (level > 1) {
      refuse_two_parents(names, columns[[level - 1]])
    }
    first <- !duplicated(names)
    places <- length(nodes$name) + match(names, names[first])
    nodes <- Map(c, nodes, list(names[first], rep(level, sum(first)), above[first]))
    above <- places
  }
  c(nodes, list(item = nodes$level == length(columns), level_names = names(columns)))
}

edge_taxonomy <- function(children, parents) {
  if (anyNA(children)) {
    stop_lode("Row {which(is.na(children))[1]} of the taxonomy has no child.")
  }
  linked <- !is.na(parents) & nzchar(parents)
  refuse_two_parents(children[linked], parents[linked])
  name <- unique(c(parents[linked], children))
  parent <- match(parents[linked], name)[match(name, children[linked])]
  level <- ifelse(is.na(parent), 1L, NA_integer_)
  repeat {
    reached <- is.na(level) & !is.na(level[parent])
    if (!any(reached)) {
      break
    }
    level[reached] <- level[parent[reached]] + 1L
    if (max(level, na.rm = TRUE) > 100) {
      stop_lode("A taxonomy may have 100 levels.", class = "lode_error_limit")
    }
  }
  if (anyNA(level)) {
    node <- which(is.na(level))[1]
    for (step in seq_along(name)) {
      node <- parent[node]
    }
    stop_lode("The taxonomy has a cycle: {quoted(name[node])} is its own ancestor.")
  }
  # A basket may hold any node, since all names differ.
  list(
    name = name,
    level = level,
    parent = parent,
    item = rep(TRUE, length(name)),
    level_names = paste0("level", seq_len(max(level)))
  )
}

find_levels <- function(levels, taxonomy, arg) {
  places <- if (is.character(levels)) {
    match(levels, taxonomy$level_names)
  } else if (is.numeric(levels)) {
    match(levels, seq_along(taxonomy$level_names))
  }
  if (length(places) == 0 || anyNA(places) || anyDuplicated(places) > 0) {
    stop_lode(
      paste(
        "{.arg {arg}} must name or number levels, each once.",
        "From the top, they are {toString(taxonomy$level_names)}."
      )
    )
  }
  places
}

# The node of each item of the baskets.
item_nodes <- function(labels, taxonomy) {
  nodes <- which(taxonomy$item)[match(labels, taxonomy$name[taxonomy$item])]
  if (anyNA(nodes)) {
    stop_lode("The taxonomy lacks these items: {some(quoted(labels[is.na(nodes)]))}.")
  }
  nodes
}

# The ancestors of nodes on a level; a node on or above that level stays.
ancestors_on <- function(nodes, level, taxonomy) {
  while (any(deep <- taxonomy$level[nodes] > level)) {
    nodes[deep] <- taxonomy$parent[nodes[deep]]
  }
  nodes
}

#' @rdname as_taxonomy
#' @export
roll_up <- function(x, level, taxonomy = NULL) {
  x <- as_baskets(x)
  taxonomy <- current(as_taxonomy(taxonomy %||% x))
  if (missing(level) || length(level) != 1) {
    stop_lode("{.arg level} must be one level.")
  }
  baskets <- current(x)
  nodes <- ancestors_on(
    item_nodes(baskets$labels, taxonomy),
    find_levels(level, taxonomy, "level"),
    taxonomy
  )
  new_baskets(
    rep.int(seq_along(x), diff(baskets$offsets)),
    baskets$items + 1L,
    taxonomy$name[nodes],
    length(x),
    baskets$ids
  )
}

#' @rdname as_taxonomy
#' @export
as.data.frame.lode_taxonomy <- function(x, ...) {
  nodes <- current(x)
  new_table(list(name = nodes$name, level = nodes$level, parent = nodes$name[nodes$parent]))
}

#' @export
print.lode_taxonomy <- function(x, ...) {
  nodes <- current(x)
  groups <- split(nodes$name, nodes$level)
  say("A taxonomy with ", counted(length(groups), "level"))
  print_rows(new_table(list(
    level = seq_along(groups),
    name = nodes$level_names,
    size = lengths(groups),
    members = clip_text(vapply(groups, some, "", 4), 50)
  )))
  invisible(x)
}

#' @rdname as_taxonomy
#' @export
plot.lode_taxonomy <- function(x, ...) {
  check_dots_empty(...)
  nodes <- current(x)
  shown <- nodes$level <= max(1, which(cumsum(tabulate(nodes$level)) <= 80))
  plot_tree(
    match(nodes$parent[shown], which(shown)),
    clip_text(nodes$name[shown], 24),
    sideways = TRUE
  ) +
    ggplot2::labs(
      title = "Taxonomy",
      caption = if (!all(shown)) "The lower levels are too large to draw."
    )
}
