segmental_by_hand <- function(x, centers, dimensions) {
  sapply(seq_along(dimensions), function(i) {
    colMeans(abs(t(x) - centers[i, ])[dimensions[[i]], , drop = FALSE])
  })
}

# Steps 2 to 4 for the rows that each medoid takes its spreads from.
proclus_by_hand <- function(x, medoids, groups, l) {
  k <- length(medoids)
  spread <- t(mapply(medoids, groups, FUN = function(medoid, rows) {
    rowMeans(abs(t(x[rows, , drop = FALSE]) - x[medoid, ]))
  }))
  score <- t(scale(t(spread)))
  ranked <- replace(score, t(apply(score, 1, rank, ties.method = "first")) <= 2, -Inf)
  chosen <- matrix(rank(ranked, ties.method = "first") <= k * l, k)
  dimensions <- lapply(seq_len(k), function(i) which(chosen[i, ]))
  distances <- segmental_by_hand(x, x[medoids, ], dimensions)
  cluster <- max.col(-distances, "first")
  own <- segmental_by_hand(x, rowsum(x, cluster) / tabulate(cluster), dimensions)
  cost <- mean(own[cbind(seq_along(cluster), cluster)])
  list(spread = spread, dimensions = dimensions, to = distances, cluster = cluster, cost = cost)
}

test_that("the segmental distance is the mean absolute difference over the columns", {
  x <- rbind(p = c(a = 1, b = 5, c = 9), q = c(4, 0, 2))
  expect_identical(distance_segmental(x, c(0, 0, 0), c("a", "c")), cbind(c(p = 5, q = 3)))
  set.seed(1)
  x <- matrix(rnorm(77 * 6), 77)
  columns <- list(2, c(6, 1, 3), 1:6)
  expect_equal(distance_segmental(x, x[1:3, ], columns), segmental_by_hand(x, x, columns))
  expect_lode_error(distance_segmental(x, x[1, ], 7), "`columns` must name or number")
  expect_lode_error(distance_segmental(x, x[1:2, ], columns), "each of the 2 rows")
})

test_that("the lecture's algorithm follows the definition at every step", {
  for (seed in 1:4) {
    set.seed(seed)
    x <- planted_subspaces(150, 7, c(2, 3, 4), noise = 0.2)$x
    d <- as.matrix(dist(x, "manhattan"))
    from_localities <- function(medoids) {
      near <- lapply(medoids, function(m) which(d[, m] <= min(d[setdiff(medoids, m), m])))
      proclus_by_hand(x, medoids, near, 3)
    }
    fit <- cluster_proclus(x, 3, 3, "lecture", trace = TRUE)
    steps <- trace_steps(fit)$steps
    sets <- lapply(strsplit(steps$medoids, ", "), as.integer)
    expect_equal(steps$cost, vapply(sets, function(set) from_localities(set)$cost, 1))
    expect_identical(fit$medoids, sets[[which.min(steps$cost)]])

    last <- proclus_by_hand(x, fit$medoids, split(1:150, from_localities(fit$medoids)$cluster), 3)
    expect_equal(fit$spread, last$spread, ignore_attr = TRUE)
    expect_identical(fit$dimensions, last$dimensions)
    radius <- apply(last$to[fit$medoids, ] + diag(Inf, 3), 2, min)
    expect_equal(fit$radius, radius)
    expect_identical(fit$cluster, replace(last$cluster, colSums(t(last$to) > fit$radius) == 3, 0L))
    expect_identical(predict(fit, x), fit$cluster)
  }
})

test_that("the defaults recover planted subspaces", {
  shapes <- list(
    list(n = 1000, d = 10, sizes = c(2, 3, 4)),
    list(n = 10000, d = 20, sizes = c(7, 3, 2, 6, 2), noise = 0.05),
    list(n = 20000, d = 20, sizes = rep(7, 5), noise = 0.05, weights = c(1, 2, 3, 4, 8)),
    list(n = 5000, d = 30, sizes = rep(c(4, 6), 5), noise = 0.05)
  )
  for (shape in shapes) {
    for (seed in 1:2) {
      set.seed(seed)
      planted <- do.call(planted_subspaces, shape)
      fit <- cluster_proclus(planted$x, length(shape$sizes), mean(shape$sizes))
      expect_gt(evaluate_agreement(fit, planted$cluster)$ari, 0.9)
      expect_identical(fit$dimensions, planted$dimensions[planted$cluster[fit$medoids]])
    }
  }
})

