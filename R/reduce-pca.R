#' Principal component analysis
#'
#' Turns the axes so that the first has the most variance, the second the most of what is left, and
#' so on. The axes are the eigenvectors of the covariance matrix, and the variances along them its
#' eigenvalues. Keeping the first few reduces the dimensionality with the least squared error.
#'
#' Variances have the divisor n - 1. The largest coordinate of each axis is positive. Small
#' components are recomputed from their scores, so a standard deviation is right to about 14 digits
#' of the largest, as with [prcomp()]. There may be more columns than rows, but not more than 10,000
#' of both. The time for the eigenvectors grows with the cube of the smaller number, from about a
#' second at 1,000 to half an hour at 10,000, and that step cannot be interrupted.
#'
#' @param x A numeric matrix or data frame with at least two rows.
#' @param k A whole number: how many components to keep. The default is all, which is the smaller of
#'   the numbers of rows and columns.
#' @param ... Must be empty.
#' @param variance A number above 0 and at most 1, instead of `k`: keep the fewest components that
#'   hold this share of the variance.
#' @param center A flag: subtract each column's mean?
#' @param scale A flag: divide each column by its standard deviation? Do so if the units differ.
#' @return A list of class `lode_pca`, with [methods][lode_pca]. It is also a `prcomp`: `sdev` has
#'   the standard deviations of all components, `rotation` the kept axes as columns, and `x` the
#'   scores; `center` and `scale` are vectors, or `FALSE`.
#' @concept Hauptachsentransformation
#' @concept Hauptkomponentenanalyse
#' @concept Dimensionsreduktion
#' @examples
#' fit <- reduce_pca(iris[1:4], scale = TRUE)
#' fit
#' plot(fit, "scores", class = iris$Species)
#' predict(fit, iris[1:2, ])
#' @export
reduce_pca <- function(x, k = NULL, ..., variance = NULL, center = TRUE, scale = FALSE) {
  check_dots_empty(...)
  x <- as_points(x, min_rows = 2)
  check_flag(center)
  check_flag(scale)
  check_pca_size(k, variance, min(dim(x)))
  raw <- call_core(core_pca, x, center, scale, label = "Principal components")
  if (any(raw$scales == 0)) {
    stop_lode(c(
      "These columns are constant and cannot be scaled: {some(column_labels(x)[raw$scales == 0])}.",
      i = "Leave them out, or use {.code scale = FALSE}."
    ))
  }
  if (!is.null(variance)) {
    held <- cumsum(raw$variances)
    k <- which(held >= (variance - 1e-12) * held[length(held)])[1]
  }
  rotation <- if (is.null(k)) raw$rotation else raw$rotation[, seq_len(k), drop = FALSE]
  dimnames(rotation) <- list(colnames(x), paste0("PC", seq_len(ncol(rotation))))
  fit <- list(
    sdev = sqrt(raw$variances),
    rotation = rotation,
    center = if (center) stats::setNames(raw$means, colnames(x)) else FALSE,
    scale = if (scale) stats::setNames(raw$scales, colnames(x)) else FALSE
  )
  fit$x <- pca_scores(fit, x)
  new_result(fit, "lode_pca", also = "prcomp")
}

# The side of the largest square matrix of cross products.
most_product_columns <- 10000

check_pca_size <- function(k, variance, components) {
  if (!is.null(k) && !is.null(variance)) {
    stop_lode("Give {.arg k} or {.arg variance}, not both.")
  }
  if (!is.null(k)) {
    check_count(k, max = components)
  }
  if (!is.null(variance) && check_number(variance, 0, 1) == 0) {
    stop_lode("{.arg variance} must be above 0.")
  }
  if (components > most_product_columns) {
    stop_lode(
      "{.arg x} has more than {big(most_product_columns)} of both rows and columns. Use a sample.",
      class = "lode_error_limit"
    )
  }
}

pca_shifts <- function(fit) if (isFALSE(fit$center)) numeric() else as.double(fit$center)

pca_scales <- function(fit) if (isFALSE(fit$scale)) 1 else fit$scale

pca_scores <- function(fit, x) {
  weights <- if (isFALSE(fit$scale)) fit$rotation else fit$rotation / fit$scale
  names <- list(rownames(x), colnames(fit$rotation))
  call_core(core_project, x, pca_shifts(fit), weights, numeric(), names, label = "Scores")
}

