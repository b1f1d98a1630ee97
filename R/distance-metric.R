metric_titles <- c(
  euclidean = "Euclidean",
  squared = "squared Euclidean",
  manhattan = "Manhattan",
  maximum = "maximum",
  minkowski = "Minkowski",
  mahalanobis = "Mahalanobis",
  cosine = "cosine",
  correlation = "correlation",
  matching = "matching",
  jaccard = "Jaccard",
  dice = "Dice",
  overlap = "overlap",
  gower = "Gower"
)

#' Metrics, and their parameters
#'
#' Wherever a function takes `metric`, give one of the names below. If the metric has parameters,
#' give the result of `define_metric()`.
#'
#' # Numbers
#' With `d` the differences of two rows, and `w` the `weights`:
#'
#' | Name | Distance |
#' |---|---|
#' | `"euclidean"` | `sqrt(sum(w * d^2))` |
#' | `"squared"` | `sum(w * d^2)` |
#' | `"manhattan"` | `sum(w * abs(d))` |
#' | `"maximum"` | `max(abs(d))` |
#' | `"minkowski"` | `sum(w * abs(d)^r)^(1 / q)`; a true metric only if `q >= max(r, 1)` |
#' | `"mahalanobis"` | Euclidean, after removing the columns' scales and correlations |
#' | `"cosine"` | 1 minus the cosine of the angle between the rows |
#' | `"correlation"` | 1 minus the correlation of the rows |
#'
#' A power below about 1e-308 counts as 0. If `r` is 100, that hides differences below 0.001; use
#' `"maximum"` for the limit.
#'
#' If the covariance matrix is singular, Mahalanobis' distance uses the pseudo-inverse for the
#' standardised columns, so a repeated column changes nothing.
#'
#' # Binary, nominal and set-valued data
#' These take a list of sets or [baskets][as_baskets], or a table whose columns are binary
#' (logical, or 0 and 1) or nominal (factor or text). A row's set holds its true columns, and an
#' item for each nominal value. Two rows share `a` items, and `m` items are in only one of them.
#'
#' | Name | Distance | Similarity |
#' |---|---|---|
#' | `"jaccard"` | `m / (a + m)` | `a / (a + m)` |
#' | `"dice"` | `m / (2 * a + m)` | `2 * a / (2 * a + m)` |
#' | `"matching"` | the share of columns that differ | the share that are equal |
#' | `"overlap"` | the number of columns that differ | the number that are equal |
#'
#' For sets, each item of `x`, and of `y` in [distance_matrix()], counts as a binary column. Any
#' other item of a new row is a mismatch, but adds no column. Two empty sets have distance 0.
#' `"cosine"` takes sets too.
#'
#' # Mixed columns and missing values
#' `"gower"` is the weighted mean, over the columns that both rows have, of a difference from 0 to
#' 1. For numbers, dates and the levels of an ordered factor it is the absolute difference divided
#' by the column's range; for other factors and text, 0 if equal and else 1. A logical column is
#' left out where both rows are `FALSE`. A pair of rows with no column in common is an error. No
#' other metric takes missing values.
#'
#' Ranges and covariances are those of `x`, and new rows are measured by them. Gower's difference
#' stays at 1 beyond the range.
#'
#' @param name A string: one of the names below.
#' @param ... Must be empty.
#' @param weights A numeric vector, none negative, with one weight for each column. If it has
#'   names, they are matched to the columns.
#' @param r,q Positive numbers, for `"minkowski"`. `q` is `r` by default.
#' @param covariance A covariance matrix, for `"mahalanobis"`. The default is that of the data.
#' @return A list of class `lode_metric`.
#' @seealso [distance_matrix()], [evaluate_metric()]
#' @aliases metrics
#' @concept Abstandsfunktion
#' @concept Ähnlichkeitsmaß
#' @concept verallgemeinerte Minkowski-Metrik
#' @concept Kosinusmaß
#' @concept Jaccard-Koeffizient
#' @examples
#' sugar_first <- define_metric("euclidean", weights = c(water = 1, sugar = 4))
#' find_nearest(fruit_table, k = 1, metric = sugar_first)
#' @export
define_metric <- function(name, ..., weights = NULL, r = NULL, q = NULL, covariance = NULL) {
  check_dots_empty(...)
  check_choice(check_string(name), names(metric_titles), "metric")
  given <- list(weights = weights, r = r, q = q, covariance = covariance)
  taken <- switch(
    name,
    minkowski = c("weights", "r", "q"),
    mahalanobis = "covariance",
    if (name %in% c("euclidean", "squared", "manhattan", "gower")) "weights"
  )
  stray <- setdiff(names(given)[!vapply(given, is.null, NA)], taken)
  if (length(stray) > 0) {
    stop_lode("{.arg {stray[1]}} does not apply to the metric {quoted(name)}.")
  }
  metric <- c(list(name = name, weights = check_metric_weights(weights)), metric_powers(name, r, q))
  if (!is.null(covariance)) {
    metric$covariance <- as_points(covariance, "covariance")
  }
  structure(metric, class = "lode_metric")
}

check_metric_weights <- function(weights) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (!is.numeric(weights) || !all(is.finite(weights) & weights >= 0) || !any(weights > 0)) {
    stop_lode("{.arg weights} must be finite numbers, none negative and not all 0.")
  }
  stats::setNames(as.double(weights), names(weights))
}

# The parameters of the core's Norm.
metric_powers <- function(name, r, q) {
  if (name == "minkowski") {
    if (is.null(r)) {
      stop_lode(c(
        "The Minkowski distance needs its power {.arg r}.",
        i = "Give {.code metric = define_metric(\"minkowski\", r = 3)}."
      ))
    }
    r <- check_number(r, min = 0.01, max = 100)
    return(list(r = r, q = check_number(q %||% r, min = 0.01, max = 100, arg = "q"), factor = 1))
  }
  # Between rows of length 1, half the squared distance is 1 minus the cosine.
  angular <- name %in% c("cosine", "correlation")
  list(
    r = switch(name, manhattan = 1, maximum = Inf, 2),
    q = if (name %in% c("euclidean", "mahalanobis")) 2 else 1,
    factor = if (angular) 0.5 else 1
  )
}

as_metric <- function(metric) {
  if (inherits(metric, "lode_metric")) {
    return(metric)
  }
  name <- names(check_choice(metric, names(metric_titles)))
  structure(c(list(name = name), metric_powers(name, NULL, NULL)), class = "lode_metric")
}

# "Euclidean distance", for a printed summary.
metric_title <- function(metric) {
  if (metric$name == "given") {
    return("given distances")
  }
  paste0(
    if (length(unique(metric$weights)) > 1 || any(metric$weights != 1)) "weighted ",
    metric_titles[[metric$name]],
    " distance",
    if (metric$name == "minkowski") {
      paste0(" (r = ", short(metric$r), ", q = ", short(metric$q), ")")
    }
  )
}

#' @export
print.lode_metric <- function(x, ...) {
  say("Metric: ", metric_title(x))
  invisible(x)
}

# The weights in the order of the columns of `x`.
column_weights <- function(weights, x) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (length(weights) != ncol(x)) {
    stop_lode("{.arg weights} must have one weight for each of the {ncol(x)} columns.")
  }
  if (!is.null(names(weights)) && !is.null(colnames(x))) {
    weights <- weights[match_columns(colnames(x), names(weights), "weights")]
  }
  unname(weights)
}
