#include "core/base/unfused.h"

#include "core/cluster/medoids_state.h"

#include <array>
#include <limits>

#include "core/base/parallel.h"
#include "core/simd/tile_sweep.h"

namespace lode {
namespace {

using simd::kLanes;
using simd::kSweepVectors;

constexpr std::size_t kRun = 256;
constexpr std::size_t kBlock = 16 * kRun;

struct Run {
  std::array<Index, kRun> slots;
  std::array<double, kRun> nearest;
  std::array<double, kRun> second;
};

struct NearestTwoKernel {
  template <class Isa>
  LODE_INLINE static void run(const double* distances, std::size_t medoids, std::size_t stride,
                              std::size_t rows, Run& out) {
    for (std::size_t row = 0; row < rows; row += simd::kSweepRows<double, Isa>) {
      simd::TwoSmallest<double, Isa> two;
      for (std::size_t m = 0; m < medoids; ++m) {
        LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
          simd::Vector<double, Isa> distance;
          simd::load(distance, distances + m * stride + row + v * kLanes<double, Isa>);
          two.take(m, v, distance);
        }
      }
      LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
        const std::size_t place = row + v * kLanes<double, Isa>;
        two.store_points(&out.slots[place], v);
        simd::store(&out.nearest[place], two.best[v]);
        simd::store(&out.second[place], two.second[v]);
      }
    }
  }
};

// The sum is kept in eight parts, the lanes of the widest vector, so that its order is fixed.
struct ChangeKernel {
  template <class Isa>
  LODE_INLINE static double run(const MedoidState& state, Index slot, const double* distances,
                                std::size_t first, std::size_t last) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kWidth = kLanes<double, Isa>;
    V sums[8 / kWidth] = {};
    V leaving;
    Isa::fill(leaving, static_cast<double>(slot));
    std::size_t row = first;
    for (; row + 8 <= last; row += 8) {
      LODE_UNROLL for (std::size_t v = 0; v < 8 / kWidth; ++v) {
        const std::size_t place = row + v * kWidth;
        typename simd::VectorOf<Index, kWidth * sizeof(Index)>::Type slots;
        V nearest;
        V left;
        V distance;
        simd::load(slots, &state.slots[place]);
        simd::load(nearest, &state.nearest[place]);
        simd::load(left, &state.second[place]);
        simd::load(distance, distances + (place - first));
        const V own = __builtin_convertvector(slots, V);
        Isa::mark(left, nearest, own, leaving);
        Isa::mark(left, nearest, leaving, own);
        Isa::lower(left, distance);
        sums[v] += left - nearest;
      }
    }
    std::array<double, 8> s;
    simd::store(s.data(), sums);
    double sum = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
    for (; row < last; ++row) {
      const double left = state.slots[row] == slot ? state.second[row] : state.nearest[row];
      sum += std::min(left, distances[row - first]) - state.nearest[row];
    }
    return sum;
  }
};

double total(const Buffer<double>& values) {
  std::array<double, 4> sums{};
  std::size_t i = 0;
  for (; i + 4 <= values.size(); i += 4) {
    LODE_UNROLL for (std::size_t j = 0; j < 4; ++j) sums[j] += values[i + j];
  }
  for (; i < values.size(); ++i) sums[0] += values[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void offer_medoid(MedoidState& state, std::size_t row, std::size_t slot, double distance) {
  state.second[row] = std::min(state.second[row], std::max(distance, state.nearest[row]));
  if (distance < state.nearest[row]) {
    state.nearest[row] = distance;
    state.slots[row] = static_cast<Index>(slot);
  }
}

}  // namespace

MedoidState::MedoidState(Context& context, const Space& space, std::vector<Index> chosen)
    : medoids(std::move(chosen)), slots(space.size()), nearest(space.size()), second(space.size()) {
  const std::size_t k = medoids.size();
  const std::size_t stride = k <= 64 ? kRun : 64;
  PerWorker<std::vector<double>> buffers(context);
  parallel_for(context, Blocks(space.size(), kBlock), k * space.work(),
               [&](Block block, Context& worker) {
                 double* distances = buffers.get(worker, k * stride).data();
                 Run run;
                 for (std::size_t first = block.first; first < block.last; first += stride) {
                   const std::size_t rows = std::min(stride, block.last - first);
                   space.measure(worker, medoids, first, first + rows, distances, stride);
                   simd::dispatch<NearestTwoKernel>(worker.simd(), distances, k, stride, rows, run);
                   std::copy_n(run.slots.begin(), rows, &slots[first]);
                   std::copy_n(run.nearest.begin(), rows, &nearest[first]);
                   std::copy_n(run.second.begin(), rows, &second[first]);
                 }
               });
  cost = total(nearest);
}

void MedoidState::swap(Context& context, const Space& space, std::size_t slot, Index row) {
  const std::array<Index, 2> pair{medoids[slot], row};
  medoids[slot] = row;
  const auto update = [&](Block block, Context& worker) {
    std::array<double, 2 * kRun> distances;
    for (std::size_t first = block.first; first < block.last; first += kRun) {
      const std::size_t last = std::min(block.last, first + kRun);
      space.measure(worker, pair, first, last, distances.data(), kRun);
      for (std::size_t i = first; i < last; ++i) {
        const double to_old = distances[i - first];
        const double to_new = distances[kRun + i - first];
        if (to_old > second[i]) {
          offer_medoid(*this, i, slot, to_new);
          continue;
        }
        // One of the nearest two has left. If the newcomer is as near as the second was, no
        // third medoid can come between them.
        const bool lost_nearest = slots[i] == static_cast<Index>(slot);
        if (to_new <= second[i]) {
          if (lost_nearest) {
            nearest[i] = to_new;
          } else {
            offer_medoid(*this, i, slot, to_new);
          }
          continue;
        }
        nearest[i] = second[i] = std::numeric_limits<double>::infinity();
        for (std::size_t m = 0; m < medoids.size(); ++m) {
          offer_medoid(*this, i, m, m == slot ? to_new : space.between(medoids[m], i));
        }
        worker.tick(4 * medoids.size() * space.work());
      }
    }
  };
  parallel_for(context, Blocks(space.size(), kBlock), 8 * space.work(), update);
  cost = total(nearest);
}

void MedoidState::changes(Context& context, const double* distances, Span<double> by_slot) const {
  std::fill(by_slot.begin(), by_slot.end(), 0.0);
  double gain = 0;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const double step = std::min(distances[i], second[i]) - nearest[i];
    const double closer = std::min(distances[i], nearest[i]) - nearest[i];
    gain += closer;
    by_slot[slots[i]] += step - closer;
  }
  for (double& change : by_slot) change += gain;
  context.tick(4 * slots.size());
}

double MedoidState::change(Simd level, std::size_t slot, const double* distances, std::size_t first,
                           std::size_t last) const {
  return simd::dispatch<ChangeKernel>(level, *this, static_cast<Index>(slot), distances, first,
                                      last);
}

void measure_medoid(Context& context, const Space& space, Index query, Buffer<double>& distances) {
  distances.resize(space.size());
  parallel_for(context, Blocks(space.size(), kBlock), space.work(),
               [&](Block block, Context& worker) {
                 space.measure(worker, {&query, 1}, block.first, block.last,
                               &distances[block.first], block.size());
               });
}

}  // namespace lode
