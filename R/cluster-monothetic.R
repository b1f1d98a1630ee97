#' Monothetic divisive clustering
#'
#' Divides the rows by questions about one column at a time, so that each cluster is described by a
#' short conjunction. Of all clusters, the one whose question lowers the sum of squares most is
#' split next.
#'
#' A numeric column is split at a round number midway between two neighbouring values. Numbers count
#' in their own units, so standardise them if those differ. A column of two categories counts as one
#' column of 0 and 1, and one of more categories (up to 100) as such a column for each. In
#' `predict()`, an unknown category takes the answer "no". Ties go to the first column and the
#' lowest threshold. Categories may add up to 2e8 cells to the table in this way.
#'
#' @param x A matrix, data frame or vector of numbers, factors, text or logical values, none of them
#'   missing; for the methods, a result of `cluster_monothetic()`.
#' @param k A whole number: how many clusters. With `Inf`, splitting goes on until each cluster
#'   holds identical rows.
#' @param ... Must be empty.
#' @param criterion A string: how a cluster's question is chosen. `"inertia"` lowers the sum of
#'   squares over all columns most (DIVCLUS-T). `"association"`, for categories and columns of 0 and
#'   1, takes the column with the greatest sum of `abs(a * d - b * c)` over its two-by-two tables
#'   with the others (MONA).
#' @param object A result of `cluster_monothetic()`.
#' @param type A string: `"tree"` draws the questions, at most the first 7, and `"rows"` the rows.
#' @inheritParams lode_kmeans
#' @return A [flat clustering][lode_clustering] of class `lode_monothetic`. Its `splits` are a data
#'   frame with, for each `step`, the `question`, the rows that answer `yes` and `no`, and the
#'   `gain`: the fall in the sum of squares. `tidy()` has each cluster's `rule`, and `predict()`
#'   follows the questions.
#' @references Chavent, M. (1998). A monothetic clustering method. *Pattern Recognition Letters*,
#'   19.
#'
#'   Kaufman, L. and Rousseeuw, P. J. (1990). *Finding Groups in Data*, chapter 7. Wiley.
#' @concept monothetisches Verfahren
#' @concept divisives Verfahren
#' @concept Clusteranalyse
#' @examples
#' fit <- cluster_monothetic(iris[1:4], k = 3)
#' fit
#' plot(fit)
#' table(iris$Species, predict(fit, iris))
#'
#' cluster_monothetic(Filter(Negate(is.numeric), weather_table), 4, criterion = "association")
#' @export
cluster_monothetic <- function(x, k, ..., criterion = "inertia") {
  check_dots_empty(...)
  if (missing(x)) {
    stop_lode("{.arg x} is missing.")
  }
  k <- check_count(k, infinite = TRUE)
  criterion <- check_choice(criterion, c("inertia", "association"))
  columns <- as_columns(x, "x")
  coding <- question_coding(columns)
  points <- as_points(coded_columns(columns, coding, "x"))
  if (names(criterion) == "association") {
    check_zero_one(points)
  }
  if (is.finite(k)) {
    check_enough_distinct(call_core(core_count_distinct, points, min(k, nrow(points))), k)
  }

  raw <- call_core(core_monothetic, points, k, criterion, label = "Dividing")
  raw$threshold <- round_in_gap(raw$threshold, raw$above)
  # Nodes count from 1, and split s makes the nodes 2s (lower) and 2s + 1.
  tree <- c(raw[c("node", "column", "threshold")], list(leaves = unique(raw$leaves)))
  fields <- list(
    cluster = match(raw$leaves, tree$leaves),
    splits = question_table(raw, coding),
    total = raw$total,
    criterion = names(criterion),
    tree = tree,
    coding = coding,
    like = empty_columns(columns)
  )
  new_clustering(fields, "lode_monothetic", points)
}

# For each column that the core sees: the user's `column`, its `name`, and the `level` that is 1.
question_coding <- function(columns) {
  levels <- Map(question_levels, columns, names(columns))
  column <- rep(seq_along(columns), lengths(levels))
  list(column = column, name = names(columns)[column], level = unlist(levels, use.names = FALSE))
}

