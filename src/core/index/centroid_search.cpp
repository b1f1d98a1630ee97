// The search of a CentroidTree. It works on squared distances between rounded coordinates, and lets
// through whatever rounding could have moved past the bound.

#include <array>
#include <cstdint>

#include "core/base/infinity.h"
#include "core/index/centroid_tree.h"
#include "core/simd/tile_sweep.h"

namespace lode {

struct CentroidSearch {
  using Query = CentroidTree::Query;
  using Shortlist = CentroidTree::Shortlist;
  using Mask = std::uint32_t;
  template <class T>
  using PerQuery = std::array<T, CentroidTree::kPacket>;

  static constexpr double kLargest = std::numeric_limits<double>::max();
  // Rounding moves a distance from the point q by less than s = |q| / 2^51, and by a share that is
  // far below kMargin. As (d + s)^2 <= d^2 (1 + e) + s^2 (1 + 1 / e), a slack of |q|^2 / 2^91 does.
  static constexpr double kMargin = 1 + 0x1p-10;
  static constexpr double kSlack = 0x1p-91;
  // No part of a split holds more than seven eighths, which bounds the depth.
  static constexpr std::size_t kDeepest = 160;

  // A node that is still to be seen by some queries, and their squared distances to its box.
  struct Visit {
    Index node;
    Mask queries;
    PerQuery<double> gaps;
  };

  struct Square {
    static constexpr std::size_t kLead = 0;
    template <class V>
    LODE_INLINE static void add(V& sum, const V& a, const V& b) {
      sum += (a - b) * (a - b);
    }
  };

  // Keeps, for each query, a lower bound of each row's squared distance, and each lane's least.
  template <class Isa>
  struct Sink {
    using V = simd::Vector<double, Isa>;
    const CentroidSearch& search;
    const CentroidTree::Leaf& leaf;
    std::size_t row;
    PerQuery<std::size_t> queries;
    V least[CentroidTree::kPacket];
    PerQuery<simd::PerRow<double>> bounds;

    LODE_INLINE Sink(const CentroidSearch& owner, const CentroidTree::Leaf& own)
        : search(owner), leaf(own) {}

    LODE_INLINE void take(std::size_t point, std::size_t v, V& sum) {
      const std::size_t q = queries[point];
      const std::size_t at = row + v * simd::kLanes<double, Isa>;
      V spread;
      V apart;
      simd::load(spread, &leaf.spreads[at]);
      simd::load(apart, &leaf.groups[at]);
      apart -= search.groups[q];
      V bound = (sum - search.slacks[q]) / (spread + search.spreads[q]);
      Isa::mark(bound, V{} + kInfinity, apart * apart, V{} + 0.5);
      simd::store(&bounds[point][at], bound);
      Isa::lower(least[point], bound);
    }
  };

  const CentroidTree& tree;
  std::size_t dims;
  double* points;  // The coordinates of the packet, and then room for as many again.
  Span<Query> packet{};
  PerQuery<double> limits{};   // Nothing beyond can be the nearest,
  PerQuery<double> reaches{};  // or enter the shortlist.
  PerQuery<std::array<double, Shortlist::kSize>> listed{};
  PerQuery<double> spreads{};
  PerQuery<double> slacks{};
  PerQuery<double> groups{};
  PerQuery<Index> homes{};  // The leaf that holds the query itself.
  std::size_t work = 0;

  void start(Span<Query> queries) {
    packet = queries;
    for (std::size_t q = 0; q < packet.size(); ++q) {
      const Index from = packet[q].from;
      const Index place = tree.place(from);
      double length = 0;
      for (std::size_t j = 0; j < dims; ++j) {
        const double value = points[q * dims + j] = tree.centroids_.coordinate(from, j);
        length += value * value;
      }
      slacks[q] = length * kSlack + 0x1p-1000;
      spreads[q] = tree.centroids_.spread(from);
      homes[q] = place < 0 ? CentroidTree::kNone : place / static_cast<Index>(simd::kTileRows);
      groups[q] = place < 0 ? from : tree.leaves_[homes[q]].groups[place % simd::kTileRows];
      if (packet[q].shortlist != nullptr) {
        packet[q].shortlist->members.fill(CentroidTree::kNone);
        listed[q].fill(kLargest);
      }
      set_limit(q);
    }
  }

