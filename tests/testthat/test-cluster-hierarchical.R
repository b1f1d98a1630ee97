test_that("the fruit have the course's heights", {
  heights <- function(...) cluster_hierarchical(fruit_table, ...)$height
  expect_equal(heights("single")^2, c(2, 4, 8, 8, 16, 25, 52))
  expect_equal(heights("complete")^2, c(2, 4, 8, 20, 68, 97, 325))
  expect_equal(heights("neighbor", neighbors = 2)^2, c(2, 4, 8, 20, 29, 40, 68))
  expect_equal(round(heights("average"), 4), c(1.4142, 2, 2.8284, 3.6503, 6.5365, 9.3101, 11.2373))
})

test_that("the geyser has the exercise's heights and cuts", {
  x <- scale(faithful)
  set.seed(1)
  means <- cluster_kmeans(x, 2)
  tops <- c(single = 0.458897, complete = 4.759859, average = 2.761157, ward = 30.4192)
  for (linkage in names(tops)) {
    fit <- cluster_hierarchical(x, linkage)
    cut <- cut_hierarchy(fit, k = 2)
    expect_equal(max(fit$height), tops[[linkage]], tolerance = 2e-6)
    expect_equal(cut$size, c(175, 97))
    expect_equal(mean(evaluate_silhouette(x, cut)), 0.746, tolerance = 1e-5)
    expect_equal(evaluate_agreement(cut, means)$ari, 0.985207, tolerance = 1e-6)
  }
})

test_that("Ward's heights are on the ward.D2 scale", {
  x <- c(0, 2, 7, 15)
  expect_equal(cluster_hierarchical(x, "ward")$height, sqrt(2 * c(2, 24, 108)))
  expect_equal(cluster_hierarchical(dist(x), "ward")$height, sqrt(2 * c(2, 24, 108)))
  expect_match(printed(cluster_hierarchical(x, "ward")), "ward.D2")
})

test_that("all linkages agree with hclust, from points and from a dist", {
  set.seed(1)
  for (shape in list(c(2, 1), c(30, 5), c(300, 1), c(700, 2), c(300, 7), c(600, 21))) {
    x <- blobs(shape[1], shape[2], 4, 2)
    distances <- dist(x)
    for (linkage in matrix_linkages) {
      expected <- stats_hierarchy(distances, linkage)
      fit <- cluster_hierarchical(x, linkage)
      expect_same_hierarchy(fit, expected)
      expect_identical(fit$order, expected$order)
      expect_same_hierarchy(cluster_hierarchical(distances, linkage), expected)
    }
  }
})

test_that("other metrics, sets and mixed tables give what their distances give", {
  set.seed(2)
  x <- blobs(300, 3, 4, 2)
  inputs <- list(
    list(x, "manhattan"),
    list(x, "mahalanobis"),
    list(x, define_metric("euclidean", weights = 1:3)),
    list(random_baskets(200, 12, 0.4), "jaccard"),
    list(iris, "gower")
  )
  for (input in inputs) {
    distances <- distance_matrix(input[[1]], input[[2]])
    for (linkage in c("single", "average", "ward")) {
      fit <- cluster_hierarchical(input[[1]], linkage, metric = input[[2]])
      expect_same_hierarchy(fit, cluster_hierarchical(distances, linkage))
    }
  }
  expect_match(printed(fit), "Gower distance, treated as Euclidean")
})

test_that("average linkage and its coefficient agree with agnes", {
  skip_if_not_installed("cluster")
  peer <- cluster::agnes(USArrests)
  fit <- cluster_hierarchical(USArrests)
  expect_equal(c(cophenetic(fit)), c(cophenetic(peer)))
  expect_equal(glance(fit)$coefficient, peer$ac)
})

test_that("the fast algorithms take the lecture's steps, ties included", {
  set.seed(3)
  for (shape in list(c(12, 2, 3), c(150, 1, 40), c(300, 2, 25), c(120, 3, 3), c(200, 10, 2))) {
    x <- tied_points(shape[1], shape[2], shape[3])
    for (linkage in c(matrix_linkages, "rank", if (nrow(x) <= 150) "neighbor")) {
      for (input in list(x, dist(x, "manhattan"))) {
        stepwise <- cluster_hierarchical(input, linkage, algorithm = "stepwise")
        expect_same_hierarchy(cluster_hierarchical(input, linkage), stepwise, 1e-14)
      }
    }
  }
})

test_that("shortlists and rationed searches change no merge", {
  set.seed(11)
  hub <- rbind(0, matrix(rnorm(500 * 30), 500) * runif(500, 0.5, 2))
  for (x in list(hub, tied_points(400, 14, 2), 1e9 + blobs(400, 13, 3, 1))) {
    for (linkage in c("centroid", "median", "ward")) {
      stepwise <- cluster_hierarchical(x, linkage, algorithm = "stepwise")
      expect_same_hierarchy(cluster_hierarchical(x, linkage), stepwise, 1e-14)
    }
  }
})

