#include "core/base/unfused.h"

#include "core/stats/pca.h"

#include <cmath>

#include "core/base/buffer.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/stats/moments.h"
#include "core/stats/products.h"
#include "core/stats/spectrum.h"

namespace lode {
namespace {

// An eigenvalue of at least this share of the largest has lost at most four digits.
constexpr double kTrusted = 1e-4;
// Below this share of the largest eigenvalue, the data itself holds only rounding errors.
constexpr double kNoise = 1e-27;

std::size_t count_trusted(const std::vector<double>& values, std::size_t first) {
  std::size_t last = first + 1;
  while (last < values.size() && values[last] >= kTrusted * values[first]) ++last;
  return last;
}

double inverse_scale(double scale) { return scale > 0 ? 1 / scale : 0; }

// Recomputes the small end of the `spectrum` of (x - means) / scales from the scores on it, again
// and again. Each round settles at least four powers of ten.
void refine(Context& context, MatrixView x, Span<const double> means, Span<const double> scales,
            Spectrum& spectrum) {
  const std::size_t dims = x.columns();
  std::vector<double>& values = spectrum.values;
  Buffer<double> scores;
  for (std::size_t first = count_trusted(values, 0); first < dims;
       first = count_trusted(values, first)) {
    const std::size_t count = dims - first;
    Points axes(count, dims);
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t j = 0; j < dims; ++j) {
        axes[k][j] =
            spectrum.vectors[first + k][j] * (scales.empty() ? 1 : inverse_scale(scales[j]));
      }
    }
    scores.resize(x.rows() * count);
    project_rows(context, x, means, axes, {}, scores.data());
    const Spectrum inner =
        symmetric_spectrum(context, cross_products(context, {scores.data(), x.rows(), count}, {}));
    project_rows(context, {spectrum.vectors[first], dims, count}, {}, inner.vectors, {}, axes[0]);
    std::copy_n(axes[0], count * dims, spectrum.vectors[first]);
    for (std::size_t k = first; k < dims; ++k) {
      values[k] = std::min(inner.values[k - first], values[first - 1]);
    }
    if (values[first] <= kNoise * values[0]) break;
  }
}

Spectrum tall_spectrum(Context& context, MatrixView x, const Centers& centers,
                       const std::vector<double>& scales) {
  Points scatter = scatter_matrix(context, x, centers);
  for (std::size_t i = 0; i < x.columns(); ++i) {
    for (std::size_t j = 0; j < x.columns(); ++j) {
      scatter[i][j] *= inverse_scale(scales[i]) * inverse_scale(scales[j]);
    }
  }
  Spectrum spectrum = symmetric_spectrum(context, std::move(scatter));
  refine(context, x, centers.means, scales, spectrum);
  return spectrum;
}

// Scales `vector` to length 1, unless it is zero, and returns its former length.
double normalize(Simd level, Span<double> vector) {
  const double length =
      std::sqrt(inner_product(level, vector.data(), vector.data(), vector.size()));
  for (double& value : vector) value *= inverse_scale(length);
  return length;
}

// Makes axis k a unit vector at right angles to the earlier ones. Where the data gives it no
// direction, any will do.
void straighten(Context& context, Points& axes, std::size_t k) {
  const Span<double> axis(axes[k], axes.dims());
  Random random(0, k);
  normalize(context.simd(), axis);
  for (double left = 0; left < 0.7;) {
    for (std::size_t i = 0; i < k; ++i) {
      const double shared = inner_product(context.simd(), axis.data(), axes[i], axis.size());
      add_multiple(context.simd(), axis.data(), -shared, axes[i], axis.size());
      context.tick(axis.size());
    }
    left = normalize(context.simd(), axis);
    if (left < 1e-8) {
      for (double& value : axis) value = random.uniform() - 0.5;
      normalize(context.simd(), axis);
    }
  }
}

// The axes of wide data are the scores of its transpose, scaled to length 1.
Spectrum wide_spectrum(Context& context, MatrixView x, const std::vector<double>& means,
                       const std::vector<double>& scales) {
  const std::size_t count = std::max<std::size_t>(x.rows(), 2);
  Points rows(count, x.columns());
  parallel_for(context, Blocks(x.columns(), 32), 4 * count, [&](Block block, Context& /*worker*/) {
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (std::size_t j = block.first; j < block.last; ++j) {
        rows[i][j] = (x(i, j) - means[j]) * inverse_scale(scales[j]);
      }
    }
  });
  const MatrixView transposed(rows[0], x.columns(), count);
  Spectrum spectrum = symmetric_spectrum(context, cross_products(context, transposed, {}));
  refine(context, transposed, {}, {}, spectrum);

  Points axes(count, x.columns());
  project_rows(context, transposed, {}, spectrum.vectors, {}, axes[0]);
  const std::size_t trusted = spectrum.values[0] > 1e-290 ? count_trusted(spectrum.values, 0) : 0;
  for (std::size_t k = 0; k < trusted; ++k) normalize(context.simd(), {axes[k], axes.dims()});
  for (std::size_t k = trusted; k < count; ++k) straighten(context, axes, k);
  return {spectrum.values, std::move(axes)};
}

// Among coordinates that are equally large but for rounding, the first decides.
void choose_sign(Span<double> axis) {
  double largest = 0;
  for (const double value : axis) {
    if (std::abs(value) > std::abs(largest) * (1 + 1e-9)) largest = value;
  }
  if (largest > 0) return;
  for (double& value : axis) value = 0 - value;
}

}  // namespace

PrincipalAxes principal_axes(Context& context, MatrixView x, PcaOptions options) {
  const auto divisor = static_cast<double>(std::max<std::size_t>(x.rows() - 1, 1));
  const std::vector<double> zeros(x.columns());
  const Centers centers =
      options.center ? column_centers(context, x) : Centers{zeros, zeros, zeros, zeros};
  std::vector<double> scales(x.columns(), 1);
  if (options.scale) {
    scales = column_scatter(context, x, centers);
    for (double& scale : scales) scale = std::sqrt(scale / divisor);
  }
  Spectrum spectrum = x.rows() >= x.columns() ? tall_spectrum(context, x, centers, scales)
                                              : wide_spectrum(context, x, centers.means, scales);
  for (std::size_t k = 0; k < spectrum.values.size(); ++k) {
    spectrum.values[k] = std::max(spectrum.values[k], 0.0) / divisor;
    choose_sign({spectrum.vectors[k], x.columns()});
  }
  return {centers.means, scales, spectrum.values, std::move(spectrum.vectors)};
}

}  // namespace lode
