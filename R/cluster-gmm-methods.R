#' Use a Gaussian mixture
#'
#' Methods for the result of [cluster_gmm()]. [augment()][lode_clustering], [stats::AIC()] and
#' [stats::BIC()] work too.
#'
#' @param x,object A result of [cluster_gmm()].
#' @param type A string. For `predict()`: `"cluster"`, `"membership"`, `"density"` or
#'   `"log_density"`. For `plot()`:
#'   * `"clusters"` draws the rows, and ellipses that hold 50% and 95% of each component.
#'   * `"density"` draws the density of the mixture in the plane, or along the one column.
#'   * `"membership"` draws how firmly each row belongs to its cluster.
#'   * `"bic"` draws the BIC of every model that was fitted.
#' @inheritParams lode_kmeans
#' @return
#' * `predict()`: an integer vector with each row's likeliest component, a matrix of memberships,
#'   or a numeric vector.
#' * `plot()`: a ggplot.
#' * `logLik()`: the log-likelihood, with its degrees of freedom and the number of rows.
#' * `as.data.frame()`: the `row`, its `cluster` and its memberships.
#' * `tidy()` and `summary()`: for each component its `size`, its `weight` and its mean.
#' * `glance()`: a data frame with one row for the whole mixture.
#' @name lode_gmm
#' @concept Mischverteilung
#' @concept Dichtefunktion
#' @examples
#' set.seed(1)
#' fit <- cluster_gmm(faithful, k = 2)
#' plot(fit)
#' BIC(fit)
#' predict(fit, faithful[1:3, ], type = "density")
NULL

gmm_family_name <- function(covariance, shared) {
  paste(ifelse(shared, "shared", "separate"), covariance)
}

#' @rdname lode_gmm
#' @export
print.lode_gmm <- function(x, ..., n = 10) {
  fit <- current(x)
  models <- fit$models
  say("Gaussian mixture: ", clustering_headline(fit), " in ", counted(ncol(fit$centers), "column"))
  say(
    "Covariances: ",
    gmm_family_name(fit$covariance, fit$shared),
    ". ",
    if (nrow(models) > 1) paste0("Chosen by BIC from ", nrow(models), " models"),
    if (any(models$floored & models$bic < fit$bic)) ", passing over those that collapsed",
    if (nrow(models) > 1) ". ",
    describe_soft_run(fit, length(fit$start_logliks)),
    if (any(fit$floored)) paste0(" ", describe_floor(fit))
  )
  say(
    "Log-likelihood ",
    two_decimals(fit$loglik),
    " with ",
    counted(fit$df, "parameter"),
    "; BIC ",
    two_decimals(fit$bic),
    " (lower is better)"
  )
  print_cluster_table(tidy(x), n)
  invisible(x)
}

two_decimals <- function(x) formatC(x, format = "f", digits = 2, big.mark = ",")

#' @rdname lode_gmm
#' @export
predict.lode_gmm <- function(object, newdata, type = "cluster", ...) {
  check_dots_empty(...)
  fit <- current(object)
  check_choice(type, c("cluster", "membership", "density", "log_density"))
  result <- if (missing(newdata)) {
    fit[[if (type == "density") "log_density" else type]]
  } else {
    predict_softly(fit, newdata, type, function(x, memberships) {
      assign_gmm(gmm_parts(fit), x, memberships)
    })
  }
  if (type == "density") exp(result) else result
}

#' @rdname lode_gmm
#' @importFrom stats logLik
#' @export
logLik.lode_gmm <- function(object, ...) {
  check_dots_empty(...)
  fit <- current(object)
  structure(fit$loglik, df = fit$df, nobs = length(fit$cluster), class = "logLik")
}

#' @importFrom stats nobs
#' @export
nobs.lode_gmm <- function(object, ...) length(current(object)$cluster)

#' @rdname lode_gmm
#' @export
tidy.lode_gmm <- function(x, ...) {
  fit <- current(x)
  own <- c(NextMethod(), list(weight = fit$weights))
  new_table(c(own, matrix_columns(fit$centers, names(own))))
}

#' @rdname lode_gmm
#' @export
glance.lode_gmm <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  new_table(c(
    list(k = length(fit$size), rows = length(fit$cluster)),
    fit[c("covariance", "shared", "df")],
    list(logLik = fit$loglik, AIC = 2 * (fit$df - fit$loglik), BIC = fit$bic),
    list(floored = any(fit$floored)),
    fit[c("iter", "converged")]
  ))
}

#' @rdname lode_gmm
#' @export
plot.lode_gmm <- function(x, ..., type = "clusters", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  title <- paste("Gaussian mixture with", counted(length(fit$size), "component"))
  switch(
    names(check_choice(type, c("clusters", "density", "membership", "bic"))),
    clusters = plot_gmm_clusters(fit, title, columns),
    density = plot_gmm_density(fit, title, columns),
    membership = plot_memberships(fit, title, columns),
    bic = plot_gmm_bic(fit$models)
  )
}
