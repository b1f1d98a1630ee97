test_that("a kd-tree splits at the median, column after column", {
  index <- spatial_index(fruit_table, capacity = 2, trace = TRUE)
  splits <- trace_steps(index)$splits
  expect_equal(splits$row[1:2], c("banana", "orange"))
  expect_equal(splits$column[1:2], c("water", "sugar"))
  # Water is 75, 83, 85; then sugar is 8, 10, 10.
  expect_equal(splits$value[1:2], c(83, 10))
  expect_equal(splits$first_entries[1:2], c("banana", "orange"))
  expect_equal(trace_steps(index)$insertions$path[6], "P1 > P3 > P4")
  expect_identical(index$tree, spatial_index(fruit_table, capacity = 2, load = "insert")$tree)
  expect_match(
    printed(trace_steps(index)),
    "P1 splits at water = 83: P2 .banana. and P3 .apple, pear."
  )

  skipping <- spatial_index(cbind(a = 1, b = c(2, 2, 7)), capacity = 2, trace = TRUE)
  expect_equal(
    trace_steps(skipping)$splits[c("column", "value")],
    data.frame(column = "b", value = 7)
  )
})

test_that("a kdB-tree cuts the pages that straddle a split", {
  steps <- trace_steps(spatial_index(
    cbind(1:5, 1:5),
    "kdb",
    capacity = 1,
    fanout = 4,
    trace = TRUE
  ))
  # Cuts at x = 2, y = 3, x = 4, y = 5. Only x = 4 leaves two whole pages on each side.
  last <- steps$splits[steps$splits$row == 5, ]
  expect_equal(last$value, c(5, 4, 4))
  expect_equal(last$forced, c(FALSE, FALSE, TRUE))
  expect_equal(c(last$first_entries[3], last$second_entries[3]), c("2", ""))
})

test_that("an R-tree's split starts from the chosen seeds", {
  x <- rbind(c(0, 0), c(10, 0), c(5, 5), c(1, 1))
  split <- function(...) {
    steps <- trace_steps(spatial_index(x, "rtree", capacity = 3, ..., trace = TRUE))
    unlist(steps$splits[c("first_entries", "second_entries")], use.names = FALSE)
  }
  # Rows 1 and 3 span 25, as do 2 and 3. Row 2 would add 0 or 25, and row 4 would add 1 or 16.
  expect_equal(split(), c("1, 2", "3, 4"))
  # Rows 1 and 2 are farthest apart. Row 4 would add 1 or 9, row 3 would add 25 to both.
  expect_equal(split(seeds = "farthest"), c("1, 4", "2, 3"))

  index <- insert_rows(
    spatial_index(x, "rtree", capacity = 3, load = "insert"),
    c(6, 1),
    trace = TRUE
  )
  choices <- trace_steps(index)$choices
  expect_equal(choices$enlargement, c(10, 4))
  expect_equal(choices$chosen, c(FALSE, TRUE))

  line <- spatial_index(cbind(c(1, 9, 2, 8), 0), "rtree", capacity = 3, load = "insert")
  expect_equal(partition(augment(line, 1:4)$.page), "13/24")
})

test_that("the lecture's search takes the same rows and pages as the fast one", {
  withr::local_seed(1)
  for (round in 1:24) {
    x <- matrix(sample(0:9, 120, TRUE), 60)
    type <- index_types[round %% 4 + 1]
    index <- spatial_index(x, type, if (round > 12) x + 1, 3, load = sample(c("bulk", "insert"), 1))
    search <- if (round %% 3 == 0) index_within else index_nearest
    found <- search(index, sample(0:9, 2), sample(4, 1), sample(metrics[1:2], 1), TRUE)
    steps <- found$trace$steps
    expect_equal(as.integer(steps$entry[steps$kind == "row"]), c(unlist(found$index)))
    expect_equal(sum(steps$kind == "page"), found$pages)
    expect_false(is.unsorted(steps$distance) || is.unsorted(rev(steps$sphere)))
  }
})

test_that("a search shows its queue and its sphere", {
  index <- spatial_index(fruit_table, capacity = 2)
  steps <- trace_steps(find_nearest(index, c(86, 12), k = 1, trace = TRUE))
  # The root is cut at water = 85, so its halves are 0 and 1 away.
  expect_equal(steps$queue[steps$queue$step == 1, "distance"], c(0, 1))
  expect_equal(steps$steps$sphere[c(1, nrow(steps$steps))], c(Inf, sqrt(5)))
  # The page beyond (85, 14) is exactly as far as the apple, and comes first.
  expect_match(printed(steps), "1 row found; 6 of 7 pages visited")
  expect_gt(length(drawn(plot(steps))), 4)
  expect_lode_error(plot(steps, steps = 99), "`steps` must")
})

test_that("an index prints, lists and draws its pages", {
  index <- spatial_index(fruit_table, "rtree", capacity = 3)
  expect_match(printed(index), "R-tree of 8 points in 2 columns 4 pages on 2 levels")
  root <- as.data.frame(index)[1, ]
  expect_equal(
    unlist(root[6:10]),
    c(size = 8, from_water = 75, to_water = 92, from_sugar = 5, to_sugar = 16)
  )
  expect_equal(summary(index)$pages, c(1, 3))
  expect_equal(nrow(drawn(plot(index, lower = c(80, 9), upper = c(86, Inf)))[[1]]), 8)
  expect_match(
    plot(spatial_index(fruit_table, capacity = 2), type = "tree")$data$label[1],
    "water < 85"
  )
  expect_equal(nrow(drawn(plot(spatial_index(1:9, "sorted", 2:10, 2)))[[1]]), 9)
  expect_equal(nrow(drawn(plot(spatial_index(1:30000)))[[1]]), 10000)

  grown <- insert_rows(index, cbind(sugar = 1, water = 2))
  expect_equal(grown$points["9", ], c(water = 2, sugar = 1))
  expect_match(printed(grown), "1 row inserted")
  empty <- spatial_index(fruit_table[0, ], "rtree")
  expect_equal(c(find_in_box(empty, c(0, 0))), integer())
  expect_lode_error(plot(empty), "empty")
})
