#include "core/index/point_grid.h"

#include <utility>

#include "core/base/buffer.h"
#include "core/base/hash.h"
#include "core/base/parallel.h"

namespace lode {

PointGrid::PointGrid(Context& context, MatrixView x, double* points, Index* rows)
    : dims_(x.columns()), starts_((1 << kBits) + 1) {
  const std::size_t side = std::size_t{1} << (kBits / dims_);
  std::vector<std::uint16_t> spread(side);  // A coordinate's bits, `dims_` apart.
  for (std::size_t i = 1; i < side; ++i) spread[i] = spread[i / 2] << dims_ | i % 2;

  // The grid spans a sample; the outer cells take what lies beyond.
  for (std::size_t j = 0; j < dims_; ++j) {
    double upper = lower_[j] = x(0, j);
    for (std::size_t i = 0; i < 256; ++i) {
      const double value = x(scramble(i) % x.rows(), j);
      lower_[j] = std::min(lower_[j], value);
      upper = std::max(upper, value);
    }
    width_[j] = std::max(upper - lower_[j], 1e-300) / static_cast<double>(side);
  }

  const Blocks blocks(x.rows(), x.rows() / 16 + 1);
  Buffer<std::uint16_t> cells(x.rows());
  std::vector<std::vector<Index>> next(blocks.size(), std::vector<Index>(1 << kBits));
  parallel_for(context, blocks, 4 * dims_, [&](Block block, Context&) {
    std::fill_n(&cells[block.first], block.size(), 0);
    for (std::size_t j = 0; j < dims_; ++j) {
      const double* values = x.column(j);
      const double lower = lower_[j];
      const double scale = 1 / width_[j];
      const auto last = static_cast<double>(side - 1);
      for (std::size_t i = block.first; i < block.last; ++i) {
        const double place = std::min(last, std::max(0.0, (values[i] - lower) * scale));
        cells[i] |= spread[static_cast<Index>(place)] << j;
      }
    }
    for (std::size_t i = block.first; i < block.last; ++i) ++next[block.index][cells[i]];
  });
  for (std::size_t cell = 0; cell + 1 < starts_.size(); ++cell) {
    Index place = starts_[cell];
    for (std::vector<Index>& counts : next) place += std::exchange(counts[cell], place);
    starts_[cell + 1] = place;
  }
  parallel_for(context, blocks, 4 * dims_, [&](Block block, Context&) {
    for (std::size_t i = block.first; i < block.last; ++i) {
      const Index place = next[block.index][cells[i]]++;
      for (std::size_t j = 0; j < dims_; ++j) points[place * dims_ + j] = x(i, j);
      rows[place] = static_cast<Index>(i);
    }
  });
}

double PointGrid::edge(std::size_t cell, std::size_t column) const {
  std::size_t place = 0;
  for (std::size_t bit = column; bit < kBits; bit += dims_) {
    place |= (cell >> bit & 1) << (bit / dims_);
  }
  return lower_[column] + static_cast<double>(place) * width_[column];
}

}  // namespace lode
