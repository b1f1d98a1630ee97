#pragma once

// What criterion functions are summed from. Labels are codes from 1, and every one must be used.

#include "core/base/matrix.h"
#include "core/classify/labels.h"
#include "core/distance/space.h"

namespace lode {

// Returns the clusters' means, and writes each row's squared Euclidean distance to its own.
Points squares_to_means(Context& context, MatrixView x, LabelCodes labels, Span<double> squares);

// Writes the sum and the largest of each row's distances to the rows of its own cluster. The time
// is quadratic in the clusters' sizes, and least if the rows of a cluster lie together.
void distances_within(Context& context, const Space& space, LabelCodes labels, Span<double> sums,
                      Span<double> largest);

}  // namespace lode
