#' Use a ROCK clustering
#'
#' Methods for the result of [cluster_rock()], besides those of [every clustering][lode_clustering].
#'
#' A new row joins the cluster in which it has most neighbours, after dividing by
#' \eqn{(n + 1)^{(1 - \theta) / (1 + \theta)}} for a cluster of n rows. Without a neighbour in any
#' cluster it is noise. For a row that was clustered, this can differ from `cluster`.
#'
#' @param x,object A result of [cluster_rock()], or its trace.
#' @param newdata New rows, in the form of those that were clustered.
#' @param type A string: `"rows"` places the rows by their distances or, if they are few, on a
#'   circle with lines between neighbours; `"links"` draws the matrix of links, ordered by cluster.
#' @param n A whole number: how many clusters or merges to print.
#' @param ... Must be empty.
#' @return `predict()` returns an integer vector, and `plot()` a ggplot.
#' @name lode_rock
#' @concept Link-basiertes Clustering
#' @examples
#' fit <- cluster_rock(weather_table[1:4], k = 3, theta = 0.5)
#' plot(fit)
#' predict(fit, weather_table[1:3, ])
NULL

describe_rock <- function(fit) {
  paste0(
    "Neighbours have ",
    if (fit$space$kind == "given") {
      "a similarity"
    } else {
      sub("distance", "similarity", metric_title(fit$space$metric))
    },
    " of at least ",
    short(fit$theta)
  )
}

#' @rdname lode_rock
#' @export
print.lode_rock <- function(x, ..., n = 10) {
  fit <- current(x)
  say("ROCK: ", clustering_headline(fit))
  say(
    describe_rock(fit),
    "; a row has ",
    short(mean(fit$neighbors)),
    " on average, itself not counted. Merged by ",
    fit$criterion,
    if (length(fit$sample) < length(fit$cluster)) {
      paste(", on a sample of", counted(length(fit$sample), "row"))
    },
    if (length(fit$size) > fit$k) ", until no links remained",
    ".",
    if (fit$min_size > 1) {
      paste0(" Clusters of fewer than ", big(fit$min_size), " rows are noise.")
    }
  )
  print_rows(tidy(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname lode_rock
#' @export
predict.lode_rock <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  queries <- as_new_space(newdata, fit$space)
  stats::setNames(rock_assign(fit, queries), queries$labels)
}

#' @rdname lode_rock
#' @export
plot.lode_rock <- function(x, ..., type = "rows") {
  check_dots_empty(...)
  fit <- current(x)
  if (check_choice(type, c("rows", "links")) == 2) {
    return(plot_rock_links(fit))
  }
  rows <- length(fit$cluster)
  joined <- rows <= most_named_rows && !is.null(fit$shown$space)
  if (joined) {
    turns <- 2 * order(order(fit$cluster == 0, fit$cluster)) / rows
    fit$shown$x <- cbind(sinpi(turns), cospi(turns))
  }
  plot_clustering(
    fit,
    paste("ROCK with", counted(length(fit$size), "cluster")),
    describe_rock(fit),
    layers = if (joined) {
      function(plane, points) {
        pairs <- rock_pairs(fit$shown$space, fit$theta)
        geom_edges(points, pairs$row[pairs$neighbors], pairs$other[pairs$neighbors], alpha = 0.5)
      }
    },
    caption = if (joined) "Lines join neighbours."
  ) +
    if (joined) blank_axes()
}

# All pairs of a small space, with the core's allowance for rounding.
rock_pairs <- function(space, theta) {
  pairs <- pair_rows(space$size)
  distances <- as.vector(space_distances(space))
  new_table(list(
    row = pairs$first,
    other = pairs$second,
    similarity = 1 - distances,
    neighbors = distances <= 1 - theta + 1e-12
  ))
}

plot_rock_links <- function(fit) {
  size <- nrow(fit$links)
  cluster <- unname(fit$cluster[fit$sample[spread_rows(length(fit$sample), 300)]])
  order <- order(cluster == 0, cluster)
  cells <- new_table(list(
    x = rep(seq_len(size), size),
    y = rep(seq_len(size), each = size),
    links = as.vector(fit$links[order, order])
  ))
  ends <- cumsum(rle(cluster[order][cluster[order] > 0])$lengths) + 0.5
  starts <- c(0.5, ends)[seq_along(ends)]
  named <- if (size <= most_named_rows) seq_len(size)
  names <- clip_text(rownames(fit$links)[order][named], 16)
  start_plot(cells, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_raster(ggplot2::aes(fill = .data$links)) +
    (if (size <= 20) {
      ggplot2::geom_text(ggplot2::aes(label = .data$links), cells[cells$links > 0, ], size = 2.8)
    }) +
    geom_boxes(
      new_table(list(xmin = starts, xmax = ends, ymin = starts, ymax = ends)),
      fill = NA,
      colour = palette_lode[["red"]]
    ) +
    ggplot2::scale_fill_gradient(
      low = "white",
      high = palette_lode[[if (size <= 20) "sky" else "blue"]],
      breaks = whole_breaks
    ) +
    ggplot2::scale_x_continuous(
      NULL,
      named,
      labels = if (length(named)) names,
      guide = ggplot2::guide_axis(angle = 90)
    ) +
    ggplot2::scale_y_reverse(NULL, named, labels = if (length(named)) names) +
    ggplot2::coord_fixed() +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    ggplot2::labs(
      title = "Links between rows",
      subtitle = "The number of common neighbours; clusters are framed",
      caption = if (size < length(fit$cluster)) {
        paste("Showing", size, "of", big(length(fit$cluster)), "rows.")
      }
    )
}

rock_trace <- function(fit, space) {
  names <- rownames(fit$links)
  pairs <- rock_pairs(space, fit$theta)
  pairs$links <- fit$links[cbind(pairs$row, pairs$other)]
  pairs[c("row", "other")] <- list(names[pairs$row], names[pairs$other])
  owner <- fit$sample
  sides <- matrix("", nrow(fit$merges), 2)
  for (step in seq_len(nrow(fit$merges))) {
    parts <- c(fit$merges$first[step], fit$merges$second[step])
    sides[step, ] <- vapply(parts, function(part) toString(names[owner == part]), "")
    owner[owner == parts[2]] <- parts[1]
  }
  merges <- list(
    step = seq_len(nrow(sides)),
    first = sides[, 1],
    second = sides[, 2],
    links = fit$merges$links,
    expected = fit$merges$links / fit$merges$goodness,
    goodness = fit$merges$goodness
  )
  new_trace(
    list(
      merges = new_table(merges[seq_len(if (fit$criterion == "links") 4 else 6)]),
      links = new_table(lapply(pairs, `[`, pairs$neighbors | pairs$links > 0))
    ),
    "lode_rock_trace",
    c(fit[c("cluster", "sample", "links")], about = describe_rock(fit))
  )
}

#' @rdname lode_rock
#' @export
print.lode_rock_trace <- function(x, ..., n = 20) {
  merges <- current(x)$merges
  about <- attr(x, "data")
  say("Steps of ROCK. ", about$about, ".")
  if (nrow(about$links) <= 20) {
    cat("\nLinks\n")
    print(about$links)
  }
  cat("\nMerges\n")
  merges[c("first", "second")] <- lapply(merges[c("first", "second")], clip_text, 24)
  print_rows(merges, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname lode_rock
#' @export
plot.lode_rock_trace <- function(x, ...) {
  check_dots_empty(...)
  plot_rock_links(attr(current(x), "data"))
}
