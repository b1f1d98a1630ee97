# The baskets class: `labels` in their natural order, and each basket's `items` as rising places
# in them (from 0), from `offsets[i]` to `offsets[i + 1]`.

# The one constructor. Entry i puts `labels[item[i]]` into basket `basket[i]`.
new_baskets <- function(basket, item, labels, size, ids = NULL, item_info = NULL) {
  coding <- code_labels(labels)
  grouped <- call_core(
    core_group_baskets,
    basket,
    coding$codes[item],
    size,
    length(coding$labels),
    label = "Grouping baskets"
  )
  if (!is.null(item_info)) {
    item_info <- item_info[match(seq_along(coding$labels), coding$codes), , drop = FALSE]
    rownames(item_info) <- NULL
  }
  fields <- list(labels = coding$labels, ids = ids, item_info = item_info)
  new_result(c(grouped, fields), "lode_baskets")
}

# Labels that read the same are one item, whatever their encoding, accents or kind of space.
# They are ordered the same way in every locale: whole numbers by value, text by code point.
code_labels <- function(labels) {
  labels <- normal_text(labels)
  distinct <- unique(labels)
  digits <- if (all(grepl("^[0-9]+$", distinct))) nchar(distinct) else integer(length(distinct))
  distinct <- distinct[order(digits, distinct, method = "radix")]
  list(labels = distinct, codes = match(labels, distinct))
}

normal_text <- function(text) {
  wide <- grepl("[^\001-\177]", text, useBytes = TRUE)
  if (any(wide)) {
    valid <- utf8::utf8_valid(text[wide])
    if (!all(valid)) {
      stop_lode(c(
        "The item {quoted(text[wide][!valid][1])} is not valid text.",
        i = "Declare its encoding with {.fn Encoding}, or convert it with {.fn iconv}."
      ))
    }
    text[wide] <- trimws(chartr("\u00a0", " ", utf8::utf8_normalize(text[wide])))
  }
  text
}

# Values as labels. Numbers are written out in full: 100000, not 1e+05.
value_labels <- function(values) {
  if (is.double(values) && !is.object(values)) {
    ifelse(values == trunc(values), sprintf("%.0f", values + 0), as.character(values))
  } else {
    as.character(values)
  }
}

# The places of the items that a user names.
match_items <- function(items, labels, arg, unit = "basket") {
  if (!is.atomic(items) || length(items) == 0 || anyNA(items)) {
    stop_lode("{.arg {arg}} must be a vector of items, not {describe(items)}.")
  }
  items <- normal_text(value_labels(items))
  places <- match(items, labels)
  if (anyNA(places)) {
    unknown <- items[is.na(places)]
    nearest <- labels[which.min(utils::adist(unknown[1], labels, ignore.case = TRUE))]
    stop_lode(c(
      "{.arg {arg}} names items that are not in the {unit}s: {some(quoted(unknown))}.",
      i = if (length(nearest) > 0) "The nearest item is {quoted(nearest)}."
    ))
  }
  places
}
