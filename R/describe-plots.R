#' Scatter plots and density plots
#'
#' `plot_scatter()` draws two columns against each other, or every pair of more. `plot_density()`
#' draws a smooth estimate of each column's distribution. Both colour by class.
#'
#' Of many rows, `plot_scatter()` shows an even selection, and says so. Rows with missing values
#' are counted in the caption and left out.
#'
#' @param x A data frame, or a numeric matrix or vector.
#' @inheritParams describe_histogram
#' @param columns A vector of the names or numbers of columns. The default is the first numeric
#'   ones: 6 for scatter plots, 16 for densities.
#' @param contours A flag: add lines of equal density to a plot of two columns?
#' @param smooth A positive number that multiplies the width of the normal kernel, which
#'   [bw.nrd0()] chooses.
#' @return A ggplot.
#' @concept Streudiagramm
#' @concept Dichteschätzung
#' @examples
#' plot_scatter(iris, "Species", columns = c("Petal.Length", "Petal.Width"))
#' plot_density(faithful)
#' @export
plot_scatter <- function(x, class = NULL, ..., columns = NULL, contours = FALSE, smooth = 1) {
  check_dots_empty(...)
  as_column_table(x, "x")
  check_smoothing(smooth)
  classes <- row_classes(x, class, columns)
  values <- chosen_numbers(x, classes$columns)
  notes <- if (is.null(columns) && length(values) > 6) {
    paste("Showing 6 of", big(length(values)), "columns.")
  }
  values <- if (is.null(columns)) utils::head(values, 6) else values
  if (check_flag(contours) && length(values) != 2) {
    stop_lode("{.arg contours} needs two columns. Choose them with {.arg columns}.")
  }
  complete <- which(Reduce(`&`, lapply(values, is.finite)))
  if (length(complete) == 0) {
    stop_lode("{.arg x} has no row without missing or infinite values.")
  }
  rows <- complete[spread_rows(length(complete), 20000 %/% max(2, choose(length(values), 2)))]
  class <- classes$class[rows] %||% factor(rep("all", length(rows)))
  shown <- lapply(values, `[`, rows)
  plot <- if (length(values) > 2) {
    scatter_pairs(shown, class)
  } else {
    named <- !is.data.frame(x) || .row_names_info(x) > 0
    scatter_plane(shown, class, if (named) rownames(x)[rows], if (contours) smooth)
  }
  notes <- c(
    notes,
    if (length(rows) < NROW(x)) paste("Showing", big(length(rows)), "of", big(NROW(x)), "rows."),
    if (length(complete) < NROW(x)) paste(big(NROW(x) - length(complete)), "are incomplete.")
  )
  plot +
    scale_row_classes(list(class = class), classes$title) +
    ggplot2::labs(title = "Scatter plot", caption = paste(notes, collapse = " "))
}

check_smoothing <- function(smooth) {
  if (check_number(smooth, min = 0) == 0) {
    stop_lode("{.arg smooth} must be above 0.")
  }
}

kernel_width <- function(values, smooth) {
  smooth * stats::bw.nrd0(if (length(values) > 1) values else c(values, values))
}

scatter_plane <- function(values, class, names, smooth) {
  x <- do.call(cbind, values)
  plane <- choose_plane(x)
  points <- plane$project(x)
  points$class <- class
  points$row <- names
  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    geom_rows(nrow(points), ggplot2::aes(colour = .data$class)) +
    (if (!is.null(smooth)) geom_density_lines(points, smooth)) +
    (if (!is.null(names)) geom_row_names(points, nrow(points))) +
    plane_axes(plane, points)
}

geom_density_lines <- function(points, smooth) {
  axes <- lapply(points[c("x", "y")], function(values) {
    width <- kernel_width(values, smooth)
    grid <- seq(min(values) - 2 * width, max(values) + 2 * width, length.out = 70)
    list(grid = grid, kernel = stats::dnorm(outer(grid, values, "-"), sd = width))
  })
  surface <- expand.grid(x = axes$x$grid, y = axes$y$grid)
  surface$density <- c(tcrossprod(axes$x$kernel, axes$y$kernel)) / nrow(points)
  ggplot2::geom_contour(
    ggplot2::aes(z = .data$density),
    surface,
    breaks = max(surface$density) * (1:7 - 0.5) / 7,
    colour = "grey25",
    linewidth = 0.3
  )
}

scatter_pairs <- function(values, class) {
  names <- names(values)
  pairs <- utils::combn(length(values), 2, simplify = FALSE)
  points <- stack_pieces(lapply(pairs, function(pair) {
    list(
      x = values[[pair[1]]],
      y = values[[pair[2]]],
      class = class,
      across = factor(rep(names[pair[1]], length(class)), names),
      down = factor(rep(names[pair[2]], length(class)), names)
    )
  }))
  start_plot(points, ggplot2::aes(.data$x, .data$y, colour = .data$class)) +
    geom_rows(nrow(points)) +
    ggplot2::facet_grid(down ~ across, scales = "free", switch = "both") +
    ggplot2::theme(strip.placement = "outside", strip.text = ggplot2::element_text(hjust = 0.5)) +
    ggplot2::labs(x = NULL, y = NULL)
}

#' @rdname plot_scatter
#' @export
plot_density <- function(x, class = NULL, ..., columns = NULL, smooth = 1) {
  check_dots_empty(...)
  check_smoothing(smooth)
  grouped <- grouped_values(x, class, columns)
  curves <- bind_groups(grouped, function(values, column) {
    # The width shrinks with the fifth root of the count.
    seen <- values[spread_rows(length(values), 1e5)]
    width <- kernel_width(seen, smooth) * (length(seen) / length(values))^0.2
    stats::density(values, width)[c("x", "y")]
  })
  panels <- first_panels(curves, grouped$missing, if (is.null(columns)) 16 else Inf)
  start_plot(panels$shown, ggplot2::aes(.data$x, colour = .data$class, fill = .data$class)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = 0, ymax = .data$y),
      alpha = 0.25,
      outline.type = "upper"
    ) +
    scale_row_classes(panels$shown, grouped$title, legend = FALSE) +
    scale_row_classes(panels$shown, grouped$title, "fill") +
    ggplot2::facet_wrap("column", scales = "free") +
    ggplot2::labs(title = "Density", caption = panels$caption, x = NULL, y = "density")
}
