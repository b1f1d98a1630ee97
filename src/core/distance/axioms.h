#pragma once

#include <optional>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

struct Detour {
  Index from;
  Index via;
  Index to;
};

// The first rows, by `to`, then `via`, then `from`, for which the square matrix `d` has
// d(from, to) > (d(from, via) + d(via, to)) * (1 + tolerance). O(n^3).
std::optional<Detour> shorter_detour(Context& context, MatrixView d, double tolerance);

}  // namespace lode
