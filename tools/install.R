# Installs lode and the packages that it needs, with nothing but R and a C++ compiler.
# tools/start.R and tools/test.R source this file.

# The library to install into: the first on the path if it is writable, or else the user's own.
writable_library <- function() {
  library <- .libPaths()[1]
  if (file.access(library, 2) != 0) {
    library <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
    dir.create(library, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(library, .libPaths()))
  }
  library
}

cran <- function() {
  repos <- getOption("repos")
  if (is.null(repos) || "@CRAN@" %in% repos) c(CRAN = "https://cloud.r-project.org") else repos
}

# The packages in the given fields of DESCRIPTION that are absent or too old.
missing_packages <- function(root, fields) {
  entries <- trimws(unlist(strsplit(read.dcf(file.path(root, "DESCRIPTION"), fields), ",")))
  names <- sub("[ (].*", "", entries)
  least <- ifelse(grepl(">=", entries), gsub(".*>=|[ )]", "", entries), "0.0")
  present <- mapply(
    function(name, version) {
      nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
    },
    names,
    least
  )
  unique(names[!present])
}

# testthat needs fs, whose current release needs either libuv or cmake; and current arules needs
# R 4.5. Where these are lacking, earlier releases serve.
earlier_releases <- function(wanted) {
  needs_fs <- "testthat" %in% wanted && !nzchar(system.file(package = "fs"))
  c(
    fs = if (needs_fs && .Platform$pkgType == "source" && !nzchar(Sys.which("cmake"))) "1.6.6",
    arules = if ("arules" %in% wanted && getRversion() < "4.5") "1.7-7"
  )
}

install_missing <- function(root, fields, except = character()) {
  absent <- function() setdiff(missing_packages(root, fields), except)
  wanted <- absent()
  if (length(wanted) == 0) {
    return(invisible())
  }
  message("Installing ", toString(wanted), " into ", writable_library())
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  earlier <- earlier_releases(wanted)
  for (name in names(earlier)) {
    archive <- sprintf(
      "%1$s/src/contrib/Archive/%2$s/%2$s_%3$s.tar.gz",
      cran()[1],
      name,
      earlier[name]
    )
    utils::install.packages(archive, writable_library(), NULL, type = "source", quiet = TRUE)
  }
  wanted <- setdiff(wanted, names(earlier))
  if (length(wanted) > 0) {
    utils::install.packages(wanted, writable_library(), repos = cran(), Ncpus = 2, quiet = TRUE)
  }
  if (length(absent()) > 0) {
    stop(
      "Could not install ",
      toString(absent()),
      ". To see why, run install.packages() for it in R.",
      call. = FALSE
    )
  }
}

# Builds from a clean copy of the sources, unless these very sources are installed already.
install_lode <- function(root) {
  install_missing(root, c("Imports", "LinkingTo"))
  files <- list.files(root, recursive = TRUE)
  files <- files[grepl("^(DESCRIPTION|NAMESPACE|LICENSE|(R|src|man|data|inst)/)", files)]
  files <- files[!grepl("[.](o|so|dll)$", files)]
  sums <- paste(tools::md5sum(file.path(root, files)), files)
  stamp <- file.path(writable_library(), "lode", "sources.md5")
  if (file.exists(stamp) && identical(readLines(stamp), sums)) {
    return(invisible())
  }

  message("Building lode, which takes a minute or two")
  copy <- file.path(tempfile(), "lode")
  for (folder in unique(dirname(file.path(copy, files)))) {
    dir.create(folder, FALSE, TRUE)
  }
  file.copy(file.path(root, files), file.path(copy, files), copy.mode = FALSE)
  log <- tempfile()
  status <- system2(
    file.path(R.home("bin"), "R"),
    c("CMD", "INSTALL", shQuote(paste0("--library=", writable_library())), shQuote(copy)),
    stdout = log,
    stderr = log
  )
  if (status != 0) {
    writeLines(utils::tail(readLines(log), 40))
    stop("lode could not be built. It needs R 4.2 and a C++17 compiler.", call. = FALSE)
  }
  writeLines(sums, stamp)
}

if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
  Sys.setenv(MAKEFLAGS = "-j2")
}
