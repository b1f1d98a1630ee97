lesson <- c(1, 1, 2, 1, 2, 3, 3, 2)

test_that("the lesson's partition has the known widths, in both variants", {
  expect_equal(mean(evaluate_silhouette(fruit_table, lesson)), 0.453620, tolerance = 1e-5)
  for (x in list(fruit_table, dist(fruit_table))) {
    expect_equal(
      mean(evaluate_silhouette(x, lesson, variant = "lecture")),
      0.672522,
      tolerance = 1e-5
    )
  }
})

test_that("widths and neighbours equal those of the cluster package", {
  skip_if_not_installed("cluster")
  set.seed(1)
  for (n in c(5, 64, 65, 300, 1500, 1501)) {
    x <- blobs(n, sample(c(1, 3, 17), 1), 4, 3)
    k <- if (n > 1000) 2 else sample(2:(n %/% 2), 1)
    labels <- c(1L, 2L, sample.int(k, n - 2, replace = TRUE))
    metric <- metrics[n %% 2 + 1]
    expected <- unclass(cluster::silhouette(labels, dist(x, metric)))[, 1:3]
    expect_equal(unclass(evaluate_silhouette(x, labels, metric = metric))[, 1:3], expected)
    expect_equal(unclass(evaluate_silhouette(dist(x, metric), labels))[, 1:3], expected)
  }
  widths <- evaluate_silhouette(x, labels)
  expect_equal(summary(widths)$avg.width, mean(widths))
})

test_that("single rows, copies, noise and named clusters follow the stated rules", {
  widths <- function(...) as.data.frame(evaluate_silhouette(...))$sil_width
  expect_equal(widths(c(1, 1, 5), c(1, 1, 2)), c(1, 1, 0))
  expect_equal(widths(c(1, 1, 5), c(1, 1, 2), variant = "lecture"), c(0, 0, 0))
  expect_equal(widths(rep(2, 4), c(1, 1, 2, 2)), rep(0, 4))
  expect_equal(widths(fruit_table + 1e9, lesson - 1), widths(fruit_table, lesson))
  expect_match(printed(evaluate_silhouette(fruit_table, lesson - 1)), "Noise")
  expect_equal(tidy(evaluate_silhouette(iris[1:4], iris$Species))$cluster, unique(iris$Species))
  fit <- cluster_kmeans(fruit_table, 3, metric = "manhattan")
  expect_equal(widths(fruit_table, fit), widths(dist(fruit_table, "manhattan"), fit))
})

test_that("the widths do not depend on threads or instruction set", {
  x <- withr::with_seed(2, blobs(3001, 7, 3, 4))
  expect_reproducible(function() evaluate_silhouette(x, rep_len(c(1, 1, 2, 3), 3001)))
})

test_that("the plot has a bar for each row, or for each run of many", {
  widths <- evaluate_silhouette(fruit_table, lesson)
  expect_equal(sort(drawn(plot(widths))[[1]]$xmax), sort(unname(widths[, "sil_width"])))
  many <- evaluate_silhouette(seq_len(5000), rep(1:2, each = 2500))
  expect_equal(mean(drawn(plot(many))[[1]]$xmax), mean(many))
})

test_that("bad labels and distances are named", {
  expect_lode_error(evaluate_silhouette(fruit_table, rep(1, 8)), "two clusters")
  expect_lode_error(evaluate_silhouette(fruit_table, 1:3), "each of the 8 rows")
  expect_lode_error(evaluate_silhouette(fruit_table, replace(lesson, 4, NA)), "rows 4")
  expect_lode_error(
    evaluate_silhouette(dist(rbind(c(1, NA), c(NA, 2), 3:4)), c(1, 1, 2)),
    "rows 1 and 2"
  )
  expect_lode_error(
    evaluate_silhouette(replace(dist(1:4), 5, -1), c(1, 1, 2, 2)),
    "rows 2 and 4 is -1"
  )
  expect_lode_error(
    evaluate_silhouette(dist(1:3), c(1, 1, 2), metric = "manhattan"),
    "does not apply"
  )
})
