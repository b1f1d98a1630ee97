#' Use a clustering of sessions
#'
#' A cluster's *typical paths* are the runs of one to three pages whose `share` of its sessions
#' most exceeds their share `elsewhere`, in the other clusters. The result keeps ten of each length
#' in `$paths`. They are counted in about 10,000 sessions at most.
#'
#' @param x,object A result of [cluster_sessions()].
#' @param newdata New sessions, as [cluster_sessions()] takes them. They may have new pages.
#' @param data The data frame of page views that was clustered, or one with a row for each session.
#' @param n A whole number: for `print()` how many clusters to list; for `plot()` how many paths of
#'   each length to draw, at most 10.
#' @param clusters A vector of whole numbers: the clusters to draw. The default is the 8 largest.
#' @param ... Must be empty.
#' @return
#' * `predict()`: each session's cluster. That is the one of the nearest centre or medoid. After a
#'   linkage or a graph cut, it is the one that is nearest on average, judged by up to 100 of its
#'   sessions; so it can differ from the fitted one. It is 0 where the method leaves a session
#'   unassigned.
#' * `plot()`: a ggplot of the typical paths.
#' * `as.data.frame()`: each `session` and its `cluster`.
#' * `tidy()` and `summary()`: each cluster's `size`, mean number of `views`, and most typical
#'   `page` and `step`.
#' * `augment()`: `data` or `newdata`, with the factor `.cluster` of each row's session.
#' @name lode_session_clusters
#' @concept Navigationspfad
#' @examples
#' views <- data.frame(
#'   session = rep(1:4, each = 3),
#'   path = c("A", "B", "C", "A", "B", "D", "X", "Y", "Z", "A", "Y", "Z")
#' )
#' fit <- cluster_sessions(views, k = 2, "lcs")
#' tidy(fit)
#' augment(fit, views)
#' plot(fit)
NULL

session_headline <- function(fit) {
  paste0(
    counted(length(fit$size), "cluster"),
    " of ",
    counted(length(fit$cluster), "session"),
    if (noise_count(fit) > 0) paste0(", ", big(noise_count(fit)), " of them unassigned")
  )
}

