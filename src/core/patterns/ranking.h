#pragma once

#include <vector>

#include "core/patterns/mining.h"

namespace lode {

// The baskets in the terms of one algorithm: some items only, numbered in its order (their
// *ranks*).
class Ranking {
 public:
  enum class Order { by_item, rare_first, frequent_first };  // Ties go by item.

  // Keeps `items`, which are rising; `counts` is by item.
  Ranking(const Run& run, std::vector<Index> items, const std::vector<Index>& counts, Order order);

  std::size_t size() const { return items_.size(); }
  Index item(Index rank) const { return items_[rank]; }
  Index rank(Index item) const { return ranks_[item]; }  // -1 for an item that is left out.
  const Baskets& baskets() const { return baskets_; }
  // By rank, the baskets that hold it.
  const Baskets& holders() const { return holders_; }

  std::vector<Index> items(Span<const Index> ranks) const;

 private:
  std::vector<Index> items_;
  std::vector<Index> ranks_;
  Baskets baskets_;
  Baskets holders_;
};

// The items that the run may use and that have at least `min_count`.
std::vector<Index> usable_items(const Run& run, const std::vector<Index>& counts, Index min_count);

}  // namespace lode
