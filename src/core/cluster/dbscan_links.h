#pragma once

#include <atomic>
#include <vector>

#include "core/index/neighbor_search.h"

namespace lode {

// Disjoint sets that several threads may join at once. A set's root is its least member.
class SharedSets {
 public:
  explicit SharedSets(std::size_t size) : parents_(size) {
    for (std::size_t i = 0; i < size; ++i) set(static_cast<Index>(i), static_cast<Index>(i));
  }

  Index root(Index i) {
    for (Index parent = get(i); parent != i; parent = get(i)) {
      const Index above = get(parent);
      if (above == parent) return parent;
      set(i, above);
      i = above;
    }
    return i;
  }

  void join(Index a, Index b) {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      Index child = std::max(a, b);
      if (parents_[child].compare_exchange_strong(child, std::min(a, b))) return;
    }
  }

 private:
  Index get(Index i) const { return parents_[i].load(std::memory_order_relaxed); }
  void set(Index i, Index parent) { parents_[i].store(parent, std::memory_order_relaxed); }

  Buffer<std::atomic<Index>> parents_;
};

// For each row, a number below the count of rows. Core rows have the same one exactly if a chain of
// core rows, each within `eps` of the next, connects them.
Buffer<Index> link_cores(Context& context, const NeighborSearch& search, double eps,
                         Span<const Index> core);

}  // namespace lode
