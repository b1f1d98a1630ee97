# The topic weights of pages and zones, and what a session shows of each topic.

# A matrix with a named row for each page, prefix or zone and a named column for each topic. `key`
# is the column of a data frame that has the row names.
as_topic_weights <- function(x, arg, key) {
  if (is.data.frame(x) && key %in% names(x)) {
    rows <- as.character(x[[key]])
    x <- as_points(new_table(as.list(x)[names(x) != key]), arg)
    rownames(x) <- rows
  } else if (is.character(x) || (is.list(x) && !is.data.frame(x))) {
    x <- listed_topics(x, arg)
  }
  x <- as_points(x, arg)
  check_topic_names(rownames(x), arg, paste0("each ", key, " once, in row names or a column"))
  check_topic_names(colnames(x), arg, "each topic once")
  if (min(x) < 0 || max(x) > 1) {
    stop_lode(
      "The weights in {.arg {arg}} must be from 0 to 1, but those of {quoted(row)} are not.",
      row = rownames(x)[rowSums(x < 0 | x > 1) > 0][1]
    )
  }
  rownames(x) <- normal_text(rownames(x))
  x
}

check_topic_names <- function(names, arg, what) {
  if (is.null(names) || anyNA(names) || !all(nzchar(names)) || anyDuplicated(names) > 0) {
    stop_lode("{.arg {arg}} must name {what}.")
  }
}

listed_topics <- function(x, arg) {
  check_topic_names(names(x), arg, "each topic once")
  if (!all(vapply(x, is.character, NA))) {
    stop_lode("As a list, {.arg {arg}} must have a character vector for each topic.")
  }
  listed <- unlist(x, use.names = FALSE)
  rows <- unique(listed)
  weights <- matrix(0, length(rows), length(x), dimnames = list(rows, names(x)))
  weights[cbind(match(listed, rows), rep.int(seq_along(x), lengths(x)))] <- 1
  weights
}

# What the owner says of the site: `topics` and `zones` with the same columns, and `zoned`, the mean
# of the zones of each page. Each may be NULL.
as_site_topics <- function(topics, zones, page_zones) {
  if (is.null(topics) && is.null(page_zones)) {
    stop_lode(c(
      "{.arg topics} is missing.",
      i = "Say what the pages are about, as in {.code list(sport = \"/sport/*\")}."
    ))
  }
  site <- list(
    topics = if (!is.null(topics)) as_topic_weights(topics, "topics", "path"),
    zones = if (!is.null(zones)) as_topic_weights(zones, "zones", "zone")
  )
  site$names <- union(colnames(site$topics), colnames(site$zones))
  for (part in c("topics", "zones")[lengths(site[1:2]) > 0]) {
    wide <- matrix(0, nrow(site[[part]]), length(site$names))
    dimnames(wide) <- list(rownames(site[[part]]), site$names)
    wide[, colnames(site[[part]])] <- site[[part]]
    site[[part]] <- wide
  }
  if (!is.null(page_zones)) {
    check_has_columns(page_zones, c("path", "zone"), "page_zones")
    weights <- site$zones[zone_rows(page_zones, site, "page_zones"), , drop = FALSE]
    pages <- normal_text(as.character(page_zones$path))
    site$zoned <- rowsum(weights, pages, reorder = FALSE) / tabulate(match(pages, unique(pages)))
  }
  site
}

check_has_columns <- function(x, columns, arg) {
  if (!is.data.frame(x) || !all(columns %in% names(x))) {
    stop_lode("{.arg {arg}} must be a data frame with {.code {columns}}.")
  }
}

zone_rows <- function(table, site, arg) {
  rows <- match(normal_text(as.character(table[["zone"]])), rownames(site$zones))
  if (anyNA(rows) || is.null(site$zones)) {
    stop_lode(
      c(
        "{.arg {arg}} has zones without topic weights: {some(quoted(unknown))}.",
        i = "Give each a row in {.arg zones}."
      ),
      unknown = unique(table[["zone"]][is.na(rows)])
    )
  }
  rows
}

