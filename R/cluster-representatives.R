#' Clustering by representatives, or from labelled rows
#'
#' `cluster_representatives()` gives each row to its nearest representative, but rejects it if that
#' is farther than `reject`. `cluster_seeded()` does the same with the rows whose class is known,
#' the *seeds*, so that a cluster may have many representatives and any shape.
#'
#' A row at exactly the distance `reject` is accepted. One that is equally near to several
#' representatives joins the first, and a representative stays in its own cluster.
#'
#' @inheritParams cluster_medoids
#' @param representatives A vector of row numbers or names; a matrix or data frame of further rows;
#'   or `NULL`: then the rows are read in order, and each that is farther than `reject` from all
#'   representatives so far becomes one.
#' @param reject A number: the rejection distance. Rejected rows get the cluster 0.
#' @param labels A vector or factor with the class of each seed, and `NA` for all other rows.
#' @param algorithm A string. `"nearest"` gives each row the class of its nearest seed. `"kmeans"`
#'   runs [cluster_kmeans()] from the means of the classes, which may move seeds too; its centres
#'   are then the representatives. It needs the Euclidean metric.
#' @return A [flat clustering][lode_clustering] of class `lode_representatives`, with
#'   [methods][lode_representatives] to print, plot and predict:
#' * `cluster`: each row's cluster, from 1, or 0; `distance`: that to its nearest representative.
#' * `representatives`: their row numbers, if they are rows of `x`.
#' * `size`: the number of rows of each cluster.
#' * `classes`, from `cluster_seeded()`: the class that each cluster stands for.
#' @seealso [cluster_medoids()], which seeks the best representatives.
#' @concept Repräsentanten-Verfahren
#' @concept Zurückweisungsdistanz
#' @concept überwachtes Clustering
#' @concept partielles Clustering
#' @examples
#' cluster_representatives(fruit_table, c("apple", "grapes", "strawberry"), reject = 5)
#' cluster_representatives(fruit_table, reject = 5)
#'
#' known <- replace(iris$Species, -seq(5, 150, by = 10), NA)
#' fit <- cluster_seeded(iris[1:4], known)
#' table(iris$Species, predict(fit, type = "class"))
#' @export
cluster_representatives <- function(x, representatives = NULL, reject = Inf, ..., metric = NULL) {
  check_dots_empty(...)
  space <- as_space(x, metric)
  reject <- check_number(reject, min = 0, infinite = TRUE)
  if (is.null(representatives) && reject == Inf) {
    stop_lode("Give {.arg representatives}, or the distance {.arg reject} by which to choose them.")
  }
  if (is.null(representatives)) {
    representatives <- call_core(core_choose_representatives, space, reject, label = "Choosing")
  }
  fit <- if (is.atomic(representatives) && is.null(dim(representatives))) {
    assign_to_rows(space, as_medoid_rows(representatives, space, "representatives"), reject)
  } else {
    assign_to_others(space, outside_prototypes(representatives, space), reject)
  }
  new_representatives(fit, seq_len(fit$prototypes$size), space, reject)
}

#' @rdname cluster_representatives
#' @export
cluster_seeded <- function(x, labels, algorithm = "nearest", reject = Inf, ..., metric = NULL) {
  check_dots_empty(...)
  space <- as_space(x, metric)
  check_choice(algorithm, c("nearest", "kmeans"))
  reject <- check_number(reject, min = 0, infinite = TRUE)
  if (missing(labels) || !is.atomic(labels) || length(labels) != space$size) {
    stop_lode(
      "{.arg labels} must have a class or NA for each of the {big(space$size)} rows of {.arg x}."
    )
  }
  seeds <- which(has_label(labels), useNames = FALSE)
  if (length(seeds) == 0) {
    stop_lode("{.arg labels} is NA for all rows. Give the class of at least one.")
  }
  classes <- factor(labels[seeds])
  groups <- as.integer(classes)
  if (algorithm == "nearest") {
    fit <- assign_to_rows(space, seeds, reject)
  } else {
    fit <- assign_to_others(space, seeded_centers(space, seeds, groups), reject)
    groups <- seq_len(nlevels(classes))
  }
  fit[c("classes", "seeds", "algorithm")] <- list(levels(classes), seeds, algorithm)
  new_representatives(fit, groups, space, reject, keep = seeds)
}

# `NA` is no label, even where a factor has it as a level.
has_label <- function(labels) !is.na(if (is.factor(labels)) levels(labels)[labels] else labels)

assign_to_rows <- function(space, rows, reject) {
  prototypes <- prototype_space(space, rows)
  if (space$kind != "given" && length(rows) > many_prototypes) {
    found <- nearest_prototypes(space, prototypes, reject)
    found$cluster[rows] <- seq_along(rows)
  } else {
    found <- call_core(core_assign_medoids, space, NULL, rows, reject, label = "Assigning rows")
  }
  list(
    cluster = found$cluster,
    distance = stats::setNames(found$distance, space$labels),
    representatives = stats::setNames(rows, space$labels[rows]),
    prototypes = prototypes
  )
}

outside_prototypes <- function(rows, space) {
  # Their new items must be known by name when predict() meets them again.
  if (!is.null(space$metric[["items"]])) {
    space$metric$items <- union(space$metric$items, current(as_baskets(rows))$labels)
  }
  prototypes <- as_new_space(rows, space, "representatives")
  if (prototypes$size == 0) {
    stop_lode("{.arg representatives} must have at least one row.")
  }
  prototypes
}

