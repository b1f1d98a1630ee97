#pragma once

// The two halves of agglomeration: a Linker knows the distances between clusters, and a driver
// finds the order of the merges. Both drivers see the same numbers, so they agree to the last bit.

#include <memory>

#include "core/cluster/linkage.h"

namespace lode {

// A cluster is named by its first row. In a Merge that it returns, `height` is a *cost*: any value
// that grows with the distance.
class Linker {
 public:
  // The cheapest merge among the pairs that `owner` watches; `other` is -1 if there are none.
  // Every pair is watched by at least one of its clusters.
  struct Watch {
    double cost;
    Index owner;
    Index other;

    Merge merge() const { return merge_of(cost, owner, other); }
  };

  Linker() = default;
  Linker(const Linker&) = delete;
  Linker& operator=(const Linker&) = delete;
  virtual ~Linker() = default;

  virtual double cost(Context& context, Index low, Index high) = 0;
  virtual double height(double cost) const { return cost; }

  // Of all rows, before any merge.
  virtual std::vector<Watch> first_watches(Context& context) = 0;
  virtual Watch watch(Context& context, Index owner) = 0;
  // `low` absorbs `high`. Adds the watches of other clusters that have become cheaper.
  virtual void merge(Context& context, Index low, Index high, std::vector<Watch>& cheaper) = 0;
};

// Keeps the watches in a queue, and renews an outdated one only when it comes first (Muellner 2011,
// the generic algorithm).
Merges merge_by_queue(Context& context, Linker& linker, std::size_t rows, MergeStop stop);

// The lecture's algorithm.
Merges merge_stepwise(Context& context, Linker& linker, std::size_t rows, MergeStop stop,
                      Trace* trace);

// Stores all distances, and updates them by the formulas of Lance and Williams.
std::unique_ptr<Linker> matrix_linker(Context& context, const Space& space, Linkage linkage,
                                      Span<const double> weights);

// The larger of the single-link distance and the greatest distance from a member of the union to
// its B-th neighbour in the union (or its last, if there are fewer).
std::unique_ptr<Linker> neighbor_linker(Context& context, const Space& space,
                                        std::size_t neighbors);

// Centroid, median or Ward linkage of Euclidean points, in linear memory.
Merges centroid_linkage(Context& context, MatrixView x, const LinkageOptions& options,
                        Trace* trace);

}  // namespace lode
