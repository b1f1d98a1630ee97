# The steps of the itemset algorithms, as pictures.

#' @rdname trace_steps
#' @param suffix A character vector: the items whose conditional FP-tree to draw. The default is the
#'   first tree.
#' @param level A whole number: the level whose buckets or hash tree to draw.
#' @export
plot.lode_itemsets_trace <- function(x, ..., type = NULL, suffix = NULL, level = 2) {
  check_dots_empty(...)
  steps <- current(x)
  about <- attr(x, "data")
  tables <- c(
    lattice = "candidates",
    lattice = "branches",
    groups = "groups",
    tree = "nodes",
    buckets = "buckets",
    hash_tree = "hash_tree"
  )
  types <- names(tables)[tables %in% names(steps)]
  if (length(types) == 0) {
    stop_lode("This trace has nothing to draw. Mine with a lower threshold.")
  }
  picture <- switch(
    names(check_choice(type %||% types[1], types, "type")),
    lattice = plot_candidates(steps, about$sets),
    groups = plot_groups(steps$groups, about$min_count),
    tree = plot_fp_tree(steps, suffix),
    buckets = plot_buckets(on_level(steps$buckets, level), about$min_count),
    hash_tree = plot_hash_tree(on_level(steps$hash_tree, level))
  )
  picture +
    ggplot2::labs(
      caption = paste0(algorithm_names[[about$algorithm]], "; least count ", about$min_count)
    )
}

on_level <- function(table, level) {
  if (!check_count(level) %in% table$level) {
    stop_lode("{.arg level} must be one of {toString(unique(table$level))}.")
  }
  rows_with(table, "level", level)
}

plot_candidates <- function(steps, sets) {
  table <- steps$candidates %||% steps$branches
  kind <- if (!is.null(table[["border"]])) {
    paste0(
      ifelse(table$border, "border, ", "sampled, "),
      ifelse(table$frequent, "frequent", "infrequent")
    )
  } else {
    table[["fate"]] %||% rep("frequent", nrow(table))
  }
  colours <- stats::setNames(
    palette_pale[c("blue", "orange", "grey", "pink", "white", "blue", "grey", "pink", "orange")],
    c(fates, paste0(rep(c("sampled, ", "border, "), each = 2), c("frequent", "infrequent")))
  )
  rows <- order(table$items, method = "radix")
  plot_lattice(
    sets[rows],
    table$count[rows],
    factor(kind[rows], intersect(names(colours), kind)),
    colours
  ) +
    ggplot2::labs(title = "The sets that were considered")
}

plot_groups <- function(groups, min_count) {
  bare <- function(text) substr(text, 2, nchar(text) - 1)
  # A group comes from the one whose head is its own, less the last item.
  parent <- vapply(
    seq_len(nrow(groups)),
    function(g) {
      heads <- bare(groups$head)
      which(
        groups$scan == groups$scan[g] - 1 &
          (heads == "" | startsWith(heads[g], paste0(heads, ", ")))
      )[1]
    },
    1L
  )
  outcome <- ifelse(groups$count >= min_count, "frequent", "refined")
  plot_tree(
    parent,
    paste0(
      clip_text(paste(groups$head, "+", groups$tail), 40),
      "\n",
      outcome,
      " (",
      groups$count,
      ")"
    ),
    sideways = TRUE
  ) +
    ggplot2::labs(
      title = "Heads and tails",
      subtitle = "Each scan, from left to right, tries the whole group first"
    )
}

