#pragma once

// Change detection in a series whose rows are in order of time.

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

struct CusumOptions {
  double center;
  double scale;
  double drift;
  double threshold;
};

struct Alarm {
  Index row;
  Index start;  // The first row since the sum was last 0.
  bool upward;
};

// Page's two-sided cumulative sums of the standardised values, written to `upper` and `lower`.
// When one exceeds the threshold, there is an alarm and both begin again from 0. O(n).
std::vector<Alarm> cusum(Context& context, Span<const double> values, CusumOptions options,
                         double* upper, double* lower);

// The next two compare the `window` rows before row t with the `window` rows from t on, and write
// `out[t]` for every t from `window` to n - `window`.

// The Kolmogorov-Smirnov distance of the two windows. O(n log window).
void sliding_ks(Context& context, Span<const double> values, std::size_t window, double* out);

// Hotelling's T-squared with the pooled covariance. A combination of columns that is constant in
// both windows adds nothing if it is the same in both, and else a huge or infinite amount.
// O(n d^3).
void sliding_t2(Context& context, MatrixView x, std::size_t window, double* out);

// The places whose value reaches `threshold`, in order. They are taken from the highest down, and
// each rules out those less than `gap` away.
std::vector<Index> separated_peaks(Context& context, Span<const double> values, double threshold,
                                   std::size_t gap);

}  // namespace lode
