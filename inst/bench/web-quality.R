# Scores the recommender and the prefetcher beside a most-popular baseline, on sessions that they
# have not seen. Run it with LODE_DATA set: Rscript inst/bench/web-quality.R
#
# NASA: the earliest 70% of the sessions train, and the rest test. Microsoft: a random 70% of the
# users train. Its file lists a user's areas without times, so the window is the first two listed,
# and there is nothing to prefetch. Every setting that is run is shown.

library(lode)
options(width = 120)
weblog <- function(name) file.path(Sys.getenv("LODE_DATA"), "weblogs", name)

read_microsoft <- function(path) {
  lines <- readLines(path)
  visits <- startsWith(lines, "V,")
  areas <- sub("^V,([0-9]+).*", "\\1", lines[visits])
  unname(split(areas, cumsum(startsWith(lines, "C,"))[visits]))
}

# The defaults, and settings that let the recommender answer more often. At ARHP's default support,
# too few of NASA's pages are in frequent sets to be divided.
recommenders <- list(
  "PACT, defaults" = list(profiles = list(k = 20), threshold = 0.5, top = Inf),
  "PACT, top 3" = list(profiles = list(k = 20, min_weight = 0.01), threshold = 0, top = 3),
  "ARHP, defaults" = list(profiles = list(k = 1, method = "arhp"), threshold = 0.5, top = Inf),
  "ARHP, top 3" = list(
    profiles = list(k = 4, method = "arhp", support = 0.005, min_weight = 0.01, min_fitness = 0),
    threshold = 0,
    top = 3
  )
)

score_recommenders <- function(title, parts) {
  for (name in names(recommenders)) {
    setting <- recommenders[[name]]
    set.seed(1)
    profiles <- do.call(usage_profiles, c(list(parts$train), setting$profiles))
    cat("\n", title, ": ", name, ", k = ", setting$profiles$k, "\n", sep = "")
    print(evaluate_recommender(profiles, parts$test, 2, setting$threshold, setting$top))
  }
}

nasa <- read_access_log(weblog("nasa_19950801_first20000.log.gz")) |>
  clean_log() |>
  sessionize() |>
  split_sessions()
score_recommenders("NASA", nasa)

cat("\nNASA: prefetching, defaults\n")
print(evaluate_prefetch(prefetch_model(nasa$train, cluster = TRUE), nasa$test), digits = 3)

set.seed(1)
users <- sample(read_microsoft(weblog("anonymous-msweb.data.gz")))
score_recommenders("Microsoft", split_sessions(users))
