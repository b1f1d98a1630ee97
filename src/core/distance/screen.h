#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/simd/tile.h"

namespace lode {

// Finds nearest points under the Euclidean metric in single precision, about six times as fast as
// the exact kernel, and says for which rows rounding cannot have changed the answer.
//
// It holds a copy of the rows, moved to a typical row and scaled by a power of two: 4 bytes a cell.
class EuclideanScreen {
 public:
  // Points in the screen's coordinates: each is its squared length, then -2 times its coordinates.
  using Targets = std::vector<float>;

  struct Result {
    simd::PerRow<Index> point;
    // The runner-up is at least this much farther, in units of unit(). Only a positive margin
    // proves `point` nearest.
    simd::PerRow<float> margin;
  };

  EuclideanScreen(Context& context, MatrixView x);

  double unit() const { return unit_; }

  // Empty if single precision cannot hold the points; the screen is then of no use.
  Targets prepare(const Points& points) const;

  // Screens at most 64 rows; `tile` is scratch space.
  void nearest(Simd level, Span<const Index> rows, const Targets& targets, simd::Tile<float>& tile,
               Result& result) const;

  void prefetch(Index row) const { __builtin_prefetch(&rows_[row * origin_.size()]); }

 private:
  std::vector<double> origin_;
  double unit_ = 1;
  Buffer<float> rows_;
};

}  // namespace lode
