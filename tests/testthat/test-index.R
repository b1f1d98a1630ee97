index_cases <- function(rows, dims) {
  draw <- function(values) matrix(values, rows, dims)
  list(
    uniform = draw(runif(rows * dims)),
    ties = draw(sample(0:3, rows * dims, TRUE) + 0),
    sorted = draw(rep(seq_len(rows), dims) / 7),
    copies = draw(ifelse(runif(rows) < 0.8, 2, runif(rows * dims, 0, 4))),
    far = cbind(1e9 + draw(sample(20, rows * dims, TRUE)), 5)[, -1, drop = FALSE]
  )
}

# Summed in column order, as the package does.
scan_distances <- function(lower, upper, query, metric) {
  cost <- 0
  for (j in seq_along(query)) {
    gap <- pmax(lower[, j] - query[j], query[j] - upper[, j], 0)
    cost <- cost + if (metric == "euclidean") gap * gap else gap
  }
  if (metric == "euclidean") sqrt(cost) else cost
}

scan_boxes <- function(lower, upper, from, to, relation) {
  lower <- t(lower)
  upper <- t(upper)
  holds <- switch(
    relation,
    overlaps = lower <= to & upper >= from,
    inside = lower >= from & upper <= to,
    contains = lower <= from & upper >= to
  )
  which(colSums(!holds) == 0)
}

# Whether all queries on `index` equal a scan, by kind of query.
agrees_with_scan <- function(index, lower, upper, metric) {
  rows <- nrow(lower)
  query <- rbind(lower[sample(rows, 3, TRUE), , drop = FALSE], upper[1, ] + 0.5, lower[1, ] - 9)
  ranked <- function(point, without = 0) {
    distance <- scan_distances(lower, upper, point, metric)
    order <- setdiff(order(distance), without)
    list(index = order, distance = distance[order])
  }
  k <- sample(rows - 1, 1)
  radius <- ranked(query[1, ])$distance[min(rows, 6)]
  same <- function(query, expected, chosen) {
    near <- index_nearest(index, query, k, metric, FALSE)
    within <- index_within(index, query, radius, metric, FALSE)
    all(mapply(chosen, expected, FUN = function(i, all) {
      identical(
        list(index = near$index[i, ], distance = near$distance[i, ]),
        lapply(all, head, k)
      ) &&
        identical(
          list(index = within$index[[i]], distance = within$distance[[i]]),
          lapply(all, `[`, all$distance <= radius)
        )
    }))
  }
  own <- sample(rows, 3, TRUE)
  to <- query + c(0, 1, 0.25, 2, 11)
  c(
    queries = same(query, lapply(1:5, function(i) ranked(query[i, ])), 1:5),
    own = same(NULL, lapply(own, function(i) ranked((lower[i, ] + upper[i, ]) / 2, i)), own),
    vapply(c("overlaps", "inside", "contains"), FUN.VALUE = NA, function(relation) {
      expected <- lapply(1:5, function(i) scan_boxes(lower, upper, query[i, ], to[i, ], relation))
      identical(c(find_in_box(index, query, to, relation)), expected)
    })
  )
}

