#pragma once

// What pruning needs to know about a tree. The caller cuts the branches.

#include <cstddef>
#include <vector>

#include "core/classify/tree.h"

namespace lode {

// Cost-complexity pruning (Breiman and others, 1984). At complexity c, the best subtree is the
// smallest that minimises its risk, as a share of the root's, plus c times its leaves.
struct PruningPath {
  // By node: the least complexity at which it has no children. It never rises along a branch.
  std::vector<double> collapse;
  // By subtree, from the root alone: the least complexity at which it is the best, and so on.
  std::vector<double> complexity;
  std::vector<Index> leaves;
  std::vector<double> risk;
};

// Reads only the nodes' parents and risks.
PruningPath find_pruning_path(Context& context, const Tree& tree);

// Weighted sums of the loss, and of its square.
struct HeldOutLoss {
  std::vector<double> sums;
  std::vector<double> squares;
};

// By node: the loss of its prediction on those of the task's `rows` that pass through it.
HeldOutLoss node_losses(Context& context, const TreeTask& task, const Tree& tree,
                        Span<const Index> rows);

// Reduced-error pruning. From the leaves up, a node becomes a leaf if that does not raise the loss.
// Returns, by inner node, the loss of its two pruned branches, and whether it stays inner.
struct Reduction {
  std::vector<double> branch_losses;
  std::vector<Index> stays;
};
Reduction reduce_errors(const Tree& tree, Span<const double> losses);

// The rows of `all` that have weight and are not in fold `held` of `folds`, which may be empty.
TreeRows rows_outside_fold(Context& context, const TreeTask& task, const TreeRows& all,
                           Span<const Index> folds, Index held);

std::vector<Index> rows_of_fold(Span<const Index> folds, Index fold);

// By subtree of `path`: the loss of all rows, each predicted by a tree that was grown without its
// fold and pruned at the geometric mean of the subtree's range of complexities.
HeldOutLoss cross_validate_path(Context& context, const TreeTask& task, const TreeRows& all,
                                Span<const Index> folds, std::size_t fold_count,
                                const PruningPath& path);

}  // namespace lode
