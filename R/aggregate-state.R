#' Aggregates that can be merged and maintained
#'
#' `aggregate_state()` computes aggregates of each column, and keeps just what is needed to go on
#' without the rows: `merge()` joins the states of two parts of the data, and `update()` inserts or
#' deletes rows.
#'
#' | Aggregate | Class | The state keeps | Deletes |
#' |---|---|---|---|
#' | `"count"`, `"sum"` | distributive | the value | any |
#' | `"min"`, `"max"` | distributive | the value | all but the extreme |
#' | `"mean"` | algebraic | count and sum | any |
#' | `"variance"`, `"sd"` | algebraic | also squared deviations | any |
#' | `"covariance"`, `"correlation"` | algebraic | also products of deviations | any |
#' | `"midrange"` | algebraic | the extremes | all but the extremes |
#' | `"truncated_mean"` | algebraic | count, sum and extremes | all but the extremes |
#' | `"median"`, `"mode"` | holistic | every distinct value and its count | any |
#'
#' A *distributive* aggregate follows from its values on the parts, an *algebraic* one from a fixed
#' number of distributive ones, and a *holistic* one from no state of bounded size. It is
#' *self-maintainable* if its value and the changed rows alone give its new value: count and sum
#' are for inserts and deletes, the extremes for inserts. [describe_data()] defines the aggregates.
#'
#' Only a holistic state can tell for sure that a deleted row was never inserted. Deleting rows that
#' held nearly all the variance costs digits, and gives a warning.
#'
#' @param x A numeric vector, matrix or data frame without missing values, which may have no rows;
#'   for the methods, a result of `aggregate_state()`.
#' @param aggregates A character vector of names from the table.
#' @param ... For `merge()`, further states. Otherwise it must be empty.
#' @param denominator A string, `"n-1"` or `"n"`: the divisor of variances and covariances.
#' @param y,object A result of `aggregate_state()`.
#' @param insert,delete Rows like those of `x`, whose columns are matched by name. Inserting comes
#'   first.
#' @return A list of class `lode_aggregate`. `value` is a list with a vector or matrix for each
#'   aggregate, and `state` holds what is kept. `as.data.frame()` has each `aggregate`, its `class`,
#'   for what it is `self_maintainable`, the `column` and the `value`. `plot()` returns a ggplot.
#' @concept Aggregatfunktionen
#' @concept distributiv
#' @concept algebraisch
#' @concept holistisch
#' @examples
#' first <- aggregate_state(c(1, 1, 2, 2, 2), c("max", "mean", "median"))
#' second <- aggregate_state(c(16, 16, 16, 16), c("max", "mean", "median"))
#' both <- merge(first, second)
#' both
#' update(both, insert = 7, delete = c(1, 2))$value
#' @export
aggregate_state <- function(x, aggregates = c("count", "mean", "sd"), ..., denominator = "n-1") {
  check_dots_empty(...)
  x <- as_points(x, min_rows = 0)
  if (length(aggregates) == 0) {
    stop_lode("{.arg aggregates} must name at least one aggregate.")
  }
  lapply(aggregates, check_choice, names(aggregate_needs), "aggregates")
  lost_degrees(denominator)
  like <- matrix(0, 0, ncol(x), dimnames = list(NULL, colnames(x)))
  plan <- list(aggregates = unique(unlist(aggregates)), denominator = denominator, like = like)
  new_aggregate(plan, take_rows(x, plan))
}

# The parts of the state that each aggregate reads, beside the count.
aggregate_needs <- list(
  count = NULL,
  sum = "sum",
  min = "min",
  max = "max",
  mean = "sum",
  variance = "scatter",
  sd = "scatter",
  covariance = c("scatter", "pairs"),
  correlation = c("scatter", "pairs"),
  midrange = c("min", "max"),
  truncated_mean = c("sum", "min", "max"),
  median = "tallies",
  mode = "tallies"
)

