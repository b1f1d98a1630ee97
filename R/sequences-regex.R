# Regular expressions over items, from text to the postfix program that the core turns into an
# automaton (see src/core/patterns/sequence_automaton.h).

most_states <- 5000
most_pattern_parts <- 5000
most_pattern_depth <- 50

postfix <- list(then = -1L, or = -2L, again = -3L, optional = -4L, nothing = -5L)

# Returns the `program`, the `sets` of classes that its operands match, and the class of each
# symbol. An item that the expression names has classes of its own; all others share theirs.
compile_pattern <- function(pattern, sequences) {
  reader <- pattern_reader(normal_text(check_string(pattern)))
  reader$itemsets <- has_itemsets(sequences)
  program <- read_choice(reader, 0)
  if (next_kind(reader) != "end") {
    reject_pattern(reader, "has a {.code {next_kind(reader)}} that closes nothing")
  }
  words <- reader$kinds == "item"
  places <- rep(NA_integer_, length(words))
  if (any(words)) {
    places[words] <- match_pattern_items(reader$texts[words], sequences$labels)
  }
  named <- unique(places[words])
  group <- match(seq_along(sequences$labels), named, nomatch = length(named) + 1L)
  groups <- max(group, 0L)
  sets <- lapply(reader$operands, function(operand) {
    # The items of an element are stored in the order of their labels.
    chosen <- group[sort(unique(places[operand$tokens]))]
    chosen <- if (operand$negated) setdiff(seq_len(groups), chosen) else chosen
    chosen <- chosen[operand$only]
    if (!operand$joins) {
      chosen
    } else if (reader$itemsets) {
      chosen + groups
    } else {
      integer()
    }
  })
  sets <- lapply(sets, function(set) set[!is.na(set)])
  list(program = program, sets = sets, class_of = as.vector(rbind(group, group + groups)))
}

match_pattern_items <- function(items, labels) {
  for (item in setdiff(items, labels)) {
    signs <- strsplit(item, "")[[1]]
    if (length(signs) > 1 && all(signs %in% c(labels, "."))) {
      stop_lode(c(
        "{.arg pattern} names the item {quoted(item)}, which is not in the sequences.",
        i = "Separate items by spaces: {.code {paste(signs, collapse = ' ')}}."
      ))
    }
  }
  match_items(items, labels, "pattern", "sequence")
}

# The tokens of an expression, and the place of the next one to read. A token's kind is "item",
# "times" for a count in braces, "end", or else its text.
pattern_reader <- function(pattern) {
  forms <- c(
    "\"(?:[^\"\\\\]|\\\\.)*+\"",
    "'(?:[^'\\\\]|\\\\.)*+'",
    "(?<=[^\\s(|])\\{[\\d, ]*\\}",
    "\\[\\^",
    "[^\\s\"'()\\[\\]{}|*+?][^\\s\"()\\[\\]{}|*+?]*",
    "\\S"
  )
  found <- gregexpr(paste(forms, collapse = "|"), pattern, perl = TRUE)
  texts <- regmatches(pattern, found)[[1]]
  kinds <- ifelse(grepl("^([][\"'(){}|*+?.]|\\[\\^)$", texts), texts, "item")
  kinds[grepl("^[{].", texts)] <- "times"
  in_quotes <- grepl("^[\"'].", texts)
  inner <- substr(texts[in_quotes], 2, nchar(texts[in_quotes]) - 1)
  texts[in_quotes] <- gsub("\\\\(.)", "\\1", inner)
  reader <- list2env(list(
    kinds = c(kinds, "end"),
    texts = c(texts, ""),
    columns = c(found[[1]][seq_along(texts)], nchar(pattern) + 1),
    at = 1L,
    operands = list()
  ))
  check_pattern_size(length(texts))
  if (any(kinds %in% c("\"", "'"))) {
    reader$at <- which(kinds %in% c("\"", "'"))[1]
    reject_pattern(reader, "has a quote that is not closed")
  }
  reader
}

next_kind <- function(reader) reader$kinds[reader$at]

# Moves on if the next token is of one of the kinds, and says whether it did.
take_token <- function(reader, kinds) {
  found <- next_kind(reader) %in% kinds
  reader$at <- reader$at + found
  found
}

reject_pattern <- function(reader, problem, env = parent.frame()) {
  stop_lode(
    c(
      paste0("{.arg pattern} ", problem, ", at character {column}."),
      i = "Separate items by spaces, and quote any with special signs; see {.code ?mine_sequences}."
    ),
    column = reader$columns[reader$at],
    env = env
  )
}

refuse_pattern <- function(problem) {
  stop_lode(
    c(
      paste0("{.arg pattern} ", problem, "."),
      i = "Use smaller counts of repeats, or mine with a simpler expression and filter the result."
    ),
    class = "lode_error_limit"
  )
}

