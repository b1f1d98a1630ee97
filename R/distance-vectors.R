# Spaces of numeric rows. Mahalanobis', the cosine and the correlation distance are sums of squares
# in other coordinates, so that one kernel and one search tree serve all.

vector_space <- function(x, metric, arg) {
  if (holds_sets(x)) {
    stop_lode(c(
      "The metric {quoted(metric$name)} needs numbers, but {.arg {arg}} holds sets.",
      i = "Sets take {toString(quoted(c(set_metrics, 'cosine')))}."
    ))
  }
  x <- as_points(x, arg)
  if (metric$name %in% c("euclidean", "squared", "mahalanobis")) {
    check_not_tiny(x, arg)
  }
  metric$like <- x[0, , drop = FALSE]
  metric$weights <- column_weights(metric$weights, x)
  if (metric$name == "mahalanobis") {
    metric$center <- colMeans(x)
    metric$whitening <- whitening(x, metric$covariance)
  }
  place_vectors(x, metric, arg)
}

# Squares of values below this vanish. A look at the first few spares ordinary data a pass.
check_not_tiny <- function(x, arg) {
  tiny <- function(values) max(abs(values)) < 1 / largest_value
  if (tiny(x[seq_len(min(length(x), 100))]) && tiny(range(x)) && any(x != 0)) {
    stop_lode(c("All values of {.arg {arg}} are below {1 / largest_value}.", i = "Rescale them."))
  }
}

place_vectors <- function(x, metric, arg) {
  placed <- switch(
    metric$name,
    mahalanobis = (x - rep(metric$center, each = nrow(x))) %*% metric$whitening,
    cosine = unit_rows(x, arg, "is all zero, so it has no angle"),
    correlation = {
      shifted <- x - x[, 1]
      unit_rows(shifted - rowMeans(shifted), arg, "is constant, so it has no correlation")
    }
  )
  if (nrow(x) > 0 && (metric$name == "minkowski" || !is.null(metric$weights))) {
    check_powers(x, metric, arg)
  }
  list(
    kind = "vectors",
    size = nrow(x),
    labels = rownames(x),
    metric = metric,
    x = placed %||% x,
    points = if (!is.null(placed)) x
  )
}

# Neither the sum of powers nor the distance may overflow, and typical powers may not vanish.
check_powers <- function(x, metric, arg) {
  span <- 2 * max(call_core(core_magnitudes, x))
  digits <- metric$r * log10(span) + log10(sum(metric$weights %||% ncol(x)))
  if (span > 0 && max(abs(digits), abs(digits) / metric$q) > 290) {
    stop_lode(
      c(
        "The values of {.arg {arg}} are too {size} for the {metric_title(metric)}.",
        i = "Rescale them, as {.fn find_scaling} does."
      ),
      size = if (digits > 0) "large" else "small"
    )
  }
}

unit_rows <- function(x, arg, fault) {
  x <- x / rowSums(abs(x)) # The squares of tiny values would vanish.
  lengths <- sqrt(rowSums(x * x))
  if (anyNA(lengths)) {
    stop_lode(c(
      "Row {which(is.na(lengths))[1]} of {.arg {arg}} {fault}.",
      i = "Remove such rows: {some(which(is.na(lengths)))}."
    ))
  }
  x / lengths
}

# The matrix that makes the covariance the identity. The rank is judged on the correlations, where
# a column's unit cannot hide it.
whitening <- function(x, covariance) {
  covariance <- if (!is.null(covariance)) {
    matched_covariance(covariance, x)
  } else if (nrow(x) > 1) {
    stats::cov(x)
  } else {
    stop_lode("Mahalanobis' distance needs at least 2 rows, or a {.arg covariance}.")
  }
  spread <- sqrt(diag(covariance))
  inverse <- ifelse(spread > 0, 1 / spread, 0)
  parts <- eigen(covariance * outer(inverse, inverse), symmetric = TRUE)
  if (min(parts$values) < -1e-8 * ncol(x)) {
    stop_lode("{.arg covariance} is no covariance matrix: it has a negative eigenvalue.")
  }
  kept <- parts$values > 1e-14 * ncol(x) * parts$values[1]
  if (!any(kept)) {
    return(matrix(0, ncol(x), 1))
  }
  inverse * parts$vectors[, kept, drop = FALSE] / rep(sqrt(parts$values[kept]), each = ncol(x))
}

matched_covariance <- function(covariance, x) {
  fits <- all(dim(covariance) == ncol(x)) && isSymmetric(unname(covariance))
  if (!fits || any(diag(covariance) < 0)) {
    stop_lode(
      "{.arg covariance} must be a symmetric {ncol(x)} by {ncol(x)} matrix, no variance negative."
    )
  }
  if (is.null(colnames(x)) || is.null(colnames(covariance))) {
    return(covariance)
  }
  order <- match_columns(colnames(x), colnames(covariance), "covariance")
  covariance[order, order, drop = FALSE]
}
