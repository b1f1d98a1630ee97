#' BIRCH clustering
#'
#' Summarises the rows in one scan as small subclusters, each kept only as its
#' [clustering feature][cluster_features] in a balanced tree, and then groups the subclusters into
#' `k` clusters. It suits many rows in compact groups, and rows that arrive over time:
#' [update()][lode_birch] adds more.
#'
#' Columns count in their own units. If those differ, standardise first with [scale()]. The result
#' depends on the order of the rows, but not on a seed.
#'
#' @section The CF-tree:
#' 1. A row descends from the root to the entry with the nearest centroid, the first on a tie.
#' 2. The leaf entry that it reaches absorbs it if its radius (or diameter) is then at most
#'    `threshold`. Otherwise the row opens a new entry in that leaf.
#' 3. A node with too many entries splits: its farthest two become seeds, and each other entry joins
#'    the nearer seed that has room. This can go on up to the root, which then gets a new parent.
#' 4. Merge refinement: in the node where splitting stops, the two closest children are merged,
#'    unless they are the pair just split. If they do not fit into one node, they are split anew.
#' 5. Whenever there are more than `max_subclusters` leaf entries, the threshold is raised so that
#'    about a third of them could join a neighbour, and a new tree is built from those entries.
#'
#' @section The clusters:
#' With `k`, the subclusters are merged by Ward's method, weighted by their sizes, and the result is
#' improved by up to 100 rounds of weighted k-means. Without it, each subcluster is a cluster. A
#' second scan then gives each row to the nearest cluster centre. That need not be the cluster of
#' the subcluster that once absorbed it, and a cluster can end up without rows.
#'
#' @section Steps:
#' With `trace = TRUE`, for up to 200 rows in 50 columns, [trace_steps()] has these tables. See
#' [lode_birch_trace] to print and plot them.
#' * `insertions`: each row's `distance` to the leaf entry that it reached, the `radius` or
#'   `diameter` that their union has, the `threshold`, and whether it was `absorbed`.
#' * `events`: what followed (`"split"`, `"new root"`, `"merge"`, `"resplit"` or `"rebuild"`), and
#'   the `level` of the nodes concerned, where the root has 1.
#' * `trees`: all entries after each `step`, with their `node`, `level`, `child` node and feature.
#'
#' @inheritParams cluster_kmeans
#' @param k A whole number: how many clusters. `NULL` keeps the subclusters.
#' @param threshold A number: the largest radius or diameter of a subcluster, in the units of `x`.
#'   With `NULL` it starts at 0 and rises as far as `max_subclusters` demands.
#' @param branching,leaf_size Whole numbers from 2 to 10,000: the most entries of an inner node, and
#'   of a leaf.
#' @param max_subclusters A whole number or `Inf`: the memory budget of the tree. A subcluster takes
#'   about 16 bytes for each column and 50 more. With a `threshold` the default is `Inf`. Otherwise
#'   it is 2,000 or 30 times `k`, whichever is more; and without `k`, twice the root of the number
#'   of rows, up to 2,000.
#' @param criterion A string: whether the threshold bounds the `"radius"` or the `"diameter"`.
#' @param refine `TRUE` or `FALSE`: whether to do merge refinement.
#' @return A list of class `lode_birch`, with [methods][lode_birch] to print, plot, predict and add
#'   rows:
#' * `cluster`, `size`: each row's cluster, and the number of rows in each.
#' * `centers`: the centroid of each cluster's subclusters.
#' * `subcluster`: for each row, the leaf entry that holds it. [cluster_features()] lists them.
#' * `subcluster_cluster`: the cluster of each subcluster.
#' * `threshold`, `rebuilds`: the final threshold, and how often it was raised.
#' * `tree`: the CF-tree, level by level: the `sizes` of its nodes, and their `entries`.
#' @seealso `vignette("birch", package = "lode")`.
#' @concept Clusteranalyse
#' @concept CF-Baum
#' @concept Elementarcluster
#' @concept inkrementelles Clustering
#' @examples
#' fit <- cluster_birch(fruit_table, k = 3, threshold = 1.5, branching = 3)
#' fit
#' cluster_features(fit)
#' plot(fit, type = "tree")
#' @export
cluster_birch <- function(
  x,
  k = NULL,
  threshold = NULL,
  ...,
  branching = 50,
  leaf_size = branching,
  max_subclusters = NULL,
  criterion = "radius",
  refine = TRUE,
  trace = FALSE
) {
  check_dots_empty(...)
  x <- as_points(x)
  rules <- list(
    threshold = check_number(threshold %||% 0, min = 0, arg = "threshold"),
    criterion = names(check_choice(criterion, c("radius", "diameter"))),
    branching = check_number(branching, 2, 10000, whole = TRUE),
    leaf_size = check_number(leaf_size, 2, 10000, whole = TRUE),
    refine = check_flag(refine),
    max_subclusters = if (is.null(threshold)) 1 else Inf,
    own_budget = is.null(threshold)
  )
  if (!is.null(k)) {
    check_distinct(x, check_count(k))
  }
  if (check_flag(trace)) {
    check_traceable(nrow(x), 200, "the number of rows")
    check_traceable(ncol(x), 50, "the number of columns")
  }
  entries <- list(n = double(), spread = double(), centroids = x[0, , drop = FALSE])
  empty <- c(rules, list(tree = list(sizes = integer(), entries = entries), rebuilds = 0L))
  new_clustering(grow_birch(empty, x, k, max_subclusters, trace), "lode_birch", x)
}

