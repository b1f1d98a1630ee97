#' Replace pages by their sections
#'
#' Climbs the hierarchy of a site (*attribute-oriented induction*, after Fu, Sandhu and Shih, 1999):
#' each page becomes the directory that holds it at depth `level`. A page that lies higher keeps its
#' own directory, so `/a.html` becomes `/`. Whatever follows the last `/` is the name of a page, and
#' any host, query or fragment is ignored.
#'
#' @param x A character vector or factor of pages; or sessions, as [session_features()] takes them.
#' @param level A whole number from 0: how many directories to keep. The default is 1.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param categories A character vector that is named by page, or `NULL`: each page's category, to
#'   use in place of its directory. It must cover all pages.
#' @param merge `TRUE` or `FALSE`, for sessions: whether consecutive views of one section become
#'   one, with the sum of their dwell. The result is a *concept path*.
#' @return `x` with its pages replaced. With `merge = TRUE`, a data frame has the first row of each
#'   run, in the order of the sessions, and its `dwell` and `bytes` are those of the run.
#' @concept Generalisierung
#' @concept attributorientierte Induktion
#' @concept Konzepthierarchie
#' @examples
#' generalize_pages(c("/shop/tea/green.html", "/shop/cart", "/about.html"))
#' generalize_pages(list(c("/a/x" = 10, "/a/y" = 20, "/b/z" = 10)), merge = TRUE)
#' @export
generalize_pages <- function(x, level = NULL, ..., categories = NULL, merge = FALSE) {
  check_dots_empty(...)
  level <- level %||% if (is.null(categories)) 1
  check_flag(merge)
  if (!missing(x) && (is.character(x) || is.factor(x))) {
    if (merge) {
      stop_lode("{.arg merge} needs sessions. For a single one, give {.code list(x)}.")
    }
    pages <- distinct_pages(x)
    return(stats::setNames(page_sections(pages, level, categories)[match(x, pages)], names(x)))
  }
  visits <- generalize_visits(as_visits(x), level, categories)
  runs <- if (merge) view_runs(visits)
  visits <- if (merge) merge_runs(visits, runs) else visits
  pages <- structure(visits$pages + 1L, levels = visits$labels, class = "factor")
  if (is.data.frame(x)) {
    return(replace_pages(x, pages, visits, runs))
  }
  views <- if (is.null(visits$dwell)) as.character(pages) else stats::setNames(visits$dwell, pages)
  stats::setNames(split(views, view_sessions(visits)), names(x))
}

replace_pages <- function(x, pages, visits, runs) {
  if (!is.factor(x[["path"]])) {
    pages <- as.character(pages)
  }
  if (is.null(runs)) {
    x[["path"]] <- pages[order(visits$rows)]
    return(x)
  }
  bytes <- run_totals(x[["bytes"]], visits$rows, tabulate(runs))
  x <- x[visits$rows[!duplicated(runs)], , drop = FALSE]
  x[["path"]] <- pages
  x[["dwell"]] <- visits$dwell
  x[["bytes"]] <- bytes %||% x[["bytes"]]
  x
}

distinct_pages <- function(x) {
  if (anyNA(x)) {
    stop_lode("{.arg x} has missing pages, at {some(which(is.na(x)))}.")
  }
  as.character(unique(x))
}

page_sections <- function(pages, level, categories) {
  if (is.null(categories)) {
    level <- check_count(level, min = 0)
    tokens <- url_tokens(sub("[^/]*$", "", sub("[?#].*", "", split_urls(pages)$rest)))
    return(vapply(
      tokens,
      function(x) paste0("/", paste(x[seq_along(x) <= level], collapse = "/")),
      ""
    ))
  }
  if (!is.null(level)) {
    stop_lode("Give either {.arg level} or {.arg categories}.")
  }
  if (!(is.character(categories) || is.factor(categories)) || is.null(names(categories))) {
    stop_lode("{.arg categories} must be a character vector that is named by page.")
  }
  sections <- as.character(categories)[match(normal_text(pages), normal_text(names(categories)))]
  if (anyNA(sections)) {
    stop_lode("{.arg categories} lacks the pages {some(quoted(pages[is.na(sections)]))}.")
  }
  sections
}

url_tokens <- function(pages) strsplit(sub("^/", "", gsub("/+", "/", pages)), "/", fixed = TRUE)

# With neither `level` nor `categories`, the pages stay.
generalize_visits <- function(visits, level, categories) {
  if (!is.null(level) || !is.null(categories)) {
    sections <- code_labels(page_sections(visits$labels, level, categories))
    visits$pages <- sections$codes[visits$pages + 1L] - 1L
    visits$labels <- sections$labels
  }
  visits
}

view_sessions <- function(visits) rep.int(seq_along(visits$ids), diff(visits$offsets))

