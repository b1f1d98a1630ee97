#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace lode {

// A condition on the attributes of a pattern's items, as a postfix program without negation.
//
// One evaluator serves filtering and pruning. It computes with intervals: for a given pattern they
// are as wide as its rounding error, so 0.1 + 0.2 + 0.3 <= 0.6 holds in any order; for a pattern
// that may still grow, they span all that it can reach. That prunes by anti-monotone, monotone and
// convertible conditions alike, and needs no particular order of the items.
class Constraint {
 public:
  using Items = Span<const Index>;

  // clang-format off
  enum class Op {
    constant,
    sum, min, max, mean, range,         // Of an attribute. All but `sum` fail on no items.
    add, subtract, multiply, divide,    // Of two numbers.
    at_most, less, equal, unequal,      // Comparisons.
    both, either
  };
  // clang-format on
  enum class Side { both, left, right };

  struct Step {
    Op op;
    Side side;
    std::size_t attribute;
    double value;  // A constant; for `mean`, the value that it is likely to be compared with.
  };

  // `attributes` has a row for each item. If `parents` is given (an item's category, or -1), a
  // pattern may not hold an item together with one of its ancestors.
  Constraint(std::vector<Step> steps, MatrixView attributes, std::vector<Index> parents);

  // Names the items that patterns are made of. Call it before may_hold().
  void set_universe(Items items);

  // An itemset is a left side without a right one.
  bool holds(Items left, Items right) const;
  // False only if no additions to the sides, from `spare` or else from the universe, can help.
  bool may_hold(Items left, Items right, const Items* spare) const;

 private:
  struct Summary {
    double count = 0;
    double sum = 0;
    double magnitude = 0;
    double below = 0;  // The sums of the negative and the positive differences from a step's value.
    double above = 0;
    double min = __builtin_inf();
    double max = -__builtin_inf();
  };

  struct Interval;

  void summarize(const Step& step, Items items, Summary& summary) const;
  Interval aggregate(const Step& step, const Summary& own, const Summary& spare,
                     double slack) const;
  bool evaluate(Items left, Items right, const Items* spare, bool exact) const;
  bool has_ancestor(Items items, Items others) const;

  std::vector<Step> steps_;
  MatrixView attributes_;
  std::vector<Index> parents_;
  std::vector<double> rounding_;   // By attribute: the relative error; 0 for small whole numbers.
  std::vector<Summary> universe_;  // By step.
};

}  // namespace lode
