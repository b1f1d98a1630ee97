#' ROCK: clustering by links
#'
#' Clusters baskets and nominal tables. Two rows are *neighbours* if their similarity is at least
#' `theta`, and the *links* of two rows are their common neighbours. Starting from single rows, ROCK
#' merges the pair of clusters that is best linked, until `k` remain or none are linked.
#'
#' The *goodness* of a pair is the number of links between them, divided by the number to expect:
#' \eqn{(n_1 + n_2)^e - n_1^e - n_2^e}, with \eqn{e = 1 + 2 (1 - \theta) / (1 + \theta)}.
#'
#' Time grows with the square of the rows, and memory by 16 bytes for each pair of rows that has a
#' link. Beyond 125 million such pairs or a million rows, the job is refused: use `sample_size`.
#'
#' @section Conventions:
#' * A row is not its own neighbour.
#' * In a table, each value of a nominal column is an item, and so is `TRUE` or 1 in a binary one.
#'   Under Jaccard and Dice, a missing value is no item.
#' * Of equally good pairs, the one with the lowest first rows is merged.
#' * Clusters are numbered in the order of their first rows; with `sample_size`, in the sample.
#' * Rows that no chain of links connects are never merged. If that leaves more than `k` clusters,
#'   there is a warning.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables, for up to 300 rows:
#' * `merges`: at each `step`, the rows of the two clusters, their `links`, the `expected` links and
#'   the `goodness`.
#' * `links`: for each pair of rows that are neighbours or linked, their `similarity` and `links`.
#'
#' @param x Baskets, a list of sets, a table of nominal or binary columns, or a `dist` with values
#'   from 0 to 1.
#' @param k A whole number: how many clusters.
#' @param theta A number from 0 to below 1: the least similarity of neighbours.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param metric A string, or `NULL` for `"jaccard"`. `"dice"`, `"matching"`, `"cosine"`,
#'   `"correlation"` and `"gower"` serve too. The similarity is 1 minus the distance.
#' @param criterion A string: merge by `"goodness"`, or by the raw number of `"links"`.
#' @param min_size A whole number, or `NULL`. Smaller clusters are noise: merging ends at the last
#'   step that leaves `k` clusters of at least this many rows. The default is the rows (of the
#'   sample) over `20 * k`, rounded down but at least 1. With 1, as in the lecture, no merged row is
#'   noise, and on real data outliers often make up all clusters but one.
#' @param sample_size A whole number, or `NULL`. If given, a random sample of this many rows is
#'   clustered, and the others are placed as by `predict()`.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @return A list of class `lode_rock`, with [methods][lode_rock] to print, plot and predict:
#' * `cluster`: each row's cluster from 1, or 0 for noise; `size`: the rows in each.
#' * `sample`: the numbers of the rows that were merged; `neighbors`: how many each of these has.
#' * `merges`: a data frame with the `first` rows of two clusters, their `links` and `goodness`.
#' * `links`: the matrix of links between these rows, or between 300 of them.
#' @seealso `vignette("clustering-categories", package = "lode")`.
#' @concept Clusteranalyse
#' @concept Link-basiertes Clustering
#' @concept kategorische Attribute
#' @examples
#' baskets <- strsplit(c("abc", "abd", "acd", "bcd", "wxy", "wxz", "wyz", "xyz", "az"), "")
#' fit <- cluster_rock(baskets, k = 2, theta = 0.5, min_size = 2, trace = TRUE)
#' fit
#' trace_steps(fit)
#' plot(fit, type = "links")
#' predict(fit, list(c("a", "b", "c", "d")))
#' @export
cluster_rock <- function(
  x,
  k,
  theta = 0.5,
  ...,
  metric = NULL,
  criterion = "goodness",
  min_size = NULL,
  sample_size = NULL,
  trace = FALSE
) {
  check_dots_empty(...)
  space <- rock_space(x, metric)
  options <- list(
    k = check_count(k, max = space$size),
    theta = check_number(theta, 0, 1),
    goodness = check_choice(criterion, c("goodness", "links")) == 1,
    most_pairs = most_rock_pairs
  )
  if (theta > 1 - 1e-6) {
    stop_lode("{.arg theta} must be below 1, or no links are to be expected.")
  }
  rows <- rock_sample(space, sample_size, k)
  options$min_size <- check_count(min_size %||% max(1, length(rows) %/% (20 * k)), arg = "min_size")
  if (check_flag(trace)) {
    check_traceable(length(rows), 300, "the number of rows")
  }
  merged <- if (length(rows) < space$size) space_rows(space, rows) else space
  shown <- spread_rows(length(rows), 300)
  raw <- call_core(core_rock, merged, options, shown, label = "ROCK", on_limit = rock_too_large)
  labels <- space_labels(space)[rows[shown]]
  fit <- list(
    cluster = replace(integer(space$size), rows, raw$cluster),
    sample = rows,
    neighbors = raw$neighbors,
    merges = new_table(list(
      first = rows[raw$merges[, 1]],
      second = rows[raw$merges[, 2]],
      links = raw$merges[, 3],
      goodness = raw$merges[, 4]
    )),
    links = matrix(raw$links, length(shown), dimnames = list(labels, labels)),
    k = options$k,
    theta = options$theta,
    criterion = criterion,
    min_size = options$min_size,
    space = if (space$kind == "given") merged[c("kind", "metric")] else merged
  )
  if (length(rows) < space$size) {
    fit$cluster[-rows] <- rock_assign(fit, space_rows(space, seq_len(space$size)[-rows]))
  }
  if (trace) {
    fit$trace <- rock_trace(fit, merged)
  }
  warn_rock_count(max(raw$cluster), k, options$min_size)
  new_clustering(fit, "lode_rock", space)
}

