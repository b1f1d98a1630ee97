test_that("the course's Minkowski, Mahalanobis and binary values hold", {
  x <- rbind(s = c(2, 1, 1, 2), t = c(1, 2, 2, 2), u = c(2, 1, 1, 5))
  from_s <- function(r, q) c(distance_matrix(x, "minkowski", r = r, q = q))[1:2]
  expect_equal(from_s(1, 1), c(3, 3))
  expect_equal(from_s(2, 2), c(sqrt(3), 3))
  expect_equal(from_s(2, 1), c(3, 9))
  expect_equal(from_s(10, 10), c(1.116123, 3), tolerance = 1e-6)
  expect_equal(from_s(10, 1), c(3, 59049))

  expect_equal(distance_matrix(fruit_table, "mahalanobis")[2], 2.299093, tolerance = 1e-6)
  repeated <- as.matrix(fruit_table)[, c(rep(1, 100), 2)]
  expect_equal(distance_matrix(repeated, "mahalanobis")[2], 2.299093, tolerance = 1e-6)

  bits <- rbind(c(1, 1, 1, 0, 0), c(1, 0, 0, 1, 0))
  wanted <- c(matching = 0.4, jaccard = 0.25, dice = 0.4, cosine = 1 / sqrt(6), overlap = 2)
  expect_equal(sapply(names(wanted), function(name) similarity_matrix(bits, name)[1, 2]), wanted)
})

test_that("numeric metrics equal their definitions, in pairs and between sets", {
  set.seed(1)
  for (d in c(2, 7)) {
    x <- matrix(rnorm(19 * d), 19)
    y <- matrix(rnorm(6 * d), 6)
    w <- runif(d)
    cases <- list(
      list("squared", function(a, b) sum((a - b)^2)),
      list("maximum", function(a, b) max(abs(a - b))),
      list(define_metric("euclidean", weights = w), function(a, b) sqrt(sum(w * (a - b)^2))),
      list(define_metric("manhattan", weights = w), function(a, b) sum(w * abs(a - b))),
      list(define_metric("minkowski", r = 0.7, q = 3), function(a, b) sum(abs(a - b)^0.7)^(1 / 3)),
      list(define_metric("minkowski", r = 3), function(a, b) sum(abs(a - b)^3)^(1 / 3)),
      list("mahalanobis", function(a, b) sqrt(mahalanobis(a, b, cov(x)))),
      list("cosine", function(a, b) 1 - sum(a * b) / sqrt(sum(a^2) * sum(b^2))),
      list("correlation", function(a, b) 1 - cor(a, b))
    )
    for (case in cases) {
      expect_equal(plain_matrix(distance_matrix(x, case[[1]])), by_rows(x, x, case[[2]]))
      expect_equal(plain_matrix(distance_matrix(x, case[[1]], y)), by_rows(x, y, case[[2]]))
    }
  }
})

test_that("distances equal those of dist() across blocks, far from zero, on any processor", {
  set.seed(2)
  x <- blobs(1100, 5, 3, 1) + 1e9
  for (metric in c("euclidean", "manhattan", "maximum")) {
    expect_equal(c(distance_matrix(x, metric)), c(dist(x, metric)), tolerance = 1e-14)
  }
  expect_reproducible(function() distance_matrix(x))
  expect_reproducible(function() distance_matrix(x[1:99, ], "minkowski", r = 3, weights = 1:5))
  expect_equal(hclust(distance_matrix(fruit_table))[1:4], hclust(dist(fruit_table))[1:4])
})

test_that("Mahalanobis' distance ignores units, and takes a covariance by name", {
  x <- as.matrix(iris[1:20, 1:3])
  plain <- c(distance_matrix(x, "mahalanobis"))
  expect_equal(c(distance_matrix(x %*% diag(c(1e9, 1, 1e-9)), "mahalanobis")), plain)
  expect_equal(c(distance_matrix(x, "mahalanobis", covariance = cov(x[, 3:1]))), plain)
  expect_equal(c(distance_matrix(matrix(1, 3, 2), "mahalanobis")), c(0, 0, 0))
})

test_that("set metrics agree on matrices and lists, dense and sparse", {
  set.seed(3)
  definitions <- list(
    jaccard = function(a, b) sum(a != b) / max(1, sum(a | b)),
    dice = function(a, b) sum(a != b) / max(1, sum(a) + sum(b)),
    matching = function(a, b) mean(a != b),
    overlap = function(a, b) sum(a != b)
  )
  for (shape in list(c(70, 0.4), c(900, 0.002))) {
    x <- random_baskets(30, shape[1], shape[2])
    x[1:2, ] <- FALSE
    x[3, ] <- TRUE
    sets <- lapply(seq_len(nrow(x)), function(i) colnames(x)[x[i, ]])
    for (name in names(definitions)) {
      wanted <- by_rows(x, x, definitions[[name]])
      expect_equal(plain_matrix(distance_matrix(x, name)), wanted)
      expect_equal(plain_matrix(distance_matrix(sets, name)), wanted)
      expect_equal(plain_matrix(distance_matrix(sets[4:30], name, sets[1:3])), wanted[4:30, 1:3])
    }
    used <- rowSums(x) > 0
    expect_equal(c(distance_matrix(sets[used], "cosine")), c(distance_matrix(x[used, ], "cosine")))
  }
  many <- random_baskets(1300, 400, 0.01)
  expect_equal(c(distance_matrix(many, "jaccard")), c(dist(many, "binary")))
  expect_reproducible(function() distance_matrix(many[, 1:60], "dice"))
})

