#include "core/base/unfused.h"

#include "core/web/recommend.h"

#include <cmath>

#include "core/base/parallel.h"

namespace lode {
namespace {

double length_of(Span<const double> values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  return std::sqrt(squares);
}

}  // namespace

WeightedRows recommend(Context& context, const WeightedRowsView& profiles,
                       const WeightedRowsView& windows, const RecommendOptions& options) {
  require_intact(profiles.item_count() == windows.item_count());
  const WeightedRows holders = transpose_rows(profiles);
  std::vector<double> lengths;
  for (std::size_t p = 0; p < profiles.size(); ++p)
    lengths.push_back(length_of(profiles.values(p)));

  const Blocks blocks(windows.size(), 1024);
  std::vector<WeightedRows> parts(blocks.size());
  PerWorker<ItemSums> profile_sums(context);
  PerWorker<ItemSums> page_sums(context);
  std::atomic<std::size_t> entries{0};
  context.plan(blocks.size());
  parallel_for(context, blocks, 50 + profiles.entries().size(), [&](Block block, Context& worker) {
    ItemSums& dots = profile_sums.get(worker, profiles.size());
    ItemSums& squares = page_sums.get(worker, profiles.item_count());
    std::vector<std::pair<double, Index>> ranked;  // Scores are negated, so that the best is first.
    for (std::size_t w = block.first; w < block.last; ++w) {
      const double length = length_of(windows.values(w));
      add_dot_products(windows, w, holders, dots);
      dots.drain([&](Index p, double dot) {
        const double cosine = dot / (length * lengths[p]);
        for (std::size_t e = 0; e < profiles[p].size(); ++e) {
          squares.raise(profiles[p][e], profiles.values(p)[e] * cosine);
        }
        worker.tick(profiles[p].size());
      });
      ranked.clear();
      squares.drain([&](Index page, double square) {
        const double score = std::sqrt(square);
        if (reaches_threshold(score, options.threshold) &&
            !std::binary_search(windows[w].begin(), windows[w].end(), page)) {
          ranked.emplace_back(-score, page);
        }
      });
      std::sort(ranked.begin(), ranked.end());
      ranked.resize(std::min(ranked.size(), options.top));
      if ((entries += ranked.size()) > options.limit) throw LimitError("recommendations");
      for (const auto& [score, page] : ranked) parts[block.index].add(page, -score);
      parts[block.index].close();
    }
    worker.advance(1);
  });
  return join_rows(std::move(parts));
}

}  // namespace lode
