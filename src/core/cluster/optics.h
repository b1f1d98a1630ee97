#pragma once

// OPTICS (Ankerst, Breunig, Kriegel and Sander 1999). The next row is the one of least
// reachability, the lowest on a tie; so it is the lowest unvisited row if none is reachable.

#include <vector>

#include "core/base/buffer.h"
#include "core/base/trace.h"
#include "core/distance/space.h"

namespace lode {

// All but `order` are by row. What is undefined is infinite, or -1.
struct Optics {
  Buffer<Index> order;
  std::vector<double> reachability;
  std::vector<double> core_distance;  // To the `min_pts`-th nearest row, itself included.
  Buffer<Index> predecessor;          // The first row that gave it its reachability.
};

// Memory is linear in the rows. `sequential` scans all rows at each step, as a trace needs.
Optics optics(Context& context, const Space& space, double eps, std::size_t min_pts,
              bool sequential, Trace* trace);

// Places `first` to `last` of the order.
struct Valley {
  Index first;
  Index last;
};

// The paper's clusters by steepness `xi`, with the predecessor correction of Schubert and Gertz
// (2018). `reachability` and `predecessor` are by place, and the latter holds places. Valleys come
// by their last up area, and inner ones before those around them.
std::vector<Valley> steep_valleys(Context& context, Span<const double> reachability,
                                  Span<const Index> predecessor, double xi, std::size_t min_pts,
                                  std::size_t min_size);

}  // namespace lode
