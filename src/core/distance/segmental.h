#pragma once

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// The Manhattan segmental distance is the mean absolute difference over some of the columns.
// Writes that of rows `first` to `last - 1` from `point`, which has a value for every column.
void segmental_distances(Simd level, MatrixView x, std::size_t first, std::size_t last,
                         const double* point, Span<const Index> columns, double* out);

}  // namespace lode
