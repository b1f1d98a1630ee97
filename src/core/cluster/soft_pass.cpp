#include "core/cluster/soft_pass.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

using simd::kLanes;
using simd::kTileRows;
using simd::load;
using simd::store;
using Column = simd::TileColumn<double>;

// The kernels keep each sum as one vector, whose lanes are added at the end of a block.
template <class V>
LODE_INLINE void add_to_lanes(double* lanes, std::size_t place, const V& part) {
  double* at = lanes + place * (sizeof(V) / sizeof(double));
  V sum;
  load(sum, at);
  sum += part;
  store(at, sum);
}

struct MoveKernel {
  template <class Isa>
  LODE_INLINE static void run(simd::TileView<double> rows, const double* origin, Column* moved) {
    for (std::size_t j = 0; j < rows.dims; ++j) {
      const double coordinate = origin[j];
      LODE_UNROLL for (std::size_t i = 0; i < kTileRows; i += kLanes<double, Isa>) {
        simd::Vector<double, Isa> value;
        load(value, rows.column(j) + i);
        value -= coordinate;
        store(&moved[j].values[i], value);
      }
    }
  }
};

// Sums all but the products, for which it leaves the weighted deviations in the tile's `spare`.
template <SoftMoments Moments>
struct DeviationKernel {
  static constexpr bool kSquares = Moments == SoftMoments::squares;

  template <class Isa, std::size_t Count>
  LODE_INLINE static void add_columns(simd::TileView<double> rows, std::size_t first,
                                      const double* weights, const double* reference, Column* kept,
                                      double* lanes) {
    using V = simd::Vector<double, Isa>;
    V centre[Count];
    V sums[Count] = {};
    V squares[Count] = {};
    V total{};
    LODE_UNROLL for (std::size_t j = 0; j < Count; ++j) Isa::fill(centre[j], reference[first + j]);
    for (std::size_t i = 0; i < kTileRows; i += kLanes<double, Isa>) {
      V weight;
      load(weight, weights + i);
      total += weight;
      LODE_UNROLL for (std::size_t j = 0; j < Count; ++j) {
        V deviation;
        load(deviation, rows.column(first + j) + i);
        deviation -= centre[j];
        const V weighted = weight * deviation;
        sums[j] += weighted;
        if constexpr (kSquares) squares[j] += weighted * deviation;
        if constexpr (Moments == SoftMoments::products) store(&kept[first + j].values[i], weighted);
      }
    }
    if (first == 0) add_to_lanes(lanes, 0, total);
    LODE_UNROLL for (std::size_t j = 0; j < Count; ++j) {
      add_to_lanes(lanes, 1 + first + j, sums[j]);
      if constexpr (kSquares) add_to_lanes(lanes, 1 + rows.dims + first + j, squares[j]);
    }
  }

  template <class Isa>
  LODE_INLINE static void run(SoftTile& tile, std::size_t c, const double* reference,
                              double* lanes) {
    const simd::TileView<double> rows = tile.rows.view();
    const double* weights = tile.weights[c].values.data();
    Column* kept = tile.spare.data();
    std::size_t j = 0;
    for (; j + 4 <= rows.dims; j += 4)
      add_columns<Isa, 4>(rows, j, weights, reference, kept, lanes);
    if (rows.dims & 2) add_columns<Isa, 2>(rows, j, weights, reference, kept, lanes);
    if (rows.dims & 1) add_columns<Isa, 1>(rows, rows.dims - 1, weights, reference, kept, lanes);
  }
};

