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

template <class T>
struct alignas(64) TileColumn {
  PerRow<T> values;
};

// Up to 64 rows, stored by column. A vector lane follows one row through its coordinates, so
// each sum is formed in the same order whatever the vector width.
template <class T>
struct TileView {
  const TileColumn<T>* columns;
  std::size_t dims;
  std::size_t rows;

  const T* column(std::size_t j) const { return columns[j].values.data(); }
};

// A tile with its own storage. Kernels also compute on its unused rows: zeros, or earlier rows.
template <class T>
class Tile {
 public:
  explicit Tile(std::size_t dims) : columns_(dims) {}

  std::size_t rows() const { return rows_; }
  std::size_t dims() const { return columns_.size(); }
  TileView<T> view() const { return {columns_.data(), dims(), rows_}; }

  // Takes rows `first` to `last - 1`, or as many of them as fit.
  void load(MatrixView x, std::size_t first, std::size_t last) {
    rows_ = std::min(kTileRows, last - first);
    for (std::size_t j = 0; j < dims(); ++j) {
      std::copy_n(x.column(j) + first, rows_, columns_[j].values.data());
    }
  }

  void load(const Points& points, std::size_t first, std::size_t last) {
    rows_ = std::min(kTileRows, last - first);
    for (std::size_t i = 0; i < rows_; ++i) {
      for (std::size_t j = 0; j < dims(); ++j) columns_[j].values[i] = points[first + i][j];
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

 private:
  std::vector<TileColumn<T>> columns_;
  std::size_t rows_ = 0;
};

}  // namespace lode::simd
