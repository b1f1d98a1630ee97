#include "core/cluster/optics.h"

#include <queue>

#include "core/base/infinity.h"
#include "core/distance/vector_space.h"
#include "core/index/neighbors.h"

namespace lode {
namespace {

constexpr double kVisited = -1;  // In place of a reachability; nothing can lower it.

// What is to be known of the reachabilities of some unvisited rows.
struct Waiting {
  Neighbor least;
  double greatest;
};

// A row that has been visited, as the source of reachabilities.
struct Source {
  Index step;
  Index row;
  double core_distance;
};

// Lowers `reach` by the `distances` from the source, and notes its step. On a tie the earlier step
// stands. Returns whether a reachability fell.
bool lower_reach(const Source& source, double eps, const double* distances, std::size_t count,
                 double* reach, Index* steps) {
  bool fell = false;
  for (std::size_t i = 0; i < count; ++i) {
    const double offer = std::max(source.core_distance, distances[i]);
    if (offer > std::min(reach[i], eps)) continue;
    if (offer < reach[i] || source.step < steps[i]) steps[i] = source.step;
    fell = fell || offer < reach[i];
    reach[i] = offer;
  }
  return fell;
}

template <class RowOf>
Waiting survey(const double* reach, std::size_t count, RowOf row_of) {
  double least = kInfinity;
  double greatest = kVisited;
  for (std::size_t i = 0; i < count; ++i) {
    const double choices[] = {reach[i], kInfinity};  // A branch here would be unpredictable.
    greatest = std::max(greatest, reach[i]);
    least = std::min(least, choices[reach[i] < 0 ? 1 : 0]);
  }
  Index row = INT32_MAX;
  for (std::size_t i = 0; i < count; ++i) {
    row = std::min(row, row_of(i) | (reach[i] == least ? 0 : INT32_MAX));
  }
  return {{least, row}, greatest};
}

// The control list as an array. A list has first(), the next row with its reachability, and
// visit(), which removes that row and returns the step that reached it, or -1.
class ScanList {
 public:
  ScanList(const Space& space, double eps, Trace* trace)
      : space_(space),
        eps_(eps),
        trace_(trace),
        reach_(space.size(), kInfinity),
        steps_(space.size(), -1),
        distances_(space.size()) {}

  Neighbor first(Context& /*context*/) const {
    const auto row_of = [](std::size_t i) { return static_cast<Index>(i); };
    return survey(reach_.data(), reach_.size(), row_of).least;
  }

  Index visit(Context& context, const Source& source) {
    const std::size_t n = space_.size();
    reach_[source.row] = kVisited;
    if (source.core_distance < kInfinity) {
      space_.measure(context, {&source.row, 1}, 0, n, distances_.data(), n);
      lower_reach(source, eps_, distances_.data(), n, reach_.data(), steps_.data());
    }
    context.tick(2 * n);
    for (std::size_t i = 0; trace_ != nullptr && i < n; ++i) {
      if (reach_[i] == kVisited || reach_[i] == kInfinity) continue;
      trace_->add("control_list", {Trace::position("step", source.step), Trace::position("row", i),
                                   Trace::number("reachability", reach_[i]),
                                   Trace::position("from_step", steps_[i])});
    }
    return steps_[source.row];
  }

 private:
  const Space& space_;
  double eps_;
  Trace* trace_;
  std::vector<double> reach_;
  std::vector<Index> steps_;
  std::vector<double> distances_;
};

// The control list inside the search tree. Each node knows its least reachability, which makes the
// tree the priority queue, and its greatest, which rules out nodes that a source cannot improve.
//
// A source serves only the nodes near it at first. The others it puts off until the least
// reachability has risen to their distance, and by then most of their rows have been visited. So a
// large or infinite eps costs little more than a small one.
class TreeList {
 public:
  TreeList(Context& context, const PointTree& tree, const Norm& norm, double eps)
      : tree_(tree),
        nodes_(tree.nodes()),
        norm_(norm),
        eps_(eps),
        level_(context.simd()),
        tiles_(context, tree.point(0), tree.size(), tree.dims()),
        place_(tree.size()),
        reach_(tree.size(), kInfinity),
        steps_(tree.size(), -1),
        distances_(tree.leaf_size()) {
    for (std::size_t p = 0; p < tree.size(); ++p) place_[tree.rows()[p]] = static_cast<Index>(p);
    const auto unreached = [&](Index p) { return Waiting{{kInfinity, tree.rows()[p]}, kInfinity}; };
    waiting_ = tree.reduce(unreached, merged);
  }

