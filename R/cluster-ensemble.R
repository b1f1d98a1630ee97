#' Cluster ensembles
#'
#' Clusters the data many times and combines the results, the *members*, by [cluster_consensus()].
#' The consensus depends less on one algorithm, one start or a few rows than any member does.
#'
#' The members differ by `vary`:
#' * `"model"` (model-based): each sees all the data, and the `methods` take turns. By default these
#'   are k-means, k-means with Manhattan distance, and k-medoids on a sample, each from one random
#'   start.
#' * `"rows"` (data-based): each sees a random `share` of the rows, and labels only those.
#' * `"columns"` (data-based): each sees a random `share` of the columns.
#'
#' With the last two, the default method is k-means from one random start.
#'
#' @param x A matrix, data frame or vector with one observation a row. The default methods need
#'   numbers without missing values.
#' @inheritParams cluster_consensus
#' @param vary A string: `"model"`, `"rows"` or `"columns"`.
#' @param members A whole number: how many clusterings to make. The default is 21, but with
#'   `vary = "model"` one for each of the given `methods`.
#' @param methods A function, a list of functions, or `NULL`. Each is called with the data and `k`,
#'   and returns a flat clustering or a vector of labels. It need not find `k` clusters.
#' @param share A number above 0 and up to 1: the share of the rows or columns that a member sees,
#'   rounded up. The default is 0.7 for rows and 0.5 for columns.
#' @return What [cluster_consensus()] returns, and with `vary = "columns"` also `columns`, a list
#'   with the column numbers of each member. It can [plot][lode_ensemble] the rows.
#' @seealso `vignette("clustering-medoids", package = "lode")`.
#' @concept Cluster-Ensemble
#' @concept Modell-basiertes Ensemble
#' @concept Daten-basiertes Ensemble
#' @examples
#' set.seed(1)
#' cluster_ensemble(iris[1:4], k = 3, vary = "rows")
#'
#' methods <- list(
#'   kmeans = cluster_kmeans,
#'   medoids = cluster_medoids,
#'   ward = function(x, k) cluster_hierarchical(x, "ward", k = k)
#' )
#' cluster_ensemble(iris[1:4], k = 3, methods = methods)$agreement
#' @export
cluster_ensemble <- function(
  x,
  k,
  vary = "model",
  consensus = "mcla",
  ...,
  members = NULL,
  methods = NULL,
  share = NULL,
  imbalance = NULL,
  starts = NULL
) {
  check_dots_empty(...)
  x <- ensemble_data(x, is.null(methods))
  options <- consensus_options(k, consensus, imbalance, starts)
  check_choice(vary, c("model", "rows", "columns"))
  once <- vary == "model" && !is.null(methods)
  methods <- ensemble_methods(methods, vary)
  members <- check_count(members %||% if (once) length(methods) else 21, arg = "members")
  if (members < length(methods) && once) {
    stop_lode("{.arg members} is {members}, too few for {length(methods)} {.arg methods}.")
  }
  methods <- rep_len(methods, members) |> stats::setNames(rep_len(names(methods), members))
  seen <- ensemble_share(share, vary, x)

  labels <- matrix(0L, nrow(x), members, dimnames = list(NULL, member_names(names(methods))))
  rownames(labels) <- if (is.matrix(x) || .row_names_info(x) > 0) rownames(x)
  columns <- list()
  for (j in cli::cli_progress_along(methods, "Members")) {
    rows <- seq_len(nrow(x))
    part <- x
    if (vary == "rows") {
      rows <- sort(sample.int(nrow(x), seen))
      part <- x[rows, , drop = FALSE]
    } else if (vary == "columns") {
      columns[[j]] <- sort(sample.int(ncol(x), seen))
      part <- x[, columns[[j]], drop = FALSE]
    }
    labels[rows, j] <- run_member(methods[[j]], part, options$k, j, names(methods)[j])
  }

  fit <- find_consensus(labels, options)
  fit$generation <- describe_members(unique(names(methods)), vary, seen)
  fit$columns <- if (vary == "columns") columns
  new_clustering(fit, "lode_ensemble", ensemble_points(x))
}

# Names that occur several times are numbered.
member_names <- function(names) {
  turns <- stats::ave(seq_along(names), names, FUN = seq_along)
  ifelse(names %in% names[turns > 1], paste(names, turns), names)
}

# Given methods get a data frame as it is, since they may take columns that are not numbers.
ensemble_data <- function(x, numbers) {
  if (numbers || missing(x) || length(dim(x)) != 2) {
    return(as_points(x))
  }
  if (nrow(x) == 0 || ncol(x) == 0) {
    stop_lode("{.arg x} must have at least one row and one column.")
  }
  if (is.data.frame(x)) as.data.frame(x) else as.matrix(x)
}

# The rows to plot, or NULL if they are not points.
ensemble_points <- function(x) tryCatch(as_points(x), lode_error = function(error) NULL)

ensemble_methods <- function(methods, vary) {
  if (is.null(methods)) {
    usual <- list(
      "k-means" = function(x, k) cluster_kmeans(x, k, starts = 1),
      "k-medians" = function(x, k) cluster_kmeans(x, k, starts = 1, metric = "manhattan"),
      "k-medoids" = function(x, k) cluster_medoids(x, k, "sample", starts = 1)
    )
    return(if (vary == "model") usual else usual[1])
  }
  if (is.function(methods)) {
    methods <- list(methods)
  }
  if (!is.list(methods) || length(methods) == 0 || !all(vapply(methods, is.function, NA))) {
    stop_lode("{.arg methods} must be a function of the data and {.arg k}, or a list of such.")
  }
  names <- names(methods) %||% character(length(methods))
  stats::setNames(methods, ifelse(nzchar(names), names, paste0("method", seq_along(methods))))
}

# How many rows or columns a member sees.
ensemble_share <- function(share, vary, x) {
  if (vary == "model") {
    if (!is.null(share)) {
      stop_lode("{.arg share} applies only if {.arg vary} is \"rows\" or \"columns\".")
    }
    return(NULL)
  }
  share <- check_number(share %||% if (vary == "rows") 0.7 else 0.5, 0, 1, arg = "share")
  if (share == 0) {
    stop_lode("{.arg share} must be above 0.")
  }
  ceiling(share * (if (vary == "rows") nrow(x) else ncol(x)) * (1 - 1e-13))
}

run_member <- function(method, part, k, number, name) {
  who <- paste0("Member ", number, " (", name, ")")
  result <- withCallingHandlers(method(part, k), error = function(error) {
    stop_lode(
      c("{who} failed on {nrow(part)} rows in {counted(ncol(part), 'column')}.", x = "{cause}"),
      cause = conditionMessage(error)
    )
  })
  member_codes(result, nrow(part), who)
}

describe_members <- function(methods, vary, seen) {
  paste0(
    if (vary == "model") "Model-based: " else "Data-based: ",
    some(methods),
    if (vary != "model") paste(", each time on", counted(seen, sub("(.*)s", "random \\1", vary))),
    "."
  )
}
