#pragma once

// What one coordinate adds to a cost, for simd::sweep(). `V` is a scalar or a vector.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/simd/isa.h"

namespace lode::terms {

template <class V>
LODE_INLINE void absolute_difference(V& to, const V& a, const V& b) {
  if constexpr (std::is_same_v<V, double>) {
    to = std::abs(a - b);
  } else {
    using Bits = typename simd::VectorOf<std::int64_t, sizeof(V)>::Type;
    to = reinterpret_cast<V>(reinterpret_cast<Bits>(a - b) & INT64_MAX);
  }
}

struct Euclidean {
  static constexpr std::size_t kLead = 0;
  template <class V>
  LODE_INLINE static void add(V& sum, const V& a, const V& b) {
    const V difference = a - b;
    sum += difference * difference;
  }
  template <class Isa, class V>
  LODE_INLINE static void to_distance(V& cost) {
    Isa::root(cost);
  }
};

struct Manhattan {
  static constexpr std::size_t kLead = 0;
  template <class V>
  LODE_INLINE static void add(V& sum, const V& a, const V& b) {
    V gap;
    absolute_difference(gap, a, b);
    sum += gap;
  }
  template <class Isa, class V>
  LODE_INLINE static void to_distance(V& /*cost*/) {}
};

struct Maximum {
  static constexpr std::size_t kLead = 0;
  template <class V>
  LODE_INLINE static void add(V& sum, const V& a, const V& b) {
    V gap;
    absolute_difference(gap, a, b);
    sum = sum > gap ? sum : gap;
  }
};

// The weights stay out of the coordinates, so that equal differences remain exact ties.
struct WeightedSquares {
  static constexpr std::size_t kLead = 0;
  const double* weights;
  template <class V>
  LODE_INLINE void add(V& sum, const V& a, const V& b, std::size_t column) const {
    const V difference = a - b;
    sum += difference * difference * weights[column];
  }
};

// Raises `count` values to `power`, in place.
void raise_to(double* values, std::size_t count, double power);

struct Powers {
  static constexpr std::size_t kLead = 0;
  const double* weights;
  double power;
  int whole;  // The power if it is small and whole, so that multiplying is faster; else 0.
  template <class V>
  LODE_INLINE void add(V& sum, const V& a, const V& b, std::size_t column) const {
    V gap;
    absolute_difference(gap, a, b);
    V product = gap;
    if (whole == 0) {
      double values[sizeof(V) / sizeof(power)];  // NOLINT(bugprone-sizeof-expression)
      simd::store(values, gap);
      raise_to(values, std::size(values), power);
      simd::load(product, values);
    }
    for (int i = 1; i < whole; ++i) product *= gap;
    sum += product * weights[column];
  }
};

}  // namespace lode::terms
