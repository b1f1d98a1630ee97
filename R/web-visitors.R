#' Pseudonyms that last from one log to the next
#'
#' With a secret key, [sessionize()] gives a visitor the same pseudonym in every log, so that
#' profiles can be updated. `visitor_key()` makes such a key, and `visitor_pseudonyms()` gives the
#' pseudonyms of known visitors, as for joining their feedback or registration data.
#'
#' A pseudonym is the SipHash-2-4 of the visitor's identity under the key. Without the key nobody
#' can reverse it, or test a guess. With the key one can try every address, so keep it as you would
#' a password, and apart from the results. No result of this package contains it.
#'
#' An identity is the login; or `name=value` of the visitor cookie; or the client and the agent,
#' joined by a space; or the client alone; or the value in a table's own visitor column.
#'
#' @param id A character vector, factor or numeric vector of identities.
#' @param key A string of at least 16 characters that nobody can guess, as from `visitor_key()`.
#' @return `visitor_key()` returns a string of 32 hexadecimal digits. It comes from the system's
#'   source of randomness, and does not depend on [set.seed()]. `visitor_pseudonyms()` returns a
#'   character vector with 16 such digits for each `id`, or `NA` for a missing one.
#' @concept Pseudonymisierung
#' @concept Datenschutz
#' @examples
#' key <- visitor_key()
#' visitor_pseudonyms(c("ada", "bob", "ada"), key)
#' @export
visitor_key <- function() core_random_key()

#' @rdname visitor_key
#' @export
visitor_pseudonyms <- function(id, key) {
  bytes <- key_bytes(key)
  if (missing(id) || !is.atomic(id)) {
    stop_lode("{.arg id} must be a vector of logins or other identities.")
  }
  core_pseudonyms(enc2utf8(as.character(value_labels(id))), bytes)
}

# An error must not show the key.
key_bytes <- function(key) {
  if (missing(key) || !rlang::is_string(key) || nchar(key, "bytes") < 16) {
    stop_lode(c(
      "{.arg key} must be one string of at least 16 characters.",
      i = "Make one with {.fn visitor_key}, and keep it for later logs."
    ))
  }
  if (grepl("^[0-9a-f]{32}$", key)) {
    as.raw(strtoi(substring(key, seq(1, 31, 2), seq(2, 32, 2)), 16))
  } else {
    charToRaw(enc2utf8(key))
  }
}

# Who made each request of a log, as `codes` by first appearance and `labels`.
log_identities <- function(log, cookie) {
  clients <- distinct_text(log, "client")
  agents <- distinct_text(log, "agent")
  pairs <- call_core(core_number_pairs, clients$codes, agents$codes)
  codes <- pairs$codes
  labels <- clients$labels[clients$codes[pairs$first]]
  agent <- agents$labels[agents$codes[pairs$first]]
  both <- which(!is.na(labels) & !is.na(agent))
  labels[both] <- paste(labels[both], agent[both])
  for (better in c(if (!is.null(cookie)) list(cookie_values(log, cookie)), list(log_logins(log)))) {
    known <- which((!is.na(better$labels))[better$codes])
    codes[known] <- length(labels) + better$codes[known]
    labels <- c(labels, better$labels)
  }
  merged <- merge_labels(codes, labels)
  used <- call_core(core_number_pairs, merged$codes, merged$codes)
  list(codes = used$codes, labels = merged$labels[merged$codes[used$first]])
}

log_logins <- function(log) {
  users <- distinct_text(log, "user")
  users$labels[users$labels %in% c("", "-")] <- NA
  users
}

# `name=value` of one cookie in each row's list of cookies, or NA.
cookie_values <- function(log, cookie) {
  check_string(cookie)
  cookies <- distinct_text(log, "cookie")
  pattern <- paste0("^(?:.*?;[+ ]*)??(\\Q", cookie, "\\E=[^;]+).*")
  has <- grepl(pattern, cookies$labels, perl = TRUE)
  if (!any(has)) {
    stop_lode("No request in {.arg log} has the cookie {quoted(cookie)}.")
  }
  cookies$labels <- ifelse(has, sub(pattern, "\\1", cookies$labels, perl = TRUE), NA)
  cookies
}

# Names that owe nothing to the identities. The `tag` of the log keeps the first visitor of one log
# from being taken for the first of another.
numbered_visitors <- function(count, tag) {
  sprintf(paste0("v%0", nchar(count), "d-%s"), seq_len(count), substr(tag, 1, 8))
}
