#include "core/base/unfused.h"

#include "core/cluster/birch_node.h"

#include <utility>

#include "core/base/infinity.h"
#include "core/simd/isa.h"

namespace lode {
namespace {}  // namespace

struct CfNode::Search {
  template <class Isa>
  struct Best {
    simd::Vector<double, Isa> cost, slot, next;
  };

  template <class Isa, std::size_t Groups>
  LODE_INLINE static void scan(const Group* groups, std::size_t dims, const double* point,
                               double* costs, Best<Isa>& best) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kStep = simd::kLanes<double, Isa>;
    constexpr std::size_t kVectors = Groups * kGroup / kStep;
    V sums[kVectors] = {};
    for (std::size_t j = 0; j < dims; ++j) {
      V coordinate;
      Isa::fill(coordinate, point[j]);
      LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        V difference;
        simd::load(difference, &groups[v * kStep / kGroup * dims + j].values[v * kStep % kGroup]);
        difference = coordinate - difference;
        sums[v] += difference * difference;
      }
    }
    LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
      simd::store(costs + v * kStep, sums[v]);
      Isa::mark(best.slot, best.next, sums[v], best.cost);
      Isa::lower(best.cost, sums[v]);
      best.next += static_cast<double>(kStep);
    }
  }

  template <class Isa>
  LODE_INLINE static Nearest run(const CfNode& node, const double* point, double* costs) {
    using V = simd::Vector<double, Isa>;
    static constexpr std::array<double, kGroup> kSlots{0, 1, 2, 3, 4, 5, 6, 7};
    const V infinite = V{} + kInfinity;
    Best<Isa> best{infinite, V{}, V{}};
    simd::load(best.next, kSlots.data());
    const Group* groups = node.centroids_.data();
    std::size_t slot = 0;
    for (; slot + kGroup < node.size(); slot += 2 * kGroup, groups += 2 * node.dims_) {
      scan<Isa, 2>(groups, node.dims_, point, costs + slot, best);
    }
    if (slot < node.size()) scan<Isa, 1>(groups, node.dims_, point, costs + slot, best);

    const double cost = simd::least(best.cost);
    Isa::mark(best.slot, infinite, V{} + cost, best.cost);
    return {static_cast<std::size_t>(static_cast<Index>(simd::least(best.slot))), cost};
  }
};

void CfNode::append(Index entry, const double* centroid) {
  if (size() % kGroup == 0) {
    Group unused{};
    unused.values.fill(kInfinity);
    centroids_.resize(centroids_.size() + dims_, unused);
  }
  move(size(), centroid);
  entries_.push_back(entry);
}

std::vector<Index> CfNode::release() {
  centroids_ = std::vector<Group>();
  return std::exchange(entries_, {});
}

CfNode::Nearest CfNode::nearest(Simd level, const double* point, std::vector<double>& costs) const {
  if (costs.size() < size() + kGroup) costs.resize(size() + kGroup);
  return simd::dispatch<Search>(level, *this, point, costs.data());
}

}  // namespace lode
