reference_lof <- function(d, k) {
  diag(d) <- Inf
  k_distance <- apply(d, 1, function(row) sort(row)[k])
  near <- d <= k_distance
  copies <- rowSums(d == 0)
  gaps <- apply(replace(d, d == 0, Inf), 1, min)
  k_distance <- ifelse(copies >= k, gaps * k / copies, k_distance)
  rows <- seq_len(nrow(d))
  density <- vapply(rows, function(i) 1 / mean(pmax(k_distance, d[i, ])[near[i, ]]), 1)
  vapply(rows, function(i) mean(density[near[i, ]]), 1) / density
}

highest <- function(fit) sort(fit$score, decreasing = TRUE)[1:5]

test_that("LOF keeps tied neighbours, in any row order", {
  expect_equal(outliers_lof(c(0, 1, 3, 5, 5.5), k = 1)$score, c(1, 1, 3, 1, 1))
  expect_equal(outliers_lof(c(5.5, 5, 3, 1, 0), k = 1)$score, c(1, 1, 3, 1, 1))
})

test_that("copies follow the stated rule", {
  x <- c(2, 2, 2, 2, 9)
  expect_equal(outliers_lof(x, k = 2)$score, c(1, 1, 1, 1, 1.5))
  expect_equal(outliers_lof(x, k = 2, duplicates = "infinite")$score, c(1, 1, 1, 1, Inf))
  expect_equal(outliers_lof(rep(3, 50), k = 2)$score, rep(1, 50))
  expect_equal(outliers_lof(c(rep(0, 1e5), 1), k = 3)$score[c(1, 100001)], c(1, 99999 / 3))
})

test_that("sheet 5's outliers lead", {
  x <- scale(faithful)
  sums <- c(`149` = 2.398771, `211` = 2.338847, `244` = 2.034903, `47` = 1.993695, `24` = 1.923975)
  expect_equal(highest(outliers_knn(x, 5, score = "sum")), sums, tolerance = 1e-6)
  factors <- c(`149` = 2.208889, `19` = 2.141542, `265` = 2.001278, `47` = 1.864034, `6` = 1.699266)
  expect_equal(highest(outliers_lof(x, 5)), factors, tolerance = 1e-6)
  expect_equal(highest(outliers_lof(x, 4))[1], c(`19` = 2.214056), tolerance = 1e-6)
  expect_equal(sum(outliers_lof(x[, 2], 5, duplicates = "infinite")$score == Inf), 28)
  expect_true(all(is.finite(outliers_lof(x[, 2], 5)$score)))
})

test_that("sheet 5's row 211 is a non-trivial outlier", {
  found <- outliers_subspaces(scale(faithful), k = 5)
  table <- as.data.frame(found)
  leaders <- table[table$rank == 1, ]
  expect_equal(leaders$row, c("24", "149", "149"))
  expect_equal(leaders$score[1:2], c(0.992666, 1.250462), tolerance = 1e-6)
  expect_equal(as.character(leaders$kind), c("strong", "strong", "trivial"))
  expect_equal(as.character(table$kind[table$row == "211"]), "weak")
  expect_equal(unname(apply(found$score, 2, score_ranks)[211, ]), c(49, 59, 2))
  expect_equal(sum(found$score[, "{waiting}"] == 0), 189)
  expect_match(printed(found), "272 rows in 3 subspaces")
  expect_equal(nrow(drawn(plot(found))[[1]]), nrow(table))
  expect_equal(nrow(drawn(plot(found, type = "rows"))[[2]]), sum(table$kind != "trivial"))
})

test_that("with a threshold, an outlier of two columns can be strong", {
  x <- rbind(cbind(1:40, 1:40, 1:40), c(5, 35, 5))
  table <- as.data.frame(outliers_subspaces(x, k = 2, score = "kth", threshold = 6))
  expect_equal(table$subspace, c("{x1, x2}", "{x2, x3}", "{x1, x2, x3}"))
  expect_equal(as.character(table$kind), c("strong", "strong", "trivial"))
  none <- outliers_subspaces(x, threshold = 1e6, max_columns = 1)
  expect_match(printed(none), "0 strong, 0 weak, 0 trivial")
  expect_equal(nrow(drawn(plot(none))[[2]]), 0)
  expect_lode_error(outliers_subspaces(diag(13)), "max_columns", "lode_error_limit")
})

test_that("scores equal their definitions, from points and from a dist", {
  set.seed(1)
  for (trial in 1:16) {
    d <- c(1, 2, 3, 9)[trial %% 4 + 1]
    n <- sample(c(12, 200), 1, prob = c(1, 3))
    x <- if (trial %% 3 == 0) blobs(n, d, 3, 1) else tied_points(n, d, 4)
    k <- sample(c(1, 3, 11), 1)
    distances <- plain_matrix(distance_matrix(x))
    expect_equal(outliers_lof(x, k)$score, reference_lof(distances, k))
    expect_equal(outliers_lof(distance_matrix(x), k)$score, reference_lof(distances, k))
    nearest <- apply(distances, 1, sort)[1 + seq_len(k), , drop = FALSE]
    expect_equal(outliers_knn(x, k)$score, nearest[k, ])
    expect_equal(outliers_knn(x, k, score = "mean")$score, colMeans(nearest))
  }
  x <- tied_points(4000, 3, 20)
  expect_reproducible(function() outliers_lof(x, 7))
})

test_that("LOF equals that of the dbscan package on public data", {
  skip_if_not_installed("dbscan")
  for (name in clustering_sets) {
    x <- clustering_set(name)
    # In aggregation, dbscan's tree drops some ties that its own route through a dist keeps.
    peer <- dbscan::lof(if (name == "aggregation") dist(x) else x, minPts = 8)
    expect_lt(max(abs(outliers_lof(x, 7)$score - peer)), 1e-12)
  }
})

test_that("new rows are scored against the old ones", {
  x <- c(0, 1, 3, 5, 5.5)
  # 2 has the neighbours 1 and 3, with densities 1 and 1/2, at reachability distances 1 and 2.
  expect_equal(predict(outliers_lof(x, 1), c(2, 9.5)), c(0.75 * 1.5, 8))
  fit <- outliers_knn(fruit_table, 2, score = "sum")
  expect_equal(predict(fit, c(86, 12)), sqrt(5) + sqrt(13))
  expect_equal(augment(fit, fruit_table)$.score, unname(fit$score))
  expect_match(printed(fit), "The highest: row score banana")
  expect_equal(nrow(drawn(plot(fit, top = 2))[[2]]), 2)
  expect_equal(as.data.frame(outliers_lof(x, 1))$rank, c(2, 2, 1, 2, 2))
  expect_lode_error(outliers_lof(x, 5), "only 4 other rows")
  expect_lode_error(predict(fit, c(1, Inf)), "infinite")
})

test_that("saved results still judge new rows", {
  saved <- saved_objects("neighbors")
  expect_equal(predict(saved$dbscan, c(82, 15)), 2)
  expect_equal(predict(saved$dbscan_sets, list(c("a", "b"))), 1)
  expect_equal(predict(saved$lof, c(70, 0)), predict(outliers_lof(fruit_table, 2), c(70, 0)))
  mixed <- outliers_knn(weather_table, 2, metric = "gower")
  expect_equal(predict(saved$knn_mixed, weather_table), predict(mixed, weather_table))
  expect_equal(cut_optics(saved$optics, 4)$cluster, saved$cut$cluster)
})
