#' Try a clustering method over a grid of parameters
#'
#' Runs any clustering function with each setting of its parameters, and finds the best by a
#' measure. A setting for which the measure is undefined, such as one that finds a single cluster,
#' gets `NA`.
#'
#' | `by` | Best is | See |
#' |---|---|---|
#' | `"silhouette"` | largest | [evaluate_silhouette()] |
#' | `"calinski_harabasz"` | largest | [evaluate_criterion()] |
#' | `"davies_bouldin"`, `"squares"` | smallest | [evaluate_criterion()] |
#' | `"ari"`, `"nmi"` | largest | [evaluate_agreement()] |
#'
#' Noise (label 0) counts as one more cluster, so that no setting wins by discarding the difficult
#' rows. A `metric` in `grid` or `...` goes to the silhouette too. Each different partition is
#' judged once.
#'
#' @param x The data, in a form that `method` and the measure take.
#' @param method A function of `x` and the parameters. It returns labels, or a list with them as
#'   `cluster`, as lode's and most other methods do.
#' @inheritParams sweep_learner
#' @param ... Further arguments of `method`, the same for all settings.
#' @param by A string from the table, or a function of `x` and a clustering that returns one number,
#'   larger for better.
#' @param truth A vector with the true label of each row, for `"ari"` and `"nmi"`.
#' @return A list of class `lode_sweep`, with the best clustering as `fit`; see [lode_sweep].
#' @concept Parameterwahl
#' @concept Silhouette-Koeffizient
#' @examples
#' set.seed(1)
#' x <- scale(faithful)
#' best <- sweep_clustering(x, cluster_kmeans, list(k = 2:6))
#' best
#' plot(best)
#'
#' cut_tree <- function(x, linkage, k) cutree(hclust(dist(x), linkage), k)
#' sweep_clustering(x, cut_tree, list(k = 2:4, linkage = c("single", "average")))$best
#' @export
sweep_clustering <- function(x, method, grid, ..., by = "silhouette", truth = NULL) {
  if (any(missing(x), missing(method)) || !is.function(method)) {
    stop_lode(
      "Give the data as {.arg x} and a function as {.arg method}, such as `cluster_kmeans`."
    )
  }
  grid <- as_settings(grid, ...names())
  judge <- clustering_judge(x, by, truth)
  larger <- is.function(by) || !by %in% c("davies_bouldin", "squares")
  report <- progress_reporter("Sweeping", environment())
  start <- proc.time()[["elapsed"]]
  count <- length(grid$settings)
  scores <- rep(NA_real_, count)
  clusters <- noise <- integer(count)
  best <- NULL
  for (i in seq_len(count)) {
    args <- c(grid$settings[[i]], list(...))
    delayedAssign("where", paste("with", setting_text(grid$table, i)))
    fit <- in_fold(call_with_data(method, list(quote(x)), args), "`method`", where)
    labels <- in_fold(flat_labels(fit), "`method`", where)
    scores[i] <- in_fold(judge(fit, labels, args[["metric"]]), "The measure", where)
    clusters[i] <- sum(labels$numbers != 0)
    noise[i] <- sum(labels$numbers[labels$codes] == 0)
    if (!is.na(scores[i]) && best_place(scores, larger) == i) {
      best <- fit
    }
    report(proc.time()[["elapsed"]] - start, i / count)
  }
  columns <- list(scores, clusters = clusters, noise = noise)
  names(columns)[1] <- if (is.function(by)) "score" else by
  new_sweep(grid, columns, larger, describe_judging(by, larger, noise), list(fit = best))
}

describe_judging <- function(by, larger, noise) {
  paste0(
    if (larger) "Larger" else "Smaller",
    " is better.",
    if (any(noise > 0) && !is.function(by)) " Noise counts as one more cluster in the measure."
  )
}

flat_labels <- function(fit) {
  labels <- if (is.list(fit)) {
    fit[["cluster"]] %||% fit[["clustering"]] %||% fit[["classification"]]
  } else {
    fit
  }
  if (is.null(labels)) {
    stop_lode(c(
      "It must return labels or a flat clustering, not {describe(fit)}.",
      i = "Wrap a hierarchical method in a function that cuts the tree."
    ))
  }
  as_labels(labels, length(labels))
}

# A function of a clustering, its labels and its metric that returns its measure.
clustering_judge <- function(x, by, truth) {
  if (!is.function(by)) {
    check_choice(
      by,
      c("silhouette", "calinski_harabasz", "davies_bouldin", "squares", "ari", "nmi")
    )
  }
  if (is.null(truth) == (!is.function(by) && by %in% c("ari", "nmi"))) {
    stop_lode("{.arg truth} and {.code by = \"ari\"} or {.code \"nmi\"} need each other.")
  }
  if (is.function(by)) {
    return(function(fit, labels, metric) check_own_score(by(x, fit)))
  }
  known <- new.env()
  function(fit, labels, metric) {
    codes <- labels$codes
    key <- rlang::hash(list(match(codes, unique(codes)), metric))
    if (is.null(known[[key]])) {
      assign(key, judge_partition(x, codes, by, truth, metric), known)
    }
    known[[key]]
  }
}

check_own_score <- function(score) {
  if (length(score) != 1 || !(is.numeric(score) || identical(score, NA))) {
    stop_lode("{.arg by} must return one number or NA, not {describe(score)}.")
  }
  as.double(score)
}

judge_partition <- function(x, codes, by, truth, metric) {
  switch(
    by,
    silhouette = if (max(codes) > 1) {
      mean(evaluate_silhouette(x, codes, metric = metric))
    } else {
      NA_real_
    },
    ari = ,
    nmi = evaluate_agreement(codes, as_labels(truth, length(codes), "truth")$codes)[[by]],
    squares = evaluate_criterion(x, codes)$cost,
    evaluate_criterion(x, codes)[[by]]
  )
}
