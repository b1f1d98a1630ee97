#pragma once

#include <array>
#include <cstdint>

#include "core/simd/isa.h"

namespace lode::simd {

// x = exp(x) in every lane, for x <= 0, to about two units in the last place. Below -708, and for
// NaN, the result is 0. In a source that includes unfused.h, all instruction sets round alike.
template <class Isa>
LODE_INLINE void exp_nonpositive(Vector<double, Isa>& x) {
  using Doubles = Vector<double, Isa>;
  using Bits = Vector<std::uint64_t, Isa>;
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves a whole number in the low bits.
  constexpr std::array<double, 13> kTaylor{
      1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
      1.0 / 720,       1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2,     1.0,
      1.0};

  // x = n log(2) + rest, with log(2) in two parts so that the first product is exact.
  const Doubles shifted = x * 0x1.71547652b82fep0 + kRounder;
  const Doubles n = shifted - kRounder;
  const Doubles rest = (x - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33;
  Doubles sum;
  Isa::fill(sum, 1.0 / 6227020800);
  _Pragma("GCC unroll 13") for (const double factor : kTaylor) sum = sum * rest + factor;
  const Bits scaled = reinterpret_cast<Bits>(sum) + (reinterpret_cast<Bits>(shifted) << 52);

  Doubles lowest;
  Isa::fill(lowest, -708.0);
  Doubles result{};
  Isa::mark(result, reinterpret_cast<Doubles>(scaled), lowest, x);
  x = result;
}

}  // namespace lode::simd