// Multiplies the weighted deviations with the moved rows, which all clusters share. That loses
// digits in proportion to a cluster's distance from the origin, but not to its square. The products
// are formed in blocks of three by three; the first block takes the remainder.
struct ProductKernel {
  template <class Isa, std::size_t High, std::size_t Wide, bool Diagonal>
  LODE_INLINE static void add_block(const SoftTile& tile, std::size_t top, std::size_t left,
                                    double* lanes) {
    using V = simd::Vector<double, Isa>;
    const Column* moved = &tile.moved[left];
    const Column* weighted = &tile.spare[top];
    V sums[High][Wide] = {};
    _Pragma("GCC unroll 2") for (std::size_t i = 0; i < kTileRows; i += kLanes<double, Isa>) {
      V across[Wide];
      LODE_UNROLL for (std::size_t b = 0; b < Wide; ++b) load(across[b], &moved[b].values[i]);
      LODE_UNROLL for (std::size_t a = 0; a < High; ++a) {
        V down;
        load(down, &weighted[a].values[i]);
        LODE_UNROLL for (std::size_t b = 0; b < Wide; ++b) {
          if (!Diagonal || b <= a) sums[a][b] += down * across[b];
        }
      }
    }
    LODE_UNROLL for (std::size_t a = 0; a < High; ++a) {
      const std::size_t place = SoftSums::triangle(top + a) + left;
      LODE_UNROLL for (std::size_t b = 0; b < Wide; ++b) {
        if (!Diagonal || b <= a) add_to_lanes(lanes, place + b, sums[a][b]);
      }
    }
  }

  template <class Isa>
  LODE_INLINE static void run(const SoftTile& tile, double* lanes) {
    const std::size_t size = tile.rows.dims();
    const std::size_t rest = size % 3;
    if (rest == 1) add_block<Isa, 1, 1, true>(tile, 0, 0, lanes);
    if (rest == 2) add_block<Isa, 2, 2, true>(tile, 0, 0, lanes);
    for (std::size_t top = rest; top < size; top += 3) {
      if (rest == 1) add_block<Isa, 3, 1, false>(tile, top, 0, lanes);
      if (rest == 2) add_block<Isa, 3, 2, false>(tile, top, 0, lanes);
      for (std::size_t left = rest; left < top; left += 3) {
        add_block<Isa, 3, 3, false>(tile, top, left, lanes);
      }
      add_block<Isa, 3, 3, true>(tile, top, top, lanes);
    }
  }
};

// One thread's running sums.
class LaneSums {
 public:
  LaneSums(Simd level, const Points& references, SoftMoments moments, const SoftSums& shape)
      : level_(level),
        references_(references),
        moments_(moments),
        lanes_(level == Simd::avx512 ? 8 : (level == Simd::avx2 ? 4 : 2)),
        stride_(shape.width() * lanes_),
        storage_(shape.values.size() * lanes_ / kTileRows + 1) {}

  void add(SoftTile& tile) {
    const std::size_t used = tile.rows.rows();
    std::fill(tile.scores.values.begin() + used, tile.scores.values.end(), 0.0);
    for (std::size_t i = 0; i < kTileRows; ++i) scores_[i] += tile.scores.values[i];
    if (moments_ == SoftMoments::products) tile.move_to(level_, references_[0]);
    for (std::size_t c = 0; c < references_.size(); ++c) {
      std::fill(tile.weights[c].values.begin() + used, tile.weights[c].values.end(), 0.0);
      double* lanes = values() + c * stride_;
      if (moments_ == SoftMoments::products) {
        simd::dispatch<DeviationKernel<SoftMoments::products>>(level_, tile, c, references_[c],
                                                               lanes);
        simd::dispatch<ProductKernel>(level_, tile, lanes + (1 + references_.dims()) * lanes_);
      } else if (moments_ == SoftMoments::squares) {
        simd::dispatch<DeviationKernel<SoftMoments::squares>>(level_, tile, c, references_[c],
                                                              lanes);
      } else {
        simd::dispatch<DeviationKernel<SoftMoments::none>>(level_, tile, c, references_[c], lanes);
      }
    }
  }

  // Hands over the sums, and starts again from zero.
  void drain(SoftSums& to) {
    const double* lanes = values();
    for (double& sum : to.values) {
      sum = std::accumulate(lanes, lanes + lanes_, 0.0);
      lanes += lanes_;
    }
    std::fill_n(values(), to.values.size() * lanes_, 0.0);
    to.score = std::accumulate(scores_.begin(), scores_.end(), 0.0);
    scores_ = {};
    if (moments_ == SoftMoments::products) recentre_products(to.values.data());
  }

