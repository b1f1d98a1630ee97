#include "core/base/unfused.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/buffer.h"
#include "core/base/infinity.h"
#include "core/base/parallel.h"
#include "core/cluster/linker.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

// The first place of the least of max(values, floors), or -1 if all are infinite.
struct FirstLeast {
  static constexpr std::size_t kRun = 128;

  template <class Isa>
  LODE_INLINE static Index run(const double* values, const double* floors, std::size_t count) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    double least = kInfinity;
    Index place = -1;
    const auto search = [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        if (std::max(values[i], floors[i]) >= least) continue;
        least = values[i];
        place = static_cast<Index>(i);
      }
    };
    double lowest = kInfinity;
    std::size_t best = 0;
    std::size_t first = 0;
    for (; first + kRun <= count; first += kRun) {
      V lows = V{} + kInfinity;
      LODE_UNROLL for (std::size_t i = first; i < first + kRun; i += kLanes) {
        V value;
        V floor;
        simd::load(value, values + i);
        simd::load(floor, floors + i);
        Isa::raise(value, floor);
        Isa::lower(lows, value);
      }
      const double low = simd::least(lows);
      best = low < lowest ? first : best;
      lowest = std::min(lowest, low);
    }
    search(best, std::min(first, best + kRun));
    search(first, count);
    return place;
  }
};

// A cluster watches the later ones, which are its row of the matrix.
class MatrixLinker final : public Linker {
 public:
  MatrixLinker(Context& context, const Space& space, Linkage linkage, Span<const double> weights)
      : rows_(space.size()),
        linkage_(linkage),
        costs_(rows_ * (rows_ - 1) / 2),
        weights_(rows_, 1),
        floors_(rows_),
        clusters_(rows_),
        watches_(rows_) {
    std::copy(weights.begin(), weights.end(), weights_.begin());
    std::iota(clusters_.begin(), clusters_.end(), 0);
    const auto* given = dynamic_cast<const GivenSpace*>(&space);
    if (given == nullptr) all_pairs(context, space, costs_.data());
    const double* distances = given == nullptr ? costs_.data() : given->distances().data();
    const bool weighted = linkage == Linkage::ward && !weights.empty();
    parallel_for(context, Blocks(rows_, 64), rows_, [&](Block block, Context& worker) {
      for (std::size_t i = block.first; i < block.last; ++i) {
        const std::size_t start = pair_place(rows_, i, i + 1);
        const std::size_t count = rows_ - i - 1;
        double* costs = costs_.data() + start;
        if (squared()) {
          std::transform(distances + start, distances + start + count, costs,
                         [](double distance) { return distance * distance; });
        } else if (given != nullptr) {
          std::copy_n(distances + start, count, costs);
        }
        for (std::size_t j = i + 1; weighted && j < rows_; ++j) {
          costs[j - i - 1] *= 2 * (weights_[i] * weights_[j]) / (weights_[i] + weights_[j]);
        }
        watch(worker, static_cast<Index>(i));
      }
    });
  }

  double cost(Context& /*context*/, Index low, Index high) override { return at(low, high); }
  double height(double cost) const override { return squared() ? std::sqrt(cost) : cost; }
  std::vector<Watch> first_watches(Context& /*context*/) override { return watches_; }

  Watch watch(Context& context, Index owner) override {
    const std::size_t count = rows_ - owner - 1;
    const Index place = simd::dispatch<FirstLeast>(
        context.simd(), costs_.data() + pair_place(rows_, owner, owner + 1),
        floors_.data() + owner + 1, count);
    context.tick(count / 4);
    const Index other = owner + 1 + place;
    return watches_[owner] =
               place < 0 ? Watch{kInfinity, owner, -1} : Watch{at(owner, other), owner, other};
  }

  void merge(Context& context, Index low, Index high, std::vector<Watch>& cheaper) override {
    const double u = weights_[low];
    const double v = weights_[high];
    const double apart = at(low, high);
    const auto update = [&](auto formula) { update_costs(low, high, cheaper, formula); };
    // A formula takes another cluster's costs to the two, and its weight.
    if (linkage_ == Linkage::single) {
      update([](double a, double b, double) { return std::min(a, b); });
    } else if (linkage_ == Linkage::complete) {
      update([](double a, double b, double) { return std::max(a, b); });
    } else if (linkage_ == Linkage::ward) {
      update([=](double a, double b, double w) {
        return ((u + w) * a + (v + w) * b - w * apart) / (u + v + w);
      });
    } else {
      const bool alike = linkage_ == Linkage::weighted || linkage_ == Linkage::median;
      const double p = alike ? 1 : u;
      const double q = alike ? 1 : v;
      const double inward = squared() ? p * q * apart / (p + q) : 0;
      update([=](double a, double b, double) { return (p * a + q * b - inward) / (p + q); });
    }
    weights_[low] += v;
    floors_[high] = kInfinity;
    context.tick(4 * clusters_.size());
  }

 private:
  // Each step down a column misses the cache, so the lines are asked for this many steps early.
  static constexpr std::size_t kAhead = 24;

  bool squared() const {
    return linkage_ == Linkage::centroid || linkage_ == Linkage::median ||
           linkage_ == Linkage::ward;
  }
  double& at(std::size_t low, std::size_t high) { return costs_[pair_place(rows_, low, high)]; }

  template <class Formula>
  void update_costs(Index low, Index high, std::vector<Watch>& cheaper, Formula formula) {
    const auto place_of = [&](Index name) -> std::size_t {
      return std::lower_bound(clusters_.begin(), clusters_.end(), name) - clusters_.begin();
    };
    const std::size_t first = place_of(low);
    const std::size_t second = place_of(high);
    for (std::size_t i = 0; i < first; ++i) {
      if (i + kAhead < first) __builtin_prefetch(&at(clusters_[i + kAhead], low));
      if (i + kAhead < second) __builtin_prefetch(&at(clusters_[i + kAhead], high));
      const Index other = clusters_[i];
      const double cost = formula(at(other, low), at(other, high), weights_[other]);
      at(other, low) = cost;
      Watch& own = watches_[other];
      if (cost <= own.cost && (cost < own.cost || low < own.other)) {
        cheaper.push_back(own = {cost, other, low});
      }
    }
    for (std::size_t i = first + 1; i < second; ++i) {
      if (i + kAhead < second) __builtin_prefetch(&at(clusters_[i + kAhead], high));
      const Index other = clusters_[i];
      at(low, other) = formula(at(low, other), at(other, high), weights_[other]);
    }
    clusters_.erase(clusters_.begin() + second);
    for (std::size_t i = second; i < clusters_.size(); ++i) {
      const Index other = clusters_[i];
      at(low, other) = formula(at(low, other), at(high, other), weights_[other]);
    }
  }

  std::size_t rows_;
  Linkage linkage_;
  Buffer<double> costs_;  // In the layout of a `dist`.
  std::vector<double> weights_;
  std::vector<double> floors_;  // 0 for the name of a cluster, and else infinite.
  std::vector<Index> clusters_;
  std::vector<Watch> watches_;
};

}  // namespace

std::unique_ptr<Linker> matrix_linker(Context& context, const Space& space, Linkage linkage,
                                      Span<const double> weights) {
  return std::make_unique<MatrixLinker>(context, space, linkage, weights);
}

}  // namespace lode
