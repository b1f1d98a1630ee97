# Times lode beside its peers, checks that the answers agree, and reports time and peak memory.
#
#   Rscript inst/bench/run.R             every case
#   Rscript inst/bench/run.R kmeans read the cases whose name contains one of the words
#   Rscript inst/bench/run.R --list      the names
#
# LODE_DATA names the folder of public data sets; cases that need it are skipped without it.
# The exit status is 1 if any answer differs from its peer's.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE)))
source(file.path(folder, "harness.R"))
cases <- load_cases(folder)

words <- commandArgs(trailingOnly = TRUE)
if (identical(words, "--list")) {
  writeLines(names(cases))
  quit()
}
if (length(words) > 0) {
  cases <- cases[grepl(paste(words, collapse = "|"), names(cases))]
}
if (length(cases) == 0) {
  stop("No case matches. See the names with --list.", call. = FALSE)
}

print_machine()
results <- do.call(
  rbind,
  lapply(names(cases), function(name) run_case(folder, name, cases[[name]]))
)
print_groups(results)
quit(status = as.integer(!all(results$agree)))
