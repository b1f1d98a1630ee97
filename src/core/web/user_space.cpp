#include "core/base/unfused.h"

#include "core/web/user_space.h"

#include <limits>

#include "core/distance/terms.h"

namespace lode {
namespace {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

// Equal paths must be at distance 0, whatever the rounding.
double one_minus(double cosine) { return cosine > 1 - 1e-13 ? 0 : 1 - cosine; }

// Turns the path distances in `out` into whole distances, for as many rows as `V` has lanes.
// Missing values drop out because a comparison with NaN is false.
template <class V>
LODE_INLINE void mix_blocks(const UserBlocks& blocks, MatrixView queries, std::size_t query,
                            MatrixView x, std::size_t row, double* out) {
  const V zero{};
  const V one = zero + 1;
  V paths;
  simd::load(paths, out);
  V total = paths >= zero ? paths * blocks.path_weight : zero;
  V weights = paths >= zero ? zero + blocks.path_weight : zero;
  std::size_t j = 0;
  for (std::size_t b = 0; b < blocks.widths.size(); ++b) {
    V sum{};
    V count{};
    for (const std::size_t end = j + blocks.widths[b]; j < end; ++j) {
      V values;
      V gap;
      simd::load(values, x.column(j) + row);
      terms::absolute_difference(gap, values, zero + queries(query, j));
      gap *= blocks.scales[j];
      const V present = gap >= zero ? one : zero;
      sum += (gap < one ? gap : one) * present;
      count += present;
    }
    const V weight = count > zero ? zero + blocks.weights[b] : zero;
    total += weight * (sum / (count > one ? count : one));
    weights += weight;
  }
  const V distance = weights > zero ? total / weights : one;
  simd::store(out, distance);
}

struct MixKernel {
  template <class Isa>
  LODE_INLINE static void run(const UserBlocks& blocks, MatrixView queries, std::size_t query,
                              MatrixView x, std::size_t first, std::size_t last, double* out) {
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    std::size_t row = first;
    for (; row + kLanes <= last; row += kLanes) {
      mix_blocks<simd::Vector<double, Isa>>(blocks, queries, query, x, row, out + row - first);
    }
    for (; row < last; ++row) mix_blocks<double>(blocks, queries, query, x, row, out + row - first);
  }
};

}  // namespace

UserSpace::UserSpace(const UserRows& rows, const UserRows* queries, UserBlocks blocks)
    : Space(rows.x.rows(), (queries != nullptr ? *queries : rows).x.rows(), queries == nullptr),
      rows_(rows),
      queries_(queries != nullptr ? *queries : rows),
      blocks_(blocks) {
  std::size_t columns = 0;
  for (const Index width : blocks.widths) {
    require_intact(width >= 0);
    columns += width;
  }
  require_intact(blocks.scales.size() == columns && blocks.weights.size() == blocks.widths.size());
  for (const UserRows* side : {&rows_, &queries_}) {
    require_intact(side->x.columns() == columns && side->paths.size() == side->x.rows() &&
                   side->paths.item_count() == rows.paths.item_count());
  }
}

double UserSpace::path_distance(std::size_t query, std::size_t row) const {
  const Span<const Index> a = queries_.paths[query];
  const Span<const Index> b = rows_.paths[row];
  if (a.empty() || b.empty()) return kAbsent;
  double dot = 0;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const Index left = a[i];
    const Index right = b[j];
    if (left == right) dot += queries_.paths.values(query)[i] * rows_.paths.values(row)[j];
    i += static_cast<std::size_t>(left <= right);
    j += static_cast<std::size_t>(right <= left);
  }
  return one_minus(dot);
}

void UserSpace::path_distances(std::size_t query, std::size_t first, std::size_t last,
                               std::vector<double>& spread, double* out) const {
  const Span<const Index> own = queries_.paths[query];
  for (std::size_t e = 0; e < own.size(); ++e) spread[own[e]] = queries_.paths.values(query)[e];
  for (std::size_t row = first; row < last; ++row) {
    const Span<const Index> items = rows_.paths[row];
    const Span<const double> values = rows_.paths.values(row);
    double dot = 0;
    for (std::size_t e = 0; e < items.size(); ++e) dot += spread[items[e]] * values[e];
    out[row - first] = items.empty() ? kAbsent : one_minus(dot);
  }
  for (const Index item : own) spread[item] = 0;
}

void UserSpace::measure(Context& context, Span<const Index> from, std::size_t first,
                        std::size_t last, double* out, std::size_t stride) const {
  // Spreading a query over all sub-paths saves the merging, if there is enough to merge.
  const std::size_t subpaths = rows_.paths.item_count();
  const bool worth = subpaths <= 16 * from.size() * rows_.paths.entries_of(first, last);
  std::vector<double> spread(worth ? subpaths : 0);
  for (std::size_t k = 0; k < from.size(); ++k) {
    const auto query = static_cast<std::size_t>(from[k]);
    double* to = out + k * stride;
    if (queries_.paths[query].empty()) {
      std::fill(to, to + (last - first), kAbsent);
    } else if (worth) {
      path_distances(query, first, last, spread, to);
    } else {
      for (std::size_t row = first; row < last; ++row) to[row - first] = path_distance(query, row);
    }
    simd::dispatch<MixKernel>(context.simd(), blocks_, queries_.x, query, rows_.x, first, last, to);
    if (own_queries() && query >= first && query < last) to[query - first] = 0;
  }
  context.tick(from.size() * (last - first) * work());
}

double UserSpace::between(std::size_t query, std::size_t row) const {
  if (own_queries() && query == row) return 0;
  double distance = path_distance(query, row);
  mix_blocks<double>(blocks_, queries_.x, query, rows_.x, row, &distance);
  return distance;
}

}  // namespace lode
