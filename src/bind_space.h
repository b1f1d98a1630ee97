#pragma once

#include <memory>

#include "bind.h"
#include "core/distance/space.h"

namespace lode::bind {

// The space that R's `as_space()` describes, with the queries of `as_new_space()` unless `queries`
// is NULL. It reads their vectors in place.
std::unique_ptr<Space> make_space(SEXP space, SEXP queries = R_NilValue);

}  // namespace lode::bind
