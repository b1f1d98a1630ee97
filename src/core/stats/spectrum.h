#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

struct Spectrum {
  std::vector<double> values;  // Falling.
  Points vectors;              // Orthonormal.
};

// The eigenvalues and eigenvectors of a symmetric matrix. The error of a value is a few roundings
// of the largest. O(d^3), on one thread, and Eigen cannot be interrupted until it has finished.
Spectrum symmetric_spectrum(Context& context, Points matrix);

}  // namespace lode
