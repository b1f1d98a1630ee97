#' Use a k-medoids clustering
#'
#' Methods for the result of [cluster_medoids()], which also has those of every
#' [flat clustering][lode_clustering].
#'
#' @param x,object A result of [cluster_medoids()].
#' @param newdata New rows of the kind that was clustered. Columns are matched by name.
#' @inheritParams lode_kmeans
#' @return
#' * `predict()`: an integer vector with the nearest medoid's cluster for each row. A clustering
#'   of a `dist` cannot take new rows.
#' * `plot()`: a ggplot. Rows without coordinates are placed by classical scaling.
#' * `tidy()` and `summary()`: a data frame with one row for each cluster.
#' * `glance()`: a data frame with one row for the whole clustering.
#' @name lode_medoids
#' @concept Medoid
#' @examples
#' fit <- cluster_medoids(iris[1:4], k = 3, algorithm = "pam")
#' plot(fit)
#' tidy(fit)
#' table(iris$Species, predict(fit, iris))
NULL

#' @rdname lode_medoids
#' @export
print.lode_medoids <- function(x, ..., n = 10) {
  fit <- current(x)
  say("k-medoids: ", clustering_headline(fit), ", by ", metric_title(fit$prototypes$metric))
  say(fit$search)
  say("Sum of distances to the medoids: ", short(fit$cost))
  print_cluster_table(tidy(x), n)
  invisible(x)
}

#' @rdname lode_medoids
#' @export
predict.lode_medoids <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  nearest_prototypes(as_new_space(newdata, fit$prototypes), fit$prototypes, Inf)$cluster
}

# Beyond this many, a search among them is faster than measuring each against all rows.
many_prototypes <- 200

# For each row of `space`, the nearest row of the space `prototypes` as `cluster`, 0 if that is
# beyond `reject`, and the `distance`.
nearest_prototypes <- function(space, prototypes, reject) {
  if (space$size == 0) {
    return(list(cluster = integer(), distance = numeric()))
  }
  # The sets that came last can have new items, which only their own metric knows.
  if (space$kind == "sets") {
    later <- if (space$metric$universe > prototypes$metric$universe) space else prototypes
    space$metric <- prototypes$metric <- later$metric
  }
  if (prototypes$size > many_prototypes) {
    found <- call_core(core_nearest, prototypes, space, 1, NULL, label = "Assigning rows")
    found <- list(
      cluster = c(found$index * (found$distance <= reject)),
      distance = c(found$distance)
    )
    return(lapply(found, stats::setNames, space$labels))
  }
  rows <- seq_len(prototypes$size)
  found <- call_core(core_assign_medoids, space, prototypes, rows, reject, label = "Assigning rows")
  lapply(found[c("cluster", "distance")], stats::setNames, space$labels)
}

#' @rdname lode_medoids
#' @export
plot.lode_medoids <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  plot_clustering(
    fit,
    paste("k-medoids with", counted(length(fit$size), "cluster")),
    paste0("Sum of distances: ", short(fit$cost), " (", metric_title(fit$prototypes$metric), ")"),
    columns,
    layers = function(plane, points) {
      geom_medoids(points[match(fit$medoids, fit$shown$rows), ], nrow(points))
    },
    caption = "Rings mark the medoids."
  )
}

# Rings around some `points` of a plot of so many `rows`.
geom_medoids <- function(points, rows) {
  crowded <- nrow(points) > 50
  ggplot2::geom_point(
    data = points,
    shape = 1,
    size = if (crowded) {
      2
    } else if (rows <= most_named_rows) {
      5
    } else {
      4
    },
    stroke = if (crowded) 0.5 else 0.9,
    colour = "black"
  )
}

#' @rdname lode_medoids
#' @export
tidy.lode_medoids <- function(x, ...) {
  fit <- current(x)
  own <- c(NextMethod(), list(medoid = names(fit$medoids) %||% fit$medoids, cost = fit$costs))
  new_table(c(own, if (!is.null(fit$centers)) matrix_columns(fit$centers, names(own))))
}

#' @rdname lode_medoids
#' @export
glance.lode_medoids <- function(x, ...) {
  new_table(c(NextMethod()[c("k", "rows")], current(x)[c("cost", "algorithm")]))
}
