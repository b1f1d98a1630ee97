#' Order rows by density with OPTICS
#'
#' Orders the rows so that dense regions form valleys in the *reachability plot*. It shows the
#' clusters of [cluster_dbscan()] for all radii up to `eps` at once; [cut_optics()] extracts them.
#'
#' A row's **core distance** is that to its `min_pts`-th nearest row, itself included. Its
#' **reachability** from a row `o` within `eps` is the greater of their distance and the core
#' distance of `o`. The next row in the order is the one with the least reachability from any
#' earlier row, and on a tie the lowest. What is undefined is `Inf`. Memory is linear in the rows.
#'
#' @param eps A number that caps the search. A larger one loses nothing, but can be slower.
#' @param trace `TRUE` to record the steps for [trace_steps()], or `FALSE`; for at most 200 rows.
#'   Its tables are `steps`, with the row that each outputs, and `control_list`, with the rows that
#'   wait after each step.
#' @param type A string. `"reachability"` draws that plot, and `"rows"` joins each row to its
#'   predecessor.
#' @inheritParams cluster_dbscan
#' @return A list of class `lode_optics`, with `order` (row numbers) and, by row, `reachability`,
#'   `core_distance` and `predecessor`: the first row to give that reachability, or `NA`.
#'   `as.data.frame()` lists the rows in their order.
#' @references Ankerst, Breunig, Kriegel and Sander (1999). OPTICS: ordering points to identify the
#'   clustering structure. *Proceedings of SIGMOD*, 49-60.
#' @concept Kerndistanz
#' @concept Erreichbarkeitsdistanz
#' @concept Erreichbarkeitsdiagramm
#' @examples
#' fit <- cluster_optics(scale(faithful), min_pts = 5)
#' plot(fit)
#' cut_optics(fit, eps = 0.4)
#' trace_steps(cluster_optics(fruit_table, min_pts = 3, trace = TRUE))
#' @export
cluster_optics <- function(
  x,
  eps = Inf,
  min_pts = 5,
  ...,
  metric = NULL,
  algorithm = "auto",
  trace = FALSE
) {
  check_dots_empty(...)
  eps <- check_number(eps, min = 0, infinite = TRUE)
  min_pts <- check_count(min_pts)
  space <- as_space(x, metric)
  sequential <- runs_sequentially(algorithm, trace, space)
  fit <- call_core(core_optics, space, eps, min_pts, sequential, trace, label = "OPTICS")
  fit$trace <- if (trace) optics_trace(fit, space, eps, min_pts)
  if (!is.null(space$labels)) {
    by_row <- c("reachability", "core_distance", "predecessor")
    fit[by_row] <- lapply(fit[by_row], stats::setNames, space$labels)
  }
  about <- list(
    eps = eps,
    min_pts = min_pts,
    space = space_for_predict(space),
    shown = rows_to_show(space)
  )
  new_result(c(fit, about), "lode_optics")
}

optics_table <- function(fit, labels) {
  new_table(list(
    place = seq_along(fit$order),
    row = labels[fit$order],
    reachability = unname(fit$reachability[fit$order]),
    core_distance = unname(fit$core_distance[fit$order]),
    predecessor = labels[fit$predecessor[fit$order]]
  ))
}

#' @rdname cluster_optics
#' @export
as.data.frame.lode_optics <- function(x, ...) {
  fit <- current(x)
  optics_table(fit, space_labels(fit$space))
}

#' @export
print.lode_optics <- function(x, ..., n = 10) {
  fit <- current(x)
  say("OPTICS: an order of ", counted(length(fit$order), "row"))
  say(
    density_settings(fit),
    ", the row itself included; ",
    metric_title(fit$space$metric),
    ". Ties go to the earlier row. cut_optics() extracts clusters."
  )
  print_rows(as.data.frame(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname cluster_optics
#' @export
plot.lode_optics <- function(x, ..., type = "reachability", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  if (names(check_choice(type, c("reachability", "rows"))) == "reachability") {
    return(plot_reachability(fit, NULL) + ggplot2::labs(subtitle = density_settings(fit)))
  }
  placed <- place_rows(fit$shown, length(fit$order), columns)
  points <- placed$points
  points$place <- match(fit$shown$rows, fit$order)
  links <- points
  links[c("xend", "yend")] <- points[match(fit$predecessor[fit$shown$rows], fit$shown$rows), 1:2]
  start_plot(points, ggplot2::aes(.data$x, .data$y, colour = .data$place)) +
    geom_rows(nrow(points)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$yend),
      links[!is.na(links$xend), ],
      linewidth = 0.3
    ) +
    geom_row_names(points, nrow(points)) +
    ggplot2::scale_colour_viridis_c("place in\nthe order", end = 0.9, breaks = whole_breaks) +
    plane_axes(placed$plane, points) +
    ggplot2::labs(
      title = "OPTICS: each row and its predecessor",
      subtitle = density_settings(fit),
      caption = placed$caption
    )
}

# Bars of the reachability in order, coloured by `cluster` (by row) unless that is NULL.
plot_reachability <- function(fit, cluster) {
  heights <- unname(fit$reachability[fit$order])
  n <- length(heights)
  top <- 1.1 * max(heights[heights < Inf], if (!any(heights > 0 & heights < Inf)) 1)
  # Beyond the resolution of a screen, a run of rows is drawn as its highest.
  width <- ceiling(n / 1500)
  runs <- matrix(c(heights, rep(-1, -n %% width)), ncol = width, byrow = TRUE)
  starts <- (seq_len(nrow(runs)) - 1) * width
  middles <- fit$order[pmin(n, starts + ceiling(width / 2))]
  k <- max(1, cluster)
  bars <- new_table(list(
    left = starts + 1,
    right = pmin(n, starts + width),
    height = pmin(top, heights[starts + max.col(pmin(runs, top), "first")]),
    cluster = factor(cluster[middles] %||% rep(1, length(middles)), seq_len(k))
  ))
  few <- n <= most_named_rows
  reach <- if (few) 0.42 else 0.5 + 0.1 * width
  colours <- scale_clusters(k, "fill", legend = !is.null(cluster))
  colours$na.value <- "grey70"
  colours$breaks <- as.character(seq_len(k))

  start_plot(bars, ggplot2::aes(fill = .data$cluster)) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$left - reach,
      xmax = .data$right + reach,
      ymin = 0,
      ymax = .data$height
    )) +
    colours +
    ggplot2::scale_x_continuous(
      breaks = if (few) seq_len(n) else whole_breaks,
      labels = if (few) space_labels(fit$space)[fit$order] else big,
      guide = ggplot2::guide_axis(angle = if (few && !is.null(fit$space$labels)) 45 else 0)
    ) +
    ggplot2::scale_y_continuous(expand = c(0, 0)) +
    ggplot2::labs(
      title = "Reachability plot",
      x = "rows in OPTICS' order",
      y = "reachability",
      caption = paste0(
        "Bars that touch the top are undefined.",
        if (any(cluster == 0)) " Grey is noise.",
        if (width > 1) paste(" Each bar is the highest of", big(width), "rows.")
      )
    )
}
