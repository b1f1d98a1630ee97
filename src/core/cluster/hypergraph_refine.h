#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "core/cluster/hypergraph_level.h"

namespace lode {

// How good a partition is, or what a move adds to that. More is better, and `uncut` comes first.
struct CutGain {
  std::int64_t uncut = 0;  // The weight of the edges within one part.
  double ties = 0;         // The worth of the pairs of pins within one part.

  bool operator<(const CutGain& other) const {
    return std::tie(uncut, ties) < std::tie(other.uncut, other.ties);
  }
  void operator+=(const CutGain& other) {
    uncut += other.uncut;
    ties += other.ties;
  }
};

// Improves `parts`, of which none may be empty, and returns how good they are then. Parts end
// within their capacities, plus the size of the largest vertex less one. With `ties_first`, a
// search that ignores the cut comes first; it does not stall where all moves leave the cut equal.
CutGain refine_parts(Context& context, const HypergraphLevel& level, Span<const Index> capacities,
                     bool ties_first, std::vector<Index>& parts);

}  // namespace lode
