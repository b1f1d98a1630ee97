# The 16 votes of each member of Congress, and then the party.
vote_table <- function() {
  lines <- grep("^['?]", readLines(public_data("clustering/vote.arff.gz")), value = TRUE)
  utils::read.csv(text = lines, header = FALSE, quote = "'", na.strings = "?")
}
