#' Try a learner over a grid of parameters
#'
#' Cross-validates a learner with each setting of its parameters, on the same folds. Beside the
#' estimate on the test rows stands that on the training rows: a widening gap shows overfitting.
#'
#' The best of many estimates flatters its setting. Report the quality of the chosen model on rows
#' that took no part in the sweep.
#'
#' @inheritParams cross_validate
#' @inheritParams evaluate_learners
#' @param grid A named list with the values of each parameter, of which all combinations are tried,
#'   or a data frame with a row for each setting. Values that are not single numbers or strings go
#'   in a list.
#' @param prepare,predict Functions as in [cross_validate()], or `NULL`.
#' @param ... Further arguments of `learner`, the same for all settings.
#' @return A list of class `lode_sweep`; see [lode_sweep].
#' @concept Parameteroptimierung
#' @concept Überanpassung
#' @concept Overfitting
#' @examples
#' set.seed(1)
#' depths <- sweep_learner(Species ~ ., iris, classify_tree, list(max_depth = 1:5), prune = "none")
#' depths
#' plot(depths)
#' do.call(classify_tree, c(list(Species ~ ., iris, prune = "none"), depths$best))
#' @export
sweep_learner <- function(
  formula,
  data,
  learner,
  grid,
  ...,
  by = NULL,
  folds = 10,
  repeats = 1,
  measures = NULL,
  positive = NULL,
  prepare = NULL,
  predict = NULL,
  training = TRUE
) {
  task <- validation_task(formula, data, measures %||% by, positive, prepare, predict, by)
  check_learner(learner)
  grid <- as_settings(grid, ...names())
  splits <- as_splits(folds, repeats, task$truth)
  training <- check_flag(training)
  task <- only_main_measure(task)
  validations <- lapply(seq_along(grid$settings), function(i) {
    args <- c(grid$settings[[i]], list(...))
    run <- validate_learner(task, splits, learner, args, training, of = setting_text(grid$table, i))
    run["measures"]
  })
  about <- describe_validation(list(
    kind = splits$kind,
    response = term_label(task$formula[[2]]),
    rows = length(task$truth)
  ))
  new_sweep(grid, estimates_side_by_side(validations, task$by), larger_is_better(task$by), about)
}

# Without `measures`, a sweep spares itself all but the one that it judges by.
only_main_measure <- function(task) {
  task$measures <- task$measures %||% task$by
  task$wants_prob <- "prob" %in% measure_inputs[task$measures]
  task
}

most_settings <- 1e6

# The `settings`, each a list of arguments, and a `table` that shows them.
as_settings <- function(grid, fixed) {
  if (missing(grid) || !is_named_list(grid) || any(lengths(grid) == 0)) {
    stop_lode("{.arg grid} must be a named list of values, such as {.code list(k = 2:8)}.")
  }
  if (any(names(grid) %in% fixed)) {
    stop_lode("{.arg {intersect(names(grid), fixed)[1]}} is given both in and beside {.arg grid}.")
  }
  plain <- vapply(grid, function(x) is.null(dim(x)) && (is.atomic(x) || is.list(x)), NA)
  if (!all(plain)) {
    stop_lode("The values of {.arg {names(grid)[!plain][1]}} must be a vector or a list.")
  }
  places <- lapply(grid, seq_along)
  if (!is.data.frame(grid)) {
    if (prod(lengths(grid)) > most_settings) {
      stop_lode(
        "{.arg grid} may have {big(most_settings)} settings, but has {big(prod(lengths(grid)))}.",
        class = "lode_error_limit"
      )
    }
    places <- expand.grid(places)
  }
  values <- Map(function(x, at) (if (is.factor(x)) as.character(x) else x)[at], grid, places)
  list(
    settings = lapply(seq_along(values[[1]]), function(i) lapply(values, `[[`, i)),
    table = new_table(Map(function(x, at) setting_labels(x)[at], grid, places))
  )
}

setting_labels <- function(values) {
  if (is.atomic(values)) {
    return(unname(values))
  }
  if (is_named_list(values)) {
    return(names(values))
  }
  make.unique(clip_text(vapply(unname(values), deparse1, ""), 30))
}

setting_text <- function(table, i) {
  toString(paste(names(table), "=", vapply(table, function(x) format(x[i]), "")))
}

# `scores` are columns, of which the first decides.
new_sweep <- function(grid, scores, larger, about, fields = NULL) {
  best <- best_place(scores[[1]], larger)
  table <- c(grid$table, scores)
  names(table) <- make.unique(c(names(scores), names(grid$table)))[
    c(seq_along(grid$table) + length(scores), seq_along(scores))
  ]
  own <- list(
    best = grid$settings[[best]],
    best_row = best,
    by = names(scores)[1],
    parameters = names(table)[seq_along(grid$table)],
    table = new_table(table),
    about = about
  )
  new_result(c(own, fields), "lode_sweep")
}

#' Use a sweep over parameters
#'
#' Methods for the results of [sweep_learner()] and [sweep_clustering()]. `$best` is a named list
#' with the best setting, the first on a tie.
#'
#' @param x A sweep.
#' @param n A whole number: how many settings to print. Of more, the best are shown.
#' @param ... Must be empty.
#' @return
#' * `as.data.frame()`: a row for each setting, with its parameters and its measure. For a learner,
#'   `sd` is the measure's standard deviation over the folds, and `training` its value on the
#'   training rows. For a clustering, `clusters` and `noise` count what was found.
#' * `glance()`: the row of the best setting.
#' * `plot()`: a ggplot: a curve over one parameter, or tiles over two, with a panel for each
#'   setting of any others.
#' @name lode_sweep
#' @concept Parameteroptimierung
#' @examples
#' set.seed(1)
#' glance(sweep_clustering(scale(faithful), cluster_kmeans, list(k = 2:5)))
NULL

