# The steps of insertions and of a best-first search, as tables and as pictures.

page_names <- function(pages) sprintf("P%d", pages)

# `before` is the index that the last rows of `objects` entered.
insertion_trace <- function(raw, before, objects) {
  rows <- row_labels(objects$points)
  type <- index_types[before$tree$rules$type]
  entry_names <- function(entries, leaf) {
    if (leaf) as.character(rows[entries]) else page_names(entries)
  }
  if (!is.null(raw$insertions)) {
    raw$insertions$path <- vapply(
      raw$insertions$path,
      function(path) {
        paste(page_names(path), collapse = " > ")
      },
      ""
    )
  }
  splits <- raw$splits
  if (!is.null(raw$placements)) {
    place <- match(paste(raw$placements$row, raw$placements$page), paste(splits$row, splits$page))
    raw$placements$entry <- unlist(Map(entry_names, raw$placements$entry, splits$leaf[place]))
  }
  if (!is.null(splits)) {
    for (side in c("first_entries", "second_entries")) {
      splits[[side]] <- vapply(Map(entry_names, splits[[side]], splits$leaf), toString, "")
    }
    splits$column <- index_key_labels(before)[splits$column]
    raw$splits <- splits[setdiff(
      names(splits),
      c("column", "value", "forced")[!startsWith(type, "kd")]
    )]
  }
  raw <- raw[intersect(c("insertions", "splits", "choices", "placements"), names(raw))]
  before$trace <- NULL
  new_trace(
    lapply(raw, function(table) new_table(utils::modifyList(table, list(row = rows[table$row])))),
    "lode_insertion_trace",
    list(
      before = new_result(before, "lode_index"),
      objects = objects,
      numbers = lapply(raw, `[[`, "row")
    )
  )
}

#' Steps of an index
#'
#' Print and draw the [trace_steps()] of insertions into a [spatial_index()], and of
#' [find_nearest()] and [find_within()] on an index.
#'
#' A *best-first search* keeps pages and rows in one queue, ordered by their least distance from the
#' query; on a tie, pages come first, and then the lower number. It takes out the first entry: a
#' page is replaced by its entries, and a row is the next neighbour. Its trace has two tables:
#' * `steps`: the `entry` that is taken, its `kind` and its `distance`; and the radius of the
#'   `sphere` afterwards, which reaches to the k-th nearest row seen so far. No page beyond the
#'   sphere is ever visited. For [find_within()], it is the given radius.
#' * `queue`: the queue after each `step`, in order.
#'
#' [spatial_index()] lists the tables of insertions.
#'
#' @param x A trace.
#' @param n A whole number: how many insertions or steps to print.
#' @param steps A vector of whole numbers: which insertions or steps to draw. The default is those
#'   that split or visit a page, and the last; of more than nine, the first eight and the last.
#' @inheritParams lode_index
#' @return `plot()` returns a ggplot with a panel for each step.
#' @name lode_index_trace
#' @concept NN-Anfrage
#' @concept NN-Sphäre
#' @concept Prioritätswarteschlange
#' @examples
#' index <- spatial_index(fruit_table, capacity = 2, trace = TRUE)
#' trace_steps(index)
#' trace_steps(find_nearest(index, c(86, 12), k = 2, trace = TRUE))
#' @export
print.lode_insertion_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  about <- attr(x, "data")
  total <- NROW(steps$insertions)
  shown <- min(total, check_count(n, 0, infinite = TRUE))
  say(index_name(about$before), ": ", counted(total, "insertion"))
  for (i in seq_len(shown)) {
    part <- function(name) steps[[name]][about$numbers[[name]] == about$numbers$insertions[i], -1]
    say("Row ", steps$insertions$row[i], " goes to ", steps$insertions$path[i], ".")
    choices <- part("choices")
    if (NROW(choices) > 0) {
      print_rows(choices)
    }
    splits <- part("splits")
    for (j in seq_len(NROW(splits))) {
      print_page_split(splits[j, ], part("placements"))
    }
  }
  if (total > shown) {
    say("... and ", big(total - shown), " more")
  }
  invisible(x)
}

