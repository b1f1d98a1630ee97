#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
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
  explicit Tile(std::size_t dims) : columns_(dims + 3), dims_(dims) {}

  std::size_t rows() const { return rows_; }
  std::size_t dims() const { return dims_; }
  const T* column(std::size_t j) const { return columns_[j].values.data(); }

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

  // The same from row-major storage, which must be readable for three values past its end.
  void gather(const T* points, Span<const Index> rows) {
    rows_ = rows.size();
    const std::size_t width = dims();
    Column* columns = columns_.data();
    const auto row = [&](std::size_t i) { return points + rows[std::min(i, rows.size() - 1)] * width; };
    for (std::size_t i = 0; i < rows.size(); i += 4) {
      const std::array<const T*, 4> from{row(i), row(i + 1), row(i + 2), row(i + 3)};
      for (std::size_t j = 0; j < width; j += 4) transpose(from, j, columns + j, i);
    }
  }

 private:
  struct alignas(64) Column {
    PerRow<T> values;
  };

  // Moves four values of each of four rows, with vector shuffles.
  static void transpose(const std::array<const T*, 4>& from, std::size_t j, Column* to, std::size_t i) {
    using Four [[gnu::vector_size(4 * sizeof(T))]] = T;
    Four a;
    Four b;
    Four c;
    Four d;
    std::memcpy(&a, from[0] + j, sizeof a);
    std::memcpy(&b, from[1] + j, sizeof b);
    std::memcpy(&c, from[2] + j, sizeof c);
    std::memcpy(&d, from[3] + j, sizeof d);
    const Four ab01{a[0], b[0], a[1], b[1]};
    const Four ab23{a[2], b[2], a[3], b[3]};
    const Four cd01{c[0], d[0], c[1], d[1]};
    const Four cd23{c[2], d[2], c[3], d[3]};
    const auto put = [&](std::size_t column, const Four& values) {
      std::memcpy(&to[column].values[i], &values, sizeof values);
    };
    put(0, Four{ab01[0], ab01[1], cd01[0], cd01[1]});
    put(1, Four{ab01[2], ab01[3], cd01[2], cd01[3]});
    put(2, Four{ab23[0], ab23[1], cd23[0], cd23[1]});
    put(3, Four{ab23[2], ab23[3], cd23[2], cd23[3]});
  }

  std::vector<Column> columns_;  // With three spare ones for transpose().
  std::size_t dims_;
  std::size_t rows_ = 0;
};

}  // namespace lode::simd
