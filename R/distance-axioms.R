#' Check the axioms of a metric
#'
#' Tests on the given rows whether a distance is a metric, and names a counterexample to each axiom
#' that fails. Passing proves nothing about other rows.
#'
#' The axioms are that no distance is negative; that a row has distance 0 to itself, and to no row
#' that differs from it; that `d(p, q) = d(q, p)`; and that `d(p, r) <= d(p, q) + d(q, r)`.
#' Differences below 1e-10 of the values compared count as rounding. The time is cubic in the rows,
#' of which there may be 3,000.
#'
#' @param x Rows, as for [distance_matrix()], or a `dist`. For the methods, a result.
#' @param metric A string, the result of [define_metric()], or your own function that returns one
#'   number for two rows (or two elements of a list or vector).
#' @param ... Must be empty.
#' @param distances A square matrix of distances, in place of `x` and `metric`.
#' @return A list of class `lode_axioms`, whose `is_metric` is `TRUE` if all axioms hold.
#'   `as.data.frame()` has each `axiom`, whether it `holds`, and a `counterexample`. `plot()` draws
#'   the distances and frames those of the counterexamples.
#' @concept metrische Daten
#' @concept Dreiecksungleichung
#' @examples
#' evaluate_metric(fruit_table, "squared")
#' evaluate_metric(fruit_table, function(p, q) sum(pmax(p - q, 0)))
#' @export
evaluate_metric <- function(x, metric = NULL, ..., distances = NULL) {
  check_dots_empty(...)
  if (missing(x) == is.null(distances) || (missing(x) && !is.null(metric))) {
    stop_lode("Give either {.arg x}, with its {.arg metric}, or {.arg distances}.")
  }
  measured <- if (!missing(x)) measure_for_axioms(x, metric)
  distances <- distances %||% measured$distances
  d <- as_points(if (inherits(distances, "dist")) as.matrix(distances) else distances, "distances")
  if (nrow(d) != ncol(d)) {
    stop_lode("{.arg distances} must be square, not {nrow(d)} by {ncol(d)}.")
  }
  check_axiom_rows(nrow(d))
  dimnames(d) <- rep(list(row_labels(d)), 2)
  broken <- broken_axioms(d, measured$kinds %||% seq_len(nrow(d)))
  used <- sort(unique(c(unlist(broken), seq_len(min(nrow(d), 8)))))
  axioms <- list(
    axiom = names(broken),
    holds = unname(lengths(broken) == 0),
    counterexample = unname(mapply(spell_counterexample, names(broken), broken, list(d)))
  )
  fields <- list(
    is_metric = all(axioms$holds),
    axioms = new_table(axioms),
    rows = nrow(d),
    part = d[used, used, drop = FALSE],
    cells = matrix(match(do.call(rbind, broken) %||% integer(), used), ncol = 2)
  )
  new_result(fields, "lode_axioms")
}

# The `distances`, and for data the `kinds`: a number that equal rows share.
measure_for_axioms <- function(x, metric) {
  check_axiom_rows(if (inherits(x, "dist")) attr(x, "Size") else NROW(x))
  rows <- if (!inherits(x, "dist")) row_list(x)
  distances <- if (is.function(metric)) apply_metric(rows, metric) else distance_matrix(x, metric)
  values <- lapply(rows, if (holds_sets(x) && !is.function(metric)) sorted_set else unname)
  # match() compares lists as text, which has only 15 digits.
  values <- rapply(values, function(value) sprintf("%a", value + 0), "numeric", how = "replace")
  list(distances = distances, kinds = if (!is.null(rows)) match(values, values))
}

sorted_set <- function(items) sort(unique(as.character(items)))

check_axiom_rows <- function(rows) {
  if (isTRUE(rows > 3000)) {
    stop_lode(
      c("The axioms are checked on at most 3,000 rows, not {big(rows)}.", i = "Take a sample."),
      class = "lode_error_limit"
    )
  }
}

