#include "core/base/unfused.h"

#include "core/distance/metric.h"

#include "core/distance/terms.h"
#include "core/simd/tile_sweep.h"

namespace lode {
namespace {

using simd::kLanes;
using simd::kSweepRows;
using simd::kSweepVectors;
using simd::PerRow;
using simd::Tile;
using terms::Euclidean;
using terms::Manhattan;

template <class Body>
auto with_term(Metric metric, Body body) {
  return metric == Metric::euclidean ? body(Euclidean()) : body(Manhattan());
}

template <template <class> class Kernel, class... Args>
void dispatch_metric(Simd level, Metric metric, Args&... args) {
  with_term(metric, [&](auto term) { simd::dispatch<Kernel<decltype(term)>>(level, args...); });
}

template <class Term>
struct CostKernel {
  template <class Isa>
  struct Sink {
    PerRow<double>* costs;
    std::size_t row;
    LODE_INLINE void take(std::size_t point, std::size_t v, simd::Vector<double, Isa>& sum) {
      simd::store(&costs[point][row + v * kLanes<double, Isa>], sum);
    }
  };

  template <class Isa>
  LODE_INLINE static void run(const Tile<double>& tile, const double* points, std::size_t count,
                              PerRow<double>* costs) {
    for (std::size_t row = 0; row < tile.rows(); row += kSweepRows<double, Isa>) {
      Sink<Isa> sink{costs, row};
      simd::sweep<Isa, Term>(tile.view(), row, points, count, sink);
    }
  }
};

template <class Term>
struct SumKernel {
  // A point's sum is kept in eight parts, by row number modulo 8: the widest vector's lanes.
  using Parts = std::array<double, 8>;
  static constexpr std::size_t kRun = 32;

  template <class Isa>
  struct Sink {
    using V = simd::Vector<double, Isa>;
    V totals[kSweepVectors];
    V used[kSweepVectors];  // 1 in the lanes that hold a row, else 0.
    Parts* parts;
    std::size_t row;

    LODE_INLINE void take(std::size_t point, std::size_t v, V& sum) {
      Term::template to_distance<Isa>(sum);
      totals[v] += sum;
      double* place = &parts[point][(row + v * kLanes<double, Isa>) % 8];
      V part;
      simd::load(part, place);
      part += sum * used[v];
      simd::store(place, part);
    }
  };

  template <class Isa>
  LODE_INLINE static void run(const Tile<double>& tile, const double* points, std::size_t count,
                              PerRow<double>& row_sums, double* point_sums) {
    PerRow<double> used{};
    std::fill_n(used.begin(), tile.rows(), 1);
    std::array<Parts, kRun> parts;
    for (std::size_t first = 0; first < count; first += kRun) {
      const std::size_t size = std::min(kRun, count - first);
      std::fill_n(parts.begin(), size, Parts{});
      for (std::size_t row = 0; row < tile.rows(); row += kSweepRows<double, Isa>) {
        Sink<Isa> sink{{}, {}, parts.data(), row};
        simd::load(sink.totals, &row_sums[row]);
        simd::load(sink.used, &used[row]);
        simd::sweep<Isa, Term>(tile.view(), row, points + first * tile.dims(), size, sink);
        simd::store(&row_sums[row], sink.totals);
      }
      for (std::size_t p = 0; p < size; ++p) {
        const Parts& s = parts[p];
        point_sums[first + p] += ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
      }
    }
  }
};

template <class Term>
struct NearestKernel {
  template <class Isa>
  LODE_INLINE static void run(const Tile<double>& tile, const double* points, std::size_t count,
                              PerRow<Index>& nearest) {
    for (std::size_t row = 0; row < tile.rows(); row += kSweepRows<double, Isa>) {
      simd::TwoSmallest<double, Isa> sink;
      simd::sweep<Isa, Term>(tile.view(), row, points, count, sink);
      LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
        sink.store_points(&nearest[row + v * kLanes<double, Isa>], v);
      }
    }
  }
};

}  // namespace

double distance_between(Metric metric, const double* a, const double* b, std::size_t dims) {
  return with_term(metric, [&](auto term) {
    double sum = 0;
    for (std::size_t j = 0; j < dims; ++j) term.add(sum, a[j], b[j]);
    return cost_to_distance(metric, sum);
  });
}

void costs_to_own(Metric metric, MatrixView x, std::size_t first, std::size_t last,
                  const Points& points, const Index* labels, double* costs) {
  std::fill_n(costs, last - first, 0.0);
  with_term(metric, [&](auto term) {
    const std::size_t dims = x.columns();
    for (std::size_t j = 0; j < dims; ++j) {
      const double* column = x.column(j);
      const double* coordinates = points[0] + j;
      for (std::size_t i = first; i < last; ++i) {
        term.add(costs[i - first], column[i], coordinates[labels[i] * dims]);
      }
    }
  });
}

void tile_costs(Simd level, Metric metric, const Tile<double>& tile, const double* points,
                std::size_t count, PerRow<double>* costs) {
  dispatch_metric<CostKernel>(level, metric, tile, points, count, costs);
}

void add_tile_distances(Simd level, Metric metric, const Tile<double>& tile, const double* points,
                        std::size_t count, PerRow<double>& row_sums, double* point_sums) {
  dispatch_metric<SumKernel>(level, metric, tile, points, count, row_sums, point_sums);
}

void tile_nearest(Simd level, Metric metric, const Tile<double>& tile, const double* points,
                  std::size_t count, PerRow<Index>& nearest) {
  dispatch_metric<NearestKernel>(level, metric, tile, points, count, nearest);
}

}  // namespace lode
