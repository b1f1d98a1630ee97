#' Distances and similarities
#'
#' `distance_matrix()` measures all pairs of rows, or each row of `x` against each row of `y`.
#' `similarity_matrix()` does the same for the metrics that have a similarity. [define_metric()]
#' defines them all.
#'
#' At most 2e9 distances (16 GB; all pairs of 63,246 rows) are stored. Most methods need no matrix:
#' give them the data and a `metric`.
#'
#' @param x A matrix, data frame or vector; or sets, as a list of vectors or [baskets][as_baskets].
#'   For the methods, a result.
#' @param metric A string or the result of [define_metric()]. By default, distances are
#'   `"euclidean"` and similarities `"cosine"`; for sets, both are `"jaccard"`.
#' @param y Further rows of the same kind, or `NULL`. Columns are matched by name.
#' @param ... The parameters of a metric that is given by name: `weights`, `r`, `q` or
#'   `covariance`. For the methods, it must be empty.
#' @param order For the heat map of all pairs, `TRUE` to put similar rows side by side, or `FALSE`.
#' @return `distance_matrix()` returns a `dist`, or with `y` a matrix with a row for each row of
#'   `x`. `similarity_matrix()` always returns a matrix. All have the class `lode_distances`:
#'   `plot()` draws a heat map of at most 300 rows, `as.matrix()` gives the plain matrix, and
#'   `as.data.frame()` has a row for each pair. Arithmetic gives a plain `dist` or matrix.
#' @concept Distanzmatrix
#' @concept Ähnlichkeitsmatrix
#' @concept Abstand
#' @examples
#' distances <- distance_matrix(fruit_table)
#' distances
#' plot(distances)
#' distance_matrix(fruit_table, "minkowski", y = c(86, 12), r = 10, q = 1)
#' distance_matrix(weather_table[1:4, ], "gower")
#' similarity_matrix(list(a = c("tea", "milk"), b = "tea", c = c("milk", "oats")))
#' @export
distance_matrix <- function(x, metric = NULL, y = NULL, ...) {
  measure_all(x, named_metric(metric, ...), y)$distances
}

named_metric <- function(metric, ...) {
  if (...length() == 0) metric else define_metric(metric %||% "euclidean", ...)
}

measure_all <- function(x, metric, y) {
  space <- as_space(x, metric)
  queries <- if (!is.null(y)) as_new_space(y, space, "y", pooled = TRUE)
  shape <- if (is.null(y)) "dist" else c("matrix", "array")
  extra <- attributes(new_result(list(), "lode_distances", also = shape))
  extra$method <- space$metric$name
  extra$title <- metric_title(space$metric)
  list(distances = space_distances(space, queries, extra), metric = (queries %||% space)$metric)
}

#' @rdname distance_matrix
#' @export
similarity_matrix <- function(x, metric = NULL, y = NULL, ...) {
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  metric <- as_metric(named_metric(metric %||% if (holds_sets(x)) "jaccard" else "cosine", ...))
  check_choice(metric$name, c("cosine", "correlation", set_metrics, "gower"), "metric")
  measured <- measure_all(x, metric, y %||% x)
  most <- if (metric$name == "overlap") measured$metric$columns else 1
  similarities <- most - unclass(measured$distances)
  class(similarities) <- class(measured$distances)
  attr(similarities, "title") <- sub("distance", "similarity", attr(similarities, "title"))
  attr(similarities, "pairs") <- is.null(y)
  similarities
}

#' @export
as.matrix.lode_distances <- function(x, ...) {
  if (inherits(x, "dist")) NextMethod() else array(current(x), dim(x), dimnames(x))
}

# Computed values no longer are what the title says.
#' @export
Ops.lode_distances <- function(e1, e2) untitled_distances(NextMethod())

#' @export
Math.lode_distances <- function(x, ...) {
  rounding <- .Generic %in% c("round", "signif") # nolint: object_usage_linter.
  if (rounding) NextMethod() else untitled_distances(NextMethod())
}

untitled_distances <- function(x) {
  for (name in c("lode_format", "title", "method", "pairs")) {
    attr(x, name) <- NULL
  }
  oldClass(x) <- if (inherits(x, "dist")) "dist"
  x
}

distances_unit <- function(x) {
  if (grepl("similarity", attr(x, "title"), fixed = TRUE)) "similarity" else "distance"
}

distances_shape <- function(x) if (inherits(x, "dist")) rep(attr(x, "Size"), 2) else dim(x)

