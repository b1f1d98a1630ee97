#' Plot itemsets and rules
#'
#' * `"scatter"` draws rules by support and confidence, coloured by lift, and itemsets by size and
#'   support. Of more than 5,000 patterns that fall on the same spot, one is drawn: for rules, that
#'   with the highest lift.
#' * `"graph"` draws the best `n` patterns as circles, joined to their items.
#' * `"frequency"` draws the support of the best `n` patterns as bars.
#' * `"lattice"` draws up to 150 frequent itemsets, each below its subsets, and marks the closed and
#'   the maximal ones.
#'
#' @param x Itemsets from [mine_itemsets()], or rules from [mine_rules()].
#' @param type A string: the kind of plot. The default is `"frequency"` for itemsets and `"scatter"`
#'   for rules.
#' @param n A whole number: how many patterns a graph or bar chart shows.
#' @param by A character vector of the columns that say which are best, as in [top_patterns()].
#' @param ... Must be empty.
#' @return A ggplot.
#' @concept Assoziationsregeln
#' @concept Diagramm
#' @examples
#' rules <- mine_rules(shop_baskets, support = 0.02, confidence = 0.5)
#' plot(rules)
#' plot(rules, type = "graph", n = 10, by = "lift")
#' @export
plot.lode_patterns <- function(x, ..., type = NULL, n = 15, by = NULL) {
  check_dots_empty(...)
  rules <- inherits(x, "lode_rules")
  type <- type %||% if (rules) "scatter" else "frequency"
  check_choice(
    type,
    c("scatter", "frequency", if (!is_sequential(x)) c("graph", if (!rules) "lattice"))
  )
  if (length(x) == 0) {
    stop_lode("There are no {unit_of(x)}s to plot. Mine with lower thresholds.")
  }
  title <- counted(length(x), unit_of(x))
  if (type == "lattice") {
    return(plot_itemset_lattice(x) + ggplot2::labs(title = title))
  }
  if (type == "scatter") {
    return((if (rules) scatter_rules(x) else scatter_itemsets(x)) + ggplot2::labs(title = title))
  }
  top <- top_patterns(x, check_count(n), by)
  picture <- if (type == "graph") {
    graph_patterns(top)
  } else {
    labels <- if (rules) paste(top$lhs, "=>", top$rhs) else top$items
    plot_supports(labels, top$support, record_of(x))
  }
  picture +
    ggplot2::labs(
      title = title,
      subtitle = if (length(top) < length(x)) {
        paste(
          "The",
          length(top),
          "with the highest",
          by[1] %||% if (rules) "confidence" else "support"
        )
      }
    )
}

plot_supports <- function(labels, support, unit = "basket") {
  bars <- new_table(list(
    place = factor(seq_along(labels), rev(seq_along(labels))),
    support = support
  ))
  start_plot(bars, ggplot2::aes(.data$support, .data$place)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]], width = 0.75) +
    ggplot2::scale_y_discrete(NULL, labels = rev(clip_text(labels))) +
    ggplot2::scale_x_continuous(
      paste0("support (share of ", unit, "s)"),
      expand = ggplot2::expansion(c(0, 0.05))
    ) +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

# The points to draw, by rising `priority`. Of many, each cell of a fine grid keeps its last.
visible_points <- function(x, y, priority) {
  rows <- order(priority, method = "radix")
  if (length(rows) <= 5000) {
    return(rows)
  }
  cell <- function(values) {
    as.integer(150 * (values - min(values)) / max(diff(range(values)), 1e-12))
  }
  last <- integer(151^2)
  last[(151L * cell(x) + cell(y) + 1L)[rows]] <- seq_along(rows)
  rows[sort(last[last > 0])]
}

# Supports often span several powers of ten.
scale_support <- function(support, linear, logarithmic) {
  plain <- function(breaks) format(breaks, scientific = FALSE, drop0trailing = TRUE, trim = TRUE)
  if (max(support) > 20 * min(support)) logarithmic(labels = plain) else linear(labels = plain)
}

