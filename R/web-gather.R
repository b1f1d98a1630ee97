#' PageGather: candidates for index pages
#'
#' Finds sets of pages that are viewed in the same sessions but not yet linked. Each could become a
#' new index page of an adaptive site.
#'
#' 1. Two pages have the similarity `n_pq / max(n_p, n_q)`, where `n` counts sessions. It is 0 if
#' one
#'    links to the other.
#' 2. Pages are joined where it reaches `threshold`. The candidates are the connected components or
#'    the maximal cliques, of at least two pages.
#' 3. They are ranked by the mean similarity of all their pairs. One is skipped if its Jaccard
#'    overlap with a better one that was kept exceeds `max_overlap`.
#'
#' The method is after Perkowitz and Etzioni (1998), who count visitors' days where this counts
#' sessions. The defaults are this package's own. More than 10,000 cliques are refused.
#'
#' @param x Sessions, as [session_features()] takes them.
#' @param threshold A number from 0 to 1: the least similarity that joins two pages.
#' @param method A string: `"components"` or `"cliques"`.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param links A data frame with the pages `from` and `to` of the links that exist.
#' @param min_count A whole number: the fewest sessions that a page must be in.
#' @param max_overlap A number from 0 to 1.
#' @param top A whole number: the most sets to return.
#' @return A list of class `lode_page_sets`, with `print()` and `plot()`. `pages` is a list of the
#'   sets, best first, and `similarity` has their means. `as.data.frame()` has each `set`, `page`,
#'   the page's `sessions` and the set's `similarity`.
#' @concept adaptive Website
#' @concept Indexseite
#' @examples
#' visits <- strsplit(c("AB", "AB", "ABC", "CD", "CD", "D"), "")
#' gather_pages(visits)
#' gather_pages(visits, links = data.frame(from = "A", to = "B"))
#' @export
gather_pages <- function(
  x,
  threshold = 0.5,
  method = "components",
  ...,
  links = NULL,
  min_count = 2,
  max_overlap = 0.5,
  top = 10
) {
  check_dots_empty(...)
  visits <- as_visits(x)
  threshold <- check_number(threshold, 0, 1)
  check_choice(method, c("components", "cliques"))
  max_overlap <- check_number(max_overlap, 0, 1)
  top <- check_count(top, infinite = TRUE)
  viewed <- session_pages(visits)
  site <- list(
    views = tabulate(viewed$second, length(visits$labels)),
    links = link_keys(links, visits$labels)
  )
  viewed <- lapply(viewed, `[`, site$views[viewed$second] >= check_count(min_count))
  graph <- page_graph(viewed$second, viewed$first, site, threshold)
  found <- if (method == "cliques") {
    clique_page_sets(graph)
  } else {
    linked_page_sets(graph, viewed, site)
  }
  kept <- distinct_page_sets(found$sets, order(-signif(found$means, 12)), max_overlap, top)
  fields <- list(
    pages = lapply(found$sets[kept], function(set) visits$labels[set]),
    similarity = found$means[kept],
    sessions = site$views[unlist(found$sets[kept])],
    candidates = length(found$sets),
    method = method,
    threshold = threshold
  )
  new_result(fields, "lode_page_sets")
}

link_keys <- function(links, labels) {
  if (is.null(links)) {
    return(numeric())
  }
  check_has_columns(links, c("from", "to"), "links")
  from <- match(normal_text(value_labels(links[["from"]])), labels)
  to <- match(normal_text(value_labels(links[["to"]])), labels)
  keys <- c(from + length(labels) * (to - 1), to + length(labels) * (from - 1))
  if (nrow(links) > 0 && all(is.na(keys))) {
    warn_lode("No row of {.arg links} joins two pages of the sessions. Are they named alike?")
  }
  keys
}

# The graph of the unlinked pages that are similar enough, without loops.
page_graph <- function(pages, sessions, site, threshold) {
  count <- length(site$views)
  rows <- as_weighted_rows(pages, sessions, rep(1, length(pages)), count)
  graph <- overlap_graph(c(rows, list(universe = max(1L, sessions))), threshold, site$views)
  from <- entry_rows(graph$offsets)
  kept <- from != graph$items + 1L & !(from + as.double(count) * graph$items) %in% site$links
  as_weighted_rows(from[kept], graph$items[kept] + 1L, graph$values[kept], count)
}

linked_page_sets <- function(graph, viewed, site) {
  component <- call_core(core_overlap_components, graph)
  sizes <- tabulate(component)
  # Pairs below the threshold count too. Sessions are divided by component, so that no others arise.
  viewed <- lapply(viewed, `[`, sizes[component[viewed$second]] > 1)
  pieces <- data.table::frankv(list(viewed$first, component[viewed$second]), ties.method = "dense")
  inner <- page_graph(viewed$second, pieces, site, 0)
  owner <- component[inner$items + 1L]
  sums <- sum_by_pair(owner, owner, inner$values)
  list(
    sets = unname(split(seq_along(component), component)[sums$first]),
    means = sums$sums / (sizes * (sizes - 1))[sums$first]
  )
}

clique_page_sets <- function(graph) {
  too_many <- function(unit) {
    stop_lode(
      "There are more than 10,000 cliques. Raise {.arg threshold}, or use the components.",
      class = "lode_error_limit"
    )
  }
  cliques <- call_core(core_overlap_cliques, graph, 1e4, label = "Cliques", on_limit = too_many)
  sets <- list_sets(cliques, seq_along(graph$offsets))
  degrees <- diff(graph$offsets)
  means <- vapply(sets, FUN.VALUE = 1, function(set) {
    entries <- sequence(degrees[set], graph$offsets[set] + 1L)
    mean(graph$values[entries[graph$items[entries] %in% (set - 1L)]])
  })
  list(sets = sets, means = means)
}

# The first `top` of the sets, in the order `ranked`, that overlap no earlier one too much.
distinct_page_sets <- function(sets, ranked, max_overlap, top) {
  kept <- integer()
  holders <- vector("list", max(0L, unlist(sets)))
  sizes <- lengths(sets)
  for (i in ranked) {
    shared <- rle(sort(c(integer(), unlist(holders[sets[[i]]]))))
    if (all(shared$lengths / (sizes[i] + sizes[shared$values] - shared$lengths) <= max_overlap)) {
      kept[length(kept) + 1L] <- i
      holders[sets[[i]]] <- lapply(holders[sets[[i]]], c, i)
    }
    if (length(kept) == top) break
  }
  kept
}

#' @export
print.lode_page_sets <- function(x, ..., n = 10) {
  fit <- current(x)
  say(
    paste("PageGather:", counted(length(fit$pages), "set"), "of pages, from", big(fit$candidates)),
    paste0(" ", fit$method, " at a similarity of at least ", fit$threshold)
  )
  table <- list(
    set = seq_along(fit$pages),
    size = lengths(fit$pages),
    similarity = fit$similarity,
    pages = clip_text(vapply(fit$pages, toString, ""), 56)
  )
  print_rows(new_table(table), check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @export
as.data.frame.lode_page_sets <- function(x, ...) {
  fit <- current(x)
  set <- rep.int(seq_along(fit$pages), lengths(fit$pages))
  new_table(list(
    set = set,
    page = as.character(unlist(fit$pages)),
    sessions = fit$sessions,
    similarity = fit$similarity[set]
  ))
}

#' @export
plot.lode_page_sets <- function(x, ...) {
  check_dots_empty(...)
  pages <- as.data.frame(x)
  plot_page_sets(pages$set, pages$page, pages$sessions, "set") +
    ggplot2::labs(title = "Candidates for index pages", x = "sessions")
}
