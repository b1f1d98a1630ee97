distances <- function(points, metric = "euclidean", peer = metric, target = 2, within = NULL) {
  answer <- function(d) c(sum(d), d[seq(1, length(d), length.out = 1000)])
  list(
    target = target,
    within = within,
    needs = "parallelDist",
    input = points,
    lode = list(answer = answer, run = function(x) lode::distance_matrix(x, metric)),
    peers = list(parDist = list(answer = answer, run = function(x) parallelDist::parDist(x, peer)))
  )
}

# The peers count a row among its own neighbours.
nearest <- function(points, k, target = 2, within = NULL, peers = "nabor") {
  searches <- list(
    nabor = list(
      run = function(x) nabor::knn(x, k = k + 1),
      answer = function(found) found$nn.dists[, -1, drop = FALSE]
    ),
    dbscan = list(
      run = function(x) dbscan::kNN(x, k),
      answer = function(found) unname(found$dist)
    )
  )
  list(
    target = target,
    within = within,
    needs = peers,
    input = points,
    lode = list(
      run = function(x) lode::find_nearest(x, k = k),
      answer = function(found) unname(found$distance)
    ),
    peers = searches[peers]
  )
}

beside_dbscan <- function(points, ours, theirs, answer, target, within = NULL, peer = answer) {
  list(
    target = target,
    within = within,
    needs = "dbscan",
    input = points,
    lode = list(run = ours, answer = answer),
    peers = list(dbscan = list(run = theirs, answer = peer))
  )
}

density <- function(points, eps, target = 2, ...) {
  ours <- function(x) lode::cluster_dbscan(x, eps, 10)
  theirs <- function(x) dbscan::dbscan(x, eps, 10)
  beside_dbscan(points, ours, theirs, function(fit) unname(fit$cluster), target, ...)
}

optics <- function(points, eps, target = 2) {
  ours <- function(x) lode::cluster_optics(x, eps, 10)
  theirs <- function(x) dbscan::optics(x, eps, 10)
  answer <- function(fit) fit$core_distance
  beside_dbscan(points, ours, theirs, answer, target, peer = function(fit) fit$coredist)
}

lof <- function(points, k, target = 2) {
  ours <- function(x) lode::outliers_lof(x, k)
  theirs <- function(x) dbscan::lof(x, k + 1)
  beside_dbscan(points, ours, theirs, function(fit) fit$score, target, peer = identity)
}

uniform <- function(n, d) matrix(stats::runif(n * d), n)
flowers <- function() as.matrix(iris[1:4])

list(
  "distances 1e4 x 32" = distances(function() blobs(1e4, 32, 10, 3), target = 8),
  "distances 1e4 x 2, manhattan" = distances(function() uniform(1e4, 2), "manhattan"),
  "distances 2e3 x 500, cosine" = distances(function() uniform(2e3, 500), "cosine"),
  "distances 4e3 x 100, jaccard" = distances(
    function() round(uniform(4e3, 100)),
    "jaccard",
    "binary"
  ),
  "nearest 5e4 x 8" = nearest(function() blobs(5e4, 8, 20, 1), 10, target = 4),
  "nearest 5e5 x 3" = nearest(function() blobs(5e5, 3, 20, 1), 10, target = 4),
  "nearest 1e6 x 2 uniform, k 1" = nearest(function() uniform(1e6, 2), 1),
  "nearest 5e4 x 5 uniform, k 100" = nearest(function() uniform(5e4, 5), 100),
  "nearest 5e3 x 200" = nearest(function() blobs(5e3, 200, 1, 1), 10, peers = c("nabor", "dbscan")),
  "dbscan 5e5 x 2" = density(function() blobs(5e5, 2, 20, 0.5), 0.05, target = 10),
  "dbscan 5e4 x 8" = density(function() blobs(5e4, 8, 20, 1), 2, target = 8),
  "dbscan 3e5 x 3 uniform" = density(function() uniform(3e5, 3), 0.018),
  "dbscan 1e4 x 50" = density(function() blobs(1e4, 50, 10, 1), 8),
  "optics 5e4 x 2" = optics(function() blobs(5e4, 2, 20, 0.5), 0.3, target = 4),
  "optics 6e3 x 10, any eps" = optics(function() blobs(6e3, 10, 5, 2), 1e3),
  "optics 1e5 x 3 uniform" = optics(function() uniform(1e5, 3), 0.035),
  "lof 5e4 x 8" = lof(function() blobs(5e4, 8, 20, 1), 10, target = 12),
  "lof 2e5 x 2 uniform, k 30" = lof(function() uniform(2e5, 2), 30),
  "small distances" = distances(flowers, target = 1, within = 0.002),
  "small nearest" = nearest(flowers, 5, target = 1, within = 0.002),
  "small dbscan" = density(flowers, 0.55, target = 1, within = 0.002)
)
