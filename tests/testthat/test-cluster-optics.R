reference_optics <- function(d, eps, min_pts) {
  n <- nrow(d)
  core <- apply(d, 1, function(row) sort(row)[min_pts])
  core[core > eps] <- Inf
  reach <- rep(Inf, n)
  predecessor <- rep(NA_integer_, n)
  waiting <- seq_len(n)
  order <- integer()
  while (length(waiting) > 0) {
    row <- waiting[which.min(reach[waiting])]
    order <- c(order, row)
    waiting <- waiting[waiting != row]
    offer <- pmax(core[row], d[row, waiting])
    lower <- d[row, waiting] <= eps & offer < reach[waiting]
    reach[waiting[lower]] <- offer[lower]
    predecessor[waiting[lower]] <- row
  }
  list(order = order, reachability = reach, core_distance = core, predecessor = predecessor)
}

test_that("the fruit and sheet 5 give their order, distances and cut", {
  fruit <- as.data.frame(cluster_optics(unname(as.matrix(fruit_table)), min_pts = 3))
  expect_equal(fruit$row, c(1, 2, 4, 8, 5, 6, 7, 3))
  expect_equal(fruit$reachability^2, c(Inf, 8, 8, 16, 16, 25, 25, 52))
  fit <- cluster_optics(scale(faithful), min_pts = 5)
  expect_equal(
    c(sum(fit$core_distance), max(fit$core_distance)),
    c(38.58792, 0.543896),
    tolerance = 1e-6
  )
  high <- unname(sort(fit$reachability[fit$reachability > 0.4]))
  expect_equal(high, c(0.458897, 0.462112, Inf), tolerance = 1e-6)
  cut <- cut_optics(fit, eps = 0.4)
  expect_equal(cut$size, c(175, 96))
  expect_equal(unname(which(cut$cluster == 0)), 244)
  expect_equal(unname(predict(cut, scale(faithful))[244]), 2)
})

test_that("the order equals brute force, with ties, and a cut equals DBSCAN on the core rows", {
  set.seed(1)
  for (trial in 1:20) {
    d <- c(1, 2, 3, 8)[trial %% 4 + 1]
    x <- if (trial %% 3 == 0) {
      blobs(200, d, 4, 1)
    } else {
      tied_points(200, d, c(5, 12, 5, 3)[min(d, 4)])
    }
    metric <- sample(c("euclidean", "manhattan", "squared"), 1)
    distances <- distance_matrix(x, metric)
    radius <- sort(c(distances))[900]
    eps <- if (trial %% 5 < 2) Inf else radius
    min_pts <- sample(c(1, 2, 6), 1)
    wanted <- reference_optics(plain_matrix(distances), eps, min_pts)
    fit <- cluster_optics(x, eps, min_pts, metric = metric)
    expect_identical(fit[1:4], wanted)
    expect_identical(cluster_optics(distances, eps, min_pts)[1:4], wanted)
    flat <- cluster_dbscan(distances, radius, min_pts)
    expect_equal(
      partition(cut_optics(fit, radius)$cluster[flat$core]),
      partition(flat$cluster[flat$core])
    )
  }
  x <- blobs(3000, 2, 5, 1)
  expect_reproducible(function() cluster_optics(x, min_pts = 4))
  expect_equal(cluster_optics(rep(1, 1e5))$order, 1:1e5)
  expect_equal(cluster_optics(1:3, min_pts = 4)$core_distance, rep(Inf, 3))
})

test_that("core distances equal those of the dbscan package on public data", {
  skip_if_not_installed("dbscan")
  for (name in clustering_sets) {
    x <- clustering_set(name)
    eps <- median(evaluate_eps(x, 6)$distance) * 1.3
    expect_equal(cluster_optics(x, eps, 6)$core_distance, dbscan::optics(x, eps, 6)$coredist)
  }
})

test_that("steepness finds nested valleys of different density", {
  x <- c(seq(0, 1, 0.1), seq(3, 4, 0.1), seq(50, 80, 3), 500)
  cut <- cut_optics(cluster_optics(x, min_pts = 2), xi = 0.3, min_size = 5)
  expect_equal(cut$cluster, c(rep(1:3, each = 11), 0))
  expect_equal(cut$valleys$first, c(1, 12, 1, 23, 1))
  expect_equal(cut$valleys$last, c(11, 22, 22, 33, 34))
  expect_match(printed(cut), "innermost of 5 valleys")
  expect_equal(length(cut_optics(cluster_optics(1:9, 0.5), xi = 0.1)$size), 0)
  expect_lode_error(predict(cut, 1), "no radius")
})

test_that("a valley is lower inside than at both rims", {
  set.seed(2)
  fit <- cluster_optics(blobs(600, 2, 6, 0.7), min_pts = 6)
  valleys <- cut_optics(fit, xi = 0.08)$valleys
  heights <- fit$reachability[fit$order]
  expect_gt(nrow(valleys), 6)
  expect_true(all(valleys$size >= 6 & heights[valleys$first + 1] <= heights[valleys$first]))
  overlap <- outer(valleys$first, valleys$last, "<=") & outer(valleys$last, valleys$first, ">=")
  inside <- outer(valleys$first, valleys$first, ">=") & outer(valleys$last, valleys$last, "<=")
  expect_true(all(!overlap | inside | t(inside)))
})

test_that("the control list is traced, and everything prints and plots", {
  fit <- cluster_optics(fruit_table, min_pts = 3, trace = TRUE)
  steps <- trace_steps(fit)
  second <- steps$control_list[steps$control_list$step == 2, ]
  expect_equal(second$row[1:2], c("orange", "mango"))
  expect_equal(second$reachability[1:2]^2, c(8, 16))
  expect_match(printed(steps), "1. Row apple: reachability Inf.* pear \\(2.828\\)")
  expect_equal(nrow(drawn(plot(steps, steps = 1:2))[[2]]), 7 + 6)
  expect_match(printed(trace_steps(cluster_optics(1:2, 0.5, trace = TRUE))), "empty")
  expect_match(printed(fit), "an order of 8 rows")
  expect_equal(drawn(plot(fit))[[1]]$ymax[-1]^2, c(8, 8, 16, 16, 25, 25, 52))
  expect_equal(nrow(drawn(plot(fit, type = "rows"))[[2]]), 7)
  expect_equal(nrow(drawn(plot(cut_optics(cluster_optics(1:4000, 3), 2)))[[1]]), 1334)
  expect_lode_error(cut_optics(cluster_optics(1:9, 2), 3), "from 0 to 2")
  expect_lode_error(cut_optics(fit), "either")
})

test_that("heavily repeated rows get the order of the sequential algorithm", {
  set.seed(5)
  x <- matrix(rpois(4500, 1.5), ncol = 3)
  for (min_pts in c(1, 4, 30)) {
    for (eps in c(1, Inf)) {
      wanted <- cluster_optics(x, eps, min_pts, algorithm = "sequential")
      expect_identical(cluster_optics(x, eps, min_pts), wanted)
    }
  }
})

test_that("an altered order is not cut", {
  fit <- cluster_optics(fruit_table, min_pts = 3)
  fit$order[1] <- 99L
  expect_lode_error(cut_optics(fit, 3), "damaged")
})
