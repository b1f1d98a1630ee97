# No package builds these profiles, so the peers are what an analyst would write with base R
# and cluster.
portal_views <- function(visitors) {
  portal <- lode::simulate_portal(visitors)
  views <- portal$views
  views$visitor <- factor(views$visitor)
  list(views = views, topics = portal$topics)
}

profiles <- function(visitors, target = 2, within = NULL) {
  list(
    target = target,
    within = within,
    input = function() portal_views(visitors),
    lode = list(
      answer = function(fit) unname(fit$profiles),
      run = function(x) lode::user_profiles(x$views, x$topics)
    ),
    peers = list(
      "rowsum" = list(answer = unname, run = function(x) {
        views <- x$views
        sums <- rowsum(cbind(1, x$topics[views$path, ]) * views$dwell, views$session)
        owner <- views$visitor[match(seq_len(nrow(sums)), views$session)]
        rowsum(sums[, -1] / sums[, 1], owner) / tabulate(owner)
      })
    )
  )
}

user_distances <- function(visitors) {
  list(
    target = 2,
    needs = "cluster",
    input = function() do.call(lode::user_profiles, unname(portal_views(visitors))),
    lode = list(
      answer = function(d) sum(as.vector(d)),
      run = function(x) lode::user_distances(x, c("duration", "sessions"))
    ),
    peers = list(
      "cluster::daisy" = list(
        answer = sum,
        run = function(x) cluster::daisy(cbind(x$duration, x$sessions), "gower")
      )
    )
  )
}

list(
  "user profiles, 1e6 views" = profiles(4e4),
  "user distances 4e3" = user_distances(4e3),
  "small user profiles" = profiles(6, target = 1, within = 0.002)
)
