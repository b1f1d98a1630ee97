#' Use a decision tree
#'
#' Methods for the result of [classify_tree()]. [lode_classifier] describes those that all
#' classifiers share.
#'
#' Thresholds are shown with five digits, or as many more as keep each training row on its side.
#'
#' @param x,object,fit A result of [classify_tree()].
#' @param newdata A data frame or matrix with the columns that the features need.
#' @param type A string. For `predict()`: `"class"`, `"prob"`, `"risk"`, or `"leaf"` for the number
#'   of each row's node. For `plot()`: `"tree"`, `"pruning"` for the error of each subtree,
#'   `"importance"`, or `"regions"` for the picture of [plot.lode_classifier()]. For the `plot()` of
#'   a trace: `"tree"` or `"gains"`.
#' @param columns One or two names or numbers of the columns on which to draw regions, or `NULL`.
#' @param leaves A whole number: the most leaves to draw. Of a larger tree, the splits with most
#'   rows are shown.
#' @param n A whole number: the most nodes to print, chosen in the same way.
#' @param ... Must be empty.
#' @return
#' * `predict()`: a factor, or a matrix with a column for each class. The probabilities are the
#'   shares of the classes in the leaf. A regression tree predicts the leaf's mean.
#' * `plot()`: a ggplot.
#' * `as.data.frame()`, `tidy()` and `summary()`: a row for each `node`, with its `parent` and
#'   `depth`; the `condition` that leads to it; its `rows`, `weight`, `prediction`, `risk` and
#'   `impurity`; whether it is a `leaf`, or else the `feature`, `threshold` and `gain` of its split;
#'   and the weight of each class, as `n_<class>`.
#' * `tree_rules()`: a data frame with a rule for each leaf: its `node`; the `condition`, which
#'   joins the tests on the way there, less those that later ones imply; its `prediction`, `rows`,
#'   `coverage` (their share of the weight), and `confidence`, or for a regression `sd`. The
#'   conditions do not mention missing and unseen values.
#' * `glance()`: also the `leaves`, the `depth` and the mean risk in training, `error`.
#' @name lode_tree
#' @concept Entscheidungsbaum
#' @concept Entscheidungsregeln
#' @examples
#' fit <- classify_tree(play ~ ., weather_table, prune = "none")
#' plot(fit)
#' tree_rules(fit)
#' table(weather_table$play, predict(fit, weather_table))
NULL

# What the values of features must meet to go left, or `right`, as in "< 2.45" or "in {a, b}".
# `splits` has their `column`, `threshold` and `gap`, and `levels` the codes on that side.
split_test_text <- function(fit, splits, right, levels, most = Inf) {
  text <- character(length(right))
  for (at in split(seq_along(right), splits$column)) {
    j <- splits$column[at[1]]
    labels <- fit$design$levels[[j]]
    threshold <- splits$threshold[at]
    text[at] <- if (is.null(labels)) {
      original <- fit$shown$inputs[[names(fit$design$levels)[j]]]
      paste(ifelse(right[at], ">=", "<"), threshold_text(threshold, splits$gap[at], original))
    } else if (fit$ordered[[j]]) {
      paste(ifelse(right[at], ">", "<="), labels[ceiling(threshold) - 1])
    } else {
      single <- paste("=", labels[vapply(levels[at], `[`, 1L, 1)])
      ifelse(
        lengths(levels[at]) == 1,
        single,
        paste("in", level_set_text(levels[at], labels, most))
      )
    }
  }
  text
}

threshold_text <- function(threshold, gap, original) {
  if (inherits(original, "Date")) {
    return(format(.Date(ceiling(threshold))))
  }
  if (inherits(original, "POSIXct")) {
    return(format(.POSIXct(ceiling(threshold), attr(original, "tzone"))))
  }
  digits <- floor(floor(log10(abs(threshold))) + 2 - log10(gap))
  sprintf("%.*g", as.integer(pmin(pmax(digits, 5), 17)), threshold)
}

# The `feature` and `test` that lead to the nodes `at`; empty for the root.
node_conditions <- function(fit, at = seq_along(fit$nodes$parent), most = Inf) {
  parent <- fit$nodes$parent[at]
  splits <- lapply(fit$nodes[c("column", "threshold", "gap")], `[`, parent)
  test <- split_test_text(fit, splits, at != parent + 1L, fit$nodes$levels[at], most)
  feature <- replace(as.character(names(fit$design$levels))[splits$column], is.na(parent), "")
  list(feature = feature, test = test, text = ifelse(is.na(parent), "root", paste(feature, test)))
}

node_predictions <- function(fit) {
  if (is.null(fit$classes)) fit$nodes$prediction else new_factor(fit$nodes$prediction, fit$classes)
}

# The top of a tree as text, for printing and drawing: its splits of most rows, up to `leaves` ends.
tree_outline <- function(fit, leaves) {
  nodes <- fit$nodes
  inner <- which(!is.na(nodes$column))
  open <- utils::head(inner[order(-nodes$rows[inner])], min(leaves - 1, length(inner)))
  at <- which(is.na(nodes$parent) | nodes$parent %in% open)
  conditions <- node_conditions(fit, at, most = 6)
  number <- function(x) trimws(formatC(x, digits = 4, format = "fg"))
  prediction <- node_predictions(fit)[at]
  new_table(list(
    node = at,
    parent = match(nodes$parent[at], at),
    depth = nodes$depth[at],
    condition = conditions$text,
    test = conditions$test,
    feature = as.character(names(fit$design$levels))[nodes$column[at]],
    open = at %in% open,
    rows = nodes$rows[at],
    prediction = prediction,
    label = if (is.factor(prediction)) as.character(prediction) else number(prediction),
    detail = if (is.factor(prediction) && length(fit$classes) <= 6) {
      apply(matrix(number(fit$counts[at, ]), length(at)), 1, paste, collapse = "/")
    } else if (is.factor(prediction)) {
      sprintf("%.0f%% right", 100 * node_confidence(fit, at))
    } else {
      paste("sd", number(sqrt(nodes$impurity[at])))
    }
  ))
}

