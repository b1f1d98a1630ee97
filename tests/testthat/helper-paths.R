# Sessions of dwell times, named by page.
random_timed_sessions <- function(sizes, pages, dwell = stats::rexp) {
  lapply(sizes, function(size) stats::setNames(dwell(size), sample(pages, size, replace = TRUE)))
}

# Groups of sessions that keep to a section each, and mostly to the order of its pages.
sectioned_sessions <- function(groups) {
  lapply(groups, function(group) {
    pages <- paste0("/s", group, "/p", sort(sample(8, sample(5:7, 1))))
    stats::setNames(stats::runif(length(pages), 20, 30), pages)
  })
}

pairwise_by_hand <- function(x, distance) {
  as.vector(utils::combn(length(x), 2, function(pair) distance(x[[pair[1]]], x[[pair[2]]])))
}
