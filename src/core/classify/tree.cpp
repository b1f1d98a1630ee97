#include "core/base/unfused.h"

#include "core/classify/tree.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"
#include "core/classify/tree_route.h"

namespace lode {
namespace {

// A node that is yet to be split. Its rows start at `first` in each order.
struct Bud {
  TreeNode node;
  std::size_t first = 0;
  std::vector<double> tally;
  std::vector<Index> levels;
  bool splittable = false;
};

// A subtree that is grown apart, and how much of the trunk comes before it.
struct Graft {
  Bud bud;
  std::size_t nodes;
  std::size_t levels;
  Tree tree;
};

// Moves the rows whose flag is set behind the others, keeping the order of both. Flags are read 64
// at a time, so that no store waits for a load to learn its address.
void partition(Span<Entry> entries, const std::uint8_t* flags, unsigned shift, Entry* spare) {
  Entry* stay = entries.data();
  Entry* moved = spare;
  for (std::size_t first = 0; first < entries.size(); first += 64) {
    const Entry* batch = entries.data() + first;
    const std::size_t size = std::min<std::size_t>(64, entries.size() - first);
    std::uint64_t set = 0;
#pragma GCC unroll 4
    for (std::size_t i = size; i-- > 0;) set = 2 * set + flags[batch[i] >> shift];
    std::uint64_t unset = size < 64 ? set ^ ((std::uint64_t{1} << size) - 1) : ~set;
    for (; set != 0; set &= set - 1) *moved++ = batch[__builtin_ctzll(set)];
    for (; unset != 0; unset &= unset - 1) *stay++ = batch[__builtin_ctzll(unset)];
  }
  std::copy(spare, moved, stay);
}

// One thread's means to grow subtrees. Within a large node, it spreads the columns over threads.
class Grower {
 public:
  Grower(const Context& context, const TreeTask& task, TreeRows& rows, double least_risk)
      : task_(task),
        response_(*task.response),
        rows_(rows),
        least_risk_(least_risk),
        searches_(task.columns.size()),
        splits_(task.columns.size()),
        sides_(response_.rows()),
        spares_(context),
        subsets_(context) {}

  Bud make_bud(Context& context, std::size_t first, std::size_t size, Index depth) const {
    Bud bud;
    bud.first = first;
    bud.node.rows = static_cast<Index>(size);
    bud.node.depth = depth;
    bud.tally.resize(response_.width());
    const Entries rows = part(rows_.plain, bud);
    const bool pure =
        response_.numeric() ? settle_mean(context, rows, bud) : settle_class(context, rows, bud);
    bud.node.weight = bud.tally[0];
    bud.node.impurity = pure ? 0 : response_.impurity(bud.tally.data()) / bud.tally[0];
    bud.splittable = !pure && static_cast<std::size_t>(depth) < task_.max_depth &&
                     size >= task_.min_split && size / 2 >= task_.min_leaf &&
                     bud.node.risk > least_risk_;
    return bud;
  }

  // Subtrees of at most `graft_size` rows are left to `grafts`.
  Tree grow(Context& context, Bud root, std::size_t graft_size, std::vector<Graft>* grafts,
            Trace* trace) {
    Tree tree;
    std::vector<Bud> stack;
    stack.push_back(std::move(root));
    while (!stack.empty()) {
      Bud bud = std::move(stack.back());
      stack.pop_back();
      if (grafts != nullptr && bud.splittable &&
          static_cast<std::size_t>(bud.node.rows) <= graft_size) {
        grafts->push_back({std::move(bud), tree.nodes.size(), tree.levels.size(), {}});
        continue;
      }
      if (bud.splittable) {
        search(context, bud, trace != nullptr);
        choose(bud);
        if (trace != nullptr) record(*trace, tree.nodes.size(), bud);
      }
      if (bud.node.column >= 0) {
        divide(context, bud, stack);
      } else {
        context.advance(bud.node.rows);
      }
      bud.node.level_count = static_cast<Index>(bud.levels.size());
      tree.nodes.push_back(bud.node);
      tree.levels.insert(tree.levels.end(), bud.levels.begin(), bud.levels.end());
      std::copy_n(bud.tally.begin() + 1, response_.classes(), std::back_inserter(tree.counts));
    }
    return tree;
  }

 private:
  static Span<Entry> part(Buffer<Entry>& order, const Bud& bud) {
    return {order.data() + bud.first, static_cast<std::size_t>(bud.node.rows)};
  }

  // Both set the tally, the prediction and the risk, and tell whether the rows are pure.
  bool settle_mean(Context& context, Entries rows, Bud& bud) const {
    double& mean = bud.node.prediction = response_.number(response_.row(rows[0]));
    response_.add(context.simd(), rows, mean, bud.tally.data());
    if (bud.tally[2] == 0) return true;
    mean += bud.tally[1] / bud.tally[0];
    std::fill(bud.tally.begin(), bud.tally.end(), 0);
    response_.add(context.simd(), rows, mean, bud.tally.data());
    bud.node.risk = response_.impurity(bud.tally.data());
    return false;
  }

