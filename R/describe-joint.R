#' Joint and marginal distributions
#'
#' Computes the joint distribution of two discrete variables, their marginal distributions and, if
#' their values are numbers, their expectations and covariance. They are independent if each joint
#' probability is the product of its marginals; a covariance of 0 is a weaker condition. For a
#' sample, which never factorises exactly, use [test_chisq()].
#'
#' @param x A vector; or a data frame of two columns; or a matrix or table of counts or
#'   probabilities, whose row and column names are the values. For the methods, a result of
#'   `describe_joint()`.
#' @param y A vector as long as the vector `x`.
#' @param ... Must be empty.
#' @return A list of class `lode_joint`: the matrix `joint`, the list `marginals`, the flag
#'   `independent`, the vectors `expectation` and `variance`, and `covariance` and `correlation`,
#'   which are NA for values that are not numbers. `as.data.frame()` has, for each pair `x` and `y`,
#'   the `probability`, the `product` of the marginals, and the conditional probabilities
#'   `x_given_y` and `y_given_x`. `plot()` returns a ggplot.
#' @concept multivariate Verteilung
#' @concept Randverteilung
#' @concept Unabhängigkeit
#' @concept Erwartungswert
#' @concept Wahrscheinlichkeitsmaß
#' @examples
#' describe_joint(weather_table[c("outlook", "play")])
#'
#' # Uncorrelated, but dependent
#' describe_joint(c(-1, 0, 1), c(1, 0, 1))
#' @export
describe_joint <- function(x, y = NULL, ...) {
  check_dots_empty(...)
  counts <- as_cross_table(x, y)
  joint <- counts / sum(counts)
  marginals <- stats::setNames(list(rowSums(joint), colSums(joint)), names(dimnames(joint)))
  values <- lapply(dimnames(joint), function(names) suppressWarnings(as.double(names)))
  expectation <- mapply(function(p, values) sum(p * values), marginals, values)
  deviations <- Map(`-`, values, expectation)
  variance <- mapply(function(p, deviations) sum(p * deviations^2), marginals, deviations)
  covariance <- sum(joint * outer(deviations[[1]], deviations[[2]]))
  product <- outer(marginals[[1]], marginals[[2]])
  new_result(
    list(
      joint = joint,
      marginals = marginals,
      independent = all(abs(joint - product) <= 1e-12 * product),
      expectation = expectation,
      variance = variance,
      covariance = covariance,
      correlation = covariance / prod(sqrt(variance))
    ),
    "lode_joint"
  )
}

# A double matrix of counts or probabilities with named dimnames.
as_cross_table <- function(x, y) {
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  if (!is.null(y)) {
    return(cross_vectors(list(x = x, y = y)))
  }
  if (is.data.frame(x) && length(x) == 2) {
    return(cross_vectors(as.list(x)))
  }
  if (!is.matrix(x) || !is.numeric(x)) {
    stop_lode("Give two vectors, a data frame of two columns, or a matrix of counts.")
  }
  if (!all(is.finite(x) & x >= 0) || !any(x > 0)) {
    stop_lode("The cells of {.arg x} must be finite, none negative and not all 0.")
  }
  names <- list(x = rownames(x) %||% seq_len(nrow(x)), y = colnames(x) %||% seq_len(ncol(x)))
  if (sum(nzchar(names(dimnames(x)))) == 2) {
    names(names) <- names(dimnames(x))
  }
  matrix(as.double(x), nrow(x), dimnames = names)
}

cross_vectors <- function(pair) {
  if (length(pair[[1]]) == 0) {
    stop_lode("{.arg x} has no values.")
  }
  labels <- Map(as_labels, pair, length(pair[[1]]), names(pair))
  names <- lapply(labels, label_text)
  sizes <- unname(lengths(names))
  if (prod(sizes) > 1e7) {
    stop_lode(
      c(
        "The table would have {big(sizes[1])} by {big(sizes[2])} cells, more than 10 million.",
        i = "Put numbers in classes with {.fn bin_columns}."
      ),
      class = "lode_error_limit"
    )
  }
  cells <- call_core(core_cross_labels, labels[[1]]$codes, sizes[1], labels[[2]]$codes, sizes[2])
  counts <- matrix(0, sizes[1], sizes[2], dimnames = names)
  counts[cbind(cells[[1]], cells[[2]])] <- cells[[3]]
  counts
}

# The `x` and `y` of each cell of a cross table, by column.
cross_cells <- function(table) {
  list(x = rownames(table)[row(table)], y = colnames(table)[col(table)])
}

# The first rows and columns of a cross table, with the sums of all.
print_cross_table <- function(table, n, sums = TRUE) {
  rows <- seq_len(min(nrow(table), n))
  columns <- seq_len(min(ncol(table), n))
  shown <- table[rows, columns, drop = FALSE]
  if (sums) {
    shown <- rbind(
      cbind(shown, sum = rowSums(table)[rows]),
      sum = c(colSums(table)[columns], sum(table))
    )
    names(dimnames(shown)) <- names(dimnames(table))
  }
  print(shown, digits = 4)
  if (max(dim(table)) > n) {
    say("... of ", counted(nrow(table), "row"), " and ", counted(ncol(table), "column"))
  }
}

#' @rdname describe_joint
#' @export
as.data.frame.lode_joint <- function(x, ...) {
  fit <- current(x)
  p <- c(fit$joint)
  p_x <- unname(fit$marginals[[1]])[row(fit$joint)]
  p_y <- unname(fit$marginals[[2]])[col(fit$joint)]
  new_table(c(
    cross_cells(fit$joint),
    list(probability = p, product = p_x * p_y, x_given_y = p / p_y, y_given_x = p / p_x)
  ))
}

describe_factorising <- function(fit) {
  if (fit$independent) {
    "Independent: each cell is the product of its marginals."
  } else {
    "Not independent: some cell is not the product of its marginals."
  }
}

#' @export
print.lode_joint <- function(x, ..., n = 10) {
  fit <- current(x)
  say("Joint distribution, with the marginals as sums")
  print_cross_table(fit$joint, check_count(n, infinite = TRUE))
  say(describe_factorising(fit))
  for (j in which(!is.na(fit$expectation))) {
    say(
      names(fit$expectation)[j],
      ": expectation ",
      short(fit$expectation[j]),
      ", variance ",
      short(fit$variance[j]),
      "."
    )
  }
  if (!is.na(fit$covariance)) {
    say("Covariance ", short(fit$covariance), ", correlation ", short(fit$correlation), ".")
  }
  invisible(x)
}

#' @rdname describe_joint
#' @export
plot.lode_joint <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  excess <- fit$joint - outer(fit$marginals[[1]], fit$marginals[[2]])
  dimnames(excess) <- lapply(fit$marginals, function(p) {
    paste0(names(p), " (", three_digits(p), ")")
  })
  plot_cells(excess, fit$joint, three_digits, "joint less\nproduct") +
    ggplot2::labs(
      title = "Joint distribution, with the marginals in brackets",
      subtitle = describe_factorising(fit)
    )
}
