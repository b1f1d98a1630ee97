#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// Gain ratio measures impurity as entropy does. Variance is for numbers, the others for classes.
enum class Criterion { entropy, gain_ratio, gini, variance };

// A row number. Where both fit, its class rides in the low bits and spares a scan the look-up.
using Entry = std::uint32_t;
using Entries = Span<const Entry>;

// x log2(x), and 0 for 0.
double entropy_term(double x);

// What is to be predicted, and how impure a set of rows is in it.
//
// A tally sums up rows in width() numbers: their weight, and then either the weight of each class
// or the weighted sums of y - centre and of its square. The centre keeps the digits of data far
// from zero, and classes ignore it. Impurity is a total, the weight times the entropy in bits, the
// Gini index or the variance, so it never falls when a row is added.
class Response {
 public:
  // `labels` count from 0. Empty `weights` are all 1.
  Response(Criterion criterion, Span<const Index> labels, std::size_t classes,
           Span<const double> weights);
  Response(Span<const double> numbers, Span<const double> weights);

  Criterion criterion() const { return criterion_; }
  bool numeric() const { return criterion_ == Criterion::variance; }
  std::size_t rows() const { return numeric() ? numbers_.size() : labels_.size(); }
  std::size_t classes() const { return classes_; }
  std::size_t width() const { return numeric() ? 3 : classes_ + 1; }

  Index label(std::size_t row) const { return labels_[row]; }
  double number(std::size_t row) const { return numbers_[row]; }
  double weight(std::size_t row) const { return weights_.empty() ? 1 : weights_[row]; }

  Entry entry(std::size_t row) const {
    return static_cast<Entry>(packed_ ? row << shift_ | labels_[row] : row);
  }
  std::size_t row(Entry entry) const { return entry >> shift_; }
  unsigned row_shift() const { return shift_; }

  void add(Entry entry, double centre, double* tally) const {
    const double w = weight(row(entry));
    tally[0] += w;
    if (numeric()) {
      const double deviation = numbers_[entry] - centre;
      tally[1] += w * deviation;
      tally[2] += w * deviation * deviation;
    } else {
      tally[1 + (packed_ ? entry & mask() : labels_[entry])] += w;
    }
  }
  void add(Simd level, Entries entries, double centre, double* tally) const;
  // Adds each entry to the tally of its group, and counts it in `sizes`. Both must start at 0.
  void add_by_group(Entries entries, Span<const Index> groups, double centre, Span<double> tallies,
                    Span<std::size_t> sizes) const;

  double impurity(const double* tally) const;
  // The impurity of the rows that `total` has and `part` has not.
  double impurity_of_rest(const double* total, const double* part) const;

  // Moves `entries` one by one from the rest of `total` to `left`, and writes the impurity of both
  // sides together after each move. `work` has room for 4 * width() numbers.
  void sweep(Entries entries, double centre, const double* left, const double* total, double* work,
             double* impurities) const;

 private:
  Entry mask() const { return (Entry{1} << shift_) - 1; }
  template <class Tally>
  double impurity_of(Tally tally) const;
  template <bool Gini>
  void sweep_counts(Entries entries, const double* left, const double* total, double* out) const;
  void sweep_weights(Entries entries, const double* left, const double* total, double* work,
                     double* out) const;
  void sweep_numbers(Entries entries, double centre, const double* left, const double* total,
                     double* out) const;

  Criterion criterion_;
  Span<const Index> labels_;
  Span<const double> numbers_;
  Span<const double> weights_;
  std::size_t classes_ = 0;
  bool packed_ = false;  // entries hold their class, and tallies whole numbers
  unsigned shift_ = 0;
  std::vector<double> terms_;  // term() of each count, if packed
};

}  // namespace lode