distances_labels <- function(x, side) {
  (if (inherits(x, "dist")) attr(x, "Labels") else dimnames(x)[[side]]) %||%
    seq_len(distances_shape(x)[side])
}

# Some rows and columns as a plain matrix.
distances_part <- function(x, rows, columns) {
  part <- if (inherits(x, "dist")) {
    as.matrix(structure(dist_rows(x, attr(x, "Size"), rows), Size = length(rows), class = "dist"))
  } else {
    x[rows, columns, drop = FALSE]
  }
  dimnames(part) <- list(distances_labels(x, 1)[rows], distances_labels(x, 2)[columns])
  part
}

#' @export
print.lode_distances <- function(x, ..., n = 15, digits = 4) {
  shape <- distances_shape(x)
  pairs <- inherits(x, "dist") || isTRUE(attr(x, "pairs"))
  say(
    upper_first(attr(x, "title")),
    if (pairs) " between " else " from ",
    counted(shape[1], "row"),
    if (!pairs) paste(" to", counted(shape[2], "other"))
  )
  shown <- pmin(shape, check_count(n, infinite = TRUE))
  part <- zapsmall(distances_part(x, seq_len(shown[1]), seq_len(shown[2])), 13)
  print(if (inherits(x, "dist") && shown[1] > 1) stats::as.dist(part) else part, digits = digits)
  if (any(shown < shape)) {
    say("... the first ", n, " rows; as.matrix() has all.")
  }
  invisible(x)
}

#' @rdname distance_matrix
#' @export
as.data.frame.lode_distances <- function(x, ...) {
  shape <- distances_shape(x)
  pairs <- if (inherits(x, "dist")) {
    pair_rows(shape[1])
  } else {
    list(first = rep(seq_len(shape[1]), shape[2]), second = rep(seq_len(shape[2]), each = shape[1]))
  }
  columns <- list(
    distances_labels(x, 1)[pairs$first],
    distances_labels(x, 2)[pairs$second],
    as.vector(current(x))
  )
  new_table(stats::setNames(columns, c("row", "other", distances_unit(x))))
}

#' @rdname distance_matrix
#' @export
plot.lode_distances <- function(x, ..., order = TRUE) {
  check_dots_empty(...)
  shape <- distances_shape(x)
  if (any(shape == 0)) {
    stop_lode("There are no distances to draw.")
  }
  similar <- distances_unit(x) == "similarity"
  part <- distances_part(x, spread_rows(shape[1], 300), spread_rows(shape[2], 300))
  ordered <- check_flag(order) && (inherits(x, "dist") || isTRUE(attr(x, "pairs"))) && shape[1] > 2
  if (ordered) {
    places <- stats::hclust(
      stats::as.dist(if (similar) max(part) - part else part),
      "average"
    )$order
    part <- part[places, places]
  }
  plot_heat_map(part, distances_unit(x)) +
    ggplot2::labs(
      title = upper_first(attr(x, "title")),
      subtitle = paste0("Dark is near", if (ordered) "; similar rows are side by side"),
      caption = if (any(dim(part) < shape)) {
        paste("Showing", nrow(part), "of", big(shape[1]), "rows.")
      }
    )
}

# `unit` is "distance" or "similarity"; near rows are dark in both.
plot_heat_map <- function(part, unit) {
  similar <- unit == "similarity"
  cells <- new_table(list(x = c(col(part)), y = c(row(part)), value = c(part)))
  near <- (cells$value < mean(range(part))) != similar
  few <- dim(part) <= 40

  start_plot(cells, ggplot2::aes(.data$x, .data$y, fill = .data$value)) +
    ggplot2::geom_raster() +
    (if (max(dim(part)) <= 12) {
      ggplot2::geom_text(
        ggplot2::aes(label = as.character(signif(zapsmall(.data$value, 13), 3))),
        colour = ifelse(near, "white", "black"),
        size = 3
      )
    }) +
    ggplot2::scale_fill_viridis_c(unit, direction = if (similar) -1 else 1) +
    ggplot2::scale_x_continuous(
      breaks = if (few[2]) seq_len(ncol(part)),
      labels = if (few[2]) colnames(part),
      expand = c(0, 0),
      guide = ggplot2::guide_axis(angle = if (max(nchar(colnames(part))) > 3) 45 else 0)
    ) +
    ggplot2::scale_y_reverse(
      breaks = if (few[1]) seq_len(nrow(part)),
      labels = if (few[1]) rownames(part),
      expand = c(0, 0)
    ) +
    ggplot2::labs(x = NULL, y = NULL)
}
