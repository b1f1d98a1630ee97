#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lode {

// Calls `take(i)`, in order, for each i from `first` to `last - 1` that passes `test(i)`. The tests
// of 64 places are made first, without a branch or a store, so an unpredictable test costs little.
template <class Test, class Take>
void for_each_if(std::size_t first, std::size_t last, Test test, Take take) {
  for (; first < last; first += 64) {
    std::uint64_t passed = 0;
    for (std::size_t i = std::min(first + 64, last); i-- > first;) {
      passed = 2 * passed + static_cast<std::uint64_t>(test(i));
    }
    for (; passed != 0; passed &= passed - 1) take(first + __builtin_ctzll(passed));
  }
}

}  // namespace lode
