#include "core/classify/tree_route.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/select.h"

namespace lode {
namespace {

constexpr std::size_t kBatch = 256;

struct Fork {
  NodeTest test;
  Index next[2] = {};  // a fork, or the complement of a leaf; 0 until it is known
};

// The inner nodes, in order.
std::vector<Fork> link_forks(const Tree& tree, Span<const SplitColumn> columns) {
  std::vector<Fork> forks;
  std::vector<Index> place(tree.nodes.size());
  std::size_t first_level = 0;
  std::size_t smaller_children = 0;
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    const TreeNode& node = tree.nodes[i];
    const Span<const Index> levels(tree.levels.data() + first_level, node.level_count);
    first_level += levels.size();
    place[i] = node.column < 0 ? ~static_cast<Index>(i) : static_cast<Index>(forks.size());
    if (node.column >= 0) {
      require_intact(static_cast<std::size_t>(node.column) < columns.size());
      forks.emplace_back();
    }
    if (i == 0) continue;
    require_intact(static_cast<std::size_t>(node.parent) < i && place[node.parent] >= 0);
    const TreeNode& parent = tree.nodes[node.parent];
    Fork& fork = forks[place[node.parent]];
    const unsigned side = fork.next[0] == 0 ? 0 : 1;
    require_intact(fork.next[side] == 0);
    fork.next[side] = place[i];
    require_intact(side == 0 || node.larger != tree.nodes[node.parent + 1].larger);
    require_intact(side == 1 || static_cast<std::size_t>(node.parent) + 1 == i);
    if (node.larger) continue;
    fork.test = NodeTest(columns[parent.column], parent.threshold, 1 - side, levels);
    ++smaller_children;
  }
  require_intact(tree.nodes.size() == 2 * forks.size() + 1 && smaller_children == forks.size());
  return forks;
}

}  // namespace

void find_leaves(Context& context, const Tree& tree, Span<const SplitColumn> columns,
                 Span<Index> rows) {
  const std::vector<Fork> forks = link_forks(tree, columns);
  if (forks.empty()) {
    std::fill(rows.begin(), rows.end(), 0);
    return;
  }
  // A batch descends level by level: its rows wait neither for each other nor on a branch.
  parallel_for(context, Blocks(rows.size(), kBatch), 40, [&](Block block, Context& worker) {
    struct Walker {
      Index row;
      Index place;
      Index fork;
    } walkers[kBatch];
    Index* out = rows.data() + block.first;
    std::size_t active = block.size();
    for (std::size_t i = 0; i < active; ++i) walkers[i] = {out[i], static_cast<Index>(i), 0};
    while (active > 0) {
      for (std::size_t i = 0; i < active; ++i) {
        const Fork& fork = forks[walkers[i].fork];
        walkers[i].fork = fork.next[fork.test.side(walkers[i].row)];
      }
      std::size_t done = 0;
      std::size_t kept = 0;
      for_each_if(
          0, active, [&](std::size_t i) { return walkers[i].fork < 0; },
          [&](std::size_t i) {
            out[walkers[i].place] = ~walkers[i].fork;
            ++done;
          });
      if (done > 0) {
        for_each_if(
            0, active, [&](std::size_t i) { return walkers[i].fork >= 0; },
            [&](std::size_t i) { walkers[kept++] = walkers[i]; });
      }
      worker.tick(active);
      active -= done;
    }
  });
}

}  // namespace lode
