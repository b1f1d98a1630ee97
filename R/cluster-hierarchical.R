#' Agglomerative hierarchical clustering
#'
#' Starts with each row as a cluster, and merges the two nearest clusters until one is left. The
#' *linkage* says how near two clusters are. [plot()][lode_hierarchy] draws the merges as a
#' dendrogram, and [cut_hierarchy()] turns them into a flat clustering.
#'
#' Columns count in their own units. If those differ, standardise first with [scale()].
#'
#' @section Linkages:
#' | `linkage` | The distance between two clusters |
#' |---|---|
#' | `"single"` | The least distance between a row of one and a row of the other |
#' | `"complete"` | The greatest such distance |
#' | `"average"` | The mean of those distances (UPGMA) |
#' | `"weighted"` | The mean of the distances to the two parts of a cluster (WPGMA, McQuitty) |
#' | `"centroid"` | The distance between their means |
#' | `"median"` | As `"centroid"`, but a merge puts the centre midway between those of its parts |
#' | `"ward"` | `sqrt(2 * r)`, where `r` is the rise in the sum of squares (`"ward.D2"`) |
#' | `"neighbor"` | B-neighbour linkage, see below |
#' | `"rank"` | The least B for which a row of one is among the B nearest of a row of the other |
#'
#' Centroid, median and Ward linkage treat any distances as Euclidean. Give them plain distances,
#' not squared ones.
#'
#' B-neighbour linkage wants B close neighbours for every member. It takes the larger of the
#' single-link distance and the greatest distance from a row of the union to its B-th neighbour in
#' the union (its last, if there are fewer). B = 1 is single linkage, and B = n - 1 complete
#' linkage. In its rank variant, `height = B` gives the components of the graph that joins each row
#' to its B nearest, of which equally near ones count in the order of the rows.
#'
#' @section Conventions:
#' * Heights are plain distances, never squared.
#' * Centroid, median and B-neighbour linkage can merge *lower* than before. Such an inversion keeps
#'   its true `height`; plots and cuts use the greatest height so far.
#' * Of equally near pairs, the one whose first rows come first merges first. Single and rank
#'   linkage look at the two nearest rows instead, and prefer the pair whose later row comes first.
#'
#' @section Size:
#' Single linkage needs no distance matrix under any metric, nor do Ward, centroid and median
#' linkage from Euclidean points, and they serve 100,000 rows and more. Everything else stores 8
#' bytes for each pair and is refused beyond 63,246 rows (16 GB). B-neighbour and rank linkage take
#' up to 20,000 rows, `algorithm = "stepwise"` 2,000, and a trace 100. Rank linkage with a `height`
#' below 1,000 takes any number.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables. See [lode_hierarchy_trace] for its plots.
#' * `merges`: at each `step`, the `first` and `second` cluster, their `height` and joint `size`.
#' * `distances`: the `distance` of each pair of clusters before each `step`.
#'
#' @param x A matrix, data frame or vector with one observation a row; sets, as
#'   [distance_matrix()] takes them; or a `dist`.
#' @param linkage A string: see *Linkages*.
#' @param k A whole number, or `NULL`: stop when this many clusters are left.
#' @param height A number, or `NULL`: stop before the first merge above this height. With both `k`
#'   and `height`, the first that is reached ends the run.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param metric A string or the result of [define_metric()]. The default is Euclidean, and Jaccard
#'   for sets.
#' @param neighbors A whole number: the B of `linkage = "neighbor"`. The default is 2.
#' @param weights A numeric vector, or `NULL`: for each row, the positive number of copies that it
#'   stands for. It applies to average, centroid and Ward linkage.
#' @param algorithm A string. `"stepwise"` is the lecture's algorithm, which searches the whole
#'   distance matrix for every merge. `"auto"` finds the same merges much sooner, and is
#'   `"stepwise"` only for a trace.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @return A [hierarchy][lode_hierarchy], which is also a valid [stats::hclust()] result. With `k`
#'   or `height`, the flat clustering that [cut_hierarchy()] would give.
#' @seealso [cluster_diana()] and [cluster_monothetic()], which divide; [cluster_mst()];
#'   `vignette("clustering-hierarchies", package = "lode")`.
#' @concept hierarchisches Verfahren
#' @concept agglomerierendes Verfahren
#' @concept Minimum-Methode
#' @concept Maximum-Methode
#' @concept Mittelwertmodelle
#' @concept Nächste-Nachbarn-Verfahren
#' @concept Clusteranalyse
#' @examples
#' fit <- cluster_hierarchical(fruit_table, "complete")
#' fit
#' plot(fit, k = 3)
#' cluster_hierarchical(scale(faithful), "ward", k = 2)
#'
#' trace_steps(cluster_hierarchical(fruit_table[1:5, ], "single", trace = TRUE))
#' @export
cluster_hierarchical <- function(
  x,
  linkage = "average",
  k = NULL,
  height = NULL,
  ...,
  metric = NULL,
  neighbors = NULL,
  weights = NULL,
  algorithm = "auto",
  trace = FALSE
) {
  check_dots_empty(...)
  options <- list(linkage = check_choice(linkage, names(linkage_titles)))
  check_choice(algorithm, c("auto", "stepwise"))
  early <- !is.null(k) || !is.null(height)
  space <- as_space(x, metric, min_rows = if (early) 1 else 2)
  if (check_flag(trace)) {
    check_traceable(space$size, 100, "the number of rows")
  }
  options <- c(options, merge_stop(k, height, space$size))
  options$neighbors <- linkage_neighbors(neighbors, linkage)
  options["weights"] <- list(linkage_weights(weights, linkage, space$size))
  options$stepwise <- trace || algorithm == "stepwise"
  check_linkage_size(space, options)

  raw <- call_core(core_linkage, space, options, trace, label = "Merging")
  about <- describe_linkage(linkage, options, space)
  if (trace) {
    about$trace <- linkage_trace(raw, space, about)
  }
  if (early) new_cut(raw, length(raw$height), space, about) else new_hierarchy(raw, space, about)
}

