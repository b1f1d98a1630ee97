#' Choose k by the elbow method
#'
#' Runs [cluster_kmeans()] for several numbers of clusters, and suggests the one whose cost lies
#' farthest below the straight line between the ends of the curve. The suggestion depends on the
#' range of `k`, so let it reach well past the number that you expect, and look at the plot.
#'
#' @param x A numeric matrix, data frame or vector; for the methods, a result of
#'   `evaluate_elbow()`.
#' @param k A vector of at least three whole numbers. The default is 1 to 10, or to the number of
#'   distinct rows if that is smaller.
#' @param ... For `evaluate_elbow()`, further arguments of [cluster_kmeans()]. Otherwise empty.
#' @return A list of class `lode_elbow`: `k`, the suggestion (the smallest on a tie); `fit`, the
#'   clustering for it; and `curve`, which `as.data.frame()` returns, with each `k`, its `cost` and
#'   its `depth` below the line. `plot()` returns a ggplot.
#' @concept Knickpunkt
#' @concept Ellenbogenmethode
#' @concept Trägheit
#' @examples
#' set.seed(1)
#' elbow <- evaluate_elbow(fruit_table)
#' elbow
#' plot(elbow)
#' elbow$fit
#' @export
evaluate_elbow <- function(x, k = NULL, ...) {
  x <- as_points(x)
  k <- k %||% seq_len(call_core(core_count_distinct, x, 10))
  if (!is.numeric(k) || length(unique(k)) < 3) {
    stop_lode(c(
      "An elbow needs at least three values of {.arg k}, and as many distinct rows.",
      i = "Give a range, such as {.code k = 1:10}."
    ))
  }
  k <- as.integer(sort(unique(vapply(k, check_count, 1, arg = "k"))))
  check_distinct(x, max(k))

  fits <- lapply(k, function(clusters) cluster_kmeans(x, k = clusters, ...))
  cost <- vapply(fits, `[[`, 1, "cost")
  depth <- depth_below_chord(k, cost)
  best <- which.max(depth)
  new_result(
    list(
      k = k[best],
      fit = fits[[best]],
      curve = new_table(list(k = k, cost = cost, depth = depth))
    ),
    "lode_elbow"
  )
}

# How far each point of a curve lies below the line between its ends.
depth_below_chord <- function(x, y) {
  last <- length(x)
  depth <- y[1] + (y[last] - y[1]) * (x - x[1]) / (x[last] - x[1]) - y
  replace(depth, last, 0)
}

#' @export
print.lode_elbow <- function(x, ...) {
  elbow <- current(x)
  say("Elbow method: k = ", elbow$k, " is suggested")
  say(
    "Cost is the within-cluster ",
    cost_name(elbow$fit$metric),
    "; depth is how far it lies below the line between the ends of the curve."
  )
  print_rows(elbow$curve)
  invisible(x)
}

#' @rdname evaluate_elbow
#' @export
as.data.frame.lode_elbow <- function(x, ...) current(x)$curve

#' @rdname evaluate_elbow
#' @export
plot.lode_elbow <- function(x, ...) {
  check_dots_empty(...)
  elbow <- current(x)
  curve <- elbow$curve
  best <- curve[curve$k == elbow$k, ]
  start_plot(curve, ggplot2::aes(.data$k, .data$cost)) +
    ggplot2::geom_line(data = curve[c(1, nrow(curve)), ], linetype = "dashed", colour = "grey60") +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$cost, ymax = .data$cost + .data$depth),
      best,
      colour = palette_lode[["red"]]
    ) +
    ggplot2::geom_line(colour = palette_lode[["blue"]]) +
    ggplot2::geom_point(colour = palette_lode[["blue"]], size = 2) +
    ggplot2::geom_point(data = best, colour = palette_lode[["red"]], size = 3.5) +
    ggplot2::scale_x_continuous(breaks = if (nrow(curve) <= 15) curve$k else whole_breaks) +
    ggplot2::labs(
      title = paste("The elbow is at k =", elbow$k),
      subtitle = "There the curve lies farthest below the dashed line",
      x = "number of clusters, k",
      y = paste("within-cluster", cost_name(elbow$fit$metric))
    )
}
