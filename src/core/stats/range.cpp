#include "core/stats/range.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

struct RangeKernel {
  template <class Isa>
  LODE_INLINE static Range run(const double* values, std::size_t count) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    V lower;
    Isa::fill(lower, values[0]);
    V upper = lower;
    V poison{};  // Zero times a value is zero, or NaN if the value is not finite.
    for (std::size_t i = 0; i < count; i += kLanes) {
      V next = lower;
      if (i + kLanes <= count) {
        simd::load(next, values + i);
      } else {
        std::array<double, kLanes> rest{};
        for (std::size_t j = 0; j < kLanes; ++j) rest[j] = values[std::min(i + j, count - 1)];
        simd::load(next, rest.data());
      }
      Isa::lower(lower, next);
      Isa::raise(upper, next);
      poison += next * 0.0;
    }
    Range range{lower[0], upper[0]};
    double spoilt = 0;
    for (std::size_t j = 0; j < kLanes; ++j) {
      range = {std::min<double>(range.lower, lower[j]), std::max<double>(range.upper, upper[j])};
      spoilt += poison[j];
    }
    return {range.lower + spoilt, range.upper + spoilt};
  }
};

}  // namespace

std::vector<Range> column_ranges(Context& context, MatrixView x) {
  std::vector<Range> ranges(x.columns());
  parallel_for(context, x.columns(), x.cells(), [&](std::size_t j, Context& worker) {
    ranges[j] = simd::dispatch<RangeKernel>(worker.simd(), x.column(j), x.rows());
  });
  return ranges;
}

}  // namespace lode
