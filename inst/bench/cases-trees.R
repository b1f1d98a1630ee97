# Rows around `k` centres, with the centre as their class `y`.
labelled_blobs <- function(n, d, k, sd) {
  centers <- matrix(stats::runif(k * d, -10, 10), k)
  y <- sample.int(k, n, replace = TRUE)
  data.frame(centers[y, , drop = FALSE] + stats::rnorm(n * d, sd = sd), y = factor(y))
}

# rpart without pruning, surrogates, competitors or cross-validation.
bare_rpart <- function(data, criterion, depth, min_leaf) {
  rpart::rpart(
    y ~ .,
    data,
    parms = list(split = if (criterion == "gini") "gini" else "information"),
    cp = -1,
    maxdepth = depth,
    minsplit = 2 * min_leaf,
    minbucket = min_leaf,
    xval = 0,
    maxsurrogate = 0,
    maxcompete = 0
  )
}

bare_tree <- function(data, criterion, depth, min_leaf) {
  lode::classify_tree(y ~ ., data, criterion, depth, min_leaf = min_leaf, prune = "none")
}

# Both sides must end with leaves of the same sizes.
exact_tree <- function(input, criterion, depth, min_leaf = 1, target = 2) {
  list(
    target = target,
    needs = "rpart",
    input = input,
    lode = list(
      run = function(data) bare_tree(data, criterion, depth, min_leaf),
      answer = function(fit) sort(fit$nodes$rows[is.na(fit$nodes$column)])
    ),
    peers = list(
      rpart = list(
        run = function(data) bare_rpart(data, criterion, depth, min_leaf),
        answer = function(fit) sort(fit$frame$n[fit$frame$var == "<leaf>"])
      )
    )
  )
}

predicting <- function(learner) {
  list(
    prepare = function(data) list(fit = learner(data[1:1e4, ], "gini", 8, 20), data = data),
    run = function(input) stats::predict(input$fit, input$data, type = "class"),
    answer = as.integer
  )
}

list(
  "tree, 2e5 x 20, depth 10" = exact_tree(
    function() labelled_blobs(2e5, 20, 5, 8),
    "entropy",
    10,
    target = 6
  ),
  "tree, Gini, 5e3 x 300" = exact_tree(function() labelled_blobs(5e3, 300, 3, 30), "gini", 6, 20),
  "tree, nominal, 1e5 x 10" = exact_tree(
    function() lode::bin_columns(labelled_blobs(1e5, 10, 4, 8), 8),
    "entropy",
    8,
    50
  ),
  "tree, regression, 1e5 x 8" = exact_tree(
    function() stats::setNames(labelled_blobs(1e5, 8, 10, 3), c("y", letters[1:8])),
    "variance",
    10,
    20
  ),
  "tree, predict 5e5 x 10" = list(
    target = 2,
    needs = "rpart",
    input = function() labelled_blobs(5e5, 10, 5, 8),
    lode = predicting(bare_tree),
    peers = list(rpart = predicting(bare_rpart))
  ),
  "tree, iris" = c(
    exact_tree(function() stats::setNames(iris, c(letters[1:4], "y")), "gini", 3, target = 1),
    within = 0.002
  )
)
