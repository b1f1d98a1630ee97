#' Cluster visitors by their profiles
#'
#' `cluster_users()` groups visitors by their topics, or by any weighted mix of seven parameters.
#' `user_distances()` gives the distances of that mix for all pairs, as for
#' [cluster_hierarchical()].
#'
#' @section Parameters:
#' Each gives a distance from 0 to 1. These encodings are this package's own.
#'
#' | `by` | A visitor's value | Distance |
#' |---|---|---|
#' | `"topics"` | the profile | mean absolute difference |
#' | `"change"` | mean score after `cut` minus that up to it | half the mean absolute difference |
#' | `"trust"` | see [add_feedback()] | absolute difference |
#' | `"paths"` | the [sub-paths][session_features] of 1 and 2 pages | 1 minus the cosine |
#' | `"duration"` | mean seconds of a session | absolute difference over the range |
#' | `"sessions"` | their number | absolute difference over the range |
#' | `"personal"` | the fields of `personal` | mean of all: numbers by range, others 0 or 1 |
#'
#' Two visitors are compared by the weighted mean over the parameters that both have, and are at
#' distance 1 if they share none. One who has none at all gets cluster 0. In a path, a missing dwell
#' time counts as 0.
#'
#' @section Methods:
#' * `"kmeans"` is [cluster_kmeans()] on the topics, and so uses the Euclidean distance.
#' * `"medoids"` is [cluster_medoids()] on the mix. Beyond 3,000 visitors it works on samples, so
#'   time and memory grow linearly.
#' * `"auto"` is k-means if `by` has only the topics, and otherwise medoids.
#'
#' @param x Profiles, as [user_profiles()] returns them.
#' @param k A whole number: how many clusters.
#' @param by A character vector of parameters, which then weigh the same, or their named weights.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param method A string: see *Methods*.
#' @param personal A data frame with `visitor` and the fields to compare, for those visitors who
#'   agreed to that use.
#' @param corrected `TRUE` or `FALSE`: whether the topics are those corrected by any feedback.
#' @param cut A time that divides the sessions by their starts, for `"change"`. The default is the
#'   middle of the log.
#' @param starts A whole number: how many random starts, or samples.
#' @return `cluster_users()` returns a [flat clustering][lode_clustering] of class `lode_users`,
#' with
#'   [methods][lode_users] to print, plot and predict:
#' * `cluster`: each visitor's cluster, by name; `size`: the visitors of each.
#' * `centers`: each cluster's mean profile; `medoids`: the visitors at their centres, if any.
#' * `cost`: the sum of squares for k-means, and of the distances for medoids.
#'
#' `user_distances()` returns a `dist`.
#' @seealso [select_contacts()]; `vignette("web-profiles", package = "lode")`.
#' @concept Benutzergruppen
#' @concept Clustering-Parameter
#' @concept Kundensegmentierung
#' @examples
#' views <- list(
#'   ada = c("/a" = 60, "/b" = 10), bob = c("/b" = 50),
#'   cy = c("/a" = 9), di = c("/b" = 80, "/a" = 5)
#' )
#' profiles <- user_profiles(views, list(art = "/a", books = "/b"))
#' set.seed(1)
#' cluster_users(profiles, 2)
#' cluster_users(profiles, 2, by = c(topics = 2, paths = 1, duration = 1))
#' user_distances(profiles, by = c("topics", "duration"))
#' @export
cluster_users <- function(
  x,
  k,
  by = "topics",
  ...,
  method = "auto",
  personal = NULL,
  corrected = TRUE,
  cut = NULL,
  starts = NULL
) {
  check_dots_empty(...)
  profiles <- check_profiles(x)
  k <- check_count(k)
  metric <- user_metric(profiles, by, personal, corrected, cut)
  method <- user_method(method, metric)
  space <- user_space(profiles, metric, personal)
  rows <- comparable_users(space)
  if (length(rows) < space$size) {
    space <- space_rows(space, rows)
  }
  found <- if (method == "kmeans") {
    cluster_kmeans(space$x, k, starts = starts)
  } else {
    user_medoids(space, k, starts)
  }
  cluster <- replace(integer(length(profiles$visitors)), rows, found$cluster)
  interests <- user_interests(profiles, metric)
  fit <- list(
    cluster = stats::setNames(cluster, profiles$visitors),
    size = found$size,
    centers = owner_means(interests, cluster, k),
    means = owner_means(do.call(cbind, profiles[c("sessions", "duration", "trust")]), cluster, k),
    medoids = found[["medoids"]],
    prototypes = found[["prototypes"]],
    cost = found$cost,
    method = method,
    search = found[["search"]],
    metric = space$metric,
    interests = interests,
    trust = profiles$trust
  )
  rownames(fit$centers) <- seq_len(k)
  new_clustering(fit, "lode_users", NULL)
}

