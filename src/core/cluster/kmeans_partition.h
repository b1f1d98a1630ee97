#pragma once

#include <vector>

#include "core/index/center_block.h"
#include "core/stats/sum.h"

namespace lode {

// The sizes and centres of k clusters, kept current as rows move. Means follow the moves alone,
// so a late round costs next to nothing; medians are found anew for the clusters that changed.
class Partition {
 public:
  Partition(MatrixView x, Metric metric, Points centers);

  const Points& centers() const { return centers_; }
  const std::vector<Index>& sizes() const { return sizes_; }

  // `labels` already show the moves. An empty cluster keeps its centre.
  void apply(Context& context, Span<const Buffer<Move>> moves, Span<const Index> labels);

 private:
  static constexpr std::size_t kGroup = 4;
  using Sums = PreciseSums<kGroup>;

  void update_means(Context& context, Span<const Buffer<Move>> moves, std::size_t count);
  void update_medians(Context& context, Span<const Index> labels);

  MatrixView x_;
  Metric metric_;
  Points centers_;
  std::vector<Index> sizes_;
  std::vector<char> changed_;
  std::size_t stride_;
  std::vector<Sums> sums_;  // By group of columns, `stride_` apart.
};

}  // namespace lode