# `sum + sum_rest` is the sum, and `origin + offset` the mean, to more digits than a double holds.
# `scatter` sums the squared deviations or, with `pairs`, all their products.
column_moments <- function(x, pairs) {
  if (pairs && ncol(x) > most_product_columns) {
    stop_lode(
      "Covariances are for at most {big(most_product_columns)} columns. Choose some.",
      class = "lode_error_limit"
    )
  }
  call_core(core_moments, x, pairs, label = "Covariance")
}

# The state of the rows `x`. Without rows, it is only the count.
take_rows <- function(x, plan) {
  state <- list(count = as.double(nrow(x)))
  needs <- if (nrow(x) > 0) unlist(aggregate_needs[plan$aggregates])
  if (any(c("sum", "scatter") %in% needs)) {
    moments <- column_moments(x, "pairs" %in% needs)
    state <- c(state, if ("scatter" %in% needs) moments else moments[c("sum", "sum_rest")])
  }
  if (any(c("min", "max") %in% needs)) {
    state <- c(state, call_core(core_extremes, x)[intersect(c("min", "max"), needs)])
  }
  if ("tallies" %in% needs) {
    state$tallies <- lapply(seq_len(ncol(x)), function(j) tally_values(unname(x[, j]))[1:2])
  }
  state
}

new_aggregate <- function(plan, state) {
  parts <- c(state, list(lost = lost_degrees(plan$denominator)))
  columns <- ncol(plan$like)
  names <- colnames(plan$like)
  value <- lapply(stats::setNames(nm = plan$aggregates), function(name) {
    value <- if (state$count > 0) {
      read_aggregate(name, parts)
    } else {
      if (name %in% c("count", "sum")) 0 else NA_real_
    }
    if ("pairs" %in% aggregate_needs[[name]]) {
      matrix(value, columns, columns, dimnames = if (!is.null(names)) list(names, names))
    } else {
      stats::setNames(rep_len(value, columns), names)
    }
  })
  new_result(
    c(list(value = value, state = state), plan[c("aggregates", "denominator", "like")]),
    "lode_aggregate"
  )
}

# `parts` is the state of at least one row, with the degrees of freedom that are `lost`.
read_aggregate <- function(name, parts) {
  divisor <- function(less) if (parts$count > less) parts$count - less else NA
  switch(
    name,
    sum = parts$sum + parts$sum_rest,
    mean = (parts$sum + parts$sum_rest) / parts$count,
    variance = own_scatter(parts) / divisor(parts$lost),
    sd = sqrt(own_scatter(parts) / divisor(parts$lost)),
    covariance = parts$scatter / divisor(parts$lost),
    correlation = {
      spread <- sqrt(own_scatter(parts))
      spread[spread == 0] <- NA
      values <- pmin(pmax(parts$scatter / tcrossprod(spread), -1), 1)
      `diag<-`(values, spread / spread)
    },
    midrange = (parts$min + parts$max) / 2,
    truncated_mean = {
      first <- add_exactly(parts$sum, -parts$min)
      second <- add_exactly(first$sum, -parts$max)
      (second$sum + (parts$sum_rest + first$rest + second$rest)) / divisor(2)
    },
    median = vapply(parts$tallies, tally_quantiles, 1, 0.5),
    mode = vapply(parts$tallies, function(tally) tally_mode(tally)$mode, 1),
    parts[[name]]
  )
}

own_scatter <- function(state) if (is.matrix(state$scatter)) diag(state$scatter) else state$scatter

# The rounded `sum`, and the `rest` that rounding took from it (Knuth's two-sum).
add_exactly <- function(a, b) {
  sum <- a + b
  taken <- sum - a
  list(sum = sum, rest = (a - (sum - taken)) + (b - taken))
}

