#' The criterion function of a clustering
#'
#' Computes what a partitioning method minimises, for any labels. Smaller is better. More clusters
#' always allow a smaller value, so compare partitions with equally many, or use [evaluate_elbow()].
#'
#' | `criterion` | A cluster costs | The whole costs | Minimised by |
#' |---|---|---|---|
#' | `"squares"` | its squared Euclidean distances to its mean | the sum | k-means |
#' | `"medoids"` | its plain distances to its best member | the sum | k-medoids |
#' | `"diameter"` | its largest distance | the largest | complete linkage, greedily |
#'
#' Rows with the label 0 are noise and cost nothing. The squares take linear time; the others are
#' quadratic in the sizes of the clusters, but form no distance matrix.
#'
#' With the squares come two indices that can compare different numbers of clusters.
#' **Calinski and Harabasz's** is the ratio of the variance between the clusters to that within
#' them; larger is better. **Davies and Bouldin's** is the mean, over the clusters, of the worst
#' ratio of two clusters' mean distances to their means to the distance between those; smaller is
#' better. It is `NA` beyond 2,000 clusters.
#'
#' @param x A numeric matrix, data frame or vector; except for `"squares"`, also a `dist` or
#'   whatever `metric` can measure. For the methods, a result of `evaluate_criterion()`.
#' @param cluster A vector with one label for each row, or a clustering.
#' @param criterion A string: `"squares"`, `"medoids"` or `"diameter"`.
#' @param ... Must be empty.
#' @param metric A metric of [distance_matrix()], for `"medoids"` and `"diameter"`.
#' @return A list of class `lode_criterion` with the `cost`. For `"squares"` it also has the sums of
#'   squares `total` and `between`, `calinski_harabasz` and `davies_bouldin`. `glance()` returns
#'   these as one row. `as.data.frame()` has the `size` and `cost` of each `cluster`, and for
#'   `"medoids"` the row of its `medoid`. `plot()` returns a ggplot.
#' @concept Gütemaß
#' @concept Gütefunktion
#' @concept Trägheit
#' @concept Durchmesser
#' @examples
#' evaluate_criterion(fruit_table, c(1, 1, 2, 1, 2, 3, 3, 2))
#' evaluate_criterion(fruit_table, c(1, 1, 2, 3, 1, 3, 3, 1))$cost
#' evaluate_criterion(fruit_table, c(1, 1, 2, 1, 2, 3, 3, 2), "medoids")
#' @export
evaluate_criterion <- function(x, cluster, criterion = "squares", ..., metric = NULL) {
  check_dots_empty(...)
  check_choice(criterion, c("squares", "medoids", "diameter"))
  if (missing(x) || missing(cluster)) {
    stop_lode("Give the data as {.arg x} and its labels as {.arg cluster}.")
  }
  if (criterion == "squares" && !is.null(metric)) {
    stop_lode("The squares are Euclidean. Leave out {.arg metric}, or choose another criterion.")
  }
  x <- if (criterion == "squares") as_points(x) else as_space(x, metric)
  groups <- cluster_groups(cluster, if (is.matrix(x)) nrow(x) else x$size)
  fit <- if (is.matrix(x)) {
    squares_criterion(x, groups)
  } else {
    distance_criterion(x, groups, criterion)
  }
  real <- groups$real
  clusters <- c(list(cluster = groups$ids, size = groups$sizes), fit$clusters)
  fit$clusters <- new_table(lapply(clusters, `[`, real))
  about <- list(criterion = criterion, noise = sum(groups$sizes[!real]))
  new_result(c(fit, about), "lode_criterion")
}

# The labels' `codes`, and for each code its label among the factor `ids`, its rows in `sizes`, and
# whether it is a `real` cluster rather than noise.
cluster_groups <- function(cluster, rows) {
  if (rows == 0) {
    stop_lode("{.arg x} must have at least 1 row, but has 0.")
  }
  labels <- as_labels(cluster, rows)
  real <- labels$numbers != 0
  if (!any(real)) {
    stop_lode("All rows are noise: {.arg cluster} has no label but 0.")
  }
  list(
    codes = labels$codes,
    ids = new_factor(seq_along(real), label_text(labels)),
    sizes = tabulate(labels$codes, length(real)),
    real = real
  )
}

