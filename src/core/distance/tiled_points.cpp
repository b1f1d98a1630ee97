#include "core/base/unfused.h"

#include "core/distance/tiled_points.h"

#include "core/base/parallel.h"
#include "core/simd/tile_sweep.h"

namespace lode {
namespace {

using simd::kTileRows;

struct Request {
  const simd::TileColumn<double>* columns;
  std::size_t dims;
  const double* points;
  std::size_t count;
  std::size_t first;
  std::size_t last;
  double* out;
  std::size_t stride;
};

struct RunKernel {
  template <class Isa>
  struct Sink {
    double* out;
    std::size_t stride;
    LODE_INLINE void take(std::size_t point, std::size_t v, simd::Vector<double, Isa>& sum) {
      simd::store(out + point * stride + v * simd::kLanes<double, Isa>, sum);
    }
  };

  template <class Isa, class Term>
  LODE_INLINE static void run(const Term& term, const Request& request) {
    constexpr std::size_t kRows = simd::kSweepRows<double, Isa>;
    constexpr std::size_t kPoints = simd::kSweepPoints;
    const Request job = request;
    for (std::size_t row = job.first - job.first % kRows; row < job.last; row += kRows) {
      const simd::TileView<double> tile{job.columns + row / kTileRows * job.dims, job.dims, 0};
      const std::size_t start = std::max(row, job.first);
      const std::size_t size = std::min(row + kRows, job.last) - start;
      for (std::size_t p = 0; p < job.count;) {
        // At the ends of the run, the lanes outside it must not reach `out`.
        double edge[kPoints * kRows];
        double* to = job.out + p * job.stride + (start - job.first);
        Sink<Isa> sink{size == kRows ? to : edge, size == kRows ? job.stride : kRows};
        const double* points = job.points + p * job.dims;
        const std::size_t done = job.count - p >= kPoints ? kPoints : 1;
        if (done == kPoints) {
          simd::sweep_points<Isa, Term, kPoints>(tile, row % kTileRows, points, 0, sink, term);
        } else {
          simd::sweep_points<Isa, Term, 1>(tile, row % kTileRows, points, 0, sink, term);
        }
        for (std::size_t k = 0; size < kRows && k < done; ++k) {
          for (std::size_t i = 0; i < size; ++i) {
            to[k * job.stride + i] = edge[k * kRows + start - row + i];
          }
        }
        p += done;
      }
    }
  }
};

}  // namespace

template <class At>
void TiledPoints::fill(Context& context, std::size_t count, At at) {
  const Blocks tiles(count, kTileRows);
  columns_.resize(tiles.size() * dims_);
  parallel_for(context, Blocks(tiles.size(), 64), kTileRows * dims_, [&](Block block, Context&) {
    for (std::size_t t = block.first; t < block.last; ++t) {
      const Block tile = tiles[t];
      for (std::size_t j = 0; j < dims_; ++j) {
        simd::PerRow<double>& values = columns_[t * dims_ + j].values;
        for (std::size_t i = 0; i < tile.size(); ++i) values[i] = at(tile.first + i, j);
        std::fill(values.begin() + tile.size(), values.end(), values[0]);
      }
    }
  });
}

TiledPoints::TiledPoints(Context& context, MatrixView x) : dims_(x.columns()) {
  fill(context, x.rows(), x);
}

TiledPoints::TiledPoints(Context& context, const double* points, std::size_t count,
                         std::size_t dims)
    : dims_(dims) {
  fill(context, count, [=](std::size_t i, std::size_t j) { return points[i * dims + j]; });
}

void TiledPoints::costs(Simd level, const Norm& norm, const double* points, std::size_t count,
                        std::size_t first, std::size_t last, double* out,
                        std::size_t stride) const {
  if (first >= last) return;
  const Request request{columns_.data(), dims_, points, count, first, last, out, stride};
  norm.with_term([&](auto term) { simd::dispatch<RunKernel>(level, term, request); });
}

}  // namespace lode
