#include "core/patterns/ranking.h"

#include <algorithm>

#include "core/simd/sort.h"

namespace lode {

Ranking::Ranking(const Run& run, std::vector<Index> items, const std::vector<Index>& counts,
                 Order order)
    : items_(std::move(items)), ranks_(counts.size(), -1) {
  if (order != Order::by_item) {
    std::stable_sort(items_.begin(), items_.end(), [&](Index a, Index b) {
      return order == Order::rare_first ? counts[a] < counts[b] : counts[a] > counts[b];
    });
  }
  for (std::size_t rank = 0; rank < items_.size(); ++rank)
    ranks_[items_[rank]] = static_cast<Index>(rank);

  std::vector<Index> owners;
  baskets_.items.reserve(run.baskets.entries().size());
  for (std::size_t i = 0; i < run.baskets.size(); ++i) {
    const std::size_t first = baskets_.items.size();
    for (const Index own : run.baskets[i]) {
      if (ranks_[own] >= 0) baskets_.items.push_back(ranks_[own]);
    }
    simd::sort_distinct(run.context.simd(),
                        {baskets_.items.data() + first, baskets_.items.size() - first});
    baskets_.close();
    owners.resize(baskets_.items.size(), static_cast<Index>(i));
    run.context.tick(10 * run.baskets[i].size());
  }
  holders_ = group_baskets(run.context, baskets_.items, owners, size());
}

std::vector<Index> Ranking::items(Span<const Index> ranks) const {
  std::vector<Index> result;
  result.reserve(ranks.size());
  for (const Index own : ranks) result.push_back(items_[own]);
  return result;
}

std::vector<Index> usable_items(const Run& run, const std::vector<Index>& counts, Index min_count) {
  std::vector<Index> items;
  for (Index item = 0; static_cast<std::size_t>(item) < counts.size(); ++item) {
    if (counts[item] >= min_count && run.options.admits(item)) items.push_back(item);
  }
  return items;
}

}  // namespace lode
