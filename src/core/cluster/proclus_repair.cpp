#include "core/base/unfused.h"

#include "core/cluster/proclus_repair.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/distance/segmental.h"

namespace lode {
namespace {

constexpr int kMostRounds = 20;

// The cheapest state that the rounds from `labels` reach; its cost is infinite if there is none.
// They end when one gains too little, or too little to get below `to_beat` soon.
SubspaceFit settle(Context& context, MatrixView x, Buffer<Index> labels, const Points& near,
                   std::size_t total_columns, double to_beat) {
  SubspaceFit best{{near, {}}, {}, std::numeric_limits<double>::infinity()};
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<Index> sizes = cluster_sizes(labels, near.size());
    if (std::find(sizes.begin(), sizes.end(), 0) != sizes.end()) break;
    Subspaces next{cluster_centroids(context, x, labels, best.subspaces.centers), {}};
    const Points spreads = cluster_spreads(context, x, labels, next.centers);
    next.columns = choose_columns(spread_scores(spreads), total_columns);
    // A cost counts only if all rows have a cluster.
    if (std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}) == x.rows()) {
      const double cost = subspace_cost(spreads, next, sizes);
      const double gain = best.cost - cost;
      if (gain > 0) best = {next, std::move(labels), cost};
      if (gain <= 1e-4 * cost || cost - 10 * gain > to_beat) break;
    }
    labels = assign_to_subspaces(context, x, next).labels;
  }
  return best;
}

// Keeps the `count` rows with the lowest keys, in ascending order.
template <class Key>
void keep_lowest(std::vector<Index>& rows, std::size_t count, Key key) {
  count = std::clamp<std::size_t>(count, 1, rows.size());
  std::nth_element(rows.begin(), rows.begin() + count - 1, rows.end(),
                   [&](Index a, Index b) { return std::pair(key(a), a) < std::pair(key(b), b); });
  rows.resize(count);
  std::sort(rows.begin(), rows.end());
}

// What the others would pay for each cluster's rows, and the rows from the worst fit to the best.
struct Weaknesses {
  std::vector<Index> clusters;  // The cheapest to dissolve first.
  std::vector<Index> rows;

  Weaknesses(Context& context, MatrixView x, const SubspaceFit& fit)
      : clusters(fit.subspaces.columns.size()), rows(x.rows()) {
    const SubspaceLabels now = assign_to_subspaces(context, x, fit.subspaces);
    std::vector<double> losses(clusters.size());
    for (std::size_t i = 0; i < x.rows(); ++i)
      losses[now.labels[i]] += now.second[i] - now.nearest[i];
    std::iota(clusters.begin(), clusters.end(), 0);
    keep_lowest(clusters, 3, [&](Index c) { return losses[c]; });
    std::sort(clusters.begin(), clusters.end(),
              [&](Index a, Index b) { return std::pair(losses[a], a) < std::pair(losses[b], b); });
    std::iota(rows.begin(), rows.end(), 0);
    std::sort(rows.begin(), rows.end(), [&](Index a, Index b) {
      return std::pair(-now.nearest[a], a) < std::pair(-now.nearest[b], b);
    });
  }
};

// Some rows around a random one, from among those that fit worst.
std::vector<Index> founders(Context& context, MatrixView x, const Weaknesses& weak, std::size_t k,
                            Random& random) {
  const std::size_t n = x.rows();
  const std::size_t pool = std::clamp<std::size_t>((1 + random.below(4)) * n / (2 * k), 1, n);
  std::vector<Index> rows(weak.rows.begin(), weak.rows.begin() + pool);
  const Points seed(x, {&rows[random.below(pool)], 1});
  std::vector<Index> all(x.columns());
  std::iota(all.begin(), all.end(), 0);
  Buffer<double> distances(n);
  segmental_distances(context.simd(), x, 0, n, seed[0], all, distances.data());
  keep_lowest(rows, pool / 3 + 2, [&](Index row) { return distances[row]; });
  return rows;
}

}  // namespace

void repair_subspaces(Context& context, MatrixView x, std::size_t total_columns,
                      std::size_t max_failures, Random& random, SubspaceFit& fit) {
  const std::size_t k = fit.subspaces.columns.size();
  fit = settle(context, x, fit.labels, fit.subspaces.centers, total_columns,
               std::numeric_limits<double>::infinity());
  if (k == 1) return;
  Weaknesses weak(context, x, fit);
  for (std::size_t failures = 0; failures < max_failures;) {
    const Index victim = weak.clusters[failures++ % weak.clusters.size()];
    Buffer<Index> labels = fit.labels;
    std::replace(labels.begin(), labels.end(), victim, -1);
    for (const Index row : founders(context, x, weak, k, random)) labels[row] = victim;
    SubspaceFit tried =
        settle(context, x, std::move(labels), fit.subspaces.centers, total_columns, fit.cost);
    if (tried.cost >= fit.cost) continue;
    if (tried.cost < 0.998 * fit.cost) failures = 0;
    fit = std::move(tried);
    weak = Weaknesses(context, x, fit);
  }
}

}  // namespace lode
