# The CF-tree as text and as a picture, and the steps by which it grows.

# From the sizes of the nodes, level by level: each node's `parent` and `level`, and each entry's
# `node`. Entry e of an inner node has the child e + 1.
cf_nodes <- function(sizes) {
  node <- rep(seq_along(sizes), sizes)
  ends <- cumsum(sizes)
  last <- 1
  while (last[length(last)] < length(sizes)) {
    last <- c(last, max(last[length(last)], ends[last[length(last)]]) + 1)
  }
  list(
    node = node,
    parent = c(NA, node)[seq_along(sizes)],
    level = findInterval(seq_along(sizes) - 1, last) + 1L
  )
}

plot_cf_tree <- function(tree) {
  nodes <- cf_nodes(tree$sizes)
  leaves <- sum(nodes$level == max(nodes$level))
  lines <- leaves * max(tree$sizes[nodes$level == max(nodes$level)])
  if (lines > 32 || max(tree$sizes) > 20 || max(nodes$level) > 4) {
    return(plot_cf_outline(tree, nodes))
  }
  text <- if (ncol(tree$entries$centroids) <= 3) {
    feature_text(tree$entries, 5)
  } else {
    sprintf("N %.0f, radius %.3g", tree$entries$n, sqrt(tree$entries$spread / tree$entries$n))
  }
  labels <- vapply(split(text, nodes$node), paste, "", collapse = "\n", USE.NAMES = FALSE)
  plot_tree(nodes$parent, labels, sideways = leaves > 3) +
    ggplot2::labs(
      caption = paste0(
        "A box is a node, and a line an entry",
        if (ncol(tree$entries$centroids) <= 3) ": (N, LS, SS)",
        ". Children stand in the order of the entries."
      )
    )
}

# The upper levels, as far as they fit, with the size of each node.
plot_cf_outline <- function(tree, nodes, most = 24) {
  widths <- tabulate(nodes$level)
  levels <- min(length(widths), 5, max(2, sum(widths <= most)))
  shown <- seq_len(sum(pmin(widths, most)[seq_len(levels)]))
  rows <- rowsum(tree$entries$n, nodes$node)[shown]
  sizes <- tree$sizes[shown]
  labels <- paste0(big(sizes), ifelse(sizes == 1, " entry", " entries"), ", N = ", big(rows))
  plot_tree(nodes$parent[shown], labels, sideways = TRUE) +
    ggplot2::labs(
      caption = paste0(
        "Showing ",
        big(length(shown)),
        " of ",
        counted(length(tree$sizes), "node"),
        ", on ",
        levels,
        " of ",
        counted(length(widths), "level"),
        "."
      )
    )
}

# One line for each entry, indented by its level, with its child's entries below it.
cf_tree_lines <- function(tree) {
  nodes <- cf_nodes(tree$sizes)
  entries <- split(seq_along(nodes$node), nodes$node)
  stack <- entries[[1]]
  order <- integer()
  while (length(stack) > 0) {
    order <- c(order, stack[1])
    stack <- c(if (stack[1] < length(entries)) entries[[stack[1] + 1]], stack[-1])
  }
  paste0(strrep("    ", nodes$level[nodes$node]), feature_text(tree$entries))[order]
}

birch_trace <- function(raw, x, rules) {
  rows <- row_labels(x)
  insertions <- c(list(step = seq_len(nrow(x)), row = rows), raw$insertions)
  insertions$distance[1] <- insertions$extent[1] <- NA
  names(insertions)[names(insertions) == "extent"] <- rules$criterion
  events <- list(
    step = as.integer(raw$events$step),
    row = rows[raw$events$step],
    event = c("split", "new root", "merge", "resplit", "rebuild")[raw$events$event],
    level = as.integer(raw$events$level)
  )
  events$level[events$event == "rebuild"] <- NA

  sizes <- unname(split(raw$nodes$size, raw$nodes$step))
  places <- lapply(sizes, function(size) {
    nodes <- cf_nodes(size)
    cbind(nodes$node, nodes$level[nodes$node], seq_along(size)[seq_along(nodes$node) + 1])
  })
  places <- do.call(rbind, places)
  centroids <- matrix(raw$centroids$value, ncol = ncol(x), byrow = TRUE)
  colnames(centroids) <- colnames(x)
  entries <- c(raw$entries, list(centroids = centroids))
  trees <- c(
    list(step = entries$step, node = places[, 1], level = places[, 2], child = places[, 3]),
    as.data.frame(new_features(entries, seq_along(entries$n)))[-1]
  )
  new_trace(
    list(insertions = new_table(insertions), events = new_table(events), trees = new_table(trees)),
    "lode_birch_trace",
    list(sizes = sizes, entries = entries, rules = rules)
  )
}

