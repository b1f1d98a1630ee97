#' Category utility
#'
#' Measures how much better one can guess a row's values when one knows its cluster:
#' \deqn{CU = \frac{1}{k} \sum_l P(C_l)
#'   \sum_i \sum_j [P(a_i = v_{ij} | C_l)^2 - P(a_i = v_{ij})^2].}
#' Dividing by the number of clusters, k, keeps it from rewarding a cluster for every row.
#'
#' @section Conventions:
#' * Factors, text and logical values are nominal. Numbers and dates are numeric; for them, the sum
#'   of squared probabilities becomes \eqn{1 / (2 \sqrt{\pi} \max(\sigma, acuity))}, where the
#'   standard deviation has the divisor n.
#' * A missing value is not guessed: probabilities are taken among the known values, and a column
#'   counts in a cluster by the share of its values that are known.
#' * The label 0, which marks noise, counts as one more cluster.
#'
#' @param x A data frame, matrix or vector with nominal and numeric columns; values may be missing.
#'   For the methods, a result.
#' @param cluster A vector with a label for each row, or a clustering.
#' @param acuity A positive number: the least standard deviation, in the units of the numeric
#'   columns. Rows that differ by much less look alike.
#' @param n A whole number: how many columns to print.
#' @param ... Must be empty.
#' @return A list of class `lode_utility` with the `utility`, and `parts`, a matrix with a row for
#'   each cluster and a column for each of `x` that sums to it. `as.data.frame()` and `plot()` give
#'   the part of each column, `glance()` the whole.
#' @seealso [cluster_cobweb()], which seeks a high category utility.
#' @concept Kategorienützlichkeit
#' @concept Gütemaß
#' @examples
#' evaluate_utility(weather_table[1:4], weather_table$play)
#' @export
evaluate_utility <- function(x, cluster, acuity = 1) {
  x <- concept_rows(x)
  if (missing(cluster)) {
    stop_lode("{.arg cluster} is missing.")
  }
  labels <- as_labels(cluster, nrow(x))
  k <- length(labels$numbers)
  like <- concept_levels(x, x, fresh = TRUE)
  scores <- call_core(
    core_concept_scores,
    concept_columns(like, acuity),
    concept_codes(x, like, "x"),
    labels$codes,
    k,
    label = "Category utility",
    on_limit = too_many_concepts
  )
  shares <- tabulate(labels$codes, k) / nrow(x)
  parts <- (scores[seq_len(k), , drop = FALSE] - outer(shares, scores[k + 1, ])) / nrow(x) / k
  dimnames(parts) <- list(labels$names %||% labels$numbers, names(x))
  numeric <- !all(vapply(like, is.factor, NA))
  new_result(
    list(utility = sum(parts), parts = parts, rows = nrow(x), acuity = if (numeric) acuity),
    "lode_utility"
  )
}

#' @rdname evaluate_utility
#' @export
print.lode_utility <- function(x, ..., n = 10) {
  fit <- current(x)
  say(
    "Category utility of ",
    counted(nrow(fit$parts), "cluster"),
    " of ",
    counted(fit$rows, "row"),
    ": ",
    short(fit$utility),
    if (!is.null(fit$acuity)) paste0(" (acuity ", short(fit$acuity), ")")
  )
  print_rows(as.data.frame(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname evaluate_utility
#' @export
as.data.frame.lode_utility <- function(x, ...) {
  parts <- current(x)$parts
  new_table(list(column = colnames(parts), utility = unname(colSums(parts))))
}

#' @rdname evaluate_utility
#' @export
glance.lode_utility <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(list(k = nrow(fit$parts), rows = fit$rows, utility = fit$utility))
}

#' @rdname evaluate_utility
#' @export
plot.lode_utility <- function(x, ...) {
  check_dots_empty(...)
  all <- as.data.frame(x)
  parts <- utils::head(all[order(-all$utility), ], 30)
  names <- make.unique(clip_text(parts$column))
  parts$column <- factor(names, rev(names))
  start_plot(parts, ggplot2::aes(.data$utility, .data$column)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]], width = 0.7) +
    ggplot2::labs(
      title = paste("Category utility:", short(x$utility)),
      x = "the column's part",
      y = NULL,
      caption = if (nrow(all) > 30) paste("Showing 30 of", big(nrow(all)), "columns.")
    )
}

# What category utility and COBWEB share: tables as the core's concepts read them.

most_concept_bytes <- 2e9

too_many_concepts <- function(unit) {
  stop_lode(
    c(
      "Counting all values in all clusters would take over {most_concept_bytes / 1e9} GB.",
      i = "Leave out columns with very many levels, or use fewer rows or clusters."
    ),
    class = "lode_error_limit"
  )
}

concept_rows <- function(x) {
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  x <- as_columns(x, "x")
  if (nrow(x) == 0) {
    stop_lode("{.arg x} must have at least 1 row, but has 0.")
  }
  x
}

# The table `like` without rows, in which each nominal column is a factor whose levels include
# those of `x`. `fresh` says that `like` is no such table yet.
concept_levels <- function(x, like, fresh = FALSE) {
  columns <- Map(x, like, f = function(column, known) {
    if (!(is.factor(known) || is.character(known) || is.logical(known))) {
      return(known[0])
    }
    values <- as.character(unique(column))
    factor(character(), union(if (!fresh) levels(known), values[!is.na(values)]))
  })
  structure(new_table(stats::setNames(columns, names(like))), named = attr(like, "named"))
}

# A matrix of numbers and of levels from 1. A level that `like` lacks is missing.
concept_codes <- function(x, like, arg) {
  codes <- Map(x, like, names(like), f = function(column, known, name) {
    if (is.factor(known) && is.factor(column)) {
      match(levels(column), levels(known))[column]
    } else if (is.factor(known)) {
      match(column, levels(known))
    } else {
      gower_codes(column, known, name, arg)
    }
  })
  codes <- as.double(unlist(codes, use.names = FALSE))
  dim(codes) <- dim(x)
  codes
}

concept_columns <- function(like, acuity) {
  list(
    levels = unname(vapply(
      like,
      function(column) if (is.factor(column)) nlevels(column) else -1L,
      1L
    )),
    acuity = check_number(acuity, min = 1e-100),
    most_bytes = most_concept_bytes
  )
}
