# `ours` and `peer` are the calls; their answers must be equal.
versus <- function(
  input,
  ours,
  name,
  peer,
  answer,
  peer_answer = answer,
  target = 2,
  within = NULL
) {
  list(
    target = target,
    within = within,
    input = input,
    lode = list(run = ours, answer = answer),
    peers = stats::setNames(list(list(run = peer, answer = peer_answer)), name)
  )
}

# Axes have no sign, and close eigenvalues leave them uncertain, so the first scores stand for all.
pca <- function(input, scale = FALSE, ...) {
  versus(
    input,
    function(x) lode::reduce_pca(x, scale = scale),
    "stats::prcomp",
    function(x) stats::prcomp(x, scale. = scale),
    function(fit) list(fit$sdev, abs(unname(fit$x[1:100, 1:2]))),
    ...
  )
}

two_samples <- function(n) function() list(x = rnorm(n), y = rnorm(n, 0.002))

statistic <- function(test) unname(test$statistic)

# One test for each pair of adjacent windows of 100 rows.
windows <- function(input, method, name, test) {
  versus(
    input,
    function(x) lode::detect_changes(x, method, 100),
    name,
    function(x) vapply(101:(nrow(x) - 99), function(t) test(x[t - 1:100, ], x[t + 0:99, ]), 1),
    function(fit) fit$statistic[!is.na(fit$statistic)],
    identity
  )
}

list(
  "pca 1e6 x 50" = pca(function() blobs(1e6, 50, 10, 3), target = 5),
  "pca 3e5 x 20, data frame, scaled" = pca(function() as.data.frame(blobs(3e5, 20, 5, 3)), TRUE),
  "pca 1500 x 500" = pca(function() blobs(1500, 500, 10, 3)),
  "pca 200 x 1e4" = pca(function() blobs(200, 1e4, 10, 3)),
  "pca 2e5 x 30, mixed units" = pca(function() blobs(2e5, 30, 5, 3) %*% diag(2^(1:30))),
  "small pca" = pca(function() iris[1:4], target = 1, within = 0.002),
  "correlation 5e5 x 50" = versus(
    function() blobs(5e5, 50, 10, 3),
    function(x) lode::describe_correlation(x)$correlation,
    "stats::cor",
    stats::cor,
    identity
  ),
  "summary 2e6 x 4" = versus(
    function() as.data.frame(blobs(2e6, 4, 5, 3)),
    lode::describe_data,
    "summary, sd, unique",
    function(x) vapply(x, function(v) c(summary(v), stats::sd(v), length(unique(v))), numeric(8)),
    function(fit) {
      unname(t(fit$columns[c("min", "q1", "median", "mean", "q3", "max", "sd", "distinct")]))
    },
    unname
  ),
  "histogram 1e7" = versus(
    function() runif(1e7),
    function(x) lode::describe_histogram(x, breaks = 0:32 / 32)$bars$count,
    "graphics::hist",
    function(x) graphics::hist(x, 0:32 / 32, plot = FALSE, fuzz = 0)$counts,
    identity
  ),
  "ks test 2 x 1e6" = versus(
    two_samples(1e6),
    function(input) lode::test_ks(input$x, input$y),
    "stats::ks.test",
    function(input) stats::ks.test(input$x, input$y),
    statistic
  ),
  "changes by KS, 1e4" = windows(
    function() matrix(rnorm(1e4)),
    "ks",
    "ks.test in a loop",
    function(a, b) {
      statistic(stats::ks.test(a, b, exact = FALSE))
    }
  ),
  "changes by T2, 1e4 x 5" = windows(
    function() matrix(rnorm(5e4), ncol = 5),
    "t2",
    "mahalanobis in a loop",
    function(a, b) {
      100 * stats::mahalanobis(colMeans(a), colMeans(b), stats::cov(a) + stats::cov(b))
    }
  )
)
