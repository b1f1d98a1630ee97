# Naive Bayes as tables and pictures.

#' @export
as.data.frame.lode_bayes <- function(x, ...) {
  fit <- current(x)
  k <- length(fit$classes)
  parts <- Map(
    function(summary, levels) {
      if (is.null(levels)) {
        return(c(list(value = rep(NA, k), count = summary[, 2]), bayes_normals(summary)))
      }
      likelihoods <- c(bayes_likelihoods(summary, fit$laplace))
      list(
        value = rep(levels, each = k),
        count = summary[seq_along(likelihoods)],
        likelihood = likelihoods
      )
    },
    unname(fit$summaries),
    fit$design$levels
  )
  column <- function(name) {
    unlist(lapply(parts, function(part) part[[name]] %||% rep(NA, length(part$count))))
  }
  numbers <- lapply(stats::setNames(nm = c("count", "likelihood", "mean", "sd")), column)
  new_table(c(
    list(
      feature = rep(as.character(names(fit$summaries)), lengths(lapply(parts, `[[`, "count"))),
      value = as.character(column("value")),
      class = factor(rep_len(fit$classes, length(numbers$count)), fit$classes)
    ),
    lapply(numbers, as.double)
  ))
}

# A long table with the classes in turn as a wide one: the `keys`, and the `cells` of each class.
spread_classes <- function(table, keys, cells) {
  k <- nlevels(table$class)
  wide <- matrix(cells, ncol = k, byrow = TRUE, dimnames = list(NULL, levels(table$class)))
  first <- seq(1, by = k, length.out = nrow(wide))
  new_table(c(lapply(table[keys], `[`, first), matrix_columns(wide, keys)))
}

each_short <- function(x) vapply(x, short, "")

print_normals <- function(normals, n) {
  if (nrow(normals) > 0) {
    cat("\nMean (standard deviation) in each class\n")
    k <- nlevels(normals$class)
    shown <- normals[seq_len(min(n * k, nrow(normals))), ]
    cells <- sprintf("%s (%s)", each_short(shown$mean), each_short(shown$sd))
    print_rows(spread_classes(shown, "feature", cells), total = nrow(normals) / k)
  }
}

#' @export
print.lode_bayes <- function(x, ..., n = 12) {
  fit <- current(x)
  n <- check_count(n, 0, infinite = TRUE)
  say_classifier(fit)
  shares <- each_short(fit$class_weights / sum(fit$class_weights))
  say("Priors: ", some(paste(fit$classes, shares), 10), ". Missing and unseen values are left out.")
  table <- as.data.frame(x)
  nominal <- table[!is.na(table$value), ]
  if (nrow(nominal) > 0) {
    cat(
      "\nLikelihood in each class, with ",
      short(fit$laplace),
      " added to every count\n",
      sep = ""
    )
    print_rows(spread_classes(nominal, c("feature", "value"), nominal$likelihood), n)
  }
  print_normals(table[is.na(table$value), ], n)
  invisible(x)
}

#' @rdname classify_bayes
#' @export
plot.lode_bayes <- function(x, ..., type = "likelihoods", columns = NULL) {
  check_dots_empty(...)
  fit <- current(x)
  if (check_choice(type, c("likelihoods", "regions")) == 2 || length(fit$summaries) == 0) {
    return(plot.lode_classifier(x, columns = columns))
  }
  features <- names(fit$summaries)
  chosen <- features[vapply(
    columns %||% seq_len(min(12, length(features))),
    find_column,
    1L,
    features,
    "columns"
  )]
  table <- as.data.frame(x)
  table <- table[table$feature %in% chosen, ]
  table$feature <- factor(table$feature, chosen)
  curves <- normal_curves(table[is.na(table$value) & table$sd > 0, ])
  bars <- level_bars(table[!is.na(table$value), ])

  # Panels differ in kind, so categories are named inside theirs, and only curves have an axis.
  start_plot(table, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$class), curves, linewidth = 0.7) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$x, xmax = .data$xend, ymin = 0, ymax = .data$y, fill = .data$class),
      bars
    ) +
    ggplot2::geom_text(
      ggplot2::aes(.data$middle, 0, label = clip_text(.data$value, 10)),
      bars[as.integer(bars$class) == 1, ],
      vjust = 1.3,
      size = 2.8
    ) +
    ggplot2::scale_x_continuous(NULL, breaks = function(ends) {
      if (max(abs(ends)) > bar_unit * 100) pretty(ends, 4)
    }) +
    ggplot2::scale_y_continuous("likelihood", expand = ggplot2::expansion(c(0.12, 0.04))) +
    ggplot2::facet_wrap("feature", scales = "free") +
    scale_classes(fit, legend = nrow(bars) == 0) +
    scale_classes(fit, "fill") +
    ggplot2::labs(
      title = "Naive Bayes",
      subtitle = "The distribution of each feature within each class",
      caption = if (length(chosen) < length(features)) {
        paste("Showing", length(chosen), "of", counted(length(features), "feature"))
      }
    )
}

# The width of a category on the axis: so small that the axis can tell it from a numeric feature.
bar_unit <- 1e-30

