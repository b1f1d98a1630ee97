# The steps of the itemset algorithms, as tables.

fates <- c(
  "frequent",
  "infrequent",
  "a subset is missing",
  "its bucket is too light",
  "cut by the constraint"
)

# The core's lists of items become text. Their order is kept only where it is the point.
itemsets_trace <- function(raw, labels, about) {
  spell <- function(lists, ordered = FALSE) {
    vapply(
      lists,
      function(items) paste0("{", toString(labels[if (ordered) items else sort(items)]), "}"),
      ""
    )
  }
  tables <- lapply(raw, function(table) {
    for (name in intersect(
      names(table),
      c("items", "missing", "suffix", "head", "tail", "extensions", "always_with")
    )) {
      table[[name]] <- spell(table[[name]])
    }
    if (!is.null(table[["item"]])) {
      table$item <- labels[table$item]
    }
    table
  })
  if (!is.null(raw$paths)) {
    tables$paths$path <- spell(raw$paths$path, ordered = TRUE)
  }
  if (!is.null(raw$hash_tree)) {
    tables$hash_tree$path <- vapply(raw$hash_tree$path, paste, "", collapse = " ")
  }
  if (!is.null(raw$candidates$fate)) {
    tables$candidates <- apriori_candidates(tables$candidates, raw)
  }
  if (!is.null(raw$candidates$border)) {
    tables$border <- negative_border(tables$candidates, raw$candidates$items)
  }
  main <- raw$candidates$items %||% raw$branches$items
  first <- intersect(c("candidates", "groups", "branches", "partitions", "nodes"), names(tables))
  new_trace(
    lapply(tables[union(first, names(tables))], new_table),
    "lode_itemsets_trace",
    list(
      algorithm = about$effort$algorithm,
      min_count = about$min_count,
      sets = lapply(main, function(items) labels[sort(items)])
    )
  )
}

apriori_candidates <- function(table, raw) {
  table$count[table$fate > 2] <- NA
  table$missing[table$fate != 3] <- NA
  table$fate <- fates[table$fate]
  table$bucket[!table$level %in% raw$buckets$level] <- NA
  table[c("level", "items", "count", "fate", "missing", if (!is.null(raw$buckets)) "bucket")]
}

# The infrequent sets all of whose subsets of one item less are frequent.
negative_border <- function(table, sets) {
  key <- function(set) paste(sort(set), collapse = " ")
  frequent <- c("", vapply(sets[table$frequent], key, ""))
  minimal <- vapply(
    sets,
    function(set) all(vapply(seq_along(set), function(i) key(set[-i]), "") %in% frequent),
    NA
  )
  lapply(table[c("items", "count")], `[`, minimal & !table$frequent)
}

#' @rdname trace_steps
#' @export
print.lode_itemsets_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  about <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  say("Steps of ", algorithm_names[[about$algorithm]], ", with a least count of ", about$min_count)
  show <- function(heading, table) {
    if (NROW(table) == 0) {
      return()
    }
    cat("\n")
    say(heading)
    print_rows(table[!vapply(table, function(column) all(is.na(column)), NA)], n)
  }
  switch(
    about$algorithm,
    apriori = ,
    dhp = print_levels(steps, show),
    sampling = print_sampling(steps, show),
    apriori_b = for (scan in unique(steps$groups$scan)) {
      show(
        paste0(
          "Scan ",
          scan,
          ": the count of head and tail together, and the frequent extensions of the head"
        ),
        rows_with(steps$groups, "scan", scan)
      )
    },
    eclat = show(
      "Depth first: each set, the items that are in all its baskets, and its other extensions",
      steps$branches
    ),
    print_fp_trees(steps, show)
  )
  invisible(x)
}

# The rows with one value in a column, without that column.
rows_with <- function(table, column, value) {
  if (!is.null(table)) table[table[[column]] == value, names(table) != column, drop = FALSE]
}

print_levels <- function(steps, show) {
  for (level in unique(steps$candidates$level)) {
    candidates <- rows_with(steps$candidates, "level", level)
    candidates <- candidates[order(candidates$items, method = "radix"), ]
    lacking <- !is.na(candidates$missing)
    candidates$fate[lacking] <- paste("pruned:", candidates$missing[lacking], "is missing")
    candidates$missing <- NULL
    show(paste("Buckets for level", level), rows_with(steps$buckets, "level", level))
    show(paste("Level", level, "candidates"), candidates)
    show(paste("Hash tree for level", level), rows_with(steps$hash_tree, "level", level))
    frequent <- candidates$items[candidates$fate == "frequent"]
    say("Frequent on level ", level, ": ", if (length(frequent) > 0) some(frequent, 30) else "none")
  }
}

print_sampling <- function(steps, show) {
  say("The sample has the baskets ", some(steps$sample$basket, 30), ".")
  for (scan in unique(steps$candidates$scan)) {
    heading <- if (scan == 1) {
      "the sample's frequent sets and their negative border"
    } else {
      "the new border"
    }
    show(paste0("Scan ", scan, " counts ", heading), rows_with(steps$candidates, "scan", scan))
  }
  show("No set of the final negative border is frequent, so the result is exact", steps$border)
}

print_fp_trees <- function(steps, show) {
  show("Partitions, rarest item first", steps$partitions)
  for (suffix in unique(c(intersect("{}", steps$header$suffix), steps$paths$suffix))) {
    show(paste("Prefix paths of", suffix), rows_with(steps$paths, "suffix", suffix))
    header <- rows_with(steps$header, "suffix", suffix)
    if (NROW(header) == 0) {
      next
    }
    say(
      if (suffix == "{}") "FP-tree" else "Conditional tree",
      ", with the header table ",
      toString(paste0(header$item, ":", header$count))
    )
    nodes <- rows_with(steps$nodes, "suffix", suffix)
    depth <- layout_tree(replace(nodes$parent, nodes$parent == 0, NA))$depth
    writeLines(paste0(strrep("  ", depth + 1), encodeString(nodes$item), ":", nodes$count))
  }
}
