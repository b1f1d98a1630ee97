# What the methods of cluster_sessions() share: finding, sampling and describing the members.

# Cuts the hierarchy of a `linkage` at the highest place that leaves `k` branches of at least
# `min_size` sessions, so that outliers do not use up the clusters. Returns the `cluster` of each
# row of `x`, 0 in smaller branches, and then a `note`. A row stands for `counts` sessions.
cut_large_branches <- function(x, linkage, k, min_size, counts) {
  least <- check_count(min_size %||% ceiling(sum(counts) / (5 * k)), arg = "min_size")
  n <- length(counts)
  if (n == 1) {
    return(list(cluster = 1L))
  }
  tree <- cluster_hierarchical(x, linkage, weights = if (linkage %in% c("average", "ward")) counts)
  branches <- ifelse(tree$merge < 0, -tree$merge, n + tree$merge)
  sizes <- c(counts, double(n - 1))
  for (step in seq_len(n - 1)) {
    sizes[n + step] <- sum(sizes[branches[step, ]])
  }
  repeat {
    large <- sizes >= least
    change <- large[-seq_len(n)] - large[branches[, 1]] - large[branches[, 2]]
    enough <- which(cumsum(c(sum(large[seq_len(n)]), change)) >= k)
    if (length(enough) > 0) {
      break
    }
    if (!is.null(min_size)) {
      stop_lode("No cut leaves {big(k)} branches of {big(least)} sessions. Lower {.arg min_size}.")
    }
    least <- ceiling(least / 2)
  }
  pieces <- labels_after(hierarchy_merges(tree), max(enough) - 1, n)
  cluster <- match(pieces, which(rowsum(counts, pieces) >= least), 0L)
  note <- if (any(cluster == 0)) {
    paste0(
      " Branches of fewer than ",
      big(least),
      " sessions (",
      big(sum(counts[cluster == 0])),
      " in all) joined the nearest cluster."
    )
  }
  list(cluster = cluster, note = note)
}

# The sub-paths of 1 to 3 pages that mark each cluster: for each length, the ten whose `share` of
# its sessions most exceeds their share `elsewhere`. Large clusters are sampled evenly.
typical_paths <- function(visits, cluster, k) {
  members <- spread_members(cluster, k, max(50, 10000 %/% k))
  rows <- unlist(members)
  owner <- rep.int(seq_len(k), lengths(members))
  sample <- space_rows(path_space(visits), rows)
  sample <- list(offsets = sample$offsets, pages = sample$items, labels = visits$labels)
  found <- subpath_vectors(sample, 3)
  held <- sum_by_pair(rep.int(owner, diff(found$offsets)), found$items + 1L)
  sizes <- tabulate(cluster, k)
  share <- held$sums / lengths(members)[held$first]
  inside <- share * sizes[held$first]
  overall <- as.vector(rowsum(inside, held$second))[held$second]
  elsewhere <- (overall - inside) / pmax(1, sum(sizes) - sizes[held$first])
  span <- found$lengths[held$second]
  best <- order(held$first, span, elsewhere - share, method = "radix")
  best <- best[data.table::rowidv(list(held$first[best], span[best])) <= 10]
  chosen <- list(starts = found$starts[held$second[best]], lengths = span[best])
  new_table(list(
    cluster = factor(held$first[best], seq_len(k)),
    path = subpath_labels(chosen, sample),
    length = span[best],
    share = share[best],
    elsewhere = elsewhere[best]
  ))
}

# For each cluster, the places of at most `most` of its sessions.
spread_members <- function(cluster, k, most) {
  owner <- structure(
    match(cluster, seq_len(k)),
    levels = as.character(seq_len(k)),
    class = "factor"
  )
  lapply(unname(split(seq_along(cluster), owner)), function(x) x[spread_rows(length(x), most)])
}
