#' The k nearest neighbours classifier
#'
#' Instance-based learning: keeps the training rows, and lets those that are nearest to a new row
#' vote on its class. The probabilities are the shares of the votes. The search is exact.
#'
#' Numbers count in their own units. If those differ, set `scaling`.
#'
#' @section Conventions:
#' * A nominal feature, ordered or not, has the difference 0 for equal categories and otherwise 1. A
#'   missing or unseen category differs from every other, and from another missing one.
#' * Mahalanobis', the cosine and the correlation distance see an indicator column for each
#'   category. Gower's and the metrics for sets treat the features as [define_metric()] says.
#' * A missing number is an error, except with `metric = "gower"`.
#' * All rows that are as near as the `k`-th vote too, so the order of the rows does not matter.
#'   Distances that agree to ten digits are equal.
#' * Of classes with equally many votes, the one with the nearest row wins, and then the first.
#' * A training row that is predicted is its own nearest neighbour. Judge the classifier with
#'   [cross_validate()].
#'
#' @inheritParams classify_majority
#' @param k A whole number, at most the number of rows: how many neighbours vote.
#' @param metric A string or the result of [define_metric()], whose `weights` are one for each
#'   feature.
#' @param scaling `NULL`, `"zscore"` or `"minmax"`: how [find_scaling()] rescales the numeric
#'   features, with the parameters of the training rows.
#' @param vote A string. With `"equal"` each neighbour has one vote. With `"distance"` it has 1
#'   divided by its distance, and rows at distance 0 decide alone.
#' @param weights A numeric vector with a weight for each row, the name of such a column of `data`,
#'   or `NULL`. A row's vote is multiplied by its weight, and a row of weight 0 is no neighbour.
#' @return A list of class `lode_knn`, with the [methods of all classifiers][lode_classifier] and a
#'   plot of its [decision regions][plot.lode_classifier]. `as.data.frame()` gives each `class` with
#'   its `count` and `share` of the training rows.
#' @seealso [find_nearest()] for the neighbours themselves.
#' @family classifiers
#' @concept instanzbasiertes Lernen
#' @concept Nächste-Nachbarn-Klassifikator
#' @examples
#' fit <- classify_knn(Species ~ Sepal.Length + Sepal.Width, iris, k = 15)
#' fit
#' predict(fit, data.frame(Sepal.Length = 6, Sepal.Width = 3), type = "prob")
#' plot(fit)
#' @export
classify_knn <- function(
  formula,
  data,
  k = 5,
  metric = "euclidean",
  ...,
  scaling = NULL,
  vote = "equal",
  weights = NULL,
  costs = NULL
) {
  check_dots_empty(...)
  training <- as_training(formula, data, weights, costs)
  if (length(training$x) == 0) {
    stop_lode("{.arg formula} has no feature. Without one, use {.fn classify_majority}.")
  }
  metric <- as_metric(metric)
  check_knn_numbers(training$x, metric, "data")
  voters <- knn_voters(training)
  k <- if (missing(k)) min(k, voters$rows) else check_count(k)
  if (k > voters$rows) {
    stop_lode("{.arg k} is {big(k)}, but only {counted(voters$rows, 'row')} can be neighbours.")
  }
  if (!is.null(scaling)) {
    check_choice(scaling, c("zscore", "minmax"))
  }
  numbers <- Filter(is.double, voters$x)
  fields <- list(
    k = k,
    vote = names(check_choice(vote, c("equal", "distance"))),
    metric = metric,
    scaling = if (!is.null(scaling) && length(numbers) > 0) {
      find_scaling(new_table(numbers), scaling)
    },
    gaps = vapply(voters$x, function(x) is.factor(x) && anyNA(unclass(x)), NA),
    ordered = vapply(voters$x, is.ordered, NA),
    voters = list(x = list(), y = voters$y, weights = voters$weights, rows = voters$rows)
  )
  fit <- new_classifier(fields, "lode_knn", training, "nearest neighbours")
  fit$space <- as_space(knn_rows(fit, voters, "data"), knn_metric(fit, voters$x), "data")
  fit
}

check_knn_numbers <- function(x, metric, arg) {
  if (metric$name != "gower") check_known_numbers(x, arg)
}

# The training rows that have weight.
knn_voters <- function(training) {
  if (is.null(training$weights) || min(training$weights) > 0) {
    return(training)
  }
  rows <- which(training$weights > 0)
  c(
    some_rows(training[c("y", "weights")], rows),
    list(x = some_rows(training$x, rows), rows = length(rows))
  )
}

takes_categories <- function(metric) metric$name %in% c("gower", set_metrics)

