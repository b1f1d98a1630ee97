#pragma once

#include <array>
#include <cstdint>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// Moves the bits at the places of a mask together, for many bit vectors and one mask. Each word is
// compressed in six vector steps (Warren, Hacker's Delight, section 7-4), which is portable and on
// some processors much faster than their own instruction for it.
class BitPacker {
 public:
  using Word = std::uint64_t;

  // Returns the number of words that a packed vector takes.
  std::size_t set_mask(Span<const Word> mask);

  // `bits` has the length of the mask, has no bit outside it, and is spoilt. `to` needs one spare
  // word after the packed ones.
  void pack(Simd level, Word* bits, Word* to) const;

 private:
  struct Kernel;

  std::size_t words_ = 0;
  std::array<Buffer<Word>, 6> steps_;  // Step s moves these bits down by 2^s.
  Buffer<std::uint8_t> widths_;
};

}  // namespace lode
