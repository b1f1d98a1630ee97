#pragma once

// Distances from a query to the entries of a page. Include core/base/unfused.h first.

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/index/page_search.h"
#include "core/simd/isa.h"

namespace lode::paging {

// Pages or objects as boxes: two column-major matrices of `rows` rows, for points the same one.
struct BoxColumns {
  const double* lower;
  const double* upper;
  std::size_t rows;
  std::size_t dims;
};

// A page or an object, with the cost from the query to it.
struct Near {
  double cost;
  Index place;
};

// Lists those of the boxes `first` to `last - 1` whose cost is at most `limit`, and counts them.
// Rounding is monotonic, so the cost of a box never exceeds that of anything inside it.
template <bool Squared, bool Extended>
struct NearKernel {
  template <class Isa, class V>
  LODE_INLINE static void add_gap(V& sum, const V& lower, const V& upper, const V& query) {
    V gap = lower - query;
    if constexpr (Extended || !Squared) Isa::raise(gap, query - upper);
    if constexpr (Extended) Isa::raise(gap, V{});
    sum += Squared ? gap * gap : gap;
  }

  template <class Isa>
  LODE_INLINE static std::size_t run(const BoxColumns& boxes, const double* query,
                                     std::size_t first, std::size_t last, double limit, Near* out) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t lanes = simd::kLanes<double, Isa>;
    std::size_t count = 0;
    std::size_t i = first;
    const std::size_t rows = boxes.rows;
    const std::size_t dims = boxes.dims;
    // Two vectors at a time, which may reach beyond `last` but not beyond the columns.
    for (; i < last && i + 2 * lanes <= rows; i += 2 * lanes) {
      V sums[2] = {};
      const double* lowers = boxes.lower + i;
      const double* uppers = (Extended ? boxes.upper : boxes.lower) + i;
      for (std::size_t j = 0; j < dims; ++j) {
        V at;
        Isa::fill(at, query[j]);
        LODE_UNROLL for (std::size_t v = 0; v < 2; ++v) {
          V lower;
          V upper;
          simd::load(lower, lowers + j * rows + v * lanes);
          simd::load(upper, uppers + j * rows + v * lanes);
          add_gap<Isa>(sums[v], lower, upper, at);
        }
      }
      V nearest = sums[0];
      Isa::lower(nearest, sums[1]);
      if (last - first > 2 && simd::least(nearest) > limit) continue;
      double costs[2 * lanes];
      simd::store(costs, sums[0]);
      simd::store(costs + lanes, sums[1]);
      const std::size_t used = std::min(2 * lanes, last - i);
      for (std::size_t lane = 0; lane < used; ++lane) {
        out[count].cost = costs[lane];
        out[count].place = static_cast<Index>(i + lane);
        count += static_cast<std::size_t>(costs[lane] <= limit);
      }
    }
    for (; i < last; ++i) {
      double sum = 0;
      for (std::size_t j = 0, at = i; j < boxes.dims; ++j, at += boxes.rows) {
        add_gap<simd::Portable<8>>(sum, boxes.lower[at], boxes.upper[at], query[j]);
      }
      if (sum <= limit) out[count++] = {sum, static_cast<Index>(i)};
    }
    return count;
  }
};

// Reads pages on behalf of one query at a time.
class PageReader {
 public:
  PageReader(Context& context, const PageTree& tree, const PageQueries& queries)
      : context_(context),
        tree_(tree),
        queries_(queries),
        regions_(columns(tree.lower(), tree.upper())),
        objects_(columns(tree.keys(), tree.keys())),
        query_(tree.rules().dims, NAN) {}

  // Turns to a query, and tells whether it differs from the last.
  bool aim(Index query) {
    bool moved = false;
    for (std::size_t j = 0; j < query_.size(); ++j) {
      moved = moved || query_[j] != queries_.points(query, j);
      query_[j] = queries_.points(query, j);
    }
    if (moved) visited_ = 0;
    return moved;
  }

  Index visited() const { return visited_; }
  double distance(double cost) const { return cost_to_distance(queries_.metric, cost); }

  // A cost that no distance of at most `distance` exceeds.
  double cost_bound(double distance) const {
    if (queries_.metric != Metric::euclidean) return distance;
    return distance * distance * (1 + 4 * DBL_EPSILON) + DBL_MIN;
  }

  // The page's children, or the slots of its objects, up to a cost of `limit`.
  Span<Near> visit(const StoredPage& page, double limit) {
    require_intact(static_cast<std::size_t>(++visited_) <= tree_.pages());
    if (!page.leaf()) return measure<true>(regions_, page.child, page.children, limit);
    const std::size_t count = page.end - page.begin;
    return tree_.rules().boxes ? measure<true>(objects_, page.begin, count, limit)
                               : measure<false>(objects_, page.begin, count, limit);
  }

 private:
  // Where boxes are keys, the first columns bound their lower corners and the last their upper.
  BoxColumns columns(MatrixView lower, MatrixView upper) const {
    const std::size_t dims = tree_.rules().dims;
    return {lower.column(0), upper.column(upper.columns() - dims), lower.rows(), dims};
  }

  template <bool Extended>
  Span<Near> measure(const BoxColumns& boxes, std::size_t first, std::size_t count, double limit) {
    context_.tick(count * boxes.dims + 16);
    Near* out = scratch(near_, count);
    const double* query = query_.data();
    const std::size_t last = first + count;
    const Simd level = context_.simd();
    return {out, queries_.metric == Metric::euclidean
                     ? simd::dispatch<NearKernel<true, Extended>>(level, boxes, query, first, last,
                                                                  limit, out)
                     : simd::dispatch<NearKernel<false, Extended>>(level, boxes, query, first, last,
                                                                   limit, out)};
  }

  Context& context_;
  const PageTree& tree_;
  const PageQueries& queries_;
  BoxColumns regions_;
  BoxColumns objects_;
  std::vector<double> query_;
  Buffer<Near> near_;
  Index visited_ = 0;
};

}  // namespace lode::paging
