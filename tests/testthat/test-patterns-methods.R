rules <- mine_rules(shop_baskets, 0.01, 0.4)
table <- as.data.frame(rules)
itemsets <- mine_itemsets(nine_baskets, min_count = 2)

expect_rows <- function(x, rows) {
  testthat::expect_equal(as.data.frame(x), table[rows, ], ignore_attr = "row.names")
}

test_that("subscripts pick the rows of the data frame, and keep only what they need", {
  for (i in list(c(9, 2, 2), -(1:5), table$lift > 5, integer())) {
    expect_rows(rules[i], i)
  }
  expect_rows(rev(tail(rules, 3)), nrow(table) - 0:2)
  expect_lt(length(unclass(rules[1])$tree$item), 6)
  expect_equal(itemsets[[12]], c("1", "2", "3"))
  expect_equal(rules[[1]], list(lhs = "baker's yeast", rhs = "butter"))
  expect_equal(rules$lift, table$lift)
  expect_equal(itemsets$size, lengths(as.list(itemsets)))
  expect_lode_error(rules$lfit, "must be one of")
  expect_lode_error(rules[length(rules) + 1], "subscript")
})

test_that("sorting and top-k agree with order(), ties included", {
  expect_rows(sort(rules), order(-table$confidence, -table$support))
  expect_rows(sort(rules, decreasing = FALSE, by = "count"), order(table$count))
  for (k in c(0, 1, 17, 1e6)) {
    expect_rows(top_patterns(rules, k, "count"), head(order(-table$count), k))
    expect_rows(
      top_patterns(rules, k, c("count", "lift")),
      head(order(-table$count, -table$lift), k)
    )
  }
  expect_lode_error(sort(itemsets, by = "lift"), "`by` must be one of")
  expect_lode_error(top_patterns(table), "must be the result")
})

test_that("subset() tests measures and items", {
  holds <- function(side, items) {
    vapply(rules, function(rule) any(unlist(rule[side]) %in% items), NA)
  }
  least <- 3
  expect_rows(subset(rules, "milk" %in% lhs & lift > least), holds("lhs", "milk") & table$lift > 3)
  expect_rows(subset(rules, rhs %in% c("beer", "jam")), holds("rhs", c("beer", "jam")))
  expect_rows(subset(rules, !"eggs" %in% items), !holds(c("lhs", "rhs"), "eggs"))
  expect_rows(subset(rules, any(lhs %in% "pasta")), holds("lhs", "pasta"))
  expect_rows(
    subset(rules, all(c("pasta", "basil") %in% lhs)),
    holds("lhs", "pasta") & holds("lhs", "basil")
  )
  expect_rows(subset(rules, all(rhs %in% "milk")), table$rhs == "{milk}")
  expect_rows(subset(rules, length(lhs) == 1), !grepl(",", table$lhs))
  expect_lode_error(subset(rules, rhs == "pasta"), "with braces")
  expect_rows(subset(rules, count %in% 20:22), table$count %in% 20:22)
  expect_equal(subset(itemsets, 5 %in% items)$size, c(1, 2, 2, 3))
  expect_lode_error(subset(rules, "mlk" %in% lhs), "\"mlk\"")
  expect_lode_error(subset(rules, lfit > 1), "The columns are")
  expect_lode_error(subset(rules, lift), "TRUE or FALSE")
})

test_that("a print states the conventions and what is not shown", {
  expect_match(
    printed(itemsets),
    "^13 frequent itemsets in 9 baskets Count at least 2 \\(22.2%\\).*3 more"
  )
  expect_match(printed(itemsets[1:2]), "^2 of 13 frequent")
  narrow <- mine_rules(shop_baskets, 0.02, 0.5, rhs = "milk", min_lhs = 0, max_lhs = 2)
  expect_match(
    printed(narrow),
    "50%; the left side may be empty; at most 2 items on the left; right side from milk"
  )
})

test_that("the plots show the patterns", {
  expect_equal(nrow(drawn(plot(rules))[[1]]), length(rules))
  expect_equal(drawn(plot(itemsets, n = 3))[[1]]$xmax, c(7, 6, 6) / 9)
  expect_equal(sort(drawn(plot(itemsets, type = "scatter"))[[1]]$x), itemsets$size)
  expect_equal(nrow(drawn(plot(rules, type = "frequency", n = 4))[[1]]), 4)
  with_empty_side <- mine_rules(nine_baskets, 0.5, 0.5, min_lhs = 0)
  for (x in list(rules, itemsets, rules[1], with_empty_side)) {
    expect_equal(nrow(drawn(plot(x, type = "graph", n = 8))[[1]]), sum(top_patterns(x, 8)$size))
  }
  many <- mine_rules(shop_baskets, 0.002, 0.1)
  points <- plot(many)$data
  expect_lt(nrow(points), length(many) / 5)
  expect_equal(max(points$lift), max(many$lift))
  expect_lode_error(plot(rules[0]), "no rules")
})
