#pragma once

#include <vector>

#include "core/distance/path_list.h"

namespace lode {

struct SessionGraph {
  std::vector<Index> ends;  // Two for each edge, the lower first.
  std::vector<double> weights;
};

// Joins the sessions whose WeightedLcs similarity is positive and at least `threshold`. An index of
// pages finds the pairs that share one; no other is looked at. Throws a LimitError at more than
// `most_edges` edges.
SessionGraph session_graph(Context& context, const PathList& sessions, double threshold,
                           std::size_t most_edges);

}  // namespace lode
