#pragma once

// What mixtures and fuzzy c-means share: one pass over the rows that weighs each row for each
// cluster and sums its moments. Results do not depend on the thread count, and agree to rounding
// across instruction sets.

#include <functional>
#include <vector>

#include "core/base/context.h"
#include "core/simd/tile.h"

namespace lode {

// What a pass sums beside the weights and the weighted deviations.
enum class SoftMoments { none, squares, products };

// Weighted moments of some rows, about one reference point for each cluster. References near the
// clusters keep the sums free of cancellation. Sums about the same references can be merged.
class SoftSums {
 public:
  SoftSums(std::size_t clusters, std::size_t dims, SoftMoments moments);

  void merge(const SoftSums& other);

  std::size_t width() const { return width_; }  // The sums of one cluster.
  double weight(std::size_t c) const { return values[c * width_]; }
  // How far the weighted mean lies from the reference; 0 for a cluster without weight.
  double shift(std::size_t c, std::size_t j) const {
    return weight(c) > 0 ? deviation(c, j) / weight(c) : 0;
  }
  // The weighted sum of products about the mean, for j <= i. Unequal ones need `products`.
  double scatter(std::size_t c, std::size_t i, std::size_t j) const {
    const std::size_t place = 1 + dims_ + (products_ ? triangle(i) : 0) + j;
    return values[c * width_ + place] - deviation(c, i) * shift(c, j);
  }

  // Where row i of a packed lower triangle starts.
  static constexpr std::size_t triangle(std::size_t i) { return i * (i + 1) / 2; }

  // For each cluster: the weight, the deviations, and any squares or lower triangle of products.
  std::vector<double> values;
  double score = 0;  // The sum of the rows' scores.

 private:
  double deviation(std::size_t c, std::size_t j) const { return values[c * width_ + 1 + j]; }

  std::size_t dims_;
  bool products_;
  std::size_t width_;
};

// Some rows on their way through a pass.
struct SoftTile {
  SoftTile(std::size_t clusters, std::size_t dims)
      : rows(dims), weights(clusters), moved(dims), spare(dims) {}

  // Fills `moved` with the rows as seen from `origin`.
  void move_to(Simd level, const double* origin);

  simd::TileColumn<double> scores{};  // Each row's part of the objective.
  simd::Tile<double> rows;
  std::size_t first = 0;                          // The number of its first row.
  std::vector<simd::TileColumn<double>> weights;  // By cluster; finite and not negative.
  std::vector<simd::TileColumn<double>> moved;
  std::vector<simd::TileColumn<double>> spare;  // Scratch space.
};

// Fills the `weights` and `scores` of a tile. Several threads call it at once.
using SoftWeigher = std::function<void(Simd level, SoftTile& tile)>;

// The sums of all rows of `x`, which may be one piece of a larger table.
SoftSums sum_softly(Context& context, MatrixView x, const Points& references, SoftMoments moments,
                    const SoftWeigher& weigh);

// Where assign_softly() writes. Each part may be null.
struct SoftAssignment {
  double* weights;  // Rows by clusters, column-major.
  Index* labels;    // The cluster of the largest weight, the first on a tie.
  double* scores;
};

// `work` is the operations that weighing a row takes.
void assign_softly(Context& context, MatrixView x, std::size_t clusters, std::size_t work,
                   const SoftWeigher& weigh, SoftAssignment to);

}  // namespace lode