  bool settle_class(Context& context, Entries rows, Bud& bud) const {
    response_.add(context.simd(), rows, 0, bud.tally.data());
    const Span<const double> counts(bud.tally.data() + 1, response_.classes());
    bud.node.risk = HUGE_VAL;
    for (std::size_t predicted = 0; predicted < counts.size(); ++predicted) {
      double risk = task_.costs.empty() ? std::max(0.0, bud.tally[0] - counts[predicted]) : 0;
      for (std::size_t c = 0; c < counts.size() && !task_.costs.empty(); ++c) {
        risk += counts[c] * task_.cost(c, predicted);
      }
      if (risk >= bud.node.risk * (1 - 1e-12)) continue;
      bud.node.risk = risk;
      bud.node.prediction = static_cast<double>(predicted);
    }
    return std::count_if(counts.begin(), counts.end(), [](double n) { return n > 0; }) < 2;
  }

  // Finds each column's best split. Unless all are needed, it gives up on those that cannot win.
  void search(Context& context, const Bud& bud, bool all) {
    const SplitRules rules{&response_, task_.min_leaf, bud.node.prediction,
                           tie_tolerance(response_, bud.tally.data())};
    const std::size_t cells = bud.node.rows * splits_.size();
    parallel_for(context, splits_.size(), 2 * cells, [&](std::size_t j, Context& worker) {
      const SplitColumn& column = task_.columns[j];
      if (column.nominal()) {
        splits_[j] = subsets_.get(worker).best(worker, rules, column, part(rows_.plain, bud));
      } else {
        splits_[j].gain =
            searches_[j].survey(worker, rules, column.values, part(rows_.sorted[j], bud));
      }
    });
    double floor = -HUGE_VAL;
    if (!all && response_.criterion() != Criterion::gain_ratio) {
      for (const Split& split : splits_) floor = std::max(floor, split.gain);
    }
    parallel_for(context, splits_.size(), cells / 2, [&](std::size_t j, Context& worker) {
      if (!task_.columns[j].nominal()) splits_[j] = searches_[j].best(worker, floor);
    });
  }

  // The gain over the entropy of the sides' weights; missing values are a third side.
  static double gain_ratio(const Split& split, double weight) {
    const double information = entropy_term(weight) - entropy_term(split.weights[0]) -
                               entropy_term(split.weights[1]) -
                               entropy_term(weight - split.weights[0] - split.weights[1]);
    return information > 0 ? split.gain / information : 0;
  }

  // A ratio favours lopsided splits, so only columns with at least the mean gain compete by it.
  void choose(Bud& bud) const {
    const double tolerance = tie_tolerance(response_, bud.tally.data());
    const bool by_ratio = response_.criterion() == Criterion::gain_ratio;
    double least_gain = task_.min_gain * bud.node.weight;
    if (by_ratio) {
      double sum = 0;
      double found = 0;
      for (const Split& split : splits_) {
        sum += split.found() ? split.gain : 0;
        found += split.found() ? 1 : 0;
      }
      least_gain = std::max(least_gain, sum / std::max(found, 1.0));
    }
    double best = -HUGE_VAL;
    for (std::size_t j = 0; j < splits_.size(); ++j) {
      const Split& split = splits_[j];
      if (split.gain < least_gain - tolerance) continue;
      const double score =
          by_ratio ? gain_ratio(split, bud.node.weight) * bud.node.weight : split.gain;
      if (score <= best + tolerance) continue;
      best = score;
      bud.node.column = static_cast<Index>(j);
      bud.node.gain = split.gain / bud.node.weight;
      bud.node.threshold = split.threshold();
      bud.node.gap = split.first_right - split.last_left;
    }
  }

  void record(Trace& trace, std::size_t node, const Bud& bud) const {
    for (std::size_t j = 0; j < splits_.size(); ++j) {
      const Split& split = splits_[j];
      if (!split.found()) continue;
      std::vector<Index> levels = split.levels[0];
      for (Index& code : levels) --code;
      trace.add("candidates",
                {Trace::position("node", node), Trace::position("column", j),
                 Trace::number("threshold", split.threshold()),
                 Trace::number("gap", split.first_right - split.last_left),
                 trace.positions("levels", levels), Trace::count("left", split.rows[0]),
                 Trace::count("right", split.rows[1]),
                 Trace::number("impurity", split.impurity / (split.weights[0] + split.weights[1])),
                 Trace::number("gain", split.gain / bud.node.weight),
                 Trace::number("gain_ratio", gain_ratio(split, bud.node.weight)),
                 Trace::flag("chosen", static_cast<Index>(j) == bud.node.column)});
    }
  }

