test_that("a hierarchy is a valid hclust", {
  fit <- cluster_hierarchical(USArrests, "complete")
  peer <- stats::hclust(dist(USArrests))
  expect_identical(stats::cutree(fit, 2:5), stats::cutree(peer, 2:5))
  expect_identical(stats::cutree(fit, h = 80), stats::cutree(peer, h = 80))
  expect_equal(as.matrix(cophenetic(fit)), as.matrix(cophenetic(peer)))
  expect_equal(stats::as.dendrogram(fit), stats::as.dendrogram(peer))
  expect_identical(class(stats::as.hclust(fit)), "hclust")
  withr::local_pdf(NULL)
  expect_silent(plot(stats::as.hclust(fit)))
})

test_that("cuts equal those of cutree, for any hclust", {
  fit <- cluster_hierarchical(USArrests)
  peer <- stats::hclust(dist(USArrests), "average")
  for (k in c(1, 4, 50)) {
    expect_identical(cut_hierarchy(fit, k)$cluster, stats::cutree(peer, k))
    expect_identical(cut_hierarchy(peer, k)$cluster, stats::cutree(peer, k))
  }
  expect_length(cut_hierarchy(fit, height = fit$height[45])$size, 5)
  cut <- cut_hierarchy(fit, 4)
  expect_equal(cut$height, fit$height[46])
  expect_equal(tidy(cut)$size, tabulate(cut$cluster))
  expect_equal(as.integer(augment(cut, USArrests)$.cluster), unname(cut$cluster))
  expect_match(printed(cut), "Average linkage: 4 clusters of 50 rows")
  expect_equal(nrow(plot(cut)$data), 50)
  expect_lode_error(plot(cut_hierarchy(peer, 2)), "keeps no rows")
})

test_that("cuts refuse what is no hierarchy, or a damaged one", {
  fit <- cluster_hierarchical(fruit_table)
  expect_lode_error(cut_hierarchy(fit), "Give `k` or `height`")
  expect_lode_error(cut_hierarchy(fit, 9), "from 1 to 8")
  expect_lode_error(cut_hierarchy(cut_hierarchy(fit, 2), 2), "must be a hierarchy")
  for (merge in list(fit$merge + 100L, fit$merge * NA, fit$merge[-1, ], fit$merge[rep(1, 7), ])) {
    damaged <- fit
    damaged$merge <- merge
    expect_lode_error(cut_hierarchy(damaged, 1), "damaged")
  }
})

test_that("an inversion keeps its height, but is cut and drawn at the running maximum", {
  fit <- cluster_hierarchical(rbind(c(0, 0), c(2, 0), c(1, 1.9)), "centroid")
  expect_equal(fit$height, c(2, 1.9))
  expect_equal(cut_hierarchy(fit, height = 1.95)$cluster, 1:3)
  expect_equal(cut_hierarchy(fit, height = 2)$cluster, c(1, 1, 1))
  expect_match(printed(fit), "1 inversion")
  layers <- drawn(plot(fit))
  expect_setequal(layers[[1]]$yend, 2)
  expect_equal(layers[[3]]$y, 1.9)
})

test_that("tables and summaries describe the merges", {
  fit <- cluster_hierarchical(c(a = 0, b = 2, c = 7, d = 15), "single")
  expected <- data.frame(step = 1:3, left = c(-1, -3, -4), right = c(-2, 1, 2))
  expect_equal(tidy(fit), cbind(expected, height = c(2, 5, 8), size = 2:4, k = 3:1))
  expect_identical(summary(fit), as.data.frame(fit))
  expect_equal(glance(fit)$coefficient, 1 - mean(c(2, 2, 5, 8)) / 8)
  expect_match(printed(fit), "2 8 d 3 rows 3 5 c 2 rows 4 2 a b")
  expect_match(printed(fit, n = 0), "and 3 more")
})

