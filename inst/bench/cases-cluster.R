# 20 rounds of Lloyd's algorithm from the same rows: both sides must end with the same clusters.
lloyd <- function(points, k, target = 2, files = NULL, form = identity) {
  answer <- function(fit) list(unname(fit$cluster), unname(fit$centers), fit$tot.withinss)
  list(
    target = target,
    files = files,
    input = function() {
      x <- points()
      list(x = form(x), centers = x[sample.int(nrow(x), k), , drop = FALSE])
    },
    lode = list(answer = answer, run = function(input) {
      suppressWarnings(lode::cluster_kmeans(input$x, centers = input$centers, max_iter = 20))
    }),
    peers = list(
      "stats::kmeans" = list(answer = answer, run = function(input) {
        suppressWarnings(stats::kmeans(input$x, input$centers, 20, algorithm = "Lloyd"))
      })
    )
  )
}

public <- function(file, k, columns) {
  path <- file.path(Sys.getenv("LODE_DATA"), file)
  lloyd(function() as.matrix(lode::read_points(path)[columns]) + 0, k, files = file)
}

silhouette <- function(points, k, target = 2, within = NULL) {
  answer <- function(widths) unname(unclass(widths)[, 1:3])
  list(
    target = target,
    within = within,
    needs = c("cluster", "parallelDist"),
    input = function() {
      x <- points()
      list(x = x, cluster = lode::cluster_kmeans(x, k)$cluster)
    },
    lode = list(answer = answer, run = function(input) {
      lode::evaluate_silhouette(input$x, input$cluster)
    }),
    peers = list(
      "parDist + silhouette" = list(answer = answer, run = function(input) {
        cluster::silhouette(input$cluster, parallelDist::parDist(input$x))
      })
    )
  )
}

cost <- function(fit) fit$tot.withinss

list(
  "kmeans 5e5 x 16, k 50" = lloyd(function() blobs(5e5, 16, 50, 3), 50, target = 25),
  "kmeans 5e5 x 16, data frame" = lloyd(function() blobs(5e5, 16, 50, 3), 50, form = as.data.frame),
  "kmeans 2e6 x 2, k 3" = lloyd(function() blobs(2e6, 2, 3, 4), 3),
  "kmeans 2e4 x 300, k 20" = lloyd(function() blobs(2e4, 300, 5, 20), 20),
  "kmeans 1e5 x 8 uniform, k 500" = lloyd(function() matrix(runif(8e5), 1e5), 500),
  "kmeans birch1, k 100" = public("clustering/birch1.data.gz", 100, 1:2),
  "kmeans pendigits, k 10" = public("clustering/pendigits.csv.gz", 10, 1:16),
  "silhouette 1e4 x 32, k 10" = silhouette(function() blobs(1e4, 32, 10, 3), 10, target = 15),
  "silhouette 8e3 x 2, k 200" = silhouette(function() blobs(8e3, 2, 20, 1), 200),
  "small silhouette" = silhouette(function() as.matrix(iris[1:4]), 3, target = 1, within = 0.002),
  "small kmeans" = list(
    target = 1,
    within = 0.002,
    input = function() iris[1:4],
    lode = list(answer = cost, run = function(x) lode::cluster_kmeans(x, 3)),
    peers = list(
      "kmeans, 10 starts" = list(answer = cost, run = function(x) stats::kmeans(x, 3, nstart = 10))
    )
  )
)
