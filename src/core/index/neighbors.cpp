#include "core/index/neighbors.h"

#include <limits>

#include "core/base/error.h"
#include "core/base/hash.h"

namespace lode {
namespace {

// Keeps few neighbours in order, and many in a pile that is cut back whenever it has doubled.
class NearestCollector final : public Collector {
 public:
  NearestCollector(const Space& space, std::size_t k, double radius, const NeighborSink& sink)
      : own_(space.own_queries()), k_(k), radius_(radius), sink_(sink), best_(2 * k + 1) {}

  double open(Index query) override {
    query_ = query;
    size_ = 0;
    worst_ = {radius_, INT32_MAX};
    return radius_;
  }

  double take(Span<const Index> rows, double distance) override {
    for (const Index row : rows) {
      const Neighbor next{distance, row};
      if (!(next < worst_)) break;
      if (row == query_ && own_) continue;
      if (k_ <= kFew) {
        insert(next);
      } else {
        best_[size_++] = next;
        if (size_ == 2 * k_ || (size_ == k_ && worst_.row == INT32_MAX)) cut();
      }
    }
    return worst_.distance;
  }

  void close() override {
    if (size_ > k_) cut();
    if (k_ > kFew) std::sort(best_.data(), best_.data() + size_);
    sink_(query_, {best_.data(), size_});
  }

 private:
  static constexpr std::size_t kFew = 128;

  void insert(const Neighbor& next) {
    Neighbor* best = best_.data();
    std::size_t i = size_;
    for (; i > 0 && best[i - 1].distance > next.distance; --i) best[i] = best[i - 1];
    for (; i > 0 && next < best[i - 1]; --i) best[i] = best[i - 1];
    best[i] = next;
    size_ = std::min(size_ + 1, k_);
    if (size_ == k_) worst_ = best[k_ - 1];
  }

  void cut() {
    std::nth_element(best_.data(), &best_[k_ - 1], best_.data() + size_);
    size_ = k_;
    worst_ = best_[k_ - 1];
  }

  bool own_;
  std::size_t k_;
  double radius_;
  const NeighborSink& sink_;
  Buffer<Neighbor> best_;
  std::size_t size_ = 0;
  Neighbor worst_{};
  Index query_ = 0;
};

class WithinCollector final : public Collector {
 public:
  WithinCollector(const Space& space, double radius, const NeighborSink& sink)
      : own_(space.own_queries()), radius_(radius), sink_(sink) {}

  double open(Index query) override {
    query_ = query;
    found_.clear();
    return radius_;
  }

  double take(Span<const Index> rows, double distance) override {
    for (const Index row : rows) {
      if (row != query_ || !own_) found_.push_back({distance, row});
    }
    return radius_;
  }

  void close() override { sink_(query_, found_); }

 private:
  bool own_;
  double radius_;
  const NeighborSink& sink_;
  std::vector<Neighbor> found_;
  Index query_ = 0;
};

}  // namespace

void visit_nearest(Context& context, const NeighborSearch& search, std::size_t k, double radius,
                   const NeighborSink& sink) {
  SearchPlan plan = search_plan<NearestCollector>(search.space(), k, radius, sink);
  plan.expected = k + 1;
  search.run(context, plan);
}

NearestNeighbors nearest_neighbors(Context& context, const NeighborSearch& search, std::size_t k) {
  const std::size_t cells = search.space().queries() * k;
  NearestNeighbors nearest{k, Buffer<Index>(cells), Buffer<double>(cells)};
  require_intact(k > 0);
  visit_nearest(context, search, k, std::numeric_limits<double>::infinity(),
                [&](Index query, Span<const Neighbor> neighbors) {
                  require_intact(neighbors.size() == k);
                  for (std::size_t j = 0; j < k; ++j) {
                    nearest.rows[query * k + j] = neighbors[j].row;
                    nearest.distances[query * k + j] = neighbors[j].distance;
                  }
                });
  return nearest;
}

std::vector<std::vector<Neighbor>> neighbors_within(Context& context, const NeighborSearch& search,
                                                    double radius, std::size_t most) {
  const Space& space = search.space();
  std::vector<std::vector<Neighbor>> lists(space.queries());
  std::atomic<std::size_t> total{0};
  // One query in `share` goes first, against twice its share of the limit.
  const std::size_t share = space.size() * space.queries() > most ? space.queries() / 256 + 1 : 1;
  for (const bool first : {true, false}) {
    const std::size_t allowed = first && share > 1 ? 2 * (most / share) : most;
    const NeighborSink keep = [&](Index query, Span<const Neighbor> neighbors) {
      if ((total += neighbors.size()) > allowed) throw LimitError("neighbours");
      lists[query].assign(neighbors.begin(), neighbors.end());
      std::sort(lists[query].begin(), lists[query].end());
    };
    SearchPlan plan = search_plan<WithinCollector>(space, radius, keep);
    plan.wanted = [&](Index query) { return (scramble(query) % share == 0) == first; };
    search.run(context, plan);
  }
  return lists;
}

}  // namespace lode
