#include "core/cluster/silhouette.h"

#include <algorithm>
#include <limits>

#include "core/base/parallel.h"

namespace lode {
namespace {

// Turns each row's summed distances to the clusters, given in cluster order, into its width.
class Scorer {
 public:
  Scorer(Span<const Index> labels, const SilhouetteOptions& options)
      : labels_(labels),
        lecture_(options.lecture),
        sizes_(options.clusters),
        own_(labels.size()),
        other_(labels.size(), std::numeric_limits<double>::infinity()),
        neighbors_(labels.size()) {
    for (const Index label : labels) ++sizes_[label];
  }

  std::size_t size(std::size_t cluster) const { return sizes_[cluster]; }

  void take(std::size_t row, std::size_t cluster, double sum) {
    const double mean = sum / static_cast<double>(sizes_[cluster]);
    if (static_cast<Index>(cluster) == labels_[row]) {
      own_[row] = sum;
    } else if (mean < other_[row]) {
      other_[row] = mean;
      neighbors_[row] = static_cast<Index>(cluster);
    }
  }

  Silhouette finish() {
    std::vector<double> widths(labels_.size());
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::size_t members = sizes_[labels_[i]];
      if (members == 1 || (lecture_ && own_[i] == 0)) continue;
      const double a = own_[i] / static_cast<double>(lecture_ ? members : members - 1);
      const double b = other_[i];
      if (a != b) widths[i] = (b - a) / std::max(a, b);
    }
    return {std::move(widths), std::move(neighbors_)};
  }

 private:
  Span<const Index> labels_;
  bool lecture_;
  std::vector<std::size_t> sizes_;
  std::vector<double> own_;
  std::vector<double> other_;
  std::vector<Index> neighbors_;
};

}  // namespace

Silhouette silhouette(Context& context, MatrixView x, Metric metric, Span<const Index> labels,
                      const SilhouetteOptions& options) {
  Scorer scorer(labels, options);
  std::vector<std::size_t> first(options.clusters + 1);
  for (std::size_t c = 0; c < options.clusters; ++c) first[c + 1] = first[c] + scorer.size(c);
  Points by_cluster(x.rows(), x.columns());
  std::vector<std::size_t> next = first;
  for (std::size_t i = 0; i < x.rows(); ++i) by_cluster.set(next[labels[i]]++, x, i);

  // A run of points stays in the cache while all rows of the tile pass over it.
  const std::size_t run = std::max<std::size_t>(2048 / x.columns() / 4 * 4, 4);
  const Blocks tiles(x.rows(), simd::kTileRows);
  context.plan(tiles.size());
  parallel_for(context, tiles, x.cells(), [&](Block block, Context& worker) {
    simd::Tile<double> tile(x.columns());
    tile.load(x, block.first, block.last);
    for (std::size_t c = 0; c < options.clusters; ++c) {
      simd::PerRow<double> sums{};
      for (std::size_t p = first[c]; p < first[c + 1]; p += run) {
        const std::size_t count = std::min(run, first[c + 1] - p);
        add_tile_distances(worker.simd(), metric, tile, by_cluster[p], count, sums);
        worker.tick(count * x.columns() * simd::kTileRows);
      }
      for (std::size_t i = 0; i < block.size(); ++i) scorer.take(block.first + i, c, sums[i]);
    }
    worker.advance(1);
  });
  return scorer.finish();
}

Silhouette silhouette(Context& context, Span<const double> distances, Span<const Index> labels,
                      const SilhouetteOptions& options) {
  const std::size_t n = labels.size();
  Scorer scorer(labels, options);
  // Column j holds the pair (i, j), i > j, at `column(j)[i - j - 1]`.
  const auto column = [&](std::size_t j) { return distances.data() + j * n - j * (j + 1) / 2; };

  const Blocks blocks(n, 256);
  context.plan(blocks.size());
  parallel_for(context, blocks, 2 * n, [&](Block block, Context& worker) {
    std::vector<double> sums(options.clusters * block.size());  // By cluster, then row.
    for (std::size_t j = 0; j < block.last; ++j) {
      const double* below = column(j);
      double* to = &sums[labels[j] * block.size()];
      for (std::size_t i = std::max(block.first, j + 1); i < block.last; ++i) {
        to[i - block.first] += below[i - j - 1];
      }
    }
    std::vector<double> own(options.clusters);
    for (std::size_t j = block.first; j < block.last; ++j) {
      const double* below = column(j);
      for (std::size_t c = 0; c < own.size(); ++c) own[c] = sums[c * block.size() + j - block.first];
      for (std::size_t i = j + 1; i < n; ++i) own[labels[i]] += below[i - j - 1];
      for (std::size_t c = 0; c < own.size(); ++c) scorer.take(j, c, own[c]);
    }
    worker.advance(1);
  });
  return scorer.finish();
}

}  // namespace lode
