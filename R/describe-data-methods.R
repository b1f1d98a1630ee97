#' @rdname describe_data
#' @export
as.data.frame.lode_summary <- function(x, ...) current(x)$columns

#' @export
print.lode_summary <- function(x, ..., n = 12) {
  fit <- current(x)
  n <- check_count(n, 0, infinite = TRUE)
  say(counted(fit$rows, "row"), " in ", counted(nrow(fit$columns), "column"))
  say(
    "Variance with divisor ",
    sub("-", " - ", fit$denominator),
    "; quantiles of type 7; outliers ",
    "beyond 1.5 IQR. ",
    note_missing(sum(as.double(fit$columns$missing)))
  )
  shown <- utils::head(fit$columns, min(n, nrow(fit$columns)))
  numeric <- shown$type %in% c("discrete", "continuous")
  print_description(shown[numeric, ])
  print_description(shown[!numeric, ])
  if (nrow(fit$columns) > n) {
    say("... and ", counted(nrow(fit$columns) - n, "more column"))
  }
  invisible(x)
}

# A line for each figure that some column has.
print_description <- function(columns) {
  if (nrow(columns) == 0) {
    return()
  }
  figures <- Filter(function(values) !all(is.na(values)), columns[-1])
  cells <- lapply(figures, function(values) {
    text <- if (is.character(values)) {
      clip_text(encodeString(values), 22)
    } else {
      vapply(values, format, "", digits = 5, big.mark = ",", scientific = 4)
    }
    replace(text, is.na(values), "-")
  })
  cells <- do.call(rbind, cells)
  dimnames(cells) <- list(sub("_level$", "", names(figures)), clip_text(columns$column, 22))
  cat("\n")
  print(cells, quote = FALSE, right = TRUE)
}

#' @rdname describe_data
#' @export
plot.lode_summary <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  filled <- which(lengths(fit$bars) > 0)
  if (length(filled) == 0) {
    stop_lode("There are no values to draw.")
  }
  titles <- make.unique(paste0(clip_text(fit$columns$column, 20), "\n", fit$columns$type))
  panels <- first_panels(
    stack_pieces(lapply(filled, function(j) {
      bars <- fit$bars[[j]]
      places <- seq_along(bars$count)
      list(
        column = factor(rep(titles[j], length(places)), titles[filled]),
        lower = bars[["lower"]] %||% ((places + 0.6) * 2 * largest_value),
        upper = bars$upper %||% ((places + 1.4) * 2 * largest_value),
        count = bars$count,
        level = if (is.null(bars$level)) {
          rep(NA, length(places))
        } else {
          clip_text(paste(bars$level), 18)
        }
      )
    })),
    sum(as.double(fit$columns$missing))
  )
  named <- !is.na(panels$shown$level)
  # Levels are named on their bars. Those alone lie beyond all data, where the axis has no numbers.
  breaks <- function(limits) if (limits[1] < largest_value) pretty(limits, 4) else numeric()
  start_plot(panels$shown, ggplot2::aes(xmin = .data$lower, xmax = .data$upper)) +
    ggplot2::geom_rect(
      ggplot2::aes(ymin = 0, ymax = .data$count),
      fill = ifelse(named, "#B5DBF2", palette_lode[["blue"]]),
      colour = "white",
      linewidth = 0.2
    ) +
    ggplot2::geom_text(
      ggplot2::aes((.data$lower + .data$upper) / 2, 0, label = paste0(" ", .data$level)),
      panels$shown[named, ],
      angle = 90,
      hjust = 0,
      size = 3
    ) +
    ggplot2::scale_x_continuous(breaks = breaks, expand = c(0, 0)) +
    ggplot2::scale_y_continuous(labels = big) +
    ggplot2::facet_wrap("column", scales = "free") +
    ggplot2::labs(
      title = "Distributions",
      subtitle = if (any(fit$columns$distinct > 10 & is.na(fit$columns$mean))) {
        "Of many levels, the 10 most frequent"
      },
      caption = panels$caption,
      x = NULL,
      y = "count"
    )
}
