#include "core/cluster/medoids_climb.h"

#include <algorithm>
#include <numeric>

namespace lode {
namespace {

// The smallest cluster comes first.
std::vector<std::size_t> bad_medoids(const std::vector<Index>& sizes, double min_deviation) {
  const std::size_t smallest = std::min_element(sizes.begin(), sizes.end()) - sizes.begin();
  const double mean = std::accumulate(sizes.begin(), sizes.end(), 0.0) / sizes.size();
  std::vector<std::size_t> bad{smallest};
  for (std::size_t m = 0; m < sizes.size(); ++m) {
    if (m != smallest && sizes[m] < mean * min_deviation) bad.push_back(m);
  }
  return bad;
}

}  // namespace

void MedoidPool::draw(Context& context, Random& random, std::size_t count,
                      std::vector<Index>& medoids) const {
  for (Urn urn(size); medoids.size() < count && !urn.empty();) {
    const Index drawn = row(urn.draw(random));
    if (std::all_of(medoids.begin(), medoids.end(), [&](Index m) { return differ(m, drawn); })) {
      medoids.push_back(drawn);
    }
    context.tick(100 + 20 * medoids.size());
  }
}

MedoidSet climb_medoids(Context& context, std::vector<Index> medoids, const MedoidPool& pool,
                        const ClimbOptions& options,
                        const std::function<MedoidTrial(const std::vector<Index>&)>& evaluate,
                        Random& random, Trace* trace) {
  const std::size_t k = medoids.size();
  MedoidTrial best = evaluate(medoids);
  record_medoids(trace, medoids, best.cost, true);
  std::size_t swaps = 0;
  for (std::size_t failures = 0; failures < options.max_failures;) {
    ++failures;
    const std::vector<std::size_t> bad = bad_medoids(best.sizes, options.min_deviation);
    std::vector<Index> tried = medoids;
    pool.draw(context, random, k + bad.size(), tried);
    if (tried.size() == k) break;
    for (std::size_t i = k; i < tried.size(); ++i) tried[bad[i - k]] = tried[i];
    tried.resize(k);

    MedoidTrial trial = evaluate(tried);
    record_medoids(trace, tried, trial.cost, trial.cost < best.cost);
    if (trial.cost < best.cost) {
      best = std::move(trial);
      medoids = std::move(tried);
      ++swaps;
      failures = 0;
    }
  }
  return {std::move(medoids), best.cost, swaps};
}

void record_medoids(Trace* trace, const std::vector<Index>& medoids, double cost, bool kept) {
  if (trace == nullptr) return;
  trace->add("steps", {trace->positions("medoids", medoids), Trace::number("cost", cost),
                       Trace::flag("kept", kept)});
}

}  // namespace lode
