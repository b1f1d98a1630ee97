#pragma once

// Agglomerative clustering: start with single rows, and merge the two nearest clusters until one
// is left. Of equally near pairs, the one whose first rows come first merges first; single linkage
// follows the order of a spanning tree's edges instead.

#include "core/base/trace.h"
#include "core/cluster/merges.h"
#include "core/distance/space.h"

namespace lode {

enum class Linkage { single, complete, average, weighted, centroid, median, ward, neighbor, rank };

struct LinkageOptions {
  Linkage linkage = Linkage::average;
  // For each row, the positive number of copies that it stands for; or none.
  Span<const double> weights;
  std::size_t neighbors = 1;  // The B of Linkage::neighbor.
  MergeStop stop;
  // Searches the whole distance matrix for each merge, in cubic time. A trace needs this.
  bool stepwise = false;
};

// Whether linkage() stores a value for each pair of rows.
bool linkage_stores_pairs(const Space& space, const LinkageOptions& options);

// The merges in order. Heights are plain distances; Ward's is the root of twice the rise in the sum
// of squares. The trace has the table "distances".
Merges linkage(Context& context, const Space& space, const LinkageOptions& options, Trace* trace);

// Cuts Ward's hierarchy of weighted points, such as the means of clustering features, into `k`
// clusters, and returns each point's. Memory is linear.
std::vector<Index> ward_clusters(Context& context, MatrixView points, Span<const double> weights,
                                 std::size_t k);

}  // namespace lode
