spelt <- function(...) strsplit(c(...), "")

one_distance <- function(...) as.vector(session_distances(...))

align_by_hand <- function(scores, gap) {
  h <- outer(0:nrow(scores), 0:ncol(scores), "+") * gap
  for (i in seq_len(nrow(scores))) {
    for (j in seq_len(ncol(scores))) {
      h[i + 1, j + 1] <- max(h[i, j] + scores[i, j], h[i, j + 1] + gap, h[i + 1, j] + gap)
    }
  }
  h[length(h)]
}

test_that("pages are generalised to their directories", {
  pages <- c("/a/x", "/a/b/c/d.html", "/a.html", "/a/", "/", "//a//y?to=/b/c", "/a/x")
  expect_equal(generalize_pages(pages), c("/a", "/a", "/", "/a", "/", "/a", "/a"))
  expect_equal(generalize_pages(factor(pages), 2)[1:3], c("/a", "/a/b", "/"))
  expect_equal(unique(generalize_pages(pages, 0)), "/")
  expect_equal(generalize_pages(character()), character())
  expect_equal(generalize_pages(c("B", "A"), categories = c(A = "x", B = "y")), c("y", "x"))
  session <- list(one = c("/a/x" = 10, "/a/y" = 20, "/b/z" = 10), two = c("/b/z" = 1))
  expect_equal(
    generalize_pages(session, merge = TRUE),
    list(one = c("/a" = 30, "/b" = 10), two = c("/b" = 1))
  )
  views <- data.frame(
    session = c(2, 1, 2, 2),
    path = c("/a/x", "/b/y", "/a/y", "/b/x"),
    dwell = 1:4
  )
  expect_equal(generalize_pages(views)$path, c("/a", "/b", "/a", "/b"))
  merged <- generalize_pages(views, merge = TRUE)
  expect_equal(paste(merged$session, merged$path, merged$dwell), c("1 /b 2", "2 /a 4", "2 /b 4"))

  expect_lode_error(generalize_pages(c("a", NA)), "missing pages, at 2")
  expect_lode_error(generalize_pages("C", categories = c(A = "x")), "lacks the pages \"C\"")
  expect_lode_error(generalize_pages("A", 1, categories = c(A = "x")), "either")
  expect_lode_error(generalize_pages("A", merge = TRUE), "needs sessions")
})

test_that("alignment by URL gives the worked example", {
  table <- page_similarity(c("/a/b/x", "/a/b/y", "/a", "/", "", "/c/b/x"))
  expect_equal(unname(table[1, ]), c(1, 5 / 6, 1 / 2, 0, 0, 0))
  expect_equal(table[4, 5], 1)
  sessions <- list(c("/a/b/x", "/c", "/d"), c("/a/b/y", "/d"))
  expect_equal(one_distance(sessions, "alignment"), 1 - 0.625)
  expect_equal(one_distance(sessions, "alignment", divisor = "longer"), 1 - 25 / 60)
})

test_that("similarity by content and usage gives the worked example", {
  content <- rbind(A = c(1, 1, 0), B = c(1, 0, 1))
  sessions <- spelt("AB", "A", "A", "AA")
  expect_equal(page_similarity(sessions, "content", content = content)["A", "B"], 0.5)
  expect_equal(page_similarity(sessions, "content")["A", "B"], 0.5)
  content <- data.frame(path = LETTERS[1:4], rbind(cbind(content, 0, 0), diag(5)[4:5, ]))
  expect_equal(one_distance(spelt("AC", "BDC"), "content", content = content, alpha = 1), 0.5)
  expect_lode_error(page_similarity(spelt("AZ"), "content", content = content), "pages \"Z\"")
  expect_lode_error(page_similarity(sessions, "content", alpha = 0.5), "which is missing")
  expect_lode_error(page_similarity(paste0("/", 1:5001)), "5,000 pages", "lode_error_limit")
})

