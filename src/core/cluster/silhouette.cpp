#include "core/cluster/silhouette.h"

#include <algorithm>
#include <limits>
#include <utility>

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

// Measures each pair of rows once. With the rows sorted by cluster, a *band* of one cluster's rows
// is compared with itself and with all later rows; both ends of a pair take their share.
class PairSums {
 public:
  PairSums(MatrixView x, Metric metric, Span<const Index> labels, std::size_t clusters,
           Scorer& scorer)
      : metric_(metric),
        scorer_(scorer),
        first_(clusters + 1),
        rows_(x.rows()),
        to_current_(x.rows()) {
    for (std::size_t c = 0; c < clusters; ++c) first_[c + 1] = first_[c] + scorer.size(c);
    std::vector<std::size_t> next = first_;
    for (std::size_t i = 0; i < x.rows(); ++i) rows_[next[labels[i]]++] = static_cast<Index>(i);
    points_ = Points(x, rows_);

    const std::size_t length = x.rows() / 128 + 64;
    for (std::size_t c = 0; c < clusters; ++c) {
      for (std::size_t p = first_[c]; p < first_[c + 1]; p += length) {
        pieces_.push_back({c, p, std::min(p + length, first_[c + 1])});
      }
    }
  }

  void run(Context& context) {
    context.plan(rows_.size() * rows_.size() / 2);
    std::size_t piece = 0;
    for (std::size_t c = 0; c + 1 < first_.size(); ++c) {
      for (std::size_t band = first_[c]; band < first_[c + 1]; band += kBandRows) {
        while (pieces_[piece].last <= band) ++piece;
        compare(context, {c, band, std::min(band + kBandRows, first_[c + 1])}, piece);
      }
      for (std::size_t p = first_[c]; p < rows_.size(); ++p) {
        scorer_.take(rows_[p], c, std::exchange(to_current_[p], 0));
      }
    }
  }

 private:
  static constexpr std::size_t kBandRows = 8 * simd::kTileRows;

  // In a Block here, `index` is the cluster.
  void compare(Context& context, Block band, std::size_t first_piece) {
    const std::size_t dims = points_.dims();
    const Blocks parts(band.size(), simd::kTileRows);
    std::vector<simd::Tile<double>> tiles(parts.size(), simd::Tile<double>(dims));
    for (std::size_t t = 0; t < tiles.size(); ++t) {
      tiles[t].load(points_, band.first + parts[t].first, band.last);
    }

    const std::size_t count = pieces_.size() - first_piece;
    const std::size_t pairs = band.size() * (rows_.size() - band.first);
    std::vector<simd::PerRow<double>> sums(count * tiles.size());
    parallel_for(context, count, pairs * (dims + 4) / 2, [&](std::size_t i, Context& worker) {
      for (std::size_t t = 0; t < tiles.size(); ++t) {
        add(worker, tiles[t], band.first + parts[t].first, pieces_[first_piece + i],
            sums[i * tiles.size() + t]);
      }
    });

    for (std::size_t r = 0; r < band.size(); ++r) {
      double sum = 0;
      for (std::size_t i = 0; i < count; ++i) {
        sum += sums[i * tiles.size() + r / simd::kTileRows][r % simd::kTileRows];
        const Block piece = pieces_[first_piece + i];
        if (piece.last < first_[piece.index + 1]) continue;
        if (piece.index == band.index) {
          to_current_[band.first + r] += sum;
        } else {
          scorer_.take(rows_[band.first + r], piece.index, sum);
        }
        sum = 0;
      }
    }
    context.advance(pairs);
  }

  // Compares the tile whose first row is `start` with the rows of `piece` from there on.
  void add(Context& context, const simd::Tile<double>& tile, std::size_t start, Block piece,
           simd::PerRow<double>& sums) {
    const std::size_t end = start + tile.rows();
    simd::PerRow<double> unused{};  // Pairs within the tile are met from both ends.
    for (std::size_t p = std::max(piece.first, start); p < piece.last;) {
      const std::size_t count = std::min(piece.last, p < end ? end : p + 1024) - p;
      add_tile_distances(context.simd(), metric_, tile, points_[p], count, sums,
                         p < end ? unused.data() : &to_current_[p]);
      context.tick(count * points_.dims() * simd::kTileRows);
      p += count;
    }
  }

  Metric metric_;
  Scorer& scorer_;
  std::vector<std::size_t> first_;  // Where each cluster starts among the sorted rows.
  std::vector<Index> rows_;
  Points points_;
  std::vector<Block> pieces_;       // The tasks: runs of rows within one cluster.
  std::vector<double> to_current_;  // Each sorted row's sum to the cluster whose bands are running.
};

}  // namespace

Silhouette silhouette(Context& context, MatrixView x, Metric metric, Span<const Index> labels,
                      const SilhouetteOptions& options) {
  Scorer scorer(labels, options);
  PairSums(x, metric, labels, options.clusters, scorer).run(context);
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
      for (std::size_t c = 0; c < own.size(); ++c)
        own[c] = sums[c * block.size() + j - block.first];
      for (std::size_t i = j + 1; i < n; ++i) own[labels[i]] += below[i - j - 1];
      for (std::size_t c = 0; c < own.size(); ++c) scorer.take(j, c, own[c]);
    }
    worker.advance(1);
  });
  return scorer.finish();
}

}  // namespace lode
