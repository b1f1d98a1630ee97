test_that("in every algorithm, pushing a constraint equals filtering, and base R", {
  set.seed(1)
  sizes <- vapply(
    1:150,
    function(trial) {
      x <- random_baskets(20, 7, runif(1, 0.5, 0.9))
      attributes <- random_attributes(colnames(x))
      condition <- random_condition("items", colnames(x))
      target <- sample(itemset_targets, 1, prob = c(4, 1, 1))
      all <- mine_itemsets(x, min_count = 3, target = target)
      wanted <- vapply(
        as.list(all),
        function(set) reference_condition(condition, list(items = set), attributes),
        NA
      )
      mine <- function(...) {
        counts_of(mine_itemsets(
          x,
          min_count = 3,
          target = target,
          where = condition,
          items = attributes,
          ...
        ))
      }
      found <- list(
        mine(push = FALSE),
        mine(),
        mine(algorithm = names(algorithm_names)[trial %% 6 + 2])
      )
      expect_identical(found, rep(list(counts_of(all[wanted])), 3), label = deparse1(condition))
      mean(wanted)
    },
    1
  )
  expect_gt(mean(sizes > 0 & sizes < 1), 0.5)
})

test_that("the same holds for rules, with constraints on one side or on two", {
  set.seed(2)
  for (trial in 1:100) {
    x <- random_baskets(12, 5, runif(1, 0.6, 0.9))
    attributes <- random_attributes(colnames(x))
    condition <- random_condition(c("items", "lhs", "rhs"), colnames(x))
    options <- list(
      x,
      min_count = 2,
      confidence = 0.5,
      min_lhs = trial %% 2,
      max_rhs = sample(c(1, Inf), 1)
    )
    mine <- function(...) do.call(mine_rules, c(options, list(...)))
    all <- mine()
    wanted <- vapply(
      as.list(all),
      function(rule) {
        reference_condition(condition, c(rule, list(items = unlist(rule))), attributes)
      },
      NA
    )
    found <- lapply(c(TRUE, FALSE), function(push) {
      counts_of(mine(where = condition, items = attributes, push = push))
    })
    expect_identical(found, rep(list(counts_of(all[wanted])), 2), label = deparse1(condition))
  }
})

test_that("pushing equals filtering on sparse data with decimal values", {
  set.seed(3)
  x <- as_baskets(random_baskets(2000, 320, 0.9 / seq_len(320)^0.8))
  attributes <- data.frame(item = x$labels, a = round(rnorm(320), 1), b = round(runif(320), 1))
  conditions <- alist(
    mean(a) >= 0.5,
    sum(a) == 0.3,
    sum(b) <= 0.6 & max(a) > 1,
    mean(b) / range(a) > 2,
    "i040" %in% items
  )
  for (condition in conditions) {
    expected <- counts_of(mine_itemsets(
      x,
      min_count = 6,
      where = condition,
      items = attributes,
      push = FALSE
    ))
    expect_gt(length(expected), 10)
    for (algorithm in names(algorithm_names)) {
      expect_identical(
        counts_of(mine_itemsets(
          x,
          min_count = 6,
          where = condition,
          items = attributes,
          algorithm = algorithm
        )),
        expected
      )
    }
    rules <- function(push) {
      counts_of(mine_rules(
        x,
        min_count = 6,
        confidence = 0.3,
        where = condition,
        items = attributes,
        push = push
      ))
    }
    expect_identical(rules(TRUE), rules(FALSE))
  }
  expect_reproducible(function() {
    mine_itemsets(x, min_count = 4, where = mean(a) > 0, items = attributes)
  })
})

prices <- data.frame(
  item = letters[1:5],
  price = c(10, 15, 20, 27, 19),
  food = c(TRUE, FALSE, FALSE, TRUE, FALSE)
)
subsets <- function(...) mine_itemsets(list(letters[1:5]), 1, items = prices, ...)

test_that("the course's five prices give its counts", {
  expect_length(subsets(where = min(price) >= 5 & length(items) <= 5), 31)
  expect_length(subsets(where = max(price) >= 25), 16)
  expect_length(subsets(where = length(items) >= 5), 1)
  budget <- 40
  expect_length(subsets(where = sum(price) <= budget), 12)
  expect_length(subsets(where = mean(price) >= 20), 9)
  expect_equal(glance(subsets(where = !any(food), algorithm = "apriori"))$candidates, 7)
  expect_equal(
    glance(subsets(where = !any(food), algorithm = "apriori", push = FALSE))$candidates,
    31
  )
  formula <- ~ sum(price * 2) <= 2 * budget
  expect_match(
    printed(subsets(where = formula)),
    "^12 .*where sum\\(price \\* 2\\) <= 2 \\* budget"
  )
})

