#include "core/distance/screen.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/simd/tile_sweep.h"
#include "core/stats/range.h"

namespace lode {
namespace {

// Rows are scaled to below 2^31 and points accepted up to 2^50, so no sum of squares overflows.
constexpr int kRowExponent = 30;
constexpr double kLargestCoordinate = 0x1p50;
// Beyond these the error bound is void, or a float cannot count the points.
constexpr std::size_t kMostDims = 100'000;
constexpr std::size_t kMostPoints = std::size_t{1} << 24;

struct DotProduct {
  static constexpr std::size_t kLead = 1;
  template <class V>
  LODE_INLINE static void add(V& sum, const V& a, const V& b) {
    sum += a * b;
  }
};

// For a row x and a point c at squared distance D, |x|^2 + |c|^2 - 2xc is off by at most
// g(|x| + |c|)^2, with g = (dims + 8) / 2^24 covering the copies and the sums. Since
// |c| <= |x| + sqrt(D), that is at most g(8|x|^2 + 2D): a distant point spoils no other's bound.
struct ScreenKernel {
  template <class Isa>
  LODE_INLINE static void run(const simd::Tile<float>& tile, const float* targets,
                              std::size_t count, EuclideanScreen::Result& result) {
    using V = simd::Vector<float, Isa>;
    constexpr float kUnderflow = 1e-25F;
    const float g = static_cast<float>(tile.dims() + 8) * 0x1p-24F;

    for (std::size_t row = 0; row < tile.rows(); row += simd::kSweepRows<float, Isa>) {
      simd::TwoSmallest<float, Isa> sink;
      simd::sweep<Isa, DotProduct>(tile, row, targets, count, sink);
      LODE_UNROLL for (std::size_t v = 0; v < simd::kSweepVectors; ++v) {
        const std::size_t at = row + v * simd::kLanes<float, Isa>;
        V length{};
        for (std::size_t j = 0; j < tile.dims(); ++j) {
          V coordinate;
          simd::load(coordinate, tile.column(j) + at);
          length += coordinate * coordinate;
        }
        const V slack = length * (8 * g) + kUnderflow;
        V upper = (sink.best[v] + length + slack) * (1 + 3 * g);
        V lower = (sink.second[v] + length - slack) * (1 - 3 * g);
        Isa::raise(lower, V{});
        Isa::root(upper);
        Isa::root(lower);
        const V margin = lower - upper;
        simd::store(&result.margin[at], margin);
        sink.store_points(&result.point[at], v);
      }
    }
  }
};

// The median of a few evenly spaced values: near the bulk of a column, whatever its outliers.
double typical_value(const double* column, std::size_t rows) {
  std::array<double, 15> values{};
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = column[(2 * i + 1) * rows / (2 * values.size())];
  }
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values[values.size() / 2];
}

}  // namespace

EuclideanScreen::EuclideanScreen(Context& context, MatrixView x)
    : origin_(x.columns()), rows_(x.cells() + 3) {
  std::fill_n(&rows_[x.cells()], 3, 0);
  const std::size_t dims = x.columns();
  double widest = 0x1p-900;
  for (const Range& range : column_ranges(context, x)) widest = std::max(widest, range.width());
  unit_ = std::ldexp(1.0, std::ilogb(widest) - kRowExponent);
  for (std::size_t j = 0; j < dims; ++j) origin_[j] = typical_value(x.column(j), x.rows());

  const double scale = 1 / unit_;
  parallel_for(context, Blocks(x.rows(), 1U << 15), 2 * dims, [&](Block block, Context& worker) {
    // Short runs keep the rows being written in the first-level cache.
    for (std::size_t first = block.first; first < block.last; first += 128) {
      const std::size_t last = std::min(block.last, first + 128);
      for (std::size_t j = 0; j < dims; ++j) {
        const double* from = x.column(j);
        const double origin = origin_[j];
        float* to = rows_.data() + j;
        for (std::size_t i = first; i < last; ++i) {
          to[i * dims] = static_cast<float>((from[i] - origin) * scale);
        }
      }
      worker.tick(128 * dims);
    }
  });
}

EuclideanScreen::Targets EuclideanScreen::prepare(const Points& points) const {
  const std::size_t dims = points.dims();
  if (dims > kMostDims || points.size() > kMostPoints) return {};
  Targets targets(points.size() * (dims + 1));
  const double scale = 1 / unit_;
  for (std::size_t p = 0; p < points.size(); ++p) {
    float* target = &targets[p * (dims + 1)];
    double length = 0;
    for (std::size_t j = 0; j < dims; ++j) {
      const double coordinate = (points[p][j] - origin_[j]) * scale;
      if (std::abs(coordinate) > kLargestCoordinate) return {};
      length += coordinate * coordinate;
      target[j + 1] = static_cast<float>(-2 * coordinate);
    }
    target[0] = static_cast<float>(length);
  }
  return targets;
}

void EuclideanScreen::nearest(Simd level, Span<const Index> rows, const Targets& targets,
                              simd::Tile<float>& tile, Result& result) const {
  tile.gather(rows_.data(), rows);
  simd::dispatch<ScreenKernel>(level, tile, targets.data(), targets.size() / (tile.dims() + 1),
                               result);
}

}  // namespace lode
