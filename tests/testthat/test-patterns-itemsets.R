targets <- c("frequent", "closed", "maximal")
digits <- function(x) stats::setNames(x$count, gsub("[{}, ]", "", x$items))

test_that("the nine baskets have the textbook's itemsets, in reading order", {
  frequent <- c(
    "1" = 6,
    "2" = 7,
    "3" = 6,
    "4" = 2,
    "5" = 2,
    "12" = 4,
    "13" = 4,
    "15" = 2,
    "23" = 4,
    "24" = 2,
    "25" = 2,
    "123" = 2,
    "125" = 2
  )
  mine <- function(target) digits(mine_itemsets(nine_baskets, min_count = 2, target = target))
  expect_equal(mine("frequent"), frequent)
  expect_equal(mine("closed"), frequent[c("1", "2", "3", "12", "13", "23", "24", "123", "125")])
  expect_equal(mine("maximal"), frequent[c("24", "123", "125")])
})

test_that("small random baskets give the sets of the definition", {
  set.seed(1)
  for (trial in 1:60) {
    rows <- sample(c(1:12, 70, 200), 1)
    x <- random_baskets(
      rows,
      sample(9, 1),
      runif(1, 0.1, 1),
      sample(rows, 1),
      sample(c(0, 0.05), 1)
    )
    expect_definition(x, sample(ceiling(rows / 3), 1), sample(c(1:4, Inf, Inf, Inf), 1))
  }
})

test_that("lists, merged rows, weighted and packed bits give the sets of the definition", {
  set.seed(2)
  sparse <- random_baskets(1500, 400, 0.5 / seq_len(400)^0.8, kinds = 900)
  expect_definition(sparse, 6)
  expect_definition(sparse, 5, max_size = 2)
  expect_definition(random_baskets(6000, 300, 0.015, kinds = 700), 16)
  expect_definition(random_baskets(9000, 14, 0.45, kinds = 5, noise = 0.15), 450)
  expect_definition(random_baskets(30000, 13, 0.4, kinds = 3000), 1200)
  expect_definition(random_baskets(5000, 9, 0.6, kinds = 12, noise = 0.01), 30)
})

test_that("a support exactly on the threshold counts", {
  x <- c(rep(list(c("a", "b")), 7), rep(list("c"), 93))
  expect_equal(counts_of(mine_itemsets(x, 0.07)), c("{a, b}" = 7, "{a}" = 7, "{b}" = 7, "{c}" = 93))
  expect_length(mine_itemsets(x, 0.07, target = "closed"), 2)
  expect_length(mine_rules(x, 0.07), 2)
  expect_length(mine_itemsets(x, 0.0700001), 1)
  for (total in c(100L, 9835L, 2000000000L)) {
    counts <- unique(round(seq(1, total, length.out = 100)))
    expect_equal(vapply(counts / total, core_min_count, 1L, total), counts)
  }
})

test_that("there is no hidden cap on the length", {
  x <- list(1:12, 1:12)
  expect_length(mine_itemsets(x, 1), 4095)
  expect_equal(as.list(mine_itemsets(x, 1, target = "maximal")), list(as.character(1:12)))
})

test_that("one long basket is refused as frequent sets, and is one closed or maximal set", {
  x <- list(1:40)
  expect_lode_error(
    mine_itemsets(x, 0.5),
    "more than 20,000,000 itemsets.*closed",
    "lode_error_limit"
  )
  expect_lode_error(mine_rules(x, 0.5), "max_lhs", "lode_error_limit")
  for (target in targets[-1]) {
    expect_equal(mine_itemsets(x, 0.5, target = target)$size, 40)
  }
  expect_length(mine_itemsets(x, 0.5, max_size = 3), sum(choose(40, 1:3)))
  # Every subset is closed here, so a search through the closed sets would never end.
  each_but_one <- c(list(1:60), lapply(1:60, function(item) setdiff(1:60, item)))
  expect_equal(mine_itemsets(each_but_one, min_count = 1, target = "maximal")$size, 60)
})

test_that("the limit is exact", {
  for (target in targets) {
    size <- length(mine_itemsets(shop_baskets, 0.002, target = target))
    expect_length(mine_itemsets(shop_baskets, 0.002, target = target, limit = size), size)
    expect_error(
      mine_itemsets(shop_baskets, 0.002, target = target, limit = size - 1),
      class = "lode_error_limit"
    )
  }
})

test_that("empty baskets count in the support, and no result is a result", {
  expect_equal(mine_itemsets(list("a", NULL, character(), "a"), 0)$support, 0.5)
  for (x in list(list(NULL), list("a", "b"))) {
    none <- mine_itemsets(x, 1)
    expect_equal(
      as.data.frame(none),
      data.frame(items = character(), count = integer(), support = double())
    )
    expect_match(printed(none), "^0 frequent itemsets")
    expect_length(drop_redundant(mine_rules(x, 1)), 0)
  }
})

test_that("the result does not depend on threads or instruction set", {
  x <- as_baskets(withr::with_seed(3, random_baskets(20000, 24, 0.5, kinds = 6, noise = 0.1)))
  for (target in targets) {
    expect_reproducible(function() mine_itemsets(x, 0.05, target = target))
  }
  expect_reproducible(function() mine_rules(x, 0.08, 0.9))
})

test_that("bad arguments are named", {
  expect_lode_error(mine_itemsets(list()), "no baskets")
  expect_lode_error(mine_itemsets(nine_baskets, 2), "min_count")
  expect_lode_error(mine_itemsets(nine_baskets, NA), "`support` must be")
  expect_lode_error(mine_itemsets(nine_baskets, 0.1, 2), "not both")
  expect_lode_error(mine_itemsets(nine_baskets, target = "close"), "`target` must be")
  expect_lode_error(mine_itemsets(nine_baskets, maxlen = 2), "no argument `maxlen`")
})

test_that("Groceries has its published itemsets", {
  x <- groceries()
  frequent <- mine_itemsets(x, 0.05)
  expect_equal(summary(frequent)$patterns, c(28, 3))
  expect_equal(counts_of(mine_itemsets(x, 0.05, target = "closed")), counts_of(frequent))
  expect_equal(summary(mine_itemsets(x, 0.05, target = "maximal"))$patterns, c(24, 3))
  expect_equal(
    counts_of(subset(frequent, size == 2)),
    c(
      "{other vegetables, whole milk}" = 736,
      "{rolls/buns, whole milk}" = 557,
      "{whole milk, yogurt}" = 551
    )
  )
  expect_equal(summary(mine_itemsets(x, 0.01))$patterns, c(88, 213, 32))
})

test_that("the public data sets have their published counts", {
  published <- list(
    chess = c(0.5, 1272932, 369450, 11463, 8481747),
    mushroom = c(0.1, 574431, 4885, 547, 3859788),
    retail = c(0.0001, 240852, 189077, 75200, 177698),
    T10I4D100K = c(0.0001, 411365, 283397, 127264, 495951),
    "BMS-WebView-2" = c(0.0002, 1316614, 318499, 40385)
  )
  for (name in names(published)) {
    x <- read_baskets(public_data(paste0("itemsets/", name, ".dat.gz")))
    support <- published[[name]][1]
    found <- vapply(targets, function(target) length(mine_itemsets(x, support, target = target)), 1)
    if (length(published[[name]]) == 5) {
      found <- c(found, length(mine_rules(x, support, 0.9, max_rhs = 1)))
    }
    expect_equal(unname(found), published[[name]][-1], label = name)
  }
})
