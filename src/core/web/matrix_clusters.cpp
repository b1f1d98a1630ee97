#include "core/base/unfused.h"

#include "core/web/matrix_clusters.h"

#include "core/base/parallel.h"
#include "core/web/overlap_graph.h"

namespace lode {
namespace {

// Gains that differ by less than this share are tied.
constexpr double kTie = 1e-11;

// Writes the dot products of the column of `vertex` with those of all earlier vertices.
void find_bonds(Context& context, const WeightedRowsView& graph, Index vertex,
                const std::vector<Index>& ranks, double* bonds) {
  std::fill_n(bonds, ranks[vertex], 0.0);
  for (std::size_t e = 0; e < graph[vertex].size(); ++e) {
    const double weight = graph.values(vertex)[e];
    const Span<const Index> others = graph[graph[vertex][e]];
    const Span<const double> values = graph.values(graph[vertex][e]);
    for (std::size_t o = 0; o < others.size() && others[o] < vertex; ++o) {
      bonds[ranks[others[o]]] += weight * values[o];
    }
    context.tick(others.size());
  }
}

// `links[p]` is the bond across the gap before place p of `order`; it is 0 at both ends.
void insert_by_bonds(Index rank, const double* bonds, std::vector<Index>& order,
                     std::vector<double>& links) {
  const auto left = [&](std::size_t p) { return p > 0 ? bonds[order[p - 1]] : 0; };
  const auto right = [&](std::size_t p) { return p < order.size() ? bonds[order[p]] : 0; };
  std::size_t best = 0;
  double most = right(0);
  for (std::size_t p = 1; p <= order.size(); ++p) {
    const double gain = left(p) + right(p) - links[p];
    if (gain > most + kTie * (1 + most)) {
      most = gain;
      best = p;
    }
  }
  const auto place = static_cast<std::ptrdiff_t>(best);
  links[best] = right(best);
  links.insert(links.begin() + place, left(best));
  order.insert(order.begin() + place, rank);
}

// Returns places in `members`, which `ranks` gives for each vertex.
std::vector<Index> bond_order(Context& context, const WeightedRowsView& graph,
                              const std::vector<Index>& members, const std::vector<Index>& ranks) {
  const std::size_t n = members.size();
  const Blocks batches(n, 64);
  Buffer<double> bonds(batches[0].size() * n);
  std::vector<Index> order;
  std::vector<double> links{0};
  for (std::size_t b = 0; b < batches.size(); ++b) {
    const Block batch = batches[b];
    std::size_t work = 0;
    for (std::size_t i = batch.first; i < batch.last; ++i) {
      work += graph[members[i]].size() * graph[members[i]].size();
    }
    parallel_for(context, batch.size(), work, [&](std::size_t i, Context& worker) {
      find_bonds(worker, graph, members[batch.first + i], ranks, &bonds[i * n]);
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      insert_by_bonds(static_cast<Index>(batch.first + i), &bonds[i * n], order, links);
      context.tick(order.size());
    }
    context.advance(batch.size());
  }
  return order;
}

// The best cut of the places `first` to `last - 1`, or `first` if none is positive.
Index best_cut(Context& context, const WeightedRowsView& graph, const std::vector<Index>& order,
               const std::vector<Index>& places, Index first, Index last) {
  const Index n = last - first;
  std::vector<double> before(n);
  std::vector<double> after(n);
  std::vector<double> back(n + 1);
  for (Index i = n - 1; i >= 0; --i) {
    const Index vertex = order[first + i];
    for (std::size_t e = 0; e < graph[vertex].size(); ++e) {
      const Index other = places[graph[vertex][e]] - first;
      if (other < 0 || other >= n || other == i) continue;
      (other < i ? before : after)[i] += graph.values(vertex)[e];
    }
    back[i] = back[i + 1] + 2 * after[i];
    context.tick(graph[vertex].size() + 1);
  }
  Index best = 0;
  double most = 0;
  double front = 0;
  double across = 0;
  for (Index cut = 1; cut < n; ++cut) {
    front += 2 * before[cut - 1];
    across += after[cut - 1] - before[cut - 1];
    const double inside = front * back[cut];
    if (inside - across * across > most + kTie * inside) {
      most = inside - across * across;
      best = cut;
    }
  }
  return first + best;
}

}  // namespace

MatrixClusters cluster_matrix(Context& context, const WeightedRowsView& graph) {
  const std::vector<Index> components = overlap_components(graph);
  std::vector<std::vector<Index>> members;
  std::vector<Index> ranks(graph.size());
  for (std::size_t v = 0; v < graph.size(); ++v) {
    if (static_cast<std::size_t>(components[v]) == members.size()) members.emplace_back();
    ranks[v] = static_cast<Index>(members[components[v]].size());
    members[components[v]].push_back(static_cast<Index>(v));
  }

  MatrixClusters result{{}, std::vector<Index>(graph.size())};
  std::vector<Index> places(graph.size());
  std::vector<std::pair<Index, Index>> uncut;
  context.plan(graph.size());
  for (const std::vector<Index>& own : members) {
    const auto first = static_cast<Index>(result.order.size());
    for (const Index rank : bond_order(context, graph, own, ranks)) {
      places[own[rank]] = static_cast<Index>(result.order.size());
      result.order.push_back(own[rank]);
    }
    uncut.emplace_back(first, static_cast<Index>(result.order.size()));
  }
  while (!uncut.empty()) {
    const auto [first, last] = uncut.back();
    uncut.pop_back();
    const Index cut = best_cut(context, graph, result.order, places, first, last);
    if (cut == first) {
      for (Index p = first; p < last; ++p) result.labels[result.order[p]] = first;
    } else {
      uncut.emplace_back(first, cut);
      uncut.emplace_back(cut, last);
    }
  }
  return result;
}

}  // namespace lode