check_pattern_size <- function(parts) {
  if (parts > most_pattern_parts) {
    refuse_pattern("has more than {big(most_pattern_parts)} parts with its repeats written out")
  }
}

# Joins programs with a binary operator.
chain_programs <- function(programs, operator) {
  check_pattern_size(sum(lengths(programs)) + length(programs) - 1)
  c(programs[[1]], unlist(lapply(programs[-1], c, operator)))
}

read_choice <- function(reader, depth) {
  if (depth > most_pattern_depth) {
    refuse_pattern("nests more than {most_pattern_depth} groups")
  }
  branches <- list()
  repeat {
    steps <- list(read_repeated(reader, depth))
    while (!next_kind(reader) %in% c("|", ")", "]", "}", "end")) {
      steps <- c(steps, list(read_repeated(reader, depth)))
    }
    branches <- c(branches, list(chain_programs(steps, postfix$then)))
    if (!take_token(reader, "|")) {
      return(chain_programs(branches, postfix$or))
    }
  }
}

read_repeated <- function(reader, depth) {
  program <- read_atom(reader, depth)
  while (next_kind(reader) %in% c("*", "+", "?", "times")) {
    range <- switch(
      next_kind(reader),
      "*" = c(0, Inf),
      "+" = c(1, Inf),
      "?" = 0:1,
      read_times(reader)
    )
    program <- repeat_program(program, range[1], range[2])
    reader$at <- reader$at + 1L
  }
  program
}

read_times <- function(reader) {
  text <- reader$texts[reader$at]
  parts <- regmatches(text, regexec("^[{] *([0-9]+) *(, *([0-9]*) *)?[}]$", text))[[1]]
  least <- as.double(parts[2])
  most <- if (identical(parts[3], "")) {
    least
  } else if (nzchar(parts[4])) {
    as.double(parts[4])
  } else {
    Inf
  }
  if (!isTRUE(least <= most)) {
    reject_pattern(reader, "has {.code {text}} where a count or a rising range of repeats belongs")
  }
  c(least, most)
}

repeat_program <- function(program, least, most) {
  if (most == 0) {
    return(postfix$nothing)
  }
  copies <- if (most == Inf) max(least, 1) else most
  check_pattern_size(max(least, copies) * length(program))
  programs <- rep(list(program), copies)
  if (most == Inf) {
    programs[[copies]] <- c(program, postfix$again)
  }
  spare <- seq_len(copies) > least
  programs[spare] <- lapply(programs[spare], c, postfix$optional)
  chain_programs(programs, postfix$then)
}

# Adds an operand that matches the items of some tokens, or all others, and returns its number.
# `only` picks from those items.
add_operand <- function(reader, tokens, negated = FALSE, joins = FALSE, only = TRUE) {
  added <- list(tokens = tokens, negated = negated, joins = joins, only = only)
  reader$operands <- c(reader$operands, list(added))
  length(reader$operands)
}

read_atom <- function(reader, depth) {
  kind <- next_kind(reader)
  if (!take_token(reader, c("item", ".", "(", "[", "[^", "{"))) {
    reject_pattern(reader, if (kind == "end") "ends where an item belongs" else "lacks an item")
  }
  switch(
    kind,
    item = add_operand(reader, reader$at - 1L),
    "." = any_element(reader),
    "(" = closed_by(reader, ")", read_choice(reader, depth + 1)),
    "{" = exact_element(reader, read_item_tokens(reader, "}")),
    add_operand(reader, read_item_tokens(reader, "]"), negated = kind == "[^")
  )
}

closed_by <- function(reader, sign, value) {
  force(value)
  if (!take_token(reader, sign)) {
    reject_pattern(reader, "lacks a {.code {sign}}")
  }
  value
}

# The tokens of one or more items before a closing sign.
read_item_tokens <- function(reader, sign) {
  first <- reader$at
  reader$at <- first + match(FALSE, reader$kinds[first:length(reader$kinds)] == "item") - 1L
  if (reader$at == first) {
    reject_pattern(reader, "lacks an item")
  }
  closed_by(reader, sign, first:(reader$at - 1L))
}

any_element <- function(reader) {
  first <- add_operand(reader, integer(), negated = TRUE)
  if (!reader$itemsets) {
    return(first)
  }
  further <- add_operand(reader, integer(), negated = TRUE, joins = TRUE)
  c(first, repeat_program(further, 0, Inf), postfix$then)
}

exact_element <- function(reader, tokens) {
  size <- length(unique(reader$texts[tokens]))
  parts <- lapply(seq_len(size), function(i) add_operand(reader, tokens, joins = i > 1, only = i))
  chain_programs(parts, postfix$then)
}
