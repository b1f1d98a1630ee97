#include "core/patterns/set_tree.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"

namespace lode {
namespace {

// A set of nodes that numbers its members, in a sixth of a byte for each node of the tree.
class NodeSet {
 public:
  explicit NodeSet(std::size_t nodes) : words_(nodes / 64 + 1), before_(words_.size()) {}

  bool has(Index node) const { return (words_[node / 64] & bit(node)) != 0; }
  void add(Index node) { words_[node / 64] |= bit(node); }

  // Ends the adding, and returns the members in order.
  std::vector<Index> close() {
    std::vector<Index> members;
    for (std::size_t w = 0; w < words_.size(); ++w) {
      before_[w] = static_cast<Index>(members.size());
      for (std::uint64_t rest = words_[w]; rest != 0; rest &= rest - 1) {
        members.push_back(static_cast<Index>(64 * w + __builtin_ctzll(rest)));
      }
    }
    return members;
  }

  Index number(Index node) const {
    return before_[node / 64] + __builtin_popcountll(words_[node / 64] & (bit(node) - 1));
  }

 private:
  static std::uint64_t bit(Index node) { return std::uint64_t{1} << (node % 64); }

  std::vector<std::uint64_t> words_;
  std::vector<Index> before_;
};

}  // namespace

void SetTreeView::sorted_items(Index node, std::vector<Index>& to) const {
  items(node, to);
  std::sort(to.begin(), to.end());
}

SetTree extract_sets(Context& context, const SetTreeView& tree, Span<Index> nodes) {
  NodeSet needed(tree.size());
  needed.add(kEmptySet);
  for (Index node : nodes) {
    require_intact(static_cast<std::size_t>(node) < tree.size());
    for (; !needed.has(node); node = tree.parent(node)) needed.add(node);
    context.tick(20);
  }
  const std::vector<Index> members = needed.close();
  SetTree part(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    part.parents[i] = i == 0 ? kEmptySet : needed.number(tree.parent(members[i]));
    part.items[i] = i == 0 ? 0 : tree.item(members[i]);
    part.counts[i] = tree.count(members[i]);
  }
  for (Index& node : nodes) node = needed.number(node);
  return part;
}

Buffer<Index> weigh_sets(Context& context, const SetTreeView& tree, Span<const Index> nodes,
                         Span<const Index> weights) {
  Buffer<Index> by_node(tree.size());
  by_node[kEmptySet] = 0;
  for (Index node = 1; static_cast<std::size_t>(node) < tree.size(); ++node) {
    by_node[node] = by_node[tree.parent(node)] + weights[tree.item(node)];
  }
  Buffer<Index> sums(nodes.size());
  parallel_for(context, Blocks(nodes.size(), 1U << 16), 4, [&](Block block, Context&) {
    for (std::size_t i = block.first; i < block.last; ++i) {
      require_intact(static_cast<std::size_t>(nodes[i]) < tree.size());
      sums[i] = by_node[nodes[i]];
    }
  });
  return sums;
}

std::vector<Index> rank_sets(Context& context, const SetTreeView& tree, Span<const Index> nodes) {
  std::vector<std::vector<Index>> sets(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) tree.sorted_items(nodes[i], sets[i]);
  return rank_lists(context, sets);
}

std::vector<Index> rank_lists(Context& context, const std::vector<std::vector<Index>>& sets) {
  std::vector<Index> order(sets.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    context.tick(20);
    return sets[a].size() != sets[b].size() ? sets[a].size() < sets[b].size() : sets[a] < sets[b];
  });
  std::vector<Index> ranks(sets.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    ranks[order[i]] = ranks[order[i - 1]] + (sets[order[i]] == sets[order[i - 1]] ? 0 : 1);
  }
  return ranks;
}

}  // namespace lode
