#include "core/base/unfused.h"

#include "core/cluster/cobweb.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

constexpr Index kNoNode = -1;

// The two children that gain most from a row.
struct Hosts {
  Index best = kNoNode;
  Index second = kNoNode;
  double best_gain = -HUGE_VAL;
  double second_gain = -HUGE_VAL;
  double scores = 0;  // Of all children, without the row.
};

class Cobweb {
 public:
  Cobweb(Context& context, const ConceptColumns& columns, const ConceptTreeView& tree)
      : concepts_(columns), most_row_score_(concepts_.most_row_score()), size_(tree.leaves.size()) {
    const std::size_t size = tree.parents.size();
    const std::size_t counts = concepts_.count_cells();
    const std::size_t moments = concepts_.moment_cells();
    require_intact(tree.sizes.size() == size && tree.counts.size() == size * counts &&
                   tree.moments.size() == size * moments);
    nodes_.resize(size);
    for (Index node = 0; node < static_cast<Index>(size); ++node) {
      const Index parent = tree.parents[node];
      require_intact(node == 0 ? parent == kNoNode : parent >= 0 && parent < node);
      concepts_.restore(tree.sizes[node], tree.counts.data() + node * counts,
                        tree.moments.data() + node * moments);
      if (node > 0) adopt(parent, node);
      context.tick(counts + moments + 1);
    }
    for (std::size_t row = 0; row < size_; ++row) {
      const Index leaf = tree.leaves[row];
      require_intact(static_cast<std::size_t>(leaf) < size && nodes_[leaf].children.empty());
      nodes_[leaf].rows.push_back(static_cast<Index>(row));
    }
    if (size > 0) root_ = 0;
  }

  const Concepts& concepts() const { return concepts_; }

  void insert(Context& context, const double* row, CobwebOptions options, Trace* trace) {
    row_ = row;
    options_ = options;
    trace_ = trace;
    depth_ = 0;
    alone_ = concepts_.score_alone(row);
    const Index leaf = root_ == kNoNode ? root_ = new_leaf() : place(context);
    nodes_[leaf].rows.push_back(static_cast<Index>(size_++));
  }

  Index descend(Context& context, const double* row) const {
    require_intact(root_ != kNoNode);
    Index node = root_;
    while (!nodes_[node].children.empty()) node = find_hosts(context, node, row).best;
    return node;
  }

  ConceptTree store(Context& context) const {
    const std::vector<Index> order = preorder(root_);
    std::vector<Index> places(nodes_.size());
    ConceptTree tree;
    tree.counts.resize(order.size() * concepts_.count_cells());
    tree.moments.resize(order.size() * concepts_.moment_cells());
    tree.leaves.resize(size_);
    tree.crowded = crowded_;
    for (std::size_t i = 0; i < order.size(); ++i) {
      places[order[i]] = static_cast<Index>(i);
      for (const Index row : nodes_[order[i]].rows) tree.leaves[row] = static_cast<Index>(i);
      tree.parents.push_back(i == 0 ? kNoNode : places[nodes_[order[i]].parent]);
      tree.depths.push_back(i == 0 ? 0 : tree.depths[tree.parents[i]] + 1);
      tree.scores.push_back(concepts_.score(order[i]));
      tree.sizes.push_back(concepts_.rows(order[i]));
      concepts_.store(order[i], tree.counts.data() + i * concepts_.count_cells(),
                      tree.moments.data() + i * concepts_.moment_cells());
      context.tick(concepts_.count_cells() + concepts_.columns());
    }

    return tree;
  }

 private:
  struct Node {
    Index parent = kNoNode;
    std::vector<Index> children;
    std::vector<Index> rows;  // In a leaf.
  };
  using Utilities = std::array<double, 5>;  // By CobwebMove; NaN where a move is not possible.

  // Scores that differ by less count as equal, so that rounding does not break ties.
  double noise(Index node) const { return 1e-13 * concepts_.score(node); }

  Hosts find_hosts(Context& context, Index node, const double* row) const {
    Hosts hosts;
    for (const Index child : nodes_[node].children) {
      const double gain = concepts_.score_with(child, row) - concepts_.score(child);
      hosts.scores += concepts_.score(child);
      if (hosts.best == kNoNode || gain > hosts.best_gain + noise(node)) {
        hosts.second = std::exchange(hosts.best, child);
        hosts.second_gain = std::exchange(hosts.best_gain, gain);
      } else if (hosts.second == kNoNode || gain > hosts.second_gain + noise(node)) {
        hosts.second = child;
        hosts.second_gain = gain;
      }
    }
    context.tick(4 * (nodes_[node].children.size() + 2) * concepts_.columns() +
                 concepts_.count_cells());
    return hosts;
  }