split_by_group <- function(values, groups) {
  unname(split(values, new_factor(groups$codes, levels(groups$ids))))
}

squares_criterion <- function(x, groups) {
  raw <- call_core(core_squares_to_means, x, groups$codes, length(groups$ids))
  squares <- split_by_group(raw$squares, groups)
  costs <- vapply(squares, sum, 1)
  real <- groups$real
  sizes <- groups$sizes[real]
  means <- raw$means[real, , drop = FALSE]
  shifts <- sweep(means, 2, means[1, ])
  between <- sum(sizes * sweep(shifts, 2, colSums(shifts * sizes) / sum(sizes))^2)
  cost <- sum(costs[real])
  k <- length(sizes)
  defined <- k > 1 && sum(sizes) > k && cost + between > 0
  list(
    cost = cost,
    between = between,
    total = cost + between,
    calinski_harabasz = if (defined) between / (k - 1) / (cost / (sum(sizes) - k)) else NA_real_,
    davies_bouldin = if (defined && k <= 2000) {
      davies_bouldin_index(means, vapply(squares[real], function(own) mean(sqrt(own)), 1))
    } else {
      NA_real_
    },
    clusters = list(cost = costs)
  )
}

davies_bouldin_index <- function(means, spreads) {
  ratios <- outer(spreads, spreads, `+`) / as.matrix(distance_matrix(means))
  ratios[is.nan(ratios)] <- Inf
  diag(ratios) <- 0
  mean(apply(ratios, 1, max))
}

distance_criterion <- function(space, groups, criterion) {
  rows <- seq_len(space$size)
  codes <- groups$codes
  if (space$kind == "vectors") {
    # The core is fastest on clusters whose rows lie together.
    rows <- order(codes)
    space$x <- space$x[rows, , drop = FALSE]
    groups$codes <- codes <- codes[rows]
  }
  # Each row of noise stands alone, so that no time is spent on its distances.
  noise <- which(!groups$real[codes])
  codes[noise] <- length(groups$ids) + seq_along(noise)
  raw <- call_core(core_distances_within, space, codes, max(codes), label = "Criterion")
  if (criterion == "diameter") {
    costs <- vapply(split_by_group(raw$largest, groups), max, 1)
    return(list(cost = max(costs), clusters = list(cost = costs)))
  }
  best <- vapply(
    split_by_group(seq_along(rows), groups),
    function(own) own[which.min(raw$sums[own])],
    1L
  )
  list(cost = sum(raw$sums[best]), clusters = list(cost = raw$sums[best], medoid = rows[best]))
}

criterion_title <- function(criterion) {
  switch(
    criterion,
    squares = measure_title("squares"),
    medoids = "sum of distances to the medoids",
    diameter = "largest diameter"
  )
}

#' @export
print.lode_criterion <- function(x, ..., n = 10) {
  fit <- current(x)
  say(
    upper_first(criterion_title(fit$criterion)),
    ": ",
    short(fit$cost),
    if (isTRUE(fit[["total"]] > 0)) paste0(" (", percent(fit$cost / fit$total), " of the total)")
  )
  if (fit$criterion == "squares") {
    say(
      "Calinski-Harabasz index ",
      short(fit$calinski_harabasz),
      " (larger is better), Davies-Bouldin index ",
      short(fit$davies_bouldin),
      " (smaller is better)."
    )
  }
  if (fit$noise > 0) {
    say("Left out: ", counted(fit$noise, "row"), " of noise.")
  }
  print_rows(fit$clusters, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname evaluate_criterion
#' @export
as.data.frame.lode_criterion <- function(x, ...) current(x)$clusters

#' @rdname evaluate_criterion
#' @export
glance.lode_criterion <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(fit[setdiff(names(fit), c("clusters", "criterion"))])
}

#' @rdname evaluate_criterion
#' @export
plot.lode_criterion <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  clusters <- fit$clusters[order(-fit$clusters$cost), ]
  start_plot(utils::head(clusters, 40), ggplot2::aes(.data$cluster, .data$cost)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]], width = 0.7) +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank()) +
    ggplot2::labs(
      title = "The cost of each cluster",
      subtitle = paste0(upper_first(criterion_title(fit$criterion)), ": ", short(fit$cost)),
      caption = if (nrow(clusters) > 40) paste("Showing the 40 costliest of", big(nrow(clusters)))
    )
}
