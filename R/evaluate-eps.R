#' The k-distance plot, and an eps for DBSCAN
#'
#' A row is a core row of [cluster_dbscan()] once `eps` reaches the distance to its `min_pts`-th
#' nearest row, itself included. Sorted, these distances stay low within the clusters and climb for
#' the noise. The suggested `eps` is at the knee: the point farthest below the line between the
#' curve's ends. For that line, the highest half percent of the rows is left out, so that a few wild
#' rows do not move the knee. A knee at 0 would only join copies, so the least positive distance
#' takes its place. If the clusters splinter, as they do with very many rows, raise `min_pts`.
#'
#' @param min_pts A whole number of at least 2.
#' @inheritParams cluster_dbscan
#' @return A list of class `lode_k_distances`, with `eps` and, by row, `distance`.
#'   `as.data.frame()` has the rows by rising distance, and `plot()` draws the curve.
#' @concept k-Distanz-Diagramm
#' @examples
#' x <- scale(faithful)
#' knee <- evaluate_eps(x, min_pts = 5)
#' plot(knee)
#' cluster_dbscan(x, knee$eps, min_pts = 5)
#' @export
evaluate_eps <- function(x, min_pts = 5, ..., metric = NULL) {
  check_dots_empty(...)
  min_pts <- check_count(min_pts, min = 2)
  space <- as_space(x, metric)
  check_neighbor_count(min_pts, space, FALSE, "min_pts")
  distance <- call_core(core_knn_scores, space, NULL, min_pts - 1, 1L, label = "k-distances")
  sorted <- sort(distance)[seq_len(space$size - space$size %/% 200)]
  depth <- depth_below_chord(seq_along(sorted), sorted)
  eps <- sorted[max(which(depth == max(depth)))]
  result <- list(
    eps = if (eps == 0 && any(distance > 0)) min(distance[distance > 0]) else eps,
    distance = stats::setNames(distance, space$labels),
    min_pts = min_pts,
    title = metric_title(space$metric)
  )
  new_result(result, "lode_k_distances")
}

#' @export
print.lode_k_distances <- function(x, ...) {
  knee <- current(x)
  say("k-distances: eps = ", short(knee$eps), " is suggested for min_pts = ", big(knee$min_pts))
  say(
    upper_first(knee$title),
    "; a row counts itself. With this eps, ",
    big(sum(knee$distance <= knee$eps)),
    " of ",
    counted(length(knee$distance), "row"),
    " are core rows."
  )
  invisible(x)
}

#' @rdname evaluate_eps
#' @export
as.data.frame.lode_k_distances <- function(x, ...) {
  distance <- current(x)$distance
  rows <- order(distance)
  new_table(list(
    rank = seq_along(rows),
    row = names(distance)[rows] %||% rows,
    distance = unname(distance[rows])
  ))
}

#' @rdname evaluate_eps
#' @export
plot.lode_k_distances <- function(x, ...) {
  check_dots_empty(...)
  curve <- as.data.frame(x)
  n <- nrow(curve)
  knee <- curve[sum(curve$distance <= x$eps), ]
  curve <- curve[sort(unique(c(1, spread_rows(n, 2000), knee$rank, max(1, n - 200):n))), ]
  start_plot(curve, ggplot2::aes(.data$rank, .data$distance)) +
    ggplot2::geom_line(colour = palette_lode[["blue"]], linewidth = 0.8) +
    ggplot2::geom_hline(yintercept = x$eps, linetype = "dashed") +
    ggplot2::geom_point(data = knee, size = 3, colour = palette_lode[["red"]]) +
    ggplot2::scale_x_continuous(breaks = whole_breaks, labels = big) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(
      title = "k-distance plot",
      subtitle = paste0("The knee suggests ", density_settings(x)),
      x = "rows, by rising distance",
      y = "radius that holds min_pts rows"
    )
}