print_page_split <- function(split, placements) {
  cat(
    "  P",
    split$page,
    if (isTRUE(split$forced)) " straddles the cut and splits" else " splits",
    if (!is.null(split$column)) paste(" at", split$column, "=", format(split$value, digits = 12)),
    sprintf(": P%d {%s}", split$first, clip_text(split$first_entries, 60)),
    sprintf(" and P%d {%s}\n", split$second, clip_text(split$second_entries, 60)),
    sep = ""
  )
  if (NROW(placements) > 0) {
    cat("  The first entry of each is its seed. The others were placed in this order:\n")
    print_rows(placements[placements$page == split$page, -1])
  }
}

# The steps to draw, of `last`: those that the user chose, or else the `eventful` and the last.
index_panels <- function(steps, eventful, last) {
  if (last == 0) {
    stop_lode("The trace has no step to draw.")
  }
  steps_to_draw(steps %||% c(utils::head(eventful, 8), last), last)
}

# Stacks `table(step)` for all steps, with their titles as the factor `panel`.
in_index_panels <- function(steps, titles, table) {
  tables <- lapply(steps, table)
  stacked <- do.call(rbind, tables)
  stacked$panel <- factor(rep(titles, vapply(tables, nrow, 1L)), titles)
  stacked
}

facet_index_steps <- function(steps) {
  list(
    ggplot2::facet_wrap("panel", ncol = ceiling(sqrt(length(steps)))),
    ggplot2::theme(panel.border = ggplot2::element_rect(fill = NA, colour = "grey85"))
  )
}

#' @rdname lode_index_trace
#' @export
plot.lode_insertion_trace <- function(x, ..., steps = NULL, columns = NULL) {
  check_dots_empty(...)
  tables <- current(x)
  about <- attr(x, "data")
  numbers <- about$numbers$insertions
  steps <- index_panels(steps, which(numbers %in% about$numbers$splits), length(numbers))
  after <- function(step) {
    objects <- lapply(about$objects, function(m) m[seq_len(numbers[step]), , drop = FALSE])
    current(grow_index(about$before, objects, FALSE))
  }
  last <- after(length(numbers))
  view <- index_view(last, columns)
  titles <- paste0(steps, ": row ", tables$insertions$row[steps])
  regions <- in_index_panels(steps, titles, function(step) {
    fit <- after(step)
    pages <- index_pages(fit)
    index_regions(fit, pages, seq_len(nrow(pages)), view)
  })
  objects <- in_index_panels(steps, titles, function(step) {
    cbind(view$objects[seq_len(numbers[step]), ], marked = seq_len(numbers[step]) == numbers[step])
  })
  draw_index(
    last,
    view,
    objects,
    geom_page_regions(regions, max(regions$page) <= 25, view$plane$flat)
  ) +
    facet_index_steps(steps) +
    ggplot2::labs(
      title = paste0(index_name(last), ", row by row"),
      subtitle = "The regions after the red row has been inserted"
    )
}

search_trace <- function(job, k, radius) {
  raw <- call_core(core_index_steps, job$fit$tree, job$query, job$metric, k, radius)
  described <- function(table) {
    names <- page_names(table$number)
    names[table$object] <- row_labels(job$fit$points)[table$number[table$object]]
    list(kind = c("page", "row")[table$object + 1], entry = names, distance = table$distance)
  }
  taken <- new_table(raw$steps)
  entries <- new_table(raw$entries)
  entries <- entries[order(entries$distance, entries$object, entries$number), ]
  left <- match(paste(entries$object, entries$number), paste(taken$object, taken$number))
  queues <- lapply(taken$step, function(step) {
    which(entries$step <= step & (is.na(left) | left > step))
  })
  sphere <- vapply(
    taken$step,
    function(step) {
      min(radius, entries$distance[entries$object & entries$step <= step][k], na.rm = TRUE)
    },
    0
  )
  job$fit$trace <- NULL
  new_trace(
    list(
      steps = new_table(c(list(step = taken$step), described(taken), list(sphere = sphere))),
      queue = new_table(c(
        list(step = rep(taken$step, lengths(queues))),
        lapply(described(entries), `[`, unlist(queues))
      ))
    ),
    "lode_search_trace",
    list(fit = job$fit, query = job$query, metric = names(job$metric), numbers = taken$number)
  )
}

