#' Cluster the sessions of a web site
#'
#' Groups sessions that take similar paths. The methods differ in what they call similar: the time
#' in each section, the order of the pages, or both.
#'
#' @section Methods on vectors:
#' These take time and memory in proportion to the number of sessions.
#' * `"path"` (after Shahabi and others, 1997) runs k-means on the
#'   [sub-path vectors][session_features], scaled to length 1. They stay sparse. A session without
#'   any time stays unassigned. Settings: `max_length`, `value`, `starts` (10, but fewer on large
#'   data) and `max_iter` (300).
#' * `"generalized"` (after Fu, Sandhu and Shih, 1999) adds up a session's seconds in each section,
#'   and runs [cluster_birch()]. Settings: `value`, as in [session_features()]; `normalize`
#'   (`TRUE`), which turns the sums into shares, so that long and short sessions can meet; and
#'   `threshold`. The shares are this package's own, and so is the default threshold: a tenth of the
#'   radius of all vectors, halved until it leaves `k` subclusters. Any threshold rises if there
#'   would be more than 2,000 subclusters, or 30 times `k` if that is more.
#' * `"hybrid"` (after Wang, Makaroff and Edwards, 2004; the steps are this package's own) cuts the
#'   [minimum spanning tree][cluster_mst] of `sample_size` (2,000) sessions into `k` pieces, and
#'   starts [k-means][cluster_kmeans] on all sessions from their means.
#'   Settings: `features`, which is `"categories"` (requests in each section), `"transitions"`
#'   (steps from section to section) or `"resources"` (requests, and bytes and duration if known);
#'   `normalize`, as above (`TRUE`, except for resources); `scale`, for z-scores (`TRUE` without
#'   `normalize`); `min_size` (see *Outliers*); and `max_iter` (100).
#'
#' The last two work on sections, at `level = 1` unless told otherwise. They refuse more than 2e8
#' sessions times sections, as `"path"` refuses more than 1e8 clusters times sub-paths.
#'
#' @section Methods on distances:
#' These take the settings of [session_distances()], which defines them and names their sources.
#' * `"alignment"`, `"sam"`, `"lcs"` and `"content"` have the setting `algorithm`: the
#'   [linkage][cluster_hierarchical] `"average"`, `"complete"` or `"ward"`, or
#'   [`"medoids"`][cluster_medoids]. The default is average linkage for the first, Ward's for the
#'   next two, and medoids for the last. Here `normalize` is `TRUE` by default, since otherwise the
#'   clusters mostly tell long sessions from short ones.
#' * `"weighted_lcs"` joins the sessions whose similarity is at least `threshold` (0.1), and cuts
#'   this graph into `k` parts so that the cut edges weigh little. No part is more than `imbalance`
#'   (0.2, a share) above the mean size. A session without an edge stays unassigned. The graph may
#'   have 2e7 edges. The partitioner is this package's own, in place of METIS.
#'
#' They cluster at most `sample_size` sessions: by default 5,000, and 2,000 for the graph. A linkage
#' counts identical sessions once. If there are more, they cluster a random sample, assign the
#' others as [predict()][lode_session_clusters] does, and `print()` says so. `sample_size = Inf`
#' clusters all, within the limits.
#'
#' @section Outliers:
#' The top branches of a hierarchy or a spanning tree are often odd sessions. So a linkage and
#' `"hybrid"` cut at the highest place that leaves `k` branches of at least `min_size` sessions, and
#' the sessions of smaller branches join the nearest cluster. This rule is the package's own. The
#' default is a fifth of the mean size of a cluster (in the sample), halved until there is such a
#' cut. `min_size = 1` gives the plain cut.
#'
#' @inheritParams session_features
#' @param k A whole number: how many clusters.
#' @param method A string: one of the methods below.
#' @param ... The method's settings, by name. All methods have `level` and `categories`, which
#'   replace the pages as [generalize_pages()] does.
#' @return A [flat clustering][lode_clustering] of class `lode_session_clusters`, with
#'   [methods][lode_session_clusters] to print, plot and predict:
#' * `cluster`: each session's cluster from 1, or 0 if it is unassigned; `size`: their counts.
#' * `paths`: a data frame of each cluster's typical paths.
#' * `centers`, for the methods on vectors: a matrix of the clusters' centres. Those of `"hybrid"`
#'   are in the units of the data.
#' * `medoids`, for that algorithm: the places of these sessions.
#' * `sample`: the places of the sessions that were clustered, if not all were.
#' @seealso `vignette("web-sessions", package = "lode")`.
#' @concept Clusteranalyse
#' @concept Sitzung
#' @concept Navigationspfad
#' @examples
#' sessions <- strsplit(c("ABC", "ABCC", "ABD", "XYZ", "XYYZ", "AXYZ"), "")
#' set.seed(1)
#' fit <- cluster_sessions(sessions, k = 2)
#' fit
#' predict(fit, list(c("Y", "Z")))
#'
#' cluster_sessions(sessions, k = 2, "sam", reorder = 1)$cluster
#' @export
cluster_sessions <- function(x, k, method = "path", ...) {
  defaults <- session_methods()
  check_choice(method, names(defaults))
  settings <- session_settings(list(...), defaults[[method]], method)
  views <- as_visits(x)
  if (check_count(k) > length(views$ids)) {
    stop_lode(
      "{.arg k} is {big(k)}, but {.arg x} has only {counted(length(views$ids), 'session')}."
    )
  }
  settings <- complete_session_settings(settings, method, views)
  visits <- concept_visits(views, method, settings)
  fit <- switch(
    method,
    path = cluster_path_vectors(visits, k, settings),
    generalized = cluster_generalized(visits, k, settings),
    hybrid = cluster_hybrid(visits, k, settings),
    cluster_path_space(visits, k, method, settings)
  )
  fit$cluster <- stats::setNames(fit$cluster, value_labels(visits$ids))
  fit$ids <- if (is.numeric(visits$ids)) visits$ids
  fit$size <- tabulate(fit$cluster, k)
  fit$method <- method
  fit$settings <- settings[names(settings) != "content"]
  fit$paths <- typical_paths(visits, fit$cluster, k)
  fit$mean_views <- cluster_view_counts(views, fit$cluster, k) / fit$size
  new_clustering(fit, "lode_session_clusters", NULL)
}

