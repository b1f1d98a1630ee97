# The methods of cluster_sessions() that turn sessions into vectors. Each returns the fields of its
# result, with the `title` and `conventions` to print.

cluster_path_vectors <- function(visits, k, settings) {
  space <- angle_vectors(visits, settings)
  timed <- which(!space$zero)
  check_enough_sessions(length(timed), k)
  check_session_cells(k, space$universe, 1e8, "clusters", "Lower {.arg k} or {.arg max_length}.")
  starts <- settings$starts %||% max(2, min(10, floor(2e7 / length(space$items))))
  options <- list(
    k = k,
    starts = check_count(starts, max = 1e6),
    max_iter = check_count(settings$max_iter, arg = "max_iter"),
    seed = draw_seed()
  )
  raw <- call_core(
    core_path_means,
    if (any(space$zero)) space_rows(space, timed) else space,
    options,
    label = "k-means",
    on_limit = function(distinct) check_enough_sessions(as.integer(distinct), k)
  )
  if (!raw$converged) {
    warn_lode(c(
      "k-means did not converge in {counted(options$max_iter, 'round')}.",
      i = "Raise {.arg max_iter}."
    ))
  }
  subpaths <- subpath_labels(space$subpaths, visits)
  list(
    cluster = replace(integer(space$size), timed, raw$cluster),
    centers = matrix(raw$centers, k, dimnames = list(seq_len(k), subpaths)),
    cost = raw$cost,
    title = "Path feature space",
    conventions = paste0(
      "k-means from ",
      counted(starts, "start"),
      " on unit vectors of the ",
      if (settings$value == "dwell") "seconds on " else "counts of ",
      counted(length(subpaths), "sub-path"),
      " of up to ",
      counted(settings$max_length, "page"),
      "; sum of squares ",
      short(raw$cost),
      "."
    )
  )
}

predict_path_vectors <- function(fit, visits) {
  space <- angle_vectors(visits, fit$settings)
  unknown <- ncol(fit$centers) + 1L
  places <- match(subpath_labels(space$subpaths, visits), colnames(fit$centers), unknown)
  space$items <- places[space$items + 1L] - 1L
  space$universe <- unknown
  replace(call_core(core_nearest_path_mean, space, fit$centers), space$zero, 0L)
}

check_session_cells <- function(rows, columns, most, unit, advice) {
  if (as.double(rows) * columns > most) {
    stop_lode(
      c(
        "{big(rows)} {unit} times {big(columns)} features are more than the limit of {big(most)}.",
        i = advice
      ),
      class = "lode_error_limit"
    )
  }
}

# A matrix with a row for each session. It has the `columns` that are named, or else all that occur.
section_matrix <- function(visits, settings, columns = NULL) {
  features <- settings$features %||% "categories"
  if (check_choice(features, c("categories", "transitions", "resources")) == 3) {
    return(resource_matrix(visits, settings, columns))
  }
  span <- if (features == "transitions") 2 else 1
  found <- subpath_vectors(visits, span, subpath_dwell(visits, settings$value %||% "count"))
  labels <- replace(subpath_labels(found, visits), found$lengths != span, NA)
  columns <- columns %||% labels[!is.na(labels)]
  if (length(columns) == 0) {
    stop_lode("No session has two pages, so there are no transitions.")
  }
  n <- length(visits$ids)
  advice <- "Use fewer sections (see {.arg level}), or {.code method = \"path\"}, which is sparse."
  check_session_cells(n, length(columns), 2e8, "sessions", advice)
  owner <- rep.int(seq_len(n), diff(found$offsets))
  values <- found$values * !is.na(labels)[found$items + 1L]
  if (check_flag(settings$normalize, "normalize")) {
    totals <- as.vector(rowsum(values, owner, reorder = FALSE))
    values <- values / replace(totals, totals == 0, 1)[owner]
  }
  cells <- owner + as.double(n) * (match(labels, columns)[found$items + 1L] - 1)
  x <- matrix(0, n, length(columns), dimnames = list(NULL, columns))
  x[cells[!is.na(cells)]] <- values[!is.na(cells)]
  x
}