# How many coordinates each feature has. A nominal one has an indicator for each level, one for the
# missing and unseen values of new rows and, if there are any, one for the missing of the training.
knn_widths <- function(fit) unname(lengths(fit$design$levels) + 1L + fit$gaps)

# Two categories differ in two indicators, so each of them counts half.
knn_metric <- function(fit, x) {
  metric <- fit$metric
  summed <- metric$name %in% c("euclidean", "squared", "manhattan", "minkowski")
  nominal <- !is_numeric_feature(fit$design)
  if (summed && any(nominal)) {
    weights <- column_weights(metric$weights, new_table(x)) %||% 1
    metric$weights <- rep(unname(weights / (1 + nominal)), knn_widths(fit))
  }
  metric
}

# The features of `rows` as the metric takes them. `arg` is "data" for the training rows.
knn_rows <- function(fit, rows, arg) {
  x <- rows$x
  if (!is.null(fit[["scaling"]])) {
    numeric <- is_numeric_feature(fit$design)
    x[numeric] <- as.list(predict(fit$scaling, new_table(x[numeric])))
  }
  if (takes_categories(fit$metric)) {
    return(new_table(Map(knn_categories, x, fit$ordered, fit$metric$name == "gower", arg)))
  }
  widths <- knn_widths(fit)
  nominal <- !is_numeric_feature(fit$design)
  if (!any(nominal)) {
    return(structure(
      unlist(x, use.names = FALSE),
      dim = c(rows$rows, length(x)),
      dimnames = list(NULL, names(x))
    ))
  }
  if (sum(as.double(widths)) * rows$rows > 2.5e8) {
    stop_lode(
      c(
        "{big(rows$rows)} rows times {big(sum(widths))} coordinates are more than 250 million.",
        i = "Leave out features with many categories, or use {.code metric = \"gower\"}."
      ),
      class = "lode_error_limit"
    )
  }
  points <- matrix(0, rows$rows, sum(widths))
  before <- cumsum(widths) - widths
  for (j in seq_along(x)) {
    if (nominal[j]) {
      codes <- as.integer(x[[j]])
      codes[is.na(codes)] <- nlevels(x[[j]]) + 1L + (arg == "data")
      points[(before[j] + codes - 1) * rows$rows + seq_along(codes)] <- 1
    } else {
      points[, before[j] + 1] <- x[[j]]
    }
  }
  points
}

# For the metrics that take categories, where a logical value is present or absent. A value that is
# to differ from all others gets a label of its own; Gower's distance leaves out what is missing.
knn_categories <- function(x, ordered, gower, arg) {
  if (identical(levels(x), c("FALSE", "TRUE"))) {
    return(as.integer(x) == 2L & (gower | !is.na(x)))
  }
  if (!is.factor(x) || (gower && ordered)) {
    return(x)
  }
  labels <- make.unique(c(levels(x), "data", "newdata"))
  own <- if (gower) attr(x, "unseen") else is.na(x)
  new_factor(replace(as.integer(x), own, nlevels(x) + 1L + (arg != "data")), labels)
}

knn_votes <- function(fit, new, shares) {
  check_knn_numbers(new$x, fit$metric, "newdata")
  queries <- as_new_space(knn_rows(fit, new, "newdata"), fit$space)
  by_distance <- fit$vote == "distance"
  call_core(
    core_vote_nearest,
    fit$space,
    queries,
    fit$voters,
    fit$k,
    by_distance,
    shares,
    label = "Finding neighbours"
  )
}

# nolint start: object_name_linter, object_length_linter.
#' @export
class_shares.lode_knn <- function(object, new) knn_votes(current(object), new, TRUE)

#' @export
likeliest_class.lode_knn <- function(object, new) knn_votes(current(object), new, FALSE)
# nolint end

#' @export
as.data.frame.lode_knn <- function(x, ...) as.data.frame.lode_majority(x)

#' @export
glance.lode_knn <- function(x, ...) {
  fit <- current(x)
  new_table(c(NextMethod(), list(k = fit$k, metric = fit$metric$name)))
}

#' @export
print.lode_knn <- function(x, ..., n = 10) {
  fit <- current(x)
  say_classifier(fit)
  nominal <- !all(is_numeric_feature(fit$design)) && !takes_categories(fit$metric)
  say(
    "k = ",
    big(fit$k),
    ", by ",
    metric_title(fit$metric),
    if (!is.null(fit[["scaling"]])) " of scaled numbers",
    if (nominal) "; categories differ by 0 or 1",
    if (fit$vote == "distance") "; votes count 1 / distance",
    ". Rows as near as the k-th vote too, and a tied vote goes to the class with the nearest row."
  )
  print_rows(as.data.frame(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}