  Index new_node() {
    const Index node = concepts_.create();
    if (node == static_cast<Index>(nodes_.size())) nodes_.emplace_back();
    return node;
  }

  Index new_leaf() {
    const Index leaf = new_node();
    concepts_.add_row(leaf, row_);
    return leaf;
  }

  void adopt(Index parent, Index child) {
    nodes_[parent].children.push_back(child);
    nodes_[child].parent = parent;
  }

  // Puts `above` in the place of `node`, which becomes its child.
  void put_above(Index above, Index node) {
    if (node == root_) {
      root_ = above;
      nodes_[above].parent = kNoNode;
    } else {
      std::vector<Index>& siblings = nodes_[nodes_[node].parent].children;
      *std::find(siblings.begin(), siblings.end(), node) = above;
      nodes_[above].parent = nodes_[node].parent;
    }
    adopt(above, node);
  }

  // Takes the row from the root to its leaf.
  Index place(Context& context) {
    Index node = root_;
    Hosts hosts = find_hosts(context, node, row_);
    for (bool arrived = true; !nodes_[node].children.empty();) {
      if (arrived) concepts_.add_row(node, row_);
      const Hosts below = find_hosts(context, hosts.best, row_);
      const Index merged = new_node();
      const CobwebMove move = choose(node, hosts, below, merged);
      if (move != CobwebMove::merge) concepts_.release(merged);
      arrived = move != CobwebMove::split;
      if (move == CobwebMove::prune) {
        prune(context, node);
        return node;
      }
      if (move == CobwebMove::create) {
        const Index leaf = new_leaf();
        adopt(node, leaf);
        return leaf;
      }
      if (move == CobwebMove::split) {
        dissolve(node, hosts.best);
      } else {
        if (move == CobwebMove::merge) join(node, hosts, merged);
        node = move == CobwebMove::merge ? merged : hosts.best;
        ++depth_;
      }
      hosts = move == CobwebMove::enter ? below : find_hosts(context, node, row_);
    }
    return reach_leaf(node);
  }

  bool too_many(std::size_t parts) const {
    return static_cast<double>(parts) * options_.cutoff > most_row_score_;
  }

  std::size_t best_move(Index node, const Utilities& utilities) const {
    std::size_t move = 0;
    for (std::size_t i = 1; i < 4; ++i) {
      if (utilities[i] > utilities[move] + noise(node) / concepts_.rows(node)) move = i;
    }
    return move;
  }

  // `below` are the hosts within the best host. The empty `merged` gets the sum of the two best.
  CobwebMove choose(Index node, const Hosts& hosts, const Hosts& below, Index merged) {
    const std::size_t k = nodes_[node].children.size();
    const auto utility = [&](double change, std::size_t parts) {
      return (hosts.scores + change - concepts_.score(node)) / concepts_.rows(node) /
             static_cast<double>(parts);
    };
    Utilities utilities{utility(hosts.best_gain, k), utility(alone_, k + 1), NAN, NAN, NAN};
    const double best = concepts_.score(hosts.best);
    if (k > 2) {
      concepts_.add_concept(merged, hosts.best);
      concepts_.add_concept(merged, hosts.second);
      utilities[2] =
          utility(concepts_.score_with(merged, row_) - best - concepts_.score(hosts.second), k - 1);
    }
    const std::size_t after_split = k - 1 + nodes_[hosts.best].children.size();
    if (below.best != kNoNode) {
      utilities[3] =
          utility(below.scores - best + std::max(below.best_gain, hosts.second_gain), after_split);
    }
    std::size_t move = best_move(node, utilities);
    if (options_.prune && node == root_) {
      if (too_many(k + 1)) utilities[1] = NAN;
      if (too_many(after_split)) utilities[3] = NAN;
      crowded_ = crowded_ || std::isnan(utilities[move]);
      move = best_move(node, utilities);
    }
    const bool futile = options_.prune && node != root_ && utilities[move] < options_.cutoff;
    const CobwebMove chosen = futile ? CobwebMove::prune : static_cast<CobwebMove>(move);
    if (trace_ != nullptr) record(chosen, utilities, hosts.best, hosts.second);
    return chosen;
  }

  // The merged node takes the place of the earlier host.
  void join(Index node, const Hosts& hosts, Index merged) {
    std::vector<Index>& children = nodes_[node].children;
    const auto best = std::find(children.begin(), children.end(), hosts.best);
    const auto second = std::find(children.begin(), children.end(), hosts.second);
    const Index later = *std::max(best, second);
    put_above(merged, *std::min(best, second));
    children.erase(std::max(best, second));
    adopt(merged, later);
  }