# For each view, the number of its run of equal pages.
view_runs <- function(visits) data.table::rleidv(list(view_sessions(visits), visits$pages))

merge_runs <- function(visits, runs = view_runs(visits)) {
  visits$offsets <- c(0L, runs[visits$offsets[-1]])
  visits$pages <- visits$pages[cumsum(tabulate(runs))]
  if (!is.null(visits$dwell)) {
    visits$dwell <- sum_by_pair(runs, runs, visits$dwell)$sums
  }
  visits
}

#' Similarities of pages
#'
#' The similarities, from 0 to 1, on which [session_distances()] builds its alignments.
#'
#' * `"url"` (after Wang and Zaïane, 2002) splits the paths of two URLs at `/`. If the longer has L
#'   parts, the j-th weighs L - j + 1, and the similarity is the common beginning's share of all
#'   weights.
#' * `"content"` is `alpha` times the cosine of the pages' `content`, plus `1 - alpha` times the
#'   cosine of their usage, which marks the sessions that hold a page. The idea is that of Manco,
#'   Ortale and Saccà (2003); the formula is this package's own.
#'
#' @param x Sessions, as [session_features()] takes them; for `"url"` also a character vector of
#'   pages. There may be up to 5,000 distinct pages.
#' @param method A string: `"url"` or `"content"`.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param content A matrix or data frame of term or topic weights, none negative, with a row for
#'   each page. The row names, or a column `path`, say which. With `NULL`, usage alone counts.
#' @param alpha A number from 0 to 1: the weight of `content`. The default is 0.5.
#' @return A symmetric matrix with a row and a column for each distinct page.
#' @concept Seitenähnlichkeit
#' @examples
#' page_similarity(c("/a/b/x", "/a/b/y", "/a/c", "/d"))
#' page_similarity(list(c("A", "B"), c("A", "C"), "A"), "content")
#' @export
page_similarity <- function(x, method = "url", ..., content = NULL, alpha = NULL) {
  check_dots_empty(...)
  if (check_choice(method, c("url", "content")) == 2) {
    visits <- as_visits(x)
    return(structure(content_table(visits, content, alpha), dimnames = rep(list(visits$labels), 2)))
  }
  if (!is.null(content) || !is.null(alpha)) {
    stop_lode("{.arg content} and {.arg alpha} apply only to {.code method = \"content\"}.")
  }
  plain <- !missing(x) && (is.character(x) || is.factor(x))
  pages <- if (plain) distinct_pages(x) else as_visits(x)$labels
  structure(url_table(pages), dimnames = list(pages, pages))
}

check_page_table <- function(pages) {
  if (pages > 5000) {
    stop_lode(
      c(
        "A table of similarities takes at most 5,000 pages, but there are {big(pages)}.",
        i = "Join pages with {.fn generalize_pages}, or leave out the rare ones."
      ),
      class = "lode_error_limit"
    )
  }
}

coded_urls <- function(pages) {
  tokens <- url_tokens(split_urls(pages)$rest)
  all <- unlist(tokens)
  list(offsets = c(0L, cumsum(lengths(tokens))), tokens = match(all, all))
}

url_table <- function(pages) {
  check_page_table(length(pages))
  matrix(call_core(core_url_similarity, coded_urls(pages), length(pages)), length(pages))
}

content_table <- function(visits, content, alpha) {
  pages <- length(visits$labels)
  check_page_table(pages)
  alpha <- check_number(alpha %||% if (is.null(content)) 0 else 0.5, 0, 1, arg = "alpha")
  if (alpha > 0 && is.null(content)) {
    stop_lode("{.arg alpha} is the weight of {.arg content}, which is missing.")
  }
  table <- matrix(call_core(core_usage_cosines, path_space(visits), label = "Pages"), pages)
  if (!is.null(content)) {
    table <- (1 - alpha) * table + alpha * pmin(tcrossprod(unit_content(content, visits$labels)), 1)
  }
  diag(table) <- 1
  table
}

# The rows of `content` for the `pages`, each of length 1 or 0.
unit_content <- function(content, pages) {
  names <- rownames(content)
  if (is.data.frame(content) && "path" %in% names(content)) {
    names <- content[["path"]]
    content <- content[names(content) != "path"]
  }
  rows <- match(pages, normal_text(as.character(names)))
  if (anyNA(rows)) {
    stop_lode(c(
      "{.arg content} has no row for the pages {some(quoted(pages[is.na(rows)]))}.",
      i = "Name its rows by page. A page without content may have a row of zeros."
    ))
  }
  weights <- unname(as_points(content, "content")[rows, , drop = FALSE])
  if (any(weights < 0)) {
    stop_lode("{.arg content} is negative for {some(quoted(pages[rowSums(weights < 0) > 0]))}.")
  }
  norms <- sqrt(rowSums(weights^2))
  weights / replace(norms, norms == 0, 1)
}
