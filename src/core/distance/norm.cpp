#include "core/base/unfused.h"

#include "core/distance/norm.h"

#include <cstring>
#include <utility>

#include "core/base/error.h"
#include "core/simd/tile_sweep.h"

namespace lode {
namespace {

struct RootKernel {
  template <class Isa>
  LODE_INLINE static void run(double* values, std::size_t count) {
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    std::size_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      simd::Vector<double, Isa> next;
      simd::load(next, values + i);
      Isa::root(next);
      simd::store(values + i, next);
    }
    for (; i < count; ++i) values[i] = std::sqrt(values[i]);
  }
};

double from_bits(std::uint64_t bits) {
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace

void terms::raise_to(double* values, std::size_t count, double power) {
  for (std::size_t i = 0; i < count; ++i) values[i] = std::pow(values[i], power);
}

Norm::Norm(std::size_t dims, double r, double q, double factor, std::vector<double> weights)
    : dims_(dims),
      r_(r),
      q_(q),
      factor_(factor),
      inverse_factor_(1 / factor),
      weights_(std::move(weights)),
      whole_(r <= 32 && r == std::floor(r) ? static_cast<int>(r) : 0) {
  const bool plain = weights_.empty();
  if (plain) weights_.assign(dims, 1);
  require_intact(dims > 0 && r > 0 && q > 0 && factor > 0 && weights_.size() == dims);
  if (std::isinf(r)) kind_ = Kind::maximum;
  if (r == 2) kind_ = plain ? Kind::squares : Kind::weighted_squares;
  if (r == 1 && plain) kind_ = Kind::absolutes;
}

void Norm::to_distances(Simd level, double* costs, std::size_t count) const {
  if (q_ == 2 && factor_ == 1) {
    simd::dispatch<RootKernel>(level, costs, count);
  } else if (q_ != 1 || factor_ != 1) {
    for (std::size_t i = 0; i < count; ++i) costs[i] = distance(costs[i]);
  }
}

double Norm::greatest_cost(double distance) const {
  // Doubles that are not negative are ordered like their bits; those of infinity bound them.
  std::uint64_t within = 0;
  for (std::uint64_t beyond = 0x7ff0000000000001; beyond - within > 1;) {
    const std::uint64_t middle = within + (beyond - within) / 2;
    (this->distance(from_bits(middle)) <= distance ? within : beyond) = middle;
  }
  return from_bits(within);
}

double Norm::cost(const double* a, const double* b) const {
  return with_term([&](auto term) {
    double sum = 0;
    for (std::size_t j = 0; j < dims_; ++j) simd::add_term(term, sum, a[j], b[j], j);
    return sum;
  });
}

double Norm::gap_cost(const double* lower_a, const double* upper_a, const double* lower_b,
                      const double* upper_b) const {
  return with_term([&](auto term) {
    double sum = 0;
    for (std::size_t j = 0; j < dims_; ++j) {
      const double start = std::max(lower_a[j], lower_b[j]);
      simd::add_term(term, sum, start, std::min(start, std::min(upper_a[j], upper_b[j])), j);
    }
    return sum;
  });
}

}  // namespace lode
