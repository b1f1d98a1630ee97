# Trees and bins by their definitions, in plain R.

# Weight times impurity.
plain_impurity <- function(y, w, criterion) {
  if (length(y) == 0) {
    return(0)
  }
  if (criterion == "variance") {
    return(sum(w * (y - stats::weighted.mean(y, w))^2))
  }
  p <- as.vector(rowsum(w, as.integer(y))) / sum(w)
  sum(w) * if (criterion == "gini") 1 - sum(p^2) else -sum(p * log2(p))
}

# The total gain of each split of `x` that leaves `min_leaf` rows on both sides.
plain_gains <- function(x, y, w = rep(1, length(y)), criterion = "entropy", min_leaf = 1) {
  known <- !is.na(x)
  x <- x[known]
  part <- function(rows) plain_impurity(y[known][rows], w[known][rows], criterion)
  values <- sort(unique(x))
  lefts <- if (is.factor(x) && !is.ordered(x)) {
    lapply(seq_len(2^max(length(values) - 1, 0) - 1), function(bits) {
      x %in% values[as.logical(intToBits(bits))[seq_along(values)]]
    })
  } else {
    lapply(utils::head(seq_along(values), -1), function(i) x <= values[i])
  }
  lefts <- Filter(function(left) min(sum(left), sum(!left)) >= min_leaf, lefts)
  vapply(lefts, function(left) part(TRUE) - part(left) - part(!left), 1)
}

# The training rows in each node.
rows_by_node <- function(fit, data) {
  parent <- as.data.frame(fit)$parent
  rows <- split(seq_len(nrow(data)), factor(predict(fit, data, "leaf"), seq_along(parent)))
  for (i in rev(seq_along(parent)[-1])) {
    rows[[parent[i]]] <- c(rows[[parent[i]]], rows[[i]])
  }
  unname(rows)
}

mixed_tree_data <- function(n, classes = 3, missing = 0) {
  data <- data.frame(
    a = rnorm(n),
    b = round(runif(n) * 6),
    c = factor(sample(letters[1:4], n, TRUE)),
    d = ordered(sample(c("lo", "mid", "hi"), n, TRUE), c("lo", "mid", "hi"))
  )
  signal <- data$a + data$b / 3 + (data$c %in% c("a", "c")) + (data$d == "hi") + rnorm(n)
  data[] <- lapply(data, function(x) replace(x, runif(n) < missing, NA))
  data$y <- if (classes == 0) signal else cut(rank(signal), classes, labels = LETTERS[1:classes])
  data
}

# The tree that the exercise sheets call the default.
sheet_tree <- function(formula, data, criterion = "gini", min_split = 20, min_leaf = 7) {
  classify_tree(formula, data, criterion, min_split = min_split, min_leaf = min_leaf, prune = 0.01)
}

tree_cuts <- function(fit) {
  nodes <- as.data.frame(fit)
  paste(nodes$feature, signif(nodes$threshold))[!nodes$leaf]
}

leaf_sizes <- function(fit) tree_rules(fit)$rows

plain_mdl_cuts <- function(x, y) {
  gains <- plain_gains(x, y)
  if (length(gains) == 0) {
    return(numeric())
  }
  cut <- mean(sort(unique(x))[which.max(round(gains, 9)) + 0:1])
  left <- x < cut
  cost <- function(y) length(unique(y)) * entropy(y)
  needed <- log2(length(x) - 1) +
    log2(3^length(unique(y)) - 2) -
    cost(y) +
    cost(y[left]) +
    cost(y[!left])
  if (max(gains) <= needed) {
    return(numeric())
  }
  c(plain_mdl_cuts(x[left], y[left]), cut, plain_mdl_cuts(x[!left], y[!left]))
}

plain_chimerge <- function(x, y, critical, bins = 1) {
  values <- sort(unique(x))
  cuts <- (values[-1] + values[-length(values)]) / 2
  while (length(cuts) >= bins) {
    counts <- unclass(table(findInterval(x, cuts), y))
    statistics <- vapply(
      seq_along(cuts),
      function(i) {
        pair <- counts[i + 0:1, ]
        expected <- outer(rowSums(pair), colSums(pair)) / sum(pair)
        sum((pair - expected)^2 / expected, na.rm = TRUE)
      },
      1
    )
    if (min(statistics) >= critical) {
      break
    }
    cuts <- cuts[-which.min(round(statistics, 9))]
  }
  cuts
}

weather_degrees <- c(85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71)
