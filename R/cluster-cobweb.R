#' COBWEB: a tree of concepts
#'
#' Grows a hierarchy of clusters one row at a time. Each node is a *concept*: the frequencies of the
#' nominal values, and the means and standard deviations of the numeric ones, among its rows. A row
#' starts at the root, and at each node takes the move that gives the node's children the highest
#' [category utility][evaluate_utility]:
#' * `enter` the child that it fits best;
#' * `create` a child of its own;
#' * `merge` the two children that it fits best, and enter the result;
#' * `split` the best child into its children, and choose again.
#'
#' On a tie, the earlier move and the earlier child win. A leaf that a row reaches will `fork` into
#' its old content and the row, unless the utility of that is zero or below `cutoff`; then the row
#' will `stay` in it. The tree depends on the order of the rows.
#'
#' Numeric columns count in their own units, and differences well below `acuity` go unnoticed. Scale
#' them alike, and choose `acuity` near the spread that a cluster should have. The tree may take up
#' to 2 GB. Sorted rows give a poor tree: shuffle them.
#'
#' Pruning keeps the tree small. An inner node becomes a leaf again when no move reaches `cutoff`.
#' The root is never pruned, but takes no more children than could reach `cutoff` if each were
#' perfect; there is a warning if that stops a row. Without pruning, or with a `cutoff` of 0,
#' numeric rows grow long, useless chains, and time can rise with the square of the rows.
#'
#' @inheritSection evaluate_utility Conventions
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has the table `steps`, for up to 300 rows: for each `row`
#' and `depth` the utility of each possible move, the `move` taken, and the rows of the `best` and
#' the `second` child. At a leaf, `best` has the leaf's rows.
#'
#' @param x A data frame, matrix or vector with nominal and numeric columns; values may be missing.
#' @inheritParams evaluate_utility
#' @param cutoff A number: the least category utility for which a leaf forks.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param depth A whole number or `Inf`: the level of the tree whose nodes are the clusters. 1 takes
#'   the root's children, `Inf` the leaves.
#' @param prune `TRUE` or `FALSE`: whether `cutoff` also applies to inner nodes. `FALSE` is the
#'   algorithm of the lecture.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()].
#' @return A list of class `lode_cobweb`, with [methods][lode_cobweb] to print, plot, predict and
#'   add rows:
#' * `cluster`, `size`: each row's cluster from 1, and the rows in each.
#' * `utility`: the category utility of these clusters.
#' * `nodes`: a data frame with each node's `parent`, `depth` and `size`, parents first.
#' * `node`: the node of each cluster; `leaf`: that of each row.
#' @seealso `vignette("clustering-categories", package = "lode")`.
#' @concept Clusteranalyse
#' @concept inkrementelles Clustering
#' @concept konzeptuelles Clustering
#' @concept Kategorienützlichkeit
#' @examples
#' fit <- cluster_cobweb(weather_table[1:10, 1:4])
#' fit
#' fit <- update(fit, weather_table[11:14, ])
#' plot(fit)
#' predict(fit, data.frame(outlook = "sunny", temperature = NA, humidity = "high", windy = TRUE))
#' @export
cluster_cobweb <- function(
  x,
  acuity = 1,
  cutoff = 0.002,
  ...,
  depth = 1,
  prune = TRUE,
  trace = FALSE
) {
  check_dots_empty(...)
  x <- concept_rows(x)
  none <- integer()
  start <- list(
    tree = list(parents = none, sizes = none, counts = none, moments = double(), leaves = none),
    like = concept_levels(x, x, fresh = TRUE),
    acuity = acuity,
    cutoff = check_number(cutoff, min = 0),
    prune = check_flag(prune)
  )
  grow_cobweb(start, x, depth, trace, "x")
}

# Adds the rows `x`, all of whose levels are in `fit$like`.
grow_cobweb <- function(fit, x, depth, trace, arg) {
  depth <- check_count(depth, infinite = TRUE)
  before <- length(fit$tree$leaves)
  if (check_flag(trace)) {
    check_traceable(before + nrow(x), 300, "the number of rows")
  }
  labels <- if (!is.null(names(fit$cluster) %||% attr(x, "labels"))) {
    c(names(fit$cluster) %||% seq_len(before), attr(x, "labels") %||% (before + seq_len(nrow(x))))
  }
  raw <- call_core(
    core_cobweb,
    concept_columns(fit$like, fit$acuity),
    fit$tree,
    concept_codes(x, fit$like, arg),
    fit$cutoff,
    fit$prune,
    trace,
    label = "COBWEB",
    on_limit = too_many_concepts
  )
  tree <- raw$tree
  if (tree$crowded) {
    warn_lode(c(
      "The root had as many children as {.arg cutoff} allows, so some rows joined a poor one.",
      i = "Shuffle sorted rows, leave out identifiers, or raise {.arg acuity}."
    ))
  }
  nodes <- new_table(list(
    parent = c(NA, tree$parents[-1] + 1L),
    depth = tree$depths,
    size = tree$sizes
  ))
  # In preorder, the nodes below a cluster's own follow it.
  heads <- nodes$depth == depth | (nodes$depth < depth & !seq_len(nrow(nodes)) %in% nodes$parent)
  fit <- c(
    list(
      cluster = stats::setNames(cumsum(heads)[tree$leaves + 1L], labels),
      utility = (sum(tree$scores[heads]) - tree$scores[1]) / nodes$size[1] / sum(heads),
      nodes = nodes,
      node = which(heads),
      leaf = tree$leaves + 1L,
      depth = depth,
      tree = tree[names(fit$tree)]
    ),
    fit[c("like", "acuity", "cutoff", "prune")]
  )
  if (trace) {
    fit$trace <- cobweb_trace(raw$trace$steps, labels %||% seq_along(fit$cluster))
  }
  new_clustering(fit, "lode_cobweb", NULL)
}

cobweb_moves <- c("enter", "create", "merge", "split", "fork", "stay", "prune")

cobweb_trace <- function(steps, labels) {
  listed <- function(sets) vapply(sets, function(rows) toString(labels[rows]), "")
  utilities <- lapply(stats::setNames(nm = cobweb_moves[1:5]), function(move) {
    replace(as.double(steps[[move]]), is.na(steps[[move]]), NA)
  })
  table <- c(
    list(row = labels[steps$row], depth = as.integer(steps$depth)),
    utilities,
    list(move = cobweb_moves[steps$move], best = listed(steps$best), second = listed(steps$second))
  )
  new_trace(list(steps = new_table(table)), "lode_cobweb_trace", NULL)
}
