algorithms <- c("prefixspan", "gsp")

test_that("the course's four sequences give the counts worked by hand", {
  for (algorithm in algorithms) {
    found <- mine_sequences(four_sequences, min_count = 3, algorithm = algorithm)
    expect_identical(
      as.data.frame(found),
      data.frame(
        items = c("<a>", "<b>", "<a, a>", "<a, b>", "<b, b>", "<a, a, b>", "<a, b, b>"),
        count = c(4L, 4L, 3L, 4L, 3L, 3L, 3L),
        support = c(1, 1, 0.75, 1, 0.75, 0.75, 0.75)
      )
    )
  }
  closed <- mine_sequences(four_sequences, 0.75, target = "closed")
  expect_identical(closed$items, c("<a, b>", "<a, a, b>", "<a, b, b>"))
  expect_identical(mine_sequences(four_sequences, 0.75, target = "maximal")$items, closed$items[-1])
})

test_that("a gap limit considers every match, not only the first", {
  events <- data.frame(
    id = rep(1:2, each = 3),
    time = c(1, 6, 7, 1, 3, 5),
    item = c("a", "a", "b", "a", "c", "b")
  )
  for (algorithm in algorithms) {
    expect_sequences(
      mine_sequences(events, min_count = 1, max_gap = 2, algorithm = algorithm),
      c("<a>" = 2, "<b>" = 2, "<c>" = 1, "<a, b>" = 1, "<a, c>" = 1, "<c, b>" = 1, "<a, c, b>" = 1)
    )
    free <- mine_sequences(events, min_count = 2, algorithm = algorithm)
    expect_sequences(free, c("<a>" = 2, "<b>" = 2, "<a, b>" = 2))
    # Here <a, b> is infrequent, and must not prune.
    second <- mine_sequences(events[4:6, ], min_count = 1, max_gap = 2, algorithm = algorithm)
    expect_identical(intersect(second$items, c("<a, b>", "<a, c, b>")), "<a, c, b>")
  }
})

test_that("every algorithm, target and limit gives what the definition gives", {
  withr::local_seed(1)
  for (round in 1:60) {
    events <- random_events(sample(2:6, 1), 7, sample(2:4, 1), crowding = sample(c(0, 0.4), 1))
    limits <- if (round %% 3 > 0) random_limits()
    min_count <- sample(3, 1)
    reference <- do.call(reference_sequences, c(list(events, min_count), limits))
    x <- as_sequences(events[sample(nrow(events)), ])
    max_size <- sample(c(Inf, Inf, 1:3), 1)
    small <- names(Filter(function(pattern) sum(lengths(pattern)) <= max_size, reference$patterns))
    for (target in c("frequent", "closed", "maximal")) {
      counts <- reference_target(reference, target)
      settings <- c(list(x, min_count = min_count, target = target, max_size = max_size), limits)
      for (algorithm in algorithms) {
        found <- do.call(mine_sequences, c(settings, algorithm = algorithm))
        expect_sequences(found, counts[names(counts) %in% small])
      }
    }
  }
})

test_that("the algorithms agree on longer sequences, on any thread count", {
  withr::local_seed(2)
  x <- as_sequences(random_events(1500, 25, 6, crowding = 0.3))
  for (limits in list(NULL, list(max_gap = 4), list(min_gap = 2, max_span = 9))) {
    for (target in c("frequent", "closed")) {
      mine <- function(...) do.call(mine_sequences, c(list(x, 0.12, target = target, ...), limits))
      expect_gt(length(mine()), 30)
      expect_identical(as.data.frame(mine(algorithm = "gsp")), as.data.frame(mine()))
    }
  }
  expect_gt(length(mine_sequences(x, 0.02)), 10000)
  expect_reproducible(function() mine_sequences(x, 0.02))
  expect_reproducible(function() mine_sequences(x, 0.02, target = "maximal"))
  expect_reproducible(function() mine_sequences(x, 0.2, algorithm = "gsp"))
  expect_reproducible(function() mine_sequence_rules(x, 0.02, 0.3))
})

