# The peer is scikit-learn, in the Python that LODE_PYTHON names. Only its fit is timed.
script <- "
import sys, time
import numpy as np
from sklearn.cluster import Birch
x = np.ascontiguousarray(np.fromfile(sys.argv[1]).reshape(int(sys.argv[2]), -1).T)
model = Birch(threshold=float(sys.argv[3]), n_clusters=None)
start = time.perf_counter()
model.fit(x)
seconds = time.perf_counter() - start
np.append(seconds, model.labels_).tofile(sys.argv[4])
"

scikit_learn <- function(threshold) {
  list(
    prepare = function(x) {
      paths <- tempfile(c("script", "points", "result"))
      writeLines(script, paths[1])
      writeBin(as.vector(x), paths[2])
      list(arguments = c(paths[1:2], ncol(x), threshold, paths[3]), rows = nrow(x))
    },
    run = function(job) {
      stopifnot(system2(Sys.getenv("LODE_PYTHON"), shQuote(job$arguments)) == 0)
      readBin(job$arguments[5], "double", job$rows + 1)
    },
    seconds = function(result) result[1],
    answer = function(result) in_order(result[-1])
  )
}

in_order <- function(labels) match(labels, unique(labels))

# Both sides build the tree and give each row its nearest subcluster. scikit-learn has no merge
# refinement, so only without it are the subclusters the same.
birch <- function(points, threshold, target = 2, within = NULL) {
  list(
    target = target,
    within = within,
    variables = "LODE_PYTHON",
    input = points,
    lode = list(
      answer = function(fit) in_order(fit$cluster),
      run = function(x) lode::cluster_birch(x, threshold = threshold, refine = FALSE)
    ),
    peers = list("scikit-learn" = scikit_learn(threshold))
  )
}

list(
  "birch 1e5 x 16, threshold 14" = birch(function() blobs(1e5, 16, 50, 3), 14, target = 10),
  "birch 5e4 x 2, threshold 0.2" = birch(function() blobs(5e4, 2, 20, 1), 0.2),
  "birch 2e4 x 200, threshold 50" = birch(function() blobs(2e4, 200, 30, 3), 50),
  "birch 1e4 x 8, threshold 2" = birch(function() blobs(1e4, 8, 20, 2), 2),
  "small birch" = birch(function() blobs(150, 4, 3, 1), 1, target = 1, within = 0.002)
)
