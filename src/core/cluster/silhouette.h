#pragma once

#include <vector>

#include "core/distance/metric.h"

namespace lode {

struct SilhouetteOptions {
  std::size_t clusters = 2;  // Labels run from 0 to `clusters - 1`, and each occurs.
  // The lecture's variant divides the distances within a cluster by its full size, and scores 0
  // where they are all zero.
  bool lecture = false;
};

struct Silhouette {
  std::vector<double> widths;
  std::vector<Index> neighbors;  // The other cluster that is nearest on average; first on a tie.
};

// Silhouette widths (Rousseeuw 1987) from points: O(n^2 d) time, and one copy of the data.
Silhouette silhouette(Context& context, MatrixView x, Metric metric, Span<const Index> labels,
                      const SilhouetteOptions& options);

// The same from the lower triangle of a distance matrix, stored by column.
Silhouette silhouette(Context& context, Span<const double> distances, Span<const Index> labels,
                      const SilhouetteOptions& options);

}  // namespace lode