test_that("rounding decides nothing, and large values keep their precision", {
  for (values in list(c(0.1, 0.2, 0.3), c(0.3, 0.2, 0.1), c(0.2, 0.3, 0.1))) {
    size <- function(...) {
      max(mine_itemsets(list(1:3), 1, items = data.frame(item = 1:3, v = values), ...)$size)
    }
    for (push in c(TRUE, FALSE)) {
      expect_equal(
        size(
          where = sum(v) <= 0.6 & sum(v) >= 0.6 & mean(v) == 0.2 & sum(v - 0.2) == 0,
          push = push
        ),
        3
      )
      expect_equal(size(where = sum(v) < 0.6, push = push), 2)
    }
  }
  times <- data.frame(item = 1:3, time = c(1.7e9 + 0.25, 1.7e9 + 0.5, 1e30))
  expect_equal(
    mine_itemsets(list(1:3), 1, where = max(time) < 1.7e9 + 0.3, items = times)$items,
    "{1}"
  )
})

test_that("each kind of constraint prunes a search that would otherwise be refused", {
  many <- data.frame(item = 1:40, v = 1:40)
  size <- function(...) length(mine_itemsets(list(1:40), 1, items = many, limit = 1e4, ...))
  expect_equal(size(where = min(v) > 36), 15)
  expect_equal(size(where = sum(v) <= 5), 9)
  expect_equal(size(where = sum(v) >= 818), 3)
  expect_equal(size(where = mean(v) >= 39), 5)
  expect_equal(size(where = sum(v - 3) <= -2), 6)
  expect_error(size(where = sum(v) <= 5, push = FALSE), class = "lode_error_limit")
  rules <- mine_rules(
    list(1:40),
    1,
    max_rhs = 1,
    where = sum(lhs$v) < min(rhs$v) - 36,
    items = many,
    limit = 1e4
  )
  expect_length(rules, 1 + 2 + 4)
})

test_that("the properties are those of the textbook's table", {
  values <- data.frame(item = 1:4, pos = 1:4, neg = -(1:4), mixed = c(-2, -1, 1, 3))
  kind <- function(condition) {
    row <- constraint_properties(condition, values)
    paste(
      c(
        if (row$anti_monotone) "AM",
        if (row$monotone) "M",
        row$succinct,
        stats::na.omit(row$convertible)
      ),
      collapse = " "
    )
  }
  table <- list(
    "AM yes" = alist(
      min(pos) >= 2,
      max(pos) < 2,
      all(items %in% 1:2),
      !any(items %in% 1:2),
      2 <= min(mixed)
    ),
    "M yes" = alist(
      min(pos) <= 2,
      max(pos) >= 2,
      all(1:2 %in% items),
      1 %in% lhs,
      any(items %in% 1:2)
    ),
    "AM weakly" = alist(length(items) <= 2),
    "M weakly" = alist(length(items) >= 2),
    "AM no" = alist(
      sum(pos) <= 5,
      sum(neg) >= -5,
      range(pos) <= 2,
      max(pos) - min(pos) < 2,
      -2 * sum(pos) > -9
    ),
    "M no" = alist(sum(pos) >= 5, sum(neg) <= -5, range(mixed) >= 2),
    "no anti-monotone ascending" = alist(sum(mixed) <= 1, sum(mixed) <= 0),
    "no monotone descending" = alist(sum(mixed) <= -1),
    "no anti-monotone descending" = alist(sum(mixed) >= -1, sum(mixed) >= 0),
    "no monotone ascending" = alist(sum(mixed) >= 1),
    "no anti-monotone ascending, monotone descending" = alist(mean(pos) <= 2),
    "no anti-monotone descending, monotone ascending" = alist(mean(pos) >= 2),
    "no" = alist(sum(pos) != 3, sum(lhs$pos) < min(rhs$pos))
  )
  for (name in names(table)) {
    expect_equal(unique(vapply(table[[name]], kind, "")), name)
  }
  expect_equal(constraint_properties(sum(lhs$pos) < min(rhs$pos), values)$kind, "2-var")
  expect_equal(constraint_properties(sum(pos) == 3, values)$anti_monotone, c(TRUE, FALSE, FALSE))
})

