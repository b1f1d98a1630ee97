#pragma once

#include "bind_space.h"

namespace lode::bind {

// make_space() for the kind "paths", which R's `path_space()` describes.
std::unique_ptr<Space> make_path_space(const Rcpp::List& space, SEXP queries);

}  // namespace lode::bind
