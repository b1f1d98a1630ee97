#pragma once

// What all hierarchies share: a list of merges, its cut, and its layout as a dendrogram.

#include <cstddef>
#include <limits>
#include <tuple>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// Joins the cluster that holds row `low` to the one that holds the later row `high`.
struct Merge {
  double height;
  Index low;
  Index high;

  bool operator<(const Merge& other) const {
    return std::tie(height, low, high) < std::tie(other.height, other.low, other.high);
  }
};

using Merges = std::vector<Merge>;

inline Merge merge_of(double height, Index a, Index b) {
  return a < b ? Merge{height, a, b} : Merge{height, b, a};
}

// Merging ends with this many clusters, or before the first merge above this height.
struct MergeStop {
  std::size_t clusters = 1;
  double height = std::numeric_limits<double>::infinity();

  bool allows(std::size_t clusters_left, double next_height) const {
    return clusters_left > clusters && next_height <= height;
  }
};

// Disjoint lists of rows that can be joined end to end. A list is named by its lowest row.
class RowChains {
 public:
  explicit RowChains(std::size_t rows);

  Index find(Index row) {
    while (parents_[row] != row) row = parents_[row] = parents_[parents_[row]];
    return row;
  }
  // Appends the list named `back` to that named `front`, and returns the new name.
  Index join(Index front, Index back);

  Index head(Index name) const { return heads_[name]; }
  Index tail(Index name) const { return tails_[name]; }
  // The rows of a list, in order.
  std::vector<Index> rows(Index name) const;

 private:
  std::vector<Index> parents_;
  std::vector<Index> heads_;
  std::vector<Index> tails_;
  std::vector<Index> next_;
};

// Merges in the form of R's hclust: -1 - i is row i, and s + 1 the result of merge s.
struct Dendrogram {
  std::vector<Index> left;
  std::vector<Index> right;
  std::vector<Index> sizes;
  std::vector<Index> order;  // The rows from left to right, if the merges join them all.
};

Dendrogram to_dendrogram(const Merges& merges, std::size_t rows);

// Each row's cluster after the given merges of a dendrogram; clusters count in order of appearance.
std::vector<Index> cut_dendrogram(Span<const Index> left, Span<const Index> right,
                                  std::size_t rows);

// The distinct rows of a matrix, and the merges of their copies.
struct RowCopies {
  std::vector<Index> distinct;  // The first row of each kind.
  Merges merges;                // Each further row with its first, at height 0, in row order.
};

RowCopies find_row_copies(Context& context, MatrixView x);

}  // namespace lode