normal_curves <- function(normals) {
  z <- seq(-3.5, 3.5, length.out = 71)
  curves <- normals[rep(seq_len(nrow(normals)), each = length(z)), ]
  curves$x <- curves$mean + rep_len(z, nrow(curves)) * curves$sd
  curves$y <- stats::dnorm(curves$x, curves$mean, curves$sd)
  curves
}

# Bars for the first twelve categories of each feature.
level_bars <- function(bars) {
  k <- nlevels(bars$class)
  place <- (seq_len(nrow(bars)) - match(bars$feature, bars$feature)) %/% k
  bars$x <- (place + 0.8 * (as.integer(bars$class) - 1) / k) * bar_unit
  bars$xend <- bars$x + 0.8 / k * bar_unit
  bars$middle <- (place + 0.4) * bar_unit
  bars$y <- bars$likelihood
  bars[place < 12, ]
}

bayes_trace <- function(object, new) {
  fit <- current(object)
  k <- length(fit$classes)
  check_traceable(
    as.double(new$rows) * k * length(new$x),
    20000,
    "rows times classes times features"
  )
  model <- bayes_model(fit)
  likelihoods <- vapply(
    seq_along(new$x),
    function(j) feature_likelihoods(new$x[[j]], matrix(model$terms[[j]], k)),
    numeric(k * new$rows)
  )
  likelihoods <- matrix(likelihoods, k * new$rows, dimnames = list(NULL, names(new$x)))
  priors <- as.data.frame.lode_majority(object)
  keys <- list(
    row = rep(new$row_names %||% seq_len(new$rows), each = k),
    class = rep(priors$class, new$rows),
    prior = rep(priors$share, new$rows)
  )
  results <- list(
    product = keys$prior * exp(rowSums(log(likelihoods), na.rm = TRUE)),
    posterior = c(t(class_shares(object, new)))
  )
  table <- as.data.frame(object)
  part <- function(rows, columns) if (any(rows)) new_table(lapply(table[columns], `[`, rows))
  new_trace(
    list(
      priors = priors,
      counts = part(!is.na(table$value), 1:5),
      normals = part(is.na(table$value), c(1, 3, 4, 6, 7)),
      products = new_table(c(
        keys,
        matrix_columns(likelihoods, c(names(keys), names(results))),
        results
      ))
    ),
    "lode_bayes_trace",
    fit[c("laplace", "classes", "design")]
  )
}

# By row, then by class; NA where the value is left out.
feature_likelihoods <- function(x, term) {
  if (is.factor(x)) {
    return(c(exp(term[, as.integer(x)])))
  }
  z <- (rep(x, each = nrow(term)) - term[, 1]) * term[, 2]
  replace(exp(term[, 3] - z^2), term[, 2] == 0 & !is.na(z), NA)
}

#' @export
print.lode_bayes_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  laplace <- attr(x, "data")$laplace
  n <- check_count(n, 0, infinite = TRUE)
  cat("Steps of naive Bayes\n\nPriors\n")
  print_rows(steps$priors, n)
  counts <- steps$counts
  if (!is.null(counts)) {
    cat(
      "\nLikelihood in each class",
      if (laplace > 0) paste(", with", short(laplace), "added to every count"),
      "\n",
      sep = ""
    )
    totals <- stats::ave(counts$count + laplace, counts$feature, counts$class, FUN = sum)
    cells <- paste0(each_short(counts$count + laplace), "/", each_short(totals))
    print_rows(spread_classes(counts, c("feature", "value"), cells), n)
  }
  print_normals(steps$normals %||% data.frame(), n)
  cat("\nPrior times likelihoods, and its share among the classes\n")
  print_rows(steps$products, n)
  invisible(x)
}

#' @export
plot.lode_bayes_trace <- function(x, ...) {
  check_dots_empty(...)
  about <- attr(x, "data")
  k <- length(about$classes)
  products <- utils::head(current(x)$products, 6 * k)
  factors <- as.matrix(products[3:(ncol(products) - 2)])
  factors[is.na(factors)] <- 1
  so_far <- exp(log(pmax(factors, 1e-300)) %*% upper.tri(diag(ncol(factors)), diag = TRUE))
  group <- (seq_len(nrow(products)) - 1) %/% k + 1
  bars <- new_table(list(
    row = rep(
      factor(paste("Row", products$row), unique(paste("Row", products$row))),
      ncol(factors)
    ),
    class = rep(products$class, ncol(factors)),
    step = factor(
      c(col(factors)),
      labels = paste0(c("", rep("+ ", ncol(factors) - 1)), colnames(factors))
    ),
    share = c(so_far / pmax(rowsum(so_far, group), .Machine$double.xmin)[group, , drop = FALSE])
  ))
  start_plot(bars, ggplot2::aes(.data$share, .data$step, fill = .data$class)) +
    ggplot2::geom_col(width = 0.75, position = ggplot2::position_stack(reverse = TRUE)) +
    ggplot2::scale_y_discrete(NULL, limits = rev) +
    ggplot2::scale_x_continuous("probability", breaks = 0:2 / 2) +
    ggplot2::facet_wrap("row") +
    scale_classes(about, "fill") +
    ggplot2::labs(
      title = "Naive Bayes, feature by feature",
      subtitle = "The probabilities of the classes as each likelihood is multiplied in"
    )
}