# Whether the invariants of its type hold, by invariant.
index_is_sound <- function(index, lower, upper) {
  fit <- unclass(index)
  rules <- fit$tree$rules
  type <- index_types[rules$type]
  pages <- index_pages(fit)
  leaf <- index_leaves(fit, pages)
  keys <- if (rules$boxes == 1) cbind(lower, upper) else lower
  from <- fit$tree$lower
  to <- fit$tree$upper
  most <- ifelse(pages$leaf, rules$capacity, if (type == "kd") 2 else rules$fanout)
  copies <- function(place) {
    startsWith(type, "kd") && nrow(unique(keys[leaf == place, , drop = FALSE])) == 1
  }
  children <- split(seq_len(nrow(pages)), pages$above)
  all_inner <- function(holds) all(unlist(Map(holds, as.integer(names(children)), children)))
  tiled <- function(place, below) {
    edges <- range(keys) + c(-1, 1)
    volume <- function(i) prod(pmin(to[i, ], edges[2]) - pmax(from[i, ], edges[1]))
    apart <- function(i, j) i == j || any(to[i, ] <= from[j, ] | to[j, ] <= from[i, ])
    isTRUE(all.equal(volume(place), sum(vapply(below, volume, 0)))) &&
      all(outer(below, below, Vectorize(apart)))
  }
  tight <- function(place, low, high) {
    identical(c(from[place, ], to[place, ]), c(apply(low, 2, min), apply(high, 2, max)))
  }
  c(
    rows = identical(sort(fit$tree$rows), seq_len(nrow(keys)) - 1L),
    capacity = all(vapply(which(pages$entries > most), copies, NA)),
    balance = type == "kd" || length(unique(pages$depth[pages$leaf])) == 1,
    fill = startsWith(type, "kd") || all((pages$entries >= ceiling(0.4 * most))[-1]),
    regions = switch(
      type,
      sorted = identical(fit$tree$rows + 1L, do.call(order, as.data.frame(lower))),
      rtree = all_inner(function(i, j) tight(i, from[j, , drop = FALSE], to[j, , drop = FALSE])) &&
        all(vapply(unique(leaf), FUN.VALUE = NA, function(i) {
          tight(i, lower[leaf == i, , drop = FALSE], upper[leaf == i, , drop = FALSE])
        })),
      all(keys >= from[leaf, ] & keys < to[leaf, ]) && all_inner(tiled)
    )
  )
}

for (type in index_types) {
  test_that(paste("a", type, "index is sound, and its queries equal a scan"), {
    withr::local_seed(match(type, index_types))
    for (round in 1:12) {
      rows <- sample(c(2, 9, 40, 90), 1)
      cases <- index_cases(rows, round %% 3 + 1)
      for (name in names(cases)) {
        lower <- cases[[name]]
        boxes <- round %% 2 == 0
        upper <- lower + boxes * sample(c(0, 0, 0.5, 2), length(lower), TRUE)
        # All rows in bulk, none, or some.
        bulk <- seq_len(rows) <= sample(c(rows, 0, rows %/% 2), 1)
        part <- function(x, rows) x[rows, , drop = FALSE]
        index <- spatial_index(
          part(lower, bulk),
          type,
          if (boxes) part(upper, bulk),
          capacity = sample(c(1:5, 11), 1),
          fanout = if (type != "kd") sample(c(3:5, 9), 1),
          seeds = if (type == "rtree") sample(c("waste", "farthest"), 1)
        )
        if (!all(bulk)) {
          index <- insert_rows(index, part(lower, !bulk), if (boxes) part(upper, !bulk))
        }
        holds <- c(
          index_is_sound(index, lower, upper),
          agrees_with_scan(index, lower, upper, sample(c("euclidean", "manhattan"), 1))
        )
        expect_true(all(holds), label = paste(round, name, toString(names(which(!holds)))))
      }
    }
  })
}

test_that("the course's query has its neighbours in every index", {
  for (type in index_types) {
    for (load in c("bulk", "insert")) {
      index <- spatial_index(fruit_table, type, capacity = 2, load = load)
      found <- index_nearest(index, c(86, 12), 4, NULL, FALSE)
      expect_equal(c(found$index), c(1, 2, 8, 4))
      expect_equal(c(found$distance^2), c(5, 13, 13, 17))
    }
  }
})

test_that("an index answers as the data does, names included", {
  index <- spatial_index(fruit_table, "rtree", capacity = 3)
  for (metric in list(NULL, define_metric("manhattan"))) {
    expect_identical(
      find_nearest(index, k = 3, metric = metric)[1:2],
      find_nearest(fruit_table, k = 3, metric = metric)[1:2]
    )
  }
  expect_identical(
    find_within(index, fruit_table[2:3, ], 5)[1:2],
    find_within(fruit_table, fruit_table[2:3, ], 5)[1:2]
  )
  expect_equal(dim(find_nearest(index, fruit_table[0, ], k = 2)$index), c(0, 2))
})

