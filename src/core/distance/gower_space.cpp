#include "core/base/unfused.h"

#include "core/distance/gower_space.h"

#include <string>
#include <utility>

#include "core/base/error.h"
#include "core/distance/terms.h"

namespace lode {
namespace {

// The distances from one query to as many rows as `V` has lanes; NaN where no column counts.
template <class V>
LODE_INLINE void gower(const std::vector<GowerColumn>& columns, MatrixView queries,
                       std::size_t query, MatrixView x, std::size_t row, double* out) {
  const V zero{};
  const V one = zero + 1;
  V sum{};
  V weights{};
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const double own = queries(query, j);
    V values;
    V gap;
    simd::load(values, x.column(j) + row);
    terms::absolute_difference(gap, values, zero + own);
    gap *= columns[j].scale;
    // A comparison with NaN is false.
    const V& witness = columns[j].presence && own == 0 ? zero : -one;
    const V weight = gap > witness ? zero + columns[j].weight : zero;
    sum += (gap < one ? gap : one) * weight;
    weights += weight;
  }
  simd::store(out, sum / weights);
}

struct GowerKernel {
  template <class Isa>
  LODE_INLINE static void run(const std::vector<GowerColumn>& columns, MatrixView queries,
                              std::size_t query, MatrixView x, std::size_t first, std::size_t last,
                              double* out) {
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    std::size_t row = first;
    for (; row + kLanes <= last; row += kLanes) {
      gower<simd::Vector<double, Isa>>(columns, queries, query, x, row, out + row - first);
    }
    for (; row < last; ++row) gower<double>(columns, queries, query, x, row, out + row - first);
  }
};

}  // namespace

GowerSpace::GowerSpace(MatrixView x, std::optional<MatrixView> queries,
                       std::vector<GowerColumn> columns)
    : Space(x.rows(), queries.value_or(x).rows(), !queries),
      x_(x),
      queries_(queries.value_or(x)),
      columns_(std::move(columns)) {
  require_intact(x_.columns() == columns_.size() && queries_.columns() == columns_.size());
}

// Rows that share only absent traits do not differ.
double GowerSpace::without_weight(std::size_t query, std::size_t row) const {
  if (own_queries() && query == row) return 0;
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    if (columns_[j].weight > 0 && queries_(query, j) == x_(row, j)) return 0;
  }
  const std::string pair = own_queries() ? "Rows " + std::to_string(std::min(query, row) + 1) +
                                               " and " + std::to_string(std::max(query, row) + 1)
                                         : "New row " + std::to_string(query + 1) + " and row " +
                                               std::to_string(row + 1);
  throw Error(pair +
              " have no distance, since no column has a value in both."
              " Remove one of them, or fill in values.");
}

void GowerSpace::measure(Context& context, Span<const Index> from, std::size_t first,
                         std::size_t last, double* out, std::size_t stride) const {
  for (std::size_t k = 0; k < from.size(); ++k) {
    double* to = out + k * stride;
    simd::dispatch<GowerKernel>(context.simd(), columns_, queries_, from[k], x_, first, last, to);
    for (std::size_t row = first; row < last; ++row) {
      if (std::isnan(to[row - first])) to[row - first] = without_weight(from[k], row);
    }
  }
  context.tick(from.size() * (last - first) * work());
}

double GowerSpace::between(std::size_t query, std::size_t row) const {
  double distance = 0;
  gower<double>(columns_, queries_, query, x_, row, &distance);
  return std::isnan(distance) ? without_weight(query, row) : distance;
}

}  // namespace lode
