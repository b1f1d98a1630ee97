#pragma once

// Distances between vectors. A metric's *cost* is its sum over the coordinates: the squared
// distance for Euclidean, the distance itself for Manhattan. Costs are summed in column order and
// never fused, so they are identical on every instruction set.

#include <cmath>
#include <cstddef>

#include "core/base/context.h"
#include "core/simd/tile.h"

namespace lode {

enum class Metric { euclidean, manhattan };

inline double cost_to_distance(Metric metric, double cost) {
  return metric == Metric::euclidean ? std::sqrt(cost) : cost;
}

double distance_between(Metric metric, const double* a, const double* b, std::size_t dims);

// Writes the cost of rows `first` to `last - 1` to `points[labels[row]]` into `costs[row - first]`.
void costs_to_own(Metric metric, MatrixView x, std::size_t first, std::size_t last,
                  const Points& points, const Index* labels, double* costs);

// The rest compare a tile with `count` row-major points.

// `costs[p][i]` is the cost of row i to point p.
void tile_costs(Simd level, Metric metric, const simd::Tile<double>& tile, const double* points,
                std::size_t count, simd::PerRow<double>* costs);

// Adds each row's distances to all points, in order, to `row_sums`; and each point's distances to
// all rows to `point_sums`, in an order that is the same on every instruction set.
void add_tile_distances(Simd level, Metric metric, const simd::Tile<double>& tile,
                        const double* points, std::size_t count, simd::PerRow<double>& row_sums,
                        double* point_sums);

// The nearest point of each row; the first on a tie.
void tile_nearest(Simd level, Metric metric, const simd::Tile<double>& tile, const double* points,
                  std::size_t count, simd::PerRow<Index>& nearest);

}  // namespace lode
