#include "core/base/unfused.h"

#include "core/classify/tree_prune.h"

#include <algorithm>
#include <functional>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/classify/tree_route.h"

namespace lode {
namespace {

// Below this, a complexity or a difference in relative loss is rounding.
constexpr double kRounding = 1e-12;

// Up to this many cells, each thread has the memory to grow the tree of a fold by itself.
constexpr std::size_t kMostCellsForParallelFolds = 5'000'000;

// Splits that are pruned together, with the risk that they save.
struct Link {
  double saving;
  double splits;
  double strength() const { return saving / splits; }
  bool operator<(const Link& other) const { return strength() < other.strength(); }
};

// From the leaves up, each node keeps a heap of the links below it. It absorbs those that are
// stronger than its own, since they cannot outlive it. Heaps merge the smaller into the larger.
std::vector<double> collapse_points(Context& context, const std::vector<TreeNode>& nodes) {
  std::vector<double> collapse(nodes.size());
  std::vector<double> below(nodes.size(), -1);  // the children's risk; -1 for a leaf
  std::vector<std::vector<Link>> heaps(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    std::vector<Link> heap = std::move(heaps[i]);
    if (below[i] >= 0) {
      Link own{nodes[i].risk - below[i], 1};
      for (; !heap.empty() && own < heap.front(); heap.pop_back()) {
        own = {own.saving + heap.front().saving, own.splits + heap.front().splits};
        std::pop_heap(heap.begin(), heap.end());
      }
      heap.push_back(own);
      std::push_heap(heap.begin(), heap.end());
      if (own.saving > kRounding * nodes[i].risk) collapse[i] = own.strength() / nodes[0].risk;
    }
    if (i == 0) break;
    const auto parent = static_cast<std::size_t>(nodes[i].parent);
    require_intact(parent < i);
    below[parent] = std::max(below[parent], 0.0) + nodes[i].risk;
    std::vector<Link>& merged = heaps[parent];
    if (merged.size() < heap.size()) merged.swap(heap);
    for (const Link& link : heap) {
      merged.push_back(link);
      std::push_heap(merged.begin(), merged.end());
    }
    context.tick(20 * (heap.size() + 1));
  }
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    collapse[i] = std::min(collapse[i], collapse[nodes[i].parent]);
  }
  return collapse;
}

// By subtree: how the loss of one fold differs from that under the subtree before.
HeldOutLoss fold_loss_steps(Context& context, const TreeTask& task, const Tree& tree,
                            Span<const Index> rows, const std::vector<double>& complexities) {
  const std::vector<double> collapse = collapse_points(context, tree.nodes);
  const HeldOutLoss losses = node_losses(context, task, tree, rows);
  const std::size_t size = complexities.size() + 1;
  HeldOutLoss steps{std::vector<double>(size), std::vector<double>(size)};
  // A node is a leaf from the subtree in which its parent is split to that in which it is.
  std::vector<std::size_t> split_in(tree.nodes.size());
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    split_in[i] =
        std::upper_bound(complexities.begin(), complexities.end(), collapse[i], std::greater<>()) -
        complexities.begin();
    const std::size_t first = i == 0 ? 0 : split_in[tree.nodes[i].parent];
    if (first == split_in[i]) continue;
    steps.sums[first] += losses.sums[i];
    steps.sums[split_in[i]] -= losses.sums[i];
    steps.squares[first] += losses.squares[i];
    steps.squares[split_in[i]] -= losses.squares[i];
  }
  return steps;
}

}  // namespace

PruningPath find_pruning_path(Context& context, const Tree& tree) {
  const std::vector<TreeNode>& nodes = tree.nodes;
  require_intact(!nodes.empty());
  PruningPath path;
  path.collapse = collapse_points(context, nodes);
  std::vector<double> savings(nodes.size());
  std::vector<Index> splits;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    savings[i] += nodes[i].risk;
    if (i > 0) savings[nodes[i].parent] -= nodes[i].risk;
    if (path.collapse[i] > 0) splits.push_back(static_cast<Index>(i));
  }
  std::stable_sort(splits.begin(), splits.end(),
                   [&](Index a, Index b) { return path.collapse[a] > path.collapse[b]; });
  double risk = nodes[0].risk;
  for (std::size_t made = 0;; ++made) {
    const double next = made < splits.size() ? path.collapse[splits[made]] : 0;
    if (made == 0 || next < path.collapse[splits[made - 1]] * (1 - kRounding)) {
      path.complexity.push_back(next);
      path.leaves.push_back(static_cast<Index>(made + 1));
      path.risk.push_back(risk > kRounding * nodes[0].risk ? risk : 0);
    }
    if (made == splits.size()) return path;
    risk -= savings[splits[made]];
  }
}

