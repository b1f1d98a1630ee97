# Category utility by its definition; `groups` is a list of row numbers.
utility_by_hand <- function(x, groups, acuity = 1) {
  guessed <- function(rows) {
    sum(vapply(x, FUN.VALUE = 0, function(column) {
      known <- column[rows][!is.na(column[rows])]
      if (length(known) == 0) {
        return(0)
      }
      length(known) /
        length(rows) *
        if (is.numeric(known)) {
          1 / (2 * sqrt(pi) * max(acuity, sqrt(mean((known - mean(known))^2))))
        } else {
          sum((tabulate(match(known, known)) / length(known))^2)
        }
    }))
  }
  all <- unlist(groups)
  sum(lengths(groups) / length(all) * (vapply(groups, guessed, 0) - guessed(all))) / length(groups)
}

# COBWEB on nested lists, in which every move is tried out in full.
cobweb_by_hand <- function(x, acuity, cutoff, prune) {
  node <- function(rows, children = list()) list(rows = rows, children = children)
  utility <- function(groups) utility_by_hand(x, groups, acuity)
  first_best <- function(values) which(values > max(values) - 1e-11)[1]
  hosting <- function(groups, row) {
    vapply(seq_along(groups), function(i) utility(replace(groups, i, list(c(groups[[i]], row)))), 0)
  }
  rows_of <- function(nodes) lapply(nodes, `[[`, "rows")
  insert <- function(at, row) {
    children <- at$children
    if (length(children) == 0) {
      worth <- utility(list(at$rows, row))
      return(node(c(at$rows, row), if (worth >= max(cutoff, 1e-11)) list(at, node(row))))
    }
    hosts <- hosting(rows_of(children), row)
    best <- first_best(hosts)
    pair <- sort(c(best, first_best(replace(hosts, best, -Inf))))
    merged <- replace(
      children,
      pair[1],
      list(node(unlist(rows_of(children[pair])), children[pair]))
    )[-pair[2]]
    freed <- append(children[-best], children[[best]]$children, best - 1)
    utilities <- c(
      hosts[best],
      utility(c(rows_of(children), row)),
      if (length(children) > 2) hosting(rows_of(merged), row)[pair[1]] else -Inf,
      if (length(freed) > length(children)) max(hosting(rows_of(freed), row)) else -Inf
    )
    if (all(prune, length(at$rows) < row - 1, utilities < cutoff)) {
      return(node(c(at$rows, row)))
    }
    enter <- function(nodes, i) {
      node(c(at$rows, row), replace(nodes, i, list(insert(nodes[[i]], row))))
    }
    switch(
      first_best(utilities),
      enter(children, best),
      node(c(at$rows, row), c(children, list(node(row)))),
      enter(merged, pair[1]),
      insert(node(at$rows, freed), row)
    )
  }
  preorder <- function(at) c(list(at), unlist(lapply(at$children, preorder), recursive = FALSE))
  nodes <- preorder(Reduce(insert, seq_len(nrow(x))[-1], node(1L)))
  leaf <- integer(nrow(x))
  for (i in seq_along(nodes)) {
    leaf[nodes[[i]]$rows] <- i
  }
  list(size = lengths(rows_of(nodes)), leaf = leaf)
}

mixed_rows <- function(rows) {
  x <- data.frame(
    a = sample(letters[1:3], rows, TRUE),
    b = runif(rows) < 0.5,
    c = factor(sample(4, rows, TRUE)),
    d = round(rnorm(rows, sd = 2), 1)
  )
  x[matrix(runif(4 * rows) < 0.1, rows)] <- NA
  x
}

test_that("category utility has the course's values", {
  x <- weather_table[1:4]
  expect_equal(evaluate_utility(x, weather_table$play)$utility, 0.111791, tolerance = 1e-5)
  fit <- evaluate_utility(x, x$outlook)
  expect_equal(fit$utility, 0.252041, tolerance = 1e-5)
  expect_equal(as.data.frame(fit)$utility[1], (1 - 66 / 196) / 3)
  expect_match(printed(fit), "3 clusters of 14 rows: 0.252")
  expect_equal(nrow(drawn(plot(fit))[[1]]), 4)
})

test_that("category utility equals its definition, with numbers and missing values", {
  withr::local_seed(1)
  for (round in 1:10) {
    x <- mixed_rows(30)
    cluster <- sample(0:round, 30, TRUE)
    expected <- utility_by_hand(x, split(1:30, cluster), 0.5)
    expect_equal(evaluate_utility(x, cluster, 0.5)$utility, expected)
    x$d <- x$d + 1e9
    expect_equal(evaluate_utility(x, cluster, 0.5)$utility, expected, tolerance = 1e-5)
  }
})

