#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/span.h"

namespace lode {

// The one rule for support and confidence: `count` of `total` reaches `share` if it is at least
// that share. A decimal share is not exact in binary (0.07 * 100 exceeds 7), so it is lowered by
// far more than its rounding error and far less than one in 2^31.
class Threshold {
 public:
  explicit Threshold(double share) : share_(share * (1 - 1e-12)) {}

  bool reached(Index count, Index total) const { return count >= share_ * total; }

  // The least count that reaches the share, but at least 1.
  Index min_count(Index total) const {
    return std::max(static_cast<Index>(std::ceil(share_ * total)), 1);
  }

 private:
  double share_;
};

}  // namespace lode
