#include "core/base/unfused.h"

#include "core/stats/changes.h"

#include <limits>

#include "core/base/parallel.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

// Pairs of windows that slide along several stretches of the series, one in each vector lane.
template <class Isa>
class WindowPairs {
 public:
  using V = simd::Vector<double, Isa>;
  static constexpr std::size_t kLanes = simd::kLanes<double, Isa>;

  LODE_INLINE WindowPairs(MatrixView x, std::size_t window)
      : x_(x),
        window_(window),
        columns_(x.columns()),
        scatter_(triangle(x.columns())),
        factors_(triangle(x.columns() + 1)) {}

  // Computes one lane afresh, with the second window starting at `row`.
  LODE_INLINE void place(std::size_t lane, std::size_t row) {
    rows_[lane] = row;
    for (Cell& cell : scatter_) cell.value[lane] = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      const std::size_t first = row - window_ + side * window_;
      for (std::size_t i = 0; i < x_.columns(); ++i) {
        const double* a = x_.column(i) + first;
        double mean = 0;
        for (std::size_t t = 0; t < window_; ++t) mean += a[t] - a[0];
        mean /= static_cast<double>(window_);
        columns_[i].origin[side][lane] = a[0];
        columns_[i].mean[side][lane] = mean;
        for (std::size_t j = 0; j <= i; ++j) {
          const double* b = x_.column(j) + first;
          const double other = columns_[j].mean[side][lane];
          double sum = 0;
          for (std::size_t t = 0; t < window_; ++t) {
            sum += (a[t] - a[0] - mean) * (b[t] - b[0] - other);
          }
          scatter_[triangle(i) + j].value[lane] += sum;
        }
      }
    }
    for (Column& column : columns_) column.peak[lane] = 0;
    V unused;
    watch(unused);
  }

  // Moves every lane on by a row. Those at the end of the series stay, and are then of no use.
  LODE_INLINE void slide() {
    const std::size_t end = x_.rows() - window_;
    for (std::size_t i = 0; i < x_.columns(); ++i) {
      double gathered[3][kLanes];
      LODE_UNROLL for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const double* middle = x_.column(i) + rows_[lane];
        const std::size_t reach = rows_[lane] < end ? window_ : 0;
        gathered[0][lane] = *(middle - reach);
        gathered[1][lane] = *middle;
        gathered[2][lane] = *(middle + reach);
      }
      V ends[3];
      simd::load(ends, gathered);
      Column& a = columns_[i];
      LODE_UNROLL for (std::size_t side = 0; side < 2; ++side) {
        const V leaving = ends[side] - a.origin[side] - a.mean[side];
        a.step[side] = ends[side + 1] - ends[side];
        a.mean[side] += a.step[side] / static_cast<double>(window_);
        a.lever[side] = (leaving + (ends[side + 1] - a.origin[side] - a.mean[side])) * 0.5;
      }
      for (std::size_t j = 0; j <= i; ++j) {
        const Column& b = columns_[j];
        scatter_[triangle(i) + j].value += (a.step[0] * b.lever[0] + a.lever[0] * b.step[0]) +
                                           (a.step[1] * b.lever[1] + a.lever[1] * b.step[1]);
      }
    }
    for (std::size_t& row : rows_) row += static_cast<std::size_t>(row < end);
    V slack;
    watch(slack);
    if (simd::least(slack) >= 0) return;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      if (slack[lane] < 0) place(lane, rows_[lane]);
    }
  }

  // The difference of the means, squared in the metric of the inverse scatter. This is an LDL'
  // decomposition, with that difference as one more row.
  LODE_INLINE void distance(V& total) {
    const std::size_t dims = x_.columns();
    total = V{};
    for (std::size_t i = 0; i <= dims; ++i) {
      Cell* row = &factors_[triangle(i)];
      V explained{};
      for (std::size_t j = 0; j < i; ++j) {
        const Column& b = columns_[j];
        V entry = i < dims ? scatter_[triangle(i) + j].value
                           : (b.origin[1] - b.origin[0]) + (b.mean[1] - b.mean[0]);
        const Cell* earlier = &factors_[triangle(j)];
        for (std::size_t k = 0; k < j; ++k) entry -= columns_[k].unscaled * earlier[k].value;
        columns_[j].unscaled = entry;
        row[j].value = entry * earlier[j].value;
        explained += entry * row[j].value;
      }
      if (i == dims) {
        total = explained;
      } else {
        const V& own = scatter_[triangle(i) + i].value;
        V pivot = own - explained;
        const V least = own * kLeastPivot + std::numeric_limits<double>::min();
        Isa::raise(pivot, least);
        row[i].value = 1 / pivot;
      }
    }
  }

 private:
  // When a column's scatter has shrunk to this share, what left the windows has cost it digits.
  static constexpr double kLeastKept = 1e-3;
  // The share of a column's scatter that counts as its own, however much the others explain.
  static constexpr double kLeastPivot = 1e-10;

  struct alignas(64) Column {
    V origin[2];
    V mean[2];  // From the origin.
    V step[2];
    V lever[2];
    V peak;
    V unscaled;
  };
  struct alignas(Isa::kBytes) Cell {
    V value;
  };

  static std::size_t triangle(std::size_t i) { return i * (i + 1) / 2; }

  // `slack` turns negative in the lanes that need to be computed afresh.
  LODE_INLINE void watch(V& slack) {
    slack = V{};
    for (std::size_t i = 0; i < x_.columns(); ++i) {
      const V& own = scatter_[triangle(i) + i].value;
      Isa::raise(columns_[i].peak, own);
      const V room = own - columns_[i].peak * kLeastKept;
      Isa::lower(slack, room);
    }
  }

  MatrixView x_;
  std::size_t window_;
  std::array<std::size_t, kLanes> rows_{};
  std::vector<Column> columns_;
  std::vector<Cell> scatter_;
  std::vector<Cell> factors_;  // L below the diagonal, and 1 / D on it.
};

