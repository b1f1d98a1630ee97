#pragma once

// The ROC curve: for each distinct score, how many positive and negative rows score at least that.
// Tied scores thus form one step. It costs one radix sort, or less if most are tied.

#include <vector>

#include "core/base/buffer.h"
#include "core/base/parallel.h"
#include "core/base/span.h"
#include "core/classify/score_ties.h"

namespace lode {

// Rows in the order of falling score. No score may be NaN.
class RankedScores {
 public:
  RankedScores(Context& context, Span<const Index> classes, Index positive,
               Span<const double> scores);

  // The origin, and one for each distinct score.
  std::size_t corners() const { return ties_.empty() ? before_.back().corners : ties_.size() + 1; }

  // Each span has corners() places. The origin's threshold is infinite.
  void write_curve(Context& context, Span<double> thresholds, Span<Index> true_positives,
                   Span<Index> false_positives) const;

 private:
  struct Counts {
    std::size_t corners;
    Index positives;
  };

  bool ends_tie(std::size_t i) const { return i + 1 == keys_.size() || keys_[i] != keys_[i + 1]; }

  std::vector<ScoreTie> ties_;  // If there are any, the rows are not sorted.
  Buffer<double> keys_;         // the scores, negated
  Buffer<Index> is_positive_;
  Blocks blocks_;
  std::vector<Counts> before_;  // each block, and the end
};

struct RocAreas {
  double auc;
  // DeLong, DeLong and Clarke-Pearson's standard error (1988). NaN if a class has only one row.
  double auc_error;
  // The mean, over the positive rows, of the precision at their own score.
  double average_precision;
};

// Both classes must have a row.
RocAreas roc_areas(Context& context, Span<const Index> true_positives,
                   Span<const Index> false_positives);

}  // namespace lode
