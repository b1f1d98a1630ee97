# The rows below each threshold on each column.
all_questions <- function(rows, x) {
  below <- function(j) {
    lapply(sort(unique(x[rows, j]))[-1], function(value) rows[x[rows, j] < value])
  }
  unlist(lapply(seq_len(ncol(x)), below), recursive = FALSE)
}

brute_monothetic <- function(x, k) {
  within <- function(labels) sum((x - (rowsum(x, labels) / tabulate(labels))[labels, ])^2)
  labels <- rep(1L, nrow(x))
  for (new in 2:k) {
    parts <- unlist(lapply(split(seq_along(labels), labels), all_questions, x), recursive = FALSE)
    trials <- lapply(parts, function(rows) replace(labels, rows, new))
    labels <- trials[[which.min(vapply(trials, within, 1))]]
  }
  match(labels, unique(labels))
}

test_that("each split is the best question", {
  set.seed(1)
  for (columns in c(1, 5)) {
    x <- cbind(blobs(30, columns, 4, 2), tied_points(30, 1, 9))
    fit <- cluster_monothetic(x, 6)
    expect_identical(fit$cluster, brute_monothetic(x, 6))
    within <- sum((x - apply(x, 2, stats::ave, fit$cluster))^2)
    expect_equal(fit$total - sum(fit$splits$gain), within)
  }
})

test_that("rules describe exactly their clusters, and predict follows them", {
  fit <- cluster_monothetic(iris[1:4], 12)
  members <- lapply(tidy(fit)$rule, function(rule) which(eval(str2lang(rule), iris)))
  expect_identical(members, unname(split(1:150, fit$cluster)))
  expect_identical(predict(fit, iris[5:1]), fit$cluster)
  expect_identical(predict(fit, iris[0, ]), integer())
  expect_equal(fit$splits$question[1], "Petal.Length <= 3.4")
})

test_that("association agrees with mona", {
  skip_if_not_installed("cluster")
  set.seed(2)
  for (i in 1:3) {
    x <- random_baskets(400, 7, 0.5, kinds = 8, noise = 0.2) + 0
    peer <- cluster::mona(x)
    fit <- cluster_monothetic(x, Inf, criterion = "association")
    expect_length(fit$size, nrow(unique(x)))
    depth <- 1
    for (node in fit$tree$node[-1]) {
      depth <- c(depth, depth[node %/% 2] + 1)
    }
    ours <- paste(depth, colnames(x)[fit$tree$column])[depth <= 3]
    expect_equal(sort(ours), sort(paste(peer$step, peer$variable)[peer$step %in% 1:3]))
  }
})

test_that("categories are asked about by name", {
  x <- data.frame(colour = rep(c("red", "blue", "green"), c(4, 2, 1)), big = 1:7 > 4)
  fit <- cluster_monothetic(x, 3)
  expect_equal(fit$splits$question, c("colour is red", "colour is blue"))
  expect_equal(fit$splits$yes, c(4, 2))
  rules <- c("colour is red", "colour is blue", "colour is not red & colour is not blue")
  expect_equal(tidy(fit)$rule, rules)
  expect_equal(predict(fit, data.frame(big = TRUE, colour = factor(c("pink", "blue")))), c(3, 2))
  expect_lode_error(predict(fit, data.frame(big = TRUE, colour = NA)), "missing .* row 1")
  expect_match(printed(fit), "3 clusters of 7 rows The questions explain 100%")
  expect_equal(plot(fit)$data$label[1:2], c("colour is red?\n7 rows", "cluster 1\n4 rows"))
})

test_that("plots show the questions or the rows", {
  expect_equal(nrow(drawn(plot(cluster_monothetic(iris, 40)))[[2]]), 15)
  expect_equal(nrow(plot(cluster_monothetic(iris, 1))$data), 1)
  expect_equal(nrow(drawn(plot(cluster_monothetic(iris, 3), type = "rows"))[[1]]), 150)
})

test_that("degenerate and bad input is handled", {
  far <- cluster_monothetic(1e9 + c(0:2, 10:12), 2)
  expect_equal(far$splits$gain, 150)
  expect_equal(far$splits$question, "x1 <= 1000000006")
  close <- 1 + c(1, 2) * .Machine$double.eps
  expect_equal(predict(cluster_monothetic(close, 2), close), 1:2)
  expect_equal(tidy(cluster_monothetic(matrix(1, 5, 2), Inf))$rule, "all rows")
  expect_lode_error(cluster_monothetic(c(1, 1, 2), 3), "only 2 distinct rows")
  expect_lode_error(cluster_monothetic(1:3), "`k` is missing")
  expect_lode_error(cluster_monothetic(c(1, NA), 1), "row 2")
  expect_lode_error(cluster_monothetic(iris[0, ], 1), "at least 1 row")
  expect_lode_error(cluster_monothetic(iris, 2, criterion = "association"), "Sepal.Length")
  expect_lode_error(cluster_monothetic(as.character(1:101), 2), "101 categories")
  expect_lode_error(cluster_monothetic(data.frame(day = Sys.Date()), 1), "numbers or categories")
  expect_lode_error(predict(far, "a"), "must be numeric")
  far$tree$column <- 5L
  expect_lode_error(predict(far, 1), "damaged")
  expect_reproducible(function() cluster_monothetic(blobs(2e4, 6, 5, 3), 8))
})

test_that("rare and frequent categories are weighed as by brute force", {
  withr::local_seed(1)
  for (round in 1:10) {
    x <- as.data.frame(replicate(4, sample(letters[1:5], 60, TRUE, c(20, 4, 2, 1, 1))))
    coded <- do.call(cbind, lapply(x, function(column) 1 * outer(column, unique(column), "==")))
    squares <- function(rows) sum(scale(coded[rows, , drop = FALSE], scale = FALSE)^2)
    left <- apply(coded == 1, 2, function(yes) squares(yes) + squares(!yes))
    fit <- cluster_monothetic(x, 2)
    expect_equal(fit$splits$gain, squares(TRUE) - min(left))
    expect_equal(squares(fit$cluster == 1) + squares(fit$cluster == 2), min(left))
  }
})

test_that("missing categories, and too many, are refused", {
  gaps <- c("a", NA, "b")
  for (column in list(gaps, addNA(gaps), gaps == "a")) {
    expect_lode_error(cluster_monothetic(data.frame(kind = column), 2), "kind.* missing .* row 2")
  }
  fit <- cluster_monothetic(data.frame(kind = c("a", "b")), 2)
  expect_lode_error(predict(fit, data.frame(kind = gaps)), "`newdata` has missing .* row 2")
  expect_lode_error(cluster_monothetic(1:3, 1e10), "10,000,000,000 clusters")
  wide <- as.data.frame(rep(list(gl(100, 1000)), 21), col.names = letters[1:21])
  expect_lode_error(cluster_monothetic(wide, 2), "2,100 columns", "lode_error_limit")
})