  void finish() {
    for (std::size_t q = 0; q < packet.size(); ++q) {
      if (packet[q].shortlist == nullptr) continue;
      packet[q].shortlist->floor = std::sqrt(std::max(0.0, listed[q].back()) / kMargin);
    }
  }

  void set_limit(std::size_t q) {
    limits[q] = std::min(kLargest, packet[q].distance * packet[q].distance * kMargin);
    reaches[q] = std::max(limits[q], packet[q].shortlist == nullptr ? 0 : listed[q].back());
  }

  void enlist(std::size_t q, const CentroidTree::Leaf& leaf, const simd::PerRow<double>& bounds) {
    auto& members = packet[q].shortlist->members;
    for (std::size_t row = 0; row < leaf.rows; ++row) {
      std::size_t place = Shortlist::kSize - 1;
      if (bounds[row] >= listed[q][place]) continue;
      for (; place > 0 && bounds[row] < listed[q][place - 1]; --place) {
        listed[q][place] = listed[q][place - 1];
        members[place] = members[place - 1];
      }
      listed[q][place] = bounds[row];
      members[place] = leaf.members[row];
    }
    set_limit(q);
  }

  void consider(std::size_t q, Index member) {
    Query& query = packet[q];
    const double distance = tree.centroids_.between(query.from, member);
    work += dims;
    if (distance > query.distance) return;
    if (distance == query.distance && query.nearest >= 0 && query.nearest < member) return;
    query.nearest = member;
    query.distance = distance;
    set_limit(q);
  }

