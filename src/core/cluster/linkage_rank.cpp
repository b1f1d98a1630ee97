#include "core/cluster/linkage_rank.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "core/base/parallel.h"
#include "core/base/radix_sort.h"
#include "core/cluster/spanning_tree.h"
#include "core/index/neighbors.h"

namespace lode {

Buffer<double> mutual_ranks(Context& context, const Space& space) {
  constexpr std::size_t kWave = 512;
  const std::size_t n = space.size();
  Buffer<double> ranks(n * (n - 1) / 2);
  Buffer<Index> places(std::min(n, kWave) * n);
  const Blocks waves(n, kWave);
  context.plan(n);
  for (std::size_t w = 0; w < waves.size(); ++w) {
    const Block wave = waves[w];
    parallel_for(context, wave.size(), wave.size() * n * 30, [&](std::size_t i, Context& worker) {
      const auto row = static_cast<Index>(wave.first + i);
      Buffer<double> distances(n);
      Buffer<Index> sorted(n);
      space.measure(worker, {&row, 1}, 0, n, distances.data(), n);
      distances[row] = -1;
      std::iota(sorted.begin(), sorted.end(), 0);
      radix_sort(worker, distances, sorted);
      Index* own = &places[i * n];
      for (std::size_t place = 0; place < n; ++place)
        own[sorted[place]] = static_cast<Index>(place);
      std::copy(own + row + 1, own + n, ranks.data() + pair_place(n, row, row + 1));
    });
    // The lines of all earlier rows are written by now.
    parallel_for(context, Blocks(wave.last, 64), wave.size(), [&](Block block, Context&) {
      for (std::size_t low = block.first; low < block.last; ++low) {
        for (std::size_t high = std::max(wave.first, low + 1); high < wave.last; ++high) {
          double& rank = ranks[pair_place(n, low, high)];
          rank = std::min<double>(rank, places[(high - wave.first) * n + low]);
        }
      }
    });
    context.advance(wave.size());
  }
  return ranks;
}

Merges rank_forest(Context& context, const Space& space, std::size_t most) {
  Merges edges;
  if (most == 0) return edges;
  const auto reduce = [&] {
    std::sort(edges.begin(), edges.end(), EdgeOrder());
    drop_cycles(edges, 0, space.size());
  };
  std::mutex adding;
  visit_nearest(context, NeighborSearch(context, space), most,
                std::numeric_limits<double>::infinity(),
                [&](Index row, Span<const Neighbor> neighbors) {
                  const std::lock_guard<std::mutex> lock(adding);
                  for (std::size_t i = 0; i < neighbors.size(); ++i) {
                    edges.push_back(merge_of(static_cast<double>(i + 1), row, neighbors[i].row));
                  }
                  if (edges.size() > 8 * space.size()) reduce();
                });
  reduce();
  return edges;
}

}  // namespace lode
