#' Decision trees
#'
#' Grows a binary tree by splitting each node where the least impurity is left, and prunes it. A
#' numeric response gives a regression tree, unless `criterion` is set to one for classes.
#'
#' @section Splits:
#' A numeric or ordered feature is cut midway between two adjacent values, and values below the
#' threshold go left. Every such cut is considered, in double precision. Ties go to the earlier
#' feature, then to the lower threshold.
#'
#' A nominal feature is split into two sets of levels. For up to 12 levels in a node, all splits are
#' tried. More are ordered by their mean or their share of a class, and cut in that order. That
#' finds the best split for a regression or two classes, unless `min_leaf` forbids it; for more
#' classes it is a heuristic, tried for each of the eight most frequent. An identifier, with a
#' level for nearly every row, wins every such search and predicts nothing; it gets a warning.
#'
#' `"gain_ratio"` takes each feature's split of most gain. Among those with at least the mean gain,
#' it chooses by the gain divided by the entropy of the sides' sizes.
#'
#' A split is rated on the rows in which its feature is known, and its gain is multiplied by their
#' share. Missing values, and levels that no training row in the node had, follow the larger branch,
#' or the left of two equal ones.
#'
#' @section Pruning:
#' Growth stops at pure nodes and at the limits `max_depth`, `min_split`, `min_leaf` and `min_gain`,
#' none of which binds by default. Then `prune` cuts the tree back. It looks at the *risk* of a
#' node: its errors, their cost beyond that of the best prediction, or its sum of squares.
#'
#' * A number is a complexity, like `cp` in rpart. It keeps the smallest subtree that minimises its
#'   risk, as a share of the root's, plus the complexity times its leaves. rpart's default tree is
#'   `criterion = "gini", min_split = 20, min_leaf = 7, prune = 0.01`.
#' * `"cv"` chooses the complexity by cross-validation, and so grows one more tree for each fold. It
#'   keeps the smallest subtree whose error is within `se_factor` standard errors of the least.
#' * `"holdout"` grows the tree without the `holdout` rows. From the leaves up, a node becomes a
#'   leaf whenever that does not raise the error on these rows.
#' * `"none"` keeps everything.
#'
#' Folds and holdouts are stratified by the response and depend only on the order of the rows, so a
#' tree needs no seed. Give your own for other draws.
#'
#' @section Steps:
#' The trace has the `nodes` of the tree before pruning, the `candidates`, which are the best split
#' of each feature at each node, and the table `pruning`. Its `plot()` draws that tree with the
#' pruned nodes in grey, or with `type = "gains"` the candidates of the first 12 splits.
#'
#' @param formula A formula such as `class ~ .`; see [lode_classifier].
#' @param data A data frame or matrix.
#' @param criterion A string: `"entropy"`, `"gain_ratio"` or `"gini"` for classes, of which there
#'   may be 1,000; `"variance"` for numbers.
#' @param max_depth A whole number or `Inf`: the most splits from the root to a leaf.
#' @param min_split A whole number: the fewest rows that a node needs to be split.
#' @param min_leaf A whole number: the fewest rows on each side of a split.
#' @param prune `"cv"`, `"holdout"`, `"none"`, or a number from 0 to 1.
#' @param ... Must be empty.
#' @param min_gain A number: the least gain of a split, in the units of the criterion; for
#'   `"gain_ratio"`, in bits.
#' @param weights A numeric vector with a weight for each row, the name of such a column, or `NULL`.
#'   Rows of weight 0 are ignored. `min_split` and `min_leaf` count rows, not weight.
#' @param costs A numeric matrix with the cost of predicting the column's class for a row of the
#'   row's class, or `NULL`. Costs decide the predictions and the pruning, but not the splits.
#' @param folds A whole number of folds, or a vector with the fold of each row. With fewer rows than
#'   folds, each row is one.
#' @param se_factor A number: how many standard errors a smaller tree may be worse.
#' @param holdout A share between 0 and 1, or the numbers of the rows to hold out, or a logical
#'   vector that marks them.
#' @param trace `TRUE` or `FALSE`: whether to record the steps for [trace_steps()], for at most
#'   1,000 rows.
#' @return A list of class `lode_tree`; see [lode_tree] for its methods. Its `importance` is each
#'   feature's share of the gain of all splits. Its `pruning` is a data frame. For a complexity or
#'   `"cv"`, that has a row for each subtree, with the least `complexity` at which it is the best,
#'   its `leaves`, its mean risk `error` in training, `cv_error` and `cv_se`, and whether it was
#'   `chosen`. For `"holdout"`, it has the held-out risk of each split `as_leaf` and `as_branch`.
#' @concept Entscheidungsbaum
#' @concept Regressionsbaum
#' @concept Zurückschneiden
#' @concept Prepruning
#' @concept Postpruning
#' @examples
#' fit <- classify_tree(Species ~ ., iris)
#' fit
#' plot(fit)
#' predict(fit, iris[c(1, 51, 101), ], type = "prob")
#'
#' trace_steps(classify_tree(play ~ ., weather_table, max_depth = 2, prune = "none", trace = TRUE))
#' classify_tree(mpg ~ ., mtcars, min_leaf = 5)
#' @export
classify_tree <- function(
  formula,
  data,
  criterion = "entropy",
  max_depth = Inf,
  min_split = 2,
  min_leaf = 1,
  prune = "cv",
  ...,
  min_gain = 0,
  weights = NULL,
  costs = NULL,
  folds = 10,
  se_factor = 0.5,
  holdout = 1 / 3,
  trace = FALSE
) {
  check_dots_empty(...)
  free <- missing(criterion)
  check_choice(criterion, split_criteria)
  training <- as_training(
    formula,
    data,
    weights,
    costs,
    regression = free || criterion == "variance"
  )
  if (free && is.double(training$y)) {
    criterion <- "variance"
  }
  check_tree_response(training$y, training$weights, criterion)
  warn_of_identifiers(training)
  limits <- list(
    max_depth = check_count(max_depth, 0, infinite = TRUE),
    min_split = check_count(min_split),
    min_leaf = check_count(min_leaf),
    min_gain = check_number(min_gain, 0)
  )
  given <- c(folds = !missing(folds), se_factor = !missing(se_factor), holdout = !missing(holdout))
  plan <- plan_pruning(prune, training, folds, check_number(se_factor, 0), holdout, given)
  if (check_flag(trace)) {
    check_traceable(training$rows, 1000, "the number of rows")
  }
  ordered <- vapply(training$x, is.ordered, NA)
  options <- c(
    limits,
    list(
      criterion = match(criterion, split_criteria),
      costs = if (!is.null(costs)) training$costs - apply(training$costs, 1, min),
      pruning = match(plan$method, pruning_methods),
      folds = as.integer(plan$folds),
      least_complexity = if (trace) -1 else plan$complexity %||% -1,
      trace = trace
    )
  )
  columns <- split_columns(training$x, ordered, nlevels(training$y))
  raw <- call_core(
    core_grow_tree,
    columns,
    training$y,
    training$weights,
    options,
    label = "Growing the tree"
  )

  fields <- list(nodes = raw$nodes, criterion = criterion, limits = limits, ordered = ordered)
  if (is.factor(training$y)) {
    fields$nodes$prediction <- as.integer(raw$nodes$prediction)
    fields$counts <- matrix(
      raw$counts,
      ncol = nlevels(training$y),
      byrow = TRUE,
      dimnames = list(NULL, levels(training$y))
    )
  }
  method <- if (criterion == "variance") "regression tree" else "decision tree"
  grown <- new_classifier(fields, "lode_tree", training, method)
  pruning <- decide_pruning(raw, plan)
  fit <- cut_branches(grown, pruning)
  if (trace) {
    fit$trace <- tree_trace(current(grown), raw$trace$candidates, pruning)
  }
  fit
}