test_that("sub-path vectors and their angle give the worked example", {
  sessions <- list(c(A = 1, B = 2, C = 3), c(A = 2, B = 2))
  features <- session_features(sessions)
  expect_equal(as.character(features$subpath[1:5]), c("A", "B", "C", "A > B", "B > C"))
  expect_equal(features$value, c(1, 2, 3, 3, 5, 2, 2, 4))
  expect_equal(one_distance(sessions, "path"), 1 - 18 / sqrt(48 * 24))
  expect_equal(one_distance(spelt("ABAC", "AB"), "path"), 1 - 4 / sqrt(27))
  expect_equal(one_distance(list(c(A = 0), c(A = 0), c(A = 1)), "path"), c(1, 1, 1))
  expect_equal(session_features(spelt("AAA"), 5)$value, c(3, 2, 1))

  views <- data.frame(visitor = "u", session = c(1, 1, 2, 2), path = c("A", "B", "A", "B"))
  expect_equal(session_features(views, by = "visitor")$value, c(2, 2, 2))
  expect_lode_error(session_features(sessions, by = "visitor"), "needs a data frame")
  expect_lode_error(session_features(views, value = "dwell"), "needs dwell times")
  expect_lode_error(session_features(list(c(A = 1), c(A = NA_real_))), "Session 2 has a missing")
})

test_that("the path angle is the cosine of vectors counted by hand", {
  set.seed(1)
  sessions <- random_timed_sessions(sample(9, 30, replace = TRUE), LETTERS[1:4])
  vector <- function(session) {
    runs <- subset(expand.grid(i = seq_along(session), j = seq_along(session)), (j - i) %in% 0:2)
    views <- Map(function(i, j) session[i:j], runs$i, runs$j)
    tapply(vapply(views, sum, 0), vapply(views, function(x) toString(names(x)), ""), sum)
  }
  angle <- function(a, b) 1 - sum(a * b[names(a)], na.rm = TRUE) / sqrt(sum(a^2) * sum(b^2))
  expect_equal(
    one_distance(sessions, "path", max_length = 3),
    pairwise_by_hand(lapply(sessions, vector), function(a, b) angle(c(a), c(b)))
  )
})

test_that("SAM gives the worked example, and equals adist() at any length", {
  expect_equal(one_distance(spelt("ABCD", "BACEF"), "sam"), 5)
  expect_equal(one_distance(spelt("ABCD", "BACEF"), "sam", reorder = 1), 4)
  expect_equal(one_distance(spelt("ABCD", "BACEF"), normalize = TRUE), 5 / 9)
  set.seed(2)
  for (pages in c(2, 26)) {
    sizes <- sample(c(1:35, 61:64, 93, 200))
    sessions <- lapply(sizes, function(size) sample(letters[1:pages], size, replace = TRUE))
    words <- vapply(sessions, paste, "", collapse = "")
    edits <- as.vector(stats::as.dist(utils::adist(words, costs = list(ins = 1, del = 1, sub = 2))))
    expect_identical(one_distance(sessions), edits)
    counts <- lapply(sessions, function(x) tabulate(match(x, letters), 26))
    unpaired <- pairwise_by_hand(counts, function(a, b) sum(abs(a - b)))
    expect_equal(
      one_distance(sessions, "sam", indel = 3, reorder = 0.5),
      3 * unpaired + 0.5 * (edits - unpaired) / 2
    )
  }
  long <- paste0("/", 1:20000)
  expect_equal(one_distance(list(long, long[-(5:9)], long[7])), c(5, 19999, 19996))
})

test_that("alignments equal the recurrence worked by hand", {
  set.seed(3)
  pages <- c("/", "/a", "/a/x", "/a/y", "/a/x/1", "/a/x/2", "/b/x", "/b/x/1")
  sessions <- lapply(c(1:6, 31:33, 70, 2, 9), function(size) sample(pages, size, replace = TRUE))
  urls <- page_similarity(pages)
  by_url <- function(a, b) {
    score <- align_by_hand(30 * urls[a, b, drop = FALSE] - 10, -10)
    1 - max(0, score) / (20 * min(length(a), length(b)))
  }
  expect_equal(one_distance(sessions, "alignment"), pairwise_by_hand(sessions, by_url))

  content <- matrix(runif(24), 8, dimnames = list(pages, NULL))
  cosines <- function(x) tcrossprod(x / sqrt(rowSums(x^2)))
  sigma <- 0.3 * cosines(content) + 0.7 * cosines(sapply(sessions, function(x) pages %in% x))
  by_content <- function(a, b) {
    1 - align_by_hand(sigma[a, b, drop = FALSE], 0) / max(length(a), length(b))
  }
  expect_equal(
    one_distance(sessions, "content", content = content, alpha = 0.3),
    pairwise_by_hand(sessions, by_content)
  )

  # So many pages get no table of similarities.
  crowded <- session_distances(c(sessions[1:6], list(paste0("/c/", 1:2500))), "alignment")
  expect_equal(
    as.vector(stats::as.dist(as.matrix(crowded)[1:6, 1:6])),
    pairwise_by_hand(sessions[1:6], by_url)
  )
})

