paper_triples <- function() {
  sets <- c(combn(1:5, 3, simplify = FALSE), combn(c(1, 2, 6, 7), 3, simplify = FALSE))
  stats::setNames(lapply(sets, as.character), vapply(sets, paste, "", collapse = ""))
}

# ROCK by its definition, on a logical matrix.
rock_by_hand <- function(x, k, theta, criterion) {
  shared <- tcrossprod(x)
  either <- outer(rowSums(x), rowSums(x), "+") - shared
  near <- ifelse(either == 0, 1, shared / either) >= theta
  diag(near) <- FALSE
  links <- crossprod(near)
  power <- function(n) n^(1 + 2 * ((1 - theta) / (1 + theta)))
  owner <- seq_len(nrow(x))
  while (length(unique(owner)) > k) {
    between <- rowsum(t(rowsum(links, owner)), owner)
    n <- as.vector(table(owner))
    expected <- power(outer(n, n, "+")) - outer(power(n), power(n), "+")
    score <- between / if (criterion == "links") 1 else expected
    score[!lower.tri(score)] <- 0
    if (max(score) == 0) {
      break
    }
    pair <- unique(owner)[arrayInd(which.max(score), dim(score))]
    owner[owner == pair[1]] <- pair[2]
  }
  match(owner, unique(owner))
}

test_that("the example of the ROCK paper has the course's links and clusters", {
  fit <- cluster_rock(paper_triples(), k = 2, theta = 0.5, trace = TRUE)
  pairs <- rbind(c("126", "127"), c("123", "124"), c("123", "126"), c("123", "345"))
  expect_equal(fit$links[pairs], c(5, 5, 3, 4))
  expect_equal(names(which(fit$cluster == 2)), c("167", "267"))
  steps <- trace_steps(fit)
  expect_equal(steps$merges$expected[1], 2^(5 / 3) - 2)
  expect_equal(steps$links$similarity[1:2], c(0.5, 0.5))
  expect_match(printed(steps), "Links .* Merges")
  expect_match(printed(fit), "ROCK: 2 clusters of 14 rows .* Jaccard similarity of at least 0.5")
  expect_equal(nrow(drawn(plot(fit))[[1]]), 14)
  expect_equal(nrow(drawn(plot(fit, type = "links"))[[1]]), 196)
})

test_that("ROCK equals its definition, with ties and copies", {
  withr::local_seed(1)
  for (round in 1:40) {
    x <- random_baskets(
      sample(5:35, 1),
      7,
      0.5,
      kinds = sample(c(2, 6, 30), 1),
      noise = 0.1 * (round %% 2)
    )
    theta <- sample(c(0, 0.2, 0.4, 0.5, 0.6, 0.8), 1)
    criterion <- sample(c("goodness", "links"), 1, prob = c(3, 1))
    k <- sample(4, 1)
    fit <- suppressWarnings(cluster_rock(x, k, theta, criterion = criterion))
    expect_equal(fit$cluster, rock_by_hand(x, k, theta, criterion))
  }
})

test_that("a similarity of exactly theta makes neighbours", {
  sets <- lapply(list(1:10, 1:9, 2:10), as.character)
  expect_equal(cluster_rock(sets, 2, theta = 0.9)$neighbors, c(2, 1, 1))
})

test_that("ROCK recovers the parties from their votes", {
  skip_if_not_installed("mclust")
  votes <- read_votes(public_data("clustering/vote.arff.gz"))
  fit <- cluster_rock(votes[1:16], k = 2, theta = 0.73, min_size = 10)
  kept <- fit$cluster > 0
  expect_gt(mean(kept), 0.8)
  loose <- cluster_rock(votes[1:16], k = 2)
  expect_equal(loose$min_size, 10)
  expect_gt(mclust::adjustedRandIndex(loose$cluster, votes[[17]]), 0.5)
  expect_gt(mclust::adjustedRandIndex(fit$cluster[kept], votes[kept, 17]), 0.7)
})

test_that("unlinked rows are noise, and new rows follow their neighbours", {
  sets <- strsplit(c("abc", "abd", "acd", "bcd", "wxy", "wxz", "wyz", "q"), "")
  fit <- cluster_rock(sets, 2, min_size = 2)
  expect_equal(fit$cluster, c(1, 1, 1, 1, 2, 2, 2, 0))
  expect_equal(
    predict(fit, list(a = c("x", "y", "z"), b = "q", c = c("a", "b", "c", "!"))),
    c(a = 2, b = 0, c = 1)
  )
  expect_equal(cluster_rock(sets, 1, min_size = 4)$cluster, rep(1:0, each = 4))
  expect_warning(
    apart <- cluster_rock(sets, 2),
    "No links remain",
    class = "lode_warning"
  )
  expect_equal(apart$size, c(4, 3, 1))
  expect_warning(alone <- cluster_rock(sets[1], 1, min_size = 2), "No step", class = "lode_warning")
  expect_equal(predict(alone, sets[1]), 0)
  given <- cluster_rock(distance_matrix(sets), 2, min_size = 2)
  expect_equal(given$cluster, fit$cluster)
  expect_lode_error(predict(given, sets), "no distances")

  table <- data.frame(a = c("x", "x", NA, "y"), b = c(TRUE, NA, TRUE, FALSE))
  expect_equal(cluster_rock(table, 3)$neighbors, c(2, 1, 1, 0))
})

test_that("a sample places the other rows, on any threads", {
  withr::local_seed(1)
  kind <- sample(3, 3000, TRUE)
  x <- xor(outer(kind, rep(1:3, 12), "=="), runif(3000 * 36) < 0.03)
  fit <- cluster_rock(x, 3, theta = 0.6, min_size = 20, sample_size = 300)
  expect_equal(sum(table(fit$cluster, kind)[c("1", "2", "3"), ] > 0), 3)
  expect_gt(mean(fit$cluster > 0), 0.99)
  expect_reproducible(function() cluster_rock(x, 3, theta = 0.6, min_size = 20, sample_size = 1100))
})

test_that("ROCK names bad input", {
  sets <- paper_triples()
  expect_lode_error(cluster_rock(sets), "`k` is missing")
  expect_lode_error(cluster_rock(sets, 15), "`k` must be")
  expect_lode_error(cluster_rock(sets, 2, theta = 1), "below 1")
  expect_lode_error(cluster_rock(iris, 2), "binary")
  expect_lode_error(cluster_rock(fruit_table, 2, metric = "euclidean"), "`metric` must be one of")
  expect_lode_error(cluster_rock(dist(fruit_table), 2), "at most 1")
  options <- list(k = 2, theta = 0.5, goodness = TRUE, min_size = 1, most_pairs = 5)
  expect_lode_error(
    call_core(core_rock, as_space(sets), options, 1L, on_limit = rock_too_large),
    "sample_size",
    "lode_error_limit"
  )
})
