#' Box plots
#'
#' Computes the box plot of each numeric column, by class if there is one. The box runs from the
#' first to the third quartile, of [type 7][quantile], and is divided at the median. Missing values
#' are counted and left out.
#'
#' @param x A data frame, or a numeric matrix or vector; for the methods, a result of
#'   `describe_boxes()`.
#' @inheritParams describe_histogram
#' @param whiskers A string. With `"extremes"` they reach the minimum and maximum. With `"iqr"` they
#'   reach the last values within 1.5 interquartile ranges of the box, and those beyond are drawn as
#'   points.
#' @return A list of class `lode_boxes`. `as.data.frame()` gives each box's `column`, `class`,
#'   `count`, `min`, `lower_whisker`, `q1`, `median`, `q3`, `upper_whisker`, `max` and the number of
#'   `outliers` beyond 1.5 interquartile ranges. `plot()` returns a ggplot.
#' @concept Boxplot
#' @concept Quartile
#' @concept Ausreißer
#' @examples
#' boxes <- describe_boxes(iris, "Species", whiskers = "iqr")
#' boxes
#' plot(boxes)
#' @export
describe_boxes <- function(x, class = NULL, ..., whiskers = "extremes", columns = NULL) {
  check_dots_empty(...)
  fenced <- check_choice(whiskers, c("extremes", "iqr")) == 2
  grouped <- grouped_values(x, class, columns)
  boxes <- bind_groups(grouped, function(values, column) {
    tally <- tally_values(values)
    box <- tally_box(tally)
    last <- length(tally$values)
    reach <- if (fenced) box$inside else c(1, last)
    beyond <- tally$values[c(seq_len(reach[1] - 1), reach[2] + seq_len(last - reach[2]))]
    c(
      list(count = length(values), min = box$min, lower_whisker = tally$values[reach[1]]),
      box[c("q1", "median", "q3")],
      list(upper_whisker = tally$values[reach[2]], max = box$max, outliers = box$outliers),
      # Points that a screen cannot tell apart are kept once.
      list(points = list(beyond[!duplicated(round(500 * beyond / (box$max - box$min)))]))
    )
  })
  new_result(
    c(
      list(boxes = boxes[names(boxes) != "points"], points = boxes$points, whiskers = whiskers),
      grouped[c("title", "missing")]
    ),
    "lode_boxes"
  )
}

describe_whiskers <- function(fit) {
  paste("Whiskers reach", if (fit$whiskers == "iqr") "at most 1.5 IQR" else "the extremes")
}

#' @rdname describe_boxes
#' @export
as.data.frame.lode_boxes <- function(x, ...) current(x)$boxes

#' @export
print.lode_boxes <- function(x, ..., n = 20) {
  fit <- current(x)
  say(
    counted(nrow(fit$boxes), "box plot"),
    "; quartiles of type 7. ",
    describe_whiskers(fit),
    ". ",
    note_missing(fit$missing)
  )
  hidden <- if (fit$whiskers == "iqr") c("min", "max") else c("lower_whisker", "upper_whisker")
  values <- setdiff(names(fit$boxes), c("column", "class", "count", "outliers"))
  boxes <- with_enough_digits(fit$boxes, values)
  print_rows(boxes[!names(boxes) %in% hidden], check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname describe_boxes
#' @export
plot.lode_boxes <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  panels <- first_panels(fit$boxes, fit$missing)
  boxes <- panels$shown
  values <- fit$points[seq_len(nrow(boxes))]
  points <- boxes[rep(seq_along(values), lengths(values)), c("column", "class")]
  points$value <- as.double(unlist(values))
  start_plot(boxes, ggplot2::aes(.data$class, colour = .data$class)) +
    ggplot2::geom_boxplot(
      ggplot2::aes(
        ymin = .data$lower_whisker,
        lower = .data$q1,
        middle = .data$median,
        upper = .data$q3,
        ymax = .data$upper_whisker
      ),
      stat = "identity",
      width = 0.6
    ) +
    ggplot2::geom_point(ggplot2::aes(y = .data$value), points, size = 1.2) +
    scale_row_classes(boxes, fit$title, legend = FALSE) +
    ggplot2::scale_x_discrete(
      fit$title,
      breaks = if (!is.null(fit$title)) ggplot2::waiver(),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::facet_wrap("column", scales = "free_y") +
    ggplot2::labs(
      title = "Box plot",
      subtitle = describe_whiskers(fit),
      caption = panels$caption,
      y = NULL
    )
}
