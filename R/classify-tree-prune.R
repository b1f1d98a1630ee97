# Which branches of a tree to keep.

# The order of the glue's enum.
pruning_methods <- c("cv", "holdout", "none", "complexity")

# The `method` with what it needs. `given` tells which of the last three the user has set.
plan_pruning <- function(prune, training, folds, se_factor, holdout, given) {
  if (!is.numeric(prune) && !isTRUE(prune %in% pruning_methods[1:3])) {
    stop_lode(
      "{.arg prune} must be \"cv\", \"holdout\", \"none\" or a complexity, not {describe(prune)}."
    )
  }
  method <- if (is.numeric(prune)) "complexity" else as.character(prune)
  needs <- c(folds = "cv", se_factor = "cv", holdout = "holdout")
  idle <- needs[given & needs != method]
  if (length(idle) > 0) {
    stop_lode("{.arg {names(idle)[1]}} needs {.code prune = \"{idle[1]}\"}.")
  }
  switch(
    method,
    none = list(method = method),
    complexity = list(method = method, complexity = check_number(prune, 0, 1)),
    cv = list(method = method, folds = pruning_folds(folds, training), se_factor = se_factor),
    holdout = list(method = method, folds = 2L - pruning_holdout(holdout, training))
  )
}

# The rows that have weight, by response, and within equal responses well mixed without chance.
stratified_rows <- function(training) {
  rows <- order(unclass(training$y), (seq_len(training$rows) * 0.6180339887498949) %% 1)
  if (is.null(training$weights)) rows else rows[training$weights[rows] > 0]
}

pruning_folds <- function(folds, training) {
  if (length(folds) == 1) {
    rows <- stratified_rows(training)
    dealt <- rep_len(seq_len(check_count(folds, 2)), length(rows))
    return(replace(rep(1L, training$rows), rows, dealt))
  }
  codes <- as_labels(folds, training$rows, "folds")$codes
  if (max(codes) < 2) {
    stop_lode("{.arg folds} must have at least two different folds.")
  }
  codes
}

# Whether each row is held out.
pruning_holdout <- function(holdout, training) {
  held <- logical(training$rows)
  if (is.logical(holdout) && length(holdout) == training$rows && !anyNA(holdout)) {
    held <- holdout
  } else if (is.numeric(holdout) && isTRUE(holdout > 0 & holdout < 1)) {
    rows <- stratified_rows(training)
    held[rows] <- diff(floor(seq(0, length(rows)) * holdout + 0.5)) > 0
  } else if (is.numeric(holdout) && all(holdout %in% seq_along(held))) {
    held[holdout] <- TRUE
  } else {
    stop_lode(
      "{.arg holdout} must be a share between 0 and 1, row numbers, or TRUE or FALSE for each row."
    )
  }
  if (sum(held) %in% c(0, training$rows)) {
    stop_lode("{.arg holdout} must take some of the {training$rows} rows, but not all.")
  }
  held
}

# Which nodes stay `split`, with the `table` of the evidence and a `note` for print().
decide_pruning <- function(raw, plan) {
  inner <- !is.na(raw$nodes$column)
  switch(
    plan$method,
    none = list(split = inner, note = "Not pruned."),
    complexity = prune_at_complexity(raw$path, plan$complexity, raw$nodes$weight[1]),
    cv = prune_by_folds(raw, plan),
    holdout = list(
      split = raw$stays == 1L,
      table = new_table(lapply(
        list(
          node = seq_along(inner),
          as_leaf = raw$as_leaf,
          as_branch = raw$as_branch,
          pruned = raw$stays == 0L
        ),
        `[`,
        rev(which(inner))
      )),
      note = paste0(
        "Pruned from ",
        count_leaves(sum(!inner)),
        " on ",
        counted(sum(plan$folds == 1L), "held-out row"),
        "."
      )
    )
  )
}

count_leaves <- function(n) paste(big(n), if (n == 1) "leaf" else "leaves")

