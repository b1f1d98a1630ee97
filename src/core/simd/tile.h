#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "core/base/matrix.h"

namespace lode::simd {

constexpr std::size_t kTileRows = 64;

// One value for each row of a tile.
template <class T>
using PerRow = std::array<T, kTileRows>;

// Up to 64 rows, stored by column. A vector lane follows one row through its coordinates, so
// each sum is formed in the same order whatever the vector width. Kernels also compute on the
// unused rows, which hold zeros or earlier rows.
template <class T>
class Tile {
 public:
  explicit Tile(std::size_t dims) : columns_(dims) {}

  std::size_t rows() const { return rows_; }
  std::size_t dims() const { return columns_.size(); }
  const T* column(std::size_t j) const { return columns_[j].values.data(); }

  // Takes rows `first` to `last - 1`, or as many of them as fit.
  void load(MatrixView x, std::size_t first, std::size_t last) {
    rows_ = std::min(kTileRows, last - first);
    for (std::size_t j = 0; j < dims(); ++j) {
      std::copy_n(x.column(j) + first, rows_, columns_[j].values.data());
    }
  }

  // Takes the listed rows, at most 64.
  void gather(MatrixView x, Span<const Index> rows) {
    rows_ = rows.size();
    for (std::size_t j = 0; j < dims(); ++j) {
      const double* from = x.column(j);
      for (std::size_t i = 0; i < rows.size(); ++i) columns_[j].values[i] = from[rows[i]];
    }
  }

  // The same from row-major storage.
  void gather(const T* points, Span<const Index> rows) {
    rows_ = rows.size();
    const std::size_t width = dims();
    Column* columns = columns_.data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const T* from = points + rows[i] * width;
      for (std::size_t j = 0; j < width; ++j) columns[j].values[i] = from[j];
    }
  }

 private:
  struct alignas(64) Column {
    PerRow<T> values;
  };

  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

}  // namespace lode::simd
