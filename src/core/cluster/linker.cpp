#include "core/cluster/linker.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace lode {

Merges merge_by_queue(Context& context, Linker& linker, std::size_t rows, MergeStop stop) {
  struct Entry {
    Merge merge;
    Index owner;
    std::size_t made;  // Entries count from 1.
    bool operator<(const Entry& other) const { return other.merge < merge; }
  };
  std::priority_queue<Entry> queue;
  std::vector<std::size_t> latest(rows);   // Each cluster's one entry that counts, or 0.
  std::vector<std::size_t> changed(rows);  // How many entries were made before its last merge.
  std::size_t made = 0;
  const auto enter = [&](const Linker::Watch& watch) {
    latest[watch.owner] = ++made;
    if (watch.other >= 0) queue.push({watch.merge(), watch.owner, made});
  };
  for (const Linker::Watch& watch : linker.first_watches(context)) enter(watch);

  Merges merges;
  std::vector<Linker::Watch> cheaper;
  context.plan(rows);
  while (!queue.empty()) {
    const Entry entry = queue.top();
    const auto [cost, low, high] = entry.merge;
    queue.pop();
    if (entry.made != latest[entry.owner]) continue;
    if (entry.made <= changed[low + high - entry.owner]) {
      enter(linker.watch(context, entry.owner));
      continue;
    }
    if (!stop.allows(rows - merges.size(), linker.height(cost))) break;
    merges.push_back({linker.height(cost), low, high});
    cheaper.clear();
    linker.merge(context, low, high, cheaper);
    changed[low] = changed[high] = made;
    latest[high] = 0;
    for (const Linker::Watch& watch : cheaper) enter(watch);
    enter(linker.watch(context, low));
    context.advance(1);
  }
  return merges;
}

Merges merge_stepwise(Context& context, Linker& linker, std::size_t rows, MergeStop stop,
                      Trace* trace) {
  std::vector<Index> clusters(rows);
  std::iota(clusters.begin(), clusters.end(), 0);
  std::vector<double> costs(rows * (rows - 1) / 2);
  const auto each_pair = [&](auto visit) {
    for (auto low = clusters.begin(); low != clusters.end(); ++low) {
      for (auto high = low + 1; high != clusters.end(); ++high) {
        visit(*low, *high, costs[pair_place(rows, *low, *high)]);
      }
      context.tick(clusters.size());
    }
  };
  each_pair([&](Index low, Index high, double& cost) { cost = linker.cost(context, low, high); });

  Merges merges;
  std::vector<Linker::Watch> unused;
  context.plan(rows);
  while (clusters.size() > 1) {
    if (trace != nullptr) {
      each_pair([&](Index low, Index high, double cost) {
        trace->add("distances", {Trace::position("step", merges.size()),
                                 Trace::position("first", low), Trace::position("second", high),
                                 Trace::number("distance", linker.height(cost))});
      });
    }
    Merge best{costs[pair_place(rows, clusters[0], clusters[1])], clusters[0], clusters[1]};
    each_pair([&](Index low, Index high, double cost) {
      if (cost < best.height) best = {cost, low, high};
    });
    best.height = linker.height(best.height);
    if (!stop.allows(clusters.size(), best.height)) break;
    merges.push_back(best);
    unused.clear();
    linker.merge(context, best.low, best.high, unused);
    clusters.erase(std::find(clusters.begin(), clusters.end(), best.high));
    for (const Index other : clusters) {
      if (other == best.low) continue;
      const auto [low, high] = std::minmax(other, best.low);
      costs[pair_place(rows, low, high)] = linker.cost(context, low, high);
    }
    context.advance(1);
  }
  return merges;
}

}  // namespace lode
