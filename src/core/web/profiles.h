#pragma once

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// Non-obvious user profiles, after Mushtaq, Werner, Tolle and Zicari (2004). Both functions take
// runs from `offsets[i]` to `offsets[i + 1]`, write a column-major matrix, and take linear time.

// For each run of `rows`, the mean of those rows of `topics` under `weights`. An entry whose weight
// is NaN is left out; if the weights are absent or sum to 0, entries count equally. A run without
// entries gets NaN.
void mean_topics(Context& context, Span<const Index> offsets, Span<const Index> rows,
                 Span<const double> weights, MatrixView topics, double* out);

// For each row x of `scores`, the profile after it: w = (n w + recency x) / (n + recency), where n
// counts the earlier rows of its run.
void running_profiles(Context& context, Span<const Index> offsets, MatrixView scores,
                      double recency, double* out);

}  // namespace lode
