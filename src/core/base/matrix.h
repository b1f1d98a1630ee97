#pragma once

#include <cstddef>
#include <vector>

#include "core/base/span.h"

namespace lode {

// A view of a column-major matrix, as R stores it: one observation a row.
class MatrixView {
 public:
  MatrixView(const double* data, std::size_t rows, std::size_t columns)
      : data_(data), rows_(rows), columns_(columns) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t cells() const { return rows_ * columns_; }
  const double* column(std::size_t j) const { return data_ + j * rows_; }
  double operator()(std::size_t i, std::size_t j) const { return column(j)[i]; }

 private:
  const double* data_;
  std::size_t rows_;
  std::size_t columns_;
};

// Points that keep their coordinates together (row-major): centres, queries, axes.
class Points {
 public:
  Points() = default;
  Points(std::size_t count, std::size_t dims) : values_(count * dims), dims_(dims) {}

  // Copies the given rows of `x`.
  Points(MatrixView x, Span<const Index> rows) : Points(rows.size(), x.columns()) {
    for (std::size_t i = 0; i < rows.size(); ++i) set(i, x, rows[i]);
  }

  explicit Points(MatrixView x) : Points(x.rows(), x.columns()) {
    for (std::size_t i = 0; i < x.rows(); ++i) set(i, x, i);
  }

  std::size_t size() const { return dims_ == 0 ? 0 : values_.size() / dims_; }
  std::size_t dims() const { return dims_; }
  double* operator[](std::size_t i) { return values_.data() + i * dims_; }
  const double* operator[](std::size_t i) const { return values_.data() + i * dims_; }

  void set(std::size_t i, MatrixView x, std::size_t row) {
    for (std::size_t j = 0; j < dims_; ++j) (*this)[i][j] = x(row, j);
  }

 private:
  std::vector<double> values_;
  std::size_t dims_ = 0;
};

}  // namespace lode
