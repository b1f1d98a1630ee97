# The one conversion of cluster labels, or of a clustering that has them. Returns `codes` from 1,
# the `numbers` that they stand for and, if the labels were not whole numbers, their `names`.
as_labels <- function(x, rows, arg = "cluster") {
  if (is.list(x) && !is.data.frame(x)) {
    x <- x[["cluster"]] %||% x[["clustering"]] %||% x
  }
  if (!is.atomic(x) || length(x) != rows) {
    stop_lode("{.arg {arg}} must have one label for each of the {rows} rows, but is {describe(x)}.")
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
