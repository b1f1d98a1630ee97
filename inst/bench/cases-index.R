# Loading an index and querying it, beside peers that build a kd-tree for the same queries.
with_queries <- function(points, queries) {
  function() {
    x <- points()
    list(
      x = x,
      query = x[sample.int(nrow(x), queries), ] + stats::rnorm(queries * ncol(x), sd = 0.01)
    )
  }
}

nearest <- function(type, points, queries, k = 10, target = 2, within = NULL) {
  list(
    target = target,
    within = within,
    needs = "dbscan",
    input = with_queries(points, queries),
    lode = list(answer = function(found) unname(found$distance), run = function(input) {
      lode::find_nearest(lode::spatial_index(input$x, type), input$query, k)
    }),
    peers = list(
      "dbscan::kNN" = list(answer = function(found) unname(found$dist), run = function(input) {
        dbscan::kNN(input$x, k, query = input$query)
      })
    )
  )
}

within_radius <- function(type, points, queries, radius) {
  list(
    target = 2,
    needs = "dbscan",
    input = with_queries(points, queries),
    lode = list(answer = function(found) unname(found$index), run = function(input) {
      lode::find_within(lode::spatial_index(input$x, type), input$query, radius)
    }),
    peers = list(
      "dbscan::frNN" = list(answer = function(found) unname(found$id), run = function(input) {
        dbscan::frNN(input$x, radius, query = input$query)
      })
    )
  )
}

list(
  "index kd, load 1e6 x 2" = nearest("kd", function() blobs(1e6, 2, 20, 1), 10),
  "index kd, 1e5 in 5e5 x 3" = nearest("kd", function() blobs(5e5, 3, 20, 1), 1e5),
  "index rtree, 2e4 in 5e4 x 8" = nearest("rtree", function() blobs(5e4, 8, 20, 1), 2e4),
  "index kdb, radius, 2e5 x 2" = within_radius("kdb", function() blobs(2e5, 2, 20, 1), 3e4, 0.08),
  "small index" = nearest("kd", function() as.matrix(iris[1:4]), 150, target = 1, within = 0.002)
)
