#' Similarity of interests, and matrix clustering
#'
#' `interest_similarity()` compares visitors by the pages that they view. `cluster_interests()`
#' orders that matrix so that similar visitors are side by side, and cuts it into blocks. It finds
#' the number of clusters itself.
#'
#' @section Measures:
#' Each is the cosine of two vectors, and 0 if one is zero.
#' * `"usage"`: 1 for each page that was viewed.
#' * `"frequency"`: the views of each page.
#' * `"time"`: the seconds on each page.
#' * `"order"`: the counts of the [sub-paths][session_features] of 1 to `max_length` pages.
#'
#' @section Matrix clustering:
#' 1. Similarities below `threshold` become 0, and each connected component is treated by itself.
#' 2. Visitors are inserted one by one where the dot products of neighbouring columns have the
#'    largest sum, leftmost on a tie.
#' 3. The order is cut into a front U and a back V where `S_UU * S_VV - S_UV^2` is largest. Each
#' term
#'    sums a block of the matrix, without the diagonal.
#' 4. If that is positive, the cut is made, and both sides are treated likewise.
#'
#' The measures and the outline are after Xiao, Zhang, Jia and Li (2001). The ordering, the stopping
#' rule and the use of counts in `"order"` are this package's own. The rule tends to give many small
#' clusters. Only similarities that reach the threshold are stored, at most 50 million. Ordering
#' takes time cubic in the size of a group whose members all resemble each other, so the method
#' suits some thousands of visitors; for more, use [cluster_users()].
#'
#' @param x Sessions, as [session_features()] takes them. Without a column `visitor`, each session
#'   is a visitor. `cluster_interests()` also takes a symmetric matrix of similarities from 0 to 1.
#' @param measure A string: see *Measures*.
#' @param threshold A number from 0 to 1.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param max_length A whole number: the most pages of a sub-path, for `"order"`.
#' @return `interest_similarity()` returns a matrix like that of [similarity_matrix()].
#'   `cluster_interests()` returns a [flat clustering][lode_clustering] of class `lode_interests`,
#'   with each visitor's `cluster`, numbered by first member, and their `order`. Its `plot()` draws
#'   the ordered matrix.
#' @concept Interessenähnlichkeit
#' @concept Matrix-Clustering
#' @examples
#' visits <- strsplit(c(ada = "ABAC", bob = "XY", cy = "AB", di = "XYZ"), "")
#' interest_similarity(visits, "order")
#' fit <- cluster_interests(visits, "order")
#' fit
#' plot(fit)
#' @export
interest_similarity <- function(x, measure = "frequency", ..., max_length = 2) {
  check_dots_empty(...)
  vectors <- interest_vectors(as_visits(x), measure, max_length)
  count <- length(vectors$visitors)
  if (as.double(count)^2 > most_overlaps) {
    stop_lode(
      c(
        "A matrix of {big(count)} visitors has more than {big(most_overlaps)} cells.",
        i = "Take a sample, or use {.fn cluster_interests}, which stores only the large ones."
      ),
      class = "lode_error_limit"
    )
  }
  cells <- graph_cells(overlap_graph(vectors, 0), seq_len(count), vectors$visitors)
  title <- paste("interest similarity by", measure)
  new_result(structure(cells, title = title, pairs = TRUE), "lode_distances", c("matrix", "array"))
}

#' @rdname interest_similarity
#' @export
cluster_interests <- function(x, measure = "frequency", threshold = 0.3, ..., max_length = 2) {
  check_dots_empty(...)
  threshold <- check_number(threshold, 0, 1)
  if (missing(x) || !is.matrix(x)) {
    return(cluster_visit_interests(as_visits(x), measure, threshold, max_length))
  }
  if (!missing(measure) || !missing(max_length)) {
    stop_lode("{.arg measure} and {.arg max_length} do not apply to a matrix of similarities.")
  }
  x <- as_points(x)
  if (!isSymmetric(unname(x)) || min(x) < 0 || max(x) > 1 + 1e-12) {
    stop_lode("As a matrix, {.arg x} must be symmetric, with similarities from 0 to 1.")
  }
  x <- (x + t(x)) / 2
  diag(x) <- 1
  cells <- which(x > 0 & reaches(x, threshold), arr.ind = TRUE, useNames = FALSE)
  graph <- as_weighted_rows(cells[, 1], cells[, 2], x[cells], nrow(x))
  cluster_interest_graph(graph, rownames(x), "given similarities", threshold)
}