test_that("the dendrogram has its leaves in order, and colours the cut", {
  fit <- cluster_hierarchical(fruit_table, "complete")
  picture <- plot(fit, k = 3)
  tips <- picture$data[picture$data$leaf, ]
  expect_equal(tips$row[order(tips$x)], fit$order)
  expect_equal(as.integer(tips$cluster), unname(stats::cutree(fit, 3))[tips$row])
  layers <- drawn(picture)
  expect_length(unique(layers[[2]]$colour), 3)
  expect_equal(layers[[5]]$yintercept, mean(fit$height[5:6]))
  expect_equal(ggplot2::layer_data(plot(fit, height = 5), 5)$yintercept, 5)
  expect_equal(nrow(ggplot2::layer_data(plot(fit, k = 8), 2)), 8)
  expect_equal(nrow(ggplot2::layer_data(plot(cluster_hierarchical(c(1, 1)), k = 1), 2)), 4)
  expect_lode_error(plot(fit, k = 9), "from 1 to 8")
})

test_that("a large dendrogram is folded", {
  set.seed(1)
  fit <- cluster_hierarchical(blobs(5000, 2, 5, 1), "ward")
  picture <- plot(fit, k = 5)
  tips <- picture$data[picture$data$leaf, ]
  expect_equal(sort(tips$size), sort(cut_hierarchy(fit, 50)$size))
  expect_equal(as.vector(tapply(tips$size, tips$cluster, sum)), cut_hierarchy(fit, 5)$size)
  expect_equal(nrow(drawn(picture)[[3]]), 150)
  expect_equal(sum(plot(fit, k = 70, leaves = 10)$data$leaf), 70)
})

test_that("a trace has the merges and the shrinking matrix", {
  fit <- cluster_hierarchical(c(a = 0, b = 2, c = 7, d = 15), "average", trace = TRUE)
  steps <- trace_steps(fit)
  expect_equal(steps$merges$first, c("{a}", "{a, b}", "{a, b, c}"))
  expect_equal(steps$merges$second, c("{b}", "{c}", "{d}"))
  expect_equal(steps$distances$distance, c(2, 7, 15, 5, 13, 8, 6, 14, 8, 12))
  expect_equal(steps$distances$step, rep(1:3, c(6, 3, 1)))
  expect_match(printed(steps), "1,2 3 3 6 4 14 8 Step 2: merge \\{a, b\\} and \\{c\\} at 6")
  expect_match(printed(steps, n = 1), "2 more steps")
  expect_equal(nrow(plot(steps)$data), 12)
  tiles <- drawn(plot(steps, type = "matrix"))[[2]]
  expect_equal(as.double(tiles$xmax - tiles$xmin), c(1, 1, 1))
  expect_lode_error(plot(steps, steps = 4), "from 1 to 3")
})

test_that("every linkage can be traced, also when stopped early", {
  for (linkage in names(linkage_titles)) {
    steps <- trace_steps(cluster_hierarchical(faithful[1:40, ], linkage, k = 3, trace = TRUE))
    expect_equal(steps$merges$height, cluster_hierarchical(faithful[1:40, ], linkage)$height[1:37])
    least <- tapply(steps$distances$distance, steps$distances$step, min)
    expect_equal(as.vector(least)[1:37], steps$merges$height)
  }
  none <- trace_steps(cluster_hierarchical(1, k = 1, trace = TRUE))
  expect_match(printed(none), "step by step")
  expect_lode_error(plot(none), "no step")
})

test_that("a missing label is shown, and a missing height refused", {
  fit <- cluster_hierarchical(matrix(c(1, 2, 4), dimnames = list(c("a", NA, "c"), NULL)))
  expect_match(printed(fit), "a NA")
  drawn(plot(fit))
  fit$height[1] <- NA
  expect_lode_error(cut_hierarchy(fit, 2), "damaged")
  expect_lode_error(plot(fit), "damaged")
})
