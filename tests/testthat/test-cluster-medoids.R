medoid_searches <- c("fasterpam", "pam", "sample", "clarans", "climb")

test_that("the fruit have the optimal three medoids of the course", {
  d <- as.matrix(dist(fruit_table))
  expect_equal(min(combn(8, 3, medoid_cost, d = d)), 16.28217, tolerance = 1e-6)
  for (seed in 1:10) {
    set.seed(seed)
    fit <- cluster_medoids(fruit_table, 3)
    expect_true(toString(fit$medoids) %in% c("1, 5, 6", "1, 5, 7"))
    expect_equal(fit$cost, 16.28217, tolerance = 1e-6)
  }
  expect_identical(partition(fit$cluster), "124/358/67")
  expect_named(fit$cluster, rownames(fruit_table))
  expect_named(fit$medoids, rownames(fruit_table)[fit$medoids])
})

test_that("swaps do not stall where recentring does", {
  x <- c(0, 1, 2, 10, 11, 12, 30, 31, 32)
  set.seed(1)
  fit <- cluster_medoids(x, 3)
  expect_identical(list(x[fit$medoids], fit$cost), list(c(1, 11, 31), 6))
  for (algorithm in c("fasterpam", "pam", "clarans")) {
    costs <- combn(9, 3, function(start) cluster_medoids(x, 3, algorithm, medoids = start)$cost)
    expect_true(all(costs == 6))
  }
})

test_that("PAM finds the medoids of cluster::pam, and the default never costs more", {
  skip_if_not_installed("cluster")
  set.seed(1)
  for (case in 1:60) {
    n <- sample(5:140, 1)
    values <- list(rnorm(2 * n), sample(0:5, 2 * n, TRUE), round(runif(2 * n), 1))
    x <- matrix(values[[case %% 3 + 1]], n)
    k <- sample(min(10, nrow(unique(x)), n - 1), 1)
    d <- dist(x, sample(c("euclidean", "manhattan"), 1))
    peer <- cluster::pam(d, k)
    cost <- n * peer$objective[["swap"]]
    # Where a compiler fuses the peer's sums, only rounding can break its ties differently.
    if (R.version$arch == "x86_64") {
      expect_setequal(cluster_medoids(d, k, "pam")$medoids, peer$id.med)
    }
    expect_lte(cluster_medoids(d, k)$cost, cost + 1e-9)
  }
})

test_that("no single swap improves on either kind of PAM", {
  set.seed(2)
  for (n in c(9, 64, 65, 79, 80, 137)) {
    x <- matrix(runif(3 * n), n)
    d <- as.matrix(dist(x))
    for (k in c(1, 2, 6)) {
      for (algorithm in c("fasterpam", "pam")) {
        fit <- cluster_medoids(x, k, algorithm, medoids = sample(n, k))
        expect_gte(min(swap_costs(d, fit$medoids)), fit$cost - 1e-9)
      }
    }
  }
})

test_that("every algorithm reports the clusters and the cost of its medoids", {
  set.seed(3)
  x <- blobs(300, 3, 5, 2)
  for (algorithm in medoid_searches) {
    for (metric in c("euclidean", "manhattan", "cosine")) {
      d <- unname(as.matrix(distance_matrix(x, metric)))
      fit <- cluster_medoids(x, 5, algorithm, metric = metric)
      expect_identical(fit$cluster, max.col(-d[, fit$medoids], "first"))
      expect_equal(fit$distance, apply(d[, fit$medoids], 1, min))
      expect_equal(c(fit$cost, min(fit$start_costs)), rep(medoid_cost(d, fit$medoids), 2))
      expect_equal(fit$costs, as.vector(rowsum(fit$distance, fit$cluster)))
      expect_identical(predict(fit, x), fit$cluster)
    }
  }
})

test_that("points and their dist give one result, on any threads", {
  set.seed(4)
  x <- matrix(runif(2 * 1100), 1100)
  d <- distance_matrix(x)
  for (algorithm in medoid_searches) {
    run <- function(data) cluster_medoids(data, 4, algorithm)[c("medoids", "cost", "cluster")]
    expect_identical(withr::with_seed(1, run(x)), withr::with_seed(1, run(d)))
  }
  expect_reproducible(function() list(cluster_medoids(d, 30), cluster_medoids(x, 2, "climb")))
  large <- blobs(30000, 4, 5, 1)
  expect_reproducible(function() cluster_medoids(large, 5, "clarans", max_failures = 40))
})

test_that("large data is sampled, and planted clusters are found", {
  set.seed(5)
  truth <- sample(6, 30000, TRUE)
  x <- cbind(10 * truth, 10 * (truth %% 2)) + rnorm(60000)
  fit <- cluster_medoids(x, 6)
  expect_match(printed(fit), "FasterPAM on 5 samples of 1,060 rows")
  expect_gt(evaluate_agreement(fit, truth)$ari, 0.999)
  expect_true(all(fit$medoids %in% fit$shown$rows))
})

test_that("sets and mixed tables are clustered and predicted", {
  set.seed(6)
  sets <- list(c("a", "b"), c("a", "b", "c"), c("a", "c"), c("x", "y"), c("x", "y", "z"), "x")
  fit <- cluster_medoids(sets, 2)
  expect_identical(partition(fit$cluster), "123/456")
  expect_identical(predict(fit, list(c("y", "new", "other"), "b")), 2:1)
  mixed <- cluster_medoids(iris, 3, metric = "gower")
  expect_identical(unname(mixed$cluster), as.integer(iris$Species))
  expect_identical(unname(predict(mixed, iris[c(150, 1), 5:1])), c(3L, 1L))
})

