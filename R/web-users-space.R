# The space of visitors (see distance-space.R), of kind "users". `x` has the columns of all blocks
# but the paths, which are unit vectors in `offsets`, `items` and `values`.

user_blocks <- c("topics", "change", "trust", "paths", "duration", "sessions", "personal")

# The positive weights of the blocks, by name.
as_block_weights <- function(by) {
  weights <- if (is.character(by)) stats::setNames(rep(1, length(by)), by) else by
  named <- !is.null(names(weights)) && anyDuplicated(names(weights)) == 0
  if (
    !is.numeric(weights) || !named || !all(is.finite(weights) & weights >= 0) || sum(weights) == 0
  ) {
    stop_lode(c(
      "{.arg by} must name parameters once each, or be their named weights: at least 0, not all 0.",
      i = "Write {.code c(\"topics\", \"trust\")} or {.code c(topics = 2, trust = 1)}."
    ))
  }
  lapply(names(weights), check_choice, user_blocks, "by")
  weights[intersect(user_blocks, names(weights)[weights > 0])] + 0
}

user_metric <- function(fit, by, personal, corrected, cut) {
  weights <- as_block_weights(by)
  if (!is.null(personal) && !"personal" %in% names(weights)) {
    stop_lode("{.arg personal} is used only if {.arg by} has \"personal\".")
  }
  if (!is.null(cut) && !"change" %in% names(weights)) {
    stop_lode("{.arg cut} is used only if {.arg by} has \"change\".")
  }
  list(
    name = "users",
    by = weights,
    topics = fit$site$names,
    corrected = check_flag(corrected),
    cut = if ("change" %in% names(weights)) interest_cut(fit, cut)
  )
}

interest_cut <- function(fit, cut) {
  history <- fit$history
  if (fit$clock == "none") {
    stop_lode("The change of interest needs sessions with the column {.code time}.")
  }
  if (is.null(cut)) {
    return((min(history$time) + max(history$time + history$duration)) / 2)
  }
  if (length(cut) != 1 || session_clock(list(start = cut)) != fit$clock || is.character(cut)) {
    stop_lode("{.arg cut} must be one time, of the kind that the sessions have.")
  }
  seconds_column(list(cut = cut), "cut")
}

user_interests <- function(fit, metric) if (metric$corrected) fit$corrected else fit$profiles

interest_change <- function(fit, cut) {
  history <- fit$history
  mean_of <- function(period) {
    owner_means(history$scores, history$who * period, length(fit$visitors))
  }
  mean_of(history$time > cut) - mean_of(history$time <= cut)
}

# The rows of `personal` for these visitors, as a Gower space: a new one, or `like` an earlier one.
personal_space <- function(personal, visitors, like) {
  check_has_columns(personal, "visitor", "personal")
  names <- named_visitors(personal, visitors, "personal")
  if (anyDuplicated(names) > 0) {
    stop_lode("{.arg personal} has a visitor twice, in row {anyDuplicated(names)}.")
  }
  fields <- as_columns(new_table(as.list(personal)[names(personal) != "visitor"]), "personal")
  fields <- new_table(lapply(fields, `[`, match(visitors, names)))
  if (is.null(like)) {
    as_space(fields, "gower", "personal")
  } else {
    as_new_space(fields, list(kind = "mixed", metric = like), "personal")
  }
}

# A `metric` that lacks the `scales` of the columns learns them from these visitors.
user_space <- function(fit, metric, personal) {
  count <- length(fit$visitors)
  dense <- setdiff(names(metric$by), "paths")
  own <- if ("personal" %in% dense) personal_space(personal, fit$visitors, metric$personal)
  blocks <- lapply(stats::setNames(nm = dense), function(block) {
    values <- switch(
      block,
      topics = user_interests(fit, metric),
      change = interest_change(fit, metric$cut),
      personal = own$x,
      fit[[block]]
    )
    unname(as.matrix(values)) + 0
  })
  if (is.null(metric$scales)) {
    metric$scales <- as.double(unlist(Map(block_scales, dense, blocks, list(own))))
    metric$widths <- vapply(blocks, ncol, 1L)
    metric$weights <- metric$by[dense]
    metric$path_weight <- sum(metric$by[names(metric$by) == "paths"])
    metric$personal <- own$metric
  }
  space <- list(kind = "users", size = count, labels = fit$visitors, metric = metric)
  space$x <- matrix(as.double(unlist(blocks, use.names = FALSE)), count)
  paths <- if (metric$path_weight > 0) {
    visitor_paths(fit)
  } else {
    list(
      offsets = integer(count + 1),
      items = integer(),
      values = numeric(),
      subpaths = character()
    )
  }
  c(space, paths, list(universe = length(paths$subpaths)))
}