  Neighbor first(Context& context) {
    while (!put_off_.empty() && put_off_.top().distance <= waiting_[0].least.distance) {
      const Debt debt = put_off_.top();
      put_off_.pop();
      serve(context, debt, -1);
    }
    return waiting_[0].least;
  }

  Index visit(Context& context, const Source& source) {
    const Index place = place_[source.row];
    reach_[place] = kVisited;
    visited_.push_back(place);
    const Index from = steps_[place];
    // A copy of its predecessor has nothing new to offer, and would only tie with it everywhere.
    const double* point = tree_.point(place);
    const bool copy =
        from >= 0 && std::equal(point, point + tree_.dims(), tree_.point(visited_[from]));
    const double core_distance = copy ? kInfinity : source.core_distance;
    serve(context, {core_distance, -1, {source.step, source.row, core_distance}}, place);
    return from;
  }

 private:
  // A source has served the leaves up to the cost `served`; the others lie at `distance` or more.
  struct Debt {
    double distance;
    double served;
    Source source;
    bool operator<(const Debt& other) const { return distance > other.distance; }
  };

  static constexpr double kAhead = 2.5;  // How far past the distance that is due a source serves.

  static Waiting merged(const Waiting& a, const Waiting& b) {
    return {std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
  }

  // `removed` is the place of a row that has just been visited, or -1.
  void serve(Context& context, const Debt& debt, Index removed) {
    debt_ = debt;
    removed_ = removed;
    point_ = tree_.point(place_[debt.source.row]);
    horizon_ = norm_.cost_bound(kAhead * debt.distance);
    beyond_ = kInfinity;
    work_ = 100;
    update(0);
    context.tick(work_);
    if (beyond_ < kInfinity) put_off_.push({norm_.distance(beyond_), horizon_, debt.source});
  }

  bool is_due(Index i) {
    const double greatest = waiting_[i].greatest;
    if (greatest <= debt_.source.core_distance) return false;
    const double gap = norm_.gap_cost(point_, point_, tree_.lower(i), tree_.upper(i));
    if (gap > norm_.cost_bound(std::min(greatest, eps_))) return false;
    if (gap > horizon_) beyond_ = std::min(beyond_, gap);
    return gap <= horizon_ && (gap > debt_.served || !nodes_[i].leaf());
  }

  // Returns whether the node has changed.
  bool update(Index i) {
    const PointTree::Node& node = nodes_[i];
    const bool own = removed_ >= node.first && removed_ < node.last;
    if (!own && !is_due(i)) return false;
    if (!node.leaf()) {
      const bool left = update(i + 1);
      if (!update(node.right) && !left) return false;
      waiting_[i] = merged(waiting_[i + 1], waiting_[node.right]);
      return true;
    }
    const std::size_t size = node.size();
    double* reach = &reach_[node.first];
    work_ += size * (tree_.dims() + 10);
    tiles_.costs(level_, norm_, point_, 1, node.first, node.last, distances_.data(), 0);
    norm_.to_distances(level_, distances_.data(), size);
    const bool fell =
        debt_.source.core_distance < kInfinity &&
        lower_reach(debt_.source, eps_, distances_.data(), size, reach, &steps_[node.first]);
    if (!fell && !own) return false;
    const Index* rows = &tree_.rows()[node.first];
    waiting_[i] = survey(reach, size, [=](std::size_t k) { return rows[k]; });
    return true;
  }

  const PointTree& tree_;
  Span<const PointTree::Node> nodes_;
  const Norm& norm_;
  double eps_;
  Simd level_;
  TiledPoints tiles_;
  Buffer<Index> place_;
  Buffer<double> reach_;  // By place, as is the next.
  Buffer<Index> steps_;
  std::vector<Index> visited_;  // The place of each step.
  Buffer<Waiting> waiting_;
  Buffer<double> distances_;
  std::priority_queue<Debt> put_off_;

  // The state of one serve().
  Debt debt_{};
  Index removed_ = -1;
  const double* point_ = nullptr;
  double horizon_ = 0;
  double beyond_ = 0;  // The least cost to a node past the horizon.
  std::size_t work_ = 0;
};

template <class List>
void order_rows(Context& context, List list, Optics& result) {
  context.plan(result.order.size());
  for (Index step = 0; step < static_cast<Index>(result.order.size()); ++step) {
    const Neighbor next = list.first(context);
    const Index row = result.order[step] = next.row;
    result.reachability[row] = next.distance;
    const Index from = list.visit(context, {step, row, result.core_distance[row]});
    result.predecessor[row] = from < 0 ? -1 : result.order[from];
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
    order_rows(context, TreeList(context, *search.tree(), space.vectors()->norm(), eps), result);
  } else {
    order_rows(context, ScanList(space, eps, trace), result);
  }
  return result;
}

}  // namespace lode
