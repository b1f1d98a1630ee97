#' How well two clusterings agree
#'
#' Compares two partitions of the same rows, such as a clustering and the true classes. Only the
#' grouping counts, not the names of the groups.
#'
#' The **Rand index** is the share of all pairs of rows that both partitions put together or both
#' keep apart. The **adjusted Rand index** (of Hubert and Arabie) rescales it so that chance gives 0
#' on average and equal partitions give 1. The **normalised mutual information** divides the mutual
#' information by a mean of the two entropies; it lies between 0 and 1, but chance alone raises it
#' when there are many small clusters. Equal partitions always score 1, also those with one cluster.
#'
#' Time and memory are linear in the rows, however many clusters there are.
#'
#' @param a,b Each a vector with one label for each row, or a clustering such as [cluster_kmeans()]
#'   returns.
#' @param x A result of `evaluate_agreement()`.
#' @param ... Must be empty.
#' @param noise A string that says what the label 0 is: `"cluster"`, a cluster like any other;
#'   `"singletons"`, rows that are each alone; or `"omit"`, rows to leave out of both partitions.
#' @param normalize A string: the mean of the two entropies that the mutual information is divided
#'   by. One of `"arithmetic"`, `"geometric"` (Strehl and Ghosh's), `"max"` and `"min"`.
#' @return A list of class `lode_agreement` with `ari`, `nmi`, `rand`, `mutual_information` (in
#'   bits) and `pairs`: how many pairs of rows are together in `both` partitions, in `only_a`, in
#'   `only_b` and in `neither`. `glance()` returns the measures as one row, `as.data.frame()` the
#'   cells of the contingency table that are not empty, and `plot()` a ggplot of that table.
#' @concept Rand-Index
#' @concept Transinformation
#' @concept Vergleich von Clusterings
#' @examples
#' set.seed(1)
#' agreement <- evaluate_agreement(cluster_kmeans(iris[1:4], k = 3), iris$Species)
#' agreement
#' agreement$ari
#' plot(agreement)
#' @export
evaluate_agreement <- function(a, b, ..., noise = "cluster", normalize = "arithmetic") {
  check_dots_empty(...)
  if (missing(a) || missing(b)) {
    stop_lode("Give two partitions, {.arg a} and {.arg b}.")
  }
  check_choice(noise, c("cluster", "singletons", "omit"))
  check_choice(normalize, c("arithmetic", "geometric", "max", "min"))
  rows <- length(if (is.list(a)) a[["cluster"]] %||% a[["clustering"]] else a)
  if (is.list(a) && rows == 0) {
    stop_lode("{.arg a} must be a vector of labels or a flat clustering, not {describe(a)}.")
  }
  a <- as_labels(a, rows, "a")
  b <- as_labels(b, rows, "b")
  cells <- cross_label_codes(a$codes, length(a$numbers), b$codes, length(b$numbers))
  noisy <- list(a = a$numbers[cells$a] == 0, b = b$numbers[cells$b] == 0)
  if (noise == "omit") {
    cells <- lapply(cells, `[`, !noisy$a & !noisy$b)
  }
  if (length(cells$count) == 0) {
    stop_lode("There are no rows to compare.")
  }
  sizes <- list(
    a = tally_codes(cells$a, cells$count, length(a$numbers)),
    b = tally_codes(cells$b, cells$count, length(b$numbers)),
    both = cells$count
  )
  if (noise == "singletons") {
    sizes <- Map(break_up_groups, sizes, list(a$numbers == 0, b$numbers == 0, noisy$a | noisy$b))
  }
  cells$a <- new_factor(cells$a, label_text(a))
  cells$b <- new_factor(cells$b, label_text(b))
  conventions <- list(noise = if (any(noisy$a, noisy$b)) noise, normalize = normalize)
  new_result(
    c(
      pair_agreement(sizes),
      information_agreement(sizes, normalize),
      list(rows = sum(cells$count), cells = new_table(cells)),
      conventions
    ),
    "lode_agreement"
  )
}

# The cells `a`, `b` and `count` of a contingency table that are not empty.
cross_label_codes <- function(a, a_count, b, b_count) {
  call_core(core_cross_labels, a, a_count, b, b_count, label = "Counting")
}

# The sum of `counts` for each of the codes 1 to `size`.
tally_codes <- function(codes, counts, size) {
  ends <- cumsum(tabulate(codes, size))
  diff(c(0, c(0, cumsum(as.double(counts[order(codes)])))[ends + 1]))
}

break_up_groups <- function(sizes, broken) c(sizes[!broken], rep(1, sum(sizes[broken])))

