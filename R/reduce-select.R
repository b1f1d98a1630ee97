#' Select features step by step
#'
#' *Forward selection* starts without features and keeps adding the one that helps most. *Backward
#' elimination* starts with all and keeps removing the one that is missed least. Each set of
#' features is judged by [cross_validate()], always on the same folds, so any learner that works
#' there works here.
#'
#' @section Conventions:
#' * A feature is added only if it improves the measure by more than `min_gain`, and removed unless
#'   that worsens it by more than `min_gain`. With `size`, the search goes on to that many features
#'   whatever the measure does.
#' * Ties go to the first feature of the formula. An undefined measure is the worst.
#' * Without features, the training rows' shares of the classes, or their mean, are predicted.
#' * The estimate for the selected features is optimistic, because it chose them. Test the model on
#'   rows that took no part in the selection.
#'
#' @inheritParams cross_validate
#' @param formula A formula whose right side lists the candidates; see [lode_classifier].
#' @param direction A string: `"forward"` or `"backward"`.
#' @param measure A string: one of the measures of [cross_validate()]. The default is `"accuracy"`
#'   for classes and `"rmse"` for numbers.
#' @param min_gain A number, at least 0, in the units of `measure`: what a feature must be worth.
#' @param size A whole number: how many features to end with; or `NULL`.
#' @param x A result of `select_features()`.
#' @return A list of class `lode_selection` with the selected `features` and their `estimate`.
#'   `formula()` gives the formula with these features. `as.data.frame()` has a row for each set
#'   that was tried: the `step`, the `feature` that was added or removed, the `size` of the set, its
#'   `estimate` and `sd`, and whether it was `chosen`. Step 0 is the start. `plot()` draws them all.
#' @concept schrittweise Auswahl
#' @concept schrittweise Eliminierung
#' @concept Merkmalsauswahl
#' @concept Datenreduktion
#' @examples
#' set.seed(1)
#' chosen <- select_features(Species ~ ., iris, classify_bayes, folds = 5)
#' chosen
#' classify_bayes(formula(chosen), iris)
#' @export
select_features <- function(
  formula,
  data,
  learner,
  ...,
  direction = "forward",
  measure = NULL,
  min_gain = 0,
  size = NULL,
  folds = 10,
  repeats = 1,
  positive = NULL,
  predict = NULL
) {
  if (!is.null(measure)) {
    check_choice(measure, names(measure_inputs))
  }
  task <- validation_task(formula, data, measure, positive, NULL, predict)
  check_learner(learner)
  task$measures <- measure %||% if (is.factor(task$truth)) "accuracy" else "rmse"
  task$wants_prob <- measure_inputs[[task$measures]] == "prob"
  args <- list(...)
  reserved <- if (is.character(args[["weights"]])) args[["weights"]]
  parsed <- parse_formula(task$formula, names(task$columns), reserved)
  if (length(parsed$terms) == 0) {
    stop_lode("{.arg formula} has no features to select from.")
  }
  rule <- list(
    forward = names(check_choice(direction, c("forward", "backward"))) == "forward",
    sign = if (larger_is_better(task$measures)) 1 else -1,
    min_gain = check_number(min_gain, min = 0),
    size = if (!is.null(size)) check_count(size, 0, length(parsed$terms))
  )
  splits <- as_splits(folds, repeats, task$truth)
  found <- search_features(names(parsed$terms), rule, function(used) {
    judge_features(task, splits, learner, args, parsed$terms[used])
  })
  about <- list(
    response = parsed$response,
    terms = parsed$terms[found$features],
    candidates = length(parsed$terms),
    direction = direction,
    measure = task$measures,
    kind = splits$kind
  )
  new_result(c(found, about), "lode_selection")
}

# The right side of a formula.
sum_of_terms <- function(terms) {
  if (length(terms) == 0) 1 else Reduce(function(a, b) call("+", a, b), unname(terms))
}

# The `estimate` and `sd` of the task's measure with these terms.
judge_features <- function(task, splits, learner, args, terms) {
  task$formula[[3]] <- sum_of_terms(terms)
  # The rows of each fold are copied, so columns that cannot matter go first.
  named <- unlist(Filter(is.character, args))
  task$columns <- task$columns[names(task$columns) %in% c(all.vars(task$formula), named)]
  if (length(terms) == 0) {
    learner <- if (is.factor(task$truth)) classify_majority else stats::lm
    args <- list()
    task["predict"] <- list(NULL)
  }
  of <- paste("the features", if (length(terms) > 0) some(names(terms)) else "none")
  measures <- validate_learner(task, splits, learner, args, of = of)$measures
  c(measures$estimate, measures$sd)
}

