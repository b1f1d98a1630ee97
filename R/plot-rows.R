# The rows that a result keeps for its plot, and their picture.

# `x` is a matrix of points or a space. Returns the numbers of the `rows` kept, with their points
# `x` or, if they have no coordinates, their `space`. The rows in `keep` are always among them.
rows_to_show <- function(x, keep = integer()) {
  points <- if (is.matrix(x)) x else space_points(x)
  size <- if (is.matrix(x)) nrow(x) else x$size
  most <- if (is.null(points)) 300 else max(1000, min(10000, 1e6 %/% ncol(points)))
  rows <- spread_rows(size, most)
  if (length(rows) < size && length(keep) > 0) {
    rows <- sort(union(rows, keep))
  }
  if (is.null(points)) {
    list(rows = rows, space = if (length(rows) < size) space_rows(x, rows) else x)
  } else {
    list(rows = rows, x = if (length(rows) < size) points[rows, , drop = FALSE] else points)
  }
}

# The `plane` of choose_plane() for rows_to_show(), their `points` in it (x, y and row), and the
# `caption` that says what is shown of `total` rows.
place_rows <- function(shown, total, columns = NULL) {
  if (is.null(shown$x)) {
    if (!is.null(columns)) {
      stop_lode("{.arg columns} needs coordinates, but these rows have only distances.")
    }
    plane <- list(
      labels = paste("scaling axis", 1:2),
      flat = FALSE,
      note = "Placed by classical scaling of the distances."
    )
    points <- scaled_rows(shown$space)
  } else {
    plane <- choose_plane(shown$x, columns)
    points <- plane$project(shown$x)
  }
  points$row <- rownames(shown$x) %||% shown$space$labels %||% shown$rows
  thinned <- if (nrow(points) < total) {
    paste("Showing", big(nrow(points)), "of", big(total), "rows.")
  }
  list(plane = plane, points = points, caption = paste(c(thinned, plane$note), collapse = " "))
}

scaled_rows <- function(space) {
  squares <- unname(as.matrix(space_distances(space)))^2
  means <- rowMeans(squares)
  parts <- eigen((outer(means, means, "+") - squares - mean(means)) / 2, symmetric = TRUE)
  axis <- function(j) {
    if (j > space$size) 0 else parts$vectors[, j] * sqrt(max(0, parts$values[j]))
  }
  new_table(list(x = axis(1), y = axis(2)))
}
