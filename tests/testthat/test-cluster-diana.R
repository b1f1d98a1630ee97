# The partitions after each split, by the definition. Whole distances keep its ties exact.
brute_diana <- function(full) {
  labels <- rep(1, nrow(full))
  found <- list()
  for (step in seq_len(nrow(full) - 1)) {
    groups <- split(seq_along(labels), labels)
    diameters <- vapply(groups, function(rows) max(full[rows, rows]) - (length(rows) == 1), 1)
    rest <- groups[[which.max(diameters)]]
    splinter <- rest[which.max(rowSums(full[rest, rest]))]
    while (length(rest <- setdiff(rest, splinter)) > 1) {
      gains <- length(splinter) *
        rowSums(full[rest, rest]) -
        (length(rest) - 1) * rowSums(full[rest, splinter, drop = FALSE])
      if (max(gains) <= 0) {
        break
      }
      splinter <- c(splinter, rest[which.max(gains)])
    }
    labels[splinter] <- 0
    labels <- match(labels, unique(labels))
    found[[step]] <- labels
  }
  found
}

test_that("the fruit have the course's splits", {
  fit <- cluster_diana(fruit_table)
  expect_equal(fit$height^2, c(2, 4, 8, 29, 52, 104, 325))
  expect_equal(partition(stats::cutree(fit, 2)), "12358/467")
  expect_equal(partition(cluster_diana(fruit_table, k = 2)$cluster), "12358/467")
  expect_length(cluster_diana(fruit_table, height = sqrt(52))$size, 3)
})

test_that("DIANA agrees with the cluster package", {
  skip_if_not_installed("cluster")
  set.seed(1)
  heavy <- matrix(stats::rcauchy(600), 200)
  for (x in list(blobs(400, 2, 5, 1), blobs(300, 30, 3, 4), heavy, rbind(heavy, 1e15))) {
    peer <- cluster::diana(x)
    fit <- cluster_diana(x)
    expect_true(max(abs(c(cophenetic(fit)) / c(cophenetic(peer)) - 1)) < 1e-12)
    expect_equal(fit$height, sort(peer$height))
    expect_equal(glance(fit)$coefficient, peer$dc)
    expect_same_hierarchy(cluster_diana(dist(x)), fit)
  }
})

test_that("ties go to the first cluster and row, with or without a trace", {
  set.seed(2)
  for (i in c(1, 3, 6)) {
    x <- tied_points(30, 2, 2 + i)
    expected <- brute_diana(unname(as.matrix(dist(x, "manhattan"))))
    for (trace in c(FALSE, TRUE)) {
      exact <- cluster_diana(x, metric = "manhattan", trace = trace)
      expect_identical(lapply(2:30, function(k) cut_hierarchy(exact, k)$cluster), expected)
    }
  }
})

test_that("the trace follows the splinter group", {
  x <- c(a = 0, b = 1, c = 8, d = 10, e = 11)
  steps <- trace_steps(cluster_diana(x, trace = TRUE))
  expect_equal(steps$splits$splinter, c("{a, b}", "{c}", "{a}", "{d}"))
  expect_equal(steps$splits$diameter, c(11, 3, 1, 1))
  first <- steps$moves[steps$moves$step == 1, ]
  expect_equal(first$to_rest[first$round == 1], c(30, 27, 20, 22, 25) / 4)
  expect_equal(first$gain[first$round == 2], c(26, 12, 12, 14) / 3 - c(1, 8, 10, 11))
  expect_equal(first$row[first$moves], c("a", "b"))
  expect_match(printed(steps), "Row b joins the splinter group.* No gain is positive")
  expect_equal(nrow(plot(steps)$data), 20)
  expect_equal(trace_steps(cluster_diana(x, k = 3, trace = TRUE))$splits, steps$splits[1:2, ])
  expect_equal(nrow(trace_steps(cluster_diana(x, k = 1, trace = TRUE))$splits), 0)
})

test_that("DIANA copes with degenerate input, and refuses bad input", {
  expect_equal(cluster_diana(matrix(1, 200, 2))$height, numeric(199))
  expect_equal(cluster_diana(5, k = 1)$cluster, 1)
  expect_equal(cluster_diana(1e9 + c(0:2, 10:12), k = 2)$cluster, rep(1:2, each = 3))
  expect_lode_error(cluster_diana(5), "at least 2 rows")
  expect_lode_error(cluster_diana(c(1, NA)), "row 2")
  expect_lode_error(cluster_diana(1:3, k = 4), "from 1 to 3")
  expect_lode_error(cluster_diana(1:65537), "Take a sample", "lode_error_limit")
  expect_lode_error(cluster_diana(1:101, trace = TRUE), "small data", "lode_error_limit")
  expect_reproducible(function() cluster_diana(blobs(1500, 5, 6, 2)))
})
