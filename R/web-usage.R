#' Aggregate usage profiles: PACT and ARHP
#'
#' A *usage profile* is a set of weighted pages that tend to be viewed together. Profiles may
#' overlap, and [recommend_pages()] uses them. `as_usage_profiles()` takes ready-made ones, and
#' `evaluate_wavp()` judges them on other sessions.
#'
#' @section Methods:
#' `"pact"` (profile aggregations based on clustering transactions) runs [cluster_kmeans()] on the
#' sessions as vectors of page weights. A cluster's profile is its mean, without the weights below
#' `min_weight`. The vectors are stored in full, in at most 200 million cells.
#'
#' `"arhp"` (association rule hypergraph partitioning) clusters the pages:
#' 1. Each frequent set of 2 to `max_size` pages is an edge, weighted by its support over the
#' product
#'    of its pages' supports.
#' 2. The largest part is halved until there are `k`, so that the edges cut weigh little and each
#' side
#'    keeps about 40% of the pages or more.
#' 3. A part's *fitness* is the weight of the edges inside it over that of the edges touching it.
#'    Parts below `min_fitness` are dropped.
#' 4. A part gains the pages of each cut edge that has the share `overlap` of its pages in it.
#' 5. A page's weight is its share of the weight of the edges inside. Pages below `min_weight` go.
#'
#' Empty profiles are dropped, so there can be fewer than `k`, or none.
#'
#' The *weighted average visit percentage* (WAVP) of a profile is the share of its weight that a
#' session views, on average over the sessions that view any of it; `NA` if there are none.
#'
#' All three are after Mobasher, Dai, Luo and Nakagawa (2002), and the hypergraph after Boley and
#' others (1999). The partitioner, the defaults and the sessions that WAVP averages over are this
#' package's own choice.
#'
#' @param x Sessions, as [session_features()] takes them. For `evaluate_wavp()`, usage profiles; for
#'   `as_usage_profiles()`, a list of weights above 0 and up to 1, each vector named by page.
#' @param k A whole number: how many clusters of sessions, or parts of the pages.
#' @param method A string: `"pact"` or `"arhp"`.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param min_weight A number from 0 to 1. The default is 0.5 for PACT and 0.1 for ARHP.
#' @param support A number from 0 to 1: the share of the sessions that a page (PACT) or a set of
#'   pages (ARHP) needs to be considered. The default is 0 for PACT and 0.05 for ARHP.
#' @param value A string, for PACT: with `"binary"`, the default, a page that was viewed weighs 1,
#'   and with `"dwell"` its seconds over those of the session's longest page.
#' @param max_size,min_fitness,overlap Numbers, for ARHP. The defaults are 4, 0.1 and 0.6.
#' @param newdata Sessions.
#' @return A list of class `lode_usage`, with `print()`, `plot()` and [predict()][recommend_pages].
#'   `as.data.frame()` has each `profile`, `page` and `weight`. `summary()` has each profile's
#'   number of `pages`, and its `sessions` (PACT) or `fitness` (ARHP). PACT also gives each
#'   session's `cluster`, which is 0 if that has no profile.
#'
#'   `evaluate_wavp()` returns a data frame with each `profile`, the `sessions` that touch it, and
#'   its `wavp`.
#' @seealso `vignette("web-applications", package = "lode")`.
#' @concept Nutzungsprofil
#' @concept Hypergraph-Partitionierung
#' @examples
#' visits <- strsplit(c("AB", "AB", "ABC", "CD", "CD", "D"), "")
#' set.seed(1)
#' usage_profiles(visits, 2)
#' profiles <- usage_profiles(visits, 2, "arhp")
#' profiles
#' evaluate_wavp(profiles, list(c("A", "B"), c("D", "E")))
#' @export
usage_profiles <- function(
  x,
  k,
  method = "pact",
  ...,
  min_weight = NULL,
  support = NULL,
  value = NULL,
  max_size = NULL,
  min_fitness = NULL,
  overlap = NULL
) {
  check_dots_empty(...)
  visits <- as_visits(x)
  k <- check_count(k)
  check_choice(method, names(usage_defaults))
  settings <- usage_defaults[[method]]
  given <- mget(c("min_weight", "support", "value", "max_size", "min_fitness", "overlap"))
  for (name in names(given)[lengths(given) > 0]) {
    if (!name %in% names(settings)) {
      stop_lode("{.arg {name}} does not apply to the method {quoted(method)}.")
    }
    settings[[name]] <- switch(
      name,
      value = names(check_choice(value, c("binary", "dwell"))),
      max_size = check_count(max_size, min = 2),
      check_number(given[[name]], 0, 1, arg = name)
    )
  }
  viewed <- session_pages(visits, if (identical(settings$value, "dwell")) complete_dwell(visits))
  views <- tabulate(viewed$second, length(visits$labels))
  found <- (if (method == "pact") pact_profiles else arhp_profiles)(
    visits,
    viewed,
    views,
    k,
    settings
  )
  fit <- new_usage_fields(found, visits$labels, settings$min_weight)
  fit$popular <- visits$labels[order(-views)]
  new_result(c(fit, list(method = method, k = k, settings = settings)), "lode_usage")
}

