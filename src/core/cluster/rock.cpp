#include "core/base/unfused.h"

#include "core/cluster/rock.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

#include "core/base/error.h"
#include "core/cluster/rock_links.h"

namespace lode {
namespace {

using namespace linking;

// A merge makes a new cluster, whose list of links is the sum of the two old ones. No other list
// is touched: its entries are resolved when it is merged in turn. A pair belongs to its younger
// cluster, so a cluster's pairs can only vanish, and its best is checked when it is next in line.
class Merger {
 public:
  Merger(Context& context, std::vector<std::vector<Link>> links, const RockOptions& options)
      : context_(context),
        rows_(links.size()),
        goodness_(options.goodness),
        powers_(rows_ + 1),
        sums_(2 * rows_) {
    for (std::size_t n = 0; n <= rows_; ++n) {
      powers_[n] = std::pow(static_cast<double>(n), 1 + 2 * link_exponent(options.theta));
    }
    clusters_.reserve(2 * rows_);
    for (std::size_t i = 0; i < rows_; ++i) {
      const auto row = static_cast<Index>(i);
      const auto older = std::partition_point(links[i].begin(), links[i].end(),
                                              [&](Link link) { return cluster_of(link) < row; });
      const std::size_t owned = older - links[i].begin();
      clusters_.push_back({std::move(links[i]), owned, false});
      shapes_.push_back({row, 1});
      owners_.push_back(row);
    }
  }

  std::vector<RockMerge> run(std::size_t k) {
    std::vector<RockMerge> merges;
    for (std::size_t row = 0; row < rows_; ++row) offer(static_cast<Index>(row));
    while (rows_ - merges.size() > k && !queue_.empty()) {
      const Offer best = queue_.top();
      queue_.pop();
      if (!alive(best.owner)) continue;
      if (!alive(cluster_of(best.link))) {
        offer_next(best.owner);
        continue;
      }
      merges.push_back(
          {best.first, best.second, static_cast<double>(count_of(best.link)), best.goodness});
      offer(merge(best.owner, cluster_of(best.link)));
      context_.advance(1);
    }
    return merges;
  }

 private:
  struct Cluster {
    std::vector<Link> links;  // The first `owned` are its own pairs.
    std::size_t owned;
    bool heaped;
  };
  struct Shape {
    Index first;
    Index size;
  };
  struct Offer {
    double goodness;
    Index first;
    Index second;
    Index owner;
    Link link;

    bool operator<(const Offer& other) const {
      return std::tie(goodness, other.first, other.second) <
             std::tie(other.goodness, first, second);
    }
  };

  bool alive(Index cluster) const { return owners_[cluster] == cluster; }

  Index resolve(Index cluster) {
    while (!alive(cluster)) cluster = owners_[cluster] = owners_[owners_[cluster]];
    return cluster;
  }

  Offer rate(Index owner, Link link) const {
    const Shape a = shapes_[owner];
    const Shape b = shapes_[cluster_of(link)];
    const double expected =
        goodness_ ? powers_[a.size + b.size] - (powers_[a.size] + powers_[b.size]) : 1;
    return {static_cast<double>(count_of(link)) / expected, std::min(a.first, b.first),
            std::max(a.first, b.first), owner, link};
  }

  void offer(Index owner) {
    const Cluster& cluster = clusters_[owner];
    if (cluster.owned == 0) return;
    Offer best = rate(owner, cluster.links[0]);
    for (std::size_t i = 1; i < cluster.owned; ++i)
      best = std::max(best, rate(owner, cluster.links[i]));
    queue_.push(best);
    context_.tick(4 * cluster.owned);
  }