prune_at_complexity <- function(path, complexity, weight, validation = NULL) {
  bar <- complexity * (1 + 1e-12)
  chosen <- seq_along(path$leaves) == which.max(path$complexity <= bar)
  subtrees <- list(complexity = path$complexity, leaves = path$leaves, error = path$risk / weight)
  list(
    split = path$collapse > bar,
    table = new_table(c(subtrees, validation, list(chosen = chosen))),
    note = paste0("Pruned at complexity ", short(complexity), ".")
  )
}

prune_by_folds <- function(raw, plan) {
  weight <- raw$nodes$weight[1]
  if (is.null(raw$loss)) {
    return(prune_at_complexity(raw$path, 0, weight))
  }
  error <- raw$loss / weight
  se <- sqrt(pmax(raw$squares / weight - error^2, 0) / raw$nodes$rows[1])
  least <- which.min(error)
  bar <- error[least] + if (is.finite(se[least])) plan$se_factor * se[least] else 0
  chosen <- which.max(error <= bar + 1e-12 * error[1])
  validation <- list(cv_error = error, cv_se = se)
  pruning <- prune_at_complexity(raw$path, raw$path$complexity[chosen], weight, validation)
  pruning$note <- paste0(
    "Pruned from ",
    count_leaves(sum(is.na(raw$nodes$column))),
    " by ",
    max(plan$folds),
    "-fold cross-validation, with an error of ",
    short(error[chosen]),
    "."
  )
  pruning
}

# Whether each node is left when only those marked as `split` keep their children.
surviving_nodes <- function(nodes, split) {
  kept <- c(TRUE, split[nodes$parent[-1]])
  # Each round doubles how far up a cut is seen.
  above <- c(1L, nodes$parent[-1])
  while (any(above > 1L)) {
    kept <- kept & kept[above]
    above <- above[above]
  }
  kept
}

cut_branches <- function(fit, pruning) {
  nodes <- fit$nodes
  cut <- !pruning$split & !is.na(nodes$column)
  if (any(cut)) {
    kept <- surviving_nodes(nodes, pruning$split)
    for (field in c("column", "threshold", "gap", "gain")) {
      nodes[[field]][cut] <- NA
    }
    nodes$parent <- cumsum(kept)[nodes$parent]
    fit$nodes <- nodes <- lapply(nodes, `[`, kept)
    fit$counts <- fit$counts[kept, , drop = FALSE]
  }
  features <- names(fit$design$levels)
  gains <- vapply(split(nodes$gain * nodes$weight, new_factor(nodes$column, features)), sum, 1)
  fit$importance <- if (sum(gains) > 0) gains / sum(gains) else gains
  fit$pruning <- pruning$table
  fit$note <- pruning$note
  fit
}

#' Prune a tree further
#'
#' Cuts a tree back by cost-complexity pruning, as described in [classify_tree()], without growing
#' it again.
#'
#' @param fit A result of [classify_tree()].
#' @param complexity A number from 0 to 1: the price of a leaf, as a share of the root's risk.
#' @param leaves A whole number, in place of `complexity`: the most leaves to keep. Not every number
#'   is that of a best subtree, so there may be fewer.
#' @return A tree, without the trace of `fit`.
#' @concept Zurückschneiden
#' @concept Postpruning
#' @examples
#' full <- classify_tree(Species ~ ., iris, prune = "none")
#' prune_tree(full, complexity = 0.02)
#' prune_tree(full, leaves = 2)
#' @export
prune_tree <- function(fit, complexity = NULL, leaves = NULL) {
  nodes <- current_tree(fit)$nodes
  if (is.null(complexity) == is.null(leaves)) {
    stop_lode("Give either {.arg complexity} or {.arg leaves}.")
  }
  path <- call_core(core_pruning_path, nodes)
  complexity <- if (is.null(leaves)) {
    check_number(complexity, 0, 1)
  } else {
    min(path$complexity[path$leaves <= check_count(leaves)])
  }
  fit$trace <- NULL
  cut_branches(fit, prune_at_complexity(path, complexity, nodes$weight[1]))
}

current_tree <- function(fit) {
  if (missing(fit) || !inherits(fit, "lode_tree")) {
    stop_lode("{.arg fit} must be a result of {.fn classify_tree}.")
  }
  current(fit)
}
