#' Draw the decision regions of a classifier
#'
#' Colours the plane of two columns by the predicted class, and draws the training rows on it in the
#' colours of their actual classes. Further columns are held at their median or their most frequent
#' category, so the picture is then a slice, and a row may be predicted otherwise than it suggests.
#'
#' A classifier keeps up to 2,000 rows for this. Some classifiers draw another picture by default,
#' and this one with `type = "regions"`.
#'
#' @param x A result of a `classify_*()` function.
#' @param columns One or two names or numbers of the columns that the features are made of, or
#'   `NULL` for the two that tell the classes apart best on their own.
#' @param ... Must be empty.
#' @return A ggplot.
#' @concept Entscheidungsgrenze
#' @examples
#' plot(classify_linear(Species ~ Petal.Length + Petal.Width, iris, penalty = 1))
#' @export
plot.lode_classifier <- function(x, ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  inputs <- lapply(fit$shown$inputs, function(column) {
    if (is.character(column)) as_categories(column) else column
  })
  chosen <- region_columns(inputs, fit$shown$y, columns)
  axes <- lapply(inputs[chosen], region_axis)
  cells <- region_cells(x, inputs, axes)
  rows <- length(fit$shown$y)
  points <- region_points(axes, fit$shown$y)

  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    geom_regions(cells, fit) +
    geom_rows(2 * rows, ggplot2::aes(colour = .data$class)) +
    scale_classes(fit) +
    region_scale(ggplot2::scale_x_continuous, axes[[1]], chosen[1]) +
    region_scale(ggplot2::scale_y_continuous, axes[2][[1]], chosen[2]) +
    ggplot2::labs(
      title = upper_first(fit$method),
      subtitle = "Areas show the predicted class, and points the actual one",
      caption = paste(
        c(
          if (length(inputs) > length(chosen)) "Other columns are held at their median or mode.",
          if (rows < fit$rows) paste("Showing", big(rows), "of", big(fit$rows), "rows.")
        ),
        collapse = " "
      )
    )
}

geom_regions <- function(cells, fit) {
  list(
    ggplot2::geom_raster(ggplot2::aes(fill = .data$class), cells, alpha = 0.25),
    scale_classes(fit, "fill", legend = FALSE)
  )
}

# From `least` to twice as many values between the `ends`. A raster needs steps that are exactly
# equal, so they are a power of two.
even_steps <- function(ends, least) {
  step <- 2^floor(log2(max((ends[2] - ends[1]) / least, 1e-15 * max(abs(ends)), 1e-300)))
  step * seq(ceiling(ends[1] / step), max(ceiling(ends[1] / step), floor(ends[2] / step)))
}

region_columns <- function(inputs, y, columns) {
  usable <- names(inputs)[vapply(inputs, function(x) NCOL(x) == 1 && !all(is.na(x)), NA)]
  if (length(usable) == 0 || !is.factor(y)) {
    stop_lode("Decision regions need classes, and a column with values among the features.")
  }
  if (!is.null(columns)) {
    if (!length(columns) %in% 1:2) {
      stop_lode("{.arg columns} must name or number one or two of these: {some(quoted(usable))}.")
    }
    return(unique(usable[vapply(columns, find_column, 1L, usable, "columns")]))
  }
  hits <- vapply(
    inputs[usable],
    function(x) {
      groups <- if (is_nominal(x)) x else ceiling(8 * rank(as.double(x)) / length(x))
      sum(apply(table(groups, y), 1, max))
    },
    1
  )
  usable[sort(utils::head(order(-hits), 2))]
}

# The `values` to predict along an axis, their `places` on it, and those of the training `rows`.
region_axis <- function(x) {
  if (is_nominal(x)) {
    values <- utils::head(sort(unique(x)), 30)
    places <- seq_along(values)
    return(list(values = values, places = places, rows = match(x, values), nominal = TRUE))
  }
  # Staying within the data keeps derived features such as log(x) defined.
  ends <- range(as.double(x), na.rm = TRUE)
  places <- even_steps(ends, 120)
  values <- if (is.object(x)) min(x, na.rm = TRUE) + (places - ends[1]) else places
  list(values = values, places = places, rows = as.double(x), nominal = FALSE)
}

region_cells <- function(object, inputs, axes) {
  grid <- expand.grid(lapply(unname(axes), function(axis) seq_along(axis$places)))
  typical <- function(x) {
    middle <- if (is_nominal(x)) {
      which.max(tabulate(match(x, x, incomparables = NA), length(x)))
    } else {
      order(as.double(x)[seq_len(NROW(x))])[max(1, ceiling(sum(!is.na(x)) / NCOL(x) / 2))]
    }
    some_rows(list(x), rep(middle, nrow(grid)))[[1]]
  }
  data <- lapply(inputs, typical)
  data[names(axes)] <- Map(function(axis, steps) axis$values[steps], axes, grid)
  data <- structure(data, class = "data.frame", row.names = .set_row_names(nrow(grid)))
  new_table(list(
    x = axes[[1]]$places[grid[[1]]],
    y = if (length(axes) == 2) axes[[2]]$places[grid[[2]]] else rep(1, nrow(grid)),
    class = predict(object, data)
  ))
}

# Rows that share a category are spread within its cell, without touching the random stream.
region_points <- function(axes, y) {
  spread <- function(axis, step) {
    offsets <- ((seq_along(y) * step) %% 1 - 0.5) * 0.7
    if (is.null(axis)) 1 + offsets else axis$rows + axis$nominal * offsets
  }
  points <- new_table(list(
    x = spread(axes[[1]], 0.7548776662),
    y = spread(axes[2][[1]], 0.5698402910),
    class = y
  ))
  points[!is.na(points$x + points$y), ]
}

region_scale <- function(scale, axis, name) {
  room <- ggplot2::expansion(0.02)
  if (is.null(axis)) {
    scale(NULL, breaks = NULL, expand = room)
  } else if (axis$nominal) {
    scale(
      name,
      breaks = axis$places,
      labels = clip_text(as.character(axis$values), 15),
      expand = room
    )
  } else if (is.object(axis$values)) {
    steps <- unique(ceiling(length(axis$places) * c(0.15, 0.5, 0.85)))
    scale(name, breaks = axis$places[steps], labels = format(axis$values[steps]), expand = room)
  } else {
    scale(name, expand = room)
  }
}
