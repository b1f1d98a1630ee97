from_rows <- function(rows, ...) cluster_kmeans(fruit_table, centers = fruit_table[rows, ], ...)

test_that("the fruit has the lesson's three local optima", {
  lesson <- from_rows(c(1, 5, 6))
  expect_equal(partition(lesson$cluster), "124/358/67")
  expect_equal(unname(lesson$centers), rbind(c(85, 28 / 3), c(239 / 3, 14), c(91.5, 5.5)))
  expect_equal(lesson$tot.withinss, 163 / 3)
  expect_equal(partition(from_rows(c(3, 5, 6))$cluster), "1258/3/467")
  expect_equal(from_rows(c(3, 5, 6))$cost, 161 / 3)
  expect_equal(partition(from_rows(c(1, 3, 6))$cluster), "12458/3/67")
  expect_equal(from_rows(c(1, 3, 6))$cost, 65)
})

test_that("the default starts find the optimum of the fruit for every k", {
  optima <- c(312.75, 105.066667, 53.666667, 15.666667, 7, 3, 1, 0)
  for (seed in 1:20) {
    set.seed(seed)
    expect_equal(
      vapply(1:8, function(k) cluster_kmeans(fruit_table, k)$cost, 1),
      optima,
      tolerance = 1e-7
    )
    expect_equal(cluster_kmeans(fruit_table, 3, trace = TRUE)$cost, 161 / 3)
  }
  standardised <- cluster_kmeans(scale(fruit_table), 3)
  expect_equal(partition(standardised$cluster), "124/358/67")
  expect_equal(standardised$cost, 2.201042, tolerance = 1e-6)
})

test_that("the default starts find the published optima of the geyser data", {
  x <- scale(faithful)
  costs <- c(79.28340, 56.10658, 43.70967, 34.13635)
  sizes <- list(c(98, 174), c(79, 96, 97), c(41, 56, 79, 96), c(41, 47, 55, 56, 73))
  widths <- c(0.745177, 0.485082, 0.381459, 0.363520)
  for (seed in 1:10) {
    set.seed(seed)
    for (k in 2:5) {
      fit <- cluster_kmeans(x, k)
      expect_equal(fit$tot.withinss, costs[k - 1], tolerance = 1e-6)
      expect_equal(sort(fit$size), sizes[[k - 1]])
      expect_equal(mean(evaluate_silhouette(x, fit)), widths[k - 1], tolerance = 1e-5)
    }
  }
})

test_that("a fit from given centres equals that of stats::kmeans, field by field", {
  set.seed(1)
  for (shape in list(c(200, 1, 3), c(3000, 5, 12), c(20000, 3, 30), c(1500, 70, 6))) {
    x <- blobs(shape[1], shape[2], 8, 3)
    centers <- x[seq_len(shape[3]), , drop = FALSE]
    theirs <- stats::kmeans(x, centers, 1000, algorithm = "Lloyd")
    ours <- cluster_kmeans(x, centers = centers)
    fields <- setdiff(names(theirs), "ifault")
    expect_equal(unclass(ours)[fields], unclass(theirs)[fields])
    expect_equal(fitted(ours), fitted(theirs))
  }
})

test_that("screens and bounds never change a label, with ties, outliers and empty clusters", {
  set.seed(2)
  for (trial in 1:24) {
    n <- sample(c(9, 70, 700, 2500), 1)
    x <- round(blobs(n, sample(c(1:5, 9), 1), 6, 3) * sample(c(1, 1, 50), 1))
    if (trial %% 3 == 0) {
      x[seq_len(n %/% 3), 1] <- x[seq_len(n %/% 3), 1] + 1e7
    }
    k <- min(sample(2:20, 1), nrow(unique(x)))
    centers <- x[sample.int(n, k, replace = TRUE), , drop = FALSE]
    if (trial %% 4 == 0) {
      centers[1, ] <- 1e30
    }
    expect_lloyd(x, centers, metrics[trial %% 2 + 1], 25)
  }
})

test_that("more centres than are bounded singly give the plain algorithm's labels", {
  set.seed(3)
  x <- matrix(runif(12000), ncol = 2)
  expect_identical(
    cluster_kmeans(x, centers = x[1:1100, ])$cluster,
    stats::kmeans(x, x[1:1100, ], 100, algorithm = "Lloyd")$cluster
  )
})

