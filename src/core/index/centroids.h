#pragma once

#include <cstddef>
#include <vector>

#include "core/base/matrix.h"

namespace lode {

// Weighted points that can absorb each other. Each is kept as one of its rows, the anchor, and an
// offset from there, so that data far from zero loses no digits.
class Centroids {
 public:
  enum class Rule {
    mean,      // A merge gives the weighted mean; distances are Euclidean.
    midpoint,  // A merge gives the midpoint, whatever the weights.
    ward       // As `mean`, but a distance is the root of twice the rise in the sum of squares.
  };

  Centroids(std::size_t dims, Rule rule) : dims_(dims), rule_(rule) {}

  std::size_t size() const { return weights_.size(); }
  Rule rule() const { return rule_; }
  std::size_t dims() const { return dims_; }
  double weight(Index i) const { return weights_[i]; }
  const double* anchor(Index i) const { return &values_[2 * dims_ * i]; }
  const double* offset(Index i) const { return anchor(i) + dims_; }
  double* offset(Index i) { return &values_[2 * dims_ * i + dims_]; }
  // Rounded to one double.
  double coordinate(Index i, std::size_t j) const { return anchor(i)[j] + offset(i)[j]; }

  // between(a, b)^2 is the squared Euclidean distance divided by spread(a) + spread(b).
  double spread(Index i) const { return rule_ == Rule::ward ? 0.5 / weights_[i] : 0.5; }

  void reserve(std::size_t count) { values_.reserve(2 * dims_ * count); }
  Index push(MatrixView x, std::size_t row, double weight);
  void pop();

  double between(Index a, Index b) const;
  void absorb(Index into, Index other);
  void add_weight(Index i, double weight) { weights_[i] += weight; }

 private:
  std::size_t dims_;
  Rule rule_;
  std::vector<double> values_;
  std::vector<double> weights_;
};

}  // namespace lode
