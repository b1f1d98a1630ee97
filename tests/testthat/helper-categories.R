# The 16 votes of each member of Congress, and then the party.
read_votes <- function(path) {
  lines <- grep("^['?]", readLines(path), value = TRUE)
  utils::read.csv(text = lines, header = FALSE, quote = "'", na.strings = "?")
}
