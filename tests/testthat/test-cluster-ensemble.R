strehl_ghosh <- cbind(
  c(1, 1, 1, 2, 2, 3, 3),
  c(2, 2, 2, 3, 3, 1, 1),
  c(1, 1, 2, 2, 3, 3, 3),
  c(1, 2, NA, 1, 2, NA, NA)
)

noisy_members <- function(truth, members, noise) {
  k <- max(truth)
  replicate(members, {
    sample(k)[ifelse(runif(length(truth)) < noise, sample(k, length(truth), TRUE), truth)]
  })
}

test_that("both methods find the consensus of Strehl and Ghosh", {
  expect_identical(partition(cluster_consensus(strehl_ghosh, 3)$cluster), "123/45/67")
  for (seed in 1:20) {
    set.seed(seed)
    fit <- cluster_consensus(strehl_ghosh, 3, "hgpa")
    expect_identical(list(partition(fit$cluster), fit$cut), list("123/45/67", 4))
  }
  expect_match(printed(fit), "by HGPA: 3 clusters of 7 rows Parts of at most 3 rows cut 4 of 11")
  expect_equal(fit$agreement[1:2], c(1, 1))
})

test_that("MCLA follows its definition", {
  set.seed(1)
  for (case in 1:5) {
    labels <- noisy_members(sample(4, 500, TRUE), 6, 0.4)
    labels[sample(3000, 300)] <- 0
    edges <- do.call(cbind, lapply(1:6, function(j) outer(labels[, j], 1:4, "==")))
    groups <- cutree(hclust(dist(t(edges), "binary"), "average"), 4)
    strengths <- t(rowsum(t(edges) + 0, groups) / tabulate(groups))
    fit <- cluster_consensus(labels, 4)
    expect_identical(partition(fit$cluster), partition(max.col(strengths, "first")))
    expect_equal(fit$confidence, unname(apply(strengths, 1, max) / rowSums(strengths)))
  }
})

test_that("the consensus of noisy members is better than any of them", {
  set.seed(2)
  truth <- sample(rep(1:5, 1000))
  labels <- noisy_members(truth, 15, 0.35)
  expect_lt(max(apply(labels, 2, function(own) evaluate_agreement(own, truth)$ari)), 0.5)
  for (consensus in c("mcla", "hgpa")) {
    expect_gt(evaluate_agreement(cluster_consensus(labels, 5, consensus), truth)$ari, 0.99)
    expect_reproducible(function() cluster_consensus(labels, 5, consensus))
  }
})

test_that("HGPA keeps to the sizes that it is allowed", {
  set.seed(3)
  labels <- replicate(3, rep(1:2, c(80, 20)))
  expect_lte(max(cluster_consensus(labels, 2, "hgpa")$size), 53)
  expect_identical(cluster_consensus(labels, 2, "hgpa", imbalance = 0.6)$size, c(80L, 20L))
})

test_that("members come in any form, and unlabelled rows stay out", {
  members <- data.frame(
    a = c("x", "x", "y", "y", NA),
    b = factor(c(7, 7, 3, 3, 0)),
    c = c(9L, 9L, 2L, 2L, 0L),
    d = NA,
    row.names = letters[1:5]
  )
  for (consensus in c("mcla", "hgpa")) {
    fit <- cluster_consensus(members, 2, consensus)
    expect_identical(fit$cluster, c(a = 1L, b = 1L, c = 2L, d = 2L, e = 0L))
    expect_equal(fit$agreement, c(a = 1, b = 1, c = 1, d = NA))
    expect_identical(cluster_consensus(cbind(5), 1, consensus)$cluster, 1L)
  }
  expect_identical(nrow(drawn(plot(fit))[[1]]), 16L)
  fits <- list(cluster_medoids(fruit_table, 3, "pam"), cluster_medoids(dist(fruit_table), 3, "pam"))
  expect_identical(cluster_consensus(fits, 3)$cluster, fits[[1]]$cluster)
  expect_match(printed(cluster_consensus(cbind(c(1, 1), 1), 2)), "2 groups; 1 won no row")
})