HeldOutLoss node_losses(Context& context, const TreeTask& task, const Tree& tree,
                        Span<const Index> rows) {
  const Response& response = *task.response;
  std::vector<Index> leaves(rows.begin(), rows.end());
  find_leaves(context, tree, task.columns, leaves);
  const std::size_t size = tree.nodes.size();
  HeldOutLoss losses{std::vector<double>(size), std::vector<double>(size)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = response.weight(rows[i]);
    for (Index node = leaves[i]; node >= 0; node = tree.nodes[node].parent) {
      const double predicted = tree.nodes[node].prediction;
      const double error = response.numeric() ? response.number(rows[i]) - predicted : 0;
      const double loss = response.numeric() ? error * error
                                             : task.cost(response.label(rows[i]),
                                                         static_cast<std::size_t>(predicted));
      losses.sums[node] += weight * loss;
      losses.squares[node] += weight * loss * loss;
    }
    context.tick(4 * static_cast<std::size_t>(tree.nodes[leaves[i]].depth + 1));
  }
  return losses;
}

Reduction reduce_errors(const Tree& tree, Span<const double> losses) {
  Reduction result{std::vector<double>(losses.size()), std::vector<Index>(losses.size())};
  for (std::size_t i = losses.size(); i-- > 0;) {
    const TreeNode& node = tree.nodes[i];
    const bool stays = node.column >= 0 && result.branch_losses[i] < losses[i] * (1 - kRounding);
    result.stays[i] = stays ? 1 : 0;
    if (i > 0) result.branch_losses[node.parent] += stays ? result.branch_losses[i] : losses[i];
  }
  return result;
}

TreeRows rows_outside_fold(Context& context, const TreeTask& task, const TreeRows& all,
                           Span<const Index> folds, Index held) {
  Buffer<std::uint8_t> wanted(task.response->rows());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    wanted[i] = (folds.empty() || folds[i] != held) && task.response->weight(i) > 0 ? 1 : 0;
  }
  TreeRows rows = select_tree_rows(context, task, all, wanted);
  if (rows.plain.empty()) throw Error("No row is left to grow the tree. Hold out fewer rows.");
  return rows;
}

std::vector<Index> rows_of_fold(Span<const Index> folds, Index fold) {
  std::vector<Index> rows;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if (folds[i] == fold) rows.push_back(static_cast<Index>(i));
  }
  return rows;
}

HeldOutLoss cross_validate_path(Context& context, const TreeTask& task, const TreeRows& all,
                                Span<const Index> folds, std::size_t fold_count,
                                const PruningPath& path) {
  std::vector<double> complexities{HUGE_VAL};
  for (std::size_t i = 1; i < path.complexity.size(); ++i) {
    complexities.push_back(std::sqrt(path.complexity[i - 1] * path.complexity[i]) *
                           (1 + kRounding));
  }
  const std::size_t cells = folds.size() * (task.columns.size() + 1);
  const std::size_t work = cells <= kMostCellsForParallelFolds ? 30 * cells * fold_count : 0;
  std::vector<HeldOutLoss> steps(fold_count);
  parallel_for(context, fold_count, work, [&](std::size_t f, Context& worker) {
    const auto fold = static_cast<Index>(f);
    const Tree tree =
        grow_tree(worker, task, rows_outside_fold(worker, task, all, folds, fold), nullptr);
    steps[f] = fold_loss_steps(worker, task, tree, rows_of_fold(folds, fold), complexities);
  });
  HeldOutLoss total;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < complexities.size(); ++i) {
    for (const HeldOutLoss& step : steps) {
      sum += step.sums[i];
      squares += step.squares[i];
    }
    total.sums.push_back(std::max(sum, 0.0));
    total.squares.push_back(std::max(squares, 0.0));
  }
  return total;
}

}  // namespace lode
