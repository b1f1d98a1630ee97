#include "core/simd/sort.h"

#include <algorithm>
#include <array>

#include "core/simd/isa.h"

namespace lode::simd {
namespace {

constexpr std::size_t kShortRun = 96;

struct RankSortKernel {
  template <class Isa>
  LODE_INLINE static void run(Span<Index> values) {
    using V = Vector<Index, Isa>;
    constexpr std::size_t kStep = kLanes<Index, Isa>;
    std::array<Index, kShortRun + kStep> unsorted;
    std::array<Index, kShortRun + kStep> places;
    std::memcpy(unsorted.data(), values.data(), values.size() * sizeof(Index));
    store(&unsorted[values.size()], V{});
    for (std::size_t first = 0; first < values.size(); first += kStep) {
      V own;
      load(own, &unsorted[first]);
      V smaller{};
      // The values are not negative, so the sign of a difference is its comparison.
      for (const Index other : values) smaller -= (other - own) >> 31;
      store(&places[first], smaller);
    }
    for (std::size_t i = 0; i < values.size(); ++i) values[places[i]] = unsorted[i];
  }
};

}  // namespace

void sort_distinct(Simd level, Span<Index> values) {
  if (values.size() > kShortRun) {
    std::sort(values.begin(), values.end());
  } else if (values.size() > 1) {
    dispatch<RankSortKernel>(level, values);
  }
}

}  // namespace lode::simd
