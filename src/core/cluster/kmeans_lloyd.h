#pragma once

#include "core/cluster/kmeans.h"
#include "core/distance/screen.h"

namespace lode {

// Lloyd's rounds from the given centres: assign every row to its nearest centre, then move every
// centre to the middle of its rows. A cluster left empty takes the row that is farthest from its
// own centre.
//
// Traces "distances", "labels", "centers", "refills" and "rounds".
KMeansResult lloyd(Context& context, const Screen& screen, Points centers,
                   const KMeansOptions& options, Trace* trace);

// The summed cost of each cluster's rows to its centre.
std::vector<double> cluster_costs(Context& context, const Screen& screen, const Points& centers,
                                  Span<const Index> labels);

}  // namespace lode
