#' Prefetch pages by partial match
#'
#' `prefetch_model()` counts which page follows each *context*, a run of 1 to `order` pages within a
#' session. `predict()` takes the longest context at the end of a session that was continued at
#' least `min_count` times, and names the pages that followed it most often, other than the current
#' one. Without such a context it names none.
#'
#' With `cluster`, each cluster of visitors also gets a model of its own, which is asked first. The
#' model of all visitors serves unknown visitors, and where the cluster has no usable context.
#'
#' `evaluate_prefetch()` predicts at every request that has a successor, without a cache. A *hit* is
#' a successor that was named. *Precision* is hits per page named, and *recall* hits per request.
#' The baseline knows only how often each page was requested in training, and never names the
#' current page: as `"popular"` it names as many pages as the model did, and as `"popular, always"`
#' `top`.
#'
#' Prediction by partial match (PPM) is after Palpanas and Mendelzon (1998). The use of clusters
#' (vob-PPM, when they come from the visiting order), the choice of context, the defaults and the
#' baseline are this package's own.
#'
#' @param x Sessions, as [session_features()] takes them. For `evaluate_prefetch()`, a model.
#' @param order A whole number from 1 to 20: the most pages of a context.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param cluster The visitors' clusters: the result of [cluster_interests()] or [cluster_users()],
#'   or a vector named by visitor, where 0 is none. `TRUE` stands for
#'   `cluster_interests(x, "order")`.
#' @param min_count A whole number.
#' @param threshold A number from 0 to 1: the least probability of a page that is named.
#' @param top A whole number: the most pages to name. The first in order wins a tie.
#' @param object A model.
#' @param newdata Sessions. Evaluate on later ones than the model saw: see [split_sessions()].
#' @return `prefetch_model()` returns a list of class `lode_prefetch`, with `print()` and `plot()`.
#' Its
#'   `as.data.frame()` has each `cluster` (0 for all visitors), `context` and following `page`, with
#'   their `count`, the `probability`, and whether the page is `prefetched`.
#'
#'   `predict()` returns a data frame with `session`, `rank`, `page` and `probability`.
#'
#'   `evaluate_prefetch()` returns a data frame with each `method`, the `requests`, the pages
#'   `prefetched`, the `hits`, `precision` and `recall`. A model with clusters is also scored
#'   without.
#' @concept Prefetching
#' @concept Vorabladen
#' @concept Markow-Modell
#' @examples
#' model <- prefetch_model(strsplit(c("ABC", "ABC", "ABD", "EBD"), ""))
#' model
#' predict(model, list(c("A", "B"), c("X", "B")))
#' evaluate_prefetch(model, list(c("A", "B", "D")))
#' @export
prefetch_model <- function(
  x,
  order = 2,
  ...,
  cluster = NULL,
  min_count = 2,
  threshold = 0.25,
  top = 3
) {
  check_dots_empty(...)
  visits <- as_visits(x)
  fit <- list(
    labels = visits$labels,
    order = check_number(order, 1, 20, whole = TRUE),
    min_count = check_count(min_count),
    threshold = check_number(threshold, 0, 1),
    top = check_count(top),
    popular = base::order(-tabulate(visits$pages + 1L, length(visits$labels)))
  )
  fit[c("members", "clusters")] <- prefetch_clusters(cluster, visits)
  views <- continued_views(visits, "x")
  roots <- visitor_roots(fit, visits)[entry_rows(visits$offsets)[views]]
  grouped <- which(!is.na(roots))
  fit <- count_contexts(
    fit,
    visits,
    c(views, views[grouped]),
    c(rep(1L, length(views)), roots[grouped])
  )
  new_result(fit, "lode_prefetch")
}

# The `members`, cluster numbers named by visitor, and the names of the `clusters`.
prefetch_clusters <- function(cluster, visits) {
  if (is.null(cluster) || isFALSE(cluster)) {
    return(list(NULL, NULL))
  }
  if (is.null(visits$visitor)) {
    stop_lode("{.arg cluster} needs sessions with the column {.code visitor}.")
  }
  if (isTRUE(cluster)) {
    cluster <- cluster_visit_interests(visits, "order", 0.3, 2)
  }
  cluster <- if (is.list(cluster)) cluster[["cluster"]] else cluster
  if (!any(names(cluster) %in% levels(visits$visitor))) {
    stop_lode("{.arg cluster} must be named by the visitors of {.arg x}.")
  }
  labels <- as_labels(cluster, length(cluster))
  members <- stats::setNames(labels$codes, names(cluster))
  list(members[labels$numbers[members] != 0], labels$names %||% labels$numbers)
}

