#' Outlier scores by distance and by density
#'
#' The higher a row's score, the more it stands apart. `outliers_knn()` scores a row by the
#' distances to its `k` nearest other rows. `outliers_lof()` gives the local outlier factor: how
#' much denser the surroundings of its neighbours are than its own. That is about 1 inside a
#' cluster, however dense, so it also finds a row that is far only by local standards.
#'
#' # The local outlier factor
#' A row's *k-distance* is that to its `k`-th nearest other row. Its neighbours are all rows that
#' near, which with ties are more than `k`. Its *reachability distance* to a neighbour is their
#' distance, but at least the neighbour's k-distance, and its *density* is one over the mean of
#' these. The score is the mean density of its neighbours, divided by its own.
#'
#' A row with `k` or more copies has k-distance 0, and so an infinite density. It scores 1. With
#' `duplicates = "infinite"`, as in the dbscan package, all rows that have it as a neighbour score
#' `Inf`. The default `"spread"` keeps them finite, by taking its `m` copies as spread evenly up to
#' the nearest row that differs: its k-distance counts as `k / m` of that gap. Without such rows,
#' the two agree.
#'
#' @param x A matrix, data frame or vector, sets, or a `dist`. For the methods, a result.
#' @param k A whole number of neighbours, which leaves the row itself out. It is `minPts - 1` of
#'   `dbscan::lof()`.
#' @param score A string: `"kth"` for the distance to the `k`-th neighbour, or the `"sum"` or
#'   `"mean"` of all `k` distances.
#' @param duplicates A string, `"spread"` or `"infinite"`; see below.
#' @param object A result.
#' @param data A matrix or data frame with the rows that were scored, and any columns.
#' @param newdata New rows of the same kind as `x`.
#' @param top A whole number: how many of the highest rows to mark.
#' @inheritParams find_nearest
#' @return A list of class `lode_outliers` with the `score` of each row; for LOF also its
#'   `k_distance` and `density`. `as.data.frame()` adds the `rank`, from 1 for the highest, in which
#'   ties share the best. `plot()` draws the scores on the data. `predict()` scores new rows against
#'   the rows of `x`, and `augment()` adds `.score` to data.
#' @seealso [outliers_subspaces()]
#' @references Breunig, Kriegel, Ng and Sander (2000). LOF: identifying density-based local
#'   outliers. *Proceedings of SIGMOD*, 93-104.
#' @concept Ausreißererkennung
#' @concept Ausreißer
#' @examples
#' x <- scale(faithful)
#' outliers_knn(x, k = 5, score = "sum")
#' fit <- outliers_lof(x, k = 5)
#' plot(fit)
#' predict(fit, c(0, -2))
#' @export
outliers_knn <- function(x, k = 5, ..., score = "kth", metric = NULL) {
  check_dots_empty(...)
  score <- check_choice(score, distance_scores)
  space <- outlier_space(x, metric, k)
  scores <- call_core(core_knn_scores, space, NULL, k, score, label = "Outlier scores")
  new_outliers(list(score = scores), space, k, names(score))
}

#' @rdname outliers_knn
#' @export
outliers_lof <- function(x, k = 5, ..., duplicates = "spread", metric = NULL) {
  check_dots_empty(...)
  spread <- names(check_choice(duplicates, c("spread", "infinite"))) == "spread"
  space <- outlier_space(x, metric, k)
  check_lof_size(k, space)
  fit <- call_core(core_lof, space, k, spread, label = "Local outlier factors")
  new_outliers(fit, space, k, "lof", duplicates = duplicates)
}

distance_scores <- c("kth", "sum", "mean")

outlier_space <- function(x, metric, k) {
  space <- as_space(x, metric)
  check_neighbor_count(check_count(k), space, TRUE)
  space
}

check_lof_size <- function(k, queries) {
  if (as.double(k) * queries$size > most_neighbors) {
    refuse_neighbors("k")
  }
}

new_outliers <- function(by_row, space, k, method, ...) {
  if (!is.null(space$labels)) {
    by_row <- lapply(by_row, stats::setNames, space$labels)
  }
  fields <- list(
    k = as.double(k),
    method = method,
    ...,
    space = space_for_predict(space),
    shown = rows_to_show(space, highest_rows(by_row$score, 100))
  )
  new_result(c(by_row, fields), "lode_outliers")
}

