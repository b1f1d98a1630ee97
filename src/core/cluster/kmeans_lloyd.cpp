#include "core/cluster/kmeans_lloyd.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/cluster/kmeans_partition.h"
#include "core/cluster/kmeans_seeding.h"
#include "core/index/center_search.h"

namespace lode {
namespace {

constexpr std::size_t kBlockRows = 8192;

class Lloyd {
 public:
  Lloyd(Context& context, const Screen& screen, Points centers, Trace* trace)
      : context_(context),
        screen_(screen),
        x_(screen.data()),
        trace_(trace),
        k_(centers.size()),
        partition_(x_, screen.metric(), std::move(centers)),
        search_(context, screen, k_),
        labels_(search_.labels()) {}

  KMeansResult run(const KMeansOptions& options) {
    KMeansResult result;
    Points before;
    if (trace_ != nullptr) record_centers();
    while (result.stop == KMeansStop::max_rounds && round_ < options.max_rounds) {
      ++round_;
      before = partition_.centers();
      const Span<const Buffer<Move>> moves = search_.assign(context_, before);
      std::size_t moved = 0;
      for (const Buffer<Move>& part : moves) moved += part.size();
      if (trace_ != nullptr) record_assignment();
      partition_.apply(context_, moves, labels_);
      result.refills += refill_empty_clusters();
      if (moved == 0 && options.transfers) moved = transfer_rows();
      const double shift = longest_shift(before);
      if (trace_ != nullptr) record_round(moved, shift);

      if (moved == 0) {
        result.stop = KMeansStop::stable;
      } else if (options.tolerance > 0 && shift <= options.tolerance) {
        result.stop = KMeansStop::tolerance;
      }
      context_.advance(1);
    }
    context_.advance(options.max_rounds - round_);

    result.rounds = round_;
    result.centers = partition_.centers();
    result.sizes = partition_.sizes();
    result.costs = cluster_costs(context_, screen_, result.centers, labels_);
    result.labels = std::move(labels_);
    return result;
  }

 private:
  void move_row(std::size_t row, std::size_t cluster) {
    const Buffer<Move> move{{static_cast<Index>(row), labels_[row], static_cast<Index>(cluster)}};
    search_.set_label(row, static_cast<Index>(cluster));
    partition_.apply(context_, {&move, 1}, labels_);
  }

  // One pass of Hartigan's method (1975). A row at squared distance d from the mean of n rows adds
  // d n / (n + 1) by joining them, and saves d n / (n - 1) by leaving them; so a move can pay even
  // though the row is nearest to its own centre. Returns the number of moves.
  std::size_t transfer_rows() {
    const Points& centers = partition_.centers();
    const std::vector<Index>& sizes = partition_.sizes();
    simd::Tile<double> tile(x_.columns());
    Buffer<simd::PerRow<double>> costs(k_);
    std::size_t moved = 0;
    for (std::size_t first = 0; first < x_.rows(); first += simd::kTileRows) {
      tile.load(x_, first, x_.rows());
      const auto measure_tile = [&](std::size_t center, std::size_t count) {
        tile_costs(context_.simd(), Metric::euclidean, tile, centers[center], count,
                   &costs[center]);
        context_.tick(count * x_.columns() * simd::kTileRows);
      };
      measure_tile(0, k_);
      for (std::size_t i = 0; i < tile.rows(); ++i) {
        const auto own = static_cast<std::size_t>(labels_[first + i]);
        if (sizes[own] == 1) continue;
        // The margin keeps rounding from passing a row back and forth.
        double least = costs[own][i] * sizes[own] / (sizes[own] - 1) * (1 - 1e-9);
        std::size_t best = own;
        for (std::size_t c = 0; c < k_; ++c) {
          if (costs[c][i] * sizes[c] >= least * (sizes[c] + 1.0) || c == own) continue;
          least = costs[c][i] * sizes[c] / (sizes[c] + 1.0);
          best = c;
        }
        if (best == own) continue;
        move_row(first + i, best);
        measure_tile(own, 1);
        measure_tile(best, 1);
        ++moved;
      }
    }
    return moved;
  }

