#' ROC curve and AUC
#'
#' Lowers a threshold through the scores, calls the rows that score **at or above** it positive, and
#' follows the true positive rate against the false positive rate. Tied scores form one step, so the
#' order of the rows does not matter. A higher score always means "more likely positive": the
#' direction is never guessed from the data, and a model that ranks backwards gets an AUC below 0.5.
#'
#' The AUC is the area under the curve, by trapezoids. It is the probability that a random positive
#' row outscores a random negative one, a tie counting half. Its interval is DeLong's, cut to lie
#' between 0 and 1, and needs two rows of each class. The average precision is the mean, over the
#' positive rows, of the precision at their own score.
#'
#' @param truth A vector with the actual class of each row, or a result of [cross_validate()],
#'   whose first repetition is used.
#' @param score A numeric vector with each row's score for the positive class, or a matrix of
#'   probabilities with a named column for each class.
#' @param positive The label of the positive class; all others are negative. With two classes the
#'   default is the second level, such as `TRUE`, 1 or `"yes"`.
#' @param x A result of `evaluate_roc()`.
#' @param ... Must be empty.
#' @param level A number between 0 and 1: the confidence level of the interval.
#' @param type A string: the chart to draw. `"roc"`, `"precision_recall"` or `"lift"`.
#' @param n A whole number: a curve with at most this many corners is printed as a table.
#' @return A list of class `lode_roc` with `auc`, its standard error `se` and its `interval`, and
#'   `average_precision`; `glance()` returns them as one row. `as.data.frame()` has a row for each
#'   corner, beginning with the origin: the `threshold`, the counts `tp`, `fp`, `fn` and `tn`, the
#'   rates `fpr` and `tpr`, `precision`, the `lift` factor, and the `area` of the trapezoid that
#'   ends there. `plot()` returns a ggplot.
#' @seealso [evaluate_lift()] and [evaluate_profit()], which start from this result.
#' @concept ROC-Kurve
#' @concept Fläche unter der Kurve
#' @concept Precision-Recall-Diagramm
#' @examples
#' roc <- evaluate_roc(c(1, 1, 0, 1, 0, 0), c(0.9, 0.8, 0.7, 0.7, 0.3, 0.1))
#' roc
#' plot(roc)
#'
#' wide <- evaluate_roc(iris$Species, iris$Sepal.Length, positive = "virginica")
#' plot(wide, type = "precision_recall")
#' @export
evaluate_roc <- function(truth, score, positive = NULL, ..., level = 0.95) {
  check_dots_empty(...)
  level <- check_open_share(level)
  if (!missing(truth) && inherits(truth, "lode_validation") && missing(score)) {
    held <- held_out_predictions(truth, "prob")
    if (has_uniform_folds(held)) {
      warn_lode(c(
        "Some folds have only one class, so the pooled curve and its AUC may be far too low.",
        i = "Use stratified folds, and no more than the rarest class has rows."
      ))
    }
    return(evaluate_roc(held$truth, held$prob, positive %||% held$positive, level = level))
  }
  truth <- as_class_vector(truth, "truth")
  classes <- levels(truth)
  place <- ranked_class(positive, classes, tabulate(truth, length(classes)))
  score <- as_scores(score, classes[place], length(truth))
  fit <- call_core(core_roc, truth, place, score, label = "ROC curve")
  if (is.nan(fit$se)) {
    fit$se <- NA_real_
  }
  ends <- fit$auc + c(lower = -1, upper = 1) * stats::qnorm((1 + level) / 2) * fit$se
  corners <- length(fit$tp)
  about <- list(
    interval = pmin(pmax(ends, 0), 1),
    level = level,
    positive = classes[place],
    positives = fit$tp[corners],
    negatives = fit$fp[corners]
  )
  new_result(c(fit, about), "lode_roc")
}

ranked_class <- function(positive, classes, sizes) {
  if (sum(sizes > 0) < 2) {
    stop_lode(
      "A ROC curve needs positive and negative rows, but all are {quoted(classes[sizes > 0])}."
    )
  }
  place <- positive_place(positive, classes, sizes > 0) %||%
    stop_lode("Name the {.arg positive} class: one of {some(quoted(classes))}.")
  if (sizes[place] == 0) {
    stop_lode("No row of {.arg truth} has the positive class {quoted(classes[place])}.")
  }
  place
}

score_column <- function(score, positive) {
  if (NCOL(score) == 1 && !is.data.frame(score)) {
    return(score)
  }
  column <- if (NCOL(score) > 1) match_columns(positive, colnames(score), "score") else 1
  if (is.data.frame(score)) score[[column]] else score[, column]
}

as_scores <- function(score, positive, rows) {
  if (missing(score)) {
    stop_lode("{.arg score} is missing.")
  }
  score <- score_column(score, positive)
  check_row_vector(score, "score", rows)
  if (!is.numeric(score) && !is.logical(score) && !is.ordered(score)) {
    stop_lode(c(
      "{.arg score} must be numeric, not {describe(score)}.",
      i = "Predict probabilities, with {.code type = \"prob\"}."
    ))
  }
  if (anyNA(score)) {
    stop_lode("{.arg score} is missing in {name_rows(is.na(score))}. Leave out such rows.")
  }
  if (is.double(score) && !is.object(score)) score else as.double(score)
}

