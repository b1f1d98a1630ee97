# Kruskal's algorithm on all pairs, with the documented order of ties.
brute_spanning_tree <- function(distances) {
  full <- as.matrix(distances)
  pairs <- unname(which(upper.tri(full), arr.ind = TRUE))
  pairs <- pairs[order(full[pairs], pairs[, 2], pairs[, 1]), ]
  part <- seq_len(nrow(full))
  kept <- logical(nrow(pairs))
  for (i in seq_along(kept)) {
    kept[i] <- part[pairs[i, 1]] != part[pairs[i, 2]]
    if (kept[i]) part[part == part[pairs[i, 1]]] <- part[pairs[i, 2]]
  }
  data.frame(from = pairs[kept, 1], to = pairs[kept, 2], length = full[pairs[kept, ]])
}

test_that("the fruit have the course's clusters", {
  fit <- cluster_mst(fruit_table, k = 3)
  expect_equal(partition(fit$cluster), "12458/3/67")
  expect_equal(fit$edges$length[fit$edges$deleted]^2, c(25, 52))
  expect_equal(partition(cluster_mst(fruit_table, threshold = 4)$cluster), "12458/3/67")
  expect_equal(partition(cluster_mst(fruit_table, threshold = 5)$cluster), "1245678/3")
  expect_equal(cluster_mst(fruit_table)$size, 8)
  expect_match(printed(fit), "3 clusters of 8 rows .* 2 edges deleted, of length 5 and more")
})

test_that("the tree is Kruskal's, whatever the ties and the order of the rows", {
  set.seed(1)
  star <- rbind(diag(70), matrix(0, 200, 70))
  inputs <- list(tied_points(400, 2, 30), tied_points(300, 9, 2), sort(runif(300)), star)
  for (x in inputs) {
    expected <- brute_spanning_tree(dist(x))
    expect_equal(cluster_mst(x)$edges[1:3], expected)
    expect_equal(cluster_mst(dist(x))$edges[1:3], expected)
  }
})

test_that("the search tree and the pass over all pairs find one tree", {
  set.seed(2)
  for (x in list(blobs(6000, 3, 30, 0.3), tied_points(5000, 4, 12))) {
    expect_identical(cluster_mst(x)$edges, cluster_mst(cbind(x, matrix(0, nrow(x), 12)))$edges)
  }
})

test_that("the plot draws kept and deleted edges", {
  layers <- drawn(plot(cluster_mst(fruit_table, k = 3)))
  expect_equal(vapply(layers[4:5], nrow, 1), c(5, 2))
  expect_equal(nrow(plot(cluster_mst(eurodist, k = 3))$layers[[5]]$data), 2)
  set.seed(3)
  expect_equal(nrow(plot(cluster_mst(blobs(2e4, 2, 4, 1), k = 6))$layers[[5]]$data), 5)
})

test_that("degenerate and bad input is handled", {
  expect_equal(nrow(cluster_mst(5)$edges), 0)
  expect_match(printed(cluster_mst(5)), "0 edges deleted")
  expect_lode_error(cluster_mst(1:3, threshold = -1), "`threshold`")
  expect_lode_error(cluster_mst(1:3, k = 4), "from 1 to 3")
  expect_lode_error(cluster_mst(numeric()), "at least 1 row")
})
