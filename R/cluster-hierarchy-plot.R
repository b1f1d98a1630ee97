# The dendrogram.

#' @rdname lode_hierarchy
#' @export
plot.lode_hierarchy <- function(x, ..., k = NULL, height = NULL, leaves = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  rows <- length(fit$height) + 1
  cut <- !is.null(k) || !is.null(height)
  merges <- hierarchy_merges(fit)
  steps <- steps_to_cut(fit$height, k, height)
  cluster <- labels_after(merges, steps, rows)
  k <- rows - steps
  leaves <- check_count(
    leaves %||% if (rows <= 300) 300 else 50,
    2,
    infinite = TRUE,
    arg = "leaves"
  )
  branches <- layout_dendrogram(fit, min(rows, max(leaves, k)))
  branches$cluster <- factor(replace(cluster[branches$row], branches$code > steps, NA), seq_len(k))
  tips <- branches[branches$leaf, ]
  tips <- tips[order(tips$x), ]

  start_plot(branches, ggplot2::aes(.data$x, .data$y)) +
    geom_dendrogram(branches, cut) +
    (if (cut) list(geom_cut_line(cummax(fit$height), steps, height), scale_clusters(k))) +
    scale_dendrogram_tips(tips, fit$labels) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0.015, 0.05))) +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank()) +
    ggplot2::labs(
      title = fit$title,
      subtitle = paste0(counted(rows, "row"), if (cut) paste(", cut into", counted(k, "cluster"))),
      caption = dendrogram_caption(branches),
      x = NULL,
      y = switch(fit$linkage, diana = "diameter", rank = "neighbours", "height")
    )
}

# The top of a hierarchy, down to `leaves` branches. Each row is a branch: its `code` as in `merge`,
# its `parent`, `size`, one of its `row`s, its place `x`, its drawn height `y` and its `own`. The
# root comes last. A deep hierarchy is no problem, since nothing recurses.
layout_dendrogram <- function(fit, leaves) {
  steps <- length(fit$height)
  hidden <- steps + 1 - leaves
  top <- hidden + seq_len(leaves - 1)
  code <- c(t(fit$merge[top, , drop = FALSE]), steps)
  place <- match(top, code)
  size <- replace(rep(1, length(code)), code > 0, fit$sizes[code[code > 0]])
  start <- numeric(length(code))
  for (i in rev(seq_along(top))) {
    start[2 * i - 1:0] <- start[place[i]] + c(0, size[2 * i - 1])
  }
  leaf <- code <= hidden
  x <- replace(start, leaf, rank(start[leaf]))
  for (i in seq_along(top)) {
    x[place[i]] <- (x[2 * i - 1] + x[2 * i]) / 2
  }
  new_table(list(
    code = code,
    parent = c(rep(place, each = 2), NA),
    leaf = leaf,
    size = size,
    row = fit$order[start + 1],
    x = x,
    y = c(0, cummax(fit$height))[pmax(code, 0) + 1],
    own = c(0, fit$height)[pmax(code, 0) + 1]
  ))
}

geom_dendrogram <- function(branches, cut) {
  below <- branches[!is.na(branches$parent), ]
  above <- branches[below$parent, ]
  # Each branch rises to its parent's height, and turns towards it.
  lines <- new_table(list(
    x = rep(below$x, 2),
    y = c(below$y, above$y),
    xend = c(below$x, above$x),
    yend = rep(above$y, 2),
    cluster = c(below$cluster, above$cluster)
  ))
  folded <- branches[branches$leaf & branches$size > 1, ]
  corners <- folded[rep(seq_len(nrow(folded)), each = 3), ]
  corners$x <- corners$x + c(-0.42, 0, 0.42)[seq_len(min(3, nrow(corners)))]
  corners$y <- corners$y * c(0, 1, 0)[seq_len(min(3, nrow(corners)))]
  coloured <- cut & !is.na(lines$cluster)
  ends <- ggplot2::aes(xend = .data$xend, yend = .data$yend)
  width <- if (nrow(branches) > 160) 0.3 else 0.6
  segments <- function(mapping, data, ...) {
    ggplot2::geom_segment(mapping, data, linewidth = width, lineend = "square", ...)
  }
  triangles <- function(mapping, ...) {
    ggplot2::geom_polygon(
      mapping,
      corners,
      fill = "grey90",
      linewidth = 0.3,
      show.legend = FALSE,
      ...
    )
  }
  list(
    segments(ends, lines[!coloured, ], colour = "grey25"),
    if (cut) {
      list(
        segments(
          ggplot2::aes(xend = .data$xend, yend = .data$yend, colour = .data$cluster),
          lines[coloured, ]
        ),
        triangles(ggplot2::aes(group = .data$code, colour = .data$cluster))
      )
    } else {
      triangles(ggplot2::aes(group = .data$code), colour = "grey25")
    },
    ggplot2::geom_point(ggplot2::aes(y = .data$own), inverted_branches(branches), shape = 1)
  )
}

inverted_branches <- function(branches) branches[!branches$leaf & branches$own < branches$y, ]

# At the `height` that made the cut, or else midway between the merges on either side.
geom_cut_line <- function(levels, steps, height) {
  around <- c(0, levels, 1.05 * levels[length(levels)])[steps + 1:2]
  given <- isTRUE(is.finite(height)) && (height < around[2] || steps == length(levels))
  ggplot2::geom_hline(
    yintercept = if (given) height else mean(around),
    linetype = "dashed",
    colour = "grey40"
  )
}

scale_dendrogram_tips <- function(tips, labels) {
  text <- clip_text(paste(labels[tips$row] %||% tips$row), 24)
  text[tips$size > 1] <- paste0("(", big(tips$size[tips$size > 1]), ")")
  named <- nrow(tips) <= 60
  upright <- nrow(tips) * (max(0, nchar(text)) + 1) > 75
  list(
    ggplot2::scale_x_continuous(
      breaks = if (named) tips$x,
      labels = if (named) text,
      expand = ggplot2::expansion(0.01, 0.5),
      guide = ggplot2::guide_axis(angle = if (upright) 90)
    ),
    ggplot2::theme(axis.text.x = ggplot2::element_text(size = if (nrow(tips) > 30) 7 else 8.5))
  )
}

dendrogram_caption <- function(branches) {
  notes <- c(
    if (any(branches$leaf & branches$size > 1)) {
      paste0("A triangle stands for several rows", if (sum(branches$leaf) <= 60) " (how many)", ".")
    },
    if (nrow(inverted_branches(branches)) > 0) "Rings are the true heights of inversions."
  )
  if (length(notes) > 0) paste(notes, collapse = " ")
}
