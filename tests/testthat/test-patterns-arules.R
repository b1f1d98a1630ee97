skip_if_not_installed("arules")
quiet <- list(verbose = FALSE)

test_that("transactions survive a round trip, with their hierarchy and identifiers", {
  x <- groceries()
  back <- as_arules(as_baskets(x))
  expect_true(methods::validObject(back))
  expect_equal(lapply(arules::LIST(back), sort), lapply(arules::LIST(x), sort))
  info <- arules::itemInfo(back)
  expect_equal(
    info[match(arules::itemLabels(x), info$labels), ],
    arules::itemInfo(x),
    ignore_attr = "row.names"
  )
  named <- as_baskets(list(p = c("b", "a"), q = character(), r = "a"))
  expect_identical(as_baskets(as_arules(named)), named)
})

test_that("arules finds the same rules and itemsets, with the same measures", {
  x <- groceries()
  theirs <- arules::apriori(x, list(support = 0.003, confidence = 0.2), control = quiet)
  ours <- mine_rules(x, 0.003, 0.2, min_lhs = 0, max_rhs = 1)
  expect_setequal(arules::match(as_arules(ours), theirs), seq_along(theirs))
  sorted <- function(rules) {
    table <- as.data.frame(rules)
    `rownames<-`(table[order(table$lhs, table$rhs), ], NULL)
  }
  expect_equal(sorted(as_patterns(theirs)), sorted(ours))
  expect_equal(as_patterns(theirs)$lift, arules::quality(theirs)$lift)
  expect_equal(sorted(drop_redundant(as_patterns(theirs))), sorted(drop_redundant(ours)))
  expect_equal(
    sorted(as_patterns(theirs[!arules::is.redundant(theirs)])),
    sorted(drop_redundant(ours))
  )
  expect_equal(
    counts_of(as_patterns(arules::eclat(x, list(support = 0.003), quiet))),
    counts_of(mine_itemsets(x, 0.003))
  )
})

test_that("arules can work with converted patterns", {
  transactions <- as_arules(shop_baskets)
  rules <- mine_rules(shop_baskets, 0.02, 0.5)
  theirs <- as_arules(rules)
  expect_true(methods::validObject(theirs))
  recounted <- arules::interestMeasure(theirs, c("lift", "leverage"), transactions, reuse = FALSE)
  expect_equal(recounted, as.data.frame(rules)[c("lift", "leverage")])
  expect_equal(as.data.frame(as_patterns(theirs)), as.data.frame(rules))
  maximal <- mine_itemsets(shop_baskets, 0.02, target = "maximal")
  expect_equal(arules::support(as_arules(maximal), transactions), maximal$support)
  expect_length(as_patterns(as_arules(rules[0])), 0)

  arules::quality(theirs)$lift <- NULL
  expect_lode_error(as_patterns(theirs), "lift")
  expect_lode_error(as_patterns(rules), "arules package")
  expect_lode_error(as_arules(1), "baskets, itemsets or rules")
})
