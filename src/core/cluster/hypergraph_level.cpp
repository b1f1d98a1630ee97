#include "core/base/unfused.h"

#include "core/cluster/hypergraph_level.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <unordered_map>

namespace lode {
namespace {

using Pin = HypergraphLevel::Pin;
constexpr Index kUnset = -1;

// Rates the neighbours of one vertex by the ties that it shares with them. Small edges are walked.
// Large edges only suggest a few neighbours, whose share in all of them is then looked up.
class Rater {
 public:
  explicit Rater(const HypergraphLevel& level)
      : level_(level), ratings_(level.vertices(), -1.0), shares_(level.edges()) {}

  // Calls `take(neighbor, rating)` for the neighbours that are `wanted(neighbor)`.
  template <class Wanted, class Take>
  void rate(Context& context, Index vertex, Random& random, Wanted wanted, Take take) {
    const Span<const Pin> edges = level_.edges_of(vertex);
    std::size_t large = 0;
    for (; large < edges.size() && level_.large(edges[large].id); ++large) {
      shares_[edges[large].id] = level_.tie(edges[large].id) * edges[large].count;
    }
    for (const Pin& edge : edges.part(large, edges.size() - large)) {
      const double share = level_.tie(edge.id) * edge.count;
      for (const Pin& pin : level_.pins(edge.id)) add(pin.id, share * pin.count);
    }
    for (std::size_t draw = 0; large > 0 && draw < kDraws; ++draw) {
      const Span<const Pin> pins = level_.pins(edges[random.below(large)].id);
      add(pins[random.below(pins.size())].id, 0);
    }
    for (const Index other : rated_) {
      if (other != vertex && wanted(other)) {
        take(other, ratings_[other] + (large > 0 ? in_large_edges(other) : 0));
      }
      ratings_[other] = -1;
    }
    context.tick((rated_.size() + edges.size()) * (large + 4));
    rated_.clear();
    for (const Pin& edge : edges.part(0, large)) shares_[edge.id] = 0;
  }

 private:
  static constexpr std::size_t kDraws = 12;

  void add(Index other, double rating) {
    if (ratings_[other] < 0) {
      ratings_[other] = 0;
      rated_.push_back(other);
    }
    ratings_[other] += rating;
  }

  double in_large_edges(Index other) const {
    double rating = 0;
    for (const Pin& edge : level_.edges_of(other)) {
      if (!level_.large(edge.id)) break;
      rating += shares_[edge.id] * edge.count;
    }
    return rating;
  }

  const HypergraphLevel& level_;
  std::vector<double> ratings_;  // By vertex; negative unless it is in `rated_`.
  std::vector<Index> rated_;
  std::vector<double> shares_;  // By edge.
};

// An edge of two pins, in a list of those with the same lower vertex.
struct PairEdge {
  Index upper;
  Index next;
  std::int64_t weight;
  double tie;
};

}  // namespace

std::vector<Index> shuffled_vertices(std::size_t count, Random& random) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = count; i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
  return order;
}

HypergraphLevel::HypergraphLevel(Context& context, const Hypergraph& graph)
    : sizes_(graph.vertices, 1) {
  double heaviest = 0;
  for (const double weight : graph.weights) heaviest = std::max(heaviest, weight);
  int exponent = 0;
  std::frexp(heaviest, &exponent);

  std::vector<Index> seen_in(graph.vertices, kUnset);
  pins_.reserve(graph.pins.size());
  for (std::size_t e = 0; e < graph.weights.size(); ++e) {
    if (graph.weights[e] == 0) continue;
    for (Index p = graph.offsets[e]; p < graph.offsets[e + 1]; ++p) {
      const Index vertex = graph.pins[p];
      if (std::exchange(seen_in[vertex], e) != static_cast<Index>(e)) pins_.push_back({vertex, 1});
    }
    const std::size_t count = pins_.size() - edge_offsets_.back();
    context.tick(4 * count);
    if (count < 2) {
      pins_.resize(edge_offsets_.back());
      continue;
    }
    const double weight = std::ceil(std::ldexp(graph.weights[e], 31 - exponent));
    close_edge(static_cast<std::int64_t>(weight), weight / static_cast<double>(count - 1));
  }
  list_incidences(context);
}

