# For a clustering that takes further rows.

# `grown` has the labels of the rows of `fit` and then of the points `x`. Names them, and adds the
# rows to plot.
continue_rows <- function(grown, fit, x) {
  before <- length(fit$cluster)
  if (!is.null(names(fit$cluster)) || !is.null(rownames(x))) {
    names(grown$cluster) <- c(
      names(fit$cluster) %||% seq_len(before),
      rownames(x) %||% (before + seq_len(nrow(x)))
    )
  }
  grown$shown <- join_shown_rows(fit$shown, before, x)
  rownames(grown$shown$x) <- names(grown$cluster)[grown$shown$rows]
  grown
}

# The rows to plot, from those `shown` of the rows `before` and from `x`, each in proportion.
join_shown_rows <- function(shown, before, x) {
  if (nrow(x) == 0) {
    return(shown)
  }
  fresh <- rows_to_show(x)
  room <- max(1000, length(shown$rows), length(fresh$rows)) / (before + nrow(x))
  old <- spread_rows(length(shown$rows), max(1, round(room * before)))
  new <- spread_rows(length(fresh$rows), max(1, round(room * nrow(x))))
  list(
    rows = c(shown$rows[old], before + fresh$rows[new]),
    x = rbind(shown$x[old, , drop = FALSE], unname(fresh$x[new, , drop = FALSE]))
  )
}
