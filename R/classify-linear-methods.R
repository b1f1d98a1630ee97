# Linear classifiers as tables and pictures.

# The rows of `slopes` that are not zero by convention.
free_classes <- function(fit) {
  k <- length(fit$present)
  if (fit$algorithm == "logistic" || k == 2) seq_len(k)[-1] else seq_len(k)
}

# From weights for the standardised terms, one set a row, to those in the units of the data.
in_data_units <- function(slopes, terms) {
  slopes <- slopes * rep(c(1, terms$factor), each = nrow(slopes))
  slopes[, 1] <- slopes[, 1] - slopes[, -1, drop = FALSE] %*% (terms$center * (terms$level == 0))
  slopes
}

linear_weights <- function(fit) {
  free <- free_classes(fit)
  weights <- in_data_units(fit$slopes[free, , drop = FALSE], fit$terms)
  dimnames(weights) <- list(fit$classes[fit$present][free], c("(Intercept)", fit$terms$name))
  weights
}

#' @rdname classify_linear
#' @importFrom stats coef
#' @export
coef.lode_linear <- function(object, ...) {
  check_dots_empty(...)
  weights <- linear_weights(current(object))
  if (nrow(weights) == 1) stats::setNames(c(weights), colnames(weights)) else weights
}

standard_errors <- function(fit) {
  width <- ncol(fit$slopes)
  factor <- fit[["information"]]
  if (is.null(factor)) {
    return(rep(NA_real_, width * length(free_classes(fit))))
  }
  known <- diag(factor) > 0
  root <- matrix(0, sum(known), length(known))
  root[, known] <- t(backsolve(factor[known, known, drop = FALSE], diag(sum(known))))
  errors <- lapply(seq_along(free_classes(fit)) - 1, function(before) {
    sqrt(colSums(in_data_units(root[, before * width + seq_len(width), drop = FALSE], fit$terms)^2))
  })
  replace(unlist(errors), !known, NA)
}

#' @export
as.data.frame.lode_linear <- function(x, ...) {
  fit <- current(x)
  weights <- linear_weights(fit)
  new_table(list(
    class = factor(rep(rownames(weights), each = ncol(weights)), fit$classes),
    term = rep(colnames(weights), nrow(weights)),
    estimate = c(t(weights)),
    std.error = standard_errors(fit)
  ))
}

#' @export
glance.lode_linear <- function(x, ...) {
  fit <- current(x)
  own <- intersect(c("deviance", "iter", "converged", "separated"), names(fit))
  new_table(c(NextMethod(), fit[own]))
}

describe_linear_end <- function(fit) {
  rounds <- counted(fit$iter, "round")
  if (fit$algorithm == "perceptron") {
    best <- which.min(fit$rounds$errors)
    return(
      if (fit$converged) {
        paste0("No training error after ", rounds, ".")
      } else {
        paste0(
          "NOT converged after ",
          rounds,
          "; round ",
          best,
          " ended with the fewest errors, ",
          short(fit$rounds$errors[best]),
          "."
        )
      }
    )
  }
  paste0(
    if (!fit$converged) "NOT converged. ",
    "Deviance ",
    short(round(fit$deviance, 8)),
    " after ",
    rounds,
    if (fit$penalty > 0) paste(", with penalty", short(fit$penalty)),
    ".",
    if (fit$separated) " The data is separable, so the size of the weights is arbitrary.",
    if (length(fit$aliased) > 0) {
      paste0(" Determined by other terms, so 0: ", some(fit$aliased), ".")
    }
  )
}

