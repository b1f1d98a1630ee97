#' The steps of a hierarchy
#'
#' Prints and draws the [trace][trace_steps()] of [cluster_hierarchical()] or [cluster_diana()].
#' In a distance matrix, and in a plot of several steps, rows go by their numbers.
#'
#' @param x A trace, as [trace_steps()] returns it.
#' @param n A whole number: how many steps to print. A table of more than 15 clusters or rows is
#'   left to `as.data.frame()`.
#' @param type A string. `"rows"` draws the two clusters that each step merges or parts. For merges,
#'   `"matrix"` draws the shrinking distance matrix.
#' @param steps A vector of whole numbers: the steps to draw. The default is all, but of more than
#'   nine only those nearest to the top of the hierarchy.
#' @inheritParams lode_kmeans
#' @return `plot()` returns a ggplot, and `print()` its argument.
#' @name lode_hierarchy_trace
#' @concept Rechenweg
#' @concept Distanzmatrix
#' @examples
#' steps <- trace_steps(cluster_hierarchical(fruit_table[1:5, ], trace = TRUE))
#' steps
#' plot(steps, type = "matrix")
NULL

most_printed_clusters <- 15

# A matrix with a column for each step and one more: before it, the first row of each row's cluster.
cluster_states <- function(raw, rows) {
  states <- matrix(seq_len(rows), rows, length(raw$height) + 1)
  for (step in seq_along(raw$height)) {
    state <- states[, step]
    pair <- state[c(raw$low[step], raw$high[step])]
    states[, step + 1] <- replace(state, state %in% pair, min(pair))
  }
  states
}

# For each step, the first rows of the two clusters that it merges.
merged_pairs <- function(raw, states) {
  steps <- seq_along(raw$height)
  one <- states[cbind(raw$low, steps)]
  other <- states[cbind(raw$high, steps)]
  cbind(pmin(one, other), pmax(one, other))
}

# A matrix like `states`, with the text of each cluster in the place of its first row.
cluster_texts <- function(states, labels) {
  texts <- array(NA_character_, dim(states))
  for (step in seq_len(ncol(states))) {
    groups <- split(labels, states[, step])
    texts[as.integer(names(groups)), step] <- paste0("{", vapply(groups, toString, ""), "}")
  }
  texts
}

linkage_trace <- function(raw, space, about) {
  states <- cluster_states(raw, space$size)
  pairs <- merged_pairs(raw, states)
  texts <- cluster_texts(states, space_labels(space))
  steps <- seq_along(raw$height)
  cells <- raw$trace$distances
  new_trace(
    list(
      merges = new_table(list(
        step = steps,
        first = texts[cbind(pairs[, 1], steps)],
        second = texts[cbind(pairs[, 2], steps)],
        height = raw$height,
        size = raw$sizes
      )),
      distances = if (!is.null(cells)) {
        new_table(list(
          step = cells$step,
          first = texts[cbind(cells$first, cells$step)],
          second = texts[cbind(cells$second, cells$step)],
          distance = cells$distance
        ))
      }
    ),
    "lode_linkage_trace",
    c(
      about,
      list(states = states, pairs = pairs, labels = space$labels, shown = rows_to_show(space))
    )
  )
}

# The clusters before a step, by the numbers of their rows: "1,2,4".
numbered_clusters <- function(state) {
  clip_text(vapply(split(seq_along(state), state), paste, "", collapse = ","), 14)
}

#' @rdname lode_hierarchy_trace
#' @export
print.lode_linkage_trace <- function(x, ..., n = 20) {
  tables <- current(x)
  about <- attr(x, "data")
  merges <- tables$merges
  n <- check_count(n, 0, infinite = TRUE)
  say(about$title, ", step by step. ", about$conventions)
  if (!is.null(about$labels) && nrow(about$states) <= most_printed_clusters) {
    say("Rows: ", toString(paste(seq_along(about$labels), about$labels)), ".")
  }
  for (step in seq_len(min(n, nrow(merges)))) {
    names <- unname(numbered_clusters(about$states[, step]))
    if (length(names) <= most_printed_clusters) {
      cells <- matrix("", length(names), length(names), dimnames = list(names, names))
      cells[lower.tri(cells)] <- short(tables$distances$distance[tables$distances$step == step])
      cat("\n")
      print(cells[-1, -length(names), drop = FALSE], quote = FALSE, right = TRUE)
    }
    pair <- paste(clip_text(c(merges$first[step], merges$second[step]), 60), collapse = " and ")
    say("Step ", step, ": merge ", pair, " at ", short(merges$height[step]), ".")
  }
  if (nrow(merges) > n) {
    say("... and ", counted(nrow(merges) - n, "more step"))
  }
  invisible(x)
}

