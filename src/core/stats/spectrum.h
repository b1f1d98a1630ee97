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
// QR steps with Wilkinson's shift. The error of a value is a few roundings of the largest. O(d^3).
// It plans the job's progress only if it will take long.
Spectrum symmetric_spectrum(Context& context, Points matrix);

}  // namespace lode
