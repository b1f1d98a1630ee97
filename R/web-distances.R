#' Distances between sessions
#'
#' Compares sessions as sequences of pages. They may have any length. Below, two sessions have m and
#' n pages, and their longest common subsequence (LCS) has l.
#'
#' @section Methods:
#' * `"lcs"`: m + n - 2l, the deletions and insertions that turn one session into the other.
#' * `"sam"`, the Sequence Alignment Method (after Hay, Wets and Vanhoof, 2004): a page without a
#'   partner costs `indel`, and one that has to be moved costs `reorder`. The counting is this
#'   package's own: of the c pages that both have, c - l are moved. With the default costs it equals
#'   `"lcs"`.
#' * `"alignment"` (after Wang and Zaïane, 2002): the best alignment, where a pair of pages scores
#'   30 times their [URL similarity][page_similarity] minus 10, and a gap -10. The distance is 1
#'   minus the score over 20 times the shorter length. That divisor, charging gaps at the ends and
#'   raising a negative score to 0 are this package's own choices.
#' * `"content"`: the best alignment in which a pair scores its [similarity by content and
#'   usage][page_similarity] and gaps are free, over the longer length, taken from 1. The idea is
#'   that of Manco, Ortale and Saccà (2003); the formulas are this package's own.
#' * `"path"`, the path angle (after Shahabi and others, 1997): 1 minus the cosine of the
#'   [sub-path vectors][session_features]. A session without any time is at 1 from all.
#' * `"weighted_lcs"` (after Banerjee and Ghosh, 2001) needs dwell times. The similarity is the mean
#'   ratio of the shorter to the longer dwell along the LCS, times the geometric mean of the shares
#'   that the LCS has of the two sessions' times; the distance is 1 minus that. This package's own
#'   choices: of several LCS, that with the largest ratios counts, 0 / 0 is 1, and a session without
#'   any time has a second on each page. With `level` or `categories` it merges repeats, and so
#'   compares concept paths.
#'
#' Only `"lcs"` and `"sam"` without `normalize` can be relied on to obey the triangle inequality.
#'
#' @section Settings:
#' | Setting | Methods | Meaning |
#' |---|---|---|
#' | `level`, `categories` | all | First replace the pages, as [generalize_pages()] does. |
#' | `normalize` | `"lcs"`, `"sam"` | `TRUE` divides by m + n. |
#' | `indel`, `reorder` | `"sam"` | Numbers, by default 1 and 2. |
#' | `divisor` | `"alignment"` | `"shorter"` (the default) or `"longer"`. |
#' | `content`, `alpha` | `"content"` | As in [page_similarity()]. |
#' | `max_length`, `value` | `"path"` | As in [session_features()]. |
#'
#' @inheritParams session_features
#' @param method A string: see *Methods*.
#' @param ... The method's settings, by name: see *Settings*.
#' @return A `dist`, which any method for distances takes. More than 2e9 pairs are refused;
#'   [cluster_sessions()] does not need them all.
#' @concept Sequenzalignment
#' @concept längste gemeinsame Teilfolge
#' @concept Sitzung
#' @examples
#' sessions <- strsplit(c(one = "ABCD", two = "BACEF", three = "ABD"), "")
#' session_distances(sessions)
#' session_distances(sessions, "sam", reorder = 1)
#' session_distances(list(c("/a/b/x", "/c", "/d"), c("/a/b/y", "/d")), "alignment")
#' @export
session_distances <- function(x, method = "lcs", ...) {
  check_choice(method, names(session_measures))
  settings <- session_settings(list(...), session_measures[[method]], method)
  visits <- concept_visits(as_visits(x), method, settings)
  n <- length(visits$ids)
  check_pairs(choose(n, 2), "Take a sample, or call {.fn cluster_sessions}, which takes its own.")
  space <- session_space(visits, method, settings)
  labels <- if (!identical(visits$ids, seq_len(n))) value_labels(visits$ids)
  path_distances(space, list(Labels = labels, method = method))
}

# The settings of each distance, with their defaults.
session_measures <- list(
  lcs = list(normalize = FALSE),
  sam = list(indel = 1, reorder = 2, normalize = FALSE),
  alignment = list(divisor = "shorter"),
  content = list(content = NULL, alpha = NULL),
  path = list(max_length = 2, value = NULL),
  weighted_lcs = list()
)

