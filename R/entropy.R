#' Entropy and information gain
#'
#' How much there is to learn about a variable, in bits, and how much of it another one tells.
#'
#' The entropy is \eqn{H(X) = -\sum p \log_2 p}{H(X) = -sum p log2 p} over the shares \eqn{p} of the
#' distinct values, with \eqn{0 \log 0 = 0}{0 log 0 = 0}. The joint entropy \eqn{H(X, Y)} is that of
#' the pairs of values, and the conditional entropy is
#' \eqn{H(Y \mid X) = H(X, Y) - H(X)}{H(Y | X) = H(X, Y) - H(X)}. The information gain, or mutual
#' information, is \eqn{H(Y) - H(Y \mid X)}{H(Y) - H(Y | X)}, and the gain ratio divides it by
#' \eqn{H(X)}.
#'
#' Every distinct value counts as a category, so the gain is that of a split with a branch for each.
#' For numbers and binary splits, see [find_splits()]. A missing value is an error; [addNA()] makes
#' it a category.
#'
#' @param x A vector of values. `entropy()` also takes a [table()] of counts. `information_gain()`
#'   also takes a data frame, and rates each column.
#' @param counts A numeric vector of counts or probabilities, in place of `x`.
#' @param ... Equally long vectors, or data frames of them.
#' @param given A vector as long as `x`, or a data frame of such.
#' @param class A vector with the class of each row, or the name of the column of `x` that has it.
#' @param ratio `TRUE` or `FALSE`: whether to return the gain ratio. It is 0 for a constant column.
#' @return A number. For a data frame, `information_gain()` returns a named vector.
#' @concept Entropie
#' @concept gemeinsame Entropie
#' @concept bedingte Entropie
#' @concept Informationsgewinn
#' @examples
#' entropy(weather_table$play)
#' entropy(counts = c(9, 5))
#' joint_entropy(weather_table$outlook, weather_table$play)
#' conditional_entropy(weather_table$play, given = weather_table$outlook)
#' information_gain(weather_table, "play")
#' @export
entropy <- function(x, counts = NULL) {
  if (missing(x) == is.null(counts)) {
    stop_lode("Give either the values {.arg x} or their {.arg counts}.")
  }
  if (is.null(counts) && !is.table(x)) {
    return(entropy_of_codes(category_codes(x, "x")))
  }
  counts <- counts %||% x
  if (!is.numeric(counts) || !isTRUE(all(counts >= 0) && sum(counts) > 0 && sum(counts) < Inf)) {
    stop_lode("{.arg counts} must be finite numbers, none negative and not all zero.")
  }
  entropy_of_counts(counts)
}

#' @rdname entropy
#' @export
joint_entropy <- function(...) entropy_of_codes(joint_codes(list(...), "..."))

#' @rdname entropy
#' @export
conditional_entropy <- function(x, given) {
  if (missing(x) || missing(given)) {
    stop_lode("Give {.arg x} and what is {.arg given}.")
  }
  given <- joint_codes(list(given), "given")
  max(0, entropy_of_codes(pair_codes(category_codes(x, "x"), given)) - entropy_of_codes(given))
}

#' @rdname entropy
#' @export
information_gain <- function(x, class, ratio = FALSE) {
  check_flag(ratio)
  rows <- classed_columns(x, class)
  y <- as.integer(rows$y)
  before <- entropy_of_codes(y)
  gains <- vapply(
    seq_along(rows$x),
    function(j) {
      codes <- category_codes(rows$x[[j]], names(rows$x)[j])
      own <- entropy_of_codes(codes)
      gain <- before + own - entropy_of_codes(pair_codes(codes, y))
      if (gain < 1e-14) {
        0
      } else if (ratio) {
        gain / own
      } else {
        gain
      }
    },
    1
  )
  if (is.null(dim(x))) gains else stats::setNames(gains, names(rows$x))
}

entropy_of_counts <- function(counts) {
  shares <- counts[counts > 0] / sum(counts)
  0 - sum(shares * log2(shares))
}

entropy_of_codes <- function(codes) entropy_of_counts(tabulate(codes))

# A number from 1 for each distinct value.
category_codes <- function(x, arg) {
  if (!is.atomic(x) || length(x) == 0 || NCOL(x) != 1) {
    stop_lode("{.arg {arg}} must be a vector with at least one value, not {describe(x)}.")
  }
  if (anyNA(unclass(x))) {
    stop_lode(c(
      "{.arg {arg}} is missing in {name_rows(is.na(x))}.",
      i = "Remove these rows, or make the missing values a category with {.fn addNA}."
    ))
  }
  if (is.factor(x)) as.integer(x) else match(x, unique(x))
}

pair_codes <- function(a, b) {
  if (length(a) != length(b)) {
    stop_lode("The vectors must be equally long, but have {length(a)} and {length(b)} values.")
  }
  pairs <- a + (b - 1) * max(a)
  if (max(pairs) <= length(pairs)) as.integer(pairs) else match(pairs, unique(pairs))
}

joint_codes <- function(parts, arg) {
  columns <- do.call(c, lapply(parts, function(x) if (is.data.frame(x)) as.list(x) else list(x)))
  if (length(columns) == 0) {
    stop_lode("{.arg {arg}} must hold at least one vector.")
  }
  Reduce(pair_codes, lapply(columns, category_codes, arg))
}

# The name of the column that `class` stands for, or NULL if it holds the classes themselves.
class_column <- function(table, class) {
  if (is.character(class) && length(class) == 1 && (nrow(table) != 1 || class %in% names(table))) {
    names(table)[find_column(class, names(table), "class")]
  }
}

# A factor without NA.
class_of_rows <- function(table, class) {
  name <- class_column(table, class)
  y <- if (is.null(name)) class else table[[name]]
  if (!is.atomic(y) || length(y) != nrow(table)) {
    stop_lode(c(
      "{.arg class} must have a class for each of the {nrow(table)} rows, but is {describe(y)}.",
      i = "It may also name a column of {.arg x}."
    ))
  }
  if (anyNA(unclass(y))) {
    stop_lode(c("{.arg class} is missing in {name_rows(is.na(y))}.", i = "Remove these rows."))
  }
  as_categories(y)
}

# The columns `x` of a table or vector, without that of the classes `y`.
classed_columns <- function(x, class) {
  if (missing(x) || missing(class)) {
    stop_lode("Give {.arg x} and the {.arg class} of each of its rows.")
  }
  table <- if (is.atomic(x) && length(dim(x)) < 2) {
    new_table(list(x = x))
  } else {
    as_feature_table(x, "x")
  }
  if (nrow(table) == 0) {
    stop_lode("{.arg x} has no rows.")
  }
  columns <- as.list(table)[!names(table) %in% class_column(table, class)]
  if (length(columns) == 0) {
    stop_lode("{.arg x} has no column besides the class.")
  }
  list(x = split_matrices(columns), y = class_of_rows(table, class))
}
