# The least of risk plus `price` for each leaf, and the fewest leaves that reach it.
plain_best_subtree <- function(nodes, price, node = 1) {
  own <- c(nodes$risk[node] + price, 1)
  if (nodes$leaf[node]) {
    return(own)
  }
  below <- rowSums(vapply(
    which(nodes$parent == node),
    plain_best_subtree,
    c(1, 1),
    nodes = nodes,
    price = price
  ))
  if (own[1] <= below[1] + 1e-9) own else below
}

test_that("a complexity gives the smallest best subtree", {
  set.seed(1)
  for (classes in c(0, 3)) {
    data <- mixed_tree_data(150, classes)
    full <- classify_tree(y ~ ., data, prune = "none")
    nodes <- as.data.frame(full)
    for (complexity in c(0, 0.005, 0.01, 0.02, 0.1, 1)) {
      fit <- classify_tree(y ~ ., data, prune = complexity)
      price <- complexity * nodes$risk[1]
      size <- glance(fit)
      expect_equal(
        c(size$error * 150 + price * size$leaves, size$leaves),
        plain_best_subtree(nodes, price)
      )
      expect_identical(prune_tree(full, complexity)$nodes, fit$nodes)
      expect_equal(unlist(fit$pruning[fit$pruning$chosen, 2:3]), unlist(size[c("leaves", "error")]))
    }
  }
  full <- classify_tree(Species ~ ., iris, prune = "none")
  expect_equal(leaf_sizes(prune_tree(full, leaves = 3)), c(50, 54, 46))
  expect_lode_error(prune_tree(full), "either")
  expect_lode_error(prune_tree(iris, 0.1), "classify_tree")
})

test_that("cross-validated errors are those of pruning each fold's tree", {
  set.seed(2)
  for (classes in c(0, 2)) {
    data <- mixed_tree_data(120, classes, missing = 0.05)
    folds <- rep(1:3, 40)
    fit <- classify_tree(y ~ ., data, min_leaf = 4, folds = folds, se_factor = 1)
    path <- fit$pruning
    middles <- c(1, sqrt(path$complexity[-1] * path$complexity[-nrow(path)]))
    losses <- do.call(
      rbind,
      lapply(1:3, function(fold) {
        full <- classify_tree(y ~ ., data[folds != fold, ], min_leaf = 4, prune = "none")
        test <- data[folds == fold, ]
        vapply(
          middles,
          function(complexity) {
            predicted <- predict(prune_tree(full, complexity), test)
            (as.double(predicted) - as.double(test$y))^2
          },
          numeric(40)
        )
      })
    )
    expect_equal(path$cv_error, colMeans(losses))
    expect_equal(path$cv_se, apply(losses, 2, sd) * sqrt(119) / 120)
    bar <- (path$cv_error + path$cv_se)[which.min(path$cv_error)]
    expect_equal(glance(fit)$leaves, min(path$leaves[path$cv_error <= bar]))
  }
})

test_that("the default prunes noise away", {
  set.seed(3)
  noise <- data.frame(matrix(rnorm(3000), 1000), y = runif(1000) < 0.3)
  expect_equal(leaf_sizes(classify_tree(y ~ ., noise)), 1000)
})

test_that("a holdout collapses nodes whenever its error does not rise", {
  set.seed(4)
  data <- mixed_tree_data(300)
  held <- seq(2, 300, 3)
  full <- classify_tree(y ~ ., data[-held, ], prune = "none")
  nodes <- as.data.frame(full)
  rows <- rows_by_node(full, data[held, ])
  nodes$risk <- vapply(
    nodes$node,
    function(i) sum(data$y[held][rows[[i]]] != nodes$prediction[i]),
    1
  )
  fit <- classify_tree(y ~ ., data, prune = "holdout", holdout = held)
  errors <- sum(predict(fit, data[held, ]) != data$y[held])
  expect_equal(c(errors, glance(fit)$leaves), plain_best_subtree(nodes, 0))
  expect_equal(fit$pruning$as_leaf, nodes$risk[fit$pruning$node])
  expect_identical(classify_tree(y ~ ., data, prune = "holdout", holdout = 1:300 %in% held), fit)

  fit <- classify_tree(Species ~ ., iris, prune = "holdout", holdout = 0.2)
  expect_equal(unname(fit$counts[1, ]), c(40, 40, 40))
  expect_match(printed(fit), "on 30 held-out rows")
})
