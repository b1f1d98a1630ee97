relaxations <- c("N", "L", "V", "R")

test_that("every variant finds the course's two matches", {
  for (relaxation in c(list(NULL), relaxations)) {
    expect_sequences(spirit(relaxation), c("<a, b>" = 4, "<a, b, a, b>" = 2))
  }
})

test_that("the relaxations have the candidates worked by hand", {
  candidates <- function(relaxation) sequence_levels(spirit(relaxation))$candidates
  # N: of the eight triples, aab, aba, abb and bab are frequent; they join to aaba, aabb, abab, baba
  # and babb.
  expect_identical(candidates("N"), c(2L, 4L, 8L, 5L, 0L))
  expect_identical(candidates("L"), c(2L, 2L, 2L, 2L, 0L))
  expect_identical(candidates("V"), c(1L, 1L, 1L, 1L, 1L))
  expect_identical(candidates("R"), c(0L, 1L, 0L, 1L, 0L, 1L))
  expect_match(printed(spirit("V")), "5 candidates of SPIRIT\\(V\\), 5 of them counted in 5 scans")
  expect_lode_error(sequence_levels(spirit(NULL)), "algorithm = \"gsp\"")
})

test_that("pushing an expression equals filtering with base R's, under every limit", {
  withr::local_seed(4)
  matched <- 0
  for (round in 1:70) {
    itemsets <- round %% 3 == 0
    events <- rbind(
      random_events(5, 6, 4, crowding = 0.4 * itemsets),
      data.frame(id = 6, time = 1:3, item = c("a", "b", "c"))
    )
    limits <- if (round %% 2 == 0) random_limits()
    min_count <- sample(2, 1)
    expression <- random_expression(sample(3, 1), itemsets)
    reference <- do.call(reference_sequences, c(list(events, min_count), limits))
    counts <- reference$counts[matches_regex(reference$patterns, expression[["regex"]])]
    matched <- matched + length(counts)
    settings <- c(
      list(as_sequences(events), NULL, min_count, pattern = expression[["text"]]),
      limits
    )
    for (relaxation in c(list(NULL), relaxations)) {
      expect_sequences(do.call(mine_sequences, c(settings, relaxation = relaxation)), counts)
    }
    closed <- counts[names(counts) %in% names(reference_target(reference, "closed"))]
    expect_sequences(do.call(mine_sequences, c(settings, target = "closed")), closed)
  }
  expect_gt(matched, 200)
})

test_that("candidates and pruning follow each relaxation's definition", {
  withr::local_seed(5)
  # The matches of a b* c, their parts and their endings, written without the automaton.
  relaxed <- c(N = "([abc];)*", L = "(a;)?(b;)*(c;)?", V = "(a;)?(b;)*c;", R = "a;(b;)*c;")
  words <- lapply(1:4, function(size) {
    asplit(as.matrix(expand.grid(rep(list(letters[1:4]), size))), 1)
  })
  words <- lapply(do.call(c, words), function(word) as.list(unname(c(word))))
  names(words) <- vapply(words, pattern_text, "")
  for (round in 1:6) {
    events <- random_events(10, 7, 4)
    max_gap <- if (round > 4) 4 else Inf
    frequent <- names(reference_sequences(events, 2, max_gap = max_gap)$counts)
    for (relaxation in relaxations) {
      allowed <- words[matches_regex(words, relaxed[[relaxation]])]
      known <- function(part) length(part) == 0 || pattern_text(part) %in% frequent
      generated <- Filter(
        function(word) {
          switch(
            relaxation,
            R = TRUE,
            V = known(word[-1]),
            known(word[-1]) && known(rev(rev(word)[-1]))
          )
        },
        allowed
      )
      prunable <- Filter(
        function(word) {
          parts <- names(parts_of(word, max_gap = if (max_gap < Inf) 1 else Inf))
          !all(intersect(parts, names(allowed)) %in% frequent)
        },
        generated
      )
      found <- mine_sequences(
        events,
        NULL,
        2,
        max_gap,
        "a b* c",
        relaxation = relaxation,
        trace = TRUE
      )
      steps <- subset(as.data.frame(trace_steps(found)), size <= 4)
      reached <- names(generated)[lengths(generated) <= nrow(sequence_levels(found))]
      expect_setequal(steps$items, reached)
      expect_setequal(steps$items[steps$outcome == "pruned"], intersect(names(prunable), reached))
    }
  }
})

test_that("SPIRIT(R) goes past empty levels where a gap limit breaks its stopping rule", {
  x <- list(c("a", rep("b", 8), "c"))
  found <- mine_sequences(x, 1, max_gap = 1, pattern = "a b* c", relaxation = "R")
  expect_identical(as.list(found), x)
})

