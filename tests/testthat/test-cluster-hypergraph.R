split_edges <- function(edges, ...) partition_hypergraph(unlist(edges), lengths(edges), ...)

test_that("small weighted hypergraphs get their lightest cut", {
  set.seed(1)
  for (case in 1:40) {
    n <- sample(4:8, 1)
    sizes <- sample(3, sample(2:3, 1), TRUE)
    edges <- replicate(sample(12, 1), sample(n, sample(4, 1), TRUE), simplify = FALSE)
    weights <- sample(c(0, 0.1, 1, 2.5), length(edges), TRUE)
    found <- split_edges(edges, n, sizes, weights, imbalance = sample(c(0, 0.3), 1))
    all <- rbind(found$part, as.matrix(expand.grid(rep(list(seq_along(sizes)), n))))
    fits <- Reduce(
      `&`,
      Map(seq_along(sizes), found$capacity, f = function(part, most) {
        rowSums(all == part) %in% seq_len(most)
      })
    )
    cut <- sapply(edges, function(edge) rowSums(all[, edge, drop = FALSE] != all[, edge[1]]) > 0)
    cuts <- drop(cut %*% weights)
    expect_true(fits[1])
    expect_equal(c(cuts[[1]], min(cuts[fits])), rep(found$cut, 2))
  }
})

test_that("planted parts of unequal sizes are found in a large graph, at their exact sizes", {
  set.seed(2)
  sizes <- c(10000, 6000, 3000, 1000)
  truth <- sample(rep(1:4, sizes))
  within <- lapply(split(seq_along(truth), truth), function(own) sample(rep(own, 9)))
  pins <- c(unlist(within), sample(20000, 1000))
  lengths <- c(rep(3, 60000), rep(2, 500))
  found <- partition_hypergraph(pins, lengths, 20000, sizes, imbalance = 0, starts = 1)
  expect_identical(sum(found$part != truth), 0L)
})

test_that("a grid is cut nearly straight, on any threads", {
  grid <- matrix(1:3600, 60)
  pins <- c(rbind(c(grid[-1, ]), c(grid[-60, ])), rbind(c(grid[, -1]), c(grid[, -60])))
  run <- function() partition_hypergraph(pins, rep(2, length(pins) / 2), 3600, rep(1, 4))
  expect_lte(withr::with_seed(1, run())$cut, 1.2 * 120)
  expect_reproducible(run)
})

test_that("stars, loose vertices and single vertices keep their sizes", {
  set.seed(3)
  star <- partition_hypergraph(rbind(1, 2:20000), rep(2, 19999), 20000, c(3, 1), imbalance = 0)
  expect_identical(list(tabulate(star$part), star$cut), list(c(15000L, 5000L), 5000))
  loose <- partition_hypergraph(integer(), integer(), 1000, c(1, 3, 6), imbalance = 0)
  expect_identical(tabulate(loose$part), c(100L, 300L, 600L))
  expect_setequal(split_edges(list(1:50), 50, rep(1, 50))$part, 1:50)
  expect_identical(split_edges(list(1:5), 5, 1)$cut, 0)
  expect_lode_error(split_edges(list(c(1, 9)), 5, c(1, 1)), "damaged")
})
