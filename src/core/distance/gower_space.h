#pragma once

#include <optional>
#include <vector>

#include "core/base/matrix.h"
#include "core/distance/space.h"

namespace lode {

struct GowerColumn {
  double scale;  // One over the range; 1 for the codes of categories.
  double weight;
  bool presence;  // Whether two zeros say nothing, as two absent traits do.
};

// Gower's distance (1971): the weighted mean of min(1, scale * |difference|) over the columns that
// both rows have, NaN being missing. A pair without such a column is an Error.
class GowerSpace final : public Space {
 public:
  GowerSpace(MatrixView x, std::optional<MatrixView> queries, std::vector<GowerColumn> columns);

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override;
  double between(std::size_t query, std::size_t row) const override;
  std::size_t work() const override { return 2 * x_.columns() + 4; }

 private:
  double without_weight(std::size_t query, std::size_t row) const;

  MatrixView x_;
  MatrixView queries_;
  std::vector<GowerColumn> columns_;
};

}  // namespace lode
