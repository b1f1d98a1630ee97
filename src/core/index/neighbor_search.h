#pragma once

// The one neighbour search. A method says what it wants to know about a query by a Collector; the
// search offers it the rows within its reach, through a tree or by a scan in blocks.

#include <functional>
#include <memory>
#include <optional>

#include "core/distance/screen.h"
#include "core/distance/space.h"
#include "core/index/point_tree.h"

namespace lode {

// Serves one query at a time. Its *reach* is a distance that may only shrink; a negative one ends
// the query. Rows come in no fixed order, and the query's own row is among them.
class Collector {
 public:
  Collector() = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  // Both return the reach. `rows` is one row, or rising rows that are copies of each other.
  virtual double open(Index query) = 0;
  virtual double take(Span<const Index> rows, double distance) = 0;
  virtual void close() = 0;

  // With ranks, only rows that rank below this still matter. The search may offer others too.
  Index wanted_rank = INT32_MAX;
};

struct SearchPlan {
  std::function<std::unique_ptr<Collector>()> collector;  // Called from any thread.
  std::size_t expected = 1;                 // How many rows it takes before the reach shrinks.
  std::function<bool(Index query)> wanted;  // Which queries to run; all if empty.
  Span<const Index> ranks;                  // One for each row, or none.
};

class NeighborSearch {
 public:
  NeighborSearch(Context& context, const Space& space);

  const Space& space() const { return space_; }
  // Null if the rows are scanned: they have no coordinates, or a tree would not repay its cost.
  const PointTree* tree() const { return tree_ ? &*tree_ : nullptr; }

  // Runs the queries on several threads. Each is opened and closed once.
  void run(Context& context, const SearchPlan& plan) const;

 private:
  void scan(Context& context, const SearchPlan& plan) const;

  const Space& space_;
  std::optional<PointTree> tree_;
  std::optional<PointTree> query_tree_;  // Only for its order, which keeps near queries together.
  std::optional<Screen> screen_;
  Buffer<float> targets_;  // The screen's, by place.
};

// A plan whose collectors are made from `args`, which must outlive it.
template <class Kind, class... Args>
SearchPlan search_plan(Args&... args) {
  SearchPlan plan;
  plan.collector = [&args...] { return std::make_unique<Kind>(args...); };
  return plan;
}

}  // namespace lode
