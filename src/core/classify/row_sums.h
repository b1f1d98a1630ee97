#pragma once

#include <array>
#include <vector>

#include "core/base/parallel.h"

namespace lode {

// Adds up `terms(row)`, an array of `Width` values, in an order that the rows alone fix.
template <std::size_t Width, class Terms>
std::array<double, Width> sum_row_terms(Context& context, std::size_t rows, Terms terms) {
  using Sums = std::array<double, Width>;
  const auto add = [](Sums& sums, const Sums& more) {
#pragma GCC unroll 8
    for (std::size_t j = 0; j < Width; ++j) sums[j] += more[j];
  };
  const Blocks blocks(rows, 2048);
  std::vector<Sums> parts(blocks.size());
  parallel_for(context, blocks, Width, [&](Block block, Context& worker) {
    Sums sums{};
    for (std::size_t i = block.first; i < block.last; ++i) add(sums, terms(i));
    parts[block.index] = sums;
    worker.tick(Width * block.size());
  });
  Sums total{};
  for (const Sums& part : parts) add(total, part);
  return total;
}

}  // namespace lode
