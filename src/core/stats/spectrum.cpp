#include "core/base/unfused.h"

#include "core/stats/spectrum.h"

#include <limits>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/simd/isa.h"
#include "core/stats/products.h"

namespace lode {
namespace {

// Entries this small are rounding noise, once the largest entry has been scaled to about 1.
constexpr double kNegligible = std::numeric_limits<double>::epsilon() / 4;

// Smaller matrices are a step of some other job, whose progress must not be disturbed.
constexpr std::size_t kLongFrom = 1000;

struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> beside;  // Entry k joins k and k + 1.
};

// Reads the upper triangle. Leaves in row k, right of the diagonal, the vector v of the k-th
// reflection I - v v'.
Tridiagonal reflect(Context& context, Points& a) {
  const std::size_t dims = a.size();
  const Simd level = context.simd();
  Tridiagonal result{std::vector<double>(dims), std::vector<double>(dims)};
  std::vector<double> image(dims);
  for (std::size_t k = 0; k + 1 < dims; ++k) {
    const std::size_t size = dims - k - 1;
    double* v = a[k] + k + 1;
    const double length = std::copysign(std::sqrt(inner_product(level, v, v, size)), v[0]);
    if (std::abs(length) < kNegligible * kNegligible) {
      std::fill_n(v, size, 0.0);
      continue;
    }
    result.beside[k] = -length;
    v[0] += length;
    const double factor = 1 / std::sqrt(length * v[0]);
    for (double& value : Span(v, size)) value *= factor;

    double* w = image.data();
    std::fill_n(w, size, 0.0);
    for (std::size_t i = 0; i < size; ++i) {
      const double* row = a[k + 1 + i] + k + 1 + i;
      w[i] += inner_product(level, row, v + i, size - i);
      add_multiple(level, w + i + 1, v[i], row + 1, size - i - 1);
    }
    add_multiple(level, w, -inner_product(level, w, v, size) / 2, v, size);
    for (std::size_t i = 0; i < size; ++i) {
      double* row = a[k + 1 + i] + k + 1 + i;
      add_multiple(level, row, -v[i], w + i, size - i);
      add_multiple(level, row, -w[i], v + i, size - i);
    }
    context.tick(size * size);
    if (dims >= kLongFrom) context.advance(1);
  }
  for (std::size_t k = 0; k < dims; ++k) result.diagonal[k] = a[k][k];
  return result;
}

// One QR step: rotations of the planes (k, k + 1), from k = `first` on.
struct Chase {
  std::size_t first;
  std::vector<std::array<double, 2>> turns;  // Cosine and sine.
};

Chase chase_bulge(Tridiagonal& matrix, std::size_t first, std::size_t last) {
  std::vector<double>& d = matrix.diagonal;
  std::vector<double>& e = matrix.beside;
  const double half = (d[last - 1] - d[last]) / 2;
  const double reach = half + std::copysign(std::hypot(half, e[last - 1]), half);
  double x = d[first] - d[last] + e[last - 1] * e[last - 1] / reach;
  double bulge = e[first];
  Chase chase{first, {}};
  chase.turns.reserve(last - first);
  for (std::size_t k = first; k < last; ++k) {
    const double radius = std::hypot(x, bulge);
    const double c = radius > 0 ? x / radius : 1;
    const double s = radius > 0 ? bulge / radius : 0;
    if (k > first) e[k - 1] = radius;
    const double mixed = s * (d[k + 1] - d[k]) + 2 * c * e[k];
    d[k] += s * mixed;
    d[k + 1] -= s * mixed;
    x = e[k] = c * mixed - e[k];
    if (k + 1 < last) {
      bulge = s * e[k + 1];
      e[k + 1] *= c;
    }
    chase.turns.push_back({c, s});
  }
  return chase;
}

// Leaves the eigenvalues on the diagonal.
std::vector<Chase> diagonalize(Context& context, Tridiagonal& matrix) {
  std::vector<Chase> chases;
  for (std::size_t last = matrix.diagonal.size() - 1; last > 0;) {
    std::size_t first = last;
    while (first > 0 && std::abs(matrix.beside[first - 1]) > kNegligible) --first;
    if (first == last) {
      --last;
      continue;
    }
    if (chases.size() > 30 * matrix.diagonal.size()) {
      throw Error("The principal components did not converge. Rescale the columns.");
    }
    chases.push_back(chase_bulge(matrix, first, last));
    context.tick(50 * (last - first));
  }
  return chases;
}

// Some coordinates of one eigenvector. Those of different panels never meet.
constexpr std::size_t kPanel = 16;
struct alignas(64) Strip {
  std::array<double, kPanel> values;
};

// Applies all reflections and rotations to a panel of the identity.
struct TurnKernel {
  template <class Isa>
  LODE_INLINE static void run(Context& context, const Points& reflections,
                              const std::vector<Chase>& chases, Strip* strips) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    constexpr std::size_t kVectors = kPanel / kLanes;
    const auto at = [strips](std::size_t k, std::size_t part) {
      return strips[k].values.data() + part * kLanes;
    };
    const std::size_t dims = reflections.size();
    V next;
    for (std::size_t k = 0; k + 1 < dims; ++k) {
      const double* v = reflections[k];
      V sums[kVectors] = {};
      for (std::size_t j = k + 1; j < dims; ++j) {
        LODE_UNROLL for (std::size_t part = 0; part < kVectors; ++part) {
          simd::load(next, at(j, part));
          sums[part] += next * v[j];
        }
      }
      for (std::size_t j = k + 1; j < dims; ++j) {
        const double weight = v[j];
        LODE_UNROLL for (std::size_t part = 0; part < kVectors; ++part) {
          simd::load(next, at(j, part));
          next -= sums[part] * weight;
          simd::store(at(j, part), next);
        }
      }
      context.tick(kPanel * (dims - k));
    }
    for (const Chase& chase : chases) {
      std::size_t k = chase.first;
      V held[kVectors];
      LODE_UNROLL for (std::size_t part = 0; part < kVectors; ++part) {
        simd::load(held[part], at(k, part));
      }
      for (const auto [c, s] : chase.turns) {
        LODE_UNROLL for (std::size_t part = 0; part < kVectors; ++part) {
          simd::load(next, at(k + 1, part));
          const V done = held[part] * c + next * s;
          held[part] = next * c - held[part] * s;
          simd::store(at(k, part), done);
        }
        ++k;
      }
      LODE_UNROLL for (std::size_t part = 0; part < kVectors; ++part) {
        simd::store(at(k, part), held[part]);
      }
      context.tick(kPanel * chase.turns.size());
    }
  }
};

}  // namespace

