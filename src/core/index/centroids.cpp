#include "core/base/unfused.h"

#include "core/index/centroids.h"

#include <cmath>

namespace lode {

Index Centroids::push(MatrixView x, std::size_t row, double weight) {
  const std::size_t start = values_.size();
  values_.resize(start + 2 * dims_);
  for (std::size_t j = 0; j < dims_; ++j) values_[start + j] = x(row, j);
  weights_.push_back(weight);
  return static_cast<Index>(size() - 1);
}

void Centroids::pop() {
  values_.resize(values_.size() - 2 * dims_);
  weights_.pop_back();
}

double Centroids::between(Index a, Index b) const {
  double sum = 0;
  for (std::size_t j = 0; j < dims_; ++j) {
    const double difference = (anchor(b)[j] - anchor(a)[j]) + (offset(b)[j] - offset(a)[j]);
    sum += difference * difference;
  }
  if (rule_ == Rule::ward) sum *= 2 * (weights_[a] * weights_[b]) / (weights_[a] + weights_[b]);
  return std::sqrt(sum);
}

void Centroids::absorb(Index into, Index other) {
  weights_[into] += weights_[other];
  const double share = rule_ == Rule::midpoint ? 0.5 : weights_[other] / weights_[into];
  double* moved = offset(into);
  for (std::size_t j = 0; j < dims_; ++j) {
    moved[j] += share * ((anchor(other)[j] - anchor(into)[j]) + (offset(other)[j] - moved[j]));
  }
}

}  // namespace lode
