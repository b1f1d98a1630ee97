sheet_test_rows <- c(
  1,
  6,
  10,
  11,
  13,
  17,
  23,
  27,
  32,
  34,
  36,
  38,
  39,
  43,
  47,
  50,
  52,
  53,
  56,
  57,
  64,
  66,
  73,
  77,
  79,
  81,
  83,
  84,
  85,
  86,
  87,
  97,
  98,
  114,
  119,
  120,
  122,
  124,
  128,
  132,
  134,
  136,
  143,
  145,
  147
)
virginica <- data.frame(iris[1:4], y = iris$Species == "virginica")
hits <- function(fit, data) sum(predict(fit, data) == data[[5]])

test_that("the trees of the exercise sheet are reproduced", {
  fit <- sheet_tree(Species ~ ., iris[-sheet_test_rows, ])
  expect_equal(tree_cuts(fit), c("Petal.Length 2.45", "Petal.Length 5.05"))
  expect_equal(leaf_sizes(fit), c(34, 36, 35))
  expect_equal(hits(fit, iris[-sheet_test_rows, ]), 102)
  expect_equal(hits(fit, iris[sheet_test_rows, ]), 38)
  for (criterion in c("gini", "entropy")) {
    fit <- sheet_tree(Species ~ ., iris, criterion)
    expect_equal(tree_cuts(fit), c("Petal.Length 2.45", "Petal.Width 1.75"))
    expect_equal(leaf_sizes(fit), c(50, 54, 46))
    expect_equal(hits(fit, iris), 144)
  }
  confusion <- table(virginica$y, predict(sheet_tree(y ~ ., virginica), virginica))
  expect_equal(as.vector(confusion), c(99, 5, 1, 45))
})

test_that("the sheet's holdouts, folds and sweep are reproduced", {
  held <- vapply(
    c(1, 3, 5, 7, 9),
    function(f) {
      train <- 0:149 %% 10 < f
      hits(sheet_tree(y ~ ., virginica[train, ]), virginica[!train, ])
    },
    1
  )
  expect_equal(held, c(90, 89, 71, 42, 13))

  accuracies <- function(k, learner = sheet_tree, ...) {
    vapply(
      seq_len(k) - 1,
      function(fold) {
        test <- 0:149 %% k == fold
        right <- predict(learner(y ~ ., virginica[!test, ], ...), virginica) == virginica$y
        c(mean(right[!test]), mean(right[test]))
      },
      c(1, 1)
    )
  }
  tests <- lapply(c(2, 5, 10), function(k) accuracies(k)[2, ])
  expect_equal(round(vapply(tests, mean, 1), 6), c(0.94, 0.926667, 0.926667))
  expect_equal(round(vapply(tests, sd, 1), 6), c(0.009428, 0.027889, 0.049191))
  expect_equal(sum(accuracies(150)[2, ]), 137)
  sweep <- vapply(
    c(2, 20, 100, 140),
    function(rows) {
      rowMeans(accuracies(10, classify_tree, "gini", min_split = rows, prune = "none"))
    },
    c(1, 1)
  )
  expect_equal(round(sweep[1, ], 6), c(1, 0.976296, 0.961481, 0.666667))
  expect_equal(round(sweep[2, ], 6), c(0.953333, 0.953333, 0.926667, 0.666667))
})

test_that("the sheet's probabilities are reproduced, with rows on a threshold going right", {
  fit <- sheet_tree(y ~ ., virginica[-sheet_test_rows, ], min_split = 10, min_leaf = 3)
  expect_equal(tree_cuts(fit), c("Petal.Length 5.05", "Petal.Width 1.6"))
  score <- predict(fit, virginica[sheet_test_rows, ], type = "prob")[, "TRUE"]
  truth <- virginica$y[sheet_test_rows]
  expect_equal(unname(score[sheet_test_rows %in% c(57, 86)]), c(0.6, 0.6))
  corners <- vapply(
    c(1, 0.6, 0),
    function(at) c(sum(score[truth] >= at), sum(score[!truth] >= at)),
    c(1, 1)
  )
  expect_equal(as.vector(corners), c(6, 1, 11, 3, 12, 33))
  expect_equal(round(mean(sign(outer(score[truth], score[!truth], "-")) + 1) / 2, 6), 0.921717)
})