#' @rdname evaluate_roc
#' @export
print.lode_roc <- function(x, ..., n = 20) {
  fit <- current(x)
  say("ROC curve of ", big(fit$positives), " positive and ", big(fit$negatives), " negative rows")
  say("A score at or above the threshold predicts ", quoted(fit$positive), ".")
  say(describe_auc(fit), "; average precision ", sprintf("%.4f", fit$average_precision))
  if (length(fit$tp) <= check_count(n, 0, infinite = TRUE)) {
    print_rows(as.data.frame(x))
  } else {
    say("as.data.frame() lists the ", big(length(fit$tp)), " corners.")
  }
  invisible(x)
}

describe_auc <- function(fit) {
  ends <- fit$interval
  paste0(
    sprintf("AUC %.4f", fit$auc),
    if (!anyNA(ends)) {
      sprintf(" (%s DeLong interval %.4f to %.4f)", percent(fit$level), ends[1], ends[2])
    }
  )
}

#' @rdname evaluate_roc
#' @export
as.data.frame.lode_roc <- function(x, ...) {
  fit <- current(x)
  corners <- roc_corners(fit)
  before <- function(values) c(0, values[-length(values)])
  corners$area <- (corners$fpr - before(corners$fpr)) * (corners$tpr + before(corners$tpr)) / 2
  corners
}

# The table of all corners, or of those in `at`.
roc_corners <- function(fit, at = NULL) {
  curve <- fit[c("threshold", "tp", "fp")]
  if (!is.null(at)) {
    curve <- lapply(curve, `[`, at)
  }
  precision <- share_or_na(curve$tp, curve$tp + curve$fp)
  new_table(c(
    curve,
    list(
      fn = fit$positives - curve$tp,
      tn = fit$negatives - curve$fp,
      fpr = curve$fp / fit$negatives,
      tpr = curve$tp / fit$positives,
      precision = precision,
      lift = precision * ((fit$positives + fit$negatives) / fit$positives)
    )
  ))
}

# Enough corners to draw any chart of the curve: those at both ends of every two-thousandth of
# either rate, so that long steps and a rare class keep their shape.
visible_corners <- function(fit) {
  corners <- length(fit$tp)
  if (corners <= 4000) {
    return(seq_len(corners))
  }
  marks <- 0:2000 / 2000
  last <- c(
    findInterval(marks * fit$positives, fit$tp),
    findInterval(marks * fit$negatives, fit$fp)
  )
  sort(unique(pmin(c(1, last, last + 1), corners)))
}

#' @rdname evaluate_roc
#' @export
glance.lode_roc <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  others <- c("average_precision", "positives", "negatives")
  new_table(c(fit[c("auc", "se")], as.list(fit$interval), fit[others]))
}

#' @rdname evaluate_roc
#' @export
plot.lode_roc <- function(x, ..., type = "roc") {
  check_dots_empty(...)
  check_choice(type, c("roc", "precision_recall", "lift"))
  fit <- current(x)
  corners <- roc_corners(fit, visible_corners(fit))
  switch(
    type,
    roc = plot_roc_curve(fit, corners),
    precision_recall = plot_precision_recall(fit, corners),
    lift = plot_lift_chart(fit$positive, corners)
  )
}

# A curve in the house colour, with its corners where they are few.
geom_score_curve <- function(corners) {
  blue <- palette_lode[["blue"]]
  list(
    ggplot2::geom_path(colour = blue, linewidth = 0.8),
    if (nrow(corners) <= most_named_rows) ggplot2::geom_point(colour = blue, size = 2)
  )
}

geom_chance_line <- function(x, y) {
  ggplot2::annotate("path", x = x, y = y, linetype = "dashed", colour = "grey55")
}

plot_roc_curve <- function(fit, corners) {
  few <- nrow(corners) <= 15
  start_plot(corners, ggplot2::aes(.data$fpr, .data$tpr)) +
    ggplot2::geom_polygon(
      data = new_table(list(fpr = c(corners$fpr, 1), tpr = c(corners$tpr, 0))),
      fill = palette_pale[["blue"]],
      alpha = 0.35
    ) +
    geom_chance_line(0:1, 0:1) +
    geom_score_curve(corners) +
    list(
      if (few) {
        ggplot2::geom_text(
          ggplot2::aes(label = signif(.data$threshold, 3)),
          corners[-1, ],
          hjust = -0.3,
          vjust = 1.6,
          size = 3
        )
      }
    ) +
    ggplot2::coord_fixed(clip = "off") +
    ggplot2::labs(
      title = paste("ROC curve for", quoted(fit$positive)),
      subtitle = describe_auc(fit),
      caption = paste0("Dashed: guessing.", if (few) " Numbers are thresholds."),
      x = "false positive rate",
      y = "true positive rate"
    )
}

plot_precision_recall <- function(fit, corners) {
  # Precision is not linear between corners. Steps enclose exactly the average precision.
  corners$precision[1] <- corners$precision[2]
  blue <- palette_lode[["blue"]]
  few <- nrow(corners) <= most_named_rows
  start_plot(corners, ggplot2::aes(.data$tpr, .data$precision)) +
    ggplot2::geom_step(direction = "vh", colour = blue, linewidth = 0.8) +
    list(if (few) ggplot2::geom_point(data = corners[-1, ], colour = blue, size = 2)) +
    geom_chance_line(0:1, rep(fit$positives / (fit$positives + fit$negatives), 2)) +
    ggplot2::coord_fixed(ylim = 0:1) +
    ggplot2::labs(
      title = paste("Precision and recall for", quoted(fit$positive)),
      subtitle = sprintf("Average precision %.4f", fit$average_precision),
      caption = "Dashed: guessing.",
      x = "recall",
      y = "precision"
    )
}
