#' @export
print.lode_usage <- function(x, ..., n = 10) {
  fit <- current(x)
  settings <- fit$settings
  say(
    counted(nrow(fit$profiles), "usage profile"),
    switch(
      fit$method,
      pact = paste0(
        " by PACT, from ",
        counted(fit$k, "cluster"),
        " (",
        settings$value,
        " weights)"
      ),
      arhp = paste0(
        " by ARHP, from ",
        counted(fit$k, "part"),
        " at a support of ",
        settings$support
      )
    ),
    if (fit$method != "given") paste("; pages weigh at least", settings$min_weight)
  )
  if (nrow(fit$profiles) == 0) {
    say("Try a lower `min_weight` or `support`.")
  }
  table <- utils::head(fit$profiles, min(check_count(n, 0, infinite = TRUE), nrow(fit$profiles)))
  entries <- split(paste(fit$weights$page, round(fit$weights$weight, 2)), fit$weights$profile)
  table$weights <- clip_text(unname(vapply(entries[table$profile], toString, "")), 52)
  print_rows(table, total = nrow(fit$profiles))
  invisible(x)
}

#' @export
as.data.frame.lode_usage <- function(x, ...) current(x)$weights

#' @export
summary.lode_usage <- function(object, ...) {
  check_dots_empty(...)
  current(object)$profiles
}

#' @export
plot.lode_usage <- function(x, ...) {
  check_dots_empty(...)
  weights <- current(x)$weights
  plot_page_sets(weights$profile, weights$page, weights$weight, "profile") +
    ggplot2::labs(title = "Usage profiles", x = "weight")
}

# Bars for the first pages of the first sets. Entries come set by set, numbered from 1.
plot_page_sets <- function(set, page, value, unit) {
  if (length(set) == 0) {
    stop_lode("There is no {unit} to draw.")
  }
  shown <- which(set <= 8 & sequence(tabulate(set)) <= 6)
  bars <- new_table(list(
    panel = paste(unit, set[shown]),
    place = factor(shown, rev(shown)),
    value = value[shown]
  ))
  start_plot(bars, ggplot2::aes(.data$value, .data$place)) +
    ggplot2::geom_col(fill = palette_lode[["blue"]]) +
    ggplot2::facet_grid(rows = "panel", scales = "free_y", space = "free_y") +
    ggplot2::scale_y_discrete(labels = stats::setNames(clip_path(page[shown], 50), shown)) +
    ggplot2::theme(strip.text.y = ggplot2::element_text(angle = 0)) +
    ggplot2::labs(
      y = NULL,
      caption = if (length(shown) < length(set)) {
        paste0("Showing up to 6 pages of up to 8 ", unit, "s.")
      }
    )
}
