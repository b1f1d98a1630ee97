#include "core/distance/screen.h"

#include <algorithm>

#include "core/simd/mask.h"
#include "core/simd/tile_sweep.h"
#include "core/stats/range.h"

namespace lode {
namespace {

using simd::kSweepVectors;
using simd::kTileRows;
using simd::PerRow;
using simd::TileView;

// Rows are scaled to below 2^31 and points accepted up to 2^50, so no sum of squares overflows.
constexpr int kRowExponent = 30;
constexpr double kLargestCoordinate = 0x1p50;
// Beyond these the error bound is void, or a float cannot count the points.
constexpr std::size_t kMostDims = 100'000;
constexpr std::size_t kMostPoints = std::size_t{1} << 24;
constexpr float kUnderflow = 1e-25F;
constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

// The error bound. Let a row x have cost D to a point c and cost N to the origin, and let
// g = (dims + 8) / 2^24 cover the rounding of the copies and of the sums. The Euclidean cost,
// computed as N + |c|^2 - 2xc, is off by at most g(|x| + |c|)^2; as |c| <= |x| + sqrt(D), that is
// at most g(8N + 2D). The Manhattan cost stays within the same bound. It does not involve |c|, so
// a distant point spoils the bound of no other.

// A target is |c|^2 and then -2c, so a row's score is its cost less N.
struct EuclideanScore {
  static constexpr std::size_t kLead = 1;
  template <class V>
  LODE_INLINE static void add(V& sum, const V& a, const V& b) {
    sum += a * b;
  }
  template <class V>
  LODE_INLINE static void add_length(V& sum, const V& a) {
    sum += a * a;
  }
  template <class Isa, class V>
  LODE_INLINE static void to_distance(V& cost) {
    Isa::root(cost);
  }
};

struct ManhattanScore {
  static constexpr std::size_t kLead = 0;
  template <class V>
  LODE_INLINE static void add(V& sum, const V& a, const V& b) {
    add_length(sum, a - b);
  }
  template <class V>
  LODE_INLINE static void add_length(V& sum, const V& a) {
    using Bits = typename simd::VectorOf<std::int32_t, sizeof(V)>::Type;
    sum += reinterpret_cast<V>(reinterpret_cast<Bits>(a) & INT32_MAX);
  }
  template <class Isa, class V>
  LODE_INLINE static void to_distance(V& /*cost*/) {}
};

template <class Term, bool WithLeads>
struct ScreenKernel {
  template <class Isa>
  using V = simd::Vector<float, Isa>;

  template <class Isa>
  struct Sink : simd::TwoSmallest<float, Isa> {
    PerRow<float>* scores = nullptr;
    std::size_t row = 0;
    LODE_INLINE void take(std::size_t p, std::size_t v, V<Isa>& sum) {
      if constexpr (WithLeads) simd::store(&scores[p][row + v * simd::kLanes<float, Isa>], sum);
      simd::TwoSmallest<float, Isa>::take(p, v, sum);
    }
  };

  // Turns `far` into the least that its distance can exceed that of `near`; both are costs.
  template <class Isa>
  LODE_INLINE static void subtract(V<Isa>& far, const V<Isa>& near, const V<Isa>& length, float g) {
    const V<Isa> slack = length * (8 * g) + kUnderflow;
    V<Isa> upper = (near + slack) * (1 + 3 * g);
    far = (far - slack) * (1 - 3 * g);
    Isa::raise(far, V<Isa>{});
    Term::template to_distance<Isa>(upper);
    Term::template to_distance<Isa>(far);
    far -= upper;
  }

