#pragma once

#include "core/base/trace.h"
#include "core/cluster/merges.h"
#include "core/distance/space.h"

namespace lode {

// Divisive analysis (Kaufman and Rousseeuw 1990). The cluster of greatest diameter is split: its
// row with the greatest mean distance starts a splinter group, and then the one row that is most
// nearer, on average, to that group than to the rest follows, for as long as there is one. Ties go
// to the first cluster or row.
//
// Returns the splits in reverse, as merges whose height is the diameter. It stores all distances,
// unless they are given. Sums are updated, not recomputed, so time is about quadratic. The trace
// has the table "moves".
Merges diana(Context& context, const Space& space, Trace* trace);

}  // namespace lode
