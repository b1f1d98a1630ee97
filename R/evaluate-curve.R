#' Learning curve
#'
#' Shows what more data would bring. In each fold the learner is fitted to growing shares of the
#' training rows, and tested on the same test rows. The shares are stratified, and each holds the
#' one before it.
#'
#' @inheritParams sweep_learner
#' @param x A result of `evaluate_learning_curve()`.
#' @param ... For `evaluate_learning_curve()`, further arguments of `learner`. Otherwise empty.
#' @param shares A vector of numbers above 0 and up to 1: the shares of the training rows to use.
#' @return A list of class `lode_learning_curve`. `as.data.frame()` has a row for each `share`, with
#'   the mean number of training `rows`, the measure, its `sd` over the folds, and its value on the
#'   `training` rows. `plot()` returns a ggplot.
#' @concept Lernkurve
#' @examples
#' set.seed(1)
#' curve <- evaluate_learning_curve(Species ~ ., iris, classify_tree, prune = "none", folds = 5)
#' curve
#' plot(curve)
#' @export
evaluate_learning_curve <- function(
  formula,
  data,
  learner,
  ...,
  shares = c(0.1, 0.25, 0.5, 0.75, 1),
  by = NULL,
  folds = 10,
  repeats = 1,
  measures = NULL,
  positive = NULL,
  prepare = NULL,
  predict = NULL
) {
  task <- validation_task(formula, data, measures %||% by, positive, prepare, predict, by)
  check_learner(learner)
  shares <- sort(unique(check_shares(shares)))
  splits <- as_splits(folds, repeats, task$truth)
  task <- only_main_measure(task)
  strata <- split_strata(task$truth, TRUE)
  lots <- stats::runif(length(task$truth))
  validations <- lapply(shares, function(share) {
    thin <- function(train) thin_training_rows(train, share, strata, lots)
    validate_learner(task, splits, learner, list(...), TRUE, thin, paste("the share", share))
  })
  rows <- vapply(validations, function(validation) mean(validation$folds$train), 1)
  table <- c(list(share = shares, rows = rows), estimates_side_by_side(validations, task$by))
  new_result(
    list(table = new_table(table), by = task$by, about = describe_validation(validations[[1]])),
    "lode_learning_curve"
  )
}

# The first `share` of the rows `train`, in an order that interleaves the strata evenly and follows
# the random `lots` within each.
thin_training_rows <- function(train, share, strata, lots) {
  train <- train[order(strata$codes[train], lots[train])]
  sizes <- tabulate(strata$codes[train], strata$count)
  due <- (sequence(sizes) - 0.5) / rep(sizes, sizes)
  sort(train[order(due, lots[train])[seq_len(max(1, round(share * length(train))))]])
}

#' @export
print.lode_learning_curve <- function(x, ...) {
  fit <- current(x)
  say("Learning curve: ", measure_title(fit$by), " by the number of training rows")
  say(fit$about)
  print_rows(fit$table)
  invisible(x)
}

#' @rdname evaluate_learning_curve
#' @export
as.data.frame.lode_learning_curve <- function(x, ...) current(x)$table

#' @rdname evaluate_learning_curve
#' @export
plot.lode_learning_curve <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  plot_score_curve(fit$table, "rows", fit$by) +
    ggplot2::labs(title = "Learning curve", subtitle = fit$about, x = "training rows")
}

