#pragma once

// COBWEB (Fisher, Machine Learning 2, 1987): a tree of concepts that grows a row at a time, each
// step chosen by category utility.

#include "core/base/buffer.h"
#include "core/base/trace.h"
#include "core/cluster/concepts.h"

namespace lode {

// A tree with its nodes in preorder, as views or as vectors. It may be empty.
template <class Integers, class Doubles>
struct ConceptTreeOf {
  Integers parents;  // -1 for the root.
  Integers sizes;
  Integers counts;  // Node by node, as Concepts::store() writes them.
  Doubles moments;
  Integers leaves;  // The leaf of each row.
};
using ConceptTreeView = ConceptTreeOf<Span<const Index>, Span<const double>>;
struct ConceptTree : ConceptTreeOf<Buffer<Index>, Buffer<double>> {
  Buffer<Index> depths;
  std::vector<double> scores;
  bool crowded = false;  // Whether a row had to forgo its best move because the root was full.
};

// What a row does at a node. The first four are tried at an inner node, and the earlier wins a
// tie. At a leaf it forks off, or stays if that is worth less than the cutoff.
enum class CobwebMove { enter, create, merge, split, fork, stay, prune };

struct CobwebOptions {
  double cutoff = 0;
  // Whether an inner node other than the root becomes a leaf if no move reaches the cutoff.
  // The root then takes no more children than could ever reach it.
  bool prune = false;
};

// Adds the rows of `x` to `before`, in order. The trace gets the table "steps".
ConceptTree cobweb(Context& context, const ConceptColumns& columns, const ConceptTreeView& before,
                   MatrixView x, CobwebOptions options, Trace* trace);

// The leaf that each row reaches by entering the best child, again and again.
Buffer<Index> cobweb_descend(Context& context, const ConceptColumns& columns,
                             const ConceptTreeView& tree, MatrixView x);

}  // namespace lode
