#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// The rows that share one score.
struct ScoreTie {
  double score = 0;
  Index rows = 0;
  Index positives = 0;
};

// The distinct scores, falling, if there are only some thousands, as a tree or rounding leaves
// them. That takes one pass and no sort of the rows. With more it soon gives up and returns none.
std::vector<ScoreTie> tally_few_scores(Context& context, Span<const Index> classes, Index positive,
                                       Span<const double> scores);

}  // namespace lode
