#pragma once

// Clustering features in the stable form of Lang and Schubert's BETULA: count, mean and summed
// squared deviations. The textbook's sum of squares would cancel on data far from zero.

#include <cmath>
#include <vector>

#include "core/base/matrix.h"

namespace lode {

// A view of one feature. A row has count 1 and spread 0.
struct ClusterFeature {
  double count;
  double spread;
  const double* mean;
};

// The spread of the union of two features whose means are `cost` apart, in squared distance.
inline double merged_spread(ClusterFeature a, ClusterFeature b, double cost) {
  return a.spread + b.spread + cost * (a.count * b.count / (a.count + b.count));
}

class ClusterFeatures {
 public:
  // `count` empty features.
  ClusterFeatures(std::size_t count, std::size_t dims) : dims_(dims), values_(count * (dims + 2)) {}

  std::size_t size() const { return values_.size() / (dims_ + 2); }
  std::size_t dims() const { return dims_; }

  // The view lasts until the next add().
  ClusterFeature operator[](std::size_t i) const {
    const double* at = &values_[i * (dims_ + 2)];
    return {at[0], at[1], at + 2};
  }

  // Appends an empty feature, and returns its number.
  Index add() {
    values_.resize(values_.size() + dims_ + 2);
    return static_cast<Index>(size() - 1);
  }

  void clear(std::size_t i);
  void merge(std::size_t i, ClusterFeature other);
  // The same, given the squared distance of the means.
  void merge(std::size_t i, ClusterFeature other, double cost);

  Points means() const;

 private:
  std::size_t dims_;
  std::vector<double> values_;
};

}  // namespace lode