# The rows of any data as a named list. A row of numbers is a vector.
row_list <- function(x) {
  if (is.data.frame(x) && all(vapply(x, is.numeric, NA))) {
    x <- as.matrix(x)
  }
  if (length(dim(x)) != 2 || holds_sets(x)) {
    return(as.list(if (isS4(x)) as_baskets(x) else x))
  }
  row <- function(i) if (is.data.frame(x)) lapply(x, `[`, i) else x[i, ]
  stats::setNames(lapply(seq_len(nrow(x)), row), rownames(x))
}

apply_metric <- function(rows, metric) {
  if (is.null(rows)) {
    stop_lode("{.arg metric} does not apply to a {.cls dist}.")
  }
  one <- function(i, j) {
    value <- metric(rows[[i]], rows[[j]])
    if (!is.numeric(value) || length(value) != 1 || !is.finite(value)) {
      stop_lode(
        "{.arg metric} must return one finite number, not {describe(value)} (rows {i}, {j})."
      )
    }
    value
  }
  places <- seq_along(rows)
  structure(outer(places, places, Vectorize(one)), dimnames = list(names(rows), names(rows)))
}

# For each axiom, the cells of `d` that first break it, as a matrix of two columns; or NULL.
broken_axioms <- function(d, kinds) {
  first <- function(wrong) if (any(wrong)) arrayInd(which.max(wrong), dim(d))[, 2:1, drop = FALSE]
  across <- t(d) # So that which.max() finds the first by row.
  same <- outer(kinds, kinds, "==")
  tiny <- 1e-14 * max(abs(d))
  uneven <- first(abs(d - across) > 1e-10 * abs(d) + tiny)
  detour <- call_core(core_shorter_detour, across + tiny, 1e-10, label = "Triangles")
  list(
    `not negative` = first(across < -tiny),
    `zero for equal rows` = first(same & abs(across) > tiny),
    `zero only for equal rows` = first(!same & abs(across) <= 1e-16 * tiny),
    symmetric = if (!is.null(uneven)) rbind(uneven, uneven[2:1]),
    `triangle inequality` = if (length(detour) > 0) cbind(detour[c(3, 3, 2)], detour[c(1, 2, 1)])
  )
}

spell_counterexample <- function(axiom, cells, d) {
  if (is.null(cells)) {
    return("")
  }
  names <- paste0("d(", rownames(d)[cells[, 1]], ", ", rownames(d)[cells[, 2]], ")")
  values <- vapply(d[cells], short, "")
  if (axiom == "triangle inequality") {
    paste(names[1], "=", values[1], ">", values[2], "+", values[3], "=", names[2], "+", names[3])
  } else {
    paste(names, "=", values, collapse = ", but ")
  }
}

axioms_verdict <- function(found) {
  paste0(
    if (found$is_metric) "A metric" else "Not a metric",
    " on these ",
    counted(found$rows, "row")
  )
}

#' @export
print.lode_axioms <- function(x, ...) {
  found <- current(x)
  say(axioms_verdict(found))
  axioms <- found$axioms
  verdicts <- ifelse(axioms$holds, "holds", paste("FAILS:", axioms$counterexample))
  writeLines(paste0(" ", format(axioms$axiom), "  ", verdicts))
  invisible(x)
}

#' @rdname evaluate_metric
#' @export
as.data.frame.lode_axioms <- function(x, ...) current(x)$axioms

#' @rdname evaluate_metric
#' @export
plot.lode_axioms <- function(x, ...) {
  check_dots_empty(...)
  found <- current(x)
  framed <- new_table(list(x = found$cells[, 2], y = found$cells[, 1]))
  plot_heat_map(found$part, "distance") +
    ggplot2::geom_tile(
      ggplot2::aes(.data$x, .data$y),
      framed,
      width = 1,
      height = 1,
      fill = NA,
      colour = palette_lode[["red"]],
      linewidth = 1.2,
      inherit.aes = FALSE
    ) +
    ggplot2::labs(
      title = axioms_verdict(found),
      subtitle = if (!found$is_metric) {
        paste("Framed:", toString(found$axioms$axiom[!found$axioms$holds]), "fails here")
      }
    )
}