most_rock_pairs <- 1.25e8

rock_space <- function(x, metric) {
  if (!missing(x) && inherits(x, "dist")) {
    space <- as_space(x, metric)
    if (max(0, space$x) > 1) {
      stop_lode("The distances in {.arg x} must be at most 1. Divide them by the largest.")
    }
    return(space)
  }
  metric <- as_metric(metric %||% "jaccard")
  bounded <- c("jaccard", "dice", "matching", "cosine", "correlation", "gower")
  check_choice(metric$name, bounded, "metric")
  metric$skip_missing <- metric$name %in% c("jaccard", "dice")
  as_space(x, metric)
}

rock_sample <- function(space, sample_size, k) {
  if (is.null(sample_size) || check_count(sample_size, min = k) >= space$size) {
    return(seq_len(space$size))
  }
  if (space$kind == "given") {
    stop_lode("{.arg sample_size} needs the data itself, not a {.cls dist}.")
  }
  sort(sample.int(space$size, sample_size))
}

rock_too_large <- function(unit) {
  stop_lode(
    c(
      if (unit == "rows") {
        "ROCK can merge at most a million rows."
      } else {
        "More than {big(most_rock_pairs)} pairs of rows are neighbours or linked."
      },
      i = "Cluster a sample with {.arg sample_size}, or raise {.arg theta}."
    ),
    class = "lode_error_limit"
  )
}

warn_rock_count <- function(found, k, min_size) {
  if (found > k) {
    warn_lode(c(
      "No links remain between {big(found)} clusters, so {.arg k} = {big(k)} was not reached.",
      i = "Lower {.arg theta}, or raise {.arg min_size} to set small groups aside."
    ))
  } else if (found < k) {
    warn_lode(c(
      "No step had more than {counted(found, 'cluster')} of at least {big(min_size)} rows.",
      i = "Lower {.arg min_size} or {.arg k}, or change {.arg theta}."
    ))
  }
}

rock_assign <- function(fit, queries) {
  labels <- unname(fit$cluster[fit$sample])
  call_core(
    core_rock_assign,
    fit$space,
    queries,
    labels,
    max(0L, labels),
    fit$theta,
    label = "ROCK"
  )
}
