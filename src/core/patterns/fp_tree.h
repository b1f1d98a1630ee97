#pragma once

#include <vector>

#include "core/patterns/baskets.h"

namespace lode {

// Weighted baskets over columns that stand in one fixed order, the most frequent item first.
struct Paths {
  std::vector<Index> items;   // By column.
  std::vector<Index> counts;  // By column; set by keep_frequent().
  Baskets rows;
  Buffer<Index> weights;

  void add(Span<const Index> row, Index weight) {
    rows.add(row);
    weights.push_back(weight);
  }

  // Takes the `items` of the columns that the rows are in; renumbers the frequent ones, and drops
  // the rest and the rows that become empty.
  void keep_frequent(Span<const Index> columns, Index min_count);
};

// Paths merged where they begin alike, with the nodes of each column linked from a header table.
class FpTree {
 public:
  struct Node {
    Index parent;  // kNone below the root.
    Index column;
    Index count;
    Index link;  // The previous node of the column, or kNone.
  };
  static constexpr Index kNone = -1;

  FpTree(Context& context, const Paths& paths);

  // In preorder, without the root.
  const Buffer<Node>& nodes() const { return nodes_; }

  // The conditional pattern base: the path above each node of the column, with that node's count.
  Paths prefix_paths(Context& context, std::size_t column) const;

 private:
  Buffer<Node> nodes_;
  std::vector<Index> header_;
};

}  // namespace lode
