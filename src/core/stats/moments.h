#pragma once

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// Where the columns lie. A sum or mean and its rest together have more digits than one double
// holds, so that summaries of data far from zero can be merged without loss.
struct Centers {
  std::vector<double> sums;
  std::vector<double> sum_rests;
  std::vector<double> means;
  std::vector<double> rests;
};

// `x` must have a row. The mean of equal values is that value, exactly.
Centers column_centers(Context& context, MatrixView x);

// The sum of squared deviations from the mean, for each column.
std::vector<double> column_scatter(Context& context, MatrixView x, const Centers& centers);

// The sums of products of deviations, for each pair of columns. The rows are centred before they
// are multiplied, so data far from zero loses no digits. O(n d^2).
Points scatter_matrix(Context& context, MatrixView x, const Centers& centers);

}  // namespace lode
