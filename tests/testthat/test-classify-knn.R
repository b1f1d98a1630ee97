# The shares of the votes, from a matrix of distances with a row for each query.
votes_by_hand <- function(distances, y, k, weights = 1, by_distance = FALSE) {
  t(apply(distances, 1, function(d) {
    votes <- (d <= sort(d)[k] * (1 + 1e-10)) * weights
    if (by_distance) {
      votes <- if (min(d) == 0) votes * (d == 0) else votes / d
    }
    c(tapply(votes, y, sum, default = 0)) / sum(votes)
  }))
}

test_that("votes are those of brute force, with categories at distance 0 or 1 and many ties", {
  withr::local_seed(1)
  data <- noisy_classes(1500, 2, 3)
  data[1:2] <- round(data[1:2])
  new <- transform(data[1:40, ], f = replace(as.character(f), 1:4, c("z", NA)), V1 = V1 + 0:1 / 4)
  data$f[1:200] <- NA
  differences <- lapply(1:4, function(j) {
    if (j <= 2) {
      return(abs(outer(new[[j]], data[[j]], "-")))
    }
    differs <- outer(as.character(new[[j]]), as.character(data[[j]]), "!=")
    replace(differs, is.na(differs), TRUE) + 0
  })
  total <- function(power, w = 1) Reduce(`+`, Map(function(d, w) w * d^power, differences, w))
  cases <- list(
    list("euclidean", sqrt(total(2))),
    list("manhattan", total(1)),
    list("maximum", do.call(pmax, differences)),
    list(define_metric("minkowski", r = 3, weights = 4:1), total(3, 4:1)^(1 / 3))
  )
  w <- runif(1500)
  for (case in cases) {
    for (k in c(1, 7, 1500)) {
      fit <- classify_knn(y ~ ., data, k, case[[1]])
      expect_equal(predict(fit, new, "prob"), votes_by_hand(case[[2]], data$y, k))
    }
    fit <- classify_knn(y ~ ., data, 9, case[[1]], vote = "distance", weights = w)
    expect_equal(predict(fit, new, "prob"), votes_by_hand(case[[2]], data$y, 9, w, TRUE))
  }
  fit <- classify_knn(y ~ f + g, data, 3, "overlap")
  expect_equal(predict(fit, new, "prob"), votes_by_hand(total(1, c(0, 0, 1, 1)), data$y, 3))
})

test_that("predictions agree with class::knn() in few and many dimensions", {
  skip_if_not_installed("class")
  withr::local_seed(2)
  for (numbers in c(2, 40)) {
    data <- noisy_classes(1300, numbers)[-(numbers + 1:2)]
    new <- data[1:300, ]
    data <- data[-(1:300), ]
    peer <- class::knn(data[1:numbers], new[1:numbers], data$y, 5, prob = TRUE)
    # It takes distances within 0.01% to be tied, and then has more than five votes.
    plain <- attr(peer, "prob") %in% (3:5 / 5)
    expect_gt(mean(plain), 0.95)
    expect_identical(predict(classify_knn(y ~ ., data), new)[plain], peer[plain])
  }
})

test_that("Gower's distance takes missing numbers, ordered factors and logical values", {
  skip_if_not_installed("cluster")
  withr::local_seed(3)
  data <- transform(noisy_classes(60, 2), f = ordered(f), V2 = V2 > 0)
  data$V1[1:9] <- NA
  distances <- as.matrix(cluster::daisy(data[1:4], "gower", type = list(asymm = 2)))
  shares <- predict(classify_knn(y ~ ., data, 4, "gower"), data, "prob")
  expect_equal(shares, votes_by_hand(distances, data$y, 4), ignore_attr = TRUE)
})

test_that("ties follow the stated rules, in decimal arithmetic", {
  decide <- function(x, y, k, at = 0, ...) {
    as.character(predict(classify_knn(y ~ x, data.frame(x, y), k, ...), data.frame(x = at)))
  }
  expect_equal(decide(c(2, 1, 5), c("a", "b", "a"), 2), "b")
  expect_equal(decide(c(1, -1), c("b", "a"), 2), "a")
  expect_equal(decide(c(0.1, 0.5, 0.5), c("a", "b", "b"), 1, at = 0.3), "b")
  expect_equal(decide(c(1, 2), c("a", "b"), 1, weights = c(0, 1)), "b")
  expect_lode_error(decide(1:2, 1:2, 3), "only 2 rows")
  expect_lode_error(decide(1:2, 1:2, NA), "`k`")
})

test_that("scaling uses the training rows, and a damaged object is refused", {
  train <- mtcars[1:20, ]
  fit <- classify_knn(am ~ wt + disp, train, 3, scaling = "zscore")
  same <- classify_knn(am ~ scale(wt) + scale(disp), train, 3)
  expect_equal(predict(fit, mtcars, "prob"), predict(same, mtcars, "prob"))
  expect_match(printed(fit), "k = 3, by Euclidean distance of scaled numbers")
  fit$k <- 21
  expect_lode_error(predict(fit, mtcars), "damaged")
})
