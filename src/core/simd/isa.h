#pragma once

// A kernel is a struct with `template <class Isa> LODE_INLINE static ... run(...)`, written on the
// compiler's vector extensions. dispatch() compiles it once for each instruction set.
//
// Vectors are passed by reference only: by value, their calling convention would depend on the
// instruction set.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/simd/level.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define LODE_INLINE __attribute__((always_inline)) inline
#define LODE_UNROLL _Pragma("GCC unroll 8")
#define LODE_AVX2 __attribute__((target("avx2,fma,popcnt")))
#define LODE_AVX512 __attribute__((target("avx2,fma,popcnt,avx512f,avx512dq,avx512bw,avx512vl")))

namespace lode::simd {

template <class T, std::size_t Bytes>
struct VectorOf {
  using Type [[gnu::vector_size(Bytes)]] = T;
};

template <class T, class Isa>
using Vector = typename VectorOf<T, Isa::kBytes>::Type;

template <class T, class Isa>
constexpr std::size_t kLanes = Isa::kBytes / sizeof(T);

template <class V, class T>
LODE_INLINE void load(V& to, const T* from) {
  std::memcpy(&to, from, sizeof(V));
}

template <class V, class T>
LODE_INLINE void store(T* to, const V& from) {
  std::memcpy(to, &from, sizeof(V));
}

// The smallest lane, by halving.
template <class V>
LODE_INLINE auto least(const V& values) {
  using T = std::decay_t<decltype(values[0])>;
  if constexpr (sizeof(V) == 2 * sizeof(T)) {
    return std::min<T>(values[0], values[1]);
  } else if constexpr (sizeof(V) == 4 * sizeof(T)) {
    return std::min(std::min<T>(values[0], values[1]), std::min<T>(values[2], values[3]));
  } else {
    typename VectorOf<T, sizeof(V) / 2>::Type halves[2];
    load(halves, &values);
    return least(halves[0] < halves[1] ? halves[0] : halves[1]);
  }
}

// An instruction set gives its width, and the operations that vector extensions lack or that
// compilers translate badly. All work in place on their first argument:
//   fill(a, s)            a = s, in every lane
//   root(a)               a = sqrt(a)
//   lower(a, b)           a = min(a, b)
//   raise(a, b)           a = max(a, b)
//   mark(a, b, x, y)      a = b, in the lanes where x < y
//   count_bits(a)         a = the number of set bits in each 64-bit lane
// LODE_LANE_OPERATIONS defines the first four from a family of intrinsics.
#define LODE_LANE_OPERATIONS(TARGET, V, T, PREFIX, SUFFIX)                        \
  TARGET static void fill(V& a, T s) { a = PREFIX##_set1_##SUFFIX(s); }           \
  TARGET static void root(V& a) { a = PREFIX##_sqrt_##SUFFIX(a); }                \
  TARGET static void lower(V& a, const V& b) { a = PREFIX##_min_##SUFFIX(a, b); } \
  TARGET static void raise(V& a, const V& b) { a = PREFIX##_max_##SUFFIX(a, b); }

// Any width on any processor; the baseline outside x86.
template <std::size_t Bytes>
struct Portable {
  static constexpr std::size_t kBytes = Bytes;
  template <class V, class T>
  LODE_INLINE static void fill(V& a, T s) {
    a = s - V{};
  }
  template <class V>
  LODE_INLINE static void root(V& a) {
    for (std::size_t i = 0; i < sizeof(V) / sizeof(a[0]); ++i) a[i] = std::sqrt(a[i]);
  }
  template <class V>
  LODE_INLINE static void lower(V& a, const V& b) {
    a = a < b ? a : b;
  }
  template <class V>
  LODE_INLINE static void raise(V& a, const V& b) {
    a = a > b ? a : b;
  }
  template <class V>
  LODE_INLINE static void mark(V& a, const V& b, const V& x, const V& y) {
    a = x < y ? b : a;
  }
  template <class V>
  LODE_INLINE static void count_bits(V& a) {
    a -= (a >> 1) & 0x5555555555555555ULL;
    a = (a & 0x3333333333333333ULL) + ((a >> 2) & 0x3333333333333333ULL);
    a = (a + (a >> 4)) & 0x0f0f0f0f0f0f0f0fULL;
    a += a >> 8;
    a += a >> 16;
    a = (a + (a >> 32)) & 0x7fULL;
  }
};

#ifdef __x86_64__
struct Baseline : Portable<16> {
  LODE_LANE_OPERATIONS(inline, __m128, float, _mm, ps)
  LODE_LANE_OPERATIONS(inline, __m128d, double, _mm, pd)
};
#else
using Baseline = Portable<16>;
#endif

#ifdef LODE_WIDE_VECTORS
// Looks up the bits of each half byte in a table held in a register, and adds the bytes of a lane.
#define LODE_COUNT_BITS(TARGET, I, PREFIX)                                                         \
  TARGET static void count_bits(VectorOf<std::uint64_t, sizeof(I)>::Type& a) {                     \
    I table{};                                                                                     \
    LODE_UNROLL for (std::size_t i = 0; i < sizeof(I) / 8; ++i) {                                  \
      table[i] = i % 2 == 0 ? 0x0302020102010100LL : 0x0403030203020201LL;                         \
    }                                                                                              \
    const auto low = reinterpret_cast<I>(a & 0x0f0f0f0f0f0f0f0fULL);                               \
    const auto high = reinterpret_cast<I>((a >> 4) & 0x0f0f0f0f0f0f0f0fULL);                       \
    const I bytes = PREFIX##_shuffle_epi8(table, low) + PREFIX##_shuffle_epi8(table, high);        \
    a = reinterpret_cast<VectorOf<std::uint64_t, sizeof(I)>::Type>(PREFIX##_sad_epu8(bytes, I{})); \
  }

struct Avx2 : Portable<32> {
  LODE_COUNT_BITS(LODE_AVX2, __m256i, _mm256)
  LODE_LANE_OPERATIONS(LODE_AVX2, __m256, float, _mm256, ps)
  LODE_LANE_OPERATIONS(LODE_AVX2, __m256d, double, _mm256, pd)
};

// The masked forms with a full mask: GCC 12 warns of an unset value inside the plain ones.
#define LODE_MASKED_OPERATIONS(V, T, SUFFIX, ALL)                                               \
  LODE_AVX512 static void fill(V& a, T s) { a = _mm512_set1_##SUFFIX(s); }                      \
  LODE_AVX512 static void root(V& a) { a = _mm512_maskz_sqrt_##SUFFIX(ALL, a); }                \
  LODE_AVX512 static void lower(V& a, const V& b) { a = _mm512_maskz_min_##SUFFIX(ALL, a, b); } \
  LODE_AVX512 static void raise(V& a, const V& b) { a = _mm512_maskz_max_##SUFFIX(ALL, a, b); } \
  LODE_AVX512 static void mark(V& a, const V& b, const V& x, const V& y) { a = x < y ? b : a; }

struct Avx512 {
  static constexpr std::size_t kBytes = 64;
  LODE_COUNT_BITS(LODE_AVX512, __m512i, _mm512)
  LODE_MASKED_OPERATIONS(__m512, float, ps, 0xffff)
  LODE_MASKED_OPERATIONS(__m512d, double, pd, 0xff)
};

template <class Kernel, class... Args>
LODE_AVX2 __attribute__((flatten)) auto run_avx2(Args&... args) {
  return Kernel::template run<Avx2>(args...);
}

template <class Kernel, class... Args>
LODE_AVX512 __attribute__((flatten)) auto run_avx512(Args&... args) {
  return Kernel::template run<Avx512>(args...);
}
#endif

// Runs `Kernel` on the given instruction set, which best_simd() must have returned.
template <class Kernel, class... Args>
auto dispatch([[maybe_unused]] Simd level, Args&&... args) {
#ifdef LODE_WIDE_VECTORS
  if (level == Simd::avx512) return run_avx512<Kernel>(args...);
  if (level == Simd::avx2) return run_avx2<Kernel>(args...);
#endif
  return Kernel::template run<Baseline>(args...);
}

}  // namespace lode::simd
