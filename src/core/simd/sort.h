#pragma once

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode::simd {

// Sorts distinct values, none negative. A short run is sorted without a branch on its values, by
// counting for each how many are smaller; that is several times as fast as std::sort.
void sort_distinct(Simd level, Span<Index> values);

}  // namespace lode::simd
