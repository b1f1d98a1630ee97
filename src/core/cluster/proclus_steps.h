#pragma once

// The steps that PROCLUS repeats.

#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// For each cluster a point, and the columns in which distances to it count.
struct Subspaces {
  Points centers;
  std::vector<std::vector<Index>> columns;
};

struct SubspaceLabels {
  Buffer<Index> labels;    // The nearest centre, the first on a tie; -1 for an outlier.
  Buffer<double> nearest;  // The segmental distance to it.
  Buffer<double> second;   // And to the next.
};

// A row is an outlier if it is beyond the radius of every centre. Without `radii`, none is.
SubspaceLabels assign_to_subspaces(Context& context, MatrixView x, const Subspaces& subspaces,
                                   Span<const double> radii = {});

// The distance from each centre, in its columns, to the nearest other one.
std::vector<double> subspace_radii(Context& context, const Subspaces& subspaces);

// Rows with the label -1 count in none of the following.
std::vector<Index> cluster_sizes(Span<const Index> labels, std::size_t k);

// Each cluster's mean. The sums are taken from its point in `near`, which keeps them small, and
// which an empty cluster keeps.
Points cluster_centroids(Context& context, MatrixView x, Span<const Index> labels,
                         const Points& near);

// By cluster and column, the mean absolute difference of its rows from its centre.
Points cluster_spreads(Context& context, MatrixView x, Span<const Index> labels,
                       const Points& centers);

// The same for each medoid's locality: the rows that are no farther from it, by Manhattan
// distance, than the nearest other medoid.
Points locality_spreads(Context& context, MatrixView x, const Points& medoids);

// Each cluster's spreads, standardised; 0 where they are all equal.
Points spread_scores(const Points& spreads);

// The two lowest scores of each cluster, and then the lowest of all others, `total` together.
std::vector<std::vector<Index>> choose_columns(const Points& scores, std::size_t total);

// The mean segmental distance of the rows from the centres that `spreads` were taken from.
double subspace_cost(const Points& spreads, const Subspaces& subspaces, Span<const Index> sizes);

}  // namespace lode
