#include <algorithm>
#include <atomic>

#include "core/base/parallel.h"
#include "core/patterns/fp_tree.h"
#include "core/patterns/ranking.h"

namespace lode {
namespace {

// Mines conditional databases into one log. The *suffix* is the set that they are conditional on.
class Growth {
 public:
  Growth(const Run& run, Context& context, Quota& quota)
      : run_(run), context_(context), quota_(quota) {}

  SetLog& log() { return log_; }
  std::size_t candidates() const { return candidates_; }

  void record_tree(const Paths& paths, const FpTree& tree) const {
    Trace& trace = *run_.trace;
    for (std::size_t j = 0; j < paths.items.size(); ++j) {
      trace.add("header",
                {trace.positions("suffix", suffix_), Trace::position("item", paths.items[j]),
                 Trace::count("count", paths.counts[j])});
    }
    std::size_t number = 0;
    for (const FpTree::Node& node : tree.nodes()) {
      trace.add("nodes", {trace.positions("suffix", suffix_), Trace::count("node", ++number),
                          Trace::count("parent", node.parent + 1),
                          Trace::position("item", paths.items[node.column]),
                          Trace::count("count", node.count)});
    }
  }

  // All sets that add column j, and any earlier ones, to the suffix.
  void branch(const Paths& paths, const FpTree& tree, std::size_t j, Index node) {
    extend(
        paths, j, node, [&] { return tree.prefix_paths(context_, j); },
        [&](const Paths& base, Index own) { grow(base, own); });
  }

  // Each row waits in the partition of its last column. When that is mined, the rest of the row
  // moves on to the partition of its new last column.
  void partition(const Paths& paths, Index node) {
    struct Rest {
      Index row;
      Index length;
    };
    std::vector<std::vector<Rest>> partitions(paths.items.size());
    const auto forward = [&](Rest rest) {
      if (rest.length > 0) partitions[paths.rows[rest.row][rest.length - 1]].push_back(rest);
    };
    for (std::size_t i = 0; i < paths.rows.size(); ++i)
      forward({static_cast<Index>(i), static_cast<Index>(paths.rows[i].size())});

    for (std::size_t j = partitions.size(); j-- > 0;) {
      const std::vector<Rest> own = std::move(partitions[j]);
      const auto collect = [&] {
        Paths base;
        for (const Rest rest : own)
          base.add(paths.rows[rest.row].part(0, rest.length - 1), paths.weights[rest.row]);
        context_.tick(10 * base.rows.items.size() + 500);
        return base;
      };
      extend(paths, j, node, collect,
             [&](const Paths& base, Index extended) { mine_partition(base, extended); });
      for (const Rest rest : own) forward({rest.row, rest.length - 1});
    }
  }

 private:
  void mine_partition(const Paths& base, Index node) {
    // A tree has at most one node for each entry.
    const std::size_t bytes = base.rows.items.size() * sizeof(FpTree::Node);
    const bool fits = bytes <= run_.tuning.memory;
    if (run_.trace != nullptr) {
      run_.trace->add(
          "partitions",
          {run_.trace->positions("suffix", suffix_), Trace::count("rows", base.rows.size()),
           Trace::count("bytes", bytes), Trace::flag("projected_again", !fits)});
    }
    if (fits) {
      grow(base, node);
    } else {
      partition(base, node);
    }
  }

  void grow(const Paths& paths, Index node) {
    const FpTree tree(context_, paths);
    if (run_.trace != nullptr) record_tree(paths, tree);
    for (std::size_t j = paths.items.size(); j-- > 0;) branch(paths, tree, j, node);
  }

  // Logs the suffix with column j, and has `mine` search the base that `collect` gives for it.
  template <class Collect, class Mine>
  void extend(const Paths& paths, std::size_t j, Index node, Collect collect, Mine mine) {
    suffix_.push_back(paths.items[j]);
    const Span<const Index> tail(paths.items.data(), j);
    if (run_.may_grow(suffix_, &tail)) {
      const Index own = log_.add(node, paths.items[j], paths.counts[j]);
      quota_.take(1);
      if (!run_.options.may_grow) quota_.foresee_subsets(suffix_.size());
      if (j > 0 && suffix_.size() < run_.options.max_size) {
        Paths base = collect();
        if (run_.trace != nullptr) record_paths(base, tail);
        candidates_ += j;
        base.keep_frequent(tail, run_.options.min_count);
        if (!base.items.empty()) mine(base, own);
      }
    }
    suffix_.pop_back();
  }

  void record_paths(const Paths& base, Span<const Index> columns) const {
    for (std::size_t i = 0; i < base.rows.size(); ++i) {
      std::vector<Index> items;
      for (const Index column : base.rows[i]) items.push_back(columns[column]);
      if (items.empty()) continue;
      run_.trace->add(
          "paths", {run_.trace->positions("suffix", suffix_), run_.trace->positions("path", items),
                    Trace::count("count", base.weights[i])});
    }
  }

  const Run& run_;
  Context& context_;
  Quota& quota_;
  SetLog log_;
  std::vector<Index> suffix_;
  std::size_t candidates_ = 0;
};

Paths root_paths(const Run& run) {
  const std::vector<Index> counts = count_items(run.baskets);
  const Ranking ranking(run, usable_items(run, counts, run.options.min_count), counts,
                        Ranking::Order::frequent_first);
  std::vector<Index> items;
  for (Index rank = 0; static_cast<std::size_t>(rank) < ranking.size(); ++rank)
    items.push_back(ranking.item(rank));
  Paths paths;
  paths.rows = ranking.baskets();
  paths.weights.assign(paths.rows.size(), 1);
  paths.keep_frequent(items, run.options.min_count);
  run.effort.scans += 2;
  run.effort.candidates += count_admitted(run.options, counts.size());
  return paths;
}

}  // namespace

FoundSets fpgrowth(const Run& run, bool projected) {
  const Paths paths = root_paths(run);
  Quota quota(run.options.limit, "itemsets");
  const std::size_t width = paths.items.size();
  std::vector<SetLog> logs(projected ? 1 : width);
  std::atomic<std::size_t> candidates{0};
  const auto finish = [&](Growth& growth, std::size_t task) {
    logs[task] = std::move(growth.log());
    candidates += growth.candidates();
  };

  if (projected) {
    Growth growth(run, run.context, quota);
    growth.partition(paths, kEmptySet);
    finish(growth, 0);
  } else {
    const FpTree tree(run.context, paths);
    if (run.trace != nullptr) Growth(run, run.context, quota).record_tree(paths, tree);
    run.context.plan(width);
    parallel_for(run.context, width, run.trace != nullptr ? 0 : 200 * paths.rows.items.size(),
                 [&](std::size_t task, Context& worker) {
                   Growth growth(run, worker, quota);
                   growth.branch(paths, tree, width - 1 - task, kEmptySet);
                   finish(growth, task);
                   worker.advance(1);
                 });
  }
  run.effort.candidates += candidates;
  return {std::move(logs), static_cast<Index>(run.baskets.size())};
}

}  // namespace lode
