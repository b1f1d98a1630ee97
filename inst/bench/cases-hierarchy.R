# Without ties, the heights and a cut identify a hierarchy.
tree_answer <- function(tree) list(sort(tree$height), unname(stats::cutree(tree, 10)))

peer_method <- function(linkage) if (linkage == "ward") "ward.D2" else linkage

# fastcluster either takes parDist's matrix or, for some linkages, the points themselves.
from_points <- function(points, linkage, target = 2, within = NULL, matrix = TRUE) {
  peer <- if (matrix) {
    list(
      "parDist + fastcluster" = list(answer = tree_answer, run = function(x) {
        fastcluster::hclust(parallelDist::parDist(x), peer_method(linkage))
      })
    )
  } else {
    list(
      "hclust.vector" = list(answer = tree_answer, run = function(x) {
        fastcluster::hclust.vector(x, linkage)
      })
    )
  }
  list(
    target = target,
    within = within,
    needs = c("fastcluster", "parallelDist"),
    input = points,
    lode = list(answer = tree_answer, run = function(x) lode::cluster_hierarchical(x, linkage)),
    peers = peer
  )
}

from_dist <- function(points, linkage) {
  contender <- function(run) list(prepare = parallelDist::parDist, answer = tree_answer, run = run)
  list(
    target = 2,
    needs = c("fastcluster", "parallelDist"),
    input = points,
    lode = contender(function(distances) lode::cluster_hierarchical(distances, linkage)),
    peers = list(
      fastcluster = contender(function(distances) {
        fastcluster::hclust(distances, peer_method(linkage))
      })
    )
  )
}

# A cluster often has the diameter of its parent, so the cut is at a height, not at a number.
divisive <- function(points, target = 2) {
  answer <- function(tree) {
    tree <- stats::as.hclust(tree)
    list(tree$height, unname(stats::cutree(tree, h = 0.6 * max(tree$height))))
  }
  list(
    target = target,
    needs = "cluster",
    input = points,
    lode = list(answer = answer, run = function(x) lode::cluster_diana(x)),
    peers = list(
      "cluster::diana" = list(answer = answer, run = function(x) {
        cluster::diana(x, keep.diss = FALSE, keep.data = FALSE)
      })
    )
  )
}

headline <- function() blobs(1e4, 32, 10, 3)

list(
  "linkage average 1e4 x 32" = from_points(headline, "average", target = 4),
  "linkage ward 1e4 x 32" = from_points(headline, "ward", target = 4),
  "linkage single 1e4 x 32" = from_points(headline, "single", target = 4),
  "linkage average, dist of 1e4" = from_dist(headline, "average"),
  "linkage ward, dist of 1e4" = from_dist(headline, "ward"),
  "linkage single, dist of 1e4" = from_dist(headline, "single"),
  "linkage complete 3e3 x 200" = from_points(function() blobs(3e3, 200, 1, 1), "complete"),
  "linkage ward 2e4 x 2" = from_points(function() blobs(2e4, 2, 20, 1), "ward", matrix = FALSE),
  "linkage centroid 1e4 x 8" = from_points(
    function() blobs(1e4, 8, 1, 1),
    "centroid",
    matrix = FALSE
  ),
  "diana 2e3 x 32" = divisive(function() blobs(2e3, 32, 10, 3), target = 40),
  "diana 1e3 x 2" = divisive(function() blobs(1e3, 2, 20, 1)),
  "small linkage" = from_points(function() blobs(150, 4, 3, 1), "average", 1, within = 0.002)
)