question_levels <- function(column, name) {
  if (is.numeric(column)) {
    return(NA_character_)
  }
  if (!is.factor(column) && !is.character(column) && !is.logical(column)) {
    stop_lode("Column {quoted(name)} of {.arg x} must hold numbers or categories.")
  }
  levels <- as.character(sort(unique(column), method = "radix"))
  if (length(levels) > 100) {
    stop_lode(c(
      "Column {quoted(name)} of {.arg x} has {big(length(levels))} categories, more than 100.",
      i = "Leave it out, or pool its rare categories."
    ))
  }
  if (length(levels) > 2) levels else utils::tail(c("", levels), 1)
}

check_categories <- function(columns, coding, arg) {
  if (as.double(nrow(columns)) * (length(coding$column) - ncol(columns)) > 2e8) {
    stop_lode(
      c(
        "With a column for each category, {.arg {arg}} is too large: {size}.",
        i = "Take fewer rows at a time, or pool rare categories."
      ),
      size = paste(counted(nrow(columns), "row"), "by", counted(length(coding$column), "column")),
      class = "lode_error_limit"
    )
  }
  for (column in which(!vapply(columns, is.numeric, NA))) {
    rows <- which(is.na(as.vector(columns[[column]])))
    if (length(rows) > 0) {
      stop_lode(
        c(
          "Column {name} of {.arg {arg}} has missing values in {where} {some(rows)}.",
          i = "Remove these rows, or give them a category of their own."
        ),
        name = quoted(names(columns)[column]),
        where = if (length(rows) > 1) "rows" else "row"
      )
    }
  }
}

coded_columns <- function(columns, coding, arg) {
  check_categories(columns, coding, arg)
  code <- function(column, name, level) {
    values <- columns[[column]]
    if (!is.na(level)) {
      return(as.double(values == level))
    }
    if (!is.numeric(values) && !all(is.na(values))) {
      stop_lode("Column {quoted(name)} of {.arg {arg}} must be numeric.", arg = arg)
    }
    as.double(values)
  }
  values <- unlist(Map(code, coding$column, coding$name, coding$level), use.names = FALSE)
  names <- ifelse(is.na(coding$level), coding$name, paste(coding$name, "is", coding$level))
  dim(values) <- c(nrow(columns), length(names))
  dimnames(values) <- list(attr(columns, "labels"), names)
  values
}

check_zero_one <- function(points) {
  other <- colnames(points)[colSums(points != 0 & points != 1) > 0]
  if (length(other) > 0) {
    stop_lode(
      c(
        "Association needs categories, or 0 and 1, but these hold more: {some(quoted(other))}.",
        i = "Turn them into factors, or use {.code criterion = \"inertia\"}."
      ),
      other = other
    )
  }
}

# The middle of each gap, rounded to the fewest digits, from four, that stay in its middle half.
round_in_gap <- function(below, above) {
  middle <- (below + above) / 2
  chosen <- replace(middle, middle >= above, below[middle >= above])
  for (digits in 15:4) {
    rounded <- signif(middle, digits)
    fits <- abs(rounded - middle) < (above - below) / 4 & rounded < above
    chosen[fits] <- rounded[fits]
  }
  chosen
}

question_bound <- function(values) sprintf("%.15g", values)

question_table <- function(raw, coding) {
  level <- coding$level[raw$column]
  numeric <- is.na(level)
  question <- paste(coding$name[raw$column], ifelse(numeric, "<=", "is"))
  new_table(list(
    step = seq_along(raw$node),
    question = paste(question, ifelse(numeric, question_bound(raw$threshold), level)),
    yes = replace(raw$upper, numeric, raw$lower[numeric]),
    no = replace(raw$lower, numeric, raw$upper[numeric]),
    gain = raw$gain
  ))
}

