test_that("the fruit partitions have the lecture's costs", {
  lesson <- c(1, 1, 2, 1, 2, 3, 3, 2)
  fit <- evaluate_criterion(fruit_table, lesson)
  expect_equal(c(fit$cost, fit$total), c(163 / 3, 312.75))
  expect_equal(evaluate_criterion(fruit_table, c(1, 1, 2, 3, 1, 3, 3, 1))$cost, 161 / 3)
  expect_equal(evaluate_criterion(scale(fruit_table), lesson)$cost, 2.201042, tolerance = 1e-6)
  medoids <- evaluate_criterion(fruit_table, lesson, "medoids")
  expect_equal(medoids$cost, 16.28217, tolerance = 1e-6)
  expect_equal(as.data.frame(medoids)$medoid, c(1, 5, 6))
  expect_equal(evaluate_criterion(fruit_table, lesson, "diameter")$cost, sqrt(68))
  far <- evaluate_criterion(1e9 + c(0, 1, 2, 10, 11, 12), rep(1:2, each = 3))
  expect_equal(c(far$cost, far$between), c(4, 150))
})

test_that("the criteria follow their definitions, and leave noise out", {
  set.seed(1)
  x <- blobs(1300, 3, 4, 2)
  cluster <- sample(0:3, 1300, replace = TRUE, prob = c(5, 70, 20, 2))
  members <- unname(split(seq_len(1300), cluster))[-1]
  within <- lapply(members, function(rows) as.matrix(dist(x[rows, ], "manhattan")))
  for (given in list(list(x, metric = "manhattan"), list(dist(x, "manhattan")))) {
    costs <- function(criterion) {
      do.call(evaluate_criterion, c(given, list(cluster = cluster, criterion = criterion)))$clusters
    }
    expect_equal(costs("medoids")$cost, sapply(within, function(d) min(rowSums(d))))
    expect_equal(
      costs("medoids")$medoid,
      mapply(function(d, rows) rows[which.min(rowSums(d))], within, members)
    )
    expect_equal(costs("diameter")$cost, sapply(within, max))
  }
  fit <- evaluate_criterion(x, cluster)
  centred <- lapply(members, function(rows) scale(x[rows, ], scale = FALSE))
  expect_equal(fit$clusters$cost, sapply(centred, function(own) sum(own^2)))
  expect_equal(fit$total, sum(scale(x[cluster > 0, ], scale = FALSE)^2))
  spreads <- sapply(centred, function(own) mean(sqrt(rowSums(own^2))))
  gaps <- as.matrix(dist(t(sapply(centred, attr, "scaled:center")))) + diag(Inf, 3)
  expect_equal(fit$davies_bouldin, mean(apply(outer(spreads, spreads, `+`) / gaps, 1, max)))
  expect_equal(
    evaluate_criterion(iris[1], iris$Species)$calinski_harabasz,
    anova(lm(Sepal.Length ~ Species, iris))$F[1]
  )
  expect_reproducible(function() {
    list(evaluate_criterion(x, cluster), evaluate_criterion(x, cluster, "medoids"))
  })
})

test_that("degenerate clusterings have a cost but no index", {
  expect_equal(
    glance(evaluate_criterion(1, 1))[c(1, 4)],
    data.frame(cost = 0, calinski_harabasz = NA_real_)
  )
  expect_equal(evaluate_criterion(rep(2, 4), c(1, 1, 2, 2))$davies_bouldin, NA_real_)
  expect_equal(evaluate_criterion(1:3, 1:3, "diameter")$cost, 0)
  expect_lode_error(evaluate_criterion(1:3, c(0, 0, 0)), "All rows are noise")
  expect_lode_error(evaluate_criterion(1:3, 1:3, metric = "manhattan"), "Euclidean")
})

test_that("the best of the exercise's DBSCAN grid is found", {
  sweep <- sweep_clustering(
    scale(faithful),
    cluster_dbscan,
    list(eps = 0.01 * 2^(1:20), min_pts = 1:10)
  )
  expect_equal(sweep$best, list(eps = 0.32, min_pts = 6))
  expect_equal(
    unlist(glance(sweep)[3:5]),
    c(silhouette = 0.60349, clusters = 2, noise = 3),
    tolerance = 1e-5
  )
  expect_equal(unname(which(sweep$fit$cluster == 0)), c(47, 149, 211))
  expect_true(is.na(as.data.frame(sweep)$silhouette[20]))
  expect_match(printed(sweep), "Noise counts as one more cluster.*188 more")
})

