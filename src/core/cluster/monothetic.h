#pragma once

// Divisive clustering in which each split asks about one column: is its value at most a threshold?

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

enum class MonotheticCriterion {
  inertia,     // The question that lowers the sum of squares most (Chavent 1998).
  association  // For 0 and 1: the column with the greatest sum of |ad - bc| over the others (MONA).
};

// Split s divides a node into the nodes 2s + 1 (at most the threshold) and 2s + 2. The root is 0.
struct MonotheticSplit {
  Index node;
  Index column;
  double threshold;  // The greatest value on the lower side,
  double above;      // and the least on the other.
  double gain;       // The fall in the sum of squares.
  Index lower_size;
  Index upper_size;
};

struct MonotheticTree {
  std::vector<MonotheticSplit> splits;
  std::vector<Index> leaves;  // Each row's node.
  double total = 0;           // The sum of squares before any split.
};

// Splits until there are `k` clusters or each holds identical rows, always where the gain is
// greatest. Ties go to the first node, column and threshold. A level takes rows * columns^2 steps.
MonotheticTree monothetic(Context& context, MatrixView x, std::size_t k,
                          MonotheticCriterion criterion);

// The node in which each row ends. Only `node`, `column` and `threshold` of the splits are read.
std::vector<Index> monothetic_leaves(Context& context, MatrixView x,
                                     const std::vector<MonotheticSplit>& splits);

}  // namespace lode