check_tree_response <- function(y, weights, criterion) {
  if (is.double(y) && !is.finite(sum(weights) * diff(range(y))^2)) {
    stop_lode("The weighted sum of squares overflows. Scale {.arg weights} or the response down.")
  }
  if (is.factor(y) && criterion == "variance") {
    stop_lode("The criterion \"variance\" needs a numeric response.")
  }
  if (nlevels(y) > 1000) {
    stop_lode(
      c(
        "A tree takes at most 1,000 classes, but the response has {big(nlevels(y))}.",
        i = "Join rare classes, or make the response numeric for a regression tree."
      ),
      class = "lode_error_limit"
    )
  }
}

# The leaf of each row of `new`, a result of as_new_features().
tree_leaves <- function(fit, new) {
  call_core(core_find_leaves, fit$nodes, split_columns(new$x, fit$ordered), new$rows)
}

# nolint start: object_name_linter, object_length_linter.
#' @export
class_shares.lode_tree <- function(object, new) {
  fit <- current(object)
  (fit$counts / fit$nodes$weight)[tree_leaves(fit, new), , drop = FALSE]
}
# nolint end

#' @rdname lode_tree
#' @export
predict.lode_tree <- function(object, newdata, type = "class", ...) {
  check_dots_empty(...)
  fit <- current(object)
  if (check_choice(type, c("class", "leaf", "prob", "risk")) > 2) {
    if (is.null(fit$classes)) {
      stop_lode("A regression tree has no classes. Leave out {.arg type} to predict numbers.")
    }
    return(NextMethod())
  }
  new <- as_new_features(newdata, fit$design)
  values <- tree_leaves(fit, new)
  if (type == "class") {
    values <- fit$nodes$prediction[values]
  }
  if (type == "class" && !is.null(fit$classes)) {
    return(class_factor(values, fit, new))
  }
  stats::setNames(values, new$row_names)
}
