#include "core/cluster/kmeans_lloyd.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "core/base/parallel.h"
#include "core/base/select.h"
#include "core/cluster/kmeans_partition.h"
#include "core/cluster/kmeans_seeding.h"

namespace lode {
namespace {

constexpr std::size_t kBlockRows = 8192;
constexpr double kExpired = -std::numeric_limits<double>::infinity();

// The bounds follow Hamerly (2010), folded into one number a row. A row that was nearer to its
// centre than to any other by some margin cannot move before its own centre and the fastest other
// one have together travelled that far. `drift_` sums that travel for each cluster, and `expiry_`
// holds the drift at which a row must be looked at again; so a skipped row is never written to.
class Lloyd {
 public:
  Lloyd(Context& context, const CenterSearch& search, Points centers, Trace* trace)
      : context_(context),
        search_(search),
        x_(search.data()),
        trace_(trace),
        k_(centers.size()),
        blocks_(x_.rows(), kBlockRows),
        partition_(x_, search.metric(), std::move(centers)),
        labels_(x_.rows()),
        expiry_(x_.rows()),
        drift_(k_),
        moves_(blocks_.size()),
        workers_(context),
        searched_(x_.rows()) {}

  KMeansResult run(const KMeansOptions& options) {
    KMeansResult result;
    Points before;
    if (trace_ != nullptr) record_centers();
    while (result.stop == KMeansStop::max_rounds && round_ < options.max_rounds) {
      ++round_;
      before = partition_.centers();
      std::size_t moved = assign();
      if (trace_ != nullptr) record_assignment();
      partition_.apply(context_, moves_, labels_);
      result.refills += refill_empty_clusters();
      if (moved == 0 && options.transfers) moved = transfer_rows();
      const double shift = add_drift(before);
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
    result.costs = cluster_costs(context_, search_, result.centers, labels_);
    result.labels = std::move(labels_);
    return result;
  }

 private:
  struct Worker {
    explicit Worker(std::size_t dims) : answers(dims) {}
    CenterSearch::Answers answers;
    Buffer<Index> due;
    Buffer<Move> moves;
  };

  // Returns the number of rows that changed their cluster.
  std::size_t assign() {
    const CenterSearch::Centers centers = search_.prepare(partition_.centers());
    const std::size_t work = 3 * x_.rows() + searched_ * (k_ * (x_.columns() + 4) / 8 + 40);
    searched_ = 0;
    parallel_for(context_, blocks_.size(), work, [&](std::size_t b, Context& context) {
      assign_block(context, blocks_[b], centers, workers_.get(context, x_.columns()));
    });
    std::size_t moved = 0;
    for (const Buffer<Move>& part : moves_) moved += part.size();
    return moved;
  }

  void assign_block(Context& context, Block block, const CenterSearch::Centers& centers,
                    Worker& worker) {
    Index* labels = labels_.data();
    double* expiry = expiry_.data();
    const double* drift = drift_.data();
    Index* due = scratch(worker.due, block.size());
    std::size_t count = 0;
    if (round_ == 1) {
      count = block.size();
      std::iota(due, due + count, static_cast<Index>(block.first));
      std::fill_n(labels + block.first, count, kUnassigned);
    } else {
      for_each_if(
          block.first, block.last, [&](std::size_t i) { return !(expiry[i] > drift[labels[i]]); },
          [&](std::size_t i) { due[count++] = static_cast<Index>(i); });
    }
    searched_ += count;

    search_.find(context, {due, count}, centers, worker.answers);
    const Index* nearest = worker.answers.centers();
    const double* margins = worker.answers.margins();
    Buffer<Move>& moves = worker.moves;
    moves.clear();
    for_each_if(
        0, count, [&](std::size_t i) { return labels[due[i]] != nearest[i]; },
        [&](std::size_t i) {
          Move& move = moves.emplace_back();
          move.row = due[i];
          move.from = std::exchange(labels[due[i]], nearest[i]);
          move.to = nearest[i];
        });
    for (std::size_t i = 0; i < count; ++i) expiry[due[i]] = drift[nearest[i]] + margins[i];
    moves_[block.index] = moves;
  }

  void move_row(std::size_t row, std::size_t cluster) {
    const Buffer<Move> move{{static_cast<Index>(row), labels_[row], static_cast<Index>(cluster)}};
    labels_[row] = static_cast<Index>(cluster);
    expiry_[row] = kExpired;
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
        tile_costs(context_.simd(), Metric::euclidean, tile, centers[center], count, &costs[center]);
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
        parallel_for(context_, blocks_, 2 * x_.columns(),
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
    costs_to_own(search_.metric(), x_, first, last, partition_.centers(), labels_.data(),
                 &costs[first]);
  }

  double distance(const double* a, const double* b) const {
    return cost_to_distance(search_.metric(), cost_between(search_.metric(), a, b, x_.columns()));
  }

  // Returns the longest way that a centre went.
  double add_drift(const Points& before) {
    shifts_.resize(k_);
    double longest = 0;
    double second = 0;
    for (std::size_t c = 0; c < k_; ++c) {
      shifts_[c] = distance(before[c], partition_.centers()[c]);
      second = std::max(second, std::min(longest, shifts_[c]));
      longest = std::max(longest, shifts_[c]);
    }
    for (std::size_t c = 0; c < k_; ++c) {
      const double other = shifts_[c] == longest ? second : longest;
      drift_[c] = (drift_[c] + shifts_[c] + other) * (1 + 1e-9);  // Rounding errs upwards.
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
        cluster_costs(context_, search_, partition_.centers(), labels_);
    trace_->add("rounds", {Trace::count("round", round_), Trace::count("moved", moved),
                           Trace::number("shift", shift),
                           Trace::number("cost", std::accumulate(costs.begin(), costs.end(), 0.0))});
  }

  Context& context_;
  const CenterSearch& search_;
  MatrixView x_;
  Trace* trace_;
  std::size_t k_;
  Blocks blocks_;
  Partition partition_;
  Buffer<Index> labels_;
  Buffer<double> expiry_;
  std::vector<double> drift_;
  std::vector<double> shifts_;
  std::vector<Buffer<Move>> moves_;  // By block.
  PerWorker<Worker> workers_;
  std::atomic<std::size_t> searched_;  // Rows in the last round: the forecast for the next.
  std::size_t round_ = 0;
};

}  // namespace

KMeansResult lloyd(Context& context, const CenterSearch& search, Points centers,
                   const KMeansOptions& options, Trace* trace) {
  return Lloyd(context, search, std::move(centers), trace).run(options);
}

std::vector<double> cluster_costs(Context& context, const CenterSearch& search,
                                  const Points& centers, Span<const Index> labels) {
  const MatrixView x = search.data();
  const std::size_t k = centers.size();
  const Blocks blocks(x.rows(), std::max(kBlockRows, k));
  std::vector<double> parts(blocks.size() * k);
  parallel_for(context, blocks, 2 * x.columns(), [&](Block block, Context&) {
    Buffer<double> costs(block.size());
    costs_to_own(search.metric(), x, block.first, block.last, centers, labels.data(), costs.data());
    for (std::size_t i = block.first; i < block.last; ++i) {
      parts[block.index * k + labels[i]] += costs[i - block.first];
    }
  });
  for (std::size_t i = k; i < parts.size(); ++i) parts[i % k] += parts[i];
  parts.resize(k);
  return parts;
}

}  // namespace lode