# The rows of the `n` highest scores, falling; earlier rows first on a tie.
highest_rows <- function(score, n) {
  n <- min(n, length(score))
  last <- length(score) - max(1, n) + 1
  rows <- which(score >= sort(unname(score), partial = last)[last], useNames = FALSE)
  rows[order(score[rows], decreasing = TRUE, method = "radix")][seq_len(n)]
}

# Ranks from the highest. Ties share the best, and so do scores that differ only by rounding.
score_ranks <- function(score) {
  rows <- order(score, decreasing = TRUE, method = "radix")
  sorted <- score[rows]
  lower <- c(TRUE, sorted[-1] < sorted[-length(sorted)] * (1 - 1e-12))
  replace(rows, rows, cummax(seq_along(rows) * lower))
}

outlier_method <- function(fit) {
  switch(
    fit$method,
    lof = "local outlier factor",
    kth = "distance to the k-th neighbour",
    sum = "summed distance to the neighbours",
    "mean distance to the neighbours"
  )
}

outlier_settings <- function(fit, metric) {
  paste0("k = ", big(fit$k), " other rows; ", metric_title(metric))
}

#' @export
print.lode_outliers <- function(x, ..., n = 5) {
  fit <- current(x)
  say("Outlier scores of ", counted(length(fit$score), "row"), ": ", outlier_method(fit))
  say(
    outlier_settings(fit, fit$space$metric),
    ".",
    if (fit$method == "lof") " Rows tied with the k-th are neighbours too.",
    if (identical(fit$duplicates, "spread")) " More than k copies count as spread out.",
    " The highest:"
  )
  rows <- highest_rows(fit$score, check_count(n, 0, infinite = TRUE))
  highest <- list(row = names(fit$score)[rows] %||% rows, score = unname(fit$score[rows]))
  print_rows(new_table(highest), total = length(fit$score))
  invisible(x)
}

#' @rdname outliers_knn
#' @export
as.data.frame.lode_outliers <- function(x, ...) {
  fit <- current(x)
  new_table(c(
    list(row = space_labels(fit$space), score = unname(fit$score), rank = score_ranks(fit$score)),
    lapply(fit[intersect(c("k_distance", "density"), names(fit))], unname)
  ))
}

#' @rdname outliers_knn
#' @export
predict.lode_outliers <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$score)
  }
  queries <- as_new_space(newdata, fit$space)
  k <- check_count(fit$k, arg = "object$k")
  scores <- if (fit$method == "lof") {
    check_lof_size(k, queries)
    call_core(core_lof_of_queries, fit$space, queries, k, fit$k_distance, fit$density)
  } else {
    call_core(core_knn_scores, fit$space, queries, k, check_choice(fit$method, distance_scores))
  }
  stats::setNames(scores, queries$labels)
}

#' @rdname outliers_knn
#' @export
augment.lode_outliers <- function(x, data, ..., newdata = NULL) {
  check_dots_empty(...)
  rows <- augmented_rows(x, data, newdata, current(x)$score)
  rows$data$.score <- unname(rows$values)
  rows$data
}

#' @rdname outliers_knn
#' @export
plot.lode_outliers <- function(x, ..., top = 5, columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  placed <- place_rows(fit$shown, length(fit$score), columns)
  points <- placed$points
  score <- unname(fit$score[fit$shown$rows])
  points$score <- pmin(score, max(1e-300, score[score < Inf]))
  marked <- points[highest_rows(score, check_count(top, 0, 100)), ]
  rows <- nrow(points)

  start_plot(points[order(score), ], ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$score, size = .data$score), stroke = 0) +
    ggplot2::geom_point(data = marked, shape = 1, size = 6.5) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$row),
      if (rows <= most_named_rows) points else marked,
      vjust = -1.5,
      size = 2.8
    ) +
    ggplot2::scale_colour_viridis_c("score", option = "inferno", begin = 0.1, end = 0.8) +
    ggplot2::scale_radius(range = c(min(2, max(0.6, 20 / sqrt(rows))), 5), guide = "none") +
    plane_axes(placed$plane, points) +
    ggplot2::labs(
      title = upper_first(outlier_method(fit)),
      subtitle = outlier_settings(fit, fit$space$metric),
      caption = trimws(paste(
        if (top > 0) paste0("Rings mark the ", nrow(marked), " highest."),
        if (any(score == Inf)) "Infinite scores are drawn as the highest finite one.",
        placed$caption
      ))
    )
}
