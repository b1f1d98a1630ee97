#include <algorithm>
#include <cmath>
#include <utility>

#include "core/patterns/set_counter.h"

namespace lode {
namespace {

class HashTree {
 public:
  HashTree(const Ranking& ranking, const Baskets& sets)
      : ranking_(ranking),
        sets_(sets),
        size_(sets[0].size()),
        counts_(sets.size(), 0),
        in_basket_(ranking.size()) {
    // Three branches, as in the lecture; more where the leaves would otherwise overflow.
    const double needed =
        std::pow(static_cast<double>(sets.size()) / 4, 1.0 / static_cast<double>(size_));
    branches_ = sets.size() <= 100
                    ? 3
                    : std::clamp<std::size_t>(static_cast<std::size_t>(2 * needed), 5, 1024);
    for (std::size_t i = 0; i < sets.size(); ++i) insert(0, 0, static_cast<Index>(i));
  }

  void count(Context& context, Span<const Index> basket) {
    if (basket.size() < size_) return;
    ++turn_;
    for (const Index rank : basket) in_basket_[rank] = turn_;
    descend(context, 0, basket, size_);
  }

  Buffer<Index>& counts() { return counts_; }

  void record(Trace& trace, std::size_t node, std::vector<Index>& path) const {
    for (const Index set : nodes_[node].sets) {
      trace.add("hash_tree", {Trace::count("level", size_), trace.positions("path", path),
                              trace.positions("items", ranking_.items(sets_[set]))});
    }
    for (std::size_t b = 0; b < branches_ && nodes_[node].children > 0; ++b) {
      path.push_back(static_cast<Index>(b));
      record(trace, nodes_[node].children + b, path);
      path.pop_back();
    }
  }

 private:
  static constexpr std::size_t kLeafSize = 3;

  struct Node {
    std::size_t children = 0;  // The first of them, or 0 in a leaf.
    std::size_t turn = 0;      // The last basket that came here.
    std::vector<Index> sets;
  };

  std::size_t branch(Index rank) const { return ranking_.item(rank) % branches_; }

  void insert(std::size_t node, std::size_t depth, Index set) {
    for (; nodes_[node].children > 0; ++depth)
      node = nodes_[node].children + branch(sets_[set][depth]);
    nodes_[node].sets.push_back(set);
    if (nodes_[node].sets.size() <= std::max(kLeafSize, branches_ / 2) || depth == size_) return;
    const std::vector<Index> moved = std::move(nodes_[node].sets);
    nodes_[node] = {nodes_.size(), 0, {}};
    nodes_.resize(nodes_.size() + branches_);
    for (const Index own : moved) insert(node, depth, own);
  }

  // A node is entered once for a basket: the first entry has the most items left.
  void descend(Context& context, std::size_t at, Span<const Index> rest, std::size_t needed) {
    Node& node = nodes_[at];
    if (std::exchange(node.turn, turn_) == turn_) return;
    context.tick(10 * (rest.size() + node.sets.size()));
    for (const Index set : node.sets) {
      const Span<const Index> items = sets_[set];
      if (std::all_of(items.begin(), items.end(),
                      [&](Index rank) { return in_basket_[rank] == turn_; }))
        ++counts_[set];
    }
    for (std::size_t i = 0; node.children > 0 && i + needed <= rest.size(); ++i) {
      descend(context, node.children + branch(rest[i]), rest.part(i + 1, rest.size() - i - 1),
              needed - 1);
    }
  }

  const Ranking& ranking_;
  const Baskets& sets_;
  std::size_t size_;
  std::size_t branches_ = 0;
  std::vector<Node> nodes_{1};
  Buffer<Index> counts_;
  std::vector<std::size_t> in_basket_;
  std::size_t turn_ = 0;
};

}  // namespace

Buffer<Index> count_by_hash_tree(const Run& run, const Ranking& ranking, const Baskets& sets) {
  HashTree tree(ranking, sets);
  for (std::size_t i = 0; i < ranking.baskets().size(); ++i)
    tree.count(run.context, ranking.baskets()[i]);
  std::vector<Index> path;
  if (run.trace != nullptr) tree.record(*run.trace, 0, path);
  return std::move(tree.counts());
}

}  // namespace lode
