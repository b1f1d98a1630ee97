# A simulated portal with its sessions, and their profiles with actions and feedback.
profiled_portal <- function(visitors = 60, seed = 1) {
  portal <- withr::with_seed(seed, simulate_portal(visitors))
  sessions <- sessionize(suppressMessages(clean_log(portal$log)), pseudonyms = FALSE)
  profiles <- user_profiles(sessions, portal$topics, zones = portal$zones, actions = portal$actions)
  list(portal = portal, sessions = sessions, profiles = add_feedback(profiles, portal$feedback))
}

# One visitor for each row of `interests`, who has just that profile.
profiles_with <- function(interests, sessions = 1) {
  rownames(interests) <- paste0("u", seq_len(nrow(interests)))
  colnames(interests) <- letters[seq_len(ncol(interests))]
  who <- rep(rownames(interests), sessions)
  user_profiles(data.frame(visitor = who, session = seq_along(who), path = who), interests)
}

letter_sessions <- function(...) strsplit(c(...), "")

public_sessions <- function(path) {
  log <- suppressWarnings(read_access_log(path))
  sessionize(suppressMessages(clean_log(log)))
}
