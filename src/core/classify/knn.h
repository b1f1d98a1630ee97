#pragma once

#include "core/classify/features.h"
#include "core/index/neighbor_search.h"

namespace lode {

struct VoteOptions {
  std::size_t k;
  bool by_distance;  // A vote counts 1 / distance, and rows at distance 0 decide alone.
};

// Lets the `k` nearest rows of each query vote, together with all rows that are as near as the last
// of them, up to rounding. `training` has their classes and weights, all positive. Of classes with
// equally many votes, the one with the nearest row wins, and then the first.
//
// Writes each query's class, from 1, or the shares of the votes as a column-major matrix; the other
// span is empty.
void vote_nearest(Context& context, const NeighborSearch& search, const LabelledTable& training,
                  const VoteOptions& options, Span<Index> classes, Span<double> shares);

}  // namespace lode
