#include "core/base/unfused.h"

#include "core/distance/vector_space.h"

#include <utility>

#include "core/base/error.h"
#include "core/simd/tile_sweep.h"

namespace lode {

VectorSpace::VectorSpace(MatrixView x, Norm norm, std::optional<MatrixView> queries)
    : Space(x.rows(), queries.value_or(x).rows(), !queries),
      x_(x),
      queries_(queries.value_or(x)),
      norm_(std::move(norm)) {
  require_intact(x_.columns() == norm_.dims() && queries_.columns() == norm_.dims());
}

const TiledPoints& VectorSpace::tiles(Context& context) const {
  if (!made_) {
    const std::lock_guard<std::mutex> lock(making_);
    if (!tiles_) tiles_.emplace(context, x_);
    made_ = true;
  }
  return *tiles_;  // NOLINT(bugprone-unchecked-optional-access): `made_` says so.
}

void VectorSpace::measure(Context& context, Span<const Index> from, std::size_t first,
                          std::size_t last, double* out, std::size_t stride) const {
  const Points points(queries_, from);
  tiles(context).costs(context.simd(), norm_, points[0], from.size(), first, last, out, stride);
  for (std::size_t k = 0; k < from.size(); ++k) {
    norm_.to_distances(context.simd(), out + k * stride, last - first);
  }
  context.tick(from.size() * (last - first) * work());
}

double VectorSpace::between(std::size_t query, std::size_t row) const {
  return norm_.distance(norm_.with_term([&](auto term) {
    double sum = 0;
    for (std::size_t j = 0; j < x_.columns(); ++j) {
      simd::add_term(term, sum, x_(row, j), queries_(query, j), j);
    }
    return sum;
  }));
}

}  // namespace lode