test_that("distinct values are separated, however near or far from zero", {
  y <- c("n", "n", "y", "y")
  for (x in list(1700000000 + 0:3, (1:4) * 1e-9, 1 + 0:3 * 2^-52, 0:3 * 5e-324)) {
    fit <- classify_tree(y ~ x, data.frame(x, y))
    expect_equal(leaf_sizes(fit), c(2, 2))
    expect_equal(as.character(predict(fit, data.frame(x))), y)
    expect_equal(eval(str2lang(tree_rules(fit)$condition[1])), y == "n")
  }
  set.seed(1)
  data <- mixed_tree_data(200, 0)
  data$y <- round(data$y * 8)
  near <- classify_tree(y ~ ., data, min_leaf = 5, prune = "none")
  far <- classify_tree(I(y + 1e9) ~ ., data, min_leaf = 5, prune = "none")
  expect_equal(predict(far, data) - 1e9, predict(near, data), tolerance = 1e-6)
})

test_that("missing and unseen values follow the larger branch", {
  data <- data.frame(colour = rep(c("red", "blue"), 3:2), y = rep(c("y", "n"), 3:2))
  new <- data.frame(colour = c("blue", "green", NA))
  expect_equal(as.character(predict(classify_tree(y ~ colour, data), new)), c("n", "y", "y"))
  for (y in list(c(1, 1, 2, 2, 2), c(2, 2, 2, 1, 1))) {
    fit <- classify_tree(y ~ x, data.frame(x = 1:5, y), prune = "none")
    expect_equal(predict(fit, data.frame(x = c(NA, NaN))), c(2, 2))
  }
})

test_that("every node has the best split that brute force finds", {
  set.seed(2)
  for (criterion in c("entropy", "gini", "variance")) {
    for (weighted in c(FALSE, TRUE)) {
      data <- mixed_tree_data(350, if (criterion == "variance") 0 else 3, missing = 0.08)
      w <- if (weighted) rexp(350) else rep(1, 350)
      fit <- classify_tree(
        y ~ .,
        data,
        criterion,
        2,
        min_leaf = 9,
        prune = "none",
        weights = if (weighted) w
      )
      nodes <- as.data.frame(fit)
      rows <- rows_by_node(fit, data)
      expect_equal(nodes$rows, lengths(rows))
      impurities <- vapply(rows, function(i) plain_impurity(data$y[i], w[i], criterion), 1)
      expect_equal(nodes$impurity * nodes$weight, impurities)
      best <- vapply(
        rows[!nodes$leaf],
        function(i) {
          max(unlist(lapply(data[i, 1:4], plain_gains, data$y[i], w[i], criterion, 9)))
        },
        1
      )
      expect_equal((nodes$gain * nodes$weight)[!nodes$leaf], best)
    }
  }
})

test_that("skipping blocks of rows never misses the best cut", {
  set.seed(3)
  for (classes in c(2, 7, 20, 300)) {
    x <- round(blobs(6000, 4, 3, 5), sample(0:3, 1))
    data <- data.frame(x, y = cut(x[, 1] + x[, 2] + rnorm(6000, sd = 15), classes))
    best <- summary(find_splits(data, "y"))[1, ]
    root <- as.data.frame(classify_tree(y ~ ., data, max_depth = 1, prune = "none"))[1, ]
    expect_equal(
      list(root$feature, root$threshold, root$gain),
      list(best$column, best$threshold, best$gain)
    )
  }
})

test_that("many levels are split at their best for two classes and for numbers", {
  set.seed(4)
  x <- factor(sample(100, 2000, TRUE))
  share <- runif(100)[x]
  for (y in list(factor(runif(2000) < share), share + rnorm(2000))) {
    fit <- classify_tree(y ~ x, data.frame(x, y), max_depth = 1, prune = "none")
    criterion <- if (is.factor(y)) "entropy" else "variance"
    ranked <- ave(as.double(y), x)
    expect_equal(
      as.data.frame(fit)$gain[1] * 2000,
      max(plain_gains(ranked, y, criterion = criterion))
    )
    expect_equal(lengths(rows_by_node(fit, data.frame(x))), as.data.frame(fit)$rows)
  }
  y <- factor(as.integer(x) %% 4)
  expect_length(leaf_sizes(classify_tree(y ~ x, data.frame(x, y), prune = "none")), 4)
})

