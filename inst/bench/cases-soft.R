# 20 rounds of EM from the same random labels. mclust gets them as its matrix, untimed.
em <- function(points, k, model = "VVV", target = 2, form = identity) {
  covariance <- c(VVV = "full", EEE = "full", VVI = "diagonal")[[model]]
  list(
    target = target,
    needs = "mclust",
    input = function() {
      x <- points()
      list(x = form(x), labels = sample.int(k, nrow(x), replace = TRUE))
    },
    lode = list(
      answer = function(fit) list(fit$loglik, unname(fit$centers)),
      run = function(input) {
        suppressWarnings(
          lode::cluster_gmm(input$x, k, covariance, input$labels, 20, 0, shared = model == "EEE")
        )
      }
    ),
    peers = stats::setNames(
      nm = paste0("mclust::me", model),
      list(list(
        prepare = function(input) list(x = input$x, z = mclust::unmap(input$labels)),
        answer = function(fit) list(fit$loglik, unname(t(fit$parameters$mean))),
        run = function(input) {
          me <- getExportedValue("mclust", paste0("me", model))
          me(input$x, input$z, control = mclust::emControl(tol = 0, itmax = 20))
        }
      ))
    )
  )
}

# 20 rounds of fuzzy c-means from the same rows.
cmeans <- function(points, k, m = 2, target = 2, within = NULL) {
  answer <- function(fit) list(unname(fit$centers), unname(colSums(fit$membership)))
  list(
    target = target,
    within = within,
    needs = "e1071",
    input = function() {
      x <- points()
      list(x = x, centers = x[sample.int(nrow(x), k), , drop = FALSE])
    },
    lode = list(answer = answer, run = function(input) {
      suppressWarnings(lode::cluster_fuzzy(input$x, k, input$centers, 20, 0, fuzzifier = m))
    }),
    peers = list(
      "e1071::cmeans" = list(answer = answer, run = function(input) {
        e1071::cmeans(input$x, input$centers, 20, m = m, control = list(reltol = 1e-300))
      })
    )
  )
}

sizes <- function(labels) sort(tabulate(labels))

list(
  "gmm 1e5 x 8, k 10" = em(function() blobs(1e5, 8, 10, 3), 10, target = 30),
  "gmm 2e5 x 2, k 3, data frame" = em(function() blobs(2e5, 2, 3, 3), 3, form = as.data.frame),
  "gmm 5e3 x 50, k 4" = em(function() blobs(5e3, 50, 4, 20), 4),
  "gmm 3e4 x 20, k 8, diagonal" = em(function() blobs(3e4, 20, 8, 12), 8, "VVI"),
  "gmm 2e4 x 12, k 6, shared" = em(function() blobs(2e4, 12, 6, 8), 6, "EEE"),
  "fuzzy 1e5 x 8, k 10" = cmeans(function() blobs(1e5, 8, 10, 3), 10, target = 10),
  "fuzzy 2e5 x 2, k 3" = cmeans(function() blobs(2e5, 2, 3, 3), 3),
  "fuzzy 1e4 x 60, k 20, m 1.3" = cmeans(function() blobs(1e4, 60, 20, 8), 20, 1.3),
  "small fuzzy" = cmeans(function() as.matrix(iris[1:4]), 3, target = 1, within = 0.002),
  "small gmm" = list(
    target = 1,
    within = 0.002,
    needs = "mclust",
    input = function() iris[1:4],
    lode = list(
      answer = function(fit) sizes(fit$cluster),
      run = function(x) lode::cluster_gmm(x, 3)
    ),
    peers = list(
      "mclust::Mclust" = list(
        answer = function(fit) sizes(fit$classification),
        # Mclust() finds its own functions only on the search path.
        prepare = function(x) {
          suppressPackageStartupMessages(attachNamespace("mclust"))
          x
        },
        run = function(x) mclust::Mclust(x, 3, "VVV", verbose = FALSE)
      )
    )
  )
)
