# Pictures of Gaussian mixtures.

# The matrix, columns by 2, by which a plane maps deviations. `x` tells the scale of the data.
plane_slopes <- function(plane, x) {
  step <- max(abs(x), 1e-100)
  slopes <- lapply(split(seq_len(ncol(x)), seq_len(ncol(x)) %/% 200), function(columns) {
    steps <- matrix(0, length(columns) + 1, ncol(x))
    steps[cbind(seq_along(columns) + 1, columns)] <- step
    places <- plane$project(steps)
    cbind(places$x[-1] - places$x[1], places$y[-1] - places$y[1]) / step
  })
  do.call(rbind, slopes)
}

# The marginal of a mixture in a plane, both as gmm_parts().
project_gmm <- function(parts, plane, x) {
  slopes <- plane_slopes(plane, x)
  spreads <- apply(parts$spreads, 1, function(spread) {
    crossprod(slopes, if (parts$full) matrix(spread, ncol(x)) %*% slopes else spread * slopes)
  })
  centers <- unname(as.matrix(plane$project(parts$centers)))
  list(weights = parts$weights, centers = centers, spreads = t(spreads), full = TRUE)
}

# The outlines that hold the share `mass` of each component of a mixture in the plane.
gmm_ellipses <- function(marginal, mass) {
  k <- length(marginal$weights)
  cluster <- rep(seq_len(k), each = 73)
  angle <- rep(seq(0, 2 * pi, length.out = 73), k)
  spreads <- marginal$spreads[cluster, , drop = FALSE]
  wide <- sqrt(spreads[, 1])
  tilt <- ifelse(wide > 0, spreads[, 2] / wide, 0)
  high <- sqrt(pmax(0, spreads[, 4] - tilt^2))
  radius <- sqrt(stats::qchisq(mass, 2))
  new_table(list(
    x = marginal$centers[cluster, 1] + radius * wide * cos(angle),
    y = marginal$centers[cluster, 2] + radius * (tilt * cos(angle) + high * sin(angle)),
    cluster = factor(cluster)
  ))
}

# Weight times density of each component along the first axis. The grid is dense around every mean,
# so that narrow components show.
gmm_curves <- function(marginal, limits) {
  k <- length(marginal$weights)
  means <- marginal$centers[, 1]
  sds <- sqrt(marginal$spreads[, 1])
  near <- means + outer(sds, seq(-4, 4, length.out = min(41, 900 %/% k)))
  limits <- range(limits, means - 3 * sds, means + 3 * sds)
  grid <- sort(c(
    seq(limits[1], limits[2], length.out = 200),
    near[near > limits[1] & near < limits[2]]
  ))
  cluster <- rep(seq_len(k), each = length(grid))
  new_table(list(
    x = rep(grid, k),
    y = marginal$weights[cluster] * stats::dnorm(grid, means[cluster], sds[cluster]),
    cluster = factor(cluster)
  ))
}

geom_outlines <- function(outlines, ...) {
  ggplot2::geom_path(ggplot2::aes(colour = .data$cluster), outlines, show.legend = FALSE, ...)
}

gmm_subtitle <- function(fit) {
  paste0(
    "Covariances: ",
    gmm_family_name(fit$covariance, fit$shared),
    "; log-likelihood ",
    two_decimals(fit$loglik)
  )
}

plot_gmm_clusters <- function(fit, title, columns) {
  if (length(columns %||% fit$floors) == 1) {
    return(plot_gmm_density(fit, title, columns))
  }
  layers <- function(plane, points) {
    marginal <- project_gmm(gmm_parts(fit), plane, fit$shown$x)
    list(
      geom_outlines(gmm_ellipses(marginal, 0.95), linetype = "dashed"),
      ggplot2::geom_path(ggplot2::aes(group = .data$cluster), gmm_ellipses(marginal, 0.5)),
      geom_fit_centers(plane, fit$centers, nrow(points))
    )
  }
  caption <- "Ellipses hold 50% and 95% of a component."
  plot_clustering(fit, title, gmm_subtitle(fit), columns, layers, caption = caption)
}

plot_gmm_density <- function(fit, title, columns) {
  placed <- place_rows(fit$shown, length(fit$cluster), columns)
  points <- placed$points
  points$cluster <- factor(unname(fit$cluster[fit$shown$rows]), seq_along(fit$size))
  marginal <- project_gmm(gmm_parts(fit), placed$plane, fit$shown$x)
  picture <- if (placed$plane$flat) plot_gmm_line else plot_gmm_surface
  picture(marginal, placed, points) + ggplot2::labs(title = title, subtitle = gmm_subtitle(fit))
}

