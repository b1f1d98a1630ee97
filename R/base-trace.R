#' The steps of an algorithm
#'
#' A method that is called with `trace = TRUE` records what one would write down when working it by
#' hand. The record comes from the code that computes the result. The method's help page lists its
#' tables.
#'
#' @param fit A result that was computed with `trace = TRUE`.
#' @param x A trace, as `trace_steps()` returns it.
#' @param table A string: the name of one table. The default is the first.
#' @param n A whole number: how many rows of each table to print.
#' @param ... Must be empty.
#' @return `trace_steps()` returns a trace: a named list of data frames that prints as a worked
#'   solution and has a [plot()]. `as.data.frame()` returns one of its tables.
#' @concept Rechenweg
#' @concept Zwischenschritte
#' @examples
#' fit <- cluster_kmeans(fruit_table, centers = fruit_table[c(1, 5, 6), ], trace = TRUE)
#' steps <- trace_steps(fit)
#' steps
#' as.data.frame(steps, table = "centers")
#' plot(steps)
#' @export
trace_steps <- function(fit) {
  if (missing(fit) || !inherits(fit, "lode_result")) {
    stop_lode("{.arg fit} must be the result of a lode method.")
  }
  trace <- if (is.list(fit)) current(fit)[["trace"]]
  trace %||%
    stop_lode(c(
      "{.arg fit} holds no steps.",
      i = "Compute it with {.code trace = TRUE}, if its method has that argument."
    ))
}

# `tables` are data frames; `data` is whatever else the method's print() and plot() need.
new_trace <- function(tables, class, data) {
  new_result(structure(Filter(Negate(is.null), tables), data = data), c(class, "lode_trace"))
}

# `size` and `most` measure the job in `unit`.
check_traceable <- function(size, most, unit) {
  if (size > most) {
    stop_lode(
      c(
        "A trace is for small data: {unit} may be at most {big(most)}, but is {big(size)}.",
        i = "Trace a sample of the rows, or leave out {.code trace = TRUE}."
      ),
      class = "lode_error_limit"
    )
  }
}

#' @rdname trace_steps
#' @export
as.data.frame.lode_trace <- function(x, ..., table = NULL) {
  if (...length() > sum(nzchar(...names()))) {
    stop_lode("Name the table, as in {.code table = \"centers\"}.")
  }
  tables <- current(x)
  if (length(tables) == 0) {
    stop_lode("The trace has no table, since there was no step to take.")
  }
  tables[[check_choice(table %||% names(tables)[1], names(tables), "table")]]
}
