#include "core/cluster/optics.h"

#include <limits>

#include "core/distance/vector_space.h"
#include "core/index/neighbors.h"

namespace lode {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kVisited = -1;  // In place of a reachability; nothing can lower it.

// The reachabilities of a run of unvisited rows, and what is to be known of them.
struct Waiting {
  Neighbor least;
  double greatest;
};

// One step's source: the row just visited.
struct Source {
  Index row;
  double core_distance;
  double eps;
};

// Lowers `reach` by the `distances` from the source.
void lower_reach(const Source& source, const double* distances, std::size_t count, double* reach,
                 Index* predecessor) {
  for (std::size_t i = 0; i < count; ++i) {
    const double offer = std::max(source.core_distance, distances[i]);
    const bool lower = (offer < reach[i]) & (distances[i] <= source.eps);
    reach[i] = lower ? offer : reach[i];
    predecessor[i] = lower ? source.row : predecessor[i];
  }
}

template <class RowOf>
Waiting survey(const double* reach, std::size_t count, RowOf row_of) {
  double least = kInfinity;
  double greatest = kVisited;
  for (std::size_t i = 0; i < count; ++i) {
    greatest = std::max(greatest, reach[i]);
    least = std::min(least, reach[i] < 0 ? kInfinity : reach[i]);
  }
  Index row = INT32_MAX;
  for (std::size_t i = 0; i < count; ++i) {
    if (reach[i] == least) row = std::min(row, row_of(i));
  }
  return {{least, row}, greatest};
}

// The control list as an array. A list has first(), the next row with its reachability, and
// visit(), which removes that row and returns its predecessor.
class ScanList {
 public:
  ScanList(const Space& space, Trace* trace)
      : space_(space),
        trace_(trace),
        reach_(space.size(), kInfinity),
        predecessor_(space.size(), -1),
        distances_(space.size()) {}

  Neighbor first() const {
    return survey(reach_.data(), reach_.size(), [](std::size_t i) { return static_cast<Index>(i); })
        .least;
  }

  Index visit(Context& context, const Source& source) {
    const std::size_t n = space_.size();
    reach_[source.row] = kVisited;
    if (source.core_distance < kInfinity) {
      space_.measure(context, {&source.row, 1}, 0, n, distances_.data(), n);
      lower_reach(source, distances_.data(), n, reach_.data(), predecessor_.data());
    }
    context.tick(2 * n);
    for (std::size_t i = 0; trace_ != nullptr && i < n; ++i) {
      if (reach_[i] == kVisited || reach_[i] == kInfinity) continue;
      trace_->add("control_list", {Trace::position("after", source.row), Trace::position("row", i),
                                   Trace::number("reachability", reach_[i]),
                                   Trace::position("predecessor", predecessor_[i])});
    }
    return predecessor_[source.row];
  }

 private:
  const Space& space_;
  Trace* trace_;
  std::vector<double> reach_;
  std::vector<Index> predecessor_;
  std::vector<double> distances_;
};

// The control list inside the search tree. Each node knows its least reachability, which makes the
// tree the priority queue, and its greatest, which rules out nodes that a visit cannot improve.
class TreeList {
 public:
  TreeList(Context& context, const PointTree& tree, const Norm& norm)
      : tree_(tree),
        nodes_(tree.nodes()),
        norm_(norm),
        level_(context.simd()),
        tiles_(context, tree.point(0), tree.size(), tree.dims()),
        place_(tree.size()),
        reach_(tree.size(), kInfinity),
        predecessor_(tree.size(), -1),
        distances_(tree.leaf_size()) {
    for (std::size_t p = 0; p < tree.size(); ++p) place_[tree.rows()[p]] = static_cast<Index>(p);
    waiting_ = tree.reduce(
        [&](Index p) {
          return Waiting{{kInfinity, tree.rows()[p]}, kInfinity};
        },
        merged);
  }

  Neighbor first() const { return waiting_[0].least; }

  Index visit(Context& context, const Source& source) {
    source_ = source;
    own_ = place_[source.row];
    reach_[own_] = kVisited;
    work_ = 100;
    update(0);
    context.tick(work_);
    return predecessor_[own_];
  }

 private:
  static Waiting merged(const Waiting& a, const Waiting& b) {
    return {std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
  }

  bool can_improve(Index i) const {
    const double greatest = waiting_[i].greatest;
    if (greatest <= source_.core_distance) return false;
    const double* point = tree_.point(own_);
    return norm_.gap_cost(point, point, tree_.lower(i), tree_.upper(i)) <=
           norm_.cost_bound(std::min(greatest, source_.eps));
  }

  // Returns whether the node was entered.
  bool update(Index i) {
    const PointTree::Node& node = nodes_[i];
    if ((own_ < node.first || own_ >= node.last) && !can_improve(i)) return false;
    if (!node.leaf()) {
      const bool left = update(i + 1);
      if (!update(node.right) && !left) return false;
      waiting_[i] = merged(waiting_[i + 1], waiting_[node.right]);
      return true;
    }
    const std::size_t size = node.size();
    tiles_.costs(level_, norm_, tree_.point(own_), 1, node.first, node.last, distances_.data(), 0);
    norm_.to_distances(level_, distances_.data(), size);
    lower_reach(source_, distances_.data(), size, &reach_[node.first], &predecessor_[node.first]);
    const Index* rows = &tree_.rows()[node.first];
    waiting_[i] = survey(&reach_[node.first], size, [=](std::size_t k) { return rows[k]; });
    work_ += size * (tree_.dims() + 10);
    return true;
  }

  const PointTree& tree_;
  Span<const PointTree::Node> nodes_;
  const Norm& norm_;
  Simd level_;
  TiledPoints tiles_;
  Buffer<Index> place_;
  Buffer<double> reach_;  // By place, as is the next.
  Buffer<Index> predecessor_;
  Buffer<Waiting> waiting_;
  Buffer<double> distances_;
  Source source_{};
  Index own_ = 0;
  std::size_t work_ = 0;
};

template <class List>
void order_rows(Context& context, List list, double eps, Optics& result) {
  context.plan(result.order.size());
  for (Index& row : result.order) {
    const Neighbor next = list.first();
    row = next.row;
    result.reachability[row] = next.distance;
    result.predecessor[row] = list.visit(context, {row, result.core_distance[row], eps});
    context.advance(1);
  }
}

}  // namespace

Optics optics(Context& context, const Space& space, double eps, std::size_t min_pts,
              bool sequential, Trace* trace) {
  const std::size_t n = space.size();
  Optics result{Buffer<Index>(n), std::vector<double>(n),
                std::vector<double>(n, min_pts > 1 ? kInfinity : 0), Buffer<Index>(n)};
  const NeighborSearch search(context, space);
  if (min_pts > 1 && min_pts <= n) {
    visit_nearest(context, search, min_pts - 1, eps, [&](Index row, Span<const Neighbor> nearest) {
      if (nearest.size() + 1 == min_pts) result.core_distance[row] = nearest[min_pts - 2].distance;
    });
  }
  if (search.tree() != nullptr && !sequential) {
    order_rows(context, TreeList(context, *search.tree(), space.vectors()->norm()), eps, result);
  } else {
    order_rows(context, ScanList(space, trace), eps, result);
  }
  return result;
}

}  // namespace lode
