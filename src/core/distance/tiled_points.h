#pragma once

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/distance/norm.h"
#include "core/simd/tile.h"

namespace lode {

// A copy of some points in tiles, for the costs from a few other points to any run of them.
class TiledPoints {
 public:
  TiledPoints(Context& context, MatrixView x);
  // From `count` row-major points.
  TiledPoints(Context& context, const double* points, std::size_t count, std::size_t dims);

  // Writes the cost from each of `count` row-major `points`, k, to the points j,
  // `first <= j < last`, into `out[k * stride + j - first]`.
  void costs(Simd level, const Norm& norm, const double* points, std::size_t count,
             std::size_t first, std::size_t last, double* out, std::size_t stride) const;

 private:
  template <class At>
  void fill(Context& context, std::size_t count, At at);

  std::size_t dims_;
  Buffer<simd::TileColumn<double>> columns_;
};

}  // namespace lode
