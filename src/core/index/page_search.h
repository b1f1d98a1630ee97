#pragma once

// Queries on a stored index. A page counts as *visited* when its entries are read.

#include <vector>

#include "core/base/buffer.h"
#include "core/base/trace.h"
#include "core/distance/metric.h"
#include "core/index/page_tree.h"

namespace lode {

// The distance to a box is that to its nearest point.
struct PageQueries {
  MatrixView points;
  bool own;  // Query i is the indexed row i, and does not find that row.
  Metric metric;
};

// Hits are ordered by distance, then by row.
struct PageHit {
  double distance;
  Index row;

  bool operator<(const PageHit& other) const {
    return distance != other.distance ? distance < other.distance : row < other.row;
  }
};

// The hits of many queries, in the pieces in which they were found.
template <class Hit>
struct PageAnswers {
  std::vector<Buffer<Hit>> pieces;
  std::vector<Span<const Hit>> hits;  // By query.
  Buffer<Index> pages;
};

// Best-first search, which visits just the pages that are no farther than the k-th neighbour.
// Fills the column-major matrices `rows` (counted from `base`) and `distances`, with a row for each
// query, and returns the pages visited. The index must hold k rows that can be found.
Buffer<Index> nearest_in_pages(Context& context, const PageTree& tree, const PageQueries& queries,
                               std::size_t k, Index base, Index* rows, double* distances);

// All rows at a distance of at most `radius`. Throws LimitError beyond `most_hits` in all.
PageAnswers<PageHit> within_in_pages(Context& context, const PageTree& tree,
                                     const PageQueries& queries, double radius,
                                     std::size_t most_hits);

// The lecture's form of both searches, for the first query: pages and objects share one queue, and
// it ends after k objects or beyond `radius`. The table "entries" has all that entered the queue,
// with the step that added it; "steps" has what left it.
void trace_best_first(Context& context, const PageTree& tree, const PageQueries& queries,
                      std::size_t k, double radius, Trace& trace);

// What an object does to the query's box. Bounds are inclusive.
enum class BoxRelation { overlaps, inside, contains };

// The rows, ascending, that stand in `relation` to each box. `visited`, unless null, gets the
// places of the pages that the first query visits.
PageAnswers<Index> boxes_in_pages(Context& context, const PageTree& tree, MatrixView lower,
                                  MatrixView upper, BoxRelation relation, std::size_t most_hits,
                                  std::vector<Index>* visited);

// The same for the points `x`, by a scan.
PageAnswers<Index> boxes_by_scan(Context& context, MatrixView x, MatrixView lower, MatrixView upper,
                                 BoxRelation relation, std::size_t most_hits);

}  // namespace lode
