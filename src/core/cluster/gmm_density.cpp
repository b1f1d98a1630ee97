#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/cluster/gmm_model.h"
#include "core/simd/exp.h"

namespace lode {
namespace {

using simd::kLanes;
using simd::kTileRows;
using simd::load;
using simd::store;
using Column = simd::TileColumn<double>;

// Stands for the logarithm of zero, and keeps differences of logarithms finite.
constexpr double kLeastLog = -1e300;

// Four vectors of rows at a time hide the latency of their sums.
constexpr std::size_t kVectors = 4;

struct DensityKernel {
  // Subtracts the squares of `Count` coordinates of factor * row from `logs`.
  template <class Isa, std::size_t Count>
  LODE_INLINE static void subtract_squares(const Column* rows, std::size_t dims,
                                           const double* factor, std::size_t first, double* logs) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kStep = kLanes<double, Isa>;
    const std::size_t stride = dims + 1;
    factor += first * stride;
    for (std::size_t i = 0; i < kTileRows; i += kVectors * kStep) {
      V sums[Count][kVectors];
      LODE_UNROLL for (std::size_t a = 0; a < Count; ++a) {
        LODE_UNROLL for (V& sum : sums[a]) Isa::fill(sum, factor[a * stride]);
      }
      for (std::size_t j = 0; j < first; ++j) {
        add_column<Isa, Count>(sums, 0, &rows[j].values[i], factor + 1 + j, stride);
      }
      LODE_UNROLL for (std::size_t a = 0; a < Count; ++a) {
        add_column<Isa, Count>(sums, a, &rows[first + a].values[i], factor + 1 + first + a, stride);
      }
      LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        V log;
        load(log, logs + i + v * kStep);
        LODE_UNROLL for (std::size_t a = 0; a < Count; ++a) log -= sums[a][v] * sums[a][v];
        store(logs + i + v * kStep, log);
      }
    }
  }

  template <class Isa, std::size_t Count, class V>
  LODE_INLINE static void add_column(V (&sums)[Count][kVectors], std::size_t from,
                                     const double* column, const double* factor,
                                     std::size_t stride) {
    V factors[Count];
    LODE_UNROLL for (std::size_t a = 0; a < Count; ++a) Isa::fill(factors[a], factor[a * stride]);
    LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
      V value;
      load(value, column + v * kLanes<double, Isa>);
      LODE_UNROLL for (std::size_t a = 0; a < Count; ++a) {
        if (a >= from) sums[a][v] += factors[a] * value;
      }
    }
  }

  template <class Isa>
  LODE_INLINE static void subtract_scaled(simd::TileView<double> rows, const double* mean,
                                          const double* factor, double* logs) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kStep = kLanes<double, Isa>;
    for (std::size_t i = 0; i < kTileRows; i += 8 * kStep) {
      V sums[8];
      LODE_UNROLL for (std::size_t v = 0; v < 8; ++v) load(sums[v], logs + i + v * kStep);
      for (std::size_t j = 0; j < rows.dims; ++j) {
        LODE_UNROLL for (std::size_t v = 0; v < 8; ++v) {
          V value;
          load(value, rows.column(j) + i + v * kStep);
          value = (value - mean[j]) * factor[j];
          sums[v] -= value * value;
        }
      }
      LODE_UNROLL for (std::size_t v = 0; v < 8; ++v) store(logs + i + v * kStep, sums[v]);
    }
  }

  // Turns logarithms into probabilities, relative to the largest so that none overflows.
  template <class Isa>
  LODE_INLINE static void normalise(Span<Column> weights, double* scores) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kStep = kLanes<double, Isa>;
    const V least = V{} + kLeastLog;
    for (std::size_t i = 0; i < kTileRows; i += kVectors * kStep) {
      V largest[kVectors] = {least, least, least, least};
      V total[kVectors] = {};
      V values[kVectors];
      for (const Column& column : weights) {
        LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
          load(values[v], &column.values[i + v * kStep]);
          Isa::raise(values[v], largest[v]);  // Passes over NaN, which an overflow can leave.
          largest[v] = values[v];
        }
      }
      for (Column& column : weights) {
        LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
          load(values[v], &column.values[i + v * kStep]);
          Isa::raise(values[v], least);
          values[v] -= largest[v];
        }
        simd::exponential<Isa>(values);
        LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
          total[v] += values[v];
          store(&column.values[i + v * kStep], values[v]);
        }
      }
      V share[kVectors];
      LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) share[v] = 1.0 / total[v];
      for (Column& column : weights) {
        LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
          load(values[v], &column.values[i + v * kStep]);
          values[v] *= share[v];
          store(&column.values[i + v * kStep], values[v]);
        }
      }
      simd::logarithm<Isa>(total);
      LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        total[v] += largest[v];
        store(scores + i + v * kStep, total[v]);
      }
    }
  }

  template <class Isa>
  LODE_INLINE static void run(SoftTile& tile, const Mixture& mixture,
                              const std::vector<double>& peaks, const Points& factors) {
    using V = simd::Vector<double, Isa>;
    const simd::TileView<double> rows = tile.rows.view();
    const std::size_t dims = rows.dims;
    const Column* moved = tile.moved.data();
    for (std::size_t c = 0; c < peaks.size(); ++c) {
      double* logs = tile.weights[c].values.data();
      V peak;
      Isa::fill(peak, peaks[c]);
      LODE_UNROLL for (std::size_t i = 0; i < kTileRows; i += kLanes<double, Isa>) {
        store(logs + i, peak);
      }
      if (!mixture.full) {
        subtract_scaled<Isa>(rows, mixture.means[c], factors[c], logs);
        continue;
      }
      if (dims % 3 == 1) subtract_squares<Isa, 1>(moved, dims, factors[c], 0, logs);
      if (dims % 3 == 2) subtract_squares<Isa, 2>(moved, dims, factors[c], 0, logs);
      for (std::size_t first = dims % 3; first < dims; first += 3) {
        subtract_squares<Isa, 3>(moved, dims, factors[c], first, logs);
      }
    }
    normalise<Isa>(tile.weights, tile.scores.values.data());
  }
};