test_that("repeated rows are not their own neighbours", {
  for (type in index_types) {
    found <- index_nearest(spatial_index(c(4, 4, 4, 9), type, capacity = 1), NULL, 2, NULL, FALSE)
    expect_equal(found$index, rbind(2:3, c(1, 3), 1:2, 1:2))
    expect_equal(found$distance[, 2], c(0, 0, 0, 5))
  }
  expect_equal(glance(spatial_index(matrix(1, 5000, 2), load = "insert"))$pages, 1)
})

test_that("an index answers in a new process", {
  skip_if_not_installed("callr")
  path <- withr::local_tempfile()
  saveRDS(lapply(index_types, spatial_index, x = c(0, 10, 20), capacity = 1), path)
  answers <- callr::r(args = list(path), function(path) {
    lapply(readRDS(path), function(index) {
      unlist(lode::find_nearest(index, 12, k = 1)[c("index", "distance")])
    })
  })
  expect_equal(unname(unlist(answers)), rep(2, 8))
})

test_that("large indexes agree with a peer, on any threads and instruction set", {
  skip_if_not_installed("dbscan")
  withr::local_seed(1)
  x <- blobs(20000, 3, 5, 1)
  query <- blobs(4500, 3, 5, 1)
  peer <- dbscan::kNN(x, 3, query = query)
  for (type in c("kdb", "rtree")) {
    expect_equal(
      index_nearest(spatial_index(x, type), query, 3, NULL, FALSE)$index,
      unname(peer$id)
    )
  }
  expect_reproducible(function() {
    lapply(c("kd", "rtree"), function(type) {
      index <- spatial_index(x, type)
      list(
        index,
        index_within(index, query, 0.5, "manhattan", FALSE),
        index_nearest(index, x[1:900, ], 4, NULL, FALSE)
      )
    })
  })
  index <- spatial_index(x)
  many <- index_nearest(index, query[1:2, ], 300, NULL, FALSE)
  expect_equal(many$index, unname(dbscan::kNN(x, 300, query = query[1:2, ])$id))
  long <- sample(3e5) %/% 2
  expect_equal(spatial_index(long, "sorted")$tree$rows + 1L, order(long))
})

test_that("sorted input leaves a tree of bounded size", {
  x <- cbind(1:20000, 1:20000)
  expect_lt(glance(spatial_index(x, load = "insert"))$height, 80)
  expect_lt(glance(spatial_index(x, "kdb", capacity = 8, load = "insert"))$pages, 20000)
  expect_lode_error(
    spatial_index(x, "kdb", capacity = 2, load = "insert"),
    "16 pages for each row",
    "lode_error_limit"
  )
})

test_that("a sorted index serves its first column only", {
  grid <- expand.grid(a = 1:64, b = 1:64)
  sorted <- spatial_index(grid, "sorted", capacity = 16)
  pages <- function(index, ...) attr(find_in_box(index, ...), "pages")
  # 256 leaves under 16 pages and the root; each value of `a` has four leaves.
  expect_equal(pages(sorted, c(20, 30)), 3)
  expect_equal(pages(sorted, c(20, -Inf), c(20, Inf)), 6)
  expect_equal(pages(sorted, c(-Inf, 20), c(Inf, 20)), 81)
  only_b <- spatial_index(grid, "sorted", capacity = 16, columns = "b")
  expect_equal(pages(only_b, c(20, -Inf), c(20, Inf)), 273)
  expect_equal(pages(spatial_index(grid, "rtree", capacity = 16), c(-Inf, 20), c(Inf, 20)), 21)
})