#' @export
print.lode_linear <- function(x, ..., n = 20) {
  fit <- current(x)
  say_classifier(fit)
  say(describe_linear_end(fit))
  weights <- linear_weights(fit)
  first <- fit$classes[fit$present[1]]
  if (length(fit$present) == 1) {
    say("Always predicts ", first, ".")
    return(invisible(x))
  }
  if (nrow(weights) == 1) {
    say(
      if (is.null(fit$costs)) "Predicts " else "Finds more probable ",
      rownames(weights),
      " where the weighted sum exceeds T = ",
      short(-weights[1]),
      ", and otherwise ",
      first,
      "."
    )
    rownames(weights) <- "weight"
    weights <- weights[, -1, drop = FALSE]
  } else {
    say(
      "The highest score wins",
      if (fit$algorithm == "logistic") paste0("; ", first, " scores 0"),
      "."
    )
  }
  table <- c(list(term = as.character(colnames(weights))), matrix_columns(t(weights), "term"))
  print_rows(new_table(table), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

# `object$trace` is what the core recorded of a perceptron.
linear_trace <- function(object, problem) {
  fit <- current(object)
  visits <- fit[["trace"]]$visits
  if (!is.null(visits)) {
    layout <- linear_weights(fit)
    owners <- if (nrow(layout) > 1) paste0(rep(rownames(layout), each = ncol(layout)), ": ")
    weights <- matrix(fit$trace$weights$value, ncol = length(layout), byrow = TRUE)
    colnames(weights) <- paste0(owners, colnames(layout))
    visits <- list(
      round = visits$round,
      row = problem$row_names[visits$row] %||% visits$row,
      score = visits$score,
      predicted = new_factor(visits$predicted, levels(problem$y)),
      actual = unname(problem$y[visits$row]),
      update = visits$update
    )
    visits <- new_table(c(visits, matrix_columns(weights, names(visits))))
  }
  flat <- length(problem$present) == 2 && identical(fit$terms$level, c(0L, 0L))
  new_trace(
    list(rounds = new_table(fit$rounds), visits = visits),
    "lode_linear_trace",
    c(
      fit[c("method", "classes", "design")],
      list(
        end = describe_linear_end(fit),
        points = if (flat && !is.null(visits)) c(problem$x[fit$terms$feature], list(problem$y))
      )
    )
  )
}

#' @export
print.lode_linear_trace <- function(x, ..., n = 20, rounds = 10) {
  steps <- current(x)
  about <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  say("Steps of the ", about$method, ".")
  if (!is.null(steps$visits)) {
    say("Each line shows the weights after its row.")
    for (round in seq_len(min(nrow(steps$rounds), check_count(rounds, 0, infinite = TRUE)))) {
      cat("\nRound ", round, "\n", sep = "")
      print_rows(steps$visits[steps$visits$round == round, -1], n)
    }
  }
  cat("\n")
  print_rows(steps$rounds, n)
  say(about$end)
  invisible(x)
}

#' @export
plot.lode_linear_trace <- function(x, ...) {
  check_dots_empty(...)
  steps <- current(x)
  about <- attr(x, "data")
  if (!is.null(about$points) && any(steps$visits$update)) {
    return(plot_perceptron_updates(steps$visits, about))
  }
  measure <- names(steps$rounds)[ncol(steps$rounds)]
  start_plot(steps$rounds, ggplot2::aes(.data$round, .data[[measure]])) +
    (if (nrow(steps$rounds) > 1) ggplot2::geom_line(colour = palette_lode[["blue"]])) +
    ggplot2::geom_point(colour = palette_lode[["blue"]]) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::labs(title = paste0(upper_first(about$method), ", round by round"))
}

# The boundary after each of the first eight updates and the last.
plot_perceptron_updates <- function(visits, about) {
  rows <- length(about$points[[1]])
  updates <- which(visits$update)
  numbers <- unique(c(seq_len(min(8, length(updates))), length(updates)))
  shown <- updates[numbers]
  titles <- sprintf("Update %d: round %d, row %s", numbers, visits$round[shown], visits$row[shown])
  in_panels <- function(table) {
    panel <- rep(seq_along(shown), each = nrow(table))
    cbind(table[rep(seq_len(nrow(table)), length(shown)), ], panel = new_factor(panel, titles))
  }
  as_class <- function(codes) factor(levels(visits$actual)[codes], about$classes)
  points <- in_panels(new_table(stats::setNames(about$points, c("x", "y", "class"))))
  points$class <- as_class(points$class)
  axis <- function(x) even_steps(range(x) + c(-0.2, 0.2) * max(diff(range(x)), 1e-3), 60)
  cells <- in_panels(expand.grid(x = axis(points$x), y = axis(points$y)))
  w <- as.matrix(visits[shown, 7:9])[cells$panel, ]
  cells$class <- as_class(1 + (w[, 1] + w[, 2] * cells$x + w[, 3] * cells$y > 0))
  wrong <- points[(seq_along(shown) - 1) * rows + (shown - 1) %% rows + 1, ]

  start_plot(points, ggplot2::aes(.data$x, .data$y)) +
    geom_regions(cells, about) +
    geom_rows(4 * rows, ggplot2::aes(colour = .data$class)) +
    ggplot2::geom_point(data = wrong, shape = 1, size = 5) +
    ggplot2::facet_wrap("panel") +
    scale_classes(about) +
    ggplot2::labs(
      x = names(about$points)[1],
      y = names(about$points)[2],
      title = "The perceptron, update by update",
      subtitle = "The ringed row was wrong; areas show the predictions after its update"
    )
}
