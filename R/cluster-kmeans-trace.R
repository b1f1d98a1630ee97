# The steps of k-means, as tables and as a picture.

kmeans_trace <- function(raw, x, fit) {
  k <- nrow(fit$centers)
  rows <- row_labels(x)

  distances <- matrix(raw$distances$distance, ncol = k, byrow = TRUE)
  colnames(distances) <- paste0("to_", seq_len(k))
  assignments <- c(
    list(round = raw$labels$round, row = rows[raw$labels$row]),
    matrix_columns(distances),
    list(cluster = raw$labels$cluster)
  )

  coordinates <- matrix(raw$centers$value, ncol = ncol(x), byrow = TRUE)
  colnames(coordinates) <- colnames(x)
  centers <- lapply(raw$centers[1:3], `[`, seq(1, length(coordinates), by = ncol(x)))
  centers$size[centers$round == 0] <- NA

  seeding <- raw$seeding
  if (!is.null(seeding)) {
    seeding$chosen <- seeding$row == raw$seeds$row[seeding$step]
    seeding$distance[seeding$step == 1] <- NA
  }
  named <- function(table) {
    if (!is.null(table)) new_table(utils::modifyList(table, list(row = rows[table$row])))
  }
  new_trace(
    list(
      rounds = new_table(raw$rounds),
      assignments = new_table(assignments),
      centers = new_table(c(centers, matrix_columns(coordinates, names(centers)))),
      seeding = named(seeding),
      refills = named(raw$refills)
    ),
    "lode_kmeans_trace",
    list(x = x, metric = fit$metric, starts = describe_starts(fit), stop = describe_stop(fit))
  )
}

#' @rdname trace_steps
#' @export
print.lode_kmeans_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  about <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  part <- function(table, round) table[table$round == round, -1, drop = FALSE]

  say("Steps of k-means. ", about$starts)
  for (step in unique(steps$seeding$step)) {
    print_seeding_step(steps$seeding, step, n)
  }
  cat("\nFirst centres\n")
  print_rows(part(steps$centers, 0)[-2], n)
  for (round in steps$rounds$round) {
    cat("\nRound ", round, ": distance of each row to each centre\n", sep = "")
    print_rows(part(steps$assignments, round), n)
    refills <- if (!is.null(steps$refills)) part(steps$refills, round)
    writeLines(sprintf("Cluster %d is empty and takes row %s.", refills$cluster, refills$row))
    if (steps$rounds$moved[round] == 0) {
      next
    }
    say(
      if (round > 1) paste0(counted(steps$rounds$moved[round], "row"), " moved. "),
      "New centres, with a ",
      cost_name(about$metric),
      " of ",
      short(steps$rounds$cost[round])
    )
    print_rows(part(steps$centers, round), n)
  }
  say(about$stop)
  invisible(x)
}

print_seeding_step <- function(seeding, step, n) {
  table <- seeding[seeding$step == step, ]
  cat("\n")
  say(
    "Centre ",
    step,
    " is row ",
    table$row[table$chosen],
    if (step == 1) ", drawn from all rows alike",
    if (sum(table$drawn) > 1) paste(", the best of", toString(table$row[table$drawn]))
  )
  if (step > 1) print_rows(table[c("row", "distance", "probability")], n)
}

