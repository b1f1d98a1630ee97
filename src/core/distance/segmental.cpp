#include "core/base/unfused.h"

#include "core/distance/segmental.h"

#include "core/distance/terms.h"

namespace lode {
namespace {

struct SegmentalKernel {
  template <class V, std::size_t Width, std::size_t Count>
  LODE_INLINE static std::size_t rows(MatrixView x, std::size_t row, std::size_t last,
                                      const double* point, Span<const Index> columns,
                                      double*& out) {
    for (; row + Count * Width <= last; row += Count * Width) {
      V sums[Count] = {};
      for (const Index j : columns) {
        const V coordinate = point[j] - V{};
        LODE_UNROLL for (std::size_t v = 0; v < Count; ++v) {
          V values;
          simd::load(values, x.column(j) + row + v * Width);
          terms::Manhattan::add(sums[v], values, coordinate);
        }
      }
      LODE_UNROLL for (V& sum : sums) {
        sum /= static_cast<double>(columns.size());
        simd::store(out, sum);
        out += Width;
      }
    }
    return row;
  }

  template <class Isa>
  LODE_INLINE static void run(MatrixView x, std::size_t first, std::size_t last,
                              const double* point, Span<const Index> columns, double* out) {
    first = rows<simd::Vector<double, Isa>, simd::kLanes<double, Isa>, 4>(x, first, last, point,
                                                                          columns, out);
    rows<double, 1, 1>(x, first, last, point, columns, out);
  }
};

}  // namespace

void segmental_distances(Simd level, MatrixView x, std::size_t first, std::size_t last,
                         const double* point, Span<const Index> columns, double* out) {
  simd::dispatch<SegmentalKernel>(level, x, first, last, point, columns, out);
}

}  // namespace lode
