#include <algorithm>
#include <numeric>

#include "core/cluster/linker.h"
#include "core/cluster/nearest_clusters.h"

namespace lode {
namespace {

using Query = CentroidTree::Query;

std::vector<Index> first_numbers(std::size_t count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// A cluster watches those that have not changed since it did.
class CentroidLinker final : public Linker {
 public:
  CentroidLinker(Context& context, Centroids& centroids)
      : centroids_(centroids), nearest_(context, centroids) {}

  double cost(Context& /*context*/, Index low, Index high) override {
    return centroids_.between(low, high);
  }
  std::vector<Watch> first_watches(Context& context) override {
    std::vector<Watch> watches;
    for (const Query& query : nearest_.find(context, first_numbers(centroids_.size()))) {
      watches.push_back({query.distance, query.from, query.nearest});
    }
    return watches;
  }
  Watch watch(Context& context, Index owner) override {
    const Query query = nearest_.find(context, owner);
    return {query.distance, owner, query.nearest};
  }
  void merge(Context& context, Index low, Index high, std::vector<Watch>& /*cheaper*/) override {
    nearest_.merge(context, low, high);
  }

 private:
  Centroids& centroids_;
  NearestClusters nearest_;
};

// Under Ward's rule a merge brings no cluster nearer to another. Clusters that are each other's
// nearest can therefore merge in any order, and many searches can run side by side.
class WardRounds {
 public:
  WardRounds(Context& context, Centroids& centroids)
      : nearest_(context, centroids),
        clusters_(centroids.size()),
        waiting_(first_numbers(centroids.size())) {}

  Merges run(Context& context) {
    context.plan(clusters_.size());
    std::size_t budget = clusters_.size();
    while (done_.size() + 1 < clusters_.size()) {
      // Only rounding can leave no cluster waiting, by closing a ring of nearest neighbours.
      if (waiting_.empty()) forget_all();
      const std::size_t before = done_.size();
      const std::vector<Query> queries = nearest_.find(context, take_waiting(budget));
      for (const Query& query : queries) follow(query);
      for (const Query& query : queries) merge_if_mutual(context, query.from);
      // Where many clusters share one nearest, most searches are wasted: they are rationed.
      const std::size_t merged = done_.size() - before;
      budget = merged == 0 ? 2 * budget : std::max(CentroidTree::kPacket, 12 * merged);
      budget = std::min(budget, clusters_.size());
      context.advance(merged);
    }
    std::stable_sort(done_.begin(), done_.end(),
                     [](const Done& a, const Done& b) { return a.key < b.key; });
    Merges merges;
    for (const Done& each : done_) merges.push_back(each.merge);
    return merges;
  }

 private:
  static constexpr Index kNone = -1;

  struct Cluster {
    double distance = 0;  // To the nearest; a lower bound while that is unknown.
    Index nearest = kNone;
    Index follower = kNone;  // The first of the clusters whose nearest this is.
    Index next = kNone;      // The next follower of `nearest`.
    Index made_by = kNone;
  };

  struct Done {
    Merge merge;
    Merge key;  // No less than the keys of the merges that it builds on.
  };

  std::vector<Index> take_waiting(std::size_t most) {
    const auto first = waiting_.end() - std::min(most, waiting_.size());
    if (first != waiting_.begin()) {
      std::nth_element(waiting_.begin(), first, waiting_.end(), [&](Index a, Index b) {
        return std::tie(clusters_[a].distance, a) > std::tie(clusters_[b].distance, b);
      });
    }
    std::vector<Index> taken(first, waiting_.end());
    waiting_.erase(first, waiting_.end());
    return taken;
  }

  void follow(const Query& query) {
    Cluster& own = clusters_[query.from];
    own.distance = query.distance;
    own.nearest = query.nearest;
    own.next = clusters_[query.nearest].follower;
    clusters_[query.nearest].follower = query.from;
  }

  // Sends the followers of `leader` back to wait, except the one that is `gone`.
  void release(Index leader, Index gone) {
    for (Index i = clusters_[leader].follower; i != kNone; i = clusters_[i].next) {
      clusters_[i].nearest = kNone;
      if (i != gone) waiting_.push_back(i);
    }
    clusters_[leader].follower = kNone;
  }

  void forget_all() {
    nearest_.forget();
    for (std::size_t i = 0; i < clusters_.size(); ++i) release(static_cast<Index>(i), kNone);
  }

  void merge_if_mutual(Context& context, Index one) {
    const Index other = clusters_[one].nearest;
    if (other == kNone || clusters_[other].nearest != one) return;
    const Merge merge = merge_of(clusters_[one].distance, one, other);
    Merge key = merge;
    for (const Index part : {one, other}) {
      if (clusters_[part].made_by != kNone) key = std::max(key, done_[clusters_[part].made_by].key);
      release(part, merge.high);
    }
    clusters_[merge.low].made_by = static_cast<Index>(done_.size());
    done_.push_back({merge, key});
    nearest_.merge(context, merge.low, merge.high);
    context.tick(200);
  }

  NearestClusters nearest_;
  std::vector<Cluster> clusters_;
  std::vector<Index> waiting_;  // The clusters whose nearest is unknown.
  std::vector<Done> done_;
};

}  // namespace

Merges centroid_linkage(Context& context, MatrixView x, const LinkageOptions& options,
                        Trace* trace) {
  using Rule = Centroids::Rule;
  const bool ward = options.linkage == Linkage::ward;
  const Rule plain = options.linkage == Linkage::median ? Rule::midpoint : Rule::mean;
  const auto weight = [&](Index row) { return options.weights.empty() ? 1 : options.weights[row]; };

  // Copies merge first in any case, and each search would have to meet them all.
  RowCopies copies =
      options.stepwise ? RowCopies{first_numbers(x.rows()), {}} : find_row_copies(context, x);
  Centroids centroids(x.columns(), ward ? Rule::ward : plain);
  centroids.reserve(copies.distinct.size());
  std::vector<Index> places(x.rows());
  for (const Index row : copies.distinct) places[row] = centroids.push(x, row, weight(row));
  for (const Merge& copy : copies.merges) centroids.add_weight(places[copy.low], weight(copy.high));

  Merges rest;
  if (ward && !options.stepwise) {
    rest = WardRounds(context, centroids).run(context);
  } else {
    CentroidLinker linker(context, centroids);
    rest = options.stepwise ? merge_stepwise(context, linker, x.rows(), options.stop, trace)
                            : merge_by_queue(context, linker, centroids.size(), options.stop);
  }
  Merges merges = std::move(copies.merges);
  std::sort(merges.begin(), merges.end());
  for (const Merge& merge : rest) {
    merges.push_back({merge.height, copies.distinct[merge.low], copies.distinct[merge.high]});
  }
  return merges;
}

}  // namespace lode
