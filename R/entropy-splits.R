#' All binary splits, and their entropy
#'
#' `find_splits()` rates every way to divide the rows in two by one column, as a decision tree does
#' at its root. `split_entropy()` rates thresholds of your choice.
#'
#' The entropy of a split is \eqn{(n_1 H_1 + n_2 H_2) / n}, the class entropy of both sides in bits,
#' weighted by their size. Its gain is the entropy before, less that.
#'
#' A numeric or ordered column has a candidate for each distinct `value`: rows up to it go left.
#' Its `threshold` lies midway to the next value; the largest has none, and splits nothing off. A
#' nominal column has a candidate for each division of its levels into two sets. Of more than 12
#' levels, only the split that [classify_tree()] would take is listed.
#'
#' Rows in which a column is missing are left out of its splits, and the gain is multiplied by the
#' share of the others. Of equal splits, the best is that of the earlier column and lower value.
#'
#' @param x A data frame, matrix or vector; for `split_entropy()`, a numeric vector; for the
#'   methods, a result of `find_splits()`.
#' @inheritParams entropy
#' @param criterion A string: `"entropy"`, or `"gini"` for the Gini index
#'   \eqn{1 - \sum p^2}{1 - sum p^2}.
#' @param threshold A numeric vector. Values at or below a threshold go left; a side may be empty.
#' @param object A result of `find_splits()`.
#' @param ... Must be empty.
#' @return `split_entropy()` returns a number for each threshold. `find_splits()` returns a list of
#'   class `lode_splits`:
#' * `as.data.frame()` has a row for each candidate: its `column`, `value` and `threshold`, or the
#'   `levels` on the left; the numbers of rows `left` and `right`; its `entropy` or `gini`, its
#'   `gain`, and whether it is the `best` of its column.
#' * `summary()` has the best of each column, the best of all first, with the number of
#'   `candidates`.
#' * `plot()` draws the candidates of the 12 best columns.
#' @concept Entropie des Splits
#' @concept Informationsgewinn
#' @concept Gini-Index
#' @examples
#' split_entropy(1:5, c("a", "a", "a", "b", "b"), threshold = c(0, 2.5, 3.5))
#' splits <- find_splits(iris, "Species")
#' splits
#' plot(splits)
#' as.data.frame(find_splits(weather_table, "play"))
#' @export
find_splits <- function(x, class, criterion = "entropy") {
  check_choice(criterion, c("entropy", "gini"))
  rows <- classed_columns(x, class)
  features <- Map(as_feature, rows$x, names(rows$x), "x")
  raw <- list_splits(features, rows$y, criterion)
  sizes <- vapply(raw, function(column) length(column$gain), 1L)
  joined <- function(field) unlist(lapply(raw, `[[`, field))
  nominal <- rep(vapply(features, is.factor, NA, USE.NAMES = FALSE), sizes)
  best <- joined("best")
  table <- list(
    column = rep(make.unique(names(features)), sizes),
    value = replace(joined("value"), nominal, NA),
    threshold = replace(joined("threshold"), nominal, NA),
    levels = unlist(Map(left_level_text, raw, features)),
    left = joined("left"),
    right = joined("right"),
    impurity = joined("impurity"),
    gain = joined("gain"),
    best = replace(logical(sum(sizes)), (cumsum(sizes) - sizes + best)[best > 0], TRUE)
  )
  names(table)[7] <- criterion
  counts <- tabulate(rows$y)
  before <- if (criterion == "gini") 1 - sum(proportions(counts)^2) else entropy_of_counts(counts)
  new_result(
    list(splits = new_table(table), criterion = criterion, before = before, rows = length(rows$y)),
    "lode_splits"
  )
}

#' @rdname find_splits
#' @export
split_entropy <- function(x, class, threshold) {
  rows <- classed_columns(x, class)
  if (!is.numeric(x) || length(rows$x) > 1 || all(is.na(x))) {
    stop_lode("{.arg x} must be a numeric vector with at least one value.")
  }
  if (missing(threshold) || !is.numeric(threshold) || anyNA(threshold)) {
    stop_lode("{.arg threshold} must be one or more numbers.")
  }
  splits <- list_splits(list(as.double(x)), rows$y, "entropy")[[1]]
  # An empty left side leaves what the last candidate, with its empty right side, leaves.
  c(utils::tail(splits$impurity, 1), splits$impurity)[findInterval(threshold, splits$value) + 1]
}

# The order of the core's enum.
split_criteria <- c("entropy", "gain_ratio", "gini", "variance")

list_splits <- function(features, y, criterion) {
  columns <- split_columns(features, lapply(features, is.ordered), nlevels(y))
  call_core(core_list_splits, columns, y, match(criterion, split_criteria))
}

# Features as the core splits them: an ordered factor by its codes, as if they were numbers.
split_columns <- function(features, ordered, classes = 0) {
  ordered <- as.logical(ordered)
  features[ordered] <- lapply(features[ordered], function(x) as.double(unclass(x)))
  check_tally_size(max(0, lengths(lapply(features, levels))), classes, "levels of a column")
  features
}

