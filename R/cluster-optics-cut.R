#' Clusters from an OPTICS order
#'
#' Extracts a flat clustering from the reachability plot, at a height `eps` or by steepness `xi`.
#'
#' A cut at `eps` groups the core rows as [cluster_dbscan()] does. It can leave a border row as
#' noise, if that comes before its cluster in the order.
#'
#' With `xi`, a *valley* runs from a steep descent to a steep ascent, where steep means that the
#' lower of two neighbouring bars is at most `1 - xi` times the higher. Last rows that were reached
#' from outside a valley are left out of it. Valleys nest. The innermost ones are the clusters,
#' which may thus differ in density, and all other rows are noise. Raise `min_size` to ignore
#' dimples.
#'
#' @param fit A result of [cluster_optics()].
#' @param eps A number, at most the `eps` of `fit`.
#' @param xi A number between 0 and 1, such as 0.05.
#' @param min_size A whole number: the fewest rows in a valley. The default is `min_pts`.
#' @param x,object A result of `cut_optics()`.
#' @param type A string. `"reachability"` colours that plot, and `"rows"` the rows themselves.
#' @inheritParams cluster_dbscan
#' @return A [flat clustering][lode_clustering], numbered along the order. With `xi`, its `valleys`
#'   lists all of them: the `first` and `last` place in the order, and the `cluster` or, if it holds
#'   others, `NA`. A cut at `eps` has the `predict()` of [cluster_dbscan()].
#' @references Schubert and Gertz (2018). Improving the cluster structure extracted from OPTICS
#'   plots. *Proceedings of LWDA*, 318-329.
#' @concept Erreichbarkeitsdiagramm
#' @examples
#' fit <- cluster_optics(scale(faithful), min_pts = 5)
#' plot(cut_optics(fit, eps = 0.4))
#' plot(cut_optics(fit, xi = 0.05, min_size = 50), type = "rows")
#' @export
cut_optics <- function(fit, eps = NULL, ..., xi = NULL, min_size = NULL) {
  check_dots_empty(...)
  if (missing(fit) || !inherits(fit, "lode_optics")) {
    stop_lode("{.arg fit} must be a result of {.fn cluster_optics}.")
  }
  if (is.null(eps) == is.null(xi) || (is.null(xi) && !is.null(min_size))) {
    stop_lode("Give either {.arg eps}, or {.arg xi} and perhaps {.arg min_size}.")
  }
  fit <- current(fit)
  check_optics_parts(fit)
  cut <- if (is.null(xi)) {
    cut_at_height(fit, check_number(eps, 0, fit$eps, infinite = TRUE))
  } else {
    min_size <- check_count(min_size %||% fit$min_pts, arg = "min_size")
    cut_by_steepness(fit, check_number(xi, 0, 1), min_size)
  }
  cut$cluster[fit$order] <- cut$cluster
  names(cut$cluster) <- fit$space$labels
  kept <- fit[c("order", "reachability", "min_pts", "space", "shown")]
  new_clustering(c(cut, kept), "lode_optics_cut", NULL)
}

check_optics_parts <- function(fit) {
  parts <- fit[c("order", "reachability", "core_distance", "predecessor")]
  check_parts_fit(
    all(lengths(parts) == fit$space$size) &&
      !anyNA(parts[1:3], TRUE) &&
      all(tabulate(fit$order, fit$space$size) == 1)
  )
}

# Both cuts return `cluster` by place in the order.
cut_at_height <- function(fit, eps) {
  within <- function(distance) distance <= eps & distance < Inf
  core <- within(fit$core_distance)
  reached <- within(fit$reachability[fit$order])
  opens <- !reached & core[fit$order]
  list(cluster = cumsum(opens) * (reached | opens), core = core, eps = eps)
}

cut_by_steepness <- function(fit, xi, min_size) {
  before <- match(fit$predecessor[fit$order], fit$order, nomatch = 0L) - 1L
  heights <- fit$reachability[fit$order]
  valleys <- call_core(core_steep_valleys, heights, before, xi, fit$min_pts, min_size)
  # Inner valleys come first, so one is innermost if it starts after all earlier ones have ended.
  inner <- valleys$first > c(0L, cummax(valleys$last))[seq_along(valleys$first)]
  sizes <- valleys$last - valleys$first + 1L
  valleys$size <- sizes
  valleys$cluster <- replace(cumsum(inner), !inner, NA)
  cluster <- integer(length(heights))
  cluster[sequence(sizes[inner], valleys$first[inner])] <- rep(seq_len(sum(inner)), sizes[inner])
  list(cluster = cluster, valleys = new_table(valleys), xi = xi, min_size = min_size)
}

cut_settings <- function(cut) {
  if (is.null(cut$xi)) {
    return(density_settings(cut))
  }
  paste0(
    "xi = ",
    short(cut$xi),
    ", min_size = ",
    big(cut$min_size),
    ", min_pts = ",
    big(cut$min_pts)
  )
}

#' @export
print.lode_optics_cut <- function(x, ..., n = 10) {
  cut <- current(x)
  say("OPTICS: ", clustering_headline(cut))
  say(
    cut_settings(cut),
    "; ",
    metric_title(cut$space$metric),
    ".",
    if (!is.null(cut$xi)) {
      paste0(" Clusters are the innermost of ", counted(nrow(cut$valleys), "valley"), ".")
    }
  )
  print_rows(tidy(x), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname cut_optics
#' @export
predict.lode_optics_cut <- function(object, newdata, ...) {
  check_dots_empty(...)
  cut <- current(object)
  if (missing(newdata)) {
    return(cut$cluster)
  }
  if (!is.null(cut$xi)) {
    stop_lode(c("Valleys by steepness have no radius for new rows.", i = "Cut at an {.arg eps}."))
  }
  label_by_cores(cut, newdata)
}

#' @rdname cut_optics
#' @export
plot.lode_optics_cut <- function(x, ..., type = "reachability", columns = NULL) {
  check_dots_empty(...)
  cut <- current(x)
  title <- paste("OPTICS with", counted(length(cut$size), "cluster"))
  if (names(check_choice(type, c("reachability", "rows"))) == "rows") {
    return(plot_clustering(cut, title, cut_settings(cut), columns))
  }
  plot_reachability(cut, unname(cut$cluster)) +
    (if (isTRUE(cut[["eps"]] < Inf)) {
      ggplot2::geom_hline(yintercept = cut$eps, linetype = "dashed")
    }) +
    ggplot2::labs(title = title, subtitle = cut_settings(cut))
}
