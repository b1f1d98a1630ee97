#pragma once

#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/trace.h"
#include "core/distance/metric.h"

namespace lode {

enum class Seeding {
  rows,       // Distinct rows, drawn at random.
  points,     // Points drawn from the box around the data.
  farthest,   // A random row, then always the row farthest from the centres so far.
  plus_plus,  // A random row, then rows drawn with a probability proportional to their cost.
};

struct KMeansOptions {
  std::size_t k = 1;
  Metric metric = Metric::euclidean;  // Means for Euclidean, medians for Manhattan.
  Points centers;                     // If given, the one start; else `seeding` makes them.
  Seeding seeding = Seeding::plus_plus;
  std::size_t draws = 1;  // Rows that k-means++ draws for a centre; it keeps the best.
  std::size_t starts = 1;
  std::size_t sample_size = 0;  // If positive, each start runs on a sample of this many rows.
  // Euclidean only: when a round moves no row, also move single rows where that lowers the cost.
  bool transfers = false;
  std::size_t max_rounds = 1;
  double tolerance = 0;  // If positive, stop once no centre moves farther than this.
  std::uint64_t seed = 0;
};

enum class KMeansStop { stable, tolerance, max_rounds };

struct KMeansResult {
  Buffer<Index> labels;  // The last assignment. No cluster is empty.
  Points centers;        // The means or medians of that assignment.
  std::vector<Index> sizes;
  std::vector<double> costs;  // By cluster.
  std::size_t rounds = 0;
  std::size_t refills = 0;  // How often an empty cluster was given a row.
  KMeansStop stop = KMeansStop::max_rounds;
  std::vector<double> start_costs;  // What each start reached, on all rows.
};

// Lloyd's algorithm from each start; returns the cheapest, the first on a tie. Starts on samples
// are judged on all rows, and the best is then run on all rows.
//
// `x` must be finite and have at least k distinct rows. `trace` records the winning start.
KMeansResult kmeans(Context& context, MatrixView x, const KMeansOptions& options, Trace* trace);

}  // namespace lode
