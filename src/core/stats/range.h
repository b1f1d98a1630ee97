#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

struct Range {
  double lower;
  double upper;
  double width() const { return upper - lower; }
};

// The extremes of each column; both are NaN if it holds a value that is not finite.
std::vector<Range> column_ranges(Context& context, MatrixView x);

}  // namespace lode