test_that("the weighted LCS gives the worked example, and the best of all subsequences", {
  weighted <- function(...) 1 - one_distance(list(...), "weighted_lcs")
  expect_equal(weighted(c(A = 10, B = 20, C = 30), c(A = 20, D = 5, C = 15)), 0.5 * sqrt(7 / 12))
  expect_equal(weighted(c(A = 0, B = 0), c(A = 1, B = 1)), 1)
  expect_equal(weighted(c(A = 0, B = 2), c(A = 0, B = 1)), 0.75)
  expect_equal(weighted(c(A = 1), c(B = 1)), 0)
  concepts <- list(c("/a/x" = 1, "/a/y" = 2), c("/a/z" = 3))
  expect_equal(one_distance(concepts, "weighted_lcs", level = 1), 0)

  by_hand <- function(a, b) {
    for (size in rev(seq_len(min(length(a), length(b))))) {
      best <- c(0, 0)
      for (x in utils::combn(length(a), size, function(i) a[i], simplify = FALSE)) {
        for (y in utils::combn(length(b), size, function(i) b[i], simplify = FALSE)) {
          ratio <- identical(names(x), names(y)) * mean(pmin(x, y) / pmax(x, y))
          if (ratio > best[1]) best <- c(ratio, sqrt(sum(x) / sum(a) * sum(y) / sum(b)))
        }
      }
      if (best[1] > 0) break
    }
    1 - prod(best)
  }
  set.seed(4)
  sessions <- random_timed_sessions(rep(1:5, 3), LETTERS[1:3])
  expect_equal(one_distance(sessions, "weighted_lcs"), pairwise_by_hand(sessions, by_hand))
})

test_that("distances depend neither on the order of sessions, nor on repeats, nor on the machine", {
  set.seed(5)
  pages <- paste0("/", rep(1:3, 3), "/", 1:9)
  sizes <- c(sample(8, 600, replace = TRUE), 40, 70)
  sessions <- random_timed_sessions(sizes, pages, function(n) sample(2, n, replace = TRUE))
  picked <- c(1:20, sample(20, 80, replace = TRUE))
  for (method in c("lcs", "alignment", "content", "path", "weighted_lcs")) {
    square <- function(x) unname(as.matrix(session_distances(x, method)))
    expect_identical(square(rev(sessions[1:60])), square(sessions[1:60])[60:1, 60:1])
    if (method != "content") {
      expect_identical(square(sessions[picked]), square(sessions[1:20])[picked, picked])
    }
    expect_reproducible(function() session_distances(sessions, method))
  }
})

test_that("session_distances() keeps names and refuses what it cannot do", {
  expect_equal(labels(session_distances(list(a = "A", b = "B"))), c("a", "b"))
  expect_length(session_distances(list("A")), 0)
  expect_lode_error(session_distances(spelt("A", "B"), "edit"), "must be one of")
  expect_lode_error(session_distances(spelt("A", "B"), reorder = 1), "does not apply to .*lcs")
  expect_lode_error(session_distances(spelt("A", "B"), "sam", 1), "lacks a name")
  expect_lode_error(session_distances(spelt("A", "B"), "sam", indel = -1), "indel")
  expect_lode_error(session_distances(spelt("A", "B"), "weighted_lcs"), "needs dwell times")
  many <- data.frame(session = 1:70000, path = "A")
  expect_lode_error(session_distances(many), "cluster_sessions", "lode_error_limit")
})
