# What all results share. A change to the fields of a released class raises `format_version` and
# adds its migration to current().

format_version <- 1L

new_result <- function(x, class, also = NULL) {
  attr(x, "lode_format") <- format_version
  collection <- any(class %in% c("lode_baskets", "lode_sequences", "lode_patterns"))
  class(x) <- c(class, if (collection) "lode_collection", "lode_result", also)
  x
}

# A result in today's format, without its class. Methods read their object through this.
current <- function(x) {
  version <- attr(x, "lode_format", exact = TRUE)
  if (!identical(version, format_version)) {
    stop_lode(
      if (isTRUE(version > format_version)) {
        "This object was made by a newer version of lode. Update the package to use it."
      } else {
        "The object is damaged: it has lost its format version. Create it anew."
      }
    )
  }
  unclass(x)
}

#' @exportS3Method ggplot2::autoplot
autoplot.lode_result <- function(object, ...) plot(object, ...) # nolint: object_name_linter.

#' @export
tidy.lode_result <- function(x, ...) {
  if (!inherits(x, "lode_trace")) {
    check_dots_empty(...)
  }
  as.data.frame(x, ...)
}

# For results that a user may have altered.
check_parts_fit <- function(fits) {
  if (!isTRUE(fits)) {
    stop_lode("The object is damaged: its parts do not fit together. Create it anew.")
  }
}

# For augment(): the data frame to add to, and its `values`: the `fitted` ones, or predictions.
augmented_rows <- function(fit, data, newdata, fitted) {
  if (missing(data) == is.null(newdata)) {
    stop_lode("Give either {.arg data} or {.arg newdata}.")
  }
  values <- if (is.null(newdata)) fitted else predict(fit, newdata)
  if (is.null(newdata) && NROW(data) != length(values)) {
    stop_lode(
      "{.arg data} must have the {length(values)} rows of the fit. Others are {.arg newdata}."
    )
  }
  data <- newdata %||% data
  if (!is.data.frame(data) && !is.atomic(data)) {
    stop_lode(c(
      "Columns can be added only to a data frame, matrix or vector, not to {describe(data)}.",
      i = "{.fn predict} returns the values by themselves."
    ))
  }
  list(data = if (is.data.frame(data)) data else as.data.frame(data), values = values)
}

# A data frame from equally long columns, without the cost and the renaming of data.frame().
new_table <- function(columns) {
  rows <- if (length(columns) > 0) length(columns[[1]]) else 0L
  structure(columns, class = "data.frame", row.names = .set_row_names(rows))
}

# The columns of a matrix, named so that they cannot clash with the names in `taken`.
matrix_columns <- function(x, taken = character()) {
  names <- utils::tail(make.unique(c(taken, column_labels(x))), ncol(x))
  stats::setNames(lapply(seq_len(ncol(x)), function(j) unname(x[, j])), names)
}

column_labels <- function(x) colnames(x) %||% paste0("x", seq_len(ncol(x)))

row_labels <- function(x) rownames(x) %||% seq_len(nrow(x))

`%||%` <- function(x, y) if (is.null(x)) y else x