user_method <- function(method, metric) {
  check_choice(method, c("auto", "kmeans", "medoids"))
  only_topics <- identical(names(metric$by), "topics")
  if (method == "kmeans" && !only_topics) {
    stop_lode(
      "k-means takes only the topics. For other parameters, use {.code method = \"medoids\"}."
    )
  }
  if (method != "auto") {
    method
  } else if (only_topics) {
    "kmeans"
  } else {
    "medoids"
  }
}

user_medoids <- function(space, k, starts) {
  size <- if (space$size > 3000) 1000 + 10 * k
  found <- current(cluster_medoids(ready_space(space), k, starts = starts, sample_size = size))
  found$medoids <- names(found$medoids)
  own <- found$prototypes
  found$prototypes <- with_subpaths(own, own$subpaths[sort(unique(own$items)) + 1L])
  found
}

#' @rdname cluster_users
#' @export
user_distances <- function(x, by = "topics", ..., personal = NULL, corrected = TRUE, cut = NULL) {
  check_dots_empty(...)
  profiles <- check_profiles(x)
  space <- user_space(profiles, user_metric(profiles, by, personal, corrected, cut), personal)
  extra <- attributes(new_result(list(), "lode_distances", also = "dist"))
  extra$method <- "users"
  extra$title <- paste("distance by", describe_blocks(space$metric))
  space_distances(space, NULL, extra)
}

describe_blocks <- function(metric) {
  by <- metric$by
  toString(if (all(by == by[1])) names(by) else paste0(names(by), " (", percent(by / sum(by)), ")"))
}

#' Use a clustering of visitors
#'
#' @param x,object The result of [cluster_users()].
#' @param ... Must be empty.
#' @param n A whole number: how many clusters to print.
#' @param data A data frame with the column `visitor`, such as the sessions, or with a row for each
#'   visitor.
#' @param newdata Profiles in the same topics. Ranges and the `cut` stay those of the clustering.
#' @param personal A data frame, if the clustering used one.
#' @param type A string: `"topics"` draws the mean profile of each cluster, and `"visitors"` the
#'   profiles as points.
#' @param columns Two topics, by name or number, as axes for `"visitors"`.
#' @return `predict()` returns each visitor's cluster: that of the nearest centre or medoid.
#'   `as.data.frame()` has each `visitor` and `cluster`. `tidy()` and `summary()` have each
#'   cluster's `size` and its means of `sessions`, `duration`, `trust` and the topics. `augment()`
#'   adds the factor `.cluster` of each row's visitor to `data`, or to the table of `newdata`.
#' @name lode_users
#' @concept Benutzergruppen
#' @examples
#' topics <- list(art = "/a", books = "/b")
#' fit <- cluster_users(user_profiles(list("/a", "/b", c("/a", "/a", "/b")), topics), 2)
#' plot(fit)
#' predict(fit, user_profiles(list(eve = "/b"), topics))
NULL

#' @rdname lode_users
#' @export
print.lode_users <- function(x, ..., n = 10) {
  fit <- current(x)
  say(
    if (fit$method == "kmeans") "k-means: " else "k-medoids: ",
    sub(" row", " visitor", clustering_headline(fit, "without a value")),
    ", by ",
    describe_blocks(fit$metric)
  )
  corrected <- fit$metric$corrected && !all(is.na(fit$trust))
  say(
    fit$search,
    " Means of each cluster",
    if (corrected) ", with topics corrected by feedback",
    ":"
  )
  table <- tidy(x)[seq_along(fit$size), ]
  table[-(1:2)] <- lapply(table[-(1:2)], round, 2)
  print_cluster_table(table[!vapply(table, function(column) all(is.na(column)), NA)], n)
  invisible(x)
}

