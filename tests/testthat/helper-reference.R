# The methods straight from their definitions, with no thought for speed.

reference_costs <- function(x, centers, metric) {
  costs <- matrix(0, nrow(x), nrow(centers))
  for (j in seq_len(ncol(x))) {
    differences <- outer(x[, j], centers[, j], "-")
    costs <- costs + if (metric == "euclidean") differences^2 else abs(differences)
  }
  costs
}

reference_nearest <- function(x, centers, metric) {
  max.col(-reference_costs(x, centers, metric), "first")
}

reference_lloyd <- function(x, centers, metric, rounds) {
  middle <- if (metric == "euclidean") function(values) sum(values) / length(values) else median
  k <- nrow(centers)
  update <- function() {
    for (j in seq_len(ncol(x))) {
      centers[sort(unique(labels)), j] <- tapply(x[, j], labels, middle)
    }
    centers
  }
  labels <- NULL
  for (round in seq_len(rounds)) {
    before <- labels
    labels <- reference_nearest(x, centers, metric)
    if (identical(labels, before)) {
      break
    }
    centers <- update()
    for (empty in setdiff(seq_len(k), labels)) {
      own <- reference_costs(x, centers, metric)[cbind(seq_along(labels), labels)]
      labels[which.max(own)] <- empty
      centers <- update()
    }
  }
  list(cluster = labels, centers = unname(centers), iter = round)
}

set_text <- function(items) paste0("{", paste(items, collapse = ", "), "}")

# The frequent sets of a logical matrix with sorted column names, and which are closed or maximal.
reference_itemsets <- function(x, min_count) {
  found <- list()
  grow <- function(items, rows) {
    counts <- colSums(x[rows, , drop = FALSE])
    counts[items] <- 0
    if (length(items) > 0) {
      found[[length(found) + 1]] <<- list(
        items = set_text(colnames(x)[items]),
        count = length(rows),
        size = length(items),
        closed = all(counts < length(rows)),
        maximal = all(counts < min_count),
        frequent = TRUE
      )
    }
    for (item in which(counts >= min_count & seq_along(counts) > max(items, 0))) {
      grow(c(items, item), rows[x[rows, item]])
    }
  }
  grow(integer(), seq_len(nrow(x)))
  fields <- list(items = "", count = 1L, size = 1L, closed = NA, maximal = NA, frequent = NA)
  as.data.frame(Map(function(name, type) vapply(found, `[[`, type, name), names(fields), fields))
}

# Every way to put each item on the left, on the right or nowhere.
reference_rules <- function(x, min_count) {
  places <- as.matrix(expand.grid(rep(list(0:2), ncol(x))))
  places <- places[rowSums(places == 2) > 0, , drop = FALSE]
  count <- function(chosen) colSums(x %*% t(chosen) == rep(rowSums(chosen), each = nrow(x)))
  sides <- function(place) {
    apply(places == place, 1, function(row) colnames(x)[row], simplify = FALSE)
  }
  rules <- data.frame(
    count = count(places > 0),
    left = count(places == 1),
    right = count(places == 2)
  )
  rules$lhs <- sides(1)
  rules$rhs <- sides(2)
  rules$items <- paste(vapply(rules$lhs, set_text, ""), vapply(rules$rhs, set_text, ""))
  rules[rules$count >= min_count, ]
}

# Patterns as a named vector of counts, in a fixed order.
counts_of <- function(x) {
  text <- if (inherits(x, "lode_rules")) paste(x$lhs, x$rhs) else x$items
  stats::setNames(as.integer(x$count), text)[order(text, method = "radix")]
}

expect_lloyd <- function(x, centers, metric, rounds) {
  expected <- reference_lloyd(x, centers, metric, rounds)
  fit <- suppressWarnings(cluster_kmeans(x, centers = centers, metric = metric, max_iter = rounds))
  testthat::expect_identical(fit$cluster, expected$cluster)
  testthat::expect_equal(unname(fit$centers), expected$centers)
  testthat::expect_identical(fit$iter, expected$iter)
}

expect_definition <- function(x, min_count, max_size = Inf) {
  expected <- reference_itemsets(x, min_count)
  for (target in c("frequent", "closed", "maximal")) {
    found <- mine_itemsets(x, min_count = min_count, target = target, max_size = max_size)
    wanted <- expected[expected[[target]] & expected$size <= max_size, ]
    testthat::expect_identical(counts_of(found), counts_of(wanted))
  }
}
