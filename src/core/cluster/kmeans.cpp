#include "core/cluster/kmeans.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "core/base/parallel.h"
#include "core/cluster/kmeans_lloyd.h"
#include "core/cluster/kmeans_seeding.h"
#include "core/index/center_search.h"
#include "core/stats/distinct.h"

namespace lode {
namespace {

double total(const std::vector<double>& costs) {
  return std::accumulate(costs.begin(), costs.end(), 0.0);
}

// A column-major copy of `size` random rows, and of as many more as it takes to have k distinct.
Buffer<double> sample_rows(Context& context, MatrixView x, std::size_t size, std::size_t k,
                           Random& random) {
  std::vector<std::size_t> rows;
  DistinctRows distinct(x);
  for (Urn urn(x.rows()); !urn.empty() && (rows.size() < size || distinct.size() < k);) {
    const std::size_t row = urn.draw(random);
    const bool needed = distinct.size() < k && distinct.add(row);
    if (needed || rows.size() < size) rows.push_back(row);
    context.tick(100);
  }
  std::sort(rows.begin(), rows.end());
  Buffer<double> sample;
  sample.reserve(rows.size() * x.columns());
  for (std::size_t j = 0; j < x.columns(); ++j) {
    for (const std::size_t row : rows) sample.push_back(x(row, j));
  }
  return sample;
}

// One start on all rows, or on a sample; in that case only `centers` and `costs` are of all rows.
KMeansResult run_start(Context& context, const Screen& screen, const KMeansOptions& options,
                       std::size_t start, Trace* trace) {
  const MatrixView x = screen.data();
  Random random(options.seed, start);
  if (options.sample_size == 0) {
    return lloyd(context, screen, seed_centers(context, x, options, random, trace), options, trace);
  }
  const Buffer<double> values = sample_rows(context, x, options.sample_size, options.k, random);
  const MatrixView sample(values.data(), values.size() / x.columns(), x.columns());
  KMeansResult fit =
      lloyd(context, Screen(context, sample, options.metric),
            seed_centers(context, sample, options, random, nullptr), options, nullptr);
  const Buffer<Index> labels = nearest_centers(context, screen, fit.centers);
  fit.costs = cluster_costs(context, screen, fit.centers, labels);
  return fit;
}

}  // namespace

KMeansResult kmeans(Context& context, MatrixView x, const KMeansOptions& options, Trace* trace) {
  const Screen screen(context, x, options.metric);
  const bool sampled = options.sample_size > 0;
  context.plan((options.starts + (sampled ? 1 : 0)) * options.max_rounds);

  // Many small starts go to one thread each. Large ones run in turn and share the threads, which
  // holds the memory of one start only.
  const bool side_by_side = x.rows() <= 50'000 && options.starts >= context.threads();
  const std::size_t work = options.starts * (x.rows() * 200 + x.cells() * options.k);

  KMeansResult best;
  std::size_t winner = options.starts;
  std::vector<double> costs(options.starts);
  std::mutex mutex;
  parallel_for(context, options.starts, side_by_side ? work : 0,
               [&](std::size_t start, Context& worker) {
                 KMeansResult fit = run_start(worker, screen, options, start, nullptr);
                 const std::lock_guard<std::mutex> lock(mutex);
                 costs[start] = total(fit.costs);
                 if (winner == options.starts ||
                     std::pair(costs[start], start) < std::pair(costs[winner], winner)) {
                   winner = start;
                   best = std::move(fit);
                 }
               });

  if (sampled) {
    best = lloyd(context, screen, best.centers, options, trace);
  } else if (trace != nullptr) {
    best = run_start(context, screen, options, winner, trace);
  }
  best.start_costs = std::move(costs);
  return best;
}

}  // namespace lode
