#pragma once

// Comparisons of vectors as bits: bit i stands for lane i.

#include "core/simd/isa.h"

namespace lode::simd {

// `count` bits from bit `first` on; `count` is below 64.
inline std::uint64_t bit_run(std::uint64_t bits, std::size_t first, std::size_t count) {
  return bits >> first & ((std::uint64_t{1} << count) - 1);
}

template <class Take>
LODE_INLINE void for_each_bit(std::uint64_t bits, Take take) {
  for (; bits != 0; bits &= bits - 1) take(static_cast<std::size_t>(__builtin_ctzll(bits)));
}

// at_most(a, b) has the lanes where a <= b.
template <class Isa>
struct Mask {
  template <class V>
  LODE_INLINE static std::uint64_t at_most(const V& a, const V& b) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < sizeof(V) / sizeof(a[0]); ++i) {
      bits |= static_cast<std::uint64_t>(a[i] <= b[i]) << i;
    }
    return bits;
  }
};

#ifdef __x86_64__
template <>
struct Mask<Baseline> {
  static std::uint64_t at_most(const __m128& a, const __m128& b) {
    return static_cast<unsigned>(_mm_movemask_ps(_mm_cmple_ps(a, b)));
  }
  static std::uint64_t at_most(const __m128d& a, const __m128d& b) {
    return static_cast<unsigned>(_mm_movemask_pd(_mm_cmple_pd(a, b)));
  }
};
#endif

#ifdef LODE_WIDE_VECTORS
template <>
struct Mask<Avx2> {
  LODE_AVX2 static std::uint64_t at_most(const __m256& a, const __m256& b) {
    return static_cast<unsigned>(_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ)));
  }
  LODE_AVX2 static std::uint64_t at_most(const __m256d& a, const __m256d& b) {
    return static_cast<unsigned>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ)));
  }
};

template <>
struct Mask<Avx512> {
  LODE_AVX512 static std::uint64_t at_most(const __m512& a, const __m512& b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
  }
  LODE_AVX512 static std::uint64_t at_most(const __m512d& a, const __m512d& b) {
    return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
  }
};
#endif

}  // namespace lode::simd
