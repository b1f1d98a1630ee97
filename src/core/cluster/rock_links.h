#pragma once

#include <cstdint>

#include "core/cluster/rock.h"

namespace lode::linking {

// A cluster and the links to it, in one word. No count can overflow within the limits.
using Link = std::uint64_t;
constexpr int kClusterBits = 21;
static_assert(2 * kMostRockRows <= 1U << kClusterBits);

inline Link make_link(std::size_t cluster, std::uint64_t count) {
  return count << kClusterBits | cluster;
}
inline Index cluster_of(Link link) { return static_cast<Index>(link & ((1U << kClusterBits) - 1)); }
inline std::uint64_t count_of(Link link) { return link >> kClusterBits; }

// A cluster of n rows is expected to give each about n to this power neighbours.
inline double link_exponent(double theta) { return (1 - theta) / (1 + theta); }

// Each row's links, by rising row. `degrees` gets the numbers of neighbours.
std::vector<std::vector<Link>> find_links(Context& context, const Space& space,
                                          const RockOptions& options, Buffer<Index>& degrees);

}  // namespace lode::linking
