# The neighbours of each column of a distance matrix, by sorting it.
sorted_neighbors <- function(d, own) {
  lapply(seq_len(ncol(d)), function(j) setdiff(order(d[, j]), if (own) j))
}

expect_as_scan <- function(x, query, k, metric = NULL) {
  d <- unname(as.matrix(distance_matrix(x, metric, query)))
  sorted <- sorted_neighbors(d, is.null(query))
  nearest <- find_nearest(x, query, k, metric = metric)
  wanted <- matrix(vapply(sorted, `[`, integer(k), seq_len(k)), ncol = k, byrow = TRUE)
  testthat::expect_identical(unname(nearest$index), wanted)
  testthat::expect_identical(c(nearest$distance), d[cbind(c(wanted), c(row(wanted)))])
  radius <- nearest$distance[1, k] # So that some rows lie exactly on it.
  within <- Map(function(rows, j) rows[d[rows, j] <= radius], sorted, seq_along(sorted))
  testthat::expect_identical(unname(find_within(x, query, radius, metric = metric)$index), within)
}

test_that("the course's query finds its neighbours", {
  nearest <- find_nearest(fruit_table, c(86, 12), k = 4)
  expect_equal(c(nearest$index), c(1, 2, 8, 4))
  expect_equal(c(nearest$distance)^2, c(5, 13, 13, 17))
  expect_equal(as.data.frame(nearest)$row, c("apple", "pear", "mango", "orange"))
})

test_that("a row is left out of its neighbours by number, and its copies are not", {
  nearest <- find_nearest(c(4, 4, 4, 9), k = 2)
  expect_equal(nearest$index, rbind(2:3, c(1, 3), 1:2, 1:2))
  expect_equal(nearest$distance, rbind(0, 0, 0, c(5, 5)))
  same <- find_nearest(matrix(7, 30000, 2), k = 2)$index
  expect_equal(same[c(1, 2, 30000), ], rbind(2:3, c(1, 3), 1:2))
})

test_that("every search equals a scan, with ties and copies, in few and many columns", {
  set.seed(1)
  metrics <- list(
    "euclidean",
    "manhattan",
    "maximum",
    "squared",
    define_metric("minkowski", r = 0.5)
  )
  for (trial in 1:24) {
    d <- c(1, 2, 3, 5, 9, 20)[trial %% 6 + 1]
    n <- sample(c(20, 70, 300), 1)
    make <- function(n) if (trial %% 4 < 2) tied_points(n, d, 3) else blobs(n, d, 3, 1)
    query <- if (trial %% 5 < 2) make(sample(c(1, 50), 1))
    expect_as_scan(make(n), query, sample(c(1, 4, n %/% 2), 1), metrics[[sample(5, 1)]])
  }
  x <- tied_points(200, 3, 5)
  expect_as_scan(x, NULL, 5, define_metric("euclidean", weights = c(2, 0, 1e-3)))
  expect_as_scan(x + rnorm(600), x[1:40, ], 5, "cosine")
  expect_as_scan(random_baskets(90, 12, 0.3), NULL, 3, "jaccard")
  expect_as_scan(iris[1:120, ], iris[121:150, ], 3, "gower")
})

test_that("single precision never rules out a true neighbour", {
  set.seed(2)
  x <- blobs(1200, 8, 2, 1)
  expect_as_scan(x + 1e9, x[1:70, ] + 1e9, 6)
  expect_as_scan(rbind(x * 1e-3 + 5, x[1:300, ], 1e100), x[1:70, ] * 1e-3 + 5, 6)
  expect_as_scan(x * 1e-100, rbind(x[1:40, ] * 1e-100, 1), 6)
  expect_as_scan(tied_points(2500, 20, 2), tied_points(70, 20, 2), 9)
  expect_reproducible(function() find_nearest(x, k = 5))
})

test_that("values that double from row to row, and a dist, are searched too", {
  expect_as_scan(2^(1:400), NULL, 2)
  set.seed(3)
  x <- tied_points(150, 2, 5)
  expect_equal(find_nearest(dist(x), k = 4)[1:2], find_nearest(x, k = 4)[1:2])
  expect_equal(find_within(dist(x), radius = 1)[1:2], find_within(x, radius = 1)[1:2])
})

test_that("impossible searches are refused", {
  expect_lode_error(find_nearest(fruit_table, k = 8), "only 7 other rows")
  expect_lode_error(find_nearest(fruit_table, c(1, NA)), "query.* missing")
  expect_lode_error(find_within(fruit_table, radius = NA), "radius")
  expect_lode_error(find_nearest(dist(1:3), 2), "no distances")
  expect_lode_error(find_nearest(fruit_table, trace = TRUE), "spatial_index")
  expect_lode_error(find_nearest(1:1e5, k = 5e4), "Lower `k`", "lode_error_limit")
  expect_lode_error(find_within(1:1e5, radius = Inf), "Lower `radius`", "lode_error_limit")
})

test_that("neighbours print and plot, even if there are none", {
  within <- find_within(fruit_table, radius = 3)
  expect_equal(within$index$apple, c(2, 4))
  expect_match(printed(within), "Rows within 3 for each of 8 rows.* apple 1 pear 2")
  expect_equal(nrow(drawn(plot(within))[[2]]), 8)
  none <- find_within(fruit_table, c(0, 0), radius = 1)
  expect_match(printed(none), "No row was found")
  expect_equal(nrow(drawn(plot(none))[[3]]), 1)
  expect_equal(dim(find_nearest(fruit_table, fruit_table[0, ], 2)$index), c(0, 2))
  expect_equal(sum(drawn(plot(find_nearest(dist(1:5))))[[1]]$count), 5)
})

test_that("large inputs, which a grid sorts first, give the neighbours of a scan", {
  set.seed(4)
  for (d in 1:3) {
    x <- rbind(blobs(4e4, d, 9, 0.5), tied_points(3e4, d, 30), 1e9)
    rows <- c(sample(7e4, 20), 70001)
    scanned <- find_nearest(x, x[rows, , drop = FALSE], k = 5)$index
    others <- t(vapply(1:21, function(i) setdiff(scanned[i, ], rows[i])[1:4], integer(4)))
    expect_identical(find_nearest(x, k = 4)$index[rows, ], others)
  }
})
