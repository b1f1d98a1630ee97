#include "core/base/unfused.h"

#include "core/web/profiles.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

Blocks blocks_of_runs(Span<const Index> offsets, std::size_t entries) {
  require_intact(!offsets.empty() && offsets[0] == 0 &&
                 std::is_sorted(offsets.begin(), offsets.end()) &&
                 static_cast<std::size_t>(offsets[offsets.size() - 1]) == entries);
  return {offsets.size() - 1, 2048};
}

}  // namespace

void mean_topics(Context& context, Span<const Index> offsets, Span<const Index> rows,
                 Span<const double> weights, MatrixView topics, double* out) {
  const Blocks blocks = blocks_of_runs(offsets, rows.size());
  require_intact(weights.empty() || weights.size() == rows.size());
  const Points points(topics);
  const std::size_t dims = topics.columns();
  parallel_for(context, blocks, 8 * dims, [&](Block block, Context& worker) {
    std::vector<double> sums(dims);
    for (std::size_t run = block.first; run < block.last; ++run) {
      double total = 0;
      const auto add_up = [&](bool equally) {
        std::fill(sums.begin(), sums.end(), 0);
        for (Index e = offsets[run]; e < offsets[run + 1]; ++e) {
          require_intact(static_cast<std::size_t>(rows[e]) < topics.rows());
          if (!weights.empty() && std::isnan(weights[e])) continue;
          const double weight = equally ? 1 : weights[e];
          const double* point = points[rows[e]];
          for (std::size_t j = 0; j < dims; ++j) sums[j] += weight * point[j];
          total += weight;
        }
      };
      if (!weights.empty()) add_up(false);
      if (total == 0) add_up(true);
      for (std::size_t j = 0; j < dims; ++j) out[j * blocks.rows() + run] = sums[j] / total;
      worker.tick(dims * (1 + offsets[run + 1] - offsets[run]));
    }
  });
}

void running_profiles(Context& context, Span<const Index> offsets, MatrixView scores,
                      double recency, double* out) {
  const Blocks blocks = blocks_of_runs(offsets, scores.rows());
  parallel_for(context, blocks, 16 * scores.columns(), [&](Block block, Context& worker) {
    for (std::size_t j = 0; j < scores.columns(); ++j) {
      for (std::size_t run = block.first; run < block.last; ++run) {
        double profile = 0;
        for (Index i = offsets[run]; i < offsets[run + 1]; ++i) {
          profile += (scores(i, j) - profile) * (recency / (i - offsets[run] + recency));
          out[j * scores.rows() + i] = profile;
        }
      }
      worker.tick(offsets[block.last] - offsets[block.first]);
    }
  });
}

}  // namespace lode