birch_rules <- c(
  "threshold",
  "criterion",
  "branching",
  "leaf_size",
  "refine",
  "max_subclusters",
  "own_budget"
)

# The fields of `fit` after the rows `x` have been added.
grow_birch <- function(fit, x, k, max_subclusters, traced = FALSE) {
  k <- if (!is.null(k)) check_count(k)
  rules <- birch_budget(fit[birch_rules], max_subclusters, length(fit$subcluster) + nrow(x), k)
  raw <- call_core(core_birch, x, fit$tree$sizes, fit$tree$entries, rules, traced, label = "BIRCH")
  colnames(raw$entries$centroids) <- colnames(fit$tree$entries$centroids)
  tree <- raw[c("sizes", "entries")]
  rules$threshold <- raw$threshold
  groups <- group_subclusters(cf_leaves(tree), k, rules)

  earlier <- raw$earlier[fit$subcluster]
  fresh <- nearest_birch_center(x, groups$centers)
  cluster <- if (length(earlier) > 0) c(groups$cluster[earlier], fresh) else fresh
  grown <- list(
    cluster = cluster,
    size = tabulate(cluster, nrow(groups$centers)),
    centers = groups$centers,
    k = k,
    subcluster = if (length(earlier) > 0) c(earlier, raw$rows) else raw$rows,
    subcluster_cluster = groups$cluster,
    earlier_rows = length(earlier),
    rebuilds = fit$rebuilds + raw$rebuilds,
    tree = tree
  )
  c(grown, rules, if (traced) list(trace = birch_trace(raw$trace, x, rules)))
}

# A budget that the user did not set (`own_budget`) grows with the job.
birch_budget <- function(rules, max_subclusters, rows, k) {
  if (!is.null(max_subclusters)) {
    rules$max_subclusters <- check_count(max_subclusters, k %||% 1, infinite = TRUE)
    rules$own_budget <- FALSE
  } else if (isTRUE(rules$own_budget)) {
    wanted <- if (is.null(k)) min(2000, ceiling(2 * sqrt(rows))) else max(2000, 30 * k)
    rules$max_subclusters <- max(rules$max_subclusters, wanted)
  }
  rules
}

# The entries of inner nodes come first, one for each node but the root.
cf_leaves <- function(tree) {
  feature_subset(tree$entries, seq_along(tree$entries$n) >= length(tree$sizes))
}

group_subclusters <- function(leaves, k, rules) {
  count <- length(leaves$n)
  if (isTRUE(k > count)) {
    stop_lode(
      class = "lode_error_subclusters",
      c(
        paste(
          "The threshold {short(rules$threshold)} leaves only {counted(count, 'subcluster')},",
          "too few for {big(k)} clusters."
        ),
        i = if (rules$threshold > 0) {
          "Lower {.arg threshold} or {.arg k}, or raise {.arg max_subclusters}."
        } else {
          "There are no more distinct rows. Lower {.arg k}."
        }
      )
    )
  }
  groups <- if (isTRUE(k < count)) {
    call_core(core_group_features, leaves, k, label = "Grouping subclusters")
  } else {
    list(centers = leaves$centroids, cluster = seq_len(count))
  }
  dimnames(groups$centers) <- list(seq_len(k %||% count), colnames(leaves$centroids))
  groups
}

nearest_birch_center <- function(x, centers) {
  if (nrow(x) == 0) {
    return(integer())
  }
  # Among thousands of centres, a search tree beats comparing each row with all.
  if (nrow(centers) > 1000 + 100 * 2^ncol(x) && nrow(x) <= most_neighbors) {
    return(as.vector(find_nearest(unname(centers), unname(x), k = 1)$index))
  }
  call_core(core_nearest_center, x, centers, check_choice("euclidean", metrics), label = "Labels")
}