test_that("after Hartigan's transfers, no single row can move with gain", {
  set.seed(4)
  for (trial in 1:10) {
    x <- blobs(sample(c(40, 800), 1), 3, 2, 5)
    fit <- cluster_kmeans(x, 7, starts = 1, algorithm = "hartigan")
    costs <- reference_costs(x, fit$centers, "euclidean")
    own <- cbind(seq_len(nrow(x)), fit$cluster)
    saved <- costs[own] * (fit$size / pmax(fit$size - 1, 1))[fit$cluster]
    added <- replace(sweep(costs, 2, fit$size / (fit$size + 1), "*"), own, Inf)
    expect_true(all(apply(added, 1, min) >= saved * (1 - 1e-8)))
    expect_equal(fit$centers, rowsum(x, fit$cluster) / fit$size, ignore_attr = TRUE)
  }
})

test_that("data far from zero loses nothing", {
  fit <- cluster_kmeans(1e9 + c(0, 1, 2, 10, 11, 12), 2)
  expect_equal(partition(fit$cluster), "123/456")
  expect_identical(sort(as.vector(fit$centers)), 1e9 + c(1, 11))
  expect_identical(fit$tot.withinss, 4)
  expect_equal(sqrt(fit$withinss / fit$size), rep(0.816497, 2), tolerance = 1e-6)
  expect_equal(fit$totss, 154)

  x <- round(withr::with_seed(5, blobs(2000, 3, 5, 3)) * 64) / 64
  fit_of <- function(x) withr::with_seed(1, cluster_kmeans(x, 5, starts = 1))$cluster
  for (moved in list(x + 1e9, x * 2^-300, x * 2^300)) {
    expect_identical(fit_of(moved), fit_of(x))
  }
})

test_that("repeated rows never give a repeated or undefined centre", {
  x <- c(1, 1, 1, 1, 5, 5, 9)
  for (init in seedings) {
    found <- vapply(
      1:25,
      function(seed) {
        fit <- withr::with_seed(seed, cluster_kmeans(x, 3, init = init, starts = 1))
        c(sort(fit$centers), fit$size[order(fit$centers)], fit$cost)
      },
      numeric(7)
    )
    expect_equal(found, matrix(c(1, 5, 9, 4, 2, 1, 0), 7, 25))
  }
  expect_equal(sort(cluster_kmeans(x, 3, sample_size = 3)$centers), c(1, 5, 9))
  expect_equal(sort(cluster_kmeans(x, centers = c(1, 1, 1))$centers), c(1, 5, 9))
  expect_identical(cluster_kmeans(rep(c(0.1, 0.7), 999), 2)$cost, 0)
  expect_lode_error(cluster_kmeans(x, 4), "only 3 distinct rows")
  expect_lode_error(cluster_kmeans(c(0, -0), 2), "only 1 distinct row")
  expect_lode_error(cluster_kmeans(c(0, 1e-200), 2), "differ by too little")
})

test_that("Manhattan clusters have medians as centres", {
  fit <- cluster_kmeans(c(0, 1, 5, 100, 102, 104, 150), centers = c(0, 100), metric = "manhattan")
  expect_equal(as.vector(fit$centers), c(1, 103))
  expect_equal(fit$costs, c(5, 52))
  expect_false(inherits(fit, "kmeans"))
})

test_that("the distance stop ends the run in the first round with short moves", {
  x <- withr::with_seed(6, blobs(300, 2, 1, 4))
  shifts <- trace_steps(cluster_kmeans(x, centers = x[1:6, ], trace = TRUE))$rounds$shift
  early <- cluster_kmeans(x, centers = x[1:6, ], tol = shifts[4])
  expect_equal(early$iter, which(shifts <= shifts[4])[1])
  expect_lt(early$iter, length(shifts))
  expect_match(printed(early), "No centre moved farther")
  expect_warning(cut <- cluster_kmeans(x, centers = x[1:6, ], max_iter = 2), class = "lode_warning")
  expect_false(cut$converged)
  expect_match(printed(cut), "NOT converged after 2 rounds")
})