test_that("degenerate data has its exact answer", {
  set.seed(7)
  for (algorithm in medoid_searches) {
    expect_identical(cluster_medoids(5, 1, algorithm)$cost, 0)
    expect_identical(cluster_medoids(c(3, 1, 2), 3, algorithm)$medoids, 1:3)
    expect_identical(cluster_medoids(matrix(1, 20, 2), 1, algorithm)$size, 20L)
    rare <- cluster_medoids(c(rep(1, 500), 5, 9), 3, algorithm)
    expect_identical(list(rare$size, rare$cost), list(c(500L, 1L, 1L), 0))
  }
  far <- cluster_medoids(cbind(1e9 + c(0, 1, 2, 10, 11, 12), 7), 2)
  expect_identical(list(far$medoids, far$cost), list(c(2L, 5L), 4))
  expect_identical(predict(far, matrix(0, 0, 2)), integer())
})

test_that("the trace of PAM has every swap, and leads to the result", {
  d <- as.matrix(dist(fruit_table))
  fit <- cluster_medoids(fruit_table, medoids = c("apple", "pear"), trace = TRUE)
  steps <- trace_steps(fit)
  first <- steps$swaps[steps$swaps$round == 1, ]
  expect_equal(first$change, as.vector(swap_costs(d, 1:2)) - medoid_cost(d, 1:2))
  expect_identical(steps$steps$added[2], first$added[which.min(first$change)])
  expect_match(printed(steps), "Round 1: .* The best swap is .* No swap lowers the cost")
  built <- trace_steps(cluster_medoids(fruit_table, 3, trace = TRUE))$steps
  expect_identical(lengths(strsplit(built$medoids[1:3], ", ")), 1:3)
  expect_equal(built$cost[1], min(colSums(d)))
})

test_that("a trace records true costs and does not change the result", {
  x <- withr::with_seed(8, blobs(60, 2, 4, 1))
  d <- as.matrix(dist(x))
  for (algorithm in medoid_searches) {
    fit <- withr::with_seed(1, cluster_medoids(x, 4, algorithm, trace = TRUE))
    expect_identical(fit$medoids, withr::with_seed(1, cluster_medoids(x, 4, algorithm))$medoids)
    steps <- as.data.frame(trace_steps(fit))
    sets <- lapply(strsplit(steps$medoids, ", "), as.integer)
    expect_equal(steps$cost, vapply(sets, medoid_cost, 1, d = d))
    expect_identical(sets[[max(which(steps$kept))]], fit$medoids)
    if (algorithm %in% c("clarans", "climb")) {
      expect_equal(nrow(steps) - max(which(steps$kept)), if (algorithm == "climb") 10 else 250)
    }
  }
  expect_identical(nrow(drawn(plot(trace_steps(fit), type = "cost"))[[1]]), nrow(steps))
})

test_that("the climb replaces exactly the bad medoids", {
  x <- c(1:40, 100, 200, 201, 300:309)
  first_removed <- function(...) {
    fit <- cluster_medoids(x, 4, "climb", medoids = c(20, 41, 42, 48), trace = TRUE, ...)
    trace_steps(fit)$steps$removed[2]
  }
  set.seed(9)
  expect_identical(first_removed(), "41")
  expect_identical(first_removed(min_deviation = 0.2), "41, 42")
  expect_identical(first_removed(min_deviation = 1), "41, 42, 48")
})

test_that("a result prints, plots and tabulates", {
  fit <- cluster_medoids(fruit_table, 3, "pam")
  expect_match(printed(fit), "3 clusters of 8 rows, by Euclidean distance PAM .* 16.28")
  expect_named(tidy(fit), c("cluster", "size", "medoid", "cost", "water", "sugar"))
  expect_named(glance(fit), c("k", "rows", "cost", "algorithm"))
  expect_identical(as.integer(augment(fit, fruit_table)$.cluster), unname(fit$cluster))
  expect_equal(drawn(plot(fit))[[4]]$x, fruit_table$water[fit$medoids])
  roads <- cluster_medoids(eurodist, 3, trace = TRUE)
  expect_named(tidy(roads), c("cluster", "size", "medoid", "cost"))
  expect_identical(nrow(drawn(plot(roads))[[1]]), 21L)
  expect_gt(nrow(drawn(plot(trace_steps(roads)))[[1]]), 21)
  expect_lode_error(predict(roads, 1), "no distances to the rows of a")
})

test_that("bad input is named", {
  x <- fruit_table
  expect_lode_error(cluster_medoids(x), "`k` is missing")
  expect_lode_error(cluster_medoids(x, 1e9), "has only 8 rows")
  expect_lode_error(cluster_medoids(c(1, 1, 5, 5, 9), 4), "only 3 distinct rows")
  expect_lode_error(cluster_medoids(c(1, NA, 3), 2), "row 2")
  expect_lode_error(cluster_medoids(x[0, ], 1), "at least 1 row")
  expect_lode_error(cluster_medoids(x, 2, "clara"), "`algorithm` must be one of")
  expect_lode_error(cluster_medoids(x, 2, "pam", starts = 3), "does not apply to the algorithm")
  expect_lode_error(cluster_medoids(x, 3, sample_size = 2), "`sample_size` must be")
  expect_lode_error(cluster_medoids(x, 3, medoids = 1:2), "names 2 rows")
  expect_lode_error(cluster_medoids(x, medoids = c("apple", "fig")), "does not have: fig")
  expect_lode_error(cluster_medoids(x, medoids = c(2, 2)), "row 2 twice")
  expect_lode_error(cluster_medoids(x, medoids = 1:2, starts = 2), "is the one start")
  expect_lode_error(cluster_medoids(1:300, 2, trace = TRUE), "small data", "lode_error_limit")
})
