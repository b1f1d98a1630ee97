#pragma once

#include "core/web/weighted_rows.h"

namespace lode {

struct MatrixClusters {
  std::vector<Index> order;   // The vertices, component by component.
  std::vector<Index> labels;  // By vertex: the place in `order` where its cluster starts.
};

// Matrix clustering, after Xiao, Zhang, Jia and Li (2001), of a symmetric graph with its diagonal.
// Each component is ordered by bond energy: vertices are inserted one by one where the dot products
// of neighbouring columns gain most. The order is then cut into U and V, again and again, where
// S_UU * S_VV - S_UV^2 is largest, while that is positive. Ties go to the left.
//
// Time is the sum of the squared degrees and the squared component sizes; memory is linear.
MatrixClusters cluster_matrix(Context& context, const WeightedRowsView& graph);

}  // namespace lode