test_that("items may be quoted, numbers, or hold dots and accents", {
  x <- list(c("whole milk", "a+", "index.html", "it's", "K\u00e4se", "2", "2", ".", "say \"hi\""))
  matches <- function(pattern) as.list(mine_sequences(x, 1, pattern = pattern))
  expect_identical(matches("\"whole milk\" 'a+' index.html it's"), list(x[[1]][1:4]))
  expect_identical(matches("Ka\u0308se 2{2} '.' \"say \\\"hi\\\"\""), list(x[[1]][5:9]))
  expect_identical(matches("2 {2}"), list(c("2", "2")))
  expect_identical(matches("2{0} '.'"), list("."))
})

test_that("an expression that nothing can match gives no patterns", {
  for (relaxation in c(list(NULL), relaxations)) {
    for (pattern in c("[^a b c]", "{a b}", "a{0}")) {
      expect_length(mine_sequences(four_sequences, pattern = pattern, relaxation = relaxation), 0)
    }
    expect_length(mine_sequences(list(NULL), pattern = ".*", relaxation = relaxation), 0)
  }
})

test_that("a malformed expression is an error that says where", {
  errors <- c(
    "(a b" = "lacks a `\\)`, at character 5",
    "a b)" = "`\\)` that closes nothing, at character 4",
    "* a" = "lacks an item, at character 1",
    "a | | b" = "lacks an item, at character 5",
    "a |" = "ends where an item belongs",
    " " = "ends where an item belongs",
    "()" = "lacks an item",
    "[]" = "lacks an item",
    "[a (b)]" = "lacks a `]`",
    "{a b" = "lacks a `}`",
    "a 'b" = "quote that is not closed, at character 3",
    "a{3,2}" = "rising range",
    "a{,}" = "rising range",
    "(ab)*" = "Separate items by spaces: `a b`",
    "a bee" = "not in the sequences: \"bee\"",
    "''" = "not in the sequences"
  )
  for (pattern in names(errors)) {
    expect_lode_error(mine_sequences(four_sequences, pattern = pattern), errors[[pattern]])
  }
  expect_lode_error(mine_sequences(four_sequences, pattern = c("a", "b")), "must be one string")
})

test_that("an explosive expression is refused", {
  refused <- function(pattern, message, ...) {
    expect_lode_error(
      mine_sequences(four_sequences, pattern = pattern, ...),
      message,
      "lode_error_limit"
    )
  }
  refused(".* a .{30}", "more than 5,000 states")
  refused("((a{99}){99}){99}", "more than 5,000 parts")
  refused("a{99999999999999999999}", "more than 5,000 parts")
  refused(paste0(strrep("(", 500), "a", strrep(")", 500)), "nests more than 50")
  refused(".{20}", "more than 100,000 candidates", relaxation = "R", limit = 1e5)
})

test_that("the trace lists each candidate with its fate", {
  found <- mine_sequences(four_sequences, min_count = 3, target = "maximal", trace = TRUE)
  steps <- trace_steps(found)
  expect_identical(
    as.list(subset(as.data.frame(steps), size == 3)),
    list(
      size = rep(3L, 4),
      items = c("<a, a, a>", "<a, a, b>", "<a, b, b>", "<b, b, b>"),
      count = c(0L, 3L, 3L, 1L),
      outcome = c("infrequent", "result", "result", "infrequent"),
      pruned_by = rep(NA_character_, 4)
    )
  )
  expect_identical(as.data.frame(steps, table = "levels"), sequence_levels(found))
  expect_match(printed(steps), "Size 2: 4 candidates, 0 pruned, 3 frequent .* <b, a> 2 infrequent")

  steps <- trace_steps(spirit("N", trace = TRUE))
  expect_match(
    printed(steps),
    "automaton has 2 states.* <a, a, b, a> - pruned: <a, a, a> is infreq"
  )
  expect_identical(nrow(drawn(plot(steps))[[1]]), 19L)
  expect_identical(nrow(drawn(plot(steps, n = 1))[[1]]), 4L)
  expect_identical(sum(drawn(plot(steps, type = "levels"))[[1]]$count), 19)

  nothing <- trace_steps(mine_sequences(list(NULL), trace = TRUE))
  expect_match(printed(nothing), "Size 1: 0 candidates")
  expect_lode_error(plot(nothing), "no candidates")
  expect_lode_error(mine_sequences(list(1:200), trace = TRUE), "small data", "lode_error_limit")
})