test_that("removing rare items on the way down loses nothing", {
  withr::local_seed(6)
  for (round in 1:24) {
    events <- random_events(8, 30, 26, crowding = sample(c(0, 0.3, 0.6), 1))
    events$item <- sample(letters, nrow(events), replace = TRUE, prob = 1 / (3:28))
    limits <- list(NULL, list(min_gap = 2), list(max_span = 20))[[round %% 3 + 1]]
    for (target in c("frequent", "closed", "maximal")) {
      mine <- function(...) {
        do.call(mine_sequences, c(list(events, min_count = 3, target = target, ...), limits))
      }
      by_levels <- mine(algorithm = "gsp")
      expect_sequences(mine(), stats::setNames(by_levels$count, by_levels$items))
    }
  }
})

test_that("under a gap limit, a pattern two items longer makes a shorter one not maximal", {
  x <- list(c("a", "b"), c("a", "c", "d", "b"))
  for (target in c("closed", "maximal")) {
    found <- mine_sequences(x, min_count = 1, max_gap = 1, target = target)
    expect_identical(setdiff(found$items, c("<a>", "<b>")), "<a, c, d, b>")
  }
})

test_that("limits are inclusive for decimal times, and exact for large whole ones", {
  pairs <- function(time, ...) {
    length(mine_sequences(data.frame(id = 1, time = time, item = c("a", "b")), 1, ...)) - 2L
  }
  expect_identical(pairs(c(0.6, 0.8), max_gap = 0.2, max_span = 0.2), 1L)
  expect_identical(pairs(c(0.1, 0.3), min_gap = 0.2), 1L)
  expect_identical(pairs(c(0.6, 0.800001), max_gap = 0.2), 0L)
  expect_identical(pairs(4e15 + c(0, 2), max_gap = 1), 0L)
  noon <- as.POSIXct("2024-03-01 12:00", tz = "UTC")
  half_hour <- as.difftime(30, units = "mins")
  expect_identical(pairs(noon + c(0, 1800), max_gap = half_hour), 1L)
  expect_identical(pairs(noon + c(0, 1801), max_gap = half_hour), 0L)
  expect_identical(pairs(as.Date(noon) + c(0, 7), min_gap = as.difftime(1, units = "weeks")), 1L)
  expect_lode_error(pairs(1:2, max_gap = half_hour), "`max_gap` must be a plain number")
})

test_that("degenerate input gives no patterns, and empty sequences count in the total", {
  for (algorithm in algorithms) {
    expect_length(mine_sequences(list(NULL, character()), algorithm = algorithm), 0)
    expect_length(mine_sequences(four_sequences, min_count = 5, algorithm = algorithm), 0)
    expect_identical(mine_sequences(list("a", NULL), algorithm = algorithm)$support, 0.5)
  }
  long <- mine_sequences(list(rep("a", 3000)), 1)
  expect_identical(long$size, 1:3000)
})

test_that("too many patterns are refused, and closed ones are found all the same", {
  for (x in list(list(1:60), list(list(1:60)))) {
    expect_lode_error(mine_sequences(x, 1), "more than 20,000,000 patterns", "lode_error_limit")
    expect_identical(mine_sequences(x, 1, target = "closed")$size, 60L)
  }
  expect_length(mine_sequences(list(1:10), 1, limit = 1023), 1023)
  expect_lode_error(mine_sequences(list(1:10), 1, limit = 1022), "more than 1,022 patterns")
  expect_length(mine_sequences(list(1:60), 1, max_size = 2, limit = 1830), 1830)
  expect_length(mine_sequences(list(1:60), 1, max_size = 10, max_span = 9, limit = 3e4), 26623)
  expect_lode_error(mine_sequences(list(1:60), 1, algorithm = "gsp", limit = 99), "99 candidates")
})

test_that("bad arguments are named", {
  mine <- function(...) mine_sequences(four_sequences, ...)
  expect_lode_error(mine_sequences(list()), "has no sequences")
  expect_lode_error(mine(2), "For a number of sequences")
  expect_lode_error(mine(max_gap = -1), "`max_gap` must be a number of at least 0")
  expect_lode_error(mine(min_gap = 3, max_gap = 2), "`min_gap` may not exceed")
  expect_lode_error(mine(maxgap = 2), "no argument `maxgap`")
  expect_lode_error(mine(algorithm = "spade"), "`algorithm` must be one of")
  expect_lode_error(mine(relaxation = "V"), "needs a `pattern`")
  expect_lode_error(mine(pattern = "a", relaxation = "X"), "`relaxation` must be one of")
  expect_lode_error(mine(trace = TRUE, algorithm = "prefixspan"), "apply only to")
})

