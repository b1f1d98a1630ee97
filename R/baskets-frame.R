# Baskets from data frames: long tables and attribute tables.

# Usual column names, without case and punctuation, the most telling first.
basket_names <- c(
  paste0(
    "^(basket|transaction|trans|tx|order|invoice|receipt|bill|cart|purchase|",
    "bon|kassenbon|einkauf|beleg|warenkorb|transaktion)"
  ),
  "^(t|session|visit)",
  "^(|customer|user|member|kunde|kunden)"
) |>
  paste0("(id|no|nr|num|number|nummer)?$")
item_names <- paste0(
  "^(item|items|product|article|artikel|produkt|ware|sku|page|stockcode|description)",
  c("(name|description|bezeichnung)?$", "(id|no|nr|code|number|nummer)$")
)

name_keys <- function(names) gsub("[^a-z]", "", tolower(names))

# The place of the one column whose name fits the first pattern that any fits, or else NULL.
usual_column <- function(names, patterns) {
  keys <- name_keys(names)
  for (pattern in patterns) {
    found <- which(nzchar(keys) & grepl(pattern, keys))
    if (length(found) > 0) {
      return(if (length(found) == 1) found)
    }
  }
  NULL
}

# The place of a column that the user names, in any letter case, or numbers.
find_column <- function(column, names, arg) {
  place <- if (is.character(column) && length(column) == 1) {
    if (column %in% names) which(names == column) else which(tolower(names) == tolower(column))
  } else if (is.numeric(column) && length(column) == 1) {
    which(seq_along(names) == column)
  }
  if (length(place) != 1) {
    stop_lode(c(
      "{.arg {arg}} must name or number one column, but is {describe(column)}.",
      i = "The columns are {some(quoted(names), 10)}."
    ))
  }
  place
}

# The places of the `id` and `item` columns of a long table; either is NULL if it is not evident.
long_columns <- function(names, id, item) {
  # A customer identifies the basket only if no other column might.
  keyed <- sum(
    grepl("(id|no|nr|number)$", tolower(names)) & !grepl(item_names[2], name_keys(names))
  )
  id <- if (is.null(id)) {
    usual_column(names, basket_names[seq_len(if (keyed > 1) 2 else 3)])
  } else {
    find_column(id, names, "id")
  }
  item <- if (is.null(item)) usual_column(names, item_names) else find_column(item, names, "item")
  list(id = id, item = item)
}

# As long_columns(), for a table that is known to be long.
settle_long_columns <- function(names, id, item) {
  columns <- long_columns(names, id, item)
  if (length(names) == 2) {
    columns$id <- columns$id %||% (3 - columns$item %||% 2)
    columns$item <- columns$item %||% (3 - columns$id)
  }
  if (length(unique(unlist(columns))) != 2) {
    stop_lode(c(
      "Say which two columns hold the basket and the item, with {.arg id} and {.arg item}.",
      i = "The columns are {some(quoted(names), 10)}."
    ))
  }
  columns
}

frame_baskets <- function(x, id, item, format) {
  if (is_sessions(x) && is.null(c(id, item)) && format == "auto") {
    return(session_baskets(x))
  }
  named <- format == "long" || !is.null(id)
  if (format == "auto") {
    format <- frame_format(x, id, item)
  }
  if (format == "table") {
    if (!is.null(item)) {
      stop_lode("{.arg item} applies only to a long table.")
    }
    return(table_baskets(x, id))
  }
  if (format == "basket") {
    return(row_baskets(x, id))
  }
  columns <- settle_long_columns(names(x), id, item)
  coded <- lapply(columns, code_column, x = x, unit = "basket")
  long_baskets(coded$id, coded$item, named)
}

# From the `codes` and `labels` of a long table's two columns. `named` says that the user chose
# them.
long_baskets <- function(id, item, named) {
  basket <- id$codes
  if (length(basket) > 2 && length(id$labels) == length(basket)) {
    item <- split_lists(basket, item)
    if (!named && length(item$basket) == length(basket)) {
      stop_lode("No two rows have the same basket identifier. Name its column as {.arg id}.")
    }
    basket <- item$basket
  }
  new_baskets(basket, item$codes, item$labels, length(id$labels), id$labels)
}

# Where every basket has a single value, and values hold a delimiter, they are lists of items.
split_lists <- function(basket, item) {
  delimiter <- Find(function(mark) any(grepl(mark, item$labels, fixed = TRUE)), c(";", "|", ","))
  if (is.null(delimiter) || length(basket) < 2) {
    return(c(item, list(basket = basket)))
  }
  lists <- strsplit(sub("^[{[](.*)[]}]$", "\\1", item$labels), delimiter, fixed = TRUE)[item$codes]
  items <- trimws(unlist(lists))
  c(code_values(items[nzchar(items)]), list(basket = rep(basket, lengths(lists))[nzchar(items)]))
}