continued_views <- function(visits, arg) {
  views <- seq_along(visits$pages)[-visits$offsets[-1]]
  if (length(views) == 0) {
    stop_lode("No session of {.arg {arg}} has more than one page.")
  }
  views
}

# Contexts form a forest, read from the current page backwards. Node 1 is the root for all visitors,
# and node c + 1 that for cluster c. This is the root of each session's cluster, or NA.
visitor_roots <- function(fit, visits) {
  if (is.null(fit$members) || is.null(visits$visitor)) {
    return(rep(NA_integer_, length(visits$ids)))
  }
  unname(fit$members)[match(levels(visits$visitor), names(fit$members))][visits$visitor] + 1L
}

# Adds `nodes` (`parent`, `page` and `total` continuations) and `follows` (`node`, `page`, `count`
# and `prefetched`), the latter by node and then best first.
count_contexts <- function(fit, visits, views, at) {
  depths <- sequence(diff(visits$offsets))
  pages <- visits$pages + 1L
  parent <- page <- current <- rep(NA_integer_, length(fit$clusters) + 1L)
  levels <- list()
  for (depth in seq_len(min(fit$order, max(depths) - 1L))) {
    at <- at[depths[views] >= depth]
    views <- views[depths[views] >= depth]
    earlier <- pages[views - depth + 1L]
    codes <- data.table::frankv(list(at, earlier), ties.method = "dense")
    example <- replace(integer(max(codes)), codes, seq_along(codes))
    parent <- c(parent, at[example])
    at <- length(page) + codes
    page <- c(page, earlier[example])
    current <- c(current, pages[views[example]])
    levels[[depth]] <- sum_by_pair(at, pages[views + 1L])
  }
  follows <- stats::setNames(as.list(data.table::rbindlist(levels)), c("node", "page", "count"))
  follows <- lapply(follows, `[`, order(follows$node, -follows$count, method = "radix"))
  ends <- cumsum(tabulate(follows$node, length(page)))
  total <- diff(c(0, c(0, cumsum(follows$count))[ends + 1L]))
  fits <- total[follows$node] >= fit$min_count &
    reaches(follows$count / total[follows$node], fit$threshold) &
    follows$page != current[follows$node]
  follows$prefetched <- replace(fits, fits, sequence(tabulate(follows$node[fits])) <= fit$top)
  c(fit, list(nodes = list(parent = parent, page = page, total = total), follows = follows))
}

# The node of the longest usable context that ends at each of the `views`, below the nodes `at`.
usable_contexts <- function(fit, visits, views, at) {
  pages <- match(visits$labels, fit$labels)[visits$pages + 1L]
  depths <- sequence(diff(visits$offsets))[views]
  count <- as.double(length(fit$labels))
  keys <- replace(fit$nodes$parent * count + fit$nodes$page, fit$nodes$total < fit$min_count, -1)
  found <- rep(NA_integer_, length(views))
  open <- which(!is.na(at))
  for (depth in seq_len(fit$order)) {
    open <- open[depths[open] >= depth]
    at[open] <- match(at[open] * count + pages[views[open] - depth + 1L], keys)
    open <- open[!is.na(at[open])]
    found[open] <- at[open]
  }
  found
}

# The contexts that predict at the `views`: those of the model for `all`, and those `used`.
prefetch_contexts <- function(fit, visits, views) {
  all <- usable_contexts(fit, visits, views, rep(1L, length(views)))
  roots <- visitor_roots(fit, visits)[entry_rows(visits$offsets)[views]]
  own <- usable_contexts(fit, visits, views, roots)
  list(all = all, used = ifelse(is.na(own), all, own))
}

prefetched_counts <- function(fit) {
  tabulate(fit$follows$node[fit$follows$prefetched], length(fit$nodes$page))
}

#' @rdname prefetch_model
#' @export
predict.lode_prefetch <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  visits <- as_visits(newdata, "newdata")
  nodes <- prefetch_contexts(fit, visits, visits$offsets[-1])$used
  known <- which(!is.na(nodes))
  counts <- prefetched_counts(fit)
  sizes <- counts[nodes[known]]
  rows <- which(fit$follows$prefetched)[sequence(sizes, cumsum(counts)[nodes[known]] - sizes + 1L)]
  new_table(list(
    session = rep.int(visits$ids[known], sizes),
    rank = sequence(sizes),
    page = fit$labels[fit$follows$page[rows]],
    probability = fit$follows$count[rows] / fit$nodes$total[fit$follows$node[rows]]
  ))
}

