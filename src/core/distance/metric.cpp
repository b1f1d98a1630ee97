#include "core/base/unfused.h"

#include "core/distance/metric.h"

#include "core/simd/tile_sweep.h"

namespace lode {
namespace {

using simd::kLanes;
using simd::kSweepRows;
using simd::kSweepVectors;
using simd::PerRow;
using simd::Tile;

// The terms take a scalar or a vector as `V`.
struct Euclidean {
  static constexpr std::size_t kLead = 0;
  template <class V>
  LODE_INLINE static void add(V& sum, const V& a, const V& b) {
    const V difference = a - b;
    sum += difference * difference;
  }
  template <class Isa, class V>
  LODE_INLINE static void to_distance(V& cost) {
    Isa::root(cost);
  }
};

struct Manhattan {
  static constexpr std::size_t kLead = 0;
  LODE_INLINE static void add(double& sum, const double& a, const double& b) { sum += std::abs(a - b); }
  template <class V>
  LODE_INLINE static void add(V& sum, const V& a, const V& b) {
    using Bits = typename simd::VectorOf<std::int64_t, sizeof(V)>::Type;
    sum += reinterpret_cast<V>(reinterpret_cast<Bits>(a - b) & INT64_MAX);
  }
  template <class Isa, class V>
  LODE_INLINE static void to_distance(V& /*cost*/) {}
};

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
      simd::sweep<Isa, Term>(tile, row, points, count, sink);
    }
  }
};

template <class Term>
struct SumKernel {
  template <class Isa>
  struct Sink {
    simd::Vector<double, Isa> totals[kSweepVectors];
    LODE_INLINE void take(std::size_t /*point*/, std::size_t v, simd::Vector<double, Isa>& sum) {
      Term::template to_distance<Isa>(sum);
      totals[v] += sum;
    }
  };

  template <class Isa>
  LODE_INLINE static void run(const Tile<double>& tile, const double* points, std::size_t count,
                              PerRow<double>& sums) {
    for (std::size_t row = 0; row < tile.rows(); row += kSweepRows<double, Isa>) {
      Sink<Isa> sink;
      simd::load(sink.totals, &sums[row]);
      simd::sweep<Isa, Term>(tile, row, points, count, sink);
      simd::store(&sums[row], sink.totals);
    }
  }
};

template <class Term>
struct NearestKernel {
  template <class Isa>
  LODE_INLINE static void run(const Tile<double>& tile, const double* points, std::size_t count,
                              TileNearest& nearest) {
    for (std::size_t row = 0; row < tile.rows(); row += kSweepRows<double, Isa>) {
      simd::TwoSmallest<double, Isa> sink;
      simd::sweep<Isa, Term>(tile, row, points, count, sink);
      LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
        const std::size_t at = row + v * kLanes<double, Isa>;
        Term::template to_distance<Isa>(sink.best[v]);
        Term::template to_distance<Isa>(sink.second[v]);
        sink.store_points(&nearest.point[at], v);
        simd::store(&nearest.best[at], sink.best[v]);
        simd::store(&nearest.second[at], sink.second[v]);
      }
    }
  }
};

}  // namespace

double cost_between(Metric metric, const double* a, const double* b, std::size_t dims) {
  return with_term(metric, [&](auto term) {
    double sum = 0;
    for (std::size_t j = 0; j < dims; ++j) term.add(sum, a[j], b[j]);
    return sum;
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
                        std::size_t count, PerRow<double>& sums) {
  dispatch_metric<SumKernel>(level, metric, tile, points, count, sums);
}

void tile_nearest(Simd level, Metric metric, const Tile<double>& tile, const double* points,
                  std::size_t count, TileNearest& nearest) {
  dispatch_metric<NearestKernel>(level, metric, tile, points, count, nearest);
}

}  // namespace lode