#' @rdname lode_users
#' @export
as.data.frame.lode_users <- function(x, ...) stats::setNames(NextMethod(), c("visitor", "cluster"))

#' @rdname lode_users
#' @export
tidy.lode_users <- function(x, ...) {
  fit <- current(x)
  own <- NextMethod()
  means <- cbind(fit$means, fit$centers)
  new_table(c(
    own,
    matrix_columns(rbind(means, NA)[seq_len(nrow(own)), , drop = FALSE], names(own))
  ))
}

#' @rdname lode_users
#' @export
predict.lode_users <- function(object, newdata, ..., personal = NULL) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  profiles <- check_profiles(newdata, "newdata")
  if (!identical(profiles$site$names, fit$metric$topics)) {
    stop_lode(
      "{.arg newdata} must have the topics {some(quoted(fit$metric$topics), 10)}, in order."
    )
  }
  space <- user_space(profiles, fit$metric, personal)
  rows <- comparable_users(space)
  space <- space_rows(space, rows)
  found <- if (fit$method == "kmeans") {
    nearest_prototypes(as_space(space$x), as_space(unname(fit$centers)), Inf)
  } else {
    nearest_prototypes(with_subpaths(space, fit$prototypes$subpaths), fit$prototypes, Inf)
  }
  cluster <- replace(integer(length(profiles$visitors)), rows, found$cluster)
  stats::setNames(cluster, profiles$visitors)
}

#' @rdname lode_users
#' @export
augment.lode_users <- function(x, data, ..., newdata = NULL) {
  fit <- current(x)
  by_name <- !missing(data) && is.data.frame(data) && "visitor" %in% names(data)
  if (!by_name || !is.null(newdata) || is.null(names(fit$cluster))) {
    return(NextMethod())
  }
  check_dots_empty(...)
  cluster <- unname(fit$cluster)[match(value_labels(data[["visitor"]]), names(fit$cluster))]
  if (anyNA(cluster)) {
    stop_lode("The visitor in row {which(is.na(cluster))[1]} of {.arg data} was not clustered.")
  }
  data$.cluster <- factor(cluster, c(seq_along(fit$size), if (any(cluster == 0)) 0L))
  data
}

#' @rdname lode_users
#' @export
plot.lode_users <- function(x, type = "topics", ..., columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  k <- length(fit$size)
  title <- paste(counted(k, "cluster"), "of visitors")
  subtitle <- paste("By", describe_blocks(fit$metric))
  if (check_choice(type, c("topics", "visitors")) == 2) {
    known <- which(!is.na(fit$interests[, 1]))
    fit$shown <- rows_to_show(fit$interests[known, , drop = FALSE])
    fit$shown$rows <- known[fit$shown$rows]
    return(plot_clustering(fit, title, subtitle, columns))
  }
  shown <- seq_len(min(k, 24))
  panels <- paste0("cluster ", shown, " (", big(fit$size[shown]), ")")
  bars <- by_topic_table(
    list(cluster = factor(shown, seq_len(k)), panel = factor(panels, panels)),
    list(interest = fit$centers[shown, , drop = FALSE])
  )
  start_plot(bars, ggplot2::aes(.data$interest, .data$topic, fill = .data$cluster)) +
    ggplot2::geom_col(na.rm = TRUE) +
    ggplot2::facet_wrap("panel") +
    ggplot2::scale_y_discrete(limits = rev) +
    scale_clusters(k, "fill", legend = FALSE) +
    ggplot2::labs(
      title = title,
      subtitle = subtitle,
      x = "mean interest",
      y = NULL,
      caption = if (k > 24) "Showing the first 24 clusters."
    )
}

#' @export
augment.lode_interests <- augment.lode_users