# In the order of the core's enum.
linkage_titles <- c(
  single = "Single",
  complete = "Complete",
  average = "Average",
  weighted = "Weighted average",
  centroid = "Centroid",
  median = "Median",
  ward = "Ward",
  neighbor = "B-neighbour",
  rank = "Neighbour rank"
)

merge_stop <- function(k, height, rows, height_arg = "height") {
  list(
    k = check_count(k %||% 1, max = rows, arg = "k"),
    height = check_number(height %||% Inf, min = 0, infinite = TRUE, arg = height_arg)
  )
}

linkage_neighbors <- function(neighbors, linkage) {
  if (!is.null(neighbors) && linkage != "neighbor") {
    stop_lode(c(
      "{.arg neighbors} applies only to {.code linkage = \"neighbor\"}.",
      i = if (linkage == "rank") "Give the number of neighbours as {.arg height}."
    ))
  }
  check_count(neighbors %||% 2, arg = "neighbors")
}

linkage_weights <- function(weights, linkage, rows) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (!linkage %in% c("average", "centroid", "ward")) {
    stop_lode("{.arg weights} applies only to average, centroid and Ward linkage.")
  }
  if (!is.numeric(weights) || length(weights) != rows) {
    stop_lode("{.arg weights} must have a number for each of the {big(rows)} rows.")
  }
  bad <- which(is.na(weights) | weights < 1e-10 | weights > 1e10)
  if (length(bad) > 0) {
    stop_lode(
      "{.arg weights} must lie between 1e-10 and 1e10, but not so in rows {some(bad)}.",
      bad = bad
    )
  }
  as.double(weights)
}

linear_linkages <- paste(
  "Single linkage needs no matrix, nor do Ward, centroid and median linkage from Euclidean",
  "points. Or take a sample."
)

check_linkage_size <- function(space, options) {
  if (space$size <= 2000 || !call_core(core_linkage_stores_pairs, space, options)) {
    return(invisible())
  }
  check_pairs(choose(space$size, 2), linear_linkages)
  most <- if (options$stepwise) 2000 else 20000
  if (
    space$size > most && (options$stepwise || names(options$linkage) %in% c("neighbor", "rank"))
  ) {
    stop_lode(
      c(
        "{what} takes at most {big(most)} rows, but {.arg x} has {big(space$size)}.",
        i = if (options$stepwise) "Leave out {.arg algorithm}." else linear_linkages
      ),
      what = if (options$stepwise) "The stepwise algorithm" else "This linkage",
      class = "lode_error_limit"
    )
  }
}

# The fields that say how a hierarchy, or a cut of it, came about.
describe_linkage <- function(linkage, options, space) {
  geometric <- linkage %in% c("centroid", "median", "ward")
  list(
    linkage = linkage,
    title = paste0(
      linkage_titles[[linkage]],
      " linkage",
      if (linkage == "neighbor") paste0(" (B = ", big(options$neighbors), ")")
    ),
    conventions = paste0(
      upper_first(metric_title(space$metric)),
      if (geometric && space$metric$name != "euclidean") ", treated as Euclidean",
      if (!is.null(options$weights)) "; weighted rows",
      switch(
        linkage,
        ward = ". A height is the root of twice the rise in the sum of squares (ward.D2).",
        rank = ". A height is a number of neighbours.",
        ". Heights are plain distances."
      )
    )
  )
}
