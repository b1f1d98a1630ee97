#' Replace columns by fitted distributions
#'
#' Parametric numerosity reduction: each column is replaced by the parameters of a distribution,
#' estimated by maximum likelihood. A standard deviation therefore has the divisor n. Relations
#' between the columns are lost; [aggregate_state()] keeps their covariances.
#'
#' @param x A numeric matrix, data frame or vector; for the methods, a result of
#'   `reduce_parametric()`.
#' @param distribution A character vector with one name, or one for each column: `"normal"`,
#'   `"lognormal"`, `"exponential"`, `"uniform"` or `"poisson"`.
#' @param object A result of `reduce_parametric()`.
#' @param nsim A whole number: how many rows to draw.
#' @param seed Must be `NULL`: call [set.seed()] first.
#' @param ... Must be empty.
#' @return A list of class `lode_parametric`, whose `parameters` are named as in [rnorm()] and its
#'   relatives. `as.data.frame()` has each `column`, its `distribution`, each `parameter`, its
#'   `estimate` and the column's natural `loglik`. `simulate()` returns a data frame of new rows.
#'   `plot()` returns a ggplot of 50 quantiles of the data, from at most 10,000 rows, against those
#'   of the distribution.
#' @concept parametrische Datenreduktion
#' @concept Maximum-Likelihood
#' @examples
#' fit <- reduce_parametric(faithful)
#' fit
#' plot(fit)
#' simulate(fit, 3)
#' @export
reduce_parametric <- function(x, distribution = "normal") {
  x <- as_points(x, min_rows = 2)
  lapply(distribution, check_choice, names(distribution_stems), "distribution")
  if (!length(distribution) %in% c(1, ncol(x))) {
    stop_lode("{.arg distribution} must be one name, or one for each of the {ncol(x)} columns.")
  }
  names <- stats::setNames(nm = series_labels(x))
  if (length(distribution) > 1 && !is.null(names(distribution))) {
    distribution <- distribution[match_columns(names, names(distribution), "distribution")]
  }
  distribution <- stats::setNames(rep_len(unlist(distribution), ncol(x)), names)
  moments <- c(column_moments(x, FALSE), call_core(core_extremes, x))
  fits <- lapply(seq_along(names), function(j) {
    fit_distribution(x[, j], nrow(x), lapply(moments, `[`, j), distribution[[j]], names[[j]])
  })
  names(fits) <- names
  seen <- x[spread_rows(nrow(x), 10000), , drop = FALSE]
  shares <- stats::ppoints(min(50, nrow(x)), 0.5)
  quantiles <- apply(seen, 2, function(values) sort(unname(values))[ceiling(shares * nrow(seen))])
  new_result(
    list(
      distribution = distribution,
      parameters = lapply(fits, `[[`, "parameters"),
      loglik = vapply(fits, `[[`, 1, "loglik"),
      rows = nrow(x),
      quantiles = quantiles
    ),
    "lode_parametric"
  )
}

distribution_stems <- c(
  normal = "norm",
  lognormal = "lnorm",
  exponential = "exp",
  uniform = "unif",
  poisson = "pois"
)

# Most distributions need only the `moments`, and leave `values` unevaluated.
fit_distribution <- function(values, n, moments, distribution, name) {
  need <- function(holds, what) {
    if (!holds) {
      stop_lode("For the {distribution} distribution, column {quoted(name)} needs {what}.")
    }
  }
  if (distribution %in% c("normal", "lognormal", "uniform")) {
    need(moments$min < moments$max, "values that differ")
  }
  normal <- function(moments, names, shift = 0) {
    sd <- sqrt(moments$scatter / n)
    list(
      stats::setNames(c(moments$origin, sd), names),
      -n * (log(sd) + log(2 * pi) / 2 + 0.5) - shift
    )
  }
  mean <- moments$origin
  fit <- switch(
    distribution,
    normal = normal(moments, c("mean", "sd")),
    lognormal = {
      need(moments$min > 0, "values above 0")
      logs <- column_moments(log(values), FALSE)
      normal(logs, c("meanlog", "sdlog"), n * logs$origin)
    },
    exponential = {
      need(moments$min >= 0 && mean > 0, "values that are not negative and not all 0")
      list(c(rate = 1 / mean), -n * (log(mean) + 1))
    },
    uniform = list(unlist(moments[c("min", "max")]), -n * log(moments$max - moments$min)),
    poisson = {
      tally <- tally_values(values)
      need(moments$min >= 0 && all(tally$values %% 1 == 0), "whole numbers that are not negative")
      list(
        c(lambda = mean),
        sum(tally_counts(tally) * stats::dpois(tally$values, mean, log = TRUE))
      )
    }
  )
  stats::setNames(fit, c("parameters", "loglik"))
}

# Calls each column's function with the given prefix, such as qnorm() for "q".
with_distributions <- function(fit, prefix, first) {
  Map(
    function(distribution, parameters) {
      name <- paste0(prefix, distribution_stems[[distribution]])
      do.call(getExportedValue("stats", name), c(list(first), parameters))
    },
    fit$distribution,
    fit$parameters
  )
}

#' @rdname reduce_parametric
#' @importFrom stats simulate
#' @export
simulate.lode_parametric <- function(object, nsim = 1, seed = NULL, ...) {
  check_dots_empty(...)
  if (!is.null(seed)) {
    stop_lode("{.arg seed} is not used. Call {.fn set.seed} first.")
  }
  new_table(with_distributions(current(object), "r", check_count(nsim, 0)))
}

#' @rdname reduce_parametric
#' @export
as.data.frame.lode_parametric <- function(x, ...) {
  fit <- current(x)
  each <- function(values) rep(unname(values), lengths(fit$parameters))
  estimates <- unlist(unname(fit$parameters))
  new_table(list(
    column = each(names(fit$parameters)),
    distribution = each(fit$distribution),
    parameter = names(estimates),
    estimate = unname(estimates),
    loglik = each(fit$loglik)
  ))
}

#' @export
print.lode_parametric <- function(x, ..., n = 20) {
  fit <- current(x)
  say(
    counted(fit$rows, "row"),
    " in ",
    counted(length(fit$parameters), "column"),
    " as ",
    counted(sum(lengths(fit$parameters)), "parameter"),
    ", by maximum likelihood"
  )
  print_rows(as.data.frame(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname reduce_parametric
#' @export
plot.lode_parametric <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  titles <- paste0(names(fit$distribution), " (", fit$distribution, ")")
  panels <- first_panels(new_table(list(
    column = factor(titles[col(fit$quantiles)], titles),
    fitted = unlist(with_distributions(fit, "q", stats::ppoints(nrow(fit$quantiles), 0.5))),
    observed = c(fit$quantiles)
  )))
  start_plot(panels$shown, ggplot2::aes(.data$fitted, .data$observed)) +
    ggplot2::geom_point(colour = palette_lode[["blue"]]) +
    ggplot2::geom_abline(linetype = "dashed") +
    ggplot2::facet_wrap("column", scales = "free") +
    ggplot2::labs(
      title = "Fitted distributions",
      subtitle = "Where a distribution fits, the points lie on the line",
      caption = panels$caption,
      x = "quantile of the distribution",
      y = "quantile of the data"
    )
}