// The stretches of one task: as many as the widest vector has lanes.
constexpr std::size_t kStretches = 8;

// Computes the pairs of windows `task.first` to `task.last - 1`, in stretches of `length`.
struct HotellingKernel {
  template <class Isa>
  LODE_INLINE static void run(Context& context, MatrixView x, std::size_t window, Block task,
                              std::size_t length, double* out) {
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    const auto factor = static_cast<double>(window) * static_cast<double>(window - 1);
    const std::size_t dims = x.columns();
    WindowPairs<Isa> pairs(x, window);
    for (std::size_t first = task.first; first < task.last; first += kLanes * length) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        pairs.place(lane, window + std::min(first + lane * length, task.last - 1));
        context.tick(window * dims * dims);
      }
      for (std::size_t step = 0; step < length; ++step) {
        if (step > 0) pairs.slide();
        simd::Vector<double, Isa> distance;
        pairs.distance(distance);
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
          const std::size_t pair = first + lane * length + step;
          const double value = distance[lane] * factor;
          if (pair < task.last) out[window + pair] = value < 1e150 ? value : HUGE_VAL;
        }
        context.tick(dims * dims * dims / 6 + 50);
      }
    }
  }
};

}  // namespace

void sliding_t2(Context& context, MatrixView x, std::size_t window, double* out) {
  const std::size_t pairs = x.rows() - 2 * window + 1;
  // An odd length keeps the lanes out of each other's cache sets.
  const std::size_t length = std::min(pairs / (2 * kStretches), 32 * window) | 1;
  const std::size_t dims = x.columns();
  parallel_for(context, Blocks(pairs, kStretches * length), dims * dims * (dims / 16 + 2) + 10,
               [&](Block task, Context& worker) {
                 simd::dispatch<HotellingKernel>(worker.simd(), worker, x, window, task, length,
                                                 out);
                 worker.advance(task.size());
               });
}

}  // namespace lode