  std::size_t refill_empty_clusters() {
    std::size_t refills = 0;
    Buffer<double> costs;
    for (std::size_t c = 0; c < k_; ++c) {
      if (partition_.sizes()[c] > 0) continue;
      if (costs.empty()) {
        costs.resize(x_.rows());
        parallel_for(context_, Blocks(x_.rows(), kBlockRows), 2 * x_.columns(),
                     [&](Block block, Context&) { measure(block.first, block.last, costs); });
      }
      const std::size_t row = std::max_element(costs.begin(), costs.end()) - costs.begin();
      if (costs[row] == 0) fail_on_indistinct_rows();
      const Index donor = labels_[row];
      move_row(row, c);
      costs[row] = 0;
      for (std::size_t i = 0; i < x_.rows(); ++i) {
        if (labels_[i] == donor) measure(i, i + 1, costs);
      }
      context_.tick(x_.cells());
      ++refills;
      if (trace_ != nullptr) {
        trace_->add("refills", {Trace::count("round", round_), Trace::position("cluster", c),
                                Trace::position("row", row)});
      }
    }
    return refills;
  }

  void measure(std::size_t first, std::size_t last, Buffer<double>& costs) const {
    costs_to_own(screen_.metric(), x_, first, last, partition_.centers(), labels_.data(),
                 &costs[first]);
  }

  double distance(const double* a, const double* b) const {
    return distance_between(screen_.metric(), a, b, x_.columns());
  }

  double longest_shift(const Points& before) const {
    double longest = 0;
    for (std::size_t c = 0; c < k_; ++c) {
      longest = std::max(longest, distance(before[c], partition_.centers()[c]));
    }
    return longest;
  }

  void record_centers() const {
    for (std::size_t c = 0; c < k_; ++c) {
      for (std::size_t j = 0; j < x_.columns(); ++j) {
        trace_->add("centers", {Trace::count("round", round_), Trace::position("cluster", c),
                                Trace::count("size", partition_.sizes()[c]),
                                Trace::number("value", partition_.centers()[c][j])});
      }
    }
  }

  void record_assignment() const {
    const Points rows(x_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      trace_->add("labels", {Trace::count("round", round_), Trace::position("row", i),
                             Trace::position("cluster", labels_[i])});
      for (std::size_t c = 0; c < k_; ++c) {
        trace_->add("distances",
                    {Trace::number("distance", distance(rows[i], partition_.centers()[c]))});
      }
    }
  }

  void record_round(std::size_t moved, double shift) const {
    record_centers();
    const std::vector<double> costs =
        cluster_costs(context_, screen_, partition_.centers(), labels_);
    trace_->add(
        "rounds",
        {Trace::count("round", round_), Trace::count("moved", moved), Trace::number("shift", shift),
         Trace::number("cost", std::accumulate(costs.begin(), costs.end(), 0.0))});
  }

  Context& context_;
  const Screen& screen_;
  MatrixView x_;
  Trace* trace_;
  std::size_t k_;
  Partition partition_;
  CenterSearch search_;
  Buffer<Index>& labels_;
  std::size_t round_ = 0;
};

}  // namespace

KMeansResult lloyd(Context& context, const Screen& screen, Points centers,
                   const KMeansOptions& options, Trace* trace) {
  return Lloyd(context, screen, std::move(centers), trace).run(options);
}

std::vector<double> cluster_costs(Context& context, const Screen& screen, const Points& centers,
                                  Span<const Index> labels) {
  const MatrixView x = screen.data();
  const std::size_t k = centers.size();
  const Blocks blocks(x.rows(), std::max(kBlockRows, k));
  std::vector<double> parts(blocks.size() * k);
  parallel_for(context, blocks, 2 * x.columns(), [&](Block block, Context&) {
    Buffer<double> costs(block.size());
    costs_to_own(screen.metric(), x, block.first, block.last, centers, labels.data(), costs.data());
    for (std::size_t i = block.first; i < block.last; ++i) {
      parts[block.index * k + labels[i]] += costs[i - block.first];
    }
  });
  for (std::size_t i = k; i < parts.size(); ++i) parts[i % k] += parts[i];
  parts.resize(k);
  return parts;
}

}  // namespace lode
