#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// Sorts points of few dimensions into the cells of a regular grid, in one pass. Cells are numbered
// by interleaving the bits of their coordinates, so halving a run of cells halves its region: the
// grid stands for the upper levels of a tree.
class PointGrid {
 public:
  static constexpr std::size_t kBits = 12;

  // Whether it saves time.
  static bool suits(MatrixView x) { return x.columns() <= kMostDims && x.rows() >= 16 << kBits; }

  // Writes the rows of `x` by cell, as row-major `points` and as `rows`.
  PointGrid(Context& context, MatrixView x, double* points, Index* rows);

  // The place of a cell's first point.
  Index start(std::size_t cell) const { return starts_[cell]; }
  // The column that `bit` of a cell's number divides, and where `cell` begins in that column.
  std::size_t column(std::size_t bit) const { return bit % dims_; }
  double edge(std::size_t cell, std::size_t column) const;

 private:
  static constexpr std::size_t kMostDims = 3;

  std::size_t dims_;
  std::array<double, kMostDims> lower_{};
  std::array<double, kMostDims> width_{};  // Of a cell.
  std::vector<Index> starts_;
};

}  // namespace lode
