#include "core/base/unfused.h"

#include "core/cluster/proclus.h"

#include <algorithm>
#include <numeric>

#include "core/base/infinity.h"
#include "core/base/parallel.h"
#include "core/cluster/proclus_repair.h"
#include "core/distance/segmental.h"
#include "core/stats/distinct.h"

namespace lode {
namespace {

// Rows drawn for each cluster, and the candidates for medoids that are chosen from them.
constexpr std::size_t kDrawnPerCluster = 30;
constexpr std::size_t kCandidatesPerCluster = 10;

// A copy of `size` random rows, or of a few more if that is what gives it k distinct ones.
class RowSample {
 public:
  RowSample(Context& context, MatrixView x, std::size_t size, std::size_t k, Random& random)
      : view_(x) {
    if (size >= x.rows()) return;
    DistinctRows distinct(x);
    for (Urn urn(x.rows()); !urn.empty() && (rows_.size() < size || distinct.size() < k);) {
      const std::size_t row = urn.draw(random);
      const bool needed = distinct.size() < k && distinct.add(row);
      if (needed || rows_.size() < size) rows_.push_back(static_cast<Index>(row));
      context.tick(100 + x.columns());
    }
    std::sort(rows_.begin(), rows_.end());
    values_.reserve(rows_.size() * x.columns());
    for (std::size_t j = 0; j < x.columns(); ++j) {
      for (const Index row : rows_) values_.push_back(x(row, j));
    }
    view_ = {values_.data(), rows_.size(), x.columns()};
  }
  RowSample(const RowSample&) = delete;
  RowSample& operator=(const RowSample&) = delete;

  MatrixView view() const { return view_; }
  Index original(Index row) const { return rows_.empty() ? row : rows_[row]; }

