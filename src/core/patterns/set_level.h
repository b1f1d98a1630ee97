#pragma once

#include <functional>
#include <vector>

#include "core/patterns/ranking.h"

namespace lode {

// Distinct sets of one size, each with its items rising and with a count, that can be looked up.
class SetLevel {
 public:
  static constexpr Index kAbsent = -1;

  std::size_t size() const { return sets_.size(); }
  Span<const Index> operator[](std::size_t i) const { return sets_[i]; }
  const Baskets& sets() const { return sets_; }
  Index count(std::size_t i) const { return counts_[i]; }

  void add(Span<const Index> set, Index count);
  Index find(Span<const Index> set) const;

 private:
  std::size_t slot_of(Span<const Index> set) const;

  Baskets sets_;
  Buffer<Index> counts_;
  std::vector<Index> slots_ = std::vector<Index>(16, kAbsent);
};

// Joins each two sets of a level that differ only in their last item. `level` must be in
// lexicographic order, and the unions come in it too. `missing` is a subset of the union that is
// not in the level, or is empty if there is none: then the union is a candidate.
using Joined = std::function<void(Span<const Index> set, Span<const Index> missing)>;
void join_level(Context& context, const SetLevel& level, const Joined& joined);

// Levels of ranks, from single items up, as a result. Each set's prefix must be there.
FoundSets levels_to_result(const Run& run, const Ranking& ranking,
                           const std::vector<SetLevel>& levels);

}  // namespace lode