assign_to_others <- function(space, prototypes, reject) {
  c(nearest_prototypes(space, prototypes, reject), list(prototypes = prototypes))
}

seeded_centers <- function(space, seeds, groups) {
  if (space$metric$name != "euclidean" || any(space$metric$weights != 1)) {
    stop_lode("{.code algorithm = \"kmeans\"} needs points, and the plain Euclidean metric.")
  }
  means <- rowsum(space$x[seeds, , drop = FALSE], groups) / tabulate(groups)
  as_new_space(cluster_kmeans(space$x, centers = means)$centers, space)
}

# `groups` has the cluster of each representative.
new_representatives <- function(fit, groups, space, reject, keep = fit[["representatives"]]) {
  fit$cluster <- c(0L, groups)[fit$cluster + 1L]
  fit[c("size", "groups", "reject")] <- list(tabulate(fit$cluster, max(groups)), groups, reject)
  keep <- unname(keep[spread_rows(length(keep), 200)])
  new_clustering(fit, "lode_representatives", space, keep = keep)
}

#' Use a clustering by representatives
#'
#' Methods for the results of [cluster_representatives()] and [cluster_seeded()], which also have
#' those of every [flat clustering][lode_clustering].
#'
#' @param x,object A result of [cluster_representatives()] or [cluster_seeded()].
#' @param type A string: `"cluster"` for the numbers, or after `cluster_seeded()` also `"class"`.
#' @inheritParams lode_medoids
#' @return
#' * `predict()`: an integer vector with each row's cluster, 0 if it is rejected; or a factor with
#'   its class, `NA` if it is rejected.
#' * `plot()`: a ggplot.
#' * `tidy()` and `summary()`: a data frame with one row for each cluster, and one for the rejected
#'   rows. `farthest` is the largest distance of a row from its nearest representative.
#' @name lode_representatives
#' @concept Repräsentanten-Verfahren
#' @examples
#' fit <- cluster_representatives(fruit_table, c("apple", "grapes", "strawberry"), reject = 5)
#' plot(fit)
#' predict(fit, data.frame(water = c(84, 60), sugar = 11))
NULL

representatives_title <- function(fit) {
  if (is.null(fit$classes)) "Clustering by representatives" else "Seeded clustering"
}

representatives_rule <- function(fit) {
  nearest <- switch(
    fit$algorithm %||% "given",
    given = "representative",
    nearest = paste("of", counted(length(fit$seeds), "seed")),
    kmeans = "centre of k-means from the class means"
  )
  paste0(
    "Rows join the nearest ",
    nearest,
    " by ",
    metric_title(fit$prototypes$metric),
    if (fit$reject < Inf) paste(", if that is at most", short(fit$reject))
  )
}

#' @rdname lode_representatives
#' @export
print.lode_representatives <- function(x, ..., n = 10) {
  fit <- current(x)
  say(representatives_title(fit), ": ", clustering_headline(fit, "rejected"))
  say(representatives_rule(fit), ".")
  print_cluster_table(tidy(x), n)
  invisible(x)
}

#' @rdname lode_representatives
#' @export
predict.lode_representatives <- function(object, newdata, type = "cluster", ...) {
  check_dots_empty(...)
  fit <- current(object)
  check_choice(type, c("cluster", if (!is.null(fit$classes)) "class"))
  labels <- fit$cluster
  if (!missing(newdata)) {
    rows <- as_new_space(newdata, fit$prototypes)
    labels <- nearest_prototypes(rows, fit$prototypes, fit$reject)$cluster
    labels[] <- c(0L, fit$groups)[labels + 1L]
  }
  if (type == "class") factor(labels, seq_along(fit$classes), fit$classes) else labels
}

#' @rdname lode_representatives
#' @export
plot.lode_representatives <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  marked <- fit$shown$rows %in% (fit$seeds %||% fit$representatives)
  centers <- if (is.null(fit$representatives)) space_points(fit$prototypes)
  plot_clustering(
    fit,
    representatives_title(fit),
    representatives_rule(fit),
    columns,
    layers = function(plane, points) {
      list(
        geom_medoids(points[marked, ], nrow(points)),
        if (!is.null(centers)) geom_centers(plane$project(centers), nrow(centers))
      )
    },
    caption = paste(
      c(
        if (any(marked)) {
          paste0("Rings mark the ", if (is.null(fit$seeds)) "representatives." else "seeds.")
        },
        if (!is.null(centers)) "Crosses are the representatives.",
        if (!is.null(fit$classes)) {
          paste0(
            "\nClasses: ",
            clip_text(toString(paste(seq_along(fit$classes), fit$classes)), 70),
            "."
          )
        }
      ),
      collapse = " "
    )
  )
}

#' @rdname lode_representatives
#' @export
tidy.lode_representatives <- function(x, ...) {
  fit <- current(x)
  table <- NextMethod()
  rows <- seq_len(nrow(table))
  if (is.null(fit$classes)) {
    table$representative <- (fit$prototypes$labels %||% fit$representatives %||% fit$groups)[rows]
  } else {
    table$class <- fit$classes[rows]
  }
  parts <- split(unname(fit$distance), replace(fit$cluster, fit$cluster == 0, nrow(table)))
  table$farthest <- unname(vapply(parts, max, 1)[as.character(rows)])
  table
}