cf_tree_after <- function(about, step) {
  list(
    sizes = about$sizes[[step]],
    entries = feature_subset(about$entries, about$entries$step == step)
  )
}

#' The steps of BIRCH
#'
#' Prints and plots what [trace_steps()] returns for [cluster_birch()].
#'
#' @param x A trace of [cluster_birch()].
#' @param n A whole number: how many insertions to print. The tree is shown after each one that
#'   changes its nodes, and after the last.
#' @param step A whole number: draw the tree after this many rows. The default is all.
#' @param ... Must be empty.
#' @return `plot()` returns a ggplot, and `print()` its argument.
#' @name lode_birch_trace
#' @concept Rechenweg
#' @concept CF-Baum
#' @examples
#' steps <- trace_steps(cluster_birch(fruit_table, threshold = 1.5, branching = 3, trace = TRUE))
#' steps
#' plot(steps, step = 5)
#' @export
print.lode_birch_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  about <- attr(x, "data")
  rules <- about$rules
  total <- nrow(steps$insertions)
  last <- min(total, check_count(n, 0, infinite = TRUE))
  say(
    "Steps of BIRCH. An inner node holds at most ",
    rules$branching,
    " entries and a leaf ",
    rules$leaf_size,
    ". Trees list each entry as (N, LS, SS), with the entries of its child indented below it."
  )
  cat("\n")
  thresholds <- c(steps$insertions$threshold[-1], rules$threshold)
  for (step in seq_len(last)) {
    say(describe_insertion(steps$insertions[step, ], rules$criterion))
    events <- steps$events[steps$events$step == step, ]
    if (nrow(events) > 0) {
      say(paste(describe_cf_events(events, thresholds[step]), collapse = " "))
    }
    if (nrow(events) > 0 || step == last) {
      writeLines(cf_tree_lines(cf_tree_after(about, step)))
    }
  }
  if (last < total) {
    say("... and ", counted(total - last, "more row"))
  }
  invisible(x)
}

describe_insertion <- function(insertion, criterion) {
  if (insertion$step == 1) {
    return(paste("Row", insertion$row, "opens the first entry."))
  }
  sprintf(
    "Row %s: nearest entry at %s, joint %s %s %s %s: %s.",
    insertion$row,
    short(insertion$distance),
    criterion,
    short(insertion[[criterion]]),
    if (insertion$absorbed) "<=" else ">",
    short(insertion$threshold),
    if (insertion$absorbed) "absorbed" else "new entry"
  )
}

describe_cf_events <- function(events, threshold) {
  sentences <- c(
    split = "A node on level # overflows and splits.",
    "new root" = "The halves get a new root.",
    merge = "The two closest nodes on level # merge.",
    resplit = "The two closest nodes on level # merge, overflow and split anew.",
    rebuild = paste0("Over budget: the tree is rebuilt with the threshold ", short(threshold), ".")
  )
  unique(mapply(sub, "#", paste(events$level), sentences[events$event], USE.NAMES = FALSE))
}

#' @rdname lode_birch_trace
#' @export
plot.lode_birch_trace <- function(x, ..., step = NULL) {
  check_dots_empty(...)
  insertions <- current(x)$insertions
  step <- check_number(step %||% nrow(insertions), 1, nrow(insertions), whole = TRUE, arg = "step")
  plot_cf_tree(cf_tree_after(attr(x, "data"), step)) +
    ggplot2::labs(title = paste("The CF-tree after row", insertions$row[step]))
}