 private:
  std::vector<Index> rows_;
  Buffer<double> values_;
  MatrixView view_;
};

// Farthest-first among random rows. The candidates all differ.
std::vector<Index> choose_candidates(Context& context, MatrixView x, std::size_t k,
                                     Random& random) {
  const RowSample sample(context, x, kDrawnPerCluster * k, k, random);
  const MatrixView drawn = sample.view();
  std::vector<Index> all(x.columns());
  std::iota(all.begin(), all.end(), 0);
  std::vector<double> nearest(drawn.rows(), kInfinity);
  std::vector<double> distances(drawn.rows());
  std::vector<Index> candidates;
  auto next = static_cast<Index>(random.below(drawn.rows()));
  while (candidates.size() < kCandidatesPerCluster * k &&
         (nearest[next] > 0 || candidates.size() < k)) {
    candidates.push_back(sample.original(next));
    segmental_distances(context.simd(), drawn, 0, drawn.rows(), Points(drawn, {&next, 1})[0], all,
                        distances.data());
    for (std::size_t i = 0; i < drawn.rows(); ++i) nearest[i] = std::min(nearest[i], distances[i]);
    nearest[next] = -1;
    next = static_cast<Index>(std::max_element(nearest.begin(), nearest.end()) - nearest.begin());
    context.tick(drawn.cells());
  }
  return candidates;
}

// A medoid stays in its own cluster, although it may tie with another in that one's columns.
Buffer<Index> assign_rows(Context& context, MatrixView x, const std::vector<Index>& medoids,
                          const Subspaces& subspaces, Span<const double> radii = {}) {
  Buffer<Index> labels = assign_to_subspaces(context, x, subspaces, radii).labels;
  for (std::size_t c = 0; c < medoids.size(); ++c) labels[medoids[c]] = static_cast<Index>(c);
  return labels;
}

double cost_of(Context& context, MatrixView x, Span<const Index> labels,
               const Subspaces& subspaces) {
  const Points centroids = cluster_centroids(context, x, labels, subspaces.centers);
  return subspace_cost(cluster_spreads(context, x, labels, centroids), subspaces,
                       cluster_sizes(labels, centroids.size()));
}

SubspaceFit fit_medoids(Context& context, MatrixView x, const std::vector<Index>& medoids,
                        std::size_t total_columns) {
  SubspaceFit fit{{Points(x, medoids), {}}, {}, 0};
  fit.subspaces.columns = choose_columns(
      spread_scores(locality_spreads(context, x, fit.subspaces.centers)), total_columns);
  fit.labels = assign_rows(context, x, medoids, fit.subspaces);
  fit.cost = cost_of(context, x, fit.labels, fit.subspaces);
  return fit;
}

// Each cluster's row that is nearest to its centre.
std::vector<Index> central_rows(Context& context, MatrixView x, const SubspaceFit& fit) {
  std::vector<Index> rows(fit.subspaces.columns.size());
  Buffer<double> distances(x.rows());
  for (std::size_t c = 0; c < rows.size(); ++c) {
    segmental_distances(context.simd(), x, 0, x.rows(), fit.subspaces.centers[c],
                        fit.subspaces.columns[c], distances.data());
    double least = kInfinity;
    for (std::size_t i = 0; i < x.rows(); ++i) {
      if (fit.labels[i] != static_cast<Index>(c) || distances[i] >= least) continue;
      least = distances[i];
      rows[c] = static_cast<Index>(i);
    }
    context.tick(x.cells());
  }
  return rows;
}

struct Start {
  std::vector<Index> medoids;
  std::vector<std::vector<Index>> columns;
  double cost = 0;
};

Start run_proclus_start(Context& context, MatrixView x, const ProclusOptions& options,
                        std::size_t start, Trace* trace) {
  Random random(options.seed, start + 1);
  const std::vector<Index> candidates = choose_candidates(context, x, options.k, random);
  const MedoidPool pool{candidates.size(), [&](std::size_t place) { return candidates[place]; },
                        std::not_equal_to<>()};
  std::vector<Index> medoids;
  pool.draw(context, random, options.k, medoids);
  const auto evaluate = [&](const std::vector<Index>& tried) {
    const SubspaceFit fit = fit_medoids(context, x, tried, options.total_columns);
    return MedoidTrial{fit.cost, cluster_sizes(fit.labels, options.k)};
  };
  medoids = climb_medoids(context, medoids, pool, options.climb, evaluate, random, trace).medoids;

  SubspaceFit fit = fit_medoids(context, x, medoids, options.total_columns);
  if (options.repair) {
    repair_subspaces(context, x, options.total_columns, options.climb.max_failures, random, fit);
    medoids = central_rows(context, x, fit);
  }
  return {std::move(medoids), std::move(fit.subspaces.columns), fit.cost};
}

}  // namespace

ProclusResult proclus(Context& context, MatrixView x, const ProclusOptions& options, Trace* trace) {
  Random random(options.seed, 0);
  const RowSample sample(context, x, options.sample_size, options.k, random);
  std::vector<Start> starts(options.starts);
  context.plan(options.starts + 1);
  parallel_for(context, options.starts, options.starts * sample.view().cells() * 200,
               [&](std::size_t start, Context& worker) {
                 starts[start] = run_proclus_start(worker, sample.view(), options, start, nullptr);
                 worker.advance(1);
               });

  ProclusResult result;
  for (const Start& start : starts) result.start_costs.push_back(start.cost);
  const std::vector<double>& costs = result.start_costs;
  const std::size_t winner = std::min_element(costs.begin(), costs.end()) - costs.begin();
  if (trace != nullptr) run_proclus_start(context, sample.view(), options, winner, trace);

  const Start& best = starts[winner];
  std::vector<std::size_t> order(options.k);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return best.medoids[a] < best.medoids[b]; });
  Subspaces& subspaces = result.subspaces;
  for (const std::size_t c : order) {
    result.medoids.push_back(sample.original(best.medoids[c]));
    subspaces.columns.push_back(best.columns[c]);
  }
  subspaces.centers = Points(x, result.medoids);

  result.spreads = cluster_spreads(context, x, assign_rows(context, x, result.medoids, subspaces),
                                   subspaces.centers);
  result.scores = spread_scores(result.spreads);
  subspaces.columns = choose_columns(result.scores, options.total_columns);
  result.radii = options.outliers ? subspace_radii(context, subspaces)
                                  : std::vector<double>(options.k, kInfinity);
  result.labels = assign_rows(context, x, result.medoids, subspaces, result.radii);
  result.cost = cost_of(context, x, result.labels, subspaces);
  return result;
}

}  // namespace lode
