#include "core/base/unfused.h"

#include "core/cluster/medoids_search.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <tuple>

#include "core/base/parallel.h"
#include "core/cluster/medoids_climb.h"
#include "core/cluster/medoids_screen.h"

namespace lode {
namespace {

// A state that also knows which rows are medoids, and records its swaps.
class Swapper {
 public:
  Swapper(const Space& space, MedoidState& state, Trace* trace)
      : space_(space), state_(state), trace_(trace), chosen_(space.size()) {
    for (const Index medoid : state.medoids) chosen_[medoid] = true;
  }

  bool chosen(Index row) const { return chosen_[row]; }
  std::size_t swaps() const { return swaps_; }

  void swap(Context& context, std::size_t slot, Index row) {
    chosen_[state_.medoids[slot]] = false;
    chosen_[row] = true;
    state_.swap(context, space_, slot, row);
    ++swaps_;
    record_medoids(trace_, state_.medoids, state_.cost, true);
  }

 private:
  const Space& space_;
  MedoidState& state_;
  Trace* trace_;
  std::vector<bool> chosen_;
  std::size_t swaps_ = 0;
};

double largest_distance(Context& context, const Space& space) {
  const std::size_t n = space.size();
  std::vector<double> largest(n);
  PerWorker<Buffer<double>> buffers(context);
  parallel_for(context, n, n * n * space.work() / 2, [&](std::size_t i, Context& worker) {
    const auto row = static_cast<Index>(i);
    double* distances = scratch(buffers.get(worker), n);
    space.measure(worker, {&row, 1}, i, n, distances, n);
    largest[i] = *std::max_element(distances, distances + (n - i));
  });
  return *std::max_element(largest.begin(), largest.end());
}

double change_in_row_order(const MedoidState& state, Index slot, const Buffer<double>& distances) {
  double change = 0;
  for (std::size_t i = 0; i < distances.size(); ++i) {
    const double left = state.slots[i] == slot ? state.second[i] : state.nearest[i];
    change += std::min(left, distances[i]) - state.nearest[i];
  }
  return change;
}

// The screen finds the swaps within rounding of the best; their sums in row order decide.
MedoidOffer steepest_swap(Context& context, const Space& space, const MedoidState& state,
                          const Swapper& swapper, Trace* trace) {
  const std::vector<MedoidOffer> offers = screen_medoids(context, space, state, 0, space.size());
  double bound = 0;
  for (const MedoidOffer& offer : offers) {
    if (!swapper.chosen(offer.row)) bound = std::min(bound, offer.change);
  }
  bound = trace != nullptr ? std::numeric_limits<double>::infinity() : bound + 1e-10 * state.cost;

  std::vector<Index> slots(state.medoids.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::sort(slots.begin(), slots.end(),
            [&](Index a, Index b) { return state.medoids[a] < state.medoids[b]; });
  std::vector<double> changes(slots.size());
  Buffer<double> distances;
  MedoidOffer best{0, 0, 0, 0};
  for (const MedoidOffer& offer : offers) {
    if (swapper.chosen(offer.row) || offer.change > bound) continue;
    measure_medoid(context, space, offer.row, distances);
    state.changes(context, distances.data(), changes);
    for (const Index slot : slots) {
      if (changes[slot] > bound) continue;
      const double change = change_in_row_order(state, slot, distances);
      context.tick(4 * space.size());
      if (change < best.change) best = {offer.row, slot, change, 0};
      if (trace == nullptr) continue;
      trace->add("swaps", {Trace::position("round", swapper.swaps()),
                           Trace::position("removed", state.medoids[slot]),
                           Trace::position("added", offer.row), Trace::number("change", change)});
    }
  }
  return best;
}

// Makes the offered swaps that still help, best first. Rows of one cluster mostly offer the same
// gain, so the rest of a cluster waits for the next round once two of them have come too late.
void take_offers(Context& context, const Space& space, const MedoidState& state, Swapper& swapper,
                 std::vector<MedoidOffer> offers) {
  const auto useless = [&](const MedoidOffer& offer) {
    return offer.change >= state.least_change() || swapper.chosen(offer.row);
  };
  offers.erase(std::remove_if(offers.begin(), offers.end(), useless), offers.end());
  std::sort(offers.begin(), offers.end(), [](const MedoidOffer& a, const MedoidOffer& b) {
    return std::tie(a.change, a.row) < std::tie(b.change, b.row);
  });
  std::vector<int> failures(state.medoids.size());
  std::vector<double> changes(state.medoids.size());
  Buffer<double> distances;
  for (const MedoidOffer& offer : offers) {
    int& failed = failures[state.slots[offer.row]];
    if (failed == 2) continue;
    measure_medoid(context, space, offer.row, distances);
    state.changes(context, distances.data(), changes);
    const auto best = std::min_element(changes.begin(), changes.end());
    if (*best < state.least_change()) {
      swapper.swap(context, best - changes.begin(), offer.row);
    } else {
      ++failed;
    }
  }
}

// The change of each swap of `rows[i]` into `slots[i]`.
std::vector<double> price_swaps(Context& context, const Space& space, const MedoidState& state,
                                Span<const Index> rows, Span<const Index> slots,
                                PerWorker<Buffer<double>>& buffers) {
  constexpr std::size_t kRun = 256;
  const Blocks blocks(space.size(), 8 * kRun);
  const std::size_t count = rows.size();
  std::vector<double> parts(blocks.size() * count);
  parallel_for(context, blocks, count * space.work() / 2, [&](Block block, Context& worker) {
    double* distances = scratch(buffers.get(worker), count * kRun);
    for (std::size_t first = block.first; first < block.last; first += kRun) {
      const std::size_t last = std::min(block.last, first + kRun);
      space.measure(worker, rows, first, last, distances, kRun);
      for (std::size_t i = 0; i < count; ++i) {
        parts[block.index * count + i] +=
            state.change(worker.simd(), slots[i], distances + i * kRun, first, last);
      }
    }
  });
  for (std::size_t i = count; i < parts.size(); ++i) parts[i % count] += parts[i];
  parts.resize(count);
  return parts;
}

}  // namespace

std::vector<Index> build_medoids(Context& context, const Space& space, std::size_t k,
                                 Trace* trace) {
  const std::size_t n = space.size();
  MedoidState state;
  state.medoids = {0};  // A slot for the screen, whose prices of swaps are not used.
  state.slots.assign(n, 0);
  state.nearest.assign(n, largest_distance(context, space) * 1.1 + 1);
  state.second = state.nearest;

  std::vector<Index> medoids;
  std::vector<bool> chosen(n);
  Buffer<double> distances;
  while (medoids.size() < k) {
    MedoidOffer best{0, 0, 0, 0};
    for (const MedoidOffer& offer : screen_medoids(context, space, state, 0, n)) {
      if (!chosen[offer.row] && offer.added <= best.added) best = offer;
    }
    chosen[best.row] = true;
    medoids.push_back(best.row);
    measure_medoid(context, space, best.row, distances);
    for (std::size_t i = 0; i < n; ++i) state.nearest[i] = std::min(state.nearest[i], distances[i]);
    if (medoids.size() < k) {
      record_medoids(trace, medoids,
                     std::accumulate(state.nearest.begin(), state.nearest.end(), 0.0), true);
    }
    context.advance(n);
  }
  return medoids;
}

std::size_t swap_steepest(Context& context, const Space& space, MedoidState& state, Trace* trace) {
  // PAM also takes gains that may be errors of rounding, which could go on for ever.
  constexpr double kRounding = 16 * std::numeric_limits<double>::epsilon();
  Swapper swapper(space, state, trace);
  for (int doubtful = 0; doubtful < 100 && state.cost > 0;) {
    const MedoidOffer best = steepest_swap(context, space, state, swapper, trace);
    if (best.change >= -kRounding * state.cost) break;
    if (best.change >= state.least_change()) ++doubtful;
    swapper.swap(context, best.slot, best.row);
    context.advance(space.size());
  }
  return swapper.swaps();
}

std::size_t swap_eagerly(Context& context, const Space& space, MedoidState& state, Trace* trace) {
  const std::size_t n = space.size();
  const Blocks batches(n, n < 1024 ? kOfferTile : 4 * kOfferTile * (n / 4096 + 1));
  Swapper swapper(space, state, trace);
  for (std::size_t i = 0, quiet = 0; quiet < batches.size() && state.cost > 0; ++i) {
    const Block batch = batches[i % batches.size()];
    const std::size_t before = swapper.swaps();
    take_offers(context, space, state, swapper,
                screen_medoids(context, space, state, batch.first, batch.last));
    quiet = swapper.swaps() == before ? quiet + 1 : 0;
    context.advance(batch.size());
  }
  return swapper.swaps();
}

std::size_t swap_randomly(Context& context, const Space& space, MedoidState& state,
                          std::size_t max_failures, Random& random, Trace* trace) {
  const std::size_t k = state.medoids.size();
  Swapper swapper(space, state, trace);
  PerWorker<Buffer<double>> buffers(context);
  std::array<Index, 32> rows{};
  std::array<Index, 32> slots{};
  for (std::size_t failures = 0; failures < max_failures && k < space.size();) {
    // Tries are priced together, the more the rarer success is. Those after one are void.
    const std::size_t count = std::min({rows.size(), 2 + failures / 2, max_failures - failures});
    for (std::size_t i = 0; i < count; ++i) {
      slots[i] = static_cast<Index>(random.below(k));
      do {
        rows[i] = static_cast<Index>(random.below(space.size()));
      } while (swapper.chosen(rows[i]));
    }
    const std::vector<double> changes =
        price_swaps(context, space, state, {rows.data(), count}, {slots.data(), count}, buffers);
    for (std::size_t i = 0; i < count; ++i) {
      if (changes[i] < state.least_change()) {
        swapper.swap(context, slots[i], rows[i]);
        failures = 0;
        break;
      }
      ++failures;
      if (trace == nullptr) continue;
      std::vector<Index> tried = state.medoids;
      tried[slots[i]] = rows[i];
      record_medoids(trace, tried, state.cost + changes[i], false);
    }
    context.advance(count);
  }
  return swapper.swaps();
}

}  // namespace lode