# The conjunction that leads to a node, with only the tightest bounds on each column.
node_rule <- function(node, tree, coding) {
  path <- integer()
  while (node > 1) {
    path <- c(node, path)
    node <- tree$node[node %/% 2]
  }
  if (length(path) == 0) {
    return("all rows")
  }
  split <- path %/% 2
  upper <- path %% 2 == 1
  column <- tree$column[split]
  level <- coding$level[column]
  owner <- coding$column[column]
  implied <- !is.na(level) & !upper & owner %in% owner[upper]
  tightest <- !duplicated(2 * column + upper, fromLast = TRUE)
  conditions <- ifelse(
    is.na(level),
    paste(ifelse(upper, ">", "<="), question_bound(tree$threshold[split])),
    paste(ifelse(upper, "is", "is not"), level)
  )
  kept <- intersect(order(match(owner, owner), !upper), which(tightest & !implied))
  paste(coding$name[column[kept]], conditions[kept], collapse = " & ")
}

monothetic_clusters <- function(fit, n = Inf) {
  k <- length(fit$size)
  shown <- seq_len(min(k, n))
  new_table(list(
    cluster = factor(shown),
    size = fit$size[shown],
    rule = vapply(fit$tree$leaves[shown], node_rule, "", fit$tree, fit$coding)
  ))
}

#' @rdname cluster_monothetic
#' @export
tidy.lode_monothetic <- function(x, ...) {
  check_dots_empty(...)
  monothetic_clusters(current(x))
}

describe_gain <- function(fit) {
  share <- if (fit$total > 0) sum(fit$splits$gain) / fit$total else 0
  paste("The questions explain", percent(share), "of the sum of squares")
}

#' @rdname cluster_monothetic
#' @export
print.lode_monothetic <- function(x, ..., n = 10) {
  fit <- current(x)
  say("Monothetic division by ", fit$criterion, ": ", clustering_headline(fit))
  say(describe_gain(fit), ".")
  print_rows(monothetic_clusters(fit, check_count(n, 0, infinite = TRUE)), total = length(fit$size))
  invisible(x)
}

#' @rdname cluster_monothetic
#' @export
predict.lode_monothetic <- function(object, newdata, ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (missing(newdata)) {
    return(fit$cluster)
  }
  columns <- as_new_columns(newdata, fit$like, "newdata")
  points <- as_points(coded_columns(columns, fit$coding, "newdata"), "newdata", min_rows = 0)
  leaves <- call_core(core_monothetic_leaves, points, fit$tree)
  stats::setNames(match(leaves, fit$tree$leaves), rownames(points))
}

#' @rdname cluster_monothetic
#' @export
plot.lode_monothetic <- function(x, ..., type = "tree", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  title <- paste("Monothetic division into", counted(length(fit$size), "cluster"))
  if (names(check_choice(type, c("tree", "rows"))) == "rows") {
    return(plot_clustering(fit, title, describe_gain(fit), columns))
  }
  steps <- seq_len(min(7, nrow(fit$splits)))
  splits <- fit$splits[steps, ]
  # The answer "yes" stands on the left.
  yes <- 2 * steps + !is.na(fit$coding$level[fit$tree$column[steps]])
  nodes <- c(1, rbind(yes, 4 * steps + 1 - yes))
  sizes <- c(length(fit$cluster), rbind(splits$yes, splits$no))
  cluster <- match(nodes, fit$tree$leaves)
  heads <- ifelse(is.na(cluster), "...", paste("cluster", cluster))
  asking <- match(fit$tree$node[steps], nodes)
  heads[asking] <- paste0(clip_text(splits$question, 32), "?")
  labels <- paste0(heads, "\n", vapply(sizes, counted, "", "row"))
  plot_tree(c(NA, rep(asking, each = 2)), labels, sideways = length(steps) > 4) +
    ggplot2::labs(
      title = title,
      subtitle = describe_gain(fit),
      caption = paste0(
        if (length(steps) > 4) "Yes leads up." else "Yes leads left.",
        if (length(steps) < nrow(fit$splits)) " Showing the first 7 questions."
      )
    )
}