test_that("boxes are found in plain data", {
  expect_equal(find_in_box(fruit_table, c(83, 10), c(85, Inf)), c(apple = 1, pear = 2, mango = 8))
  expect_equal(find_in_box(fruit_table, c(sugar = 10, water = 83)), c(pear = 2))
  expect_equal(find_in_box(c(3, 1, 2), c(a = 1, b = 5), c(2, 6)), list(a = 2:3, b = integer()))
  expect_equal(find_in_box(fruit_table[0, ], c(1, 1)), integer())
  x <- as.matrix(iris[1:4])
  for (boxes in c(20, 150)) {
    expected <- lapply(1:boxes, function(i) scan_boxes(x, x, x[i, ], x[i, ] + 1, "inside"))
    expect_identical(find_in_box(x, x[1:boxes, ], x[1:boxes, ] + 1), expected)
  }
  open <- data.frame(water = Inf, sugar = 6)
  expect_equal(unname(find_in_box(fruit_table, c(-Inf, -Inf), open)), 6:7)
})

test_that("bad input is named", {
  index <- spatial_index(fruit_table)
  expect_lode_error(spatial_index(fruit_table, "quad"), "`type` must be one of")
  expect_lode_error(spatial_index(c(1, NA)), "row 2")
  expect_lode_error(spatial_index(fruit_table, seeds = "farthest"), "`seeds` does not apply")
  expect_lode_error(spatial_index(fruit_table, "sorted", columns = "salt"), "`columns` must")
  expect_lode_error(spatial_index(fruit_table, capacity = 0), "`capacity`")
  expect_lode_error(spatial_index(1:3, upper = c(1, 1, 3)), "below `x` in row 2")
  expect_lode_error(spatial_index(1:3, upper = 1:2), "must have 3 rows")
  expect_lode_error(spatial_index(1:3, load = "bulk", trace = TRUE), "Only insertions")
  expect_lode_error(spatial_index(1:1001, trace = TRUE), "small data", "lode_error_limit")
  expect_lode_error(insert_rows(index, c(1, 1), c(2, 2)), "holds points")
  expect_lode_error(insert_rows(spatial_index(1, upper = 2), 1), "holds boxes")
  expect_lode_error(insert_rows(fruit_table, 1), "`index` must be")
  expect_lode_error(find_in_box(index), "`lower` is missing")
  expect_lode_error(find_in_box(index, c(1, NA)), "`lower` has missing")
  expect_lode_error(find_in_box(index, c(1, 2), c(3, 1)), "column sugar")
  expect_lode_error(find_in_box(index, 1:3), "must have 2 columns")
  expect_lode_error(find_nearest(index, k = 8), "only 7 other rows")
  expect_lode_error(find_nearest(index, k = 1, metric = "cosine"), "search the data itself")
  expect_lode_error(find_nearest(index, k = 1, trace = TRUE), "one row")
  expect_lode_error(
    find_nearest(spatial_index(1:20000), k = 19000),
    "which is the limit",
    "lode_error_limit"
  )
})

test_that("a damaged index gives an error, never a crash", {
  changes <- list(function(v) v + 1000L, function(v) -v - 1L, function(v) v[-1], as.character)
  index <- spatial_index(fruit_table, "rtree", capacity = 2)
  for (field in c("links", "rows", "keys")) {
    for (change in if (field == "keys") changes[3:4] else changes) {
      broken <- index
      broken$tree[[field]] <- change(index$tree[[field]])
      expect_error(index_nearest(broken, NULL, 2, NULL, FALSE), "damaged")
      expect_error(insert_rows(broken, c(1, 1)), "damaged")
    }
  }
})

test_that("corners with names of their own are paired by position", {
  boxes <- data.frame(xmin = c(0, 5), ymin = c(0, 20), xmax = c(1, 6), ymax = c(10, 30))
  index <- spatial_index(boxes[1:2], "rtree", boxes[3:4])
  index <- insert_rows(index, boxes[2:1], boxes[4:3])
  expect_equal(index$points, cbind(xmin = c(0.5, 5.5, 0.5, 5.5), ymin = c(5, 25, 5, 25)))
  expect_equal(c(find_in_box(index, boxes[2, 1:2], boxes[2, 3:4], "inside")), c(2, 4))
})