#' @rdname lode_index_trace
#' @export
print.lode_search_trace <- function(x, ..., n = 30) {
  tables <- current(x)
  about <- attr(x, "data")
  steps <- utils::head(tables$steps, min(nrow(tables$steps), check_count(n, 0, infinite = TRUE)))
  say(
    "Best-first search from (",
    some(vapply(about$query, format, "")),
    "), by ",
    c(euclidean = "Euclidean", manhattan = "Manhattan")[[about$metric]],
    " distance. On a tie, pages come first."
  )
  queue <- sprintf("%s %.3g", tables$queue$entry, tables$queue$distance)
  steps$`queue afterwards` <- vapply(
    steps$step,
    function(step) {
      clip_text(toString(queue[tables$queue$step == step]), max(20, getOption("width") - 36))
    },
    ""
  )
  print_rows(steps[-2], total = nrow(tables$steps))
  visited <- sum(tables$steps$kind == "page")
  say(
    counted(nrow(tables$steps) - visited, "row"),
    " found; ",
    visited,
    " of ",
    counted(nrow(about$fit$tree$lower), "page"),
    " visited."
  )
  invisible(x)
}

#' @rdname lode_index_trace
#' @export
plot.lode_search_trace <- function(x, ..., steps = NULL, columns = NULL) {
  check_dots_empty(...)
  taken <- current(x)$steps
  about <- attr(x, "data")
  fit <- about$fit
  pages <- index_pages(fit)
  place <- ifelse(taken$kind == "page", match(about$numbers, pages$page), NA)
  steps <- index_panels(steps, which(pages$leaf[place]), nrow(taken))
  view <- index_view(fit, columns, about$query)
  titles <- paste0("Step ", steps, ": ", taken$entry[steps])
  in_panels <- function(table) in_index_panels(steps, titles, table)
  visited <- in_panels(function(step) {
    index_regions(fit, pages, intersect(place[seq_len(step)], which(pages$leaf)), view)
  })
  objects <- in_panels(function(step) {
    found <- about$numbers[taken$kind == "row" & taken$step <= step]
    cbind(view$objects, marked = view$objects$number %in% found)
  })
  center <- view$plane$project(about$query)
  angles <- seq(0, 2, length.out = if (about$metric == "euclidean") 121 else 5)
  spheres <- in_panels(function(step) {
    radius <- taken$sphere[step]
    rise <- if (view$plane$flat) 0.05 else radius
    outline <- new_table(list(
      x = center$x + radius * cospi(angles),
      y = center$y + rise * sinpi(angles)
    ))
    outline[rep(is.finite(radius), length(angles)), ]
  })
  regions <- index_regions(fit, pages, top_pages(pages, 600)$places, view)
  layers <- c(
    geom_visited(visited),
    geom_page_regions(regions, sum(pages$leaf) <= 12, view$plane$flat),
    ggplot2::geom_path(data = spheres, colour = palette_lode[["red"]]),
    ggplot2::geom_point(data = center, shape = 4, size = 2.5, stroke = 1)
  )
  draw_index(fit, view, objects, layers, "Visited leaves are orange; rows found are red.") +
    facet_index_steps(steps) +
    ggplot2::labs(
      title = "Best-first search",
      subtitle = "Only the pages that touch the sphere around the cross must be read"
    )
}