HypergraphLevel::HypergraphLevel(Context& context, const HypergraphLevel& fine,
                                 Span<const Index> groups)
    : sizes_(*std::max_element(groups.begin(), groups.end()) + 1) {
  for (std::size_t v = 0; v < groups.size(); ++v) sizes_[groups[v]] += fine.size(v);

  std::vector<Index> counts(vertices());
  std::vector<Index> first_link(vertices(), kUnset);
  std::vector<PairEdge> links;
  for (std::size_t e = 0; e < fine.edges(); ++e) {
    const std::size_t start = pins_.size();
    for (const Pin& pin : fine.pins(e)) {
      if (counts[groups[pin.id]] == 0) pins_.push_back({groups[pin.id], 0});
      counts[groups[pin.id]] += pin.count;
    }
    const Span<Pin> merged(pins_.data() + start, pins_.size() - start);
    for (Pin& pin : merged) pin.count = std::exchange(counts[pin.id], 0);
    context.tick(4 * fine.pins(e).size());
    if (merged.size() > 2) {
      close_edge(fine.weight(e), fine.tie(e));
      continue;
    }
    if (merged.size() == 2) {
      const auto [lower, upper] = std::minmax(merged[0].id, merged[1].id);
      links.push_back({upper, std::exchange(first_link[lower], links.size()), fine.weight(e),
                       fine.tie(e) * merged[0].count * merged[1].count});
    }
    pins_.resize(start);
  }

  // Edges between the same two vertices become one, which is what makes a graph shrink.
  std::vector<Index> edge_to(vertices(), kUnset);
  for (std::size_t lower = 0; lower < vertices(); ++lower) {
    const auto first_edge = static_cast<Index>(edges());
    for (Index l = first_link[lower]; l != kUnset; l = links[l].next) {
      Index& edge = edge_to[links[l].upper];
      if (edge < first_edge) {
        edge = static_cast<Index>(edges());
        pins_.push_back({static_cast<Index>(lower), 1});
        pins_.push_back({links[l].upper, 1});
        close_edge(0, 0);
      }
      weights_[edge] += links[l].weight;
      ties_[edge] += links[l].tie;
      context.tick(10);
    }
  }
  list_incidences(context);
}

void HypergraphLevel::close_edge(std::int64_t weight, double tie) {
  edge_offsets_.push_back(pins_.size());
  weights_.push_back(weight);
  ties_.push_back(tie);
}

void HypergraphLevel::list_incidences(Context& context) {
  vertex_offsets_.assign(vertices() + 1, 0);
  for (const Pin& pin : pins_) ++vertex_offsets_[pin.id + 1];
  std::partial_sum(vertex_offsets_.begin(), vertex_offsets_.end(), vertex_offsets_.begin());
  std::vector<std::size_t> next = vertex_offsets_;
  incidences_.resize(pins_.size());
  for (const bool large_ones : {true, false}) {
    for (std::size_t e = 0; e < edges(); ++e) {
      if (large(e) != large_ones) continue;
      for (const Pin& pin : pins(e))
        incidences_[next[pin.id]++] = {static_cast<Index>(e), pin.count};
      context.tick(4 * pins(e).size());
    }
  }
}

std::vector<Index> HypergraphLevel::group_twins(Context& context, Index most) const {
  std::vector<Index> groups(vertices());
  std::vector<Index> loads;
  // Vertices whose hashes collide are merged too, which can only cost some quality.
  std::unordered_map<std::uint64_t, Index> open;
  for (std::size_t v = 0; v < vertices(); ++v) {
    std::uint64_t hash = 0;
    for (const Pin& edge : edges_of(v)) hash = hash_step(hash, edge.id);
    Index& group = open.try_emplace(scramble(hash), kUnset).first->second;
    if (group == kUnset || loads[group] + size(v) > most) {
      group = static_cast<Index>(loads.size());
      loads.push_back(0);
    }
    loads[group] += size(v);
    groups[v] = group;
    context.tick(50 + edges_of(v).size());
  }
  return groups;
}

std::vector<Index> HypergraphLevel::group_neighbors(Context& context, Index most,
                                                    Random& random) const {
  std::vector<Index> leaders(vertices(), kUnset);
  std::vector<Index> loads = sizes_;  // Of a group, at its leader.
  const auto leader_of = [&](Index v) { return leaders[v] == kUnset ? v : leaders[v]; };
  Rater rater(*this);
  Index loner = kUnset;  // Vertices without any edge are grouped with each other.
  for (const Index vertex : shuffled_vertices(vertices(), random)) {
    if (leaders[vertex] != kUnset) continue;
    const auto fits = [&](Index other) { return loads[leader_of(other)] + size(vertex) <= most; };
    Index best = vertex;
    double best_rating = 0;
    rater.rate(context, vertex, random, fits, [&](Index other, double rating) {
      // Per original vertex, and less for a neighbour in a group, so that groups grow evenly.
      rating /= size(other) + loads[leader_of(other)];
      if (rating > best_rating) std::tie(best, best_rating) = std::pair(leader_of(other), rating);
    });
    if (edges_of(vertex).empty()) best = loner = loner != kUnset && fits(loner) ? loner : vertex;
    if (best == vertex) continue;
    leaders[vertex] = leaders[best] = best;
    loads[best] += size(vertex);
  }

  std::vector<Index> numbers(vertices(), kUnset);
  std::vector<Index> groups(vertices());
  Index count = 0;
  for (std::size_t v = 0; v < vertices(); ++v) {
    Index& number = numbers[leader_of(v)];
    if (number == kUnset) number = count++;
    groups[v] = number;
  }
  return groups;
}

}  // namespace lode
