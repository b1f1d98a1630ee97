matrix_linkages <- c("single", "complete", "average", "weighted", "centroid", "median", "ward")

# stats::hclust() on lode's scale.
stats_hierarchy <- function(distances, linkage, members = NULL) {
  squared <- linkage %in% c("centroid", "median")
  method <- switch(linkage, ward = "ward.D2", weighted = "mcquitty", linkage)
  tree <- stats::hclust(if (squared) distances^2 else distances, method, members)
  tree$height <- if (squared) sqrt(tree$height) else tree$height
  tree
}

expect_same_hierarchy <- function(fit, other, tolerance = 1e-10) {
  testthat::expect_identical(fit$merge, other$merge)
  testthat::expect_equal(fit$height, other$height, tolerance = tolerance)
}

# Agglomeration by the definition: `between(a, b)` takes the rows of two clusters. Returns the
# heights, and the labels after each merge.
brute_agglomeration <- function(rows, between) {
  clusters <- as.list(seq_len(rows))
  found <- list(height = numeric(), labels = list())
  while (length(clusters) > 1) {
    pairs <- utils::combn(length(clusters), 2)
    costs <- apply(pairs, 2, function(pair) between(clusters[[pair[1]]], clusters[[pair[2]]]))
    pair <- pairs[, which.min(costs)]
    clusters[[pair[1]]] <- unlist(clusters[pair])
    clusters[[pair[2]]] <- NULL
    found$height <- c(found$height, min(costs))
    labels <- rep(seq_along(clusters), lengths(clusters))[order(unlist(clusters))]
    found$labels <- c(found$labels, list(labels))
  }
  found
}

expect_agglomeration <- function(fit, brute) {
  testthat::expect_equal(fit$height, brute$height)
  cuts <- lapply(rev(seq_along(fit$height)), function(k) unname(cut_hierarchy(fit, k)$cluster))
  testthat::expect_identical(cuts, brute$labels)
}

# Whole numbers, so that many distances are tied and many rows repeated.
tied_points <- function(rows, columns, values) {
  matrix(as.double(sample.int(values, rows * columns, replace = TRUE)), rows)
}