plot_fp_tree <- function(steps, suffix) {
  known <- unique(steps$nodes$suffix)
  wanted <- if (is.null(suffix)) {
    known[1]
  } else {
    paste0("{", toString(code_labels(value_labels(suffix))$labels), "}")
  }
  if (!wanted %in% known) {
    stop_lode("There is no tree for {wanted}. There are trees for {some(known, 10)}.")
  }
  nodes <- rows_with(steps$nodes, "suffix", wanted)
  header <- rows_with(steps$header, "suffix", wanted)
  label <- function(table) paste0(clip_text(table$item, 14), ":", table$count)
  with_header <- function(places) {
    rows <- nrow(header)
    table <- new_table(list(
      x = rep(-0.5, rows),
      y = min(places$y) * seq_len(rows) / rows,
      label = label(header)
    ))
    all <- rbind(table, places[-1, ])
    chain <- order(match(c(header$item, nodes$item), header$item), all$x)
    linked <- which(chain[-1] > rows)
    list(
      geom_edges(
        all,
        chain[linked],
        chain[linked + 1],
        palette_lode[["orange"]],
        linetype = "dashed"
      ),
      ggplot2::geom_label(
        ggplot2::aes(label = .data$label),
        table,
        fill = palette_pale[["orange"]],
        size = 3.2
      )
    )
  }
  plot_tree(c(NA, nodes$parent + 1), c("root", label(nodes)), beneath = with_header) +
    ggplot2::labs(
      title = if (wanted == "{}") "FP-tree" else paste("Conditional FP-tree of", wanted),
      subtitle = "The header table, on the left, links the nodes of each item"
    )
}

plot_buckets <- function(buckets, min_count) {
  buckets$kind <- ifelse(buckets$count >= min_count, "may be frequent", "cannot be frequent")
  start_plot(buckets, ggplot2::aes(.data$bucket, .data$count, fill = .data$kind)) +
    ggplot2::geom_col() +
    ggplot2::geom_hline(yintercept = min_count, linetype = "dashed") +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::scale_fill_manual(
      "its sets",
      values = c(
        "may be frequent" = palette_lode[["blue"]],
        "cannot be frequent" = palette_lode[["orange"]]
      )
    ) +
    ggplot2::labs(title = "Hash buckets", y = "subsets of baskets")
}

plot_hash_tree <- function(leaves) {
  steps <- strsplit(leaves$path, " ")
  prefixes <- unlist(lapply(steps, function(path) {
    vapply(seq_along(path), function(i) paste(path[seq_len(i)], collapse = " "), "")
  }))
  paths <- c("", unique(prefixes))
  content <- vapply(
    paths,
    function(path) paste(c("", clip_text(leaves$items[leaves$path == path], 24)), collapse = "\n"),
    ""
  )
  parent <- c(NA, match(sub(" ?[0-9]+$", "", paths[-1]), paths))
  plot_tree(parent, paste0(c("root", paste("h =", sub(".* ", "", paths[-1]))), content)) +
    ggplot2::labs(
      title = "Hash tree",
      subtitle = "At depth i, a candidate goes by the hash of its i-th item"
    )
}

# The lattice of frequent itemsets, from plot.lode_patterns().
plot_itemset_lattice <- function(x) {
  about <- current(x)$about
  if (
    !identical(about[["target"]], "frequent") ||
      about$max_size < Inf ||
      length(c(about[["mined"]], about[["where"]], about[["taxonomy"]])) > 0
  ) {
    stop_lode(
      "A lattice needs all frequent itemsets, as {.fn mine_itemsets} returns them by default."
    )
  }
  sets <- as.list(x[seq_len(min(length(x), 151))])
  counts <- x$count[seq_along(sets)]
  kind <- vapply(
    seq_along(sets),
    function(i) {
      above <- vapply(
        sets,
        function(set) length(set) > length(sets[[i]]) && all(sets[[i]] %in% set),
        NA
      )
      if (!any(above)) {
        "maximal"
      } else if (all(counts[above] < counts[i])) {
        "closed"
      } else {
        "frequent"
      }
    },
    ""
  )
  kinds <- c(frequent = "frequent", closed = "closed", maximal = "maximal, and so closed")
  plot_lattice(
    sets,
    counts,
    factor(kinds[kind], kinds),
    stats::setNames(palette_pale[c("white", "blue", "orange")], kinds)
  )
}