scatter_rules <- function(x) {
  columns <- mget(c("support", "confidence", "lift"), pattern_columns(x))
  rows <- visible_points(log(columns$support), columns$confidence, columns$lift)
  points <- new_table(lapply(columns, `[`, rows))
  start_plot(points, ggplot2::aes(.data$support, .data$confidence, colour = .data$lift)) +
    ggplot2::geom_point(size = if (length(rows) > 500) 1.1 else 2.4) +
    scale_support(points$support, ggplot2::scale_x_continuous, ggplot2::scale_x_log10) +
    scale_lift(points$lift)
}

scatter_itemsets <- function(x) {
  columns <- mget(c("size", "support"), pattern_columns(x))
  rows <- visible_points(columns$size, log(columns$support), columns$size)
  points <- new_table(lapply(columns, `[`, rows))
  start_plot(points, ggplot2::aes(.data$size, .data$support)) +
    ggplot2::geom_point(colour = palette_lode[["blue"]], alpha = 0.5, size = 2) +
    ggplot2::scale_x_continuous("number of items", breaks = whole_breaks) +
    scale_support(points$support, ggplot2::scale_y_continuous, ggplot2::scale_y_log10)
}

# Patterns stand in a middle column, and the items of each side in a column beside it. Each column
# is ordered by the mean place of its neighbours, which removes most crossings.
graph_patterns <- function(x) {
  sides <- sides_of(x)
  edges <- do.call(
    rbind,
    lapply(seq_along(sides), function(s) {
      sets <- call_on_side(core_list_sets, x, sides[s])
      pattern <- rep(seq_along(x), diff(sets$offsets))
      new_table(list(pattern = pattern, x = rep(2 * s - 3, length(pattern)), item = sets$items + 1))
    })
  )
  edges$node <- as.integer(factor(edges$x * edges$item))
  items <- edges[match(seq_len(max(edges$node)), edges$node), c("x", "item")]
  spaced <- function(places) 1 - (rank(-places, ties.method = "first") - 0.5) / length(places)
  height <- spaced(-seq_along(x))
  for (pass in 1:8) {
    items$y <- stats::ave(tapply(height[edges$pattern], edges$node, mean), items$x, FUN = spaced)
    height <- spaced(tapply(items$y[edges$node], factor(edges$pattern, seq_along(x)), mean))
  }
  items$y <- as.vector(items$y)
  items$label <- clip_text(current(x)$labels[items$item], 28)
  rules <- length(sides) == 2
  nodes <- new_table(list(x = rep(0, length(x)), y = unname(height), support = x$support))
  nodes$colour <- if (rules) x$lift else palette_lode[["blue"]]
  edges$y <- items$y[edges$node]
  edges$middle <- nodes$y[edges$pattern]

  start_plot(nodes, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_segment(ggplot2::aes(xend = 0, yend = .data$middle), edges, colour = "grey70") +
    ggplot2::geom_point(ggplot2::aes(size = .data$support, colour = .data$colour)) +
    ggplot2::geom_point(data = items, shape = 15, colour = "grey30") +
    ggplot2::geom_text(
      ggplot2::aes(x = 1.06 * .data$x, label = .data$label, hjust = (1 - .data$x) / 2),
      items,
      size = 3.3
    ) +
    ggplot2::scale_size_area(max_size = 6) +
    (if (rules) scale_lift(x$lift) else ggplot2::scale_colour_identity()) +
    ggplot2::scale_x_continuous(
      NULL,
      limits = c(-2, if (rules) 2 else 0.3),
      position = "top",
      breaks = if (rules) -1:1 else -1:0,
      labels = if (rules) c("if all of", "rule", "then") else c("item", "itemset")
    ) +
    ggplot2::scale_y_continuous(NULL, breaks = NULL) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
}
