#pragma once

// Exponential and logarithm of vectors of doubles, in place, to a few units of the last digit.
// Instruction sets with fused multiply-add round them differently from those without.

#include <cstdint>

#include "core/simd/isa.h"

namespace lode::simd {

// Below this argument exponential() gives 0, so that products of its results stay normal numbers.
constexpr double kLeastExponent = -500;

// For arguments up to 700.
template <class Isa>
LODE_INLINE void exponential(Vector<double, Isa>& x) {
  using V = Vector<double, Isa>;
  using Bits = Vector<std::uint64_t, Isa>;
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.

  // x = n log(2) + r, with log(2) in two parts; then Taylor's series for r, as two short chains.
  const V rounded = x * 1.4426950408889634 + kRounder;
  const V n = rounded - kRounder;
  const V r = (x - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33;
  const V square = r * r;
  V even = square * (1.0 / 479001600) + 1.0 / 3628800;
  V odd = square * (1.0 / 39916800) + 1.0 / 362880;
  even = (((even * square + 1.0 / 40320) * square + 1.0 / 720) * square + 1.0 / 24) * square + 0.5;
  odd = (((odd * square + 1.0 / 5040) * square + 1.0 / 120) * square + 1.0 / 6) * square + 1.0;
  const V series = (even * r + odd) * r + 1.0;

  V result =
      reinterpret_cast<V>(reinterpret_cast<Bits>(series) + (reinterpret_cast<Bits>(rounded) << 52));
  Isa::mark(result, V{}, x, V{} + kLeastExponent);
  x = result;
}

// For positive normal numbers. Zero and subnormal numbers give about -709.
template <class Isa>
LODE_INLINE void logarithm(Vector<double, Isa>& x) {
  using V = Vector<double, Isa>;
  using Bits = Vector<std::uint64_t, Isa>;
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  constexpr std::uint64_t kRootOfHalf = 0x3fe6a09e667f3bcd;

  // x = 2^n m, with m between the roots of 1/2 and 2; log(m) = 2 atanh((m - 1) / (m + 1)).
  const Bits bits = reinterpret_cast<Bits>(x) + (kOne - kRootOfHalf);
  const V n = reinterpret_cast<V>((bits >> 52) | 0x4330000000000000ULL) - (0x1p52 + 1023);
  const V m = reinterpret_cast<V>((bits & 0x000fffffffffffffULL) + kRootOfHalf);
  const V s = (m - 1.0) / (m + 1.0);
  const V square = s * s;
  const V fourth = square * square;
  V even = (fourth * (2.0 / 17) + 2.0 / 13) * fourth + 2.0 / 9;
  V odd = (fourth * (2.0 / 19) + 2.0 / 15) * fourth + 2.0 / 11;
  even = (even * fourth + 2.0 / 5) * fourth + 2.0;
  odd = (odd * fourth + 2.0 / 7) * fourth + 2.0 / 3;
  x = (odd * square + even) * s + n * 0.6931471805599453;
}

}  // namespace lode::simd
