# Installs lode and what it lacks, then runs lode::explore().

usage <- "Usage: Rscript tools/start.R [--name=value ...]

Without --baskets and --points, it runs on the bundled data.

  --baskets=FILE     mine rules from this file
  --support=0.01     the least support (default: lowered until there are 100 rules)
  --confidence=0.6   the least confidence
  --points=FILE      cluster the rows of this file
  --k=3              the number of clusters (default: the elbow among 1 to 10)
  --columns=1:4,7    the columns to cluster, by number or name (default: all numeric ones)
  --out=FOLDER       where to save the plots (default: lode-plots)

For a file that needs an option of read_baskets() or read_points(), put it after the reader's name:
  --baskets.format=long --baskets.id=order --baskets.item=product --points.dec=, --points.skip=2"

fail <- function(...) {
  message(...)
  quit(status = 1)
}

parse_arguments <- function(words) {
  if (any(words %in% c("-h", "--help"))) {
    writeLines(usage)
    quit()
  }
  # --name value is the same as --name=value.
  bare <- which(grepl("^--[^=]+$", words) & !startsWith(c(words[-1], "--"), "--"))
  words[bare] <- paste0(words[bare], "=", words[bare + 1])
  words <- words[setdiff(seq_along(words), bare + 1)]
  known <- "^--((baskets|points)([.][a-z]+)?|support|confidence|k|columns|out)=."
  if (!all(grepl(known, words))) {
    fail("Cannot use ", words[!grepl(known, words)][1], "\n\n", usage)
  }
  stats::setNames(as.list(sub("^[^=]*=", "", words)), sub("^--([^=]*)=.*", "\\1", words))
}

as_value <- function(text) utils::type.convert(text, as.is = TRUE, na.strings = character())

parse_columns <- function(text) {
  columns <- lapply(strsplit(text, ",")[[1]], function(part) {
    ends <- if (grepl("^[0-9]+(:[0-9]+)?$", part)) as.integer(strsplit(part, ":")[[1]])
    if (is.null(ends)) list(part) else as.list(ends[1]:ends[length(ends)])
  })
  do.call(c, columns)
}

read_input <- function(given, name, reader) {
  options <- given[startsWith(names(given), paste0(name, "."))]
  if (is.null(given[[name]])) {
    if (length(options) > 0) {
      fail("--", names(options)[1], " needs --", name)
    }
    return(NULL)
  }
  options <- lapply(options, function(text) if (text %in% c(" ", "\t")) text else as_value(text))
  names(options) <- sub(".*[.]", "", names(options))
  do.call(reader, c(list(given[[name]]), options))
}

run <- function(given) {
  arguments <- lapply(given[intersect(names(given), c("support", "confidence", "k"))], as_value)
  arguments$out <- given[["out"]]
  if (!is.null(given[["columns"]])) {
    arguments$columns <- parse_columns(given[["columns"]])
  }
  arguments$baskets <- read_input(given, "baskets", lode::read_baskets)
  arguments$points <- read_input(given, "points", lode::read_points)
  set.seed(1)
  do.call(lode::explore, arguments)
}

given <- parse_arguments(commandArgs(trailingOnly = TRUE))
script <- gsub(
  "~+~",
  " ",
  sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1]),
  fixed = TRUE
)
source(file.path(dirname(script), "install.R"))
install_lode(dirname(dirname(normalizePath(script))))
options(warn = 1)
invisible(tryCatch(run(given), lode_error = function(error) {
  fail("Error: ", conditionMessage(error))
}))
