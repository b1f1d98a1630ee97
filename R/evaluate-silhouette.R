#' Silhouette widths
#'
#' Says for each row how well it fits its cluster. With `a` its mean distance to the other members
#' of its cluster, and `b` its least mean distance to the members of another, its width is
#' `(b - a) / max(a, b)`, between -1 and 1. A row that is alone in its cluster has width 0. A mean
#' above 0.7 indicates good structure, above 0.5 medium and above 0.25 weak structure.
#'
#' From points, no distance matrix is formed: memory grows with the number of rows, and time with
#' its square. The label 0, which marks noise, counts as one more cluster.
#'
#' @param x A numeric matrix, data frame or vector of points, or a `dist`; for the methods, a result
#'   of `evaluate_silhouette()`.
#' @param cluster A vector with one label for each row, or a clustering such as [cluster_kmeans()]
#'   returns. There must be at least two clusters. Labels other than whole numbers are numbered in
#'   the order of their factor levels.
#' @param ... Must be empty.
#' @param metric A string, `"euclidean"` or `"manhattan"`, for points. The default is the metric of
#'   the clustering, or else Euclidean.
#' @param variant A string. `"standard"` is the definition above, averaged over the rows.
#'   `"lecture"` divides the distances for `a` by the full size of the cluster, gives width 0 where
#'   `a` is 0, and averages the means of the clusters.
#' @return A matrix of class `lode_silhouette`, with the columns `cluster`, `neighbor` and
#'   `sil_width`; it is also a `silhouette` of the cluster package. `mean()` returns the overall
#'   width, `as.data.frame()` a row for each row, `tidy()` a row for each cluster, and `plot()` a
#'   ggplot.
#' @concept Silhouette-Koeffizient
#' @concept Gütemaß
#' @examples
#' set.seed(1)
#' x <- scale(faithful)
#' widths <- evaluate_silhouette(x, cluster_kmeans(x, k = 2))
#' widths
#' mean(widths)
#' plot(widths)
#' @export
evaluate_silhouette <- function(x, cluster, ..., metric = NULL, variant = "standard") {
  check_dots_empty(...)
  if (missing(cluster)) {
    stop_lode("{.arg cluster} is missing.")
  }
  lecture <- names(check_choice(variant, c("standard", "lecture"))) == "lecture"
  from_dist <- !missing(x) && inherits(x, "dist")
  if (from_dist && !is.null(metric)) {
    stop_lode("{.arg metric} does not apply to a {.cls dist}.")
  }
  x <- if (from_dist) as_distances(x) else as_points(x)
  fitted_metric <- if (inherits(cluster, "lode_kmeans")) cluster$metric
  metric <- check_choice(metric %||% fitted_metric %||% "euclidean", metrics, "metric")
  labels <- as_labels(cluster, if (from_dist) attr(x, "Size") else nrow(x))
  if (length(labels$numbers) < 2) {
    stop_lode("A silhouette needs at least two clusters.")
  }

  raw <- call_core(
    core_silhouette,
    x,
    labels$codes,
    length(labels$numbers),
    metric,
    lecture,
    label = "Silhouette"
  )
  widths <- cbind(
    cluster = labels$numbers[labels$codes],
    neighbor = labels$numbers[raw$neighbor],
    sil_width = raw$width
  )
  rownames(widths) <- if (from_dist) attr(x, "Labels") else rownames(x)
  widths <- structure(
    widths,
    Ordered = FALSE,
    variant = variant,
    metric = if (from_dist) "given" else names(metric),
    cluster_names = labels$names
  )
  new_result(widths, "lode_silhouette", also = "silhouette")
}

#' @rdname evaluate_silhouette
#' @export
as.data.frame.lode_silhouette <- function(x, ...) {
  widths <- current(x)
  label <- function(column) {
    numbers <- as.integer(widths[, column])
    names <- attr(x, "cluster_names")
    if (is.null(names)) numbers else factor(names[numbers], names)
  }
  new_table(list(
    row = row_labels(widths),
    cluster = label("cluster"),
    neighbor = label("neighbor"),
    sil_width = unname(widths[, "sil_width"])
  ))
}

#' @rdname evaluate_silhouette
#' @export
tidy.lode_silhouette <- function(x, ...) {
  check_dots_empty(...)
  rows <- as.data.frame(x)
  groups <- unname(split(rows$sil_width, rows$cluster))
  new_table(list(
    cluster = sort(unique(rows$cluster)),
    size = lengths(groups),
    sil_width = vapply(groups, mean, 1)
  ))
}

#' @rdname evaluate_silhouette
#' @export
mean.lode_silhouette <- function(x, ...) {
  check_dots_empty(...)
  mean(if (attr(x, "variant") == "lecture") tidy(x)$sil_width else current(x)[, "sil_width"])
}

#' @export
print.lode_silhouette <- function(x, ..., n = 10) {
  clusters <- tidy(x)
  say(
    "Silhouette of ",
    counted(nrow(x), "row"),
    " in ",
    counted(nrow(clusters), "cluster"),
    ": ",
    describe_silhouette(mean(x))
  )
  say(
    switch(attr(x, "metric"), euclidean = "Euclidean", manhattan = "Manhattan", "Given"),
    " distances; ",
    if (attr(x, "variant") == "lecture") {
      "the lecture's variant, averaged over clusters."
    } else {
      "averaged over rows."
    },
    if (0 %in% x[, "cluster"]) " Noise (0) counts as a cluster."
  )
  print_rows(clusters, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

describe_silhouette <- function(width) {
  grade <- c("no", "weak", "medium", "good")[sum(width > c(0.25, 0.5, 0.7)) + 1]
  sprintf("mean width %.3f (%s structure)", width, grade)
}

#' @rdname evaluate_silhouette
#' @export
plot.lode_silhouette <- function(x, ...) {
  check_dots_empty(...)
  rows <- as.data.frame(x)
  rows$cluster <- factor(rows$cluster)
  rows <- rows[order(rows$cluster, -rows$sil_width), ]
  k <- nlevels(rows$cluster)
  few <- nrow(rows) <= 40
  gap <- if (few) 0.5 else 0.1 * nrow(rows) / k
  rows$place <- seq_len(nrow(rows)) + gap * as.integer(rows$cluster)

  # Beyond the resolution of a screen, one bar stands for a run of neighbours.
  run <- ceiling(seq_len(nrow(rows)) / ceiling(nrow(rows) / 1000)) + as.integer(rows$cluster)
  bars <- rows[!duplicated(run), ]
  bars$end <- rows$place[!duplicated(run, fromLast = TRUE)]
  bars$sil_width <- as.vector(tapply(rows$sil_width, run, mean))
  reach <- if (few) 0.42 else 0.6
  middles <- tapply(rows$place, rows$cluster, mean)

  start_plot(bars, ggplot2::aes(fill = .data$cluster)) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = 0,
      xmax = .data$sil_width,
      ymin = .data$place - reach,
      ymax = .data$end + reach
    )) +
    ggplot2::geom_vline(xintercept = mean(x), linetype = "dashed") +
    ggplot2::scale_y_reverse(
      breaks = if (few) {
        rows$place
      } else if (k <= 30) {
        unname(middles)
      },
      labels = if (few) {
        rows$row
      } else if (k <= 30) {
        names(middles)
      }
    ) +
    ggplot2::expand_limits(x = 1) +
    scale_clusters(k, "fill", legend = few) +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank()) +
    ggplot2::labs(
      title = "Silhouette",
      subtitle = paste("Dashed:", describe_silhouette(mean(x))),
      x = "silhouette width",
      y = if (!few) "rows, by cluster"
    )
}
