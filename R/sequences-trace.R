# The steps of the level-wise search for sequences, as tables and as pictures.

most_traced_candidates <- 10000

level_table <- function(levels) {
  new_table(list(
    size = seq_along(levels$candidates),
    candidates = levels$candidates,
    pruned = levels$pruned,
    counted = levels$candidates - levels$pruned,
    frequent = levels$frequent
  ))
}

#' The work of a level-wise search for sequences
#'
#' Gives the number of candidates of each size, by which SPIRIT's relaxations can be compared. It
#' needs no trace, so it works on data of any size.
#'
#' @param x The result of [mine_sequences()] with `algorithm = "gsp"`, a `relaxation` or a trace.
#' @return A data frame with a row for each `size`: the `candidates` generated, how many of them
#'   were `pruned` and `counted`, and how many of those were `frequent`. A level takes one scan of
#'   the data if it counts anything.
#' @concept Kandidaten
#' @concept abgeschwächtes Constraint
#' @examples
#' x <- strsplit(c("abab", "aabb", "babab", "acb"), "")
#' sequence_levels(mine_sequences(x, min_count = 2, pattern = "(a b)*", relaxation = "N"))
#' sequence_levels(mine_sequences(x, min_count = 2, pattern = "(a b)*", relaxation = "V"))
#' @export
sequence_levels <- function(x) {
  levels <- if (!missing(x) && is_sequential(x)) current(x)$about[["levels"]]
  levels %||%
    stop_lode("{.arg x} must come from {.fn mine_sequences} with {.code algorithm = \"gsp\"}.")
}

sequence_outcomes <- c("pruned", "infrequent", "frequent", "result")

sequence_trace <- function(found, sequences, about) {
  raw <- found$trace$candidates %||% list(size = integer(), node = integer(), pruned_by = integer())
  at <- function(nodes) new_sequential(list(tree = found$tree, items = nodes), sequences, about)
  raw <- lapply(raw, `[`, order(side_ranks(at(raw$node), "items")))
  pruned <- raw$pruned_by != 0
  count <- replace(at(raw$node)$count, pruned, NA)
  stage <- ifelse(pruned, 1, 2 + (count >= about$min_count) + (raw$node %in% found$items))
  candidates <- new_table(list(
    size = raw$size,
    items = at(raw$node)$items,
    count = count,
    outcome = sequence_outcomes[stage],
    pruned_by = replace(at(raw$pruned_by)$items, !pruned, NA)
  ))
  new_trace(
    list(candidates = candidates, levels = about$levels),
    "lode_sequence_trace",
    list(about = current(at(integer()))$about, total = found$tree$count[1], states = found$states)
  )
}

#' The steps of a search for sequences
#'
#' [trace_steps()] of `mine_sequences(trace = TRUE)` prints the candidates level by level.
#'
#' @section Tables:
#' * `candidates`: each candidate's `size`, `items`, `count` and `outcome`. That is `"pruned"`,
#'   `"infrequent"`, `"result"`, or `"frequent"` for a frequent pattern that is not in the result
#'   because it does not match, or is not closed or maximal. A pruned candidate has no count, and
#'   `pruned_by` names an infrequent subsequence.
#' * `levels`: as [sequence_levels()] returns it.
#'
#' @param x A trace of [mine_sequences()].
#' @param n A whole number: how many candidates of each size to print or draw.
#' @param type A string: `"candidates"` draws the candidates in a column for each size, and
#'   `"levels"` their numbers as bars.
#' @param ... Must be empty.
#' @return `plot()` returns a ggplot, and `print()` its argument.
#' @name lode_sequence_trace
#' @concept Rechenweg
#' @concept häufige Teilfolgen
#' @examples
#' x <- strsplit(c("abab", "aabb", "babab", "acb"), "")
#' steps <- trace_steps(mine_sequences(x, min_count = 3, trace = TRUE))
#' steps
#' plot(steps)
#' plot(steps, type = "levels")
#' @export
print.lode_sequence_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  data <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  say(
    paste0("Steps of the level-wise search in ", counted(data$total, "sequence"), ". "),
    paste0(paste(describe_mining(data$about, data$total), collapse = "; "), "."),
    if (data$states > 0) paste0(" The automaton has ", counted(data$states, "state"), ".")
  )
  for (size in steps$levels$size) {
    level <- steps$levels[size, ]
    cat("\n")
    say(
      paste0("Size ", size, ": ", counted(level$candidates, "candidate")),
      if (level$candidates > 0) {
        paste0(", ", big(level$pruned), " pruned, ", big(level$frequent), " frequent")
      }
    )
    rows <- steps$candidates[steps$candidates$size == size, ]
    pruned <- rows$outcome == "pruned"
    rows$outcome[pruned] <- paste0("pruned: ", rows$pruned_by[pruned], " is infrequent")
    rows$count <- format(replace(rows$count, pruned, "-"), justify = "right", width = 5)
    print_rows(rows[c("items", "count", "outcome")], n)
  }
  invisible(x)
}

#' @rdname lode_sequence_trace
#' @export
plot.lode_sequence_trace <- function(x, ..., type = "candidates", n = 20) {
  check_dots_empty(...)
  check_choice(type, c("candidates", "levels"))
  rows <- current(x)$candidates
  if (nrow(rows) == 0) {
    stop_lode("There are no candidates to plot.")
  }
  rows$outcome <- factor(rows$outcome, sequence_outcomes)
  picture <- if (type == "levels") {
    start_plot(rows, ggplot2::aes(.data$size, fill = .data$outcome)) +
      ggplot2::geom_bar(width = 0.75) +
      ggplot2::scale_y_continuous("candidates", breaks = whole_breaks)
  } else {
    plot_sequence_candidates(rows, check_count(n))
  }
  colours <- c("grey80", palette_lode[c("orange", "sky", "green")])
  picture +
    ggplot2::scale_fill_manual(NULL, values = stats::setNames(colours, sequence_outcomes)) +
    ggplot2::scale_x_continuous("number of items", breaks = seq_len(max(rows$size))) +
    ggplot2::labs(title = "Candidates, level by level") +
    ggplot2::theme(panel.grid.major.x = ggplot2::element_blank(), legend.position = "bottom")
}

plot_sequence_candidates <- function(rows, n) {
  rows$place <- sequence(tabulate(rows$size))
  rows$label <- paste0(
    clip_text(rows$items, 30),
    ifelse(is.na(rows$count), "", paste0(": ", rows$count))
  )
  start_plot(rows[rows$place <= n, ], ggplot2::aes(.data$size, .data$place)) +
    ggplot2::geom_tile(
      ggplot2::aes(fill = .data$outcome),
      width = 0.94,
      height = 0.86,
      alpha = 0.7
    ) +
    ggplot2::geom_text(ggplot2::aes(label = .data$label), size = min(3.3, 15 / max(rows$size))) +
    ggplot2::scale_y_reverse(NULL, breaks = NULL) +
    ggplot2::labs(
      subtitle = paste0(
        "With their counts",
        if (any(rows$place > n)) paste0("; the first ", n, " of each size")
      )
    )
}
