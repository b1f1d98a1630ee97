# Data for the benchmark cases.

# n rows around k centres that are uniform on [-10, 10]^d, with normal noise.
blobs <- function(n, d, k, sd) {
  centers <- matrix(stats::runif(k * d, -10, 10), k)
  centers[sample.int(k, n, replace = TRUE), , drop = FALSE] + stats::rnorm(n * d, sd = sd)
}

data_path <- function(file) file.path(Sys.getenv("LODE_DATA"), file)