test_that("nominal columns count once, beside binary ones, with unseen values", {
  x <- data.frame(colour = c("red", "red", "blue"), big = c(TRUE, FALSE, FALSE))
  expect_equal(c(distance_matrix(x, "overlap")), c(1, 2, 1))
  expect_equal(c(distance_matrix(x, "matching")), c(0.5, 1, 0.5))
  expect_equal(c(distance_matrix(x, "jaccard")), c(0.5, 1, 1))
  new <- data.frame(id = 1, big = FALSE, colour = factor("green"))
  expect_equal(c(distance_matrix(x, "overlap", new)), c(2, 1, 1))
})

test_that("Gower's distance equals that of daisy(), with missing values and weights", {
  skip_if_not_installed("cluster")
  set.seed(4)
  x <- data.frame(
    size = rnorm(41),
    count = sample(c(1:9, NA), 41, TRUE),
    colour = factor(sample(c(letters[1:4], NA), 41, TRUE)),
    grade = ordered(sample(c(1:4, NA), 41, TRUE)),
    trait = sample(c(TRUE, FALSE, NA), 41, TRUE),
    constant = 1
  )
  wanted <- cluster::daisy(x, "gower", weights = 1:6, warnType = FALSE)
  expect_equal(c(distance_matrix(x, "gower", weights = 1:6)), c(wanted))
  between <- distance_matrix(x, "gower", x[5:7, 6:1], weights = 1:6)
  expect_equal(plain_matrix(between), plain_matrix(wanted)[, 5:7])
  expect_reproducible(function() distance_matrix(x, "gower"))
  days <- data.frame(day = as.Date("2024-01-01") + c(0, 1, 4))
  expect_equal(c(distance_matrix(days, "gower")), c(0.25, 1, 0.75))
  expect_equal(c(distance_matrix(c(FALSE, FALSE, TRUE), "gower")), c(0, 1, 1))
})

test_that("input without a distance is refused by name", {
  holes <- rbind(c(1, NA), c(NA, 2), c(3, 4))
  expect_lode_error(distance_matrix(holes), "rows 1, 2")
  expect_lode_error(distance_matrix(holes, "gower"), "Rows 1 and 2 have no distance")
  expect_lode_error(distance_matrix(rbind(1:2, 0), "cosine"), "Row 2 .* all zero")
  expect_lode_error(distance_matrix(rbind(1:3, 0.1), "correlation"), "Row 2 .* constant")
  expect_lode_error(distance_matrix(1:3 * 1e-170), "below 1e-140")
  expect_lode_error(distance_matrix(iris, "jaccard"), "Sepal.Length.* binary")
  expect_lode_error(distance_matrix(list("a", "b"), "euclidean"), "holds sets")
  expect_lode_error(distance_matrix(fruit_table, "minkowski"), "needs its power")
  expect_lode_error(distance_matrix(fruit_table, r = 3), "does not apply")
  expect_lode_error(distance_matrix(fruit_table, wieghts = 1:2), "no argument `wieghts`")
  expect_lode_error(distance_matrix(fruit_table, weights = c(a = 1, b = 2)), "lacks these columns")
  expect_lode_error(distance_matrix(c(0, 1e9), "minkowski", r = 50), "too large")
  expect_lode_error(similarity_matrix(fruit_table, "euclidean"), "must be one of")
  expect_lode_error(distance_matrix(numeric(65537)), "2,147,516,416", "lode_error_limit")
})

test_that("distances print, plot and become tables with their names", {
  distances <- distance_matrix(fruit_table)
  expect_match(printed(distances), "Euclidean distance between 8 rows .* pear 2.000")
  expect_equal(
    as.data.frame(distances)[1, ],
    data.frame(row = "apple", other = "pear", distance = 2)
  )
  expect_equal(nrow(drawn(plot(distances))[[1]]), 64)
  between <- distance_matrix(fruit_table, "squared", c(86, 12))
  expect_equal(as.data.frame(between)$distance[c(1, 2, 8, 4)], c(5, 13, 13, 17))
  expect_equal(nrow(drawn(plot(between))[[1]]), 8)
  expect_named(as.data.frame(similarity_matrix(fruit_table)), c("row", "other", "similarity"))
  expect_match(printed(distance_matrix(1)), "1 row")
})

test_that("a new set is measured alike, whichever others come with it", {
  sets <- list(c("a", "b"), c("a", "b", "c"), "z")
  found <- find_nearest(sets, list("a", c("a", "q")), metric = "matching")
  expect_equal(c(found$distance), c(1, 2) / 4)
  expect_equal(c(find_nearest(sets, c("c", "b", "a"))$index), 2)
  expect_equal(c(similarity_matrix(list("a"), "matching", list("b"))), 0)
})

test_that("Gower's distance takes repeated names, and durations in any unit", {
  x <- cbind(a = c(0, 1, 4), a = c(0, 2, 2))
  expect_equal(c(similarity_matrix(x, "gower")), c(similarity_matrix(unname(x), "gower")))
  hours <- data.frame(took = as.difftime(1:3, units = "hours"))
  minutes <- data.frame(took = as.difftime(60, units = "mins"))
  expect_equal(c(distance_matrix(hours, "gower", minutes)), c(0, 0.5, 1))
})

test_that("arithmetic drops the title, and rounding keeps it", {
  similar <- similarity_matrix(fruit_table)
  expect_identical(1 - similar, 1 - as.matrix(similar))
  roots <- sqrt(distance_matrix(fruit_table, "squared"))
  expect_identical(class(roots), "dist")
  expect_equal(as.matrix(roots), as.matrix(dist(fruit_table)))
  expect_match(printed(round(similar, 2)), "Cosine similarity")
  expect_lode_error(plot(distance_matrix(fruit_table, y = fruit_table[0, ])), "no distances")
})