# Each row lists the items of a basket, in any of its columns.
row_baskets <- function(x, id) {
  id <- if (!is.null(id)) find_column(id, names(x), "id")
  cells <- unlist(lapply(as.list(x)[setdiff(seq_along(x), id)], value_labels), use.names = FALSE)
  filled <- which(!is.na(cells) & nzchar(cells))
  coded <- code_values(cells[filled])
  new_baskets(
    (filled - 1L) %% nrow(x) + 1L,
    coded$codes,
    coded$labels,
    nrow(x),
    if (!is.null(id)) value_labels(x[[id]])
  )
}

# Numbered text columns that share values, as read.csv() makes of a file with one basket a line.
could_list_items <- function(x) {
  ncol(x) > 1 &&
    all(grepl("^(V|X|item|product)[ _.]?[0-9]+$", names(x), ignore.case = TRUE)) &&
    !is_indicator(x[[1]]) &&
    any(x[[1]] %in% x[[2]])
}

# code_values() of a column that must be complete.
code_column <- function(j, x, unit) {
  if (!is.atomic(x[[j]]) || NCOL(x[[j]]) != 1) {
    stop_lode("Column {quoted(names(x)[j])} must be a vector. Pass a list of {unit}s by itself.")
  }
  coded <- code_values(x[[j]])
  if (!is.na(coded$blank)) {
    stop_lode("Column {quoted(names(x)[j])} has no value in row {coded$blank}. Remove such rows.")
  }
  coded
}

frame_format <- function(x, id, item) {
  columns <- long_columns(names(x), id, item)
  repeats <- !is.null(columns$id) && anyDuplicated(x[[columns$id]]) > 0
  found_both <- length(unlist(columns)) == 2
  if (!is.null(item) || all(found_both, repeats | ncol(x) == 2)) {
    return("long")
  }
  if (!is.null(id)) {
    return(if (repeats) "long" else "table")
  }
  if (could_list_items(x)) {
    stop_lode(c(
      "It is unclear whether the columns of {.arg x} are attributes, or only places for items.",
      i = "Call {.fn as_baskets} with {.code format = \"table\"} or {.code format = \"basket\"}."
    ))
  }
  if (could_be_long(x, columns, repeats)) {
    stop_lode(c(
      "It is unclear whether a row of {.arg x} is a whole basket or one item of a basket.",
      i = "For one item a row, call {.code as_baskets(x, id = , item = )} with the two columns.",
      i = "For one basket a row, call {.code as_baskets(x, format = \"table\")}."
    ))
  }
  "table"
}

could_be_long <- function(x, columns, repeats) {
  if (all(vapply(x, is_indicator, NA))) {
    return(FALSE)
  }
  repeats ||
    length(unlist(columns)) == 2 ||
    (ncol(x) == 2 && (!is.null(columns$item) || !all(vapply(x, is.factor, NA))))
}

is_indicator <- function(column) {
  is.logical(column) || (is.numeric(column) && all(column == 0 | column == 1, na.rm = TRUE))
}

table_baskets <- function(x, id) {
  ids <- if (.row_names_info(x) > 0) row.names(x)
  columns <- as.list(x)
  if (!is.null(id)) {
    id <- find_column(id, names(x), "id")
    ids <- value_labels(columns[[id]])
    columns <- columns[-id]
  }
  check_item_names(names(columns))
  parts <- unname(Map(attribute_items, columns, names(columns)))
  labels <- lapply(parts, `[[`, "labels")
  before <- cumsum(c(0L, lengths(labels)))
  new_baskets(
    as.integer(unlist(lapply(parts, `[[`, "rows"))),
    as.integer(unlist(lapply(seq_along(parts), function(j) parts[[j]]$codes + before[j]))),
    as.character(unlist(labels)),
    nrow(x),
    ids,
    attribute_info(parts, names(columns))
  )
}

# Each item's `attribute` and `value`, unless the table only has indicators.
attribute_info <- function(parts, names) {
  values <- lapply(parts, `[[`, "values")
  if (!all(vapply(values, is.null, NA))) {
    values <- lapply(values, `%||%`, "TRUE")
    new_table(list(
      labels = normal_text(unlist(lapply(parts, `[[`, "labels"))),
      attribute = rep(names, lengths(values)),
      value = normal_text(unlist(values))
    ))
  }
}

# The `rows` in which one column gives an item, and that item's place (`codes`) among `labels`.
attribute_items <- function(column, name) {
  if (NCOL(column) == 1 && is_indicator(column)) {
    rows <- which(column == 1)
    return(list(rows = rows, codes = rep.int(1L, length(rows)), labels = name))
  }
  if (NCOL(column) != 1 || !(is.factor(column) || is.character(column))) {
    stop_lode(c(
      "Column {quoted(name)} must be a factor, text, logical or 0/1 to give items.",
      i = "Put numbers in classes with {.fn bin_columns} or {.fn factor}, or leave the column out.",
      i = "If it identifies the basket, call {.code as_baskets(x, id = )}."
    ))
  }
  rows <- which(!is.na(column) & column != "")
  coded <- code_values(column[rows])
  list(
    rows = rows,
    codes = coded$codes,
    labels = sprintf("%s=%s", name, coded$labels),
    values = coded$labels
  )
}