  template <class Isa>
  LODE_INLINE static void run(TileView<float> tile, const float* targets, std::size_t count,
                              Screen::Nearest& nearest, PerRow<float>* scores, float* leads) {
    const float g = static_cast<float>(tile.dims + 8) * 0x1p-24F;
    PerRow<float> best;
    V<Isa> least_margin = V<Isa>{} + kFloatInfinity;
    V<Isa> most_cost{};
    V<Isa> most_length{};
    for (std::size_t row = 0; row < kTileRows; row += simd::kSweepRows<float, Isa>) {
      Sink<Isa> sink;
      sink.scores = scores;
      sink.row = row;
      simd::sweep<Isa, Term>(tile, row, targets, count, sink);
      V<Isa> lengths[kSweepVectors] = {};
      for (std::size_t j = 0; j < tile.dims; ++j) {
        LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
          V<Isa> coordinate;
          simd::load(coordinate, tile.column(j) + row + v * simd::kLanes<float, Isa>);
          Term::add_length(lengths[v], coordinate);
        }
      }
      LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
        const std::size_t at = row + v * simd::kLanes<float, Isa>;
        const V<Isa> offset = Term::kLead == 1 ? lengths[v] : V<Isa>{};
        const V<Isa> cost = sink.best[v] + offset;
        V<Isa> margin = sink.second[v] + offset;
        subtract<Isa>(margin, cost, lengths[v], g);
        simd::store(&nearest.margin[at], margin);
        simd::store(&best[at], sink.best[v]);
        sink.store_points(&nearest.point[at], v);
        Isa::lower(least_margin, margin);
        Isa::raise(most_cost, cost);
        Isa::raise(most_length, lengths[v]);
      }
    }
    nearest.all_proved = simd::least(least_margin) > 0;
    if constexpr (WithLeads) {
      find_leads<Isa>(scores, count, best, -simd::least(-most_cost), -simd::least(-most_length), g,
                      leads);
    }
  }

  // A given excess in cost is the least excess in distance for the row of the greatest cost.
  template <class Isa>
  LODE_INLINE static void find_leads(const PerRow<float>* scores, std::size_t count,
                                     const PerRow<float>& best, float cost, float length, float g,
                                     float* leads) {
    constexpr std::size_t kLanes = simd::kLanes<float, Isa>;
    const V<Isa> infinity = V<Isa>{} + kFloatInfinity;
    for (std::size_t p = 0; p < count; ++p) {
      V<Isa> least = infinity;
      LODE_UNROLL for (std::size_t row = 0; row < kTileRows; row += kLanes) {
        V<Isa> excess;
        V<Isa> own;
        simd::load(excess, &scores[p][row]);
        simd::load(own, &best[row]);
        V<Isa> counted = infinity;
        Isa::mark(counted, excess - own, own, excess);
        Isa::lower(least, counted);
      }
      leads[p] = cost + simd::least(least);
    }
    V<Isa> costs;
    V<Isa> lengths;
    Isa::fill(costs, cost);
    Isa::fill(lengths, length);
    std::fill_n(leads + count, kLanes, 0);
    for (std::size_t p = 0; p < count; p += kLanes) {
      V<Isa> lead;
      simd::load(lead, leads + p);
      subtract<Isa>(lead, costs, lengths, g);
      simd::store(leads + p, lead);
    }
  }
};

template <bool WithLeads, class... Args>
void screen_tile(Simd level, Metric metric, Args&&... args) {
  if (metric == Metric::euclidean) {
    simd::dispatch<ScreenKernel<EuclideanScore, WithLeads>>(level, args...);
  } else {
    simd::dispatch<ScreenKernel<ManhattanScore, WithLeads>>(level, args...);
  }
}

struct WithinKernel {
  template <class Isa>
  struct Sink {
    simd::Vector<float, Isa> greatest[kSweepVectors];
    std::uint64_t* passed;
    std::size_t row;
    std::uint64_t rows;
    std::uint64_t bits;
    LODE_INLINE void take(std::size_t p, std::size_t v, simd::Vector<float, Isa>& score) {
      if (v == 0) bits = 0;
      bits |= simd::Mask<Isa>::at_most(score, greatest[v]) << (v * simd::kLanes<float, Isa>);
      if (v + 1 == kSweepVectors) passed[p] |= bits << row & rows;
    }
  };

