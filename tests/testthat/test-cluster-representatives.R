test_that("rows join the nearest representative up to the rejection distance", {
  chosen <- c("apple", "grapes", "strawberry")
  fit <- cluster_representatives(fruit_table, chosen, reject = 5)
  expect_identical(unname(fit$cluster), c(1L, 1L, 0L, 1L, 2L, 3L, 3L, 2L))
  expect_equal(fit$distance[["banana"]], sqrt(52))
  expect_identical(tidy(fit)$representative, c(chosen, NA))
  expect_equal(tidy(fit)$farthest, sqrt(c(8, 8, 2, 52)))
  expect_identical(cluster_representatives(dist(fruit_table), chosen, 5)$cluster, fit$cluster)
  outside <- cluster_representatives(fruit_table, fruit_table[chosen, 2:1], 5)
  expect_identical(outside$cluster, fit$cluster)
  expect_identical(predict(fit, cbind(sugar = c(13, 13.1), water = 89)), c(1L, 0L))
  expect_match(printed(fit), "3 clusters of 8 rows, 1 of them rejected .* at most 5")
  expect_identical(nrow(drawn(plot(fit))[[4]]), 3L)
  expect_identical(nrow(drawn(plot(outside))[[5]]), 3L)
})

test_that("ties go to the first representative, and an unused one keeps its number", {
  expect_identical(cluster_representatives(c(0, 1, 2), c(3, 1))$cluster, c(2L, 1L, 1L))
  fit <- cluster_representatives(c(0, 1, 2), cbind(c(1, 50)))
  expect_identical(fit$size, c(3L, 0L))
  expect_identical(tidy(fit)$farthest, c(1, NA))
})

test_that("representatives may bring items of their own", {
  fit <- cluster_representatives(list("a", "b"), list(c("a", "y"), c("b", "z")), reject = 0.6)
  expect_identical(fit$distance, c(0.5, 0.5))
  expect_identical(predict(fit, list("z", "new", "y")), c(2L, 0L, 1L))
})

test_that("chosen representatives are those of one pass over the rows", {
  set.seed(1)
  x <- matrix(sample(0:60, 2 * 4500, TRUE), ncol = 2)
  leaders <- 1L
  for (i in seq_len(nrow(x))) {
    if (all(abs(x[leaders, 1] - x[i, 1]) + abs(x[leaders, 2] - x[i, 2]) > 3)) {
      leaders <- c(leaders, i)
    }
  }
  run <- function() cluster_representatives(x, reject = 3, metric = "manhattan")
  expect_identical(run()$representatives, leaders)
  expect_lte(max(run()$distance), 3)
  expect_reproducible(run)
  expect_identical(cluster_representatives(c(4, 4, 9, 4), reject = 0)$cluster, c(1L, 1L, 2L, 1L))
})

test_that("seeded rows take the class of the nearest seed", {
  set.seed(2)
  x <- matrix(sample(0:40, 2 * 900, TRUE), ncol = 2)
  d <- unname(as.matrix(dist(x)))
  for (count in c(1, 12, 400)) {
    seeds <- sort(sample(900, count))
    known <- replace(rep(NA, 900), seeds, sample(c("b", "a", "c"), count, TRUE))
    wanted <- known[seeds][max.col(-d[, seeds, drop = FALSE], "first")]
    wanted[apply(d[, seeds, drop = FALSE], 1, min) > 2] <- NA
    fit <- cluster_seeded(x, known, reject = 2)
    expect_identical(as.character(predict(fit, x, type = "class")), wanted)
    wanted[seeds] <- known[seeds]
    expect_identical(fit$classes[replace(fit$cluster, fit$cluster == 0, NA)], wanted)
    expect_identical(cluster_seeded(as.dist(d), known, reject = 2)$cluster, fit$cluster)
  }
  expect_reproducible(function() cluster_seeded(x, known))
})

test_that("seeded k-means is Lloyd's algorithm from the class means", {
  seeds <- seq(5, 150, by = 10)
  fit <- cluster_seeded(iris[1:4], replace(iris$Species, -seeds, NA), "kmeans")
  means <- rowsum(as.matrix(iris[seeds, 1:4]), iris$Species[seeds]) / 5
  expect_equal(fit$cluster, unname(kmeans(iris[1:4], means, 100, algorithm = "Lloyd")$cluster))
  expect_identical(tidy(fit)$class, levels(iris$Species))
  expect_identical(predict(fit, iris), fit$cluster)
  expect_identical(nrow(drawn(plot(fit))[[4]]), 15L)
})

test_that("bad input is named", {
  x <- fruit_table
  expect_lode_error(cluster_representatives(x), "Give `representatives`")
  expect_lode_error(cluster_representatives(x, 9), "does not have: 9")
  expect_lode_error(cluster_representatives(x, x[0, ]), "at least one row")
  expect_lode_error(cluster_representatives(x, 1, NA), "`reject` must be")
  expect_lode_error(predict(cluster_representatives(x, 1), type = "class"), "`type` must be")
  expect_lode_error(cluster_seeded(x, 1:3), "each of the 8 rows")
  expect_lode_error(cluster_seeded(x, rep(NA, 8)), "NA for all rows")
  expect_lode_error(cluster_seeded(dist(x), 1:8, "kmeans"), "needs points")
})

test_that("a level NA marks no seed", {
  expect_equal(cluster_seeded(c(1, 2, 8, 9), addNA(c("a", NA, NA, "b")))$cluster, c(1, 1, 2, 2))
})