test_that("a claimed property holds for all sets", {
  set.seed(4)
  labels <- letters[1:5]
  sets <- as.list(mine_itemsets(list(labels), 1))
  inside <- outer(
    seq_along(sets),
    seq_along(sets),
    Vectorize(function(a, b) all(sets[[a]] %in% sets[[b]]))
  )
  for (trial in 1:150) {
    attributes <- random_attributes(labels)
    condition <- random_condition("items", labels, 1)
    claim <- tail(constraint_properties(condition, attributes), 1)
    holds <- vapply(
      sets,
      function(set) reference_condition(condition, list(items = set), attributes),
      NA
    )
    broken <- c(
      claim$anti_monotone && any(inside[!holds, holds]),
      claim$monotone && any(inside[holds, !holds])
    )
    expect_equal(broken, c(FALSE, FALSE), label = deparse1(condition))
  }
})

test_that("bad constraints are named", {
  expect_lode_error(subsets(where = sum(prise) < 3), "'prise' not found.*price, food")
  expect_lode_error(subsets(where = price < 3), "all\\(\\) or any\\(\\)")
  expect_lode_error(subsets(where = sum(price)), "not one condition")
  expect_lode_error(subsets(where = median(price) < 3), "not one number")
  expect_lode_error(subsets(where = length(unique(food)) == 1), "each item by itself")
  expect_lode_error(subsets(where = sum(price - mean(price)) < 1), "each item by itself")
  expect_lode_error(subsets(where = sum(price) < 1:2), "not one number")
  expect_lode_error(subsets(where = any(price == c(10, 15))), "use %in%")
  expect_lode_error(subsets(where = sum(items) < 1), "not numeric")
  expect_lode_error(subsets(where = sum(lhs$price) < 1), "needs a rule")
  expect_lode_error(subsets(where = "z" %in% items), "\"z\"")
  expect_lode_error(subsets(where = "sum(price) < 3"), "not a condition")
  expect_lode_error(subsets(), "`where`, which is missing")
  long <- Reduce(function(a, b) call("|", a, b), rep(list(quote(sum(price) < 3)), 200))
  expect_lode_error(subsets(where = long), "too long", "lode_error_limit")
  x <- list(c("a", "b", "z"))
  expect_lode_error(
    mine_itemsets(x, where = sum(price) < 3, items = prices),
    "no finite value for \"z\""
  )
  expect_lode_error(
    mine_itemsets(x, where = any(price %in% 10), items = prices),
    "no finite value for \"z\""
  )
  expect_lode_error(
    mine_itemsets(x, where = sum(price) < 3, items = prices[c(1, 1), ]),
    "several rows"
  )
  expect_lode_error(
    mine_rules(list("a"), where = sum(lhs$price - rhs$price) < 3, items = prices),
    "mixes the sides"
  )
})

test_that("item information that came with the baskets can be used", {
  x <- groceries()
  dairy <- with(arules::itemInfo(x), labels[level2 == "dairy produce"])
  rules <- mine_rules(x, 0.01, 0.3, where = all(rhs$level2 == "dairy produce"))
  expect_identical(counts_of(rules), counts_of(mine_rules(x, 0.01, 0.3, rhs = dairy)))
})

test_that("the table of items means the same in any order, and keeps its types", {
  table <- data.frame(id = c(3, 1, 2), v = c(30, 1, 2))
  small <- function(items) mine_itemsets(list(1:3), 1, where = sum(v) <= 5, items = items)$items
  expect_equal(small(table[order(table$id), ]), c("{1}", "{2}", "{1, 2}"))
  expect_equal(
    small(data.frame(name = c("x", "y", "z"), item = table$id, v = table$v)),
    small(table)
  )
  sizes <- c("small", "medium", "large")
  table$size <- ordered(rev(sizes), sizes)
  expect_equal(
    mine_itemsets(list(1:3), 1, where = all(size <= "medium"), items = table)$items,
    small(table)
  )
})

test_that("expressions mean what they mean in R", {
  flag <- TRUE
  expect_length(subsets(where = sum(ifelse(flag, price, 0)) <= 40), 12)
  expect_length(subsets(where = all(price * 0.1 + 0.2 <= 2.1)), 7)
  expect_length(subsets(where = sum((price + 1000.1) - 1000) == 10.1), 1)
  expect_length(subsets(where = sum(price) / sum(food) > 1000), 7)
  expect_length(subsets(where = all(c(TRUE, FALSE) %in% food)), 3 * 7)
  expect_length(subsets(where = !all(c(TRUE, FALSE) %in% food)), 3 + 7)
  expect_length(subsets(where = any(items %in% character())), 0)
  nothing <- NULL
  expect_length(subsets(where = nothing), 31)
  held <- expression(sum(price) <= 40)
  expect_equal(lengths(list(subsets(where = held), subsets(where = ~ sum(price) <= 40))), c(12, 12))
  items <- prices
  expect_lode_error(subsets(where = max(price) < mean(items$price)), "or your table")
})
