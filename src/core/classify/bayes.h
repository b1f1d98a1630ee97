#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/classify/features.h"

namespace lode {

// What naive Bayes needs to know of each feature, as columns of one value a class. Summaries of
// separate rows can be merged. O(rows * features).
//
// A nominal feature has the weight of each level, and then of the missing values. A numeric one has
// four columns about its known values of positive weight: their number, weight, mean, and sum of
// squared deviations, which is exactly 0 if they are equal.
std::vector<std::vector<double>> summarise_by_class(Context& context, const LabelledTable& table);

}  // namespace lode
