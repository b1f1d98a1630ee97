#include "core/patterns/set_level.h"

#include <algorithm>

#include "core/base/hash.h"

namespace lode {

namespace {

// Sets are short, and a call of memcmp() costs more than this loop.
bool starts_with(const Index* items, Span<const Index> start) {
  Index differences = 0;
  for (std::size_t i = 0; i < start.size(); ++i) differences |= items[i] ^ start[i];
  return differences == 0;
}

// The sets of a level that differ only in their last item lie together: a *family*.
class Families {
 public:
  explicit Families(const SetLevel& level) {
    for (std::size_t i = 0; i < level.size(); ++i) {
      const Span<const Index> prefix = level[i].part(0, level[i].size() - 1);
      if (i == 0 || !starts_with(level[i - 1].data(), prefix)) {
        if (!prefix.empty()) prefixes_.add(prefix, 0);
        if (i > 0) endings_.close();
      }
      endings_.items.push_back(level[i][prefix.size()]);
    }
    endings_.close();
  }

  // By family, the last items of its sets.
  const Baskets& endings() const { return endings_; }

  Span<const Index> endings_of(Span<const Index> prefix) const {
    const Index family = prefixes_.find(prefix);
    return family == SetLevel::kAbsent ? Span<const Index>() : endings_[family];
  }

 private:
  SetLevel prefixes_;
  Baskets endings_;
};

}  // namespace

// The slot that has the set, or the free one where it belongs.
std::size_t SetLevel::slot_of(Span<const Index> set) const {
  std::uint64_t hash = 0;
  for (const Index item : set) hash = hash_step(hash, item);
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = scramble(hash) & mask;
  while (slots_[at] != kAbsent && !starts_with(&sets_.items[slots_[at] * set.size()], set))
    at = (at + 1) & mask;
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

// Of a union's subsets, the two joined sets are there. Each other lacks one shared item, and for
// one first set these all belong to one family, whose endings rise along with those of the unions.
void join_level(Context& context, const SetLevel& level, const Joined& joined) {
  if (level.size() == 0) return;
  const Families families(level);
  const std::size_t shared = level[0].size() - 1;
  std::vector<Index> set(shared + 2);
  std::vector<Index> subset;
  std::vector<Span<const Index>> others(shared);
  const auto without = [&](std::size_t dropped, std::size_t size) {
    subset.clear();
    for (std::size_t i = 0; i < size; ++i) {
      if (i != dropped) subset.push_back(set[i]);
    }
    return Span<const Index>(subset);
  };

  for (std::size_t family = 0, a = 0; family < families.endings().size(); ++family, ++a) {
    const Span<const Index> endings = families.endings()[family];
    for (std::size_t first = 0; first + 1 < endings.size(); ++first, ++a) {
      std::copy(level[a].begin(), level[a].end(), set.begin());
      for (std::size_t i = 0; i < shared; ++i)
        others[i] = families.endings_of(without(i, shared + 1));
      for (std::size_t second = first + 1; second < endings.size(); ++second) {
        set.back() = endings[second];
        std::size_t i = 0;
        for (; i < shared; ++i) {
          Span<const Index>& rest = others[i];
          while (!rest.empty() && rest[0] < set.back()) rest = rest.part(1, rest.size() - 1);
          if (rest.empty() || rest[0] != set.back()) break;
        }
        joined(set, i < shared ? without(i, shared + 2) : Span<const Index>());
      }
      context.tick(40 * (set.size() + endings.size() - first));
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