# The settings of each method, with their defaults.
session_methods <- function() {
  by_distance <- function(method, algorithm, ...) {
    own <- list(algorithm = algorithm, sample_size = 5000, min_size = NULL, ...)
    utils::modifyList(session_measures[[method]], own, keep.null = TRUE)
  }
  list(
    path = c(session_measures$path, list(starts = NULL, max_iter = 300)),
    generalized = list(value = NULL, normalize = TRUE, threshold = NULL),
    hybrid = list(
      features = "categories",
      normalize = NULL,
      scale = NULL,
      sample_size = 2000,
      min_size = NULL,
      max_iter = 100
    ),
    alignment = by_distance("alignment", "average"),
    sam = by_distance("sam", "ward", normalize = TRUE),
    lcs = by_distance("lcs", "ward", normalize = TRUE),
    content = by_distance("content", "medoids"),
    weighted_lcs = list(threshold = 0.1, imbalance = 0.2, sample_size = 2000)
  )
}

# The defaults that depend on the data or on other settings.
complete_session_settings <- function(settings, method, visits) {
  if (method %in% c("generalized", "hybrid") && is.null(settings$categories)) {
    settings$level <- settings$level %||% 1
  }
  if ("value" %in% names(settings)) {
    settings$value <- settings$value %||% if (is.null(visits$dwell)) "count" else "dwell"
  }
  if (method == "hybrid") {
    settings$normalize <- settings$normalize %||% !identical(settings$features, "resources")
    settings$scale <- settings$scale %||% !isTRUE(settings$normalize)
  }
  settings
}

cluster_view_counts <- function(visits, cluster, k) {
  tabulate(rep.int(unname(cluster), diff(visits$offsets)), k)
}

sample_sessions <- function(n, k, sample_size) {
  size <- check_count(sample_size, min = k, infinite = TRUE)
  if (n <= size) seq_len(n) else sort(sample.int(n, size))
}

check_enough_sessions <- function(distinct, k, sampled = FALSE) {
  if (distinct < k) {
    stop_lode(c(
      paste(
        if (sampled) "The sample has" else "{.arg x} has",
        "only {counted(distinct, 'session')} that this method tells apart,",
        "too few for {big(k)} clusters."
      ),
      i = if (sampled) {
        "Lower {.arg k}, or raise {.arg sample_size}."
      } else {
        "Lower {.arg k}, or use finer pages (see {.arg level})."
      }
    ))
  }
}
