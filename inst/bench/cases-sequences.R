# Sums that do not depend on the order of the patterns, but on the order within each. Items are
# numbers, and `patterns` are lists of elements.
checksums <- function(patterns, support) {
  marks <- vapply(
    patterns,
    function(pattern) {
      sum(sin(as.double(unlist(pattern))) * sqrt(rep(seq_along(pattern), lengths(pattern))))
    },
    1
  )
  list(length(patterns), sum(marks^2 * support))
}

# cspade() wants transactions that are numbered by sequence and time.
as_timed_transactions <- function(x) {
  events <- as.data.frame(x)
  events$sequence <- match(events$sequence, unique(events$sequence))
  opens <- !duplicated(events$sequence * (max(events$time) + 1) + events$time)
  long <- data.frame(id = cumsum(opens), item = events$item)
  transactions <- lode::as_arules(lode::as_baskets(long, format = "long"))
  arules::transactionInfo(transactions) <- data.frame(
    sequenceID = events$sequence[opens],
    eventID = as.integer(events$time[opens])
  )
  transactions
}

# cspade() stops at ten items and ten elements unless it is told otherwise.
mining <- function(input, support, max_gap = NULL, ...) {
  parameter <- c(list(support = support, maxsize = 100, maxlen = 100), maxgap = max_gap)
  list(
    input = input,
    needs = c("arules", "arulesSequences"),
    lode = list(
      run = function(x) lode::mine_sequences(x, support, max_gap = min(max_gap, Inf)),
      answer = function(found) checksums(as.list(found), found$support)
    ),
    peers = list(
      "cspade" = list(
        prepare = as_timed_transactions,
        run = function(x) arulesSequences::cspade(x, parameter),
        answer = function(found) checksums(methods::as(found, "list"), found@quality$support)
      )
    ),
    target = 5,
    group = "sequences",
    ...
  )
}

public <- function(name, ...) {
  file <- paste0("sequences/", name, ".spmf.gz")
  mining(
    function() lode::read_sequences(file.path(Sys.getenv("LODE_DATA"), file)),
    ...,
    files = file
  )
}

# Customers who come back several times, buy several items at once, and repeat them.
purchases <- function() {
  events <- 4e5
  lode::as_sequences(data.frame(
    id = sort(sample(2e4, events, replace = TRUE)),
    time = sample(8, events, replace = TRUE),
    item = sample(500, events, replace = TRUE, prob = 1 / (1:500 + 5))
  ))
}

list(
  "sequences kosarak 0.002" = public("kosarak_70k", 0.002),
  "sequences kosarak 0.0015" = public("kosarak_70k", 0.0015),
  "sequences kosarak 0.001 gap 2" = public("kosarak_70k", 0.001, max_gap = 2),
  "sequences sign 0.2" = public("sign", 0.2),
  "sequences sign 0.1" = public("sign", 0.1),
  "sequences sign 0.05 gap 3" = public("sign", 0.05, max_gap = 3),
  "sequences of itemsets 0.002" = mining(purchases, 0.002)
)
