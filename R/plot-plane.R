# Points of any dimension as points of a plane.

# The most columns whose principal components a plot computes; the cost is cubic in them.
plane_columns <- 500

most_named_rows <- 30

# Chooses the plane for the matrix `x`: the named `columns`, its own if it has at most two, or
# else its first two principal components. Returns the axis `labels`, a `note` for the caption and
# `project`, which maps points with the columns of `x` to a data frame with `x` and `y`.
choose_plane <- function(x, columns = NULL) {
  if (is.null(columns) && ncol(x) > 2) {
    return(principal_plane(x))
  }
  names <- column_labels(x)
  chosen <- if (is.character(columns)) match(columns, names) else columns %||% seq_along(names)
  if (!is.numeric(chosen) || !length(chosen) %in% 1:2 || !all(chosen %in% seq_along(names))) {
    stop_lode("{.arg columns} must name or number one or two of these: {some(quoted(names))}.")
  }
  list(
    labels = c(names[chosen], "")[1:2],
    flat = length(chosen) == 1,
    project = function(points) {
      y <- if (length(chosen) == 2) points[, chosen[2]] else rep(0, nrow(points))
      new_table(list(x = unname(points[, chosen[1]]), y = unname(y)))
    }
  )
}

principal_plane <- function(x) {
  used <- seq_len(ncol(x))
  note <- NULL
  if (ncol(x) > plane_columns) {
    used <- order(-apply(x, 2, stats::var))[seq_len(plane_columns)]
    note <- paste("Components of the", plane_columns, "columns that vary most.")
  }
  pca <- call_core(core_pca, x[, used, drop = FALSE], label = "Principal components")
  shares <- pca$variances[1:2] / max(sum(pca$variances), .Machine$double.xmin)
  list(
    labels = sprintf("principal component %d (%.0f%% of variance)", 1:2, 100 * shares),
    flat = FALSE,
    note = note,
    project = function(points) {
      scores <- sweep(points[, used, drop = FALSE], 2, pca$means) %*% pca$rotation[, 1:2]
      new_table(list(x = unname(scores[, 1]), y = unname(scores[, 2])))
    }
  )
}

# The axes of a plane. Their scales are equal, so that distances look as they are, unless that
# would squeeze the picture into a strip.
plane_axes <- function(plane, points) {
  ratio <- diff(range(points$y)) / diff(range(points$x))
  room <- ggplot2::expansion(if (nrow(points) <= most_named_rows) 0.14 else 0.04)
  list(
    ggplot2::labs(x = plane$labels[1], y = plane$labels[2]),
    ggplot2::scale_x_continuous(expand = room),
    ggplot2::scale_y_continuous(
      expand = room,
      breaks = if (!plane$flat) ggplot2::waiver()
    ),
    if (isTRUE(ratio > 1 / 3 && ratio < 2)) ggplot2::coord_fixed(clip = "off")
  )
}

# Names beside the points, where they are few enough to read.
geom_row_names <- function(points, rows) {
  if (rows <= most_named_rows) {
    ggplot2::geom_text(
      ggplot2::aes(label = .data$row),
      data = points,
      vjust = -0.9,
      size = 2.8,
      colour = "grey20"
    )
  }
}
