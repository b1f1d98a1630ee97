# The one way to the hypergraph partitioner.

# Splits the vertices 1 to `vertices` into parts so that the edges which span several weigh little.
# `pins` lists the vertices of all edges, one edge after another, and `lengths` has the number for
# each edge. Part i aims at the share `sizes[i] / sum(sizes)` of the vertices, gets at most
# `1 + imbalance` times that, rounded up, and is not empty. Returns each vertex's `part`, the weight
# of the `cut`, and the `capacity` of each part.
partition_hypergraph <- function(
  pins,
  lengths,
  vertices,
  sizes,
  weights = rep(1, length(lengths)),
  imbalance = 0.05,
  starts = NULL
) {
  imbalance <- check_number(imbalance, min = 0)
  starts <- check_count(
    starts %||% max(2, min(20, floor(1e5 / (length(pins) + vertices)))),
    max = 1e6,
    arg = "starts"
  )
  # A product that is whole but for rounding must not be rounded up.
  capacity <- ceiling((1 + imbalance) * vertices * sizes / sum(sizes) * (1 - 1e-13))
  capacity <- as.integer(pmin(capacity, vertices))
  found <- call_core(
    core_partition_hypergraph,
    vertices,
    c(0L, cumsum(as.integer(lengths))),
    as.integer(pins),
    as.double(weights),
    capacity,
    starts,
    draw_seed(),
    label = "Partitioning"
  )
  c(found, list(capacity = capacity, starts = starts))
}
