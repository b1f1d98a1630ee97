steps_of <- function(...) trace_steps(mine_itemsets(nine_baskets, min_count = 2, trace = TRUE, ...))
digits <- function(text) gsub("[{}, ]", "", text)

test_that("Apriori's trace gives the reason for each pruning", {
  steps <- steps_of()
  third <- subset(steps$candidates, level == 3)
  expect_equal(digits(third$items), c("135", "234", "235", "245", "123", "125"))
  expect_equal(digits(third$missing), c("35", "34", "35", "45", NA, NA))
  expect_equal(third$count, c(NA, NA, NA, NA, 2, 2))
  expect_equal(
    digits(subset(steps$candidates, fate == "infrequent")$items),
    c("14", "34", "35", "45")
  )
  expect_match(
    printed(steps),
    "Level 4 candidates.*pruned: \\{2, 3, 5\\} is missing Frequent on level 4: none"
  )
  expect_equal(nrow(drawn(plot(steps))[[3]]), 22)
})

test_that("the hash buckets are the lecture's, and light ones prune", {
  steps <- steps_of(algorithm = "dhp")
  expect_equal(subset(steps$buckets, level == 2)$count, c(2, 2, 4, 2, 2, 4, 4))
  expect_equal(drawn(plot(steps, type = "buckets"))[[1]]$y, c(2, 2, 4, 2, 2, 4, 4))
  strict <- trace_steps(mine_itemsets(
    nine_baskets,
    min_count = 3,
    algorithm = "dhp",
    buckets = 11,
    trace = TRUE
  ))
  pairs <- subset(strict$candidates, level == 2)
  expect_equal(pairs$bucket, as.integer(digits(pairs$items)) %% 11)
  sparse <- list(1:2, 1:2, c(1, 3), 2:3, 3)
  light <- trace_steps(mine_itemsets(
    sparse,
    min_count = 2,
    algorithm = "dhp",
    buckets = 7,
    trace = TRUE
  ))
  expect_equal(
    subset(light$candidates, fate == "its bucket is too light")$items,
    c("{1, 3}", "{2, 3}")
  )
})

test_that("the hash tree sends a candidate by its items in turn", {
  steps <- steps_of(counting = "hash_tree")
  pairs <- subset(steps$hash_tree, level == 2)
  hashes <- vapply(
    strsplit(digits(pairs$items), ""),
    function(set) paste((as.integer(set) - 1) %% 3 + 1, collapse = " "),
    ""
  )
  expect_equal(nrow(pairs), 10)
  expect_true(all(startsWith(hashes, pairs$path)))
  expect_lte(max(table(pairs$path)), 3)
  expect_match(drawn(plot(steps, type = "hash_tree"))[[2]]$label, "\\{1, 2\\}", all = FALSE)
  expect_lode_error(plot(steps, type = "hash_tree", level = 9), "`level` must be")
})

test_that("any sample ends with the same negative border", {
  scans <- vapply(
    1:10,
    function(seed) {
      steps <- withr::with_seed(seed, steps_of(algorithm = "sampling", sample_size = 3))
      expect_setequal(digits(steps$border$items), c("14", "34", "35", "45"))
      expect_match(printed(steps), "The sample has the baskets")
      max(steps$candidates$scan)
    },
    1
  )
  expect_gt(max(scans), 1)
  expect_equal(nrow(drawn(plot(steps_of(algorithm = "sampling")))[[3]]), 17)
})

test_that("the FP-tree is the textbook's, with its conditional trees", {
  steps <- steps_of(algorithm = "fpgrowth")
  expect_equal(subset(steps$header, suffix == "{}")$item, c("2", "1", "3", "4", "5"))
  whole <- subset(steps$nodes, suffix == "{}")
  expect_equal(
    paste0(whole$item, ":", whole$count),
    c("2:7", "1:4", "3:2", "5:1", "4:1", "5:1", "3:2", "4:1", "1:2", "3:2")
  )
  expect_setequal(subset(steps$paths, suffix == "{5}")$path, c("{2, 1}", "{2, 1, 3}"))
  third <- subset(steps$nodes, suffix == "{3}")
  expect_equal(
    paste0(third$item, ":", third$count, "<", third$parent),
    c("2:4<0", "1:2<1", "1:2<0")
  )
  expect_match(printed(steps), "header table 2:7, 1:6, 3:6, 4:2, 5:2")
  expect_equal(nrow(drawn(plot(steps))[[4]]), 11)
  expect_equal(nrow(drawn(plot(steps, suffix = 3))[[4]]), 4)
  expect_lode_error(plot(steps, suffix = 2), "no tree for \\{2\\}")
})

test_that("a partition over the budget is partitioned again", {
  steps <- steps_of(algorithm = "projected", memory = 70)
  expect_equal(digits(steps$partitions$suffix[1:3]), c("5", "4", "3"))
  expect_equal(steps$partitions$projected_again, steps$partitions$bytes > 70)
  expect_true(any(steps$partitions$projected_again))
  expect_lte(max(table(steps$nodes$suffix)) * 16, 70)
  expect_match(printed(steps), "Partitions")
})

test_that("Apriori-B jumps, and Eclat lists its branches", {
  jump <- trace_steps(mine_itemsets(
    list(1:6, 1:6, 7),
    min_count = 2,
    algorithm = "apriori_b",
    trace = TRUE
  ))
  expect_equal(digits(paste(jump$groups$head, jump$groups$tail))[1:2], c("1234567", "123456"))
  expect_equal(jump$groups$count[1:2], c(0, 2))
  expect_match(printed(jump), "Scan 2")
  expect_equal(nrow(drawn(plot(jump))[[2]]), nrow(jump$groups))
  branches <- steps_of(algorithm = "eclat")
  expect_equal(digits(subset(branches$branches, items == "{5}")$always_with), "12")
  expect_match(printed(branches), "Depth first")
})

test_that("the lattice marks closed and maximal sets", {
  itemsets <- mine_itemsets(nine_baskets, min_count = 2)
  picture <- plot(itemsets, type = "lattice")
  expect_equal(nrow(drawn(picture)[[1]]), 6 * 2 + 2 * 3)
  expect_equal(as.vector(table(picture$data$kind)), c(4, 6, 3))
  expect_lode_error(plot(itemsets[1:4], type = "lattice"), "all frequent")
  expect_error(plot(mine_itemsets(list(1:9), 1), type = "lattice"), class = "lode_error_limit")
})

test_that("a large trace is refused", {
  expect_lode_error(mine_itemsets(shop_baskets, trace = TRUE), "small data", "lode_error_limit")
  expect_lode_error(mine_itemsets(list(1:30), trace = TRUE), "trace = TRUE", "lode_error_limit")
})
