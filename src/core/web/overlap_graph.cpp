#include "core/base/unfused.h"

#include "core/web/overlap_graph.h"

#include <iterator>

#include "core/base/parallel.h"

namespace lode {
namespace {

using Vertices = std::vector<Index>;

Vertices common(const Vertices& set, Span<const Index> neighbors) {
  Vertices both;
  std::set_intersection(set.begin(), set.end(), neighbors.begin(), neighbors.end(),
                        std::back_inserter(both));
  return both;
}

// The vertices that may still join a clique, those whose cliques are known, and those to try.
struct Branch {
  Vertices open;
  Vertices done;
  Vertices tries;
};

// Every maximal clique has a vertex that is no neighbour of the pivot.
Branch branch_of(Context& context, const BasketsView& graph, Vertices open, Vertices done) {
  Vertices covered;
  for (const Vertices* set : {&done, &open}) {
    for (const Index pivot : *set) {
      if (covered.size() + (set == &open ? 1 : 0) >= open.size()) break;
      Vertices own = common(open, graph[pivot]);
      if (own.size() > covered.size()) covered = std::move(own);
      context.tick(open.size() + graph[pivot].size());
    }
  }
  Vertices tries;
  std::set_difference(open.begin(), open.end(), covered.begin(), covered.end(),
                      std::back_inserter(tries));
  return {std::move(open), std::move(done), std::move(tries)};
}

}  // namespace

WeightedRows overlap_graph(Context& context, const WeightedRowsView& rows,
                           Span<const double> divisors, double threshold, std::size_t limit) {
  require_intact(divisors.empty() || divisors.size() == rows.size());
  const WeightedRows columns = transpose_rows(rows);
  const Blocks blocks(rows.size(), 64);
  std::vector<WeightedRows> parts(blocks.size());
  PerWorker<ItemSums> scratch(context);
  std::atomic<std::size_t> entries{0};
  context.plan(blocks.size());
  parallel_for(context, blocks, rows.entries().size() / 8, [&](Block block, Context& worker) {
    ItemSums& dots = scratch.get(worker, rows.size());
    std::vector<std::pair<Index, double>> near;
    for (std::size_t i = block.first; i < block.last; ++i) {
      worker.tick(add_dot_products(rows, i, columns, dots));
      near.clear();
      dots.drain([&](Index j, double dot) {
        const double value = divisors.empty() ? dot : dot / std::max(divisors[i], divisors[j]);
        if (reaches_threshold(value, threshold)) near.emplace_back(j, std::min(value, 1.0));
      });
      if ((entries += near.size()) > limit) throw LimitError("pairs");
      std::sort(near.begin(), near.end());
      for (const auto& [j, value] : near) parts[block.index].add(j, value);
      parts[block.index].close();
    }
    worker.advance(1);
  });
  return join_rows(std::move(parts));
}

std::vector<Index> overlap_components(const BasketsView& graph) {
  std::vector<Index> components(graph.size(), -1);
  Vertices stack;
  Index count = 0;
  for (std::size_t seed = 0; seed < graph.size(); ++seed) {
    if (components[seed] >= 0) continue;
    components[seed] = count;
    stack.push_back(static_cast<Index>(seed));
    while (!stack.empty()) {
      const Index vertex = stack.back();
      stack.pop_back();
      for (const Index other : graph[vertex]) {
        if (components[other] < 0) stack.push_back(other);
        components[other] = count;
      }
    }
    ++count;
  }
  return components;
}

Baskets overlap_cliques(Context& context, const BasketsView& graph, std::size_t limit) {
  Baskets cliques;
  std::vector<Branch> stack;
  Vertices clique;  // One vertex for each branch on the stack.
  const auto enter = [&](Index vertex, Vertices open, Vertices done) {
    clique.push_back(vertex);
    if (open.empty() && done.empty() && clique.size() > 1) {
      if (cliques.size() == limit) throw LimitError("cliques");
      Vertices sorted = clique;
      std::sort(sorted.begin(), sorted.end());
      cliques.add(sorted);
    }
    stack.push_back(branch_of(context, graph, std::move(open), std::move(done)));
  };
  for (Index first = 0; static_cast<std::size_t>(first) < graph.size(); ++first) {
    const Span<const Index> near = graph[first];
    const Index* later = std::upper_bound(near.begin(), near.end(), first);
    enter(first, {later, near.end()}, {near.begin(), later});
    while (!stack.empty()) {
      Branch& top = stack.back();
      if (top.tries.empty()) {
        stack.pop_back();
        clique.pop_back();
        continue;
      }
      const Index vertex = top.tries.back();
      top.tries.pop_back();
      top.open.erase(std::lower_bound(top.open.begin(), top.open.end(), vertex));
      Vertices done = common(top.done, graph[vertex]);
      top.done.insert(std::lower_bound(top.done.begin(), top.done.end(), vertex), vertex);
      enter(vertex, common(top.open, graph[vertex]), std::move(done));
    }
  }
  return cliques;
}

}  // namespace lode
