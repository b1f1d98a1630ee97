#pragma once

// Exponential and logarithm of vectors of doubles, in place, to a few units of the last digit.
// Instruction sets with fused multiply-add round them differently from those without.

#include <cstdint>

#include "core/simd/isa.h"

namespace lode::simd {

// Up to this argument exponential() gives 0, so that products of its results stay normal numbers.
constexpr double kLeastExponent = -500;

// The polynomial of `Count` vectors, highest coefficient first. Their steps alternate, so that one
// vector's hides the latency of another's.
template <class V, std::size_t Count, std::size_t Terms>
LODE_INLINE void polynomial(V (&result)[Count], const V (&x)[Count], const double (&terms)[Terms]) {
  LODE_UNROLL for (std::size_t v = 0; v < Count; ++v) result[v] = x[v] * terms[0] + terms[1];
  _Pragma("GCC unroll 16") for (std::size_t t = 2; t < Terms; ++t) {
    LODE_UNROLL for (std::size_t v = 0; v < Count; ++v) result[v] = result[v] * x[v] + terms[t];
  }
}

// For arguments up to 700. With x = n log(2) + r, it sums Taylor's series for r.
template <class Isa, class V, std::size_t Count>
LODE_INLINE void exponential(V (&x)[Count]) {
  using Bits = Vector<std::uint64_t, Isa>;
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
  constexpr double kTerms[] = {1.0 / 479001600,
                               1.0 / 39916800,
                               1.0 / 3628800,
                               1.0 / 362880,
                               1.0 / 40320,
                               1.0 / 5040,
                               1.0 / 720,
                               1.0 / 120,
                               1.0 / 24,
                               1.0 / 6,
                               0.5,
                               1,
                               1};
  V power[Count];
  V r[Count];
  LODE_UNROLL for (std::size_t v = 0; v < Count; ++v) {
    Isa::raise(x[v], V{} + kLeastExponent);
    const V rounded = x[v] * 1.4426950408889634 + kRounder;
    const V n = rounded - kRounder;
    r[v] = (x[v] - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33;
    const V scale = reinterpret_cast<V>((reinterpret_cast<Bits>(rounded) + 1023) << 52);
    power[v] = V{};
    Isa::mark(power[v], scale, V{} + kLeastExponent, x[v]);
  }
  polynomial(x, r, kTerms);
  LODE_UNROLL for (std::size_t v = 0; v < Count; ++v) x[v] *= power[v];
}

// For positive normal numbers; zero and subnormal numbers give about -709. With x = 2^n m, and m
// between the roots of 1/2 and 2, it sums the series of log(m) = 2 atanh((m - 1) / (m + 1)).
template <class Isa, class V, std::size_t Count>
LODE_INLINE void logarithm(V (&x)[Count]) {
  using Bits = Vector<std::uint64_t, Isa>;
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  constexpr std::uint64_t kRootOfHalf = 0x3fe6a09e667f3bcd;
  constexpr double kTerms[] = {2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11,
                               2.0 / 9,  2.0 / 7,  2.0 / 5,  2.0 / 3,  2};
  V n[Count];
  V s[Count];
  V square[Count];
  LODE_UNROLL for (std::size_t v = 0; v < Count; ++v) {
    const Bits bits = reinterpret_cast<Bits>(x[v]) + (kOne - kRootOfHalf);
    n[v] = reinterpret_cast<V>((bits >> 52) | 0x4330000000000000ULL) - (0x1p52 + 1023);
    const V m = reinterpret_cast<V>((bits & 0x000fffffffffffffULL) + kRootOfHalf);
    s[v] = (m - 1.0) / (m + 1.0);
    square[v] = s[v] * s[v];
  }
  polynomial(x, square, kTerms);
  LODE_UNROLL for (std::size_t v = 0; v < Count; ++v) {
    x[v] = x[v] * s[v] + n[v] * 0.6931471805599453;
  }
}

}  // namespace lode::simd
