#pragma once

// How far numeric predictions and predicted probabilities lie from the truth.

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// Sums over the rows. The last three are of deviations from the means of these rows.
struct ErrorSums {
  double squared = 0;
  double absolute = 0;
  double baseline_squared = 0;
  double baseline_absolute = 0;
  double truth_spread = 0;
  double predicted_spread = 0;
  double joint_spread = 0;
};

// `baseline` is the prediction to beat: one value, or one for each row. There must be a row.
ErrorSums sum_errors(Context& context, Span<const double> truth, Span<const double> predicted,
                     Span<const double> baseline);

// Writes each row's quadratic loss, sum_j (p_j - [j is true])^2, and its informational loss,
// -log2 p_true. `truth` numbers the columns from 1. A row that is no distribution gets NaN.
void probability_losses(Context& context, Span<const Index> truth, MatrixView probabilities,
                        Span<double> quadratic, Span<double> informational);

}  // namespace lode
