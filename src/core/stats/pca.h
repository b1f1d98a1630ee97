#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

struct Covariance {
  std::vector<double> means;
  Points matrix;  // Symmetric; divisor n - 1, and all zero for a single row.
};

// Centres the rows before it multiplies, so data far from zero loses no digits. O(n d^2).
Covariance covariance(Context& context, MatrixView x);

struct PrincipalAxes {
  std::vector<double> variances;  // Falling, never negative.
  Points axes;                    // Unit length; the largest coordinate of each is positive.
};

// The eigenvectors of a covariance matrix. O(d^3), and not interruptible: keep d moderate.
PrincipalAxes principal_axes(const Covariance& covariance);

}  // namespace lode
