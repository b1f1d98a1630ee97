medoid_cost <- function(d, medoids) sum(do.call(pmin, lapply(medoids, function(m) d[, m])))

# The cost after each swap of a medoid (row) with another row (column).
swap_costs <- function(d, medoids) {
  others <- setdiff(seq_len(nrow(d)), medoids)
  outer(
    seq_along(medoids),
    others,
    Vectorize(function(m, row) {
      medoid_cost(d, replace(medoids, m, row))
    })
  )
}

# Clusters that are normal in their own `sizes[i]` columns and uniform in the others, and a share
# of uniform `noise`, labelled 0.
planted_subspaces <- function(n, d, sizes, noise = 0, weights = rep(1, length(sizes))) {
  k <- length(sizes)
  x <- matrix(runif(n * d, 0, 100), n)
  cluster <- sample(0:k, n, TRUE, c(noise, (1 - noise) * weights / sum(weights)))
  dimensions <- lapply(sizes, function(size) sort(sample.int(d, size)))
  for (i in seq_len(k)) {
    for (j in dimensions[[i]]) {
      x[cluster == i, j] <- rnorm(sum(cluster == i), runif(1, 0, 100), runif(1, 2, 4))
    }
  }
  list(x = x, cluster = cluster, dimensions = dimensions)
}
