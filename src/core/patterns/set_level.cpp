#include "core/patterns/set_level.h"

#include <algorithm>

#include "core/base/hash.h"

namespace lode {

// The slot that has the set, or the free one where it belongs.
std::size_t SetLevel::slot_of(Span<const Index> set) const {
  std::uint64_t hash = 0;
  for (const Index item : set) hash = hash_step(hash, item);
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = scramble(hash) & mask;
  while (slots_[at] != kAbsent &&
         !std::equal(set.begin(), set.end(), &sets_.items[slots_[at] * set.size()])) {
    at = (at + 1) & mask;
  }
  return at;
}

void SetLevel::add(Span<const Index> set, Index count) {
  sets_.add(set);
  counts_.push_back(count);
  const bool grows = 2 * size() > slots_.size();
  if (grows) slots_.assign(4 * slots_.size(), kAbsent);
  for (std::size_t i = grows ? 0 : size() - 1; i < size(); ++i)
    slots_[slot_of(sets_[i])] = static_cast<Index>(i);
}

Index SetLevel::find(Span<const Index> set) const { return slots_[slot_of(set)]; }

void join_level(Context& context, const SetLevel& level, const Joined& joined) {
  std::vector<Index> set;
  std::vector<Index> subset;
  for (std::size_t a = 0; a < level.size(); ++a) {
    const Span<const Index> first = level[a];
    const std::size_t shared = first.size() - 1;
    set.assign(first.begin(), first.end());
    set.push_back(0);
    for (std::size_t b = a + 1;
         b < level.size() && std::equal(first.begin(), first.begin() + shared, level[b].begin());
         ++b) {
      set.back() = level[b][shared];
      // The two joined sets are there. The others lack one shared item each: the first to begin
      // with.
      subset.assign(set.begin() + 1, set.end());
      std::size_t dropped = 0;
      for (; dropped < shared && level.find(subset) != SetLevel::kAbsent; ++dropped) {
        subset[dropped] = set[dropped];
      }
      joined(set, dropped < shared ? Span<const Index>(subset) : Span<const Index>());
      context.tick(40 * set.size());
    }
  }
}

FoundSets levels_to_result(const Run& run, const Ranking& ranking,
                           const std::vector<SetLevel>& levels) {
  std::vector<SetLog> logs(1);
  Index first_of_previous = 0;
  for (std::size_t size = 1; size <= levels.size(); ++size) {
    const SetLevel& level = levels[size - 1];
    const auto first = static_cast<Index>(logs[0].nodes() + 1);
    for (std::size_t i = 0; i < level.size(); ++i) {
      const Index parent =
          size == 1 ? kEmptySet
                    : first_of_previous + levels[size - 2].find(level[i].part(0, size - 1));
      logs[0].add(parent, ranking.item(level[i][size - 1]), level.count(i));
      run.context.tick(50);
    }
    first_of_previous = first;
  }
  Quota(run.options.limit, "itemsets").foresee(logs[0].nodes());
  return {std::move(logs), static_cast<Index>(run.baskets.size())};
}

}  // namespace lode
