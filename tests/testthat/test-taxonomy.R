han_fu <- list(
  c(111, 121, 211, 221),
  c(111, 211, 222, 323),
  c(112, 122, 221, 411),
  c(111, 121),
  c(111, 122, 211, 221, 413),
  c(211, 323, 524),
  c(323, 411, 524, 713)
)
codes <- unique(unlist(han_fu))
paths <- data.frame(item = codes, kind = codes %/% 10, group = codes %/% 100)

test_that("Han and Fu's baskets give their itemsets on each level", {
  expected <- c(
    "{1}" = 5,
    "{2}" = 5,
    "{1, 2}" = 4,
    "{11}" = 5,
    "{12}" = 4,
    "{21}" = 4,
    "{22}" = 4,
    "{11, 12}" = 4,
    "{11, 22}" = 4,
    "{11, 21}" = 3,
    "{12, 22}" = 3,
    "{21, 22}" = 3,
    "{11, 12, 22}" = 3,
    "{11, 21, 22}" = 3,
    "{111}" = 4,
    "{211}" = 4,
    "{221}" = 3,
    "{111, 211}" = 3
  )
  found <- mine_level_itemsets(han_fu, paths, min_count = c(4, 3, 3))
  expect_equal(counts_of(found), expected[order(names(expected), method = "radix")])
  expect_match(printed(found), "4 on group, 3 on kind, 3 on item; each pattern is on one level")
  named <- mine_level_itemsets(han_fu, paths, min_count = c(item = 3, kind = 3, group = 4))
  expect_identical(counts_of(named), counts_of(found))
  crossing <- counts_of(mine_level_itemsets(han_fu, paths, min_count = c(4, 3, 3), crossing = TRUE))
  expect_equal(crossing[["{2, 11}"]], 4)
  expect_false("{1, 11}" %in% names(crossing))

  edges <- data.frame(child = c(paths$item, paths$kind), parent = c(paths$kind, paths$group))
  expect_identical(
    counts_of(mine_level_itemsets(han_fu, edges, min_count = c(4, 3, 3))),
    counts_of(found)
  )
  expect_identical(
    counts_of(mine_level_itemsets(han_fu, paths, min_count = c(3, 3, 4), levels = 3:1)),
    counts_of(found)
  )
})

test_that("random baskets give the patterns of the definition", {
  set.seed(1)
  items <- c(111, 112, 121, 211, 221, 222)
  taxonomy <- data.frame(item = items, kind = items %/% 10, group = items %/% 100)
  for (trial in 1:24) {
    x <- replicate(20, items[runif(6) < 0.4], simplify = FALSE)
    extended <- lapply(x, function(basket) c(basket, basket %/% 10, basket %/% 100))
    least <- sample(4:14, 3)
    counts <- table(unlist(lapply(extended, unique)))
    prefixes <- function(item) substring(item, 1, seq_len(nchar(item)))
    alive <- function(item) all(counts[prefixes(item)] >= least[seq_len(nchar(item))])
    crossing <- trial %% 3 > 0
    with_ancestors <- trial %% 3 == 2
    wanted <- function(set, count) {
      related <- any(unlist(lapply(set, function(item) head(prefixes(item), -1))) %in% set)
      all(
        vapply(set, alive, NA),
        count >= least[max(nchar(set))],
        crossing | length(unique(nchar(set))) == 1,
        with_ancestors | !related
      )
    }
    mine <- if (trial %% 2 == 0) {
      list(mine_itemsets, mine_level_itemsets)
    } else {
      list(function(...) mine_rules(..., max_rhs = 1), function(...) {
        mine_level_rules(..., max_rhs = 1)
      })
    }
    all <- mine[[1]](extended, min_count = min(least))
    expected <- all[as.logical(mapply(wanted, lapply(all, unlist), all$count))]
    found <- mine[[2]](
      x,
      taxonomy,
      min_count = least,
      crossing = crossing,
      with_ancestors = with_ancestors
    )
    expect_equal(as.data.frame(found), as.data.frame(expected))
  }
})

test_that("Groceries rolls up and crosses levels as published", {
  x <- as_baskets(groceries())
  rolled <- roll_up(x, "level2")
  expect_equal(summary(rolled)[c("items", "entries")], data.frame(items = 55L, entries = 37101L))
  expect_length(mine_itemsets(rolled, 0.1), 20)
  rules <- mine_rules(rolled, 0.1, 0.4, min_lhs = 0, max_rhs = 1)
  expect_length(rules, 11)
  expect_equal(
    as.data.frame(subset(rules, lhs == "{}"))[2:3],
    data.frame(rhs = "{dairy produce}", count = 4357L)
  )
  expect_length(mine_rules(rolled, 0.1, 0.4, max_rhs = 1), 10)

  cross <- function(...) {
    mine_level_rules(
      x,
      NULL,
      0.1,
      0.4,
      levels = c("level2", "item"),
      crossing = TRUE,
      max_rhs = 1,
      ...
    )
  }
  expect_length(cross(with_ancestors = TRUE, min_lhs = 0), 36)
  expect_length(cross(with_ancestors = TRUE), 35)
  expect_length(cross(min_lhs = 0), 14)
  expect_length(cross(), 13)
  labels <- unclass(cross())$labels
  expect_length(labels, 224)
  expect_equal(sum(endsWith(labels, " [level2]")), 19)
  mixed <- vapply(cross(), function(rule) length(unique(unlist(rule) %in% x$labels)) == 2, NA)
  expect_equal(sum(mixed), 3)
})

test_that("branches may differ in depth", {
  taxonomy <- as_taxonomy(c(milk = "dairy", cheese = "dairy", dairy = "food", salt = "food"))
  x <- list(c("milk", "cheese"), c("salt", "milk"))
  expect_equal(as.list(roll_up(x, 2, taxonomy)), list("dairy", c("dairy", "salt")))
  expect_equal(as.list(roll_up(x, 3, taxonomy)), list(c("cheese", "milk"), c("milk", "salt")))
  expect_equal(
    mine_level_itemsets(x, taxonomy, 1, crossing = TRUE)$items,
    c("{dairy}", "{food}", "{milk}")
  )
  expect_equal(as.data.frame(taxonomy)$level, c(2, 1, 3, 3, 2))
  expect_match(printed(taxonomy), "3 levels")
  expect_equal(nrow(drawn(plot(taxonomy))[[1]]), 4)
})

test_that("bad taxonomies are named", {
  expect_lode_error(
    as_taxonomy(c(z = "a", a = "b", b = "c", c = "a")),
    "cycle: \"[abc]\" is its own"
  )
  expect_lode_error(as_taxonomy(c(a = "a")), "cycle")
  expect_lode_error(as_taxonomy(data.frame(item = 1:2, parent = 2:1)), "cycle")
  expect_lode_error(as_taxonomy(c(a = "b", a = "c")), "\"a\" has several parents")
  expect_lode_error(
    as_taxonomy(data.frame(item = 1:2, kind = "k", group = 1:2)),
    "\"k\" has several parents"
  )
  expect_lode_error(as_taxonomy(data.frame(item = 1:2, kind = c("k", NA))), "Row 2")
  expect_lode_error(roll_up(list(c(111, 999)), 1, paths), "lacks these items: \"999\"")
  expect_lode_error(roll_up(han_fu, "brand", paths), "group, kind, item")
  expect_lode_error(roll_up(han_fu, 1), "no hierarchy")
  expect_lode_error(mine_level_rules(han_fu, paths, c(0.5, 0.4)), "each of the 3 levels")
  expect_lode_error(mine_level_rules(han_fu, paths, with_ancestors = TRUE), "crossing = TRUE")
})
