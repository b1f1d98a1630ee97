# A cluster as a conjunction of conditions. A condition is a list with its `column`, and either the
# `codes` of the levels that meet it, or a `bound` and whether values must lie `below` it.

describe_by_conjunctions <- function(x, groups, most) {
  columns <- described_columns(x)
  given <- if (is.data.frame(x)) x
  rows <- length(groups$codes)
  members <- split_by_group(seq_len(rows), groups)
  background <- spread_rows(rows, 25000)
  found <- lapply(which(groups$real), function(group) {
    own <- members[[group]]
    inside <- own[spread_rows(length(own), 5000)]
    outside <- if (rows - length(own) <= 20000) {
      which(groups$codes != group)
    } else {
      background[groups$codes[background] != group]
    }
    sizes <- c(length(inside), length(outside))
    weights <- c(length(own), rows - length(own)) / pmax(sizes, 1)
    sample <- some_rows(columns, c(inside, outside))
    conditions <- find_conjunction(sample, rep(c(TRUE, FALSE), sizes), weights, most)
    met <- rows_meeting(conditions, columns, rows)
    list(
      text = conjunction_text(conditions, columns, given),
      rows = length(met),
      right = sum(groups$codes[met] == group)
    )
  })
  met <- vapply(found, `[[`, 1L, "rows")
  right <- vapply(found, `[[`, 1L, "right")
  list(
    table = new_table(list(
      cluster = groups$ids[groups$real],
      condition = vapply(found, `[[`, "", "text"),
      rows = met,
      precision = right / met,
      recall = right / groups$sizes[groups$real]
    ))
  )
}

rows_meeting <- function(conditions, columns, rows) {
  met <- seq_len(rows)
  for (condition in conditions) {
    x <- .subset(columns[[condition$column]], met)
    met <- met[which(
      if (is.null(condition$bound)) {
        x %in% condition$codes
      } else {
        (x < condition$bound) == condition$below
      }
    )]
  }
  met
}

# `weights` are what a `member` and another row stand for.
find_conjunction <- function(columns, member, weights, most) {
  wanted <- weights[1] * sum(member)
  # The F-measure of a choice of rows, from the numbers of its members and of all its rows.
  quality <- function(hits, rows) {
    2 * weights[1] * hits / (wanted + weights[1] * hits + weights[2] * (rows - hits))
  }
  conditions <- list()
  reached <- quality(sum(member), length(member))
  while (length(conditions) < most) {
    met <- rows_meeting(conditions, columns, length(member))
    options <- lapply(some_rows(columns, met), best_condition, member[met], quality)
    scores <- vapply(options, `[[`, 1, "score")
    best <- which.max(scores)
    if (scores[best] <= reached + 1e-12) {
      break
    }
    reached <- scores[best]
    added <- c(options[[best]], list(column = unname(best)))
    # It is stricter than any earlier condition on the same side of its column.
    same <- function(old) old$column == added$column && identical(old$below, added$below)
    conditions <- c(Filter(Negate(same), conditions), list(added))
  }
  conditions
}

best_condition <- function(x, member, quality) {
  if (is.factor(x)) {
    sizes <- tabulate(x, nlevels(x))
    hits <- tabulate(x[member], nlevels(x))
    # The best set of levels is among those that take the purest first.
    ranked <- order(-hits / sizes, na.last = NA)
    scores <- c(0, quality(cumsum(hits[ranked]), cumsum(sizes[ranked])))
    return(list(score = max(scores), codes = sort(ranked[seq_len(which.max(scores) - 1)])))
  }
  ranked <- order(x, na.last = NA)
  x <- x[ranked]
  hits <- cumsum(member[ranked])
  last <- length(x)
  cuts <- which(x[-1] != x[-last])
  if (length(cuts) == 0) {
    return(list(score = 0))
  }
  scores <- c(quality(hits[cuts], cuts), quality(hits[last] - hits[cuts], last - cuts))
  best <- which.max(scores)
  cut <- cuts[(best - 1) %% length(cuts) + 1]
  list(
    score = scores[best],
    bound = round_between(x[cut], x[cut + 1]),
    below = best <= length(cuts)
  )
}

