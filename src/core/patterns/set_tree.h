#pragma once

// Itemsets are stored as the nodes of a tree: a node is its parent's set and one more item. A set
// thus takes 12 bytes whatever its size, and a rule is two nodes and a count.

#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/error.h"
#include "core/base/span.h"

namespace lode {

constexpr Index kEmptySet = 0;      // The root. Its count is the number of baskets.
constexpr Index kUnknownCount = 0;  // For a node that only leads to others.

// Where a producer writes a tree, in storage that the caller owns.
struct SetTreeSpans {
  Span<Index> parents;
  Span<Index> items;
  Span<Index> counts;
};

struct SetTree {
  Buffer<Index> parents;  // Each is smaller than its node.
  Buffer<Index> items;    // Along a path, in no particular order.
  Buffer<Index> counts;

  explicit SetTree(std::size_t nodes) : parents(nodes), items(nodes), counts(nodes) {}
  SetTreeSpans spans() { return {parents, items, counts}; }
};

// Reads a stored tree in place, and checks each node that it visits.
class SetTreeView {
 public:
  SetTreeView(const SetTreeSpans& tree, std::size_t item_count)
      : tree_(tree), item_count_(item_count) {
    require_intact(size() > 0 && tree.items.size() == size() && tree.counts.size() == size());
  }

  std::size_t size() const { return tree_.parents.size(); }
  std::size_t item_count() const { return item_count_; }

  Index count(Index node) const {
    require_intact(static_cast<std::size_t>(node) < size());
    return tree_.counts[node];
  }
  // These two are not for the root.
  Index parent(Index node) const {
    require_intact(static_cast<std::size_t>(node) < size() && tree_.parents[node] >= 0 &&
                   tree_.parents[node] < node);
    return tree_.parents[node];
  }
  Index item(Index node) const {
    require_intact(static_cast<std::size_t>(node) < size() &&
                   static_cast<std::size_t>(tree_.items[node]) < item_count_);
    return tree_.items[node];
  }

  // These replace `to` with the items of the node: in no particular order, or rising.
  void items(Index node, std::vector<Index>& to) const {
    to.clear();
    for (; node != kEmptySet; node = parent(node)) to.push_back(item(node));
  }
  void sorted_items(Index node, std::vector<Index>& to) const;

 private:
  SetTreeSpans tree_;
  std::size_t item_count_;
};

// The part of a tree that the given nodes need; `nodes` are renumbered for it.
SetTree extract_sets(Context& context, const SetTreeView& tree, Span<Index> nodes);

// The sum, over the items of each of the given sets, of a weight for each item.
Buffer<Index> weigh_sets(Context& context, const SetTreeView& tree, Span<const Index> nodes,
                         Span<const Index> weights);

// The place of each set in the order by size, then by items. Equal sets share a place.
std::vector<Index> rank_sets(Context& context, const SetTreeView& tree, Span<const Index> nodes);

// The same for lists of items, which are compared in the order given.
std::vector<Index> rank_lists(Context& context, const std::vector<std::vector<Index>>& sets);

}  // namespace lode
