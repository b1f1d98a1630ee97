#' Count the possible clusterings
#'
#' Counts, exactly, the ways to put `n` rows into `k` clusters, which shows why no method can try
#' them all. The plain count is the Stirling number of the second kind,
#' \eqn{S(n, k) = k S(n - 1, k) + S(n - 1, k - 1)} with \eqn{S(0, 0) = 1}.
#'
#' | | No cluster is empty | `empty = TRUE` |
#' |---|---|---|
#' | Clusters have no names | \eqn{S(n, k)} | \eqn{S(n, 0) + \dots + S(n, k)} |
#' | `labelled = TRUE` | \eqn{k! \, S(n, k)} | \eqn{k^n} |
#'
#' With `k = n` and `empty = TRUE` this is the Bell number, the count of all partitions. The work
#' grows with `n^2 * k * log2(k)`, and is refused beyond 2e12: `n` may be 5,000 for every `k`, and
#' 240,000 for `k = 10`.
#'
#' @param n A whole number: how many rows.
#' @param k A vector of whole numbers: how many clusters. The default is 1 to `n`.
#' @param x A result of `count_partitions()`.
#' @param ... Must be empty.
#' @param labelled `TRUE` if swapping the names of two clusters gives another clustering.
#' @param empty `TRUE` if clusters may be empty.
#' @return A list of class `lode_partitions`. `as.character()` returns all digits of each count.
#'   `as.numeric()` returns doubles, which are rounded beyond 2^53 and infinite beyond 1.8e308.
#'   `as.data.frame()` has `n`, `k`, the `count` as text and its `log10`. `plot()` returns a ggplot.
#' @concept Stirling-Zahlen
#' @concept Bell-Zahlen
#' @concept NP-hart
#' @examples
#' count_partitions(8)
#' as.character(count_partitions(100, 5))
#' plot(count_partitions(100))
#' @export
count_partitions <- function(n, k = NULL, ..., labelled = FALSE, empty = FALSE) {
  check_dots_empty(...)
  n <- check_count(n, min = 0)
  check_flag(labelled)
  check_flag(empty)
  if (!is.null(k)) {
    k <- vapply(if (length(k) > 0) unname(k) else list(k), check_count, 1, min = 0, arg = "k")
  }
  most <- max(k %||% n, 2)
  columns <- if (labelled && empty) max(length(k), n * is.null(k)) else min(most, n)
  if (n^2 * columns * log2(if (labelled && empty) most else max(min(most, n), 2)) > 2e12) {
    stop_lode(
      "The exact count for {big(n)} rows in {big(most)} clusters would take too long. Use fewer.",
      class = "lode_error_limit"
    )
  }
  k <- as.integer(k %||% seq(min(1, n), n))
  count <- call_core(core_count_partitions, n, k, labelled, empty, label = "Counting")
  leading <- substr(count, 1, 17)
  table <- list(
    n = rep(as.integer(n), length(k)),
    k = k,
    count = count,
    log10 = log10(as.double(leading)) + nchar(count) - nchar(leading)
  )
  new_result(list(table = new_table(table), labelled = labelled, empty = empty), "lode_partitions")
}

describe_partitions <- function(fit) {
  paste0(
    "Ways to put ",
    counted(fit$table$n[1], "row"),
    " into k ",
    if (fit$labelled) "labelled" else "unlabelled",
    " clusters, ",
    if (fit$empty) "which may be empty" else "none of them empty"
  )
}

#' @export
print.lode_partitions <- function(x, ..., n = 20) {
  fit <- current(x)
  say(describe_partitions(fit))
  shown <- utils::head(fit$table, min(check_count(n, 0, infinite = TRUE), nrow(fit$table)))
  long <- nchar(shown$count) > 45
  text <- gsub("(?<=.)(?=(.{3})+$)", ",", substr(shown$count, 1, 45), perl = TRUE)
  text[long] <- paste0(substr(shown$count, 1, 20), "... (", big(nchar(shown$count)), " digits)")[
    long
  ]
  counts <- list(k = shown$k, count = factor(text))
  print_rows(new_table(counts), total = nrow(fit$table))
  invisible(x)
}

#' @rdname count_partitions
#' @export
as.character.lode_partitions <- function(x, ...) current(x)$table$count

#' @rdname count_partitions
#' @export
as.double.lode_partitions <- function(x, ...) as.double(as.character(x))

#' @rdname count_partitions
#' @export
as.data.frame.lode_partitions <- function(x, ...) current(x)$table

#' @rdname count_partitions
#' @export
plot.lode_partitions <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  counts <- fit$table[is.finite(fit$table$log10), ]
  start_plot(counts, ggplot2::aes(.data$k, .data$log10)) +
    geom_rows(10 * nrow(counts), colour = palette_lode[["blue"]]) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::scale_y_continuous(breaks = whole_breaks, labels = function(power) {
      paste0("1e", power)
    }) +
    ggplot2::labs(
      title = "The number of clusterings",
      subtitle = describe_partitions(fit),
      x = "number of clusters, k",
      y = NULL
    )
}
