#include "core/base/unfused.h"

#include "core/stats/moments.h"

#include "core/base/parallel.h"
#include "core/simd/isa.h"
#include "core/stats/products.h"
#include "core/stats/sum.h"

namespace lode {
namespace {

constexpr std::size_t kMomentParts = 8;

// Adds the values, or their squared deviations from `mean`, in kMomentParts interleaved sums.
template <bool Squares>
struct SumKernel {
  template <class Isa>
  LODE_INLINE static PreciseSums<1> run(const double* values, std::size_t count, double mean) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    V high[kMomentParts / kLanes] = {};
    V low[kMomentParts / kLanes] = {};
    std::size_t i = 0;
    for (; i + kMomentParts <= count; i += kMomentParts) {
      LODE_UNROLL for (std::size_t v = 0; v < kMomentParts / kLanes; ++v) {
        V term;
        simd::load(term, values + i + v * kLanes);
        if (Squares) term = (term - mean) * (term - mean);
        add_precisely(high[v], low[v], term);
      }
    }
    PreciseSums<1> total;
    for (; i < count; ++i)
      total.add({Squares ? (values[i] - mean) * (values[i] - mean) : values[i]});
    for (std::size_t lane = 0; lane < kMomentParts; ++lane) {
      total.add({high[lane / kLanes][lane % kLanes]});
      total.add({low[lane / kLanes][lane % kLanes]});
    }
    return total;
  }
};

template <bool Squares>
std::vector<PreciseSums<1>> column_sums(Context& context, MatrixView x, const double* means) {
  const Blocks blocks(x.rows(), 1 << 16);
  std::vector<PreciseSums<1>> pieces(x.columns() * blocks.size());
  parallel_for(context, pieces.size(), x.cells(), [&](std::size_t task, Context& worker) {
    const std::size_t j = task / blocks.size();
    const Block block = blocks[task % blocks.size()];
    pieces[task] = simd::dispatch<SumKernel<Squares>>(worker.simd(), x.column(j) + block.first,
                                                      block.size(), Squares ? means[j] : 0.0);
  });
  std::vector<PreciseSums<1>> sums(x.columns());
  for (std::size_t task = 0; task < pieces.size(); ++task) {
    for (const double part : pieces[task].parts(0)) sums[task / blocks.size()].add({part});
  }
  return sums;
}

}  // namespace

Centers column_centers(Context& context, MatrixView x) {
  const auto rows = static_cast<double>(x.rows());
  Centers centers;
  for (const PreciseSums<1>& sum : column_sums<false>(context, x, nullptr)) {
    const auto [high, low] = sum.parts(0);
    const double mean = sum.mean(0, rows);
    centers.sums.push_back(high);
    centers.sum_rests.push_back(low);
    centers.means.push_back(mean);
    centers.rests.push_back((std::fma(-mean, rows, high) + low) / rows);
  }
  return centers;
}

std::vector<double> column_scatter(Context& context, MatrixView x, const Centers& centers) {
  const auto sums = column_sums<true>(context, x, centers.means.data());
  std::vector<double> scatter(x.columns());
  for (std::size_t j = 0; j < x.columns(); ++j) {
    const double excess = static_cast<double>(x.rows()) * centers.rests[j] * centers.rests[j];
    scatter[j] = std::max(sums[j].mean(0, 1) - excess, 0.0);
  }
  return scatter;
}

Points scatter_matrix(Context& context, MatrixView x, const Centers& centers) {
  Points scatter = cross_products(context, x, centers.means);
  for (std::size_t i = 0; i < x.columns(); ++i) {
    for (std::size_t j = 0; j < x.columns(); ++j) {
      scatter[i][j] -= static_cast<double>(x.rows()) * (centers.rests[i] * centers.rests[j]);
    }
    scatter[i][i] = std::max(scatter[i][i], 0.0);
  }
  return scatter;
}

}  // namespace lode
