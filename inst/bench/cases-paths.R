# Sessions over `pages` pages, five to a directory.
sessions <- function(n, lengths, pages) {
  urls <- paste0("/", (seq_len(pages) - 1) %/% 5, "/", seq_len(pages))
  lapply(sample(lengths, n, replace = TRUE), function(size) sample(urls, size, replace = TRUE))
}

as_states <- function(x) {
  wide <- t(vapply(x, `[`, character(max(lengths(x))), seq_len(max(lengths(x)))))
  suppressWarnings(suppressMessages(TraMineR::seqdef(wide)))
}

seqdist <- function(...) suppressMessages(TraMineR::seqdist(..., full.matrix = FALSE))

lcs <- function(input, target = 20, within = NULL) {
  list(
    target = target,
    within = within,
    needs = "TraMineR",
    input = input,
    lode = list(answer = as.vector, run = lode::session_distances),
    peers = list(
      "TraMineR::seqdist" = list(
        prepare = as_states,
        answer = as.vector,
        run = function(x) seqdist(x, "LCS")
      )
    )
  )
}

# With these costs, optimal matching gives 10 (m + n) minus the score of the alignment.
optimal_matching <- list(
  prepare = function(x) {
    states <- as_states(x)
    costs <- 30 * (1 - lode::page_similarity(TraMineR::alphabet(states)))
    list(states = states, costs = unname(costs), sizes = lengths(x))
  },
  run = function(x) list(d = seqdist(x$states, "OM", indel = 20, sm = x$costs), sizes = x$sizes),
  answer = function(x) {
    pairs <- function(f) as.vector(stats::as.dist(outer(x$sizes, x$sizes, f)))
    1 - pmax(0, 10 * pairs("+") - as.vector(x$d)) / (20 * pairs(pmin))
  }
)

list(
  "LCS 3,000 of 5 to 30 pages" = lcs(function() sessions(3000, 5:30, 50)),
  "LCS 400 of 50 to 200 pages" = lcs(function() sessions(400, 50:200, 200)),
  "LCS 4,000 of 1 to 6 pages" = lcs(function() sessions(4000, 1:6, 20), target = 2),
  "URL alignment 2,000 of 5 to 30" = list(
    target = 2,
    needs = "TraMineR",
    input = function() sessions(2000, 5:30, 20),
    lode = list(answer = as.vector, run = function(x) lode::session_distances(x, "alignment")),
    peers = list("TraMineR::seqdist" = optimal_matching)
  ),
  "small LCS" = lcs(function() sessions(150, 2:10, 20), target = 1, within = 0.002)
)