test_that("tied pairs merge in the order of their first rows", {
  set.seed(4)
  for (i in 1:5) {
    distances <- dist(tied_points(14, 2, 4), "manhattan")
    full <- as.matrix(distances)
    brute <- brute_agglomeration(14, function(a, b) max(full[a, b]))
    expect_agglomeration(cluster_hierarchical(distances, "complete"), brute)
  }
})

test_that("B-neighbour linkage follows its definition, from single to complete linkage", {
  set.seed(5)
  for (x in list(blobs(13, 2, 3, 2), tied_points(13, 2, 4))) {
    full <- as.matrix(dist(x))
    for (b in c(1, 2, 4)) {
      brute <- brute_agglomeration(13, function(one, other) {
        union <- c(one, other)
        reach <- apply(full[union, union], 1, sort)[1 + min(b, length(union) - 1), ]
        max(min(full[one, other]), reach)
      })
      expect_agglomeration(cluster_hierarchical(x, "neighbor", neighbors = b), brute)
    }
  }
  x <- blobs(150, 3, 3, 2)
  for (ends in list(list(1, "single"), list(149, "complete"))) {
    fit <- cluster_hierarchical(x, "neighbor", neighbors = ends[[1]])
    expect_same_hierarchy(fit, stats_hierarchy(dist(x), ends[[2]]))
  }
})

test_that("rank linkage gives the components of the neighbour graph", {
  set.seed(6)
  for (x in list(blobs(600, 2, 12, 0.3), tied_points(100, 2, 12))) {
    full <- as.matrix(dist(x))
    diag(full) <- -1
    ranks <- apply(full, 1, rank, ties.method = "first") - 1
    graph <- stats::hclust(stats::as.dist(pmin(ranks, t(ranks))), "single")
    fit <- cluster_hierarchical(x, "rank")
    expect_equal(fit$height, graph$height)
    for (b in c(0, 1, 2.5, 5, 1000)) {
      expected <- unname(stats::cutree(graph, h = b))
      expect_identical(cut_hierarchy(fit, height = b)$cluster, expected)
      expect_identical(cluster_hierarchical(x, "rank", height = b)$cluster, expected)
    }
    expect_identical(
      cluster_hierarchical(x, "rank", k = 20, height = 3)$cluster,
      cut_hierarchy(fit, k = 20, height = 3)$cluster
    )
  }
})

test_that("a weight counts as copies of the row", {
  set.seed(7)
  for (rows in c(10, 200)) {
    x <- blobs(rows, 2, 3, 2)
    weights <- sample(5, rows, replace = TRUE)
    copies <- dist(x[rep(seq_len(rows), weights), ])
    for (linkage in c("average", "centroid", "ward")) {
      expected <- utils::tail(stats_hierarchy(copies, linkage)$height, rows - 1)
      expect_equal(cluster_hierarchical(x, linkage, weights = weights)$height, expected)
      expect_equal(cluster_hierarchical(dist(x), linkage, weights = weights)$height, expected)
    }
  }
})

test_that("stopping early gives the cut of the whole hierarchy", {
  set.seed(8)
  x <- rbind(blobs(80, 2, 4, 1), tied_points(20, 2, 2))
  for (linkage in names(linkage_titles)) {
    fit <- cluster_hierarchical(x, linkage)
    stops <- list(list(k = 1), list(k = 5), list(k = 95), list(k = 100), list(height = 0))
    for (stop in c(stops, list(list(height = fit$height[80]), list(k = 30, height = 2)))) {
      early <- do.call(cluster_hierarchical, c(list(x, linkage), stop))
      cut <- do.call(cut_hierarchy, c(list(fit), stop))
      expect_identical(early[c("cluster", "size", "height")], cut[c("cluster", "size", "height")])
    }
  }
})

test_that("data far from zero loses no digits", {
  set.seed(9)
  x <- round(blobs(400, 2, 3, 1) * 2^12) / 2^12
  for (linkage in matrix_linkages) {
    fit <- cluster_hierarchical(x, linkage)
    expect_identical(cluster_hierarchical(x + 1e12, linkage)$height, fit$height)
    apart <- cluster_hierarchical(rbind(x, x + 1e12), linkage)
    expect_identical(sort(apart$height[1:798]), sort(rep(fit$height, 2)))
    expect_equal(cluster_hierarchical(x * 1e130, linkage)$height, fit$height * 1e130)
  }
  expect_equal(cluster_hierarchical(1e9 + c(0:2, 10:12), "ward", 2)$cluster, rep(1:2, each = 3))
})

