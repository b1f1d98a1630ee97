#' Convert data to baskets
#'
#' A basket is a set of items: an item that is listed twice counts once. Every miner calls
#' `as_baskets()` on its input, so you need it only to say how a table is laid out, or to convert
#' once for several calls.
#'
#' @section What is accepted:
#' * **A list** of character, factor or numeric vectors, one a basket.
#' * **A long table**: a data frame with one row for each item of each basket. Columns with usual
#'   names (such as `basket`, `order_id` or `tid`, and `item` or `product`) are found without `id`
#'   and `item`. Baskets keep the order in which they first appear. If each basket has only one row,
#'   a value such as `"milk, tea"` is a list of items.
#' * **An attribute table**: a data frame with one row a basket. A factor or character column gives
#'   items such as `outlook=sunny`, and none where it is `NA`. A logical or 0/1 column gives its
#'   name where it is true. Other numbers must first be put in classes, with [bin_columns()].
#'   A constraint can refer to such an item's `attribute` and `value`.
#' * **A logical or 0/1 matrix**, dense or from the Matrix package, with one row a basket and one
#'   column an item. Counts above 1 mean the same as 1.
#' * **Sessions** from [sessionize()]: each is a basket of its pages.
#' * **`transactions`** of the arules package, with their item information.
#'
#' Labels that differ only in their encoding, or in how an accent is stored, are the same item.
#' Letter case matters.
#'
#' @param x One of the above.
#' @param id The name (a string) or number of the data frame's column that identifies the basket.
#' @param item The name or number of the column that holds the item, in a long table.
#' @param ... Must be empty.
#' @param format A string, for a data frame: `"long"`, `"table"` for an attribute table, `"basket"`
#'   if each row lists the items of a basket, or `"auto"`, which stops and asks where several
#'   readings are plausible.
#' @return Baskets: an object of class [`lode_baskets`][lode_baskets].
#' @seealso [read_baskets()] for files.
#' @concept Transaktion
#' @concept Warenkorb
#' @examples
#' as_baskets(list(c("milk", "bread"), c("milk", "tea"), "tea"))
#'
#' sales <- data.frame(receipt = c(1, 1, 2), article = c("milk", "bread", "milk"))
#' as.list(as_baskets(sales))
#'
#' as.list(as_baskets(CO2[1:2, c("Type", "Treatment")]))
#' @export
as_baskets <- function(x, id = NULL, item = NULL, ..., format = "auto") {
  check_dots_empty(...)
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  check_choice(format, c("auto", "long", "table", "basket"))
  if (is.data.frame(x)) {
    return(frame_baskets(x, id, item, format))
  }
  if (!is.null(c(id, item)) || format != "auto") {
    stop_lode("{.arg id}, {.arg item} and {.arg format} apply only to a data frame.")
  }
  if (inherits(x, "lode_baskets")) {
    x
  } else if (isS4(x)) {
    if (is_arules(x, "itemMatrix")) arules_baskets(x) else sparse_baskets(x)
  } else if (is.matrix(x)) {
    matrix_baskets(x)
  } else if (is.list(x)) {
    list_baskets(as.list(x))
  } else {
    refuse_baskets(x)
  }
}

refuse_baskets <- function(x) {
  stop_lode(c(
    "{.arg x} must be a list, data frame, matrix or arules transactions, not {describe(x)}.",
    i = if (is.character(x)) "Use {.fn read_baskets} for a file, and {.fn list} for one basket."
  ))
}

list_baskets <- function(x) {
  coded <- list_entries(x, function(i) paste("Basket", i))
  new_baskets(coded$owner, coded$codes, coded$labels, length(x), names(x))
}

# code_values() of all vectors in a list, with the `owner` of each value. `name(i)` names a vector
# in an error.
list_entries <- function(x, name) {
  plain <- core_plain_vectors(x)
  if (!all(plain)) {
    nested <- which(!plain)[!vapply(x[!plain], is.atomic, NA)]
    if (length(nested) > 0) {
      stop_lode("{name(nested[1])} must be a vector of items, not {describe(x[[nested[1]]])}.")
    }
    x[!plain] <- lapply(x[!plain], value_labels)
  }
  coded <- code_values(unlist(x, use.names = FALSE))
  coded$owner <- rep.int(seq_along(x), lengths(x, use.names = FALSE))
  if (!is.na(coded$blank)) {
    stop_lode("{name(coded$owner[coded$blank])} has a missing or empty item.")
  }
  coded
}

# Numbers the distinct values by first appearance. `blank` is the place of the first that is
# missing or empty, if any.
code_values <- function(values) {
  if (is.factor(values)) {
    coded <- code_values(as.integer(values))
    coded$labels <- levels(values)[as.integer(coded$labels)]
  } else {
    distinct <- unique(values)
    coded <- list(codes = match(values, distinct), labels = value_labels(distinct))
  }
  blank <- which(is.na(coded$labels) | !nzchar(coded$labels))
  coded$blank <- if (length(blank) > 0) match(blank[1], coded$codes) else NA
  coded
}

matrix_baskets <- function(x) {
  long <- length(unlist(long_columns(as.character(colnames(x)), NULL, NULL))) == 2 &&
    !is_indicator(c(x))
  if (long || !(is.logical(x) || is.numeric(x))) {
    stop_lode(c(
      "A matrix of baskets must be logical or hold 0 and 1.",
      i = "For a long or an attribute table, call {.fn as.data.frame} on it."
    ))
  }
  places <- which(if (is.logical(x) && !anyNA(x)) x else is.na(x) | x != 0) - 1
  rows <- as.integer(places %% nrow(x)) + 1L
  cell_baskets(x, rows, as.integer(places %/% nrow(x)) + 1L, x[places + 1])
}

sparse_baskets <- function(x) {
  need_package("Matrix")
  if (!methods::is(x, "Matrix")) {
    refuse_baskets(x)
  }
  x <- methods::as(methods::as(Matrix::drop0(x), "CsparseMatrix"), "generalMatrix")
  values <- if (methods::.hasSlot(x, "x")) x@x else TRUE
  cell_baskets(x, x@i + 1L, rep.int(seq_len(ncol(x)), diff(x@p)), values)
}

# Baskets from the cells of a matrix that are not zero.
cell_baskets <- function(x, rows, columns, values) {
  bad <- which(!is.finite(values) | values < 0 | values != trunc(values))[1]
  if (!is.na(bad)) {
    stop_lode(c(
      "Row {rows[bad]}, column {columns[bad]} of {.arg x} is {values[bad]}.",
      i = "A matrix of baskets holds TRUE and FALSE, or counts."
    ))
  }
  labels <- colnames(x) %||% as.character(seq_len(ncol(x)))
  check_item_names(labels)
  new_baskets(rows, columns, labels, nrow(x), rownames(x))
}

check_item_names <- function(labels) {
  bad <- which(is.na(labels) | !nzchar(labels) | duplicated(labels))
  if (length(bad) > 0) {
    stop_lode(
      "Each item needs a name of its own, but number {bad[1]} has {quoted(labels[bad[1]])}."
    )
  }
}
