#include "core/base/unfused.h"

#include "core/web/weighted_rows.h"

#include <numeric>

namespace lode {

WeightedRows transpose_rows(const WeightedRowsView& rows) {
  WeightedRows columns;
  columns.offsets.resize(rows.item_count() + 1);
  for (const Index item : rows.entries()) ++columns.offsets[item + 1];
  std::partial_sum(columns.offsets.begin(), columns.offsets.end(), columns.offsets.begin());
  columns.items.resize(rows.entries().size());
  columns.values.resize(rows.entries().size());
  std::vector<Index> next = columns.offsets;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t e = 0; e < rows[i].size(); ++e) {
      const Index place = next[rows[i][e]]++;
      columns.items[place] = static_cast<Index>(i);
      columns.values[place] = rows.values(i)[e];
    }
  }
  return columns;
}

WeightedRows join_rows(std::vector<WeightedRows> parts) {
  std::size_t entries = 0;
  for (const WeightedRows& part : parts) entries += part.items.size();
  WeightedRows all;
  all.items.reserve(entries);
  all.values.reserve(entries);
  for (WeightedRows& part : parts) {
    const Index before = all.offsets.back();
    for (std::size_t i = 1; i < part.offsets.size(); ++i) {
      all.offsets.push_back(before + part.offsets[i]);
    }
    all.items.insert(all.items.end(), part.items.begin(), part.items.end());
    all.values.insert(all.values.end(), part.values.begin(), part.values.end());
    part = {};
  }
  return all;
}

std::size_t add_dot_products(const WeightedRowsView& rows, std::size_t i,
                             const WeightedRows& columns, ItemSums& sums) {
  std::size_t products = 0;
  for (std::size_t e = 0; e < rows[i].size(); ++e) {
    const double own = rows.values(i)[e];
    const Index first = columns.offsets[rows[i][e]];
    const Index last = columns.offsets[rows[i][e] + 1];
    for (Index c = first; c < last; ++c) sums.add(columns.items[c], own * columns.values[c]);
    products += last - first;
  }
  return products;
}

}  // namespace lode
