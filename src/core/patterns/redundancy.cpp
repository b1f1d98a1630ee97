#include "core/patterns/redundancy.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"

namespace lode {
namespace {

struct Confidence {
  std::int64_t count = -1;  // Below that of any rule.
  std::int64_t total = 1;
  bool operator<(const Confidence& other) const {
    return count * other.total < other.count * total;
  }
};

// Left sides as a trie over their rising items. Each node knows the best confidence below it, so
// a search skips the branches that cannot match.
class LeftSides {
 public:
  void add(const std::vector<Index>& items, Confidence confidence) {
    std::size_t at = 0;
    for (const Index item : items) {
      nodes_[at].below = std::max(nodes_[at].below, confidence);
      std::vector<Edge>& edges = nodes_[at].edges;
      auto edge = std::lower_bound(edges.begin(), edges.end(), Edge{item, 0});
      if (edge == edges.end() || edge->item != item) {
        at = edges.insert(edge, {item, static_cast<Index>(nodes_.size())})->node;
        nodes_.emplace_back();
      } else {
        at = edge->node;
      }
    }
    nodes_[at].own = std::max(nodes_[at].own, confidence);
  }

  // Whether a stored side of fewer items, all among `items`, is at least as confident.
  bool beats(Context& context, Span<const Index> items, Confidence confidence) const {
    return search(context, nodes_[0], items, confidence, false);
  }

 private:
  struct Edge {
    Index item;
    Index node;
    bool operator<(const Edge& other) const { return item < other.item; }
  };

  struct Node {
    Confidence own;
    Confidence below;
    std::vector<Edge> edges;
  };

  bool search(Context& context, const Node& node, Span<const Index> rest, Confidence confidence,
              bool skipped) const {
    if ((skipped || !rest.empty()) && !(node.own < confidence)) return true;
    if (node.below < confidence) return false;
    context.tick(10 * rest.size());
    auto edge = node.edges.begin();
    for (std::size_t i = 0; i < rest.size(); ++i) {
      edge = std::lower_bound(edge, node.edges.end(), Edge{rest[i], 0});
      if (edge == node.edges.end()) break;
      if (edge->item == rest[i] &&
          search(context, nodes_[edge->node], rest.part(i + 1, rest.size() - i - 1), confidence,
                 skipped || i > 0)) {
        return true;
      }
    }
    return false;
  }

  std::vector<Node> nodes_{1};
};

// Numbers the distinct right sides. Different nodes may spell the same set.
std::vector<Index> group_by_right(Context& context, const SetTreeView& tree,
                                  Span<const Index> right) {
  std::vector<Index> place(tree.size(), -1);
  std::vector<Index> nodes;
  for (const Index node : right) {
    require_intact(static_cast<std::size_t>(node) < tree.size());
    if (place[node] >= 0) continue;
    place[node] = static_cast<Index>(nodes.size());
    nodes.push_back(node);
  }
  const std::vector<Index> ranks = rank_sets(context, tree, nodes);
  std::vector<Index> groups(right.size());
  for (std::size_t i = 0; i < right.size(); ++i) groups[i] = ranks[place[right[i]]];
  return groups;
}

}  // namespace

std::vector<char> find_redundant(Context& context, const SetTreeView& tree,
                                 const RuleSpans& rules) {
  const std::size_t count = rules.counts.size();
  require_intact(rules.left.size() == count && rules.right.size() == count);
  std::vector<char> redundant(count);
  if (count == 0) return redundant;

  // The rules of each right side, as a basket of rule numbers.
  const std::vector<Index> groups = group_by_right(context, tree, rules.right);
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::size_t group_count = *std::max_element(groups.begin(), groups.end()) + 1;
  Baskets members = group_baskets(context, groups, numbers, group_count);
  const std::vector<Index> ones(tree.item_count(), 1);
  const Buffer<Index> sizes = weigh_sets(context, tree, rules.left, ones);

  // Short left sides first. A redundant rule need not be stored: what beats it beats more.
  context.plan(count);
  parallel_for(context, group_count, 300 * count, [&](std::size_t g, Context& worker) {
    const Span<Index> own(&members.items[members.offsets[g]],
                          members.offsets[g + 1] - members.offsets[g]);
    std::stable_sort(own.begin(), own.end(), [&](Index a, Index b) { return sizes[a] < sizes[b]; });
    LeftSides kept;
    std::vector<Index> items;
    for (const Index rule : own) {
      tree.sorted_items(rules.left[rule], items);
      const Confidence confidence{rules.counts[rule], tree.count(rules.left[rule])};
      redundant[rule] = static_cast<char>(kept.beats(worker, items, confidence));
      if (redundant[rule] == 0) kept.add(items, confidence);
      worker.tick(100);
    }
    worker.advance(own.size());
  });
  return redundant;
}

}  // namespace lode