test_that("the best start wins, and starts on samples are refined on all rows", {
  set.seed(7)
  x <- blobs(6000, 2, 12, 0.6)
  fit <- cluster_kmeans(x, 12, starts = 8, init = "rows")
  expect_gt(max(fit$start_costs), fit$cost)
  expect_equal(fit$cost, min(fit$start_costs))
  sampled <- cluster_kmeans(x, 12, sample_size = 200)
  expect_length(sampled$start_costs, 5)
  expect_lt(sampled$cost, min(sampled$start_costs))
  expect_equal(sampled$centers, rowsum(x, sampled$cluster) / sampled$size, ignore_attr = TRUE)
})

test_that("k-means++ draws rows in proportion to their squared distance, across blocks", {
  # The first centre is almost always a zero; the others then weigh 1, 9, 25, 36 and 64.
  x <- replace(numeric(3000), c(10, 1100, 1200, 2100, 3000), c(1, 3, 5, 6, 8))
  set.seed(8)
  fit <- suppressWarnings(cluster_kmeans(x, 2, starts = 3000, max_iter = 1))
  cost_with <- function(center) {
    sum(tapply(x, x > center / 2, function(own) sum((own - mean(own))^2)))
  }
  # Drawing 3 or 5 takes the same rows, and so does drawing 6 or 8.
  shares <- vapply(
    c(1, 3, 6),
    function(center) mean(abs(fit$start_costs - cost_with(center)) < 1e-6),
    1
  )
  expect_lt(max(abs(shares - c(1, 9 + 25, 36 + 64) / 135)), 0.025)
})

test_that("one seed gives one result, and R's own stream moves on", {
  x <- withr::with_seed(9, blobs(60000, 4, 15, 3))
  expect_reproducible(function() cluster_kmeans(x, 12, starts = 2))
  expect_reproducible(function() cluster_kmeans(round(x[1:3000, ]), 9))
  expect_reproducible(function() {
    cluster_kmeans(round(x), 6, metric = "manhattan", init = "farthest", starts = 1)
  })
  after <- vapply(
    11:12,
    function(seed) {
      set.seed(seed)
      expect_equal(sort(cluster_kmeans(c(1, 2, 3, 10, 11, 12), 2)$centers), c(2, 11))
      runif(1)
    },
    1
  )
  expect_true(after[1] != after[2])
})

test_that("a fork made after threaded work gives the same result", {
  skip_on_os("windows")
  withr::local_options(lode.threads = 2)
  x <- withr::with_seed(10, blobs(60000, 4, 15, 3))
  fit <- function(...) withr::with_seed(1, cluster_kmeans(x, 8, starts = 1))
  here <- fit()
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), list(here, here))
})

test_that("bad arguments are named", {
  expect_lode_error(cluster_kmeans(fruit_table), "`k` is missing")
  for (k in list(0, 2.5, NA, "3", 1:2, Inf)) {
    expect_lode_error(cluster_kmeans(fruit_table, k), "`k` must be")
  }
  expect_lode_error(cluster_kmeans(fruit_table, 2, tol = NA), "`tol` must be")
  expect_lode_error(cluster_kmeans(fruit_table, 2, nstart = 5), "no argument `nstart`")
  expect_lode_error(cluster_kmeans(fruit_table, 2, init = "kmeans+"), "`init` must be one of")
  expect_lode_error(cluster_kmeans(fruit_table, 2, init = "rows", draws = 2), "`draws` applies")
  expect_lode_error(cluster_kmeans(fruit_table, 3, sample_size = 2), "`sample_size` must be")
  expect_lode_error(
    cluster_kmeans(fruit_table, 2, algorithm = "hartigan", trace = TRUE),
    "no trace"
  )
  expect_lode_error(cluster_kmeans(1:9, centers = 3), "number of clusters")
  expect_lode_error(cluster_kmeans(fruit_table, fruit_table[1:2, ]), "centers =")
  expect_lode_error(from_rows(1:2, k = 3), "`centers` has 2 rows")
  expect_lode_error(from_rows(1:2, starts = 3), "one start")
})

test_that("the public data sets give the labels of stats::kmeans", {
  for (case in list(list("birch1.data.gz", 2, 100), list("pendigits.csv.gz", 16, 10))) {
    x <- as.matrix(read_points(public_data(file.path("clustering", case[[1]])))[seq_len(case[[2]])])
    centers <- x[withr::with_seed(1, sample.int(nrow(x), case[[3]])), ]
    theirs <- stats::kmeans(x + 0, centers + 0, 1000, algorithm = "Lloyd")
    expect_identical(cluster_kmeans(x, centers = centers)$cluster, theirs$cluster)
  }
})