resource_matrix <- function(visits, settings, columns) {
  if (check_flag(settings$normalize, "normalize")) {
    stop_lode("{.arg normalize} does not apply to resources, which have different units.")
  }
  duration <- visits$duration
  if (is.null(duration) && !is.null(visits$dwell)) {
    duration <- as.vector(rowsum(complete_dwell(visits), view_sessions(visits), reorder = FALSE))
  }
  x <- cbind(requests = as.double(diff(visits$offsets)), bytes = visits$bytes, duration = duration)
  absent <- setdiff(columns, colnames(x))
  if (length(absent) > 0) {
    stop_lode("{.arg newdata} lacks the sessions' {absent[1]}.")
  }
  x[, columns %||% colnames(x), drop = FALSE]
}

column_variances <- function(x) {
  vapply(seq_len(ncol(x)), function(j) if (nrow(x) > 1) stats::var(x[, j]) else 0, 0)
}

cluster_generalized <- function(visits, k, settings) {
  x <- section_matrix(visits, settings)
  check_enough_sessions(call_core(core_count_distinct, x, k), k)
  grow <- function(threshold) cluster_birch(x, k, threshold, max_subclusters = max(2000, 30 * k))
  threshold <- settings$threshold %||% (0.1 * sqrt(sum(column_variances(x)) * (1 - 1 / nrow(x))))
  fit <- NULL
  for (halving in seq_len(if (is.null(settings$threshold)) 20 else 0)) {
    fit <- tryCatch(grow(threshold), lode_error_subclusters = function(error) NULL)
    if (!is.null(fit)) {
      break
    }
    threshold <- threshold / 2
  }
  fit <- fit %||% grow(threshold)
  list(
    cluster = fit$cluster,
    centers = fit$centers,
    threshold = fit$threshold,
    title = "Generalised sessions",
    conventions = paste0(
      "BIRCH on the ",
      if (settings$normalize) "shares of ",
      if (settings$value == "dwell") "seconds in " else "requests in ",
      counted(ncol(x), "section"),
      "; ",
      counted(length(fit$subcluster_cluster), "subcluster"),
      " with a radius of at most ",
      short(fit$threshold),
      "."
    )
  )
}

cluster_hybrid <- function(visits, k, settings) {
  x <- section_matrix(visits, settings)
  # A constant column adds nothing to any distance, so it needs no scaling.
  spreads <- if (check_flag(settings$scale, "scale")) sqrt(column_variances(x)) else rep(1, ncol(x))
  spreads[spreads == 0] <- 1
  x <- divide_columns(x, spreads)
  rows <- sample_sessions(nrow(x), k, settings$sample_size)
  sample <- x[rows, , drop = FALSE]
  sampled <- length(rows) < nrow(x)
  check_enough_sessions(call_core(core_count_distinct, sample, k), k, sampled)
  # The merges of single linkage are the edges of the spanning tree. Equal rows must stay together.
  numbers <- data.table::frankv(matrix_columns(sample), ties.method = "dense")
  numbers <- match(numbers, unique(numbers))
  distinct <- sample[!duplicated(numbers), , drop = FALSE]
  pieces <- cut_large_branches(distinct, "single", k, settings$min_size, tabulate(numbers))
  piece <- pieces$cluster[numbers]
  start <- rowsum(sample[piece > 0, , drop = FALSE], piece[piece > 0]) / tabulate(piece, k)
  fit <- cluster_kmeans(x, centers = start, max_iter = settings$max_iter, algorithm = "lloyd")
  list(
    cluster = fit$cluster,
    centers = fit$centers * rep(spreads, each = k),
    spreads = spreads,
    cost = fit$cost,
    title = "Spanning tree and k-means",
    conventions = paste0(
      "k-means on ",
      counted(ncol(x), "column"),
      " of ",
      settings$features,
      if (settings$normalize) " as shares",
      if (settings$scale) ", z-scored",
      ", from the pieces of a spanning tree",
      if (sampled) paste(" of a sample of", counted(length(rows), "session")),
      "; sum of squares ",
      short(fit$cost),
      ".",
      pieces$note
    )
  )
}

divide_columns <- function(x, divisors) x / rep(divisors, each = nrow(x))

predict_sections <- function(fit, visits) {
  x <- section_matrix(visits, fit$settings, colnames(fit$centers))
  spreads <- fit$spreads %||% 1
  nearest_birch_center(divide_columns(x, spreads), divide_columns(fit$centers, spreads))
}
