#pragma once

// Classification by an ordered list of rules: Liu, Hsu and Ma's CBA.

#include <vector>

#include "core/base/context.h"
#include "core/classify/features.h"
#include "core/patterns/set_tree.h"

namespace lode {

// The left sides of rules. The items number the levels of all features, which are nominal, in turn.
struct Conditions {
  SetTreeView tree;
  Span<const Index> nodes;
};

// The rules that are kept, and for each a row of counts by class.
struct Coverage {
  std::vector<Index> rules;
  std::vector<Index> matched;  // All rows that meet its conditions.
  std::vector<Index> covered;  // Those of them that no earlier rule took.
};

// Goes through the rules in order. One that is right for a row that is still left is kept, and
// takes all remaining rows that it matches. `classes` are the rules' conclusions.
Coverage cover_rows(Context& context, const LabelledTable& table, const Conditions& conditions,
                    Span<const Index> classes);

// The first rule that matches each row, or the number of rules if none does.
Buffer<Index> first_rules(Context& context, const FeatureTable& table,
                          const Conditions& conditions);

}  // namespace lode
