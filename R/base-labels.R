# The one conversion of cluster labels, or of a clustering that has them. Returns `codes` from 1,
# the `numbers` that they stand for and, if the labels were not whole numbers, their `names`.
as_labels <- function(x, rows, arg = "cluster") {
  if (is.list(x) && !is.data.frame(x)) {
    x <- x[["cluster"]] %||% x[["clustering"]] %||% x
  }
  if (!is.atomic(x) || length(x) != rows) {
    stop_lode("{.arg {arg}} must have one label for each of the {rows} rows, but is {describe(x)}.")
  }
  narrow <- narrow_labels(x)
  if (!is.null(narrow)) {
    return(narrow)
  }
  if (anyNA(x)) {
    stop_lode("{.arg {arg}} has missing labels, in rows {some(which(is.na(x)))}.")
  }
  if (is.numeric(x) && all(x == trunc(x) & abs(x) <= .Machine$integer.max)) {
    numbers <- sort(unique(as.vector(x)))
    return(list(codes = match(x, numbers), numbers = numbers))
  }
  x <- factor(x)
  list(codes = as.integer(x), numbers = seq_len(nlevels(x)), names = levels(x))
}

# as_labels() without hashing, for factors, flags and whole numbers that lie close together and
# have no missing value. NULL for anything else.
narrow_labels <- function(x) {
  plain <- is.factor(x) || (!is.object(x) && (is.numeric(x) || is.logical(x)))
  labels <- if (plain) call_core(core_number_labels, x)
  if (is.null(labels)) {
    return(NULL)
  }
  if (is.numeric(x)) {
    storage.mode(labels$numbers) <- typeof(x)
    return(labels)
  }
  names <- if (is.factor(x)) levels(x)[labels$numbers] else as.character(labels$numbers == 1)
  list(codes = labels$codes, numbers = seq_along(names), names = names)
}

# What the codes of as_labels() stand for, as text.
label_text <- function(labels) labels$names %||% as.character(as.integer(labels$numbers))
