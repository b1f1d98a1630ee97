# `shape` turns the normal scores into those of the case.
roc <- function(n, target = 2, share = 0.4, shape = stats::plogis, within = NULL) {
  list(
    target = target,
    within = within,
    needs = "pROC",
    input = function() {
      truth <- stats::rbinom(n, 1, share)
      list(truth = truth, score = shape(stats::rnorm(n) + truth))
    },
    lode = list(
      run = function(input) lode::evaluate_roc(input$truth, input$score, positive = 1),
      answer = function(fit) c(fit$auc, length(fit$tp))
    ),
    peers = list(
      "pROC::roc" = list(
        run = function(input) pROC::roc(input$truth, input$score, levels = 0:1, direction = "<"),
        answer = function(fit) c(as.double(fit$auc), length(fit$sensitivities))
      )
    )
  )
}

# Two labelings that agree on about half of the rows.
labelings <- function(n, k) {
  a <- sample.int(k, n, replace = TRUE)
  list(a = a, b = ifelse(stats::runif(n) < 0.5, a, sample.int(k, n, replace = TRUE)))
}

list(
  "roc 5e6" = roc(5e6, target = 15),
  "roc 5e6, tied scores" = roc(5e6, shape = function(score) round(stats::plogis(score), 2)),
  "roc 1e6, rare class" = roc(1e6, share = 0.001, shape = identity),
  "roc 150" = roc(150, target = 1, within = 0.002),
  "confusion 5e6, 10 classes" = list(
    target = 2,
    input = function() lapply(labelings(5e6, 10), factor),
    lode = list(
      run = function(input) lode::evaluate_classes(input$a, input$b),
      answer = function(fit) as.vector(fit$confusion)
    ),
    peers = list(table = list(run = function(input) table(input$a, input$b), answer = as.vector))
  ),
  "adjusted Rand 5e6, 100 clusters" = list(
    target = 2,
    needs = "mclust",
    input = function() labelings(5e6, 100),
    lode = list(
      run = function(input) lode::evaluate_agreement(input$a, input$b),
      answer = function(fit) fit$ari
    ),
    peers = list(
      "mclust" = list(
        run = function(input) mclust::adjustedRandIndex(input$a, input$b),
        answer = identity
      )
    )
  )
)