  // Hands the rows of `bud` down to two new buds on the stack, the first on top.
  void divide(Context& context, const Bud& bud, std::vector<Bud>& stack) {
    Split& split = splits_[bud.node.column];
    const unsigned larger = split.weights[1] > split.weights[0] * (1 + 1e-12) ? 1 : 0;
    const NodeTest test(task_.columns[bud.node.column], bud.node.threshold, larger,
                        split.levels[1 - larger]);
    const Span<Entry> rows = part(rows_.plain, bud);
    const unsigned shift = response_.row_shift();
    std::uint8_t* sides = sides_.data();
    for (const Entry entry : rows) {
      sides[entry >> shift] = static_cast<std::uint8_t>(test.side(entry >> shift));
    }
    const std::size_t left = larger == 1 ? split.rows[0] : rows.size() - split.rows[1];
    const std::size_t right = rows.size() - left;
    partition(rows, sides, shift, scratch(spare_, right));

    Bud children[2] = {make_bud(context, bud.first, left, bud.node.depth + 1),
                       make_bud(context, bud.first + left, right, bud.node.depth + 1)};
    if (children[0].splittable || children[1].splittable) {
      const std::size_t cells = rows.size() * splits_.size();
      parallel_for(context, splits_.size(), 2 * cells, [&](std::size_t j, Context& worker) {
        if (task_.columns[j].nominal()) return;
        partition(part(rows_.sorted[j], bud), sides, shift, scratch(spares_.get(worker), right));
      });
    }
    children[larger].node.larger = true;
    for (const std::size_t side : {1, 0}) {
      children[side].levels = std::move(split.levels[side]);
      stack.push_back(std::move(children[side]));
    }
  }

  const TreeTask& task_;
  const Response& response_;
  TreeRows& rows_;
  double least_risk_;
  std::vector<CutSearch> searches_;
  std::vector<Split> splits_;
  Buffer<std::uint8_t> sides_;  // by row
  Buffer<Entry> spare_;
  PerWorker<Buffer<Entry>> spares_;
  PerWorker<SubsetSearch> subsets_;
};

Tree join(const Tree& trunk, std::vector<Graft>& grafts, std::size_t classes) {
  Tree tree;
  const auto append = [](auto& to, const auto& from, std::size_t first, std::size_t last) {
    to.insert(to.end(), from.data() + first, from.data() + last);
  };
  const auto take = [&](const Tree& from, std::size_t node, std::size_t level, std::size_t nodes,
                        std::size_t levels) {
    append(tree.nodes, from.nodes, node, nodes);
    append(tree.counts, from.counts, node * classes, nodes * classes);
    append(tree.levels, from.levels, level, levels);
  };
  std::size_t node = 0;
  std::size_t level = 0;
  for (Graft& graft : grafts) {
    take(trunk, std::exchange(node, graft.nodes), std::exchange(level, graft.levels), graft.nodes,
         graft.levels);
    take(graft.tree, 0, 0, graft.tree.nodes.size(), graft.tree.levels.size());
    graft.tree = {};
  }
  take(trunk, node, level, trunk.nodes.size(), trunk.levels.size());

  std::vector<Index> path;
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    path.resize(tree.nodes[i].depth);
    tree.nodes[i].parent = path.empty() ? -1 : path.back();
    path.push_back(static_cast<Index>(i));
  }
  return tree;
}

}  // namespace

Tree grow_tree(Context& context, const TreeTask& task, TreeRows rows, Trace* trace) {
  const std::size_t size = rows.plain.size();
  Bud root = Grower(context, task, rows, -1).make_bud(context, 0, size, 0);
  const double least_risk = task.complexity < 0 ? -1 : task.complexity * root.node.risk;

  // The columns of large nodes are shared among the threads, and then whole subtrees. The tree is
  // the same wherever that line is drawn.
  const std::size_t columns = std::max<std::size_t>(task.columns.size(), 1);
  const std::size_t graft_size = trace == nullptr ? size / (4 * context.threads()) : 0;
  std::vector<Graft> grafts;
  const Tree trunk = Grower(context, task, rows, least_risk)
                         .grow(context, std::move(root), graft_size, &grafts, trace);
  std::vector<Graft*> by_size(grafts.size());
  std::iota(by_size.begin(), by_size.end(), grafts.data());
  std::sort(by_size.begin(), by_size.end(),
            [](Graft* a, Graft* b) { return a->bud.node.rows > b->bud.node.rows; });
  PerWorker<Grower> growers(context);
  parallel_for(context, grafts.size(), 30 * size * columns, [&](std::size_t i, Context& worker) {
    by_size[i]->tree = growers.get(worker, worker, task, rows, least_risk)
                           .grow(worker, std::move(by_size[i]->bud), 0, nullptr, nullptr);
  });
  return join(trunk, grafts, task.response->classes());
}

}  // namespace lode