describe_best_setting <- function(fit) {
  paste0(
    "Best of ",
    counted(nrow(fit$table), "setting"),
    ": ",
    setting_text(fit$table[fit$parameters], fit$best_row),
    ", with ",
    measure_title(fit$by),
    " ",
    short(fit$table[[fit$by]][fit$best_row])
  )
}

#' @rdname lode_sweep
#' @export
print.lode_sweep <- function(x, ..., n = 12) {
  fit <- current(x)
  say(describe_best_setting(fit))
  say(fit$about)
  table <- fit$table
  if (nrow(table) > check_count(n, 0, infinite = TRUE)) {
    scores <- table[[fit$by]]
    table <- table[order(scores != scores[fit$best_row], abs(scores - scores[fit$best_row])), ]
  }
  print_rows(table, n)
  invisible(x)
}

#' @rdname lode_sweep
#' @export
as.data.frame.lode_sweep <- function(x, ...) current(x)$table

#' @rdname lode_sweep
#' @export
glance.lode_sweep <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(lapply(fit$table, `[`, fit$best_row))
}

#' @rdname lode_sweep
#' @export
plot.lode_sweep <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  varied <- Filter(function(name) length(unique(fit$table[[name]])) > 1, fit$parameters)
  plot <- if (length(varied) > 1) {
    plot_setting_tiles(fit, varied)
  } else {
    plot_score_curve(fit$table, c(varied, fit$parameters)[1], fit$by, fit$best_row)
  }
  best <- paste(strwrap(describe_best_setting(fit), 75), collapse = "\n")
  plot + ggplot2::labs(title = "Parameter sweep", subtitle = best)
}

# Values as a factor, numbers ascending and others as they came.
setting_factor <- function(values) {
  levels <- if (is.numeric(values)) sort(unique(values), na.last = TRUE) else unique(values)
  text <- if (is.numeric(levels)) vapply(levels, short, "") else as.character(levels)
  new_factor(match(values, levels), make.unique(paste(text)))
}

# The measure `by` of `table` over its column `along`, with `sd` and `training` where it has them.
plot_score_curve <- function(table, along, by, best = NULL) {
  x <- table[[along]]
  numbers <- is.numeric(x) && all(is.finite(x))
  scores <- c(list(test = table[[by]]), list(training = table[["training"]]))
  scores <- scores[lengths(scores) > 0]
  points <- new_table(list(
    x = rep(if (numbers) x else setting_factor(x), length(scores)),
    score = unlist(scores, use.names = FALSE),
    rows = rep(names(scores), lengths(scores)),
    sd = c(table[["sd"]], rep(NA_real_, length(x) * length(scores)))[seq_len(sum(lengths(scores)))]
  ))
  bars <- points[is.finite(points$sd), ]
  start_plot(
    points[!is.na(points$score), ],
    ggplot2::aes(.data$x, .data$score, colour = .data$rows)
  ) +
    ggplot2::geom_point(size = 2) +
    list(if (numbers && sum(!is.na(table[[by]])) > 1) ggplot2::geom_line()) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$score - .data$sd, ymax = .data$score + .data$sd),
      bars,
      alpha = 0.4,
      show.legend = FALSE
    ) +
    ggplot2::geom_point(data = points[best, ], colour = "black", shape = 1, size = 5) +
    list(if (numbers) scale_setting(x)) +
    ggplot2::scale_colour_manual(
      values = unname(palette_lode[c("blue", "orange")]),
      guide = if (length(scores) > 1) "legend" else "none"
    ) +
    ggplot2::labs(
      x = along,
      y = measure_title(by),
      caption = if (nrow(bars) > 0) "Bars reach one standard deviation over the folds."
    )
}

# Logarithmic where most values would crowd at the left.
scale_setting <- function(x) {
  if (min(x) > 0 && max(x) > 30 * min(x) && stats::median(x) < max(x) / 4) {
    return(ggplot2::scale_x_log10(labels = function(breaks) vapply(breaks, big, "")))
  }
  ggplot2::scale_x_continuous(breaks = if (all(x == trunc(x))) whole_breaks else ggplot2::waiver())
}

plot_setting_tiles <- function(fit, varied) {
  others <- fit$table[varied[-(1:2)]]
  tiles <- new_table(list(
    x = setting_factor(fit$table[[varied[1]]]),
    y = setting_factor(fit$table[[varied[2]]]),
    score = fit$table[[fit$by]]
  ))
  slant <- if (sum(nchar(levels(tiles$x))) > 40) 45
  if (length(others) > 0) {
    tiles$panel <- setting_factor(vapply(seq_len(nrow(tiles)), setting_text, "", table = others))
  }
  start_plot(tiles, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$score)) +
    ggplot2::geom_tile(data = tiles[fit$best_row, ], fill = NA, colour = "black", linewidth = 1) +
    list(if (length(others) > 0) ggplot2::facet_wrap("panel")) +
    ggplot2::scale_fill_viridis_c(fit$by, na.value = "grey92") +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(check.overlap = TRUE, angle = slant)) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    ggplot2::labs(
      x = varied[1],
      y = varied[2],
      caption = paste0("The best is framed.", if (anyNA(tiles$score)) " Grey: undefined.")
    )
}
