#' Split rows for training and testing
#'
#' `split_folds()` deals the rows into `k` disjoint folds for cross-validation. `split_holdout()`
#' sets some rows aside for testing. Both draw at random, so call [set.seed()] first, and both
#' stratify: each part has nearly the same mix of `y` as the whole.
#'
#' The sizes of two folds differ by at most 1, overall and within each class. A holdout trains on
#' `round(train * n)` rows, and each class is within one row of its share. Whole numbers with up to
#' 50 different values count as classes; other numbers are stratified by their deciles.
#'
#' @param y A vector with the class or the numeric response of each row. Give a data frame, a matrix
#'   or the number of rows to split without strata.
#' @param k A whole number: how many folds. The number of rows gives leave-one-out.
#' @param train A number between 0 and 1: the share of the rows to train on.
#' @param ... Must be empty.
#' @param repeats A whole number: how many independent splits to draw.
#' @param stratify `TRUE` or `FALSE`.
#' @return `split_folds()` returns an integer vector with the fold of each row, and
#'   `split_holdout()` a logical vector that is `TRUE` for the training rows. With several
#'   `repeats` the result is a matrix with a column for each. All of these can be the `folds` of
#'   [cross_validate()].
#' @concept Kreuzvalidierung
#' @concept Stratifizierung
#' @concept Trainingsdaten
#' @concept Testdaten
#' @examples
#' set.seed(1)
#' table(fold = split_folds(iris$Species, k = 5), iris$Species)
#'
#' train <- split_holdout(iris$Species, train = 0.7)
#' table(iris$Species[train])
#' table(iris$Species[!train])
#' @export
split_folds <- function(y, k = 10, ..., repeats = 1, stratify = TRUE) {
  check_dots_empty(...)
  strata <- split_strata(y, check_flag(stratify))
  rows <- length(strata$codes)
  k <- check_count(k, min = 2)
  if (k > rows) {
    stop_lode("{counted(rows, 'row')} cannot fill {big(k)} folds. Ask for at most {big(rows)}.")
  }
  # The round of folds runs on from one stratum to the next, which balances the folds' sizes.
  repeat_split(repeats, rows, function() deal_to_strata(strata, rep_len(sample.int(k), rows)))
}

#' @rdname split_folds
#' @export
split_holdout <- function(y, train = 2 / 3, ..., repeats = 1, stratify = TRUE) {
  check_dots_empty(...)
  strata <- split_strata(y, check_flag(stratify))
  rows <- length(strata$codes)
  wanted <- round(check_number(train, 0, 1) * rows)
  if (wanted < 1 || wanted == rows) {
    stop_lode(
      "With {.code train = {train}}, none of the {big(rows)} rows is left to {job} on.",
      job = if (wanted < 1) "train" else "test"
    )
  }
  repeat_split(repeats, rows, function() draw_from_strata(strata, wanted))
}

# The `codes` of the rows' strata, and their `count`.
split_strata <- function(y, stratify) {
  if (missing(y)) {
    stop_lode("{.arg y} is missing.")
  }
  counts_rows <- is.numeric(y) && length(y) == 1
  rows <- if (counts_rows) check_count(y, min = 2) else NROW(y)
  if (rows < 2) {
    stop_lode("A split needs at least 2 rows, but {.arg y} has {rows}.")
  }
  if (counts_rows || !stratify || length(dim(y)) == 2) {
    return(list(codes = rep.int(1L, rows), count = 1L))
  }
  labels <- as_labels(if (is.numeric(y)) numeric_strata(y) else y, rows, "y")
  list(codes = labels$codes, count = length(labels$numbers))
}

numeric_strata <- function(y) {
  seen <- y[spread_rows(length(y), 10000)]
  if (anyNA(y) || (all(seen == trunc(seen)) && length(unique(seen)) <= 50)) {
    return(y)
  }
  findInterval(y, stats::quantile(seen, 1:9 / 10, names = FALSE, type = 1), left.open = TRUE)
}

deal_to_strata <- function(strata, deck) {
  call_core(core_deal_within_strata, strata$codes, strata$count, deck, draw_seed())
}

# Marks `wanted` rows. Places that rounding leaves go to the strata with the largest remainders.
draw_from_strata <- function(strata, wanted) {
  sizes <- tabulate(strata$codes, strata$count)
  due <- sizes * as.double(wanted) / sum(sizes)
  taken <- floor(due)
  favoured <- order(taken - due, stats::runif(strata$count))[seq_len(wanted - sum(taken))]
  taken[favoured] <- taken[favoured] + 1
  deal_to_strata(strata, rep.int(rep.int(1:0, strata$count), rbind(taken, sizes - taken))) == 1L
}

repeat_split <- function(repeats, rows, draw) {
  repeats <- check_count(repeats)
  if (repeats == 1) {
    return(draw())
  }
  if (repeats * rows > .Machine$integer.max) {
    stop_lode(
      "{big(repeats)} splits of {big(rows)} rows are too many to hold. Lower {.arg repeats}.",
      class = "lode_error_limit"
    )
  }
  replicate(repeats, draw())
}

# The `test` rows of each split, its `repetition` and `fold`, and the `kind` of all in words. The
# other rows train.
as_splits <- function(folds, repeats, truth) {
  rows <- length(truth)
  drawn <- is.numeric(folds) && length(folds) == 1
  if (check_count(repeats) > 1 && !drawn) {
    stop_lode("{.arg repeats} needs folds that are drawn at random: give a number as {.arg folds}.")
  }
  if (drawn) {
    folds <- draw_splits(folds, repeats, truth)
  } else if (identical(folds, "loo")) {
    folds <- seq_len(rows)
  }
  if (!is.atomic(folds) || NROW(folds) != rows || NCOL(folds) == 0) {
    stop_lode(c(
      "{.arg folds} must be a number, \"loo\", or the fold of each of the {big(rows)} rows.",
      i = "It is {describe(folds)}."
    ))
  }
  parts <- lapply(seq_len(NCOL(folds)), function(j) {
    test_rows_by_fold(if (is.matrix(folds)) folds[, j] else folds)
  })
  list(
    test = unname(do.call(c, parts)),
    repetition = rep(seq_along(parts), lengths(parts)),
    fold = unlist(lapply(parts, attr, "fold")),
    kind = describe_splits(lengths(parts), rows, drawn)
  )
}

draw_splits <- function(folds, repeats, truth) {
  if (length(truth) < 2) {
    stop_lode("{.arg data} must have at least 2 rows.")
  }
  if (isTRUE(folds > 0 && folds < 1)) {
    split_holdout(truth, folds, repeats = repeats)
  } else {
    split_folds(truth, check_count(folds, min = 2), repeats = repeats)
  }
}

test_rows_by_fold <- function(folds) {
  labels <- as_labels(folds, length(folds), "folds")
  if (length(labels$numbers) < 2) {
    stop_lode("{.arg folds} must leave some rows to train on and some to test on.")
  }
  if (is.logical(folds)) {
    return(structure(list(which(!unname(folds))), fold = 1L))
  }
  tests <- split(seq_along(folds), new_factor(labels$codes, label_text(labels)))
  structure(tests, fold = labels$names %||% as.integer(labels$numbers))
}

describe_splits <- function(counts, rows, drawn) {
  kind <- if (counts[1] == rows) {
    "leave-one-out"
  } else if (counts[1] == 1) {
    "holdout"
  } else {
    paste0(counts[1], "-fold cross-validation")
  }
  paste0(
    if (drawn && counts[1] < rows) "stratified ",
    kind,
    if (length(counts) > 1) paste(", repeated", length(counts), "times")
  )
}