pca_new_rows <- function(fit, newdata) as_new_points(newdata, t(fit$rotation[, 0, drop = FALSE]))

#' Rebuild rows from principal components
#'
#' `reconstruct()` maps rows to some of their components and back. `reconstruction_error()` says
#' what that loses: the mean squared difference over all cells.
#'
#' @param fit A result of [reduce_pca()].
#' @param components A vector of the numbers or names of any of the kept components: `1:2` for the
#'   first two, `2` for the second alone. The default is all that were kept.
#' @param ... Must be empty.
#' @param newdata A numeric matrix or data frame, whose columns are matched by name. The default is
#'   the rows that were analysed.
#' @param units A string: `"original"`, or `"analysed"` for the values after centring and scaling.
#' @return `reconstruct()` returns a numeric matrix, and `reconstruction_error()` a number.
#' @concept Rekonstruktionsfehler
#' @concept Hauptachsentransformation
#' @examples
#' fit <- reduce_pca(iris[1:4], scale = TRUE)
#' head(reconstruct(fit, 1:2))
#' reconstruction_error(fit, 1:2)
#' @export
reconstruct <- function(fit, components = NULL, ..., newdata = NULL, units = "original") {
  check_dots_empty(...)
  fit <- current_pca(fit)
  original <- check_choice(units, c("original", "analysed")) == 1
  chosen <- pick_components(fit, components)
  scores <- if (is.null(newdata)) fit$x else pca_scores(fit, pca_new_rows(fit, newdata))
  rebuild_rows(fit, scores, chosen, original)
}

#' @rdname reconstruct
#' @export
reconstruction_error <- function(fit, components = NULL, ..., newdata = NULL, units = "analysed") {
  check_dots_empty(...)
  fit <- current_pca(fit)
  original <- check_choice(units, c("original", "analysed")) == 1
  chosen <- pick_components(fit, components)
  if (!is.null(newdata)) {
    x <- pca_new_rows(fit, newdata)
    errors <- colMeans((x - rebuild_rows(fit, pca_scores(fit, x), chosen, TRUE))^2)
    return(mean(if (original) errors else errors / pca_scales(fit)^2))
  }
  lost <- replace(fit$sdev^2, chosen, 0)
  if (original && !isFALSE(fit$scale)) {
    kept <- seq_len(ncol(fit$rotation))
    shares <- fit$rotation^2 %*% (fit$sdev^2 - lost)[kept]
    lost <- pmax(0, 1 - shares) * fit$scale^2
  }
  pca_mean_square(fit, sum(lost))
}

# From a sum of variances to the mean square of a cell.
pca_mean_square <- function(fit, variance) variance * (1 - 1 / nrow(fit$x)) / nrow(fit$rotation)

current_pca <- function(fit) {
  if (missing(fit) || !inherits(fit, "lode_pca")) {
    stop_lode("{.arg fit} must be a result of {.fn reduce_pca}.")
  }
  current(fit)
}

pick_components <- function(fit, components) {
  kept <- seq_len(ncol(fit$rotation))
  chosen <- components %||% kept
  if (is.character(chosen)) {
    chosen <- match(chosen, colnames(fit$rotation))
  }
  if (!is.numeric(chosen) || !all(chosen %in% kept) || anyDuplicated(chosen) > 0) {
    stop_lode("{.arg components} must be different ones of the {length(kept)} that were kept.")
  }
  chosen
}

rebuild_rows <- function(fit, scores, chosen, original) {
  weights <- t(fit$rotation * if (original) pca_scales(fit) else 1)
  weights[setdiff(seq_len(nrow(weights)), chosen), ] <- 0
  # Components after the last chosen one need not be read.
  used <- seq_len(max(1, chosen))
  if (length(used) < ncol(scores) / 2) {
    scores <- scores[, used, drop = FALSE]
    weights <- weights[used, , drop = FALSE]
  }
  offsets <- if (original) pca_shifts(fit) else numeric()
  names <- list(rownames(scores), rownames(fit$rotation))
  call_core(core_project, scores, numeric(), weights, offsets, names, label = "Rebuilding rows")
}