# The state of the rows of `a` with (`sign` 1) or without (-1) those of `b`.
join_states <- function(a, b, sign = 1) {
  count <- a$count + sign * b$count
  if (count < 0) {
    stop_lode("{.arg delete} has {counted(b$count, 'row')}, but the state holds {big(a$count)}.")
  }
  if (a$count == 0 || b$count == 0) {
    return(if (b$count == 0) a else b)
  }
  state <- list(count = count)
  if (!is.null(a[["sum"]])) {
    total <- add_exactly(a$sum, sign * b$sum)
    state[c("sum", "sum_rest")] <- list(total$sum, total$rest + a$sum_rest + sign * b$sum_rest)
  }
  tallies <- if (!is.null(a$tallies)) Map(join_tallies, a$tallies, b$tallies, sign)
  if (count == 0) {
    return(state["count"])
  }
  c(
    state,
    if (!is.null(a$scatter)) join_scatter(a, b, sign),
    join_extremes(a, b, sign, tallies),
    if (!is.null(tallies)) list(tallies = tallies)
  )
}

# The formula of Chan, Golub and LeVeque. With a negative count and scatter, it deletes.
join_scatter <- function(a, b, sign) {
  share <- sign * b$count / (a$count + sign * b$count)
  gap <- (b$origin - a$origin) + (b$offset - a$offset)
  between <- (if (is.matrix(a$scatter)) tcrossprod(gap) else gap^2) * a$count * share
  center <- add_exactly(a$origin, a$offset + gap * share)
  state <- list(
    origin = center$sum,
    offset = center$rest,
    scatter = a$scatter + sign * b$scatter + between
  )
  if (sign > 0) {
    state$peak <- if (!is.null(a$peak) || !is.null(b$peak)) pmax(a$peak %||% 0, b$peak %||% 0)
    return(state)
  }
  settle_scatter(state, pmax(a$peak %||% 0, own_scatter(a)), a$count - b$count)
}

# After a delete, the scatter is uncertain by a rounding of the `peak` that it once had.
settle_scatter <- function(state, peak, count) {
  left <- own_scatter(state)
  if (any(left < -1e-6 * peak | (peak == 0 & left < 0))) {
    stop_lode("{.arg delete} has rows that the state does not hold.")
  }
  if (count > 1 && any(left < 1e-10 * peak)) {
    warn_lode(c(
      "The deleted rows held nearly all the variance, so what is left has few exact digits.",
      i = "Compute the state anew from the remaining rows."
    ))
  }
  kept <- left > 0 & count > 1
  state$scatter <- state$scatter * if (is.matrix(state$scatter)) tcrossprod(kept) else kept
  c(state, list(peak = if (count > 1) peak))
}

join_extremes <- function(a, b, sign, tallies) {
  lapply(stats::setNames(nm = intersect(c("min", "max"), names(a))), function(end) {
    outer <- if (end == "min") pmin else pmax
    if (sign > 0) {
      return(outer(a[[end]], b[[end]]))
    }
    if (!is.null(tallies)) {
      return(vapply(tallies, function(tally) match.fun(end)(tally$values), 1))
    }
    if (any(outer(a[[end]], b[[end]]) == b[[end]])) {
      stop_lode(c(
        "{.arg delete} reaches the {end}imum, and the state cannot know the next value.",
        i = "Extremes are self-maintainable for inserts only. Compute the state anew."
      ))
    }
    a[[end]]
  })
}

join_tallies <- function(a, b, sign) {
  values <- tally_values(a$values, b$values)$values
  at_most <- function(tally) c(0, tally$at_most)[findInterval(values, tally$values) + 1]
  joined <- list(values = values, at_most = at_most(a) + sign * at_most(b))
  if (sign > 0) {
    return(joined)
  }
  counts <- tally_counts(joined)
  if (any(counts < 0)) {
    stop_lode("{.arg delete} has values that the state does not hold: {some(values[counts < 0])}.")
  }
  lapply(joined, `[`, counts > 0)
}
