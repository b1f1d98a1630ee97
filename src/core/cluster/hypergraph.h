#pragma once

#include <cstdint>
#include <vector>

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// Edge e joins the vertices `pins[offsets[e]]` to `pins[offsets[e + 1] - 1]`; a vertex that is
// listed twice counts once. A graph is the case of two pins an edge.
struct Hypergraph {
  std::size_t vertices = 0;
  Span<const Index> offsets;
  Span<const Index> pins;
  Span<const double> weights;  // By edge; finite and not negative.
};

struct HypergraphOptions {
  // The most vertices of each part: its target size plus whatever imbalance is allowed. Each is
  // at least 1, and together they hold all vertices. There are no more parts than vertices.
  std::vector<Index> capacities;
  std::size_t starts = 1;
  std::uint64_t seed = 0;
};

struct HypergraphParts {
  std::vector<Index> parts;  // By vertex. No part is empty or above its capacity.
  double cut = 0;            // The weight of the edges that have vertices in several parts.
};

// Seeks the parts with the lightest cut. Among equal cuts it prefers the one that separates the
// fewest pairs within edges, a pair counting weight / (pins - 1): where edges are so large that
// nearly all are cut, that is what tells a good partition from a bad one.
//
// A heuristic. Each start merges similar vertices level by level, grows parts on the coarsest
// level, and refines them on the way back by moves and swaps in the manner of Fiduccia and
// Mattheyses. Memory is linear in the pins, and time nearly so.
HypergraphParts partition_hypergraph(Context& context, const Hypergraph& graph,
                                     const HypergraphOptions& options);

}  // namespace lode