test_that("gain ratio chooses among the features of at least mean gain", {
  set.seed(5)
  data <- mixed_tree_data(120, missing = 0.05)
  fit <- classify_tree(y ~ ., data, "gain_ratio", prune = "none", trace = TRUE)
  steps <- trace_steps(fit)
  all <- steps$candidates
  sides <- cbind(all$left, all$right, steps$nodes$rows[all$node] - all$left - all$right)
  expect_equal(all$gain_ratio, all$gain / apply(sides, 1, function(n) entropy(counts = n)))
  score <- round(all$gain_ratio, 9) - (all$gain < ave(all$gain, all$node) - 1e-9) * 9
  expect_equal(
    all$chosen,
    ave(score, all$node, FUN = function(s) seq_along(s) == which.max(s)) == 1
  )
  expect_true(any(all$chosen & all$gain < ave(all$gain, all$node, FUN = max)))
})

test_that("trees agree with rpart", {
  skip_if_not_installed("rpart")
  set.seed(6)
  for (criterion in c("gini", "entropy", "variance")) {
    data <- mixed_tree_data(3000, if (criterion == "variance") 0 else 3)
    parms <- list(split = if (criterion == "gini") "gini" else "information")
    peer <- rpart::rpart(
      y ~ .,
      data,
      parms = parms,
      cp = 0.005,
      minsplit = 90,
      minbucket = 30,
      xval = 0,
      maxsurrogate = 0
    )
    fit <- classify_tree(y ~ ., data, criterion, min_split = 90, min_leaf = 30, prune = 0.005)
    expect_equal(
      unname(predict(fit, data, if (is.factor(data$y)) "prob" else "class")),
      unname(predict(peer, data))
    )
  }
})

test_that("whole weights are copies of rows, and weight 0 removes a row", {
  set.seed(7)
  data <- mixed_tree_data(300, missing = 0.05)
  data$w <- sample(0:3, 300, TRUE)
  weighted <- classify_tree(y ~ ., data, weights = "w", prune = 0.005)
  copied <- classify_tree(y ~ . - w, data[rep(1:300, data$w), ], prune = 0.005)
  expect_equal(predict(weighted, data, "prob"), predict(copied, data, "prob"))
  expect_equal(
    classify_tree(y ~ . - w, data, weights = data$w / 1000)$pruning,
    classify_tree(y ~ ., data, weights = "w")$pruning
  )
})

test_that("costs choose the class of least conditional risk, and steer pruning", {
  costs <- rbind(c(0, 1), c(20, 0))
  fit <- classify_tree(y ~ ., virginica, max_depth = 1, prune = "none", costs = costs)
  risk <- predict(fit, virginica, "prob") %*% costs
  expect_equal(unname(predict(fit, virginica, "risk")), unname(risk))
  expect_equal(as.integer(predict(fit, virginica)), max.col(-risk, "first"))
  paid <- costs[cbind(virginica$y + 1, predict(fit, virginica))]
  expect_equal(glance(fit)$error, mean(paid))
  free <- classify_tree(y ~ ., virginica, costs = rbind(c(0, 0), c(1, 0)))
  expect_equal(
    tree_rules(free)[c("condition", "rows")],
    data.frame(condition = "always", rows = 150L)
  )
  expect_true(all(predict(free, virginica) == "TRUE"))
})

test_that("limits stop growth, and without them a tree separates what can be separated", {
  parity <- expand.grid(a = 0:1, b = c(FALSE, TRUE), c = c("u", "v"))
  parity$y <- factor((parity$a + parity$b + (parity$c == "u")) %% 2)
  expect_equal(predict(classify_tree(y ~ ., parity, prune = "none"), parity), parity$y)
  expect_equal(leaf_sizes(classify_tree(y ~ ., parity, prune = "none", min_gain = 0.01)), 8)
  nodes <- as.data.frame(classify_tree(Species ~ ., iris, "gini", 4, 10, 3, "none"))
  expect_equal(max(nodes$depth), 4)
  expect_gte(min(nodes$rows), 3)
  expect_gte(min(nodes$rows[!nodes$leaf]), 10)

  chain <- data.frame(x = 1:3000, y = c("a", "b"))
  deep <- classify_tree(y ~ x, chain, prune = "none")
  expect_equal(glance(deep)$depth, 2999)
  expect_equal(as.character(predict(deep, chain)), chain$y)
  expect_equal(tree_rules(deep)$condition[2], "x >= 1.5 and x < 2.5")
})

