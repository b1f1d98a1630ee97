#' The one-rule classifier (1R)
#'
#' Holte's 1R makes one rule for each feature: each of its values predicts the class that is most
#' frequent with it. The feature whose rule makes the fewest errors on the training rows wins.
#'
#' @section Conventions:
#' * Numbers are first put in bins by [find_bins()], which does not look at `weights`.
#' * "Missing" is a value like any other. A value or bin that no training row had predicts the
#'   majority class of all rows.
#' * Ties go to the first class, and to the first feature.
#' * With `costs`, each value predicts the class of least risk, and the least total cost wins.
#' * The probabilities are the shares of the classes among the training rows with that value.
#'
#' A feature with a different value in every row makes no error and predicts nothing: leave
#' identifiers out.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has the tables `features`, with the `errors` of each, and
#' `rules`, with the rules of all features, laid out as by `as.data.frame()`. Values times classes
#' may then be at most 20,000.
#'
#' @inheritParams classify_majority
#' @param bins A whole number: how many intervals a number is cut into. `NULL` means 5, or for the
#'   methods that follow the class, as many as they find.
#' @param method A string: how [find_bins()] cuts numbers; `"width"`, `"depth"`, `"entropy"` or
#'   `"chimerge"`.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @param x A result of `classify_one_rule()`.
#' @param type A string: `"rule"` draws the classes for each value of the winning feature, and
#'   `"regions"` the [decision regions][plot.lode_classifier].
#' @inheritParams plot.lode_classifier
#' @return A list of class `lode_one_rule`, with the [methods of all classifiers][lode_classifier].
#'   `feature` names the winner, and `errors` has the errors of each feature. `as.data.frame()` has
#'   a row for each `value` of the `feature`, with the predicted `class`, the `count` of rows, the
#'   `errors` among them, and a column of counts for each class.
#' @family classifiers
#' @concept 1-Rules
#' @concept OneR
#' @examples
#' fit <- classify_one_rule(Species == "virginica" ~ ., iris, trace = TRUE)
#' fit
#' trace_steps(fit)
#' plot(fit)
#' @export
classify_one_rule <- function(
  formula,
  data,
  bins = NULL,
  method = "width",
  ...,
  weights = NULL,
  costs = NULL,
  trace = FALSE
) {
  check_dots_empty(...)
  training <- as_training(formula, data, weights, costs)
  if (length(training$x) == 0) {
    stop_lode("{.arg formula} has no feature. Without one, use {.fn classify_majority}.")
  }
  warn_of_identifiers(training)
  cuts <- feature_bins(training, bins, method)
  training$x <- bin_features(training$x, cuts)
  counts <- lapply(class_summaries(training), t)
  wrong <- 1 - diag(nlevels(training$y))
  tally <- function(counts, price) {
    sum((counts %*% price)[cbind(seq_len(nrow(counts)), least_risk(counts, training$costs))])
  }
  errors <- vapply(counts, tally, 1, wrong)
  losses <- if (is.null(costs)) errors else vapply(counts, tally, 1, training$costs)
  # Sums of fractional weights may differ by rounding alone.
  best <- unname(which.min(signif(losses, 13)))
  fields <- list(
    feature = names(counts)[best],
    values = levels(training$x[[best]]),
    counts = counts[[best]],
    errors = errors,
    losses = if (!is.null(costs)) losses,
    bins = cuts
  )
  fit <- new_classifier(fields, "lode_one_rule", training, "one rule")
  if (check_flag(trace)) {
    check_traceable(sum(lengths(counts)), 20000, "values times classes")
    fit$trace <- one_rule_trace(current(fit), counts, lapply(training$x, levels))
  }
  fit
}

# The bins of the numeric features that have values, or NULL if there are none.
feature_bins <- function(training, bins, method) {
  numbers <- Filter(function(x) is.double(x) && !(anyNA(x) && all(is.na(x))), training$x)
  if (length(numbers) > 0) {
    if (check_choice(method, names(bin_titles)) > 2) {
      find_bins(new_table(numbers), bins, method, class = training$y)
    } else {
      find_bins(new_table(numbers), bins %||% 5, method)
    }
  }
}

# All features as factors.
bin_features <- function(x, bins) {
  cuts <- if (!is.null(bins)) current(bins)$cuts
  for (name in names(Filter(is.double, x))) {
    x[[name]] <- if (name %in% names(cuts)) {
      apply_cuts(x[[name]], cuts[[name]])
    } else {
      new_factor(rep(NA_integer_, length(x[[name]])), character())
    }
  }
  x
}

# For each row, its line among the counts of the values, of "missing", and of all rows.
one_rule_lines <- function(fit, new) {
  x <- bin_features(new$x[fit$feature], fit$bins)[[1]]
  lines <- as.integer(x)
  lines[is.na(lines)] <- nrow(fit$counts)
  replace(lines, attr(x, "unseen"), nrow(fit$counts) + 1L)
}

one_rule_shares <- function(fit) {
  counts <- rbind(fit$counts, 0)
  empty <- rowSums(counts) == 0
  counts[empty, ] <- rep(fit$class_weights, each = sum(empty))
  counts / rowSums(counts)
}

# nolint start: object_name_linter, object_length_linter.
#' @export
class_shares.lode_one_rule <- function(object, new) {
  fit <- current(object)
  one_rule_shares(fit)[one_rule_lines(fit, new), , drop = FALSE]
}

#' @export
likeliest_class.lode_one_rule <- function(object, new) {
  fit <- current(object)
  least_risk(one_rule_shares(fit), NULL)[one_rule_lines(fit, new)]
}
# nolint end
