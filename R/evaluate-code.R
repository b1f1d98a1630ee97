#' Code lengths and the code tree
#'
#' Builds a binary code for a message in which frequent symbols get short words, and no word begins
#' another. A symbol of probability \eqn{P} costs `ceiling(-log2(P))` bits in Shannon's code.
#' Huffman's code is the shortest possible. A uniform code spends `ceiling(log2(m))` bits on each of
#' `m` symbols.
#'
#' Words are handed out in binary order: shorter ones first, and among equally long ones to the more
#' probable, then to the earlier symbol.
#'
#' @param x One string, whose characters are the symbols; a vector of symbols; or a table or named
#'   numeric vector of their counts or probabilities. For the methods, a result of
#'   `evaluate_code()`.
#' @param method A string: `"shannon"`, `"huffman"` or `"uniform"`.
#' @param ... Must be empty.
#' @return A list of class `lode_code` with the `bits` of the whole message, the `uniform_bits`, and
#'   the `entropy_bits` that no code can beat. From probabilities they are those of one symbol.
#'   `as.data.frame()` has each `symbol` that occurs, with its `count`, `probability`, `length` and
#'   code `word`. `plot()` returns a ggplot of the code tree, for up to 64 symbols.
#' @seealso [evaluate_mdl()], [entropy()].
#' @concept uniformer Code
#' @concept Binärbaum
#' @concept Codierungsaufwand
#' @concept Huffman-Code
#' @examples
#' code <- evaluate_code("abacabacabac")
#' code
#' plot(code)
#' evaluate_code(c(a = 0.4, b = 0.3, c = 0.2, d = 0.1), "huffman")
#' @export
evaluate_code <- function(x, method = "shannon") {
  check_choice(method, c("shannon", "huffman", "uniform"))
  counts <- symbol_counts(x)
  counts <- counts[order(-counts)]
  symbols <- names(counts)
  counts <- unname(counts)
  total <- sum(counts)
  uniform <- ceiling(log2(length(counts)))
  lengths <- switch(
    method,
    shannon = shannon_lengths(log2(total) - log2(counts)),
    huffman = huffman_lengths(counts),
    uniform = rep(uniform, length(counts))
  )
  table <- list(
    symbol = symbols,
    count = counts,
    probability = counts / total,
    length = as.integer(lengths),
    word = canonical_words(lengths)
  )
  new_result(
    list(
      bits = sum(counts * lengths),
      uniform_bits = total * uniform,
      entropy_bits = total * entropy_of_counts(counts),
      method = method,
      table = new_table(table)
    ),
    "lode_code"
  )
}

# Named, positive doubles.
symbol_counts <- function(x) {
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  counts <- if (is.numeric(x) && !is.null(names(x))) given_symbol_counts(x) else count_symbols(x)
  counts[counts > 0]
}

given_symbol_counts <- function(x) {
  counts <- stats::setNames(as_number_vector(x, "x"), names(x))
  if (any(counts < 0) || sum(counts) == 0 || anyDuplicated(names(counts))) {
    stop_lode("Counts in {.arg x} must not be negative or all 0, and must have different names.")
  }
  counts
}

count_symbols <- function(x) {
  if (is.character(x) && length(x) == 1) {
    x <- strsplit(x, "")[[1]]
  }
  if (is.numeric(x) && any(x != trunc(x), na.rm = TRUE)) {
    stop_lode("Name the probabilities in {.arg x}, as in {.code c(a = 0.75, b = 0.25)}.")
  }
  x <- as_class_vector(x, "x")
  stats::setNames(as.double(tabulate(x, nlevels(x))), levels(x))
}

# From the rising, unrounded `bits` of the symbols.
shannon_lengths <- function(bits) {
  # The margin keeps a power of two that was rounded on its way here from costing a bit more.
  lengths <- ceiling(bits - 1e-12)
  # If that leaves no word for symbols too rare to show in the total, the powers were not exact.
  if (sum(2^-lengths[-length(lengths)]) >= 1) floor(bits + 1e-12) + 1 else lengths
}

# `counts` fall, so the lengths rise. Leaves and joined nodes each wait in a queue that is sorted.
huffman_lengths <- function(counts) {
  m <- length(counts)
  weight <- c(rev(counts), rep(Inf, m - 1))
  parent <- integer(2 * m - 1)
  heads <- c(1, m + 1)
  for (node in m + seq_len(m - 1)) {
    joined <- 0
    for (side in 1:2) {
      queue <- if (heads[1] <= m && weight[heads[1]] <= weight[heads[2]]) 1 else 2
      joined <- joined + weight[heads[queue]]
      parent[heads[queue]] <- node
      heads[queue] <- heads[queue] + 1
    }
    weight[node] <- joined
  }
  depth <- integer(2 * m - 1)
  for (node in rev(seq_len(2 * m - 2))) {
    depth[node] <- depth[parent[node]] + 1L
  }
  sort(depth[seq_len(m)])
}

# For rising `lengths`: each word is the one before it plus 1, padded with zeros.
canonical_words <- function(lengths) {
  words <- character(length(lengths))
  bits <- integer()
  for (i in seq_along(lengths)) {
    if (i > 1) {
      bits <- c(bits[seq_len(max(which(bits == 0L)) - 1)], 1L)
    }
    bits <- c(bits, integer(lengths[i] - length(bits)))
    words[i] <- intToUtf8(48L + bits)
  }
  words
}

describe_code <- function(fit) {
  paste0(
    short(fit$bits),
    " bits, against ",
    short(fit$uniform_bits),
    " in a uniform code and an entropy of ",
    short(fit$entropy_bits)
  )
}

#' @export
print.lode_code <- function(x, ..., n = 30) {
  fit <- current(x)
  say(upper_first(fit$method), " code for ", counted(nrow(fit$table), "symbol"))
  say(describe_code(fit), ".")
  print_rows(fit$table, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname evaluate_code
#' @export
as.data.frame.lode_code <- function(x, ...) current(x)$table

#' @rdname evaluate_code
#' @export
plot.lode_code <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  words <- fit$table$word
  if (length(words) > 64) {
    stop_lode(
      "A code tree can show 64 symbols, but there are {big(length(words))}.",
      class = "lode_error_limit"
    )
  }
  prefixes <- unlist(lapply(words, function(word) substring(word, 1, 0:nchar(word))))
  prefixes <- sort(unique(prefixes), method = "radix")
  parent <- c(NA, match(sub(".$", "", prefixes[-1]), prefixes))
  symbols <- fit$table$symbol[match(prefixes, words)]
  sideways <- length(words) > 12
  shown <- ifelse(grepl("\\s", symbols), quoted(symbols), clip_text(paste(symbols), 12))
  labels <- ifelse(is.na(symbols), "  ", paste(shown, prefixes, sep = if (sideways) ": " else "\n"))
  plot <- plot_tree(parent, labels, sideways)
  nodes <- plot$data
  edges <- new_table(list(
    x = (nodes$x + nodes$x[parent])[-1] / 2,
    y = (nodes$y + nodes$y[parent])[-1] / 2,
    bit = substring(prefixes, nchar(prefixes))[-1]
  ))
  plot +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$bit),
      edges,
      colour = palette_lode[["red"]],
      fontface = "bold",
      size = if (sideways) 2.5 else 4
    ) +
    ggplot2::labs(
      title = paste(upper_first(fit$method), "code tree"),
      subtitle = describe_code(fit)
    )
}
