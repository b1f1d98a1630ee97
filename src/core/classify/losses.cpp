#include "core/base/unfused.h"

#include "core/classify/losses.h"

#include <array>
#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/classify/row_sums.h"

namespace lode {
namespace {

constexpr std::size_t kBlockRows = 2048;

// Probabilities in single precision still pass.
constexpr double kSumTolerance = 1e-5;

}  // namespace

ErrorSums sum_errors(Context& context, Span<const double> truth, Span<const double> predicted,
                     Span<const double> baseline) {
  const std::size_t rows = truth.size();
  require_intact(rows > 0 && predicted.size() == rows);
  require_intact(baseline.size() == 1 || baseline.size() == rows);
  // Measured from the first row, equal values have no spread at all, and large ones lose nothing.
  const auto shifts = sum_row_terms<2>(context, rows, [&](std::size_t i) {
    return std::array<double, 2>{truth[i] - truth[0], predicted[i] - predicted[0]};
  });
  const double truth_shift = shifts[0] / static_cast<double>(rows);
  const double predicted_shift = shifts[1] / static_cast<double>(rows);
  const std::size_t step = baseline.size() == 1 ? 0 : 1;
  const auto sums = sum_row_terms<7>(context, rows, [&](std::size_t i) {
    const double error = predicted[i] - truth[i];
    const double plain = baseline[i * step] - truth[i];
    const double a = (truth[i] - truth[0]) - truth_shift;
    const double p = (predicted[i] - predicted[0]) - predicted_shift;
    return std::array<double, 7>{error * error, std::abs(error), plain * plain, std::abs(plain),
                                 a * a,         p * p,           a * p};
  });
  return {sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6]};
}

void probability_losses(Context& context, Span<const Index> truth, MatrixView probabilities,
                        Span<double> quadratic, Span<double> informational) {
  require_intact(probabilities.rows() == truth.size());
  const std::size_t classes = probabilities.columns();
  const Blocks blocks(truth.size(), kBlockRows);
  parallel_for(context, blocks, classes + 10, [&](Block block, Context& worker) {
    for (std::size_t i = block.first; i < block.last; ++i) {
      const std::size_t own = static_cast<std::size_t>(truth[i]) - 1;
      require_intact(own < classes);
      double total = 0;
      double least = 0;
      double loss = 0;
      for (std::size_t j = 0; j < classes; ++j) {
        const double p = probabilities(i, j);
        const double miss = p - static_cast<double>(j == own);
        total += p;
        least = std::min(least, p);
        loss += miss * miss;
      }
      const bool valid = least >= 0 && std::abs(total - 1) <= kSumTolerance;
      quadratic[i] = valid ? loss : NAN;
      informational[i] = valid ? 0 - std::log2(probabilities(i, own)) : NAN;
    }
    worker.tick((classes + 10) * block.size());
  });
}

}  // namespace lode
