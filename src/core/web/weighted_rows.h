#pragma once

#include <vector>

#include "core/patterns/baskets.h"

namespace lode {

// Sparse rows end to end: row i has the `items` and `values` from offsets[i] to offsets[i + 1].
// A weighted graph is the case where items are rows.
struct WeightedRows {
  std::vector<Index> offsets{0};
  std::vector<Index> items;
  std::vector<double> values;

  void add(Index item, double value) {
    items.push_back(item);
    values.push_back(value);
  }
  void close() { offsets.push_back(static_cast<Index>(items.size())); }
};

// Reads such rows in place. The items of each must rise.
class WeightedRowsView : public BasketsView {
 public:
  WeightedRowsView(Span<const Index> offsets, Span<const Index> items, Span<const double> values,
                   std::size_t item_count)
      : BasketsView(offsets, items, item_count), offsets_(offsets), values_(values) {
    require_intact(values.size() == items.size());
  }

  Span<const double> values(std::size_t i) const {
    return values_.part(offsets_[i], offsets_[i + 1] - offsets_[i]);
  }
  // The entries of rows `first` to `last - 1`.
  std::size_t entries_of(std::size_t first, std::size_t last) const {
    return offsets_[last] - offsets_[first];
  }

 private:
  Span<const Index> offsets_;
  Span<const double> values_;
};

// For each item, the rows that have it.
WeightedRows transpose_rows(const WeightedRowsView& rows);

// The rows of all parts, in order.
WeightedRows join_rows(std::vector<WeightedRows> parts);

// Sums by item, of which few are used between two clearings.
class ItemSums {
 public:
  explicit ItemSums(std::size_t items) : sums_(items) {}

  // `value` must not be negative.
  void add(Index item, double value) {
    if (sums_[item] == 0 && value > 0) used_.push_back(item);
    sums_[item] += value;
  }
  void raise(Index item, double value) {
    if (sums_[item] == 0 && value > 0) used_.push_back(item);
    if (value > sums_[item]) sums_[item] = value;
  }
  // Calls `visit(item, sum)` for each positive sum, and clears it.
  template <class Visit>
  void drain(Visit visit) {
    for (const Index item : used_) {
      visit(item, sums_[item]);
      sums_[item] = 0;
    }
    used_.clear();
  }

 private:
  std::vector<double> sums_;
  std::vector<Index> used_;
};

// Adds the dot products of row `i` with all the rows of which `columns` is the transpose. Returns
// the number of products.
std::size_t add_dot_products(const WeightedRowsView& rows, std::size_t i,
                             const WeightedRows& columns, ItemSums& sums);

// Whether a computed value reaches a threshold, rounding aside.
inline bool reaches_threshold(double value, double threshold) {
  return value >= threshold * (1 - 1e-12);
}

}  // namespace lode
