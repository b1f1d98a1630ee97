brute_single_pass <- function(x, threshold) {
  centers <- matrix(0, ncol(x), 0)
  labels <- integer(nrow(x))
  for (i in seq_len(nrow(x))) {
    distances <- sqrt(colSums((centers - x[i, ])^2))
    if (any(distances <= threshold)) {
      labels[i] <- which.min(distances)
      centers[, labels[i]] <- colMeans(x[labels == labels[i], , drop = FALSE])
    } else {
      centers <- cbind(centers, x[i, ])
      labels[i] <- ncol(centers)
    }
  }
  list(cluster = labels, centers = t(centers))
}

test_that("the fruit have the course's clusters", {
  fit <- cluster_single_pass(fruit_table, threshold = 5)
  expect_equal(partition(fit$cluster), "124/3/58/67")
  expect_equal(rownames(fit$leaders), c("apple", "banana", "grapes", "strawberry"))
  expect_equal(tidy(fit)$water, c(85, 75, 82, 91.5))
  expect_match(printed(fit), "4 clusters of 8 rows .* distance of 5")
  expect_equal(nrow(plot(fit)$layers[[4]]$data), 4)
})

test_that("a pass follows the definition, also with many clusters", {
  set.seed(1)
  for (case in list(c(2, 0.15), c(2, 3), c(11, 3))) {
    x <- blobs(1200, case[1], 5, 1)
    fit <- cluster_single_pass(x, case[2])
    expected <- brute_single_pass(x, case[2])
    expect_identical(fit$cluster, expected$cluster)
    expect_equal(unname(fit$centers), expected$centers)

    new <- x[1:300, ] + stats::rnorm(300 * case[1], sd = 0.5)
    distances <- apply(new, 1, function(row) sqrt(colSums((t(fit$centers) - row)^2)))
    nearest <- apply(distances, 2, which.min) * (apply(distances, 2, min) <= case[2])
    expect_equal(predict(fit, new), nearest)
  }
})

test_that("further rows continue the pass exactly", {
  set.seed(2)
  x <- 1e9 + blobs(3e4, 2, 5, 1)
  whole <- cluster_single_pass(x, 0.5)
  parts <- update(update(cluster_single_pass(x[1:10, ], 0.5), x[11:2e4, ]), x[-(1:2e4), ])
  fields <- c("cluster", "size", "centers")
  expect_identical(parts[fields], whole[fields])
  expect_identical(unname(parts$shown$x), x[parts$shown$rows, ])
  expect_identical(update(whole, x[0, ]), whole)
  named <- update(cluster_single_pass(fruit_table[1:5, ], 5), fruit_table[6:8, 2:1])
  expect_identical(named$cluster, cluster_single_pass(fruit_table, 5)$cluster)
})

test_that("the threshold is inclusive, and the first centre wins a tie", {
  expect_equal(cluster_single_pass(c(0, 2, 1), 1)$cluster, c(1, 2, 1))
  expect_equal(cluster_single_pass(c(3, 3, 4, 3), 0)$cluster, c(1, 1, 2, 1))
  expect_equal(cluster_single_pass(c(0, 1e100), Inf)$size, 2)
})

test_that("bad input and damaged objects are refused", {
  fit <- cluster_single_pass(fruit_table, 5)
  expect_identical(predict(fit, fruit_table[0, ]), integer())
  expect_lode_error(cluster_single_pass(fruit_table), "`threshold` is missing")
  expect_lode_error(cluster_single_pass(c(1, NA), 1), "row 2")
  expect_lode_error(update(fit, data.frame(water = 1)), "lacks these columns")
  fit$offsets <- fit$offsets[-1, ]
  expect_lode_error(predict(fit, c(1, 2)), "damaged")
  expect_reproducible(function() {
    x <- blobs(5000, 9, 5, 1)
    predict(cluster_single_pass(x, 2.5), x + 0.3)
  })
})
