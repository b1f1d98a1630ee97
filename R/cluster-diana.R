#' Divisive hierarchical clustering (DIANA)
#'
#' Starts with all rows in one cluster, and always splits the cluster of the greatest diameter,
#' which is the height of the split. The row with the greatest mean distance to the others starts a
#' *splinter group*. Then each remaining row's `gain` is its mean distance to the other remaining
#' rows less its mean distance to the splinter group. The one row with the greatest gain moves, for
#' as long as that gain is positive.
#'
#' Ties go to the first cluster or row, and means that differ by less than 1e-11 of the diameter
#' are tied. All distances are stored, so the limit is 63,246 rows (16 GB); for a trace it is 100.
#'
#' @section Steps:
#' With `trace = TRUE`, [trace_steps()] has these tables. See [lode_hierarchy_trace] for its plot.
#' * `splits`: at each `step`, the `splinter` group, the `rest`, and the `diameter` of the two.
#' * `moves`: in each `round` of a step, each remaining row's mean distances `to_rest` and
#'   `to_splinter`, its `gain`, and whether it `moves`.
#'
#' @inheritParams cluster_hierarchical
#' @param k A whole number, or `NULL`: return the first `k` clusters.
#' @param height A number, or `NULL`: return the first clusters with no diameter above this. With
#'   both `k` and `height`, the clusters meet both.
#' @return A [hierarchy][lode_hierarchy], which is also a valid [stats::hclust()] result: its merges
#'   are the splits in reverse. With `k` or `height`, a flat clustering as from [cut_hierarchy()].
#' @references Kaufman, L. and Rousseeuw, P. J. (1990). *Finding Groups in Data*, chapter 6. Wiley.
#' @concept divisives Verfahren
#' @concept Splittergruppe
#' @concept hierarchisches Verfahren
#' @examples
#' fit <- cluster_diana(fruit_table, trace = TRUE)
#' plot(fit, k = 3)
#' print(trace_steps(fit), n = 1)
#' @export
cluster_diana <- function(x, k = NULL, height = NULL, ..., metric = NULL, trace = FALSE) {
  check_dots_empty(...)
  early <- !is.null(k) || !is.null(height)
  space <- as_space(x, metric, min_rows = if (early) 1 else 2)
  merge_stop(k, height, space$size)
  if (check_flag(trace)) {
    check_traceable(space$size, 100, "the number of rows")
  }
  check_pairs(choose(space$size, 2), "Take a sample, or use {.fn cluster_monothetic}.")

  raw <- call_core(core_diana, space, trace, label = "Dividing")
  about <- list(
    linkage = "diana",
    title = "DIANA",
    conventions = paste0(upper_first(metric_title(space$metric)), ". Heights are diameters.")
  )
  merged <- if (early) steps_to_cut(raw$height, k, height) else 0
  if (trace) {
    about$trace <- diana_trace(raw, space, about, space$size - 1 - merged)
  }
  if (early) new_cut(raw, merged, space, about) else new_hierarchy(raw, space, about)
}

# The first `count` splits.
diana_trace <- function(raw, space, about, count) {
  steps <- seq_len(count)
  labels <- space_labels(space)
  # The state after a split is the state before the merge that undoes it.
  states <- cluster_states(raw, space$size)
  pairs <- merged_pairs(raw, states)[space$size - steps, , drop = FALSE]
  states <- states[, space$size - steps, drop = FALSE]
  moves <- if (count > 0) new_table(lapply(raw$trace$moves, `[`, raw$trace$moves$step <= count))
  splinter <- states[cbind(moves$row[moves$round == 1 & moves$moves], steps)]
  pairs <- cbind(rowSums(pairs) - splinter, splinter)
  texts <- cluster_texts(states, labels)
  if (count > 0) {
    moves$row <- labels[moves$row]
    moves$to_splinter[moves$round == 1] <- NA
    moves <- cbind(moves[1:5], gain = moves$to_rest - moves$to_splinter, moves[6])
  }
  splits <- new_table(list(
    step = steps,
    splinter = texts[cbind(pairs[, 2], steps)],
    rest = texts[cbind(pairs[, 1], steps)],
    diameter = rev(raw$height)[steps]
  ))
  new_trace(
    list(splits = splits, moves = moves),
    "lode_diana_trace",
    c(about, list(states = states, pairs = pairs, shown = rows_to_show(space)))
  )
}

#' @rdname lode_hierarchy_trace
#' @export
print.lode_diana_trace <- function(x, ..., n = 20) {
  tables <- current(x)
  splits <- tables$splits
  n <- check_count(n, 0, infinite = TRUE)
  say("DIANA, step by step. ", attr(x, "data")$conventions)
  for (step in seq_len(min(n, nrow(splits)))) {
    moves <- tables$moves[tables$moves$step == step, ]
    rows <- sum(moves$round == 1)
    cat("\n")
    say("Step ", step, ": split ", rows, " rows of diameter ", short(splits$diameter[step]), ".")
    if (rows > 2 && rows <= most_printed_clusters) {
      lapply(split(moves, moves$round), print_diana_round)
    }
    say(
      clip_text(splits$splinter[step], 60),
      " splits off from ",
      clip_text(splits$rest[step], 60),
      "."
    )
  }
  if (nrow(splits) > n) {
    say("... and ", counted(nrow(splits) - n, "more step"))
  }
  invisible(x)
}

print_diana_round <- function(round) {
  first <- round$round[1] == 1
  print_rows(round[c("row", "to_rest", if (!first) c("to_splinter", "gain"))])
  say(
    if (any(round$moves)) {
      paste("Row", round$row[round$moves], if (first) "starts" else "joins", "the splinter group.")
    } else {
      "No gain is positive."
    }
  )
}

#' @rdname lode_hierarchy_trace
#' @export
plot.lode_diana_trace <- function(x, ..., type = "rows", steps = NULL, columns = NULL) {
  check_dots_empty(...)
  check_choice(type, "rows")
  splits <- current(x)$splits
  steps <- chosen_steps(steps, utils::head(splits$step, 9), nrow(splits))
  titles <- paste0("Step ", steps, ": diameter ", vapply(splits$diameter[steps], short, ""))
  plot_step_rows(attr(x, "data"), steps, titles, c("rest", "splinter group"), columns) +
    ggplot2::labs(title = "DIANA, step by step")
}
