#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/base/infinity.h"
#include "core/base/parallel.h"
#include "core/cluster/spanning_tree.h"
#include "core/index/centroid_tree.h"

namespace lode {
namespace {

using Query = CentroidTree::Query;

// In each round, every component takes its shortest edge to another.
class BoruvkaRounds {
 public:
  BoruvkaRounds(Context& context, Centroids& points)
      : count_(points.size()),
        tree_(context, points, count_),
        chains_(count_),
        components_(count_),
        bounds_(count_) {
    std::iota(components_.begin(), components_.end(), 0);
    std::vector<Index> order = components_;
    tree_.sort_by_place(order);
    for (const Index point : order) known_.push_back({point, -1, 0});
  }

  Merges run(Context& context) {
    Merges edges;
    context.plan(count_);
    while (edges.size() + 1 < count_) {
      reuse_searches();
      parallel_for(context, Blocks(count_, 1024), 200,
                   [&](Block block, Context& worker) { search(worker, block); });
      const std::size_t before = edges.size();
      join_components(edges);
      context.advance((edges.size() - before) / 2);
    }
    return edges;
  }

 private:
  // A lost update leaves a bound that is looser, but still true.
  void tighten(const Query& query) {
    std::atomic<double>& bound = bounds_[components_[query.from]];
    if (query.distance < bound.load(std::memory_order_relaxed)) {
      bound.store(query.distance, std::memory_order_relaxed);
    }
  }

  // A point's nearest outsider stays that for as long as it stays outside.
  void reuse_searches() {
    for (std::atomic<double>& bound : bounds_) bound.store(kInfinity, std::memory_order_relaxed);
    for (Query& query : known_) {
      if (query.nearest < 0) continue;
      if (components_[query.nearest] == components_[query.from]) {
        query.nearest = -1;
      } else {
        tighten(query);
      }
    }
  }

  void search(Context& context, Block block) {
    std::vector<Query> packet;
    std::vector<std::size_t> places;
    for (std::size_t i = block.first; i < block.last; ++i) {
      const Query& old = known_[i];
      const double bound = bounds_[components_[old.from]].load(std::memory_order_relaxed);
      if (old.nearest < 0 && old.distance <= bound) {
        packet.push_back({old.from, -1, bound});
        places.push_back(i);
      }
      if (packet.size() < CentroidTree::kPacket && i + 1 < block.last) continue;
      tree_.search(context, packet);
      for (std::size_t q = 0; q < packet.size(); ++q) {
        known_[places[q]] = packet[q];
        if (packet[q].nearest >= 0) tighten(packet[q]);
      }
      packet.clear();
      places.clear();
    }
  }

  void join_components(Merges& edges) {
    Merges shortest(count_, Merge{kInfinity, 0, 0});
    for (const Query& query : known_) {
      if (query.nearest < 0) continue;
      Merge& best = shortest[components_[query.from]];
      best = std::min(best, merge_of(query.distance, query.from, query.nearest), EdgeOrder());
    }
    for (const Merge& edge : shortest) {
      const Index a = chains_.find(edge.low);
      const Index b = chains_.find(edge.high);
      if (a == b) continue;
      chains_.join(a, b);
      edges.push_back(edge);
    }
    for (Index& component : components_) component = chains_.find(component);
    tree_.regroup(components_);
  }

  std::size_t count_;
  CentroidTree tree_;
  RowChains chains_;
  std::vector<Index> components_;
  // Each point's last search, in tree order. Without a `nearest`, its distance is a lower bound.
  std::vector<Query> known_;
  std::vector<std::atomic<double>> bounds_;  // No component's shortest edge is longer.
};

}  // namespace

Merges spanning_tree_of_points(Context& context, MatrixView x) {
  RowCopies copies = find_row_copies(context, x);
  Centroids points(x.columns(), Centroids::Rule::mean);
  points.reserve(copies.distinct.size());
  for (const Index row : copies.distinct) points.push(x, row, 1);
  Merges edges = std::move(copies.merges);
  for (const Merge& edge : BoruvkaRounds(context, points).run(context)) {
    edges.push_back({edge.height, copies.distinct[edge.low], copies.distinct[edge.high]});
  }
  std::sort(edges.begin(), edges.end(), EdgeOrder());
  return edges;
}

}  // namespace lode
