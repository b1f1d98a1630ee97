#pragma once

#include <cstdint>
#include <vector>

#include "core/base/random.h"
#include "core/cluster/hypergraph.h"

namespace lode {

// A hypergraph whose vertices stand for groups of the original ones. Edges that lie within one
// group are gone, so each has at least two pins.
class HypergraphLevel {
 public:
  // An edge's vertex or a vertex's edge, and how many original pins that stands for.
  struct Pin {
    Index id;
    Index count;
  };

  // Edges with more pins are sampled, not walked, in the search for a vertex's neighbours.
  static constexpr std::size_t kSmallEdge = 24;

  HypergraphLevel(Context& context, const Hypergraph& graph);
  // `groups` gives each vertex of `fine` its new number, from 0 and without gaps.
  HypergraphLevel(Context& context, const HypergraphLevel& fine, Span<const Index> groups);

  std::size_t vertices() const { return sizes_.size(); }
  std::size_t edges() const { return weights_.size(); }
  std::size_t pin_count() const { return pins_.size(); }
  std::size_t first_pin(std::size_t edge) const { return edge_offsets_[edge]; }

  Index size(std::size_t vertex) const { return sizes_[vertex]; }
  // Whole numbers, so that equal cuts are exactly equal.
  std::int64_t weight(std::size_t edge) const { return weights_[edge]; }
  // What one pair of original pins is worth.
  double tie(std::size_t edge) const { return ties_[edge]; }

  Span<const Pin> pins(std::size_t edge) const {
    return {pins_.data() + edge_offsets_[edge], edge_offsets_[edge + 1] - edge_offsets_[edge]};
  }
  // The large edges come first.
  Span<const Pin> edges_of(std::size_t vertex) const {
    return {incidences_.data() + vertex_offsets_[vertex],
            vertex_offsets_[vertex + 1] - vertex_offsets_[vertex]};
  }
  bool large(std::size_t edge) const { return pins(edge).size() > kSmallEdge; }

  // Two ways to choose the groups of the next level; none gets more than `most` original vertices.
  // Vertices that lie in the same edges:
  std::vector<Index> group_twins(Context& context, Index most) const;
  // Each vertex with the neighbour that it is tied to most closely:
  std::vector<Index> group_neighbors(Context& context, Index most, Random& random) const;

 private:
  void close_edge(std::int64_t weight, double tie);
  void list_incidences(Context& context);

  std::vector<Index> sizes_;
  std::vector<std::int64_t> weights_;
  std::vector<double> ties_;
  std::vector<std::size_t> edge_offsets_{0};
  std::vector<Pin> pins_;
  std::vector<std::size_t> vertex_offsets_;
  std::vector<Pin> incidences_;
};

// The numbers from 0 to `count - 1` in random order.
std::vector<Index> shuffled_vertices(std::size_t count, Random& random);

}  // namespace lode
