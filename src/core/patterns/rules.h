#pragma once

#include <cstdint>
#include <vector>

#include "core/patterns/constraint.h"
#include "core/patterns/itemsets.h"

namespace lode {

struct RuleOptions {
  Index min_count = 1;
  double confidence = 0;
  std::vector<bool> left;   // By item, whether it may stand on the left; empty allows all.
  std::vector<bool> right;  // Likewise for the right.
  std::size_t min_left = 1;
  std::size_t max_left = SIZE_MAX;
  std::size_t max_right = SIZE_MAX;
  std::size_t limit = SIZE_MAX;  // For the rules, and for the itemsets behind them.
  Constraint* constraint = nullptr;
  bool push = true;  // Whether the constraint narrows the search, or only filters its rules.
  std::vector<bool> required;  // By item, or empty: the constraint needs one of these.
};

inline bool allows(const std::vector<bool>& side, Index item) { return side.empty() || side[item]; }

struct RuleSpans {
  Span<Index> left;  // Nodes of a set tree.
  Span<Index> right;
  Span<Index> counts;
};

// Rules in the parts that the tasks of a search produced.
class FoundRules {
 public:
  struct Rule {
    Index left;
    Index right;
    Index count;
  };

  explicit FoundRules(std::vector<Buffer<Rule>> parts);

  std::size_t size() const { return first_.back(); }
  void write(Context& context, const RuleSpans& rules) const;

 private:
  std::vector<Buffer<Rule>> parts_;
  std::vector<std::size_t> first_{0};
};

// The narrowest itemset search that yields both sides, and the union, of every wanted rule.
// It refers to `options`.
ItemsetOptions itemsets_for_rules(const BasketsView& baskets, const RuleOptions& options);

// Splits every set of `tree` into its confident rules. The tree must hold no set twice, and
// every subset of a wanted rule's items. A right side grows only while the rule stays confident,
// since moving an item to the right never raises confidence (Agrawal and Srikant 1994).
FoundRules find_rules(Context& context, const SetTreeView& tree, const RuleOptions& options);

}  // namespace lode
