#pragma once

#include "core/base/context.h"

// GCC cannot align wide vectors on the Windows stack (GCC bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define LODE_WIDE_VECTORS
#endif

namespace lode {

// The widest instruction set that this processor runs, but none wider than `cap`.
inline Simd best_simd([[maybe_unused]] Simd cap) {
#ifdef LODE_WIDE_VECTORS
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("popcnt");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl");
  if (avx512 && cap >= Simd::avx512) return Simd::avx512;
  if (avx2 && cap >= Simd::avx2) return Simd::avx2;
#endif
  return Simd::baseline;
}

}  // namespace lode
