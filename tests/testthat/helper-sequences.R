# Sequence mining by its definitions. A pattern is a list of sorted character vectors.

four_sequences <- strsplit(c("abab", "aabb", "babab", "acb"), "")

spirit <- function(relaxation, ...) {
  mine_sequences(four_sequences, min_count = 2, pattern = "(a b)*", relaxation = relaxation, ...)
}

pattern_text <- function(pattern) {
  parts <- vapply(pattern, toString, "")
  parts <- ifelse(lengths(pattern) > 1, paste0("{", parts, "}"), parts)
  paste0("<", paste(parts, collapse = ", "), ">")
}

# An event table in which every sequence has an event. `crowding` is the chance that an event has
# the time of the one before.
random_events <- function(sequences, longest, items, crowding = 0) {
  sizes <- sample(longest, sequences, replace = TRUE)
  steps <- sample(3, sum(sizes), replace = TRUE) * (runif(sum(sizes)) >= crowding)
  id <- rep(seq_len(sequences), sizes)
  item <- sample(letters[seq_len(items)], sum(sizes), replace = TRUE)
  data.frame(id = id, time = ave(steps, id, FUN = cumsum), item = item)
}

# Every pattern in one sequence, named by its text: each choice of events is tried.
reference_subsequences <- function(time, item, min_gap = 0, max_gap = Inf, max_span = Inf) {
  order <- order(time, item)
  order <- order[!duplicated(paste(time, item)[order])]
  patterns <- lapply(seq_len(2^length(order) - 1), function(bits) {
    chosen <- order[bitwAnd(bits, 2^(seq_along(order) - 1)) > 0]
    times <- unique(time[chosen])
    gaps <- times[-1] - times[-length(times)]
    if (all(gaps >= min_gap, gaps <= max_gap, sum(gaps) <= max_span)) {
      lapply(times, function(t) item[chosen][time[chosen] == t])
    }
  })
  patterns <- unique(patterns[lengths(patterns) > 0])
  stats::setNames(patterns, vapply(patterns, pattern_text, ""))
}

# The frequent `patterns` and their `counts`, both named by their text.
reference_sequences <- function(events, min_count, ...) {
  held <- lapply(split(events, events$id), function(one) {
    reference_subsequences(one$time, one$item, ...)
  })
  held <- do.call(c, unname(held))
  counts <- c(table(names(held)))
  counts <- counts[counts >= min_count]
  list(patterns = held[names(counts)], counts = counts)
}

parts_of <- function(pattern, ...) {
  parts <- reference_subsequences(rep(seq_along(pattern), lengths(pattern)), unlist(pattern), ...)
  parts[names(parts) != pattern_text(pattern)]
}

reference_target <- function(reference, target) {
  counts <- reference$counts
  subsumed <- lapply(if (target != "frequent") names(counts), function(name) {
    parts <- intersect(names(parts_of(reference$patterns[[name]])), names(counts))
    if (target == "closed") parts[counts[parts] == counts[[name]]] else parts
  })
  counts[!names(counts) %in% unlist(subsumed)]
}

expect_sequences <- function(found, counts) {
  testthat::expect_identical(
    sort(paste(found$items, found$count)),
    sort(paste(names(counts), counts))
  )
}

random_limits <- function() {
  list(
    min_gap = sample(c(0, 0, 2), 1),
    max_gap = sample(c(Inf, Inf, 2, 3, 4), 1),
    max_span = sample(c(Inf, Inf, 3, 6), 1)
  )
}

# A random expression over a to c, as lode's `text` and as a `regex` for base R that reads patterns
# written like "ab;c;".
random_expression <- function(depth, itemsets = FALSE) {
  if (depth == 0) {
    text <- c("a", "b", "c", "'a'", ".", "[a c]", "[^a]", "{b a}")
    regex <- c("a;", "b;", "c;", "a;", "[a-z]+;", "[ac];", "[b-z];", "ab;")
    chosen <- sample(7 + itemsets, 1)
    return(c(text = text[chosen], regex = regex[chosen]))
  }
  one <- random_expression(depth - 1, itemsets)
  other <- random_expression(sample(depth, 1) - 1, itemsets)
  both <- switch(
    sample(4, 1),
    paste0("(", one, "|", other, ")"),
    paste0("(", one, ")", sample(c("*", "+", "?", "{2}", "{0,2}", "{2,}"), 1)),
    paste0(one, c(" ", ""), other),
    paste0("(", one, ")*", c(" ", ""), other)
  )
  stats::setNames(both, names(one))
}

matches_regex <- function(patterns, regex) {
  flat <- vapply(
    patterns,
    function(x) paste0(lapply(x, paste, collapse = ""), ";", collapse = ""),
    ""
  )
  grepl(paste0("^(", regex, ")$"), flat, perl = TRUE)
}