# A number with few digits that is above `low` and not above `high`.
round_between <- function(low, high) {
  rounded <- as.double(sprintf("%.*g", 1:17, (low + high) / 2))
  c(rounded[rounded > low & rounded < high], high)[1]
}

# `given` is the data frame that the `columns` came from, or NULL.
conjunction_text <- function(conditions, columns, given) {
  if (length(conditions) == 0) {
    return("TRUE")
  }
  column <- vapply(conditions, `[[`, 1L, "column")
  below <- vapply(conditions, function(condition) isTRUE(condition$below), NA)
  parts <- vapply(
    conditions[order(match(column, column), below)],
    conjunct_text,
    "",
    columns,
    given
  )
  paste(parts, collapse = " & ")
}

conjunct_text <- function(condition, columns, given) {
  name <- deparse(as.name(names(columns)[condition$column]), backtick = TRUE)
  if (is.null(condition$bound)) {
    levels <- quoted(levels(columns[[condition$column]])[condition$codes])
    return(
      if (length(levels) == 1) {
        paste(name, "==", levels)
      } else {
        paste0(name, " %in% c(", toString(levels), ")")
      }
    )
  }
  own <- given[[names(columns)[condition$column]]]
  paste(name, if (condition$below) "<" else ">=", bound_code(condition$bound, own))
}

# R code for a bound on `column`. Dates and times are written out, if rounding the bound up to a
# whole day or second passes no value.
bound_code <- function(bound, column) {
  if (inherits(column, c("Date", "POSIXct")) && all(unclass(column) %% 1 == 0, na.rm = TRUE)) {
    if (inherits(column, "Date")) {
      return(format(.Date(ceiling(bound)), 'as.Date("%Y-%m-%d")'))
    }
    zone <- attr(column, "tzone")[1] %||% ""
    texts <- format(.POSIXct(ceiling(bound) + c(0, -3600, 3600), zone), "%Y-%m-%d %H:%M:%S")
    # When the clocks go back, one text stands for two times.
    if (anyDuplicated(texts) == 0) {
      return(paste0('as.POSIXct("', texts[1], '", "', zone, '")'))
    }
  }
  digits <- sprintf("%.*g", 15:17, bound)
  number <- c(digits[as.double(digits) == bound], digits)[1]
  if (inherits(column, "difftime")) paste0("as.difftime(", number, ', units = "days")') else number
}

plot_conjunctions <- function(table, ...) {
  check_dots_empty(...)
  shown <- utils::head(table, 20)
  text <- gsub(
    " & ",
    if (nrow(shown) <= 6) " &\n" else " & ",
    clip_text(shown$condition, 90),
    fixed = TRUE
  )
  text <- paste0(shown$cluster, ": ", text)
  bars <- new_table(list(
    text = factor(c(text, text), rev(text)),
    measure = rep(c("precision", "recall"), each = nrow(shown)),
    share = c(shown$precision, shown$recall)
  ))
  start_plot(bars, ggplot2::aes(.data$share, .data$text, fill = .data$measure)) +
    ggplot2::geom_col(position = ggplot2::position_dodge2(reverse = TRUE), width = 0.6) +
    ggplot2::scale_fill_manual(NULL, values = unname(palette_lode[c("blue", "orange")])) +
    ggplot2::expand_limits(x = 1) +
    ggplot2::theme(legend.position = "bottom", panel.grid.major.y = ggplot2::element_blank()) +
    ggplot2::labs(
      title = "How well the conjunctions match their clusters",
      x = NULL,
      y = NULL,
      caption = if (nrow(table) > 20) paste("Showing 20 of", big(nrow(table)), "clusters.")
    )
}
