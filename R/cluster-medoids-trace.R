# The steps of a search over sets of medoids, for k-medoids and PROCLUS.

# `x` is the matrix or space that was clustered; `method` and `search` describe the run.
medoid_trace <- function(raw, x, method, search) {
  labels <- if (is.matrix(x)) row_labels(x) else space_labels(x)
  sets <- lapply(raw$steps$medoids, sort)
  kept <- raw$steps$kept
  before <- c(list(integer()), sets)[c(0, cummax(seq_along(kept) * kept))[seq_along(kept)] + 1]
  removed <- Map(setdiff, before, sets)
  added <- Map(setdiff, sets, before)
  text <- function(rows) vapply(rows, function(own) toString(labels[own]), "")
  steps <- list(
    step = seq_along(sets),
    medoids = text(sets),
    removed = text(removed),
    added = text(added),
    cost = raw$steps$cost,
    kept = kept
  )
  swaps <- raw$swaps
  if (!is.null(swaps)) {
    swaps[c("removed", "added")] <- list(labels[swaps$removed], labels[swaps$added])
    swaps <- new_table(swaps)
  }
  new_trace(
    list(steps = new_table(steps), swaps = swaps),
    "lode_medoids_trace",
    list(
      shown = rows_to_show(x),
      rows = length(labels),
      sets = sets,
      removed = removed,
      added = added,
      method = method,
      search = search
    )
  )
}

#' @export
print.lode_medoids_trace <- function(x, ..., n = 20) {
  tables <- current(x)
  about <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  say("Steps of ", about$method, ". ", about$search)
  cat("\n")
  steps <- tables$steps
  if (nrow(steps) > n && !all(steps$kept)) {
    say("Of ", counted(nrow(steps), "set"), " of medoids that were tried, these were kept:")
    steps <- steps[steps$kept, ]
  }
  steps[2:4] <- lapply(steps[2:4], clip_text, 32)
  print_rows(steps[if (all(steps$kept)) 1:5 else 1:6], n)
  k <- max(lengths(about$sets))
  for (round in utils::head(unique(tables$swaps$round), min(n, 20))) {
    print_swap_round(tables$swaps[tables$swaps$round == round, ], k, n)
  }
  invisible(x)
}

print_swap_round <- function(swaps, k, n) {
  cat("\n")
  say("Round ", swaps$round[1], ": change of the cost if a row replaces the medoid of a column")
  changes <- matrix(zapsmall(swaps$change, 10), ncol = k, byrow = TRUE)
  colnames(changes) <- swaps$removed[seq_len(k)]
  added <- swaps$added[seq(1, nrow(swaps), by = k)]
  print_rows(new_table(c(list(row = added), matrix_columns(changes, "row"))), n)
  best <- which.min(swaps$change)
  if (min(changes) < 0) {
    say("The best swap is ", swaps$added[best], " for ", swaps$removed[best], ".")
  } else {
    say("No swap lowers the cost.")
  }
}

#' @export
plot.lode_medoids_trace <- function(x, ..., type = "steps", columns = NULL) {
  check_dots_empty(...)
  steps <- current(x)$steps
  about <- attr(x, "data")
  if (names(check_choice(type, c("steps", "cost"))) == "cost") {
    return(plot_medoid_costs(steps, about))
  }
  kept <- which(steps$kept)
  drawn <- unique(c(utils::head(kept, 8), max(kept)))
  titles <- paste0("Step ", drawn, ": cost ", vapply(steps$cost[drawn], short, ""))
  placed <- place_rows(about$shown, about$rows, columns)
  in_panels <- function(rows) {
    points <- placed$points[match(unlist(rows), about$shown$rows), ]
    points$panel <- factor(rep(titles, lengths(rows)), titles)
    points
  }
  points <- in_panels(rep(list(about$shown$rows), length(drawn)))
  # Where several medoids change at once, none replaces a particular one.
  single <- lengths(about$removed[drawn]) == 1
  moves <- in_panels(Map(utils::head, about$removed[drawn], single))
  moves[c("xend", "yend")] <- in_panels(Map(utils::head, about$added[drawn], single))[c("x", "y")]

  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    geom_rows(2 * about$rows, colour = palette_lode[["sky"]]) +
    geom_medoids(in_panels(about$sets[drawn]), Inf) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$yend),
      moves,
      colour = palette_lode[["red"]],
      arrow = ggplot2::arrow(length = ggplot2::unit(1.5, "mm"))
    ) +
    geom_row_names(points, about$rows) +
    ggplot2::facet_wrap("panel", ncol = if (length(drawn) == 4) 2 else 3) +
    plane_axes(placed$plane, points) +
    ggplot2::theme(panel.border = ggplot2::element_rect(fill = NA, colour = "grey80")) +
    ggplot2::labs(
      title = paste0(about$method, ", step by step"),
      subtitle = "Rings mark the medoids; an arrow is a swap",
      caption = placed$caption
    )
}

plot_medoid_costs <- function(steps, about) {
  steps$best <- cummin(steps$cost)
  steps$outcome <- factor(steps$kept, c(TRUE, FALSE), c("kept", "rejected"))
  start_plot(steps, ggplot2::aes(.data$step, .data$cost)) +
    geom_rows(nrow(steps), ggplot2::aes(colour = .data$outcome)) +
    ggplot2::geom_point(data = steps[steps$kept, ], colour = palette_lode[["red"]], size = 2) +
    (if (nrow(steps) > 1) ggplot2::geom_step(ggplot2::aes(y = .data$best), colour = "grey30")) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::scale_colour_manual(
      NULL,
      values = c(kept = palette_lode[["red"]], rejected = "grey60")
    ) +
    ggplot2::labs(title = paste0(about$method, ": the cost of each step"), subtitle = about$search)
}
