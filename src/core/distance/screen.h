#pragma once

// Finds nearest points in single precision, up to six times as fast as the exact kernel, and says
// for which rows rounding cannot have changed the answer. All lengths here are in units of unit().

#include <vector>

#include "core/base/buffer.h"
#include "core/distance/metric.h"

namespace lode {

// The coordinates in which a matrix is screened: moved to a typical row, scaled by a power of two.
class Screen {
 public:
  struct Nearest {
    simd::PerRow<Index> point;
    // Every other point is at least this much farther. Only a positive margin proves `point` right.
    simd::PerRow<float> margin;
    bool all_proved;
  };

  Screen(Context& context, MatrixView x, Metric metric);

  MatrixView data() const { return x_; }
  Metric metric() const { return metric_; }
  double unit() const { return unit_; }

  // Fills whole tiles, one after another, with the listed rows; the last row fills what is left.
  void fill(Span<const Index> rows, simd::TileColumn<float>* tiles) const;

  // The points as the kernels take them, target_size() values each; empty if a float cannot hold
  // them, and then the screen is of no use.
  std::vector<float> targets(const Points& points) const;
  std::size_t target_size() const { return x_.columns() + (metric_ == Metric::euclidean ? 1 : 0); }

  void nearest(Simd level, simd::TileView<float> tile, Span<const float> targets,
               Nearest& nearest) const;

  // Also gives each point a lead: all rows that belong to another point are at least this much
  // farther from it than from their own. `scores` is scratch space, one for each point, and
  // `leads` needs kTileRows spare places.
  void nearest_with_leads(Simd level, simd::TileView<float> tile, Span<const float> targets,
                          Nearest& nearest, simd::PerRow<float>* scores, float* leads) const;

  // The rest is for the Euclidean metric: which points may lie within a reach of a row.

  bool usable() const;
  // Writes one target for a point that lies within the ranges of the data.
  void write_target(const double* point, float* target) const;
  // Puts any point into a row of a tile, and returns its squared length there; infinite if it
  // does not fit.
  double place(const double* point, simd::TileColumn<float>* tile, std::size_t row) const;
  // The greatest score that a point within `cost` of a row of this `length` can have. It is NaN
  // where rounding would let too many others pass.
  float greatest_score(double length, double cost) const;
  // Sets bit i of `passed[p]` if row i is among `rows` and scores at most `greatest[i]` with p.
  static void within(Simd level, simd::TileView<float> tile, std::uint64_t rows,
                     const float* greatest, const float* targets, std::size_t count,
                     std::uint64_t* passed);

 private:
  // Returns the squared length, or infinity.
  double scale_point(const double* point, double factor, float* to, std::size_t stride) const;

  MatrixView x_;
  Metric metric_;
  std::vector<double> origin_;
  double unit_ = 1;
};

}  // namespace lode
