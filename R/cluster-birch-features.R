#' Clustering features
#'
#' A clustering feature summarises a set of rows as \eqn{(N, LS, SS)}: their number, their sum and
#' the sum of their squared lengths. The feature of a union is the sum of the features, and these
#' follow from it:
#' * the *centroid*, \eqn{LS / N};
#' * the *radius*, the root of the mean squared distance of the rows to the centroid;
#' * the *diameter*, the root of the mean squared distance between two different rows (0 for one);
#' * \eqn{D_2}{D2}, the root of the mean squared distance between a row of one set and a row of
#'   another.
#'
#' \eqn{SS} loses all digits of the spread on data far from zero, so it is only shown. The
#' computation uses the centroid and the summed squared deviations from it.
#'
#' @param x A numeric matrix, data frame or vector; or a result of [cluster_birch()], for its
#'   subclusters. For the methods, a result of `cluster_features()`.
#' @param cluster A vector with a label for each row, or a clustering; or `NULL` to summarise all
#'   rows as one set.
#' @param m A result of `cluster_features()`.
#' @param diag,upper `TRUE` or `FALSE`: how the distances print, as in [stats::dist()].
#' @inheritParams lode_kmeans
#' @return A list of class `lode_features` with `n`, `ss`, `radius`, `diameter` and `spread` (the
#'   summed squared deviations), one for each set, and the matrices `ls` and `centroids`.
#'   `as.data.frame()` has one row for each set, `as.dist()` gives \eqn{D_2}{D2} for all pairs, and
#'   `plot()` returns a ggplot with a circle of each radius.
#' @concept Clustering Feature
#' @concept Zentroid
#' @concept Durchmesser
#' @concept Inter-Cluster-Distanz
#' @examples
#' cluster_features(fruit_table[c("apple", "pear", "orange"), ])
#'
#' features <- cluster_features(fruit_table, c(1, 1, 2, 1, 2, 3, 3, 2))
#' features
#' as.dist(features)
#' @export
cluster_features <- function(x, cluster = NULL) {
  if (!missing(x) && inherits(x, "lode_birch")) {
    if (!is.null(cluster)) {
      stop_lode("{.arg cluster} applies only to rows, not to a result of {.fn cluster_birch}.")
    }
    leaves <- cf_leaves(current(x)$tree)
    return(new_features(leaves, seq_along(leaves$n)))
  }
  x <- as_points(x)
  labels <- as_labels(cluster %||% rep(1L, nrow(x)), nrow(x))
  sets <- call_core(core_cluster_features, x, labels$codes, length(labels$numbers))
  colnames(sets$centroids) <- colnames(x)
  new_features(sets, labels$names %||% labels$numbers)
}

# `sets` has `n`, `spread` and `centroids`, as the core gives them.
new_features <- function(sets, labels) {
  rownames(sets$centroids) <- labels
  new_result(
    list(
      cluster = labels,
      n = sets$n,
      ls = sets$n * sets$centroids,
      ss = sets$spread + sets$n * unname(rowSums(sets$centroids^2)),
      centroids = sets$centroids,
      spread = sets$spread,
      radius = sqrt(sets$spread / sets$n),
      diameter = sqrt(2 * sets$spread / pmax(sets$n - 1, 1))
    ),
    "lode_features"
  )
}

feature_subset <- function(sets, which) {
  list(
    n = sets$n[which],
    spread = sets$spread[which],
    centroids = sets$centroids[which, , drop = FALSE]
  )
}

# "(255, 28)" for each row, with at most `most` coordinates.
tuple_text <- function(values, digits = 7, most = 4) {
  shown <- values[, seq_len(min(ncol(values), most)), drop = FALSE]
  text <- matrix(sprintf("%.*g", digits, shown), nrow(shown))
  paste0("(", apply(text, 1, toString), if (ncol(values) > most) ", ...", ")")
}

# Each feature as the course writes it: N, LS and SS in brackets.
feature_text <- function(sets, digits = 7) {
  features <- new_features(sets, NULL)
  sprintf("(%.0f, %s, %.*g)", features$n, tuple_text(features$ls, digits), digits, features$ss)
}

#' @rdname cluster_features
#' @export
print.lode_features <- function(x, ..., n = 10) {
  features <- current(x)
  count <- length(features$n)
  say("Clustering features: ", counted(count, "set"), " of ", counted(sum(features$n), "row"))
  shown <- seq_len(min(count, check_count(n, 0, infinite = TRUE)))
  if (length(shown) > 0) {
    sets <- feature_subset(features, shown)
    table <- list(
      cluster = features$cluster[shown],
      "(N, LS, SS)" = feature_text(sets),
      centroid = tuple_text(sets$centroids, 4),
      radius = features$radius[shown],
      diameter = features$diameter[shown]
    )
    print_rows(new_table(table), total = count)
  }
  if (count %in% 2:8) {
    say("D2, the root mean squared distance between the rows of two sets:")
    print(stats::as.dist(x), digits = 4)
  }
  invisible(x)
}

#' @rdname cluster_features
#' @export
as.data.frame.lode_features <- function(x, ...) {
  features <- current(x)
  prefixed <- function(values, prefix) {
    colnames(values) <- paste0(prefix, column_labels(values))
    matrix_columns(values)
  }
  new_table(c(
    features[c("cluster", "n")],
    prefixed(features$ls, "ls_"),
    features[c("ss", "radius", "diameter")],
    prefixed(features$centroids, "centroid_")
  ))
}

#' @rdname cluster_features
#' @importFrom stats as.dist
#' @export
as.dist.lode_features <- function(m, diag = FALSE, upper = FALSE) {
  features <- current(m)
  squares <- features$radius^2
  count <- length(squares)
  after <- count - seq_len(count)
  apart <- as.vector(unclass(distance_matrix(features$centroids)))
  structure(
    sqrt(apart^2 + rep(squares, after) + squares[sequence(after, seq_len(count) + 1)]),
    Size = count,
    Labels = rownames(features$centroids),
    Diag = check_flag(diag),
    Upper = check_flag(upper),
    method = "D2",
    class = "dist"
  )
}

#' @rdname cluster_features
#' @export
plot.lode_features <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  features <- current(x)
  count <- length(features$n)
  shown <- spread_rows(count, most_feature_circles)
  sets <- feature_subset(features, shown)
  plane <- choose_plane(sets$centroids, columns)
  points <- plane$project(sets$centroids)
  points$row <- features$cluster[shown]
  circles <- feature_circles(sets, plane)
  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    geom_feature_circles(circles, palette_lode[["blue"]]) +
    geom_rows(4 * nrow(points)) +
    geom_row_names(points, count) +
    plane_axes(plane, circles) +
    ggplot2::labs(
      title = counted(count, "clustering feature"),
      subtitle = "Centroids, and circles of their radii",
      caption = paste(
        c(if (length(shown) < count) paste0("Showing ", big(length(shown)), "."), plane$note),
        collapse = " "
      )
    )
}

most_feature_circles <- 3000

feature_circles <- function(sets, plane) {
  places <- plane$project(sets$centroids)
  corners <- if (nrow(places) > 100) 17 else 49
  set <- rep(seq_along(sets$n), each = corners)
  angle <- seq(0, 2 * pi, length.out = corners)
  radius <- sqrt(sets$spread / sets$n)[set]
  new_table(list(
    x = places$x[set] + radius * cos(angle),
    y = places$y[set] + radius * sin(angle),
    set = set
  ))
}

geom_feature_circles <- function(circles, colour) {
  ggplot2::geom_path(ggplot2::aes(group = .data$set), circles, colour = colour, alpha = 0.7)
}