# `sizes` has those of the clusters of `a` and of `b`, and of their intersections.
pair_agreement <- function(sizes) {
  together <- vapply(sizes, function(size) sum(size * (size - 1) / 2), 1)
  rows <- sum(sizes$a)
  both <- together[["both"]]
  only_a <- together[["a"]] - both
  only_b <- together[["b"]] - both
  neither <- rows * (rows - 1) / 2 - both - only_a - only_b
  equal <- only_a + only_b == 0
  scale <- (both + only_a) * (only_a + neither) + (both + only_b) * (only_b + neither)
  list(
    ari = if (equal) 1 else 2 * (both * neither - only_a * only_b) / scale,
    rand = if (equal) 1 else (both + neither) / (both + neither + only_a + only_b),
    pairs = c(both = both, only_a = only_a, only_b = only_b, neither = neither)
  )
}

information_agreement <- function(sizes, normalize) {
  sizes <- lapply(sizes, function(size) size[size > 0])
  bits <- vapply(sizes, entropy_of_counts, 1)
  own <- bits[c("a", "b")]
  mutual <- min(max(sum(own) - bits[["both"]], 0), own)
  scale <- switch(
    normalize,
    arithmetic = mean(own),
    geometric = sqrt(prod(own)),
    max = max(own),
    min = min(own)
  )
  equal <- all(lengths(sizes) == length(sizes$both))
  nmi <- if (scale > 0) mutual / scale else 0
  list(nmi = if (equal) 1 else nmi, mutual_information = mutual)
}

#' @export
print.lode_agreement <- function(x, ...) {
  fit <- current(x)
  say("Agreement of two partitions of ", counted(fit$rows, "row"))
  say("Adjusted Rand index: ", short(fit$ari), " (unadjusted ", short(fit$rand), ")")
  say(
    "Normalised mutual information: ",
    short(fit$nmi),
    " (",
    short(fit$mutual_information),
    " bits over the ",
    switch(fit$normalize, max = "larger", min = "smaller", paste(fit$normalize, "mean")),
    " of the entropies)"
  )
  pairs <- paste(big(fit$pairs), c("in both", "only in a", "only in b", "in neither"))
  say("Pairs of rows that are together: ", toString(pairs), ".")
  if (!is.null(fit$noise)) {
    say(switch(
      fit$noise,
      cluster = "The label 0 (noise) counts as a cluster.",
      singletons = "Each row with the label 0 (noise) is a cluster of its own.",
      omit = "Rows with the label 0 (noise) are left out."
    ))
  }
  if (max(nlevels(fit$cells$a), nlevels(fit$cells$b)) <= 12) {
    print(stats::xtabs(count ~ a + b, fit$cells))
  }
  invisible(x)
}

#' @rdname evaluate_agreement
#' @export
as.data.frame.lode_agreement <- function(x, ...) current(x)$cells

#' @rdname evaluate_agreement
#' @export
glance.lode_agreement <- function(x, ...) {
  check_dots_empty(...)
  new_table(current(x)[c("ari", "nmi", "rand", "mutual_information", "rows")])
}

#' @rdname evaluate_agreement
#' @export
plot.lode_agreement <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  plot_count_cells(fit$cells$a, fit$cells$b, fit$cells$count) +
    ggplot2::labs(
      title = "Agreement of two partitions",
      subtitle = sprintf(
        "Adjusted Rand index %.3f, normalised mutual information %.3f",
        fit$ari,
        fit$nmi
      ),
      x = "b",
      y = "a"
    )
}

# A table of counts as shaded tiles. `row` and `column` are factors.
plot_count_cells <- function(row, column, count) {
  most <- 20000
  shown <- utils::head(order(-count), most)
  cells <- new_table(list(
    x = as.integer(column)[shown],
    y = as.integer(row)[shown],
    count = count[shown]
  ))
  axis <- function(scale, labels) {
    if (length(labels) > 40) {
      return(scale(breaks = NULL))
    }
    scale(breaks = seq_along(labels), labels = clip_text(labels, 20))
  }
  few <- max(nlevels(row), nlevels(column)) <= 15
  slanted <- sum(nchar(levels(column))) > 60
  start_plot(cells, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$count), width = 0.96, height = 0.96) +
    list(if (few) ggplot2::geom_text(ggplot2::aes(label = big(.data$count)), size = 3.4)) +
    ggplot2::scale_fill_gradient(
      "rows",
      low = if (few) "#F2F7FB" else palette_pale[["blue"]],
      high = palette_lode[[if (few) "sky" else "blue"]],
      limits = c(0, NA),
      guide = if (few) "none" else "colourbar"
    ) +
    axis(ggplot2::scale_x_continuous, levels(column)) +
    axis(ggplot2::scale_y_reverse, levels(row)) +
    ggplot2::theme(
      panel.grid.major = ggplot2::element_blank(),
      axis.text.x = if (slanted) ggplot2::element_text(angle = 45, hjust = 1)
    ) +
    ggplot2::labs(
      caption = if (length(count) > most) paste("Showing the", big(most), "fullest cells.")
    )
}
