# The definitions of the measures of a prediction, and the conversion of what they are given.

# What each measure is computed from.
measure_inputs <- c(
  accuracy = "class",
  kappa = "class",
  mcc = "class",
  precision = "class",
  recall = "class",
  f = "class",
  auc = "prob",
  quadratic_loss = "prob",
  informational_loss = "prob",
  rmse = "number",
  mse = "number",
  mae = "number",
  rse = "number",
  rrse = "number",
  rae = "number",
  correlation = "number"
)

larger_is_better <- function(measure) {
  measure %in% c(names(measure_inputs)[measure_inputs == "class"], "auc", "correlation")
}

measure_title <- function(measure) {
  titles <- c(
    mcc = "Matthews correlation",
    f = "F-measure",
    auc = "AUC",
    mse = "mean squared error",
    rmse = "root mean squared error",
    mae = "mean absolute error",
    rse = "relative squared error",
    rrse = "root relative squared error",
    rae = "relative absolute error",
    ari = "adjusted Rand index",
    nmi = "normalised mutual information",
    calinski_harabasz = "Calinski-Harabasz index",
    davies_bouldin = "Davies-Bouldin index",
    squares = "within-cluster sum of squares"
  )
  ifelse(measure %in% names(titles), titles[measure], chartr("_", " ", measure))
}

# A factor without missing values. A factor keeps its unused levels.
as_class_vector <- function(x, arg, rows = length(x)) {
  if (missing(x)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  check_row_vector(x, arg, rows)
  if (is.factor(x)) {
    x <- as_categories(x)
  }
  if (anyNA(unclass(x))) {
    stop_lode("{.arg {arg}} is missing in {name_rows(is.na(x))}. Leave out or fill in such rows.")
  }
  labels <- if (is.numeric(x)) narrow_labels(x)
  if (!is.null(labels)) {
    return(new_factor(labels$codes, as.character(labels$numbers)))
  }
  if (is.numeric(x) && any(x != trunc(x))) {
    stop_lode(c(
      "{.arg {arg}} must hold classes, but has fractions.",
      i = "Judge scores with {.fn evaluate_roc}, and numbers with {.fn evaluate_numeric}."
    ))
  }
  as_categories(x)
}

check_row_vector <- function(x, arg, rows) {
  if (!is.atomic(x) || is.null(x) || NCOL(x) != 1) {
    stop_lode("{.arg {arg}} must be a vector, not {describe(x)}.")
  }
  if (length(x) != rows) {
    stop_lode("{.arg {arg}} must have {counted(rows, 'value')}, but has {big(length(x))}.")
  }
  if (rows == 0) {
    stop_lode("{.arg {arg}} has no values.")
  }
}

# The number of the positive class. Without `positive` it is the second of two classes, or of the
# two that are `used`, and else NULL.
positive_place <- function(positive, classes, used = TRUE) {
  if (is.null(positive)) {
    two <- if (length(classes) == 2) 1:2 else seq_along(classes)[used]
    return(if (length(two) == 2) two[2])
  }
  place <- if (is.atomic(positive) && length(positive) == 1) match(positive, classes) else NA
  if (is.na(place)) {
    stop_lode("{.arg positive} must be one of {some(quoted(classes))}, not {describe(positive)}.")
  }
  place
}

share_or_na <- function(part, whole) replace(part / whole, whole == 0, NA)

# Each class against the rest, from the rows that are rightly predicted as it, that have it, and
# that are predicted as it.
class_rates <- function(right, actual, predicted) {
  rest <- sum(actual) - actual
  list(
    tp = right,
    fp = predicted - right,
    fn = actual - right,
    tn = rest - (predicted - right),
    precision = share_or_na(right, predicted),
    recall = share_or_na(right, actual),
    fpr = share_or_na(predicted - right, rest),
    f = share_or_na(2 * right, actual + predicted)
  )
}

# The arguments of class_rates(), as doubles, and the number of the `positive` class or NULL.
class_measures <- function(right, actual, predicted, positive) {
  n <- sum(actual)
  chance <- sum(actual * predicted)
  gain <- n * sum(right) - chance
  spread <- sum(actual * (n - actual)) * sum(predicted * (n - predicted))
  rates <- class_rates(right, actual, predicted)[c("precision", "recall", "f")]
  occurring <- sum(actual + predicted > 0)
  c(
    accuracy = sum(right) / n,
    kappa = share_or_na(gain, sum(actual * (n - predicted))),
    mcc = if (spread > 0) gain / sqrt(spread) else 0,
    if (is.null(positive)) {
      vapply(rates, sum, 1, na.rm = TRUE) / occurring
    } else {
      vapply(rates, `[[`, 1, positive)
    }
  )
}

# The AUC of the positive class, or the mean of each class against the rest.
mean_auc <- function(codes, prob, positive) {
  sizes <- tabulate(codes, ncol(prob))
  ranked <- intersect(positive %||% seq_along(sizes), which(sizes > 0 & sizes < length(codes)))
  areas <- vapply(ranked, function(j) call_core(core_roc, codes, j, prob[, j])$auc, 1)
  if (length(areas) > 0) mean(areas) else NA_real_
}

# All three are finite doubles; `baseline` has one value or one for each row, or is NA.
numeric_measures <- function(truth, predicted, baseline) {
  sums <- call_core(core_sum_errors, truth, predicted, baseline)
  n <- length(truth)
  relative <- share_or_na(sums[1:2], sums[3:4])
  relative[is.na(relative)] <- NA
  c(
    mse = sums[1] / n,
    rmse = sqrt(sums[1] / n),
    mae = sums[2] / n,
    rse = relative[1],
    rrse = sqrt(relative[1]),
    rae = relative[2],
    correlation = max(-1, min(1, share_or_na(sums[7], sqrt(sums[5]) * sqrt(sums[6]))))
  )
}

# A double vector with a finite value for each row.
as_number_vector <- function(x, arg, rows = length(x)) {
  if (missing(x)) {
    stop_lode("{.arg {arg}} is missing.")
  }
  check_row_vector(x, arg, rows)
  if (!is.numeric(x)) {
    stop_lode("{.arg {arg}} must be numeric, not {describe(x)}.")
  }
  x <- as.double(x)
  if (!isTRUE(min(x) >= -largest_value && max(x) <= largest_value)) {
    stop_lode(
      "{.arg {arg}} is missing, infinite or beyond {largest_value} in {name_rows(bad)}.",
      bad = is.na(x) | abs(x) > largest_value
    )
  }
  x
}
