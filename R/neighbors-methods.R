# Printing, tabulating and drawing the neighbours that find_nearest() and find_within() return.

query_count <- function(found) if (is.list(found$index)) length(found$index) else nrow(found$index)

# A row for each neighbour of the given queries, all by number.
neighbor_pairs <- function(found, queries = seq_len(query_count(found))) {
  listed <- is.list(found$index)
  sizes <- if (listed) lengths(found$index[queries], FALSE) else rep(found$k, length(queries))
  flat <- function(values) {
    if (listed) unlist(values[queries], use.names = FALSE) else t(values[queries, , drop = FALSE])
  }
  new_table(list(
    query = rep.int(queries, sizes),
    rank = sequence(sizes),
    row = as.integer(flat(found$index)),
    distance = as.double(flat(found$distance))
  ))
}

named_pairs <- function(found, pairs) {
  queries <- if (is.list(found$index)) names(found$index) else rownames(found$index)
  pairs$query <- queries[pairs$query] %||% pairs$query
  pairs$row <- found$about$labels[pairs$row] %||% pairs$row
  pairs
}

#' @rdname find_nearest
#' @export
as.data.frame.lode_neighbors <- function(x, ...) {
  found <- current(x)
  named_pairs(found, neighbor_pairs(found))
}

neighbors_title <- function(found) {
  if (is.list(found$index)) {
    paste("Rows within", short(found$radius))
  } else if (found$k == 1) {
    "The nearest row"
  } else {
    paste("The", big(found$k), "nearest rows")
  }
}

#' @export
print.lode_neighbors <- function(x, ..., n = 10) {
  found <- current(x)
  queries <- query_count(found)
  n <- check_count(n, 0, infinite = TRUE)
  sizes <- if (is.list(found$index)) lengths(found$index) else rep(found$k, queries)
  say(
    neighbors_title(found),
    if (found$about$own) " for each of " else " among ",
    counted(found$about$rows, "row"),
    if (found$about$own) ", itself left out",
    if (!found$about$own) paste(", for", big(queries), if (queries == 1) "query" else "queries")
  )
  say(
    upper_first(found$about$title),
    "; ties go to the earlier row.",
    if (length(found$pages) > 0) {
      paste0(" Pages visited: ", short(mean(found$pages)), if (queries > 1) " on average", ".")
    }
  )
  first <- utils::head(which(sizes > 0), min(n, queries))
  if (sum(sizes) == 0) {
    say("No row was found.")
  }
  print_rows(named_pairs(found, neighbor_pairs(found, first)), n, sum(as.double(sizes)))
  invisible(x)
}

#' @rdname find_nearest
#' @export
plot.lode_neighbors <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  found <- current(x)
  about <- found$about
  queries <- spread_rows(query_count(found), 1000)
  pairs <- neighbor_pairs(found, queries)
  labels <- ggplot2::labs(title = neighbors_title(found), subtitle = upper_first(about$title))
  if (is.null(about$points)) {
    return(
      start_plot(pairs, ggplot2::aes(.data$distance)) +
        ggplot2::geom_histogram(bins = 30, fill = palette_lode[["blue"]]) +
        labels +
        ggplot2::labs(y = "neighbours")
    )
  }
  pairs <- pairs[spread_rows(nrow(pairs), 5000), ]
  asking <- about$query %||% about$points
  placed <- place_rows(rows_to_show(about$points, pairs$row), about$rows, columns)
  links <- placed$plane$project(asking[pairs$query, , drop = FALSE])
  links[c("xend", "yend")] <- placed$plane$project(about$points[pairs$row, , drop = FALSE])
  asked <- placed$plane$project(asking[if (!about$own) queries, , drop = FALSE])
  rows <- nrow(placed$points)

  start_plot(placed$points, ggplot2::aes(.data$x, .data$y)) +
    geom_rows(rows, colour = "grey55") +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$yend),
      links,
      colour = palette_lode[["blue"]],
      linewidth = if (nrow(links) > 200) 0.2 else 0.5,
      arrow = if (nrow(links) <= 60) ggplot2::arrow(length = ggplot2::unit(2, "mm"))
    ) +
    ggplot2::geom_point(
      data = asked,
      shape = 4,
      size = 3,
      stroke = 1.1,
      colour = palette_lode[["red"]]
    ) +
    geom_row_names(placed$points, rows) +
    plane_axes(placed$plane, rbind(placed$points[c("x", "y")], asked)) +
    labels +
    ggplot2::labs(
      caption = trimws(paste(
        if (!about$own) "Crosses are queries.",
        if (length(queries) < query_count(found) || nrow(pairs) == 5000) {
          "Only some links are drawn."
        },
        placed$caption
      ))
    )
}