  void dissolve(Index node, Index child) {
    const std::vector<Index> freed = std::exchange(nodes_[child].children, {});
    std::vector<Index>& children = nodes_[node].children;
    children.insert(children.erase(std::find(children.begin(), children.end(), child)),
                    freed.begin(), freed.end());
    for (const Index moved : freed) nodes_[moved].parent = node;
    concepts_.release(child);
  }

  Index reach_leaf(Index leaf) {
    const double gain = concepts_.score(leaf) + alone_ - concepts_.score_with(leaf, row_);
    const double utility = gain > noise(leaf) ? gain / (concepts_.rows(leaf) + 1) / 2 : 0;
    const bool stays = utility < options_.cutoff || utility == 0;
    if (trace_ != nullptr) {
      record(stays ? CobwebMove::stay : CobwebMove::fork, {NAN, NAN, NAN, NAN, utility}, leaf,
             kNoNode);
    }
    if (stays) {
      concepts_.add_row(leaf, row_);
      return leaf;
    }
    const Index above = new_node();
    concepts_.add_concept(above, leaf);
    concepts_.add_row(above, row_);
    put_above(above, leaf);
    const Index newcomer = new_leaf();
    adopt(above, newcomer);
    return newcomer;
  }

  // Makes `node` a leaf with the rows of all below it.
  void prune(Context& context, Index node) {
    std::vector<Index>& rows = nodes_[node].rows;
    for (const Index below : preorder(node)) {
      if (below == node) continue;
      std::vector<Index> taken = std::exchange(nodes_[below], {}).rows;
      if (taken.size() > rows.size()) taken.swap(rows);
      rows.insert(rows.end(), taken.begin(), taken.end());
      concepts_.release(below);
      context.tick(taken.size() + 1);
    }
    nodes_[node].children.clear();
  }

  std::vector<Index> preorder(Index top) const {
    std::vector<Index> order;
    for (std::vector<Index> stack(top == kNoNode ? 0 : 1, top); !stack.empty();) {
      const Node& node = nodes_[order.emplace_back(stack.back())];
      stack.pop_back();
      stack.insert(stack.end(), node.children.rbegin(), node.children.rend());
    }
    return order;
  }

  std::vector<Index> members(Index top) const {
    std::vector<Index> rows;
    for (const Index node : preorder(top)) {
      rows.insert(rows.end(), nodes_[node].rows.begin(), nodes_[node].rows.end());
    }
    std::sort(rows.begin(), rows.end());
    return rows;
  }

  void record(CobwebMove move, const Utilities& utilities, Index best, Index second) {
    trace_->add(
        "steps",
        {Trace::position("row", size_), Trace::count("depth", depth_),
         Trace::number("enter", utilities[0]), Trace::number("create", utilities[1]),
         Trace::number("merge", utilities[2]), Trace::number("split", utilities[3]),
         Trace::number("fork", utilities[4]),
         Trace::position("move", static_cast<std::size_t>(move)),
         trace_->positions("best", members(best)), trace_->positions("second", members(second))});
  }

  Concepts concepts_;
  double most_row_score_;
  std::vector<Node> nodes_;
  std::size_t size_;
  Index root_ = kNoNode;
  bool crowded_ = false;
  // The row on its way.
  const double* row_ = nullptr;
  CobwebOptions options_;
  double alone_ = 0;
  std::size_t depth_ = 0;
  Trace* trace_ = nullptr;
};

}  // namespace

ConceptTree cobweb(Context& context, const ConceptColumns& columns, const ConceptTreeView& before,
                   MatrixView x, CobwebOptions options, Trace* trace) {
  Cobweb tree(context, columns, before);
  std::vector<double> row(columns.levels.size());
  context.plan(x.rows());
  for (std::size_t i = 0; i < x.rows(); ++i) {
    tree.concepts().read_row(x, i, row.data());
    tree.insert(context, row.data(), options, trace);
    context.advance(1);
  }
  return tree.store(context);
}

Buffer<Index> cobweb_descend(Context& context, const ConceptColumns& columns,
                             const ConceptTreeView& tree, MatrixView x) {
  const Cobweb concepts(context, columns, tree);
  Buffer<Index> nodes(x.rows());
  context.plan(x.rows());
  parallel_for(context, Blocks(x.rows(), 1024), 20 * x.columns(),
               [&](Block block, Context& worker) {
                 std::vector<double> row(columns.levels.size());
                 for (std::size_t i = block.first; i < block.last; ++i) {
                   concepts.concepts().read_row(x, i, row.data());
                   nodes[i] = concepts.descend(worker, row.data());
                 }
                 worker.advance(block.size());
               });
  return nodes;
}

}  // namespace lode
