#include "core/patterns/baskets.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace lode {

BasketsView::BasketsView(Span<const Index> offsets, Span<const Index> items, std::size_t item_count)
    : offsets_(offsets), items_(items), item_count_(item_count) {
  require_intact(!offsets.empty() && offsets[0] == 0 &&
                 std::is_sorted(offsets.begin(), offsets.end()) &&
                 static_cast<std::size_t>(offsets[size()]) == items.size());
  // Items may fall or repeat only where a basket begins. Counting both avoids a loop per basket.
  std::size_t falls = 0;
  std::size_t outside = 0;
  Index previous = -1;
  for (const Index item : items) {
    falls += item <= previous ? 1 : 0;
    outside += static_cast<std::size_t>(item) >= item_count ? 1 : 0;
    previous = item;
  }
  for (std::size_t i = 0; i < size(); ++i) {
    const Index at = offsets[i];
    if (at > 0 && at < offsets[i + 1]) falls -= items[at] <= items[at - 1] ? 1 : 0;
  }
  require_intact(falls == 0 && outside == 0);
}

Baskets group_baskets(Context& context, Span<const Index> baskets, Span<const Index> items,
                      std::size_t count) {
  std::vector<Index> first(count + 1);
  for (const Index basket : baskets) ++first[basket + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());

  Baskets result;
  result.items.resize(items.size());
  std::vector<Index> last = first;
  for (std::size_t i = 0; i < items.size(); ++i) {
    result.items[last[baskets[i]]++] = items[i];
    context.tick(4);
  }

  Index* all = result.items.data();
  const std::size_t work = 20 * items.size() / (count + 1) + 10;
  parallel_for(context, Blocks(count, 4096), work, [&](Block block, Context& worker) {
    for (std::size_t i = block.first; i < block.last; ++i) {
      const Span<Index> own(all + first[i], last[i] - first[i]);
      if (std::adjacent_find(own.begin(), own.end(), std::greater_equal<>()) == own.end()) continue;
      std::sort(own.begin(), own.end());
      last[i] = static_cast<Index>(std::unique(own.begin(), own.end()) - all);
      worker.tick(20 * own.size());
    }
  });

  result.offsets.resize(count + 1);
  for (std::size_t i = 0; i < count; ++i) {
    const Index at = result.offsets[i];
    if (at != first[i]) std::copy(all + first[i], all + last[i], all + at);
    result.offsets[i + 1] = at + last[i] - first[i];
  }
  result.items.resize(result.offsets.back());
  return result;
}

std::size_t longest_basket(const BasketsView& baskets) {
  std::size_t longest = 0;
  for (std::size_t i = 0; i < baskets.size(); ++i) longest = std::max(longest, baskets[i].size());
  return longest;
}

std::vector<Index> count_items(const BasketsView& baskets) {
  std::vector<Index> counts(baskets.item_count());
  for (const Index item : baskets.entries()) ++counts[item];
  return counts;
}

}  // namespace lode