 private:
  // Takes the second factor of each product from the origin to the cluster's reference.
  void recentre_products(double* sums) const {
    const std::size_t dims = references_.dims();
    for (std::size_t c = 0; c < references_.size(); ++c) {
      const double* deviations = sums + 1;
      sums += 1 + dims;
      for (std::size_t i = 0; i < dims; ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
          *sums++ -= deviations[i] * (references_[c][j] - references_[0][j]);
        }
      }
    }
  }

  double* values() { return reinterpret_cast<double*>(storage_.data()); }

  Simd level_;
  const Points& references_;
  SoftMoments moments_;
  std::size_t lanes_;
  std::size_t stride_;
  std::vector<Column> storage_;  // For its alignment.
  simd::PerRow<double> scores_{};
};

void harden(const SoftTile& tile, Index* labels) {
  simd::PerRow<double> largest = tile.weights[0].values;
  simd::PerRow<double> label{};
  for (std::size_t c = 1; c < tile.weights.size(); ++c) {
    const auto number = static_cast<double>(c);
    for (std::size_t i = 0; i < kTileRows; ++i) {
      const double weight = tile.weights[c].values[i];
      label[i] = std::max(label[i], weight > largest[i] ? number : 0.0);
      largest[i] = std::max(largest[i], weight);
    }
  }
  for (std::size_t i = 0; i < tile.rows.rows(); ++i) labels[i] = static_cast<Index>(label[i]);
}

}  // namespace

SoftSums::SoftSums(std::size_t clusters, std::size_t dims, SoftMoments moments)
    : dims_(dims),
      products_(moments == SoftMoments::products),
      width_(1 + dims + (products_ ? triangle(dims) : (moments == SoftMoments::none ? 0 : dims))) {
  values.resize(clusters * width_);
}

void SoftSums::merge(const SoftSums& other) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
  score += other.score;
}

void SoftTile::move_to(Simd level, const double* origin) {
  simd::dispatch<MoveKernel>(level, rows.view(), origin, moved.data());
}

SoftSums sum_softly(Context& context, MatrixView x, const Points& references, SoftMoments moments,
                    const SoftWeigher& weigh) {
  const std::size_t clusters = references.size();
  SoftSums total(clusters, x.columns(), moments);
  const std::size_t sums = total.values.size();
  const std::size_t work = sums / 2 + 10 * clusters;

  // At most 64 blocks, whose sums take no more memory than the rows and their weights.
  const std::size_t least = std::max(
      {work > 2000 ? std::size_t{256} : 1024, x.rows() / 64, sums / (x.columns() + clusters)});
  const Blocks blocks(x.rows(), (least + kTileRows - 1) / kTileRows * kTileRows);
  std::vector<SoftSums> parts(blocks.size(), total);
  PerWorker<SoftTile> tiles(context);
  PerWorker<LaneSums> running(context);
  parallel_for(context, blocks, work, [&](Block block, Context& worker) {
    SoftTile& tile = tiles.get(worker, clusters, x.columns());
    LaneSums& lanes = running.get(worker, worker.simd(), references, moments, total);
    for (tile.first = block.first; tile.first < block.last; tile.first += kTileRows) {
      tile.rows.load(x, tile.first, block.last);
      weigh(worker.simd(), tile);
      lanes.add(tile);
      worker.tick(kTileRows * work);
    }
    lanes.drain(parts[block.index]);
  });
  for (const SoftSums& part : parts) total.merge(part);
  return total;
}

void assign_softly(Context& context, MatrixView x, std::size_t clusters, std::size_t work,
                   const SoftWeigher& weigh, SoftAssignment to) {
  PerWorker<SoftTile> tiles(context);
  parallel_for(context, Blocks(x.rows(), 2048), work, [&](Block block, Context& worker) {
    SoftTile& tile = tiles.get(worker, clusters, x.columns());
    for (tile.first = block.first; tile.first < block.last; tile.first += kTileRows) {
      tile.rows.load(x, tile.first, block.last);
      weigh(worker.simd(), tile);
      const std::size_t used = tile.rows.rows();
      for (std::size_t c = 0; to.weights != nullptr && c < clusters; ++c) {
        std::copy_n(tile.weights[c].values.data(), used, to.weights + c * x.rows() + tile.first);
      }
      if (to.labels != nullptr) harden(tile, to.labels + tile.first);
      if (to.scores != nullptr)
        std::copy_n(tile.scores.values.data(), used, to.scores + tile.first);
      worker.tick(kTileRows * work);
    }
  });
}

}  // namespace lode
