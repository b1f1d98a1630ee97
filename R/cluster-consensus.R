#' The consensus of several clusterings
#'
#' Combines clusterings of the same rows, the *members*, into one. Their labels need not match, nor
#' their numbers of clusters. Each cluster of each member is a *hyperedge* that joins its rows; a
#' row that a member calls noise (0, also as text) or leaves out (`NA`) is in none of that member's.
#'
#' * `"mcla"` (meta-clustering) groups the hyperedges into `k` by average linkage on their Jaccard
#'   distances. A row's strength in a group is the share of the group's hyperedges that hold it, and
#'   it joins its strongest group, the first on a tie. A group that wins no row gives no cluster, so
#'   there may be fewer than `k`. It suits members with about `k` clusters of some size: a tiny
#'   cluster resembles no other, and can take a group for itself. It takes at most 20,000
#'   hyperedges.
#' * `"hgpa"` (hypergraph partitioning) splits the rows into `k` parts that cut few hyperedges, none
#'   with more than `(1 + imbalance) * n / k` rows, rounded up. It thus suits clusters of about
#'   equal size only. The search is a heuristic. Among equal cuts, as when the members disagree so
#'   much that all hyperedges are cut, it prefers the one that separates fewer pairs within them.
#'
#' A row that is in no hyperedge gets the cluster 0, and does not count in `n`. Clusters are
#' numbered in the order of their first rows.
#'
#' @param x The members: a matrix or data frame with a column of labels for each, or a list of label
#'   vectors or flat clusterings.
#' @param k A whole number: how many clusters.
#' @param consensus A string: `"mcla"` or `"hgpa"`.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param imbalance A number, for `"hgpa"`: by what share a part may exceed the mean size. The
#'   default is 0.05.
#' @param starts A whole number, for `"hgpa"`: how many searches to run. The default falls from 20
#'   on small data to 2 on large data.
#' @return A [flat clustering][lode_clustering] of class `lode_ensemble`, with
#'   [methods][lode_ensemble] to print and plot:
#' * `cluster`: each row's cluster, from 1, or 0; `size`: the number of rows of each cluster.
#' * `labels`: an integer matrix with a column for each member, its clusters numbered from 1, and 0
#'   where it has none.
#' * `agreement`: each member's normalised mutual information with the consensus, over the rows that
#'   it labels, as [evaluate_agreement()] computes it.
#' * `confidence`, for `"mcla"`: the winning group's share of each row's strengths.
#' * `cut`, for `"hgpa"`: the number of hyperedges that were cut.
#' @seealso [cluster_ensemble()], which also makes the members.
#' @concept Cluster-Ensemble
#' @concept Konsens
#' @concept Hypergraph-Partitionierung
#' @concept Meta-Clustering
#' @examples
#' members <- cbind(
#'   c(1, 1, 1, 2, 2, 3, 3),
#'   c(2, 2, 2, 3, 3, 1, 1),
#'   c(1, 1, 2, 2, 3, 3, 3),
#'   c(1, 2, NA, 1, 2, NA, NA)
#' )
#' fit <- cluster_consensus(members, k = 3)
#' fit
#' plot(fit)
#' cluster_consensus(members, k = 3, consensus = "hgpa")$cluster
#' @export
cluster_consensus <- function(x, k, consensus = "mcla", ..., imbalance = NULL, starts = NULL) {
  check_dots_empty(...)
  labels <- as_member_labels(x)
  options <- consensus_options(k, consensus, imbalance, starts)
  new_clustering(find_consensus(labels, options), "lode_ensemble", NULL)
}

consensus_options <- function(k, consensus, imbalance, starts) {
  check_choice(consensus, c("mcla", "hgpa"))
  if (consensus == "mcla" && length(c(imbalance, starts)) > 0) {
    stop_lode("{.arg imbalance} and {.arg starts} apply only to {.code consensus = \"hgpa\"}.")
  }
  list(
    k = check_count(k),
    consensus = consensus,
    imbalance = check_number(imbalance %||% 0.05, min = 0, arg = "imbalance"),
    starts = if (!is.null(starts)) check_count(starts, max = 1e6)
  )
}

