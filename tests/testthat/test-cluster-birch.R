# The half that each entry joins in a split, from the distances between them.
plain_cf_sides <- function(d, room) {
  seeds <- sort(arrayInd(which.max(d), dim(d)))
  side <- replace(integer(nrow(d)), seeds, 1:2)
  for (i in which(side == 0)) {
    side[i] <- which.min(ifelse(tabulate(side, 2) < room, d[i, seeds], Inf))
  }
  side
}

# The CF-tree by its definition. An entry is its rows and, in an inner node, its child's entries.
plain_cf_tree <- function(x, threshold, branching, leaf_size, refine) {
  centroid <- function(entry) colMeans(x[entry$rows, , drop = FALSE])
  apart <- function(node) as.matrix(dist(do.call(rbind, lapply(node, centroid))))
  over <- function(node) list(rows = unlist(lapply(node, `[[`, "rows")), child = node)
  room <- function(node) if (is.null(node[[1]]$child)) leaf_size else branching
  halves <- function(node) {
    side <- plain_cf_sides(apart(node), room(node))
    list(over(node[side == 1]), over(node[side == 2]))
  }
  merge_closest <- function(node, split) {
    d <- apart(node) + diag(Inf, length(node))
    pair <- sort(arrayInd(which.min(d), dim(d)))
    if (all(pair == split)) {
      return(node)
    }
    both <- c(node[[pair[1]]]$child, node[[pair[2]]]$child)
    if (length(both) > room(both)) {
      replace(node, pair, halves(both))
    } else {
      replace(node, pair[1], list(over(both)))[-pair[2]]
    }
  }
  insert <- function(node, row) {
    i <- which.min(vapply(node, function(entry) sum((centroid(entry) - x[row, ])^2), 1))
    if (is.null(node[[i]]$child)) {
      joint <- list(rows = c(node[[i]]$rows, row))
      radius <- sqrt(sum((t(x[joint$rows, ]) - centroid(joint))^2) / length(joint$rows))
      return(
        if (radius <= threshold) replace(node, i, list(joint)) else c(node, list(list(rows = row)))
      )
    }
    child <- insert(node[[i]]$child, row)
    if (length(child) <= room(child)) {
      return(replace(node, i, list(over(child))))
    }
    split <- c(i, length(node) + 1)
    node[split] <- halves(child)
    if (all(refine, length(node) <= branching)) merge_closest(node, split) else node
  }
  Reduce(
    function(root, row) {
      root <- insert(root, row)
      if (length(root) > room(root)) halves(root) else root
    },
    2:nrow(x),
    list(list(rows = 1))
  )
}

# Each entry must hold what lies below it, and the rules must be kept.
expect_sound_cf_tree <- function(fit, x) {
  features <- cluster_features(fit)
  members <- split(seq_len(nrow(x)), fit$subcluster)
  spreads <- vapply(members, function(rows) sum(scale(x[rows, , drop = FALSE], scale = FALSE)^2), 1)
  testthat::expect_equal(
    list(features$n, features$ls, features$spread),
    list(lengths(members), rowsum(x, fit$subcluster), spreads),
    ignore_attr = TRUE
  )
  testthat::expect_lte(max(features[[fit$criterion]]), fit$threshold * (1 + 1e-12))
  all <- as.data.frame(new_features(fit$tree$entries, seq_along(fit$tree$entries$n)))
  sums <- as.matrix(all[2:(3 + ncol(x))])
  nodes <- rowsum(sums, rep(seq_along(fit$tree$sizes), fit$tree$sizes))
  testthat::expect_equal(
    nodes[-1, , drop = FALSE],
    sums[seq_len(nrow(nodes) - 1), , drop = FALSE],
    ignore_attr = TRUE
  )
  testthat::expect_lte(max(fit$tree$sizes), max(fit$branching, fit$leaf_size))
}

test_that("the fruit have the clustering feature of the course", {
  features <- cluster_features(fruit_table[c(1, 2, 4, 6, 7), ], c("a", "a", "a", "b", "b"))
  first <- as.data.frame(features)[1, ]
  expect_equal(unlist(first[2:5]), c(n = 3, ls_water = 255, ls_sugar = 28, ss = 21947))
  expect_equal(
    round(c(first$radius, first$diameter, as.dist(features)), 6),
    c(1.885618, 3.265986, 7.810250)
  )
  expect_match(printed(features), "(3, (255, 28), 21947)", fixed = TRUE)
  expect_identical(cluster_features(cbind(1, 2))$diameter, 0)
})

test_that("diameter and D2 are root mean squared distances", {
  withr::local_seed(1)
  x <- blobs(40, 3, 4, 2)
  labels <- rep(1:4, c(2, 8, 10, 20))
  sums <- rowsum(t(rowsum(as.matrix(dist(x))^2, labels)), labels)
  n <- tabulate(labels)
  features <- cluster_features(x, labels)
  expect_equal(features$diameter, unname(sqrt(diag(sums) / (n * (n - 1)))))
  expect_equal(as.vector(as.dist(features)), as.vector(as.dist(sqrt(sums / outer(n, n)))))
})

