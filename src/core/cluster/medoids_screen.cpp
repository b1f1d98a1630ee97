#include "core/base/unfused.h"

#include "core/cluster/medoids_screen.h"

#include <array>
#include <memory>
#include <numeric>

#include "core/base/parallel.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

using simd::kLanes;

constexpr std::size_t kGroup = 8;       // Candidates in the widest vector.
constexpr std::size_t kScreenRun = 64;  // Rows that are measured at once.

// A lane follows one candidate through the rows, so its sums have one order on every path.
struct alignas(64) TileSums {
  std::array<double, kOfferTile> values;
};

struct Tally {
  const MedoidState* state;
  TileSums* gains;   // What the rows that are nearer to the candidate save.
  TileSums* losses;  // By slot: what its other rows pay if its medoid leaves.
};

template <class Isa, class V>
LODE_INLINE void add_row(V& distance, const V& nearest, const V& second, V& gain, double* losses) {
  V closer = distance;
  Isa::lower(closer, nearest);
  gain += closer - nearest;
  Isa::lower(distance, second);
  V loss;
  simd::load(loss, losses);
  loss += distance - closer;
  simd::store(losses, loss);
}

// Rows whose distances to the candidates lie together. Each row's lie `step` after those of the
// last, and `step` falls by `shrink` from row to row.
struct ByRowKernel {
  template <class Isa>
  LODE_INLINE static void run(Tally tally, std::size_t first, std::size_t last, std::size_t width,
                              const double* distances, std::size_t step, std::size_t shrink) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kAhead = 8;
    for (std::size_t row = first; row < last; ++row) {
      if (shrink > 0 && row + kAhead < last) {
        const double* ahead = distances + kAhead * step - kAhead * (kAhead - 1) / 2;
        LODE_UNROLL for (std::size_t c = 0; c < kOfferTile; c += 8) __builtin_prefetch(ahead + c);
        __builtin_prefetch(ahead + kOfferTile - 1);
      }
      V nearest;
      V second;
      Isa::fill(nearest, tally.state->nearest[row]);
      Isa::fill(second, tally.state->second[row]);
      double* losses = tally.losses[tally.state->slots[row]].values.data();
      double* gains = tally.gains->values.data();
      for (std::size_t c = 0; c < width; c += kLanes<double, Isa>) {
        V distance;
        V gain;
        simd::load(distance, distances + c);
        simd::load(gain, gains + c);
        add_row<Isa>(distance, nearest, second, gain, losses + c);
        simd::store(gains + c, gain);
      }
      if (row + 1 < last) distances += step;
      step -= shrink;
    }
  }
};

// A group of candidates, each with its own run of distances to the rows from `first` on.
struct ByCandidateKernel {
  template <class V, std::size_t... Lane>
  LODE_INLINE static void gather(V& to, const double* const* runs, std::size_t i,
                                 std::index_sequence<Lane...> /*lanes*/) {
    to = V{runs[Lane][i]...};
  }

  template <class Isa>
  LODE_INLINE static void run(Tally tally, std::size_t first, std::size_t last, std::size_t place,
                              std::array<const double*, kGroup> runs) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kWidth = kLanes<double, Isa>;
    const Index* slots = tally.state->slots.data() + first;
    const double* nearests = tally.state->nearest.data() + first;
    const double* seconds = tally.state->second.data() + first;
    V gains[kGroup / kWidth];
    simd::load(gains, &tally.gains->values[place]);
    for (std::size_t i = 0; i < last - first; ++i) {
      V nearest;
      V second;
      Isa::fill(nearest, nearests[i]);
      Isa::fill(second, seconds[i]);
      double* losses = &tally.losses[slots[i]].values[place];
      LODE_UNROLL for (std::size_t v = 0; v < kGroup / kWidth; ++v) {
        V distance;
        gather(distance, runs.data() + v * kWidth, i, std::make_index_sequence<kWidth>());
        add_row<Isa>(distance, nearest, second, gains[v], losses + v * kWidth);
      }
    }
    simd::store(&tally.gains->values[place], gains);
  }
};

class TileScreen {
 public:
  TileScreen(const Space& space, const MedoidState& state)
      : space_(space), sums_(state.medoids.size() + 1), tally_{&state, &sums_[0], &sums_[1]} {}

  void screen(Context& context, std::size_t first, std::size_t last, MedoidOffer* offers) {
    std::fill(sums_.begin(), sums_.end(), TileSums{});
    const auto* given = dynamic_cast<const GivenSpace*>(&space_);
    const std::size_t n = space_.size();
    if (given == nullptr || n - first < 2 * kGroup) {
      add_measured(context, first, last, 0, n);
    } else {
      // Lanes past the last candidate read on into the distances of later rows, of which there
      // are enough.
      const double* distances = given->distances().data();
      if (first > 0) {
        simd::dispatch<ByRowKernel>(context.simd(), tally_, std::size_t{0}, first, last - first,
                                    distances + pair_place(n, 0, first), n - 2, std::size_t{1});
      }
      add_measured(context, first, last, first, last);
      for (std::size_t c = first; c < last && last < n; c += kGroup) {
        std::array<const double*, kGroup> runs{};
        for (std::size_t i = 0; i < kGroup; ++i) {
          runs[i] = distances + pair_place(n, std::min(c + i, last - 1), last);
        }
        simd::dispatch<ByCandidateKernel>(context.simd(), tally_, last, n, c - first, runs);
      }
    }

    for (std::size_t c = 0; c < last - first; ++c) {
      Index slot = 0;
      double loss = tally_.losses[0].values[c];
      for (std::size_t m = 1; m + 1 < sums_.size(); ++m) {
        if (tally_.losses[m].values[c] >= loss) continue;
        loss = tally_.losses[m].values[c];
        slot = static_cast<Index>(m);
      }
      const double gain = tally_.gains->values[c];
      offers[c] = {static_cast<Index>(first + c), slot, gain + loss, gain};
    }
  }

 private:
  // Adds rows `from` to `to - 1` for the candidates `first` to `last - 1`.
  void add_measured(Context& context, std::size_t first, std::size_t last, std::size_t from,
                    std::size_t to) {
    std::array<Index, kScreenRun> rows{};
    for (; from < to; from += kScreenRun) {
      const std::size_t count = std::min(kScreenRun, to - from);
      std::iota(rows.begin(), rows.begin() + count, static_cast<Index>(from));
      space_.measure(context, {rows.data(), count}, first, last, run_.data(), kOfferTile);
      simd::dispatch<ByRowKernel>(context.simd(), tally_, from, from + count, last - first,
                                  run_.data(), kOfferTile, std::size_t{0});
    }
  }

  const Space& space_;
  std::vector<TileSums> sums_;
  Tally tally_;
  alignas(64) std::array<double, kScreenRun * kOfferTile> run_{};
};

}  // namespace

std::vector<MedoidOffer> screen_medoids(Context& context, const Space& space,
                                        const MedoidState& state, std::size_t first,
                                        std::size_t last) {
  std::vector<MedoidOffer> offers(last - first);
  PerWorker<std::unique_ptr<TileScreen>> screens(context);
  parallel_for(context, Blocks(last - first, kOfferTile), space.size() * space.work() / 2,
               [&](Block tile, Context& worker) {
                 std::unique_ptr<TileScreen>& screen = screens.get(worker);
                 if (!screen) screen = std::make_unique<TileScreen>(space, state);
                 screen->screen(worker, first + tile.first, first + tile.last, &offers[tile.first]);
               });
  return offers;
}

}  // namespace lode
