#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/buffer.h"
#include "core/base/infinity.h"
#include "core/cluster/linker.h"

namespace lode {
namespace {

// A merged cluster watches the clusters that are older than itself, and a row the later rows. The
// single-link distance is a lower bound that rules most of them out.
class NeighborLinker final : public Linker {
 public:
  NeighborLinker(Context& context, const Space& space, std::size_t neighbors)
      : rows_(space.size()),
        neighbors_(neighbors),
        distances_(rows_ * (rows_ - 1) / 2),
        members_(rows_),
        nearest_(rows_),
        births_(rows_),
        clusters_(rows_) {
    all_pairs(context, space, distances_.data());
    single_ = matrix_linker(context, GivenSpace(distances_, rows_), Linkage::single, {});
    std::iota(clusters_.begin(), clusters_.end(), 0);
    for (const Index row : clusters_) members_[row].push_back(row);
  }

  double cost(Context& context, Index low, Index high) override {
    return cost_up_to(context, low, high, single_->cost(context, low, high), kInfinity);
  }

  std::vector<Watch> first_watches(Context& context) override {
    return single_->first_watches(context);
  }

  Watch watch(Context& context, Index owner) override {
    watched_.clear();
    for (const Index other : clusters_) {
      const bool later_row = births_[owner] == 0 && births_[other] == 0 && other > owner;
      if (!later_row && births_[other] >= births_[owner]) continue;
      watched_.push_back(
          {single_->cost(context, std::min(owner, other), std::max(owner, other)), owner, other});
    }
    context.tick(4 * clusters_.size());
    Watch best{kInfinity, owner, -1};
    const auto consider = [&](const Watch& bound) {
      // A later cluster has to be strictly cheaper.
      const bool wins_tie = best.other < 0 || bound.other < best.other;
      const double most = wins_tie ? best.cost : std::nextafter(best.cost, -1.0);
      if (bound.cost > most) return;
      const double found = cost_up_to(context, owner, bound.other, bound.cost, most);
      if (found <= most) best = {found, owner, bound.other};
    };
    if (watched_.empty()) return best;
    consider(*std::min_element(watched_.begin(), watched_.end(),
                               [](const Watch& a, const Watch& b) { return a.cost < b.cost; }));
    for (const Watch& bound : watched_) consider(bound);
    return best;
  }

  void merge(Context& context, Index low, Index high, std::vector<Watch>& /*cheaper*/) override {
    std::vector<Watch> unused;
    single_->merge(context, low, high, unused);
    std::vector<Index>& members = members_[low];
    for (const Index a : members) {
      for (const Index b : members_[high]) {
        offer(nearest_[a], between(a, b));
        offer(nearest_[b], between(a, b));
      }
      context.tick(10 * members_[high].size());
    }
    members.insert(members.end(), members_[high].begin(), members_[high].end());
    members_[high] = std::vector<Index>();
    std::sort(members.begin(), members.end(),
              [&](Index a, Index b) { return reach(a) > reach(b); });
    clusters_.erase(std::lower_bound(clusters_.begin(), clusters_.end(), high));
    births_[low] = rows_ - clusters_.size();
  }

 private:
  double between(Index a, Index b) const {
    return distances_[pair_place(rows_, std::min(a, b), std::max(a, b))];
  }

  // Keeps the B least distances in a heap, the greatest first.
  void offer(std::vector<double>& heap, double distance) const {
    if (heap.size() == neighbors_) {
      if (distance >= heap.front()) return;
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back(distance);
    std::push_heap(heap.begin(), heap.end());
  }

  // No merge can put the row's B-th neighbour farther away than this.
  double reach(Index row) const {
    return nearest_[row].size() == neighbors_ ? nearest_[row].front() : kInfinity;
  }

  // The cost, given the single-link distance; or anything above `most`, if it is above that.
  double cost_up_to(Context& context, Index a, Index b, double single, double most) {
    double found = single;
    if (members_[a].size() < members_[b].size()) std::swap(a, b);
    for (int side = 0; side < 2; ++side, std::swap(a, b)) {
      for (const Index row : members_[a]) {
        if (found > most || reach(row) <= found) break;
        heap_ = nearest_[row];
        for (const Index other : members_[b]) offer(heap_, between(row, other));
        found = std::max(found, heap_.front());
        context.tick(heap_.size() + 10 * members_[b].size());
      }
    }
    return found;
  }

  std::size_t rows_;
  std::size_t neighbors_;
  Buffer<double> distances_;
  std::unique_ptr<Linker> single_;
  std::vector<std::vector<Index>> members_;   // Of each cluster, by falling reach().
  std::vector<std::vector<double>> nearest_;  // Each row's least distances within its cluster.
  std::vector<std::size_t> births_;           // The merge, from 1, that made each cluster.
  std::vector<Index> clusters_;
  std::vector<Watch> watched_;
  std::vector<double> heap_;
};

}  // namespace

std::unique_ptr<Linker> neighbor_linker(Context& context, const Space& space,
                                        std::size_t neighbors) {
  return std::make_unique<NeighborLinker>(context, space, neighbors);
}

}  // namespace lode
