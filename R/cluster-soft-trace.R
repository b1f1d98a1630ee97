# The rounds of EM and of fuzzy c-means, as tables and as pictures.

check_soft_traceable <- function(x, k) {
  check_traceable(nrow(x) * (k + as.double(ncol(x))), 5000, "rows times (k + columns)")
}

# `own` are the columns that go before the coordinates.
soft_center_steps <- function(values, x, rounds, k, own = NULL) {
  centers <- matrix(values, ncol = ncol(x), byrow = TRUE, dimnames = list(NULL, colnames(x)))
  own <- c(list(round = rep(rounds, each = k), cluster = rep(seq_len(k), length(rounds))), own)
  new_table(c(own, matrix_columns(centers, names(own))))
}

soft_membership_steps <- function(values, x, rounds, k) {
  membership <- matrix(aperm(array(values, c(nrow(x), k, length(rounds))), c(1, 3, 2)), ncol = k)
  new_table(c(
    list(round = rep(rounds, each = nrow(x)), row = rep(row_labels(x), length(rounds))),
    membership_columns(membership),
    list(cluster = max.col(membership, "first"))
  ))
}

fuzzy_trace <- function(raw, x, fit) {
  k <- nrow(fit$centers)
  rounds <- raw$rounds$round
  raw$rounds$shift[1] <- NA
  new_trace(
    list(
      rounds = new_table(raw$rounds),
      centers = soft_center_steps(raw$centers$value, x, rounds, k),
      memberships = soft_membership_steps(raw$memberships$value, x, rounds, k)
    ),
    "lode_soft_trace",
    list(x = x, method = "fuzzy c-means", run = describe_soft_run(fit, length(fit$start_costs)))
  )
}

gmm_trace <- function(raw, x, fit) {
  k <- nrow(fit$centers)
  rounds <- raw$rounds$round
  centers <- soft_center_steps(raw$means$value, x, rounds, k, list(weight = raw$weights$value))
  names <- column_labels(x)
  width <- length(raw$covariances$value) / nrow(centers)
  new_trace(
    list(
      rounds = new_table(c(raw$rounds, list(gain = c(NA, diff(raw$rounds$loglik))))),
      centers = centers,
      covariances = new_table(list(
        round = rep(centers$round, each = width),
        cluster = rep(centers$cluster, each = width),
        first = rep(rep(names, each = width / ncol(x)), nrow(centers)),
        second = rep_len(names, width * nrow(centers)),
        covariance = raw$covariances$value
      )),
      memberships = soft_membership_steps(raw$memberships$value, x, rounds, k)
    ),
    "lode_soft_trace",
    list(x = x, method = "EM", run = describe_soft_run(fit, length(fit$start_logliks)))
  )
}

# The given `rounds`, checked; or else those at the `usual` places among all.
chosen_soft_rounds <- function(rounds, all, usual) {
  rounds <- rounds %||% all[pmin(usual, length(all))]
  if (!is.numeric(rounds) || length(rounds) == 0 || !all(rounds %in% all)) {
    stop_lode("{.arg rounds} must be whole numbers from {min(all)} to {max(all)}.")
  }
  sort(unique(rounds))
}

#' The rounds of EM and of fuzzy c-means
#'
#' Prints and plots what [trace_steps()] returns for [cluster_gmm()] and [cluster_fuzzy()].
#'
#' @param x A trace of either method.
#' @param rounds A vector of whole numbers: the rounds to show. The default is the first two and the
#'   last for `print()`, and six at growing intervals for `plot()`.
#' @param n A whole number: how many rows of each table to print.
#' @param type A string. `"rounds"` draws the clusters in each round, and `"objective"` the course
#'   of the log-likelihood or the cost.
#' @inheritParams lode_kmeans
#' @return `plot()` returns a ggplot, and `print()` its argument.
#' @name lode_soft_trace
#' @concept Rechenweg
#' @concept EM-Algorithmus
#' @examples
#' fit <- cluster_gmm(c(1, 2, 4, 7, 8, 11), init = c(1, 1, 2, 2, 2, 2), trace = TRUE)
#' print(trace_steps(fit), rounds = 1:2)
#' plot(trace_steps(fit), type = "objective")
#' @export
print.lode_soft_trace <- function(x, ..., rounds = NULL, n = 20) {
  steps <- current(x)
  about <- attr(x, "data")
  n <- check_count(n, 0, infinite = TRUE)
  part <- function(table, round) table[table$round == round, -1, drop = FALSE]
  em <- about$method == "EM"

  say("Steps of ", about$method, ". ", about$run)
  shown <- chosen_soft_rounds(rounds, steps$rounds$round, c(1, 2, Inf))
  for (round in shown) {
    cat("\nRound ", round, if (em) ", M step: weights and means\n" else ": centres\n", sep = "")
    print_rows(part(steps$centers, round), n)
    if (em) {
      spreads <- part(steps$covariances, round)
      columns <- unique(spreads$first)
      print_rows(spreads[match(spreads$first, columns) <= match(spreads$second, columns), ], n)
      say("E step: memberships, with a log-likelihood of ", short(part(steps$rounds, round)$loglik))
    } else {
      say("Memberships, with a cost of ", short(part(steps$rounds, round)$cost))
    }
    memberships <- part(steps$memberships, round)
    shares <- startsWith(names(memberships), "membership")
    memberships[shares] <- base::round(memberships[shares], 4)
    print_rows(memberships, n)
  }
  if (length(shown) < nrow(steps$rounds)) {
    cat("\n")
    say("Not shown: ", counted(nrow(steps$rounds) - length(shown), "round"), ". See `rounds`.")
  }
  invisible(x)
}

