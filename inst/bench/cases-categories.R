# ROCK beside cba's, on mushrooms as a binary matrix. Both sides must find the same partition.
rock <- function(rows, k, theta, target = 2, within = NULL) {
  file <- "itemsets/mushroom.dat.gz"
  canonical <- function(labels) match(labels, unique(labels))
  list(
    target = target,
    within = within,
    needs = "cba",
    files = file,
    input = function() {
      sets <- as.list(lode::read_baskets(file.path(Sys.getenv("LODE_DATA"), file))[seq_len(rows)])
      items <- unique(unlist(sets))
      t(vapply(sets, function(set) as.double(items %in% set), double(length(items))))
    },
    lode = list(answer = function(fit) canonical(fit$cluster), run = function(x) {
      suppressWarnings(lode::cluster_rock(x, k, theta, min_size = 1))
    }),
    peers = list(
      "cba::rockCluster" = list(answer = function(fit) canonical(fit$cl), run = function(x) {
        utils::capture.output(fit <- cba::rockCluster(x, k, theta = theta))
        fit
      })
    )
  )
}

list(
  "rock 2000 mushrooms, theta 0.8" = rock(2000, 20, 0.8),
  "rock 2000 mushrooms, theta 0.5" = rock(2000, 3, 0.5),
  "small rock" = rock(150, 3, 0.6, target = 1, within = 0.002)
)
