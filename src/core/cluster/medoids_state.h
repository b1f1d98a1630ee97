#pragma once

#include <vector>

#include "core/base/buffer.h"
#include "core/distance/space.h"

namespace lode {

// Medoids, which are queries of a space, and each row's distances to the nearest two of them.
// A medoid is known by its *slot*, its place in the list.
struct MedoidState {
  std::vector<Index> medoids;
  Buffer<Index> slots;     // By row: the nearest medoid; before any swap, the first on a tie.
  Buffer<double> nearest;  // By row: the distance to it.
  Buffer<double> second;   // By row: the distance to the next; infinite if there is none.
  double cost = 0;         // The sum of `nearest`.

  MedoidState() = default;
  MedoidState(Context& context, const Space& space, std::vector<Index> chosen);

  // Puts `row` into `slot`. The time is linear in the rows, whatever the number of medoids.
  void swap(Context& context, const Space& space, std::size_t slot, Index row);

  // Writes, for each slot, what the cost would change by if the row with these `distances` to all
  // rows took it.
  void changes(Context& context, const double* distances, Span<double> by_slot) const;

  // What rows `first` to `last - 1` add to that change for one slot; `distances` start at `first`.
  double change(Simd level, std::size_t slot, const double* distances, std::size_t first,
                std::size_t last) const;

  // A change must be below this to count: a smaller gain may be an error of rounding.
  double least_change() const { return -1e-13 * cost; }
};

// The distances from one query to all rows.
void measure_medoid(Context& context, const Space& space, Index query, Buffer<double>& distances);

}  // namespace lode