plot_gmm_line <- function(marginal, placed, points) {
  curves <- gmm_curves(marginal, range(points$x))
  k <- length(marginal$weights)
  total <- curves[curves$cluster == 1, ]
  total$y <- rowSums(matrix(curves$y, ncol = k))
  breaks <- pretty(range(curves$x), min(60, max(8, 1.5 * sqrt(nrow(points)))))
  bins <- findInterval(points$x, breaks, all.inside = TRUE)
  bars <- new_table(list(
    x = breaks[-1] - diff(breaks) / 2,
    y = tabulate(bins, length(breaks) - 1) / nrow(points) / diff(breaks)
  ))
  # A component at the variance floor would flatten all else.
  top <- min(max(total$y, bars$y), 4 * max(bars$y))
  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_col(data = bars, width = breaks[2] - breaks[1], fill = palette_pale[["grey"]]) +
    ggplot2::geom_rug(ggplot2::aes(colour = .data$cluster), sides = "b", show.legend = FALSE) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$cluster), curves) +
    ggplot2::geom_line(data = total, linetype = "dashed") +
    scale_clusters(k) +
    ggplot2::coord_cartesian(ylim = c(0, top)) +
    ggplot2::labs(
      x = placed$plane$labels[1],
      y = "density",
      caption = trimws(paste("The dashed line is the sum of the components.", placed$caption))
    )
}

plot_gmm_surface <- function(marginal, placed, points) {
  reach <- gmm_ellipses(marginal, 0.985)
  along <- function(axis) {
    limits <- range(points[[axis]], reach[[axis]])
    seq(limits[1], limits[2], length.out = 120)
  }
  density_at <- function(at) exp(assign_gmm(marginal, cbind(at$x, at$y), FALSE)$score)
  grid <- expand.grid(x = along("x"), y = along("y"))
  grid$density <- density_at(grid)
  levels <- unique(stats::quantile(density_at(points), c(0.05, 0.25, 0.5, 0.75), names = FALSE))
  levels <- levels[levels > min(grid$density) & levels < 0.99 * max(grid$density)]
  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_raster(ggplot2::aes(fill = .data$density), grid, interpolate = TRUE) +
    geom_rows(4 * nrow(points), colour = "grey25") +
    (if (length(levels) > 0) {
      ggplot2::geom_contour(
        ggplot2::aes(z = .data$density),
        grid,
        breaks = levels,
        colour = palette_lode[["red"]]
      )
    }) +
    ggplot2::scale_fill_gradient(low = "white", high = palette_lode[["blue"]]) +
    plane_axes(placed$plane, grid) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    ggplot2::labs(
      caption = trimws(paste("Lines enclose 25%, 50%, 75% and 95% of the rows.", placed$caption))
    )
}

plot_gmm_bic <- function(models) {
  best <- models[models$chosen, ]
  # The BIC of a collapsed model is arbitrary, and would stretch the axis.
  hidden <- models$floored & !best$floored
  shown <- models[!hidden, ]
  shown$components <- factor(shown$shared, c(FALSE, TRUE), c("separate", "shared"))
  family <- gmm_family_name(shown$covariance, shown$shared)
  colours <- stats::setNames(palette_lode[c("green", "orange", "blue")], gmm_shapes)
  start_plot(shown, ggplot2::aes(.data$k, .data$bic, colour = .data$covariance)) +
    ggplot2::geom_line(
      ggplot2::aes(linetype = .data$components),
      shown[family %in% family[duplicated(family)], ]
    ) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$components), size = 2) +
    ggplot2::geom_point(data = best, shape = 1, size = 6, colour = "black") +
    ggplot2::scale_colour_manual(
      values = colours,
      breaks = intersect(gmm_shapes, shown$covariance)
    ) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::labs(
      title = paste0(
        "BIC chooses k = ",
        best$k,
        ", ",
        gmm_family_name(best$covariance, best$shared)
      ),
      x = "number of components, k",
      y = "BIC (lower is better)",
      caption = if (any(hidden)) {
        paste("Not shown:", counted(sum(hidden), "model"), "at the variance floor.")
      }
    )
}