session_settings <- function(given, defaults, method) {
  settings <- c(list(level = NULL, categories = NULL), defaults)
  names <- names(given) %||% character(length(given))
  stray <- c(setdiff(names, names(settings)), names[duplicated(names)])
  if (length(stray) > 0) {
    stop_lode(c(
      if (!nzchar(stray[1])) {
        "An argument lacks a name."
      } else if (stray[1] %in% names(settings)) {
        "{.arg {stray[1]}} is given twice."
      } else {
        "{.arg {stray[1]}} does not apply to the method {quoted(method)}."
      },
      i = "Its settings are {toString(names(settings))}."
    ))
  }
  given <- Filter(Negate(is.null), given)
  settings[names(given)] <- given
  settings
}

# The sessions as `method` sees them.
concept_visits <- function(visits, method, settings) {
  visits <- generalize_visits(visits, settings$level, settings$categories)
  concepts <- !is.null(settings$level) || !is.null(settings$categories)
  if (method == "weighted_lcs" && concepts) merge_runs(visits) else visits
}

# A space (see as_space()) of the kind "paths". Its `items` are pages in visiting order, or
# sub-paths, below `universe`; `values` has a number for each, or none.
path_space <- function(visits, metric = NULL, values = double()) {
  list(
    kind = "paths",
    size = length(visits$offsets) - 1L,
    labels = NULL,
    metric = metric,
    offsets = visits$offsets,
    items = visits$pages,
    values = values,
    universe = length(visits$labels)
  )
}

# A `metric` is given if the sessions are new ones, whose pages are numbered as it knows them.
session_space <- function(visits, method, settings, metric = NULL) {
  if (method == "path") {
    return(angle_vectors(visits, settings))
  }
  # The similarity of URLs extends to new pages.
  if (is.null(metric) || method == "alignment") {
    metric <- session_metric(visits, method, settings)
  }
  path_space(visits, metric, if (method == "weighted_lcs") positive_dwell(visits) else double())
}

session_metric <- function(visits, method, settings) {
  pages <- visits$labels
  switch(
    method,
    weighted_lcs = list(name = method),
    alignment = list(
      name = "alignment",
      pages = if (length(pages) <= 1000) url_table(pages) else coded_urls(pages),
      match = 20,
      mismatch = -10,
      gap = -10,
      longer = check_choice(settings$divisor, c("shorter", "longer"), "divisor") == 2
    ),
    content = list(
      name = "alignment",
      pages = content_table(visits, settings$content, settings$alpha),
      match = 1,
      mismatch = 0,
      gap = 0,
      longer = TRUE
    ),
    list(
      name = "edit",
      indel = check_number(settings$indel %||% 1, 0, 1e9, arg = "indel"),
      reorder = check_number(settings$reorder %||% 2, 0, 1e9, arg = "reorder"),
      normalize = check_flag(settings$normalize, "normalize")
    )
  )
}

positive_dwell <- function(visits) {
  dwell <- complete_dwell(visits)
  owner <- view_sessions(visits)
  timed <- tabulate(owner[dwell > 0], length(visits$ids)) > 0
  replace(dwell, !timed[owner], 1)
}

# The space of sub-path vectors of length 1, with the `subpaths` and which sessions are `zero`.
angle_vectors <- function(visits, settings) {
  found <- subpath_vectors(visits, settings$max_length, subpath_dwell(visits, settings$value))
  sizes <- diff(found$offsets)
  norms <- sqrt(as.vector(rowsum(found$values^2, rep.int(seq_along(sizes), sizes), FALSE)))
  values <- found$values / rep.int(replace(norms, norms == 0, 1), sizes)
  vectors <- list(offsets = found$offsets, pages = found$items, labels = found$starts)
  space <- path_space(vectors, list(name = "angle"), values)
  c(space, list(subpaths = found[c("starts", "lengths")], zero = norms == 0))
}

# The space of the `distinct` sessions, and each session's place in it as `numbers`.
distinct_paths <- function(space) {
  numbers <- call_core(core_number_paths, space)
  first <- which(!duplicated(numbers))
  list(distinct = space_rows(space, first), numbers = numbers)
}

# A dist in which sessions that repeat are measured once, unless looking them up would take longer.
path_distances <- function(space, extra = list()) {
  found <- if (space$metric$name != "angle") distinct_paths(space)
  share <- if (space$metric$name == "edit") 0.3 else 0.8
  if (is.null(found) || found$distinct$size > share * space$size) {
    return(space_distances(space, extra = extra))
  }
  repeated <- list(
    kind = "paths",
    size = space$size,
    labels = NULL,
    metric = list(name = "repeated"),
    x = space_distances(found$distinct),
    distinct = found$distinct$size,
    numbers = found$numbers - 1L
  )
  space_distances(repeated, extra = extra)
}