test_that("the tree is that of the definition", {
  withr::local_seed(2)
  events <- character()
  for (rules in list(c(2, 2, 1), c(3, 4, 1), c(4, 2, 1), c(3, 3, 0), c(5, 19, 1))) {
    x <- blobs(90, 2 + rules[1] %% 2, 6, 2)
    fit <- cluster_birch(
      x,
      threshold = 0.6,
      branching = rules[1],
      leaf_size = rules[2],
      refine = rules[3] == 1,
      trace = TRUE
    )
    level <- list(plain_cf_tree(x, 0.6, rules[1], rules[2], rules[3] == 1))
    sizes <- integer()
    while (!is.null(level[[1]])) {
      sizes <- c(sizes, lengths(level))
      entries <- unlist(level, recursive = FALSE)
      level <- lapply(entries, `[[`, "child")
    }
    expect_identical(fit$tree$sizes, sizes)
    expect_equal(
      unname(split(1:90, fit$subcluster)),
      lapply(entries, function(entry) sort(entry$rows))
    )
    expect_sound_cf_tree(fit, x)
    events <- c(events, trace_steps(fit)$events$event)
  }
  expect_setequal(events, c("split", "new root", "merge", "resplit"))
})

test_that("the threshold is inclusive, and bounds the radius or the diameter", {
  expect_length(cluster_birch(c(0, 2), threshold = 1)$size, 1)
  expect_length(cluster_birch(c(0, 2), threshold = 0.999)$size, 2)
  expect_length(cluster_birch(c(0, 2), threshold = 2, criterion = "diameter")$size, 1)
  expect_length(cluster_birch(c(0, 2), threshold = 1.999, criterion = "diameter")$size, 2)
})

test_that("data far from zero loses nothing", {
  x <- 1e9 + c(0, 1, 2, 10, 11, 12)
  for (fit in list(cluster_birch(x, 2, threshold = 1), cluster_birch(x, 2))) {
    expect_identical(partition(fit$cluster), "123/456")
    expect_identical(as.vector(fit$centers) - 1e9, c(1, 11))
  }
  expect_equal(cluster_features(cluster_birch(x, threshold = 1))$radius, rep(sqrt(2 / 3), 2))
  expect_equal(sum(cluster_features(x, fit)$spread), 4)
})

test_that("a budget raises the threshold, and rows can come in pieces", {
  withr::local_seed(3)
  x <- blobs(3000, 3, 5, 1)
  for (criterion in c("radius", "diameter")) {
    grow <- function(rows) {
      cluster_birch(x[rows, ], 5, branching = 6, max_subclusters = 60, criterion = criterion)
    }
    whole <- grow(1:3000)
    expect_gt(whole$rebuilds, 1)
    expect_lte(length(whole$subcluster_cluster), 60)
    expect_sound_cf_tree(whole, x)

    pieces <- unserialize(serialize(update(grow(1:50), x[51:1000, ]), NULL))
    pieces <- update(pieces, x[1001:3000, ])
    same <- c("tree", "subcluster", "threshold", "rebuilds", "centers")
    expect_identical(unclass(pieces)[same], unclass(whole)[same])
    expect_identical(
      pieces$cluster,
      c(whole$subcluster_cluster[whole$subcluster[1:1000]], whole$cluster[-(1:1000)])
    )
  }
  expect_identical(pieces$shown$x, x[pieces$shown$rows, ])
  expect_match(printed(pieces), "raised [0-9]+ times.*Rows up to 1,000 follow their subcluster")

  smaller <- update(whole, k = 3, max_subclusters = 20)
  expect_length(smaller$size, 3)
  expect_lte(length(smaller$subcluster_cluster), 20)
  expect_sound_cf_tree(smaller, x)
  named <- update(cluster_birch(fruit_table[1:5, ], 2), fruit_table[6:8, 2:1])
  expect_named(named$cluster, rownames(fruit_table))
})

test_that("clusters are weighted, and rows join the nearest centre", {
  # Unweighted, the two heavy subclusters would merge first.
  fit <- cluster_birch(c(rep(c(0, 2), 50), 5), 2, threshold = 0)
  expect_equal(as.vector(fit$centers), c(0, 105 / 51))

  withr::local_seed(4)
  x <- blobs(500, 2, 6, 2)
  fit <- cluster_birch(x, 4, threshold = 1)
  nearest <- max.col(-apply(fit$centers, 1, function(center) colSums((t(x) - center)^2)), "first")
  expect_identical(fit$cluster, nearest)
  expect_identical(predict(fit, x), nearest)
  expect_identical(predict(fit, x[0, ]), integer())
  many <- cluster_birch(sample(1300), threshold = 0)
  expect_identical(
    predict(many, 1:400 + 0.5),
    vapply(1:400 + 0.5, function(at) which.min(abs(many$centers - at)), 1L)
  )
  held <- fit$subcluster_cluster[fit$subcluster]
  expect_equal(fit$centers, rowsum(x, held) / tabulate(held), ignore_attr = TRUE)
  expect_identical(sum(tidy(fit)$subclusters), glance(fit)$subclusters)
})

