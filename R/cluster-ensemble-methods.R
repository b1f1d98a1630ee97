#' Use a cluster ensemble
#'
#' Methods for the results of [cluster_ensemble()] and [cluster_consensus()], which also have those
#' of every [flat clustering][lode_clustering]. A consensus is no model of the data, so it cannot
#' place new rows; a classifier can learn it from `$cluster`.
#'
#' @param x A result of [cluster_ensemble()] or [cluster_consensus()].
#' @param type A string: the picture. `"members"` draws the labels of up to 300 rows in up to 60
#'   members, each cluster in the colour of the consensus cluster that holds most of it. `"rows"`
#'   draws the rows in a plane, if the result has their coordinates.
#' @param columns For `type = "rows"`, one or two column names or numbers to draw, or `NULL`: then
#'   data with more than two columns is drawn on its first two principal components.
#' @inheritParams lode_kmeans
#' @return `plot()` returns a ggplot. `glance()` returns a data frame with one row, whose
#'   `agreement` is the mean over the members.
#' @name lode_ensemble
#' @concept Cluster-Ensemble
#' @examples
#' set.seed(1)
#' fit <- cluster_ensemble(iris[1:4], k = 3, vary = "columns", members = 8)
#' plot(fit)
#' glance(fit)
NULL

#' @rdname lode_ensemble
#' @export
print.lode_ensemble <- function(x, ..., n = 10) {
  fit <- current(x)
  say(ensemble_title(fit), ": ", clustering_headline(fit, "in no member's cluster"))
  if (!is.null(fit$generation)) {
    say(fit$generation)
  }
  edges <- counted(fit$edges, "hyperedge")
  if (fit$consensus == "hgpa") {
    say(
      "Parts of at most ",
      counted(fit$capacity, "row"),
      " cut ",
      big(fit$cut),
      " of ",
      edges,
      "."
    )
  } else {
    lost <- fit$k - length(fit$size)
    say(edges, " in ", counted(fit$k, "group"), if (lost > 0) paste(";", lost, "won no row"), ".")
  }
  say(
    "Mean normalised mutual information with the members: ",
    short(mean(fit$agreement, na.rm = TRUE))
  )
  print_cluster_table(tidy(x), n)
  invisible(x)
}

ensemble_title <- function(fit) {
  paste("Consensus of", counted(ncol(fit$labels), "clustering"), "by", toupper(fit$consensus))
}

#' @rdname lode_ensemble
#' @export
glance.lode_ensemble <- function(x, ...) {
  fit <- current(x)
  own <- list(members = ncol(fit$labels), agreement = mean(fit$agreement, na.rm = TRUE))
  new_table(c(NextMethod(), own))
}

#' @export
predict.lode_ensemble <- function(object, newdata, ...) {
  check_dots_empty(...)
  if (!missing(newdata)) {
    stop_lode(c(
      "A consensus cannot place new rows.",
      i = "Train a classifier, such as {.fn classify_tree}, on its clusters."
    ))
  }
  current(object)$cluster
}

#' @rdname lode_ensemble
#' @export
plot.lode_ensemble <- function(x, ..., type = "members", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  if (names(check_choice(type, c("members", "rows"))) == "members") {
    if (!is.null(columns)) {
      stop_lode("{.arg columns} applies only to {.code type = \"rows\"}.")
    }
    return(plot_members(fit))
  }
  if (is.null(fit$shown)) {
    stop_lode("This result has no coordinates to draw. Use {.code type = \"members\"}.")
  }
  plot_clustering(fit, ensemble_title(fit), fit$generation, columns)
}

plot_members <- function(fit) {
  k <- length(fit$size)
  rows <- spread_rows(length(fit$cluster), 300)
  consensus <- unname(fit$cluster[rows])
  members <- spread_rows(ncol(fit$labels), 60)
  labels <- cbind(consensus, fit$labels[rows, members, drop = FALSE])
  matched <- lapply(seq_len(ncol(labels)), function(j) {
    counts <- table(
      factor(labels[, j], seq_len(max(1, labels[, j]))),
      factor(consensus, seq_len(k))
    )
    c(NA, max.col(counts, "first"))[labels[, j] + 1]
  })
  ranks <- order(do.call(order, c(matched[1], list(rowMeans(do.call(cbind, matched), TRUE)))))
  names <- make.unique(c("consensus", colnames(fit$labels)[members] %||% members), " ")
  cells <- new_table(list(
    place = rep(ranks, ncol(labels)),
    member = factor(rep(names, each = length(rows)), rev(names)),
    cluster = factor(unlist(matched), seq_len(k)),
    label = as.vector(labels)
  ))
  few <- length(rows) <= most_named_rows
  start_plot(cells[cells$label > 0, ], ggplot2::aes(.data$place, .data$member)) +
    ggplot2::geom_tile(
      ggplot2::aes(fill = .data$cluster),
      width = if (few) 0.95 else 1,
      height = 0.85
    ) +
    (if (few) ggplot2::geom_text(ggplot2::aes(label = .data$label), colour = "white")) +
    scale_clusters(k, "fill") +
    ggplot2::scale_x_continuous(
      "rows",
      breaks = if (few) ranks,
      labels = if (few) names(fit$cluster) %||% rows,
      expand = c(0, 0),
      guide = ggplot2::guide_axis(angle = if (is.null(names(fit$cluster))) 0 else 90)
    ) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    ggplot2::labs(
      y = NULL,
      title = ensemble_title(fit),
      subtitle = "A member's cluster has the colour of the consensus cluster that holds most of it",
      caption = if (length(labels) - length(rows) < length(fit$labels)) {
        paste0(
          "Showing ",
          counted(length(rows), "row"),
          " in ",
          counted(length(members), "member"),
          "."
        )
      }
    )
}
