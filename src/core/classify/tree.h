#pragma once

// Binary decision trees, grown top-down by the best split of each node (Breiman, Friedman, Olshen
// and Stone, 1984; gain ratio after Quinlan, 1993). Each ordered column is sorted once, and its
// order is handed down to the children, so a level of the tree takes time in rows times columns.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/trace.h"
#include "core/stats/split.h"

namespace lode {

struct TreeNode {
  Index parent = -1;
  Index depth = 0;
  Index rows = 0;
  Index column = -1;       // of its split; -1 for a leaf
  Index level_count = 0;   // below a nominal split: how many levels lead here
  bool larger = false;     // than its sibling, so missing and unseen values come here
  double threshold = NAN;  // of an ordered split: smaller values go to the first child
  double gap = NAN;        // between the values on either side of the threshold
  double gain = NAN;       // of its split, for each unit of weight
  double weight = 0;
  double impurity = 0;    // for each unit of weight
  double prediction = 0;  // the class of least risk, or the mean
  double risk = 0;        // the summed loss of that prediction on the node's rows
};

// Nodes are in preorder, so a first child follows its parent.
struct Tree {
  std::vector<TreeNode> nodes;
  std::vector<double> counts;  // the weight of each class, node after node
  std::vector<Index> levels;   // the codes that lead to each node, ascending, node after node
};

struct TreeTask {
  Span<const SplitColumn> columns;
  const Response* response = nullptr;
  Span<const double> costs;  // at [actual + predicted * classes]; if empty, an error costs 1
  std::size_t max_depth = SIZE_MAX;
  std::size_t min_split = 2;
  std::size_t min_leaf = 1;
  double min_gain = 0;
  // The tree is going to be pruned at this complexity, so nodes of too little risk stay leaves.
  double complexity = -1;

  double cost(std::size_t actual, std::size_t predicted) const {
    if (costs.empty()) return actual == predicted ? 0 : 1;
    return costs[actual + predicted * response->classes()];
  }
};

// The rows of a tree: as they come, and in the order of each column that is not nominal.
struct TreeRows {
  Buffer<Entry> plain;
  std::vector<Buffer<Entry>> sorted;
};

TreeRows sort_tree_rows(Context& context, const TreeTask& task);

// The rows whose flag in `wanted` is set, in the same orders.
TreeRows select_tree_rows(Context& context, const TreeTask& task, const TreeRows& rows,
                          Span<const std::uint8_t> wanted);

// `rows` must not be empty, and their weights must be positive. Advances the progress by their
// number. Trace: "candidates", the best split of each column at each node.
Tree grow_tree(Context& context, const TreeTask& task, TreeRows rows, Trace* trace);

}  // namespace lode
