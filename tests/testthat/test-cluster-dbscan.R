# Components of the core rows by repeated expansion; then each border row's lowest cluster.
reference_dbscan <- function(d, eps, min_pts) {
  near <- d <= eps
  core <- rowSums(near) >= min_pts
  cluster <- integer(nrow(d))
  for (start in which(core)) {
    members <- if (cluster[start] == 0) start
    while (length(members) > 0) {
      cluster[members] <- if (identical(members, start)) max(cluster) + 1L else cluster[start]
      members <- which(core & cluster == 0 & colSums(near[members, , drop = FALSE]) > 0)
    }
  }
  for (i in which(!core & colSums(near & core) > 0)) {
    cluster[i] <- min(cluster[core & near[i, ]])
  }
  list(cluster = cluster, core = core)
}

test_that("the fruit and sheet 5 give their clusters, core rows and noise", {
  expect_equal(unname(cluster_dbscan(fruit_table, 3, 2)$cluster), c(1, 1, 0, 1, 2, 3, 3, 2))
  expect_equal(unname(cluster_dbscan(fruit_table, 3, 3)$cluster), c(1, 1, 0, 1, 0, 0, 0, 0))
  x <- scale(faithful)
  fits <- Map(cluster_dbscan, list(x), c(0.1, 0.3, 0.32, 0.4), c(5, 5, 6, 5))
  counts <- do.call(rbind, lapply(fits, glance))
  expect_equal(counts$k, c(8, 2, 2, 2))
  expect_equal(counts$core, c(104, 252, 254, 265))
  expect_equal(counts$noise, c(126, 8, 3, 0))
  expect_equal(lapply(fits[-1], `[[`, "size"), list(c(168, 96), c(173, 96), c(175, 97)))
  expect_equal(unname(which(fits[[3]]$cluster == 0)), c(47, 149, 211))
  widths <- vapply(fits[-1], function(fit) mean(evaluate_silhouette(x, fit)), 1)
  expect_equal(widths, c(0.565294, 0.60349, 0.746), tolerance = 1e-5)
})

test_that("all algorithms equal the definition, with rows exactly at eps", {
  set.seed(1)
  for (trial in 1:30) {
    d <- c(1, 2, 2, 3, 8)[trial %% 5 + 1]
    n <- sample(c(25, 400), 1, prob = c(1, 4))
    x <- if (trial %% 2 == 0) tied_points(n, d, c(300, 25, 8, 3)[min(d, 4)]) else blobs(n, d, 6, 1)
    metric <- sample(c("euclidean", "manhattan", "maximum", "squared"), 1)
    distances <- distance_matrix(x, metric)
    eps <- sort(c(distances))[ceiling(n * sample(c(0.5, 2, 6), 1))]
    min_pts <- sample(c(1, 3, 5, 9), 1)
    wanted <- reference_dbscan(plain_matrix(distances), eps, min_pts)
    fit <- cluster_dbscan(x, eps, min_pts, metric = metric)
    expect_equal(fit[1:2], wanted)
    expect_equal(cluster_dbscan(distances, eps, min_pts)[1:2], wanted)
    expect_equal(cluster_dbscan(distances, eps, min_pts, algorithm = "sequential")[1:2], wanted)
    expect_equal(predict(fit, x), wanted$cluster)
  }
  large <- blobs(30000, 2, 30, 0.5)
  expect_reproducible(function() cluster_dbscan(large, 0.08, 6))
})

test_that("labels equal those of the dbscan package on public data", {
  skip_if_not_installed("dbscan")
  for (name in clustering_sets) {
    x <- clustering_set(name)
    eps <- median(evaluate_eps(x, 8)$distance) * 1.2
    fit <- cluster_dbscan(x, eps, 8)
    expect_gt(length(fit$size), 1)
    expect_identical(fit$cluster, dbscan::dbscan(x, eps, 8)$cluster)
  }
})

