#' Covariance and correlation
#'
#' Computes the covariance and the correlation of every pair of columns. A correlation of 0 rules
#' out a linear relation, but not dependence. A constant column has no correlation, which gives NA.
#'
#' @param x A numeric matrix or data frame with at least two rows and at most 10,000 columns; for
#'   the methods, a result of `describe_correlation()`.
#' @param method A string: `"pearson"`, or `"spearman"` to replace each value by its rank first.
#' @param ... Must be empty.
#' @param denominator A string, `"n-1"` or `"n"`: the divisor of the covariance.
#' @param type A string: the matrix to draw, `"correlation"` or `"covariance"`.
#' @return A list of class `lode_correlation` with the matrices `covariance` and `correlation`.
#'   `as.data.frame()` has both for each `column` `with` each other. `plot()` returns a ggplot.
#' @concept Kovarianz
#' @concept Korrelation
#' @examples
#' pairs <- describe_correlation(iris[1:4])
#' pairs
#' pairs$covariance
#' plot(pairs)
#' @export
describe_correlation <- function(x, method = "pearson", ..., denominator = "n-1") {
  check_dots_empty(...)
  x <- as_points(x, min_rows = 2)
  ranked <- check_choice(method, c("pearson", "spearman")) == 2
  lost <- lost_degrees(denominator)
  values <- if (ranked) call_core(core_midranks, x, label = "Ranking") else x
  parts <- c(column_moments(values, TRUE), list(count = nrow(x), lost = lost))
  matrices <- lapply(c(covariance = "covariance", correlation = "correlation"), function(name) {
    `dimnames<-`(read_aggregate(name, parts), if (!is.null(colnames(x))) dimnames(x)[c(2, 2)])
  })
  new_result(
    c(matrices, list(rows = nrow(x), method = method, denominator = denominator)),
    "lode_correlation"
  )
}

#' @rdname describe_correlation
#' @export
as.data.frame.lode_correlation <- function(x, ...) {
  fit <- current(x)
  names <- column_labels(fit$covariance)
  new_table(list(
    column = rep(names, each = length(names)),
    with = rep(names, length(names)),
    covariance = c(fit$covariance),
    correlation = c(fit$correlation)
  ))
}

#' @export
print.lode_correlation <- function(x, ..., n = 10) {
  fit <- current(x)
  columns <- ncol(fit$correlation)
  shown <- seq_len(min(columns, check_count(n, 0, infinite = TRUE)))
  say(
    if (fit$method == "pearson") "Pearson's" else "Spearman's",
    " correlation of ",
    counted(columns, "column"),
    " over ",
    counted(fit$rows, "row"),
    if (anyNA(fit$correlation)) "; NA marks a constant column"
  )
  say("`$covariance` has the divisor ", sub("-", " - ", fit$denominator), ".")
  print(round(fit$correlation[shown, shown, drop = FALSE], 4))
  if (columns > n) {
    say("... and ", counted(columns - n, "more column"))
  }
  invisible(x)
}

#' @rdname describe_correlation
#' @export
plot.lode_correlation <- function(x, type = "correlation", ...) {
  check_dots_empty(...)
  check_choice(type, c("correlation", "covariance"))
  values <- current(x)[[type]]
  dimnames(values) <- rep(list(column_labels(values)), 2)
  text <- function(values) {
    if (type == "correlation") sprintf("%.2f", values) else three_digits(values)
  }
  plot_cells(values, values, text, type, limit = if (type == "correlation") 1) +
    ggplot2::labs(
      title = paste(if (type == "correlation") "Correlation" else "Covariance", "matrix")
    )
}

three_digits <- function(x) trimws(formatC(x, digits = 3, format = "fg", big.mark = ","))

# The first rows and columns of the matrix `fill` as tiles, blue above 0 and orange below. Where
# there is room, they carry `text(values)`.
plot_cells <- function(fill, values, text, legend, limit = NULL) {
  rows <- seq_len(min(nrow(fill), 150))
  columns <- seq_len(min(ncol(fill), 150))
  axis <- function(names) make.unique(clip_text(paste(names), 25))
  cells <- expand.grid(down = axis(rownames(fill)[rows]), across = axis(colnames(fill)[columns]))
  cells$fill <- c(fill[rows, columns])
  side <- max(rows, columns)
  cells$text <- if (side <= 12) text(c(values))
  limit <- limit %||% max(abs(cells$fill), 1e-12)
  guide <- function(...) ggplot2::guide_axis(..., check.overlap = TRUE)
  start_plot(cells, ggplot2::aes(.data$across, .data$down)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$fill), colour = if (side <= 40) "white" else NA) +
    (if (side <= 12) ggplot2::geom_text(ggplot2::aes(label = .data$text), size = 3.6 - side / 10)) +
    ggplot2::scale_fill_gradient2(
      legend,
      low = palette_lode[["orange"]],
      mid = "grey97",
      high = "#3D9AD1",
      na.value = "grey80",
      limits = c(-limit, limit)
    ) +
    ggplot2::scale_x_discrete(names(dimnames(fill))[2], guide = guide(angle = if (side > 5) 45)) +
    ggplot2::scale_y_discrete(names(dimnames(fill))[1], limits = rev, guide = guide()) +
    ggplot2::theme(panel.grid.major = ggplot2::element_blank()) +
    ggplot2::labs(caption = if (max(dim(fill)) > 150) "Showing the first 150 rows and columns.")
}
