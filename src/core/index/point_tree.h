#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/distance/norm.h"

namespace lode {

// The tree behind the neighbour search: a copy of the rows, ordered so that each node is a run of
// *places* with a tight box. It is built for one call; no result may depend on its shape.
class PointTree {
 public:
  struct Node {
    Index first;
    Index last;
    Index right;  // 0 in a leaf. The left child is the next node.
    // Points with a coordinate below `pivot` in `column` go left. If `column` is -1, the points are
    // all the same, their rows rise, and any children only halve the run.
    Index column;
    double pivot;

    std::size_t size() const { return static_cast<std::size_t>(last - first); }
    bool leaf() const { return right == 0; }
    bool copies() const { return column < 0; }
  };

  // Kernels may read this many points past the last.
  static constexpr std::size_t kSpare = 4;

  // `x` has at least one row.
  PointTree(Context& context, MatrixView x, const Norm& norm, std::size_t leaf_size);

  std::size_t size() const { return rows_.size(); }
  std::size_t dims() const { return dims_; }
  std::size_t leaf_size() const { return leaf_size_; }
  const double* point(std::size_t place) const { return points_.data() + place * dims_; }
  Span<const Index> rows() const { return rows_; }

  // The root is node 0, and a node comes before its children.
  Span<const Node> nodes() const { return nodes_; }
  const double* lower(std::size_t node) const { return boxes_.data() + 2 * node * dims_; }
  const double* upper(std::size_t node) const { return lower(node) + dims_; }

  // The smallest node around `point` that has at least `least` points, or the root. It does not
  // descend among copies.
  Index home(const double* point, std::size_t least) const;

  // A value for each node: `of_place(place)` of its points, reduced by `combine`.
  template <class OfPlace, class Combine>
  auto reduce(OfPlace of_place, Combine combine) const {
    Buffer<decltype(of_place(0))> values(nodes_.size());
    for (std::size_t i = nodes_.size(); i-- > 0;) {
      const Node& node = nodes_[i];
      auto value = node.leaf() ? of_place(node.first) : combine(values[i + 1], values[node.right]);
      for (Index p = node.first + 1; node.leaf() && p < node.last; ++p) {
        value = combine(value, of_place(p));
      }
      values[i] = value;
    }
    return values;
  }

 private:
  friend class PointTreeBuilder;

  std::size_t dims_;
  std::size_t leaf_size_;
  Buffer<double> points_;
  Buffer<Index> rows_;
  Buffer<Node> nodes_;
  Buffer<double> boxes_;
};

}  // namespace lode
