#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/error.h"
#include "core/base/span.h"

namespace lode {

// Baskets end to end: basket i holds `items` from offsets[i] to offsets[i + 1], rising.
struct Baskets {
  Buffer<Index> offsets{0};
  Buffer<Index> items;

  std::size_t size() const { return offsets.size() - 1; }
  Span<const Index> operator[](std::size_t i) const {
    return {items.data() + offsets[i], static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
  }
  // Ends a basket of the items that were appended since the last.
  void close() {
    if (items.size() > INT32_MAX) throw LimitError("items");
    offsets.push_back(static_cast<Index>(items.size()));
  }
  void add(Span<const Index> basket) {
    items.insert(items.end(), basket.begin(), basket.end());
    close();
  }
};

// Reads stored baskets in place.
class BasketsView {
 public:
  // Checks, in one pass, that the parts fit together.
  BasketsView(Span<const Index> offsets, Span<const Index> items, std::size_t item_count);

  std::size_t size() const { return offsets_.size() - 1; }
  std::size_t item_count() const { return item_count_; }
  Span<const Index> entries() const { return items_; }
  Span<const Index> operator[](std::size_t i) const {
    return items_.part(offsets_[i], offsets_[i + 1] - offsets_[i]);
  }

 private:
  Span<const Index> offsets_;
  Span<const Index> items_;
  std::size_t item_count_;
};

// Groups (basket, item) pairs, given in any order, into `count` baskets. A repeat counts once.
Baskets group_baskets(Context& context, Span<const Index> baskets, Span<const Index> items,
                      std::size_t count);

std::size_t longest_basket(const BasketsView& baskets);

// The number of baskets that hold each item.
std::vector<Index> count_items(const BasketsView& baskets);

}  // namespace lode
