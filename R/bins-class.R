# Bins that follow a class, and their steps.

check_bin_method <- function(method, class, trace, alpha, bins) {
  supervised <- check_choice(method, names(bin_titles)) > 2
  if (supervised && is.null(class)) {
    stop_lode("The method {quoted(method)} needs {.arg class}, the class of each row.")
  }
  if (!supervised && (!is.null(class) || trace)) {
    stop_lode("{.arg class} and {.arg trace} are for the methods \"entropy\" and \"chimerge\".")
  }
  if (check_number(alpha, 0, 1) != 0.05 && (method != "chimerge" || !is.null(bins))) {
    stop_lode("{.arg alpha} is for the method \"chimerge\", when {.arg bins} is not given.")
  }
}

# The fields of a result: `cuts` first.
find_class_cuts <- function(values, y, method, bins, alpha, trace) {
  for (name in names(values)) {
    known <- known_values(values[[name]], name)
    if (trace) check_traceable(length(unique(known)), 200, "the number of distinct values")
  }
  if (method == "chimerge") {
    check_tally_size(length(y), nlevels(y), "rows")
  }
  freedom <- max(sum(tabulate(y, nlevels(y)) > 0) - 1, 1)
  critical <- if (is.null(bins)) stats::qchisq(alpha, freedom, lower.tail = FALSE) else Inf
  raw <- call_core(
    core_class_cuts,
    values,
    y,
    if (method == "entropy") NaN else critical,
    bins %||% 0,
    trace,
    label = "Finding bins"
  )
  names(raw) <- names(values)
  cuts <- lapply(raw, function(gaps) {
    cuts <- cut_between(gaps$below, gaps$above)
    stats::setNames(cuts, cut_labels(cuts, sort(c(gaps$below, gaps$above))))
  })
  stop <- if (!is.null(bins)) {
    paste0("Stops at ", counted(bins, "bin"), ".")
  } else if (method == "entropy") {
    "A cut must pass the MDL test."
  } else {
    paste0(
      "Neighbours merge while chi-squared is below ",
      short(critical),
      " (level ",
      alpha,
      ", ",
      counted(freedom, "degree"),
      " of freedom)."
    )
  }
  c(
    list(cuts = cuts, class_counts = Map(bin_class_counts, values, cuts, list(y)), stop = stop),
    if (trace) list(trace = bins_trace(raw, method, stop, critical))
  )
}

# The midpoint, free of binary noise, such that `below` is on or under it and `above` over it.
cut_between <- function(below, above) {
  middle <- signif(below / 2 + above / 2, 15)
  as.double(ifelse(middle >= below & middle < above, middle, below))
}

bin_class_counts <- function(values, cuts, y) {
  bin <- apply_cuts(values, cuts)
  counts <- tabulate(unclass(bin) + (unclass(y) - 1L) * nlevels(bin), nlevels(bin) * nlevels(y))
  matrix(counts, nlevels(bin), dimnames = list(bin = levels(bin), class = levels(y)))
}

geom_bin_counts <- function(bars, class_counts) {
  if (is.null(class_counts)) {
    return(ggplot2::geom_col(fill = palette_lode[["blue"]], width = 0.75))
  }
  counts <- do.call(rbind, class_counts)
  parts <- bars[as.vector(row(counts)), ]
  parts$count <- as.vector(counts)
  parts$class <- new_factor(as.vector(col(counts)), colnames(counts))
  scale <- scale_clusters(ncol(counts), "fill")
  scale$name <- "class"
  stack <- ggplot2::position_stack(reverse = TRUE)
  list(
    ggplot2::geom_col(ggplot2::aes(fill = .data$class), parts, width = 0.75, position = stack),
    scale
  )
}

bins_trace <- function(raw, method, stop, critical) {
  parts <- lapply(names(raw), function(name) {
    steps <- unlist(unname(raw[[name]]$trace), recursive = FALSE)
    if (length(steps) == 0) {
      return(NULL)
    }
    steps <- append(steps, list(cut = cut_between(steps$below, steps$above)), 4)
    if (method == "entropy") {
      steps[c("below", "above")] <- NULL
    }
    new_table(c(list(column = rep(name, length(steps$cut))), steps))
  })
  tables <- stats::setNames(
    list(do.call(rbind, parts)),
    if (method == "entropy") "cuts" else "pairs"
  )
  new_trace(tables, "lode_bins_trace", list(method = method, stop = stop, critical = critical))
}

#' @export
print.lode_bins_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  about <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  say(bin_titles[[about$method]], ", step by step. ", about$stop)
  for (name in unique(steps$cuts$column)) {
    cat(
      "\n",
      name,
      ": the best cut of each interval, with the entropy before and after\n",
      sep = ""
    )
    print_rows(steps$cuts[steps$cuts$column == name, -1], n)
  }
  for (name in unique(steps$pairs$column)) {
    print_merges(steps$pairs[steps$pairs$column == name, ], name, n)
  }
  invisible(x)
}

print_merges <- function(pairs, name, n) {
  ends <- function(from, to) ifelse(from == to, from, paste(from, "to", to))
  table <- new_table(list(
    step = pairs$step,
    left = as.character(ends(pairs$from, pairs$below)),
    right = as.character(ends(pairs$above, pairs$to)),
    chi_squared = pairs$chi_squared
  ))
  cat("\n", name, ": the neighbours at the start\n", sep = "")
  print_rows(table[table$step == 1, -1], n)
  if (any(pairs$merged)) {
    cat("The pair that merges at each step\n")
    print_rows(table[pairs$merged, ], n)
  }
  left <- table$step > max(table$step[pairs$merged], 0)
  cat(if (any(left)) "The neighbours that stay apart\n" else "One interval is left.\n")
  print_rows(table[left, -1], n)
}

#' @rdname find_bins
#' @export
plot.lode_bins_trace <- function(x, ...) {
  check_dots_empty(...)
  steps <- as.data.frame(x)
  steps$column <- factor(steps$column, unique(steps$column))
  entropy <- attr(x, "data")$method == "entropy"
  if (entropy) {
    steps$step <- stats::ave(steps$cut, steps$column, FUN = seq_along)
  }
  outcomes <- if (entropy) c("cut", "rejected") else c("apart", "merged")
  steps$outcome <- factor(outcomes[1 + (if (entropy) !steps$accepted else steps$merged)], outcomes)
  start_plot(steps, ggplot2::aes(.data$cut, .data$step)) +
    ggplot2::geom_segment(
      ggplot2::aes(.data$from, xend = .data$to, yend = .data$step),
      colour = "grey80"
    ) +
    geom_rows(nrow(steps), ggplot2::aes(colour = .data$outcome)) +
    ggplot2::scale_colour_manual(
      NULL,
      values = unname(palette_lode[c("blue", "red")]),
      drop = FALSE
    ) +
    ggplot2::scale_y_reverse(breaks = whole_breaks) +
    ggplot2::facet_wrap("column", scales = "free") +
    ggplot2::labs(
      x = NULL,
      title = bin_titles[[attr(x, "data")$method]],
      subtitle = if (entropy) "The best cut of each interval" else "The borders at each step"
    )
}