test_that("many rows, copies and chains need no matrix", {
  set.seed(10)
  copies <- tied_points(7e4, 2, 3)
  for (linkage in c("single", "centroid", "median", "ward")) {
    fit <- cluster_hierarchical(copies, linkage)
    expect_equal(sum(fit$height > 0), 8)
  }
  expect_equal(sum(fit$height^2) / 2, sum(scale(copies, scale = FALSE)^2))
  x <- blobs(7e4, 2, 5, 1)
  expect_equal(sum(cluster_hierarchical(x, "ward")$height^2) / 2, sum(scale(x, scale = FALSE)^2))
  expect_equal(cluster_hierarchical(c(1:3e4, 1e5 + 1:3), "rank", height = 2)$size, c(3e4, 3))
  chain <- cluster_hierarchical(seq_len(7e4)^2, "single")
  expect_equal(chain$height, diff(seq_len(7e4)^2))
  expect_s3_class(plot(chain, k = 3), "ggplot")
})

test_that("degenerate input has a hierarchy", {
  for (linkage in names(linkage_titles)) {
    same <- cluster_hierarchical(matrix(3, 70, 2), linkage)
    expect_setequal(same$order, 1:70)
    expect_equal(max(same$height) == 0, linkage != "rank")
    expect_equal(cluster_hierarchical(5, linkage, k = 1)$cluster, 1)
    expect_equal(cluster_hierarchical(c(1, 2), linkage)$height, 1)
    expect_length(cluster_hierarchical(seq_len(100) * 1e-130, linkage)$height, 99)
  }
})

test_that("results do not depend on threads or instruction sets", {
  expect_reproducible(function() {
    x <- rbind(blobs(1200, 12, 4, 2), tied_points(300, 12, 2))
    flat <- rbind(blobs(4000, 2, 4, 2), tied_points(2000, 2, 50))
    c(
      lapply(c("single", "average", "centroid", "ward"), cluster_hierarchical, x = x),
      lapply(c("single", "median", "ward"), cluster_hierarchical, x = flat)
    )
  })
})

test_that("bad arguments and oversized jobs are refused with advice", {
  x <- fruit_table
  expect_lode_error(cluster_hierarchical(), "`x` is missing")
  expect_lode_error(cluster_hierarchical(x[1, ]), "at least 2 rows")
  expect_lode_error(cluster_hierarchical(c(1, NA, 3)), "row 2")
  expect_lode_error(cluster_hierarchical(x, "ward.D2"), "must be one of")
  expect_lode_error(cluster_hierarchical(x, method = "ward"), "no argument `method`")
  expect_lode_error(cluster_hierarchical(x, k = 9), "`k` must be a whole number from 1 to 8")
  expect_lode_error(cluster_hierarchical(x, height = NA), "`height`")
  expect_lode_error(cluster_hierarchical(x, neighbors = 2), "applies only to")
  expect_lode_error(cluster_hierarchical(x, "rank", neighbors = 2), "as `height`")
  expect_lode_error(cluster_hierarchical(x, "single", weights = 1:8), "applies only to")
  expect_lode_error(cluster_hierarchical(x, weights = 1:7), "each of the 8 rows")
  expect_lode_error(cluster_hierarchical(x, weights = 0:7), "rows 1")
  expect_lode_error(cluster_hierarchical(dist(x), metric = "manhattan"), "does not apply")
  limit <- function(rows, pattern, ...) {
    expect_lode_error(cluster_hierarchical(seq_len(rows), ...), pattern, "lode_error_limit")
  }
  limit(65537, "2,147,516,416 distances .* Single linkage needs no matrix")
  limit(63247, "limit is", "ward", metric = "manhattan")
  limit(20001, "at most 20,000 rows", "neighbor")
  limit(2001, "at most 2,000 rows", "ward", algorithm = "stepwise")
  limit(101, "A trace is for small data", trace = TRUE)
})

test_that("linkages recover the public benchmarks that suit them", {
  agreement <- function(name, linkage, k) {
    path <- function(part) public_data(paste0("clustering/", name, ".", part, ".gz"))
    fit <- cluster_hierarchical(utils::read.table(path("data")), linkage, k)
    evaluate_agreement(fit, scan(path("labels"), quiet = TRUE))$ari
  }
  expect_equal(agreement("spiral", "single", 3), 1)
  expect_gt(agreement("aggregation", "average", 7), 0.99)
  expect_gt(agreement("s1", "ward", 15), 0.98)
})

test_that("a cut says that it cannot place new rows", {
  cut <- cut_hierarchy(cluster_hierarchical(fruit_table), k = 2)
  expect_identical(predict(cut), cut$cluster)
  expect_lode_error(augment(cut, newdata = fruit_table), "no rule for new rows")
})
