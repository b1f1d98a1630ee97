#pragma once

// DBSCAN (Ester, Kriegel, Sander and Xu 1996). A row is a core row if at least `min_pts` rows,
// itself included, lie within `eps`. Core rows within `eps` of each other share a cluster. Clusters
// are numbered from 1 in the order of their first core row; a border row takes the lowest number
// within `eps`, and noise is 0. That is what the sequential algorithm gives, run in row order.

#include "core/base/trace.h"
#include "core/index/neighbor_search.h"

namespace lode {

struct Dbscan {
  Buffer<Index> labels;
  Buffer<Index> core;  // 1 or 0.
};

// Memory is linear in the rows for any `eps`.
Dbscan dbscan(Context& context, const Space& space, double eps, std::size_t min_pts);

// The lecture's algorithm: one neighbourhood after another, each by a scan.
Dbscan sequential_dbscan(Context& context, const Space& space, double eps, std::size_t min_pts,
                         Trace* trace);

constexpr Index kNoCore = INT32_MAX;

// Gives each query that is `wanted` (all if empty) the lowest of the `core_labels` within `eps`, or
// 0. Rows that are not core rows have kNoCore there.
void label_by_cores(Context& context, const NeighborSearch& search, double eps,
                    Span<const Index> core_labels, const std::function<bool(Index)>& wanted,
                    Span<Index> labels);

}  // namespace lode
