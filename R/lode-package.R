#' @section Where to start:
#' Functions come in families: `describe_*()`, `test_*()` and `reduce_*()` for statistics;
#' `find_*()` for searches; `classify_*()`, `cluster_*()`, `outliers_*()` and `mine_*()` for the
#' methods; and `evaluate_*()` to judge them. [read_access_log()] starts web usage mining, and
#' [explore()] takes a first look at baskets and points. The vignettes, which
#' `vignette(package = "lode")` lists, work through small examples.
#'
#' @section Threads and instruction sets:
#' * The option `lode.threads`, a whole number, sets how many threads a call may use. The default
#'   is [parallelly::availableCores()]. Small inputs use one thread.
#' * The widest of AVX-512, AVX2 and the baseline (SSE2 or NEON) that the processor has is chosen at
#'   run time; Windows uses the baseline. The environment variable `LODE_SIMD` (`baseline`, `avx2`
#'   or `avx512`) caps the choice.
#'
#' One [set.seed()] gives one result on any number of threads. The instruction set changes none
#' either, except by rounding in mixtures, fuzzy c-means, linear classifiers and principal
#' components. [lode_setup()] shows what is in force.
#'
#' @section Errors, interrupts and progress:
#' Errors are conditions of class `lode_error`; those about a size limit are also of class
#' `lode_error_limit`. Warnings are of class `lode_warning`. A computation can be interrupted at
#' any time, and shows its progress after two seconds.
#'
#' @section Saved results:
#' A result is plain R data with a format version, so [saveRDS()] stores all of it and later
#' versions of lode can read it.
#' @keywords internal
#' @useDynLib lode, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom stats predict
#' @importFrom utils .DollarNames str
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

# ggplot2 masks this with its pronoun; importing it from rlang would slow down library(lode).
.data <- NULL
