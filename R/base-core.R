# The one way into the C++ core.

the <- new.env(parent = emptyenv())

simd_levels <- c("baseline", "avx2", "avx512")

# Calls `core(settings, ...)`, shows its progress under `label`, and turns its exceptions into
# lode errors. `on_limit` is given the unit of a limit that was passed, and must raise the error.
call_core <- function(core, ..., label = "Computing", on_limit = NULL) {
  settings <- list(
    threads = thread_count(),
    simd = simd_cap(),
    progress = progress_reporter(label, environment())
  )
  result <- tryCatch(core(settings, ...), "C++Error" = identity)
  if (!inherits(result, "C++Error")) {
    return(result)
  }
  if (inherits(result, "lode::LimitError")) {
    on_limit(conditionMessage(result))
  }
  if (inherits(result, "std::bad_alloc")) {
    stop_lode("There is not enough memory for this. Use less data.", class = "lode_error_limit")
  }
  stop_lode("{conditionMessage(result)}")
}

thread_count <- function() {
  set <- names(.Options)
  unknown <- set[startsWith(set, "lode.") & set != "lode.threads"]
  if (length(unknown) > 0) {
    stop_lode(c("There is no option {.arg {unknown[1]}}.", i = "The one option is `lode.threads`."))
  }
  threads <- getOption("lode.threads")
  if (!is.null(threads)) {
    return(check_count(threads, max = 1024, arg = "lode.threads"))
  }
  # Asking takes longer than a small job.
  if (is.null(the$cores)) {
    the$cores <- unname(parallelly::availableCores())
  }
  the$cores
}

simd_cap <- function() {
  cap <- Sys.getenv("LODE_SIMD")
  if (nzchar(cap)) check_choice(cap, simd_levels, arg = "LODE_SIMD") else length(simd_levels)
}

# The bar appears after two seconds, and is removed when `frame` ends, however it ends.
progress_reporter <- function(label, frame) {
  bar <- NULL
  function(seconds, done) {
    if (seconds < 2) {
      return()
    }
    if (is.null(bar)) {
      old <- options(cli.progress_show_after = 0)
      on.exit(options(old))
      bar <<- cli::cli_progress_bar(
        label,
        total = 1001,
        format = "{cli::pb_spin} {cli::pb_name}{cli::pb_bar} {cli::pb_percent}",
        .envir = frame
      )
    }
    cli::cli_progress_update(id = bar, set = floor(1000 * min(done, 1)), .envir = frame)
  }
}

# The seed of the core's random streams: 52 bits from R's own stream, which thereby moves on.
draw_seed <- function() sum(floor(stats::runif(2) * 2^26) * c(2^26, 1))

#' Threads and instruction set in use
#'
#' @return A list with `threads`, the number of threads that a call may use, and `simd`, one of
#'   `"baseline"`, `"avx2"` and `"avx512"`. [lode-package] says how to set them.
#' @concept Parallelisierung
#' @examples
#' lode_setup()
#' @export
lode_setup <- function() {
  list(threads = as.integer(thread_count()), simd = simd_levels[call_core(core_simd)])
}
