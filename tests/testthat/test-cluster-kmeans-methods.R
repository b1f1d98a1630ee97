lesson <- cluster_kmeans(fruit_table, centers = fruit_table[c(1, 5, 6), ])

test_that("predict() matches columns by name and keeps row names", {
  expect_identical(predict(lesson, fruit_table), lesson$cluster)
  expect_identical(predict(lesson, cbind(kind = "x", fruit_table[2:1])), lesson$cluster)
  expect_identical(predict(lesson, unname(as.matrix(fruit_table))), unname(lesson$cluster))
  expect_identical(predict(lesson, c(sugar = 15, water = 80)), 2L)
  expect_identical(predict(lesson, fruit_table[0, ]), integer())
  expect_lode_error(predict(lesson, fruit_table[1]), "lacks these columns: \"sugar\"")
  expect_lode_error(predict(lesson, matrix(1:3, 1)), "must have 2 columns")
  expect_lode_error(predict(lesson, data.frame(water = c(1, NA), sugar = 1)), "in row 2")
  expect_lode_error(predict(lesson, data = fruit_table), "no argument `data`")
})

test_that("predict() finds the nearest centre, the first on a tie, however far the rows lie", {
  set.seed(1)
  for (metric in metrics) {
    centers <- unique(matrix(sample(0:6, 45, replace = TRUE), ncol = 3)) * 2
    fit <- cluster_kmeans(centers, centers = centers, metric = metric)
    rows <- matrix(sample(0:12, 15000, replace = TRUE), ncol = 3)
    for (x in list(rows, rows * 1e-30, rbind(rows, 1e100), rows[c(1, 1), ])) {
      expect_identical(predict(fit, x), reference_nearest(x, centers, metric))
    }
  }
})

test_that("a clustering prints and converts to tables", {
  expect_match(printed(lesson), "3 clusters of 8 rows.*Euclidean.*given centres.*54.33")
  expect_equal(as.data.frame(lesson)[5, ], data.frame(row = "grapes", cluster = 2L, row.names = 5L))
  expect_equal(tidy(lesson)$withinss, c(32 / 3, 128 / 3, 1))
  expect_equal(glance(lesson)$totss, 312.75)
  expect_equal(as.integer(augment(lesson, scale(fruit_table))$.cluster), unname(lesson$cluster))
  expect_equal(as.integer(augment(lesson, newdata = fruit_table[7:8, ])$.cluster), 3:2)
  expect_named(
    tidy(cluster_kmeans(cbind(size = 1:4), 2)),
    c("cluster", "size", "withinss", "size.1")
  )
})

test_that("a plot shows the rows in one, two or more dimensions", {
  expect_equal(drawn(plot(lesson))[[1]]$x, fruit_table$water)
  expect_equal(drawn(ggplot2::autoplot(lesson))[[2]]$y, unname(lesson$centers[, 2]))
  expect_equal(drawn(plot(cluster_kmeans(c(1, 2, 9), 2)))[[1]]$x, c(1, 2, 9))
  expect_equal(nrow(drawn(plot(cluster_kmeans(matrix(1, 4, 3), 1)))[[1]]), 4)

  fit <- cluster_kmeans(iris[1:4], 3)
  expect_equal(abs(drawn(plot(fit))[[1]]$y), abs(unname(prcomp(iris[1:4])$x[, 2])))
  expect_equal(drawn(plot(fit, columns = c("Petal.Width", "Sepal.Width")))[[1]]$x, iris$Petal.Width)
  expect_lode_error(plot(fit, columns = "petal"), "`columns` must")

  set.seed(1)
  large <- plot(cluster_kmeans(blobs(30000, 2, 20, 1), 20, starts = 1))
  expect_equal(nrow(drawn(large)[[1]]), 10000)
  expect_match(large$labels$caption, "10,000 of 30,000")
  expect_match(plot(cluster_kmeans(blobs(40, 600, 2, 1), 2))$labels$caption, "500 columns")
})
