# Han and Kamber's nine baskets.
nine_baskets <- strsplit(c("125", "24", "23", "124", "13", "23", "13", "1235", "123"), "")

blobs <- function(n, d, k, sd) {
  centers <- matrix(runif(k * d, -10, 10), k)
  centers[sample.int(k, n, replace = TRUE), , drop = FALSE] + rnorm(n * d, sd = sd)
}

# A logical matrix whose rows are noisy copies of a few kinds of basket.
random_baskets <- function(rows, items, density, kinds = rows, noise = 0) {
  x <- matrix(runif(kinds * items) < rep(density, each = kinds), kinds)
  x <- x[sample.int(kinds, rows, replace = TRUE), , drop = FALSE]
  x <- xor(x, runif(length(x)) < noise)
  colnames(x) <- sprintf("i%03d", seq_len(items))
  x
}

public_data <- function(file) {
  path <- file.path(Sys.getenv("LODE_DATA"), file)
  testthat::skip_if_not(file.exists(path), "LODE_DATA does not hold the public data sets")
  path
}

groceries <- function() {
  testthat::skip_if_not_installed("arules")
  env <- new.env()
  utils::data("Groceries", package = "arules", envir = env)
  env$Groceries
}

# A temporary file of the given lines, in UTF-8.
text_file <- function(lines, end = "\n", env = parent.frame()) {
  path <- withr::local_tempfile(.local_envir = env)
  writeBin(charToRaw(enc2utf8(paste0(lines, end, collapse = ""))), path)
  path
}

# The objects of a family, as the first version that had them saved them.
saved_objects <- function(family) {
  files <- list.files(testthat::test_path("fixtures"), paste0("^format-[0-9]+-", family, "[.]rds$"))
  readRDS(testthat::test_path("fixtures", files[1]))$objects
}

clustering_sets <- c(
  "s1",
  "aggregation",
  "spiral",
  "chameleon_t4_8k",
  "birch1",
  "birch2",
  "pendigits"
)

clustering_set <- function(name) {
  file <- if (name == "pendigits") "pendigits.csv.gz" else paste0(name, ".data.gz")
  x <- as.matrix(read_points(public_data(file.path("clustering", file)))) + 0
  unname(if (name == "pendigits") x[1:4000, 1:16] else x)
}
