#' Choose groups of visitors to contact
#'
#' Finds the clusters whose interests suit a campaign, and lists their members, best first. The
#' method is this package's own.
#'
#' A visitor is *eligible* with a profile, with consent if that is recorded, and with a trust that
#' is unknown or at least `min_trust`. Their *affinity* is the mean of their corrected profile,
#' weighted by the campaign. A cluster's *lift* is the mean affinity of its eligible members over
#' that of all eligible visitors. If nobody has any affinity, nobody is chosen.
#'
#' @param x The result of [cluster_users()], or of [user_profiles()] together with `cluster`.
#' @param campaign A character vector of topics, or their named weights.
#' @param ... Must be empty, so the arguments after it have to be named.
#' @param cluster A vector with each visitor's cluster, where 0 is none; or a clustering.
#' @param consent A data frame with `visitor` and the logical `consent`. Then only those with `TRUE`
#'   are eligible: not those with `NA`, nor those it leaves out.
#' @param min_lift,min_size Numbers: the least lift, and the fewest eligible members, of a cluster
#'   that is chosen.
#' @param min_trust A number from 0 to 1.
#' @param budget A whole number: the most visitors to list.
#' @return A list of class `lode_contacts`, with `print()` and `plot()`:
#' * `contacts`, which `as.data.frame()` returns: each `visitor`, `cluster`, `lift` and `affinity`,
#'   by falling lift and then affinity.
#' * `groups`, which `summary()` returns: each `cluster`, its `eligible` members, their mean
#'   `affinity`, its `lift`, and whether it is `chosen`.
#' @concept Kundengruppen
#' @concept Kundenansprache
#' @concept Zielgruppe
#' @examples
#' views <- rep(list("/a", "/b", c("/a", "/b", "/b")), c(6, 10, 4))
#' user_profiles(views, list(art = "/a", books = "/b")) |>
#'   cluster_users(3) |>
#'   select_contacts("art")
#' @export
select_contacts <- function(
  x,
  campaign,
  ...,
  cluster = NULL,
  consent = NULL,
  min_lift = 1.2,
  min_size = 5,
  min_trust = 0.5,
  budget = Inf
) {
  check_dots_empty(...)
  users <- contact_candidates(x, cluster)
  rules <- list(
    campaign = campaign_weights(if (!missing(campaign)) campaign, colnames(users$interests)),
    min_lift = check_number(min_lift, min = 0),
    min_size = check_count(min_size),
    min_trust = check_number(min_trust, 0, 1),
    budget = check_count(budget, min = 0, infinite = TRUE),
    consent = !is.null(consent)
  )
  visitors <- rownames(users$interests)
  affinity <- c(users$interests[, names(rules$campaign), drop = FALSE] %*% rules$campaign)
  trusted <- is.na(users$trust) | reaches(users$trust, min_trust)
  eligible <- unname(which(!is.na(affinity) & trusted & consenting(consent, visitors)))
  labels <- as_labels(users$cluster, length(visitors))
  names <- labels$names %||% labels$numbers
  group <- labels$codes[eligible]
  affinity <- affinity[eligible]
  means <- c(owner_means(affinity, group, length(names)))
  groups <- list(
    cluster = names,
    eligible = tabulate(group, length(names)),
    affinity = means,
    lift = means / if (sum(affinity) > 0) mean(affinity) else NA
  )
  groups$chosen <- labels$numbers != 0 &
    groups$eligible >= min_size &
    reaches(groups$lift, min_lift) %in% TRUE
  ranked <- order(-groups$lift[group], -affinity, method = "radix")
  ranked <- ranked[groups$chosen[group[ranked]]]
  ranked <- ranked[seq_len(min(budget, length(ranked)))]
  contacts <- list(
    visitor = visitors[eligible[ranked]],
    cluster = names[group[ranked]],
    lift = groups$lift[group[ranked]],
    affinity = affinity[ranked]
  )
  fields <- list(contacts = new_table(contacts), groups = new_table(groups), rules = rules)
  new_result(fields, "lode_contacts")
}

