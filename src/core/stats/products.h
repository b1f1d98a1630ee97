#pragma once

// Products of a data matrix, whose columns are shifted on the way. Each sum is formed in one order
// on every instruction set and thread count.

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// The symmetric matrix (x - shifts)' (x - shifts). O(n d^2).
Points cross_products(Context& context, MatrixView x, Span<const double> shifts);

// Writes (x - shifts) axes' + offsets to the column-major `out`, which has a column for each axis.
// Empty `shifts` or `offsets` stand for zeros.
void project_rows(Context& context, MatrixView x, Span<const double> shifts, const Points& axes,
                  Span<const double> offsets, double* out);

// The inner product of two runs of values.
double inner_product(Simd level, const double* a, const double* b, std::size_t count);

// to += factor * from.
void add_multiple(Simd level, double* to, double factor, const double* from, std::size_t count);

}  // namespace lode
