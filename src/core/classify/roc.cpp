#include "core/base/unfused.h"

#include "core/classify/roc.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/radix_sort.h"
#include "core/classify/row_sums.h"

namespace lode {

RankedScores::RankedScores(Context& context, Span<const Index> classes, Index positive,
                           Span<const double> scores)
    : blocks_(scores.size(), 1 << 16), before_(blocks_.size() + 1, Counts{1, 0}) {
  require_intact(classes.size() == scores.size());
  ties_ = tally_few_scores(context, classes, positive, scores);
  if (!ties_.empty()) return;
  keys_.resize(scores.size());
  is_positive_.resize(scores.size());
  parallel_for(context, blocks_, 2, [&](Block block, Context& worker) {
    for (std::size_t i = block.first; i < block.last; ++i) {
      keys_[i] = -scores[i];
      is_positive_[i] = static_cast<Index>(classes[i] == positive);
    }
    worker.tick(block.size());
  });
  radix_sort(context, keys_, is_positive_);
  parallel_for(context, blocks_, 2, [&](Block block, Context& worker) {
    Counts counts{0, 0};
    for (std::size_t i = block.first; i < block.last; ++i) {
      counts.corners += static_cast<std::size_t>(ends_tie(i));
      counts.positives += is_positive_[i];
    }
    before_[block.index + 1] = counts;
    worker.tick(block.size());
  });
  for (std::size_t b = 1; b < before_.size(); ++b) {
    before_[b].corners += before_[b - 1].corners;
    before_[b].positives += before_[b - 1].positives;
  }
}

void RankedScores::write_curve(Context& context, Span<double> thresholds,
                               Span<Index> true_positives, Span<Index> false_positives) const {
  thresholds[0] = INFINITY;
  true_positives[0] = 0;
  false_positives[0] = 0;
  for (std::size_t i = 0; i < ties_.size(); ++i) {
    thresholds[i + 1] = ties_[i].score;
    true_positives[i + 1] = true_positives[i] + ties_[i].positives;
    false_positives[i + 1] = false_positives[i] + (ties_[i].rows - ties_[i].positives);
  }
  if (!ties_.empty()) return;
  parallel_for(context, blocks_, 4, [&](Block block, Context& worker) {
    Counts counts = before_[block.index];
    const std::size_t end = before_[block.index + 1].corners;
    // Tied rows overwrite one corner, which spares a branch that could not be predicted.
    for (std::size_t i = block.first; counts.corners < end; ++i) {
      counts.positives += is_positive_[i];
      thresholds[counts.corners] = 0 - keys_[i];
      true_positives[counts.corners] = counts.positives;
      false_positives[counts.corners] = static_cast<Index>(i + 1) - counts.positives;
      counts.corners += static_cast<std::size_t>(ends_tie(i));
    }
    worker.tick(block.size());
  });
}

RocAreas roc_areas(Context& context, Span<const Index> true_positives,
                   Span<const Index> false_positives) {
  const Index* tp = true_positives.data();
  const Index* fp = false_positives.data();
  const std::size_t steps = true_positives.size() - 1;
  const double positives = tp[steps];
  const double negatives = fp[steps];
  const auto areas = sum_row_terms<2>(context, steps, [=](std::size_t i) {
    const double found = tp[i + 1];
    return std::array<double, 2>{(fp[i + 1] - fp[i]) * (found + tp[i]),
                                 (found - tp[i]) * found / (found + fp[i + 1])};
  });
  const double auc = areas[0] / (2 * positives * negatives);

  // A row's placement is the share of the other class that it is ranked rightly against, a tie
  // counting half. In either class the placements have the AUC as their mean.
  const double half_positive = 0.5 / positives;
  const double half_negative = 0.5 / negatives;
  const auto spreads = sum_row_terms<2>(context, steps, [=](std::size_t i) {
    const double of_positive = 1 - (static_cast<double>(fp[i]) + fp[i + 1]) * half_negative - auc;
    const double of_negative = (static_cast<double>(tp[i]) + tp[i + 1]) * half_positive - auc;
    return std::array<double, 2>{(tp[i + 1] - tp[i]) * of_positive * of_positive,
                                 (fp[i + 1] - fp[i]) * of_negative * of_negative};
  });
  const double variance =
      positives < 2 || negatives < 2
          ? NAN
          : spreads[0] / (positives * (positives - 1)) + spreads[1] / (negatives * (negatives - 1));
  return {auc, std::sqrt(variance), areas[1] / positives};
}

}  // namespace lode
