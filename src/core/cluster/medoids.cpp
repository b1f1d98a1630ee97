#include "core/base/unfused.h"

#include "core/cluster/medoids.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/cluster/medoids_search.h"

namespace lode {
namespace {

MedoidPool all_rows(const Space& space) {
  return {space.size(), [](std::size_t place) { return static_cast<Index>(place); },
          [&space](Index a, Index b) { return space.between(a, b) > 0; }};
}

MedoidSet climb(Context& context, const Space& space, std::vector<Index> medoids,
                const ClimbOptions& options, Random& random, Trace* trace) {
  const auto evaluate = [&](const std::vector<Index>& tried) {
    const MedoidState state(context, space, tried);
    MedoidTrial trial{state.cost, std::vector<Index>(tried.size())};
    for (const Index slot : state.slots) ++trial.sizes[slot];
    context.advance(1);
    return trial;
  };
  return climb_medoids(context, std::move(medoids), all_rows(space), options, evaluate, random,
                       trace);
}

std::vector<Index> first_medoids(Context& context, const Space& space, std::size_t k,
                                 Random& random) {
  std::vector<Index> medoids = draw_medoids(context, space, k, random);
  // Where distances of zero are not transitive, a draw can run out although another would not.
  for (Index row = 0; medoids.size() < k; ++row) {
    if (std::find(medoids.begin(), medoids.end(), row) == medoids.end()) medoids.push_back(row);
  }
  return medoids;
}

MedoidSet run_start(Context& context, const Space& space, const MedoidsOptions& options,
                    std::size_t start, Trace* trace) {
  const MedoidSearch search = options.also_pam && start == 0 ? MedoidSearch::pam : options.search;
  Random random(options.seed, start);
  std::vector<Index> medoids = options.medoids;
  if (medoids.empty()) {
    medoids = search == MedoidSearch::pam ? build_medoids(context, space, options.k, trace)
                                          : first_medoids(context, space, options.k, random);
  }
  if (search == MedoidSearch::climb) {
    return climb(context, space, std::move(medoids), options.climb, random, trace);
  }
  MedoidState state(context, space, std::move(medoids));
  record_medoids(trace, state.medoids, state.cost, true);
  const std::size_t swaps =
      search == MedoidSearch::pam ? swap_steepest(context, space, state, trace)
      : search == MedoidSearch::faster_pam
          ? swap_eagerly(context, space, state, trace)
          : swap_randomly(context, space, state, options.climb.max_failures, random, trace);
  return {std::move(state.medoids), state.cost, swaps};
}

// The steps of progress that all starts are likely to take.
std::size_t expected_steps(const MedoidsOptions& options, std::size_t rows) {
  if (options.search == MedoidSearch::pam) return 2 * options.k * rows;
  if (options.search == MedoidSearch::faster_pam) return 4 * options.starts * rows;
  return 6 * options.starts * options.climb.max_failures;
}

// Reading a stored distance costs about as much as computing one in two dozen dimensions.
bool worth_storing(const Space& space, const MedoidsOptions& options) {
  const bool passes =
      options.search == MedoidSearch::pam || options.search == MedoidSearch::faster_pam;
  return passes && space.size() <= 12'000 && dynamic_cast<const GivenSpace*>(&space) == nullptr &&
         (space.size() <= 1024 || space.work() >= 16);
}

}  // namespace

MedoidsResult find_medoids(Context& context, const Space& space, const MedoidsOptions& options,
                           Trace* trace) {
  const std::size_t n = space.size();
  if (worth_storing(space, options)) {
    Buffer<double> distances(n * (n - 1) / 2);
    all_pairs(context, space, distances.data());
    return find_medoids(context, GivenSpace(distances, n), options, trace);
  }

  const std::size_t starts = options.starts + (options.also_pam ? 1 : 0);
  std::vector<MedoidSet> sets(starts);
  context.plan(expected_steps(options, n));
  // On many rows, each start can use all threads itself.
  const std::size_t work =
      n > 20'000 ? 0 : starts * n * std::max<std::size_t>(n, 200) * space.work();
  parallel_for(context, starts, work, [&](std::size_t start, Context& worker) {
    sets[start] = run_start(worker, space, options, start, nullptr);
  });

  MedoidsResult result;
  for (const MedoidSet& set : sets) result.start_costs.push_back(set.cost);
  const std::vector<double>& costs = result.start_costs;
  result.best_start = std::min_element(costs.begin(), costs.end()) - costs.begin();
  if (trace != nullptr) run_start(context, space, options, result.best_start, trace);
  result.best = std::move(sets[result.best_start]);
  std::sort(result.best.medoids.begin(), result.best.medoids.end());
  return result;
}

std::vector<Index> draw_medoids(Context& context, const Space& space, std::size_t k,
                                Random& random) {
  std::vector<Index> medoids;
  all_rows(space).draw(context, random, k, medoids);
  return medoids;
}

MedoidClusters assign_to_medoids(Context& context, const Space& space, std::vector<Index> medoids,
                                 double reject) {
  const std::size_t k = medoids.size();
  MedoidState state(context, space, std::move(medoids));
  if (space.own_queries()) {
    for (std::size_t m = 0; m < k; ++m) state.slots[state.medoids[m]] = static_cast<Index>(m);
  }
  MedoidClusters clusters{std::move(state.slots), std::move(state.nearest), std::vector<Index>(k),
                          std::vector<double>(k)};
  for (std::size_t i = 0; i < space.size(); ++i) {
    Index& label = clusters.labels[i];
    if (clusters.distances[i] > reject) {
      label = -1;
    } else {
      ++clusters.sizes[label];
      clusters.costs[label] += clusters.distances[i];
    }
  }
  return clusters;
}

std::vector<Index> choose_representatives(Context& context, const Space& space, double reject) {
  constexpr std::size_t kRun = 256;
  constexpr std::size_t kBand = 32;
  std::vector<Index> chosen;
  std::vector<char> covered(space.size());
  PerWorker<Buffer<double>> buffers(context);
  const auto cover = [&](Context& worker, Span<const Index> by, std::size_t first,
                         std::size_t last) {
    double* distances = scratch(buffers.get(worker), kBand * kRun);
    const auto open = [&] { return std::find(&covered[first], covered.data() + last, 0); };
    for (std::size_t m = 0; m < by.size() && open() != covered.data() + last; m += kBand) {
      const std::size_t count = std::min(kBand, by.size() - m);
      space.measure(worker, by.part(m, count), first, last, distances, kRun);
      for (std::size_t i = first; i < last; ++i) {
        for (std::size_t j = 0; j < count && covered[i] == 0; ++j) {
          covered[i] = static_cast<char>(distances[j * kRun + i - first] <= reject);
        }
      }
    }
  };

  // A batch meets the representatives before it in parallel, and then its own in order.
  const Blocks batches(space.size(), 16 * kRun);
  context.plan(batches.size());
  for (std::size_t b = 0; b < batches.size(); ++b) {
    const Block batch = batches[b];
    const Blocks runs(batch.size(), kRun);
    const std::size_t known = chosen.size();
    parallel_for(context, runs, known * space.work(), [&](Block run, Context& worker) {
      cover(worker, chosen, batch.first + run.first, batch.first + run.last);
    });
    parallel_for(context, runs, 0, [&](Block run, Context& worker) {
      const std::size_t last = batch.first + run.last;
      cover(worker, {chosen.data() + known, chosen.size() - known}, batch.first + run.first, last);
      for (std::size_t i = batch.first + run.first; i < last; ++i) {
        if (covered[i] != 0) continue;
        chosen.push_back(static_cast<Index>(i));
        cover(worker, {&chosen.back(), 1}, i, last);
      }
    });
    context.advance(1);
  }
  return chosen;
}

}  // namespace lode
