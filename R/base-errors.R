# `message` is a cli template over the caller's variables and the named values in `...`. Users' text
# goes in by interpolation only, never by paste().
stop_lode <- function(message, ..., class = NULL, env = parent.frame()) {
  cli::cli_abort(
    message,
    class = c(class, "lode_error"),
    call = user_call(),
    .envir = list2env(list(...), parent = env)
  )
}

# cli's styling takes longer than many a job that warns, so the usual markup does without it.
warn_lode <- function(message, env = parent.frame()) {
  plain <- gsub("[{][.](arg|code) ([^{}]*)[}]", "`\\2`", message)
  fill <- if (any(grepl("{.", plain, fixed = TRUE))) cli::format_inline else cli::pluralize
  message[] <- vapply(plain, fill, "", .envir = env)
  rlang::warn(message, class = "lode_warning")
}

# The call by which the user entered the package, so that no helper has to pass it along.
user_call <- function() {
  parents <- sys.parents()
  frame <- sys.nframe()
  entry <- frame
  while (frame > 0) {
    home <- topenv(environment(sys.function(frame)))
    if (identical(home, topenv())) {
      entry <- frame
    } else if (!identical(home, .BaseNamespaceEnv)) {
      break
    }
    frame <- if (parents[frame] < frame) parents[frame] else 0
  }
  sys.frame(entry)
}

# Names the first few of many rows, columns or items.
some <- function(x, most = 5) {
  text <- paste(utils::head(x, most), collapse = ", ")
  if (length(x) > most) paste(text, "and", big(length(x) - most), "more") else text
}

quoted <- function(x) encodeString(as.character(x), quote = "\"")

describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    if (is.character(x)) quoted(x) else format(x)
  } else {
    paste0("an object of class ", class(x)[1], " and length ", length(x))
  }
}

need_package <- function(package) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stop_lode(c(
      "This needs the package {package}.",
      i = "Run {.code install.packages(\"{package}\")}."
    ))
  }
}