as_member_labels <- function(x) {
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  rows <- if (is.data.frame(x)) row.names(x)[.row_names_info(x) > 0] else rownames(x)
  if (is.matrix(x)) {
    x <- stats::setNames(lapply(seq_len(ncol(x)), function(j) x[, j]), colnames(x))
  }
  if (!is.list(x) || length(x) == 0 || (is.object(x) && !is.data.frame(x))) {
    stop_lode("{.arg x} must be a matrix, data frame or list of clusterings, not {describe(x)}.")
  }
  first <- member_vector(x[[1]])
  codes <- Map(member_codes, x, length(first), paste("Member", seq_along(x)))
  labels <- matrix(unlist(codes, use.names = FALSE), ncol = length(x))
  dimnames(labels) <- list(if (length(rows) > 0) rows else names(first), names(x))
  labels
}

member_vector <- function(x) if (is.list(x)) x[["cluster"]] %||% x[["clustering"]] else x

# A member's clusters from 1, without gaps, and 0 for noise and missing labels.
member_codes <- function(member, rows, who) {
  labels <- member_vector(member)
  if (is.null(labels) || !is.atomic(labels) || length(labels) != rows) {
    stop_lode(
      "{who} must be a flat clustering or {big(rows)} labels, but is {given}.",
      given = describe(labels %||% member)
    )
  }
  number_member_labels(labels, rows)
}

number_member_labels <- function(labels, rows) {
  if (is.integer(labels) && rows > 0 && isTRUE(min(labels) >= 0 && max(labels) <= rows)) {
    return(c(0L, cumsum(tabulate(labels, max(labels)) > 0))[labels + 1L])
  }
  known <- has_label(labels) & (is.logical(labels) | labels != 0)
  replace(integer(rows), known, as_labels(labels[known], sum(known))$codes)
}

# The fields of the result, from the matrix of as_member_labels().
find_consensus <- function(labels, options) {
  members <- lapply(seq_len(ncol(labels)), function(j) unname(labels[, j]))
  clusters <- vapply(members, function(own) max(0L, own), 1L)
  if (sum(clusters) == 0) {
    stop_lode("No member puts any row into a cluster.")
  }
  fit <- if (options$consensus == "mcla") {
    consensus_by_mcla(labels, clusters, options$k)
  } else {
    consensus_by_hgpa(members, clusters, options)
  }
  found <- setdiff(unique(fit$cluster), 0L)
  fit$cluster <- stats::setNames(match(fit$cluster, found, nomatch = 0L), rownames(labels))
  agreement <- vapply(members, FUN.VALUE = 1, function(own) {
    if (any(own > 0)) evaluate_agreement(own, fit$cluster, noise = "omit")$nmi else NA
  })
  names(agreement) <- colnames(labels)
  c(fit, list(labels = labels, agreement = agreement, edges = sum(clusters)), options[1:2])
}

consensus_by_mcla <- function(labels, clusters, k) {
  edges <- sum(clusters)
  if (k > edges) {
    stop_lode("{.arg k} is {big(k)}, but the members have only {counted(edges, 'cluster')} in all.")
  }
  if (edges > 20000) {
    stop_lode(
      c(
        "The members have {big(edges)} clusters in all, and MCLA takes at most 20,000.",
        i = "Use fewer members, or {.code consensus = \"hgpa\"}."
      ),
      class = "lode_error_limit"
    )
  }
  distances <- call_core(core_hyperedge_distances, labels, clusters, label = "Comparing clusters")
  attributes(distances) <- list(Size = edges, class = "dist")
  groups <- as.integer(cluster_hierarchical(distances, "average", k = k)$cluster)
  fit <- call_core(core_vote_for_groups, labels, clusters, groups, k)
  names(fit$confidence) <- rownames(labels)
  fit
}

consensus_by_hgpa <- function(members, clusters, options) {
  labelled <- Reduce(function(any, own) any | own > 0L, members, FALSE)
  rows <- sum(labelled)
  if (options$k > rows) {
    stop_lode("{.arg k} is {big(options$k)}, but the members label only {counted(rows, 'row')}.")
  }
  lengths <- Map(tabulate, members, clusters)
  pins <- Map(members, lengths, f = function(own, sizes) {
    utils::tail(order(own[labelled]), sum(sizes))
  })
  found <- partition_hypergraph(
    unlist(pins),
    unlist(lengths),
    rows,
    sizes = rep(1, options$k),
    imbalance = options$imbalance,
    starts = options$starts
  )
  list(
    cluster = replace(integer(length(labelled)), labelled, found$part),
    cut = found$cut,
    capacity = found$capacity[1]
  )
}