test_that("rules are the cuts of frequent patterns that are confident enough", {
  withr::local_seed(3)
  for (round in 1:25) {
    events <- random_events(6, 6, 3, crowding = sample(c(0, 0.4), 1))
    limits <- random_limits()
    reference <- do.call(reference_sequences, c(list(events, 2), limits))
    share <- reference$counts / 6
    most <- sample(c(1, 2, Inf), 2, replace = TRUE)
    confidence <- sample(c(0, 0.5, 1), 1)
    expected <- lapply(reference$patterns, function(pattern) {
      lapply(seq_along(pattern)[-1] - 1, function(cut) {
        sides <- list(pattern[seq_len(cut)], pattern[-seq_len(cut)])
        texts <- vapply(sides, pattern_text, "")
        sure <- share[[pattern_text(pattern)]] / share[[texts[1]]]
        if (sure >= confidence && all(lengths(lapply(sides, unlist)) <= most)) {
          sprintf("%s %s %.6f %.6f", texts[1], texts[2], sure, sure / share[[texts[2]]])
        }
      })
    })
    settings <- list(events, min_count = 2, confidence = confidence)
    rules <- do.call(mine_sequence_rules, c(settings, limits, max_lhs = most[1], max_rhs = most[2]))
    expect_identical(
      sort(sprintf("%s %s %.6f %.6f", rules$lhs, rules$rhs, rules$confidence, rules$lift)),
      sort(as.character(unlist(expected)))
    )
  }
  expect_lode_error(mine_sequence_rules(list(1:10), 1, limit = 2000), "more than 2,000 rules")
})

test_that("patterns and rules have the methods of itemsets and rules", {
  x <- list(list("a", c("c", "b")), list("a", c("b", "c"), "a"), list("b"))
  found <- mine_sequences(x, min_count = 2, max_gap = 1)
  expect_identical(found[[7]], list("a", c("b", "c")))
  expect_identical(vapply(as.list(found), pattern_text, ""), found$items)
  expect_identical(as.list(mine_sequences(four_sequences, 1)), list("a", "b", c("a", "b")))
  expect_identical(
    subset(found, "c" %in% items & size > 1)$items,
    c("<a, c>", "<{b, c}>", "<a, {b, c}>")
  )
  expect_identical(top_patterns(found, 1)$items, "<b>")
  expect_identical(sort(found, by = "size")$size, c(3L, 2L, 2L, 2L, 1L, 1L, 1L))
  expect_identical(summary(found)$patterns, c(3L, 3L, 1L))
  expect_identical(unserialize(serialize(found, NULL))$items, found$items)
  expect_identical(as.list(found[0]), list())
  expect_match(
    printed(found),
    "7 frequent patterns in 3 sequences .* gaps of at most 1 position\\."
  )
  expect_equal(sort(drawn(plot(found))[[1]]$x), sort(found$support))
  expect_identical(nrow(drawn(plot(found, type = "scatter"))[[1]]), 7L)
  expect_lode_error(plot(found, type = "graph"), "`type` must be one of")

  rules <- mine_sequence_rules(x, min_count = 2)
  expect_identical(rules[[3]], list(lhs = list("a"), rhs = list(c("b", "c"))))
  expect_identical(subset(rules, "c" %in% rhs)$rhs, c("<c>", "<{b, c}>"))
  expect_match(printed(rules), "3 rules in 3 sequences")
  expect_identical(nrow(drawn(plot(rules))[[1]]), 3L)
  expect_lode_error(drop_redundant(rules), "holds sequential rules")
  expect_lode_error(as_arules(found), "holds sequential patterns")
})

test_that("the public data sets give the counts that cSPADE gives", {
  sign <- read_sequences(public_data("sequences/sign.spmf.gz"))
  kosarak <- read_sequences(public_data("sequences/kosarak_70k.spmf.gz"))
  expect_identical(unlist(glance(sign)[1:2]), c(sequences = 730L, items = 267L))
  expect_identical(unlist(glance(kosarak)[1:2]), c(sequences = 69999L, items = 21144L))
  expect_length(mine_sequences(sign, 0.2), 9718)
  expect_length(mine_sequences(sign, 0.05, max_gap = 3), 508)
  expect_length(mine_sequences(kosarak, 0.002), 15010)
})
