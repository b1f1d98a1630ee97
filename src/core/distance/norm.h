#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "core/distance/terms.h"

namespace lode {

// The generalised Minkowski distance, factor * (sum of weight * |difference|^r)^(1/q); an infinite
// r takes the largest difference instead. The sum is the *cost*. The distance need not be a metric:
// searches rely only on its growing with each difference.
class Norm {
 public:
  // `weights` is empty or has one for each of `dims` columns.
  Norm(std::size_t dims, double r, double q, double factor = 1, std::vector<double> weights = {});

  std::size_t dims() const { return dims_; }
  // Whether the cost is the plain sum of squares, and whether the distance is its root.
  bool sums_squares() const { return kind_ == Kind::squares; }
  bool is_euclidean() const { return sums_squares() && q_ == 2 && factor_ == 1; }

  // The factor by which the weight of a column stretches its squared differences.
  double stretch(std::size_t column) const { return std::pow(weights_[column], 2 / r_); }

  double distance(double cost) const {
    return factor_ * (q_ == 2 ? std::sqrt(cost) : q_ == 1 ? cost : std::pow(cost, 1 / q_));
  }
  // Turns costs into distances, in place.
  void to_distances(Simd level, double* costs, std::size_t count) const;

  // No greater cost gives `distance` or less; negative for a negative distance. Quick, not tight.
  double cost_bound(double distance) const {
    if (distance < 0) return -1;
    const double plain = distance * inverse_factor_;
    return (q_ == 2 ? plain * plain : q_ == 1 ? plain : std::pow(plain, q_)) * (1 + 1e-12) + 1e-300;
  }
  // The greatest cost that gives `distance` or less.
  double greatest_cost(double distance) const;

  double cost(const double* a, const double* b) const;
  // The least cost between two boxes, each given by its corners. Rounding is monotonic, so this
  // never exceeds the cost that is computed for two of their points.
  double gap_cost(const double* lower_a, const double* upper_a, const double* lower_b,
                  const double* upper_b) const;

  // Calls `body` with the term of the cost.
  template <class Body>
  auto with_term(Body body) const {
    if (kind_ == Kind::squares) return body(terms::Euclidean());
    if (kind_ == Kind::absolutes) return body(terms::Manhattan());
    if (kind_ == Kind::maximum) return body(terms::Maximum());
    if (kind_ == Kind::weighted_squares) return body(terms::WeightedSquares{weights_.data()});
    return body(terms::Powers{weights_.data(), r_, whole_});
  }

 private:
  enum class Kind { squares, absolutes, maximum, weighted_squares, powers };

  std::size_t dims_;
  double r_;
  double q_;
  double factor_;
  double inverse_factor_;
  std::vector<double> weights_;
  int whole_;
  Kind kind_ = Kind::powers;
};

}  // namespace lode
