#pragma once

// Outlier scores of the queries of a space. A row is never its own neighbour.

#include <vector>

#include "core/distance/space.h"

namespace lode {

enum class DistanceScore { kth, sum, mean };

// From the distances to the `k` nearest rows.
std::vector<double> knn_scores(Context& context, const Space& space, std::size_t k,
                               DistanceScore score);

// The local outlier factor (Breunig, Kriegel, Ng and Sander 2000). A neighbourhood holds all rows
// as near as the k-th.
struct Lof {
  std::vector<double> score;
  std::vector<double> k_distance;
  std::vector<double> density;
};

// A row with m >= k copies has k-distance 0, and so an infinite density. With `spread`, its
// k-distance counts as k / m of the distance to the nearest row that differs. Infinity over
// infinity scores 1. Memory is linear in rows times k, however many ties there are.
Lof lof(Context& context, const Space& space, std::size_t k, bool spread);

// The scores of new queries, given the `k_distance` and `density` of the rows.
std::vector<double> lof_of_queries(Context& context, const Space& space, std::size_t k,
                                   Span<const double> k_distance, Span<const double> density);

}  // namespace lode
