#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace lode {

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
    for (std::size_t i = 0; i < Width; ++i) {
      const double total = high[i] + values[i];
      const double taken = total - high[i];
      low[i] += (high[i] - (total - taken)) + (values[i] - taken);
      high[i] = total;
    }
    high_ = high;
    low_ = low;
  }

  // Sum i divided by `count`. The mean of equal values is that value, exactly.
  double mean(std::size_t i, double count) const {
    const double estimate = (high_[i] + low_[i]) / count;
    return estimate + (std::fma(-estimate, count, high_[i]) + low_[i]) / count;
  }

 private:
  Values high_{};
  Values low_{};
};

}  // namespace lode
