#' Use principal components
#'
#' Methods for the result of [reduce_pca()]. [summary()], [biplot()] and [screeplot()] work as for
#' any `prcomp`; see also [reconstruct()].
#'
#' @param x,object A result of [reduce_pca()].
#' @param data A matrix or data frame with the rows that were analysed, and any columns.
#' @param newdata A numeric matrix or data frame. Its columns are matched by name, or by position if
#'   either side has no names; further columns are ignored.
#' @param type A string: `"scree"` for each component's share of the variance, `"scores"` for the
#'   rows on two components, or `"loadings"` for each column's weight in the components.
#' @param components A vector of the numbers or names of the components to draw. The default is the
#'   first two for scores, and the first four for loadings.
#' @param class A vector with a label for each row, or a clustering, to colour the scores by.
#' @param n A whole number: how many components to print.
#' @param ... Must be empty.
#' @return
#' * `predict()`: a matrix with the scores of the rows.
#' * `plot()`: a ggplot.
#' * `as.data.frame()`: the `row` and its scores.
#' * `tidy()`: a data frame with each `component`'s `sdev`, `variance` (its eigenvalue), `share` of
#'   the variance, the `cumulative` share and the [reconstruction_error()] if no later one is kept.
#' * `glance()`: a data frame with one row for the kept components.
#' * `augment()`: `data` or `newdata`, with the scores as `.fittedPC1` and so on.
#' @name lode_pca
#' @concept Hauptachsentransformation
#' @concept Scree-Plot
#' @examples
#' fit <- reduce_pca(USArrests, scale = TRUE)
#' tidy(fit)
#' plot(fit)
#' plot(fit, "loadings")
NULL

#' @rdname lode_pca
#' @export
print.lode_pca <- function(x, ..., n = 10) {
  fit <- current(x)
  kept <- glance(x)
  say(
    "PCA of ",
    counted(nrow(fit$x), "row"),
    " in ",
    counted(nrow(fit$rotation), "column"),
    ": ",
    counted(kept$k, "component"),
    " kept",
    if (!is.na(kept$share)) paste0(", with ", percent(kept$share), " of the variance")
  )
  say(
    if (isFALSE(fit$center)) "Not centred, " else "Centred, ",
    if (isFALSE(fit$scale)) "not scaled" else "scaled",
    "; divisor n - 1. `error` is the mean square lost without the later components."
  )
  print_rows(tidy(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname lode_pca
#' @export
predict.lode_pca <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) fit$x else pca_scores(fit, pca_new_rows(fit, newdata))
}

#' @rdname lode_pca
#' @export
as.data.frame.lode_pca <- function(x, ...) {
  scores <- current(x)$x
  new_table(c(list(row = row_labels(scores)), matrix_columns(scores)))
}

#' @rdname lode_pca
#' @export
tidy.lode_pca <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  variance <- fit$sdev^2
  new_table(list(
    component = seq_along(variance),
    sdev = fit$sdev,
    variance = variance,
    share = variance / sum(variance),
    cumulative = cumsum(variance) / sum(variance),
    error = pca_mean_square(fit, c(rev(cumsum(rev(variance)))[-1], 0))
  ))
}

#' @rdname lode_pca
#' @export
glance.lode_pca <- function(x, ...) {
  check_dots_empty(...)
  last <- tidy(x)[ncol(current(x)$rotation), ]
  new_table(list(k = last$component, share = last$cumulative, error = last$error))
}

#' @rdname lode_pca
#' @export
augment.lode_pca <- function(x, data, ..., newdata = NULL) {
  check_dots_empty(...)
  if (missing(data) == is.null(newdata)) {
    stop_lode("Give either {.arg data} or {.arg newdata}.")
  }
  scores <- if (is.null(newdata)) predict(x) else predict(x, newdata)
  data <- newdata %||% data
  if (NROW(data) != nrow(scores)) {
    stop_lode("{.arg data} must be a table of the {nrow(scores)} rows. Others are {.arg newdata}.")
  }
  if (!is.data.frame(data)) {
    data <- as.data.frame(data)
  }
  data[paste0(".fitted", colnames(scores))] <- matrix_columns(scores)
  data
}

#' @rdname lode_pca
#' @export
plot.lode_pca <- function(x, type = "scree", ..., components = NULL, class = NULL) {
  check_dots_empty(...)
  check_choice(type, c("scree", "scores", "loadings"))
  if (!is.null(class) && type != "scores" || !is.null(components) && type == "scree") {
    stop_lode("{.arg class} is for scores, and {.arg components} for scores and loadings.")
  }
  fit <- current(x)
  parts <- tidy(x)
  parts[is.na(parts)] <- 0
  first <- seq_len(min(ncol(fit$rotation), if (type == "scores") 2 else 4))
  chosen <- pick_components(fit, components %||% first)
  labels <- sprintf("PC%d (%.0f%% of variance)", chosen, 100 * parts$share[chosen])
  switch(
    type,
    scree = plot_scree(parts),
    scores = plot_pca_scores(fit$x, chosen, labels, class),
    loadings = plot_pca_loadings(fit$rotation, chosen, labels)
  )
}

plot_scree <- function(parts) {
  shown <- utils::head(parts, 50)
  start_plot(shown, ggplot2::aes(.data$component, .data$cumulative)) +
    ggplot2::geom_col(ggplot2::aes(y = .data$share), fill = palette_lode[["blue"]], width = 0.75) +
    (if (nrow(shown) > 1) ggplot2::geom_line(colour = palette_lode[["orange"]])) +
    ggplot2::geom_point(colour = palette_lode[["orange"]]) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::scale_y_continuous(labels = function(share) paste0(100 * share, "%")) +
    ggplot2::labs(
      title = "Scree plot",
      subtitle = "Bars: each component. Line: all up to it.",
      caption = if (nrow(parts) > 50) paste("Showing 50 of", big(nrow(parts)), "components."),
      y = "share of the variance"
    )
}

plot_pca_scores <- function(scores, chosen, labels, class) {
  if (!length(chosen) %in% 1:2) {
    stop_lode("{.arg components} must be one or two for a plot of scores.")
  }
  scores <- scores[, chosen, drop = FALSE]
  colnames(scores) <- labels
  plot_scatter(scores, class) + ggplot2::labs(title = "Principal components")
}

# Of many columns, those with the largest weights.
plot_pca_loadings <- function(rotation, chosen, labels) {
  if (length(chosen) == 0) {
    stop_lode("{.arg components} must hold at least one component.")
  }
  names <- make.unique(clip_text(column_labels(t(rotation[, 0, drop = FALSE])), 30))
  rows <- sort(utils::head(order(-rowSums(rotation[, chosen, drop = FALSE]^2)), 30))
  bars <- data.frame(
    column = factor(names[rows], rev(names[rows])),
    component = factor(rep(labels, each = length(rows)), labels),
    loading = c(rotation[rows, chosen])
  )
  start_plot(bars, ggplot2::aes(.data$loading, .data$column, fill = .data$loading < 0)) +
    ggplot2::geom_col(width = 0.75, show.legend = FALSE) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey40") +
    ggplot2::scale_fill_manual(values = stats::setNames(palette_lode[1:2], c(FALSE, TRUE))) +
    ggplot2::facet_wrap("component") +
    ggplot2::labs(
      title = "Loadings",
      caption = if (length(names) > 30) {
        paste("Showing the 30 of", big(length(names)), "columns with the largest loadings.")
      },
      y = NULL
    )
}