usage_defaults <- list(
  pact = list(min_weight = 0.5, support = 0, value = "binary"),
  arhp = list(min_weight = 0.1, support = 0.05, max_size = 4, min_fitness = 0.1, overlap = 0.6)
)

# Each session (`first`) with each of its distinct pages (`second`, from 1), and the `sums` of
# dwell.
session_pages <- function(visits, dwell = NULL) {
  sum_by_pair(entry_rows(visits$offsets), visits$pages + 1L, dwell)
}

# `found` has entries (`profile`, `page`, `weight`), columns `about` the profiles, perhaps
# `cluster`.
new_usage_fields <- function(found, labels, min_weight) {
  kept <- which(found$weight > 0 & reaches(found$weight, min_weight))
  kept <- kept[order(found$profile[kept], -found$weight[kept], found$page[kept])]
  left <- unique(found$profile[kept])
  profile <- match(found$profile[kept], left)
  entries <- list(profile = profile, page = labels[found$page[kept]], weight = found$weight[kept])
  sizes <- list(profile = seq_along(left), pages = tabulate(profile, length(left)))
  list(
    weights = new_table(entries),
    profiles = new_table(c(sizes, lapply(found$about, `[`, left))),
    cluster = if (!is.null(found$cluster)) match(found$cluster, left, 0L)
  )
}

pact_profiles <- function(visits, viewed, views, k, settings) {
  count <- length(visits$ids)
  pages <- which(views >= least_count(settings$support, NULL, count))
  if (length(pages) == 0) {
    stop_lode("No page is in the share {settings$support} of the sessions. Lower {.arg support}.")
  }
  check_session_cells(count, length(pages), 2e8, "sessions", "Raise {.arg support}.")
  weights <- rep(1, length(viewed$first))
  if (settings$value == "dwell") {
    rising <- order(viewed$sums, method = "radix")
    longest <- replace(numeric(count), viewed$first[rising], viewed$sums[rising])[viewed$first]
    weights[longest > 0] <- (viewed$sums / longest)[longest > 0]
  }
  cells <- viewed$first + count * (match(viewed$second, pages) - 1)
  x <- matrix(0, count, length(pages))
  x[cells[!is.na(cells)]] <- weights[!is.na(cells)]
  fit <- cluster_kmeans(x, k)
  # Summed anew, so that a page which no member views weighs exactly 0.
  kept <- which(!is.na(cells))
  sums <- sum_by_pair(fit$cluster[viewed$first[kept]], viewed$second[kept], weights[kept])
  list(
    profile = sums$first,
    page = sums$second,
    weight = sums$sums / fit$size[sums$first],
    about = list(sessions = fit$size),
    cluster = fit$cluster
  )
}

arhp_profiles <- function(visits, viewed, views, k, settings) {
  count <- length(visits$ids)
  baskets <- new_baskets(viewed$first, viewed$second, visits$labels, count)
  sets <- mine_itemsets(baskets, settings$support, max_size = settings$max_size)
  sets <- sets[sets$size > 1]
  if (length(sets) == 0) {
    return(list(profile = integer(), page = integer(), weight = numeric()))
  }
  listed <- call_on_side(core_list_sets, sets, "items")
  graph <- list(
    pins = match(current(sets)$labels, visits$labels)[listed$items + 1L],
    edge = entry_rows(listed$offsets),
    sizes = diff(listed$offsets)
  )
  graph$weights <- sets$support / exp(c(rowsum(log(views[graph$pins] / count), graph$edge)))
  parts <- lapply(bisect_pages(graph, k), hyperedge_profile, graph, settings)
  joined <- function(name) unlist(lapply(parts, `[[`, name))
  list(
    profile = rep.int(seq_along(parts), lengths(lapply(parts, `[[`, "page"))),
    page = as.integer(joined("page")),
    weight = as.double(joined("weight")),
    about = list(fitness = joined("fitness"))
  )
}

