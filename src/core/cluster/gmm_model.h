#pragma once

// A mixture of normal distributions, and the two steps of EM.

#include <vector>

#include "core/cluster/soft_pass.h"

namespace lode {

enum class MixtureShape { spherical, diagonal, full };

struct Mixture {
  std::vector<double> weights;
  Points means;
  // For each component its covariance matrix if `full`, and otherwise only the diagonal.
  Points covariances;
  bool full = false;
};

// The covariances that a mixture may have.
struct MixtureFamily {
  MixtureShape shape = MixtureShape::full;
  bool shared = false;
  // The least variance of each column, positive. A full covariance minus the diagonal matrix of
  // these stays positive semidefinite; a spherical variance stays above their mean.
  std::vector<double> floors;

  SoftMoments moments() const {
    return shape == MixtureShape::full ? SoftMoments::products : SoftMoments::squares;
  }
};

// Cholesky's factor, in the lower triangle. Returns whether the matrix is positive definite; a
// pivot that rounding has wiped out is replaced, so that the factor can be used in any case.
bool factorise_covariance(Context& context, double* matrix, std::size_t dims);

// The E step. As a SoftWeigher it gives each row's probabilities, and its log density as score.
class MixtureDensity {
 public:
  MixtureDensity(Context& context, const Mixture& mixture);

  void operator()(Simd level, SoftTile& tile) const;
  std::size_t work_per_row() const { return factors_.size() * (factors_.dims() / 4 + 10); }

 private:
  const Mixture& mixture_;
  std::vector<double> peaks_;  // The log of weight times density at each mean.
  // Takes a deviation to a vector whose squared length is the drop from the peak: a factor for each
  // column or, if full, a lower triangular matrix whose rows each begin with a constant term.
  Points factors_;
};

// The M step: the likeliest mixture of the family, given sums about the `references`. `floored`
// receives, for each component, in how many directions the floor held its variance up.
Mixture likeliest_mixture(Context& context, const SoftSums& sums, const Points& references,
                          const MixtureFamily& family, std::vector<Index>& floored);

}  // namespace lode
