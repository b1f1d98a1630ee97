#pragma once

#include "core/cluster/gmm_model.h"
#include "core/cluster/soft_starts.h"

namespace lode {

// A start ends when a round raises the log-likelihood by at most `tolerance` for each row.
struct GmmOptions : SoftOptions {
  MixtureShape shape = MixtureShape::full;
  bool shared = false;
  double floor = 1;          // The least variance, as a share of each column's.
  Span<const Index> labels;  // If given, the one start. Every component must have a row.
};

struct GmmResult {
  Mixture mixture;
  std::vector<double> floors;  // By column.
  std::vector<Index> floored;  // By component: the directions that the floor holds up.
  Index collapse = 0;          // The most of those, not counting constant columns.
  double log_likelihood = 0;
  std::size_t rounds = 0;
  bool converged = false;
  std::vector<double> start_likelihoods;
};

// Fits a Gaussian mixture by EM (Dempster, Laird and Rubin 1977). A round is an M step and then an
// E step, and costs O(n k d^2) with full covariances and O(n k d) otherwise. Of the starts that
// collapse least, the likeliest wins: a collapse can buy any likelihood.
//
// `x` must be finite and have at least k distinct rows. With labels, or k = 1, `starts` must be 1.
// `trace` records the winning start:
// "rounds", and for each round the "weights", "means", "covariances" and "memberships".
GmmResult gmm(Context& context, MatrixView x, const GmmOptions& options, Trace* trace);

// The probabilities, the likeliest component and the log density of each row.
void assign_to_mixture(Context& context, MatrixView x, const Mixture& mixture, SoftAssignment to);

}  // namespace lode
