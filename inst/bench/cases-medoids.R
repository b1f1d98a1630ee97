# Both sides must reach the same cost, which they do where the clusters are clear.
medoids <- function(
  points,
  k,
  target = 2,
  within = NULL,
  form = stats::dist,
  variant = "faster",
  algorithm = "auto"
) {
  list(
    target = target,
    within = within,
    needs = "cluster",
    input = function() form(points()),
    lode = list(
      answer = function(fit) fit$cost,
      run = function(x) lode::cluster_medoids(x, k, algorithm)
    ),
    peers = list(
      "cluster::pam" = list(
        answer = function(fit) fit$objective[["swap"]] * length(fit$clustering),
        run = function(x) cluster::pam(x, k, variant = variant)
      )
    )
  )
}

rows_of_blobs <- function() blobs(1e4, 32, 10, 3)[1:5000, ]

list(
  "medoids dist 5e3, k 10" = medoids(rows_of_blobs, 10, target = 10),
  "medoids 4e3 x 32, k 10" = medoids(function() blobs(4e3, 32, 10, 3), 10, form = identity),
  "medoids dist 3e3, k 100" = medoids(function() blobs(3e3, 16, 100, 1), 100),
  "medoids 4e3 x 2, k 3" = medoids(function() blobs(4e3, 2, 3, 1), 3, form = as.data.frame),
  "medoids PAM dist 1,500, k 10" = medoids(
    function() blobs(1500, 4, 20, 3),
    10,
    variant = "original",
    algorithm = "pam"
  ),
  # On iris, the "faster" variant can stop at a higher cost.
  "small medoids" = medoids(
    function() iris[1:4],
    3,
    target = 1,
    within = 0.002,
    form = identity,
    variant = "original"
  )
)
