#include "core/base/unfused.h"

#include "core/distance/axioms.h"

#include "core/base/parallel.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

struct DetourKernel {
  // The first row whose `direct` distance exceeds that with a detour, or `count`.
  template <class Isa>
  LODE_INLINE static std::size_t run(const double* direct, const double* to_via, double onward,
                                     double allowance, std::size_t count) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    V slack{};
    std::size_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      V straight;
      V detour;
      simd::load(straight, direct + i);
      simd::load(detour, to_via + i);
      Isa::lower(slack, (detour + onward) * allowance - straight);
    }
    if (simd::least(slack) < 0) i = 0;
    while (i < count && direct[i] <= (to_via[i] + onward) * allowance) ++i;
    return i;
  }
};

}  // namespace

std::optional<Detour> shorter_detour(Context& context, MatrixView d, double tolerance) {
  const std::size_t n = d.rows();
  std::vector<std::optional<Detour>> found(n);
  std::atomic<std::size_t> enough{n};  // A column with a find: later ones need no search.
  context.plan(n);
  parallel_for(context, n, n * n * n / 2, [&](std::size_t to, Context& worker) {
    for (std::size_t via = 0; via < n && to < enough; ++via) {
      const std::size_t from = simd::dispatch<DetourKernel>(
          worker.simd(), d.column(to), d.column(via), d(via, to), 1 + tolerance, n);
      if (from == n) continue;
      found[to] = {static_cast<Index>(from), static_cast<Index>(via), static_cast<Index>(to)};
      enough = to;
      break;
    }
    worker.advance(1);
  });
  for (const std::optional<Detour>& detour : found) {
    if (detour) return detour;
  }
  return {};
}

}  // namespace lode
