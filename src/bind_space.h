#pragma once

#include <memory>

#include "bind.h"
#include "core/distance/space.h"

namespace lode::bind {

// The storage of a double vector, which is never converted or copied.
inline Span<const double> real_values(SEXP x) {
  require_intact(TYPEOF(x) == REALSXP);
  return {REAL_RO(x), static_cast<std::size_t>(XLENGTH(x))};
}

// The space that R's `as_space()` describes, with the queries of `as_new_space()` unless `queries`
// is NULL. It reads their vectors in place.
std::unique_ptr<Space> make_space(SEXP space, SEXP queries = R_NilValue);

}  // namespace lode::bind
