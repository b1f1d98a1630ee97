# Pictures of a tree.

#' @rdname lode_tree
#' @export
plot.lode_tree <- function(x, ..., type = "tree", leaves = 10, columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  switch(
    names(check_choice(type, c("tree", "pruning", "importance", "regions"))),
    tree = plot_outline(tree_outline(fit, check_count(leaves, max = 200)), fit),
    pruning = plot_pruning_path(fit$pruning),
    importance = plot_tree_importance(fit$importance),
    regions = plot_tree_regions(x, columns)
  )
}

plot_tree_regions <- function(x, columns) {
  if (is.null(x$classes)) {
    stop_lode("A regression tree has no classes, and so no regions to draw.")
  }
  plot.lode_classifier(x, columns = columns)
}

# `outline$pruned`, if it is there, marks nodes to draw in grey.
plot_outline <- function(outline, fit) {
  layout <- layout_tree(outline$parent)
  outline$x <- layout$place
  outline$y <- -layout$depth
  hidden <- !outline$open & !is.na(outline$feature)
  heading <- ifelse(
    outline$open,
    outline$feature,
    paste0(outline$label, ifelse(hidden, " ...", ""))
  )
  # The counts of the classes are shown only where they fit side by side.
  counts <- if (max(nchar(outline$detail)) * max(layout$place) <= 90) describe_counts(fit)
  detail <- if (is.null(counts)) paste("n =", big(outline$rows)) else outline$detail
  outline$text <- paste0(clip_text(heading, 20), "\n", detail)
  outline$ink <- ifelse(outline$pruned %||% logical(nrow(outline)), "grey60", "black")
  size <- min(3.2, 24 / max(layout$place), 26 / (max(layout$depth) + 1))
  ends <- outline[!outline$open, ]

  start_plot(outline, ggplot2::aes(.data$x, .data$y)) +
    geom_branches(outline, size) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$text),
      colour = outline$ink,
      size = size,
      lineheight = 0.9
    ) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$text, fill = .data$prediction),
      ends,
      colour = ends$ink,
      size = size,
      lineheight = 0.9,
      alpha = 0.35,
      show.legend = FALSE
    ) +
    (if (is.null(fit$classes)) ggplot2::scale_fill_viridis_c() else scale_classes(fit, "fill")) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(add = 0.6)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(add = 0.4)) +
    blank_axes() +
    ggplot2::labs(
      title = paste(upper_first(fit$method), "for", term_label(fit$design$response)),
      subtitle = if (!is.null(counts)) paste("Counts:", counts),
      caption = if (any(hidden)) {
        paste0("The top of a tree with ", count_leaves(sum(is.na(fit$nodes$column))), ".")
      }
    )
}

# Each branch runs sideways and then down, and bears its test on a white patch.
geom_branches <- function(outline, size) {
  children <- which(!is.na(outline$parent))
  corners <- new_table(list(x = outline$x[children], y = outline$y[outline$parent[children]]))
  bends <- nrow(outline) + seq_along(children)
  tests <- outline[children, ]
  tests$y <- tests$y + 0.55
  lines <- strwrap(clip_text(sub("^(=|in) ", "", tests$test), 36), 16, simplify = FALSE)
  tests$text <- vapply(lines, paste, "", collapse = "\n")
  text <- ggplot2::aes(label = .data$text)
  list(
    geom_edges(
      rbind(outline[c("x", "y")], corners),
      c(outline$parent[children], bends),
      c(bends, children)
    ),
    ggplot2::geom_label(
      text,
      tests,
      colour = "white",
      size = size,
      lineheight = 0.9,
      label.padding = ggplot2::unit(0.1, "lines")
    ),
    ggplot2::geom_text(text, tests, colour = tests$ink, size = size, lineheight = 0.9)
  )
}

plot_pruning_path <- function(path) {
  if (is.null(path$leaves)) {
    stop_lode(
      "Only a tree that was pruned by cross-validation or a complexity has subtrees to draw."
    )
  }
  chosen <- path[path$chosen, ]
  curves <- c(training = "error", "cross-validation" = "cv_error")
  curves <- curves[curves %in% names(path)]
  errors <- new_table(list(
    leaves = rep(path$leaves, length(curves)),
    error = unlist(path[curves], use.names = FALSE),
    on = factor(rep(names(curves), each = nrow(path)), names(curves))
  ))
  band <- if (length(curves) > 1) {
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$cv_error - .data$cv_se, ymax = .data$cv_error + .data$cv_se),
      path,
      fill = palette_lode[["orange"]],
      alpha = 0.2
    )
  }
  start_plot(errors, ggplot2::aes(.data$leaves, .data$error)) +
    band +
    ggplot2::geom_vline(xintercept = chosen$leaves, linetype = "dashed", colour = "grey50") +
    (if (nrow(path) > 1) ggplot2::geom_line(ggplot2::aes(colour = .data$on))) +
    geom_rows(20 * nrow(errors), ggplot2::aes(colour = .data$on)) +
    ggplot2::scale_colour_manual(NULL, values = unname(palette_lode[1:2])) +
    (if (max(path$leaves) > 30) {
      ggplot2::scale_x_log10()
    } else {
      ggplot2::scale_x_continuous(breaks = whole_breaks)
    }) +
    ggplot2::labs(
      title = "The error of each subtree",
      subtitle = paste0(
        "Chosen: ",
        count_leaves(chosen$leaves),
        if (!is.null(band)) "; the band is one standard error"
      )
    )
}

plot_tree_importance <- function(importance) {
  if (length(importance) == 0) {
    stop_lode("The tree has no feature.")
  }
  shown <- utils::head(importance[order(-importance)], 25)
  bars <- new_table(list(feature = factor(names(shown), rev(names(shown))), share = unname(shown)))
  start_plot(bars, ggplot2::aes(.data$share, .data$feature)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]], width = 0.75) +
    ggplot2::labs(
      x = "share of the gain of all splits",
      y = NULL,
      title = "Importance of the features",
      caption = if (length(importance) > 25) paste("The first 25 of", big(length(importance)))
    )
}
