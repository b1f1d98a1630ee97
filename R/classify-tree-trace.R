# The steps of a tree, as tables and as pictures.

tree_trace <- function(grown, raw, pruning) {
  nodes <- tree_node_table(grown)
  nodes$pruned <- !surviving_nodes(grown$nodes, pruning$split)
  candidates <- if (!is.null(raw)) {
    feature <- names(grown$design$levels)[raw$column]
    test <- split_test_text(grown, raw, logical(length(feature)), raw$levels)
    new_table(c(
      list(node = raw$node, feature = feature, test = test),
      raw[c(
        "left",
        "right",
        "impurity",
        "gain",
        if (grown$criterion == "gain_ratio") "gain_ratio",
        "chosen"
      )]
    ))
  }
  grown$shown$inputs <- lapply(grown$shown$inputs, utils::head, 0)
  grown$shown$y <- NULL
  new_trace(
    list(nodes = nodes, candidates = candidates, pruning = pruning$table),
    "lode_tree_trace",
    list(grown = grown, note = pruning$note)
  )
}

#' @export
print.lode_tree_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  about <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  outline <- tree_outline(about$grown, Inf)
  measure <- impurity_names[[about$grown$criterion]]
  counts <- describe_counts(about$grown)
  say(
    "Steps of a ",
    about$grown$method,
    ". ",
    describe_growth(about$grown),
    if (!is.null(counts)) paste0(" Counts are ", counts, "."),
    " Rows that pass a test go left."
  )
  for (i in seq_len(min(n, nrow(outline)))) {
    cat("\n")
    say(
      "Node ",
      i,
      if (i > 1) paste0(", from node ", outline$parent[i], " if ", outline$condition[i]),
      ": ",
      counted(outline$rows[i], "row"),
      " (",
      outline$detail[i],
      "), ",
      measure,
      " ",
      short(steps$nodes$impurity[i]),
      ".",
      if (!outline$open[i]) paste0(" A leaf that predicts ", outline$label[i], ".")
    )
    if (i %in% steps$candidates$node) {
      table <- steps$candidates[steps$candidates$node == i, -1]
      table$test <- clip_text(table$test)
      table$chosen <- ifelse(table$chosen, "<-", "")
      names(table)[names(table) == "impurity"] <- sub(" .*", "", tolower(measure))
      print_rows(table, n)
    }
  }
  if (nrow(outline) > n) {
    say("... and ", counted(nrow(outline) - n, "more node"))
  }
  cat("\n")
  say(about$note)
  if (!is.null(steps$pruning)) {
    print_rows(steps$pruning, n)
  }
  invisible(x)
}

#' @rdname lode_tree
#' @export
plot.lode_tree_trace <- function(x, ..., type = "tree", leaves = 10) {
  check_dots_empty(...)
  steps <- current(x)
  if (check_choice(type, c("tree", "gains")) == 2) {
    return(plot_candidate_gains(steps))
  }
  grown <- attr(x, "data")$grown
  outline <- tree_outline(grown, check_count(leaves, max = 200))
  outline$pruned <- steps$nodes$pruned[outline$node]
  outline$prediction[outline$pruned] <- NA
  plot_outline(outline, grown) +
    ggplot2::labs(
      title = if (any(outline$pruned)) {
        "The tree as grown; grey nodes are pruned"
      } else {
        "The tree as grown"
      }
    )
}

plot_candidate_gains <- function(steps) {
  bars <- steps$candidates %||% stop_lode("There are no gains to draw, since no split was tried.")
  bars <- bars[bars$node %in% utils::head(unique(bars$node), 12), ]
  titles <- clip_text(paste0(steps$nodes$node, ": ", steps$nodes$condition), 24)
  bars$panel <- factor(titles[bars$node], titles)
  bars$feature <- factor(bars$feature, rev(unique(bars$feature)))
  start_plot(bars, ggplot2::aes(.data$gain, .data$feature, fill = .data$chosen)) +
    ggplot2::geom_col(width = 0.75, show.legend = FALSE) +
    ggplot2::scale_fill_manual(values = c("FALSE" = "grey75", "TRUE" = palette_lode[["blue"]])) +
    ggplot2::facet_wrap("panel") +
    ggplot2::theme(panel.spacing = ggplot2::unit(1.2, "lines")) +
    ggplot2::labs(y = NULL, title = "The best split of each feature, node by node")
}
