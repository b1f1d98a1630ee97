# Runs benchmark cases. Each file cases-*.R ends in a named list of cases, and a case has:
#   input   function(): the data, made once and given to every contender
#   lode    a contender
#   peers   a named list of contenders, of which the fastest counts
#   target  the wanted ratio of the peer's time to lode's; or `within`, seconds that also suffice
#   group   a name, for cases whose ratios are also reported as a geometric mean
#   needs   packages; `files`, paths below LODE_DATA; `variables`, of the environment
# A contender has `run(prepared)`, which is timed, and two functions that are not: `prepare(input)`
# and `answer(result)`, which reduces the result to something that all.equal() can compare.
# One that runs outside R times itself, and has `seconds(result)`; its memory is not measured.

# n rows around k centres that are uniform on [-10, 10]^d, with normal noise.
blobs <- function(n, d, k, sd) {
  centers <- matrix(stats::runif(k * d, -10, 10), k)
  centers[sample.int(k, n, replace = TRUE), , drop = FALSE] + stats::rnorm(n * d, sd = sd)
}

load_cases <- function(folder) {
  files <- list.files(folder, "^cases-.*[.]R$", full.names = TRUE)
  do.call(c, lapply(files, function(file) source(file, new.env())$value))
}

# The resident memory now, or its peak, in MB; NA where the system does not tell.
memory <- function(field) {
  if (!file.exists("/proc/self/status")) {
    return(NA)
  }
  as.double(gsub("[^0-9]", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

# Runs in a process of its own. The time is the median of as many runs as fit in two seconds, but
# of at least three unless the first takes longer. The memory is what the first run added at its
# peak, the result included.
measure <- function(folder, name, who, input_file) {
  case <- load_cases(folder)[[name]]
  contender <- c(list(lode = case$lode), case$peers)[[who]]
  lapply(case$needs, loadNamespace)
  lode::lode_setup()
  prepared <- (if (is.null(contender$prepare)) identity else contender$prepare)(readRDS(input_file))
  gc()
  if (file.exists("/proc/self/clear_refs")) {
    cat("5", file = "/proc/self/clear_refs")
  }
  before <- memory("VmRSS")
  times <- numeric()
  repeat {
    set.seed(1)
    start <- as.double(Sys.time())
    result <- contender$run(prepared)
    seconds <- as.double(Sys.time()) - start
    outside <- !is.null(contender$seconds)
    times <- c(times, if (outside) contender$seconds(result) else seconds)
    if (length(times) == 1) {
      peak <- if (outside) NA else memory("VmHWM") - before
    }
    if (any(times[1] > 2, length(times) == 200, length(times) >= 3 & sum(times) > 2)) {
      break
    }
    rm(result)
    if (times[length(times)] > 0.02) gc()
  }
  list(seconds = stats::median(times), megabytes = peak, answer = contender$answer(result))
}

# NULL if the contender takes longer than `timeout` seconds.
measure_apart <- function(folder, name, who, input_file, timeout = Inf) {
  child <- function(folder, ...) {
    source(file.path(folder, "harness.R"))
    get("measure")(folder, ...)
  }
  tryCatch(
    callr::r(child, list(folder, name, who, input_file), timeout = timeout),
    callr_timeout_error = function(error) NULL
  )
}

# A peer is stopped once it cannot be the fastest; the allowance is for its start and its answer.
fastest_peer <- function(folder, name, case, input_file) {
  best <- NULL
  for (who in names(case$peers)) {
    start <- Sys.time()
    run <- measure_apart(folder, name, who, input_file, if (is.null(best)) Inf else best$allowed)
    allowed <- 1.5 * as.double(Sys.time() - start, units = "secs") + 3
    if (!is.null(run) && (is.null(best) || run$seconds < best$seconds)) {
      best <- c(run, name = who, allowed = allowed)
    }
  }
  best
}

run_case <- function(folder, name, case) {
  absent <- c(
    Filter(function(package) !nzchar(system.file(package = package)), case$needs),
    case$files[!file.exists(file.path(Sys.getenv("LODE_DATA"), case$files))],
    Filter(function(variable) !nzchar(Sys.getenv(variable)), case$variables)
  )
  if (length(absent) > 0) {
    cat(sprintf("%-34s skipped: needs %s\n", name, toString(absent)))
    return(NULL)
  }
  input_file <- tempfile()
  on.exit(unlink(input_file))
  set.seed(1)
  saveRDS(case$input(), input_file, compress = FALSE)
  ours <- measure_apart(folder, name, "lode", input_file)
  peer <- fastest_peer(folder, name, case, input_file)
  ratio <- peer$seconds / ours$seconds
  agree <- isTRUE(all.equal(ours$answer, peer$answer, tolerance = 1e-9))
  met <- ratio >= case$target || isTRUE(ours$seconds < case$within)
  cat(sprintf(
    "%-34s %9.4f %6.0f  %-22s %9.4f %6.0f %7.1f  %-16s %s\n",
    name,
    ours$seconds,
    ours$megabytes,
    peer$name,
    peer$seconds,
    peer$megabytes,
    ratio,
    paste(
      if (is.null(case$within)) case$target else paste(case$within, "s"),
      if (met) "met" else "MISSED"
    ),
    if (agree) "agree" else "DIFFER"
  ))
  data.frame(group = if (is.null(case$group)) NA else case$group, ratio = ratio, agree = agree)
}

print_machine <- function() {
  setup <- lode::lode_setup()
  cat(R.version.string, "; ", setup$threads, " threads; ", setup$simd, "\n", sep = "")
  cat(sprintf(
    "%-34s %9s %6s  %-22s %9s %6s %7s  %-16s %s\n",
    "case",
    "lode, s",
    "MB",
    "fastest peer",
    "s",
    "MB",
    "ratio",
    "target",
    "answers"
  ))
}

print_groups <- function(results) {
  for (group in unique(stats::na.omit(results$group))) {
    ratios <- results$ratio[results$group %in% group]
    cat(sprintf(
      "%s: geometric mean %.1f, least %.1f, over %d cases\n",
      group,
      exp(mean(log(ratios))),
      min(ratios),
      length(ratios)
    ))
  }
}