test_that("degenerate data gives a single leaf", {
  tables <- list(
    iris[1, ],
    iris[1:50, ],
    data.frame(a = 1, b = NA, c = NA_real_, Species = c("u", "v")),
    iris[5],
    data.frame(a = 1:3, Species = 2.5)
  )
  for (data in tables) {
    fit <- classify_tree(Species ~ ., data, trace = TRUE)
    expect_equal(leaf_sizes(fit), nrow(data))
    expect_length(predict(fit, data), nrow(data))
    expect_length(predict(fit, data[0, , drop = FALSE]), 0)
    expect_match(printed(fit), "1 leaf")
    expect_match(printed(trace_steps(fit)), "A leaf that predicts")
  }
  expect_equal(nrow(drawn(plot(fit))[[4]]), 1)
})

test_that("bad arguments and damaged trees are refused", {
  grow <- function(...) classify_tree(Species ~ ., iris, ...)
  expect_lode_error(grow("twoing"), "criterion")
  expect_lode_error(grow("variance"), "numeric response")
  expect_lode_error(classify_tree(mpg ~ ., mtcars, "gini"), "fractions")
  expect_lode_error(grow(min_leaf = 0), "min_leaf")
  expect_lode_error(grow(cp = 0.1), "no argument `cp`")
  expect_lode_error(grow(prune = TRUE), "or a complexity")
  expect_lode_error(grow(holdout = 0.2), "needs `prune = \"holdout\"`")
  expect_lode_error(grow(prune = "holdout", holdout = 1:150), "not all")
  expect_lode_error(grow(prune = "holdout", holdout = 151), "row numbers")
  expect_lode_error(grow(folds = rep(1, 150)), "two different")
  expect_lode_error(
    classify_tree(I(mpg * 1e130) ~ wt, mtcars, weights = rep(1e99, 32)),
    "overflows"
  )
  many <- data.frame(x = 1:1001, y = factor(1:1001), z = 0)
  expect_lode_error(classify_tree(y ~ x, many), "1,000 classes")
  expect_lode_error(classify_tree(x ~ z, many, trace = TRUE), "at most 1,000")
  expect_lode_error(predict(classify_tree(mpg ~ ., mtcars), mtcars, "prob"), "no classes")

  fit <- grow(prune = 0.05)
  damage <- list(
    parent = c(NA, 1L, 1L, 9L, 3L),
    column = c(7L, NA, 4L, NA, NA),
    column = rep(1L, 5),
    larger = logical(5),
    threshold = 1,
    levels = NULL
  )
  for (i in seq_along(damage)) {
    broken <- fit
    broken$nodes[names(damage)[i]] <- damage[i]
    expect_lode_error(predict(broken, iris), "damaged")
  }
})

test_that("a tree is the same on any threads, and leaves the random stream alone", {
  set.seed(8)
  data <- mixed_tree_data(5e4, missing = 0.02)
  expect_reproducible(function() classify_tree(y ~ ., data, max_depth = 7, prune = "none"))
  expect_reproducible(function() classify_tree(b ~ ., na.omit(data[1:3000, ]), folds = 3))
  before <- .Random.seed
  classify_tree(Species ~ ., iris)
  expect_identical(.Random.seed, before)
})

test_that("on grid stability, the default tree is at least as good as rpart's", {
  skip_if_not_installed("rpart")
  grid <- read.csv(public_data("classification/Data_for_UCI_named.csv.gz"), stringsAsFactors = TRUE)
  grid$stab <- NULL
  matthews <- function(learner) {
    predicted <- grid$stabf
    for (test in split(seq_len(nrow(grid)), 1:5)) {
      predicted[test] <- predict(learner(stabf ~ ., grid[-test, ]), grid[test, ], type = "class")
    }
    cor(as.integer(predicted), as.integer(grid$stabf))
  }
  expect_gte(matthews(classify_tree), matthews(function(...) rpart::rpart(..., xval = 0)))
})
