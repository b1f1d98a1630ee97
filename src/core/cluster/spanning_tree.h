#pragma once

#include "core/cluster/merges.h"
#include "core/distance/space.h"

namespace lode {

// Edges by length, and equal ones as a lower triangle is read: by their later row, and then their
// earlier. Under this order the minimum spanning tree is unique.
struct EdgeOrder {
  bool operator()(const Merge& a, const Merge& b) const {
    return std::tie(a.height, a.high, a.low) < std::tie(b.height, b.high, b.low);
  }
};

// Kruskal's algorithm: keeps those of the sorted edges, between the rows `first` to `last - 1`,
// that close no cycle.
void drop_cycles(Merges& edges, std::size_t first, std::size_t last);

// The edges of the minimum spanning tree, in order: the merges of single linkage. Memory is linear,
// and no distance is measured twice, except in the search tree that serves few Euclidean columns.
Merges spanning_tree(Context& context, const Space& space);

// The same for Euclidean points, by Boruvka's rounds on a search tree.
Merges spanning_tree_of_points(Context& context, MatrixView x);

}  // namespace lode