#' @rdname prefetch_model
#' @export
evaluate_prefetch <- function(x, newdata) {
  if (missing(x) || !inherits(x, "lode_prefetch")) {
    stop_lode("{.arg x} must be the result of {.fn prefetch_model}.")
  }
  fit <- current(x)
  visits <- as_visits(newdata, "newdata")
  views <- continued_views(visits, "newdata")
  pages <- match(visits$labels, fit$labels)[visits$pages + 1L]
  count <- as.double(length(fit$labels))
  keys <- (fit$follows$node * count + fit$follows$page)[fit$follows$prefetched]
  named_at <- function(nodes) replace(prefetched_counts(fit)[nodes], is.na(nodes), 0L)
  model <- function(nodes) {
    c(sum(named_at(nodes)), sum((nodes * count + pages[views + 1L]) %in% keys))
  }
  ranks <- match(pages, fit$popular, count + 1)
  now <- ranks[views]
  following <- replace(ranks[views + 1L], ranks[views + 1L] == now | is.na(pages[views + 1L]), NA)
  popular <- function(named) {
    named <- pmin(named, count - (now <= count))
    c(sum(named), sum(following - (now < following) <= named, na.rm = TRUE))
  }
  contexts <- prefetch_contexts(fit, visits, views)
  scores <- rbind(
    "PPM with clusters" = if (!is.null(fit$members)) model(contexts$used),
    PPM = model(contexts$all),
    popular = popular(named_at(contexts$used)),
    "popular, always" = popular(fit$top)
  )
  table <- list(
    method = rownames(scores),
    requests = rep(length(views), nrow(scores)),
    prefetched = scores[, 1],
    hits = scores[, 2],
    precision = share_of(scores[, 2], scores[, 1]),
    recall = scores[, 2] / length(views)
  )
  new_table(lapply(table, unname))
}

follows_table <- function(fit, rows) {
  nodes <- fit$follows$node[rows]
  context <- fit$labels[fit$nodes$page[nodes]]
  at <- fit$nodes$parent[nodes]
  for (depth in seq_len(fit$order - 1)) {
    longer <- which(!is.na(fit$nodes$parent[at]))
    context[longer] <- paste(context[longer], ">", fit$labels[fit$nodes$page[at[longer]]])
    at[longer] <- fit$nodes$parent[at[longer]]
  }
  new_table(list(
    cluster = c(0L, fit$clusters)[at],
    context = context,
    page = fit$labels[fit$follows$page[rows]],
    count = fit$follows$count[rows],
    probability = fit$follows$count[rows] / fit$nodes$total[nodes],
    prefetched = fit$follows$prefetched[rows]
  ))
}

# The most frequent predictions of the model for all visitors.
commonest_follows <- function(fit, n) {
  rows <- which(fit$follows$prefetched)
  root <- fit$follows$node[rows]
  for (depth in seq_len(fit$order)) {
    root <- ifelse(is.na(fit$nodes$parent[root]), root, fit$nodes$parent[root])
  }
  rows <- rows[root == 1]
  follows_table(fit, rows[order(-fit$follows$count[rows])][seq_len(min(n, length(rows)))])
}

#' @export
as.data.frame.lode_prefetch <- function(x, ...) {
  fit <- current(x)
  follows_table(fit, seq_along(fit$follows$node))
}

#' @export
print.lode_prefetch <- function(x, ..., n = 6) {
  fit <- current(x)
  say(
    paste("Prefetching by partial match of up to", counted(fit$order, "page")),
    if (!is.null(fit$members)) paste(", with", counted(length(unique(fit$members)), "cluster"))
  )
  say(
    counted(sum(fit$nodes$total >= fit$min_count), "context"),
    paste0(" with at least ", counted(fit$min_count, "continuation"), "; each names up to "),
    paste0(counted(fit$top, "page"), " of probability ", fit$threshold, " or more. The commonest:")
  )
  table <- commonest_follows(fit, check_count(n, 0, infinite = TRUE))[2:5]
  table[1:2] <- lapply(table[1:2], clip_path, 30)
  print_rows(table)
  invisible(x)
}

#' @export
plot.lode_prefetch <- function(x, ...) {
  check_dots_empty(...)
  bars <- commonest_follows(current(x), 15)
  if (nrow(bars) == 0) {
    stop_lode("The model prefetches nothing, so there is nothing to draw.")
  }
  labels <- make.unique(paste0(clip_path(bars$context, 40), ": ", clip_path(bars$page, 30)))
  bars$label <- factor(labels, rev(labels))
  start_plot(bars, ggplot2::aes(.data$probability, .data$label)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]]) +
    ggplot2::labs(title = "The commonest predictions", subtitle = "Context: next page", y = NULL)
}
