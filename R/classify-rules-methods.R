# Rule lists as tables and pictures.

#' @export
as.data.frame.lode_rule_list <- function(x, ...) {
  fit <- current(x)
  own <- cbind(seq_along(fit$concluded), fit$concluded)
  matched <- fit$matched
  matched[nrow(matched), ] <- fit$class_weights
  new_table(list(
    lhs = c(spell_conditions(fit$rules, fit$conditions), "{}"),
    class = new_factor(fit$concluded, fit$classes),
    count = matched[own],
    support = matched[own] / fit$rows,
    confidence = matched[own] / rowSums(matched),
    covers = rowSums(fit$covered),
    wrong = rowSums(fit$covered) - fit$covered[own]
  ))
}

rule_list_errors <- function(fit) {
  fit$rows - sum(fit$covered[cbind(seq_along(fit$concluded), fit$concluded)])
}

#' @export
glance.lode_rule_list <- function(x, ...) {
  fit <- current(x)
  own <- list(
    rules = length(fit$rules),
    candidates = fit$candidates,
    errors = rule_list_errors(fit)
  )
  new_table(c(NextMethod(), own))
}

rule_list_verdict <- function(fit) {
  paste0(
    big(length(fit$rules)),
    " of ",
    counted(fit$candidates, "mined rule"),
    " and a default class make ",
    counted(rule_list_errors(fit), "training error"),
    "."
  )
}

# One numbered line for each of the first of `total` rules: a table would wrap.
write_rules <- function(rules, notes, total) {
  writeLines(sprintf("%s. %s => %s (%s)", format(seq_along(notes)), rules$lhs, rules$class, notes))
  if (total > length(notes)) say("... and ", big(total - length(notes)), " more")
}

#' @export
print.lode_rule_list <- function(x, ..., n = 10) {
  fit <- current(x)
  say_classifier(fit)
  about <- current(fit$rules)$about[c("min_count", "confidence", "max_lhs")]
  say(paste(describe_mining(about, fit$rows), collapse = "; "), ".")
  say(rule_list_verdict(fit), " The first rule that matches decides.")
  table <- as.data.frame(x)
  last <- nrow(table)
  notes <- sprintf("%s, %s wrong", vapply(table$covers, counted, "", "row"), big(table$wrong))
  shown <- seq_len(min(last - 1, check_count(n, 0, infinite = TRUE)))
  write_rules(table[shown, ], notes[shown], last - 1)
  writeLines(sprintf("Otherwise %s (%s)", table$class[last], notes[last]))
  invisible(x)
}

#' @rdname classify_rules
#' @export
plot.lode_rule_list <- function(x, ..., type = "rules", columns = NULL) {
  check_dots_empty(...)
  if (check_choice(type, c("rules", "regions")) == 2) {
    return(plot.lode_classifier(x, columns = columns))
  }
  fit <- current(x)
  table <- as.data.frame(x)
  last <- nrow(table)
  shown <- c(seq_len(min(last - 1, 12)), last)
  labels <- replace(paste0(seq_len(last), ". ", table$lhs), last, "otherwise")[shown]
  labels <- paste(clip_text(labels, 75), "=>", table$class[shown])
  labels <- vapply(strwrap(labels, 50, simplify = FALSE), paste, "", collapse = "\n")
  bars <- new_table(list(
    rule = factor(rep(labels, length(fit$classes)), rev(labels)),
    class = new_factor(rep(seq_along(fit$classes), each = length(shown)), fit$classes),
    rows = c(fit$covered[shown, ])
  ))
  start_plot(bars, ggplot2::aes(.data$rows, .data$rule, fill = .data$class)) +
    ggplot2::geom_col(width = 0.75, position = ggplot2::position_stack(reverse = TRUE)) +
    scale_classes(fit, "fill") +
    ggplot2::labs(
      x = "training rows taken",
      y = NULL,
      title = "Rule list",
      subtitle = rule_list_verdict(fit),
      caption = if (length(shown) < last) "Showing the first 12 rules."
    )
}

rule_list_trace <- function(fit, mined, steps) {
  ranked <- mined$rules[mined$ranking]
  candidates <- list(
    rank = seq_along(mined$class),
    lhs = spell_conditions(ranked, fit$conditions),
    class = new_factor(mined$class, fit$classes),
    count = ranked$count,
    confidence = ranked$confidence
  )
  covering <- list(
    covers = rowSums(steps$covered),
    wrong = steps$wrong,
    default = new_factor(steps$default, fit$classes),
    errors = steps$errors
  )
  new_trace(
    list(
      steps = new_table(c(lapply(candidates[1:3], `[`, steps$rank), covering)),
      candidates = new_table(candidates)
    ),
    "lode_rule_list_trace",
    list(kept = length(fit$rules), verdict = rule_list_verdict(fit))
  )
}

#' @export
print.lode_rule_list_trace <- function(x, ..., n = 20) {
  steps <- current(x)
  about <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  cat("Steps of CBA\n\nMined rules, by confidence, support and brevity\n")
  shown <- utils::head(steps$candidates, min(n, nrow(steps$candidates)))
  notes <- sprintf("count %s, confidence %.3f", big(shown$count), shown$confidence)
  write_rules(shown, notes, nrow(steps$candidates))
  cat("\nRules that are right for a remaining row, and the errors of the list up to each\n")
  print_rows(steps$steps[-2], n)
  cat("\n")
  say(
    if (about$kept > 0) {
      paste0("The errors are first least at rank ", steps$steps$rank[about$kept], ". ")
    },
    about$verdict
  )
  invisible(x)
}

#' @export
plot.lode_rule_list_trace <- function(x, ...) {
  check_dots_empty(...)
  steps <- current(x)$steps
  about <- attr(x, "data")
  steps$rules <- seq_len(nrow(steps))
  start_plot(steps, ggplot2::aes(.data$rules, .data$errors)) +
    (if (nrow(steps) > 1) ggplot2::geom_line(colour = palette_lode[["blue"]])) +
    geom_rows(nrow(steps), colour = palette_lode[["blue"]]) +
    ggplot2::geom_point(data = steps[about$kept, ], shape = 1, size = 6) +
    ggplot2::scale_x_continuous("rules in the list", breaks = whole_breaks) +
    ggplot2::scale_y_continuous("training errors", breaks = whole_breaks) +
    ggplot2::labs(title = "CBA: where the list is cut", subtitle = about$verdict)
}
