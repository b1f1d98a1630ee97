#pragma once

#include "core/cluster/soft_pass.h"
#include "core/cluster/soft_starts.h"

namespace lode {

// A start ends when the objective no longer falls, or no centre moves farther than `tolerance`
// times the root of the weighted mean squared distance.
struct FuzzyOptions : SoftOptions {
  double fuzzifier = 2;  // The exponent m, above 1.
  Points centers;        // If given, the one start.
};

struct FuzzyResult {
  Points centers;
  double cost = 0;  // The sum of membership^m times squared distance.
  std::size_t rounds = 0;
  bool converged = false;
  std::vector<double> start_costs;
};

// Fuzzy c-means (Bezdek 1981) from each start; returns the cheapest. A round moves the centres and
// then renews the memberships, in O(n k d).
//
// `x` must be finite and have at least k distinct rows. `trace` records the winning start:
// "rounds", and for each round from 0 the "centers" and "memberships".
FuzzyResult fuzzy(Context& context, MatrixView x, const FuzzyOptions& options, Trace* trace);

// The memberships of each row, its strongest cluster and its part of the cost. Centres at distance
// zero share all of a row's membership.
void assign_fuzzily(Context& context, MatrixView x, const Points& centers, double fuzzifier,
                    SoftAssignment to);

}  // namespace lode