pins_within <- function(graph, pages) {
  tabulate(graph$edge[graph$pins %in% pages], length(graph$sizes))
}

# The pages of `k` parts, in the order of their first pages.
bisect_pages <- function(graph, k) {
  parts <- list(sort(unique(graph$pins)))
  if (k > length(parts[[1]])) {
    stop_lode(c(
      "Only {length(parts[[1]])} pages are in frequent sets, too few for {big(k)} parts.",
      i = "Lower {.arg support} or {.arg k}."
    ))
  }
  while (length(parts) < k) {
    largest <- which.max(lengths(parts))
    pages <- parts[[largest]]
    n <- length(pages)
    inside <- pins_within(graph, pages) == graph$sizes
    halves <- partition_hypergraph(
      match(graph$pins[inside[graph$edge]], pages),
      graph$sizes[inside],
      n,
      c(1, 1),
      graph$weights[inside],
      imbalance = 1 - 2 * min(ceiling(2 * n / 5), n %/% 2) / n
    )
    parts <- c(parts[-largest], unname(split(pages, halves$part)))
    parts <- parts[order(vapply(parts, min, 1L))]
  }
  parts
}

hyperedge_profile <- function(pages, graph, settings) {
  held <- pins_within(graph, pages)
  fitness <- sum(graph$weights[held == graph$sizes]) / sum(graph$weights[held > 0])
  near <- held > 0 & reaches(held / graph$sizes, settings$overlap)
  inside <- pins_within(graph, union(pages, graph$pins[near[graph$edge]])) == graph$sizes
  pins <- inside[graph$edge] & reaches(fitness, settings$min_fitness)
  sums <- sum_by_pair(graph$pins[pins], graph$pins[pins], graph$weights[graph$edge[pins]])
  list(page = sums$first, weight = sums$sums / sum(graph$weights[inside]), fitness = fitness)
}

#' @rdname usage_profiles
#' @export
as_usage_profiles <- function(x) {
  weighted <- function(own) {
    named <- !is.null(names(own)) && anyDuplicated(names(own)) == 0
    is.numeric(own) && named && isTRUE(all(own > 0 & own <= 1))
  }
  if (missing(x) || !is.list(x) || length(x) == 0 || !all(vapply(x, weighted, NA))) {
    stop_lode("{.arg x} must be a list of weights above 0 and up to 1, named by distinct pages.")
  }
  sets <- as_visits(x)
  found <- list(profile = entry_rows(sets$offsets), page = sets$pages + 1L, weight = sets$dwell)
  new_result(c(new_usage_fields(found, sets$labels, 0), list(method = "given")), "lode_usage")
}

check_usage <- function(x, arg = "x") {
  if (missing(x) || !inherits(x, "lode_usage")) {
    stop_lode("{.arg {arg}} must come from {.fn usage_profiles} or {.fn as_usage_profiles}.")
  }
  current(x)
}

#' @rdname usage_profiles
#' @export
evaluate_wavp <- function(x, newdata) {
  fit <- check_usage(x)
  visits <- as_visits(newdata, "newdata")
  viewed <- session_pages(visits)
  views <- tabulate(viewed$second, length(visits$labels))
  scores <- vapply(split(fit$weights, fit$weights$profile), FUN.VALUE = c(0, 0), function(own) {
    pages <- match(own$page, visits$labels)
    sessions <- length(unique(viewed$first[viewed$second %in% pages]))
    c(sessions, share_of(sum(views[pages] * own$weight, na.rm = TRUE), sessions * sum(own$weight)))
  })
  scores <- unname(scores)
  new_table(list(profile = fit$profiles$profile, sessions = scores[1, ], wavp = scores[2, ]))
}

share_of <- function(part, whole) replace(part / whole, whole == 0, NA)