// Writes the factor of component c, which must hold zeros, and returns log det(covariance) / 2.
double invert_full(Context& context, const Mixture& mixture, std::size_t c, double* factor) {
  const std::size_t dims = mixture.means.dims();
  std::vector<double> lower(mixture.covariances[c], mixture.covariances[c] + dims * dims);
  factorise_covariance(context, lower.data(), dims);
  double log_scale = 0;
  for (std::size_t i = 0; i < dims; ++i) {
    double* row = factor + i * (dims + 1) + 1;
    row[i] = std::sqrt(0.5);
    for (std::size_t j = 0; j < i; ++j) {
      const double* above = factor + j * (dims + 1) + 1;
      const double times = lower[i * dims + j];
      for (std::size_t l = 0; l <= j; ++l) row[l] -= times * above[l];
    }
    for (std::size_t j = 0; j <= i; ++j) {
      row[j] /= lower[i * dims + i];
      row[-1] -= row[j] * (mixture.means[c][j] - mixture.means[0][j]);
    }
    log_scale += std::log(lower[i * dims + i]);
    context.tick(i * i);
  }
  return log_scale;
}

double invert_diagonal(const double* variances, std::size_t dims, double* factor) {
  double log_scale = 0;
  for (std::size_t j = 0; j < dims; ++j) {
    factor[j] = std::sqrt(0.5 / variances[j]);
    log_scale += std::log(variances[j]) / 2;
  }
  return log_scale;
}

}  // namespace

MixtureDensity::MixtureDensity(Context& context, const Mixture& mixture)
    : mixture_(mixture), peaks_(mixture.weights.size()) {
  constexpr double kLogRootOfTwoPi = 0.9189385332046727;
  const std::size_t dims = mixture.means.dims();
  factors_ = Points(peaks_.size(), mixture.full ? dims * (dims + 1) : dims);
  const std::size_t work = peaks_.size() * factors_.dims() * (mixture.full ? dims / 2 : 20);
  parallel_for(context, peaks_.size(), work, [&](std::size_t c, Context& worker) {
    const double log_scale = mixture.full
                                 ? invert_full(worker, mixture, c, factors_[c])
                                 : invert_diagonal(mixture.covariances[c], dims, factors_[c]);
    require_intact(std::isfinite(log_scale) && mixture.weights[c] >= 0);
    peaks_[c] = std::max(std::log(mixture.weights[c]), kLeastLog) - log_scale -
                static_cast<double>(dims) * kLogRootOfTwoPi;
  });
}

void MixtureDensity::operator()(Simd level, SoftTile& tile) const {
  if (mixture_.full) tile.move_to(level, mixture_.means[0]);
  simd::dispatch<DensityKernel>(level, tile, mixture_, peaks_, factors_);
}

}  // namespace lode