test_that("the hierarchical cuts agree with k-means as in the exercise", {
  set.seed(2)
  x <- scale(faithful)
  cut_tree <- function(x, linkage, k) cutree(hclust(dist(x), linkage), k)
  grid <- list(linkage = c("single", "complete", "average", "ward.D2"))
  sweep <- sweep_clustering(x, cut_tree, grid, k = 2, by = "ari", truth = cluster_kmeans(x, 2))
  expect_equal(as.data.frame(sweep)$ari, rep(0.985207, 4), tolerance = 1e-6)
})

test_that("a sweep takes any measure, and passes the metric on", {
  set.seed(3)
  x <- iris[1:4]
  sweep <- function(...) sweep_clustering(x, cluster_kmeans, list(k = 1:4), ...)
  expect_equal(sweep(by = "squares")$best$k, 4)
  expect_equal(sweep(by = "calinski_harabasz")$best$k, 3)
  expect_equal(sweep(by = function(x, fit) -abs(length(fit$size) - 3))$best$k, 3)
  manhattan <- sweep(metric = "manhattan")
  expect_equal(
    glance(manhattan)$silhouette,
    mean(evaluate_silhouette(dist(x, "manhattan"), manhattan$fit))
  )
  expect_lode_error(sweep(by = "ari"), "need each other")
  expect_lode_error(sweep(by = function(x, fit) 1:2), "one number or NA")
  expect_lode_error(sweep_clustering(x, cluster_kmeans, list(k = 1)), "undefined for every")
  expect_lode_error(sweep_clustering(x, cluster_kmeans, list(k = c(2, 500))), "failed with k = 500")
  expect_lode_error(sweep_clustering(dist(x), hclust, list(method = "single")), "cuts the tree")
})

test_that("Stirling numbers are exact", {
  count <- function(...) as.character(count_partitions(...))
  expect_equal(c(count(8, 3), count(10, 4), count(25, 5)), c("966", "34105", "2436684974110751"))
  expect_equal(count(101, 2), "1267650600228229401496703205375")
  expect_equal(count(25, 25, labelled = TRUE), "15511210043330985984000000")
  expect_equal(count(300, 10, labelled = TRUE, empty = TRUE), paste0(1, strrep(0, 300)))
  expect_equal(count(30, 99, empty = TRUE), "846749014511809332450147")
  expect_equal(as.numeric(count_partitions(3000, 2999)), choose(3000, 2))
  expect_equal(count(200)[c(7, 150)], count(200, c(7, 150)))
  expect_equal(as.data.frame(count_partitions(2001, 2))$log10, 2000 * log10(2))
  expect_equal(c(count(0), count(0, 2), count(3, c(0, 4))), c("1", "0", "0", "0"))
  expect_match(printed(count_partitions(10, 4)), "34,105")
  expect_lode_error(count_partitions(1e6), "too long", "lode_error_limit")
  expect_lode_error(count_partitions(5, 1.5), "`k` must be a whole number")
})

test_that("all four counts are those of an enumeration", {
  for (k in 1:5) {
    all <- as.matrix(expand.grid(rep(list(seq_len(k)), 4)))
    full <- apply(all, 1, function(labels) length(unique(labels)) == k)
    shapes <- apply(all, 1, partition)
    count <- function(...) as.numeric(count_partitions(4, k, ...))
    expect_equal(
      c(count(), count(empty = TRUE), count(labelled = TRUE), count(labelled = TRUE, empty = TRUE)),
      c(length(unique(shapes[full])), length(unique(shapes)), sum(full), nrow(all))
    )
  }
})

test_that("a sweep names a `truth` of the wrong length", {
  expect_lode_error(
    sweep_clustering(fruit_table, cluster_kmeans, list(k = 2), by = "ari", truth = 1:3),
    "`truth` must have one label"
  )
})
