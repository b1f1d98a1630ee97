#' @rdname aggregate_state
#' @export
merge.lode_aggregate <- function(x, y, ...) {
  plan <- current(x)
  state <- plan$state
  for (other in list(if (!missing(y)) y, ...)) {
    other <- if (inherits(other, "lode_aggregate")) current(other)
    same <- setequal(other$aggregates, plan$aggregates) &&
      identical(other[c("denominator", "like")], plan[c("denominator", "like")])
    if (!same) {
      stop_lode(c(
        "Only states with the same aggregates, denominator and columns can be merged.",
        i = "To add rows, use {.code update(x, insert = rows)}."
      ))
    }
    state <- join_states(state, other$state)
  }
  new_aggregate(plan, state)
}

#' @rdname aggregate_state
#' @importFrom stats update
#' @export
update.lode_aggregate <- function(object, insert = NULL, delete = NULL, ...) {
  check_dots_empty(...)
  plan <- current(object)
  state <- plan$state
  if (!is.null(insert)) {
    state <- join_states(state, take_rows(as_new_points(insert, plan$like, "insert"), plan))
  }
  if (!is.null(delete)) {
    state <- join_states(state, take_rows(as_new_points(delete, plan$like, "delete"), plan), -1)
  }
  new_aggregate(plan, state)
}

aggregate_kinds <- function(aggregates) {
  pairs <- c(count = "insert, delete", sum = "insert, delete", min = "insert", max = "insert")
  distributive <- aggregates %in% names(pairs)
  holistic <- aggregates %in% c("median", "mode")
  list(
    aggregate = aggregates,
    class = ifelse(distributive, "distributive", ifelse(holistic, "holistic", "algebraic")),
    self_maintainable = ifelse(distributive, pairs[aggregates], "no")
  )
}

#' @rdname aggregate_state
#' @export
as.data.frame.lode_aggregate <- function(x, ...) {
  fit <- current(x)
  names <- series_labels(fit$like)
  columns <- lapply(fit$value, function(value) {
    if (is.matrix(value)) paste(names[col(value)], names[row(value)], sep = ", ") else names
  })
  new_table(c(
    lapply(aggregate_kinds(fit$aggregates), rep, lengths(columns)),
    lapply(list(column = columns, value = fit$value), unlist, use.names = FALSE)
  ))
}

#' @export
print.lode_aggregate <- function(x, ..., n = 20) {
  fit <- current(x)
  say(
    "Aggregates of ",
    counted(fit$state$count, "row"),
    " in ",
    counted(ncol(fit$like), "column"),
    ", from a state of ",
    counted(sum(rapply(fit$state, length)), "number"),
    if ("scatter" %in% names(fit$state)) paste0("; divisor ", sub("-", " - ", fit$denominator))
  )
  print_rows(as.data.frame(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname aggregate_state
#' @export
plot.lode_aggregate <- function(x, ...) {
  check_dots_empty(...)
  values <- as.data.frame(x)
  columns <- unique(values$column)
  values <- values[!is.na(values$value) & values$column %in% utils::head(columns, 16), ]
  if (nrow(values) == 0) {
    stop_lode("There are no values to draw.")
  }
  values$column <- factor(values$column, columns)
  values$aggregate <- factor(values$aggregate, rev(current(x)$aggregates))
  values$class <- factor(values$class, c("distributive", "algebraic", "holistic"))
  start_plot(values, ggplot2::aes(.data$value, .data$aggregate, fill = .data$class)) +
    ggplot2::geom_col(width = 0.7, orientation = "y") +
    scale_row_classes(values, "class", "fill") +
    ggplot2::facet_wrap("column", scales = "free_x") +
    ggplot2::labs(title = "Aggregates", caption = first_panels(values)$caption, y = NULL)
}
