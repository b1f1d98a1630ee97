#pragma once

// The restarts of mixtures and fuzzy c-means, and what their traces share.

#include <cstdint>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/cluster/kmeans.h"

namespace lode {

struct SoftOptions {
  std::size_t k = 1;
  std::size_t starts = 1;
  std::size_t max_rounds = 1;
  double tolerance = 0;
  std::uint64_t seed = 0;
};

// A partition to start from. A thorough one is the best of several runs of k-means. The others
// give each row to the nearest seed of k-means++, and so differ more from each other.
inline KMeansResult soft_start(Context& context, MatrixView x, const SoftOptions& options,
                               std::size_t start, bool thorough) {
  KMeansOptions rough;
  rough.k = options.k;
  rough.seed = Random(options.seed, start).bits();
  if (thorough) {
    rough.draws = 2 + static_cast<std::size_t>(std::log(static_cast<double>(options.k)));
    rough.starts = 5;
    rough.max_rounds = 30;
    const std::size_t sample = std::max<std::size_t>(20'000, 100 * options.k);
    rough.sample_size = x.rows() > 2 * sample ? sample : 0;
  }
  return kmeans(context, x, rough, nullptr);
}

// Calls `body(start, context)` for each start: side by side if the rows are few, else in turn.
inline void for_soft_starts(Context& context, MatrixView x, const SoftOptions& options,
                            const Task& body) {
  const bool side_by_side = x.rows() <= 10'000 && options.starts >= context.threads();
  const std::size_t work = options.starts * options.k * (x.cells() + 10 * x.rows()) * 20;
  parallel_for(context, options.starts, side_by_side ? work : 0, body);
}

// Appends values to a table of one column.
inline void trace_soft_values(Trace& trace, const char* table, const double* values,
                              std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) trace.add(table, {Trace::number("value", values[i])});
}

}  // namespace lode
