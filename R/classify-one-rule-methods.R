# 1R as tables and pictures.

one_rule_table <- function(fit, feature, values, counts) {
  used <- rowSums(counts) > 0
  counts <- counts[used, , drop = FALSE]
  colnames(counts) <- fit$classes
  class <- least_risk(counts, fit$costs)
  own <- list(
    feature = rep(feature, sum(used)),
    value = c(values, NA_character_)[used],
    class = new_factor(class, fit$classes),
    count = rowSums(counts),
    errors = rowSums(counts * (col(counts) != class))
  )
  new_table(c(own, matrix_columns(counts, names(own))))
}

#' @export
as.data.frame.lode_one_rule <- function(x, ...) {
  fit <- current(x)
  one_rule_table(fit, fit$feature, fit$values, fit$counts)
}

#' @export
glance.lode_one_rule <- function(x, ...) {
  fit <- current(x)
  new_table(c(NextMethod(), list(feature = fit$feature, errors = fit$errors[[fit$feature]])))
}

one_rule_verdict <- function(fit) {
  paste0(
    fit$feature,
    " decides, and is wrong for ",
    short(fit$errors[[fit$feature]]),
    " of ",
    short(sum(fit$class_weights)),
    " training rows."
  )
}

#' @export
print.lode_one_rule <- function(x, ..., n = 20) {
  fit <- current(x)
  say_classifier(fit)
  say(one_rule_verdict(fit), " Ties go to the first class and feature.")
  print_rows(as.data.frame(x)[2:5], check_count(n, 0, infinite = TRUE))
  say("Any other value: ", fit$classes[least_risk(t(fit$class_weights), fit$costs)])
  invisible(x)
}

#' @rdname classify_one_rule
#' @export
plot.lode_one_rule <- function(x, ..., type = "rule", columns = NULL) {
  check_dots_empty(...)
  if (check_choice(type, c("rule", "regions")) == 2) {
    return(plot.lode_classifier(x, columns = columns))
  }
  fit <- current(x)
  plot_one_rules(as.data.frame(x), fit, fit$feature) +
    ggplot2::labs(title = "One rule", subtitle = one_rule_verdict(fit))
}

# The classes of up to 25 values for each feature, in panels with the given `titles`.
plot_one_rules <- function(rules, fit, titles) {
  all <- nrow(rules)
  rules <- rules[
    stats::ave(-rules$count, rules$feature, FUN = function(x) rank(x, ties.method = "first")) <= 25,
  ]
  k <- length(fit$classes)
  labels <- paste0(
    clip_text(ifelse(is.na(rules$value), "missing", rules$value), 25),
    ": ",
    rules$class
  )
  bars <- new_table(list(
    panel = rep(new_factor(match(rules$feature, unique(rules$feature)), titles), k),
    place = factor(rep(seq_len(nrow(rules)), k), rev(seq_len(nrow(rules)))),
    class = new_factor(rep(seq_len(k), each = nrow(rules)), fit$classes),
    count = unlist(rules[-(1:5)], use.names = FALSE)
  ))
  start_plot(bars, ggplot2::aes(.data$count, .data$place, fill = .data$class)) +
    ggplot2::geom_col(width = 0.75, position = ggplot2::position_stack(reverse = TRUE)) +
    ggplot2::scale_y_discrete("value: prediction", labels = function(places) {
      labels[as.integer(places)]
    }) +
    ggplot2::facet_wrap("panel", scales = "free_y", ncol = 2) +
    scale_classes(fit, "fill") +
    ggplot2::labs(caption = if (nrow(rules) < all) "Showing the 25 most frequent values.")
}

one_rule_trace <- function(fit, counts, values) {
  rules <- Map(one_rule_table, list(fit), names(counts), values, counts)
  features <- list(
    feature = names(counts),
    errors = unname(fit$errors),
    cost = unname(fit[["losses"]]),
    chosen = names(counts) == fit$feature
  )
  new_trace(
    list(features = new_table(Filter(Negate(is.null), features)), rules = do.call(rbind, rules)),
    "lode_one_rule_trace",
    c(fit[c("classes", "design")], list(verdict = one_rule_verdict(fit)))
  )
}

one_rule_titles <- function(features) {
  paste0(
    features$feature,
    ": ",
    vapply(features$errors, counted, "", "error"),
    if (!is.null(features$cost)) paste(", cost", each_short(features$cost))
  )
}

#' @export
print.lode_one_rule_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  n <- check_count(n, 0, infinite = TRUE)
  say("Steps of 1R: the rows of each class for each value, and the class that it predicts.")
  titles <- one_rule_titles(steps$features)
  for (j in seq_along(titles)) {
    cat("\n", titles[j], "\n", sep = "")
    rules <- steps$rules[steps$rules$feature == steps$features$feature[j], ]
    print_rows(rules[c(2, 6:ncol(rules), 3, 5)], n)
  }
  cat("\n")
  say(attr(x, "data")$verdict)
  invisible(x)
}

#' @export
plot.lode_one_rule_trace <- function(x, ...) {
  check_dots_empty(...)
  steps <- current(x)
  best <- steps$features[
    sort(utils::head(order(steps$features$cost %||% steps$features$errors), 8)),
  ]
  plot_one_rules(
    steps$rules[steps$rules$feature %in% best$feature, ],
    attr(x, "data"),
    one_rule_titles(best)
  ) +
    ggplot2::labs(title = "1R: the rules of the best features", subtitle = attr(x, "data")$verdict)
}
