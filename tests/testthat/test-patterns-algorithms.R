variants <- list(
  list(algorithm = "eclat"),
  list(algorithm = "apriori"),
  list(algorithm = "apriori", counting = "hash_tree"),
  list(algorithm = "dhp"),
  list(algorithm = "dhp", buckets = 3, counting = "hash_tree"),
  list(algorithm = "sampling"),
  list(algorithm = "sampling", sample_size = 0.3),
  list(algorithm = "apriori_b"),
  list(algorithm = "fpgrowth"),
  list(algorithm = "projected"),
  list(algorithm = "projected", memory = 50)
)

mine_with <- function(variant, x, ...) {
  if (!is.null(variant$sample_size)) {
    variant$sample_size <- ceiling(variant$sample_size * nrow(x))
  }
  do.call(mine_itemsets, c(list(x, ...), variant))
}

test_that("every algorithm gives the sets of the definition", {
  set.seed(1)
  for (trial in 1:45) {
    rows <- sample(c(1:12, 70, 600), 1)
    x <- random_baskets(
      rows,
      sample(8, 1),
      runif(1, 0.1, 1),
      sample(rows, 1),
      sample(c(0, 0.05), 1)
    )
    min_count <- sample(ceiling(rows / 2), 1)
    max_size <- sample(c(1:3, Inf, Inf, Inf), 1)
    target <- itemset_targets[trial %% 3 + 1]
    all <- reference_itemsets(x, min_count)
    expected <- counts_of(all[all[[target]] & all$size <= max_size, ])
    found <- lapply(variants, function(variant) {
      counts_of(mine_with(variant, x, min_count = min_count, target = target, max_size = max_size))
    })
    expect_identical(found, rep(list(expected), length(variants)))
  }
})

test_that("every algorithm does so with too many pairs to list, on any thread count", {
  x <- withr::with_seed(2, random_baskets(2500, 400, 0.9 / seq_len(400)^0.85, kinds = 1500))
  expected <- counts_of(reference_itemsets(x, 12))
  expect_gt(sum(colSums(x) >= 12), 200)
  for (variant in variants) {
    expect_identical(
      counts_of(withr::with_seed(1, mine_with(variant, x, min_count = 12))),
      expected
    )
  }
  for (variant in variants[c(2, 7:9)]) {
    expect_reproducible(function() mine_with(variant, x, min_count = 12))
  }
})

test_that("every algorithm keeps a support on the threshold, and finds nothing where nothing is", {
  x <- c(rep(list(c("a", "b")), 7), rep(list("c"), 93))
  for (algorithm in names(algorithm_names)) {
    expect_equal(mine_itemsets(x, 0.07, algorithm = algorithm)$count, c(7, 7, 93, 7))
    expect_length(mine_itemsets(x, 1, algorithm = algorithm), 0)
    expect_length(mine_itemsets(list(NULL), 1, algorithm = algorithm), 0)
    expect_length(mine_itemsets(list(1:12, 1:12), 1, algorithm = algorithm, limit = 4095), 4095)
    expect_error(
      mine_itemsets(list(1:12), 1, algorithm = algorithm, limit = 4094),
      class = "lode_error_limit"
    )
  }
})

test_that("scans and candidates are those of the calculation by hand", {
  work <- function(...) {
    unname(unlist(glance(mine_itemsets(nine_baskets, min_count = 2, ...))[c(
      "scans",
      "candidates"
    )]))
  }
  expect_equal(work(algorithm = "apriori"), c(3, 5 + 10 + 2))
  expect_equal(work(algorithm = "sampling", sample_size = 9), c(1, 13 + 4))
  expect_equal(work(algorithm = "fpgrowth")[1], 2)
  expect_lt(work(algorithm = "dhp", buckets = 101)[2], 17)
  expect_match(
    printed(mine_itemsets(nine_baskets, algorithm = "apriori", min_count = 2)),
    "By Apriori: 3 scans, 17 candidates"
  )
  long <- function(algorithm) {
    glance(mine_itemsets(
      list(1:10, 1:10, 11),
      0.5,
      target = "maximal",
      algorithm = algorithm
    ))$scans
  }
  expect_equal(c(long("apriori"), long("apriori_b")), c(10, 3))
})

test_that("an option of another algorithm is an error", {
  expect_lode_error(mine_itemsets(nine_baskets, buckets = 7), "only to the algorithm \"dhp\"")
  expect_lode_error(
    mine_itemsets(nine_baskets, algorithm = "sampling", sample_size = 10),
    "from 1 to 9"
  )
  expect_lode_error(mine_itemsets(nine_baskets, algorithm = "fp"), "`algorithm` must be")
})