search_features <- function(names, rule, judge) {
  used <- rep(!rule$forward, length(names))
  report <- progress_reporter("Selecting features", environment())
  start <- proc.time()[["elapsed"]]
  now <- judge(used)
  steps <- list(selection_step(0L, NA_character_, sum(used), matrix(now), 1))
  last <- rule$size %||% if (rule$forward) length(names) else 0
  while (sum(used) != last) {
    open <- which(used != rule$forward)
    scores <- vapply(
      open,
      function(j) {
        report(proc.time()[["elapsed"]] - start, (length(steps) - 1) / length(names))
        judge(replace(used, j, rule$forward))
      },
      numeric(2)
    )
    best <- best_candidate(scores[1, ], now[1], rule)
    size <- sum(used) + if (rule$forward) 1L else -1L
    steps[[length(steps) + 1]] <- selection_step(length(steps), names[open], size, scores, best)
    if (is.na(best)) {
      break
    }
    used[open[best]] <- rule$forward
    now <- scores[, best]
  }
  steps <- do.call(rbind, steps)
  added <- steps$feature[steps$chosen][-1]
  list(features = if (rule$forward) added else names[used], estimate = now[1], steps = steps)
}

# The place of the best estimate, or NA if the search ends. Rounding decides nothing.
best_candidate <- function(estimates, now, rule) {
  merit <- function(x) replace(rule$sign * x, is.na(x), -Inf)
  top <- max(merit(estimates))
  slack <- if (is.finite(top)) 1e-12 * abs(top) else 0
  gain <- if (top == merit(now)) 0 else top - merit(now)
  worthwhile <- if (rule$forward) gain > rule$min_gain + slack else -gain <= rule$min_gain + slack
  if (worthwhile || !is.null(rule$size)) which(merit(estimates) >= top - slack)[1] else NA
}

selection_step <- function(step, features, size, scores, best) {
  new_table(list(
    step = rep(step, length(features)),
    feature = features,
    size = rep(size, length(features)),
    estimate = scores[1, ],
    sd = scores[2, ],
    chosen = seq_along(features) %in% best
  ))
}

#' @rdname select_features
#' @importFrom stats formula
#' @export
formula.lode_selection <- function(x, ...) {
  found <- current(x)
  eval(call("~", found$response, sum_of_terms(found$terms)), parent.frame())
}

#' @export
as.data.frame.lode_selection <- function(x, ...) current(x)$steps

#' @export
glance.lode_selection <- function(x, ...) {
  check_dots_empty(...)
  found <- current(x)
  size <- list(size = length(found$features))
  new_table(c(found[c("direction", "candidates")], size, found[c("measure", "estimate")]))
}

selection_title <- function(found) {
  paste0(
    if (found$direction == "forward") "Forward selection: " else "Backward elimination: ",
    big(length(found$features)),
    " of ",
    counted(found$candidates, "feature")
  )
}

#' @export
print.lode_selection <- function(x, ..., n = 20) {
  found <- current(x)
  say(selection_title(found), " for ", term_label(found$response))
  say("Judged by ", measure_title(found$measure), " in ", found$kind, ".")
  path <- found$steps[found$steps$chosen, 1:5]
  path$feature <- paste(if (found$direction == "forward") "+" else "-", path$feature)
  path$feature[1] <- "(start)"
  print_rows(path, check_count(n, 0, infinite = TRUE))
  say("Selected: ", if (length(found$features) > 0) some(found$features, 30) else "none")
  invisible(x)
}

#' @rdname select_features
#' @export
plot.lode_selection <- function(x, ...) {
  check_dots_empty(...)
  found <- current(x)
  steps <- found$steps[is.finite(found$steps$estimate), ]
  path <- steps[steps$chosen, ]
  moves <- found$steps$feature[found$steps$chosen][-1]
  labels <- c(
    "start",
    sprintf("%s %s", if (found$direction == "forward") "+" else "-", clip_text(moves, 20)),
    "not taken"
  )
  start_plot(steps, ggplot2::aes(.data$step, .data$estimate)) +
    ggplot2::geom_point(colour = "grey65") +
    (if (nrow(path) > 1) ggplot2::geom_line(data = path, colour = palette_lode[["blue"]])) +
    ggplot2::geom_point(data = path, colour = palette_lode[["blue"]], size = 2.5) +
    ggplot2::scale_x_continuous(
      NULL,
      breaks = seq_along(labels) - 1,
      labels = labels,
      guide = ggplot2::guide_axis(angle = 35, check.overlap = TRUE)
    ) +
    ggplot2::labs(
      y = measure_title(found$measure),
      title = selection_title(found),
      subtitle = "The chosen path, and in grey the other candidates of each step"
    )
}
