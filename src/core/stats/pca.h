#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

struct PcaOptions {
  bool center = true;
  bool scale = false;
};

struct PrincipalAxes {
  std::vector<double> means;      // Zeros without centring.
  std::vector<double> scales;     // Ones without scaling; 0 marks a column that cannot be scaled.
  std::vector<double> variances;  // Falling, never negative; divisor n - 1.
  Points axes;                    // Orthonormal; the largest coordinate of each is positive.
};

// The min(max(n, 2), d) principal axes of `x`, in O(n d min(n, d)).
//
// They are the eigenvectors of the cross products, of the columns or, for wide data, of the rows.
// Squaring costs the small components their digits, so the data is projected on those and
// decomposed again. The standard deviations are then about as accurate as singular values.
PrincipalAxes principal_axes(Context& context, MatrixView x, PcaOptions options = {});

}  // namespace lode