most_overlaps <- 5e7

# Unit vectors as sparse rows over a `universe` of items, and the `visitors` whose they are.
interest_vectors <- function(visits, measure, max_length) {
  check_choice(measure, c("usage", "frequency", "time", "order"))
  dwell <- if (measure == "time") complete_dwell(visits)
  found <- subpath_vectors(visits, if (measure == "order") max_length else 1, dwell, visits$visitor)
  if (measure == "usage") {
    found$values[] <- 1
  }
  visitors <- levels(visits$visitor) %||% value_labels(visits$ids)
  c(unit_weighted_rows(found), list(universe = length(found$lengths), visitors = visitors))
}

# See src/core/web/overlap_graph.h.
overlap_graph <- function(rows, threshold, divisors = numeric()) {
  call_core(
    core_overlap_graph,
    rows,
    rows$universe,
    as.double(divisors),
    threshold,
    most_overlaps,
    label = "Finding similar pairs",
    on_limit = function(unit) refuse_dense_graph("More than 50 million pairs are similar.")
  )
}

refuse_dense_graph <- function(reason) {
  stop_lode(
    c("{reason}", i = "Raise {.arg threshold}, or take a sample."),
    class = "lode_error_limit"
  )
}

# The weights between some vertices of a graph, as a matrix.
graph_cells <- function(graph, vertices, names) {
  sizes <- diff(graph$offsets)[vertices]
  entries <- sequence(sizes, graph$offsets[vertices] + 1L)
  places <- match(graph$items[entries] + 1L, vertices) +
    rep.int(length(vertices) * (seq_along(vertices) - 1), sizes)
  cells <- matrix(0, length(vertices), length(vertices), dimnames = list(names, names))
  cells[places[!is.na(places)]] <- graph$values[entries[!is.na(places)]]
  cells
}

cluster_visit_interests <- function(visits, measure, threshold, max_length) {
  vectors <- interest_vectors(visits, measure, max_length)
  graph <- overlap_graph(vectors, threshold)
  cluster_interest_graph(graph, vectors$visitors, paste("similarity of", measure), threshold)
}

cluster_interest_graph <- function(graph, visitors, title, threshold) {
  sizes <- tabulate(call_core(core_overlap_components, graph))
  if (sum(diff(graph$offsets)^2) + sum(sizes^2) > 2e11) {
    refuse_dense_graph("Ordering this matrix would take more than 2e11 steps.")
  }
  found <- call_core(core_cluster_matrix, graph, label = "Ordering the matrix")
  shown <- found$order[spread_rows(length(found$order), 300)]
  fit <- list(
    cluster = stats::setNames(match(found$labels, unique(found$labels)), visitors),
    order = found$order,
    components = length(sizes),
    title = title,
    threshold = threshold,
    shown = list(rows = shown, cells = graph_cells(graph, shown, visitors[shown] %||% shown))
  )
  new_clustering(fit, "lode_interests", NULL)
}

#' @export
print.lode_interests <- function(x, ..., n = 10) {
  fit <- current(x)
  say("Matrix clustering: ", sub(" row", " visitor", clustering_headline(fit)), ", by ", fit$title)
  say(
    paste("A threshold of", fit$threshold, "leaves", counted(fit$components, "component")),
    paste0("; visitors who are alone: ", big(sum(fit$size == 1)), ". The largest clusters:")
  )
  print_cluster_table(tidy(x)[order(-fit$size), ], n)
  invisible(x)
}

#' @export
as.data.frame.lode_interests <- function(x, ...) {
  stats::setNames(NextMethod(), c("visitor", "cluster"))
}

#' @export
plot.lode_interests <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  runs <- rle(unname(fit$cluster[fit$shown$rows]))$lengths
  from <- cumsum(runs) - runs + 0.5
  to <- from + runs
  plot_heat_map(fit$shown$cells, "similarity") +
    ggplot2::annotate(
      "rect",
      xmin = from,
      xmax = to,
      ymin = from,
      ymax = to,
      fill = NA,
      colour = palette_lode[["red"]]
    ) +
    ggplot2::labs(
      title = paste("Matrix clustering with", counted(length(fit$size), "cluster")),
      subtitle = paste0("By ", fit$title, "; frames mark the clusters"),
      caption = if (sum(runs) < length(fit$cluster)) {
        paste("Showing", sum(runs), "of", big(length(fit$cluster)), "visitors.")
      }
    )
}
