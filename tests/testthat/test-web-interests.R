test_that("the four similarities are those worked by hand", {
  visits <- list(c(A = 5, B = 30, A = 15, C = 10), c(A = 10, B = 40))
  measures <- c("usage", "frequency", "time", "order")
  found <- vapply(measures, function(m) as.matrix(interest_similarity(visits, m))[1, 2], 1)
  expect_equal(unname(round(found, 4)), c(0.8165, 0.8660, 0.9075, 0.7698))
  apart <- data.frame(visitor = c(1, 1, 2, 2), session = c(1, 2, 3, 3), path = c("A", "B"))
  expect_equal(as.matrix(interest_similarity(apart, "order"))[1, 2], 2 / sqrt(6))
  expect_equal(as.matrix(interest_similarity(list(c(A = 0), c(A = 1)), "time"))[1, 2], 0)
})

test_that("matrix clustering takes the steps worked by hand", {
  s <- matrix(0, 4, 4)
  s[rbind(c(1, 3), c(2, 4), c(2, 3), c(1, 2))] <- c(0.9, 0.8, 0.4, 0.1)
  fit <- cluster_interests(s + t(s))
  expect_equal(fit$order, c(4, 2, 3, 1))
  expect_equal(partition(fit$cluster), "13/24")
  expect_match(printed(fit), "2 clusters of 4 visitors")
  expect_equal(nrow(drawn(plot(fit))[[1]]), 16)
  expect_lode_error(cluster_interests(s), "symmetric")
  expect_equal(unname(cluster_interests(list("A"))$cluster), 1)
})

test_that("matrix clustering equals its definition", {
  by_definition <- function(s) {
    bonds <- crossprod(s)
    order <- 1
    for (u in seq_len(nrow(s))[-1]) {
      tries <- lapply(0:length(order), function(p) append(order, u, p))
      energy <- vapply(tries, function(o) sum(bonds[cbind(o[-u], o[-1])]), 1)
      order <- tries[[which(energy > max(energy) - 1e-9)[1]]]
    }
    diag(s) <- 0
    divide <- function(o) {
      f <- vapply(seq_along(o), FUN.VALUE = 1, function(i) {
        sum(s[o[1:i], o[1:i]]) * sum(s[o[-(1:i)], o[-(1:i)]]) - sum(s[o[1:i], o[-(1:i)]])^2
      })
      front <- seq_len(which.max(f))
      if (max(f) > 1e-9) c(divide(o[front]), divide(o[-front])) else list(o)
    }
    parts <- divide(order)
    list(order = order, cluster = rep(seq_along(parts), lengths(parts))[order(order)])
  }
  sessions <- profiled_portal(70)$sessions
  s <- as.matrix(interest_similarity(sessions, "frequency"))
  counts <- unclass(table(sessions$visitor, sessions$path))
  expect_equal(c(s), c(tcrossprod(counts / sqrt(rowSums(counts^2)))))
  fit <- cluster_interests(sessions, threshold = 0.15)
  expected <- by_definition(s * (s >= 0.15))
  expect_equal(fit$components, 1)
  expect_equal(fit$order, expected$order)
  expect_equal(partition(fit$cluster), partition(expected$cluster))
  expect_equal(cluster_interests(s, threshold = 0.15)$cluster, fit$cluster)
  expect_reproducible(function() cluster_interests(sessions, "order"))
})

test_that("the clusters of the simulator's visitors keep its groups apart", {
  made <- profiled_portal(150)
  people <- made$portal$visitors
  people <- people[!people$shifted & people$sessions >= 3, ]
  cells <- table(cluster_interests(made$sessions, "time")$cluster[people$visitor], people$group)
  expect_gt(sum(apply(cells, 1, max)) / sum(cells), 0.9)
  expect_lt(nrow(cells), nrow(people) / 3)
})
