#pragma once

#include <cstdint>

#include "core/patterns/set_tree.h"

namespace lode {

struct SequenceRuleOptions {
  double confidence = 0;
  std::size_t max_left = SIZE_MAX;  // In items.
  std::size_t max_right = SIZE_MAX;
  std::size_t limit = SIZE_MAX;
};

// The two sides of each rule, as nodes, and the count of both together.
struct SequenceRules {
  Buffer<Index> left;
  Buffer<Index> right;
  Buffer<Index> counts;
};

// Cuts each pattern between any two of its elements, and keeps the cuts at which the whole has
// enough of the count of the first part (Zaki, 2001). `tree` must hold all frequent patterns up to
// some size, and no others.
SequenceRules find_sequence_rules(Context& context, SetTree& tree,
                                  const SequenceRuleOptions& options);

}  // namespace lode
