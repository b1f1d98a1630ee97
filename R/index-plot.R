# The regions and the tree of an index.

#' @rdname lode_index
#' @export
plot.lode_index <- function(
  x,
  ...,
  type = "regions",
  columns = NULL,
  lower = NULL,
  upper = lower,
  relation = "overlaps"
) {
  check_dots_empty(...)
  check_choice(type, c("regions", "tree"))
  fit <- current(x)
  pages <- index_pages(fit)
  subtitle <- paste(counted(nrow(pages), "page"), "on", counted(max(pages$depth) + 1, "level"))
  query <- if (!is.null(upper)) search_boxes(fit, lower, upper, relation)
  if (!is.null(query)) {
    if (length(query$rows) != 1) {
      stop_lode("A picture shows one query. Give {.arg lower} and {.arg upper} one row.")
    }
    subtitle <- paste0(
      "The query finds ",
      counted(length(query$rows[[1]]), "row"),
      " and visits ",
      big(query$pages),
      " of ",
      counted(nrow(pages), "page")
    )
  }
  picture <- if (type == "tree") {
    plot_index_tree(fit, pages, query$visited)
  } else {
    plot_index_regions(fit, pages, columns, query)
  }
  picture + ggplot2::labs(title = index_name(fit), subtitle = subtitle)
}

# The places of as many whole levels as hold at most `most` pages, and a note if that is not all.
top_pages <- function(pages, most) {
  if (nrow(pages) <= most) {
    return(list(places = seq_len(nrow(pages))))
  }
  levels <- pages$depth[most + 1]
  list(
    places = which(pages$depth < levels),
    note = paste0("Showing ", levels, " of ", max(pages$depth) + 1, " levels.")
  )
}

plot_index_tree <- function(fit, pages, visited) {
  top <- top_pages(pages, 60)
  names <- row_labels(fit$points)
  content <- function(place) {
    page <- pages[place, ]
    if (page$leaf && page$size %in% 1:6) {
      paste(
        clip_text(names[fit$tree$rows[page$begin + seq_len(page$size)] + 1], 14),
        collapse = "\n"
      )
    } else if (index_types[fit$tree$rules$type] == "kd" && place %in% pages$above[top$places]) {
      value <- fit$tree$upper[match(place, pages$above), page$column]
      paste(
        index_key_labels(fit)[page$column],
        "<",
        format(value, digits = 10 - 6 * (abs(value) < 1e4))
      )
    } else {
      counted(page$size, "row")
    }
  }
  labels <- paste0("P", pages$page[top$places], "\n", vapply(top$places, content, ""))
  wide <- sum(!top$places %in% pages$above[top$places]) > 12
  plot_tree(
    pages$above[top$places],
    if (wide) gsub("\n", ", ", sub("\n", ": ", labels)) else labels,
    sideways = wide,
    beneath = function(nodes) {
      seen <- intersect(visited, top$places)[-1]
      geom_edges(nodes, seen, pages$above[seen], palette_pale[["orange"]], linewidth = 3)
    }
  ) +
    ggplot2::labs(
      caption = paste(
        c(if (length(visited)) "The query follows the orange edges.", top$note),
        collapse = " "
      )
    )
}

# How an index appears in a plane of its own columns. `frame(lower, upper)` turns corners into
# rectangles, with open sides cut off a little beyond the data and the points in `also`.
index_view <- function(fit, columns, also = NULL) {
  dims <- ncol(fit$points)
  if (nrow(fit$points) == 0) {
    stop_lode("The index is empty, so it has no regions to draw.")
  }
  plane <- choose_plane(fit$points, columns %||% seq_len(min(2, dims)))
  keys <- index_keys(fit)
  low <- keys[, seq_len(dims), drop = FALSE]
  high <- keys[, ncol(keys) - dims + seq_len(dims), drop = FALSE]
  corners <- rbind(plane$project(low), plane$project(high), if (!is.null(also)) plane$project(also))
  limits <- lapply(corners, function(values) {
    ends <- range(values[abs(values) < largest_value], 0[all(abs(values) >= largest_value)])
    ends + c(-0.08, 0.08) * (if (ends[2] > ends[1]) diff(ends) else 1)
  })
  frame <- function(lower, upper, height = 0.01) {
    from <- plane$project(lower)
    to <- plane$project(upper)
    cut <- function(values, axis) pmin(pmax(values, limits[[axis]][1]), limits[[axis]][2])
    rise <- if (plane$flat) height else 0
    new_table(list(
      xmin = cut(from$x, "x"),
      xmax = cut(to$x, "x"),
      ymin = cut(from$y, "y") - rise,
      ymax = cut(to$y, "y") + rise
    ))
  }
  rows <- spread_rows(nrow(keys), if (fit$tree$rules$boxes == 1) 2000 else 10000)
  objects <- cbind(
    plane$project(fit$points[rows, , drop = FALSE]),
    frame(low[rows, , drop = FALSE], high[rows, , drop = FALSE]),
    row = row_labels(fit$points)[rows],
    number = rows
  )
  notes <- c(
    if (length(rows) < nrow(keys)) {
      paste("Showing", big(length(rows)), "of", big(nrow(keys)), "rows.")
    },
    if (dims > 2 - plane$flat) "Regions are projected, so more of them overlap.",
    if (ncol(fit$tree$lower) > dims) "A region is the space that its boxes can reach."
  )
  list(plane = plane, frame = frame, objects = objects, limits = new_table(limits), notes = notes)
}

