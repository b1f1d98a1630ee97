#pragma once

// The *rank* of a pair is the lesser of the places, from 1, that each of its rows has among the
// neighbours of the other. Equally near neighbours are placed by row.

#include "core/base/buffer.h"
#include "core/cluster/merges.h"
#include "core/distance/space.h"

namespace lode {

// The ranks of all pairs, in the layout of a `dist`.
Buffer<double> mutual_ranks(Context& context, const Space& space);

// The edges of the ranks' minimum spanning tree, up to rank `most`, which is below the row count.
// Memory is linear.
Merges rank_forest(Context& context, const Space& space, std::size_t most);

}  // namespace lode