  // The best partner is gone. That can happen again and again, so the pairs become a heap.
  void offer_next(Index owner) {
    Cluster& cluster = clusters_[owner];
    const auto worse = [&](Link a, Link b) { return rate(owner, a) < rate(owner, b); };
    const auto usable = [&](Link link) { return alive(cluster_of(link)); };
    Link* links = cluster.links.data();
    if (!std::exchange(cluster.heaped, true)) {
      context_.tick(10 * cluster.owned);
      cluster.owned = std::partition(links, links + cluster.owned, usable) - links;
      std::make_heap(links, links + cluster.owned, worse);
    }
    while (cluster.owned > 0 && !usable(links[0])) {
      std::pop_heap(links, links + cluster.owned--, worse);
      context_.tick(100);
    }
    if (cluster.owned > 0) queue_.push(rate(owner, links[0]));
  }

  Index merge(Index a, Index b) {
    const auto merged = static_cast<Index>(clusters_.size());
    owners_[a] = owners_[b] = merged;
    owners_.push_back(merged);
    shapes_.push_back(
        {std::min(shapes_[a].first, shapes_[b].first), shapes_[a].size + shapes_[b].size});
    std::vector<Link> links;
    for (const Index part : {a, b}) {
      context_.tick(4 * clusters_[part].links.size());
      for (const Link link : std::exchange(clusters_[part].links, {})) {
        const Index other = resolve(cluster_of(link));
        if (other == merged) continue;
        if (sums_[other] == 0) links.push_back(other);
        sums_[other] += count_of(link);
      }
    }
    for (Link& link : links) link = make_link(link, std::exchange(sums_[link], 0));
    const std::size_t owned = links.size();
    clusters_.push_back({std::move(links), owned, false});
    return merged;
  }

  Context& context_;
  std::size_t rows_;
  bool goodness_;
  std::vector<double> powers_;
  std::vector<std::uint64_t> sums_;
  std::vector<Cluster> clusters_;
  std::vector<Shape> shapes_;
  std::vector<Index> owners_;  // What a cluster was merged into, or itself.
  std::priority_queue<Offer> queue_;
};

// Keeps the merges up to the last that leaves k large clusters, or as many as there ever are, and
// labels the rows of those.
void keep_large_clusters(std::size_t rows, const RockOptions& options, RockResult& result) {
  std::vector<std::size_t> sizes(rows, 1);
  const auto large = [&](std::size_t row) { return sizes[row] >= options.min_size ? 1U : 0U; };
  std::size_t count = rows * large(0);
  std::size_t most = std::min(count, options.k);
  std::size_t kept = 0;
  for (std::size_t step = 0; step < result.merges.size(); ++step) {
    const RockMerge& merge = result.merges[step];
    count -= large(merge.first) + large(merge.second);
    sizes[merge.first] += sizes[merge.second];
    count += large(merge.first);
    if (count < most) continue;
    most = std::min(count, options.k);
    kept = step + 1;
  }
  std::vector<Index> joined(rows, -1);
  for (; result.merges.size() > kept; result.merges.pop_back()) {
    sizes[result.merges.back().first] -= sizes[result.merges.back().second];
  }
  for (const RockMerge& merge : result.merges) joined[merge.second] = merge.first;
  result.labels.resize(rows);
  Index next = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const bool founds = joined[row] < 0 && large(row) == 1;
    result.labels[row] = joined[row] >= 0 ? result.labels[joined[row]] : founds ? next++ : -1;
  }
}

}  // namespace

RockResult rock(Context& context, const Space& space, const RockOptions& options,
                Span<const Index> shown) {
  require_intact(space.size() > 0);
  if (space.size() > kMostRockRows) throw LimitError("rows");
  RockResult result;
  context.plan(3 * space.size());
  std::vector<std::vector<Link>> links = find_links(context, space, options, result.neighbors);
  std::vector<Index> places(space.size(), -1);
  for (std::size_t i = 0; i < shown.size(); ++i) places[shown[i]] = static_cast<Index>(i);
  result.shown_links.assign(shown.size() * shown.size(), 0);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    for (const Link link : links[shown[i]]) {
      const Index place = places[cluster_of(link)];
      if (place >= 0)
        result.shown_links[i * shown.size() + place] = static_cast<Index>(count_of(link));
    }
  }
  result.merges = Merger(context, std::move(links), options).run(options.k);
  keep_large_clusters(space.size(), options, result);
  return result;
}

}  // namespace lode
