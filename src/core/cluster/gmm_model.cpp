#include "core/cluster/gmm_model.h"

#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/stats/spectrum.h"

namespace lode {
namespace {

// In units of the floors, raises the eigenvalues below 1 to 1, which gives the likeliest matrix
// that respects them. Returns how many were raised.
Index floor_full(Context& context, double* matrix, const std::vector<double>& floors) {
  const std::size_t dims = floors.size();
  std::vector<double> excess(matrix, matrix + dims * dims);
  for (std::size_t j = 0; j < dims; ++j) excess[j * dims + j] -= floors[j];
  if (factorise_covariance(context, excess.data(), dims)) return 0;

  std::vector<double> units(dims);
  for (std::size_t j = 0; j < dims; ++j) units[j] = std::sqrt(floors[j]);
  Points scaled(dims, dims);
  for (std::size_t i = 0; i < dims * dims; ++i) {
    scaled[0][i] = matrix[i] / (units[i / dims] * units[i % dims]);
  }
  Spectrum spectrum = symmetric_spectrum(context, std::move(scaled));
  Index raised = 0;
  for (std::size_t a = 0; a < dims; ++a) {
    if (spectrum.values[a] >= 1) continue;
    ++raised;
    double* axis = spectrum.vectors[a];
    const double length = std::sqrt(1 - std::max(spectrum.values[a], 0.0));
    for (std::size_t j = 0; j < dims; ++j) axis[j] *= length * units[j];
    for (std::size_t i = 0; i < dims; ++i) {
      for (std::size_t j = 0; j < dims; ++j) matrix[i * dims + j] += axis[i] * axis[j];
    }
    context.tick(dims * dims);
  }
  return raised;
}

Index floor_diagonal(double* variances, const MixtureFamily& family) {
  const std::size_t dims = family.floors.size();
  const auto mean = [dims](const double* values) {
    return std::accumulate(values, values + dims, 0.0) / static_cast<double>(dims);
  };
  if (family.shape == MixtureShape::spherical) {
    const double variance = mean(variances);
    const double floor = mean(family.floors.data());
    std::fill_n(variances, dims, std::max(variance, floor));
    return variance < floor ? static_cast<Index>(dims) : 0;
  }
  Index raised = 0;
  for (std::size_t j = 0; j < dims; ++j) {
    raised += variances[j] < family.floors[j] ? 1 : 0;
    variances[j] = std::max(variances[j], family.floors[j]);
  }
  return raised;
}

// Adds the scatter of component c, divided by `weight`, to a covariance.
void add_scatter(const SoftSums& sums, std::size_t c, double weight, bool full, std::size_t dims,
                 double* to) {
  for (std::size_t i = 0; i < dims && weight > 0; ++i) {
    to[full ? i * dims + i : i] += sums.scatter(c, i, i) / weight;
    for (std::size_t j = 0; full && j < i; ++j) {
      to[j * dims + i] = to[i * dims + j] += sums.scatter(c, i, j) / weight;
    }
  }
}

}  // namespace

bool factorise_covariance(Context& context, double* matrix, std::size_t dims) {
  bool definite = true;
  for (std::size_t i = 0; i < dims; ++i) {
    double* row = matrix + i * dims;
    for (std::size_t j = 0; j < i; ++j) {
      const double* above = matrix + j * dims;
      row[j] = (row[j] - std::inner_product(row, row + j, above, 0.0)) / above[j];
    }
    const double pivot = row[i] - std::inner_product(row, row + i, row, 0.0);
    definite = definite && pivot > 0;
    row[i] = std::sqrt(std::max(pivot, 1e-16 * row[i]));
    context.tick(i * i);
  }
  return definite;
}

Mixture likeliest_mixture(Context& context, const SoftSums& sums, const Points& references,
                          const MixtureFamily& family, std::vector<Index>& floored) {
  const std::size_t k = references.size();
  const std::size_t dims = references.dims();
  const bool full = family.shape == MixtureShape::full;
  const std::size_t width = full ? dims * dims : dims;
  Mixture mixture{std::vector<double>(k), references, Points(k, width), full};

  double rows = 0;
  for (std::size_t c = 0; c < k; ++c) rows += sums.weight(c);
  for (std::size_t c = 0; c < k; ++c) {
    mixture.weights[c] = sums.weight(c) / rows;
    for (std::size_t j = 0; j < dims; ++j) mixture.means[c][j] += sums.shift(c, j);
    add_scatter(sums, c, family.shared ? rows : sums.weight(c), full, dims,
                mixture.covariances[family.shared ? 0 : c]);
  }

  floored.resize(k);
  const std::size_t own = family.shared ? 1 : k;
  const std::size_t work = own * width * (full ? dims / 4 : 1);
  parallel_for(context, own, work, [&](std::size_t c, Context& worker) {
    floored[c] = full ? floor_full(worker, mixture.covariances[c], family.floors)
                      : floor_diagonal(mixture.covariances[c], family);
  });
  for (std::size_t c = own; c < k; ++c) {
    std::copy_n(mixture.covariances[0], width, mixture.covariances[c]);
    floored[c] = floored[0];
  }
  return mixture;
}

}  // namespace lode