test_that("results are reproducible, and do not depend on the origin", {
  set.seed(2)
  x <- round(planted_subspaces(30000, 9, c(3, 3, 3), noise = 0.1)$x)
  expect_reproducible(function() cluster_proclus(x, 3, 3))
  near <- withr::with_seed(1, cluster_proclus(x[1:500, ], 3, 3))
  far <- withr::with_seed(1, cluster_proclus(x[1:500, ] + 1e9, 3, 3))
  expect_identical(partition(far$cluster), partition(near$cluster))
  expect_true(any(near$cluster == 0))
  expect_true(all(cluster_proclus(x[1:500, ], 3, 3, outliers = FALSE)$cluster > 0))
})

test_that("degenerate data gives whole clusters", {
  set.seed(3)
  for (algorithm in c("repair", "lecture")) {
    expect_identical(cluster_proclus(cbind(1, 2), 1, 2, algorithm)$cluster, 1L)
    expect_identical(cluster_proclus(matrix(1, 9, 3), 1, 2, algorithm)$cost, 0)
    expect_identical(cluster_proclus(fruit_table, 8, 2, algorithm)$size, rep(1L, 8))
    rare <- rbind(matrix(0, 3000, 2), c(1, 1), c(5, 7))
    expect_identical(cluster_proclus(rare, 3, 2, algorithm)$size, c(3000L, 1L, 1L))
    for (case in 1:15) {
      x <- matrix(sample(0:2, 80, TRUE), 20)
      fit <- cluster_proclus(x, 4, 2.5, algorithm)
      expect_true(all(fit$cluster[fit$medoids] == 1:4, lengths(fit$dimensions) >= 2))
      expect_identical(sum(lengths(fit$dimensions)), 10L)
    }
  }
})

test_that("a result prints, plots and tabulates", {
  set.seed(4)
  x <- planted_subspaces(300, 6, c(2, 4), noise = 0.1)$x
  colnames(x) <- letters[1:6]
  fit <- cluster_proclus(x, 2, 3)
  expect_match(printed(fit), "PROCLUS: 2 clusters of 300 rows.* On average 3 of 6 columns")
  expect_identical(tidy(fit)$dimensions[1], toString(names(fit$dimensions[[1]])))
  expect_identical(glance(fit)$l, 3)
  expect_identical(predict(fit, as.data.frame(x)[6:1]), fit$cluster)
  expect_identical(predict(fit, x[0, ]), integer())
  expect_identical(vapply(drawn(plot(fit)), nrow, 1L), c(12L, 6L))
  expect_identical(nrow(drawn(plot(fit, type = "profiles"))[[1]]), 6L)
  expect_identical(nrow(drawn(plot(fit, type = "rows", columns = 1:2))[[4]]), 2L)
  fit$dimensions[[1]] <- 7L
  expect_lode_error(predict(fit, x), "damaged")
})

test_that("bad input is named", {
  x <- iris[1:4]
  expect_lode_error(cluster_proclus(x, 3), "`l` is missing")
  expect_lode_error(cluster_proclus(x, 3, 5), "`l` must be a number from 2 to 4")
  expect_lode_error(cluster_proclus(x, 3, 2.5), "must be whole, not 7.5")
  expect_lode_error(cluster_proclus(1:9, 2, 2), "at least 2 columns")
  expect_lode_error(cluster_proclus(x, 1e6, 2), "only 149 distinct rows")
  expect_lode_error(cluster_proclus(rbind(x, NA), 2, 2), "row 151")
  expect_lode_error(cluster_proclus(x, 2, 2, sample_size = 50, trace = TRUE), "needs all rows")
})