  template <class Isa>
  LODE_INLINE void scan(Index leaf, Mask queries) {
    Sink<Isa> sink(*this, tree.leaves_[leaf]);
    const std::size_t rows = sink.leaf.rows;
    double* chosen = points + packet.size() * dims;
    std::size_t count = 0;
    for (; queries != 0; queries &= queries - 1) {
      const std::size_t q = sink.queries[count] = __builtin_ctz(queries);
      Isa::fill(sink.least[count], kInfinity);
      std::copy_n(points + q * dims, dims, chosen + dims * count++);
    }
    const simd::TileView<double> tile{&tree.tiles_[leaf * dims], dims, rows};
    for (sink.row = 0; sink.row < rows; sink.row += simd::kSweepRows<double, Isa>) {
      simd::sweep<Isa, Square>(tile, sink.row, chosen, count, sink);
    }
    work += count * rows * dims / 4;

    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t q = sink.queries[i];
      const double least = simd::least(sink.least[i]);
      if (least > reaches[q]) continue;
      if (packet[q].shortlist != nullptr) enlist(q, sink.leaf, sink.bounds[i]);
      // Only rows that may be as near as the leaf's best need the exact distance.
      const double best = (least + 3 * slacks[q] / spreads[q]) * kMargin * kMargin;
      const double cap = std::min(limits[q], std::max(best, least));
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        if (sink.least[i][lane] > cap) continue;
        for (std::size_t row = lane; row < rows; row += kLanes) {
          if (sink.bounds[i][row] <= cap) consider(q, sink.leaf.members[row]);
        }
      }
    }
  }

  template <class Isa>
  LODE_INLINE double gap(std::size_t q, Index node) const {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    const double* point = points + q * dims;
    const double* lower = tree.box(node);
    const double* upper = lower + dims;
    double total = 0;
    std::size_t j = 0;
    if (dims >= kLanes) {
      V sums{};
      for (; j + kLanes <= dims; j += kLanes) {
        V value;
        V inside;
        V top;
        simd::load(value, point + j);
        simd::load(inside, lower + j);
        simd::load(top, upper + j);
        Isa::lower(top, value);
        Isa::raise(inside, top);
        Square::add(sums, value, inside);
      }
      double halves[2] = {};
      LODE_UNROLL for (std::size_t lane = 0; lane < kLanes; ++lane) halves[lane % 2] += sums[lane];
      total = halves[0] + halves[1];
    }
    for (; j < dims; ++j) {
      const double value = point[j];
      const double top = upper[j] < value ? upper[j] : value;
      Square::add(total, value, lower[j] > top ? lower[j] : top);
    }
    return total;
  }

  // Returns the sum of the gaps, by which the nearer of two nodes is seen first.
  template <class Isa>
  LODE_INLINE double prepare(Visit& visit, Index node, Mask queries) const {
    const CentroidTree::Node& about = tree.nodes_[node];
    visit.node = node;
    visit.queries = 0;
    double total = 0;
    for (; queries != 0; queries &= queries - 1) {
      const std::size_t q = __builtin_ctz(queries);
      if (about.group == groups[q] || (about.leaf >= 0 && about.leaf == homes[q])) continue;
      total += visit.gaps[q] = gap<Isa>(q, node);
      visit.queries |= Mask{1} << q;
    }
    return total;
  }

  Mask within_reach(const Visit& visit) const {
    const double spread = tree.nodes_[visit.node].spread;
    Mask reached = 0;
    for (Mask queries = visit.queries; queries != 0; queries &= queries - 1) {
      const std::size_t q = __builtin_ctz(queries);
      reached |= Mask{visit.gaps[q] - slacks[q] <= reaches[q] * (spreads[q] + spread)} << q;
    }
    return reached;
  }

  template <class Isa>
  LODE_INLINE static void run(CentroidSearch& self) {
    const CentroidTree& tree = self.tree;
    const std::size_t count = self.packet.size();
    const Mask all = (Mask{1} << count) - 1;
    std::array<Visit, kDeepest> visits;
    std::array<Visit*, kDeepest> stack;
    for (std::size_t i = 0; i < kDeepest; ++i) stack[i] = &visits[i];
    std::size_t depth = 0;
    self.prepare<Isa>(*stack[depth++], 0, all);
    // On top come the queries' own leaves, which give tight bounds at once.
    for (std::size_t q = 0; q < count; ++q) {
      if (self.homes[q] < 0) continue;
      if (q == 0 || self.homes[q] != self.homes[q - 1]) {
        stack[depth]->node = tree.leaves_[self.homes[q]].node;
        stack[depth++]->queries = 0;
      }
      if (tree.nodes_[stack[depth - 1]->node].group == self.groups[q]) continue;
      stack[depth - 1]->queries |= Mask{1} << q;
      stack[depth - 1]->gaps[q] = 0;
    }
    for (std::size_t extra = tree.built_nodes_; depth > 0 || extra < tree.nodes_.size();) {
      if (depth == 0) self.prepare<Isa>(*stack[depth++], static_cast<Index>(extra++), all);
      const Mask queries = self.within_reach(*stack[--depth]);
      if (queries == 0) continue;
      const CentroidTree::Node& node = tree.nodes_[stack[depth]->node];
      if (node.leaf >= 0) {
        self.scan<Isa>(node.leaf, queries);
        continue;
      }
      const double first = self.prepare<Isa>(*stack[depth], node.children, queries);
      const double second = self.prepare<Isa>(*stack[depth + 1], node.children + 1, queries);
      if (first < second) std::swap(stack[depth], stack[depth + 1]);
      depth += 2;
    }
  }
};

void CentroidTree::search(Context& context, Span<Query> queries) const {
  Buffer<double> points(2 * std::min(kPacket, queries.size()) * dims_);
  CentroidSearch search{*this, dims_, points.data()};
  for (std::size_t first = 0; first < queries.size(); first += kPacket) {
    search.start(queries.part(first, std::min(kPacket, queries.size() - first)));
    simd::dispatch<CentroidSearch>(context.simd(), search);
    search.finish();
    context.tick(100 + search.work);
    search.work = 0;
  }
}

}  // namespace lode