test_that("the defaults recover the clusters of birch1 and birch2", {
  for (name in c("birch1", "birch2")) {
    read <- function(part) {
      scan(public_data(sprintf("clustering/%s.%s.gz", name, part)), quiet = TRUE)
    }
    fit <- cluster_birch(matrix(read("data"), ncol = 2, byrow = TRUE), k = 100)
    agreement <- evaluate_agreement(fit, read("labels"))
    expect_gt(agreement$ari, c(birch1 = 0.95, birch2 = 0.99)[[name]])
  }
})

test_that("degenerate data works", {
  expect_identical(cluster_birch(cbind(1, 2), 1)$cluster, 1L)
  expect_identical(cluster_features(cluster_birch(matrix(0.1, 500, 3), threshold = 0))$n, 500)
  expect_identical(cluster_birch(rep(c(4, 4, 4, 9), 100), 2, branching = 2)$size, c(300L, 100L))
  expect_identical(cluster_birch(fruit_table, 8)$size, rep(1L, 8))
  expect_length(cluster_birch(fruit_table, max_subclusters = 1)$size, 1)
  sorted <- cbind(1:3000, 7)
  expect_sound_cf_tree(cluster_birch(sorted, threshold = 2, branching = 3), sorted)
  expect_lode_error(cluster_birch(1.3^(1000:1), threshold = 0, branching = 2), "Raise `branching`")
})

test_that("the trace tells each insertion", {
  fit <- cluster_birch(fruit_table, threshold = 1.5, branching = 3, trace = TRUE)
  steps <- trace_steps(fit)
  expect_equal(steps$insertions$distance[1:3], c(NA, 2, sqrt(85)))
  expect_equal(steps$insertions$radius[2], 1)
  expect_identical(sum(!steps$insertions$absorbed), length(fit$size))
  last <- steps$trees[steps$trees$step == 8, ]
  expect_identical(last$ss[is.na(last$child)], cluster_features(fit)$ss)
  expect_match(
    printed(steps),
    "Row pear: nearest entry at 2, joint radius 1 <= 1.5: absorbed.*new root"
  )
  expect_identical(drawn(plot(steps, step = 2))[[2]]$label, "(2, (168, 20), 14314)")
  expect_match(
    printed(trace_steps(cluster_birch(fruit_table, max_subclusters = 3, trace = TRUE))),
    "Over budget"
  )
  expect_identical(nrow(drawn(plot(fit, type = "tree"))[[2]]), length(fit$tree$sizes))

  large <- cluster_birch(iris[1:4], 3, branching = 5)
  expect_identical(max(drawn(plot(large, type = "subclusters"))[[4]]$group), 149L)
  expect_match(plot(large, type = "tree")$data$label[1], "N = 150")
})

test_that("results do not depend on threads or instruction set", {
  x <- withr::with_seed(1, round(blobs(6000, 5, 8, 2)))
  expect_reproducible(function() cluster_birch(x, 8, branching = 21, max_subclusters = 500))
})

test_that("bad input and damaged objects are refused", {
  x <- fruit_table
  expect_lode_error(cluster_birch(x[0, ]), "at least 1 row")
  expect_lode_error(cluster_birch(c(1, NA)), "row 2")
  expect_lode_error(cluster_birch(x, 9), "only 8 distinct rows")
  expect_lode_error(cluster_birch(x, 3, threshold = 100), "only 1 subcluster.*Lower `threshold`")
  expect_lode_error(cluster_birch(x, threshold = NA), "`threshold` must be")
  expect_lode_error(cluster_birch(x, branching = 1), "`branching` must be")
  expect_lode_error(cluster_birch(x, 3, max_subclusters = 2), "`max_subclusters` must be")
  expect_lode_error(cluster_birch(1:201, trace = TRUE), "small data", "lode_error_limit")

  fit <- cluster_birch(x, threshold = 1, branching = 2)
  expect_lode_error(update(fit, x[1]), "lacks these columns")
  expect_lode_error(update(fit, x, threshold = 2), "no argument `threshold`")
  sizes <- fit$tree$sizes
  for (bad in list(sizes[-1], sizes + 1L, -sizes, sizes * NA, as.double(sizes), c(sizes, 1L))) {
    expect_lode_error(update(with_field(fit, c("tree", "sizes"), bad), x), "damaged")
  }
  for (field in c("n", "spread", "centroids")) {
    path <- c("tree", "entries", field)
    expect_lode_error(update(with_field(fit, path, fit[[path]][-1]), x), "damaged")
    expect_lode_error(update(with_field(fit, path, fit[[path]] * NA), x), "damaged")
  }
})

test_that("saved objects can be computed with", {
  saved <- saved_objects("soft-birch")
  expect_identical(predict(saved$gmm, c(1.5, 9)), 1:2)
  expect_identical(predict(saved$fuzzy, fruit_table), saved$fuzzy$cluster)
  expect_identical(sum(cluster_features(update(saved$birch, fruit_table))$n), 16)
})

test_that("a threshold of zero is not blamed for too few subclusters", {
  expect_lode_error(update(cluster_birch(1:5, 2), k = 6), "no more distinct rows")
})
