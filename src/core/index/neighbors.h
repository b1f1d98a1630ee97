#pragma once

// Neighbours of the queries of a space, by rising distance and then row. Where the queries are the
// rows themselves, each leaves out its own row, and only that one.

#include <vector>

#include "core/index/neighbor_search.h"

namespace lode {

struct Neighbor {
  double distance;
  Index row;
  bool operator<(const Neighbor& other) const {
    return distance < other.distance || (distance == other.distance && row < other.row);
  }
};

// Given a query and its neighbours. It is called from several threads, once for each query.
using NeighborSink = std::function<void(Index query, Span<const Neighbor> neighbors)>;

// The `k` nearest rows within `radius` of each query; fewer if there are no more. `k` is positive.
void visit_nearest(Context& context, const NeighborSearch& search, std::size_t k, double radius,
                   const NeighborSink& sink);

// Neighbour j of query i is at `i * k + j`.
struct NearestNeighbors {
  std::size_t k;
  Buffer<Index> rows;
  Buffer<double> distances;
};

// Each query must have `k` rows to choose from.
NearestNeighbors nearest_neighbors(Context& context, const NeighborSearch& search, std::size_t k);

// All rows within `radius` of each query. More than `most` in all are a LimitError, which a sample
// of the queries foresees if they are far more.
std::vector<std::vector<Neighbor>> neighbors_within(Context& context, const NeighborSearch& search,
                                                    double radius, std::size_t most);

}  // namespace lode