Spectrum symmetric_spectrum(Context& context, Points matrix) {
  const std::size_t dims = matrix.size();
  const Span<double> entries(matrix[0], dims * dims);
  double largest = std::numeric_limits<double>::min();
  for (const double value : entries) largest = std::max(largest, std::abs(value));
  const double unit = std::ldexp(1.0, std::ilogb(largest));
  for (double& value : entries) value /= unit;

  if (dims >= kLongFrom) context.plan(2 * dims);
  Tridiagonal reduced = reflect(context, matrix);
  const std::vector<Chase> chases = diagonalize(context, reduced);
  std::vector<std::size_t> order(dims);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&d = reduced.diagonal](std::size_t a, std::size_t b) {
    return d[a] > d[b] || (d[a] == d[b] && a < b);
  });

  Spectrum result{{}, Points(dims, dims)};
  for (const std::size_t k : order) result.values.push_back(reduced.diagonal[k] * unit);
  parallel_for(context, Blocks(dims, kPanel), dims * dims, [&](Block panel, Context& worker) {
    std::vector<Strip> strips(dims);
    for (std::size_t i = 0; i < panel.size(); ++i) strips[panel.first + i].values[i] = 1;
    simd::dispatch<TurnKernel>(worker.simd(), worker, matrix, chases, strips.data());
    for (std::size_t k = 0; k < dims; ++k) {
      std::copy_n(strips[order[k]].values.data(), panel.size(), result.vectors[k] + panel.first);
    }
    if (dims >= kLongFrom) worker.advance(panel.size());
  });
  return result;
}

}  // namespace lode
