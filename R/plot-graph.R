# Trees and lattices of labelled nodes.

blank_axes <- function() {
  ggplot2::theme(
    panel.grid.major = ggplot2::element_blank(),
    axis.text = ggplot2::element_blank(),
    axis.title = ggplot2::element_blank()
  )
}

# The places of a forest's nodes: `depth` from 0, and `place`, where leaves count from 1 and a
# parent stands amid its children. `parent` is NA for a root.
layout_tree <- function(parent) {
  depth <- place <- numeric(length(parent))
  children <- split(seq_along(parent), factor(parent, seq_along(parent)))
  stack <- which(is.na(parent))
  preorder <- integer()
  while (length(stack) > 0) {
    node <- stack[1]
    preorder <- c(preorder, node)
    depth[children[[node]]] <- depth[node] + 1
    stack <- c(children[[node]], stack[-1])
  }
  leaves <- preorder[lengths(children)[preorder] == 0]
  place[leaves] <- seq_along(leaves)
  for (node in rev(setdiff(preorder, leaves))) {
    place[node] <- mean(range(place[children[[node]]]))
  }
  list(depth = depth, place = place)
}

# Segments from the rows `from` of a data frame with `x` and `y` to the rows `to`.
geom_edges <- function(nodes, from, to, colour = "grey65", ...) {
  edges <- new_table(list(
    x = nodes$x[from],
    y = nodes$y[from],
    xend = nodes$x[to],
    yend = nodes$y[to]
  ))
  ggplot2::geom_segment(
    ggplot2::aes(xend = .data$xend, yend = .data$yend),
    edges,
    colour = colour,
    ...
  )
}

# The plot's data has the nodes' `x` and `y`. `beneath(nodes)` gives layers to draw first.
plot_tree <- function(parent, labels, sideways = FALSE, beneath = function(nodes) NULL) {
  layout <- layout_tree(parent)
  nodes <- new_table(
    if (sideways) {
      list(x = layout$depth, y = -layout$place)
    } else {
      list(x = layout$place, y = -layout$depth)
    }
  )
  nodes$label <- labels
  children <- which(!is.na(parent))
  crowded <- max(layout$place) > (if (sideways) 25 else 12)
  start_plot(nodes, ggplot2::aes(.data$x, .data$y)) +
    beneath(nodes) +
    geom_edges(nodes, children, parent[children]) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$label),
      size = if (crowded) 2.3 else 3.2,
      label.padding = ggplot2::unit(if (crowded) 0.1 else 0.25, "lines")
    ) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(add = 0.6)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(add = 0.6)) +
    blank_axes()
}

# Sets in rows by size, each joined to its subsets of one item less. `sets` is a list of character
# vectors; `kind` is a factor whose levels name `colours`.
plot_lattice <- function(sets, counts, kind, colours) {
  if (length(sets) > 150 || max(table(lengths(sets))) > 25) {
    stop_lode(
      "A lattice can show 150 sets, and 25 of one size. Raise the support.",
      class = "lode_error_limit"
    )
  }
  key <- function(set) paste(sort(set, method = "radix"), collapse = "\n")
  keys <- vapply(sets, key, "")
  subsets <- unlist(lapply(sets, function(set) {
    match(vapply(seq_along(set), function(i) key(set[-i]), ""), keys)
  }))
  owners <- rep(seq_along(sets), lengths(sets))
  # Short names stand side by side, as in the lecture; long ones below each other.
  brief <- all(nchar(unlist(sets)) == 1)
  text <- vapply(
    sets,
    function(set) paste(clip_text(set, 16), collapse = if (brief) "" else "\n"),
    ""
  )
  nodes <- new_table(list(
    x = stats::ave(seq_along(sets), lengths(sets), FUN = function(row) {
      (seq_along(row) - 0.5) / length(row)
    }),
    y = lengths(sets),
    kind = kind,
    label = ifelse(is.na(counts), text, paste0(text, "\n(", counts, ")"))
  ))
  start_plot(nodes, ggplot2::aes(.data$x, .data$y)) +
    geom_edges(nodes, owners[!is.na(subsets)], subsets[!is.na(subsets)], "grey80") +
    ggplot2::geom_point(ggplot2::aes(fill = .data$kind), shape = 22, size = 0) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$label, fill = .data$kind),
      size = if (max(table(nodes$y)) > 10) 2.4 else 3,
      lineheight = 0.9,
      show.legend = FALSE
    ) +
    ggplot2::scale_fill_manual(
      NULL,
      values = colours,
      guide = ggplot2::guide_legend(override.aes = list(size = 5))
    ) +
    ggplot2::scale_x_continuous(NULL, NULL, limits = c(0, 1)) +
    ggplot2::scale_y_reverse(
      "number of items",
      breaks = unique(nodes$y),
      expand = ggplot2::expansion(add = 0.4)
    ) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank(), legend.position = "bottom")
}

# The palette, pale enough to carry black text.
palette_pale <- c(
  blue = "#A6D4F2",
  orange = "#F7CF7A",
  green = "#8FD9C4",
  pink = "#E9BBD5",
  grey = "#E2E2E2",
  white = "#FFFFFF"
)
