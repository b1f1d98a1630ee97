#pragma once

#include <cmath>

namespace lode {

// A sum with about 32 significant digits: the rounding error of each addition is kept beside it
// (Knuth's two-sum). Values can thus be taken out again without leaving a trace, and data far
// from zero loses nothing.
class PreciseSum {
 public:
  void add(double value) {
    const double total = high_ + value;
    const double taken = total - high_;
    low_ += (high_ - (total - taken)) + (value - taken);
    high_ = total;
  }

  // The sum divided by `count`. The mean of equal values is that value, exactly.
  double mean(double count) const {
    const double estimate = (high_ + low_) / count;
    return estimate + (std::fma(-estimate, count, high_) + low_) / count;
  }

 private:
  double high_ = 0;
  double low_ = 0;
};

}  // namespace lode