node_confidence <- function(fit, at) {
  fit$counts[cbind(at, fit$nodes$prediction[at])] / fit$nodes$weight[at]
}

describe_growth <- function(fit) {
  limits <- fit$limits
  binding <- c(
    if (limits$max_depth < Inf) paste("depth at most", limits$max_depth),
    if (limits$min_split > 2) paste(big(limits$min_split), "rows to split"),
    if (limits$min_leaf > 1) paste(big(limits$min_leaf), "rows in a leaf"),
    if (limits$min_gain > 0) paste("a gain of", short(limits$min_gain))
  )
  measure <- if (fit$criterion == "gain_ratio") "gain ratio" else impurity_names[[fit$criterion]]
  paste0("Split by ", measure, if (length(binding) > 0) ", with ", toString(binding), ".")
}

# What the numbers at a node count, if they are those of the classes.
describe_counts <- function(fit) {
  if (length(fit$classes) %in% 1:6) paste(fit$classes, collapse = "/")
}

#' @rdname lode_tree
#' @export
print.lode_tree <- function(x, ..., n = 41) {
  fit <- current(x)
  outline <- tree_outline(fit, (check_count(n, infinite = TRUE) + 1) / 2)
  say_classifier(fit)
  say(describe_growth(fit), " ", fit$note)
  say(
    count_leaves(sum(is.na(fit$nodes$column))),
    " (*), depth ",
    max(fit$nodes$depth),
    ". Missing and unseen values follow the larger branch.",
    if (!is.null(describe_counts(fit))) paste0(" Counts are ", describe_counts(fit), ".")
  )
  ending <- ifelse(is.na(outline$feature), " *", ifelse(outline$open, "", " ..."))
  table <- new_table(list(
    node = outline$node,
    condition = paste0(strrep("  ", outline$depth), outline$condition),
    rows = outline$rows,
    prediction = paste0(outline$label, ending),
    detail = outline$detail
  ))
  names(table)[5] <- if (is.null(describe_counts(fit))) " " else "counts"
  print_rows(table, total = length(fit$nodes$parent))
  invisible(x)
}

#' @rdname lode_tree
#' @export
as.data.frame.lode_tree <- function(x, ...) tree_node_table(current(x))

tree_node_table <- function(fit) {
  nodes <- fit$nodes
  counts <- if (!is.null(fit$counts)) {
    stats::setNames(matrix_columns(fit$counts), paste0("n_", fit$classes))
  }
  new_table(c(
    list(node = seq_along(nodes$parent)),
    nodes[c("parent", "depth")],
    list(condition = node_conditions(fit)$text),
    nodes[c("rows", "weight")],
    list(prediction = node_predictions(fit)),
    nodes[c("risk", "impurity")],
    list(
      leaf = is.na(nodes$column),
      feature = as.character(names(fit$design$levels))[nodes$column],
      threshold = replace(nodes$threshold, which(fit$ordered[nodes$column]), NA),
      gain = nodes$gain
    ),
    counts
  ))
}

#' @rdname lode_tree
#' @export
glance.lode_tree <- function(x, ...) {
  nodes <- current(x)$nodes
  leaves <- is.na(nodes$column)
  own <- list(
    leaves = sum(leaves),
    depth = max(nodes$depth),
    error = sum(nodes$risk[leaves]) / nodes$weight[1]
  )
  new_table(c(NextMethod(), own))
}

#' @rdname lode_tree
#' @export
tree_rules <- function(fit) {
  fit <- current_tree(fit)
  nodes <- fit$nodes
  text <- node_conditions(fit)$text
  # A test implies those above it of the same kind: the same feature and, if ordered, the same side.
  column <- nodes$column[nodes$parent]
  right <- seq_along(text) != nodes$parent + 1L
  kind <- 2L * column + (right & lengths(nodes$levels) == 0)
  paths <- vector("list", length(text))
  for (i in seq_along(text)[-1]) {
    above <- paths[[nodes$parent[i]]]
    paths[[i]] <- c(above[kind[above] != kind[i]], i)
  }
  leaves <- which(is.na(nodes$column))
  in_words <- function(path) {
    paste(text[path[order(kind[path] %/% 2L, !right[path])]], collapse = " and ")
  }
  conditions <- vapply(paths[leaves], in_words, "")
  new_table(c(
    list(
      node = leaves,
      condition = if (length(text) == 1) "always" else conditions,
      prediction = node_predictions(fit)[leaves],
      rows = nodes$rows[leaves],
      coverage = nodes$weight[leaves] / nodes$weight[1]
    ),
    if (is.null(fit$classes)) {
      list(sd = sqrt(nodes$impurity[leaves]))
    } else {
      list(confidence = node_confidence(fit, leaves))
    }
  ))
}