block_scales <- function(block, values, personal) {
  if (all(is.na(values))) {
    stop_lode(c(
      "{.arg by} has {quoted(block)}, but no visitor has a value for that.",
      i = switch(
        block,
        trust = "Trust comes from {.fn add_feedback}.",
        change = "It needs visitors with sessions both up to {.arg cut} and after it.",
        duration = "It needs sessions with times or dwell times."
      )
    ))
  }
  switch(
    block,
    topics = ,
    trust = rep(1, ncol(values)),
    change = rep(0.5, ncol(values)),
    personal = personal$metric$scales,
    1 / max(diff(range(values, na.rm = TRUE)), .Machine$double.xmin)
  )
}

visitor_paths <- function(fit) {
  views <- fit$views
  dwell <- if (!is.null(views$dwell)) replace(views$dwell, is.na(views$dwell), 0)
  owners <- structure(fit$history$who, levels = fit$visitors, class = "factor")
  found <- subpath_vectors(views, 2, dwell, owners)
  c(unit_weighted_rows(found), list(subpaths = make.unique(subpath_labels(found, views))))
}

# Sparse rows scaled to length 1. Those of length 0 stay so.
unit_weighted_rows <- function(rows) {
  sizes <- diff(rows$offsets)
  squares <- mean_topics(rows$offsets, seq_along(rows$items) - 1L, NULL, matrix(rows$values^2))
  lengths <- pmax(sqrt(c(squares) * sizes), .Machine$double.xmin)
  list(offsets = rows$offsets, items = rows$items, values = rows$values / rep.int(lengths, sizes))
}

# Sparse rows from entries in any order. `rows` and `items` count from 1.
as_weighted_rows <- function(rows, items, values, count) {
  sorted <- order(rows, items, method = "radix")
  list(
    offsets = c(0L, cumsum(tabulate(rows, count))),
    items = items[sorted] - 1L,
    values = as.double(values[sorted])
  )
}

entry_rows <- function(offsets) rep.int(seq_len(length(offsets) - 1L), diff(offsets))

user_space_rows <- function(space, rows) {
  sizes <- space$offsets[rows + 1L] - space$offsets[rows]
  entries <- sequence(sizes, space$offsets[rows] + 1L)
  space$x <- space$x[rows, , drop = FALSE]
  space$offsets <- c(0L, cumsum(sizes))
  space$items <- space$items[entries]
  space$values <- space$values[entries]
  space
}

# The same visitors over other `subpaths`. Those left out add nothing to a cosine with any vector
# over the new ones, so entries may go; a last sub-path of value 0 marks who has paths at all.
with_subpaths <- function(space, subpaths) {
  items <- match(space$subpaths, subpaths)[space$items + 1L]
  kept <- !is.na(items)
  walkers <- which(diff(space$offsets) > 0)
  space[c("offsets", "items", "values")] <- as_weighted_rows(
    c(entry_rows(space$offsets)[kept], walkers),
    c(items[kept], rep(length(subpaths) + 1L, length(walkers))),
    c(space$values[kept], numeric(length(walkers))),
    space$size
  )
  space$subpaths <- subpaths
  space$universe <- length(subpaths) + 1L
  space
}

# The visitors who have any of the blocks.
comparable_users <- function(space) which(rowSums(!is.na(space$x)) > 0 | diff(space$offsets) > 0)
