# The steps of DBSCAN and OPTICS, as tables and as pictures.

dbscan_trace <- function(raw, space, eps, min_pts) {
  labels <- space_labels(space)
  steps <- raw$trace$steps
  spell <- function(sets) vapply(sets, function(rows) toString(labels[rows]), "")
  table <- list(
    step = seq_along(steps$row),
    row = labels[steps$row],
    neighbors = spell(steps$neighbors),
    core = steps$core,
    cluster = steps$cluster,
    seeds = spell(steps$seeds)
  )
  new_trace(
    list(steps = new_table(table)),
    "lode_dbscan_trace",
    list(
      shown = rows_to_show(space),
      visits = steps$row,
      neighbors = steps$neighbors,
      cluster = raw$cluster,
      eps = eps,
      min_pts = min_pts
    )
  )
}

#' @export
print.lode_dbscan_trace <- function(x, ..., n = 30) {
  steps <- current(x)$steps
  about <- attr(x, "data")
  say(
    "Steps of DBSCAN, ",
    density_settings(about),
    ". A core row brings its neighbours into its cluster, and the unvisited ones become seeds. ",
    "Without seeds, the next unvisited row is taken."
  )
  late <- steps$cluster == 0 & about$cluster[about$visits] > 0
  steps[c("neighbors", "seeds")] <- lapply(steps[c("neighbors", "seeds")], clip_text, 30)
  print_rows(steps, check_count(n, 0, infinite = TRUE))
  if (any(late)) {
    say("Noise at first, and reached later as border rows: ", some(steps$row[late], 20), ".")
  }
  invisible(x)
}

# The steps to draw: those given, or up to nine that are spread over all.
steps_to_draw <- function(steps, count) {
  steps <- steps %||% unique(round(seq(1, count, length.out = min(count, 9))))
  if (!is.numeric(steps) || length(steps) == 0 || !all(steps %in% seq_len(count))) {
    stop_lode("{.arg steps} must be whole numbers from 1 to {count}.")
  }
  sort(unique(steps))
}

# A panel for each step. `state(step)` gives the `colour` of each row, and the rows `from` and `to`
# which lines run.
plot_visits <- function(about, steps, columns, state) {
  placed <- place_rows(about$shown, length(about$visits), columns)
  points <- placed$points
  steps <- steps_to_draw(steps, length(about$visits))
  titles <- paste0("Step ", steps, ": ", points$row[about$visits[steps]])
  states <- lapply(steps, state)
  stacked <- function(field) {
    values <- lapply(states, `[[`, field)
    list(value = unlist(values), panel = factor(rep(titles, lengths(values)), titles))
  }
  colours <- stacked("colour")
  rows <- points[rep(seq_len(nrow(points)), length(steps)), ]
  rows[c("colour", "panel")] <- colours
  from <- stacked("from")
  links <- points[from$value, c("x", "y")]
  links[c("xend", "yend")] <- points[stacked("to")$value, c("x", "y")]
  links$panel <- from$panel
  visited <- points[about$visits[steps], ]
  visited$panel <- factor(titles, titles)

  start_plot(rows, ggplot2::aes(.data$x, .data$y)) +
    geom_rows(3 * nrow(points), ggplot2::aes(colour = .data$colour)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$yend),
      links,
      linewidth = 0.3
    ) +
    ggplot2::geom_point(data = visited, shape = 1, size = 4.5) +
    ggplot2::facet_wrap("panel") +
    plane_axes(placed$plane, points) +
    ggplot2::theme(panel.border = ggplot2::element_rect(fill = NA, colour = "grey80")) +
    ggplot2::labs(caption = placed$caption)
}

#' @rdname cluster_dbscan
#' @param steps A vector of whole numbers: the steps of a trace to draw. The default is up to nine.
#' @export
plot.lode_dbscan_trace <- function(x, ..., steps = NULL, columns = NULL) {
  check_dots_empty(...)
  core <- current(x)$steps$core
  about <- attr(x, "data")
  k <- max(1, about$cluster)
  scale <- scale_clusters(k)
  scale$na.value <- "grey75"
  scale$breaks <- as.character(seq_len(k))
  plot_visits(about, steps, columns, function(step) {
    reached <- seq_along(core) %in% unlist(about$neighbors[core & seq_along(core) <= step])
    near <- about$neighbors[[step]]
    list(
      colour = factor(about$cluster * reached, seq_len(k)),
      from = rep(about$visits[step], length(near)),
      to = near
    )
  }) +
    scale +
    ggplot2::labs(
      title = "DBSCAN, step by step",
      subtitle = "Lines join the visited row to its neighbours; grey rows have no cluster yet"
    )
}

optics_trace <- function(raw, space, eps, min_pts) {
  labels <- space_labels(space)
  waiting <- raw$trace$control_list %||%
    list(step = integer(), row = integer(), reachability = double(), from_step = integer())
  waiting <- c(waiting[1:3], list(predecessor = raw$order[waiting$from_step]))
  waiting <- new_table(lapply(waiting, `[`, order(waiting$step, waiting$reachability, waiting$row)))
  named <- waiting
  named[c("row", "predecessor")] <- list(labels[waiting$row], labels[waiting$predecessor])
  steps <- optics_table(raw, labels)
  names(steps)[1] <- "step"
  new_trace(
    list(steps = steps, control_list = named),
    "lode_optics_trace",
    list(
      shown = rows_to_show(space),
      visits = raw$order,
      waiting = waiting,
      eps = eps,
      min_pts = min_pts
    )
  )
}

#' @export
print.lode_optics_trace <- function(x, ..., n = 30) {
  tables <- current(x)
  waiting <- tables$control_list
  say(
    "Steps of OPTICS, ",
    density_settings(attr(x, "data")),
    ". Each step outputs the first row of the control list, and lowers the reachability of the ",
    "rows within eps of it."
  )
  steps <- utils::head(tables$steps, min(nrow(tables$steps), check_count(n, 0, infinite = TRUE)))
  for (step in steps$step) {
    listed <- waiting[waiting$step == step, ]
    entries <- paste0(listed$row, " (", signif(listed$reachability, 4), ")")
    say(
      step,
      ". Row ",
      steps$row[step],
      ": reachability ",
      short(steps$reachability[step]),
      ", core distance ",
      short(steps$core_distance[step])
    )
    writeLines(strwrap(
      paste("Control list:", if (nrow(listed) == 0) "empty" else some(entries, 12)),
      min(getOption("width"), 100),
      indent = 3,
      exdent = 5
    ))
  }
  if (nrow(steps) < nrow(tables$steps)) {
    say("... and ", counted(nrow(tables$steps) - nrow(steps), "more step"))
  }
  invisible(x)
}

#' @rdname cluster_optics
#' @export
plot.lode_optics_trace <- function(x, ..., steps = NULL, columns = NULL) {
  check_dots_empty(...)
  current(x)
  about <- attr(x, "data")
  states <- c(output = "blue", `in the control list` = "orange", unreached = "grey")
  plot_visits(about, steps, columns, function(step) {
    listed <- about$waiting[about$waiting$step == step, ]
    state <- rep(3, length(about$visits))
    state[listed$row] <- 2
    state[about$visits[seq_len(step)]] <- 1
    list(colour = factor(state, 1:3, names(states)), from = listed$predecessor, to = listed$row)
  }) +
    ggplot2::scale_colour_manual(NULL, values = unname(palette_lode[states]), drop = FALSE) +
    ggplot2::theme(legend.position = "bottom") +
    ggplot2::labs(
      title = "OPTICS, step by step",
      subtitle = "Lines join each waiting row to the row that reaches it best"
    )
}