#' @rdname lode_session_clusters
#' @export
print.lode_session_clusters <- function(x, ..., n = 10) {
  fit <- current(x)
  say(fit$title, ": ", session_headline(fit))
  say(
    if (!is.null(fit$settings$level)) {
      paste0("Pages generalised to level ", fit$settings$level, ". ")
    },
    if (!is.null(fit$settings$categories)) "Pages replaced by their categories. ",
    fit$conventions
  )
  clusters <- tidy(x)[seq_along(fit$size), ]
  clusters$page <- clip_path(replace(clusters$page, is.na(clusters$page), ""), 22)
  clusters$step <- clip_path(replace(clusters$step, is.na(clusters$step), ""), 33)
  print_rows(clusters, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname lode_session_clusters
#' @export
as.data.frame.lode_session_clusters <- function(x, ...) {
  fit <- current(x)
  new_table(list(session = fit$ids %||% names(fit$cluster), cluster = unname(fit$cluster)))
}

#' @rdname lode_session_clusters
#' @export
tidy.lode_session_clusters <- function(x, ...) {
  clusters <- NextMethod()
  fit <- current(x)
  places <- seq_len(nrow(clusters))
  best <- function(span) {
    paths <- fit$paths[fit$paths$length == span, ]
    paths$path[match(places, as.integer(paths$cluster))]
  }
  new_table(c(clusters, list(views = fit$mean_views[places], page = best(1), step = best(2))))
}

#' @rdname lode_session_clusters
#' @export
predict.lode_session_clusters <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  if (is.list(newdata) && NROW(newdata) == 0) {
    return(integer())
  }
  predict_visits(fit, as_visits(newdata, "newdata"))
}

predict_visits <- function(fit, visits) {
  visits <- concept_visits(visits, fit$method, fit$settings)
  cluster <- switch(
    fit$method,
    path = predict_path_vectors(fit, visits),
    generalized = ,
    hybrid = predict_sections(fit, visits),
    predict_prototypes(fit, visits)
  )
  stats::setNames(cluster, value_labels(visits$ids))
}

#' @rdname lode_session_clusters
#' @export
augment.lode_session_clusters <- function(x, data, ..., newdata = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  if (missing(data) == is.null(newdata)) {
    stop_lode("Give either {.arg data} or {.arg newdata}.")
  }
  views <- newdata %||% data
  if (!is.data.frame(views)) {
    stop_lode("Only a data frame can be augmented. For a list of sessions, call {.fn predict}.")
  }
  if (is.null(newdata) && !all(c("session", "path") %in% names(views))) {
    return(NextMethod())
  }
  visits <- as_visits(views, if (is.null(newdata)) "data" else "newdata")
  cluster <- if (is.null(newdata)) {
    fit$cluster[match(value_labels(visits$ids), names(fit$cluster))]
  } else {
    predict_visits(fit, visits)
  }
  if (anyNA(cluster)) {
    stop_lode("{.arg data} has sessions that were not clustered. Give them as {.arg newdata}.")
  }
  cluster <- factor(unname(cluster), c(seq_along(fit$size), if (any(cluster == 0)) 0L))
  views$.cluster <- cluster[view_sessions(visits)][order(visits$rows)]
  views
}

#' @rdname lode_session_clusters
#' @export
plot.lode_session_clusters <- function(x, ..., n = 2, clusters = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  k <- length(fit$size)
  n <- check_count(n, max = 10)
  clusters <- clusters %||% sort(utils::head(order(-fit$size), 8))
  if (!is.numeric(clusters) || length(clusters) == 0 || !all(clusters %in% seq_len(k))) {
    stop_lode("{.arg clusters} must be numbers from 1 to {k}.")
  }
  paths <- fit$paths[fit$paths$cluster %in% clusters, ]
  paths <- paths[data.table::rowidv(paths, c("cluster", "length")) <= n, ]
  paths$row <- factor(seq_len(nrow(paths)), rev(seq_len(nrow(paths))))
  panels <- paste0(seq_len(k), "\n(", big(fit$size), ")")
  paths$panel <- factor(paths$cluster, seq_len(k), panels)

  start_plot(paths, ggplot2::aes(.data$share, .data$row)) +
    ggplot2::geom_col(ggplot2::aes(fill = .data$cluster), width = 0.75) +
    ggplot2::geom_point(ggplot2::aes(.data$elsewhere), shape = 21, fill = "white", size = 1.6) +
    ggplot2::facet_grid(rows = ggplot2::vars(.data$panel), scales = "free_y", space = "free_y") +
    ggplot2::scale_y_discrete(labels = stats::setNames(clip_path(paths$path), paths$row)) +
    ggplot2::scale_x_continuous(labels = function(share) paste0(100 * share, "%")) +
    scale_clusters(k, "fill", legend = FALSE) +
    ggplot2::theme(
      strip.text.y = ggplot2::element_text(angle = 0, hjust = 0.5),
      panel.grid.major.y = ggplot2::element_blank()
    ) +
    ggplot2::labs(
      title = "Typical paths of each cluster",
      subtitle = paste0(fit$title, ": ", session_headline(fit)),
      x = "sessions with the path",
      y = NULL,
      caption = paste0(
        "Dots show the share in the other clusters.",
        if (length(unique(clusters)) < k) paste(" Showing", length(unique(clusters)), "clusters.")
      )
    )
}

# Shortens the pages of long paths from the left, since URLs differ at their ends.
clip_path <- function(paths, width = 60) {
  clip <- function(pages) {
    room <- max(6, width %/% max(1, length(pages)))
    long <- nchar(pages) > room & sum(nchar(pages)) > width
    pages[long] <- paste0("...", substring(pages[long], nchar(pages[long]) - room + 4))
    paste(pages, collapse = " > ")
  }
  vapply(strsplit(paths, " > ", fixed = TRUE), clip, "")
}
