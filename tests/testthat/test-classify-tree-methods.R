test_that("a tree prints, and converts to tables", {
  fit <- sheet_tree(Species ~ ., iris)
  text <- printed(fit)
  expect_match(
    text,
    "Gini index, with 20 rows to split, 7 rows in a leaf. Pruned at complexity 0.01"
  )
  expect_match(text, "4 Petal.Width < 1.75 54 versicolor \\* 0/49/5")
  expect_match(printed(fit, n = 3), "versicolor [.]{3} 0/50/50 [.]{3} and 2 more")
  expect_identical(tidy(fit), as.data.frame(fit))
  expect_equal(summary(fit)$n_virginica, c(50, 0, 50, 5, 45))
  expect_equal(glance(fit)[5:7], data.frame(leaves = 3L, depth = 2L, error = 0.04))
  expect_equal(augment(fit, iris)$.pred_virginica[150], 45 / 46)
  expect_equal(fit$importance[["Petal.Length"]], 50 / (100 - 2 * 49 * 5 / 54 - 2 * 45 / 46))
  cars <- classify_tree(mpg ~ ., mtcars, max_depth = 1)
  expect_equal(
    predict(cars, mtcars),
    stats::setNames(ave(mtcars$mpg, mtcars$wt < 2.26), rownames(mtcars))
  )
  expect_match(printed(cars), "Regression tree for mpg")
})

test_that("conditions speak of levels and dates", {
  condition <- function(x) {
    tree_rules(classify_tree(y ~ x, data.frame(x, y = c("a", "a", "b")), prune = "none"))$condition
  }
  expect_equal(condition(c("u", "w", "v")), c("x in {u, w}", "x = v"))
  expect_equal(condition(ordered(c(1, 2, 4), 1:4, c("s", "m", "l", "xl"))), c("x <= m", "x > m"))
  expect_equal(condition(as.Date("2020-01-01") + 0:2)[1], "x < 2020-01-03")
})

test_that("each row meets exactly the rule of its leaf", {
  fit <- classify_tree(Species ~ ., iris, prune = "none")
  rules <- tree_rules(fit)
  met <- vapply(
    gsub(" and ", " & ", rules$condition),
    function(text) eval(str2lang(text), iris),
    logical(150)
  )
  expect_equal(unname(met), outer(predict(fit, iris, "leaf"), rules$node, "=="))
  expect_equal(sum(rules$coverage), 1)
  weather <- tree_rules(classify_tree(play ~ ., weather_table, prune = "none"))
  expect_equal(weather$condition[1], "outlook = sunny and humidity = high")
  expect_equal(tree_rules(sheet_tree(Species ~ ., iris))$confidence, c(1, 49 / 54, 45 / 46))
})

test_that("the trace holds the best split of each feature at each node", {
  fit <- classify_tree(play ~ ., weather_table, prune = 0.2, trace = TRUE)
  steps <- trace_steps(fit)
  root <- steps$candidates[steps$candidates$node == 1, ]
  best <- summary(find_splits(weather_table, "play"))
  expect_equal(root$gain, best$gain[match(root$feature, best$column)])
  expect_equal(round(root$gain[root$chosen], 6), 0.226)
  expect_equal(steps$nodes$condition[!steps$nodes$pruned], as.data.frame(fit)$condition)
  expect_identical(fit$nodes, classify_tree(play ~ ., weather_table, prune = 0.2)$nodes)
  expect_match(printed(steps), "Node 1: 14 rows \\(5/9\\), entropy 0.9403")
  expect_equal(sum(drawn(plot(steps))[[4]]$colour == "grey60"), sum(steps$nodes$pruned))
  expect_equal(nrow(drawn(plot(steps, type = "gains"))[[1]]), nrow(steps$candidates))
})

test_that("trees, their subtrees and their features are drawn", {
  fit <- classify_tree(Species ~ ., iris)
  expect_equal(nrow(drawn(plot(fit, leaves = 4))[[5]]), 4)
  expect_equal(drawn(plot(fit, type = "pruning"))[[1]]$x, fit$pruning$leaves)
  expect_length(unique(drawn(plot(fit, type = "regions"))[[1]]$fill), 3)
  expect_equal(sum(drawn(plot(fit, type = "importance"))[[1]]$x), 1)
  expect_lode_error(plot(classify_tree(mpg ~ ., mtcars, prune = "none"), type = "pruning"), "Only")
})

test_that("saved trees and bins predict", {
  saved <- saved_objects("trees")
  expect_equal(sum(predict(saved$tree, weather_table) == weather_table$play), 12)
  expect_equal(mean(predict(saved$regression, mtcars)), mean(mtcars$mpg))
  expect_equal(as.integer(predict(saved$bins, c(3, 4))), 1:2)
})
