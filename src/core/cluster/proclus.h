#pragma once

#include <cstdint>
#include <vector>

#include "core/cluster/medoids_climb.h"
#include "core/cluster/proclus_steps.h"

namespace lode {

struct ProclusOptions {
  std::size_t k = 1;
  std::size_t total_columns = 2;  // Of all clusters together: from 2 k to k times the columns.
  std::size_t starts = 1;
  std::size_t sample_size = 1;  // The rows that the search sees; at least k.
  ClimbOptions climb;
  // Whether each start goes on after the climb, as `repair_subspaces()` describes.
  bool repair = true;
  bool outliers = true;
  std::uint64_t seed = 0;
};

struct ProclusResult {
  std::vector<Index> medoids;  // In ascending order.
  Subspaces subspaces;
  std::vector<double> radii;  // Infinite if outliers are not sought.
  Points spreads;             // Those that the columns were chosen by, and their scores.
  Points scores;
  Buffer<Index> labels;  // -1 for an outlier.
  double cost = 0;       // The mean segmental distance of the other rows from their centroids.
  std::vector<double> start_costs;  // On the sample.
};

// Projected clustering (Aggarwal et al. 1999). Each start climbs over medoids from a small set of
// candidates that lie far apart. The clusters of the best then choose their columns anew, on all
// rows. `x` has at least k distinct rows and two columns. `trace` records the winning climb, and
// needs a sample of all rows.
ProclusResult proclus(Context& context, MatrixView x, const ProclusOptions& options, Trace* trace);

}  // namespace lode
