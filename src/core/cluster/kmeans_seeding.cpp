#include "core/cluster/kmeans_seeding.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/stats/distinct.h"
#include "core/stats/range.h"

namespace lode {
namespace {

using simd::kTileRows;

Points random_rows(Context& context, MatrixView x, std::size_t k, Random& random) {
  std::vector<Index> rows;
  DistinctRows distinct(x);
  for (Urn urn(x.rows()); rows.size() < k && !urn.empty();) {
    const std::size_t row = urn.draw(random);
    if (distinct.add(row)) rows.push_back(static_cast<Index>(row));
    context.tick(100);
  }
  return {x, rows};
}

Points random_points(Context& context, MatrixView x, std::size_t k, Random& random) {
  const std::vector<Range> ranges = column_ranges(context, x);
  Points centers(k, x.columns());
  for (std::size_t c = 0; c < k; ++c) {
    for (std::size_t j = 0; j < x.columns(); ++j) {
      centers[c][j] = ranges[j].lower + random.uniform() * ranges[j].width();
    }
  }
  return centers;
}

// The place where the running sum of `weights` passes `target`, which is reduced by the weights
// before it. Never a place of weight zero, even if rounding leaves the target unreached.
std::size_t locate(Span<const double> weights, double& target) {
  std::size_t found = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    found = i;
    if (target < weights[i]) break;
    target -= weights[i];
  }
  return found;
}

// Farthest-first and k-means++ (Arthur and Vassilvitskii 2007): both keep each row's cost to its
// nearest centre so far. One pass over the data for each centre, O(n d k draws) in all.
class Spreader {
 public:
  Spreader(Context& context, MatrixView x, const KMeansOptions& options)
      : context_(context),
        x_(x),
        options_(options),
        blocks_(x.rows(), 1024),
        costs_(x.rows(), std::numeric_limits<double>::infinity()),
        block_weights_(blocks_.size()) {}

  Points run(Random& random, Trace* trace) {
    std::vector<Index> drawn{static_cast<Index>(random.below(x_.rows()))};
    while (true) {
      const bool last = chosen_.size() + 1 == options_.k;
      if (trace != nullptr) record_odds(*trace, drawn);
      chosen_.push_back(last && drawn.size() == 1 ? drawn[0] : best_of(drawn));
      if (trace != nullptr) trace->add("seeds", {Trace::position("row", chosen_.back())});
      if (last) return {x_, chosen_};

      const double total = std::accumulate(block_weights_.begin(), block_weights_.end(), 0.0);
      if (total == 0) fail_on_indistinct_rows();
      drawn.resize(farthest() ? 1 : options_.draws);
      for (Index& row : drawn) row = farthest() ? farthest_row() : draw(total * random.uniform());
    }
  }

 private:
  bool farthest() const { return options_.seeding == Seeding::farthest; }

  // Weighs the candidates in one pass, and returns the one that leaves the least total cost.
  // Its own effect on `costs_` stays pending until the next pass, which saves a second pass.
  Index best_of(const std::vector<Index>& candidates) {
    const std::size_t count = candidates.size();
    std::vector<Index> rows = candidates;
    if (!chosen_.empty()) rows.push_back(chosen_.back());
    const Points points(x_, rows);
    std::vector<double> weights(blocks_.size() * count);
    parallel_for(context_, blocks_, (x_.columns() + 2) * rows.size(),
                 [&](Block block, Context& worker) {
                   weigh(worker, block, points, {&weights[block.index * count], count});
                 });

    std::vector<double> totals(count);
    for (std::size_t i = 0; i < weights.size(); ++i) totals[i % count] += weights[i];
    const std::size_t best = std::min_element(totals.begin(), totals.end()) - totals.begin();
    for (std::size_t b = 0; b < blocks_.size(); ++b) block_weights_[b] = weights[b * count + best];
    return candidates[best];
  }

  // `points` are the candidates, then the pending centre, if any. Gives each candidate the sum
  // (for farthest-first, the maximum) of the costs that it would leave in the block.
  void weigh(Context& context, Block block, const Points& points, Span<double> weights) {
    simd::Tile<double> tile(x_.columns());
    Buffer<simd::PerRow<double>> to_point(points.size());
    std::vector<simd::PerRow<double>> left(weights.size());
    for (std::size_t first = block.first; first < block.last; first += kTileRows) {
      tile.load(x_, first, block.last);
      tile_costs(context.simd(), options_.metric, tile, points[0], points.size(), to_point.data());
      const Span<double> costs(&costs_[first], tile.rows());
      if (points.size() > weights.size()) {
        for (std::size_t i = 0; i < costs.size(); ++i) {
          costs[i] = std::min(costs[i], to_point.back()[i]);
        }
      }
      for (std::size_t p = 0; p < weights.size(); ++p) {
        for (std::size_t i = 0; i < costs.size(); ++i) {
          left[p][i] = combine(left[p][i], std::min(costs[i], to_point[p][i]));
        }
      }
    }
    for (std::size_t p = 0; p < weights.size(); ++p) {
      for (const double part : left[p]) weights[p] = combine(weights[p], part);
    }
  }

  double combine(double a, double b) const { return farthest() ? std::max(a, b) : a + b; }

  // The costs of one block, with the pending centre taken in.
  Span<const double> settled(Block block) {
    weigh(context_, block, Points(x_, {&chosen_.back(), 1}), {});
    return {&costs_[block.first], block.size()};
  }

  Index draw(double target) {
    const Block block = blocks_[locate(block_weights_, target)];
    return static_cast<Index>(block.first + locate(settled(block), target));
  }

  Index farthest_row() {
    const auto heaviest = std::max_element(block_weights_.begin(), block_weights_.end());
    const Block block = blocks_[heaviest - block_weights_.begin()];
    const Span<const double> costs = settled(block);
    return static_cast<Index>(std::max_element(costs.begin(), costs.end()) - costs_.data());
  }

  void record_odds(Trace& trace, const std::vector<Index>& drawn) {
    const bool first = chosen_.empty();
    if (!first) settled({0, 0, x_.rows()});
    const double total = std::accumulate(costs_.begin(), costs_.end(), 0.0);
    for (std::size_t i = 0; i < x_.rows(); ++i) {
      const bool was_drawn = std::count(drawn.begin(), drawn.end(), static_cast<Index>(i)) > 0;
      double probability = costs_[i] / total;
      if (farthest()) probability = was_drawn ? 1 : 0;
      if (first) probability = 1 / static_cast<double>(x_.rows());
      trace.add("seeding",
                {Trace::position("step", chosen_.size()), Trace::position("row", i),
                 Trace::number("distance", cost_to_distance(options_.metric, costs_[i])),
                 Trace::number("probability", probability), Trace::flag("drawn", was_drawn)});
    }
  }

  Context& context_;
  MatrixView x_;
  const KMeansOptions& options_;
  Blocks blocks_;
  Buffer<double> costs_;
  std::vector<double> block_weights_;
  std::vector<Index> chosen_;
};

}  // namespace

Points seed_centers(Context& context, MatrixView x, const KMeansOptions& options, Random& random,
                    Trace* trace) {
  if (options.centers.size() > 0) return options.centers;
  if (options.seeding == Seeding::rows) return random_rows(context, x, options.k, random);
  if (options.seeding == Seeding::points) return random_points(context, x, options.k, random);
  return Spreader(context, x, options).run(random, trace);
}

void fail_on_indistinct_rows() {
  throw Error("The rows of `x` differ by too little to form `k` clusters. Rescale the columns.");
}

}  // namespace lode
