#' Naive Bayes
#'
#' Takes the features to be independent within each class. The probability of a class is then in
#' proportion to its share of the training rows, times one likelihood for each feature.
#'
#' @section Conventions:
#' * A nominal value has the likelihood `(count + laplace) / (total + laplace * levels)` within a
#'   class, where `total` counts the known values. The shares of the classes are not smoothed.
#' * A number has a normal density, with the mean and standard deviation (divisor n - 1) of its
#'   class. Weights count as rows; if their mean is below 1, it replaces the 1 in the divisor.
#' * A class whose values are all equal gets 1% of the standard deviation of all rows. A class
#'   without a known value gets the distribution of all rows. A constant number is left out.
#' * A missing value or an unseen category is left out of the product.
#' * If every class has the product 0, the shares of the classes decide.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables:
#' * `priors`: the `count` and `share` of each class.
#' * `counts`: for each nominal value and class, the `count` and the `likelihood`.
#' * `normals`: for each numeric feature and class, the `count`, `mean` and `sd`.
#' * `products`: for each row to explain and each class, the `prior`, the likelihood of each
#'   feature, their `product` and the `posterior`.
#'
#' The rows to explain are the training rows, or those of a data frame that is given as `trace`.
#' Their number times classes times features may be at most 20,000.
#'
#' @inheritParams classify_majority
#' @param laplace A number, at least 0, that is added to the count of each nominal value. With 0, a
#'   value that a class never had rules the class out.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()]. Or a data frame
#'   of new rows, whose prediction is then worked out.
#' @param x,y Results of `classify_bayes()`.
#' @param type A string: `"likelihoods"` draws the distribution of up to 12 features in each class,
#'   and `"regions"` the [decision regions][plot.lode_classifier].
#' @inheritParams plot.lode_classifier
#' @return A list of class `lode_bayes`, with the [methods of all classifiers][lode_classifier].
#'   `as.data.frame()` has a row for each feature, nominal `value` and class, with the `count` and
#'   either the `likelihood` or the `mean` and `sd`.
#'
#'   `merge()` joins two classifiers with the same formula and settings into the one that their rows
#'   together would give, so large data can be learnt piece by piece.
#' @family classifiers
#' @concept Bayes-Klassifikator
#' @concept Laplace-Korrektur
#' @examples
#' fit <- classify_bayes(Species ~ ., iris)
#' fit
#' table(iris$Species, predict(fit, iris))
#'
#' # One prediction, step by step.
#' trace_steps(classify_bayes(Species ~ Sepal.Width + Petal.Width, iris, trace = iris[71, ]))
#' @export
classify_bayes <- function(
  formula,
  data,
  laplace = 1,
  ...,
  weights = NULL,
  costs = NULL,
  trace = FALSE
) {
  check_dots_empty(...)
  training <- as_training(formula, data, weights, costs)
  fields <- list(laplace = check_number(laplace, min = 0), summaries = class_summaries(training))
  fit <- new_classifier(fields, "lode_bayes", training, "naive Bayes")
  if (is.data.frame(trace)) {
    fit$trace <- bayes_trace(fit, as_new_features(trace, training$design, "trace"))
  } else if (check_flag(trace)) {
    fit$trace <- bayes_trace(fit, training)
  }
  fit
}

# For each feature a matrix with a row for each class; src/core/classify/bayes.h has the columns.
class_summaries <- function(training) {
  k <- nlevels(training$y)
  cells <- k * sum(as.double(lengths(lapply(training$x, levels))))
  if (cells > 1e8) {
    stop_lode(
      c(
        "The classes times the categories of all features are {big(cells)}, more than 100 million.",
        i = "Leave out columns that identify rows, or join rare categories."
      ),
      class = "lode_error_limit"
    )
  }
  summaries <- call_core(core_summarise_by_class, training, label = "Counting")
  stats::setNames(lapply(summaries, matrix, nrow = k), names(training$x))
}

# The moments of several groups, one a row, as those of their union.
pool_moments <- function(moments) {
  weight <- sum(moments[, 2])
  if (weight == 0) {
    return(numeric(4))
  }
  origin <- moments[which.max(moments[, 2]), 3]
  mean <- origin + sum(moments[, 2] * (moments[, 3] - origin)) / weight
  c(sum(moments[, 1]), weight, mean, sum(moments[, 4] + moments[, 2] * (moments[, 3] - mean)^2))
}

moments_sd <- function(moments) {
  spread <- moments[, 4] > 0 & moments[, 1] > 1
  divisor <- moments[, 2] - pmin.int(1, moments[, 2] / moments[, 1])
  replace(sqrt(moments[, 4] / divisor), !spread, 0)
}

# The `mean` and `sd` that each class uses. The latter is 0 only for a constant feature.
bayes_normals <- function(moments) {
  mean <- moments[, 3]
  sd <- moments_sd(moments)
  if (any(sd == 0)) {
    all <- pool_moments(moments)
    empty <- moments[, 1] == 0
    mean[empty] <- all[3]
    sd[sd == 0] <- (moments_sd(t(all)) * ifelse(empty, 1, 0.01))[sd == 0]
  }
  list(mean = mean, sd = sd)
}

