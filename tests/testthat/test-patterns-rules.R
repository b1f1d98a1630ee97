test_that("the nine baskets have the textbook's rules", {
  rules <- as.data.frame(mine_rules(nine_baskets, min_count = 2, confidence = 0.7))
  expect_named(
    rules,
    c("lhs", "rhs", "count", "support", "confidence", "lift", "leverage", "conviction")
  )
  expect_equal(
    gsub("[{}, ]", "", paste0(rules$lhs, ">", rules$rhs)),
    c("4>2", "5>1", "5>2", "5>12", "15>2", "25>1")
  )
  expect_equal(rules$confidence, rep(1, 6))
  expect_equal(rules$lift, 9 / c(7, 6, 7, 4, 7, 6))
})

test_that("random baskets give the rules of the definition, under every restriction", {
  set.seed(1)
  for (trial in 1:120) {
    x <- random_baskets(sample(c(4, 12, 40), 1), 6, runif(6, 0.3, 1))
    side <- function() if (runif(1) < 0.6) sample(colnames(x), sample(5, 1))
    options <- list(
      min_count = sample(3, 1),
      confidence = sample(0:10, 1) / 10,
      lhs = side(),
      rhs = side(),
      min_lhs = sample(0:2, 1),
      max_lhs = sample(c(2, 3, Inf), 1),
      max_rhs = sample(c(1, 2, Inf), 1)
    )
    within <- function(sets, items) {
      vapply(sets, function(set) is.null(items) || all(set %in% items), NA)
    }
    all <- reference_rules(x, options$min_count)
    expected <- all[
      10 * all$count >= round(10 * options$confidence) * all$left &
        lengths(all$lhs) >= options$min_lhs &
        lengths(all$lhs) <= options$max_lhs &
        lengths(all$rhs) <= options$max_rhs &
        within(all$lhs, options$lhs) &
        within(all$rhs, options$rhs),
    ]
    expect_identical(counts_of(do.call(mine_rules, c(list(x), options))), counts_of(expected))
  }
})

test_that("the measures follow their definitions", {
  x <- cbind(withr::with_seed(2, random_baskets(50, 4, 0.6)), i005 = TRUE)
  found <- as.data.frame(mine_rules(x, 0, 0, min_lhs = 0))
  all <- reference_rules(x, 1)
  share <- all[match(paste(found$lhs, found$rhs), all$items), c("count", "left", "right")] / 50
  expect_equal(found$support, share$count)
  expect_equal(found$confidence, share$count / share$left)
  expect_equal(found$lift, share$count / share$left / share$right)
  expect_equal(found$leverage, share$count - share$left * share$right)
  expect_equal(
    found$conviction,
    ifelse(share$right == 1, 1, (1 - share$right) / (1 - found$confidence))
  )
})

test_that("a named side narrows the search itself", {
  x <- c(list(1:40), rep(list(c("1", "2", "goal")), 2))
  expect_error(mine_rules(x, min_count = 1), class = "lode_error_limit")
  expect_equal(
    mine_rules(x, min_count = 1, confidence = 0.5, rhs = "goal")$lhs,
    c("{1}", "{2}", "{1, 2}")
  )
  expect_length(mine_rules(x, min_count = 1, lhs = "goal"), 3)

  sparse <- withr::with_seed(3, random_baskets(3000, 300, 0.6 / seq_len(300)^0.8))
  all <- mine_rules(sparse, min_count = 4, confidence = 0.2, max_rhs = 1)
  pushed <- mine_rules(
    sparse,
    min_count = 4,
    confidence = 0.2,
    max_rhs = 1,
    rhs = c("i002", "i009")
  )
  expect_gt(length(pushed), 100)
  expect_identical(counts_of(pushed), counts_of(subset(all, rhs %in% c("i002", "i009"))))
})

