#include "core/cluster/nearest_clusters.h"

namespace lode {
namespace {

constexpr std::size_t kLeastShortlistDims = 12;

}  // namespace

NearestClusters::NearestClusters(Context& context, Centroids& centroids)
    : centroids_(centroids),
      tree_(context, centroids, centroids.size()),
      chains_(centroids.dims() < kLeastShortlistDims ? 0 : centroids.size()),
      memories_(centroids.dims() < kLeastShortlistDims ? 0 : centroids.size()) {}

bool NearestClusters::recall(Context& context, Query& query) {
  if (memories_.empty()) return false;
  const Memory& memory = memories_[query.from];
  const std::size_t missed = memory.moved ? merged_.size() - memory.merges : 0;
  if (memory.shortlist.floor <= 0 || missed > 16 + centroids_.size() / 256) return false;
  const auto consider = [&](Index old) {
    const Index other = old < 0 ? query.from : chains_.find(old);
    if (other == query.from || other == query.nearest) return;
    const double distance = centroids_.between(query.from, other);
    if (std::tie(distance, other) >= std::tie(query.distance, query.nearest)) return;
    query.distance = distance;
    query.nearest = other;
  };
  for (const Index member : memory.shortlist.members) consider(member);
  for (std::size_t i = merged_.size() - missed; i < merged_.size(); ++i) consider(merged_[i]);
  context.tick((CentroidTree::Shortlist::kSize + missed) * centroids_.dims());
  return query.distance < memory.shortlist.floor;
}

NearestClusters::Query NearestClusters::fresh_query(Index cluster) {
  Query query{cluster};
  if (memories_.empty()) return query;
  memories_[cluster] = {{}, merged_.size(), false};
  query.shortlist = &memories_[cluster].shortlist;
  return query;
}

NearestClusters::Query NearestClusters::find(Context& context, Index cluster) {
  Query query{cluster};
  if (recall(context, query)) return query;
  query = fresh_query(cluster);
  tree_.search(context, {&query, 1});
  return query;
}

std::vector<NearestClusters::Query> NearestClusters::find(Context& context,
                                                          const std::vector<Index>& clusters) {
  std::vector<Query> answers;
  std::vector<Index> open;
  answers.reserve(clusters.size());
  for (const Index cluster : clusters) {
    Query query{cluster};
    if (recall(context, query)) {
      answers.push_back(query);
    } else {
      open.push_back(cluster);
    }
  }
  tree_.sort_by_place(open);
  for (const Index cluster : open) answers.push_back(fresh_query(cluster));
  tree_.search_in_parallel(context,
                           Span<Query>(answers).part(answers.size() - open.size(), open.size()));
  return answers;
}

void NearestClusters::merge(Context& context, Index low, Index high) {
  if (!memories_.empty()) {
    chains_.join(low, high);
    merged_.push_back(low);
    // A mean moves little when it absorbs a light one, and the floor sinks by no more than that.
    Memory& memory = memories_[low];
    const double u = centroids_.weight(low);
    const double v = centroids_.weight(high);
    if (centroids_.rule() == Centroids::Rule::mean) {
      if (v > u) memory = memories_[high];
      memory.shortlist.floor -= centroids_.between(low, high) * std::min(u, v) / (u + v);
      memory.moved = true;
    } else {
      memory.shortlist.floor = 0;
    }
  }
  tree_.merge(context, low, high);
}

void NearestClusters::forget() {
  for (Memory& memory : memories_) memory.shortlist.floor = 0;
}

}  // namespace lode