index_regions <- function(fit, pages, places, view) {
  dims <- ncol(fit$points)
  regions <- view$frame(
    fit$tree$lower[places, seq_len(dims), drop = FALSE],
    fit$tree$upper[places, ncol(fit$tree$upper) - dims + seq_len(dims), drop = FALSE],
    0.02 + 0.06 * 0.7^pages$depth[places]
  )
  cbind(regions, pages[places, c("page", "depth", "leaf")])
}

geom_boxes <- function(boxes, mapping = NULL, ...) {
  sides <- ggplot2::aes(xmin = .data$xmin, xmax = .data$xmax, ymin = .data$ymin, ymax = .data$ymax)
  sides[names(mapping)] <- mapping
  ggplot2::geom_rect(sides, boxes, inherit.aes = FALSE, ...)
}

# Outlines, thicker towards the root. The root's own tells nothing, unless it is the only page.
geom_page_regions <- function(regions, labelled, flat) {
  regions <- regions[regions$depth > 0 | regions$leaf, ]
  regions$width <- ifelse(regions$leaf, 0.3, 0.3 + 1.2 * 0.6^regions$depth)
  leaves <- regions[regions$leaf, ]
  list(
    geom_boxes(
      regions[!regions$leaf, ],
      ggplot2::aes(linewidth = .data$width),
      fill = NA,
      colour = palette_lode[["sky"]]
    ),
    geom_boxes(leaves, fill = NA, colour = palette_lode[["blue"]], linewidth = 0.3),
    ggplot2::scale_linewidth_identity(),
    if (labelled) {
      ggplot2::geom_text(
        ggplot2::aes(
          (.data$xmin + .data$xmax) / 2,
          (.data$ymin + .data$ymax) / 2,
          label = page_names(.data$page)
        ),
        leaves,
        inherit.aes = FALSE,
        vjust = if (flat) 3 else 0.5,
        size = 2.6,
        colour = palette_lode[["blue"]]
      )
    }
  )
}

geom_visited <- function(regions) {
  geom_boxes(
    regions,
    fill = palette_pale[["orange"]],
    colour = palette_lode[["orange"]],
    alpha = 0.45
  )
}

# The objects, in red where they are `marked`, over `layers`.
draw_index <- function(fit, view, objects, layers, caption = NULL) {
  rows <- nrow(view$objects)
  by_mark <- ggplot2::aes(colour = .data$marked)
  ratio <- diff(view$limits$y) / diff(view$limits$x)
  picture <- start_plot(objects, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_blank() +
    ggplot2::geom_blank(data = view$limits[!view$plane$flat, ]) +
    layers +
    (if (fit$tree$rules$boxes == 1) {
      geom_boxes(objects, by_mark, fill = "grey50", alpha = 0.15, linewidth = 0.3)
    } else {
      geom_rows(if (is.null(objects$panel)) rows else 300 + rows, by_mark)
    }) +
    (if (is.null(objects$panel)) {
      geom_row_names(objects, rows)
    } else if (rows <= 15) {
      ggplot2::geom_text(ggplot2::aes(label = .data$row), vjust = -0.8, size = 2, colour = "grey20")
    }) +
    ggplot2::scale_colour_manual(
      values = c("FALSE" = "grey25", "TRUE" = palette_lode[["red"]]),
      guide = "none"
    ) +
    ggplot2::labs(
      x = view$plane$labels[1],
      y = view$plane$labels[2],
      caption = paste(strwrap(paste(c(caption, view$notes), collapse = " "), 100), collapse = "\n")
    ) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank())
  if (view$plane$flat) {
    return(picture + ggplot2::scale_y_continuous(breaks = NULL))
  }
  picture + if (ratio > 1 / 3 && ratio < 2) ggplot2::coord_fixed(clip = "off")
}

plot_index_regions <- function(fit, pages, columns, query) {
  view <- index_view(fit, columns, rbind(query$lower, query$upper))
  top <- top_pages(pages, 600)
  objects <- view$objects
  objects$marked <- objects$number %in% query$rows[[1]]
  layers <- geom_page_regions(
    index_regions(fit, pages, top$places, view),
    sum(pages$leaf) <= 25,
    view$plane$flat
  )
  notes <- top$note
  if (index_types[fit$tree$rules$type] == "sorted" && nrow(fit$points) <= 300) {
    layers <- c(layers, ggplot2::geom_path(data = objects[fit$tree$rows + 1, ], colour = "grey75"))
    notes <- c("The grey line follows the sort order.", notes)
  }
  if (!is.null(query)) {
    seen <- query$visited[pages$leaf[query$visited]]
    layers <- c(
      geom_visited(index_regions(fit, pages, seen, view)),
      layers,
      geom_boxes(
        view$frame(query$lower, query$upper, 0.015),
        fill = NA,
        colour = palette_lode[["red"]],
        linewidth = 0.7
      )
    )
    notes <- c("The query is red; the leaves that it visits are orange.", notes)
  }
  draw_index(fit, view, objects, layers, notes)
}
