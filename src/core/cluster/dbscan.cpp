#include "core/cluster/dbscan.h"

#include "core/cluster/dbscan_links.h"
#include "core/distance/vector_space.h"

namespace lode {
namespace {

class CoreCollector final : public Collector {
 public:
  CoreCollector(double eps, std::size_t min_pts, Buffer<Index>& core)
      : eps_(eps), min_pts_(min_pts), core_(core) {}

  double open(Index query) override {
    query_ = query;
    count_ = 0;
    return eps_;
  }
  double take(Span<const Index> rows, double /*distance*/) override {
    count_ += rows.size();
    return count_ < min_pts_ ? eps_ : -1;
  }
  void close() override { core_[query_] = static_cast<Index>(count_ >= min_pts_); }

 private:
  double eps_;
  std::size_t min_pts_;
  Buffer<Index>& core_;
  Index query_ = 0;
  std::size_t count_ = 0;
};

class LabelCollector final : public Collector {
 public:
  LabelCollector(double eps, Span<const Index> core_labels, Span<Index> labels)
      : eps_(eps), core_labels_(core_labels), labels_(labels) {}

  double open(Index query) override {
    query_ = query;
    wanted_rank = kNoCore;
    return eps_;
  }
  double take(Span<const Index> rows, double /*distance*/) override {
    wanted_rank = std::min(wanted_rank, core_labels_[rows[0]]);
    return eps_;
  }
  void close() override { labels_[query_] = wanted_rank == kNoCore ? 0 : wanted_rank; }

 private:
  double eps_;
  Span<const Index> core_labels_;
  Span<Index> labels_;
  Index query_ = 0;
};

// All points of a node that is no wider than `limit`, and full enough, are core points.
void mark_full_nodes(const PointTree& tree, const Norm& norm, double limit, std::size_t min_pts,
                     Index i, Buffer<Index>& core) {
  const PointTree::Node& node = tree.nodes()[i];
  if (node.size() < min_pts) return;
  if (norm.cost(tree.lower(i), tree.upper(i)) <= limit) {
    for (const Index row : tree.rows().part(node.first, node.size())) core[row] = 1;
  } else if (!node.leaf()) {
    mark_full_nodes(tree, norm, limit, min_pts, i + 1, core);
    mark_full_nodes(tree, norm, limit, min_pts, node.right, core);
  }
}

Buffer<Index> find_cores(Context& context, const NeighborSearch& search, double eps,
                         std::size_t min_pts) {
  Buffer<Index> core(search.space().size(), 0);
  if (min_pts > core.size()) return core;
  if (search.tree() != nullptr) {
    const Norm& norm = search.space().vectors()->norm();
    mark_full_nodes(*search.tree(), norm, norm.greatest_cost(eps), min_pts, 0, core);
  }
  SearchPlan plan = search_plan<CoreCollector>(eps, min_pts, core);
  plan.wanted = [&](Index row) { return core[row] == 0; };
  search.run(context, plan);
  return core;
}

}  // namespace

void label_by_cores(Context& context, const NeighborSearch& search, double eps,
                    Span<const Index> core_labels, const std::function<bool(Index)>& wanted,
                    Span<Index> labels) {
  SearchPlan plan = search_plan<LabelCollector>(eps, core_labels, labels);
  plan.wanted = wanted;
  plan.ranks = core_labels;
  search.run(context, plan);
}

Dbscan dbscan(Context& context, const Space& space, double eps, std::size_t min_pts) {
  const NeighborSearch search(context, space);
  Dbscan result{Buffer<Index>(space.size(), 0), find_cores(context, search, eps, min_pts)};
  Buffer<Index> core_labels = link_cores(context, search, eps, result.core);
  Buffer<Index>& numbers = result.labels;  // For now, by root.
  Index clusters = 0;
  for (std::size_t i = 0; i < space.size(); ++i) {
    Index& number = numbers[core_labels[i]];
    if (result.core[i] != 0 && number == 0) number = ++clusters;
    core_labels[i] = result.core[i] != 0 ? number : kNoCore;
  }
  result.labels = core_labels;
  label_by_cores(
      context, search, eps, core_labels, [&](Index row) { return result.core[row] == 0; },
      result.labels);
  return result;
}

Dbscan sequential_dbscan(Context& context, const Space& space, double eps, std::size_t min_pts,
                         Trace* trace) {
  const std::size_t n = space.size();
  Dbscan result{Buffer<Index>(n, 0), Buffer<Index>(n, 0)};
  std::vector<bool> visited(n);
  std::vector<double> distances(n);
  std::vector<Index> neighbors;
  std::vector<Index> seeds;
  Index clusters = 0;
  context.plan(n);
  for (std::size_t start = 0; start < n; ++start) {
    if (visited[start]) continue;
    seeds.assign(1, static_cast<Index>(start));
    visited[start] = true;
    for (std::size_t next = 0; next < seeds.size(); ++next) {
      const Index row = seeds[next];
      space.measure(context, {&row, 1}, 0, n, distances.data(), n);
      neighbors.clear();
      for (std::size_t i = 0; i < n; ++i) {
        if (distances[i] <= eps) neighbors.push_back(static_cast<Index>(i));
      }
      if (neighbors.size() >= min_pts) {
        result.core[row] = 1;
        if (next == 0) ++clusters;
        for (const Index other : neighbors) {
          if (result.labels[other] == 0) result.labels[other] = clusters;
          if (!visited[other]) seeds.push_back(other);
          visited[other] = true;
        }
      }
      context.advance(1);
      if (trace == nullptr) continue;
      trace->add("steps", {Trace::position("row", row), trace->positions("neighbors", neighbors),
                           Trace::flag("core", result.core[row] != 0),
                           Trace::count("cluster", result.labels[row]),
                           trace->positions("seeds", {seeds.begin() + next + 1, seeds.end()})});
    }
  }
  return result;
}

}  // namespace lode
