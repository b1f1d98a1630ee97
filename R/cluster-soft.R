# What Gaussian mixtures and fuzzy c-means share.

most_memberships <- 1e9

check_membership_size <- function(rows, k) {
  if (as.double(rows) * k > most_memberships) {
    stop_lode(
      c(
        "{big(rows)} rows in {big(k)} clusters have more than {big(most_memberships)} memberships.",
        i = "Fit a sample of the rows, and {.fn predict} the clusters of the others."
      ),
      class = "lode_error_limit"
    )
  }
}

# Up to ten starts, and fewer where one round takes more than `work` operations. It may not depend
# on the machine, or one seed would give two results.
soft_starts <- function(starts, work, least) {
  check_number(starts %||% max(least, min(10, 5e7 %/% work)), 1, 1000, whole = TRUE, arg = "starts")
}

# `assigned` is what the core says of each row of `x`.
new_soft_clustering <- function(fields, assigned, class, x) {
  k <- nrow(fields$centers)
  own <- list(
    cluster = assigned$cluster,
    membership = named_memberships(assigned$membership, x),
    size = tabulate(assigned$cluster, k)
  )
  new_clustering(c(own, fields), c(class, "lode_soft"), x)
}

named_memberships <- function(membership, x) {
  dimnames(membership) <- list(rownames(x), seq_len(ncol(membership)))
  membership
}

# `assign(x, memberships)` asks the core. Any other `type` gives the rows' scores.
predict_softly <- function(fit, newdata, type, assign) {
  x <- as_new_points(newdata, fit$centers)
  if (type == "membership") {
    check_membership_size(nrow(x), nrow(fit$centers))
    return(named_memberships(assign(x, TRUE)$membership, x))
  }
  stats::setNames(assign(x, FALSE)[[if (type == "cluster") "cluster" else "score"]], rownames(x))
}

warn_unconverged <- function(fit, method) {
  if (!fit$converged) {
    warn_lode(c(
      "{method} did not converge in {counted(fit$iter, 'round')}.",
      i = "Raise {.arg max_iter} or {.arg tol}."
    ))
  }
}

describe_soft_run <- function(fit, starts) {
  paste0(
    if (starts == 1) "One start" else paste("Best of", big(starts), "starts"),
    switch(fit$init, labels = " from given labels", centers = " from given centres"),
    if (fit$converged) ". Converged in " else ". NOT converged after ",
    counted(fit$iter, "round"),
    "."
  )
}

membership_columns <- function(membership) {
  colnames(membership) <- paste0("membership_", seq_len(ncol(membership)))
  matrix_columns(membership)
}

#' @export
as.data.frame.lode_soft <- function(x, ...) {
  new_table(c(NextMethod(), membership_columns(current(x)$membership)))
}

strongest_membership <- function(fit, rows = seq_along(fit$cluster)) {
  fit$membership[cbind(rows, fit$cluster[rows])]
}

# The centres as a layer over `rows` drawn rows.
geom_fit_centers <- function(plane, centers, rows) {
  places <- plane$project(centers)
  places$cluster <- factor(seq_len(nrow(centers)))
  if (rows > most_named_rows) {
    return(geom_centers(places, nrow(centers), numbered = TRUE))
  }
  crosses <- ggplot2::aes(colour = .data$cluster)
  ggplot2::geom_point(crosses, places, shape = 4, size = 4, stroke = 1.1, show.legend = FALSE)
}

# The rows, coloured by their strongest membership.
plot_memberships <- function(fit, title, columns) {
  placed <- place_rows(fit$shown, length(fit$cluster), columns)
  points <- placed$points
  points$membership <- strongest_membership(fit, fit$shown$rows)
  points <- points[order(-points$membership), ]
  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    geom_rows(nrow(points), ggplot2::aes(colour = .data$membership)) +
    geom_row_names(points, nrow(points)) +
    ggplot2::scale_colour_viridis_c(
      "strongest\nmembership",
      option = "magma",
      end = 0.85,
      limits = c(min(0.5, points$membership), 1),
      oob = function(x, range) pmin(x, 1)
    ) +
    plane_axes(placed$plane, points) +
    ggplot2::labs(title = title, subtitle = "Dark rows are in doubt", caption = placed$caption)
}
