# The methods of cluster_sessions() that compare sessions in pairs.

session_titles <- c(
  alignment = "Alignment by URL similarity",
  sam = "Sequence Alignment Method",
  lcs = "Longest common subsequences",
  content = "Alignment by content and usage",
  weighted_lcs = "Weighted longest common subsequences"
)

cluster_path_space <- function(visits, k, method, settings) {
  space <- session_space(visits, method, settings)
  algorithm <- if (method == "weighted_lcs") "graph" else session_algorithm(settings)
  size <- check_count(settings$sample_size, min = k, infinite = TRUE, arg = "sample_size")
  whole <- !algorithm %in% c("medoids", "graph") && distinct_paths(space)$distinct$size <= size
  rows <- sample_sessions(space$size, k, if (whole) Inf else size)
  sampled <- length(rows) < space$size
  sample <- space_rows(space, rows)
  fit <- switch(
    algorithm,
    graph = cut_session_graph(sample, k, settings),
    medoids = session_medoids(sample, k, sampled),
    link_sessions(sample, k, algorithm, settings$min_size, sampled)
  )
  members <- if (algorithm == "medoids") {
    as.list(fit$medoids)
  } else {
    spread_members(fit$cluster, k, 100)
  }
  fit$prototypes <- list(
    space = space_rows(sample, unlist(members)),
    cluster = rep.int(seq_len(k), lengths(members)),
    pages = visits$labels
  )
  fit$medoids <- if (algorithm == "medoids") rows[fit$medoids]
  fit$sample <- if (sampled) rows
  fit$cluster <- replace(integer(space$size), rows, fit$cluster)
  left <- if (algorithm == "graph") seq_len(space$size)[-rows] else which(fit$cluster == 0)
  if (length(left) > 0) {
    fit$cluster[left] <- join_prototypes(space_rows(space, left), fit$prototypes, settings)
  }
  fit$title <- session_titles[[method]]
  fit$conventions <- describe_session_pairs(fit, settings)
  fit$note <- NULL
  fit
}

session_algorithm <- function(settings) {
  check_choice(settings$algorithm, c("average", "complete", "ward", "medoids"), "algorithm")
  if (settings$algorithm == "medoids" && !is.null(settings$min_size)) {
    stop_lode("{.arg min_size} applies to linkages, not to medoids.")
  }
  settings$algorithm
}

describe_session_pairs <- function(fit, settings) {
  paste0(
    fit$conventions,
    if (isTRUE(settings$normalize)) ", divided by the two lengths",
    ".",
    fit$note,
    if (!is.null(fit$sample)) {
      paste0(" A sample of ", big(length(fit$sample)), " was clustered, and the others assigned.")
    }
  )
}

check_session_pairs <- function(sessions) {
  check_pairs(choose(sessions, 2), "Lower {.arg sample_size}; the other sessions are assigned.")
}

link_sessions <- function(space, k, linkage, min_size, sampled) {
  found <- distinct_paths(space)
  n <- found$distinct$size
  check_enough_sessions(n, k, sampled)
  check_session_pairs(n)
  distances <- space_distances(found$distinct)
  cut <- cut_large_branches(distances, linkage, k, min_size, tabulate(found$numbers))
  list(
    cluster = cut$cluster[found$numbers],
    note = cut$note,
    conventions = paste(
      linkage_titles[[linkage]],
      "linkage on the distances of",
      counted(n, "distinct session")
    )
  )
}

session_medoids <- function(space, k, sampled) {
  check_session_pairs(space$size)
  check_enough_sessions(distinct_paths(space)$distinct$size, k, sampled)
  if (space$size == 1) {
    return(list(cluster = 1L, medoids = 1L, conventions = "k-medoids on one session"))
  }
  fit <- cluster_medoids(path_distances(space), k)
  list(cluster = fit$cluster, medoids = fit$medoids, conventions = "k-medoids on the distances")
}

cut_session_graph <- function(space, k, settings, most_edges = 2e7) {
  threshold <- check_number(settings$threshold, 0, 1, arg = "threshold")
  too_dense <- function(unit) {
    stop_lode(
      c(
        "The graph has more than {big(most_edges)} edges.",
        i = "Raise {.arg threshold}, or lower {.arg sample_size}."
      ),
      class = "lode_error_limit"
    )
  }
  graph <- call_core(
    core_session_graph,
    space,
    threshold,
    most_edges,
    label = "Joining sessions",
    on_limit = too_dense
  )
  joined <- tabulate(graph$ends, space$size) > 0
  if (sum(joined) < k) {
    stop_lode(c(
      "Only {counted(sum(joined), 'session')} resemble another, too few for {big(k)} clusters.",
      i = "Lower {.arg threshold} or {.arg k}, or compare sections with {.arg level}."
    ))
  }
  edges <- length(graph$weights)
  parts <- partition_hypergraph(
    cumsum(joined)[graph$ends],
    rep.int(2L, edges),
    sum(joined),
    rep(1, k),
    graph$weights,
    settings$imbalance
  )
  list(
    cluster = replace(integer(space$size), joined, match(parts$part, unique(parts$part))),
    edges = edges,
    cut = parts$cut,
    conventions = paste0(
      "Balanced cut of ",
      counted(edges, "edge"),
      " with a similarity of at least ",
      short(threshold),
      "; it takes ",
      percent(parts$cut / sum(graph$weights)),
      " of their weight"
    )
  )
}

# Gives each session the cluster whose prototypes are nearest on average. In a graph, only
# similarities from the threshold on count, and a session without any stays unassigned.
join_prototypes <- function(space, prototypes, settings) {
  found <- distinct_paths(space)
  n <- found$distinct$size
  sizes <- tabulate(prototypes$cluster)
  step <- max(1, 2e6 %/% sum(sizes))
  labels <- lapply(seq(1, n, by = step), function(first) {
    part <- space_rows(found$distinct, first:min(n, first + step - 1))
    # The vector lanes hold the queries, so these are the many new sessions.
    prototypes$space[c("metric", "universe")] <- part[c("metric", "universe")]
    closeness <- 1 - space_distances(prototypes$space, part)
    if (!is.null(settings$threshold)) {
      closeness <- closeness * (closeness >= settings$threshold)
    }
    means <- t(rowsum(closeness, prototypes$cluster) / sizes)
    nearest <- max.col(means, "first")
    if (is.null(settings$threshold)) nearest else nearest * (rowSums(means) > 0)
  })
  unname(unlist(labels))[found$numbers]
}

predict_prototypes <- function(fit, visits) {
  pages <- union(fit$prototypes$pages, visits$labels)
  visits$pages <- match(visits$labels, pages)[visits$pages + 1L] - 1L
  visits$labels <- pages
  space <- session_space(visits, fit$method, fit$settings, fit$prototypes$space$metric)
  join_prototypes(space, fit$prototypes, fit$settings)
}
