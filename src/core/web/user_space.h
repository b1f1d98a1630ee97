#pragma once

#include <vector>

#include "core/base/matrix.h"
#include "core/distance/space.h"
#include "core/web/weighted_rows.h"

namespace lode {

// Visitors: columns in which NaN is missing, and path vectors of length 1 or 0. A visitor without
// entries has no paths.
struct UserRows {
  MatrixView x;
  WeightedRowsView paths;
};

struct UserBlocks {
  Span<const double> scales;   // By column.
  Span<const Index> widths;    // By block: how many columns it has. They lie side by side.
  Span<const double> weights;  // By block.
  double path_weight;
};

// The weighted mean of the distances in those blocks that both visitors have; 1 if there are none.
// In a block of columns the distance is the mean of min(1, scale * |difference|) over those that
// both have, and for paths it is one minus the cosine.
class UserSpace final : public Space {
 public:
  // Without `queries`, the rows are their own.
  UserSpace(const UserRows& rows, const UserRows* queries, UserBlocks blocks);

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override;
  double between(std::size_t query, std::size_t row) const override;
  std::size_t work() const override {
    return 2 * rows_.x.columns() + 4 + rows_.paths.entries().size() / (size() + 1);
  }

 private:
  // These give NaN where a visitor has no paths. `spread` is zero for each sub-path, and stays so.
  double path_distance(std::size_t query, std::size_t row) const;
  void path_distances(std::size_t query, std::size_t first, std::size_t last,
                      std::vector<double>& spread, double* out) const;

  UserRows rows_;
  UserRows queries_;
  UserBlocks blocks_;
};

}  // namespace lode