#' @rdname trace_steps
#' @param type A string: the picture. For k-means, `"rounds"` draws the assignment and the move of
#'   the centres in each round, and `"seeding"` the probabilities at each step of the start. Other
#'   methods list theirs on their own page.
#' @param rounds A vector of whole numbers: the rounds to draw. The default is all, but of more than
#'   nine only the first eight and the last.
#' @inheritParams lode_kmeans
#' @export
plot.lode_kmeans_trace <- function(x, ..., type = "rounds", rounds = NULL, columns = NULL) {
  check_dots_empty(...)
  steps <- current(x)
  data <- attr(x, "data")$x
  plane <- choose_plane(data, columns)
  points <- plane$project(data)
  points$row <- row_labels(data)
  picture <- switch(
    names(check_choice(type, c("rounds", "seeding"))),
    rounds = plot_kmeans_rounds(steps, plane, points, rounds),
    seeding = plot_kmeans_seeding(steps$seeding, points)
  )
  panels <- length(unique(picture$data$panel))
  picture +
    ggplot2::facet_wrap("panel", ncol = ceiling(sqrt(panels))) +
    plane_axes(plane, points) +
    ggplot2::theme(panel.border = ggplot2::element_rect(fill = NA, colour = "grey80"))
}

plot_kmeans_rounds <- function(steps, plane, points, rounds) {
  last <- nrow(steps$rounds)
  rounds <- rounds %||% unique(c(seq_len(min(last, 8)), last))
  if (!is.numeric(rounds) || length(rounds) == 0 || !all(rounds %in% seq_len(last))) {
    stop_lode("{.arg rounds} must be whole numbers from 1 to {last}.")
  }
  titles <- paste0("Round ", seq_len(last), ": cost ", vapply(steps$rounds$cost, short, ""))
  in_panels <- function(table, source) {
    table$cluster <- factor(source$cluster, unique(steps$centers$cluster))
    table$panel <- factor(titles[source$round], titles)
    table[source$round %in% rounds, ]
  }
  rows <- nrow(points)
  points <- in_panels(points[rep(seq_len(rows), last), ], steps$assignments)
  places <- plane$project(as.matrix(steps$centers[-(1:3)]))
  after <- steps$centers$round > 0
  moves <- places[steps$centers$round < last, ]
  moves[c("xend", "yend")] <- places[after, ]
  moves <- in_panels(moves, steps$centers[after, ])

  start_plot(points, ggplot2::aes(.data$x, .data$y, colour = .data$cluster)) +
    geom_rows(2 * rows) +
    geom_centers(moves, nlevels(moves$cluster)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$yend),
      moves[moves$x != moves$xend | moves$y != moves$yend, ],
      colour = "black",
      arrow = ggplot2::arrow(length = ggplot2::unit(1.5, "mm"))
    ) +
    geom_row_names(points, rows) +
    scale_clusters(nlevels(moves$cluster)) +
    ggplot2::labs(
      title = "k-means, round by round",
      subtitle = "Rows join the nearest cross; then each centre follows its arrow"
    )
}

plot_kmeans_seeding <- function(seeding, points) {
  if (is.null(seeding)) {
    stop_lode("Only starts by k-means++ or farthest-first on all rows have seeding steps.")
  }
  rows <- nrow(points)
  steps <- max(seeding$step)
  points <- cbind(points[rep(seq_len(rows), steps), ], seeding[c("probability", "chosen")])
  points$panel <- factor(seeding$step, labels = paste("Centre", seq_len(steps)))
  earlier <- stats::ave(seeding$chosen, rep(seq_len(rows), steps), FUN = cumsum) > seeding$chosen
  labelled <- points[!earlier, ]
  labelled$row <- sprintf("%.0f%%", 100 * labelled$probability)

  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(
      ggplot2::aes(size = .data$probability, colour = .data$chosen),
      points[order(points$chosen), ],
      alpha = 0.8
    ) +
    ggplot2::geom_point(data = points[earlier, ], shape = 4, size = 4, stroke = 1.1) +
    geom_row_names(labelled, rows) +
    ggplot2::scale_size_area(max_size = if (rows > most_named_rows) 3 else 6, guide = "none") +
    ggplot2::scale_colour_manual(
      values = c("FALSE" = palette_lode[["sky"]], "TRUE" = palette_lode[["red"]]),
      guide = "none"
    ) +
    ggplot2::labs(
      title = "Choosing the first centres",
      subtitle = "Area shows the probability; red is chosen; crosses are the centres so far"
    )
}
