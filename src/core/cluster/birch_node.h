#pragma once

#include <array>
#include <vector>

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// A node of a CF-tree: the numbers of its entries, and their centroids laid out for vector search.
class CfNode {
 public:
  struct Nearest {
    std::size_t slot;
    double cost;  // The squared distance.
  };

  CfNode(std::size_t dims, bool leaf) : dims_(dims), leaf_(leaf) {}

  bool leaf() const { return leaf_; }
  std::size_t size() const { return entries_.size(); }
  const std::vector<Index>& entries() const { return entries_; }

  void append(Index entry, const double* centroid);
  void move(std::size_t slot, const double* centroid) {
    Group* first = &centroids_[slot / kGroup * dims_];
    for (std::size_t j = 0; j < dims_; ++j) first[j].values[slot % kGroup] = centroid[j];
  }
  // Empties the node, and returns what it held.
  std::vector<Index> release();

  // The centroid nearest to `point`, the first on a tie; the node must not be empty. `costs`
  // receives the squared distances to all, and may grow longer than that.
  Nearest nearest(Simd level, const double* point, std::vector<double>& costs) const;

 private:
  // One coordinate of eight centroids. Unused places are infinitely far away.
  static constexpr std::size_t kGroup = 8;
  struct alignas(64) Group {
    std::array<double, kGroup> values;
  };
  struct Search;

  std::size_t dims_;
  bool leaf_;
  std::vector<Index> entries_;
  std::vector<Group> centroids_;
};

}  // namespace lode
