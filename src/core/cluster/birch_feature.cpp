#include "core/base/unfused.h"

#include "core/cluster/birch_feature.h"

#include <algorithm>

namespace lode {

void ClusterFeatures::clear(std::size_t i) {
  std::fill_n(&values_[i * (dims_ + 2)], dims_ + 2, 0.0);
}

void ClusterFeatures::merge(std::size_t i, ClusterFeature other) {
  const ClusterFeature own = (*this)[i];
  double cost = 0;
  for (std::size_t j = 0; own.count > 0 && j < dims_; ++j) {
    cost += (other.mean[j] - own.mean[j]) * (other.mean[j] - own.mean[j]);
  }
  merge(i, other, cost);
}

void ClusterFeatures::merge(std::size_t i, ClusterFeature other, double cost) {
  double* at = &values_[i * (dims_ + 2)];
  at[1] = merged_spread((*this)[i], other, cost);
  at[0] += other.count;
  const double share = other.count / at[0];
  for (std::size_t j = 0; j < dims_; ++j) at[2 + j] += (other.mean[j] - at[2 + j]) * share;
}

Points ClusterFeatures::means() const {
  Points result(size(), dims_);
  for (std::size_t i = 0; i < size(); ++i) std::copy_n((*this)[i].mean, dims_, result[i]);
  return result;
}

}  // namespace lode
