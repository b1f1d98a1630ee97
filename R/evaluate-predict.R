# Getting predictions out of any package's model, in one form.

# If the model stops at a category that no training row had, the commonest one stands in for it.
# Returns the prediction as `value`, and for each such column the places of these rows as `unseen`.
predict_despite_unseen <- function(task, fit, data, newdata) {
  run <- task$predict %||% function(fit, newdata) predict_any_model(fit, newdata, task)
  tryCatch(list(value = run(fit, newdata)), error = function(error) {
    unseen <- list()
    for (name in nominal_inputs(task$formula, data)) {
      seen <- sort(unique(data[[name]]))
      new <- which(!newdata[[name]] %in% seen & !is.na(newdata[[name]]))
      if (length(new) > 0 && length(seen) > 0) {
        newdata[[name]][new] <- seen[which.max(tabulate(match(data[[name]], seen)))]
        unseen[[name]] <- new
      }
    }
    if (length(unseen) == 0) {
      stop(error)
    }
    list(value = run(fit, newdata), unseen = unseen)
  })
}

# The columns among the features that are factors, or that the formula makes factors of.
nominal_inputs <- function(formula, data) {
  features <- all.vars(formula[[3]])
  factors <- setdiff(names(Filter(is.factor, data)), all.vars(formula[[2]]))
  made <- lapply(formula_parts(formula[[3]]), function(part) {
    if (calls_one_of(part$term, c("factor", "as.factor", "ordered"))) term_label(part$term[[2]])
  })
  union(
    if ("." %in% features) factors else intersect(factors, features),
    intersect(unlist(made), names(data))
  )
}

# Packages disagree on how predict() is asked for classes and for probabilities.
predict_any_model <- function(fit, newdata, task) {
  ask <- function(...) stats::predict(fit, newdata, ...)
  if (inherits(fit, "glm")) {
    return(ask(type = "response"))
  }
  if (!is.factor(task$truth)) {
    return(ask())
  }
  if (identical(class(fit), "lm")) {
    stop_lode(c(
      "{.fn lm} predicts numbers, but the response holds classes.",
      i = "Use {.fn glm}. To regress on zeros and ones, set {.code measures = \"rmse\"}."
    ))
  }
  if (inherits(fit, "lode_classifier") && !is.null(fit[["classes"]])) {
    return(list(class = ask(), prob = if (task$wants_prob) ask(type = "prob")))
  }
  foreign_classes(fit, ask, task$wants_prob)
}

# `ask(...)` calls predict() on the new rows.
foreign_classes <- function(fit, ask, wants_prob) {
  class <- tryCatch(ask(type = "class"), error = function(error) ask())
  if (is.list(class) || is.double(class) || !wants_prob) {
    return(class)
  }
  list(
    class = class,
    prob = tryCatch(foreign_probabilities(fit, ask), error = function(error) NULL)
  )
}

foreign_probabilities <- function(fit, ask) {
  if (inherits(fit, "svm")) {
    return(if (isTRUE(fit$compprob)) attr(ask(probability = TRUE), "probabilities"))
  }
  if (inherits(fit, "multinom")) {
    return(ask(type = "probs"))
  }
  ask(type = if (inherits(fit, c("naiveBayes", "nnet"))) "raw" else "prob")
}

# Whatever a model predicts for `rows`, as `predicted` (doubles, or the codes of the classes of
# `truth`) and, if it holds them, the matrix `prob`.
read_prediction <- function(value, truth, rows) {
  if (is.list(value) && !is.data.frame(value)) {
    prob <- value[["prob"]] %||% value[["posterior"]]
    value <- value[["class"]] %||% value[["predictions"]] %||% prob
  } else {
    prob <- NULL
  }
  if (is.data.frame(value) && ncol(value) == 1) {
    value <- value[[1]]
  }
  check_predicted(value, rows)
  if (!is.factor(truth)) {
    return(list(predicted = read_numbers(value)))
  }
  classes <- levels(truth)
  list(
    predicted = read_classes(value, classes),
    prob = read_probabilities(prob %||% if (holds_scores(value, classes)) value, classes, rows)
  )
}

check_predicted <- function(value, rows) {
  if (NROW(value) != length(rows)) {
    stop_lode(c(
      "The model made {counted(NROW(value), 'prediction')} for {counted(length(rows), 'row')}.",
      i = "Fill in missing values with {.arg prepare}, or give your own {.arg predict}."
    ))
  }
  if (anyNA(value)) {
    stop_lode(
      c(
        "The model predicted NA for these rows: {some(bad)}.",
        i = "Leave them out, or fill in their missing values with {.arg prepare}."
      ),
      bad = rows[!stats::complete.cases(value)]
    )
  }
}

read_numbers <- function(value) {
  if (!is.numeric(value) || NCOL(value) != 1) {
    stop_lode(c(
      "The response is numeric, but the model does not predict numbers.",
      i = "If the numbers stand for classes, turn them into a factor."
    ))
  }
  as_number_vector(value, "predict")
}

# With two classes, one number is the probability of the second, unless it names a class.
holds_scores <- function(value, classes) {
  if (NCOL(value) > 1) {
    return(TRUE)
  }
  is.double(value) && length(classes) == 2 && (all(classes == 0:1) || !all(value %in% classes))
}

read_classes <- function(value, classes) {
  if (NCOL(value) > 1) {
    value <- (colnames(value) %||% classes[seq_len(ncol(value))])[max.col(value, "first")]
  } else if (is.logical(value) && length(classes) == 2 || holds_scores(value, classes)) {
    return(as.vector(value > 0.5) + 1L)
  }
  codes <- if (is.factor(value)) match(levels(value), classes)[value] else match(value, classes)
  if (anyNA(codes)) {
    stop_lode(c(
      "The model predicted {describe(as.vector(value)[is.na(codes)][1])}, which is not a class.",
      i = "The classes are {some(quoted(classes))}. Use a learner for them, or give {.arg predict}."
    ))
  }
  codes
}

# A matrix with a column for each class, or NULL if `prob` holds no distributions.
read_probabilities <- function(prob, classes, rows) {
  if (is.null(prob)) {
    return(NULL)
  }
  prob <- if (is.null(dim(prob)) && length(rows) == 1) t(prob) else as.matrix(prob)
  if (is.numeric(prob) && nrow(prob) == length(rows)) spread_over_classes(prob, classes)
}

spread_over_classes <- function(prob, classes) {
  if (all(ncol(prob) == 1, length(classes) == 2, !colnames(prob) %in% classes)) {
    prob <- cbind(1 - as.vector(prob), as.vector(prob))
  }
  places <- match(colnames(prob) %||% classes, classes)
  fits <- length(places) == ncol(prob) && !anyNA(places)
  if (!isTRUE(all(fits, min(prob) >= 0, abs(rowSums(prob) - 1) < 1e-5))) {
    return(NULL)
  }
  full <- matrix(0, nrow(prob), length(classes))
  full[, places] <- prob
  full
}
