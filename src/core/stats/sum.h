#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace lode {

// Adds `value` to `high`, and the rounding error to `low`; for numbers and vectors of them.
template <class T>
__attribute__((always_inline)) inline void add_precisely(T& high, T& low, const T& value) {
  const T total = high + value;
  const T taken = total - high;
  low += (high - (total - taken)) + (value - taken);
  high = total;
}

// A sum with about 32 significant digits: the rounding error of each addition is kept beside it
// (Knuth's two-sum). Values can thus be taken out again without leaving a trace, and data far
// from zero loses nothing.
//
// It holds `Width` sums side by side, which the compiler adds as vectors.
template <std::size_t Width>
class PreciseSums {
 public:
  using Values = std::array<double, Width>;

  void add(const Values& values) {
    Values high = high_;
    Values low = low_;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Width; ++i) add_precisely(high[i], low[i], values[i]);
    high_ = high;
    low_ = low;
  }

  // Sum i divided by `count`. The mean of equal values is that value, exactly.
  double mean(std::size_t i, double count) const {
    const double estimate = (high_[i] + low_[i]) / count;
    return estimate + (std::fma(-estimate, count, high_[i]) + low_[i]) / count;
  }

  // Two numbers that add up to sum i, the larger first.
  std::array<double, 2> parts(std::size_t i) const { return {high_[i], low_[i]}; }

 private:
  Values high_{};
  Values low_{};
};

}  // namespace lode
