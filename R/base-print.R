# The pieces of a printed summary.

big <- function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE)

short <- function(x) format(x, digits = 4, big.mark = ",", trim = TRUE)

percent <- function(share) paste0(format(100 * share, digits = 3, scientific = FALSE), "%")

counted <- function(n, unit) paste0(big(n), " ", unit, if (n != 1) "s")

# One wrapped paragraph.
say <- function(...) writeLines(strwrap(paste0(...), width = min(getOption("width"), 100)))

# The first rows of a table, text aligned left, and how many of `total` are not shown.
print_rows <- function(table, n = Inf, total = nrow(table)) {
  shown <- utils::head(table, min(n, nrow(table)))
  for (j in which(vapply(shown, is.character, NA))) {
    padded <- format(c(names(shown)[j], encodeString(shown[[j]])))
    names(shown)[j] <- padded[1]
    shown[[j]] <- padded[-1]
  }
  if (nrow(shown) > 0) {
    print(shown, digits = 4, row.names = FALSE)
  }
  if (total > nrow(shown)) say("... and ", big(total - nrow(shown)), " more")
}
