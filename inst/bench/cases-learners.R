# Rows around `classes` centres, and `nominal` factors that lean towards the class.
labelled_rows <- function(n, d, classes, sd, nominal = 0) {
  y <- sample.int(classes, n, replace = TRUE)
  centers <- matrix(stats::runif(classes * d, -10, 10), classes)
  data <- as.data.frame(centers[y, , drop = FALSE] + stats::rnorm(n * d, sd = sd))
  for (j in seq_len(nominal)) {
    data[[paste0("f", j)]] <- factor(letters[(y * j + stats::rgeom(n, 0.2)) %% 6 + 1])
  }
  data$y <- factor(y)
  data
}

# Fit and prediction. class::knn() lets rows within 0.01% of the k-th squared distance vote too, and
# breaks tied votes at random. So predictions are compared where the sixth row is `clear` of that.
knn <- function(n, queries, d, sd, target = 10, within = NULL) {
  answer <- function(result) as.character(result$class)[result$clear]
  list(
    target = target,
    within = within,
    needs = "class",
    input = function() {
      data <- labelled_rows(n + queries, d, 2, sd)
      input <- list(train = data[seq_len(n), ], new = data[-seq_len(n), ])
      far <- lode::find_nearest(input$train[seq_len(d)], input$new[seq_len(d)], 6)$distance
      c(input, list(clear = far[, 6]^2 > 1.0002 * far[, 5]^2))
    },
    lode = list(answer = answer, run = function(input) {
      fit <- lode::classify_knn(y ~ ., input$train, 5)
      list(class = stats::predict(fit, input$new), clear = input$clear)
    }),
    peers = list(
      "class::knn" = list(answer = answer, run = function(input) {
        class <- class::knn(input$train[seq_len(d)], input$new[seq_len(d)], input$train$y, 5)
        list(class = class, clear = input$clear)
      })
    )
  )
}

logistic <- function(..., within = NULL) {
  answer <- function(p) round(mean(p^2), 6)
  list(
    target = 2,
    within = within,
    input = function() labelled_rows(..., classes = 2),
    lode = list(answer = answer, run = function(data) {
      stats::predict(lode::classify_linear(y ~ ., data), data, type = "prob")[, 2]
    }),
    peers = list(
      "stats::glm" = list(answer = answer, run = function(data) {
        stats::predict(stats::glm(y ~ ., stats::binomial, data), data, type = "response")
      })
    )
  )
}

# e1071 predicts row by row in R, so the fit is also timed with only a few `queries`.
bayes <- function(..., queries = Inf, within = NULL) {
  first <- function(data) if (queries < nrow(data)) data[seq_len(queries), ] else data
  list(
    target = 2,
    within = within,
    needs = "e1071",
    input = function() labelled_rows(...),
    lode = list(answer = unname, run = function(data) {
      stats::predict(lode::classify_bayes(y ~ ., data, 1), first(data), type = "prob")
    }),
    peers = list(
      "e1071::naiveBayes" = list(answer = unname, run = function(data) {
        stats::predict(e1071::naiveBayes(data[-ncol(data)], data$y, 1), first(data), type = "raw")
      })
    )
  )
}

list(
  "kNN 1e5 x 3, 1e4 new" = knn(1e5, 1e4, 3, 8),
  "kNN 3e4 x 12, 1e4 new" = knn(3e4, 1e4, 12, 15),
  "kNN 1e4 x 100, 3000 new" = knn(1e4, 3000, 100, 40),
  "kNN 150 x 4, 150 new" = knn(150, 150, 4, 3, target = 1, within = 0.002),
  "logistic 5e5 x 20" = logistic(5e5, 20, sd = 20),
  "logistic 2e4 x 200" = logistic(2e4, 200, sd = 60),
  "logistic 2e5 x 3, 6 factors" = logistic(2e5, 3, sd = 10, nominal = 6),
  "logistic 150 x 4" = logistic(150, 4, sd = 15, within = 0.002),
  "Bayes 2e4 x 10, 5 factors" = bayes(2e4, 10, 4, 15, nominal = 5),
  "Bayes fit 1e6 x 10, 5 factors" = bayes(1e6, 10, 4, 15, nominal = 5, queries = 10),
  "Bayes 150 x 4" = bayes(150, 4, 3, 8, within = 0.002)
)