test_that("members see the rows and columns that they should", {
  set.seed(4)
  x <- data.frame(id = 1:40, a = rep(0:1, each = 20), b = "text", c = 0)
  seen <- list()
  spy <- function(part, k) {
    seen[[length(seen) + 1]] <<- part
    rep(1:2, each = 20)[as.integer(rownames(part))]
  }
  fit <- cluster_ensemble(x, 2, "rows", methods = spy, members = 9, share = 0.6)
  expect_identical(lapply(seen, `[[`, "id"), lapply(1:9, function(j) which(fit$labels[, j] > 0)))
  expect_true(all(vapply(seen, nrow, 1L) == 24))
  expect_lode_error(plot(fit, type = "rows"), "no coordinates")
  seen <- list()
  fit <- cluster_ensemble(x, 2, "columns", methods = spy, members = 5)
  expect_identical(seen, lapply(fit$columns, function(own) x[own]))
  expect_identical(lengths(fit$columns), rep(2L, 5))
  expect_identical(fit$cluster, rep(1:2, each = 20))
})

test_that("each kind of ensemble finds planted clusters", {
  set.seed(5)
  truth <- rep(1:4, 100)
  x <- matrix(runif(32, -10, 10), 4)[truth, ] + rnorm(3200)
  for (vary in c("model", "rows", "columns")) {
    fit <- cluster_ensemble(x, 4, vary)
    expect_identical(fit$cluster, truth)
    expect_identical(glance(fit)$members, 21L)
  }
  expect_match(printed(fit), "Data-based: k-means, each time on 4 random columns")
  expect_identical(nrow(drawn(plot(fit, type = "rows"))[[1]]), 400L)
  expect_reproducible(function() cluster_ensemble(x, 4, consensus = "hgpa", members = 6))
  named <- cluster_ensemble(x, 4, methods = list(pam = cluster_medoids, cluster_kmeans))
  expect_named(named$agreement, c("pam", "method2"))
})

test_that("bad input is named", {
  x <- fruit_table
  expect_lode_error(cluster_consensus(1:3, 2), "must be a matrix, data frame or list")
  expect_lode_error(cluster_consensus(list(1:3, 1:4), 2), "Member 2 must be .* 3 labels")
  expect_lode_error(cluster_consensus(matrix(0, 3, 2), 1), "No member puts any row")
  expect_lode_error(cluster_consensus(matrix(0, 0, 2), 1), "No member puts any row")
  expect_lode_error(cluster_consensus(strehl_ghosh, 12), "only 11 clusters")
  expect_lode_error(cluster_consensus(strehl_ghosh, 8, "hgpa"), "only 7 rows")
  expect_lode_error(cluster_consensus(strehl_ghosh, 3, starts = 2), "apply only to")
  expect_lode_error(cluster_consensus(cbind(1:20001), 2), "at most 20,000", "lode_error_limit")
  expect_lode_error(predict(cluster_consensus(strehl_ghosh, 3), x), "cannot place new rows")
  expect_lode_error(cluster_ensemble(x, 7, "rows"), "Member 1 .k-means. failed on 6 rows")
  expect_lode_error(cluster_ensemble(x, 2, share = 0.5), "`share` applies only")
  expect_lode_error(cluster_ensemble(x, 2, "rows", share = 0), "above 0")
  expect_lode_error(cluster_ensemble(x, 2, methods = "kmeans"), "must be a function")
  expect_lode_error(cluster_ensemble(x, 2, methods = function(x, k) 1), "Member 1 .* 8 labels")
  expect_lode_error(cluster_ensemble(rbind(x, NA), 2), "row 9")
})

test_that("FALSE is a cluster of a member, and a level NA is none", {
  flags <- c(TRUE, TRUE, FALSE, FALSE)
  expect_equal(cluster_consensus(list(flags, flags), 2)$cluster, c(1, 1, 2, 2))
  expect_equal(cluster_consensus(list(addNA(c("a", "a", NA, "b"))), 2)$cluster, c(1, 1, 0, 2))
})
