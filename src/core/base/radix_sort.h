#pragma once

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// Sorts `keys` in ascending order and moves the equally many `payloads` with them. Equal keys keep
// their order. -0 becomes 0, and every NaN becomes the one quiet NaN and comes last.
//
// It takes linear time and about 12 bytes a key, and uses the threads for large inputs.
void radix_sort(Context& context, Span<double> keys, Span<Index> payloads);

}  // namespace lode
