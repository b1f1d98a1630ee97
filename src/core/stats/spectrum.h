#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

struct Spectrum {
  std::vector<double> values;  // Falling.
  Points vectors;              // Orthonormal.
};

// The eigenvalues and eigenvectors of a symmetric matrix, by Householder reflections and implicit
// QR steps with Wilkinson's shift. The error of a value is a few roundings of the largest. O(d^3);
// unlike Eigen's solver it can be interrupted, and uses threads and wide vectors.
Spectrum symmetric_spectrum(Context& context, Points matrix);

}  // namespace lode