# A row for each class and a column for each level.
bayes_likelihoods <- function(counts, laplace) {
  counts <- counts[, -ncol(counts), drop = FALSE] + laplace
  empty <- rowSums(counts) == 0
  counts[empty, ] <- rep(colSums(counts), each = sum(empty))
  counts / pmax.int(rowSums(counts), .Machine$double.xmin)
}

# The logarithms that the core adds up; see src/core/classify/scores.h.
bayes_model <- function(fit) {
  terms <- lapply(seq_along(fit$summaries), function(j) {
    summary <- fit$summaries[[j]]
    if (!is.null(fit$design$levels[[j]])) {
      return(c(log(bayes_likelihoods(summary, fit$laplace)), numeric(nrow(summary))))
    }
    normal <- bayes_normals(summary)
    if (any(normal$sd == 0)) {
      return(numeric(3 * nrow(summary)))
    }
    c(normal$mean, sqrt(0.5) / normal$sd, -log(sqrt(2 * pi) * normal$sd))
  })
  list(base = log(fit$class_weights / sum(fit$class_weights)), terms = terms, squared = TRUE)
}

# nolint start: object_name_linter, object_length_linter.
#' @export
class_shares.lode_bayes <- function(object, new) {
  call_core(core_predict_additive, new, bayes_model(current(object)), TRUE, label = "Predicting")
}

#' @export
likeliest_class.lode_bayes <- function(object, new) {
  call_core(core_predict_additive, new, bayes_model(current(object)), FALSE, label = "Predicting")
}
# nolint end

#' @rdname classify_bayes
#' @export
merge.lode_bayes <- function(x, y, ...) {
  check_dots_empty(...)
  fits <- list(current(x), if (inherits(y, "lode_bayes")) current(y))
  settings <- lapply(fits, function(fit) {
    design <- fit$design
    list(
      fit$laplace,
      fit$costs,
      design[c("response", "terms", "captured")],
      design[["times"]],
      is_numeric_feature(design)
    )
  })
  if (!identical(settings[[1]], settings[[2]])) {
    stop_lode(c(
      "{.arg x} and {.arg y} must be naive Bayes classifiers that differ only in their rows.",
      i = "Give them the same formula, {.arg laplace}, {.arg costs} and kinds of column."
    ))
  }
  classes <- union(fits[[1]]$classes, fits[[2]]$classes)
  levels <- Map(union, fits[[1]]$design$levels, fits[[2]]$design$levels)
  fits <- lapply(fits, widen_bayes, classes, levels)
  add_bayes(fits[[1]], fits[[2]])
}

# The same classifier, with room for more classes and levels.
widen_bayes <- function(fit, classes, levels) {
  rows <- match(fit$classes, classes)
  for (j in seq_along(levels)) {
    own <- fit$design$levels[[j]]
    columns <- if (is.null(own)) 1:4 else c(match(own, levels[[j]]), length(levels[[j]]) + 1)
    wide <- matrix(0, length(classes), max(columns))
    wide[rows, columns] <- fit$summaries[[j]]
    fit$summaries[[j]] <- wide
    fit$design$seen[j] <- list(if (!is.null(own)) levels[[j]] %in% own[fit$design$seen[[j]]])
  }
  totals <- replace(numeric(length(classes)), rows, fit$class_weights)
  fit$class_weights <- stats::setNames(totals, classes)
  fit$classes <- classes
  fit$design$levels <- levels
  fit$shown$y <- factor(fit$shown$y, classes)
  fit
}

add_bayes <- function(fit, other) {
  for (j in seq_along(fit$summaries)) {
    a <- fit$summaries[[j]]
    b <- other$summaries[[j]]
    if (is.null(fit$design$levels[[j]])) {
      pool <- function(class) pool_moments(rbind(a[class, ], b[class, ]))
      fit$summaries[[j]] <- t(vapply(seq_len(nrow(a)), pool, numeric(4)))
    } else {
      fit$summaries[[j]] <- a + b
      fit$design$seen[[j]] <- fit$design$seen[[j]] | other$design$seen[[j]]
    }
  }
  fit$shown <- merge_shown(fit, other)
  fit$class_weights <- fit$class_weights + other$class_weights
  fit$rows <- as.double(fit$rows) + other$rows
  fit$weighted <- fit$weighted || other$weighted
  fit$trace <- NULL
  new_result(fit, c("lode_bayes", "lode_classifier"))
}

# Rows for the plot, from each part in proportion to its size.
merge_shown <- function(fit, other) {
  total <- as.double(fit$rows) + other$rows
  size <- shown_size(length(fit$shown$inputs))
  parts <- lapply(list(fit, other), function(part) {
    rows <- spread_rows(length(part$shown$y), ceiling(size * part$rows / total))
    some_rows(c(list(part$shown$y), part$shown$inputs), rows)
  })
  join <- function(a, b) {
    if (is.matrix(a)) {
      rbind(a, b)
    } else if (is.factor(a) == is.factor(b)) {
      c(a, b)
    } else {
      c(as.character(a), as.character(b))
    }
  }
  joined <- Map(join, parts[[1]], parts[[2]])
  list(inputs = joined[-1], y = joined[[1]])
}