test_that("an eps that covers everything stores no pairs", {
  fit <- cluster_dbscan((1:200) / 1000, eps = 1, min_pts = 5)
  expect_equal(glance(fit)[1:3], data.frame(k = 1, rows = 200, noise = 0))
  # These would be 9e10 neighbour entries.
  expect_equal(cluster_dbscan(matrix(seq(0, 1, length.out = 6e5), ncol = 2), 2, 1000)$size, 3e5)
  expect_equal(cluster_dbscan(rep(1:3, 1e5), 0, 5)$size, rep(1e5, 3))
})

test_that("odd input gives a result or names its fault", {
  expect_equal(cluster_dbscan(5, 1, 1)$cluster, 1)
  expect_equal(glance(cluster_dbscan(1:50, 1, 51))$noise, 50)
  sets <- list(c("a", "b"), c("a", "b", "c"), "z")
  expect_equal(cluster_dbscan(sets, 0.4, 2)$cluster, c(1, 1, 0))
  expect_equal(predict(cluster_dbscan(sets, 0.4, 2), list(c("b", "a", "new"), "y")), c(1, 0))
  expect_lode_error(cluster_dbscan(rbind(c(1, NA), c(NA, 2), c(3, 4)), 1), "rows 1, 2")
  expect_lode_error(cluster_dbscan(fruit_table, eps = NA), "`eps` must be a number")
  expect_lode_error(augment(cluster_dbscan(sets, 0.4, 2), sets), "only to a data frame")
  expect_lode_error(cluster_dbscan(fruit_table), "evaluate_eps")
  expect_lode_error(cluster_dbscan(fruit_table, 1, minPts = 3), "no argument `minPts`")
  expect_lode_error(predict(cluster_dbscan(dist(1:3), 1), 2), "no distances")
})

test_that("a result and its steps print, plot and tabulate", {
  fit <- cluster_dbscan(fruit_table, 3, 3, trace = TRUE)
  expect_match(printed(fit), "1 cluster of 8 rows, 5 of them noise")
  expect_equal(c(table(as.data.frame(fit)$type)), c(core = 1, border = 2, noise = 5))
  expect_equal(tidy(fit)[-1], data.frame(size = c(3, 5), core = 1:0, border = c(2, 0)))
  expect_equal(levels(augment(fit, fruit_table)$.cluster), c("1", "0"))
  expect_equal(vapply(drawn(plot(fit))[1:3], nrow, 1), c(1, 2, 5))
  expect_equal(nrow(drawn(plot(cluster_dbscan(dist(fruit_table), 0.1)))[[3]]), 8)
  steps <- trace_steps(fit)
  expect_equal(steps$steps$row[1:4], c("apple", "pear", "orange", "banana"))
  expect_equal(steps$steps$seeds[1:3], c("pear, orange", "orange", ""))
  expect_equal(nrow(drawn(plot(steps))[[1]]), 64)
  late <- trace_steps(cluster_dbscan(1:3, 1, 3, trace = TRUE))
  expect_match(printed(late), "reached later as border rows: 1")
})

test_that("the suggested eps separates clusters from noise, whatever one wild row does", {
  set.seed(2)
  x <- rbind(matrix(rnorm(2000, sd = 0.1), ncol = 2) + 0:1 * 5, matrix(runif(100, -9, 9), ncol = 2))
  knee <- evaluate_eps(rbind(x, 1e6), 6)
  expect_equal(knee$distance[1:5], apply(plain_matrix(dist(x))[1:5, ], 1, sort)[6, ])
  fit <- cluster_dbscan(x, knee$eps, 6)
  expect_equal(fit$size, c(500, 500), tolerance = 0.01)
  expect_match(printed(knee), "is suggested")
  expect_equal(drawn(plot(knee))[[3]]$y, knee$eps)
})

test_that("the suggested eps joins more than copies", {
  expect_equal(evaluate_eps(faithful$waiting)$eps, 1)
  expect_equal(evaluate_eps(rep(3, 9))$eps, 0)
})

test_that("similarities and altered results are refused", {
  expect_lode_error(cluster_dbscan(similarity_matrix(fruit_table), 0.1), "holds similarities")
  fit <- cluster_dbscan(fruit_table, 3, 2)
  fit$core <- fit$core[1:2]
  expect_lode_error(predict(fit, c(86, 12)), "damaged")
})
