#pragma once

#include "core/base/random.h"
#include "core/cluster/proclus_steps.h"

namespace lode {

struct SubspaceFit {
  Subspaces subspaces;
  Buffer<Index> labels;
  double cost = 0;
};

// Lowers the cost of a projected clustering without empty clusters, whose centres become
// centroids. It repeats choosing centroids, columns and labels; and it dissolves a cluster that the
// others could best take in, to found a new one among the rows that fit worst. The climb alone
// often leaves two medoids in one cluster and none in another. It ends after `max_failures` new
// clusters in a row that did not help.
void repair_subspaces(Context& context, MatrixView x, std::size_t total_columns,
                      std::size_t max_failures, Random& random, SubspaceFit& fit);

}  // namespace lode
