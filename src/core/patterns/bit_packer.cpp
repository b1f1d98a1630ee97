#include "core/patterns/bit_packer.h"

#include "core/simd/isa.h"

namespace lode {

std::size_t BitPacker::set_mask(Span<const Word> mask) {
  words_ = mask.size();
  for (Buffer<Word>& step : steps_) scratch(step, words_);
  scratch(widths_, words_);
  std::size_t bits = 0;
  for (std::size_t w = 0; w < words_; ++w) {
    Word places = mask[w];
    widths_[w] = static_cast<std::uint8_t>(__builtin_popcountll(places));
    bits += widths_[w];
    // A bit goes down by the number of gaps below it; step s handles digit s of that number.
    Word gaps = ~places << 1;
    LODE_UNROLL for (std::size_t s = 0; s < 6; ++s) {
      Word odd = gaps;
      LODE_UNROLL for (std::size_t reach = 0; reach < 6; ++reach) odd ^= odd << (1U << reach);
      const Word moving = odd & places;
      steps_[s][w] = moving;
      places = (places ^ moving) | moving >> (1U << s);
      gaps &= ~odd;
    }
  }
  return (bits + 63) / 64;
}

struct BitPacker::Kernel {
  // Compresses the word, or the vector of words, at place w.
  template <class V>
  LODE_INLINE static void compress(const BitPacker& packer, Word* bits, std::size_t w) {
    V value;
    simd::load(value, bits + w);
    LODE_UNROLL for (std::size_t s = 0; s < 6; ++s) {
      V moving;
      simd::load(moving, &packer.steps_[s][w]);
      moving &= value;
      value = (value ^ moving) | moving >> (1U << s);
    }
    simd::store(bits + w, value);
  }

  template <class Isa>
  LODE_INLINE static void run(const BitPacker& packer, Word* bits, Word* to) {
    const std::size_t words = packer.words_;
    std::size_t w = 0;
    for (; w + simd::kLanes<Word, Isa> <= words; w += simd::kLanes<Word, Isa>) {
      compress<simd::Vector<Word, Isa>>(packer, bits, w);
    }
    for (; w < words; ++w) compress<Word>(packer, bits, w);

    const std::uint8_t* widths = packer.widths_.data();
    Word open = 0;
    std::size_t filled = 0;
    for (w = 0; w < words; ++w) {
      open |= bits[w] << filled;
      const Word rest = (bits[w] >> 1) >> (63 - filled);
      *to = open;
      filled += widths[w];
      to += filled / 64;
      open = (open & (filled / 64 - 1)) | rest;
      filled %= 64;
    }
    *to = open;
  }
};

void BitPacker::pack(Simd level, Word* bits, Word* to) const {
  simd::dispatch<Kernel>(level, *this, bits, to);
}

}  // namespace lode
