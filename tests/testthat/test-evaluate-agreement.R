agreement_by_definition <- function(a, b) {
  pairs <- utils::combn(length(a), 2)
  in_a <- a[pairs[1, ]] == a[pairs[2, ]]
  in_b <- b[pairs[1, ]] == b[pairs[2, ]]
  chance <- sum(in_a) * mean(in_b)
  joint <- table(a, b) / length(a)
  mutual <- sum((joint * log2(joint / outer(rowSums(joint), colSums(joint))))[joint > 0])
  bits <- function(p) -sum(p * log2(p))
  list(
    ari = (sum(in_a & in_b) - chance) / ((sum(in_a) + sum(in_b)) / 2 - chance),
    rand = mean(in_a == in_b),
    nmi = 2 * mutual / (bits(rowSums(joint)) + bits(colSums(joint))),
    mutual_information = mutual
  )
}

test_that("the measures follow their definitions, for few and for many clusters", {
  set.seed(1)
  for (k in c(2, 3, 7, 40)) {
    a <- sample(k, 60, replace = TRUE)
    b <- ifelse(runif(60) < 0.5, a, sample(k + 1, 60, replace = TRUE))
    expected <- agreement_by_definition(a, b)
    expect_equal(unclass(evaluate_agreement(a, b))[names(expected)], expected)
    expect_equal(evaluate_agreement(paste(b), a * 1e6)$ari, expected$ari)
    expect_equal(evaluate_agreement(factor(a, 50:1), b / 4)$nmi, expected$nmi)
  }
})

test_that("a case worked by hand", {
  fit <- evaluate_agreement(c(1, 1, 2, 2), c("x", "x", "y", "z"))
  expect_equal(fit$pairs, c(both = 1, only_a = 1, only_b = 0, neither = 4))
  expect_equal(unlist(glance(fit)), c(4 / 7, 0.8, 5 / 6, 1, 4), ignore_attr = TRUE)
  nmi <- function(how) evaluate_agreement(c(1, 1, 2, 2), c(1, 1, 2, 3), normalize = how)$nmi
  expect_equal(c(nmi("geometric"), nmi("max"), nmi("min")), c(1 / sqrt(1.5), 2 / 3, 1))
  expect_match(printed(fit), "Adjusted Rand index: 0.5714.*1 only in a")
  expect_equal(nrow(drawn(plot(fit))[[1]]), 3)
})

test_that("the adjusted Rand index is mclust's", {
  skip_if_not_installed("mclust")
  set.seed(2)
  a <- sample(0:600, 3e4, replace = TRUE)
  b <- ifelse(runif(3e4) < 0.3, a, sample(700, 3e4, replace = TRUE))
  expect_equal(evaluate_agreement(a, b)$ari, mclust::adjustedRandIndex(a, b))
  expect_equal(evaluate_agreement(a %% 3, b %% 5)$ari, mclust::adjustedRandIndex(a %% 3, b %% 5))
  expect_reproducible(function() evaluate_agreement(rep(a, 10) %% 9, rep(b, 10) %% 7))
  fit <- cluster_kmeans(iris[1:4], 3)
  expect_equal(
    evaluate_agreement(fit, iris$Species)$ari,
    mclust::adjustedRandIndex(fit$cluster, iris$Species)
  )
})

test_that("trivial partitions have defined measures", {
  scores <- function(a, b) unlist(glance(evaluate_agreement(a, b))[1:2], use.names = FALSE)
  expect_equal(scores(1, "a"), c(1, 1))
  expect_equal(scores(rep(1, 5), rep(TRUE, 5)), c(1, 1))
  expect_equal(scores(1:1e5, 1e5:1), c(1, 1))
  expect_equal(scores(rep(1, 5), 1:5), c(0, 0))
})

test_that("noise is a cluster, single rows or left out", {
  a <- c(0, 0, 1, 1, 2, 2, 2, 1)
  b <- c(0, 0, 1, 1, 0, 2, 2, 2)
  measures <- function(...) glance(evaluate_agreement(...))
  expect_equal(measures(a, b), measures(a + 1, b + 1))
  expect_equal(measures(a, b, noise = "omit"), measures(a[-c(1, 2, 5)], b[-c(1, 2, 5)]))
  expect_equal(
    measures(a, b, noise = "singletons"),
    measures(replace(a, 1:2, 8:9), replace(b, c(1, 2, 5), 7:9))
  )
  expect_match(printed(evaluate_agreement(a, b)), "counts as a cluster")
})

test_that("bad partitions are named", {
  expect_lode_error(evaluate_agreement(1:3), "two partitions")
  expect_lode_error(evaluate_agreement(1:3, 1:4), "`b` must have one label for each of the 3")
  expect_lode_error(evaluate_agreement(c(1L, NA), 1:2), "`a` has missing labels, in rows 2")
  expect_lode_error(evaluate_agreement(1:2, factor(c(NA, "a"))), "`b` has missing labels")
  expect_lode_error(evaluate_agreement(integer(), integer()), "no rows")
  expect_lode_error(evaluate_agreement(iris, 1:150), "labels or a flat clustering")
})