test_that("COBWEB equals its definition", {
  withr::local_seed(2)
  moves <- character()
  for (round in 1:6) {
    x <- mixed_rows(22)[seq_len(3 + round %% 2)]
    cutoff <- c(0, 0.002, 0.27)[round %% 3 + 1]
    fit <- cluster_cobweb(x, 0.5, cutoff, prune = round > 3, trace = TRUE)
    expect_equal(
      list(size = fit$nodes$size, leaf = fit$leaf),
      cobweb_by_hand(x, 0.5, cutoff, round > 3)
    )
    expect_equal(fit$utility, evaluate_utility(x, fit, 0.5)$utility)
    moves <- union(moves, trace_steps(fit)$steps$move)
  }
  expect_setequal(moves, cobweb_moves)
})

test_that("rows that come later give the same tree, new levels included", {
  withr::local_seed(3)
  x <- mixed_rows(300)
  x$a[290] <- "new"
  whole <- cluster_cobweb(x, depth = 2)
  first <- cluster_cobweb(x[1:2, ])
  pieces <- update(update(first, x[3:200, 4:1]), x[201:300, ], depth = 2)
  names(pieces$cluster) <- NULL
  expect_identical(pieces, whole)
  expect_equal(update(whole, depth = Inf)$cluster, match(whole$leaf, sort(unique(whole$leaf))))
  expect_reproducible(function() predict(cluster_cobweb(x, depth = 3), x[rep(1:300, 30), ]))
})

test_that("COBWEB recovers the parties from their votes", {
  skip_if_not_installed("mclust")
  votes <- read_votes(public_data("clustering/vote.arff.gz"))
  fit <- cluster_cobweb(votes[1:16])
  expect_gt(mclust::adjustedRandIndex(fit$cluster, votes[[17]]), 0.5)
  expect_gt(mean(predict(fit, votes) == fit$cluster), 0.9)
})

test_that("a tree of concepts describes, draws and predicts", {
  x <- data.frame(colour = rep(c("red", "blue"), 3), size = c(1, 9, 1.2, 9.2, 0.8, NA))
  fit <- cluster_cobweb(x, trace = TRUE)
  expect_equal(fit$cluster, rep(1:2, 3))
  expect_equal(tidy(fit)[4:5], data.frame(colour = c("red", "blue"), size.1 = c(1, 9.1)))
  new <- data.frame(
    size = c(8, NA, 2),
    colour = c("green", "red", NA),
    row.names = c("a", "b", "c")
  )
  expect_equal(predict(fit, new), c(a = 2, b = 1, c = 1))
  expect_equal(predict(fit, x[0, ]), integer())
  expect_match(plot(fit)$data$label[2], "cluster 1.*colour = red")
  expect_match(printed(fit), "COBWEB: 2 clusters of 6 rows")
  expect_match(printed(trace_steps(fit)), "fork")
  expect_equal(glance(fit)$utility, fit$utility)
})

test_that("COBWEB takes degenerate rows and names bad input", {
  expect_equal(nrow(cluster_cobweb(matrix("a", 2000, 2), cutoff = 0)$nodes), 1)
  for (x in list(5, data.frame(a = c(NA, NA), b = NA_real_))) {
    fit <- cluster_cobweb(x, trace = TRUE)
    expect_equal(c(fit$utility, predict(fit, x)[1], nrow(tidy(fit))), c(0, 1, 1))
    expect_s3_class(plot(fit), "ggplot")
  }
  fit <- cluster_cobweb(iris)
  expect_lode_error(cluster_cobweb(iris[0, ]), "at least 1 row")
  expect_lode_error(cluster_cobweb(c(1, Inf)), "rows 2")
  expect_lode_error(cluster_cobweb(iris, acuity = 0), "`acuity`")
  expect_lode_error(predict(fit, iris[1:4]), "Species")
  expect_lode_error(update(fit, transform(iris, Petal.Width = "wide")), "Petal.Width")
  expect_lode_error(evaluate_utility(iris, 1:3), "one label for each")
  fit$tree$parents[2] <- 7L
  expect_lode_error(update(fit, iris), "damaged")
})

test_that("saved indexes and clusterings of categories can be computed with", {
  saved <- saved_objects("index-categories")
  expect_equal(
    c(find_nearest(insert_rows(saved$index, c(86, 11)), c(86, 12), k = 2)$index),
    c(9, 1)
  )
  expect_equal(predict(saved$rock, list(c("x", "y", "z"))), 2)
  expect_equal(
    update(saved$cobweb, weather_table[7:14, ])$leaf,
    cluster_cobweb(weather_table[1:4])$leaf
  )
})

test_that("by default the tree stays small on many numeric rows, sorted or not", {
  withr::local_seed(1)
  kind <- sample(4, 20000, TRUE)
  fit <- cluster_cobweb(matrix(rnorm(80000), ncol = 4) + 20 * diag(4)[kind, ])
  expect_equal(evaluate_agreement(fit, kind)$ari, 1)
  expect_lt(nrow(fit$nodes), 100)

  expect_warning(sorted <- cluster_cobweb(1:20000), "Shuffle", class = "lode_warning")
  expect_lte(max(tabulate(sorted$nodes$parent)), 1 / (2 * sqrt(pi)) / 0.002)
  expect_lt(nrow(sorted$nodes), 1000)
})
