# Installs lode and what its tests need, then runs them. From the package's root:
#   Rscript tools/test.R          all tests
#   Rscript tools/test.R kmeans   the files whose name matches

source("tools/install.R")
install_lode(".")
install_missing(".", "Suggests", except = c("knitr", "rmarkdown"))

Sys.setenv(NOT_CRAN = "true")
filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0) filter[1],
  reporter = "summary",
  package = "lode",
  load_package = "installed",
  stop_on_failure = FALSE
))
failed <- sum(results$failed) + sum(results$error) + sum(results$warning)
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(results$passed),
  failed,
  sum(results$skipped)
))
quit(status = as.integer(failed > 0))
