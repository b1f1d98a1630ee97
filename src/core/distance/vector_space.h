#pragma once

#include <mutex>
#include <optional>

#include "core/base/matrix.h"
#include "core/distance/space.h"
#include "core/distance/tiled_points.h"

namespace lode {

// The rows of a matrix under a norm. The first measure() makes one copy of them.
class VectorSpace final : public Space {
 public:
  VectorSpace(MatrixView x, Norm norm, std::optional<MatrixView> queries = {});

  MatrixView data() const { return x_; }
  MatrixView query_data() const { return queries_; }
  const Norm& norm() const { return norm_; }

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override;
  double between(std::size_t query, std::size_t row) const override;
  std::size_t work() const override { return x_.columns() / 2 + 4; }
  const VectorSpace* vectors() const override { return this; }

 private:
  const TiledPoints& tiles(Context& context) const;

  MatrixView x_;
  MatrixView queries_;
  Norm norm_;
  mutable std::mutex making_;
  mutable std::optional<TiledPoints> tiles_;
  mutable std::atomic<bool> made_{false};
};

}  // namespace lode
