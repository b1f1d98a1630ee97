#pragma once

#include "core/base/random.h"
#include "core/cluster/kmeans.h"

namespace lode {

// The first centres of one start. Those taken from rows are distinct.
// Traces "seeding": each row's distance and probability at each step, and what was drawn.
Points seed_centers(Context& context, MatrixView x, const KMeansOptions& options, Random& random,
                    Trace* trace);

// For rows that differ, but by so little that their squared distance is zero.
[[noreturn]] void fail_on_indistinct_rows();

}  // namespace lode