# A row of weights for each of the `pages`, and whether the site describes it, as `known`.
page_topics <- function(pages, site) {
  patterns <- as.character(rownames(site$topics))
  rows <- match(pages, patterns)
  starred <- which(endsWith(patterns, "*"))
  prefixes <- sub("[*]$", "", patterns[starred])
  for (size in sort(unique(nchar(prefixes)), decreasing = TRUE)) {
    open <- which(is.na(rows))
    own <- nchar(prefixes) == size
    rows[open] <- starred[own][match(substr(pages[open], 1, size), prefixes[own])]
  }
  open <- is.na(rows)
  rows[open] <- length(patterns) + match(pages[open], rownames(site$zoned))
  weights <- rbind(site$topics, site$zoned, 0)
  known <- !is.na(rows)
  list(weights = weights[replace(rows, !known, nrow(weights)), , drop = FALSE], known = known)
}

mean_topics <- function(offsets, rows, weights, topics) {
  means <- call_core(core_mean_topics, offsets, rows, as.double(weights), topics)
  dim(means) <- c(length(offsets) - 1L, ncol(topics))
  dimnames(means) <- list(NULL, colnames(topics))
  means
}

# The sessions' duration profiles, mixed with their action profiles where they have any.
mix_in_actions <- function(scores, visits, actions, site, share) {
  check_has_columns(actions, "zone", "actions")
  zones <- zone_rows(actions, site, "actions")
  weights <- actions[["weight"]] %||% rep(1, nrow(actions))
  if (!is.numeric(weights) || !all(is.finite(weights) & weights >= 0)) {
    stop_lode("Column {.code weight} of {.arg actions} must have finite numbers of at least 0.")
  }
  sessions <- action_sessions(actions, visits)
  if (anyNA(sessions)) {
    warn_lode(c(
      "Left out {counted(sum(is.na(sessions)), 'action')} without a session.",
      i = "Rows of {.arg actions}: {some(which(is.na(sessions)))}. Are visitors named alike?"
    ))
  }
  kept <- order(replace(sessions, weights == 0, NA), na.last = NA, method = "radix")
  counts <- tabulate(sessions[kept], nrow(scores))
  active <- which(counts > 0)
  acted <- mean_topics(c(0L, cumsum(counts[active])), zones[kept] - 1L, weights[kept], site$zones)
  scores[active, ] <- share * acted + (1 - share) * scores[active, , drop = FALSE]
  scores
}

# An action may follow a session's last request by so many seconds.
action_delay <- 1800

action_sessions <- function(actions, visits) {
  if (all(c("visitor", "time") %in% names(actions)) && !is.null(visits$start)) {
    who <- match(value_labels(actions[["visitor"]]), levels(visits$visitor))
    time <- seconds_column(actions, "time")
    start <- seconds_column(visits, "start")
    sessions <- latest_before(who, time, as.integer(visits$visitor), start)
    return(replace(sessions, which(time > (start + visits$duration)[sessions] + action_delay), NA))
  }
  if (!"session" %in% names(actions)) {
    stop_lode(c(
      "{.arg actions} needs the column {.code session}.",
      i = "If the sessions have times, {.code visitor} and {.code time} will do instead."
    ))
  }
  ids <- value_labels(visits$ids)
  named <- value_labels(actions[["session"]])
  sessions <- match(paste0(actions[["visitor"]], ":", named, recycle0 = TRUE), ids)
  if (all(is.na(sessions))) match(named, ids) else sessions
}

# For each `who` and `time`, the last of the events of that owner up to then; or NA.
latest_before <- function(who, time, owners, times) {
  sorted <- order(c(owners, who), c(times, time), method = "radix")
  asked <- sorted > length(owners)
  last <- cummax(seq_along(sorted) * !asked)[asked]
  found <- integer(length(who))
  found[sorted[asked] - length(owners)] <- c(NA, sorted)[last + 1L]
  replace(found, is.na(who) | owners[found] != who, NA)
}
