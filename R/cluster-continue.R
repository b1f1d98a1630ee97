# For a clustering that takes further rows.

# `grown` has the labels of the rows of `fit` and then of the points `x`. Names them, and adds the
# rows to plot, from the old and the new in proportion.
continue_rows <- function(grown, fit, x) {
  before <- length(fit$cluster)
  if (!is.null(names(fit$cluster)) || !is.null(rownames(x))) {
    names(grown$cluster) <- c(
      names(fit$cluster) %||% seq_len(before),
      rownames(x) %||% (before + seq_len(nrow(x)))
    )
  }
  old <- fit$shown
  new <- rows_to_show(x)
  share <- max(1000, length(old$rows), length(new$rows)) / (before + nrow(x))
  from_old <- spread_rows(length(old$rows), max(1, round(share * before)))
  from_new <- spread_rows(length(new$rows), max(1, round(share * nrow(x))))
  rows <- c(old$rows[from_old], before + new$rows[from_new])
  points <- rbind(old$x[from_old, , drop = FALSE], new$x[from_new, , drop = FALSE])
  dimnames(points) <- list(names(grown$cluster)[rows], colnames(old$x))
  grown$shown <- list(rows = rows, x = points)
  grown
}
