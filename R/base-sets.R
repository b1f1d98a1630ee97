# What baskets, sequences and patterns share as list-like objects, of class `lode_collection`.

# Sets in the layout of baskets, as a list of character vectors.
list_sets <- function(sets, labels) {
  sizes <- diff(sets$offsets)
  owner <- structure(
    rep.int(seq_along(sizes), sizes),
    levels = as.character(seq_along(sizes)),
    class = "factor"
  )
  unname(split(labels[sets$items + 1L], owner))
}

# The places that the subscript `i` picks from `size` elements. Nothing is recycled or made up.
pick <- function(i, size, names = NULL) {
  if (missing(i)) {
    return(seq_len(size))
  }
  places <- switch(
    mode(i),
    character = match(i, names),
    logical = if (length(i) %in% c(1, size)) seq_len(size)[rep_len(i, size)],
    numeric = if (isTRUE(all(i >= 0) | all(i <= 0))) seq_len(size)[i]
  )
  if (is.null(places) || anyNA(places)) {
    stop_lode("The subscript must pick from the {big(size)} elements, without missing values.")
  }
  places
}

check_one_subscript <- function(...) {
  if (...length() > 0) {
    stop_lode("Use one subscript, as in {.code x[1:3]}. For a table, call {.fn as.data.frame}.")
  }
}

refuse_change <- function() {
  stop_lode(
    "This object cannot be changed or joined. Use {.fn as.list} or {.fn as.data.frame} first."
  )
}

only_element <- function(x) {
  if (length(x) != 1) {
    stop_lode("{.code [[} must pick exactly one element.")
  }
  as.list(x)[[1]]
}

str_sets <- function(x, unit) cat(" ", class(x)[1], ": ", counted(length(x), unit), "\n", sep = "")

# Without these, base R would work on the fields of the object instead of its elements.

#' @export
`[<-.lode_collection` <- function(x, i, ..., value) refuse_change()

#' @export
`[[<-.lode_collection` <- function(x, i, ..., value) refuse_change()

#' @export
c.lode_collection <- function(...) refuse_change()

#' @export
duplicated.lode_collection <- function(x, ...) duplicated(as.list(x), ...)

#' @export
unique.lode_collection <- function(x, ...) x[!duplicated(x, ...)]

# nolint start: object_name_linter.
#' @method unlist lode_collection
#' @export
unlist.lode_collection <- function(x, ...) unlist(as.list(x), ...)

#' @method lengths lode_collection
#' @export
lengths.lode_collection <- function(x, ...) lengths(as.list(x), ...)
# nolint end