check_tally_size <- function(groups, classes, unit) {
  if (as.double(groups) * classes > 2e8) {
    stop_lode(
      c(
        "{big(groups)} {unit} times {big(classes)} classes is over the limit of 200 million.",
        i = "Leave out columns that only identify rows, or join rare classes."
      ),
      class = "lode_error_limit"
    )
  }
}

level_set_text <- function(codes, levels, most = Inf) {
  vapply(codes, function(own) paste0("{", some(levels[own], most), "}"), "", USE.NAMES = FALSE)
}

left_level_text <- function(raw, feature) {
  if (is.ordered(feature)) {
    sprintf("<= %s", levels(feature)[raw$value])
  } else if (is.factor(feature)) {
    level_set_text(split(raw$levels, rep(seq_along(raw$gain), raw$level_counts)), levels(feature))
  } else {
    rep(NA_character_, length(raw$gain))
  }
}

#' @rdname find_splits
#' @export
as.data.frame.lode_splits <- function(x, ...) current(x)$splits

#' @rdname find_splits
#' @export
summary.lode_splits <- function(object, ...) {
  check_dots_empty(...)
  splits <- current(object)$splits
  best <- splits[splits$best, names(splits) != "best"]
  best$candidates <- tabulate(match(splits$column, best$column), nrow(best))
  best <- best[order(-round(best$gain, 11)), ]
  rownames(best) <- NULL
  best
}

impurity_names <- c(
  entropy = "entropy",
  gain_ratio = "entropy",
  gini = "Gini index",
  variance = "variance"
)

#' @export
print.lode_splits <- function(x, ..., n = 20) {
  found <- current(x)
  say(
    counted(nrow(found$splits), "candidate split"),
    " of ",
    counted(found$rows, "row"),
    ", whose ",
    impurity_names[[found$criterion]],
    " is ",
    short(found$before),
    "."
  )
  best <- summary(x)
  if (nrow(best) == 0) {
    say("No column has two values.")
    return(invisible(x))
  }
  say("The best of each column; rows up to the value, or with the levels, go left:")
  numeric <- is.na(best$levels)
  best$levels <- ifelse(numeric, "", clip_text(replace(best$levels, numeric, "")))
  empty <- c(if (all(numeric)) "levels", if (!any(numeric)) c("value", "threshold"))
  print_rows(best[setdiff(names(best), empty)], check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @rdname find_splits
#' @export
plot.lode_splits <- function(x, ...) {
  check_dots_empty(...)
  found <- current(x)
  ranked <- summary(x)$column
  if (length(ranked) == 0) {
    stop_lode("There is no split to draw, since no column has two values.")
  }
  splits <- found$splits[found$splits$column %in% utils::head(ranked, 12), ]
  splits$column <- factor(splits$column, unique(splits$column))
  splits$impurity <- splits[[found$criterion]]
  members <- split(seq_len(nrow(splits)), splits$column)
  shown <- unlist(lapply(members, function(rows) rows[spread_rows(length(rows), 1000)]))
  nominal <- is.na(splits$value)
  splits$value[nominal] <- sequence(lengths(members))[nominal]
  splits <- splits[sort(union(shown, which(splits$best))), ]
  best <- splits[splits$best, ]
  best$label <- ifelse(is.na(best$levels), paste("<=", signif(best$value, 6)), best$levels)
  best$label <- clip_text(best$label, 25)

  start_plot(splits, ggplot2::aes(.data$value, .data$impurity)) +
    ggplot2::geom_hline(yintercept = found$before, linetype = "dashed", colour = "grey50") +
    ggplot2::geom_step(data = splits[is.na(splits$levels), ], colour = palette_lode[["sky"]]) +
    geom_rows(10 * nrow(splits), colour = palette_lode[["blue"]]) +
    ggplot2::geom_point(data = best, colour = palette_lode[["red"]], size = 2.5) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label),
      best,
      vjust = 1.8,
      hjust = "inward",
      size = 3
    ) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0.2, 0.05))) +
    (if (all(nominal)) ggplot2::scale_x_continuous(breaks = whole_breaks)) +
    ggplot2::facet_wrap("column", scales = "free_x") +
    ggplot2::theme(panel.spacing = ggplot2::unit(1.2, "lines")) +
    ggplot2::labs(
      x = if (any(nominal)) {
        "largest value on the left, or number of the split of levels"
      } else {
        "largest value on the left"
      },
      y = paste(impurity_names[[found$criterion]], "of the split"),
      title = "All binary splits",
      subtitle = "Red is the best of its column; the dashed line is no split",
      caption = if (nrow(splits) < nrow(found$splits)) {
        paste("Showing", big(nrow(splits)), "of", big(nrow(found$splits)), "splits.")
      }
    )
}
