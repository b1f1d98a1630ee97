#pragma once

#include "core/base/buffer.h"
#include "core/cluster/birch_tree.h"

namespace lode {

struct BirchResult {
  FlatCfTree tree;
  double threshold;
  std::size_t rebuilds;
  // Places among the leaf entries: of each row, and of each leaf entry of the tree before.
  Buffer<Index> rows;
  std::vector<Index> earlier;
};

// Inserts the rows of `x` in order. Whenever the tree has more than `budget` leaf entries, it is
// rebuilt from them with a higher threshold. Rows may come in any number of calls: the tree is
// the same. Traces "insertions" and "events", and after each row the tree's "nodes", "entries" and
// "centroids".
BirchResult birch(Context& context, MatrixView x, const FlatCfTree& tree, const CfRules& rules,
                  std::size_t budget, Trace* trace);

// Features by rows: `counts` and `spreads` are both empty if they are single points.
struct StoredFeatures {
  MatrixView means;
  Span<const double> counts;
  Span<const double> spreads;
};

// The feature of each of `k` groups.
ClusterFeatures merge_features(Context& context, const StoredFeatures& parts,
                               Span<const Index> labels, std::size_t k);

struct FeatureGroups {
  std::vector<Index> labels;
  ClusterFeatures groups;
};

// Groups at least `k` features by Ward's method and then Lloyd's algorithm, both with weights. That
// ends when none moves, before a group would fall empty, or after 100 rounds.
FeatureGroups group_features(Context& context, const StoredFeatures& parts, std::size_t k);

}  // namespace lode
