#' Choose a model by minimum description length
#'
#' The best model is the one that describes the classes in the fewest bits, its own description
#' included: \eqn{L(M) + L(D \mid M)}{L(M) + L(D | M)}. The bits of the data are the summed
#' informational loss of [evaluate_loss()] on the training rows. A model's own bits are given, or
#' taken as `parameters / 2 * log2(n)`, which ranks models as BIC does.
#'
#' @param truth A vector with the class of each training row.
#' @param prob A named list with each model's probabilities for these rows, in a form that
#'   [evaluate_loss()] takes; or those of one model.
#' @param parameters A numeric vector with the number of free parameters of each model.
#' @param x A result of `evaluate_mdl()`.
#' @param ... Must be empty.
#' @param model_bits A numeric vector with the bits of each model, in place of `parameters`.
#' @inheritParams evaluate_loss
#' @return A list of class `lode_mdl` with the name of the `best` model. `as.data.frame()` has each
#'   `model` with its `model_bits`, `data_bits` and `total_bits`. `plot()` returns a ggplot.
#' @seealso [evaluate_code()] for the code behind these lengths.
#' @concept MDL
#' @concept MML
#' @concept minimale Beschreibungslänge
#' @concept Codierungsaufwand
#' @examples
#' fits <- list(
#'   none = glm(am ~ 1, binomial, mtcars),
#'   weight = glm(am ~ wt, binomial, mtcars),
#'   more = glm(am ~ wt + drat, binomial, mtcars)
#' )
#' evaluate_mdl(mtcars$am, lapply(fits, fitted), parameters = 1:3)
#' @export
evaluate_mdl <- function(truth, prob, parameters = NULL, ..., model_bits = NULL, positive = NULL) {
  check_dots_empty(...)
  truth <- as_class_vector(truth, "truth")
  if (missing(prob)) {
    stop_lode("{.arg prob} is missing.")
  }
  if (!is.list(prob) || is.data.frame(prob)) {
    prob <- list(model = prob)
  }
  if (!is_named_list(prob)) {
    stop_lode("Each model in {.arg prob} needs a name of its own.")
  }
  if (is.null(parameters) == is.null(model_bits)) {
    stop_lode("Give either {.arg parameters} or {.arg model_bits}.")
  }
  rows <- length(truth)
  own <- if (is.null(model_bits)) {
    by_model(parameters, names(prob), "parameters") / 2 * log2(rows)
  } else {
    by_model(model_bits, names(prob), "model_bits")
  }
  data <- rows *
    vapply(unname(prob), function(p) evaluate_loss(truth, p, positive)$informational_loss, 1)
  table <- list(model = names(prob), model_bits = own, data_bits = data, total_bits = own + data)
  new_result(
    list(
      best = names(prob)[best_place(own + data, larger = FALSE)],
      table = new_table(table),
      rows = rows,
      given = !is.null(model_bits)
    ),
    "lode_mdl"
  )
}

# One number for each model, matched by name if it has names.
by_model <- function(x, models, arg) {
  values <- as_number_vector(x, arg, length(models))
  if (any(values < 0)) {
    stop_lode("{.arg {arg}} must not be negative.")
  }
  places <- match(models, names(x) %||% models)
  if (anyNA(places)) {
    stop_lode("The names of {.arg {arg}} must be those of the models: {some(quoted(models))}.")
  }
  values[places]
}

#' @export
print.lode_mdl <- function(x, ...) {
  fit <- current(x)
  say("Description length of ", counted(fit$rows, "row"), ": shortest with ", quoted(fit$best))
  say(
    "The data costs its summed informational loss",
    if (fit$given) "; the models' bits are given." else ", and a parameter log2(n) / 2 bits."
  )
  print_rows(fit$table)
  invisible(x)
}

#' @rdname evaluate_mdl
#' @export
as.data.frame.lode_mdl <- function(x, ...) current(x)$table

#' @rdname evaluate_mdl
#' @export
plot.lode_mdl <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  parts <- list(model = fit$table$model_bits, `data, given the model` = fit$table$data_bits)
  plot_summed_bars(fit$table$model, parts) +
    ggplot2::labs(title = paste("The description is shortest with", quoted(fit$best)), x = "bits")
}