test_that("too many rules are refused, at exactly the limit", {
  expect_length(mine_rules(list(1:7), 1, limit = 3^7 - 2^8 + 1), 3^7 - 2^8 + 1)
  expect_lode_error(
    mine_rules(list(1:7), 1, limit = 3^7 - 2^8),
    "1,931 rules.*max_rhs",
    "lode_error_limit"
  )
})

test_that("redundant rules are those that a more general one matches, among any choice of rules", {
  set.seed(4)
  for (trial in 1:15) {
    rules <- mine_rules(
      random_baskets(25, 6, 0.6),
      min_count = 2,
      confidence = 0.3,
      min_lhs = trial %% 2
    )
    rules <- rules[sample(length(rules), min(length(rules), 150), replace = TRUE)]
    sides <- as.list(rules)
    table <- as.data.frame(rules)
    beaten <- vapply(
      seq_along(sides),
      function(i) {
        rivals <- which(
          table$rhs == table$rhs[i] &
            table$lhs != table$lhs[i] &
            table$confidence >= table$confidence[i]
        )
        any(vapply(sides[rivals], function(rule) all(rule$lhs %in% sides[[i]]$lhs), NA))
      },
      NA
    )
    expect_equal(as.data.frame(drop_redundant(rules)), table[!beaten, ], ignore_attr = "row.names")
  }
})

test_that("bad arguments are named", {
  expect_lode_error(mine_rules(shop_baskets, rhs = "Mlk"), "\"Mlk\".*nearest item is \"milk\"")
  expect_lode_error(mine_rules(shop_baskets, lhs = character()), "`lhs` must be")
  expect_lode_error(mine_rules(shop_baskets, confidence = 80), "`confidence` must be")
  expect_lode_error(mine_rules(shop_baskets, min_lhs = 3, max_lhs = 2), "`max_lhs` must be")
  expect_lode_error(drop_redundant(mine_itemsets(nine_baskets)), "mine_rules")
})

test_that("Groceries has its published rules", {
  x <- as_baskets(groceries())
  rules <- mine_rules(x, 0.01, 0.4, min_lhs = 0)
  expect_equal(
    summary(rules)[c("size", "patterns")],
    data.frame(size = 2:3, patterns = c(25L, 37L))
  )
  expect_equal(c(table(rules$rhs)), c("{other vegetables}" = 19, "{whole milk}" = 43))
  top <- top_patterns(rules, 5)
  expect_equal(top$lhs[c(1, 3)], c("{citrus fruit, root vegetables}", "{curd, yogurt}"))
  expect_equal(top$count, c(102, 121, 99, 113, 118))
  expect_equal(
    top$confidence,
    c(0.586207, 0.584541, 0.582353, 0.573604, 0.570048),
    tolerance = 1e-6
  )
  expect_equal(top$lift, c(3.029608, 3.020999, 2.279125, 2.244885, 2.230969), tolerance = 1e-6)

  with_yogurt <- subset(rules, "yogurt" %in% lhs & confidence > 0.5)
  expect_equal(with_yogurt$rhs, rep("{whole milk}", 5))
  expect_setequal(
    unlist(lapply(with_yogurt, `[[`, "lhs")),
    c(
      "yogurt",
      "curd",
      "root vegetables",
      "whipped/sour cream",
      "tropical fruit",
      "other vegetables"
    )
  )
  expect_length(subset(rules, "yogurt" %in% lhs & confidence >= 0.5), 6)

  expect_length(mine_rules(x, 0.01, 0.4, rhs = "yogurt"), 0)
  expect_length(subset(rules, rhs %in% "yogurt"), 0)
  alone <- as.data.frame(mine_rules(x, 0.01, 0.4, lhs = "yogurt"))
  expect_equal(alone[c("rhs", "count")], data.frame(rhs = "{whole milk}", count = 551L))
  expect_equal(alone$confidence, 0.401603, tolerance = 2e-6)
  expect_equal(as.data.frame(subset(rules, lhs == "{yogurt}")), alone)
})