  template <class Isa>
  LODE_INLINE static void run(TileView<float> tile, std::uint64_t rows, const float* greatest,
                              const float* targets, std::size_t count, std::uint64_t* passed) {
    constexpr std::size_t kRows = simd::kSweepRows<float, Isa>;
    std::fill_n(passed, count, 0);
    for (std::size_t row = 0; row < kTileRows; row += kRows) {
      if (simd::bit_run(rows, row, kRows) == 0) continue;
      Sink<Isa> sink{{}, passed, row, rows, 0};
      simd::load(sink.greatest, greatest + row);
      simd::sweep<Isa, EuclideanScore>(tile, row, targets, count, sink);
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

Screen::Screen(Context& context, MatrixView x, Metric metric)
    : x_(x), metric_(metric), origin_(x.columns()) {
  double widest = 0x1p-900;
  for (const Range& range : column_ranges(context, x)) widest = std::max(widest, range.width());
  unit_ = std::ldexp(1.0, std::ilogb(widest) - kRowExponent);
  for (std::size_t j = 0; j < x.columns(); ++j) origin_[j] = typical_value(x.column(j), x.rows());
}

void Screen::fill(Span<const Index> rows, simd::TileColumn<float>* tiles) const {
  const std::size_t dims = x_.columns();
  const double scale = 1 / unit_;
  for (std::size_t j = 0; j < dims; ++j) {
    const double* from = x_.column(j);
    const double origin = origin_[j];
    for (std::size_t first = 0; first < rows.size(); first += kTileRows) {
      PerRow<float>& to = tiles[first / kTileRows * dims + j].values;
      const std::size_t count = std::min(kTileRows, rows.size() - first);
      const Index* own = &rows[first];
      LODE_UNROLL for (std::size_t i = 0; i < count; ++i) {
        to[i] = static_cast<float>((from[own[i]] - origin) * scale);
      }
      std::fill(to.begin() + count, to.end(), to[count - 1]);
    }
  }
}

double Screen::scale_point(const double* point, double factor, float* to,
                           std::size_t stride) const {
  const double scale = 1 / unit_;
  double length = 0;
  for (std::size_t j = 0; j < origin_.size(); ++j) {
    const double coordinate = (point[j] - origin_[j]) * scale;
    if (std::abs(coordinate) > kLargestCoordinate) return kFloatInfinity;
    length += coordinate * coordinate;
    to[j * stride] = static_cast<float>(factor * coordinate);
  }
  return length;
}

bool Screen::usable() const { return x_.columns() <= kMostDims; }

void Screen::write_target(const double* point, float* target) const {
  target[0] = static_cast<float>(scale_point(point, -2, target + 1, 1));
}

std::vector<float> Screen::targets(const Points& points) const {
  if (!usable() || points.size() > kMostPoints) return {};
  std::vector<float> targets(points.size() * target_size());
  for (std::size_t p = 0; p < points.size(); ++p) {
    float* target = &targets[p * target_size()];
    if (metric_ == Metric::euclidean) {
      write_target(points[p], target);
      if (std::isinf(target[0])) return {};
    } else if (std::isinf(scale_point(points[p], 1, target, 1))) {
      return {};
    }
  }
  return targets;
}

double Screen::place(const double* point, simd::TileColumn<float>* tile, std::size_t row) const {
  return scale_point(point, 1, &tile->values[row], kTileRows);
}

float Screen::greatest_score(double length, double cost) const {
  const double g = static_cast<double>(x_.columns() + 8) * 0x1p-24;
  const double reach = cost / unit_ / unit_;
  const double slack = 9 * g * length + kUnderflow;  // The ninth covers the rounding below.
  return slack < 0.1 * reach && reach < 1e37
             ? static_cast<float>(reach * (1 + 3 * g) + slack - length)
             : std::numeric_limits<float>::quiet_NaN();
}

void Screen::within(Simd level, TileView<float> tile, std::uint64_t rows, const float* greatest,
                    const float* targets, std::size_t count, std::uint64_t* passed) {
  simd::dispatch<WithinKernel>(level, tile, rows, greatest, targets, count, passed);
}

void Screen::nearest(Simd level, TileView<float> tile, Span<const float> targets,
                     Nearest& nearest) const {
  screen_tile<false>(level, metric_, tile, targets.data(), targets.size() / target_size(), nearest,
                     nullptr, nullptr);
}

void Screen::nearest_with_leads(Simd level, TileView<float> tile, Span<const float> targets,
                                Nearest& nearest, PerRow<float>* scores, float* leads) const {
  const std::size_t count = targets.size() / target_size();
  screen_tile<true>(level, metric_, tile, targets.data(), count, nearest, scores, leads);
  // The kernel takes a row to belong to each point with its best score. Unproved, it may not.
  for (std::size_t i = 0; i < kTileRows && !nearest.all_proved; ++i) {
    if (nearest.margin[i] > 0) continue;
    for (std::size_t p = 0; p < count; ++p) {
      if (scores[p][i] == scores[nearest.point[i]][i]) leads[p] = 0;
    }
  }
}

}  // namespace lode