#' @rdname lode_soft_trace
#' @export
plot.lode_soft_trace <- function(x, ..., type = "rounds", rounds = NULL, columns = NULL) {
  check_dots_empty(...)
  steps <- current(x)
  about <- attr(x, "data")
  em <- about$method == "EM"
  course <- new_table(list(
    round = steps$rounds$round,
    value = steps$rounds[[if (em) "loglik" else "cost"]]
  ))
  objective <- if (em) "log-likelihood" else "cost"
  picture <- if (names(check_choice(type, c("rounds", "objective"))) == "rounds") {
    usual <- pmax(1:6, round(nrow(course)^(0:5 / 5)))
    course <- course[course$round %in% chosen_soft_rounds(rounds, course$round, usual), ]
    titles <- paste0("Round ", course$round, ": ", vapply(course$value, short, ""))
    plot_soft_rounds(steps, about$x, course$round, titles, columns) +
      ggplot2::labs(subtitle = paste0("With the ", objective, "; pale rows are in doubt"))
  } else {
    start_plot(course, ggplot2::aes(.data$round, .data$value)) +
      (if (nrow(course) > 1) ggplot2::geom_line(colour = palette_lode[["blue"]])) +
      geom_rows(10 * nrow(course), colour = palette_lode[["blue"]]) +
      ggplot2::scale_x_continuous(breaks = whole_breaks) +
      ggplot2::labs(y = objective)
  }
  picture + ggplot2::labs(title = paste("The rounds of", about$method))
}

plot_soft_rounds <- function(steps, x, rounds, titles, columns) {
  plane <- choose_plane(x, columns)
  k <- max(steps$centers$cluster)
  in_panels <- function(make) {
    do.call(
      rbind,
      lapply(seq_along(rounds), function(i) {
        cbind(make(rounds[i]), panel = factor(titles[i], titles))
      })
    )
  }
  centers_in <- function(round) {
    table <- steps$centers[steps$centers$round == round, ]
    as.matrix(table[utils::tail(seq_along(table), ncol(x))])
  }
  points <- in_panels(function(round) {
    table <- steps$memberships[steps$memberships$round == round, ]
    cbind(
      plane$project(x),
      cluster = factor(table$cluster, seq_len(k)),
      membership = do.call(pmax, unname(table[2 + seq_len(k)]))
    )
  })
  centers <- in_panels(function(round) {
    cbind(plane$project(centers_in(round)), cluster = factor(seq_len(k)))
  })
  em <- !is.null(steps$covariances)
  outlines <- if (em) {
    in_panels(function(round) {
      spreads <- matrix(steps$covariances$covariance[steps$covariances$round == round], ncol = k)
      parts <- list(
        weights = steps$centers$weight[steps$centers$round == round],
        centers = centers_in(round),
        spreads = t(spreads),
        full = nrow(spreads) > ncol(x)
      )
      marginal <- project_gmm(parts, plane, x)
      if (plane$flat) gmm_curves(marginal, range(points$x)) else gmm_ellipses(marginal, 0.8)
    })
  }

  start_plot(points, ggplot2::aes(.data$x, .data$y, colour = .data$cluster)) +
    ggplot2::geom_point(
      ggplot2::aes(alpha = .data$membership),
      size = if (nrow(x) > most_named_rows) 1.3 else 2.5,
      stroke = 0
    ) +
    (if (em) geom_outlines(outlines)) +
    ggplot2::geom_point(data = centers, shape = 4, size = 2.5, colour = "black") +
    ggplot2::scale_alpha(range = c(0.2, 1), guide = "none") +
    scale_clusters(k) +
    ggplot2::facet_wrap("panel", ncol = ceiling(sqrt(length(rounds)))) +
    plane_axes(plane, points) +
    ggplot2::theme(panel.border = ggplot2::element_rect(fill = NA, colour = "grey80"))
}