#' Bias and variance of a learner
#'
#' Splits a learner's error in two. The **bias** is what it gets wrong on any training rows, since
#' it is too simple or the data is noisy; the **variance** is how much its predictions change with
#' the training rows. Repeated cross-validation predicts each row many times, by models that have
#' not seen it.
#'
#' For numbers, a row's squared bias is the squared error of its mean prediction, and its variance
#' that of its predictions; they add up to the mean squared error. For classes, with \eqn{p_j} the
#' share of its predictions that are class \eqn{j}, they are Kohavi and Wolpert's
#' \eqn{\sum_j (p_j - a_j)^2 / 2} and \eqn{(1 - \sum_j p_j^2) / 2}, which add up to the error rate.
#'
#' The training sets come from one data set and overlap, so the variance is somewhat lower than on
#' independent samples. More folds overlap more.
#'
#' @inheritParams cross_validate
#' @param x A result of `evaluate_bias_variance()`.
#' @param ... For `evaluate_bias_variance()`, further arguments of `learner`. Otherwise empty.
#' @param folds A whole number of folds.
#' @param repeats A whole number, at least 2: how often each row is predicted.
#' @return A list of class `lode_bias_variance` with the means `error`, `bias` (squared, and with
#'   the noise) and `variance`, which `glance()` returns as one row. `as.data.frame()` has them for
#'   each row, and `plot()` returns a ggplot.
#' @concept Bias
#' @concept Varianz
#' @concept Verzerrung
#' @examples
#' set.seed(1)
#' evaluate_bias_variance(dist ~ speed, cars, lm)
#' evaluate_bias_variance(dist ~ speed, cars, classify_tree, prune = "none")
#' @export
evaluate_bias_variance <- function(
  formula,
  data,
  learner,
  ...,
  folds = 2,
  repeats = 20,
  prepare = NULL,
  predict = NULL
) {
  task <- only_main_measure(validation_task(formula, data, NULL, NULL, prepare, predict))
  check_learner(learner)
  splits <- as_splits(check_count(folds, min = 2), check_count(repeats, min = 2), task$truth)
  validation <- validate_learner(task, splits, learner, list(...))
  held <- validation$predictions
  parts <- if (is.factor(task$truth)) {
    class_bias_variance(task$truth, held, repeats)
  } else {
    errors <- matrix((held$predicted - held$truth)[order(held$row)], repeats)
    shift <- colMeans(errors)
    list(bias = shift^2, variance = colMeans((errors - rep(shift, each = repeats))^2))
  }
  parts <- c(list(error = parts$bias + parts$variance), parts)
  about <- list(
    table = new_table(c(list(row = task$row_names %||% seq_along(task$truth)), parts)),
    loss = if (is.factor(task$truth)) "error rate" else "mean squared error",
    about = describe_validation(validation)
  )
  new_result(c(lapply(parts, mean), about), "lode_bias_variance")
}

class_bias_variance <- function(truth, held, repeats) {
  rows <- length(truth)
  votes <- cross_label_codes(held$row, rows, held$predicted, nlevels(truth))
  variance <- (1 - tally_codes(votes$a, as.double(votes$count)^2, rows) / repeats^2) / 2
  wrong <- tabulate(held$row[held$predicted != held$truth], rows) / repeats
  list(bias = wrong - variance, variance = variance)
}

#' @export
print.lode_bias_variance <- function(x, ...) {
  fit <- current(x)
  say(
    upper_first(fit$loss),
    " ",
    short(fit$error),
    " = squared bias and noise ",
    short(fit$bias),
    " + variance ",
    short(fit$variance)
  )
  say(fit$about)
  invisible(x)
}

#' @rdname evaluate_bias_variance
#' @export
as.data.frame.lode_bias_variance <- function(x, ...) current(x)$table

#' @rdname evaluate_bias_variance
#' @export
glance.lode_bias_variance <- function(x, ...) {
  check_dots_empty(...)
  new_table(current(x)[c("error", "bias", "variance")])
}

#' @rdname evaluate_bias_variance
#' @export
plot.lode_bias_variance <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  parts <- list(`squared bias and noise` = fit$bias, variance = fit$variance)
  plot_summed_bars(fit$loss, parts) +
    ggplot2::labs(title = "Bias and variance", subtitle = fit$about, x = NULL)
}

# A bar for each of `names`, made of the named `parts`.
plot_summed_bars <- function(names, parts) {
  bars <- new_table(list(
    name = factor(rep(names, length(parts)), rev(names)),
    part = factor(rep(names(parts), lengths(parts)), names(parts)),
    size = unlist(parts, use.names = FALSE)
  ))
  stacked <- ggplot2::position_stack(vjust = 0.5, reverse = TRUE)
  endless <- unique(as.character(bars$name[!is.finite(bars$size)]))
  bars$size[!is.finite(bars$size)] <- 0
  bars$label <- ifelse(bars$size > 0.05 * max(bars$size), vapply(bars$size, short, ""), "")
  start_plot(bars, ggplot2::aes(.data$size, .data$name, fill = .data$part)) +
    ggplot2::geom_col(position = ggplot2::position_stack(reverse = TRUE), width = 0.6) +
    ggplot2::geom_text(ggplot2::aes(label = .data$label), position = stacked, size = 3.2) +
    ggplot2::scale_fill_manual(NULL, values = unname(palette_pale[seq_along(parts)])) +
    ggplot2::theme(legend.position = "bottom", panel.grid.major.y = ggplot2::element_blank()) +
    ggplot2::labs(
      y = NULL,
      caption = if (length(endless) > 0) {
        paste0("An infinite part is not drawn: ", some(endless), ".")
      }
    )
}