# Whether computed values reach a threshold, rounding aside.
reaches <- function(values, threshold) values >= threshold * (1 - 1e-12)

contact_candidates <- function(x, cluster) {
  if (!missing(x) && inherits(x, "lode_users")) {
    fit <- current(x)
    return(list(interests = fit$interests, trust = fit$trust, cluster = cluster %||% fit$cluster))
  }
  if (missing(x) || !inherits(x, "lode_profiles") || is.null(cluster)) {
    stop_lode("{.arg x} must come from {.fn cluster_users}, or be profiles with {.arg cluster}.")
  }
  fit <- current(x)
  labels <- if (is.list(cluster)) cluster[["cluster"]] else cluster
  if (all(fit$visitors %in% names(labels))) {
    labels <- labels[fit$visitors]
  }
  list(interests = fit$corrected, trust = fit$trust, cluster = labels)
}

campaign_weights <- function(campaign, topics) {
  if (is.character(campaign)) {
    campaign <- stats::setNames(rep(1, length(campaign)), campaign)
  }
  fits <- is.numeric(campaign) && all(is.finite(campaign) & campaign >= 0) && sum(campaign) > 0
  if (!fits || is.null(names(campaign))) {
    stop_lode("{.arg campaign} must be topics, or their named weights: at least 0, and not all 0.")
  }
  lapply(names(campaign), check_choice, topics, "campaign")
  campaign / sum(campaign)
}

consenting <- function(consent, visitors) {
  if (is.null(consent)) {
    return(TRUE)
  }
  check_has_columns(consent, c("visitor", "consent"), "consent")
  if (!is.logical(consent[["consent"]])) {
    stop_lode("Column {.code consent} of {.arg consent} must be TRUE, FALSE or NA.")
  }
  names <- named_visitors(consent, visitors, "consent")
  agreed <- consent[["consent"]] %in% TRUE
  visitors %in% setdiff(names[agreed], names[!agreed])
}

#' @export
print.lode_contacts <- function(x, ..., n = 6) {
  fit <- current(x)
  rules <- fit$rules
  members <- sum(fit$groups$eligible[fit$groups$chosen])
  say(
    counted(nrow(fit$contacts), "visitor"),
    if (members > nrow(fit$contacts)) paste0(" (the budget, of ", big(members), ")"),
    paste(" in", counted(sum(fit$groups$chosen), "cluster"), "to contact about "),
    toString(names(rules$campaign))
  )
  say(
    paste(
      "Clusters need a lift of",
      rules$min_lift,
      "and",
      counted(rules$min_size, "eligible member")
    ),
    paste0("; a known trust must reach ", rules$min_trust, ". "),
    if (rules$consent) "All have consented." else "Consent was not checked."
  )
  print_rows(fit$groups, 20)
  print_rows(fit$contacts, check_count(n, 0, infinite = TRUE))
  invisible(x)
}

#' @export
as.data.frame.lode_contacts <- function(x, ...) current(x)$contacts

#' @export
summary.lode_contacts <- function(object, ...) {
  check_dots_empty(...)
  current(object)$groups
}

#' @export
plot.lode_contacts <- function(x, ...) {
  check_dots_empty(...)
  fit <- current(x)
  bars <- utils::head(fit$groups[order(-fit$groups$lift), ], 30)
  labels <- paste0("cluster ", bars$cluster, " (", big(bars$eligible), ")")
  bars$label <- factor(labels, rev(labels))
  bars$lift[is.na(bars$lift)] <- 0
  start_plot(bars, ggplot2::aes(.data$lift, .data$label)) +
    ggplot2::geom_col(fill = ifelse(bars$chosen, palette_lode[["blue"]], "grey75")) +
    ggplot2::geom_vline(xintercept = fit$rules$min_lift, linetype = "dashed") +
    ggplot2::labs(
      title = paste("Groups to contact about", clip_text(toString(names(fit$rules$campaign)))),
      subtitle = "Chosen clusters are blue; eligible members are in brackets",
      y = NULL,
      caption = if (nrow(fit$groups) > 30) "Showing the 30 clusters of highest lift."
    )
}
