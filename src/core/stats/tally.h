#pragma once

// What follows from the order of values: quantiles, modes, ranks and distribution functions.

#include <array>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// The values of one or two samples, none NaN, in rising order.
class SortedSamples {
 public:
  SortedSamples(Context& context, Span<const double> x, Span<const double> y);

  std::size_t distinct() const { return distinct_; }

  // Writes each distinct value, how many values are at most that and, unless `from_x` is null,
  // how many of those are from the first sample.
  void tally(double* values, Index* at_most, Index* from_x) const;

  // Writes the rank of each value, from 1, at its place in the samples. Ties share their mean rank.
  void midranks(double* ranks) const;

 private:
  Buffer<double> values_;
  Buffer<Index> places_;
  std::size_t size_x_;
  std::size_t distinct_ = 0;
};

// Of two samples of m and n values.
struct SampleGaps {
  double above = 0;  // The most by which x's distribution function exceeds y's, times m n.
  double below = 0;  // The most by which it falls short, times m n.
  std::array<Index, 2> places{};  // The first distinct values at which they do.
  double rank_sum = 0;            // Of x.
  double ties = 0;                // The sum of t^3 - t over the groups of t equal values.
};

SampleGaps compare_tallies(Span<const Index> at_most, Span<const Index> from_x);

// The share of all ways to draw `size_x` of the tallied values as x that have a gap of at least
// `above` or `below`. The tail is summed directly, so tiny shares keep their digits. O(m n).
double smirnov_tail(Context& context, Span<const Index> at_most, std::size_t size_x, double above,
                    double below);

// How many values lie in each of the intervals, closed on the right, that the rising `cuts` make.
std::vector<Index> count_between(Context& context, Span<const double> values,
                                 Span<const double> cuts);

// The least and the greatest value of each such interval that has any, rising.
std::vector<double> extremes_between(Context& context, Span<const double> values,
                                     Span<const double> cuts);

}  // namespace lode
