#pragma once

#include <vector>

#include "core/patterns/rules.h"

namespace lode {

// Flags each rule for which another has the same right side, a proper subset of its left side and
// at least its confidence (Bayardo, Agrawal and Gunopulos 2000: no positive improvement).
// Confidences are compared exactly, as ratios of counts.
std::vector<char> find_redundant(Context& context, const SetTreeView& tree, const RuleSpans& rules);

}  // namespace lode
