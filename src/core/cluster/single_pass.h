#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/index/centroids.h"

namespace lode {

// Takes the rows in order. Each joins the nearest of the `clusters` if that lies within the
// threshold, and moves its mean; otherwise it opens a new one. Returns each row's cluster.
std::vector<Index> single_pass(Context& context, Centroids& clusters, MatrixView x,
                               double threshold);

// The cluster that each row would join, or -1 where it would open one. The clusters stay unchanged.
std::vector<Index> single_pass_predict(Context& context, Centroids& clusters, MatrixView x,
                                       double threshold);

}  // namespace lode