chosen_steps <- function(steps, default, last) {
  if (last == 0) {
    stop_lode("There was no step to draw.")
  }
  steps_to_draw(steps %||% default, last)
}

#' @rdname lode_hierarchy_trace
#' @export
plot.lode_linkage_trace <- function(x, ..., type = "rows", steps = NULL, columns = NULL) {
  check_dots_empty(...)
  tables <- current(x)
  about <- attr(x, "data")
  steps <- chosen_steps(steps, utils::tail(tables$merges$step, 9), nrow(tables$merges))
  titles <- paste0("Step ", steps, ": height ", vapply(tables$merges$height[steps], short, ""))
  picture <- switch(
    names(check_choice(type, c("rows", "matrix"))),
    rows = plot_step_rows(about, steps, titles, c("first cluster", "second cluster"), columns),
    matrix = plot_step_matrices(tables$distances, about, steps, titles)
  )
  picture + ggplot2::labs(title = paste0(about$title, ", step by step"))
}

# One panel a step. Its two clusters are coloured, and every cluster is a star around its mean.
plot_step_rows <- function(about, steps, titles, roles, columns) {
  rows <- nrow(about$states)
  placed <- place_rows(about$shown, rows, columns)
  if (length(steps) > 1) {
    placed$points$row <- seq_len(rows)
  }
  points <- placed$points[rep(seq_len(rows), length(steps)), ]
  step <- rep(steps, each = rows)
  state <- c(about$states[, steps])
  role <- 3 - 2 * (state == about$pairs[step, 1]) - (state == about$pairs[step, 2])
  points$role <- factor(role, 1:3, c(roles, "others"))
  points$panel <- factor(step, steps, titles)
  points$xend <- stats::ave(points$x, step, state)
  points$yend <- stats::ave(points$y, step, state)

  start_plot(points, ggplot2::aes(.data$x, .data$y, colour = .data$role)) +
    ggplot2::geom_segment(ggplot2::aes(xend = .data$xend, yend = .data$yend), alpha = 0.5) +
    geom_rows(20 * rows) +
    geom_row_names(points, rows * ceiling(sqrt(length(steps)))) +
    ggplot2::scale_colour_manual(NULL, values = c(unname(palette_lode[1:2]), "grey65")) +
    ggplot2::facet_wrap("panel", ncol = ceiling(sqrt(length(steps)))) +
    plane_axes(placed$plane, placed$points) +
    ggplot2::labs(caption = placed$caption) +
    ggplot2::theme(
      panel.border = ggplot2::element_rect(fill = NA, colour = "grey80"),
      legend.position = "bottom"
    )
}

plot_step_matrices <- function(distances, about, steps, titles) {
  cells <- do.call(
    rbind,
    lapply(steps, function(step) {
      names <- numbered_clusters(about$states[, step])
      pairs <- pair_rows(length(names))
      merged <- match(about$pairs[step, ], names(names))
      new_table(list(
        step = rep(step, length(pairs$first)),
        # The step in front keeps the clusters of different panels apart.
        x = sprintf("%03d%03d%s", step, pairs$first, names[pairs$first]),
        y = sprintf("%03d%03d%s", step, 999 - pairs$second, names[pairs$second]),
        distance = distances$distance[distances$step == step],
        merged = pairs$first == merged[1] & pairs$second == merged[2]
      ))
    })
  )
  cells$panel <- factor(cells$step, steps, titles)
  few <- nrow(about$states) - min(steps) < most_printed_clusters
  names <- if (few) function(key) substring(key, 7)

  start_plot(cells, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$distance), colour = if (few) "white" else NA) +
    ggplot2::geom_tile(
      data = cells[cells$merged, ],
      fill = palette_pale[["orange"]],
      width = 1,
      height = 1
    ) +
    (if (few) ggplot2::geom_text(ggplot2::aes(label = signif(.data$distance, 3)), size = 2.3)) +
    ggplot2::scale_fill_gradient(low = palette_lode[["sky"]], high = "grey96", guide = "none") +
    ggplot2::scale_x_discrete(labels = names, guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::scale_y_discrete(labels = names) +
    ggplot2::facet_wrap("panel", ncol = ceiling(sqrt(length(steps))), scales = "free") +
    ggplot2::labs(subtitle = "Orange is the least distance", x = NULL, y = NULL) +
    ggplot2::theme(
      panel.grid.major = ggplot2::element_blank(),
      axis.text = ggplot2::element_text(size = 7)
    )
}
