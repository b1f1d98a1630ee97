#' A first look at baskets and points
#'
#' Mines rules from baskets and clusters points, prints what it finds and saves the plots. Without
#' `baskets` and `points`, it runs on [shop_baskets] and [fruit_table].
#'
#' The rules have one item on the right, and redundant ones are dropped. Columns of `points` that
#' are not numeric, or that by their name and values are identifiers, are named and left out. The
#' silhouette is that of at most 10,000 evenly spread rows.
#'
#' @param baskets A file for [read_baskets()], anything that [as_baskets()] takes, or `NULL`.
#' @param points A file for [read_points()], a numeric matrix or data frame, or `NULL`.
#' @param out A string: the folder for the plots. If it is not empty, a number is added to its name,
#'   so nothing is overwritten.
#' @param ... Must be empty.
#' @param support A number from 0 to 1. By default it is lowered from 0.9 until there are 100 rules,
#'   or the count falls to 2.
#' @param confidence A number from 0 to 1.
#' @param k A whole number of clusters. By default [evaluate_elbow()] chooses among 1 to 10.
#' @param columns A vector of the names or numbers of the columns to cluster, or `NULL` for all.
#' @return Invisibly, a list with `itemsets`, `rules`, `clusters`, `elbow` and `silhouette`, as far
#'   as they were computed, and `plots`, the paths of the PNG files.
#' @concept Einstieg
#' @examples
#' \donttest{
#' explore(out = tempfile("plots"))
#' }
#' @export
explore <- function(
  baskets = NULL,
  points = NULL,
  out = "lode-plots",
  ...,
  support = NULL,
  confidence = 0.6,
  k = NULL,
  columns = NULL
) {
  check_dots_empty(...)
  check_string(out)
  if (is.null(baskets) && is.null(points)) {
    baskets <- lode::shop_baskets
    points <- lode::fruit_table
  }
  # Both inputs are read first, so that a fault in the second does not waste the work on the first.
  if (!is.null(baskets)) {
    baskets <- if (is_path(baskets)) read_baskets(baskets) else as_baskets(baskets)
  }
  if (!is.null(points)) {
    points <- numeric_columns(points, columns)
  }
  parts <- c(
    if (!is.null(baskets)) list(explore_baskets(baskets, support, confidence)),
    if (!is.null(points)) list(explore_points(points, k))
  )
  results <- do.call(c, lapply(parts, `[[`, "results"))
  results$plots <- save_plots(do.call(c, lapply(parts, `[[`, "plots")), out)
  invisible(results)
}

is_path <- function(x) is.character(x) && is.null(dim(x))

report <- function(heading, result) {
  cat("\n== ", heading, " ==\n", sep = "")
  print(result)
}

explore_baskets <- function(baskets, support, confidence) {
  report("Baskets", baskets)
  mine <- function(support) mine_rules(baskets, support, confidence, max_rhs = 1)
  if (is.null(support)) {
    # Small steps: on dense data, the rules multiply quickly.
    support <- 0.9
    while (length(rules <- mine(support)) < 100 && support * length(baskets) > 2) {
      support <- signif(support * 0.8, 2)
    }
  } else {
    rules <- mine(support)
  }
  itemsets <- mine_itemsets(baskets, support, target = "closed")
  report("Closed itemsets, by support", sort(itemsets))
  rules <- sort(drop_redundant(rules), by = "lift")
  report("Rules that are not redundant, by lift", rules)
  plots <- list(items = plot(baskets))
  if (length(rules) > 0) {
    plots$rules <- plot(rules)
    plots$`rule-graph` <- plot(rules, type = "graph", by = "lift")
  }
  list(results = list(itemsets = itemsets, rules = rules), plots = plots)
}

numeric_columns <- function(points, columns) {
  if (is_path(points)) {
    points <- read_points(points)
  }
  if (!is.null(columns)) {
    points <- as.data.frame(points)
    points <- points[vapply(columns, find_column, 1L, names(points), "columns")]
  } else if (is.data.frame(points)) {
    numeric <- vapply(points, function(column) is.numeric(column) || is.logical(column), NA)
    if (!all(numeric)) {
      say("Left out, since not numeric: ", toString(names(points)[!numeric]))
    }
    ids <- grepl("(^|[^a-z])(?i:id|no|nr|index)$|[a-z](ID|Id|No|Nr)$", names(points), perl = TRUE)
    ids <- ids & numeric & vapply(points, anyDuplicated, 1L) == 0
    if (any(ids)) {
      say("Left out as identifiers: ", toString(names(points)[ids]))
    }
    points <- as.data.frame(points)[numeric & !ids]
  }
  as_points(points, "points")
}

explore_points <- function(x, k) {
  results <- list()
  if (is.null(k)) {
    results$elbow <- evaluate_elbow(x)
    report("Number of clusters", results$elbow)
  }
  results$clusters <- results$elbow$fit %||% cluster_kmeans(x, k)
  report("Clusters", results$clusters)
  rows <- spread_rows(nrow(x), 10000)
  labels <- results$clusters$cluster[rows]
  if (length(unique(labels)) > 1) {
    results$silhouette <- evaluate_silhouette(x[rows, , drop = FALSE], labels)
    report(
      if (length(rows) < nrow(x)) "Silhouette of a sample" else "Silhouette",
      results$silhouette
    )
  }
  list(results = results, plots = lapply(results, plot))
}

save_plots <- function(plots, out) {
  out <- sub("(.)/+$", "\\1", out)
  folder <- out
  number <- 1
  while (length(dir(folder, all.files = TRUE, no.. = TRUE)) > 0 || utils::file_test("-f", folder)) {
    number <- number + 1
    folder <- paste0(out, "-", number)
  }
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  if (file.access(folder, 2) != 0) {
    stop_lode("The folder {quoted(folder)} cannot be written to. Name another as {.arg out}.")
  }
  paths <- file.path(folder, paste0(names(plots), ".png"))
  # A graphics device would read % in the user's path as a format.
  drawn <- tempfile(fileext = ".png")
  on.exit(unlink(drawn))
  for (i in seq_along(plots)) {
    ggplot2::ggsave(drawn, plots[[i]], width = 7, height = 5, dpi = 130)
    if (!file.copy(drawn, paths[i])) stop_lode("{quoted(paths[i])} could not be written.")
  }
  cat("\nPlots saved:", paths, sep = "\n  ")
  paths
}
