#' Use a projected clustering
#'
#' Methods for the result of [cluster_proclus()], which also has those of every
#' [flat clustering][lode_clustering].
#'
#' @param x,object A result of [cluster_proclus()].
#' @param type A string: the picture. `"subspaces"` is a grid of each cluster's score in each
#'   column, with its dimensions marked. `"profiles"` draws up to 100 rows of each cluster as lines,
#'   which gather in its dimensions. Both show at most 60 columns, first those that most clusters
#'   use. `"rows"` draws the rows in a plane.
#' @param columns For `type = "rows"`, one or two column names or numbers to draw, or `NULL` for the
#'   first two principal components.
#' @inheritParams lode_kmeans
#' @return
#' * `predict()`: an integer vector with each row's cluster, or 0 for an outlier.
#' * `plot()`: a ggplot.
#' * `tidy()` and `summary()`: a data frame with one row for each cluster, and one for any outliers.
#' * `glance()`: a data frame with one row for the whole clustering.
#' @name lode_proclus
#' @concept projiziertes Clustering
#' @examples
#' set.seed(1)
#' fit <- cluster_proclus(scale(iris[1:4]), k = 3, l = 2)
#' plot(fit, type = "profiles")
#' tidy(fit)
NULL

#' @rdname lode_proclus
#' @export
print.lode_proclus <- function(x, ..., n = 10) {
  fit <- current(x)
  say("PROCLUS: ", clustering_headline(fit, "outliers"))
  say(
    "On average ",
    short(mean(lengths(fit$dimensions))),
    " of ",
    counted(ncol(fit$centers), "column"),
    " a cluster. ",
    fit$search
  )
  say("Mean Manhattan segmental distance to the centroids: ", short(fit$cost))
  table <- tidy(x)[seq_along(fit$size), ]
  table$dimensions <- clip_text(table$dimensions)
  print_cluster_table(table, n)
  invisible(x)
}

#' @rdname lode_proclus
#' @export
predict.lode_proclus <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  x <- as_new_points(newdata, fit$centers)
  centers <- as_points(fit$centers, "object$centers")
  labels <- call_core(core_assign_subspaces, x, centers, fit$dimensions, fit$radius)
  names(labels) <- rownames(x)
  labels
}

#' @rdname lode_proclus
#' @export
tidy.lode_proclus <- function(x, ...) {
  fit <- current(x)
  table <- NextMethod()
  names <- column_labels(fit$centers)
  own <- list(
    medoid = names(fit$medoids) %||% fit$medoids,
    radius = fit$radius,
    dimensions = vapply(fit$dimensions, function(own) toString(names[own]), "")
  )
  new_table(c(table, lapply(own, `[`, seq_len(nrow(table)))))
}

#' @rdname lode_proclus
#' @export
glance.lode_proclus <- function(x, ...) {
  fit <- current(x)
  new_table(c(NextMethod(), list(l = mean(lengths(fit$dimensions)), cost = fit$cost)))
}

#' @rdname lode_proclus
#' @export
plot.lode_proclus <- function(x, ..., type = "subspaces", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  check_choice(type, c("subspaces", "profiles", "rows"))
  title <- paste("PROCLUS with", counted(length(fit$size), "cluster"))
  if (type == "rows") {
    medoids <- function(plane, points) {
      geom_medoids(points[match(fit$medoids, fit$shown$rows), ], nrow(points))
    }
    return(plot_clustering(fit, title, NULL, columns, medoids, caption = "Rings mark the medoids."))
  }
  if (!is.null(columns)) {
    stop_lode("{.arg columns} applies only to {.code type = \"rows\"}.")
  }
  names <- column_labels(fit$centers)
  shown <- sort(utils::head(order(-tabulate(unlist(fit$dimensions), length(names))), 60))
  cells <- expand.grid(cluster = seq_along(fit$size), column = shown)
  cells$place <- match(cells$column, shown)
  cells$chosen <- mapply(`%in%`, cells$column, fit$dimensions[cells$cluster])
  upright <- sum(nchar(names[shown]) + 1) > 80
  (if (type == "subspaces") plot_subspaces(fit, cells) else plot_profiles(fit, cells, shown)) +
    ggplot2::scale_x_continuous(
      NULL,
      breaks = seq_along(shown),
      labels = clip_text(names[shown], 20),
      expand = c(0, 0),
      guide = ggplot2::guide_axis(angle = if (upright) 90 else 0)
    ) +
    ggplot2::labs(
      title = title,
      caption = if (length(shown) < length(names)) {
        paste("Showing", length(shown), "of", big(length(names)), "columns.")
      }
    )
}

plot_subspaces <- function(fit, cells) {
  cells$score <- fit$score[cbind(cells$cluster, cells$column)]
  titles <- paste0(seq_along(fit$size), " (", big(fit$size), ")")
  cells$cluster <- factor(titles[cells$cluster], rev(titles))
  start_plot(cells, ggplot2::aes(.data$place, .data$cluster)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$score), colour = "white") +
    ggplot2::geom_point(data = cells[cells$chosen, ], shape = 21, fill = "white", size = 2) +
    ggplot2::scale_fill_gradient2(
      low = palette_lode[["blue"]],
      mid = "grey95",
      high = palette_lode[["orange"]]
    ) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    ggplot2::labs(
      y = "cluster (rows)",
      subtitle = "Dots mark each cluster's dimensions; the lower the score, the tighter it is there"
    )
}

plot_profiles <- function(fit, cells, shown) {
  k <- length(fit$size)
  cluster <- unname(fit$cluster[fit$shown$rows])
  members <- split(seq_along(cluster), factor(cluster, seq_len(k)))
  rows <- unlist(lapply(members, function(own) own[spread_rows(length(own), 100)]))
  lines <- new_table(list(
    row = rep(rows, length(shown)),
    cluster = factor(rep(cluster[rows], length(shown)), seq_len(k)),
    place = rep(seq_along(shown), each = length(rows)),
    value = as.vector(fit$shown$x[rows, shown])
  ))
  bands <- cells[cells$chosen, ]
  bands$cluster <- factor(bands$cluster, seq_len(k))
  start_plot(lines, ggplot2::aes()) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$place - 0.5, xmax = .data$place + 0.5, ymin = -Inf, ymax = Inf),
      bands,
      fill = "grey88"
    ) +
    ggplot2::geom_line(
      ggplot2::aes(.data$place, .data$value, group = .data$row, colour = .data$cluster),
      alpha = if (length(rows) > 10 * k) 0.25 else 0.8,
      linewidth = 0.3
    ) +
    ggplot2::facet_wrap("cluster", ncol = ceiling(k / 6), strip.position = "right") +
    scale_clusters(k, legend = FALSE) +
    ggplot2::labs(subtitle = "Each line is a row; grey bands are the cluster's dimensions")
}
